/** What the controller remembers besides the cache. All of it but failures and denials is saved in the policies' status. */
import { Contests } from '../link/contests.ts';
import { Gates } from '../link/gates.ts';
import type { CachedObject } from '../model/cached-object.ts';
import type { Unknown } from '../model/reason.ts';
import type { Rule } from '../policy/policy.ts';
import type { PersistedState } from '../cache/reader.ts';
import { ownReport, type PolicyObject, type Shard } from '../cache/policies.ts';
import { WriteFailures } from './write-failures.ts';

/** How soon a write that RBAC refused is tried again, for one object of that kind and namespace. */
export const DENIAL_MS = 5000;

export class ControllerState implements PersistedState {
  readonly gates: Gates;
  readonly contests = new Contests();
  readonly failures = new WriteFailures();
  /** By kind and namespace, the writes that RBAC refuses. */
  private readonly denials = new Map<string, { unknown: Unknown; retryAt: number }>();

  constructor(steadyPeriodMs?: number) {
    this.gates = new Gates(steadyPeriodMs);
  }

  restore({ metadata: { name, generation = 0 }, status }: PolicyObject, shard: Pick<Shard, 'namespaces'>): void {
    const { gates, contests } = ownReport(status, shard);
    this.gates.restore(name, gates);
    this.contests.restore(name, generation, contests);
  }

  settling(rule: Rule): boolean {
    return this.gates.settling(rule);
  }

  contested(rule: Rule, child: CachedObject): string | undefined {
    return this.contests.objection(rule.policy, child);
  }

  refusesAnnotations(entry: CachedObject): boolean {
    return this.failures.refusesAnnotations(entry);
  }

  denial({ kind, namespace }: CachedObject): { unknown: Unknown; retryAt: number } | undefined {
    return this.denials.size > 0 ? this.denials.get(`${kind.id}/${namespace}`) : undefined;
  }

  whyRefused(entry: CachedObject): Unknown | undefined {
    return this.denial(entry)?.unknown ?? this.failures.rejection(entry);
  }

  deny({ kind, namespace }: CachedObject, message: string): void {
    this.denials.set(`${kind.id}/${namespace}`, {
      unknown: { reason: 'Forbidden', message },
      retryAt: performance.now() + DENIAL_MS,
    });
  }

  allow({ kind, namespace }: CachedObject): void {
    if (this.denials.size > 0) this.denials.delete(`${kind.id}/${namespace}`);
  }
}
