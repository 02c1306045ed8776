/** What stays on a child when its link is withdrawn. */
import { isExposed } from '../argocd/exposure.ts';
import { hasKind } from '../match/membership.ts';
import { isPlain, NO_MARKS, type Entry, type Marks } from '../model/entry.ts';
import { PROTECTING_KEYS } from '../model/guards.ts';
import { kindIdOf } from '../model/kind.ts';
import type { OwnerReference } from '../model/object.ts';
import type { Knowledge } from './knowledge.ts';
import { presentProtection, protection } from './protection.ts';

/** Where the cache cannot say, the answer is no, and the caller asks the API server before it writes. */
function isKnownToBeGone(reference: OwnerReference, child: Entry, knowledge: Knowledge): boolean {
  const kindId = kindIdOf(reference);
  const kind = knowledge.catalog.find(kindId);
  if (!kind) return true;
  // The garbage collector never acts on the namespaced owner of a cluster-scoped object.
  if (kind.namespaced && !child.namespace) return false;
  const owner = knowledge.get(kindId, child.namespace, reference.name);
  if (!knowledge.watches(kindId) || knowledge.gap(kindId, child.namespace)) return false;
  return owner?.uid !== reference.uid || owner.deleting;
}

/**
 * Whether every owner that someone else gave the child is gone, as when another cluster's YAML was applied. The garbage
 * collector drops such references from a child that has the anchor, and deletes a child that has not.
 */
export function hasOnlyDeadOwners(child: Entry, knowledge: Knowledge): boolean {
  return child.owners.length > 0 && child.owners.every((reference) => isKnownToBeGone(reference, child, knowledge));
}

/** A restored Retain link has another manager. Its reference is not Kinship's to remove, and must not lose its anchor. */
function isRestoredLink({ held, owners, kind }: Entry, knowledge: Knowledge): boolean {
  const isParentKind = (reference: OwnerReference): boolean =>
    knowledge
      .standingsFor(kind.id)
      .some(({ policy }) => policy?.parent && hasKind(policy.parent, kindIdOf(reference), knowledge));
  return held?.copied === true && owners.filter(isPlain).some(isParentKind);
}

/** Nothing stays, except protection that the child still needs. */
export function release(child: Entry, knowledge: Knowledge): Marks {
  const { held } = child;
  if (!held) return NO_MARKS;
  if (isRestoredLink(child, knowledge)) return { ...NO_MARKS, anchor: true };
  if (hasOnlyDeadOwners(child, knowledge)) return presentProtection(child);
  if (child.gitOrigin === 'Yes' || child.owners.length > 0) return NO_MARKS;
  if (!isExposed(child, knowledge.instanceLabels)) return NO_MARKS;
  if (child.gitOrigin === 'Unsure') return presentProtection(child);
  if (held.anchor || held.references.length > 0) return protection(child, 'anchor', knowledge);
  const guarded = PROTECTING_KEYS.some((key) => key in held.annotations);
  return guarded ? protection(child, held.merges ? 'merge' : 'guards', knowledge) : NO_MARKS;
}
