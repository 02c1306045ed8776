/** Counts of objects by policy, kind and state: what status, metrics and Events are made from. */
import type { Reason } from '../model/reason.ts';
import type { Policy } from '../policy/policy.ts';
import type { RuleCount } from '../policy/schema/status.ts';

export interface Facts {
  /** '' for marks whose policy is unknown. */
  readonly policy: string;
  readonly kindId: string;
  /** Absent if the policy has marks on the object, but no longer a verdict. */
  readonly reason?: Reason;
  /** The name of the rule that gave the reason. */
  readonly rule?: string;
  /** The object keeps the anchor although a rule of the policy that selects it is switched off. */
  readonly keepsAnchor?: boolean;
  /** The object has the policy's marks. */
  readonly marked: boolean;
  /** A write is due, or a decision is moments off. */
  readonly pending: boolean;
  /** The server refuses the write, or a read that the decision needs. */
  readonly denied: boolean;
  /** Argo CD could delete it, though the policy selects it and names its parent. */
  readonly unprotected: boolean;
}

export interface ChildCounter extends Facts {
  count: number;
  /** Why the latest object's write, or a read that its decision needs, is refused. */
  denial?: string;
  /** The latest object to be counted here, and what its verdict said. */
  example?: { readonly name: string; readonly message: string };
}

export class Counts {
  private readonly byKey = new Map<string, ChildCounter>();

  of(facts: Facts): ChildCounter {
    const key = `${facts.policy} ${facts.kindId} ${facts.reason} ${facts.rule} ${facts.keepsAnchor} ${+facts.marked}${+facts.pending}${+facts.denied}${+facts.unprotected}`;
    let counter = this.byKey.get(key);
    if (!counter) this.byKey.set(key, (counter = { ...facts, count: 0 }));
    return counter;
  }

  /** The counters that are above zero. */
  all(): ChildCounter[] {
    return [...this.byKey.values()].filter(({ count }) => count > 0);
  }

  dropEmpty(): void {
    for (const [key, { count }] of this.byKey) if (count === 0) this.byKey.delete(key);
  }

  ofPolicy(name: string): ChildCounter[] {
    return this.all().filter(({ policy }) => policy === name);
  }
}

export function countByReason(counters: readonly ChildCounter[]): Partial<Record<Reason, number>> {
  const counts: Partial<Record<Reason, number>> = {};
  for (const { reason, count } of counters) if (reason) counts[reason] = (counts[reason] ?? 0) + count;
  return counts;
}

export function total(counters: readonly ChildCounter[]): number {
  return counters.reduce((sum, { count }) => sum + count, 0);
}

export function countByRule({ rules }: Policy, counters: readonly ChildCounter[]): RuleCount[] {
  return rules.map(({ name }) => {
    const own = counters.filter(({ rule }) => rule === name);
    return { name, children: total(own), linked: total(own.filter(({ reason }) => reason === 'Linked')) };
  });
}
