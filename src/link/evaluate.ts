/** Works out what one policy wants on one child: which rule applies, which parent it names, and which link follows. */
import { isExposed, isSafe } from '../argocd/exposure.ts';
import { match } from '../match/match.ts';
import { hasKind, selects } from '../match/membership.ts';
import { pointerTo, type MatchResult } from '../match/result.ts';
import { keyOf, nameOf, NO_METADATA, type CachedObject, type DesiredMetadata } from '../model/cached-object.ts';
import { ANCHOR_NAMESPACE, IGNORE_HEALTHCHECK, IGNORE_RESTART_POLICY } from '../model/keys.ts';
import { NAMESPACE } from '../model/kind.ts';
import { isLinked, isUnknown, type Unknown } from '../model/reason.ts';
import type { ObjectSet, Policy, Rule } from '../policy/policy.ts';
import type { LinkType } from '../policy/schema/schema.ts';
import type { DecisionContext, RuleResult, PolicyResult, Step } from './context.ts';
import { STRIPPED } from './contests.ts';
import { isSettling } from './gates.ts';
import { applicationAwaiting, givingWayToManifest } from './lent-id.ts';
import { patchFor } from './patch.ts';
import { ownerLink, ownerObstacle } from './owner-link.ts';
import { guardsFor, meansOf, plusProtection, protection, unlessTaken, withKeepRetained } from './protection.ts';
import { hasOnlyDeadOwners, release } from './release.ts';
import { trackingLink, unguardable } from './tracking-link.ts';
import { whyUnserved } from './unserved-kinds.ts';

/** One rule, as it is tried on one child. */
interface Attempt {
  readonly child: CachedObject;
  readonly rule: Rule;
  readonly parents: ObjectSet | undefined;
  readonly context: DecisionContext;
}

/** The result of the first rule that is switched on, selects the child and names a parent. */
export function evaluatePolicy(
  child: CachedObject,
  policy: Policy,
  context: DecisionContext,
): PolicyResult | undefined {
  const result = firstResult(child, policy, context, (rule) => context.holds(rule));
  if (result && result.link !== 'None') return result;
  const rules = policy.rules.filter((rule) => isSettling(rule, context));
  if (rules.length === 0) return result;
  const due = firstResult(child, { ...policy, rules }, context, () => true);
  const meanwhile = due && protectedDuringSteadyPeriod(due, { child, rule: due.rule, parents: policy.parent, context });
  return result && meanwhile
    ? { ...result, desired: plusProtection(result.desired, meanwhile.desired) }
    : (result ?? meanwhile);
}

/** What the policy's rules that are switched off by `requires` or `unless` would make of the child. */
export function evaluateSwitchedOffRules(
  child: CachedObject,
  policy: Policy,
  context: DecisionContext,
): PolicyResult | undefined {
  const rules = policy.rules.filter((rule) => rule.link !== 'None' && context.holds(rule) === false);
  return firstResult(child, { ...policy, rules }, context, () => true);
}

function describe(matched: MatchResult | undefined): string {
  if (!matched) return 'names no parent';
  if (matched.type === 'found') return `names ${nameOf(matched.parent)}`;
  return matched.type === 'refused' ? matched.message : `cannot tell: ${matched.unknown.message}`;
}

function note({ rule, context }: Attempt, result: string, stop?: Step['stop']): undefined {
  context.trace?.({ policy: rule.policy, rule: rule.name, result, ...(stop && { stop }) });
}

/** A parent that cannot exist, because its kind is not served, has that for its cause. */
function withUnservedKind(
  matched: MatchResult | undefined,
  parents: ObjectSet,
  context: DecisionContext,
): typeof matched {
  const unserved = matched?.type === 'refused' && matched.reason === 'NoParent' && whyUnserved(parents, context);
  return unserved ? { ...matched, message: `${matched.message}: ${unserved}` } : matched;
}

function firstMatch({ child, rule, parents, context }: Attempt): MatchResult | undefined {
  if (!parents) return undefined;
  for (const matcher of rule.matchers) {
    const matched = withUnservedKind(match(matcher, { child, rule, parents, view: context }), parents, context);
    context.trace?.({ policy: rule.policy, rule: rule.name, matcher: matcher.type, result: describe(matched) });
    if (matched) return matched;
  }
  return undefined;
}

/** Returns undefined if the next rule is to be tried, and null if the policy has nothing to say about the child. */
function tryRule(attempt: Attempt, holdsNow: (rule: Rule) => boolean | Unknown): PolicyResult | null | undefined {
  const { child, rule, context } = attempt;
  if (!hasKind(rule.children, child.kind.id, context)) return note(attempt, 'is about other kinds');
  const selected = selects(rule.children, child, context);
  if (selected === false) return note(attempt, 'does not select the object', 'Unselected');
  const holds = holdsNow(rule);
  if (holds === false) return note(attempt, 'is switched off', 'SwitchedOff');

  const matched = firstMatch(attempt);
  if (!matched && rule.matchers.length > 0) return undefined;
  if (rule.link === 'Protect' && !isExposed(child, context.instanceLabels)) {
    note(attempt, 'protects only exposed objects, and this is none', 'NotExposed');
    return matched && null;
  }
  const unknown = [selected, holds].find(isUnknown);
  if (unknown) note(attempt, `cannot tell: ${unknown.message}`);
  return evaluateRule(unknown ? { type: 'unknown', unknown } : matched, attempt);
}

function firstResult(
  child: CachedObject,
  { rules, parent: parents }: Policy,
  context: DecisionContext,
  holds: (rule: Rule) => boolean | Unknown,
): PolicyResult | undefined {
  // Namespace kube-system is the anchor of every other object, so a link on it could close a cycle.
  if (child.kind.id === NAMESPACE.id && child.name === ANCHOR_NAMESPACE) return undefined;
  for (const rule of rules) {
    const result = tryRule({ child, rule, parents, context }, holds);
    if (result !== undefined) return result ?? undefined;
  }
  return undefined;
}

/** Protects the child without linking it. A rule that is only about health neither adds nor removes protection. */
function protectAs(link: LinkType, { child, rule, context }: Attempt): DesiredMetadata {
  if (link === 'None' || child.gitOrigin !== 'No' || child.owners.length > 0) return release(child, context);
  return protection(child, meansOf(rule, link, child, context), context);
}

/** Puts the anchor back if someone has removed it from a Retain link. */
function withAnchorRestored(desired: DesiredMetadata, { rule }: Attempt): DesiredMetadata {
  return desired.references.length > 0 && !rule.deletes && !desired.anchor ? { ...desired, anchor: true } : desired;
}

/** Whether a reference without the anchor can be the Delete link of a later rule, which was not reached. */
function mayBeDeleteLink({ child, rule, context }: Attempt): boolean {
  const rules = context.policyState(rule.policy)?.policy?.rules ?? [];
  return rules.some(({ deletes, children }) => deletes && hasKind(children, child.kind.id, context));
}

/**
 * While something is unknown, the child keeps what it has. It is still protected at once if its parent is named, or if
 * it was linked before and has lost part of that link.
 */
function whileUnknown(unknown: Unknown, named: boolean, link: LinkType, attempt: Attempt): RuleResult {
  const { child, context } = attempt;
  const { reason, message } = unknown;
  const managed = child.managed ?? NO_METADATA;
  const result = (desired: DesiredMetadata): RuleResult => ({ reason, message, desired, unknown });
  if (unknown.transient || child.gitOrigin === 'Yes' || link === 'None') return result(managed);
  if (isSafe(child, context.instanceLabels))
    return result(named || !mayBeDeleteLink(attempt) ? withAnchorRestored(managed, attempt) : managed);
  return result(named || child.managed?.parent ? plusProtection(managed, protectAs(link, attempt)) : managed);
}

/** A link to a parent that is being deleted stays, but no new one is made. */
function whileTerminating(parent: CachedObject, link: LinkType, attempt: Attempt): RuleResult {
  const { managed } = attempt.child;
  const message = `${nameOf(parent)} is being deleted`;
  const linked = managed?.references.length
    ? managed.references.some(({ uid }) => uid === parent.uid)
    : managed?.parent && keyOf(managed.parent) === keyOf(parent);
  const fitsRule = managed && linked && (link === 'Owner' || managed.references.length === 0);
  const stays = fitsRule && isSafe(attempt.child, attempt.context.instanceLabels);
  const desired = stays ? withAnchorRestored(managed, attempt) : protectAs(link, attempt);
  return { reason: 'ParentTerminating', message, desired };
}

function linkTo(parent: CachedObject | undefined, link: LinkType, attempt: Attempt): RuleResult | Unknown {
  const { child, rule, parents, context } = attempt;
  const means = meansOf(rule, link, child, context);
  if (link === 'Protect' || !parent || !parents) {
    if (means !== 'anchor' && !guardsFor(child, means, context)) return unguardable(child, means, context);
    return {
      reason: 'Protected',
      message: means === 'anchor' ? 'anchored' : 'guarded',
      desired: protectAs(link, attempt),
    };
  }
  if (link === 'None')
    return {
      reason: 'Linked',
      message: `a child of ${nameOf(parent)}, for health only`,
      desired: protectAs(link, attempt),
    };
  if (parent.uid === child.uid)
    return { reason: 'Cycle', message: 'it names itself as its parent', desired: protectAs(link, attempt) };
  if (parent.deleting) return whileTerminating(parent, link, attempt);
  return link === 'Owner'
    ? ownerLink(child, parent, rule, parents, context)
    : trackingLink(child, parent, means, context);
}

/** Adds the annotations that the rule's `health` field asks for. */
function withHealth(result: RuleResult, { child, rule }: Attempt): RuleResult {
  const { health } = rule.spec;
  if (!health || result.desired === child.managed) return result;
  const annotated = health.longRunning && health.recognizeBy !== 'Labels' && child.kind.id === 'Pod';
  const extra = unlessTaken(child, [
    ...(annotated ? [IGNORE_RESTART_POLICY] : []),
    ...(health.ignore ? [IGNORE_HEALTHCHECK] : []),
  ]);
  return {
    ...result,
    desired: { ...result.desired, annotations: { ...result.desired.annotations, ...extra } },
  };
}

const UNSURE =
  'Argo CD may have applied it from Git, or someone may have copied the signs of that. Kinship adds nothing to it, and takes no protection away';

/** The result for a child that may be from Git, or whose other owners are gone. */
function notToBeLinked(link: LinkType, attempt: Attempt): RuleResult | undefined {
  const { child, context } = attempt;
  const [owner] = child.owners;
  const asItIs = (): DesiredMetadata => withAnchorRestored(child.managed ?? NO_METADATA, attempt);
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

function resultFor(
  matched: Exclude<MatchResult, { type: 'unknown' }> | undefined,
  link: LinkType,
  attempt: Attempt,
): RuleResult {
  const { child, context } = attempt;
  const [owner] = child.owners;
  const untouchable = notToBeLinked(link, attempt);
  if (untouchable) return untouchable;
  let result: RuleResult | Unknown;
  if (owner && link !== 'None') {
    result = {
      reason: 'AlreadyOwned',
      message: `it is owned by ${owner.kind} ${owner.name}`,
      desired: release(child, context),
    };
  } else if (matched?.type === 'refused') {
    if (matched.unselected && attempt.rule.spec.unselectedParent === 'Ignore') {
      return { reason: matched.reason, message: matched.message, desired: release(child, context), ignored: true };
    }
    result = { reason: matched.reason, message: matched.message, desired: protectAs(link, attempt) };
  } else {
    result = linkTo(matched?.parent, link, attempt);
  }
  if (!('desired' in result)) return whileUnknown(result, true, link, attempt);
  return context.refusesAnnotations(child) ? result : withHealth(result, attempt);
}

/** The ignored hook would keep Argo CD from starting the sync that applies a manifest for the child. */
function unlessAwaitingSync(result: RuleResult, { child, context }: Attempt): RuleResult {
  const application = applicationAwaiting(child, result.desired, context);
  if (application === undefined) return result;
  const message = `Application ${application} has a manifest for it, which it has not applied yet`;
  return {
    reason: 'ManagedByGit',
    message,
    desired: givingWayToManifest(result.desired, child, context),
    awaitsSync: true,
  };
}

/** Once something keeps undoing the link, the child gets only its protection: the anchor, if annotations do not last. */
function unlessContested(result: RuleResult, link: LinkType, attempt: Attempt): RuleResult {
  const { child, rule, context } = attempt;
  const cause = result.unknown || result.awaitsSync ? undefined : context.contested(rule, child);
  if (cause === undefined || child.gitOrigin !== 'No') return result;
  const inPlace =
    child.managed && !patchFor(child, withKeepRetained(result.desired, child), rule.policy, context.anchorUid);
  if (inPlace && result.reason !== 'Protected') return result;
  const desired = protectAs(link, attempt);
  const isWiped =
    cause.startsWith(STRIPPED) && (child.managed?.anchor === true || !isSafe(child, context.instanceLabels));
  const needsAnchor = isWiped && link !== 'None' && child.owners.length === 0 && rule.spec.onGuardTaken !== 'Merge';
  return { reason: 'Contested', message: cause, desired: needsAnchor ? protection(child, 'anchor', context) : desired };
}

/** What the rule wants on the child. `matched` is undefined for a Protect rule that has no matcher. */
function evaluateRule(matched: MatchResult | undefined, attempt: Attempt): PolicyResult {
  const { child, rule } = attempt;
  if (matched?.type === 'unknown') {
    const { unknown, named } = matched;
    return { ...whileUnknown(unknown, named !== undefined, rule.link, attempt), rule, link: rule.link, named };
  }
  const parent = matched?.type === 'found' ? matched.parent : undefined;
  const obstacle = parent && rule.link === 'Owner' ? ownerObstacle(child, parent, rule) : undefined;
  const link = obstacle ? 'Tracking' : rule.link;
  const { reason, message, desired, unknown, ignored, awaitsSync } = unlessContested(
    unlessAwaitingSync(resultFor(matched, link, attempt), attempt),
    link,
    attempt,
  );
  const fromEvent = matched?.type === 'found' && matched.fromEvent && isLinked(reason) && desired.parent;
  return {
    reason,
    message: obstacle ? `${message} (Tracking instead of Owner: ${obstacle})` : message,
    desired: fromEvent ? { ...desired, eventUid: parent?.uid } : desired,
    unknown,
    ignored,
    awaitsSync,
    rule,
    link,
    parent,
    named: matched?.type === 'refused' ? matched.named : undefined,
  };
}

/** The steady period is for links only. An exposed child is protected as soon as the rule's conditions are met again. */
function protectedDuringSteadyPeriod(result: PolicyResult, attempt: Attempt): PolicyResult | undefined {
  const { child, context } = attempt;
  const desired = protectAs(result.link, attempt);
  const isDue = result.link !== 'None' && child.gitOrigin === 'No' && child.owners.length === 0;
  if (!isDue || result.ignored || result.unknown || !isExposed(child, context.instanceLabels)) return undefined;
  const message = "protected, and linked once the rule's conditions have been met for the steady period";
  const named = result.parent ? pointerTo(result.parent) : result.named;
  return { ...result, reason: 'Waiting', message, desired, parent: undefined, named };
}
