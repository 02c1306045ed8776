/** Finds the first rule of a policy that holds and names a parent. */
import { match } from '../match/match.ts';
import { hasKind, selects } from '../match/membership.ts';
import type { Outcome } from '../match/outcome.ts';
import { nameOf, type Entry } from '../model/entry.ts';
import { ANCHOR_NAMESPACE } from '../model/keys.ts';
import { NAMESPACE } from '../model/kind.ts';
import { isGap } from '../model/reason.ts';
import type { Policy } from '../policy/policy.ts';
import { isExposed } from './exposure.ts';
import type { Knowledge } from './knowledge.ts';
import { verdictFor, type Case } from './ruling.ts';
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
function apply(it: Case): Verdict | null | undefined {
  const { child, rule, knowledge } = it;
  if (!hasKind(rule.children, child.kind.id, knowledge)) return note(it, 'is about other kinds');
  const selected = selects(rule.children, child, knowledge);
  if (selected === false) return note(it, 'does not select the object');
  const holds = knowledge.holds(rule);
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

export function judge(child: Entry, { rules, parent: parents }: Policy, knowledge: Knowledge): Verdict | undefined {
  // It is the anchor of every other object, so any link on it could close a cycle.
  if (child.kind.id === NAMESPACE.id && child.name === ANCHOR_NAMESPACE) return undefined;
  for (const rule of rules) {
    const verdict = apply({ child, rule, parents, knowledge });
    if (verdict !== undefined) return verdict ?? undefined;
  }
  return undefined;
}
