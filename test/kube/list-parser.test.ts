import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ListParser } from '../../src/kube/list-parser.ts';

function parse(text: string, sizes: readonly number[] = [text.length]) {
  const items: unknown[] = [];
  const parser = new ListParser((item) => items.push(item));
  for (let [at, i] = [0, 0]; at < text.length;) parser.write(text.slice(at, (at += sizes[i++ % sizes.length]!)));
  return { items, metadata: parser.end() };
}

const word = fc.string({ unit: fc.constantFrom('"', '\\', '{', '}', '[', ']', ',', '"items":[', 'é', '😀', '\n') });
const item = fc.record({
  metadata: fc.record({ name: word }),
  items: fc.array(fc.dictionary(word, word)),
  spec: fc.jsonValue(),
});

test('a list gives the same items as JSON.parse, however it is indented, ordered and cut into chunks', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
  const property = fc.property(fc.array(item), word, fc.nat(2), sizes, (items, token, indent, cuts) => {
    const metadata = { resourceVersion: '7', continue: token, items: [{}] };
    // The server puts the metadata last for custom resources, and first for the others.
    for (const list of [
      { kind: 'List', metadata, other: [{ a: [] }], items },
      { items, other: [{}], metadata },
    ]) {
      const text = JSON.stringify(list, undefined, indent);
      expect(parse(text, cuts)).toEqual({ items: JSON.parse(text).items, metadata });
    }
  });
  fc.assert(property, { seed: 12, numRuns: 200 });
});

test('an item is handed over before the rest of the list has arrived', () => {
  const items: unknown[] = [];
  new ListParser((one) => items.push(one)).write('{"items":[{"metadata":{"name":"a"}},{"meta');
  expect(items).toEqual([{ metadata: { name: 'a' } }]);
});

test('an empty list may have null for its items', () => {
  expect(parse('{"metadata":{"resourceVersion":"1"},"items":null}').items).toEqual([]);
});

test('a list that is cut off anywhere is never taken for a whole one', () => {
  const text = '{"metadata":{"resourceVersion":"1"},"items":[{"metadata":{"name":"a"}},{"metadata":{"name":"b"}}]}';
  for (let end = 0; end < text.length; end++) expect(() => parse(text.slice(0, end))).toThrow('not a list');
});

test.each([
  '<html>Sign in</html>',
  '{"kind":"Status","metadata":{}}',
  '{"metadata":{},"items":[{"data":hunter2}]}',
  '{"metadata":{},"items":[{}]}',
])('%s is refused, and is not quoted', (text) => {
  expect(() => parse(text)).toThrow(/^the server sent something that is not a list in JSON: [\w ]+\?$/);
});
