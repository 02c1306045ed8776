/** Finds out whether a policy that comes earlier might claim a child, though it cannot tell at the moment. */
import { hasKind, inNamespaces, reaches, selects } from '../match/membership.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { own } from '../model/object.ts';
import { resolveKinds } from '../policy/kinds.ts';
import type { Policy, Rule } from '../policy/policy.ts';
import type { RuleSpec } from '../policy/schema/schema.ts';
import { requirementsOf, satisfies } from '../policy/selector.ts';
import type { DecisionContext, PolicyState, PolicyResult } from './context.ts';

/** For a rule that cannot be evaluated here. Only the child's kind, labels and namespace can rule it out. */
function mayMatch({ children, match = [] }: RuleSpec, child: CachedObject, context: DecisionContext): boolean {
  const namespaceSelector = requirementsOf(children.namespaceSelector);
  return (
    satisfies(child.labels, requirementsOf(children.selector)) &&
    (match.length === 0 || match.some(({ label }) => !label || own(child.labels, label.key))) &&
    resolveKinds(children, context.catalog).kinds.some(({ id }) => id === child.kind.id) &&
    inNamespaces({ namespaceSelector }, child, context) !== false
  );
}

/** A parent on which a `parentField` expression throws may be the one that names the child. */
function failsOnAParent(
  rule: Rule,
  { parent: parents }: Policy,
  child: CachedObject,
  context: DecisionContext,
): boolean {
  const failing = rule.matchers
    .flatMap((matcher) => (parents && matcher.type === 'parentField' ? context.failingClaimants(matcher, parents) : []))
    .find((parent) => reaches(parent, child));
  if (!failing || !hasKind(rule.children, child.kind.id, context)) return false;
  // Reading the parent has the child decided again when the parent is mended.
  context.get(failing.kind.id, failing.namespace, failing.name);
  return context.holds(rule) !== false && selects(rule.children, child, context) !== false;
}

/** The first enforcing policy before the winner that cannot tell whether the child is its own. */
export function earlierPolicyInDoubt(
  child: CachedObject,
  winner: PolicyResult,
  results: readonly PolicyResult[],
  context: DecisionContext,
): string | undefined {
  const isInDoubt = ({ name, role, policy, rules = [] }: PolicyState): boolean => {
    if (role === 'opaque') return rules.some((rule) => mayMatch(rule, child, context));
    if (role !== 'active' || !policy) return false;
    if (results.some(({ rule, unknown }) => unknown && rule.policy === name)) return true;
    const own = policy.rules.indexOf(winner.rule);
    const earlierRules = own < 0 ? policy.rules : policy.rules.slice(0, own);
    return earlierRules.some((rule) => failsOnAParent(rule, policy, child, context));
  };
  return context.policyStates.find((one) => one.mode === 'Enforce' && one.name <= winner.rule.policy && isInDoubt(one))
    ?.name;
}
