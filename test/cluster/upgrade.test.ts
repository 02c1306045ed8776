/** Today's controller takes over from the released one, whose links are replayed from a recording. */
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import {
  ANCHOR,
  annotations,
  Cluster,
  COMPARE_OPTIONS,
  configMap,
  Controller,
  eventually,
  gone,
  linked,
  owners,
  readObjects,
  readyCondition,
  settle,
  SYNC_OPTIONS,
  TRACKING_ID,
  type Fields,
  type Obj,
} from '../support/index.ts';
import { FaultProxy } from '../support/proxy.ts';
import { CRDS, RECORDING, replay } from './upgrade/recording.ts';

const recorded = readObjects(RECORDING);
const isChild = ({ metadata }: Obj) => metadata.labels?.rule !== undefined;

let cluster: Cluster;
let replayed: Obj[];
let proxy: FaultProxy;

beforeAll(async () => {
  cluster = await Cluster.start({ controllers: ['garbagecollector'], crds: CRDS });
  replayed = await replay(cluster, recorded);
  proxy = await FaultProxy.start(cluster);
  await Controller.start(cluster, { kubeconfig: proxy.kubeconfig() });
});
afterAll(() => cluster?.stop());

test('the replayed children have the field managers that were recorded', () => {
  const managers = (objects: Obj[]) =>
    objects.filter(isChild).map(({ metadata }) => metadata.managedFields?.map(({ manager }: Fields) => manager).sort());
  expect(managers(replayed)).toEqual(managers(recorded));
});

test('the upgrade writes to no child and no parent', async () => {
  const newcomer = await cluster.create(configMap('newcomer', 'shop', { labels: { rule: 'retain', db: 'one' } }));
  await linked(cluster, newcomer, 'Db/one');
  for (const name of ['links', 'audited']) {
    await eventually(async () => {
      expect(await readyCondition(cluster, name)).toMatchObject({ status: 'True', observedGeneration: 1 });
    });
  }
  await settle();

  const writes = ['configmaps', 'pods', 'buckets', 'dbs']
    .flatMap((plural) => proxy.writes(plural))
    .filter(({ url }) => !url.searchParams.has('dryRun') && !url.pathname.endsWith('/newcomer'));
  expect(writes.map(({ path, body }) => `${path}: ${body}`)).toEqual([]);
});

test('deleting the policies withdraws the old links, and leaves the exposed children protected', async () => {
  for (const policy of replayed.filter(({ kind }) => kind === 'LinkagePolicy')) {
    if (policy.spec.mode === 'Audit') await cluster.patch(policy, { spec: { mode: 'Enforce' } });
    await cluster.delete(policy);
    await gone(cluster, policy);
  }

  const left: Record<string, string[]> = {};
  for (const object of replayed.filter((one) => isChild(one) || one.kind === 'Db')) {
    const marks = [...(await owners(cluster, object)), ...Object.keys(await annotations(cluster, object)).sort()];
    if (marks.length > 0) left[object.metadata.name] = marks;
  }
  const guards = [COMPARE_OPTIONS, SYNC_OPTIONS];
  const record = 'kinship.dev/link';
  expect(left).toEqual({
    one: [TRACKING_ID],
    two: ['argocd.argoproj.io/installation-id', TRACKING_ID],
    'long-running': ['Db/one'],
    'retain-exposed': [ANCHOR],
    protect: [ANCHOR],
    'no-parent-anchored': [ANCHOR],
    'anchor-outlives-policy': [ANCHOR],
    'guard-taken-anchored': [ANCHOR, SYNC_OPTIONS],
    'guard-taken-kept': [SYNC_OPTIONS, TRACKING_ID, 'helm.sh/resource-policy', record],
    'tracking-copied-id': [...guards, TRACKING_ID, record],
    'tracking-copied-label': [...guards, record],
    'no-parent-guarded': [...guards, record],
    'guards-outlive-policy': [...guards, record],
  });
});
