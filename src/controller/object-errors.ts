/** Reports the objects that cannot be read or decided in full. Each cause is logged and counted once for an object. */
import { LRUCache } from 'lru-cache';
import { nameOf, type CachedObject } from '../model/cached-object.ts';
import { messageOf } from '../model/errors.ts';
import type { Logger } from '../telemetry/logger.ts';
import type { Metrics } from '../telemetry/metrics.ts';

export class ObjectErrors {
  private readonly reported = new LRUCache<string, true>({
    maxSize: 1_000_000,
    sizeCalculation: (_, key) => key.length,
  });

  constructor(
    private readonly metrics: Metrics,
    private readonly log: Logger,
  ) {}

  /** The object has a field that Kinship refuses to read. */
  unreadable(entry: CachedObject, cause: string): void {
    if (this.count(entry, cause)) this.log.warn(`cannot read ${nameOf(entry)} in full: ${cause}`);
  }

  /** Kinship's own code threw on the object. */
  failed(entry: CachedObject, error: unknown): void {
    const cause = messageOf(error);
    if (this.count(entry, cause))
      this.log.error(
        `Failed to evaluate ${nameOf(entry)}, which stays as it is: ${cause}. Please report this as a bug`,
      );
  }

  /** False if this cause has been reported for the object before. */
  private count({ uid, kind }: CachedObject, cause: string): boolean {
    const key = `${uid} ${cause.slice(0, 200)}`;
    if (this.reported.get(key)) return false;
    this.reported.set(key, true);
    this.metrics.objectErrors.inc({ kind: kind.id });
    return true;
  }
}
