/** The few calls that Kinship makes, on any kind. It has no way to delete. */
import pRetry from 'p-retry';
import type { Kind } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import { Credentials } from './credentials.ts';
import { hasCode } from './errors.ts';
import { loadKubeConfig, type ClusterChoice } from './kubeconfig.ts';
import { Transport, type Request, type TransportOptions } from './transport.ts';

export interface Collection {
  readonly kind: Kind;
  /** Default: all. */
  readonly namespace?: string;
  readonly metadataOnly?: boolean;
  readonly fieldSelector?: string;
  readonly labelSelector?: string;
}

export interface Target {
  readonly kind: Kind;
  readonly namespace?: string;
  readonly name: string;
}

export interface Page {
  readonly metadata: { readonly resourceVersion: string; readonly continue?: string };
  /** Items of built-in kinds, and metadata-only ones, do not have their own `apiVersion` and `kind`. */
  readonly items: readonly KubeObject[] | null;
}

export type CallOptions = Pick<Request, 'signal' | 'timeoutMs' | 'urgent' | 'beforeSend'>;

/** A watch and a patch take the singular form. Given the list form, a watch closes at once without an error. */
export const ONE_METADATA = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json';
const LIST_METADATA = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json';
const PAGE_TIMEOUT_MS = 65_000;
const PAGE_ITEMS = 500;
const PAGE_BYTES = 2 ** 20;

/** Even metadata can be large, with `last-applied-configuration`. Smaller pages then keep peak memory down. */
function limitAfter({ items }: Page): number {
  const sample = items?.slice(-4) ?? [];
  return Math.max(25, Math.min(PAGE_ITEMS, Math.floor((PAGE_BYTES * sample.length) / JSON.stringify(sample).length)));
}

export function pathOf(kind: Kind, namespace?: string, name?: string): string {
  const scope = kind.namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `${kind.group ? '/apis' : '/api'}/${kind.apiVersion}${scope}/${kind.plural}${name ? `/${encodeURIComponent(name)}` : ''}`;
}

export function collectionPath(
  { kind, namespace, fieldSelector, labelSelector }: Collection,
  query: Record<string, string | undefined>,
): string {
  const pairs = Object.entries({ fieldSelector, labelSelector, ...query }).filter((pair): pair is [string, string] =>
    Boolean(pair[1]),
  );
  return `${pathOf(kind, namespace)}?${new URLSearchParams(pairs).toString()}`;
}

export class Client {
  constructor(readonly transport: Transport) {}

  /** Throws NoCluster if none is configured. It does not yet talk to the server. */
  static connect(choice: ClusterChoice, options?: TransportOptions): Client {
    return new Client(new Transport(new Credentials(() => loadKubeConfig(choice)), options));
  }

  /** The namespace of the kubeconfig's context, or of the Pod. */
  get namespace(): string | undefined {
    const { config } = this.transport.credentials;
    return config.getContextObject(config.getCurrentContext())?.namespace?.trim() || undefined;
  }

  /** Undefined if there is no such object. */
  async get<T = KubeObject>(
    { kind, namespace, name }: Target,
    options: CallOptions & { metadataOnly?: boolean } = {},
  ): Promise<T | undefined> {
    try {
      return await this.transport.json<T>({
        ...options,
        path: pathOf(kind, namespace, name),
        accept: options.metadataOnly ? ONE_METADATA : undefined,
      });
    } catch (error) {
      if (hasCode(error, 404)) return undefined;
      throw error;
    }
  }

  /** A consistent list. The server works on the next page while the caller works on this one. */
  async *pages(collection: Collection, signal?: AbortSignal): AsyncGenerator<Page, void, void> {
    const firstLimit = collection.metadataOnly ? PAGE_ITEMS : 100;
    let nextPage: Promise<Page> | undefined = this.page(collection, firstLimit, signal);
    while (nextPage) {
      const page: Page = await nextPage;
      nextPage = page.metadata.continue
        ? this.page(collection, limitAfter(page), signal, page.metadata.continue)
        : undefined;
      // If the caller stops early, nobody awaits this page, and its failure must not go unhandled.
      nextPage?.catch(() => undefined);
      await new Promise(setImmediate);
      yield page;
    }
  }

  close(): void {
    this.transport.credentials.close();
  }

  /** If the server is busy, only this page is requested again, and not the whole list. */
  private page(collection: Collection, limit: number, signal?: AbortSignal, token?: string): Promise<Page> {
    const path = collectionPath(collection, { limit: String(limit), continue: token });
    const accept = collection.metadataOnly ? LIST_METADATA : undefined;
    return pRetry(() => this.transport.json<Page>({ path, accept, timeoutMs: PAGE_TIMEOUT_MS, signal }), {
      retries: 3,
      minTimeout: 250,
      shouldRetry: ({ error }) => hasCode(error, 429, ...(token ? [500, 503] : [])),
      signal,
    });
  }
}
