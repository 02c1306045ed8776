/**
 * The few calls that Kinship makes, on any kind. It has no way to delete. The library's `KubernetesObjectApi` opens a TLS
 * connection for each request, lower-cases names, and drops fields that it does not know.
 */
import pRetry from 'p-retry';
import { Subject } from 'rxjs';
import type { Kind } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import { Credentials } from './credentials.ts';
import { hasCode } from './errors.ts';
import { loadKubeConfig, type ClusterChoice } from './kubeconfig.ts';
import { ListParser, type ListMeta } from './list-parser.ts';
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

export interface ListOptions {
  readonly signal?: AbortSignal;
  /** Called if the list has to start again. The objects that were taken so far may then be gone, or come once more. */
  readonly onRestart?: () => void;
}

/** Items of built-in kinds, and metadata-only ones, do not have their own `apiVersion` and `kind`. */
type Take = (item: KubeObject) => void;

interface Page extends ListMeta {
  readonly characters: number;
}

interface PageQuery {
  /** Default: the whole list. */
  readonly limit?: number;
  readonly token?: string;
}

export type CallOptions = Pick<Request, 'signal' | 'timeoutMs' | 'urgent' | 'failFast' | 'beforeSend'>;

/** A watch and a patch take the singular form. Given the list form, a watch closes at once without an error. */
export const ONE_METADATA = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json';
const LIST_METADATA = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json';
const PAGE_TIMEOUT_MS = 65_000;
const WHOLE_LIST_TIMEOUT_MS = 600_000;
const PAGE_CHARACTERS = 4 * 2 ** 20;

/** Kinship never holds a page, but the API server does. So large objects get short pages, and small ones long pages. */
function nextLimit(limit: number, { characters }: Page): number {
  return Math.max(25, Math.min(2000, Math.floor((PAGE_CHARACTERS * limit) / characters)));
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
  /** Emits when an informer finds that etcd was restored from a backup, which concerns every other informer too. */
  readonly restores = new Subject<void>();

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

  /** Gives each object of a consistent list to `take` as soon as it has arrived. Returns the list's resourceVersion. */
  async list(collection: Collection, take: Take, { signal, onRestart }: ListOptions = {}): Promise<string> {
    let limit = collection.metadataOnly ? 500 : 100;
    let page = await this.page(collection, { limit }, take, signal);
    try {
      while (page.continue) {
        limit = nextLimit(limit, page);
        page = await this.page(collection, { limit, token: page.continue }, take, signal);
      }
    } catch (error) {
      if (!hasCode(error, 410)) throw error;
      // The continue token has expired, and so might the next one. The server offers a token for the rest of the list
      // at a later resourceVersion, but then the changes to the earlier pages would be missed for good.
      onRestart?.();
      page = await this.page(collection, {}, take, signal);
    }
    return page.resourceVersion;
  }

  /** The resourceVersion that a list would have now. */
  async currentVersion({ kind, namespace }: Collection, options: CallOptions): Promise<string | undefined> {
    const path = collectionPath({ kind, namespace }, { limit: '1' });
    const list = await this.transport.json<{ metadata?: ListMeta }>({ ...options, path, accept: LIST_METADATA });
    return list.metadata?.resourceVersion;
  }

  close(): void {
    this.transport.credentials.close();
  }

  private async page(collection: Collection, query: PageQuery, take: Take, signal?: AbortSignal): Promise<Page> {
    const { limit, token } = query;
    const request: Request = {
      path: collectionPath(collection, { limit: limit?.toString(), continue: token }),
      accept: collection.metadataOnly ? LIST_METADATA : undefined,
      timeoutMs: limit ? PAGE_TIMEOUT_MS : WHOLE_LIST_TIMEOUT_MS,
      signal,
    };
    // If the server is busy, only this page is requested again, and not the whole list. The transport has already
    // done so if the server said when.
    const response = await pRetry(() => this.transport.open(request), {
      retries: 3,
      minTimeout: 250,
      shouldRetry: ({ error }) => hasCode(error, 429, ...(token ? [500, 503] : [])) && !error.asksForRetry,
      signal,
    });
    const parser = new ListParser(take);
    let characters = 0;
    await this.transport.read(response, (chunk) => {
      characters += chunk.length;
      parser.write(chunk);
    });
    return { ...parser.end(), characters };
  }
}
