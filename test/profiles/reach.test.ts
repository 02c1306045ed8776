/** The two ways in which a profile reaches further than a policy: many groups, and children without a matcher. */
import { expect, test } from '@jest/globals';
import { findProfileFaults } from '../../src/read/files/diagnose.ts';
import { obj, type Fields } from '../support/objects.ts';
import { outcomesOf } from './fixture.ts';

const profile = (kinds: string[], rule: Fields) => ({
  apiVersion: 'kinship.dev/v1alpha1',
  kind: 'DeletionProfile',
  metadata: { name: 'example' },
  spec: { parent: { kinds }, rules: [{ name: 'rule', ...rule }] },
});

test.each([
  ['sql.example.com', true],
  ['example.com', false],
  ['sql.counterexample.com', false],
])('*.*.example.com and the group %s', async (group, selected) => {
  const objects = [obj(`${group}/v1`, 'Db', 'orders', 'shop'), profile(['*.*.example.com'], { outside: 'its tables' })];
  expect((await outcomesOf(objects, { delete: 'Db/orders' })).destroys).toBe(selected);
});

test("without match, when picks the children in the parent's namespace, and no other object is listed", async () => {
  const rule = { children: { kinds: ['ConfigMap'] }, when: 'child.data.of == parent.metadata.name' };
  const settings = (name: string, namespace: string, of: string) =>
    obj('v1', 'ConfigMap', name, namespace, {}, { data: { of } });
  const objects = [
    obj('example.com/v1', 'Db', 'orders', 'shop'),
    settings('own', 'shop', 'orders'),
    settings('of-another', 'shop', 'billing'),
    settings('elsewhere', 'blog', 'orders'),
    profile(['Db.example.com'], rule),
  ];
  const { rows, deleted } = await outcomesOf(objects, { delete: 'Db/orders' });
  expect([deleted, rows.length]).toEqual([['ConfigMap/own'], 2]);
});

test.each([
  [{}, 'children need match or when'],
  [{ when: 'parent.spec.wipe' }, 'must read child'],
])('a rule that would take every object is refused: %j', (more, message) => {
  const { faults } = findProfileFaults(profile(['Db.example.com'], { children: { kinds: ['Secret'] }, ...more }));
  expect(faults).toMatchObject([{ message: expect.stringContaining(message) }]);
});
