import { AsyncLocalStorage } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

/** Ends a wait at once, because what it waits for can no longer happen. */
export class GiveUp extends Error {}

/** Kept for each call of a check, so that the assertions of a concurrent test are not taken for its own. */
const attempts = new AsyncLocalStorage<{ asserted: boolean }>();

/** Tells a surrounding `eventually` that its check asserts something. Every `expect` calls this. */
export function noteAssertion(): void {
  const attempt = attempts.getStore();
  if (attempt) attempt.asserted = true;
}

/**
 * Polls until `check` returns something truthy, or makes assertions that all pass, and returns what it returned. So
 * `check` may be a predicate, a read of a value that is still missing, or a block of `expect`s.
 */
export async function eventually<T>(check: () => T | Promise<T>, what = String(check), seconds = 60): Promise<T> {
  const deadline = performance.now() + seconds * 1000;
  for (let pause = 20; ; pause = Math.min(pause * 1.5, 250)) {
    let cause: string;
    try {
      const attempt = { asserted: false };
      const result = await attempts.run(attempt, check);
      if (result || (result === undefined && attempt.asserted)) {
        noteAssertion();
        return result;
      }
      cause = `The check returned ${String(result)}${result === undefined ? ' and asserted nothing' : ''}.`;
    } catch (error) {
      if (error instanceof GiveUp) throw error;
      cause = (error as Error).message;
    }
    if (performance.now() > deadline) throw new Error(`Not within ${seconds} s: ${what}\n${cause}`);
    await sleep(pause);
  }
}

/** Polls until `read` returns something truthy, and returns it. */
export function waitFor<T>(read: () => T | Promise<T>, what = String(read), seconds = 60): Promise<NonNullable<T>> {
  return eventually(async () => (await read()) || null, what, seconds) as Promise<NonNullable<T>>;
}

/** Time for a wrong write, or a wrong deletion, to happen. Prefer waiting for a later change to take effect. */
export function settle(seconds = 2): Promise<void> {
  return sleep(seconds * 1000);
}
