/** Works out what the GuardRecords should hold, and which of them must be written for that. */
import { isDeepStrictEqual } from 'node:util';
import type { Dictionary, KubeObject } from '../model/object.ts';
import type { Verdict } from './roots.ts';

export interface GuardRecord extends KubeObject {
  /** By UID, what the object's deletion destroys. */
  readonly roots?: Dictionary;
}

/** What could not be read: nothing, kinds that can only be roots, or kinds on which any verdict may depend. */
export type Gaps = 'none' | 'roots' | 'data';

export interface RecordChange {
  readonly name: string;
  /** Absent if the record must be created. */
  readonly stored?: GuardRecord;
  readonly roots: Dictionary;
  /** The same objects are guarded as before, and only a message changes. */
  readonly onlyWording: boolean;
}

/**
 * The API server evaluates the policy once for each record, so there should be few. With the longest messages that
 * `judgeRoots` gives, this many entries still fit into an object of 1.5 MiB.
 */
export const ROOTS_PER_RECORD = 6000;

/** What cannot be read never removes an entry. Only a release does then. */
export function wantedRoots(
  verdicts: readonly Verdict[],
  stored: readonly GuardRecord[],
  gaps: Gaps,
): Map<string, string> {
  const wanted = new Map(gaps === 'none' ? [] : stored.flatMap(({ roots = {} }) => Object.entries(roots)));
  for (const { root, loss, released } of verdicts) {
    if (released || (!loss && gaps !== 'data')) wanted.delete(root.uid);
    else if (loss && !(gaps === 'data' && wanted.has(root.uid))) wanted.set(root.uid, loss);
  }
  return wanted;
}

/** An entry never moves, so no root is unguarded between two writes. A new one goes into the first record with room. */
export function recordChanges(wanted: ReadonlyMap<string, string>, stored: readonly GuardRecord[]): RecordChange[] {
  const unplaced = new Map(wanted);
  const take = (uids: readonly string[]): [string, string][] =>
    uids.flatMap((uid) => (unplaced.delete(uid) ? [[uid, wanted.get(uid) ?? '']] : []));
  const byName = new Map(stored.map((record) => [record.metadata.name, record]));
  const entries = new Map([...byName].map(([name, { roots = {} }]) => [name, take(Object.keys(roots))]));
  for (let index = 0; unplaced.size > 0; index++) {
    const kept = entries.get(`roots-${index}`) ?? [];
    const room = Math.max(0, ROOTS_PER_RECORD - kept.length);
    entries.set(`roots-${index}`, [...kept, ...take([...unplaced.keys()].slice(0, room))]);
  }
  return [...entries].flatMap(([name, pairs]) => {
    const [record, roots] = [byName.get(name), Object.fromEntries(pairs)];
    const before = record?.roots ?? {};
    const onlyWording = pairs.length === Object.keys(before).length && pairs.every(([uid]) => uid in before);
    return isDeepStrictEqual(roots, before) ? [] : { name, stored: record, roots, onlyWording };
  });
}
