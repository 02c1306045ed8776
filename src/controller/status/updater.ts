/** Writes each policy's status and finalizer. No other part of the controller writes a policy. */
import PQueue from 'p-queue';
import { sleep } from '../../kube/backoff.ts';
import type { Client } from '../../kube/client.ts';
import { hasCode, retryAfterMs } from '../../kube/errors.ts';
import type { LeaderElector } from '../../kube/leader-election.ts';
import { messageOf } from '../../model/errors.ts';
import type { Logger } from '../../telemetry/logger.ts';
import { ownReport, type LivePolicy, type PolicyObject } from '../../cache/policies.ts';
import type { PolicyWatch } from '../policy-watch.ts';
import type { Edits } from './edits.ts';
import type { EventRecorder } from './events.ts';
import { hasFinalizer, setFinalizer, setStatus } from '../policy-writer.ts';
import type { Reporter } from './reporter.ts';
import { statusFor } from './status.ts';

/** Counts change with every link in a backlog, so a status is written at most this often. */
const INTERVAL_MS = 1000;

export class StatusUpdater {
  private timer: NodeJS.Timeout | undefined;
  private lastUpdate = -Infinity;
  /** A queue for each policy, so that its writes go one at a time. */
  private readonly queues = new Map<string, PQueue>();
  private readonly reporting = new Set<string>();
  /** By policy, the flush that has not begun yet. Whoever asks for another meanwhile shares it. */
  private readonly flushes = new Map<string, Promise<void>>();

  constructor(
    private readonly client: Client,
    private readonly leader: LeaderElector,
    private readonly policyWatch: PolicyWatch,
    private readonly reporter: Reporter,
    private readonly edits: Edits,
    private readonly events: EventRecorder,
    private readonly log: Logger,
  ) {}

  /** Schedules an update of every policy's status. */
  schedule(): void {
    this.timer ??= setTimeout(
      () => this.updateAll(),
      Math.max(20, this.lastUpdate + INTERVAL_MS - performance.now()),
    ).unref();
  }

  /** Whether the policy has its finalizer and lists the kind in its status, so that its links can always be withdrawn. */
  hasRecorded(name: string, kindId: string): boolean {
    const object = this.policyWatch.policies.get(name)?.object;
    if (!object || object.metadata.deletionTimestamp) return true;
    const { namespaces } = this.policyWatch.policies.shard;
    const report = ownReport(object.status, { namespaces });
    return (
      hasFinalizer(object) &&
      (!namespaces || report !== object.status) &&
      report.writtenKinds?.includes(kindId) === true
    );
  }

  /** Adds the finalizer and the kind. Await this before the policy's first write to a kind. */
  record(name: string, kindId: string): Promise<void> {
    return this.serially(name, (policy) =>
      this.hasRecorded(name, kindId) ? Promise.resolve() : this.write(policy, kindId),
    );
  }

  /** Writes the status at once, for state that must survive a restart. */
  flush(name: string): Promise<void> {
    const waiting = this.flushes.get(name);
    if (waiting) return waiting;
    const mustWait = Boolean(this.queues.get(name)?.pending);
    const flush = this.serially(
      name,
      (policy) => this.write(policy),
      () => this.flushes.delete(name),
    );
    if (mustWait) this.flushes.set(name, flush);
    return flush;
  }

  private updateAll(): void {
    this.timer = undefined;
    this.lastUpdate = performance.now();
    const { leader, policyWatch, reporter, log } = this;
    if (!leader.leading || !policyWatch.trusted || !reporter.configured) return;
    // A failure becomes persistent just by lasting, so it is checked again on a timer.
    if (reporter.backlog.hasFailures) this.schedule();
    for (const { mine, object } of policyWatch.policies.all) {
      const { name } = object.metadata;
      if (this.reporting.has(name) || (mine && !reporter.isSettled(name) && !policyWatch.uninstalling)) this.schedule();
      else if (mine) {
        this.reporting.add(name);
        void this.flush(name)
          .catch(async (error: unknown) => {
            if (!hasCode(error, 404, 409))
              log.warn('cannot write the status', { policy: name, error: messageOf(error) });
            await sleep(hasCode(error, 404, 409) ? 0 : retryAfterMs(error) || 2000, leader.signal);
            this.schedule();
          })
          .finally(() => this.reporting.delete(name));
      }
    }
  }

  private serially(name: string, act: (policy: LivePolicy) => Promise<void>, begin?: () => void): Promise<void> {
    const queue = this.queues.get(name) ?? new PQueue({ concurrency: 1 }).once('idle', () => this.queues.delete(name));
    this.queues.set(name, queue);
    return queue.add(async () => {
      begin?.();
      const policy = this.policyWatch.policies.get(name);
      if (policy?.mine) await act(policy);
    });
  }

  private async write(policy: LivePolicy, newKind?: string): Promise<void> {
    const { client, leader, policyWatch, events, reporter } = this;
    const { shard } = policyWatch.policies;
    const call = { ...leader.guard(), urgent: true };
    const report = reporter.reportOf(policy, newKind);
    reporter.advance(policy);
    const readiness = reporter.readiness(policy);
    const settled = reporter.isSettled(policy.object.metadata.name);
    let object: PolicyObject = policy.object;
    const { name, deletionTimestamp, generation } = object.metadata;
    const done = deletionTimestamp !== undefined && (policyWatch.uninstalling || report.writtenKinds?.length === 0);

    // This comes before the status, whose new counts would hide the edit from a controller that restarts.
    const losses = settled && this.edits.takeLosses(object);
    if (losses) events.linksWithdrawn(object, losses);
    if (!deletionTimestamp && (object.spec?.mode !== 'Audit' || report.writtenKinds?.length))
      object = await setFinalizer(client, object, true, call);
    const settledReadiness = settled ? readiness : undefined;
    const status = statusFor(object, done ? undefined : report, settledReadiness, shard.namespaces, new Date());
    if (done && (policyWatch.uninstalling || !status.writtenKinds))
      return void (await setFinalizer(client, object, false, call));
    // The round trip through JSON drops undefined fields, so that the comparison with the stored status is exact.
    const wanted = JSON.parse(JSON.stringify(status)) as typeof status;
    if (object.metadata.generation === generation) object = await setStatus(client, object, wanted, call);
    if (settled) events.compare(policy.object, shard, report, readiness, reporter.countersOf(name));
    if (object !== policy.object) policyWatch.accept(object);
  }
}
