/** A plan counted by rule, for `--summary` and `--fail-on`. */
import { endsLink, ruleLeavingAnchor } from '../../evaluator/evaluation.ts';
import { nameOf, type CachedObject } from '../../model/cached-object.ts';
import { counted, listed } from '../../model/text.ts';
import type { Rule } from '../../policy/policy.ts';
import { inOrder } from '../../evaluator/changes.ts';
import type { PlannedObject, PlanResult } from './plan.ts';

export const PLAN_CHECKS = ['withdrawal', 'unused-rule'] as const;
export type PlanCheck = (typeof PLAN_CHECKS)[number];

export interface RuleUse {
  readonly policy: string;
  readonly rule: string;
  readonly children: number;
  readonly linked: number;
  /** Its `requires` or `unless` has switched it off. */
  readonly off: boolean;
}

export interface PlanSummary {
  readonly rules: readonly RuleUse[];
  readonly withdrawn: readonly CachedObject[];
  readonly keptAnchors: readonly { readonly child: CachedObject; readonly rule: Rule }[];
}

export function summarize(
  objects: readonly PlannedObject[],
  { snapshot: { store, cache }, focus }: PlanResult,
): PlanSummary {
  const decisions = objects.map(({ decision }) => decision).sort((a, b) => inOrder(a.child, b.child));
  const results = decisions.flatMap((decision) => decision.results);
  const rules = store.plan.policyStates
    .filter(({ name, role }) => focus.has(name) && role === 'active')
    .flatMap(({ policy }) => policy?.rules ?? [])
    .map((rule): RuleUse => {
      const own = results.filter((result) => result.rule === rule);
      const linked = own.filter(({ reason }) => reason === 'Linked').length;
      return { policy: rule.policy, rule: rule.name, children: own.length, linked, off: cache.holds(rule) === false };
    });
  const withdrawn = decisions.filter((decision) => {
    const holder = decision.child.managed?.policy;
    return endsLink(decision) && (holder === undefined || focus.has(holder) || focus.has(decision.policy ?? ''));
  });
  const keptAnchors = decisions.flatMap((decision) => {
    const rule = ruleLeavingAnchor(decision, cache);
    return rule && focus.has(rule.policy) ? { child: decision.child, rule } : [];
  });
  return { rules, withdrawn: withdrawn.map(({ child }) => child), keptAnchors };
}

/** A rule that is switched off is expected to match nothing, unless the whole policy matches nothing. */
function unusedRules(rules: readonly RuleUse[]): RuleUse[] {
  const inUse = new Set(rules.filter(({ children }) => children > 0).map(({ policy }) => policy));
  return rules.filter(({ policy, children, off }) => children === 0 && !(off && inUse.has(policy)));
}

/** One message for each check that fails. */
export function failedChecks({ rules, withdrawn }: PlanSummary, checks: readonly PlanCheck[]): string[] {
  const unused = unusedRules(rules).map(({ policy, rule }) => `${policy}/${rule}`);
  const failures: Record<PlanCheck, string | false> = {
    withdrawal:
      withdrawn.length > 0 &&
      `${counted(withdrawn.length, 'link')} would be withdrawn, from ${listed(withdrawn.map(nameOf))}`,
    'unused-rule': unused.length > 0 && `no child is matched by ${listed(unused, 'or')}`,
  };
  return checks.flatMap((check) => (failures[check] ? `--fail-on ${check}: ${failures[check]}` : []));
}
