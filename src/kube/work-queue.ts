/**
 * A queue that holds each object once, never runs one twice at once, and retries each with its own back-off. No kind and
 * no namespace can take every worker, so a webhook that hangs for some objects does not hold up the others.
 */
import PQueue from 'p-queue';
import { keyOf, type ObjectKey } from '../model/cached-object.ts';
import { backoffMs } from './backoff.ts';
import { Flow, Lane } from './flow.ts';

/** The highest goes first. */
export const Priority = { Resync: 1, Change: 3, UrgentResync: 4, UrgentChange: 5 } as const;
/** A retry goes behind every object that has just changed. An urgent one does not wait for a whole resync. */
const [RETRY, URGENT_RETRY] = [0, 2];
const HIGHEST_FIRST = [5, 4, 3, 2, 1, 0];

/** Undefined if the work on an object is done. Asking to be called again is not a failure; a handler throws for that. */
export type Requeue =
  | {
      readonly afterMs: number;
      /** The server's answer, if it said that the object has changed or is gone. */
      readonly conflict?: string;
    }
  | undefined;

export interface QueueOptions {
  /** The most workers for one kind in one namespace. A kind or a namespace gets one more, and all together two more. */
  readonly concurrency: number;
  /** @param since When the object was first added, by `performance.now()`. Retries keep it. */
  readonly handle: (key: ObjectKey, since: number) => Promise<Requeue>;
  readonly observe?: {
    added(): void;
    retried(key: string, error: unknown): void;
    worked(waitedMs: number, workedMs: number): void;
  };
}

interface Job {
  readonly flow: Flow;
  readonly priority: number;
  readonly name: string;
  readonly since: number;
}

/** A flow starts this many objects before the next one's turn. Siblings that are written together share memory. */
const TURN = 32;

function isRetry(priority: number): boolean {
  return priority === RETRY || priority === URGENT_RETRY;
}

function retryPriority(priority: number): number {
  return priority >= Priority.UrgentResync || priority === URGENT_RETRY ? URGENT_RETRY : RETRY;
}

function addTo(counts: Map<string, number>, key: string, step: number): void {
  const count = (counts.get(key) ?? 0) + step;
  if (count === 0) counts.delete(key);
  else counts.set(key, count);
}

export class WorkQueue {
  /** The number of objects that wait for a worker. */
  depth = 0;
  /** A task in p-queue costs ten times what a name in a lane does, so it has one for each worker, not for each object. */
  private readonly workers: PQueue;
  private readonly flows = new Map<string, Flow>();
  /** By priority and then by kind, the flows that have objects waiting, in the order of their turns. */
  private readonly waiting = HIGHEST_FIRST.map(() => new Map<string, Set<Flow>>());
  private readonly runningByKind = new Map<string, number>();
  private readonly runningByNamespace = new Map<string, number>();
  private runningInHangingFlows = 0;
  private readonly failures = new Map<string, number>();
  private pause: Promise<void> | undefined;
  private stopped = false;

  constructor(private readonly options: QueueOptions) {
    this.workers = new PQueue({ concurrency: options.concurrency + 2 }).on('next', () => this.dispatch());
  }

  /** How long each object under way has been running. */
  get runningMs(): number[] {
    const busy = [...this.flows.values()].filter(({ running }) => running > 0);
    const starts = busy.flatMap(({ active }) => [...active.values()].flatMap(({ started }) => started ?? []));
    return starts.map((started) => performance.now() - started);
  }

  /** Adding an object ends its back-off, but keeps its count of failures. */
  add({ kindId, namespace, name }: ObjectKey, priority: number, since = Math.floor(performance.now())): void {
    if (this.stopped) return;
    const id = `${kindId}/${namespace}`;
    let flow = this.flows.get(id);
    if (!flow) this.flows.set(id, (flow = new Flow(kindId, namespace, this.options.concurrency)));
    const active = flow.active.get(name);
    if (active?.started !== undefined) return void (active.again = Math.max(priority, active.again ?? priority));
    let earlier: number | undefined;
    for (const [present, lane] of flow.lanes) {
      earlier = lane.since.get(name);
      if (earlier === undefined) continue;
      if (present >= priority) return;
      lane.since.delete(name);
      this.leftLane(flow, present);
      break;
    }
    clearTimeout(active?.timer);
    flow.active.delete(name);
    this.laneOf(flow, priority).since.set(name, earlier ?? active?.since ?? since);
    this.depth++;
    if (earlier === undefined) this.options.observe?.added();
    this.dispatch();
  }

  /** Drops what waits, and resolves when what runs has ended. */
  async stop(): Promise<void> {
    this.stopped = true;
    for (const { active } of this.flows.values()) for (const { timer } of active.values()) clearTimeout(timer);
    await this.workers.onIdle();
  }

  private laneOf(flow: Flow, priority: number): Lane {
    let lane = flow.lanes.get(priority);
    if (lane) return lane;
    flow.lanes.set(priority, (lane = new Lane()));
    const kinds = this.waiting[priority];
    kinds?.set(flow.kindId, (kinds.get(flow.kindId) ?? new Set<Flow>()).add(flow));
    return lane;
  }

  /** Call this when an object has been taken out of a lane. */
  private leftLane(flow: Flow, priority: number): void {
    this.depth--;
    if (flow.lanes.get(priority)?.since.size) return;
    flow.lanes.delete(priority);
    const flows = this.waiting[priority]?.get(flow.kindId);
    flows?.delete(flow);
    if (flows?.size === 0) this.waiting[priority]?.delete(flow.kindId);
  }

  private dispatch(): void {
    while (this.workers.pending < this.workers.concurrency) {
      const job = this.take();
      if (!job) return;
      void this.workers.add(() => this.work(job));
    }
  }

  /** Runs one object after another, for as long as there is one that may start. */
  private async work(first: Job): Promise<void> {
    for (let job: Job | undefined = first; job; job = this.take()) {
      await this.run(job);
      if (this.depth > 0) await this.afterAnswers();
    }
  }

  /** Writes take less CPU if those that are due start together, after every answer that has arrived has been read. */
  private afterAnswers(): Promise<void> {
    return (this.pause ??= new Promise((resolve) => {
      setImmediate(() => {
        this.pause = undefined;
        resolve();
        // A flow may have earned more workers than there are.
        queueMicrotask(() => this.dispatch());
      });
    }));
  }

  /** Undefined if no object may start now. */
  private take(): Job | undefined {
    if (this.stopped || this.depth === 0) return undefined;
    for (const priority of HIGHEST_FIRST) {
      const job = this.takeAt(priority);
      if (job) return job;
    }
    return undefined;
  }

  private takeAt(priority: number): Job | undefined {
    const kinds = this.waiting[priority];
    if (!kinds?.size) return undefined;
    for (const [kindId, flows] of kinds) {
      if ((this.runningByKind.get(kindId) ?? 0) > this.options.concurrency) continue;
      for (const flow of flows) {
        const item = this.mayStart(flow, priority) && flow.lanes.get(priority)?.take();
        if (!item) continue;
        if (++flow.started % TURN === 0) {
          flows.delete(flow);
          kinds.delete(kindId);
          kinds.set(kindId, flows.add(flow));
        }
        this.leftLane(flow, priority);
        return { flow, priority, name: item[0], since: item[1] };
      }
    }
    return undefined;
  }

  /** The flows that hang share half of the workers, however many they are. */
  private mayStart(flow: Flow, priority: number): boolean {
    const { concurrency } = this.options;
    if (flow.hangs && this.runningInHangingFlows >= concurrency / 2) return false;
    return flow.hasRoom(isRetry(priority)) && (this.runningByNamespace.get(flow.namespace) ?? 0) <= concurrency;
  }

  private async run({ flow, priority, name, since }: Job): Promise<void> {
    const { kindId, namespace, hangs } = flow;
    const key = { kindId, namespace, name };
    const occupy = (step: number): void => {
      flow.running += step;
      if (isRetry(priority)) flow.retrying += step;
      if (hangs) this.runningInHangingFlows += step;
      addTo(this.runningByKind, kindId, step);
      addTo(this.runningByNamespace, namespace, step);
    };
    const started = performance.now();
    flow.active.set(name, { since, started, again: undefined });
    occupy(1);
    let delayMs: number | undefined;
    let failed = false;
    try {
      // This lets the caller of `add` finish first.
      await Promise.resolve();
      delayMs = (await this.options.handle(key, since))?.afterMs;
      if (delayMs === undefined && this.failures.size > 0) this.failures.delete(keyOf(key));
    } catch (error) {
      failed = true;
      delayMs = this.backOff(keyOf(key), error);
    }
    const tookMs = performance.now() - started;
    occupy(-1);
    if (failed || delayMs === undefined) flow.noteResult(failed, tookMs);
    this.options.observe?.worked(started - since, tookMs);

    const again = flow.active.get(name)?.again;
    flow.active.delete(name);
    const next = failed ? retryPriority(priority) : priority;
    if (again !== undefined) this.add(key, again, delayMs === undefined ? undefined : since);
    else if (delayMs !== undefined && !this.stopped)
      flow.active.set(name, { since, timer: setTimeout(() => this.add(key, next), delayMs) });
    if (flow.isEmpty) this.flows.delete(`${kindId}/${namespace}`);
  }

  private backOff(key: string, error: unknown): number {
    const failures = (this.failures.get(key) ?? 0) + 1;
    this.failures.set(key, failures);
    this.options.observe?.retried(key, error);
    return backoffMs(failures, 20, 30_000);
  }
}
