/** A plan counted by rule, for `--summary` and `--fail-on`. */
import { InvalidArgumentError } from 'commander';
import { nameOf, type CachedObject } from '../model/cached-object.ts';
import type { Rule } from '../policy/policy.ts';
import { endsLink, ruleLeavingAnchor } from '../evaluator/withdrawal.ts';
import { inOrder } from './changes.ts';
import { commaList } from './options.ts';
import { counted, harmless, listed } from '../model/text.ts';
import type { PlannedObject, PlanResult } from './survey.ts';

export const CHECKS = ['withdrawal', 'unused-rule'] as const;
export type Check = (typeof CHECKS)[number];

export interface RuleUse {
  readonly policy: string;
  readonly rule: string;
  readonly children: number;
  readonly linked: number;
  /** Its `requires` or `unless` has switched it off. */
  readonly off: boolean;
}

export interface Summary {
  readonly rules: readonly RuleUse[];
  readonly withdrawn: readonly CachedObject[];
  readonly keptAnchors: readonly { readonly child: CachedObject; readonly rule: Rule }[];
}

/** Reads the value of `--fail-on`, which may be given more than once. */
export function checkList(text: string, earlier: readonly Check[] = []): Check[] {
  const names = commaList(text);
  const checks = CHECKS.filter((check) => names.includes(check));
  if (checks.length === 0 || checks.length < new Set(names).size)
    throw new InvalidArgumentError(`Give ${CHECKS.join(' or ')}, or both with a comma between them.`);
  return [...new Set([...earlier, ...checks])];
}

export function summarize(
  outcomes: readonly PlannedObject[],
  { snapshot: { store, cache }, focus }: PlanResult,
): Summary {
  const decisions = outcomes.map(({ decision }) => decision).sort((a, b) => inOrder(a.child, b.child));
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
export function failedChecks({ rules, withdrawn }: Summary, checks: readonly Check[]): string[] {
  const unused = unusedRules(rules).map(({ policy, rule }) => `${policy}/${rule}`);
  const failures: Record<Check, string | false> = {
    withdrawal:
      withdrawn.length > 0 &&
      `${counted(withdrawn.length, 'link')} would be withdrawn, from ${listed(withdrawn.map(nameOf))}`,
    'unused-rule': unused.length > 0 && `no child is matched by ${listed(unused, 'or')}`,
  };
  return checks.flatMap((check) => (failures[check] ? `--fail-on ${check}: ${failures[check]}` : []));
}

export function ruleLines({ rules, withdrawn }: Summary): string[] {
  const lines = rules.map(({ policy, rule, children, linked, off }) => {
    const use = `${counted(children, 'child', 'children')}, ${linked.toLocaleString('en')} Linked`;
    return harmless(`${policy}/${rule}  ${off ? 'switched off by its requires or unless' : use}`);
  });
  return withdrawn.length > 0 ? [...lines, `${counted(withdrawn.length, 'link')} would be withdrawn.`] : lines;
}

export function keptAnchorLines({ keptAnchors }: Summary): string[] {
  if (keptAnchors.length === 0) return [];
  return [
    '',
    'These children keep the anchor, an ownerReference to Namespace kube-system, although their rule is switched off:',
    ...keptAnchors.map(({ child, rule }) => harmless(`  ${nameOf(child)} [${rule.policy}/${rule.name}]`)),
  ];
}
