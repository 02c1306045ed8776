/** What a DeletionProfile can say, and what holds with none. shipped.test.ts has the real operators. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { configMap, kinship, obj, profile, projectPath, pvc, tempFolder } from '../support/index.ts';
import { outcomesOf } from './fixture.ts';

const folder = tempFolder();
afterAll(() => folder.remove());

const DB = 'Db.example.com';
const db = (meta = {}, spec = {}) => obj('example.com/v1', 'Db', 'orders', 'shop', meta, { spec });
const disk = (name = 'disk', meta: any = { labels: { db: 'orders' } }, namespace = 'shop') =>
  pvc(name, namespace, meta);
const disks = (fields = {}) => ({
  children: { kinds: ['PersistentVolumeClaim'] },
  match: [{ label: { key: 'db' } }],
  ...fields,
});
const DISK = 'PersistentVolumeClaim/disk';
const deleting = (...objects) => outcomesOf(objects, { delete: 'Db/orders' });
const rowOf = ({ rows }, name = 'disk') => rows.find(({ object }) => object.name === name);
const outcomeOf = (report) => rowOf(report)?.outcome ?? 'Kept';

describe('with no profile', () => {
  test('data that points to a custom resource is Unknown, and the line says how to settle it', async () => {
    const report = await deleting(
      db(),
      disk(),
      disk('data-orders-0', {}),
      disk('annotated', { annotations: { of: 'shop/orders' } }, 'elsewhere'),
      disk('data-reorders-0', {}),
      disk('of-a-namesake', undefined, 'elsewhere'),
      configMap('no-data', 'shop', { labels: { db: 'orders' } }),
    );
    expect(report.unknown).toEqual(
      ['annotated', 'data-orders-0', 'disk'].map((name) => `PersistentVolumeClaim/${name}`),
    );
    expect(rowOf(report).remedy).toMatch(/Db.example.com deletes in a DeletionProfile/);
    expect(report.own).toMatchObject({ outcome: 'Deleted', data: false });
  });

  test("the resource is Unknown with an operator's finalizer, and an empty profile settles both", async () => {
    const objects = [db({ finalizers: ['example.com/cleanup', 'foregroundDeletion'] }), disk()];
    expect((await deleting(...objects)).own).toMatchObject({
      outcome: 'Unknown',
      reason: expect.stringContaining('Its finalizer example.com/cleanup may delete more than Kinship can know.'),
    });
    expect(await deleting(...objects, profile('db', DB))).toMatchObject({ unknown: [], own: { outcome: 'Deleted' } });
  });

  test('a valid profile proves nothing beside an invalid one about the same kind', async () => {
    const invalid = profile('disks', DB, [disks({ when: '(' })]);
    expect((await deleting(db(), disk(), profile('db', DB), invalid)).unknown).toEqual([DISK]);
  });
});

describe('a switch', () => {
  const lookups = [{ name: 'settings', from: { kinds: ['ConfigMap'], selector: { matchLabels: { app: 'db' } } } }];
  const settings = (name, purge) => ({ ...configMap(name, 'ops', { labels: { app: 'db' } }), data: { purge } });
  const namespace = (labels) => obj('v1', 'Namespace', 'shop', undefined, { labels });
  const BY_LOOKUP = "lookups.?settings.?data.?purge.orValue('no') == 'yes'";
  const BY_NAMESPACE = "namespaceObject.?metadata.?labels.?purge.orValue('no') == 'yes'";

  test.each([
    ['on the parent', 'parent.spec.purge', [], 'Deleted'],
    ['on a field that is missing', 'parent.spec.other', [], 'Unknown'],
    ['on the child', "child.metadata.name != 'disk'", [], 'Kept'],
    ['on the Namespace', BY_NAMESPACE, [namespace({ purge: 'yes' })], 'Deleted'],
    ['on the Namespace, off', BY_NAMESPACE, [namespace({})], 'Kept'],
    ['on a Namespace that was not read, despite its default', BY_NAMESPACE, [], 'Unknown'],
    ['on a lookup', BY_LOOKUP, [settings('a', 'yes')], 'Deleted'],
    ['on a lookup, off', BY_LOOKUP, [settings('a', 'no'), settings('b', 'no')], 'Kept'],
    ['on lookups that disagree', BY_LOOKUP, [settings('a', 'no'), settings('b', 'yes')], 'Unknown'],
    ['on a lookup that was not read, despite its default', BY_LOOKUP, [], 'Unknown'],
  ])('%s', async (_, when, others, outcome) => {
    const switched = profile('db', DB, [disks({ when, switch: 'the-switch' })], { lookups });
    const report = await deleting(db({}, { purge: true }), disk(), switched, ...others);
    expect(outcomeOf(report)).toBe(outcome);
    expect(rowOf(report).reason.includes('the-switch')).toBe(outcome !== 'Deleted');
  });
});

describe('a rule', () => {
  test('can destroy something outside the cluster, which makes the parent data', async () => {
    const backups = profile('db', DB, [{ outside: 'its backups', when: 'parent.spec.purge' }]);
    expect((await deleting(db({}, { purge: true }), backups)).destroys).toBe(true);
    expect((await deleting(db({}, { purge: false }), backups)).destroys).toBe(false);
  });

  test('can empty a child that stays', async () => {
    const report = await deleting(db(), disk(), profile('db', DB, [disks({ action: 'Empty' })]));
    expect(rowOf(report)).toMatchObject({ outcome: 'Deleted', data: true, notes: ['The object itself stays.'] });
  });

  test('can take every instance of a kind', async () => {
    const others = ['a.example.com', 'b.example.com'].map((group) => obj(`${group}/v1`, 'Table', group, 'elsewhere'));
    const everything = profile('db', DB, [{ everyInstanceOf: "'*.' + parent.spec.group" }]);
    const { deleted } = await deleting(db({}, { group: 'a.example.com' }), everything, ...others);
    expect(deleted).toEqual(['Table/a.example.com']);
  });

  test('can be about an edit, and then says nothing of a deletion', async () => {
    const shrink = disks({ trigger: 'Edit', when: 'parent.spec.shards < oldParent.spec.shards' });
    const objects = [db({}, { shards: 2 }), disk(), profile('db', DB, [shrink])];
    const editing = async (shards) =>
      (await outcomesOf(objects, { edit: 'Db/orders', to: { spec: { shards } } })).deleted;
    expect([await editing(1), await editing(3), (await deleting(...objects)).deleted]).toEqual([[DISK], [], []]);
  });

  test('never keeps a child that another rule deletes', async () => {
    const rules = [disks({ when: 'false' }), disks()];
    for (const order of [rules, rules.toReversed()])
      expect((await deleting(db(), disk(), profile('db', DB, order))).deleted).toEqual([DISK]);
  });
});

describe('on the command line', () => {
  const save = (name, value) => {
    writeFileSync(join(folder.path, name), typeof value === 'string' ? value : JSON.stringify(value));
    return join(folder.path, name);
  };
  const ZALANDO = 'postgresql.acid.zalan.do';
  const live = (object) => ({ ...object, metadata: { uid: object.kind, resourceVersion: '1', ...object.metadata } });

  test.concurrent('a file replaces the profile in the cluster, and that replaces the shipped one', async () => {
    const labels = { application: 'spilo', 'cluster-name': 'orders', db: 'orders' };
    const objects = [obj('acid.zalan.do/v1', 'postgresql', 'orders', 'shop'), disk('disk', { labels })];
    const stored = profile('zalando-postgres', ZALANDO, [disks()]);
    const file = save('given.json', profile('zalando-postgres', ZALANDO));
    const invalid = profile('zalando-postgres', ZALANDO, [disks({ when: '(' })]);
    const ask = async (name, more, ...flags) => {
      const from = save(name, [...objects, ...more].map(live));
      const { stdout, stderr } = await kinship(['impact', 'postgresql/orders', '--from', from, '-o', 'json', ...flags]);
      return [
        /its operator will delete it/i.test(stdout),
        /no profile says/.test(stdout),
        /skipped profile/.test(stderr),
      ];
    };
    expect(await ask('a.json', [stored])).toEqual([true, false, false]);
    expect(await ask('b.json', [stored], '--profile', file)).toEqual([false, false, false]);
    expect(await ask('c.json', [invalid])).toEqual([false, true, true]);
  });

  test.concurrent("validate takes the manual's example, and names the place of each error", async () => {
    const [, example] = /```yaml\n(apiVersion: kinship[^]*?)```/.exec(
      readFileSync(projectPath('docs/impact.md'), 'utf8'),
    )!;
    expect(parse(example).kind).toBe('DeletionProfile');
    expect(await kinship(['validate', save('example.yaml', example)])).toMatchObject({ code: 0 });
    const broken = example
      .replace('parent.spec.shards <', 'object.spec.shards <')
      .replace('lookups.settings', 'lookups.other');
    const { code, stdout, stderr } = await kinship(['validate', save('broken.yaml', broken)]);
    expect(code).toBe(2);
    expect(stdout + stderr).toMatch(/broken.yaml:18:.*other[^]*broken.yaml:26:.*object/);
  });
});
