/** Decides whether this process may write: always, or while it holds a Lease, with client-go's protocol and timings. */
import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import pRetry from 'p-retry';
import { Subject } from 'rxjs';
import { sleep, waitAtMost } from './backoff.ts';
import { pathOf, type CallOptions, type Client } from './client.ts';
import { hasCode, retryAfterMs } from './errors.ts';
import { messageOf } from '../model/errors.ts';
import { LEASE } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import type { Logger } from '../telemetry/logger.ts';

const DURATION_S = 15;
/** A leader stops this long after it sent its last successful renewal: five seconds before anyone else may start. */
const RENEW_DEADLINE_MS = 10_000;
/** From the start of one attempt to the start of the next, so that a slow answer does not delay the next renewal further. */
const RETRY_MS = 2000;
/** This leaves time for a second renewal if the first one's connection has frozen. */
const REQUEST_TIMEOUT_MS = RENEW_DEADLINE_MS / 2;
/** Stopping waits no longer than this for the server, or for credentials. */
const HAND_BACK_MS = 5000;

export interface LeaseName {
  readonly namespace: string;
  readonly name: string;
}

interface Lease extends KubeObject {
  readonly spec?: {
    readonly holderIdentity?: string;
    readonly leaseDurationSeconds?: number;
    readonly acquireTime?: string;
    readonly renewTime?: string;
    readonly leaseTransitions?: number;
  };
}

export class NotLeading extends Error {}

function microTime(): string {
  return new Date().toISOString().replace('Z', '000Z');
}

export class LeaderElector {
  readonly changes = new Subject<boolean>();
  private readonly identity = `${hostname()}_${randomUUID()}`;
  private readonly stopping = new AbortController();
  private term: AbortController | undefined;
  private validUntil = 0;
  private expiry: NodeJS.Timeout | undefined;
  /** Clocks differ, so another holder's Lease is timed from when this process saw it change. */
  private observed: { record: string; at: number } | undefined;
  /** The Lease as this process last wrote it. */
  private written: Lease | undefined;
  private campaign: Promise<void> | undefined;

  /** @param lease Without one, this process always leads. */
  constructor(
    private readonly client: Client,
    readonly lease: LeaseName | undefined,
    private readonly log: Logger,
  ) {}

  /** This reads the clock, because a paused process would run the expiry timer too late. */
  get leading(): boolean {
    return this.term !== undefined && performance.now() < this.validUntil;
  }

  /** Aborts when this term ends. */
  get signal(): AbortSignal {
    return this.term?.signal ?? AbortSignal.abort();
  }

  /** Request options that stop a write if this term as leader has ended. */
  guard(): CallOptions {
    const { signal } = this;
    const beforeSend = (): void => {
      if (signal.aborted || !this.leading) throw new NotLeading('this process is not the leader');
    };
    return { signal, beforeSend, failFast: true };
  }

  start(): void {
    if (this.lease) this.campaign = this.run(this.lease);
    else this.lead(Infinity);
  }

  /** Releases the Lease, so that a standby need not wait for it to expire. */
  async stop(): Promise<void> {
    this.stopping.abort();
    this.resign();
    if (this.lease) await waitAtMost(HAND_BACK_MS, this.handBack(this.lease));
  }

  private async handBack(lease: LeaseName): Promise<void> {
    await this.campaign;
    try {
      // A conflict means that the renewal that was just aborted reached the server all the same.
      await pRetry(() => this.release(lease), {
        retries: 1,
        minTimeout: 0,
        shouldRetry: ({ error }) => hasCode(error, 409),
      });
    } catch (error) {
      this.log.warn('cannot release the lease', { error: messageOf(error) });
    }
  }

  private async run(lease: LeaseName): Promise<void> {
    const { signal } = this.stopping;
    const options = { urgent: true, failFast: true, timeoutMs: REQUEST_TIMEOUT_MS, signal };
    while (!signal.aborted) {
      const began = performance.now();
      let pauseMs = 0;
      try {
        await this.acquireOrRenew(lease, options);
      } catch (error) {
        if (!signal.aborted && !hasCode(error, 409))
          this.log.warn('cannot read or write the lease', { ...lease, error: messageOf(error) });
        pauseMs = retryAfterMs(error);
      }
      const next = began + (this.leading ? RETRY_MS : RETRY_MS * (1 + Math.random() * 0.2));
      await sleep(Math.max(pauseMs, next - performance.now()), signal);
    }
  }

  private async acquireOrRenew(lease: LeaseName, options: CallOptions): Promise<void> {
    try {
      // A leader need not read the Lease first: its resourceVersion shows that nobody else has written it.
      if (this.leading) return await this.claim(lease, this.written, options);
    } catch (error) {
      if (!hasCode(error, 404, 409)) throw error;
    }
    const current = await this.client.get<Lease>({ kind: LEASE, ...lease }, options);
    this.observe(current);
    if (this.isTaken(current)) this.resign();
    else await this.claim(lease, current, options);
  }

  private async claim(lease: LeaseName, current: Lease | undefined, options: CallOptions): Promise<void> {
    const { holderIdentity, acquireTime, leaseTransitions } = current?.spec ?? {};
    const ours = holderIdentity === this.identity;
    const spec = {
      holderIdentity: this.identity,
      leaseDurationSeconds: DURATION_S,
      acquireTime: ours ? acquireTime : microTime(),
      renewTime: microTime(),
      leaseTransitions: current ? (leaseTransitions ?? 0) + (ours ? 0 : 1) : 0,
    };
    // No other process can see this write before it is sent, so the term is timed from here and not from the answer.
    const sent = performance.now();
    this.written = await this.save(lease, { metadata: lease, ...current, spec }, options);
    this.observe(this.written);
    if (!this.stopping.signal.aborted) this.lead(sent + RENEW_DEADLINE_MS);
  }

  /** A deletion counts as a change, because the holder may have renewed the Lease just before it. */
  private observe(current: Lease | undefined): void {
    if (!current && !this.observed) return;
    const record = JSON.stringify(current?.spec ?? null);
    if (this.observed?.record !== record) this.observed = { record, at: performance.now() };
  }

  /** Whether another process may still be writing. */
  private isTaken(current: Lease | undefined): boolean {
    const { holderIdentity, leaseDurationSeconds = DURATION_S } = current?.spec ?? {};
    if (!this.observed || performance.now() - this.observed.at >= leaseDurationSeconds * 1000) return false;
    // Deleting the Lease does not stop its holder.
    return current ? Boolean(holderIdentity) && holderIdentity !== this.identity : !this.leading;
  }

  private async release(lease: LeaseName): Promise<void> {
    const options = { urgent: true, failFast: true, timeoutMs: REQUEST_TIMEOUT_MS };
    const current = await this.client.get<Lease>({ kind: LEASE, ...lease }, options);
    if (current?.spec?.holderIdentity !== this.identity) return;
    const spec = { ...current.spec, holderIdentity: '', leaseDurationSeconds: 1, renewTime: microTime() };
    await this.save(lease, { ...current, spec }, options);
  }

  private async save({ namespace, name }: LeaseName, lease: Lease, options: CallOptions): Promise<Lease> {
    const exists = lease.metadata.resourceVersion !== undefined;
    const path = pathOf(LEASE, namespace, exists ? name : undefined);
    return this.client.transport.json({ ...options, method: exists ? 'PUT' : 'POST', path, body: lease });
  }

  private lead(until: number): void {
    if (!this.leading) this.resign();
    if (until <= performance.now()) return;
    this.validUntil = until;
    clearTimeout(this.expiry);
    if (until < Infinity) this.expiry = setTimeout(() => this.resign(), until - performance.now()).unref();
    if (this.term) return;
    this.term = new AbortController();
    setMaxListeners(0, this.term.signal);
    if (this.lease) this.log.info('leading', { ...this.lease, identity: this.identity });
    this.changes.next(true);
  }

  private resign(): void {
    if (!this.term) return;
    this.term.abort();
    this.term = undefined;
    if (!this.stopping.signal.aborted) this.log.warn('lost the lease; trying to acquire it again', { ...this.lease });
    this.changes.next(false);
  }
}
