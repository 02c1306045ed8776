/** Counts how often each link was undone. At the third time in 24 hours Kinship gives up, until the policy changes. */
import { keyOf, parseKey, type CachedObject } from '../model/cached-object.ts';
import type { Contest } from '../policy/schema/status.ts';

const STRIKES = 3;
const WINDOW_MS = 24 * 3_600_000;
/** The record lives in the policy's status, which must stay small. */
const MOST_RECORDS = 500;
/** Once this many children of a kind are contested, Kinship assumes that the operator objects to all of them. */
const MOST_CONTESTED = 100;

export function isContested({ undone }: Contest): boolean {
  return undone.length >= STRIKES;
}

export class Contests {
  private readonly byPolicy = new Map<string, Map<string, Contest>>();

  restore(policy: string, generation: number, contests: readonly Contest[] = []): void {
    const current = contests.filter((contest) => contest.generation === generation);
    if (current.length === 0) this.byPolicy.delete(policy);
    else this.byPolicy.set(policy, new Map(current.map((contest) => [contest.child, contest])));
  }

  /** Counts one undoing of the link. Returns what Kinship gives up on as a result: nothing, the child or its kind. */
  strike(
    policy: string,
    generation: number,
    child: CachedObject,
    message: string,
    now: number,
  ): 'none' | 'child' | 'kind' {
    const records = this.byPolicy.get(policy) ?? new Map<string, Contest>();
    this.byPolicy.set(policy, records);
    const key = keyOf(child);
    const earlier = records.get(key)?.undone.filter((time) => now - Date.parse(time) < WINDOW_MS);
    // A full table keeps the records that it has. If each new child evicted one, no count would ever reach three.
    if (!earlier && this.report(policy, now).length >= MOST_RECORDS) return 'none';
    const contest = { child: key, generation, undone: [...(earlier ?? []), new Date(now).toISOString()], message };
    records.set(key, contest);
    if (!isContested(contest)) return 'none';

    const ofKind = [...records.values()].filter((one) => parseKey(one.child).kindId === child.kind.id);
    if (ofKind.filter(isContested).length < MOST_CONTESTED) return 'child';
    ofKind.forEach((one) => records.delete(one.child));
    records.set(`${child.kind.id}/*`, { ...contest, child: `${child.kind.id}/*` });
    return 'kind';
  }

  objection(policy: string, child: CachedObject): string | undefined {
    const records = this.byPolicy.get(policy);
    const contest = records && (records.get(`${child.kind.id}/*`) ?? records.get(keyOf(child)));
    return contest && isContested(contest) ? contest.message : undefined;
  }

  /** Drops the counts that have expired, and returns the rest for the policy's status. */
  report(policy: string, now: number): Contest[] {
    const records = this.byPolicy.get(policy) ?? new Map<string, Contest>();
    for (const [key, contest] of records) {
      if (!isContested(contest) && now - Date.parse(contest.undone.at(-1) ?? '') >= WINDOW_MS) records.delete(key);
    }
    return [...records.values()];
  }
}
