import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

/** Ends a wait at once, because what it waits for can no longer happen. */
export class GiveUp extends Error {}

/**
 * Polls until `check` neither throws nor returns `false` or `null`, and returns what it returned. So `check` may be a
 * predicate or a block of `expect`s. Mind that `undefined` counts as success: to wait for a value, use `waitFor`.
 */
export async function eventually<T>(check: () => T | Promise<T>, what = String(check), seconds = 60): Promise<T> {
  const deadline = performance.now() + seconds * 1000;
  for (let pause = 20; ; pause = Math.min(pause * 1.5, 250)) {
    let cause = '';
    try {
      const result = await check();
      if (result !== false && result !== null) return result;
    } catch (error) {
      if (error instanceof GiveUp) throw error;
      cause = `\n${(error as Error).message}`;
    }
    if (performance.now() > deadline) throw new Error(`Not within ${seconds} s: ${what}${cause}`);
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
