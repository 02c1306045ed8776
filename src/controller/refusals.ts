/**
 * Remembers the objects on which the API server has refused annotations, so that they get the anchor instead. The cause
 * may pass, as a change freeze does, so each refusal expires. One that is repeated lasts twice as long as the last.
 */
import { Subject } from 'rxjs';
import { backoffMs } from '../kube/backoff.ts';
import { objectKeyOf, type CachedObject, type ObjectKey } from '../model/cached-object.ts';

const FIRST_MS = 10_000;
const LONGEST_MS = 300_000;

interface Refusal {
  readonly count: number;
  /** Undefined once the refusal has expired. */
  timer?: NodeJS.Timeout;
}

export class Refusals {
  /** Emits each object that is to be decided again, because annotations may now be tried on it. */
  readonly expiries = new Subject<ObjectKey>();
  private readonly byUid = new Map<string, Refusal>();

  has(uid: string): boolean {
    return this.byUid.get(uid)?.timer !== undefined;
  }

  add(entry: CachedObject): void {
    const key = objectKeyOf(entry);
    const refusal: Refusal = { count: (this.byUid.get(entry.uid)?.count ?? 0) + 1 };
    const expire = (): void => {
      refusal.timer = undefined;
      this.expiries.next(key);
    };
    this.forget(entry.uid);
    refusal.timer = setTimeout(expire, backoffMs(refusal.count, FIRST_MS, LONGEST_MS)).unref();
    this.byUid.set(entry.uid, refusal);
  }

  forget(uid: string): void {
    clearTimeout(this.byUid.get(uid)?.timer);
    this.byUid.delete(uid);
  }
}
