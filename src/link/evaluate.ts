/** Finds the first rule of a policy that holds and names a parent. */
import { isExposed } from '../argocd/exposure.ts';
import { match } from '../match/match.ts';
import { hasKind, selects } from '../match/membership.ts';
import type { MatchResult } from '../match/outcome.ts';
import { nameOf, type CachedObject } from '../model/cached-object.ts';
import { ANCHOR_NAMESPACE } from '../model/keys.ts';
import { NAMESPACE } from '../model/kind.ts';
import { isUnknown, type Unknown } from '../model/reason.ts';
import type { Policy, Rule } from '../policy/policy.ts';
import type { DecisionContext, PolicyResult } from './context.ts';
import { plusProtection } from './protection.ts';
import { protectedMeanwhile, evaluateRule, type Case } from './evaluate-rule.ts';

function describe(outcome: MatchResult | undefined): string {
  if (!outcome) return 'names no parent';
  if (outcome.type === 'found') return `names ${nameOf(outcome.parent)}`;
  return outcome.type === 'refused' ? outcome.message : `cannot tell: ${outcome.unknown.message}`;
}

function note({ rule, context }: Case, result: string): undefined {
  context.trace?.({ policy: rule.policy, rule: rule.name, result });
}

function firstOutcome({ child, rule, parents, context }: Case): MatchResult | undefined {
  if (!parents) return undefined;
  for (const matcher of rule.matchers) {
    const outcome = match(matcher, { child, rule, parents, view: context });
    context.trace?.({ policy: rule.policy, rule: rule.name, matcher: matcher.type, result: describe(outcome) });
    if (outcome) return outcome;
  }
  return undefined;
}

/** Null if the rule decides that the policy has nothing to say; undefined if the next rule is to be tried. */
function apply(it: Case, holdsNow: (rule: Rule) => boolean | Unknown): PolicyResult | null | undefined {
  const { child, rule, context } = it;
  if (!hasKind(rule.children, child.kind.id, context)) return note(it, 'is about other kinds');
  const selected = selects(rule.children, child, context);
  if (selected === false) return note(it, 'does not select the object');
  const holds = holdsNow(rule);
  if (holds === false) return note(it, 'does not hold, by its requires or unless');

  const outcome = firstOutcome(it);
  if (!outcome && rule.matchers.length > 0) return undefined;
  if (rule.link === 'Protect' && !isExposed(child, context.instanceLabels)) {
    note(it, 'protects only exposed objects, and this is none');
    return outcome && null;
  }
  const unknown = [selected, holds].find(isUnknown);
  if (unknown) note(it, `cannot tell: ${unknown.message}`);
  return evaluateRule(unknown ? { type: 'unknown', unknown } : outcome, it);
}

function firstVerdict(
  child: CachedObject,
  { rules, parent: parents }: Policy,
  context: DecisionContext,
  holds: (rule: Rule) => boolean | Unknown,
): PolicyResult | undefined {
  // It is the anchor of every other object, so any link on it could close a cycle.
  if (child.kind.id === NAMESPACE.id && child.name === ANCHOR_NAMESPACE) return undefined;
  for (const rule of rules) {
    const result = apply({ child, rule, parents, context }, holds);
    if (result !== undefined) return result ?? undefined;
  }
  return undefined;
}

export function evaluatePolicy(
  child: CachedObject,
  policy: Policy,
  context: DecisionContext,
): PolicyResult | undefined {
  const result = firstVerdict(child, policy, context, (rule) => context.holds(rule));
  const isSettling = (rule: Rule): boolean => context.holds(rule) === false && context.conditionsMet(rule) === true;
  if ((result && result.link !== 'None') || !policy.rules.some(isSettling)) return result;
  const due = firstVerdict(child, { ...policy, rules: policy.rules.filter(isSettling) }, context, () => true);
  const meanwhile = due && protectedMeanwhile(due, { child, rule: due.rule, parents: policy.parent, context });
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
  return firstVerdict(child, { ...policy, rules }, context, () => true);
}
