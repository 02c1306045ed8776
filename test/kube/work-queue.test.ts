import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { Priority, WorkQueue } from '../../src/kube/work-queue.ts';
import type { ObjectKey } from '../../src/model/cached-object.ts';

beforeEach(() => {
  jest.useFakeTimers({ doNotFake: ['queueMicrotask'] });
  // Jest's setImmediate takes a millisecond of virtual time, and Node's takes none.
  jest.spyOn(globalThis, 'setImmediate').mockImplementation((run: any): any => queueMicrotask(run));
});
afterEach(() => void jest.restoreAllMocks().useRealTimers());

/** By default each call takes 10 ms of virtual time. */
function queueOf(
  concurrency: number,
  outcome: (key: string) => any = () => undefined,
  tookMs: (key: ObjectKey) => number = () => 10,
) {
  const calls: { key: string; at: number }[] = [];
  const start = Date.now();
  const queue = new WorkQueue({
    concurrency,
    handle: async (object) => {
      const key = object.name;
      calls.push({ key, at: Date.now() - start });
      await new Promise((resolve) => setTimeout(resolve, tookMs(object)));
      return outcome(key);
    },
  });
  const add = (name: string, priority: number, namespace = 'a', kindId = 'ConfigMap') =>
    queue.add({ kindId, namespace, name }, priority);
  return { queue, add, calls, keys: () => calls.map(({ key }) => key).join('') };
}

test('a key that waits is not added twice, and urgent keys go first', async () => {
  const { queue, add, keys } = queueOf(1);
  for (const key of 'abcbdc') add(key, Priority.Resync);
  add('e', Priority.UrgentResync);
  add('d', Priority.UrgentChange);
  add('e', Priority.Resync);
  expect(queue.depth).toBe(4);
  await jest.advanceTimersByTimeAsync(100);
  expect(keys()).toBe('adebc');
});

test('a key that is added while it runs is run again, after and not beside', async () => {
  const { add, calls } = queueOf(4);
  add('a', Priority.UrgentChange);
  await jest.advanceTimersByTimeAsync(5);
  add('a', Priority.UrgentChange);
  add('a', Priority.UrgentChange);
  await jest.advanceTimersByTimeAsync(100);
  expect(calls.map(({ at }) => at)).toEqual([0, 10]);
});

test('a failing key backs off up to a ceiling, and holds up no other', async () => {
  const { add, calls } = queueOf(1, (key) => {
    if (key === 'a') throw new Error('no');
  });
  for (const key of 'abc') add(key, Priority.UrgentChange);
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
  const { queue, add, calls } = queueOf(1, () => ({ afterMs: 90 }));
  add('a', Priority.UrgentChange);
  await jest.advanceTimersByTimeAsync(250);
  await queue.stop();
  await jest.advanceTimersByTimeAsync(1000);
  expect(calls.map(({ at }) => at)).toEqual([0, 100, 200]);
});

const failIfSick = (name: string) => {
  if (name.startsWith('sick')) throw new Error('the webhook timed out');
};
const hangIfSick = ({ name }: ObjectKey) => (name.startsWith('sick') ? 10_000 : 10);

test('a retry goes behind changes, and only an urgent one goes before a resync', async () => {
  const failing = new Set('ux');
  const { add, keys } = queueOf(
    1,
    (key) => {
      if (failing.delete(key)) throw new Error('no');
    },
    ({ name }) => (name === 'a' ? 100 : 1),
  );
  add('x', Priority.Change);
  add('u', Priority.UrgentChange);
  add('r', Priority.Resync);
  for (const key of 'ab') add(key, Priority.Change);
  await jest.advanceTimersByTimeAsync(1000);
  expect(keys()).toBe('xuaburx');
});

test.each<[string, (i: number) => [string, string], [string, string], number]>([
  ['one kind in one namespace', () => ['b', 'ConfigMap'], ['a', 'ConfigMap'], 0],
  ['a whole namespace', (i) => ['b', `Kind${i % 20}`], ['a', 'Kind0'], 0],
  ['a whole kind', (i) => [`ns${i % 20}`, 'ConfigMap'], ['ns0', 'Secret'], 0],
  ['five namespaces, once that is known,', (i) => [`ns${i % 5}`, 'ConfigMap'], ['a', 'ConfigMap'], 60_000],
])('while %s hangs, other objects start at once', async (_, sickPlace, place, learningMs) => {
  const { add, calls } = queueOf(8, failIfSick, hangIfSick);
  for (let i = 0; i < 200; i++) add(`sick${i}`, Priority.UrgentChange, ...sickPlace(i));
  await jest.advanceTimersByTimeAsync(learningMs);
  for (let i = 0; i < 20; i++) {
    add(`fine${i}`, Priority.Resync, ...place);
    await jest.advanceTimersByTimeAsync(1);
    expect(calls.map(({ key }) => key)).toContain(`fine${i}`);
    await jest.advanceTimersByTimeAsync(3333);
  }
});

test('a healthy backlog gets all its workers, and every object runs once', async () => {
  const { queue, add, calls } = queueOf(8);
  for (let i = 0; i < 400; i++) add(`c${i}`, Priority.Resync);
  await jest.advanceTimersByTimeAsync(105);
  expect(queue.runningMs).toHaveLength(8);
  for (let i = 0; i < 400; i++) add(`d${i}`, Priority.Resync, `ns${i % 7}`, `Kind${i % 3}`);
  await jest.advanceTimersByTimeAsync(2000);
  expect([calls.length, new Set(calls.map(({ key }) => key)).size, queue.depth]).toEqual([800, 800, 0]);
});
