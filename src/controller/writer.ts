/** Sends one patch, and records what the server's answer shows: a conflict, a missing permission or a rejection. */
import { sleep } from '../kube/backoff.ts';
import type { Target } from '../kube/client.ts';
import { ApiError, hasCode, LossyWrite, retryAfterMs } from '../kube/errors.ts';
import type { MetadataPatch } from '../link/patch.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { LINK_RECORD } from '../model/keys.ts';
import type { KubeObject, OwnerReference } from '../model/object.ts';
import type { Evaluator } from '../evaluator/evaluator.ts';
import { NotLeading, type LeaderElector } from '../kube/leader-election.ts';
import type { MetadataPatcher } from '../kube/metadata-patch.ts';
import type { Requeue } from '../kube/work-queue.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import type { DriftDetector } from './drift.ts';
import type { Expectations } from './expectations.ts';
import { DENIAL_MS, type ControllerState } from './state.ts';

export interface Write {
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
    readonly patcher: MetadataPatcher,
    readonly leader: LeaderElector,
    private readonly evaluator: Evaluator,
    readonly expectations: Expectations,
    private readonly drifts: DriftDetector,
    private readonly state: ControllerState,
    private readonly metrics: Metrics,
  ) {}

  /** When to come back, if the object must not be written yet. */
  delayFor(entry: CachedObject): Requeue {
    // A second write against the same resourceVersion could only conflict.
    if (this.expectations.get(entry.uid)) return { afterMs: 200 };
    // While RBAC refuses a kind, one object at a time finds out whether it still does.
    const waitMs = (this.state.denial(entry)?.retryAt ?? 0) - performance.now();
    return waitMs > 0 ? { afterMs: waitMs + Math.random() * DENIAL_MS } : undefined;
  }

  async read(target: Target): Promise<KubeObject | undefined> {
    try {
      return await this.patcher.client.get(target, { metadataOnly: true, signal: this.leader.signal });
    } catch (error) {
      await sleep(retryAfterMs(error), this.leader.signal);
      throw error;
    }
  }

  /** Throws if the write failed and should be retried after a back-off. */
  async send(entry: CachedObject, write: Write): Promise<'written' | Requeue> {
    const { patcher, leader, expectations, drifts, state } = this;
    const { patch, policy, parentUid } = write;
    const delay = this.pace(entry);
    if (delay) return delay;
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
      if (!state.refusals.has(entry.uid) && addsAnnotations(patch)) state.refusals.forget(entry.uid);
      return 'written';
    }
    this.count(policy, 'undone');
    expectations.settle(entry);
    const drift = { parentUid, recreated: false, at: performance.now(), by: 'an admission plugin' };
    if (policy !== undefined) drifts.add(entry, { policy, ...drift });
    throw new Error('the API server accepted the patch, but did not store all of it: a mutating webhook may undo it');
  }

  private pace({ uid }: CachedObject): Requeue {
    const now = performance.now();
    if (now > this.recent.until) this.recent = { until: now + 1000, writes: new Map() };
    const writes = this.recent.writes.get(uid) ?? 0;
    if (writes >= WRITES_A_SECOND) return { afterMs: this.recent.until - now };
    this.recent.writes.set(uid, writes + 1);
    return undefined;
  }

  private async failed(entry: CachedObject, { patch, policy }: Write, error: unknown): Promise<Requeue> {
    const { state, evaluator, leader } = this;
    if (error instanceof NotLeading || !leader.leading) return undefined;
    this.count(policy, hasCode(error, 404, 409) ? 'conflict' : hasCode(error, 403) ? 'forbidden' : 'error');
    if (hasCode(error, 404, 409)) return { afterMs: 10, conflict: error.message };
    if (refusedAnnotations(error, patch) && !state.refusals.has(entry.uid)) {
      state.refusals.add(entry);
      return { afterMs: 0 };
    }
    if (error instanceof ApiError && error.lacksPermission) {
      // The object's name is left out, so that the policy's status does not change with each attempt.
      state.deny(entry, error.message.replace(/^(\S+) "[^"]*" is forbidden/, '$1 is forbidden'));
      evaluator.evaluate(entry);
      return { afterMs: DENIAL_MS };
    }
    if (hasCode(error, 400, 403, 422)) {
      state.rejections.set(entry.uid, { reason: 'Forbidden', message: error.message });
      evaluator.evaluate(entry);
    }
    // Sleeping keeps the worker busy, so that an overloaded server gets fewer writes from the whole queue.
    await sleep(retryAfterMs(error), leader.signal);
    throw error;
  }

  private count(policy: string | undefined, result: string): void {
    this.metrics.writes.inc({ policy: policy ?? '', result });
  }
}
