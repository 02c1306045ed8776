/** Counts objects by policy, kind and state. The status, the metrics and the Events are made from these counts. */
import type { Reason } from '../model/reason.ts';
import type { Policy } from '../policy/policy.ts';
import type { RuleCount } from '../policy/schema/status.ts';

/** Objects that agree in all of these share a counter. */
export interface CounterKey {
  /** Empty if the object has Kinship's metadata but the policy that wrote it is unknown. */
  readonly policy: string;
  readonly kindId: string;
  /** Absent if the object has the policy's metadata but none of its rules gives a result any more. */
  readonly reason?: Reason;
  /** The name of the rule that gave the reason. */
  readonly rule?: string;
  /** The object keeps the anchor although a rule of the policy that selects it is switched off. */
  readonly keepsAnchor?: boolean;
  /** The object has metadata that the policy wrote. */
  readonly managed: boolean;
  /** A write is due, or the decision is waiting for something transient such as a first list. */
  readonly pending: boolean;
  /** The server refuses the write, or a read that the decision needs. */
  readonly denied: boolean;
  /** Argo CD could delete it, though the policy selects it and names its parent. */
  readonly unprotected: boolean;
}

export interface ChildCounter extends CounterKey {
  count: number;
  /** Why the latest object's write, or a read that its decision needs, is refused. */
  denial?: string;
  /** The last object to be counted here, and the message of its result. */
  example?: { readonly name: string; readonly message: string };
}

export class Counts {
  private readonly byKey = new Map<string, ChildCounter>();

  private readonly lists = new WeakMap<ChildCounter, readonly ChildCounter[]>();

  /** A shared list of this one counter. Most objects are counted once, and a list for each would add up. */
  alone(counter: ChildCounter): readonly ChildCounter[] {
    let list = this.lists.get(counter);
    if (!list) this.lists.set(counter, (list = [counter]));
    return list;
  }

  of(fields: CounterKey): ChildCounter {
    const key = `${fields.policy} ${fields.kindId} ${fields.reason} ${fields.rule} ${fields.keepsAnchor} ${+fields.managed}${+fields.pending}${+fields.denied}${+fields.unprotected}`;
    let counter = this.byKey.get(key);
    if (!counter) this.byKey.set(key, (counter = { ...fields, count: 0 }));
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
