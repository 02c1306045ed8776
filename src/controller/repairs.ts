/**
 * Slows down the rewriting of a health verdict that something keeps removing. Unlike a link it is never given up, because
 * a missing verdict holds a sync wave, and a sync with Replace=true removes it for good reason.
 */
const AT_ONCE = 3;
const LONGEST_WAIT_MS = 600_000;

export class Repairs {
  private readonly byUid = new Map<string, { count: number; at: number }>();

  waitMs(uid: string, now: number): number {
    const { count = 0, at = 0 } = this.byUid.get(uid) ?? {};
    return count <= AT_ONCE ? 0 : at + Math.min(LONGEST_WAIT_MS, 1000 * 2 ** (count - AT_ONCE)) - now;
  }

  /** Records that a missing verdict was written. Returns true the first time that this has happened too often. */
  note(uid: string, now: number): boolean {
    const earlier = this.byUid.get(uid);
    const count = earlier && now - earlier.at < 2 * LONGEST_WAIT_MS ? earlier.count + 1 : 1;
    this.byUid.set(uid, { count, at: now });
    return count === AT_ONCE + 1;
  }

  forget(uid: string): void {
    this.byUid.delete(uid);
  }
}
