/** A Delete link is one plain ownerReference without the anchor. Nothing in it shows that Kinship wrote it. */
import { needsLivingParent } from '../match/match.ts';
import { hasKind, selects } from '../match/membership.ts';
import { managedOnceWritten, nameOf, type CachedObject, type DesiredMetadata } from '../model/cached-object.ts';
import { kindIdOf } from '../model/kind.ts';
import { earlierPolicyInDoubt } from './doubt.ts';
import { evaluatePolicy } from './evaluate.ts';
import type { DecisionContext, PolicyResult } from './context.ts';

export function isDeleteLink({ anchor, references }: DesiredMetadata): boolean {
  return !anchor && references.length > 0;
}

/**
 * A new Delete link is written as a Retain link while an earlier policy cannot tell, because that policy may want the
 * child kept. A Delete link that is already there stays, like everything else that was decided on full knowledge.
 */
export function retainedWhileInDoubt(
  winner: PolicyResult,
  child: CachedObject,
  all: readonly PolicyResult[],
  context: DecisionContext,
): PolicyResult {
  const { managed } = child;
  const inPlace = managed && isDeleteLink(managed) && managed.references[0]?.uid === winner.desired.references[0]?.uid;
  const earlier = isDeleteLink(winner.desired) && !inPlace && earlierPolicyInDoubt(child, winner, all, context);
  if (!earlier || !winner.parent) return winner;
  const message = `owned by ${nameOf(winner.parent)}, but kept when that goes, because policy ${earlier} cannot tell whether it wants the child`;
  return { ...winner, message, desired: { ...winner.desired, anchor: true } };
}

/** Recognises a Delete link after `managedFields` was wiped: a policy that has written the kind would write the same. */
export function withDeleteLinkAdopted(child: CachedObject, context: DecisionContext): CachedObject {
  const [reference] = child.owners;
  if (!child.ownerUnclaimed || child.managed || !reference) return child;
  for (const { name, policy, writtenKinds } of context.policyStatesFor(child.kind.id)) {
    if (!policy || !writtenKinds.includes(child.kind.id)) continue;
    const result = evaluatePolicy({ ...child, owners: [] }, policy, context);
    if (!result?.rule.deletes || result.desired.references[0]?.uid !== reference.uid) continue;
    const desired = { anchor: false, references: [reference], annotations: {}, parent: result.desired.parent };
    return { ...child, owners: [], managed: managedOnceWritten(desired, context.anchorUid, name) };
  }
  return child;
}

/** Whether the parent of a Delete link is gone or going. Withdrawing the link now would race the garbage collector. */
export function awaitsCollector(
  child: CachedObject,
  result: PolicyResult | undefined,
  context: DecisionContext,
): boolean {
  const reference = child.managed?.anchor ? undefined : child.managed?.references[0];
  if (!reference || child.gitOrigin === 'Yes' || child.owners.length > 0) return false;
  const kindId = kindIdOf(reference);
  const parent = context.get(kindId, child.namespace, reference.name);
  if (parent?.uid === reference.uid && !parent.deleting) return false;
  if (result?.rule.deletes && (result.parent ?? result.named)?.name === reference.name) return true;
  return context.policyStatesFor(child.kind.id).some(({ role, mode, policy }) => {
    if (role !== 'active' || mode !== 'Enforce' || !policy?.parent) return false;
    if (!hasKind(policy.parent, kindId, context) && context.catalog.find(kindId)) return false;
    return policy.rules.some(
      ({ deletes, matchers, children }) =>
        deletes &&
        matchers.some(needsLivingParent) &&
        hasKind(children, child.kind.id, context) &&
        selects(children, child, context) !== false,
    );
  });
}
