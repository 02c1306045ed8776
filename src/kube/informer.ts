/**
 * Lists and watches a collection for ever. The stock `makeInformer` stops for good after a connection reset, a restart of the API
 * server or a 429; it has no paging and no bookmarks; and it keeps whole objects.
 */
import type { IncomingMessage } from 'node:http';
import { Observable, startWith, switchMap } from 'rxjs';
import { isRecord, parseJson, type KubeObject } from '../model/object.ts';
import { backoffMs, sleep } from './backoff.ts';
import { collectionPath, ONE_METADATA, type Client, type Collection } from './client.ts';
import { ApiError, hasCode, retryAfterMs, Unreachable } from './errors.ts';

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
class Lines {
  partial = '';

  constructor(private readonly take: (line: string) => void) {}

  write(chunk: string): void {
    const lines = chunk.split('\n');
    lines[0] = this.partial + lines[0];
    this.partial = lines.pop() ?? '';
    for (const line of lines) if (line) this.take(line);
  }
}

/** The connection worked, but what came over it was no watch. */
class BrokenWatch extends Unreachable {}

/** Whether a watch from the same resourceVersion may fail in the same way for ever, as on an object that cannot be decoded. */
function needsList(error: unknown): boolean {
  if (error instanceof BrokenWatch) return true;
  // 401, 403 and 429 say nothing about the resourceVersion, and a list would only add to the server's load.
  return error instanceof ApiError && !hasCode(error, 401, 403, 429);
}

class Informer {
  private resourceVersion: string | undefined;
  private failures = 0;
  private reported = false;
  /** Whether the last watch ended before its time, as it does when the API server is restarted. */
  private interrupted = false;
  private mustList = true;
  /** How many watches in a row have led to a list. A list that succeeds does not end this back-off. */
  private relists = 0;
  /** The resourceVersion at which the last watch broke off, if the server seemed to have more to send. */
  private stuckAt: string | undefined;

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
        if (this.mustList) await this.list();
        await this.watch();
        this.options.onRestart?.('timeout');
      } catch (error) {
        if (this.signal.aborted) return;
        this.fail(error);
        const pauseMs = backoffMs(Math.max(this.failures, this.relists), 200, 15_000);
        await sleep(Math.max(retryAfterMs(error), pauseMs), this.signal);
      }
    }
  }

  /**
   * After etcd is restored from a backup, the server accepts a watch from a resourceVersion that it has not reached, and
   * sends nothing until it has. So an interrupted watch resumes only if the server is at least as far as the cache.
   */
  private async wasRestored(): Promise<boolean> {
    if (this.resourceVersion === undefined || !this.interrupted) return false;
    const timeoutMs = Math.min(20_000, 2 * this.options.watchTimeoutMs);
    const options = { signal: this.signal, timeoutMs, failFast: true };
    const current = Number(await this.client.currentVersion(this.collection, options));
    // The resourceVersions of an aggregated API may be empty, or not numbers.
    return current > 0 && current < Number(this.resourceVersion);
  }

  private fail(error: unknown): void {
    // 504 is "too large resource version": the server was restored from a backup. After 404 the kind may come back empty.
    if (hasCode(error, 404, 410, 504)) {
      this.resourceVersion = undefined;
      this.mustList = true;
    }
    this.options.onRestart?.(hasCode(error, 410) ? 'expired' : 'error', error);
    // Some failures are not reported: one dropped connection does no harm, and a new CRD's first watches get 429.
    const tolerated = hasCode(error, 403, 404) ? 0 : hasCode(error, 429) ? 2 : 1;
    if (++this.failures <= tolerated && this.relists <= 1 && retryAfterMs(error) <= 1000) return;
    this.reported = true;
    this.emit({ type: 'failed', error });
  }

  private async list(): Promise<void> {
    const begin = (): void => this.emit({ type: 'listing' });
    const put = (object: KubeObject): void => this.emit({ type: 'put', object });
    begin();
    this.resourceVersion = await this.client.list(this.collection, put, { signal: this.signal, onRestart: begin });
    this.mustList = false;
    // Otherwise a first watch that gets 429 would count on top of the failures of the list.
    if (this.reported) this.failures = 0;
    this.reported = false;
    this.emit({ type: 'listed' });
  }

  private async watch(): Promise<void> {
    const { watchTimeoutMs } = this.options;
    const from = this.resourceVersion;
    const seconds = Math.ceil((watchTimeoutMs * (1 + Math.random() / 2)) / 1000);
    const lines = new Lines((line) => this.receive(parseJson(line)));
    // The watch is timed from the request, because a proxy may hold back the headers until there is a body.
    let sent = performance.now();
    const lastedMs = (): number => performance.now() - sent;
    let timer: NodeJS.Timeout | undefined;
    this.interrupted = true;
    try {
      const response = await this.open(seconds, () => (sent = performance.now()));
      timer = setTimeout(() => this.markHealthy(), HEALTHY_AFTER_MS);
      await this.client.transport.read(response, (chunk) => lines.write(chunk));
      if (lines.partial) throw new Unreachable('the watch closed in the middle of an event');
      if (lastedMs() < HEALTHY_AFTER_MS && this.resourceVersion === from)
        throw new BrokenWatch('the watch closed at once');
    } catch (error) {
      if (lastedMs() >= watchTimeoutMs) this.relists = 0;
      const brokeOff = lines.partial !== '' || (hasCode(error, 429) && lastedMs() >= HEALTHY_AFTER_MS);
      this.mustList = needsList(error) || (brokeOff && this.stuckAt === this.resourceVersion);
      this.stuckAt = brokeOff ? this.resourceVersion : undefined;
      // An expired resourceVersion is routine, and a list is sure to cure it.
      if (this.mustList && !hasCode(error, 410)) this.relists++;
      throw error;
    } finally {
      clearTimeout(timer);
    }
    this.markHealthy();
    this.relists = 0;
    this.interrupted = lastedMs() < seconds * 1000;
  }

  private open(seconds: number, beforeSend: () => void): Promise<IncomingMessage> {
    return this.client.transport.open({
      path: collectionPath(this.collection, {
        watch: 'true',
        resourceVersion: this.resourceVersion,
        allowWatchBookmarks: 'true',
        timeoutSeconds: String(seconds),
      }),
      accept: this.collection.metadataOnly ? ONE_METADATA : undefined,
      timeoutMs: seconds * 1000 + Math.min(5000, this.options.watchTimeoutMs),
      signal: this.signal,
      failFast: true,
      beforeSend,
    });
  }

  private markHealthy(): void {
    this.failures = 0;
    if (this.reported) this.emit({ type: 'resumed' });
    this.reported = false;
  }

  private receive(event: unknown): void {
    if (!isRecord(event) || !isRecord(event.object))
      throw new BrokenWatch('the watch sent something that is not an event');
    if (event.type === 'ERROR') throw ApiError.from(Number(event.object.code), event.object);
    if (!isRecord(event.object.metadata)) throw new BrokenWatch('the watch sent an object without metadata');
    const object = event.object as unknown as KubeObject;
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

/** The local copy. `T` is whatever identifies an object in it. */
export interface Mirror<T> {
  items(): Iterable<T> | undefined;
  find(object: KubeObject): T | undefined;
  put(object: KubeObject): void;
  remove(item: T): void;
}

/**
 * Keeps the mirror equal to the cluster's collection, also across a relist, and emits only the changes in whether it is
 * synced. Every watch goes through here.
 */
export function reflect<T>(
  client: Client,
  collection: Collection,
  options: InformerOptions,
  mirror: Mirror<T>,
): Observable<SyncEvent> {
  /** During a list, what the mirror held before and the list has not shown yet. */
  let unseen = new Set<T>();
  return new Observable((subscriber) =>
    inform(client, collection, options).subscribe((event) => {
      if ('object' in event) {
        const known = event.type === 'delete' || unseen.size > 0 ? mirror.find(event.object) : undefined;
        if (known !== undefined) unseen.delete(known);
        if (event.type === 'put') mirror.put(event.object);
        else if (known !== undefined) mirror.remove(known);
        return;
      }
      if (event.type === 'listed') unseen.forEach((item) => mirror.remove(item));
      unseen = new Set(event.type === 'listing' ? mirror.items() : []);
      subscriber.next(event);
    }),
  );
}
