import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { Priority, WorkQueue } from '../../src/kube/work-queue.ts';

beforeEach(() => void jest.useFakeTimers({ doNotFake: ['queueMicrotask'] }));
afterEach(() => void jest.useRealTimers());

/** Each call takes 10 ms of virtual time. */
function queueOf(concurrency: number, outcome: (key: string) => any = () => undefined) {
  const calls: { key: string; at: number }[] = [];
  const start = Date.now();
  const queue = new WorkQueue({
    concurrency,
    handle: async (key) => {
      calls.push({ key, at: Date.now() - start });
      await new Promise((resolve) => setTimeout(resolve, 10));
      return outcome(key);
    },
  });
  return { queue, calls, keys: () => calls.map(({ key }) => key).join('') };
}

test('a key that waits is not added twice, and urgent keys go first', async () => {
  const { queue, keys } = queueOf(1);
  for (const key of 'abcbdc') queue.add(key, Priority.Resync);
  queue.add('e', Priority.UrgentResync);
  queue.add('d', Priority.UrgentChange);
  queue.add('e', Priority.Resync);
  expect(queue.depth).toBe(4);
  await jest.advanceTimersByTimeAsync(100);
  expect(keys()).toBe('adebc');
});

test('a key that is added while it runs is run again, after and not beside', async () => {
  const { queue, calls } = queueOf(4);
  queue.add('a', Priority.UrgentChange);
  await jest.advanceTimersByTimeAsync(5);
  queue.add('a', Priority.UrgentChange);
  queue.add('a', Priority.UrgentChange);
  await jest.advanceTimersByTimeAsync(100);
  expect(calls.map(({ at }) => at)).toEqual([0, 10]);
});

test('a failing key backs off up to a ceiling, and holds up no other', async () => {
  const { queue, calls } = queueOf(1, (key) => {
    if (key === 'a') throw new Error('no');
  });
  for (const key of 'abc') queue.add(key, Priority.UrgentChange);
  await jest.advanceTimersByTimeAsync(300_000);
  expect(calls.slice(0, 3)).toEqual([
    { key: 'a', at: 0 },
    { key: 'b', at: 10 },
    { key: 'c', at: 20 },
  ]);
  const pauses = calls.slice(3).map(({ at }, i, retries) => at - (retries[i - 1]?.at ?? 0));
  expect(pauses[6]).toBeGreaterThan(pauses[2]!);
  expect(pauses.at(-1)).toBeGreaterThanOrEqual(15_000);
  expect(Math.max(...pauses)).toBeLessThanOrEqual(30_010);
});

test('a key that is requeued comes back when it asked, and not after a stop', async () => {
  const { queue, calls } = queueOf(1, () => ({ afterMs: 90 }));
  queue.add('a', Priority.UrgentChange);
  await jest.advanceTimersByTimeAsync(250);
  await queue.stop();
  await jest.advanceTimersByTimeAsync(1000);
  expect(calls.map(({ at }) => at)).toEqual([0, 100, 200]);
});
