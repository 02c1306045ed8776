/**
 * Lists and watches a collection for ever. The stock `makeInformer` stops for good after a connection reset, a restart of the API
 * server or a 429; it has no paging and no bookmarks; and it keeps whole objects.
 */
import { Observable, startWith, switchMap } from 'rxjs';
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

/** Turns chunks into whole lines. */
function byLine(take: (line: string) => void): (chunk: string) => void {
  let partial = '';
  return (chunk) => {
    const lines = chunk.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    for (const line of lines) if (line) take(line);
  };
}

class Informer {
  private resourceVersion: string | undefined;
  private failures = 0;
  private reported = false;
  /** Whether the last watch ended before its time, as it does when the API server is restarted. */
  private interrupted = false;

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
        if (await this.wasRestored()) return this.client.restores.next();
        await this.watch(this.resourceVersion ?? (await this.list()));
        this.options.onRestart?.('timeout');
      } catch (error) {
        if (this.signal.aborted) return;
        this.fail(error);
        await sleep(Math.max(retryAfterMs(error), backoffMs(this.failures, 200, 15_000)), this.signal);
      }
    }
  }

  /**
   * After etcd is restored from a backup, the server accepts a watch from a resourceVersion that it has not reached, and
   * sends nothing until it has. So an interrupted watch resumes only if the server is at least as far as the cache.
   */
  private async wasRestored(): Promise<boolean> {
    if (this.resourceVersion === undefined || !this.interrupted) return false;
    const options = { signal: this.signal, timeoutMs: Math.min(20_000, 2 * this.options.watchTimeoutMs) };
    const current = Number(await this.client.currentVersion(this.collection, options));
    // The resourceVersions of an aggregated API may be empty, or not numbers.
    return current > 0 && current < Number(this.resourceVersion);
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
    const begin = (): void => this.emit({ type: 'listing' });
    const put = (object: KubeObject): void => this.emit({ type: 'put', object });
    begin();
    const resourceVersion = await this.client.list(this.collection, put, { signal: this.signal, onRestart: begin });
    // Otherwise a first watch that gets 429 would count on top of the failures of the list.
    if (this.reported) this.failures = 0;
    this.reported = false;
    this.emit({ type: 'listed' });
    return (this.resourceVersion = resourceVersion);
  }

  private async watch(resourceVersion: string): Promise<void> {
    const seconds = Math.ceil((this.options.watchTimeoutMs * (1 + Math.random() / 2)) / 1000);
    const due = performance.now() + seconds * 1000;
    this.interrupted = true;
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
      const receive = byLine((line) => this.receive(parseJson(line)));
      await this.client.transport.read(response, receive);
    } finally {
      clearTimeout(timer);
    }
    if (!healthy) throw new Unreachable('the watch closed at once');
    this.interrupted = performance.now() < due;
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
  const informer = new Observable<InformerEvent>((subscriber) => {
    const stop = new AbortController();
    void new Informer(client, collection, options, (event) => subscriber.next(event), stop.signal).run();
    return () => stop.abort();
  });
  // The watch of a quiet kind can be older than the backup, and cannot tell by itself. So all start again together.
  return client.restores.pipe(
    startWith(undefined),
    switchMap(() => informer),
  );
}
