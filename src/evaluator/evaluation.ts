import type { HealthDecision } from '../link/decide-health.ts';
import type { Decision } from '../link/decide.ts';
import type { DecisionContext, PolicyResult } from '../link/context.ts';
import type { Unknown, Reason } from '../model/reason.ts';
import type { CounterKey } from './counts.ts';
import { ruleLeavingAnchor } from './withdrawal.ts';

/** Everything decided about one object: as a child and, if it rolls up health, as a parent. */
export interface Evaluation {
  readonly decision: Decision;
  readonly health?: HealthDecision;
}

export function needsWrite({ decision, health }: Evaluation): boolean {
  return decision.patch !== undefined || health?.patch !== undefined;
}

/** A link counts as made only when it is on the object. */
function reasonNow({ reason }: PolicyResult, pending: boolean, denial: Unknown | undefined): Reason {
  if (!pending) return reason;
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
      reason: reasonNow(result, pending, denial),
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
  if (!health) return keys;
  const policies = [...new Set([...health.holders, ...health.policies])];
  return [
    ...keys,
    ...policies.map((policy) => plain(policy, health.holders.includes(policy), health.patch !== undefined)),
  ];
}
