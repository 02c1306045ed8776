/** The few calls that Kinship makes, on any kind. It has no way to delete. */
import type { Kind } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import { sleep } from './backoff.ts';
import { Credentials } from './credentials.ts';
import { hasCode } from './errors.ts';
import { loadKubeConfig, type ClusterChoice } from './kubeconfig.ts';
import { patchMetadata } from './metadata-patch.ts';
import { ONE_METADATA, pathOf } from './paths.ts';
import { Transport, type Request, type TransportOptions } from './transport.ts';
import { WriteVersions } from './write-version.ts';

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

const LIST_METADATA = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json';
const PAGE_TIMEOUT_MS = 65_000;
const PAGE_ITEMS = 500;
const PAGE_BYTES = 2 ** 20;

/** Even metadata can be large, with `last-applied-configuration`. Fewer items a page then keep the peak of memory down. */
function limitAfter({ items }: Page): number {
  const sample = items?.slice(-4) ?? [];
  return Math.max(25, Math.min(PAGE_ITEMS, Math.floor((PAGE_BYTES * sample.length) / JSON.stringify(sample).length)));
}

export { ONE_METADATA, pathOf };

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
  readonly writeVersions: WriteVersions = new WriteVersions(this);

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
    let coming: Promise<Page> | undefined = this.page(
      collection,
      collection.metadataOnly ? PAGE_ITEMS : 100,
      undefined,
      signal,
    );
    while (coming) {
      const page: Page = await coming;
      coming = page.metadata.continue
        ? this.page(collection, limitAfter(page), page.metadata.continue, signal)
        : undefined;
      // If the caller stops early, nobody awaits it.
      coming?.catch(() => undefined);
      await new Promise(setImmediate);
      yield page;
    }
  }

  /** A merge patch of `metadata`, at a version that changes nothing else, or LossyWrite. Only metadata comes back. */
  patchMetadata(target: Target, metadata: object, fieldManager: string, options?: CallOptions): Promise<KubeObject> {
    return patchMetadata(this, target, metadata, fieldManager, options);
  }

  close(): void {
    this.transport.credentials.close();
  }

  /** A busy server costs one page again, and not the whole list. */
  private async page(
    collection: Collection,
    limit: number,
    token: string | undefined,
    signal: AbortSignal | undefined,
  ): Promise<Page> {
    const path = collectionPath(collection, { limit: String(limit), continue: token });
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.transport.json({
          path,
          accept: collection.metadataOnly ? LIST_METADATA : undefined,
          timeoutMs: PAGE_TIMEOUT_MS,
          signal,
        });
      } catch (error) {
        if (attempt === 4 || !hasCode(error, 429, ...(token ? [500, 503] : []))) throw error;
        await sleep(error.retryAfterMs || 250 * attempt, signal);
      }
    }
  }
}
