/** Reads Argo CD's API with the viewer's own session. Components that ask for the same path share its requests. */
import React from 'react';
import { messageOf } from '../../model/errors.ts';

/** Neither field is set until the first request has ended. */
export interface Answer<T> {
  readonly value?: T;
  readonly failure?: string;
}

/** The failure of a request that Argo CD answers with 401. */
export const LOGGED_OUT = 'not logged in';

/** Changes come in bursts, and one request serves a whole burst. */
const SETTLE_MS = 300;
const RETRY_MS = 15_000;
const TIMEOUT_MS = 60_000;
/** After a request, the next one waits this many times as long as it took, which spares the server of a large Application. */
const REST_FACTOR = 4;

export async function get<T>(path: string): Promise<Answer<T>> {
  try {
    // The path is relative, so it follows the page's <base> if Argo CD is served under a prefix.
    const response = await fetch(path, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (response.ok) return { value: (await response.json()) as T };
    if (response.status === 401) return { failure: LOGGED_OUT };
    const { message } = (await response.json().catch(() => ({}))) as { message?: string };
    return { failure: `HTTP ${response.status}${message ? `, ${message}` : ''}` };
  } catch (error) {
    return { failure: messageOf(error) };
  }
}

/** Reads an answer that takes several requests. It is given the last one, so that it can skip what has not changed. */
export type Load<T> = (earlier: T | undefined) => Promise<Answer<T>>;

/** One path. It has at most one reading under way, and one more due. */
class SharedRequest {
  answer: Answer<unknown> = {};
  readonly listeners = new Set<(answer: Answer<unknown>) => void>();
  private due = false;
  private running = false;
  private retry?: number;
  private load?: Load<unknown>;

  constructor(private readonly path: string) {}

  publish(answer: Answer<unknown>): void {
    this.answer = answer;
    for (const listener of this.listeners) listener(answer);
  }

  reload(load = this.load): void {
    this.load = load;
    this.due = true;
    if (!this.running) void this.run();
  }

  private async run(): Promise<void> {
    const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
    this.running = true;
    clearTimeout(this.retry);
    while (this.due) {
      await pause('value' in this.answer ? SETTLE_MS : 0);
      if (this.listeners.size === 0) break;
      this.due = false;
      const started = performance.now();
      this.publish(await (this.load?.(this.answer.value) ?? get(this.path)));
      await pause(Math.min(RETRY_MS, REST_FACTOR * (performance.now() - started)));
    }
    this.running = false;
    if (this.answer.failure && this.listeners.size > 0) this.retry = setTimeout(() => this.reload(), RETRY_MS);
  }
}

const REQUESTS = new Map<string, SharedRequest>();
const PENDING: Answer<unknown> = {};

/** The latest answer for the path. It is read again whenever `revision` changes. Without a path, nothing is read. */
export function useAnswer<T>(path: string | undefined, revision?: string, load?: Load<T>): Answer<T> {
  const [, redraw] = React.useState<unknown>();
  React.useEffect(() => {
    if (!path) return undefined;
    const request = REQUESTS.get(path) ?? new SharedRequest(path);
    REQUESTS.set(path, request);
    request.listeners.add(redraw);
    return () => {
      request.listeners.delete(redraw);
      if (request.listeners.size === 0) REQUESTS.delete(path);
    };
  }, [path]);
  React.useEffect(() => {
    // Without a revision the answer never changes, so one request serves every component.
    const request = path ? REQUESTS.get(path) : undefined;
    if (revision !== undefined || request?.listeners.size === 1) request?.reload(load as Load<unknown> | undefined);
  }, [path, revision]);
  return ((path && REQUESTS.get(path)?.answer) || PENDING) as Answer<T>;
}

export function readAgain(path: string): void {
  REQUESTS.get(path)?.reload();
}

/** Hands a value that the page already has to the components that read its path. */
export function shareAnswer(path: string, value: unknown): void {
  const request = REQUESTS.get(path);
  if (request && request.answer.value !== value) request.publish({ value });
}
