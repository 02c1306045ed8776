/** `doctor` and `suggest` on saved objects, with no cluster. */
import { expect, test } from '@jest/globals';
import { argoCd, fromGit, written } from '../infer/inventory.ts';
import { configMap, crd, obj, secret, type Fields } from '../support/index.ts';
import { findingsOf, onSaved } from './saved.ts';

const db = obj('example.com/v1', 'Db', 'one', 'a', { uid: 'db-uid' });
const ANCHOR = { apiVersion: 'v1', kind: 'Namespace', name: 'kube-system', uid: 'k' };
const LINK = { ownerReferences: [{ apiVersion: 'example.com/v1', kind: 'Db', name: 'one', uid: 'db-uid' }, ANCHOR] };
const names = (findings: Fields[]) => findings.map(({ object }) => object.name).sort();

test.concurrent("OwnerOnData is about Secrets and Crossplane's resources too", async () => {
  const findings = await findingsOf('OwnerOnData', [
    db,
    crd('cloud.example.com', 'Bucket', { categories: ['managed'] }),
    obj('cloud.example.com/v1', 'Bucket', 'files', 'a', LINK),
    secret('password', 'a', LINK),
    configMap('settings', 'a', LINK),
  ]);
  expect(names(findings)).toEqual(['files', 'password']);
});

test.concurrent('suggest -o json names its uncertain links on standard error', async () => {
  const child = written('other', 'Service', 'orders-primary', { labels: { 'cluster-name': 'orders' } });
  const objects = [...argoCd(), fromGit('Db.acme.io', 'orders'), child];
  const { stdout, stderr } = await onSaved(objects, 'suggest', '-o', 'json');
  expect(JSON.parse(stdout).items).toHaveLength(1);
  expect(stderr).toMatch(/Uncertain, because .*\n +Service shop\/orders-primary -> Db shop\/orders\?/);
});
