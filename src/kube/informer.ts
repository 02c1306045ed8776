/**
 * Lists and watches a collection for ever. The stock `makeInformer` stops for healthy after a connection reset, a restart of the API
 * server or a 429; it has no paging and no bookmarks; and it keeps whole objects.
 */
import type { IncomingMessage } from 'node:http';
import { finished } from 'node:stream/promises';
import { Observable } from 'rxjs';
import { isRecord, type KubeObject } from '../model/object.ts';
import { backoffMs, sleep } from './backoff.ts';
import { collectionPath, ONE_METADATA, type Client, type Collection } from './client.ts';
import { ApiError, hasCode, retryAfterMs, Unreachable } from './errors.ts';
import { parseJson } from './transport.ts';

export type SyncEvent =
  /** A full list begins or ends. Whatever is not `put` between the two is gone. */
  | { readonly type: 'listing' | 'listed' }
  /** Changes are being missed, until `resumed` or `listed`. */
  | { readonly type: 'failed'; readonly error: unknown }
  | { readonly type: 'resumed' };

type InformerEvent = SyncEvent | { readonly type: 'put' | 'delete'; readonly object: KubeObject };

export type RestartCause = 'timeout' | 'expired' | 'error';

export interface InformerOptions {
  /** The server ends each watch after 1 to 1.5 times this. One that lasts longer has frozen, which bookmarks cannot show. */
  readonly watchTimeoutMs: number;
  readonly onRestart?: (cause: RestartCause, error?: unknown) => void;
}

/** A watch counts as healthy after this long, because an error can follow a 200 and missed changes take a moment. */
const HEALTHY_AFTER_MS = 750;

/** Rejects with what `take` throws, and closes the connection. */
async function eachLine(response: IncomingMessage, take: (line: string) => void): Promise<void> {
  let partial = '';
  response.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    try {
      for (const line of lines) if (line && !response.destroyed) take(line);
    } catch (error) {
      response.destroy(error as Error);
    }
  });
  await finished(response);
}

class Informer {
  private resourceVersion: string | undefined;
  private failures = 0;
  private reported = false;

  constructor(
    private readonly client: Client,
    private readonly collection: Collection,
    private readonly options: InformerOptions,
    private readonly emit: (event: InformerEvent) => void,
    private readonly signal: AbortSignal,
  ) {}

  async run(): Promise<void> {
    while (!this.signal.aborted) {
      try {
        await this.watch(this.resourceVersion ?? (await this.list()));
        this.options.onRestart?.('timeout');
      } catch (error) {
        if (this.signal.aborted) return;
        this.fail(error);
        await sleep(Math.max(retryAfterMs(error), backoffMs(this.failures, 200, 15_000)), this.signal);
      }
    }
  }

  private fail(error: unknown): void {
    // 504 is "too large resource version": the server was restored from a backup. After 404 the kind may come back empty.
    if (hasCode(error, 404, 410, 504)) this.resourceVersion = undefined;
    this.options.onRestart?.(hasCode(error, 410) ? 'expired' : 'error', error);
    // Some failures are not reported: one dropped connection does no harm, and a new CRD's first watches get 429.
    const tolerated = hasCode(error, 403, 404) ? 0 : hasCode(error, 429) ? 2 : 1;
    if (++this.failures <= tolerated && retryAfterMs(error) <= 1000) return;
    this.reported = true;
    this.emit({ type: 'failed', error });
  }

  private async list(): Promise<string> {
    let resourceVersion = '';
    this.emit({ type: 'listing' });
    for await (const { metadata, items } of this.client.pages(this.collection, this.signal)) {
      resourceVersion = metadata.resourceVersion;
      for (const object of items ?? []) this.emit({ type: 'put', object });
    }
    // Otherwise a first watch that gets 429 would count on top of the failures of the list.
    if (this.reported) this.failures = 0;
    this.reported = false;
    this.emit({ type: 'listed' });
    return (this.resourceVersion = resourceVersion);
  }

  private async watch(resourceVersion: string): Promise<void> {
    const seconds = Math.ceil((this.options.watchTimeoutMs * (1 + Math.random() / 2)) / 1000);
    const response = await this.client.transport.open({
      path: collectionPath(this.collection, {
        watch: 'true',
        resourceVersion,
        allowWatchBookmarks: 'true',
        timeoutSeconds: String(seconds),
      }),
      accept: this.collection.metadataOnly ? ONE_METADATA : undefined,
      timeoutMs: seconds * 1000 + Math.min(5000, this.options.watchTimeoutMs),
      signal: this.signal,
    });
    let healthy = false;
    const timer = setTimeout(() => {
      healthy = true;
      this.failures = 0;
      if (this.reported) this.emit({ type: 'resumed' });
      this.reported = false;
    }, HEALTHY_AFTER_MS);
    try {
      await eachLine(response, (line) => this.receive(parseJson(line)));
    } finally {
      clearTimeout(timer);
    }
    if (!healthy) throw new Unreachable('the watch closed at once');
  }

  private receive(event: unknown): void {
    if (!isRecord(event) || !isRecord(event.object))
      throw new Unreachable('the watch sent something that is not an event');
    if (event.type === 'ERROR') throw ApiError.from(Number(event.object.code), event.object);
    const object = event.object as KubeObject;
    this.resourceVersion = object.metadata.resourceVersion ?? this.resourceVersion;
    if (event.type !== 'BOOKMARK') this.emit({ type: event.type === 'DELETED' ? 'delete' : 'put', object });
  }
}

/** The stream never completes and never fails. Unsubscribing closes the connection. */
export function inform(client: Client, collection: Collection, options: InformerOptions): Observable<InformerEvent> {
  return new Observable((subscriber) => {
    const stop = new AbortController();
    void new Informer(client, collection, options, (event) => subscriber.next(event), stop.signal).run();
    return () => stop.abort();
  });
}
