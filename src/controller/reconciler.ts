/** Decides again about one object, confirms what the cache cannot know, runs the last check, and sends one patch. */
import type { CacheReader } from '../cache/reader.ts';
import { needsWrite, type Evaluation } from '../evaluator/evaluation.ts';
import type { Evaluator } from '../evaluator/evaluator.ts';
import type { Requeue } from '../kube/work-queue.ts';
import type { HealthDecision } from '../link/decide-health.ts';
import type { Decision } from '../link/decide.ts';
import { dangerOf } from '../link/last-check.ts';
import { applicationAwaiting } from '../link/lent-id.ts';
import type { CachedObject, ObjectKey } from '../model/cached-object.ts';
import type { Contention } from './contention.ts';
import type { Drift } from './drift.ts';
import type { Confirmed, Preflight } from './preflight.ts';
import type { WriteOutcome, Writer } from './writer.ts';

export class Reconciler {
  constructor(
    private readonly cache: CacheReader,
    private readonly evaluator: Evaluator,
    private readonly preflight: Preflight,
    private readonly contention: Contention,
    private readonly writer: Writer,
  ) {}

  /** @param since When the key was first queued, by `performance.now()`. */
  async reconcile({ kindId, namespace, name }: ObjectKey, since: number, mayWrite: () => boolean): Promise<Requeue> {
    const confirmed: Confirmed = new Set();
    // Anything may change during an await, so the child is decided again after each. The write follows without one.
    for (;;) {
      const entry = mayWrite() ? this.cache.store.get(kindId, namespace, name) : undefined;
      const evaluation = entry && this.evaluator.current(entry);
      if (!evaluation || !needsWrite(evaluation)) return undefined;
      const { decision, health } = evaluation;
      const preparation = this.writer.delayFor(entry) ?? this.prepare(evaluation, confirmed, since);
      if (preparation) {
        const requeue = await preparation;
        if (requeue) return requeue;
        continue;
      }
      this.runLastCheck(entry, evaluation, confirmed);
      if (!decision.patch) return health && this.writeHealth(decision.child, health);
      return this.requeueAfter(await this.writer.writeLink(decision, decision.patch, since), decision.child);
    }
  }

  /** Starts the next step that must come before the write. Undefined if there is none left. */
  private prepare(evaluation: Evaluation, confirmed: Confirmed, since: number): Promise<Requeue> | Requeue {
    const { decision } = evaluation;
    const drift = this.contention.driftRepairedBy(decision);
    const step = this.preflight.nextStep(evaluation, drift !== undefined, confirmed, since);
    if (step) return step;
    if (drift) return this.recordDrift(decision, drift);
    return decision.patch && this.preflight.mayCloseCycle(decision) ? { afterMs: 10 } : undefined;
  }

  private async recordDrift(decision: Decision, drift: Drift): Promise<Requeue> {
    const givenUp = this.contention.strike(decision, drift);
    if (givenUp === 'kind') this.evaluator.resync();
    await this.contention.save(drift.policy, decision.child, givenUp);
    return undefined;
  }

  /** Throws if the write is unsafe, so that the policy's status names the cause as for any write that keeps failing. */
  private runLastCheck(entry: CachedObject, { decision, health }: Evaluation, confirmed: Confirmed): void {
    const { cache, preflight } = this;
    const { child, results, policy } = decision;
    const patch = decision.patch ?? health?.patch;
    const danger =
      patch &&
      dangerOf(child, patch, {
        instanceLabels: cache.instanceLabels,
        isLiving: (reference) => preflight.isLiving(reference, child, confirmed),
        hasManifest: applicationAwaiting(child, child.managed, cache) !== undefined,
        deleteLinkWanted: results[0]?.rule.deletes,
      });
    if (!danger) return;
    this.writer.reportUnsafe(entry, policy, danger);
    throw new Error(`Kinship refuses its own patch, because ${danger}. Please report this as a bug`);
  }

  private async writeHealth(parent: CachedObject, decision: HealthDecision): Promise<Requeue> {
    const { patch, policies, holders } = decision;
    const isMissing = holders.length === 0;
    const waitMs = isMissing ? this.contention.repairWaitMs(parent) : 0;
    if (waitMs > 0) return { afterMs: waitMs };
    if (!patch) return undefined;
    const outcome = await this.writer.writeHealth(parent, decision, patch);
    if (outcome.type === 'written' && isMissing) this.contention.noteRepair(parent, policies[0]);
    return this.requeueAfter(outcome, parent);
  }

  /** A denied or rejected object is decided again, so that the counts in its policy's status show the cause. */
  private requeueAfter(outcome: WriteOutcome, entry: CachedObject): Promise<never> | Requeue {
    switch (outcome.type) {
      case 'written':
        return undefined;
      case 'postponed':
        return outcome.requeue;
      case 'denied':
        this.evaluator.evaluate(entry);
        return outcome.requeue;
      case 'rejected':
        this.evaluator.evaluate(entry);
        return this.fail(outcome.error);
      case 'failed':
        return this.fail(outcome.error);
    }
  }

  /** The work queue retries a reconcile that throws, after a back-off. */
  private async fail(error: unknown): Promise<never> {
    await this.writer.pauseAfter(error);
    throw error;
  }
}
