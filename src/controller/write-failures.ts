/** What has gone wrong with the writes to each object, and when each thing is forgotten. */
import { Subject } from 'rxjs';
import { backoffMs } from '../kube/backoff.ts';
import { keyOf, objectKeyOf, type CachedObject, type ObjectKey } from '../model/cached-object.ts';
import type { Unknown } from '../model/reason.ts';

const FIRST_REFUSAL_MS = 10_000;
const LONGEST_REFUSAL_MS = 300_000;
const REPAIRS_AT_ONCE = 3;
const LONGEST_REPAIR_WAIT_MS = 600_000;

interface ObjectFailures {
  /** Why the write to this version was rejected: by admission, or because it would have lost fields. */
  rejection?: Unknown;
  /** Whether the last check has refused a write to this version. */
  unsafe?: boolean;
  /** How often the API server has refused annotations. The timer is undefined once the last refusal has expired. */
  refusal?: { readonly count: number; timer?: NodeJS.Timeout };
  /** How often a missing health verdict has been written, and when last. */
  repairs?: { readonly count: number; readonly at: number };
}

/** Reconciles that have failed in a row. */
interface Streak {
  readonly since: number;
  readonly attempts: number;
  readonly message: string;
  readonly isConflict: boolean;
}

export class WriteFailures {
  /** Emits each object that is to be decided again, because annotations may now be tried on it. */
  readonly expiries = new Subject<ObjectKey>();
  private readonly byUid = new Map<string, ObjectFailures>();
  private readonly streakByKey = new Map<string, Streak>();

  /** By the object's key and not its UID, so that a child which keeps being re-created is reported too. */
  get streaks(): ReadonlyMap<string, Streak> {
    return this.streakByKey;
  }

  extendStreak(key: ObjectKey, message: string, isConflict: boolean): void {
    const { since = performance.now(), attempts = 0 } = this.streakByKey.get(keyOf(key)) ?? {};
    this.streakByKey.set(keyOf(key), { since, attempts: attempts + 1, message, isConflict });
  }

  endStreak(key: ObjectKey): void {
    if (this.streakByKey.size > 0) this.streakByKey.delete(keyOf(key));
  }

  /** Call this when a cached object is replaced or removed. */
  forget({ uid }: CachedObject, next: CachedObject | undefined): void {
    const failures = this.byUid.get(uid);
    if (!failures) return;
    failures.rejection = failures.unsafe = undefined;
    if (next?.uid === uid && (failures.refusal || failures.repairs)) return;
    clearTimeout(failures.refusal?.timer);
    this.byUid.delete(uid);
  }

  rejection({ uid }: CachedObject): Unknown | undefined {
    return this.byUid.get(uid)?.rejection;
  }

  noteRejection(entry: CachedObject, message: string): void {
    this.recordOf(entry).rejection = { reason: 'Forbidden', message };
  }

  /** Returns true the first time for this version of the object. */
  noteUnsafe(entry: CachedObject): boolean {
    const failures = this.recordOf(entry);
    const isFirst = !failures.unsafe;
    failures.unsafe = true;
    return isFirst;
  }

  /** While this holds, Kinship adds no annotation to the object. */
  refusesAnnotations({ uid }: CachedObject): boolean {
    return this.byUid.get(uid)?.refusal?.timer !== undefined;
  }

  /** The cause may pass, as a change freeze does, so a refusal expires. One that is repeated lasts twice as long. */
  noteRefusal(entry: CachedObject): void {
    const [failures, key] = [this.recordOf(entry), objectKeyOf(entry)];
    clearTimeout(failures.refusal?.timer);
    const refusal: ObjectFailures['refusal'] = { count: (failures.refusal?.count ?? 0) + 1 };
    const expire = (): void => {
      refusal.timer = undefined;
      this.expiries.next(key);
    };
    refusal.timer = setTimeout(expire, backoffMs(refusal.count, FIRST_REFUSAL_MS, LONGEST_REFUSAL_MS)).unref();
    failures.refusal = refusal;
  }

  /** Call this when the server has stored annotations, so that the next refusal is a short one again. */
  forgetExpiredRefusal({ uid }: CachedObject): void {
    const failures = this.byUid.get(uid);
    if (failures?.refusal && !failures.refusal.timer) failures.refusal = undefined;
  }

  /**
   * Slows down the rewriting of a health verdict that something keeps removing. Unlike a link it is never given up,
   * because a missing verdict holds a sync wave, and a sync with Replace=true removes it for good reason.
   */
  repairWaitMs({ uid }: CachedObject, now: number): number {
    const { count = 0, at = 0 } = this.byUid.get(uid)?.repairs ?? {};
    if (count <= REPAIRS_AT_ONCE) return 0;
    return at + Math.min(LONGEST_REPAIR_WAIT_MS, 1000 * 2 ** (count - REPAIRS_AT_ONCE)) - now;
  }

  /** Records that a missing verdict was written. Returns true the first time that this has happened too often. */
  noteRepair(entry: CachedObject, now: number): boolean {
    const failures = this.recordOf(entry);
    const earlier = failures.repairs;
    const count = earlier && now - earlier.at < 2 * LONGEST_REPAIR_WAIT_MS ? earlier.count + 1 : 1;
    failures.repairs = { count, at: now };
    return count === REPAIRS_AT_ONCE + 1;
  }

  private recordOf({ uid }: CachedObject): ObjectFailures {
    const failures = this.byUid.get(uid) ?? {};
    this.byUid.set(uid, failures);
    return failures;
  }
}
