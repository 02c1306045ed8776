import { expect, test } from '@jest/globals';
import { firstMissing, keepsFields, passesUnchanged, type Schema } from '../../src/kube/schema-fit.ts';

const fields = (properties: Record<string, Schema>): Schema => ({ properties });
const OPEN = { 'x-kubernetes-preserve-unknown-fields': true };
const [A, AB] = [fields({ a: {} }), fields({ a: {}, b: {} })];

test.each<[string, Schema, Schema, boolean, boolean]>([
  ['the same fields', A, fields({ a: {} }), true, true],
  ['a further field', A, AB, true, true],
  ['a missing field', AB, A, false, false],
  ['a field missing in the items of a list', { items: AB }, { items: A }, false, false],
  ['a field missing in the values of a map', { additionalProperties: AB }, { additionalProperties: A }, false, false],
  ['a map in place of named fields', AB, { additionalProperties: {} }, true, true],
  ['named fields in place of a map', { additionalProperties: {} }, AB, false, false],
  ['a schema that keeps unknown fields', fields({ list: { items: AB } }), OPEN, true, true],
  ['a schema that no longer keeps unknown fields', OPEN, AB, false, false],
  ['a known field below one that was open', OPEN, { ...OPEN, properties: { spec: A } }, false, false],
  ['a field named like a method of Object', fields({ constructor: {} }), A, false, false],
  ['a new default', A, fields({ a: { default: 1 } }), false, true],
  ['a new field with a default', A, fields({ a: {}, b: { default: false } }), false, true],
  ['the same default', fields({ a: { default: [1] } }), fields({ a: { default: [1] } }), true, true],
  ['a field that may no longer be null', fields({ a: { nullable: true } }), A, false, true],
])('going to %s', (_what, from, to, unchanged, kept) => {
  expect([passesUnchanged(from, to), keepsFields(from, to)]).toEqual([unchanged, kept]);
});

test.each([
  [{ a: 1 }, { a: 1, b: 2 }, undefined],
  [{ a: [{ b: 1 }, { b: null }] }, { a: [{ b: 1 }, {}] }, '.a[1].b'],
  [{ a: {} }, {}, '.a'],
  [{ a: [] }, { a: {} }, '.a'],
])('the first value of %j that %j lacks is %s', (part, whole, path) => {
  expect(firstMissing(part, whole)).toBe(path);
});
