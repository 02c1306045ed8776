import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { applyAll, dryRun, generate, isAnchored } from '../support/generated.ts';
import {
  ANCHOR,
  ArgoCd,
  Cluster,
  collected,
  configMap,
  Controller,
  copiedFrom,
  crd,
  eventually,
  gone,
  guarded,
  install,
  INSTANCE,
  obj,
  owners,
  policy,
  pvc,
  rule,
  secret,
  SYNC_OPTIONS,
  untouched,
  type Fields,
  type Obj,
} from '../support/index.ts';

const BY_LABEL = { label: { key: 'db' } };
const DB = obj('example.com/v1', 'Db', 'one', 'app');
const BUCKET = obj('example.org/v1', 'Bucket', 'logs', 'app');
const claimRef = { apiVersion: BUCKET.apiVersion, kind: BUCKET.kind, ...BUCKET.metadata };
const composite = (name: string, meta: Fields): Obj =>
  obj('example.org/v1', 'XBucket', name, undefined, meta, { spec: { claimRef } });

/** Argo CD writes one with a last-applied-configuration, and one without. */
const IN_GIT = ['Validate=true', 'ServerSideApply=true'].map((option, i) =>
  secret(`in-git-${i}`, 'app', { labels: { db: 'one' }, annotations: { 'argocd.argoproj.io/sync-options': option } }),
);

let cluster: Cluster;
let argo: ArgoCd;
let nested: Obj[];
let topLevel: Obj[];
let contested: Obj;
let fromGit: Obj[];

beforeAll(async () => {
  cluster = await Cluster.start({
    crds: [
      crd('example.com', 'Db'),
      crd('example.org', 'Bucket', { categories: ['claim'] }),
      crd('example.org', 'XBucket', { categories: ['composite'], scope: 'Cluster' }),
    ],
  });
  const rules = [rule('Secret', BY_LABEL), rule('PersistentVolumeClaim', BY_LABEL, { link: 'Tracking' })];
  const setUp = async (): Promise<void> => {
    await install(cluster, 'crossplane.yaml');
    await cluster.create(policy('db', 'Db.example.com', rules));
    for (const what of ['rbac', 'admission'] as const)
      await applyAll(cluster, await generate(cluster, what, undefined));
    const labels = { [INSTANCE]: 'app', db: 'one' };
    for (const probe of [composite('probe', { labels }), pvc('probe', 'default', { labels })])
      await eventually(async () => (await dryRun(cluster, probe)).metadata.annotations);
    await eventually(async () => isAnchored(await dryRun(cluster, secret('probe', 'default', { labels }))));
  };
  [argo] = await Promise.all([ArgoCd.start(cluster, { tracking: 'label' }), setUp()]);
  await argo.deploy('app', [DB, BUCKET, ...IN_GIT], { automated: true });
  fromGit = await Promise.all(IN_GIT.map(async (object) => (await cluster.get(object))!));
});
afterAll(() => cluster?.stop());

test('with no controller, automatic pruning takes a child that no policy covers, and none that one does', async () => {
  const meta = copiedFrom((await cluster.get(DB))!, { db: 'one' });
  const fromClaim = copiedFrom((await cluster.get(BUCKET))!);
  const tenOf = (make: (i: number) => Obj): Promise<Obj[]> =>
    cluster.createAll(...Array.from({ length: 10 }, (_, i) => make(i)));
  nested = await tenOf((i) => secret(`password-${i}`, 'app', meta));
  topLevel = [
    ...(await tenOf((i) => pvc(`data-${i}`, 'app', meta))),
    ...(await tenOf((i) => composite(`logs-${i}`, fromClaim))),
  ];
  contested = await cluster.create(
    pvc('contested', 'app', { ...meta, annotations: { [SYNC_OPTIONS]: 'Validate=false' } }),
  );
  // This one is created last, so the sync that prunes it has seen the others.
  const uncovered = await cluster.create(configMap('uncovered', 'app', meta));
  // Argo CD waits before it syncs the same commit again.
  await argo.commit('app', [DB, BUCKET, ...IN_GIT, configMap('news', 'app')]);
  await argo.refresh('app', 'hard');
  await gone(cluster, uncovered);
  for (const child of nested) expect(await owners(cluster, child)).toEqual([ANCHOR]);
  for (const child of [...topLevel, contested]) expect(await owners(cluster, child)).toEqual([]);
});

test("the controller turns each child's protection into its rule's link, in one write", async () => {
  const controller = await Controller.start(cluster, { kubeconfig: await cluster.serviceAccountKubeconfig() });
  await eventually(async () => {
    for (const child of nested) expect(await owners(cluster, child)).toEqual(['Db/one', ANCHOR]);
    for (const child of topLevel)
      expect([await owners(cluster, child), await guarded(cluster, child)]).toEqual([[], true]);
    expect(await controller.metric('kinship_writes_total', { result: 'success' })).toBe(31);
  });
  const { nodes, sync } = await argo.tree('app');
  expect(sync).toBe('Synced');
  expect(nodes['Secret/password-0']?.parents).toContain('Db/one');
  expect(nodes['XBucket/logs-0']?.parents).toEqual([]);
});

test("a child that is restored with another cluster's references survives the garbage collector", async () => {
  const { ownerReferences } = (await cluster.get(nested[0]!))!.metadata;
  const stale = ownerReferences.map((reference: Fields) => ({ ...reference, uid: `old-${reference.uid}` }));
  const restored = await cluster.create(secret('restored', 'app', { labels: { db: 'one' }, ownerReferences: stale }));
  await collected(cluster);
  await eventually(async () =>
    expect((await cluster.get(restored))?.metadata.ownerReferences).toEqual(ownerReferences),
  );
});

test('what comes from Git is never anchored, and so is still pruned', async () => {
  for (const object of fromGit) expect(isAnchored(object)).toBe(false);
  await untouched(cluster, ...fromGit);
  await argo.commit('app', [DB, BUCKET]);
  await argo.refresh('app', 'hard');
  for (const object of fromGit) await gone(cluster, object);
  for (const child of [...nested, ...topLevel, contested]) await owners(cluster, child);
});
