/** What the controller remembers beyond the store. All but the refusals is kept in the policies' status. */
import { Contests } from '../link/contests.ts';
import { Gates } from '../link/gates.ts';
import type { Entry } from '../model/entry.ts';
import type { Gap } from '../model/reason.ts';
import type { Rule } from '../policy/policy.ts';
import type { Memory } from '../store/world.ts';
import { ownReport, type PolicyObject, type Shard } from './policies.ts';
import { Repairs } from './repairs.ts';

/** How soon a write that RBAC refused is tried again, for one object of that kind and namespace. */
export const DENIAL_MS = 5000;

export class ControllerMemory implements Memory {
  readonly gates: Gates;
  readonly contests = new Contests();
  readonly repairs = new Repairs();
  /** UIDs of objects on which the server has refused annotations. */
  readonly unannotatable = new Set<string>();
  /** By UID: why the last write to that one object was turned down, by admission or because it would lose fields. */
  readonly rejections = new Map<string, Gap>();
  private readonly denials = new Map<string, { gap: Gap; retryAt: number }>();

  constructor(steadyPeriodMs?: number) {
    this.gates = new Gates(steadyPeriodMs);
  }

  restore({ metadata: { name, generation = 0 }, status }: PolicyObject, shard: Pick<Shard, 'namespaces'>): void {
    const { gates, contests } = ownReport(status, shard);
    this.gates.restore(name, gates);
    this.contests.restore(name, generation, contests);
  }

  /** To be called when an entry is replaced or removed. */
  forget({ uid }: Entry, next: Entry | undefined): void {
    this.rejections.delete(uid);
    if (next?.uid === uid) return;
    this.unannotatable.delete(uid);
    this.repairs.forget(uid);
  }

  settling(rule: Rule): boolean {
    return this.gates.settling(rule);
  }

  contested(rule: Rule, child: Entry): string | undefined {
    return this.contests.objection(rule.policy, child);
  }

  refusesAnnotations({ uid }: Entry): boolean {
    return this.unannotatable.has(uid);
  }

  denial({ kind, namespace }: Entry): { gap: Gap; retryAt: number } | undefined {
    return this.denials.size > 0 ? this.denials.get(`${kind.id}/${namespace}`) : undefined;
  }

  deny({ kind, namespace }: Entry, message: string): void {
    this.denials.set(`${kind.id}/${namespace}`, {
      gap: { reason: 'Forbidden', message },
      retryAt: performance.now() + DENIAL_MS,
    });
  }

  allow({ kind, namespace }: Entry): void {
    if (this.denials.size > 0) this.denials.delete(`${kind.id}/${namespace}`);
  }
}
