/** The steps of a decision, and from them why no rule links an object. */
import type { CacheReader } from '../../cache/reader.ts';
import type { Step } from '../../link/context.ts';
import { evaluatePolicy, evaluateSwitchedOffRules } from '../../link/evaluate.ts';
import { hasKind } from '../../match/membership.ts';
import { nameOf, type CachedObject } from '../../model/cached-object.ts';
import type { Rule } from '../../policy/policy.ts';
import { whySwitchedOff, whyUnselected } from './conditions.ts';

function ruleOf(step: Step, cache: CacheReader): Rule | undefined {
  return cache.policyState(step.policy)?.policy?.rules.find(({ name }) => name === step.rule);
}

export function isAboutKindOf({ kind }: CachedObject, step: Step, cache: CacheReader): boolean {
  const rule = ruleOf(step, cache);
  return rule !== undefined && hasKind(rule.children, kind.id, cache);
}

/** A decision only notes where a rule stopped, because finding the cause would cost the controller for every child. */
function withCause(step: Step, child: CachedObject, cache: CacheReader): Step {
  const rule = ruleOf(step, cache);
  if (rule && step.stop === 'Unselected') return { ...step, result: whyUnselected(rule, child, cache) };
  return rule && step.stop === 'SwitchedOff' ? { ...step, result: whySwitchedOff(rule, cache) } : step;
}

export function stepsFor(child: CachedObject, cache: CacheReader): Step[] {
  const steps: Step[] = [];
  const tracing = cache.tracing((step) => steps.push(withCause(step, child, cache)));
  for (const { role, policy } of cache.policyStatesFor(child.kind.id))
    if (role === 'active' && policy) evaluatePolicy(child, policy, tracing);
  return steps;
}

const CAUTION =
  "Before you loosen a condition, read why the policy has it: a link may harm the operator. `kinship doctor` has a known operator's remedy.";

/** The rules that would give the object a parent if they were not switched off. */
export function withheldLinks(child: CachedObject, cache: CacheReader): string[] {
  const policies = cache
    .policyStatesFor(child.kind.id)
    .flatMap(({ role, policy }) => (role === 'active' && policy) || []);
  const sentences = policies.flatMap((policy) =>
    policy.rules.flatMap((rule) => {
      const parent = evaluateSwitchedOffRules(child, { ...policy, rules: [rule] }, cache)?.parent;
      if (!parent) return [];
      return `Rule ${policy.name}/${rule.name} names its parent, ${nameOf(parent)}, but ${whySwitchedOff(rule, cache)}.`;
    }),
  );
  return sentences.length > 0 ? [...sentences, CAUTION] : [];
}

/** Why no rule gives a result. @param steps Those of the rules that are about the object's kind. */
export function whyNoResult(child: CachedObject, steps: readonly Step[], cache: CacheReader): string[] {
  const protecting = steps
    .filter(({ stop }) => stop === 'NotExposed')
    .map(
      ({ policy, rule }) =>
        `Rule ${policy}/${rule} only protects, and the object needs no protection: it has no tracking metadata.`,
    );
  const causes = [...withheldLinks(child, cache), ...protecting];
  if (causes.length > 0) return causes;
  if (steps.length === 0) return [`No rule is about ${child.kind.id}. \`kinship suggest\` drafts one.`];
  if (steps.some(({ matcher }) => matcher))
    return ['No matcher names a parent for it. Compare its metadata with the matchers below.'];
  return ['Every rule about its kind passes it by. The conditions that it fails are below.'];
}
