/** The work on one kind in one namespace. A webhook, a quota or a missing permission usually affects a whole flow. */

/** The names that wait at one priority, in order of arrival, each with the time since which it has waited. */
export class Lane {
  readonly since = new Map<string, number>();
  /** A fresh iterator would step over every deleted slot, so one is kept. */
  private cursor = this.since.entries();

  take(): [string, number] | undefined {
    const item = this.cursor.next().value ?? (this.cursor = this.since.entries()).next().value;
    if (item) this.since.delete(item[0]);
    return item;
  }
}

/** An object that is being worked on, or that waits for a timer. */
export interface Active {
  readonly since: number;
  readonly started?: number;
  /** The priority with which it was added again while it ran. */
  again?: number;
  readonly timer?: NodeJS.Timeout;
}

/** Kubernetes aims to answer 99% of writes within this time. */
const PROMPT_MS = 1000;

export class Flow {
  /** By priority. An empty lane is removed. */
  readonly lanes = new Map<number, Lane>();
  readonly active = new Map<string, Active>();
  running = 0;
  retrying = 0;
  /** How many objects it has started, so that flows can take turns. */
  started = 0;
  /** Its last write failed, and took long to do so. */
  hangs = false;
  /** How many workers it may have. It starts with half, and earns the rest by writes that succeed promptly. */
  private window: number;

  constructor(
    readonly kindId: string,
    readonly namespace: string,
    private readonly concurrency: number,
  ) {
    this.window = Math.ceil(concurrency / 2);
  }

  get isEmpty(): boolean {
    return this.lanes.size === 0 && this.active.size === 0;
  }

  /** Retries are counted apart, so that one object that always hangs does not hold up new ones. */
  hasRoom(isRetry: boolean): boolean {
    const alike = isRetry ? this.retrying : this.running - this.retrying;
    return this.running < this.concurrency && alike < (this.hangs ? 1 : this.window);
  }

  noteResult(failed: boolean, tookMs: number): void {
    this.hangs = failed && tookMs >= PROMPT_MS;
    if (this.hangs) this.window = Math.ceil(this.concurrency / 2);
    else if (!failed && tookMs < PROMPT_MS) this.window = Math.min(this.concurrency, this.window + 1);
  }
}
