/** Sends one patch, and learns from the server's answer. */
import { sleep } from '../kube/backoff.ts';
import type { Target } from '../kube/client.ts';
import { ApiError, hasCode, LossyWrite, retryAfterMs } from '../kube/errors.ts';
import type { MetadataPatch } from '../link/patch.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { LINK_RECORD } from '../model/keys.ts';
import type { KubeObject } from '../model/object.ts';
import type { Context } from './context.ts';
import { NotLeading } from '../kube/leader-election.ts';
import { DENIAL_MS } from './state.ts';
import { Later } from '../kube/work-queue.ts';

export interface Write {
  readonly patch: MetadataPatch;
  readonly policy: string | undefined;
  readonly manager: string;
  readonly addsOwner: boolean;
  readonly parentUid?: string;
}

/** Protection is renewed however often it is stripped, but never in a tight loop. */
const WRITES_A_SECOND = 4;

/** A mutating webhook can drop what was sent, and the answer is still 200. */
function tookEffect({ ownerReferences, annotations = {} }: MetadataPatch, { metadata }: KubeObject): boolean {
  const uids = (references: readonly { uid: string }[] | null | undefined): string =>
    (references ?? [])
      .map(({ uid }) => uid)
      .sort()
      .join();
  if (ownerReferences !== undefined && uids(ownerReferences) !== uids(metadata.ownerReferences)) return false;
  return Object.entries(annotations).every(([key, value]) => (metadata.annotations?.[key] ?? null) === value);
}

/** As on a Role or a binding, where changing anything but ownerReferences takes the right to escalate. */
function refusedAnnotations(error: unknown, { annotations }: MetadataPatch): boolean {
  if (error instanceof LossyWrite) return false;
  const adds = annotations && Object.entries(annotations).some(([key, value]) => value !== null && key !== LINK_RECORD);
  return (
    adds === true && hasCode(error, 400, 403, 422) && !error.lacksPermission && !/metadata\.uid/.test(error.message)
  );
}

export class Writer {
  private recent = { until: 0, writes: new Map<string, number>() };

  constructor(private readonly context: Context) {}

  /** While RBAC refuses a kind, one object at a time finds out whether it still does. */
  awaitPermission(entry: CachedObject): void {
    const waitMs = (this.context.memory.denial(entry)?.retryAt ?? 0) - performance.now();
    if (waitMs > 0) throw new Later(waitMs + Math.random() * DENIAL_MS);
  }

  async read(target: Target): Promise<KubeObject | undefined> {
    try {
      return await this.context.client.get(target, { metadataOnly: true, signal: this.context.leaderElector.signal });
    } catch (error) {
      await sleep(retryAfterMs(error), this.context.leaderElector.signal);
      throw error;
    }
  }

  /** False if there is nothing more to do for now. Throws to be retried. */
  async send(entry: CachedObject, write: Write): Promise<boolean> {
    const { client, leaderElector, expectations, driftDetector, memory } = this.context;
    const { patch, policy, parentUid } = write;
    this.pace(entry);
    const sent = expectations.add(entry, write.addsOwner);
    let answer: KubeObject;
    try {
      answer = await client.patchMetadata(entry, patch, write.manager, leaderElector.guard());
    } catch (error) {
      if (hasCode(error, 404, 409)) sent.conflictedAt = performance.now();
      else expectations.settle(entry);
      return this.failed(entry, write, error);
    }
    this.count(policy, 'success');
    memory.allow(entry);
    if (tookEffect(patch, answer)) return true;
    expectations.settle(entry);
    if (policy !== undefined)
      driftDetector.add(entry, {
        policy,
        parentUid,
        recreated: false,
        at: performance.now(),
        by: 'an admission plugin',
      });
    throw new Error('the API server accepted the patch, but did not store all of it');
  }

  private pace({ uid }: CachedObject): void {
    const now = performance.now();
    if (now > this.recent.until) this.recent = { until: now + 1000, writes: new Map() };
    const writes = this.recent.writes.get(uid) ?? 0;
    if (writes >= WRITES_A_SECOND) throw new Later(this.recent.until - now);
    this.recent.writes.set(uid, writes + 1);
  }

  private async failed(entry: CachedObject, { patch, policy }: Write, error: unknown): Promise<false> {
    const { memory, evaluator, leaderElector } = this.context;
    if (error instanceof NotLeading || !leaderElector.leading) return false;
    this.count(policy, hasCode(error, 404, 409) ? 'conflict' : hasCode(error, 403) ? 'forbidden' : 'error');
    if (hasCode(error, 404, 409)) throw new Later(10);
    if (refusedAnnotations(error, patch) && !memory.unannotatable.has(entry.uid)) {
      memory.unannotatable.add(entry.uid);
      throw new Later(0);
    }
    if (error instanceof ApiError && error.lacksPermission) {
      // Without the object's name, so that the policy's status does not change with each attempt.
      memory.deny(entry, error.message.replace(/^(\S+) "[^"]*" is forbidden/, '$1 is forbidden'));
      evaluator.evaluate(entry);
      throw new Later(DENIAL_MS);
    }
    if (hasCode(error, 400, 403, 422)) {
      memory.rejections.set(entry.uid, { reason: 'Forbidden', message: error.message });
      evaluator.evaluate(entry);
    }
    // The worker stays taken, so that a server under load sees fewer writes from the whole queue.
    await sleep(retryAfterMs(error), leaderElector.signal);
    throw error;
  }

  private count(policy: string | undefined, result: string): void {
    this.context.metrics.writes.inc({ policy: policy ?? '', result });
  }
}
