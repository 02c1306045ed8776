/** A parent's family: the children that policies find for it, and what they own among the kinds that were read. */
import { Multimap } from '../cache/multimap.ts';
import type { PolicyResult } from '../link/context.ts';
import { fitsKind } from '../match/pointer.ts';
import { keyOf, type CachedObject } from '../model/cached-object.ts';
import { LIMITS } from '../policy/limits.ts';
import type { ObjectSource } from '../source/source.ts';
import { inOrder } from './changes.ts';
import { findKind, findObject, type ObjectArgument } from './find-object.ts';
import { planChanges, type PlannedObject, type PlanResult, type PlanScope } from './plan.ts';

export interface FamilyMember {
  readonly entry: CachedObject;
  /** Absent on the root, and on an object that is in the family only through an ownerReference. */
  readonly result?: PolicyResult;
  /** Why the link is not on the object yet. */
  readonly unwritten?: 'pending' | 'audit';
  readonly children: readonly FamilyMember[];
}

function unwritten({ decision, audit }: PlannedObject): FamilyMember['unwritten'] {
  return decision.patch && (audit ? 'audit' : 'pending');
}

/** Whether the result names this parent. The child is then shown even if the link is refused. */
function namesParent(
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

function familyOf(root: CachedObject, all: PlanResult): FamilyMember {
  const byParentName = new Multimap<CachedObject>();
  for (const entry of all.snapshot.store.entries()) {
    const [result] = all.objects.get(keyOf(entry))?.decision.results ?? [];
    for (const above of [result?.parent ?? result?.named, ...entry.owners, ...(entry.managed?.references ?? [])])
      if (above) byParentName.add(above.name, entry);
  }
  // Each object is expanded only once, so that a cycle of owners ends.
  const seen = new Set([root]);
  const below = (parent: CachedObject, depth: number): FamilyMember[] =>
    [...new Set(byParentName.get(parent.name))].sort(inOrder).flatMap((entry): FamilyMember[] => {
      const planned = all.objects.get(keyOf(entry));
      const [result] = planned?.decision.results ?? [];
      const matched = planned && result && namesParent(result, parent, all);
      const references = [...entry.owners, ...(entry.managed?.references ?? [])];
      if (!matched && !references.some(({ uid }) => uid === parent.uid)) return [];
      const first = !seen.has(entry) && depth < LIMITS.ownerDepth;
      seen.add(entry);
      const children = first ? below(entry, depth + 1) : [];
      return [matched ? { entry, result, unwritten: unwritten(planned), children } : { entry, children }];
    });
  return { entry: root, children: below(root, 0) };
}

export async function readFamily(
  subject: ObjectArgument,
  source: ObjectSource,
  { instanceLabels }: PlanScope,
): Promise<{ family: FamilyMember; notes: string[] }> {
  const kind = findKind(subject, source.catalog);
  const namespace = kind.namespaced ? source.namespace : undefined;
  const all = await planChanges(source, { instanceLabels, namespace, extra: [{ kind, paths: [] }] });
  const family = familyOf(findObject(subject, kind, namespace, all.snapshot.store), all);
  return { family, notes: [...(all.focus.size === 0 ? [source.noPolicy] : []), ...all.notes] };
}
