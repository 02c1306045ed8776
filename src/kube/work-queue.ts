/** Dedupes keys, never runs one key twice at once, and retries each failed key after a back-off of its own. */
import PQueue from 'p-queue';
import { backoffMs } from './backoff.ts';

export interface QueueOptions {
  readonly concurrency: number;
  /** @param since When the key was first added, by `performance.now()`. Retries keep it. */
  readonly handle: (key: string, since: number) => Promise<void>;
  readonly observe?: {
    added(): void;
    retried(key: string, error: unknown): void;
    worked(waitedMs: number, workedMs: number): void;
  };
}

/** Thrown by a handler to be called again in a while. It is no failure. */
export class Later extends Error {
  constructor(readonly ms: number) {
    super('later');
  }
}

export const PRIORITIES = 4;

/** Keys in order of arrival. A fresh iterator would step over every deleted slot, so one is kept. */
class Lane {
  readonly since = new Map<string, number>();
  private cursor = this.since.entries();

  take(): [string, number] | undefined {
    if (this.since.size === 0) return undefined;
    const item = this.cursor.next().value ?? (this.cursor = this.since.entries()).next().value;
    if (item) this.since.delete(item[0]);
    return item;
  }
}

export class WorkQueue {
  /** A task in p-queue costs ten times what a key in a lane does, so it is handed only as many as it can start. */
  private readonly workers: PQueue;
  /** The most urgent first. */
  private readonly lanes = Array.from({ length: PRIORITIES }, () => new Lane());
  private readonly running = new Map<string, { started: number; again?: number }>();
  private readonly resting = new Map<string, { timer: NodeJS.Timeout; since: number }>();
  private readonly failures = new Map<string, number>();
  private stopped = false;

  constructor(private readonly options: QueueOptions) {
    this.workers = new PQueue({ concurrency: options.concurrency });
    this.workers.on('next', () => this.feed());
  }

  get depth(): number {
    return this.lanes.reduce((sum, lane) => sum + lane.since.size, 0);
  }

  /** How long each key under way has been running. */
  get runningMs(): number[] {
    return [...this.running.values()].map(({ started }) => performance.now() - started);
  }

  /** Priority 0 goes first. News of a key ends its back-off, but not its count of failures. */
  add(key: string, priority: number, since = Math.floor(performance.now())): void {
    const running = this.running.get(key);
    if (running) running.again = Math.min(priority, running.again ?? priority);
    if (running || this.stopped) return;
    const present = this.lanes.findIndex((lane) => lane.since.has(key));
    if (present >= 0 && present <= priority) return;
    const earlier = this.lanes[present]?.since.get(key) ?? this.resting.get(key)?.since;
    this.lanes[present]?.since.delete(key);
    clearTimeout(this.resting.get(key)?.timer);
    this.resting.delete(key);
    this.lanes[priority]?.since.set(key, earlier ?? since);
    if (present < 0) this.options.observe?.added();
    this.feed();
  }

  /** Drops what waits, and resolves when what runs has ended. */
  async stop(): Promise<void> {
    this.stopped = true;
    for (const { timer } of this.resting.values()) clearTimeout(timer);
    await this.workers.onIdle();
  }

  private feed(): void {
    for (const [priority, lane] of this.lanes.entries()) {
      while (!this.stopped && this.running.size < this.options.concurrency) {
        const item = lane.take();
        if (!item) break;
        this.running.set(item[0], { started: performance.now() });
        void this.workers.add(() => this.run(...item, priority));
      }
    }
  }

  private async run(key: string, since: number, priority: number): Promise<void> {
    const started = performance.now();
    let restMs: number | undefined;
    try {
      // Whoever added the key finishes first.
      await Promise.resolve();
      await this.options.handle(key, since);
      this.failures.delete(key);
    } catch (error) {
      restMs = error instanceof Later ? error.ms : this.backOff(key, error);
    }
    this.options.observe?.worked(started - since, performance.now() - started);
    const again = this.running.get(key)?.again;
    this.running.delete(key);
    if (again !== undefined) this.add(key, again, restMs === undefined ? undefined : since);
    else if (restMs !== undefined && !this.stopped)
      this.resting.set(key, { since, timer: setTimeout(() => this.add(key, priority), restMs) });
  }

  private backOff(key: string, error: unknown): number {
    const failures = (this.failures.get(key) ?? 0) + 1;
    this.failures.set(key, failures);
    this.options.observe?.retried(key, error);
    return backoffMs(failures, 20, 30_000);
  }
}
