/** The one function that the controller and every command share. It does no I/O. */
import { isSafe } from '../argocd/exposure.ts';
import { NO_METADATA, type CachedObject, type DesiredMetadata } from '../model/cached-object.ts';
import { awaitsCollector, retainedWhileInDoubt, withDeleteLinkAdopted } from './delete-link.ts';
import { evaluatePolicy, evaluateSwitchedOffRules } from './evaluate-policy.ts';
import { byPrecedence, type DecisionContext, type PolicyState } from './context.ts';
import { patchFor, type MetadataPatch } from './patch.ts';
import { meansOf, plusProtection, protection, withoutBorrowedTrackingId, withTrackingIdGuarded } from './protection.ts';
import { release } from './release.ts';
import type { PolicyResult } from './result.ts';

export interface Decision {
  readonly child: CachedObject;
  /** One for each policy that matches the child, the winner first. The rest are Superseded, or could not tell. */
  readonly results: readonly PolicyResult[];
  /** The metadata that the child should have. Under Audit, what it has. */
  readonly desired: DesiredMetadata;
  /** The policy in whose name the marks stand. */
  readonly policy: string | undefined;
  /** The write that gets there, if one is needed. */
  readonly patch: MetadataPatch | undefined;
  /** If Argo CD may remove the child as it is now, the policy that names its parent. */
  readonly unprotected?: string;
}

const NO_RESULTS: readonly PolicyResult[] = [];

function resultsFor(
  child: CachedObject,
  policyStates: readonly PolicyState[],
  context: DecisionContext,
): PolicyResult[] {
  const results: PolicyResult[] = [];
  for (const { role, policy } of policyStates) {
    const result = role === 'active' && policy && evaluatePolicy(child, policy, context);
    if (result) results.push(result);
  }
  return results;
}

function enforces(result: PolicyResult | undefined, context: DecisionContext): result is PolicyResult {
  return result !== undefined && context.policyState(result.rule.policy)?.mode === 'Enforce';
}

/** A policy that cannot tell stands aside for the next, unless it will know in a moment or the child's link may be its own. */
function winnerAmong(
  results: readonly PolicyResult[],
  { managed }: CachedObject,
  context: DecisionContext,
): PolicyResult | undefined {
  if (results.length < 2) return results[0];
  const enforcing = results.filter((result) => enforces(result, context));
  const field = enforcing.length > 0 ? enforcing : results;
  const mayHold = ({ rule }: PolicyResult): boolean =>
    managed?.parent !== undefined && (managed.policy ?? rule.policy) === rule.policy;
  return field.find((result) => !result.unknown || result.unknown.brief === true || mayHold(result)) ?? field[0];
}

/** A policy that cannot tell must not keep another's link from being withdrawn. */
function standsAside({ unknown, rule }: PolicyResult, { managed }: CachedObject): boolean {
  return unknown !== undefined && !unknown.brief && managed?.policy !== undefined && managed.policy !== rule.policy;
}

/** The policy whose marks these are, or may be, if it must not lose them: one in Audit, an invalid one, or another shard's. */
function keeperOf(
  child: CachedObject,
  results: readonly PolicyResult[],
  context: DecisionContext,
): PolicyState | undefined {
  const { managed } = child;
  if (!managed) return undefined;
  const keeps = ({ role, mode }: PolicyState): boolean => role === 'opaque' || (role === 'active' && mode === 'Audit');
  const holder = managed.policy === undefined ? undefined : context.policyState(managed.policy);
  if (holder) return keeps(holder) ? holder : undefined;
  const policyStates = context.policyStatesFor(child.kind.id);
  if (policyStates.every(keeps)) return policyStates[0];
  const hasWritten = ({ writtenKinds }: PolicyState): boolean =>
    managed.parent !== undefined && writtenKinds.includes(child.kind.id);
  const wouldMake = ({ policy }: PolicyState): boolean =>
    policy !== undefined && evaluatePolicy(child, policy, context)?.desired.parent?.name === managed.parent?.name;
  if (policyStates.some((one) => one.role === 'withdrawing' && hasWritten(one) && wouldMake(one))) return undefined;
  return policyStates.find(
    (one) => keeps(one) && (hasWritten(one) || results.some(({ rule }) => rule.policy === one.name)),
  );
}

/** No controller can run an invalid policy, so its children still need their borrowed tracking-ids looked after. */
function isLeftUntended({ invalid, mode }: PolicyState): boolean {
  return invalid === true && mode === 'Enforce';
}

/** Two shards must come to the same answer, though neither can evaluate the other's policy. */
function displaces(winner: PolicyResult, keeper: PolicyState, { managed }: CachedObject): boolean {
  if (keeper.mode === 'Audit' || managed?.policy === undefined) return true;
  if (!winner.desired.parent) return false;
  return !managed.parent || byPrecedence({ name: winner.rule.policy, mode: 'Enforce' }, keeper) < 0;
}

/** Whether the present link's parent is out of sight, so that its absence from the store means nothing. */
function parentIsUnknown(
  { managed, namespace }: CachedObject,
  winner: PolicyResult | undefined,
  context: DecisionContext,
): boolean {
  const unknown = managed?.parent && context.whyUnknown(managed.parent.kindId, managed.parent.namespace);
  if (!unknown || (managed.policy !== undefined && context.policyState(managed.policy)?.role !== 'active'))
    return false;
  return !winner?.parent || (unknown.outOfScope === true && !namespace);
}

/** A cluster-scoped child belongs to the shard that watches its parent. */
function isAnotherShards(
  { managed }: CachedObject,
  results: readonly PolicyResult[],
  context: DecisionContext,
): boolean {
  if (results.some(({ unknown }) => unknown?.outOfScope)) return true;
  if (!managed?.parent || !context.whyUnknown(managed.parent.kindId, managed.parent.namespace)?.outOfScope)
    return false;
  return managed.policy === undefined || context.policyState(managed.policy)?.role === 'active';
}

function superseded(result: PolicyResult, by: string): PolicyResult {
  return result.unknown ? result : { ...result, reason: 'Superseded', message: `policy ${by} comes first` };
}

/** Whether the child must keep what it has, whatever the winner wants. */
function mustWait(child: CachedObject, winner: PolicyResult | undefined, context: DecisionContext): boolean {
  if (!child.managed || winner?.unknown || child.gitOrigin === 'Yes' || child.owners.length > 0) return false;
  return parentIsUnknown(child, winner, context) || awaitsCollector(child, winner, context);
}

/** Protection outranks precedence: a winner that is about health only must not leave a rival's exposed child at risk. */
function withProtection(
  desired: DesiredMetadata,
  child: CachedObject,
  results: readonly PolicyResult[],
  context: DecisionContext,
): DesiredMetadata {
  const keepsSafe = (some: DesiredMetadata): boolean => isSafe(child, context.instanceLabels, some);
  if (results.length < 2 || child.gitOrigin !== 'No' || keepsSafe(desired)) return desired;
  const rival = results.find((result) => enforces(result, context) && keepsSafe(result.desired));
  return rival ? plusProtection(desired, protection(child, meansOf(rival.rule, rival.link), context)) : desired;
}

/** The policy under which `kinship_exposed_unprotected_children` counts the child, if it does. */
function unprotectedUnder(
  child: CachedObject,
  results: readonly PolicyResult[],
  context: DecisionContext,
): string | undefined {
  if (child.gitOrigin === 'Yes' || child.deleting || isSafe(child, context.instanceLabels)) return undefined;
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

/** What a child keeps when it is not decided afresh. Even then, nothing of Kinship's may endanger it or hold others up. */
function keptMetadata(child: CachedObject, context: DecisionContext): DesiredMetadata {
  const managed = child.managed ?? NO_METADATA;
  // Deleting an Application waits for every terminating object that has its tracking-id.
  return child.deleting ? withoutBorrowedTrackingId(managed) : withTrackingIdGuarded(managed, child, context);
}

export function decide(entry: CachedObject, context: DecisionContext): Decision {
  const policyStates = context.policyStatesFor(entry.kind.id);
  const child = withDeleteLinkAdopted(entry, context);
  const untouched = { child, desired: child.managed ?? NO_METADATA, policy: child.managed?.policy, patch: undefined };
  if (policyStates.length === 0) return { ...untouched, results: NO_RESULTS };

  const all = resultsFor(child, policyStates, context);
  if (!child.namespace && isAnotherShards(child, all, context)) return { ...untouched, results: NO_RESULTS };

  const chosen = winnerAmong(all, child, context);
  const first = chosen && retainedWhileInDoubt(chosen, child, all, context);
  const results = first
    ? [first, ...all.filter((result) => result !== chosen).map((result) => superseded(result, first.rule.policy))]
    : all;
  const unprotected = unprotectedUnder(child, results, context);
  const writing = (desired: DesiredMetadata, policy: string | undefined, reported = results): Decision => {
    const isFinal = child.deleting && desired === untouched.desired;
    const patch = isFinal ? undefined : patchFor(child, desired, policy, context.anchorUid);
    return { child, results: reported, desired, policy, patch, unprotected };
  };
  const winner = enforces(first, context) && !standsAside(first, child) ? first : undefined;
  const keeper = keeperOf(child, all, context);
  if (keeper && !(winner && displaces(winner, keeper, child))) {
    const reported = winner ? all.map((result) => superseded(result, keeper.name)) : results;
    if (isLeftUntended(keeper)) return writing(keptMetadata(child, context), untouched.policy, reported);
    return { ...untouched, results: reported, unprotected };
  }
  if (child.deleting || mustWait(child, winner, context))
    return writing(keptMetadata(child, context), untouched.policy);

  const wanted = winner ? withProtection(winner.desired, child, all, context) : release(child, context);
  const desired = withTrackingIdGuarded(wanted, child, context);
  return writing(desired, winner && desired !== child.managed ? winner.rule.policy : untouched.policy);
}
