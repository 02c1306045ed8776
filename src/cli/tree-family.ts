/** A parent's family: the children that policies find for it, and what they own among the kinds that were read. */
import { fitsKind } from '../match/pointer.ts';
import { keyOf, type CachedObject } from '../model/cached-object.ts';
import { LIMITS } from '../policy/limits.ts';
import { Multimap } from '../cache/multimap.ts';
import type { PolicyResult } from '../link/context.ts';
import { inOrder } from './changes.ts';
import type { PlannedObject, PlanResult } from './survey.ts';

export interface Member {
  readonly entry: CachedObject;
  /** Absent on the root, and on what is in the family only by an ownerReference. */
  readonly result?: PolicyResult;
  /** Why the verdict's metadata is not on the object yet. */
  readonly unwritten?: 'pending' | 'audit';
  readonly children: readonly Member[];
}

function unwritten({ decision, audit }: PlannedObject): Member['unwritten'] {
  return decision.patch && (audit ? 'audit' : 'pending');
}

/** A child that names the parent is shown even where the link is refused. */
function names(
  { parent, named, rule }: PolicyResult,
  entry: CachedObject,
  { snapshot: { cache } }: PlanResult,
): boolean {
  if (parent || !named) return parent?.uid === entry.uid;
  const parents = cache.policyState(rule.policy)?.policy?.parent;
  const ofKind = parents && cache.kindsOf(parents).kinds.some(({ id }) => id === entry.kind.id);
  const inReach = !entry.namespace || [entry.namespace, '*'].includes(named.namespace ?? '*');
  return ofKind === true && inReach && named.name === entry.name && fitsKind(named, entry.kind);
}

export function familyOf(root: CachedObject, all: PlanResult): Member {
  const byParentName = new Multimap<CachedObject>();
  for (const entry of all.snapshot.store.entries()) {
    const [result] = all.outcomes.get(keyOf(entry))?.decision.results ?? [];
    for (const above of [result?.parent ?? result?.named, ...entry.owners, ...(entry.managed?.references ?? [])])
      if (above) byParentName.add(above.name, entry);
  }
  // Each object is drawn with its family once, so that a ring of owners ends.
  const seen = new Set([root]);
  const below = (parent: CachedObject, depth: number): Member[] =>
    [...new Set(byParentName.get(parent.name))].sort(inOrder).flatMap((entry): Member[] => {
      const outcome = all.outcomes.get(keyOf(entry));
      const [result] = outcome?.decision.results ?? [];
      const matched = outcome && result && names(result, parent, all);
      const references = [...entry.owners, ...(entry.managed?.references ?? [])];
      if (!matched && !references.some(({ uid }) => uid === parent.uid)) return [];
      const first = !seen.has(entry) && depth < LIMITS.ownerDepth;
      seen.add(entry);
      const children = first ? below(entry, depth + 1) : [];
      return [matched ? { entry, result, unwritten: unwritten(outcome), children } : { entry, children }];
    });
  return { entry: root, children: below(root, 0) };
}
