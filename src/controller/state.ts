/** What the controller remembers besides the cache. All of it but refused writes is saved in the policies' status. */
import { Contests } from '../link/contests.ts';
import { Gates } from '../link/gates.ts';
import type { CachedObject } from '../model/cached-object.ts';
import type { Unknown } from '../model/reason.ts';
import type { Rule } from '../policy/policy.ts';
import type { PersistedState } from '../cache/reader.ts';
import { ownReport, type PolicyObject, type Shard } from '../cache/policies.ts';
import { Refusals } from './refusals.ts';
import { Repairs } from './repairs.ts';

/** How soon a write that RBAC refused is tried again, for one object of that kind and namespace. */
export const DENIAL_MS = 5000;

export class ControllerState implements PersistedState {
  readonly gates: Gates;
  readonly contests = new Contests();
  readonly repairs = new Repairs();
  readonly refusals = new Refusals();
  /** By UID, why the object's last write was rejected: by admission, or because it would have lost fields. */
  readonly rejections = new Map<string, Unknown>();
  private readonly denials = new Map<string, { unknown: Unknown; retryAt: number }>();

  constructor(steadyPeriodMs?: number) {
    this.gates = new Gates(steadyPeriodMs);
  }

  restore({ metadata: { name, generation = 0 }, status }: PolicyObject, shard: Pick<Shard, 'namespaces'>): void {
    const { gates, contests } = ownReport(status, shard);
    this.gates.restore(name, gates);
    this.contests.restore(name, generation, contests);
  }

  /** Call this when a cached object is replaced or removed. */
  forget({ uid }: CachedObject, next: CachedObject | undefined): void {
    this.rejections.delete(uid);
    if (next?.uid === uid) return;
    this.refusals.forget(uid);
    this.repairs.forget(uid);
  }

  settling(rule: Rule): boolean {
    return this.gates.settling(rule);
  }

  contested(rule: Rule, child: CachedObject): string | undefined {
    return this.contests.objection(rule.policy, child);
  }

  refusesAnnotations({ uid }: CachedObject): boolean {
    return this.refusals.has(uid);
  }

  denial({ kind, namespace }: CachedObject): { unknown: Unknown; retryAt: number } | undefined {
    return this.denials.size > 0 ? this.denials.get(`${kind.id}/${namespace}`) : undefined;
  }

  whyRefused(entry: CachedObject): Unknown | undefined {
    return this.denial(entry)?.unknown ?? this.rejections.get(entry.uid);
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
