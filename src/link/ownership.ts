/** Works out which policy a link belongs to. The controller and `unlink` share this rule. */
import { keyOf, type CachedObject } from '../model/cached-object.ts';
import { byPrecedence, type DecisionContext, type PolicyResult, type PolicyState } from './context.ts';
import { evaluatePolicy } from './evaluate.ts';

function hasWrittenKindOf({ kind }: CachedObject, { writtenKinds }: PolicyState): boolean {
  return writtenKinds.includes(kind.id);
}

/**
 * The policy that wrote Kinship's metadata on the child, for a child that has lost the record of it. That is the first
 * policy that would write the same link, or else the only one that has written the child's kind.
 */
export function inferAuthor(
  child: CachedObject,
  candidates: readonly PolicyState[],
  context: DecisionContext,
): { readonly author: PolicyState | undefined; readonly wouldWriteIt: boolean } {
  const linkedTo = child.managed?.parent;
  const writers = candidates.filter((candidate) => hasWrittenKindOf(child, candidate));
  const matching = [...writers, ...candidates].find(({ policy }) => {
    const result = policy && evaluatePolicy(child, policy, context);
    if (!result || !linkedTo) return result;
    const parent =
      result.link === 'Owner' || result.link === 'Tracking' ? (result.parent ?? result.desired.parent) : undefined;
    return parent && keyOf(parent) === keyOf(linkedTo);
  });
  return { author: matching ?? (writers.length === 1 ? writers[0] : undefined), wouldWriteIt: matching !== undefined };
}

/** A policy in Audit, an invalid one and another shard's keep their links as they are. */
function freezesLinks({ role, mode }: PolicyState): boolean {
  return role === 'opaque' || (role === 'active' && mode === 'Audit');
}

/** The policy that has frozen the child's link, if the link is or may be that policy's. */
export function frozenBy(
  child: CachedObject,
  results: readonly PolicyResult[],
  context: DecisionContext,
): PolicyState | undefined {
  const { managed } = child;
  if (!managed) return undefined;
  const recorded = managed.policy === undefined ? undefined : context.policyState(managed.policy);
  if (recorded) return freezesLinks(recorded) ? recorded : undefined;

  const candidates = context.policyStatesFor(child.kind.id);
  if (candidates.every(freezesLinks)) return candidates[0];
  const mayHaveLinked = (one: PolicyState): boolean => managed.parent !== undefined && hasWrittenKindOf(child, one);
  const withdrawing = candidates.filter((one) => one.role === 'withdrawing' && mayHaveLinked(one));
  if (inferAuthor(child, withdrawing, context).wouldWriteIt) return undefined;
  const matches = ({ name }: PolicyState): boolean => results.some(({ rule }) => rule.policy === name);
  return candidates.find((one) => freezesLinks(one) && (mayHaveLinked(one) || matches(one)));
}

/** Whether the winner may replace a frozen link. Two shards get the same answer without evaluating each other's policy. */
export function displaces(winner: PolicyResult, freezer: PolicyState, { managed }: CachedObject): boolean {
  if (freezer.mode === 'Audit' || managed?.policy === undefined) return true;
  if (!winner.desired.parent) return false;
  return !managed.parent || byPrecedence({ name: winner.rule.policy, mode: 'Enforce' }, freezer) < 0;
}

/** A cluster-scoped child belongs to the shard that watches its parent's namespace. */
export function belongsToAnotherShard(
  { managed, namespace }: CachedObject,
  results: readonly PolicyResult[],
  context: DecisionContext,
): boolean {
  if (namespace) return false;
  if (results.some(({ unknown }) => unknown?.outOfScope)) return true;
  const { parent, policy } = managed ?? {};
  if (!parent || !context.whyUnknown(parent.kindId, parent.namespace)?.outOfScope) return false;
  return policy === undefined || context.policyState(policy)?.role === 'active';
}
