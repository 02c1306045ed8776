import { describe, expect, test } from '@jest/globals';
import { withShard } from '../../src/controller/status/status.ts';
import { Contests } from '../../src/link/contests.ts';
import { Gates } from '../../src/link/gates.ts';
import { policy, rule } from '../support/objects.ts';
import { BY_LABEL, CATALOG, DB, policyState } from '../support/decisions.ts';

const [MINUTE, HOUR] = [60_000, 3_600_000];

describe('a rule with requires', () => {
  const compiled = (kind = 'Secret') =>
    policyState(policy('p', DB, [rule('ConfigMap', BY_LABEL, { requires: { kinds: [kind] } })])).policy!;
  const gated = compiled();
  const settlingAfter = (gates: Gates, ...moments: [boolean, number][]) =>
    moments.map(
      ([met, minute]) => (gates.observe(gated.rules[0]!, met, minute * MINUTE), gates.settling(gated.rules[0]!)),
    );

  test('is switched on at once the first time, and again only after five steady minutes', () => {
    const moments: [boolean, number][] = [
      [false, 0],
      [true, 1],
      [false, 2],
      [true, 3],
      [false, 7],
      [true, 8],
      [true, 12.9],
      [true, 13],
    ];
    expect(settlingAfter(new Gates(), ...moments)).toEqual([false, false, true, true, true, true, true, false]);
  });

  test('keeps waiting across a restart, but not across a change of its condition', () => {
    const [before, after] = [new Gates(), new Gates()];
    settlingAfter(before, [true, 0], [false, 1], [true, 2]);
    after.restore('p', before.report(gated));
    expect(after.settling(compiled('Pod').rules[0]!)).toBe(false);
    expect(settlingAfter(after, [true, 6], [true, 7])).toEqual([true, false]);
  });
});

describe('a link that someone else removes', () => {
  const child = (name: string): any => ({ kind: CATALOG.find('ConfigMap'), namespace: 'a', name });

  test('is given up at the third time in 24 hours, and stays so until the policy changes', () => {
    const contests = new Contests();
    expect([0, 20, 25, 26].map((hour) => contests.strike('p', 1, child('c'), 'stripped', hour * HOUR))).toEqual([
      'none',
      'none',
      'none',
      'child',
    ]);
    const status = contests.report('p', 1000 * HOUR);
    const objectionAt = (generation: number) => {
      const restarted = new Contests();
      restarted.restore('p', generation, status);
      return restarted.objection('p', child('c'));
    };
    expect([objectionAt(1), objectionAt(2)]).toEqual(['stripped', undefined]);
  });

  test('on thousands of children is given up for the whole kind, and leaves the status small', () => {
    const contests = new Contests();
    for (let round = 0; round < 3; round++) {
      for (let i = 0; i < 2000 && !contests.objection('p', child(`c${i}`)); i++)
        contests.strike('p', 1, child(`c${i}`), 'stripped', round);
    }
    expect(contests.objection('p', child('new'))).toBe('stripped');
    expect(contests.report('p', 3).map(({ child }) => child)).toEqual(['ConfigMap/*']);
  });

  test.each([1, 2])('is noticed when thousands of others have been undone %i times, and then saved', (times) => {
    const contests = new Contests();
    for (let i = 0; i < 1000 * times; i++) contests.strike('p', 1, child(`c${i % 1000}`), 'stripped', 0);
    expect([1, 2, 3].map((now) => contests.strike('p', 1, child('victim'), 'replaced', now)).at(-1)).toBe('child');
    const [status, restarted] = [contests.report('p', 4), new Contests()];
    restarted.restore('p', 1, status);
    expect([status.length, restarted.objection('p', child('victim'))]).toEqual([500, 'replaced']);
  });

  test('is tried again once for each new value of the annotation, whenever the controller restarts', () => {
    const annotated = (value?: string) => ({
      name: 'p',
      annotations: value ? { 'kinship.dev/retry-contested': value } : undefined,
    });
    const contests = new Contests();
    contests.applyRetry(annotated('1'));
    for (const now of [1, 2, 3]) contests.strike('p', 1, child('c'), 'stripped', now);
    const objectionWith = (value?: string) => {
      const restarted = new Contests();
      restarted.restore('p', 1, contests.report('p', 4));
      restarted.applyRetry(annotated(value));
      return restarted.objection('p', child('c'));
    };
    expect(['1', undefined, '2'].map(objectionWith)).toEqual(['stripped', 'stripped', undefined]);
  });
});

test("a shard's report goes when newer shards have taken over all its namespaces", () => {
  const shard = (...namespaces: string[]) => ({ namespaces, reason: 'Ready', message: '' });
  const half = withShard([shard('a', 'b')], ['a'], shard('a'));
  expect(half).toEqual([shard('a', 'b'), shard('a')]);
  expect(withShard(half, ['b'], shard('b'))).toEqual([shard('a'), shard('b')]);
});
