/**
 * Decides what metadata Kinship should have on one child. The controller and every command share this function. It does
 * no I/O and changes nothing: what it would need to know more, it returns for the caller to fetch.
 */
import { isSafe } from '../argocd/exposure.ts';
import { NO_METADATA, type CachedObject, type DesiredMetadata } from '../model/cached-object.ts';
import { messageOf } from '../model/errors.ts';
import { HOOK } from '../model/keys.ts';
import type { DecisionContext, Lookups, PolicyResult, PolicyState } from './context.ts';
import { awaitsCollector, withDeleteLinkAdopted } from './delete-link.ts';
import { evaluatePolicy, evaluateSwitchedOffRules } from './evaluate.ts';
import { applicationAwaiting, givingWayToManifest, withLentIdWhole, withoutLentId } from './lent-id.ts';
import { belongsToAnotherShard, displaces, frozenBy } from './ownership.ts';
import { patchFor, type MetadataPatch } from './patch.ts';
import { rank, superseded, winnerOf, withProtectionOfOthers } from './precedence.ts';
import { withGuardsMarked, withKeepRetained } from './protection.ts';
import { release } from './release.ts';

export interface Decision extends Lookups {
  readonly child: CachedObject;
  /** One for each policy that matches the child, the winner first. The rest are Superseded, or could not tell. */
  readonly results: readonly PolicyResult[];
  /** The metadata that the child should have. Under Audit, this is what it already has. */
  readonly desired: DesiredMetadata;
  /** The policy that the metadata is written for. */
  readonly policy: string | undefined;
  /** The patch that gives the child that metadata, if it does not have it yet. */
  readonly patch: MetadataPatch | undefined;
  /** If Argo CD may remove the child as it is now, this is the policy that names its parent. */
  readonly unprotected?: string;
  /** What was thrown while deciding, which means that Kinship has a bug. The child then keeps what it has. */
  readonly failure?: string;
}

interface Choice {
  readonly results: readonly PolicyResult[];
  /** Absent if the child must not be written at all. */
  readonly desired?: DesiredMetadata;
  /** Absent if the metadata stays with the policy that wrote it. */
  readonly policy?: string;
  readonly unprotected?: string;
}

export function decide(object: CachedObject, cache: DecisionContext): Decision {
  const lookups: Lookups = { reads: [], missingKinds: [] };
  const context = cache.recording(lookups);
  // A Delete link bears no sign of Kinship once `managedFields` is wiped, so it is recognised by what policies want.
  const child = withDeleteLinkAdopted(object, context);
  const { results, desired, policy = child.managed?.policy, unprotected } = choose(child, context);
  // Promise 8: there is one patch for the child, and none if nothing changes.
  const patch = desired && patchFor(child, desired, policy, context.anchorUid);
  const { reads, missingKinds } = lookups;
  return {
    child,
    results,
    desired: desired ?? child.managed ?? NO_METADATA,
    policy,
    patch,
    unprotected,
    reads,
    missingKinds,
  };
}

/** The decision about a child on which deciding threw. */
export function failedDecision(child: CachedObject, error: unknown): Decision {
  const { managed } = child;
  const unchanged = { desired: managed ?? NO_METADATA, policy: managed?.policy, patch: undefined };
  return { child, results: [], ...unchanged, reads: [], missingKinds: [], failure: messageOf(error) };
}

/** Like `decide`, but an exception affects only this child. */
export function tryDecide(child: CachedObject, cache: DecisionContext): Decision {
  try {
    return decide(child, cache);
  } catch (error) {
    return failedDecision(child, error);
  }
}

/** The steps of a decision. The numbers are those of the promises in docs/concepts.md. */
function choose(child: CachedObject, context: DecisionContext): Choice {
  // Promises 2, 3 and 5: each policy says what it wants on the child.
  const policies = context.policyStatesFor(child.kind.id);
  const all = evaluateActivePolicies(child, policies, context);
  if (policies.length === 0 || belongsToAnotherShard(child, all, context)) return { results: [] };

  // Promise 9: one of them wins.
  const results = rank(all, child, context);
  const winner = winnerOf(results, child, context);
  const unprotected = unprotectedUnder(child, results, context);

  // Promise 7: the link of a policy that is in Audit, invalid or another shard's is frozen.
  const freezer = frozenBy(child, all, context);
  if (freezer && !(winner && displaces(winner, freezer, child))) {
    // No controller runs an invalid policy, so this one still looks after the tracking-ids that it lent.
    const desired = freezer.invalid && freezer.mode === 'Enforce' ? keptAsItIs(child, context) : undefined;
    return { results: winner ? all.map((one) => superseded(one, freezer.name)) : results, desired, unprotected };
  }

  // Promises 4 and 6: nothing is withdrawn on partial knowledge, or while the garbage collector is at work.
  if (child.deleting || mustWait(child, winner, context))
    return { results, desired: keptAsItIs(child, context), unprotected };

  // Promises 5 and 7: the child gets the winner's link. Without a winner it keeps only the protection that it needs.
  const wanted = winner ? withProtectionOfOthers(winner, all, child, context) : release(child, context);
  const staysForNow = wanted === child.managed && winner?.unknown?.transient && isSafe(child, context.instanceLabels);
  const desired = staysForNow ? wanted : harmless(wanted, child, context);
  return { results, desired, policy: desired === child.managed ? undefined : winner?.rule.policy, unprotected };
}

function evaluateActivePolicies(
  child: CachedObject,
  policies: readonly PolicyState[],
  context: DecisionContext,
): PolicyResult[] {
  const results: PolicyResult[] = [];
  for (const { role, policy } of policies) {
    const result = role === 'active' && policy && evaluatePolicy(child, policy, context);
    if (result) results.push(result);
  }
  return results;
}

/** Whether the child must keep what it has, whatever the winner wants. */
function mustWait(child: CachedObject, winner: PolicyResult | undefined, context: DecisionContext): boolean {
  const { managed, namespace } = child;
  if (!managed || winner?.unknown || child.gitOrigin === 'Yes' || child.owners.length > 0) return false;
  // While the kind of the present parent cannot be read, the parent's absence from the cache means nothing.
  const unknown = managed.parent && context.whyUnknown(managed.parent.kindId, managed.parent.namespace);
  const isActive = managed.policy === undefined || context.policyState(managed.policy)?.role === 'active';
  if (unknown && isActive && (!winner?.parent || (unknown.outOfScope && !namespace))) return true;
  return awaitsCollector(child, winner, context);
}

/** What holds for all metadata that Kinship leaves on a child, whichever step chose it. */
function harmless(wanted: DesiredMetadata, child: CachedObject, context: DecisionContext): DesiredMetadata {
  const whole = withLentIdWhole(
    context.refusesAnnotations(child) ? wanted : withGuardsMarked(wanted, child),
    child,
    context,
  );
  const hidesManifest =
    child.gitOrigin === 'Yes' ? HOOK in whole.annotations : applicationAwaiting(child, whole, context);
  const desired = hidesManifest ? givingWayToManifest(whole, child, context) : whole;
  return withKeepRetained(desired, child);
}

/** The child keeps its metadata, except that a tracking-id which Kinship lent must do no harm meanwhile. */
function keptAsItIs(child: CachedObject, context: DecisionContext): DesiredMetadata | undefined {
  const managed = child.managed ?? NO_METADATA;
  if (child.deleting) {
    // Deleting an Application waits for every terminating object that has its tracking-id.
    const rest = withoutLentId(managed, child, context);
    return rest === managed ? undefined : rest;
  }
  // A link in an earlier version's form moves in one patch, once its parent has been listed.
  const isListing = managed.parent && context.whyUnknown(managed.parent.kindId, managed.parent.namespace)?.transient;
  return isListing && isSafe(child, context.instanceLabels) ? managed : harmless(managed, child, context);
}

/** The policy under which `kinship_exposed_unprotected_children` counts the child, if it does. */
function unprotectedUnder(
  child: CachedObject,
  results: readonly PolicyResult[],
  context: DecisionContext,
): string | undefined {
  if (child.gitOrigin === 'Yes' || results[0]?.awaitsSync) return undefined;
  if (child.deleting || isSafe(child, context.instanceLabels)) return undefined;
  const counts = (result: PolicyResult | undefined): boolean =>
    result !== undefined && result.link !== 'None' && !result.ignored;
  const isSwitchedOff = ({ role, policy }: PolicyState): boolean =>
    role === 'active' && policy !== undefined && counts(evaluateSwitchedOffRules(child, policy, context));
  return (
    results.find(counts)?.rule.policy ??
    context.policyStatesFor(child.kind.id).find(isSwitchedOff)?.name ??
    (child.managed?.parent && child.managed.policy)
  );
}
