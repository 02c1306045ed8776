/** What a decision takes away from a child, and what it leaves behind. The controller and `plan` both report these. */
import type { Decision } from '../link/decide.ts';
import type { DecisionContext } from '../link/context.ts';
import { hasKind, selects } from '../match/membership.ts';
import type { Rule } from '../policy/policy.ts';

/** Whether the write leaves a linked child without a parent. Moving a link to another parent or policy does not. */
export function endsLink({ child, desired, patch }: Decision): boolean {
  return patch !== undefined && child.managed?.parent !== undefined && desired.parent === undefined;
}

/**
 * The rule that its `requires` or `unless` has switched off, if the child keeps the anchor all the same. Such a rule is
 * often off because the operator no longer tolerates a foreign owner, and the anchor is one.
 */
export function ruleLeavingAnchor(
  { child, desired, policy, results }: Decision,
  context: DecisionContext,
): Rule | undefined {
  if (!child.managed || !desired.anchor || desired.references.length > 0 || results[0]?.link === 'Protect')
    return undefined;
  const holder = child.managed.policy ?? policy;
  return context
    .policyStatesFor(child.kind.id)
    .filter(({ name, role }) => role === 'active' && name === (holder ?? name))
    .flatMap((policyState) => policyState.policy?.rules ?? [])
    .find(
      (rule) =>
        rule.link !== 'None' &&
        context.holds(rule) === false &&
        hasKind(rule.children, child.kind.id, context) &&
        selects(rule.children, child, context) === true,
    );
}
