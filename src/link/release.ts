/** What stays on a child when its link is withdrawn. */
import { isExposed } from '../argocd/exposure.ts';
import { hasKind } from '../match/membership.ts';
import { isPlain, NO_METADATA, type CachedObject, type DesiredMetadata } from '../model/cached-object.ts';
import { PROTECTING_KEYS } from '../model/keys.ts';
import { kindIdOf } from '../model/kind.ts';
import type { OwnerReference } from '../model/object.ts';
import type { DecisionContext } from './context.ts';
import { presentProtection, protection } from './protection.ts';

/** If the cache cannot tell, the answer is no. The reconciler then asks the API server before it writes. */
function isKnownToBeGone(reference: OwnerReference, child: CachedObject, context: DecisionContext): boolean {
  const kindId = kindIdOf(reference);
  const kind = context.catalog.find(kindId);
  if (!kind) return true;
  // The garbage collector never acts on the namespaced owner of a cluster-scoped object.
  if (kind.namespaced && !child.namespace) return false;
  const owner = context.get(kindId, child.namespace, reference.name);
  if (!context.watches(kindId) || context.whyUnknown(kindId, child.namespace)) return false;
  return owner?.uid !== reference.uid || owner.deleting;
}

/**
 * Whether every owner that someone else gave the child is gone, as when another cluster's YAML was applied. The garbage
 * collector drops such references from a child that has the anchor, and deletes a child that has not.
 */
export function hasOnlyDeadOwners(child: CachedObject, context: DecisionContext): boolean {
  return child.owners.length > 0 && child.owners.every((reference) => isKnownToBeGone(reference, child, context));
}

/** A Retain link that was restored from YAML has another field manager. Kinship leaves it, together with its anchor. */
function isRestoredLink({ managed, owners, kind }: CachedObject, context: DecisionContext): boolean {
  const isParentKind = (reference: OwnerReference): boolean =>
    context
      .policyStatesFor(kind.id)
      .some(({ policy }) => policy?.parent && hasKind(policy.parent, kindIdOf(reference), context));
  return managed?.copied === true && owners.filter(isPlain).some(isParentKind);
}

/** Removes all of Kinship's metadata, except for protection that the child still needs. */
export function release(child: CachedObject, context: DecisionContext): DesiredMetadata {
  const { managed } = child;
  if (!managed) return NO_METADATA;
  if (isRestoredLink(child, context)) return { ...NO_METADATA, anchor: true };
  if (hasOnlyDeadOwners(child, context)) return presentProtection(child, context);
  if (child.gitOrigin === 'Yes' || child.owners.length > 0) return NO_METADATA;
  if (!isExposed(child, context.instanceLabels)) return NO_METADATA;
  if (child.gitOrigin === 'Unsure') return presentProtection(child, context);
  if (managed.anchor || managed.references.length > 0) return protection(child, 'anchor', context);
  const guarded = PROTECTING_KEYS.some((key) => key in managed.annotations);
  return guarded ? protection(child, managed.merges ? 'merge' : 'guards', context) : NO_METADATA;
}
