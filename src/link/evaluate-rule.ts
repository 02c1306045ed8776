/** From a rule and what its matcher found to what the rule wants on the child. */
import { isExposed, isSafe } from '../argocd/exposure.ts';
import { hasKind } from '../match/membership.ts';
import { pointerTo, type MatchResult } from '../match/outcome.ts';
import { keyOf, nameOf, NO_METADATA, type CachedObject, type DesiredMetadata } from '../model/cached-object.ts';
import { IGNORE_HEALTHCHECK, IGNORE_RESTART_POLICY } from '../model/keys.ts';
import { isLinked, type Unknown } from '../model/reason.ts';
import type { ObjectSet, Rule } from '../policy/policy.ts';
import type { LinkType } from '../policy/schema/schema.ts';
import type { DecisionContext, RuleResult, PolicyResult } from './context.ts';
import { patchFor } from './patch.ts';
import { ownerLink, ownerObstacle } from './owner-link.ts';
import { guardsFor, meansOf, plusProtection, protection, unlessTaken } from './protection.ts';
import { hasOnlyDeadOwners, release } from './release.ts';
import { trackingLink, unguardable } from './tracking-link.ts';

export interface Case {
  readonly child: CachedObject;
  readonly rule: Rule;
  readonly parents: ObjectSet | undefined;
  readonly context: DecisionContext;
}

/** Protection alone, in the manner of the link. A rule about health adds none, and takes none away. */
function protectAs(link: LinkType, { child, rule, context }: Case): DesiredMetadata {
  if (link === 'None' || child.gitOrigin !== 'No' || child.owners.length > 0) return release(child, context);
  return protection(child, meansOf(rule, link), context);
}

/** The marks, with the anchor put back if it is a Retain reference that stands alone. */
function anchored(desired: DesiredMetadata, { rule }: Case): DesiredMetadata {
  return desired.references.length > 0 && !rule.deletes && !desired.anchor ? { ...desired, anchor: true } : desired;
}

/** Whether a reference without the anchor can be the Delete link of a later rule, which was not reached. */
function mayBeDeleteLink({ child, rule, context }: Case): boolean {
  const rules = context.policyState(rule.policy)?.policy?.rules ?? [];
  return rules.some(({ deletes, children }) => deletes && hasKind(children, child.kind.id, context));
}

/**
 * Across a gap everything stays as it is, except that protection does not wait: neither for a child whose parent is
 * named, nor for one that was linked before and has lost part of its link.
 */
function whileUnknown(unknown: Unknown, named: boolean, link: LinkType, it: Case): RuleResult {
  const { child, context } = it;
  const managed = child.managed ?? NO_METADATA;
  const ruleResult = (desired: DesiredMetadata): RuleResult => ({
    reason: unknown.reason,
    message: unknown.message,
    desired,
    unknown,
  });
  if (unknown.brief || child.gitOrigin === 'Yes' || link === 'None') return ruleResult(managed);
  if (isSafe(child, context.instanceLabels))
    return ruleResult(named || !mayBeDeleteLink(it) ? anchored(managed, it) : managed);
  return ruleResult(named || child.managed?.parent ? plusProtection(managed, protectAs(link, it)) : managed);
}

function whileTerminating(parent: CachedObject, link: LinkType, it: Case): RuleResult {
  const { managed } = it.child;
  const message = `${nameOf(parent)} is being deleted`;
  const linked = managed?.references.length
    ? managed.references.some(({ uid }) => uid === parent.uid)
    : managed?.parent && keyOf(managed.parent) === keyOf(parent);
  if (
    !managed ||
    !linked ||
    !isSafe(it.child, it.context.instanceLabels) ||
    (link !== 'Owner' && managed.references.length > 0)
  ) {
    return { reason: 'ParentTerminating', message, desired: protectAs(link, it) };
  }
  return { reason: 'ParentTerminating', message, desired: anchored(managed, it) };
}

function linkTo(parent: CachedObject | undefined, link: LinkType, it: Case): RuleResult | Unknown {
  const { child, rule, parents, context } = it;
  const means = meansOf(rule, link);
  if (link === 'Protect' || !parent || !parents) {
    if (means === 'merge' && !guardsFor(child, means, context)) return unguardable(child, means, context);
    return { reason: 'Protected', message: means === 'merge' ? 'guarded' : 'anchored', desired: protectAs(link, it) };
  }
  if (link === 'None')
    return { reason: 'Linked', message: `a child of ${nameOf(parent)}, for health only`, desired: protectAs(link, it) };
  if (parent.uid === child.uid)
    return { reason: 'Cycle', message: 'it names itself as its parent', desired: protectAs(link, it) };
  if (parent.deleting) return whileTerminating(parent, link, it);
  return link === 'Owner'
    ? ownerLink(child, parent, rule, parents, context)
    : trackingLink(child, parent, means, context);
}

function withHealth(ruleResult: RuleResult, { child, rule }: Case): RuleResult {
  const { health } = rule.spec;
  if (!health || ruleResult.desired === child.managed) return ruleResult;
  const annotated = health.longRunning && health.recognizeBy !== 'Labels' && child.kind.id === 'Pod';
  const extra = unlessTaken(child, [
    ...(annotated ? [IGNORE_RESTART_POLICY] : []),
    ...(health.ignore ? [IGNORE_HEALTHCHECK] : []),
  ]);
  return {
    ...ruleResult,
    desired: { ...ruleResult.desired, annotations: { ...ruleResult.desired.annotations, ...extra } },
  };
}

const UNSURE =
  'Argo CD may have applied it from Git, or someone may have copied the signs of that. Kinship adds nothing to it, and takes no protection away';

function notToBeLinked(link: LinkType, it: Case): RuleResult | undefined {
  const { child, context } = it;
  const [owner] = child.owners;
  const asItIs = (): DesiredMetadata => anchored(child.managed ?? NO_METADATA, it);
  if (child.gitOrigin === 'Yes')
    return { reason: 'ManagedByGit', message: 'Argo CD applied it from Git', desired: release(child, context) };
  if (child.gitOrigin === 'Unsure')
    return { reason: 'ManagedByGit', message: UNSURE, desired: owner ? release(child, context) : asItIs() };
  if (owner && link !== 'None' && child.managed && hasOnlyDeadOwners(child, context)) {
    const message = `its owner ${owner.kind} ${owner.name} is gone, so it keeps what it has`;
    return { reason: 'AlreadyOwned', message, desired: asItIs() };
  }
  return undefined;
}

function rulingFor(
  outcome: Exclude<MatchResult, { type: 'unknown' }> | undefined,
  link: LinkType,
  it: Case,
): RuleResult {
  const { child, context } = it;
  const [owner] = child.owners;
  const untouchable = notToBeLinked(link, it);
  if (untouchable) return untouchable;
  let ruleResult: RuleResult | Unknown;
  if (owner && link !== 'None') {
    ruleResult = {
      reason: 'AlreadyOwned',
      message: `it is owned by ${owner.kind} ${owner.name}`,
      desired: release(child, context),
    };
  } else if (outcome?.type === 'refused') {
    if (outcome.unselected && it.rule.spec.unselectedParent === 'Ignore') {
      return { reason: outcome.reason, message: outcome.message, desired: release(child, context), ignored: true };
    }
    ruleResult = { reason: outcome.reason, message: outcome.message, desired: protectAs(link, it) };
  } else {
    ruleResult = linkTo(outcome?.parent, link, it);
  }
  if (!('desired' in ruleResult)) return whileUnknown(ruleResult, true, link, it);
  return context.refusesAnnotations(child) ? ruleResult : withHealth(ruleResult, it);
}

function unlessContested(ruleResult: RuleResult, link: LinkType, it: Case): RuleResult {
  const objection = ruleResult.unknown ? undefined : it.context.contested(it.rule, it.child);
  if (objection === undefined || it.child.gitOrigin !== 'No') return ruleResult;
  const inPlace = it.child.managed && !patchFor(it.child, ruleResult.desired, it.rule.policy, it.context.anchorUid);
  return inPlace && ruleResult.reason !== 'Protected'
    ? ruleResult
    : { reason: 'Contested', message: objection, desired: protectAs(link, it) };
}

/** `outcome` is undefined for a Protect rule that has no matcher. */
export function evaluateRule(outcome: MatchResult | undefined, it: Case): PolicyResult {
  const { child, rule } = it;
  if (outcome?.type === 'unknown') {
    const { unknown, named } = outcome;
    return { ...whileUnknown(unknown, named !== undefined, rule.link, it), rule, link: rule.link, named };
  }
  const parent = outcome?.type === 'found' ? outcome.parent : undefined;
  const obstacle = parent && rule.link === 'Owner' ? ownerObstacle(child, parent, rule) : undefined;
  const link = obstacle ? 'Tracking' : rule.link;
  const { reason, message, desired, unknown, ignored } = unlessContested(rulingFor(outcome, link, it), link, it);
  const fromEvent = outcome?.type === 'found' && outcome.fromEvent && isLinked(reason) && desired.parent;
  return {
    reason,
    message: obstacle ? `${message} (Tracking instead of Owner: ${obstacle})` : message,
    desired: fromEvent ? { ...desired, eventUid: parent?.uid } : desired,
    unknown,
    ignored,
    rule,
    link,
    parent,
    named: outcome?.type === 'refused' ? outcome.named : undefined,
  };
}

/** The steady period is for links only. An exposed child is protected as soon as the rule's conditions are met again. */
export function protectedMeanwhile(result: PolicyResult, it: Case): PolicyResult | undefined {
  const { child, context } = it;
  const desired = protectAs(result.link, it);
  const isDue = result.link !== 'None' && child.gitOrigin === 'No' && child.owners.length === 0;
  if (!isDue || result.ignored || result.unknown || !isExposed(child, context.instanceLabels)) return undefined;
  const message = "protected, and linked once the rule's conditions have been met for the steady period";
  return {
    ...result,
    reason: 'Waiting',
    message,
    desired,
    parent: undefined,
    named: result.parent ? pointerTo(result.parent) : result.named,
  };
}
