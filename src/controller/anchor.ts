import { Observable } from 'rxjs';
import { retryForever } from '../kube/backoff.ts';
import type { Client } from '../kube/client.ts';
import { NAMESPACE } from '../model/kind.ts';
import type { Unknown } from '../model/reason.ts';
import type { Logger } from '../telemetry/logger.ts';
import type { CacheReader } from '../cache/reader.ts';
import { unlisted } from '../cache/store.ts';
import { readAnchorUid, unknownFrom } from '../read/reads.ts';

/** Reads the UID of Namespace kube-system, which the anchor refers to. It never changes in a cluster's life. */
export class Anchor {
  unknown: Unknown | undefined = unlisted(NAMESPACE);

  constructor(
    private readonly client: Client,
    private readonly cache: CacheReader,
    private readonly log: Logger,
  ) {}

  /** Emits after each attempt, until one has given the UID to the cache. */
  read(): Observable<void> {
    return new Observable((subscriber) => {
      const stop = new AbortController();
      const attempt = async (): Promise<void> => {
        this.cache.anchorUid = await readAnchorUid(this.client, stop.signal);
        this.unknown = undefined;
        subscriber.next();
      };
      const failed = (error: unknown): void => {
        if (stop.signal.aborted) return;
        this.unknown = unknownFrom(error, NAMESPACE);
        this.log.warn('writing nothing without the UID of the anchor', { error: this.unknown.message });
        subscriber.next();
      };
      void retryForever(attempt, failed, stop.signal);
      return () => stop.abort();
    });
  }
}
