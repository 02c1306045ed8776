/** A parent's family: the children that policies find for it, and all that it and they own. */
import { inferredOwner } from '../../argocd/inferred-owners.ts';
import type { Prediction, Predictor } from '../../deletion/predictor.ts';
import { Multimap } from '../../cache/multimap.ts';
import type { PolicyResult } from '../../link/context.ts';
import { fitsKind } from '../../match/pointer.ts';
import { allOwners, keyOf, type CachedObject, type ObjectKey } from '../../model/cached-object.ts';
import { LIMITS } from '../../policy/limits.ts';
import type { Reader } from '../../read/reader.ts';
import { inOrder } from '../../evaluator/changes.ts';
import { findKind, findObject, type ObjectArgument } from '../../read/find-object.ts';
import { planChanges, type PlannedObject, type PlanResult, type PlanScope } from './plan.ts';
import { isAlwaysExcluded } from '../../argocd/exposure.ts';

export interface FamilyMember {
  readonly entry: CachedObject;
  /** Absent on the root, and on an object that is in the family only through an ownerReference. */
  readonly result?: PolicyResult;
  /** Why the link is not on the object yet. */
  readonly unwritten?: 'pending' | 'audit';
  /** In an Application's tree, what Argo CD does with the object now. */
  readonly prediction?: Prediction;
  /** It is in the tree because the Application tracks it. */
  readonly isTopLevel?: boolean;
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

export class FamilyWalk {
  private readonly byParentName = new Multimap<CachedObject>();
  /** Each object is expanded only once, so that a cycle of owners ends. */
  private readonly seen: Set<CachedObject>;

  /** @param predictor With it, each member has a prediction. */
  constructor(
    private readonly all: PlanResult,
    root: CachedObject,
    private readonly predictor?: Predictor,
  ) {
    this.seen = new Set([root]);
    for (const entry of all.snapshot.store.entries()) {
      const [result] = all.objects.get(keyOf(entry))?.decision.results ?? [];
      for (const above of [result?.parent ?? result?.named, ...allOwners(entry), this.inferredOwnerOf(entry)])
        if (above) this.byParentName.add(above.name, entry);
    }
  }

  hasMet(entry: CachedObject): boolean {
    return this.seen.has(entry);
  }

  /** These objects are not expanded where they occur as children, but only by `memberFor`. */
  reserve(entries: readonly CachedObject[]): void {
    for (const entry of entries) this.seen.add(entry);
  }

  memberFor(entry: CachedObject, depth = 0): FamilyMember {
    this.seen.add(entry);
    return { entry, prediction: this.predictor?.of(entry), children: this.childrenOf(entry, depth) };
  }

  childrenOf(parent: CachedObject, depth = 0): FamilyMember[] {
    return [...new Set(this.byParentName.get(parent.name))].sort(inOrder).flatMap((entry): FamilyMember[] => {
      const planned = this.all.objects.get(keyOf(entry));
      const [result] = planned?.decision.results ?? [];
      const matched = planned && result && namesParent(result, parent, this.all);
      const inferred = this.inferredOwnerOf(entry);
      const isOwned =
        allOwners(entry).some(({ uid }) => uid === parent.uid) || (inferred && keyOf(inferred) === keyOf(parent));
      if (!matched && !isOwned) return [];
      const isFirst = !this.seen.has(entry) && depth < LIMITS.ownerDepth;
      const member = isFirst
        ? this.memberFor(entry, depth + 1)
        : { entry, prediction: this.predictor?.of(entry), children: [] };
      return [matched ? { ...member, result, unwritten: unwritten(planned) } : member];
    });
  }

  private inferredOwnerOf(entry: CachedObject): ObjectKey | undefined {
    return inferredOwner(entry, this.all.snapshot.store, this.predictor?.argocd);
  }
}

export interface FamilyReport {
  readonly family: FamilyMember;
  readonly plan: PlanResult;
  readonly notes: readonly string[];
}

export async function readFamily(
  subject: ObjectArgument,
  reader: Reader,
  { instanceLabels }: PlanScope,
): Promise<FamilyReport> {
  const kind = findKind(subject, reader.catalog);
  const namespace = kind.namespaced ? (subject.namespace ?? reader.namespace) : undefined;
  // An object of any kind can have the parent for its owner.
  const kinds = [kind, ...reader.catalog.watchable().filter(({ id }) => !isAlwaysExcluded(id))];
  const plan = await planChanges(reader, { instanceLabels, namespace, kinds, predicts: 'objects' });
  const root = findObject(subject, kind, namespace, plan.snapshot.store);
  const family = new FamilyWalk(plan, root).memberFor(root);
  return { family, plan, notes: [...(plan.focus.size === 0 ? [reader.noPolicy] : []), ...plan.notes] };
}
