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
  /** The parent that the policy names for the object does not exist. */
  readonly leftover?: boolean;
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

function isSameKey(a: CounterKey, b: CounterKey): boolean {
  const sameResult = a.policy === b.policy && a.reason === b.reason && a.rule === b.rule;
  const sameState = a.managed === b.managed && a.pending === b.pending && a.denied === b.denied;
  const sameRemarks = a.unprotected === b.unprotected && a.keepsAnchor === b.keepsAnchor && a.leftover === b.leftover;
  return sameResult && sameState && sameRemarks;
}

function isInUse({ count }: ChildCounter): boolean {
  return count > 0;
}

export class Counts {
  /** A kind has few counters, and comparing them is quicker than building a key for a Map. */
  private readonly byKind = new Map<string, ChildCounter[]>();

  private readonly lists = new WeakMap<ChildCounter, readonly ChildCounter[]>();

  /** A shared list of this one counter. Most objects are counted once, and a list for each would add up. */
  alone(counter: ChildCounter): readonly ChildCounter[] {
    let list = this.lists.get(counter);
    if (!list) this.lists.set(counter, (list = [counter]));
    return list;
  }

  of(key: CounterKey): ChildCounter {
    let counters = this.byKind.get(key.kindId);
    if (!counters) this.byKind.set(key.kindId, (counters = []));
    let counter = counters.find((one) => isSameKey(one, key));
    if (!counter) counters.push((counter = { ...key, count: 0 }));
    return counter;
  }

  /** The counters that are above zero. */
  all(): ChildCounter[] {
    return [...this.byKind.values()].flat().filter(isInUse);
  }

  dropEmpty(): void {
    for (const [kindId, counters] of this.byKind) this.byKind.set(kindId, counters.filter(isInUse));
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
