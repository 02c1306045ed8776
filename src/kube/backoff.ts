import { setTimeout } from 'node:timers/promises';
import pRetry from 'p-retry';

/** Doubles with each failure, with jitter so that callers that failed together do not retry together. */
export function backoffMs(failures: number, firstMs: number, longestMs: number): number {
  return Math.min(longestMs, firstMs * 2 ** (failures - 1)) * (0.5 + Math.random() / 2);
}

/** Ends early, without an error, when the signal aborts. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => undefined);
}

export async function waitAtMost(ms: number, work: Promise<unknown>): Promise<void> {
  const done = new AbortController();
  await Promise.race([work, sleep(ms, done.signal)]).finally(() => done.abort());
}

/** Tries until an attempt succeeds or the signal aborts. The transport sees to Retry-After. */
export async function retryForever(
  attempt: () => Promise<void>,
  onError: (error: unknown, attemptNumber: number) => void,
  signal?: AbortSignal,
): Promise<void> {
  const reported = (attemptNumber: number): Promise<void> =>
    attempt().catch((cause: unknown) => {
      onError(cause, attemptNumber);
      // p-retry would give up on a TypeError, which a malformed token file can cause.
      throw new Error('the attempt failed', { cause });
    });
  const options = { retries: Infinity, minTimeout: 100, maxTimeout: 15_000, randomize: true, unref: true, signal };
  await pRetry(reported, options).catch(() => undefined);
}
