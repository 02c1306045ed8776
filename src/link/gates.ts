/**
 * A rule with `requires` or `unless` switches off at once, and on again only after a steady period. This keeps links
 * from coming and going with each step of an operator's rollout.
 */
import { createHash } from 'node:crypto';
import type { Unknown } from '../model/reason.ts';
import type { Policy, Rule } from '../policy/policy.ts';
import type { GateStatus } from '../policy/schema/status.ts';
import type { DecisionContext } from './context.ts';

export const STEADY_PERIOD_MS = 5 * 60_000;

const digests = new WeakMap<Rule, string>();

function digestOf(rule: Rule): string {
  const digest =
    digests.get(rule) ??
    createHash('sha256')
      .update(JSON.stringify([rule.spec.requires, rule.spec.unless]))
      .digest('hex')
      .slice(0, 12);
  digests.set(rule, digest);
  return digest;
}

export function isGated(rule: Rule): boolean {
  return rule.requires !== undefined || rule.unless !== undefined;
}

/** Whether the rule is in its steady period: it is not switched on yet, but already protects its exposed children. */
export function isSettling(rule: Rule, context: Pick<DecisionContext, 'holds' | 'conditionsMet'>): boolean {
  return context.holds(rule) === false && context.conditionsMet(rule) === true;
}

export class Gates {
  private readonly byPolicy = new Map<string, Map<string, GateStatus>>();

  constructor(private readonly periodMs = STEADY_PERIOD_MS) {}

  restore(policy: string, gates: readonly GateStatus[] = []): void {
    if (gates.length === 0) this.byPolicy.delete(policy);
    else this.byPolicy.set(policy, new Map(gates.map((gate) => [gate.rule, gate])));
  }

  /** Records whether the conditions are met. If the rule is waiting to switch on, returns the time at which it will. */
  observe(rule: Rule, met: boolean | Unknown, now: number): number | undefined {
    const gate = this.of(rule);
    // A rule that has never been on needs no steady period.
    if (typeof met !== 'boolean' || (!gate && !met)) return undefined;
    const since = gate?.steadySince ? Date.parse(gate.steadySince) : now;
    const holds = met && (!gate || gate.holds || now - since >= this.periodMs);
    const waiting = met && !holds;
    const gates = this.byPolicy.get(rule.policy) ?? new Map<string, GateStatus>();
    const next = {
      rule: rule.name,
      digest: digestOf(rule),
      holds,
      ...(waiting && { steadySince: new Date(since).toISOString() }),
    };
    this.byPolicy.set(rule.policy, gates.set(rule.name, next));
    return waiting ? since + this.periodMs : undefined;
  }

  settling(rule: Rule): boolean {
    return this.of(rule)?.holds === false;
  }

  report({ rules }: Policy): GateStatus[] {
    return rules.filter(isGated).flatMap((rule) => this.of(rule) ?? []);
  }

  private of(rule: Rule): GateStatus | undefined {
    const gate = this.byPolicy.get(rule.policy)?.get(rule.name);
    return gate?.digest === digestOf(rule) ? gate : undefined;
  }
}
