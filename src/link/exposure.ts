/** What Argo CD may do to an object that is not in Git, and the ways to stop it. */
import { allOwners, NO_MARKS, type Entry, type Marks } from '../model/entry.ts';
import { CHILD_ANNOTATIONS, COMPARE_OPTIONS, RESOURCE_POLICY, SYNC_OPTIONS, TRACKING_ID } from '../model/keys.ts';
import { own, type Dictionary } from '../model/object.ts';
import type { Knowledge } from './knowledge.ts';

export function hasInstanceLabel({ labels }: Entry, instanceLabels: readonly string[]): boolean {
  return instanceLabels.some((key) => own(labels, key) !== undefined);
}

export function isExposed(entry: Entry, instanceLabels: readonly string[]): boolean {
  return entry.annotations[TRACKING_ID] !== undefined || hasInstanceLabel(entry, instanceLabels);
}

/** Whether a comma-separated value has every option that Kinship would write under the key. */
function suffices(key: string, value: string | undefined): boolean {
  const options = value?.split(',').map((option) => option.trim()) ?? [];
  return CHILD_ANNOTATIONS[key]?.split(',').every((option) => options.includes(option)) ?? false;
}

/** Whether Argo CD would neither prune the object nor delete it with the Application, as it stands now. */
export function isSafe(entry: Entry, instanceLabels: readonly string[]): boolean {
  if (entry.held?.anchor !== undefined || allOwners(entry).length > 0 || !isExposed(entry, instanceLabels)) return true;
  const has = (key: string): boolean => suffices(key, entry.annotations[key] ?? entry.held?.annotations[key]);
  return has(SYNC_OPTIONS) || (has(RESOURCE_POLICY) && !hasInstanceLabel(entry, instanceLabels));
}

/** Kinship's value for each of the keys that nobody else has set. */
export function unlessTaken(child: Entry, keys: readonly string[]): Dictionary {
  const annotations: Record<string, string> = {};
  for (const key of keys) if (child.annotations[key] === undefined) annotations[key] = CHILD_ANNOTATIONS[key] ?? '';
  return annotations;
}

/** The annotations that keep the child safe and in view, or undefined if someone else's values are in the way. */
export function guardsFor(child: Entry, knowledge: Knowledge): Dictionary | undefined {
  const options = [
    [SYNC_OPTIONS, COMPARE_OPTIONS],
    ...(hasInstanceLabel(child, knowledge.instanceLabels) ? [] : [[RESOURCE_POLICY]]),
  ];
  const keys = options.find((option) =>
    option.every((key) => child.annotations[key] === undefined || suffices(key, child.annotations[key])),
  );
  const guards = keys && unlessTaken(child, keys);
  const inPlace = (key: string): boolean => child.held?.annotations[key] !== undefined;
  return guards && knowledge.refusesAnnotations(child) && !Object.keys(guards).every(inPlace) ? undefined : guards;
}

/** The least that keeps an exposed child from Argo CD. */
export function protection(child: Entry, means: 'anchor' | 'guards', knowledge: Knowledge): Marks {
  if (!isExposed(child, knowledge.instanceLabels)) return NO_MARKS;
  const annotations = means === 'guards' ? guardsFor(child, knowledge) : undefined;
  return annotations ? { ...NO_MARKS, annotations } : { ...NO_MARKS, anchor: knowledge.anchorUid };
}
