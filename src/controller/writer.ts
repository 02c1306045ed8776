/** Sends one patch, records what the server's answer shows, and returns that as an outcome. */
import { sleep } from '../kube/backoff.ts';
import { ApiError, hasCode, LossyWrite, retryAfterMs } from '../kube/errors.ts';
import type { HealthDecision } from '../link/decide-health.ts';
import type { Decision } from '../link/decide.ts';
import { fieldManager, isEmpty, type MetadataPatch } from '../link/patch.ts';
import { nameOf, type CachedObject } from '../model/cached-object.ts';
import { LINK_RECORD } from '../model/keys.ts';
import type { KubeObject, OwnerReference } from '../model/object.ts';
import { NotLeading, type LeaderElector } from '../kube/leader-election.ts';
import type { MetadataPatcher } from '../kube/metadata-patch.ts';
import type { Requeue } from '../kube/work-queue.ts';
import type { Logger } from '../telemetry/logger.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import type { DriftDetector } from './drift.ts';
import { newOwner, type Expectations } from './expectations.ts';
import { DENIAL_MS, type ControllerState } from './state.ts';
import { endsLink } from '../evaluator/evaluation.ts';

export type WriteOutcome =
  | { readonly type: 'written' }
  /** The write was not sent, met a conflict, or is to be replaced by another. A former leader does not requeue. */
  | { readonly type: 'postponed'; readonly requeue: Requeue }
  /** RBAC refuses writes to the kind in that namespace. */
  | { readonly type: 'denied'; readonly requeue: Requeue }
  /** The write to this version of the object was rejected by the server, or would have lost fields. */
  | { readonly type: 'rejected'; readonly error: unknown }
  | { readonly type: 'failed'; readonly error: unknown };

interface Write {
  readonly patch: MetadataPatch;
  readonly policy: string | undefined;
  readonly manager: string;
  readonly addsOwner: boolean;
  readonly parentUid?: string;
}

/** Protection is written again however often it is removed, but at most this often for each object. */
const WRITES_A_SECOND = 4;

function areAllAmong(references: readonly OwnerReference[], others: readonly OwnerReference[]): boolean {
  return references.every(({ uid }) => others.some((other) => other.uid === uid));
}

/** A mutating webhook can drop what was sent, and the answer is still 200. */
function tookEffect({ ownerReferences, annotations = {} }: MetadataPatch, { metadata }: KubeObject): boolean {
  const [sent, stored] = [ownerReferences ?? [], metadata.ownerReferences ?? []];
  if (ownerReferences !== undefined && !(areAllAmong(sent, stored) && areAllAmong(stored, sent))) return false;
  return Object.entries(annotations).every(([key, value]) => (metadata.annotations?.[key] ?? null) === value);
}

function addsAnnotations({ annotations = {} }: MetadataPatch): boolean {
  return Object.entries(annotations).some(([key, value]) => value !== null && key !== LINK_RECORD);
}

/** A webhook may do this. So does the server on a Role or a binding, unless the writer has the right to escalate. */
function refusedAnnotations(error: unknown, patch: MetadataPatch): boolean {
  if (error instanceof LossyWrite || !addsAnnotations(patch)) return false;
  return hasCode(error, 400, 403, 422) && !error.lacksPermission && !/metadata\.uid/.test(error.message);
}

export class Writer {
  private recent = { until: 0, writes: new Map<string, number>() };

  constructor(
    private readonly patcher: MetadataPatcher,
    private readonly leader: LeaderElector,
    private readonly expectations: Expectations,
    private readonly drifts: DriftDetector,
    private readonly state: ControllerState,
    private readonly metrics: Metrics,
    private readonly log: Logger,
  ) {}

  /** When to come back, if the object must not be written yet. */
  delayFor(entry: CachedObject): Requeue {
    // A second write against the same resourceVersion could only conflict.
    if (this.expectations.get(entry.uid)) return { afterMs: 200 };
    // While RBAC refuses a kind, one object at a time finds out whether it still does.
    const waitMs = (this.state.denial(entry)?.retryAt ?? 0) - performance.now();
    return waitMs > 0 ? { afterMs: waitMs + Math.random() * DENIAL_MS } : undefined;
  }

  async writeLink(decision: Decision, patch: MetadataPatch, since: number): Promise<WriteOutcome> {
    const { child, desired, policy, results } = decision;
    const { log, metrics, drifts } = this;
    drifts.expect(decision);
    const result = results[0]?.rule.policy === policy ? results[0] : undefined;
    const withoutRule = endsLink(decision) || isEmpty(desired) ? 'link withdrawn' : 'protection updated';
    const { reason, rule, parent, message = withoutRule } = result ?? {};
    const [manager, addsOwner] = [fieldManager(policy, desired), newOwner(decision) !== undefined];
    const outcome = await this.send(child, { patch, policy, manager, addsOwner, parentUid: parent?.uid });
    if (outcome.type !== 'written') return outcome;
    if (reason === 'Linked' || reason === 'Protected')
      metrics.timeToLink.observe({ policy }, (performance.now() - since) / 1000);
    log.info(`${nameOf(child)}: ${message}`, { policy, rule: rule?.name, reason });
    return outcome;
  }

  async writeHealth(
    parent: CachedObject,
    { policies, holders, health }: HealthDecision,
    patch: MetadataPatch,
  ): Promise<WriteOutcome> {
    const policy = policies[0] ?? holders[0];
    const outcome = await this.send(parent, { patch, policy, manager: fieldManager(policy), addsOwner: false });
    if (outcome.type !== 'written') return outcome;
    const what = health ? `health is ${health.status}` : 'health verdict withdrawn';
    this.log.info(`${nameOf(parent)}: ${what}`, { policy, detail: health?.message });
    return outcome;
  }

  /** Logs and counts a write that the last check has refused, once for each version of the object. */
  reportUnsafe(entry: CachedObject, policy: string | undefined, danger: string): void {
    if (!this.state.failures.noteUnsafe(entry)) return;
    this.metrics.unsafeWritesRefused.inc({ policy: policy ?? '' });
    this.log.error(`Refused an unsafe write to ${nameOf(entry)}: ${danger}. Please report this as a bug`, { policy });
  }

  /** Sleeping keeps the worker busy, so that an overloaded server gets fewer writes from the whole queue. */
  pauseAfter(error: unknown): Promise<void> {
    return sleep(retryAfterMs(error), this.leader.signal);
  }

  private async send(entry: CachedObject, write: Write): Promise<WriteOutcome> {
    const { patcher, leader, expectations, drifts, state } = this;
    const { patch, policy, parentUid } = write;
    const delay = this.pace(entry);
    if (delay) return { type: 'postponed', requeue: delay };
    const sent = expectations.add(entry, write.addsOwner);
    let answer: KubeObject;
    try {
      answer = await patcher.patch(entry, patch, write.manager, leader.guard());
    } catch (error) {
      if (hasCode(error, 404, 409)) sent.conflictedAt = performance.now();
      else expectations.settle(entry);
      return this.failed(entry, write, error);
    }
    state.allow(entry);
    if (tookEffect(patch, answer)) {
      this.count(policy, 'success');
      if (addsAnnotations(patch)) state.failures.forgetExpiredRefusal(entry);
      return { type: 'written' };
    }
    this.count(policy, 'undone');
    expectations.settle(entry);
    const drift = { parentUid, recreated: false, at: performance.now(), by: 'an admission plugin' };
    if (policy !== undefined) drifts.add(entry, { policy, ...drift });
    const message = 'the API server accepted the patch, but did not store all of it: a mutating webhook may undo it';
    return { type: 'failed', error: new Error(message) };
  }

  private pace({ uid }: CachedObject): Requeue {
    const now = performance.now();
    if (now > this.recent.until) this.recent = { until: now + 1000, writes: new Map() };
    const writes = this.recent.writes.get(uid) ?? 0;
    if (writes >= WRITES_A_SECOND) return { afterMs: this.recent.until - now };
    this.recent.writes.set(uid, writes + 1);
    return undefined;
  }

  private failed(entry: CachedObject, { patch, policy }: Write, error: unknown): WriteOutcome {
    const { state, leader } = this;
    if (error instanceof NotLeading || !leader.leading) return { type: 'postponed', requeue: undefined };
    this.count(policy, hasCode(error, 404, 409) ? 'conflict' : hasCode(error, 403) ? 'forbidden' : 'error');
    if (hasCode(error, 404, 409)) return { type: 'postponed', requeue: { afterMs: 10, conflict: error.message } };
    if (refusedAnnotations(error, patch) && !state.failures.refusesAnnotations(entry)) {
      state.failures.noteRefusal(entry);
      return { type: 'postponed', requeue: { afterMs: 0 } };
    }
    if (error instanceof ApiError && error.lacksPermission) {
      // The object's name is left out, so that the policy's status does not change with each attempt.
      state.deny(entry, error.message.replace(/^(\S+) "[^"]*" is forbidden/, '$1 is forbidden'));
      return { type: 'denied', requeue: { afterMs: DENIAL_MS } };
    }
    if (!hasCode(error, 400, 403, 422)) return { type: 'failed', error };
    state.failures.noteRejection(entry, error.message);
    return { type: 'rejected', error };
  }

  private count(policy: string | undefined, result: string): void {
    this.metrics.writes.inc({ policy: policy ?? '', result });
  }
}
