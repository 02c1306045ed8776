import { expect, test } from '@jest/globals';
import { Edits, lossesOf } from '../../src/controller/status/edits.ts';
import { withAdvice } from '../../src/controller/status/readiness.ts';
import { statusFor } from '../../src/controller/status/status.ts';

type Counts = Record<string, number>;

test.each<[string, Counts, Counts, number, object[]]>([
  ['a typo', { a: 9 }, {}, 9, [{ rule: 'a', ended: 9, of: 9 }]],
  ['a rename', { a: 9 }, { b: 9 }, 0, []],
  ['half of the links', { a: 10 }, { a: 5 }, 5, []],
  ['links that move to another rule', { a: 9, b: 1 }, { b: 9 }, 1, []],
  ['a small rule removed beside a rename', { a: 90, b: 3 }, { c: 91 }, 3, [{ rule: 'b', ended: 3, of: 3 }]],
  ['a rename beside a small loss', { a: 4, b: 100 }, { c: 4, b: 90 }, 10, []],
  ['a status without counts by rule', {}, { a: 1 }, 4, [{ ended: 4, of: 5 }]],
])('what an edit has cost: %s', (_, before, kept, ended, losses) => {
  const rules = Object.entries(before).map(([name, linked]) => ({ name, linked, children: linked }));
  expect(lossesOf(rules, new Map(Object.entries(kept)), ended)).toEqual(losses);
});

test.each([
  ['secrets is forbidden: User "k" cannot patch resource "secrets"', /^\. `kinship generate rbac`/],
  ['admission webhook "a.example.com" denied the request: no', /^\. That webhook needs an exception/],
  ['Internal error occurred: failed calling webhook "a.example.com": timeout', /^\. Repair that admission webhook/],
  ['etcdserver: request timed out', /^$/],
])('the advice fits the cause: %s', (message, advice) => {
  expect(withAdvice([message]).replace(message, '')).toMatch(advice);
});

test.each([
  [3, 'True'],
  [4, 'False'],
])('shards that release 0.1 reported at generation 3 make generation %i Ready=%s', (generation, state) => {
  const ready = { reason: 'Ready', message: 'watching its kinds' } as const;
  const shards = ['a', 'b'].map((name) => ({ ...ready, namespaces: [name], counts: { Linked: 2 } }));
  const policy = { metadata: { name: 'p', generation }, status: { observedGeneration: 3, shards } };
  const status = statusFor(policy, { counts: { Linked: 2 } }, ready, ['a'], new Date());
  expect(status).toMatchObject({ counts: { Linked: 4 }, conditions: [{ status: state }] });
});

test('a link that waits for its parent to be listed is counted when it ends', () => {
  const status = { observedGeneration: 1, rules: [{ name: 'maps', children: 1, linked: 1 }] };
  const object = { metadata: { name: 'p', generation: 2 }, status };
  const managed = { policy: 'p', parent: { name: 'one' } };
  const child = { uid: 'u', managed };
  const edits = new Edits({ namespaces: undefined });
  edits.align([{ object, mine: true }] as never, true);
  edits.note({ child, results: [], desired: managed } as never);
  expect(edits.takeLosses(object)).toBeUndefined();
  edits.note({ child, results: [], desired: {}, patch: {} } as never);
  expect(edits.takeLosses(object)).toEqual({ losses: [{ rule: 'maps', ended: 1, of: 1 }], added: 1 });
});
