import { expect, test } from '@jest/globals';
import { anyText, flag, everyItem, recordOf, filledText } from '../../src/argocd/readers.ts';

const read = recordOf({
  name: filledText,
  prune: flag,
  options: everyItem(anyText),
  sync: recordOf({ status: filledText }),
});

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
