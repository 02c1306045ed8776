import { expect, test } from '@jest/globals';
import { eventually, sleep } from './wait.ts';

test.each([undefined, null, false, 0, ''])('eventually keeps waiting while a check returns %p', async (missing) => {
  const results = [missing, missing, 'found'];
  expect(await eventually(() => results.shift())).toBe('found');
});

test('eventually waits until a block of assertions passes', async () => {
  let calls = 0;
  await eventually(async () => {
    await sleep(1);
    expect(++calls).toBe(3);
  });
  expect(calls).toBe(3);
});

test('an assertion made elsewhere in the meantime does not end the wait', async () => {
  const waiting = eventually(() => sleep(20), 'a value', 0);
  expect(waiting).toBeInstanceOf(Promise);
  await expect(waiting).rejects.toThrow('returned undefined and asserted nothing');
});
