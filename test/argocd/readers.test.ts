import { expect, test } from '@jest/globals';
import { anyText, flag, listOf, recordOf, text } from '../../src/argocd/readers.ts';

const read = recordOf({ name: text, prune: flag, options: listOf(anyText), sync: recordOf({ status: text }) });

test('a reader keeps the fields that it knows', () => {
  const known = { name: 'shop', prune: false, options: ['', 'Prune=false'], sync: { status: 'Synced' } };
  expect(read({ ...known, other: 1 })).toEqual(known);
});

test.each([
  { name: '' },
  { name: 1 },
  { prune: 'true' },
  { options: 'a' },
  { options: ['a', 1] },
  { sync: null },
  { sync: [] },
])('a reader takes %j as absent', (value) => expect(read(value)).toEqual({}));
