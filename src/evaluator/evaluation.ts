import type { HealthDecision } from '../link/decide-health.ts';
import type { Decision } from '../link/decide.ts';
import type { DecisionContext, PolicyResult } from '../link/context.ts';
import type { Unknown, Reason } from '../model/reason.ts';
import type { CounterKey } from './counts.ts';
import { hasKind, selects } from '../match/membership.ts';
import type { Rule } from '../policy/policy.ts';
import { missingParentOf } from '../link/leftover.ts';
import { isEmpty } from '../link/patch.ts';
import { keyOf, type CachedObject } from '../model/cached-object.ts';

/** Everything decided about one object: as a child and, if it rolls up health, as a parent. */
export interface Evaluation {
  readonly decision: Decision;
  readonly health?: HealthDecision;
}

export function needsWrite({ decision, health }: Evaluation): boolean {
  return decision.patch !== undefined || health?.patch !== undefined;
}

/** A policy in Audit has no patch, so its result is compared with what the object has. */
function lacksAudited(
  { rule, link, desired }: PolicyResult,
  { managed }: CachedObject,
  context: DecisionContext,
): boolean {
  if (link === 'None' || context.policyState(rule.policy)?.mode !== 'Audit') return false;
  if (!managed) return !isEmpty(desired);
  return desired.parent !== undefined && (!managed.parent || keyOf(managed.parent) !== keyOf(desired.parent));
}

/** A link counts as made only when it is on the object. */
function reasonNow({ reason }: PolicyResult, unwritten: boolean, denial: Unknown | undefined): Reason {
  if (!unwritten) return reason;
  return denial?.reason ?? (reason === 'Linked' || reason === 'Protected' ? 'Waiting' : reason);
}

/** The keys of the results come first, in order. @param denial Why the server refuses to let Kinship write the object. */
export function counterKeysOf(
  { decision, health }: Evaluation,
  denial: Unknown | undefined,
  context: DecisionContext,
): CounterKey[] {
  const { child, results, patch, policy: author, unprotected } = decision;
  const kindId = child.kind.id;
  const due = patch !== undefined;
  const plain = (policy: string, managed: boolean, pending: boolean): CounterKey => {
    return { policy, kindId, managed, pending, denied: pending && denial !== undefined, unprotected: false };
  };
  const keys = results.map((result): CounterKey => {
    const { policy } = result.rule;
    const pending = due && policy === author;
    return {
      policy,
      kindId,
      rule: result.rule.name,
      reason: pending
        ? reasonNow(result, true, denial)
        : reasonNow(result, lacksAudited(result, child, context), undefined),
      managed: child.managed !== undefined && policy === author,
      pending: pending || result.unknown?.transient === true,
      denied: (pending && denial !== undefined) || result.unknown?.reason === 'Forbidden',
      unprotected: policy === unprotected,
    };
  });
  const holder = child.managed && (child.managed.policy ?? '');
  if (holder !== undefined && !keys.some(({ policy, managed }) => managed && policy === holder)) {
    keys.push(plain(holder, true, due || results[0]?.unknown?.transient === true));
  }
  const switchedOff = ruleLeavingAnchor(decision, context);
  if (switchedOff) keys.push({ ...plain(switchedOff.policy, false, false), keepsAnchor: true });
  // A rule that is switched off gives no result, but its exposed children are still counted.
  if (unprotected !== undefined && !results.some(({ rule }) => rule.policy === unprotected))
    keys.push({ ...plain(unprotected, false, false), unprotected: true });
  // Only a matcher that has looked a name up can have missed a parent.
  const mayBeLeftover = decision.reads.length > 0 && !results[0]?.parent;
  const leftBy = mayBeLeftover ? missingParentOf(child, context)?.policy : undefined;
  if (leftBy !== undefined) keys.push({ ...plain(leftBy, false, false), leftover: true });
  if (!health) return keys;
  const policies = [...new Set([...health.holders, ...health.policies])];
  return [
    ...keys,
    ...policies.map((policy) => plain(policy, health.holders.includes(policy), health.patch !== undefined)),
  ];
}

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
