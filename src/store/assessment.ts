import type { HealthDecision } from '../link/decide-health.ts';
import type { Decision } from '../link/decide.ts';
import type { Knowledge } from '../link/knowledge.ts';
import type { Verdict } from '../link/verdict.ts';
import type { Gap, Reason } from '../model/reason.ts';
import type { Facts } from './tally.ts';
import { ruleLeavingAnchor } from './withdrawal.ts';

/** Everything decided about one object: as a child and, if it rolls up health, as a parent. */
export interface Assessment {
  readonly decision: Decision;
  readonly health?: HealthDecision;
}

export function needsWrite({ decision, health }: Assessment): boolean {
  return decision.patch !== undefined || health?.patch !== undefined;
}

/** A link counts as made only when it is on the object. */
function reasonNow({ reason }: Verdict, pending: boolean, denial: Gap | undefined): Reason {
  if (!pending) return reason;
  return denial?.reason ?? (reason === 'Linked' || reason === 'Protected' ? 'Waiting' : reason);
}

/** The verdicts come first, in their order. @param denial Why the server refuses to let Kinship write the object. */
export function factsOf({ decision, health }: Assessment, denial: Gap | undefined, knowledge: Knowledge): Facts[] {
  const { child, verdicts, patch, policy: author, unprotected } = decision;
  const kindId = child.kind.id;
  const due = patch !== undefined;
  const plain = (policy: string, marked: boolean, pending: boolean): Facts => {
    return { policy, kindId, marked, pending, denied: pending && denial !== undefined, unprotected: false };
  };
  const facts = verdicts.map((verdict): Facts => {
    const { policy } = verdict.rule;
    const pending = due && policy === author;
    return {
      policy,
      kindId,
      rule: verdict.rule.name,
      reason: reasonNow(verdict, pending, denial),
      marked: child.held !== undefined && policy === author,
      pending: pending || verdict.gap?.brief === true,
      denied: (pending && denial !== undefined) || verdict.gap?.reason === 'Forbidden',
      unprotected: policy === unprotected,
    };
  });
  const holder = child.held && (child.held.policy ?? '');
  if (holder !== undefined && !facts.some(({ policy, marked }) => marked && policy === holder)) {
    facts.push(plain(holder, true, due || verdicts[0]?.gap?.brief === true));
  }
  const switchedOff = ruleLeavingAnchor(decision, knowledge);
  if (switchedOff) facts.push({ ...plain(switchedOff.policy, false, false), keepsAnchor: true });
  // A rule that is switched off gives no verdict, but its exposed children are still counted.
  if (unprotected !== undefined && !verdicts.some(({ rule }) => rule.policy === unprotected))
    facts.push({ ...plain(unprotected, false, false), unprotected: true });
  if (!health) return facts;
  const policies = [...new Set([...health.holders, ...health.policies])];
  return [
    ...facts,
    ...policies.map((policy) => plain(policy, health.holders.includes(policy), health.patch !== undefined)),
  ];
}
