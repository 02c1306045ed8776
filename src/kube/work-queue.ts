/** A queue that holds each key once, never runs a key twice at once, and retries each failed key with its own back-off. */
import PQueue from 'p-queue';
import { backoffMs } from './backoff.ts';

/** The highest goes first, as in p-queue. */
export const Priority = { Resync: 0, Change: 1, UrgentResync: 2, UrgentChange: 3 } as const;

/** Undefined if the work on a key is done. Asking to be called again is not a failure; a handler throws for that. */
export type Requeue = { readonly afterMs: number } | undefined;

export interface QueueOptions {
  readonly concurrency: number;
  /** @param since When the key was first added, by `performance.now()`. Retries keep it. */
  readonly handle: (key: string, since: number) => Promise<Requeue>;
  readonly observe?: {
    added(): void;
    retried(key: string, error: unknown): void;
    worked(waitedMs: number, workedMs: number): void;
  };
}

/**
 * The waiting keys of one priority, in order of arrival. A task in p-queue costs ten times what a key in a Map does, so
 * a backlog waits here, and p-queue holds only one waiting task for each lane.
 */
class Lane {
  readonly since = new Map<string, number>();
  hasTask = false;
  /** A fresh iterator would step over every deleted slot, so one is kept. */
  private cursor = this.since.entries();

  take(): [string, number] | undefined {
    if (this.since.size === 0) return undefined;
    const item = this.cursor.next().value ?? (this.cursor = this.since.entries()).next().value;
    if (item) this.since.delete(item[0]);
    return item;
  }
}

export class WorkQueue {
  private readonly workers: PQueue;
  private readonly lanes = Object.values(Priority).map(() => new Lane());
  private readonly running = new Map<string, { started: number; again?: number }>();
  private readonly delayed = new Map<string, { timer: NodeJS.Timeout; since: number }>();
  private readonly failures = new Map<string, number>();
  private stopped = false;

  constructor(private readonly options: QueueOptions) {
    this.workers = new PQueue({ concurrency: options.concurrency });
  }

  get depth(): number {
    return this.lanes.reduce((sum, lane) => sum + lane.since.size, 0);
  }

  /** How long each key under way has been running. */
  get runningMs(): number[] {
    return [...this.running.values()].map(({ started }) => performance.now() - started);
  }

  /** Adding a key ends its back-off, but keeps its count of failures. */
  add(key: string, priority: number, since = Math.floor(performance.now())): void {
    const running = this.running.get(key);
    if (running) running.again = Math.max(priority, running.again ?? priority);
    if (running || this.stopped) return;
    const present = this.lanes.findIndex((lane) => lane.since.has(key));
    if (present >= priority) return;
    const earlier = this.lanes[present]?.since.get(key) ?? this.delayed.get(key)?.since;
    this.lanes[present]?.since.delete(key);
    clearTimeout(this.delayed.get(key)?.timer);
    this.delayed.delete(key);
    this.lanes[priority]?.since.set(key, earlier ?? since);
    if (present < 0) this.options.observe?.added();
    this.addTask(priority);
  }

  /** Drops what waits, and resolves when what runs has ended. */
  async stop(): Promise<void> {
    this.stopped = true;
    for (const { timer } of this.delayed.values()) clearTimeout(timer);
    this.workers.clear();
    await this.workers.onIdle();
  }

  private addTask(priority: number): void {
    const lane = this.lanes[priority];
    if (!lane || lane.hasTask || lane.since.size === 0) return;
    lane.hasTask = true;
    void this.workers.add(() => this.runNext(lane, priority), { priority });
  }

  private async runNext(lane: Lane, priority: number): Promise<void> {
    lane.hasTask = false;
    const item = lane.take();
    if (!item) return;
    const [key, since] = item;
    const started = performance.now();
    this.running.set(key, { started });
    this.addTask(priority);
    let delayMs: number | undefined;
    try {
      // This lets the caller of `add` finish first.
      await Promise.resolve();
      delayMs = (await this.options.handle(key, since))?.afterMs;
      if (delayMs === undefined) this.failures.delete(key);
    } catch (error) {
      delayMs = this.backOff(key, error);
    }
    this.options.observe?.worked(started - since, performance.now() - started);
    const again = this.running.get(key)?.again;
    this.running.delete(key);
    if (again !== undefined) this.add(key, again, delayMs === undefined ? undefined : since);
    else if (delayMs !== undefined && !this.stopped)
      this.delayed.set(key, { since, timer: setTimeout(() => this.add(key, priority), delayMs) });
  }

  private backOff(key: string, error: unknown): number {
    const failures = (this.failures.get(key) ?? 0) + 1;
    this.failures.set(key, failures);
    this.options.observe?.retried(key, error);
    return backoffMs(failures, 20, 30_000);
  }
}
