/** Records Events about what a person should look at. There is one for each policy and reason, updated in place. */
import { randomBytes } from 'node:crypto';
import { pathOf, type Client } from '../../kube/client.ts';
import { ApiError, hasCode } from '../../kube/errors.ts';
import { messageOf } from '../../model/errors.ts';
import { EVENTS_NAMESPACE, MANAGER } from '../../model/keys.ts';
import { EVENT, POLICY } from '../../model/kind.ts';
import type { Reason } from '../../model/reason.ts';
import type { Report } from '../../policy/schema/status.ts';
import { countByReason, type ChildCounter } from '../../evaluator/counts.ts';
import type { Logger } from '../../telemetry/logger.ts';
import type { Metrics } from '../../telemetry/metrics.ts';
import type { LeaderElector } from '../../kube/leader-election.ts';
import { ownReport, type PolicyObject, type Shard } from '../../cache/policies.ts';
import { describeLosses, type LostLinks } from './edits.ts';
import { lastReadiness, type Readiness } from './status.ts';

/** These reasons need a person's attention. The others are ordinary states of a child, and are only counted. */
const NOTEWORTHY: readonly Reason[] = [
  'Ambiguous',
  'Cycle',
  'CrossNamespace',
  'GuardTaken',
  'StaleTrackingId',
  'Contested',
  'Forbidden',
  'ExpressionFailed',
];
const QUIET_MS = 30_000;
/** As many as client-go makes. */
const MOST_ATTEMPTS = 12;

interface Series {
  name?: string;
  count: number;
  /** The message that has not been sent yet. */
  message?: string;
  /** How often that message could not be sent. */
  failures: number;
}

/** Whether the API server has judged the Event itself, so that sending it again would change nothing. */
function isRejection(error: unknown): boolean {
  return error instanceof ApiError && error.code < 500 && !hasCode(error, 401, 408, 429);
}

export class EventRecorder {
  private readonly series = new Map<string, Series>();
  private readonly throttled = new Set<string>();

  constructor(
    private readonly client: Client,
    private readonly leaderElector: LeaderElector,
    private readonly metrics: Metrics,
    private readonly log: Logger,
    private readonly quietMs = QUIET_MS,
  ) {}

  /** Records an Event for whatever is worse than in the last status, so that a restart repeats nothing. */
  compare(
    policy: PolicyObject,
    shard: Pick<Shard, 'namespaces'>,
    { keptAnchors }: Report,
    readiness: Readiness,
    counters: readonly ChildCounter[],
  ): void {
    const before = ownReport(policy.status, shard);
    const ready = lastReadiness(policy.status, shard.namespaces);
    const hasChanged =
      ready?.reason !== readiness.reason ||
      (readiness.reason === 'Invalid' && ready.observedGeneration !== policy.metadata.generation);
    if (hasChanged && ['Invalid', 'Forbidden', 'WriteFailed'].includes(readiness.reason))
      this.warn(policy, readiness.reason, readiness.message);
    if (keptAnchors && keptAnchors.count > (before.keptAnchors?.count ?? 0)) {
      const named = keptAnchors.children.slice(0, 3);
      const more = keptAnchors.count > named.length ? ` and ${keptAnchors.count - named.length} more` : '';
      const what =
        'a rule is switched off by its requires or unless, but an ownerReference to Namespace kube-system stays on';
      this.warn(policy, 'AnchorsKept', `${what} ${named.join(', ')}${more}. \`kinship plan\` lists them all`);
    }
    const counts = countByReason(counters);
    for (const reason of NOTEWORTHY.filter((one) => one !== readiness.reason)) {
      const count = counts[reason] ?? 0;
      const example = counters.find((counter) => counter.reason === reason)?.example;
      if (count <= (before.counts?.[reason] ?? 0) || !example) continue;
      this.warn(policy, reason, `${example.name}${count > 1 ? ` and ${count - 1} more` : ''}: ${example.message}`);
    }
  }

  linksWithdrawn(policy: PolicyObject, { losses, added }: { losses: LostLinks[]; added: number }): void {
    this.metrics.linksWithdrawn.inc({ policy: policy.metadata.name }, added);
    this.warn(policy, 'LinksWithdrawn', describeLosses(policy.metadata.generation, losses));
  }

  warn(policy: PolicyObject, reason: string, message: string): void {
    const key = `${policy.metadata.uid ?? policy.metadata.name}/${reason}`;
    const series = this.series.get(key) ?? { count: 0, failures: 0 };
    this.series.set(key, Object.assign(series, { count: series.count + 1, message, failures: 0 }));
    if (!this.throttled.has(key)) this.emit(key, series, policy, reason);
  }

  private emit(key: string, series: Series, policy: PolicyObject, reason: string): void {
    const { message } = series;
    if (message === undefined) return void this.throttled.delete(key);
    series.message = undefined;
    this.throttled.add(key);
    const fields = { policy: policy.metadata.name, reason };
    if (series.failures === 0) this.log.warn(message, fields);
    const failed = (error: unknown): void => {
      // A newer message takes this one's place.
      if (series.message !== undefined) return;
      if (isRejection(error) || ++series.failures === MOST_ATTEMPTS)
        this.log.warn('cannot record an Event, and will not try again', { ...fields, error: messageOf(error) });
      else series.message = message;
    };
    // The quiet time begins when the request has ended, so that a failure is known by then however long it took.
    void this.send(series, policy, reason, message.slice(0, 1000))
      .catch(failed)
      .then(() => setTimeout(() => this.emit(key, series, policy, reason), this.quietMs).unref());
  }

  private async send(series: Series, { metadata }: PolicyObject, reason: string, message: string): Promise<void> {
    const call = this.leaderElector.guard();
    const now = new Date().toISOString().replace(/\.\d+/, '');
    const update = { message, count: series.count, lastTimestamp: now };
    try {
      const patch = { ...call, method: 'PATCH', contentType: 'application/merge-patch+json', body: update } as const;
      if (series.name)
        return await this.client.transport.json({ ...patch, path: pathOf(EVENT, EVENTS_NAMESPACE, series.name) });
    } catch (error) {
      // A 404 means that the Event has expired, and a new one is created.
      if (!hasCode(error, 404)) throw error;
    }
    series.name = `${metadata.name}.${randomBytes(8).toString('hex')}`;
    const involvedObject = { apiVersion: POLICY.apiVersion, kind: POLICY.kind, name: metadata.name, uid: metadata.uid };
    const fixed = { involvedObject, reason, type: 'Warning', firstTimestamp: now, source: { component: MANAGER } };
    const body = { ...update, ...fixed, metadata: { name: series.name } };
    await this.client.transport.json({ ...call, method: 'POST', path: pathOf(EVENT, EVENTS_NAMESPACE), body });
  }
}
