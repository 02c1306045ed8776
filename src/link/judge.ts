/** Finds the first rule of a policy that holds and names a parent. */
import { isExposed } from '../argocd/exposure.ts';
import { match } from '../match/match.ts';
import { hasKind, selects } from '../match/membership.ts';
import type { Outcome } from '../match/outcome.ts';
import { nameOf, type Entry } from '../model/entry.ts';
import { ANCHOR_NAMESPACE } from '../model/keys.ts';
import { NAMESPACE } from '../model/kind.ts';
import { isGap, type Gap } from '../model/reason.ts';
import type { Policy, Rule } from '../policy/policy.ts';
import type { Knowledge } from './knowledge.ts';
import { plusProtection } from './protection.ts';
import { protectedMeanwhile, verdictFor, type Case } from './ruling.ts';
import type { Verdict } from './verdict.ts';

function describe(outcome: Outcome | undefined): string {
  if (!outcome) return 'names no parent';
  if (outcome.type === 'found') return `names ${nameOf(outcome.parent)}`;
  return outcome.type === 'refused' ? outcome.message : `cannot tell: ${outcome.gap.message}`;
}

function note({ rule, knowledge }: Case, result: string): undefined {
  knowledge.trace?.({ policy: rule.policy, rule: rule.name, result });
}

function firstOutcome({ child, rule, parents, knowledge }: Case): Outcome | undefined {
  if (!parents) return undefined;
  for (const matcher of rule.matchers) {
    const outcome = match(matcher, { child, rule, parents, view: knowledge });
    knowledge.trace?.({ policy: rule.policy, rule: rule.name, matcher: matcher.type, result: describe(outcome) });
    if (outcome) return outcome;
  }
  return undefined;
}

/** Null if the rule decides that the policy has nothing to say; undefined if the next rule is to be tried. */
function apply(it: Case, holdsNow: (rule: Rule) => boolean | Gap): Verdict | null | undefined {
  const { child, rule, knowledge } = it;
  if (!hasKind(rule.children, child.kind.id, knowledge)) return note(it, 'is about other kinds');
  const selected = selects(rule.children, child, knowledge);
  if (selected === false) return note(it, 'does not select the object');
  const holds = holdsNow(rule);
  if (holds === false) return note(it, 'does not hold, by its requires or unless');

  const outcome = firstOutcome(it);
  if (!outcome && rule.matchers.length > 0) return undefined;
  if (rule.link === 'Protect' && !isExposed(child, knowledge.instanceLabels)) {
    note(it, 'protects only exposed objects, and this is none');
    return outcome && null;
  }
  const gap = [selected, holds].find(isGap);
  if (gap) note(it, `cannot tell: ${gap.message}`);
  return verdictFor(gap ? { type: 'unknown', gap } : outcome, it);
}

function firstVerdict(
  child: Entry,
  { rules, parent: parents }: Policy,
  knowledge: Knowledge,
  holds: (rule: Rule) => boolean | Gap,
): Verdict | undefined {
  // It is the anchor of every other object, so any link on it could close a cycle.
  if (child.kind.id === NAMESPACE.id && child.name === ANCHOR_NAMESPACE) return undefined;
  for (const rule of rules) {
    const verdict = apply({ child, rule, parents, knowledge }, holds);
    if (verdict !== undefined) return verdict ?? undefined;
  }
  return undefined;
}

export function judge(child: Entry, policy: Policy, knowledge: Knowledge): Verdict | undefined {
  const verdict = firstVerdict(child, policy, knowledge, (rule) => knowledge.holds(rule));
  const isSettling = (rule: Rule): boolean => knowledge.holds(rule) === false && knowledge.conditionsMet(rule) === true;
  if ((verdict && verdict.link !== 'None') || !policy.rules.some(isSettling)) return verdict;
  const due = firstVerdict(child, { ...policy, rules: policy.rules.filter(isSettling) }, knowledge, () => true);
  const meanwhile = due && protectedMeanwhile(due, { child, rule: due.rule, parents: policy.parent, knowledge });
  return verdict && meanwhile
    ? { ...verdict, marks: plusProtection(verdict.marks, meanwhile.marks) }
    : (verdict ?? meanwhile);
}

/** What the policy's rules that are switched off by `requires` or `unless` would make of the child. */
export function judgeSwitchedOff(child: Entry, policy: Policy, knowledge: Knowledge): Verdict | undefined {
  const rules = policy.rules.filter((rule) => rule.link !== 'None' && knowledge.holds(rule) === false);
  return firstVerdict(child, { ...policy, rules }, knowledge, () => true);
}
