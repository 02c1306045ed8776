/** The reader on saved objects: where Applications deploy, what a narrow question reads, and `--from`. */
import { describe, expect, test } from '@jest/globals';
import { nameOf } from '../../src/model/cached-object.ts';
import { readAbove } from '../../src/read/above.ts';
import { Reader } from '../../src/read/reader.ts';
import { SavedCluster } from '../../src/read/saved.ts';
import { configMap, INSTANCE, kinship, obj, ownedBy, type Obj } from '../support/index.ts';

const SETTINGS = obj(
  'v1',
  'ConfigMap',
  'argocd-cm',
  'argocd',
  {},
  { data: { 'application.resourceTrackingMethod': 'label', 'application.instanceLabelKey': INSTANCE } },
);
const writtenBy = (manager, more = {}) => ({
  labels: { [INSTANCE]: 'shop' },
  managedFields: [
    { manager, operation: 'Update', fieldsV1: { 'f:metadata': { 'f:labels': { [`f:${INSTANCE}`]: {} } } } },
  ],
  ...more,
});
const application = (name, server, ...configMaps: string[]) => {
  const resources = configMaps.map((one) => ({ kind: 'ConfigMap', namespace: 'a', name: one, status: 'Synced' }));
  return obj(
    'argoproj.io/v1alpha1',
    'Application',
    name,
    'argocd',
    {},
    { spec: { destination: { server } }, status: { resources } },
  );
};

async function read(cluster, kindIds: string[]) {
  const reader = await Reader.open({ cluster, hub: cluster });
  const kinds = kindIds.map((id) => reader.catalog.find(id)!);
  const snapshot = reader.snapshot({ policyStates: [], instanceLabels: [INSTANCE], kinds, predicts: 'objects' });
  await reader.fill(snapshot);
  return { reader, snapshot };
}

describe.each([[['ConfigMap', 'Secret']], [['Secret']]])(
  'having read %j, the Applications that deploy here',
  (kindIds) => {
    const child = obj('v1', 'Secret', 'child', 'a', writtenBy('operator'));
    async function deployedHere(objects: Obj[], needsProof = false) {
      const { reader, snapshot } = await read(new SavedCluster([SETTINGS, child, ...objects] as any), kindIds);
      const { predictor } = await reader.predictorFor(snapshot.store, { instanceLabels: [INSTANCE], needsProof });
      return [...predictor.argocd.applications!.keys()];
    }
    const [shop, other] = [application('shop', 'https://eu', 'web'), application('other', 'https://us', 'web')];

    test("are those whose objects are here, and not another cluster's", async () => {
      expect(await deployedHere([shop, other, configMap('web', 'a', writtenBy('argocd-controller'))])).toEqual([
        'shop',
      ]);
    });

    test('include one that an object names, if nothing speaks against it', async () => {
      expect(await deployedHere([shop, other])).toEqual(['shop']);
      expect(await deployedHere([shop, other], true)).toEqual([]);
    });

    test('leave out one that an object names, if its objects belong to another', async () => {
      const web = configMap('web', 'a', { labels: { [INSTANCE]: 'local' } });
      expect(await deployedHere([shop, web])).toEqual([]);
    });
  },
);

test('what can take a volume away is read, and nothing beside it', async () => {
  const db = obj('example.com/v1', 'Db', 'one', 'a', { uid: 'db' });
  const cluster = new SavedCluster([
    obj('v1', 'PersistentVolume', 'pv', undefined, {}, { spec: { claimRef: { namespace: 'a', name: 'data' } } }),
    obj('v1', 'PersistentVolumeClaim', 'data', 'a', ownedBy(db)),
    obj('v1', 'PersistentVolumeClaim', 'unrelated', 'a'),
    ...['a', 'b'].map((name) => obj('v1', 'Namespace', name, undefined)),
    ...['dbs.example.com', 'others.example.com'].map((name) =>
      obj('apiextensions.k8s.io/v1', 'CustomResourceDefinition', name, undefined),
    ),
    db,
    configMap('unrelated', 'a'),
  ] as any);
  const { reader, snapshot } = await read(cluster, ['PersistentVolume']);
  const above = await readAbove(reader, snapshot, snapshot.store.get('PersistentVolume', '', 'pv')!, []);
  expect([...above.entries()].map(nameOf).sort()).toEqual([
    'CustomResourceDefinition dbs.example.com',
    'Db a/one',
    'Namespace a',
    'PersistentVolume pv',
    'PersistentVolumeClaim a/data',
  ]);
});

describe('--from', () => {
  const db = obj('example.com/v1', 'Db', 'orders', 'a', writtenBy('argocd-controller', { uid: 'db' }));
  const child = obj(
    'v1',
    'Secret',
    'orders-password',
    'a',
    writtenBy('db-operator', { labels: { [INSTANCE]: 'shop', 'example.com/db': 'orders' } }),
  );
  const objects = [SETTINGS, application('shop', 'https://kubernetes.default.svc'), db, child];

  test('lets doctor report a child, and an owner as dead only if its successor was saved', async () => {
    const ownedByGone = (name) =>
      configMap(`of-${name}`, 'a', ownedBy(obj('example.com/v1', 'Db', name, 'a', { uid: 'old' })));
    const stdin = JSON.stringify([...objects, ownedByGone('orders'), ownedByGone('unsaved')]);
    const { stdout, stderr, code } = await kinship(['doctor', '--from', '-', '-o', 'json'], { stdin });
    const found = JSON.parse(stdout).map(({ risk, object }) => `${risk} ${object.name}`);
    expect(found).toContain('Prune orders-password');
    expect(found.filter((one) => one.startsWith('DeadOwner'))).toEqual(['DeadOwner of-orders']);
    expect(stderr).toContain('only the saved objects');
    expect(code).toBe(1);
  });

  test('lets suggest draft a policy', async () => {
    const { stdout } = await kinship(['suggest', '--from', '-', '-o', 'json'], { stdin: JSON.stringify(objects) });
    expect(JSON.parse(stdout).items).toMatchObject([{ spec: { parent: { kinds: ['Db.example.com'] } } }]);
  });
});
