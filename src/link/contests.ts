/** Counts how often each link was undone. At the third time in 24 hours Kinship gives up, until it is told to try again. */
import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { keyOf, parseKey, type CachedObject } from '../model/cached-object.ts';
import { groupBy } from '../model/group-by.ts';
import { RETRY_CONTESTED } from '../model/keys.ts';
import type { ObjectMeta } from '../model/object.ts';
import type { Contest } from '../policy/schema/status.ts';

const STRIKES = 3;
const WINDOW_MS = 24 * 3_600_000;
/** The record lives in the policy's status, which must stay small. */
const MOST_RECORDS = 500;
/** The most recent counts that do not fit in the status are kept in memory. */
const MOST_UNSAVED = 5000;
/** Once this many children of a kind are contested, Kinship assumes that the operator objects to all of them. */
const MOST_CONTESTED = 100;

/** How a contest's message begins if the link was taken off a child that stayed. */
export const STRIPPED = 'its link was stripped';

export function isContested({ undone }: Contest): boolean {
  return undone.length >= STRIKES;
}

interface Table {
  /** By the child's key. These are saved in the status. */
  readonly records: Map<string, Contest>;
  /** Without these, a full table would notice no further contest. If it evicted instead, no count would reach three. */
  unsaved?: LRUCache<string, Contest>;
}

function keepUnsaved(table: Table, contest: Contest): void {
  (table.unsaved ??= new LRUCache({ max: MOST_UNSAVED })).set(contest.child, contest);
}

/** Brings the table back to its size by moving out the newest of the lowest counts. False if all are contested. */
function makeRoom(table: Table): boolean {
  if (table.records.size <= MOST_RECORDS) return true;
  const lowest = [...table.records.values()].reduce((a, b) => (b.undone.length <= a.undone.length ? b : a));
  if (isContested(lowest)) return false;
  table.records.delete(lowest.child);
  keepUnsaved(table, lowest);
  return true;
}

export class Contests {
  private readonly byPolicy = new Map<string, Table>();
  /** By policy, a hash of its annotation that asks to try again. */
  private readonly retries = new Map<string, string>();

  restore(policy: string, generation: number, contests: readonly Contest[] = []): void {
    const current = contests.filter((contest) => contest.generation === generation);
    this.retries.delete(policy);
    if (current.length === 0) this.byPolicy.delete(policy);
    else this.byPolicy.set(policy, { records: new Map(current.map((contest) => [contest.child, contest])) });
  }

  /** Forgets what was counted before the policy's retry annotation got its value. True if there was any such count. */
  applyRetry({ name, annotations }: ObjectMeta): boolean {
    const value = annotations?.[RETRY_CONTESTED];
    if (value === undefined) return false;
    const retry = createHash('sha256').update(value).digest('hex').slice(0, 12);
    if (this.retries.get(name) === retry) return false;
    this.retries.set(name, retry);
    const table = this.byPolicy.get(name);
    const earlier = [...(table?.records.values() ?? [])].filter((contest) => contest.retry !== retry);
    for (const { child } of earlier) table?.records.delete(child);
    table?.unsaved?.clear();
    return earlier.length > 0;
  }

  /** Counts one undoing of the link. Returns what Kinship gives up on as a result: nothing, the child or a whole kind. */
  strike(
    policy: string,
    generation: number,
    child: CachedObject,
    message: string,
    now: number,
  ): 'none' | 'child' | 'kind' {
    const table = this.byPolicy.get(policy) ?? { records: new Map<string, Contest>() };
    this.byPolicy.set(policy, table);
    const { records, unsaved } = table;
    const key = keyOf(child);
    const earlier = (records.get(key) ?? unsaved?.get(key))?.undone.filter(
      (time) => now - Date.parse(time) < WINDOW_MS,
    );
    const undone = [...(earlier ?? []), new Date(now).toISOString()];
    const contest = { child: key, generation, retry: this.retries.get(policy), undone, message };
    unsaved?.delete(key);
    records.set(key, contest);
    const fits = makeRoom(table);
    if (!isContested(contest)) return 'none';

    const kindOf = (one: Contest): string => parseKey(one.child).kindId;
    const byKind = groupBy([...records.values()].filter(isContested), kindOf);
    const [kindId, contested] = [...byKind].reduce((a, b) => (b[1].length > a[1].length ? b : a));
    if (fits && contested.length < MOST_CONTESTED) return 'child';
    for (const one of records.values()) if (kindOf(one) === kindId) records.delete(one.child);
    records.set(`${kindId}/*`, { ...(contested.at(-1) ?? contest), child: `${kindId}/*` });
    return 'kind';
  }

  objection(policy: string, child: CachedObject): string | undefined {
    const records = this.byPolicy.get(policy)?.records;
    const contest = records && (records.get(`${child.kind.id}/*`) ?? records.get(keyOf(child)));
    return contest && isContested(contest) ? contest.message : undefined;
  }

  /** Whether the child's count is among those that the status holds. */
  isSaved(policy: string, child: CachedObject): boolean {
    return this.byPolicy.get(policy)?.records.has(keyOf(child)) === true;
  }

  /** Drops the counts that have expired, and returns the rest for the policy's status. */
  report(policy: string, now: number): Contest[] {
    const records = this.byPolicy.get(policy)?.records ?? new Map<string, Contest>();
    for (const [key, contest] of records) {
      if (!isContested(contest) && now - Date.parse(contest.undone.at(-1) ?? '') >= WINDOW_MS) records.delete(key);
    }
    return [...records.values()];
  }
}
