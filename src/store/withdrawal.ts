/** What a decision takes away from a child, and what it leaves behind. The controller and `plan` both report these. */
import type { Decision } from '../link/decide.ts';
import type { Knowledge } from '../link/knowledge.ts';
import { hasKind, selects } from '../match/membership.ts';
import type { Rule } from '../policy/policy.ts';

/** Whether the write leaves a linked child without a parent. Moving a link to another parent or policy does not. */
export function endsLink({ child, marks, patch }: Decision): boolean {
  return patch !== undefined && child.held?.parent !== undefined && marks.parent === undefined;
}

/**
 * The rule that its `requires` or `unless` has switched off, if the child keeps the anchor all the same. Such a rule is
 * often off because the operator no longer tolerates a foreign owner, and the anchor is one.
 */
export function ruleLeavingAnchor(
  { child, marks, policy, verdicts }: Decision,
  knowledge: Knowledge,
): Rule | undefined {
  if (!child.held || !marks.anchor || marks.references.length > 0 || verdicts[0]?.link === 'Protect') return undefined;
  const holder = child.held.policy ?? policy;
  return knowledge
    .standingsFor(child.kind.id)
    .filter(({ name, role }) => role === 'active' && name === (holder ?? name))
    .flatMap((standing) => standing.policy?.rules ?? [])
    .find(
      (rule) =>
        rule.link !== 'None' &&
        knowledge.holds(rule) === false &&
        hasKind(rule.children, child.kind.id, knowledge) &&
        selects(rule.children, child, knowledge) === true,
    );
}
