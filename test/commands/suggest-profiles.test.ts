/** `suggest --profiles` on saved objects, and what `impact` answers with its drafts. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { outcomesOf } from '../profiles/fixture.ts';
import { kinship, obj, ownedBy, tempFolder, type Fields, type Obj } from '../support/index.ts';

const folder = tempFolder();
afterAll(() => folder.remove());

let files = 0;
function save(text: string): string {
  const path = join(folder.path, `${files++}.yaml`);
  writeFileSync(path, text);
  return path;
}

async function suggest(objects: Obj[], ...flags: string[]) {
  const saved = save(JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }));
  const result = await kinship(['suggest', '--profiles', '--from', saved, ...flags]);
  return { ...result, drafts: [...parseAllDocuments(result.stdout)].map((one) => one.toJS() as Obj) };
}

const made = (apiVersion: string, kind: string, name: string, meta: Fields = {}, fields: Fields = {}): Obj =>
  obj(apiVersion, kind, name, 'shop', { uid: `${kind}-${name}`, ...meta }, fields);
const db = (name: string, meta?: Fields): Obj => made('example.com/v1', 'Db', name, meta);
const claim = (name: string, meta?: Fields): Obj => made('v1', 'PersistentVolumeClaim', name, meta);

test.concurrent('a draft is valid, says what to check, and counts as lost all that was Unknown', async () => {
  const objects = [
    db('orders', { finalizers: ['example.com/cleanup', 'foregroundDeletion'] }),
    db('billing'),
    claim('disk', { labels: { 'example.com/db': 'orders' } }),
    claim('other-disk', { labels: { 'example.com/db': 'billing' } }),
    made('v1', 'Service', 'primary', { labels: { 'example.com/db': 'orders' } }),
    // These two are too weakly tied for a link.
    claim('wal-orders-0'),
    made('v1', 'Secret', 'password', { annotations: { for: 'orders' } }),
    claim('unrelated'),
  ];
  const data = ['PersistentVolumeClaim/disk', 'PersistentVolumeClaim/wal-orders-0', 'Secret/password'];
  expect((await outcomesOf(objects, { delete: 'Db/orders' })).unknown).toEqual(data);

  const { stdout, drafts } = await suggest(objects);
  expect(stdout).toContain('# Check what the operator does for example.com/cleanup.');
  expect(stdout).toContain('#   PersistentVolumeClaim shop/disk -> Db shop/orders');
  expect(await kinship(['validate', save(stdout)])).toMatchObject({ code: 0 });
  expect(await outcomesOf([...objects, ...drafts], { delete: 'Db/orders' })).toMatchObject({
    deleted: [...data, 'Service/primary'],
    unknown: [],
    destroys: true,
  });
  expect((await suggest(objects, '--profile', save(stdout))).drafts).toEqual([]);
});

test.concurrent('data that no matcher finds makes the parent a loss of data', async () => {
  const parent = db('orders');
  const spec = { replicas: 1, volumeClaimTemplates: [{ metadata: { name: 'data' } }] };
  const objects = [parent, made('apps/v1', 'StatefulSet', 'x7', ownedBy(parent), { spec }), claim('data-x7-0')];
  expect((await outcomesOf(objects, { delete: 'Db/orders' })).unknown).toEqual(['PersistentVolumeClaim/data-x7-0']);

  const { stdout, drafts } = await suggest(objects);
  expect(stdout).toContain('#   PersistentVolumeClaim shop/data-x7-0 -> Db shop/orders');
  expect((await outcomesOf([...objects, ...drafts], { delete: 'Db/orders' })).destroys).toBe(true);
});

test.concurrent('a plain custom resource, and one with a shipped profile, get no draft', async () => {
  const scaled = made('keda.sh/v1alpha1', 'ScaledObject', 'web', { finalizers: ['finalizer.keda.sh'] });
  const { code, stderr, drafts } = await suggest([db('orders'), scaled, claim('web')], '-o', 'json');
  expect([code, drafts]).toEqual([0, [{ apiVersion: 'v1', kind: 'List', items: [] }]]);
  expect(stderr).toContain('Nothing to suggest');
});

test.concurrent('finalizers that a template left empty are none', async () => {
  const { code, drafts } = await suggest([db('orders', { finalizers: null }), claim('orders-0')]);
  expect([code, drafts.length]).toEqual([0, 1]);
});
