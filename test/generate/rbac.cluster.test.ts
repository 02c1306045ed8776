import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { applyAll, generate } from '../support/generated.ts';
import {
  ANCHOR,
  annotations,
  Cluster,
  configMap,
  Controller,
  crd,
  event,
  eventually,
  gone,
  guarded,
  install,
  INSTANCE,
  linked,
  obj,
  ownedBy,
  owners,
  pod,
  policy,
  policyStatus,
  pvc,
  readObjects,
  readyCondition,
  rule,
  secret,
  service,
  TRACKING_ID,
  untouched,
  workload,
  type Fields,
  type Obj,
} from '../support/index.ts';

const RBAC = 'rbac.authorization.k8s.io';
const DB = 'Db.example.com';
const BY_LABEL = { label: { key: 'db' } };
const labels = { db: 'one' };
const db = (namespace: string, meta?: Fields): Obj => obj('example.com/v1', 'Db', 'one', namespace, meta);

let cluster: Cluster;

async function may(account: string, resourceAttributes: Fields): Promise<boolean> {
  const spec = { user: `system:serviceaccount:kinship-system:${account}`, resourceAttributes };
  const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
  return (await cluster.request('POST', path, { spec })).status.allowed;
}

async function isForbidden(name: string, message: RegExp): Promise<void> {
  await eventually(async () => {
    expect(await readyCondition(cluster, name)).toMatchObject({
      reason: 'Forbidden',
      message: expect.stringMatching(message),
    });
  });
}

async function isReady(name: string): Promise<void> {
  await eventually(async () => expect(await readyCondition(cluster, name)).toMatchObject({ reason: 'Ready' }));
}

async function enforce(wanted: Obj): Promise<void> {
  await applyAll(cluster, [...(await generate(cluster, 'rbac', [wanted])), wanted]);
}

beforeAll(async () => {
  cluster = await Cluster.start({
    controllers: ['clusterrole-aggregation'],
    crds: [
      crd('example.com', 'Db'),
      crd('example.com', 'Tenant', { scope: 'Cluster' }),
      crd('example.com', 'Octopus', { plural: 'octopodes' }),
      crd('example.org', 'Bucket', { categories: ['claim'] }),
      crd('example.org', 'XBucket', { categories: ['composite'], scope: 'Cluster' }),
    ],
  });
  await install(cluster);
  const kubeconfig = await cluster.serviceAccountKubeconfig();
  await Controller.start(cluster, { kubeconfig, flags: ['--leader-elect', '--policy-selector=!shard'] });
});
afterAll(() => cluster?.stop());

// They share one account, so no two of them have a kind of child in common.
describe('under its own account', () => {
  test.concurrent('a missing permission is named, and mends itself when granted', async () => {
    const wanted = policy('mend', DB, [rule('Secret', BY_LABEL)]);
    const [parent, child] = await cluster.createAll(
      db(await cluster.namespace('mend')),
      secret('child', 'mend', { labels }),
      wanted,
    );
    await isForbidden('mend', /cannot list resource "secrets"/);
    await applyAll(cluster, await generate(cluster, 'rbac', [wanted], '--read-only'));
    await isForbidden('mend', /cannot patch resource "secrets"/);
    await applyAll(cluster, await generate(cluster, 'rbac', [wanted]));
    await linked(cluster, child, parent);
    await isReady('mend');
    for (const verb of ['create', 'update', 'delete', 'deletecollection'])
      expect(await may('kinship', { verb, resource: 'secrets' })).toBe(false);
    expect(await may('kinship', { verb: 'patch', group: 'example.com', resource: 'dbs' })).toBe(false);
  });

  test.concurrent('Tracking on a Role falls back to the anchor', async () => {
    await cluster.create(db(await cluster.namespace('roles')));
    const rules = [{ apiGroups: [''], resources: ['nodes'], verbs: ['delete'] }];
    const meta = { labels: { ...labels, [INSTANCE]: 'app' } };
    const role = await cluster.create(obj(`${RBAC}/v1`, 'Role', 'child', 'roles', meta, { rules }));
    await enforce(policy('roles', DB, [rule(`Role.${RBAC}`, BY_LABEL, { link: 'Tracking' })]));
    await linked(cluster, role, ANCHOR);
    expect(await annotations(cluster, role)).toEqual({});
  });

  test.concurrent('Tracking on a binding whose Role is missing falls back to the anchor', async () => {
    await cluster.create(db(await cluster.namespace('bindings')));
    const meta = { labels: { ...labels, [INSTANCE]: 'app' } };
    // With the same name for both, the server's 404 reads as if the binding were gone.
    const roleRef = { apiGroup: RBAC, kind: 'Role', name: 'child' };
    const binding = await cluster.create(obj(`${RBAC}/v1`, 'RoleBinding', 'child', 'bindings', meta, { roleRef }));
    await enforce(policy('bindings', DB, [rule(`RoleBinding.${RBAC}`, BY_LABEL, { link: 'Tracking' })]));
    await linked(cluster, binding, ANCHOR);
    expect(await annotations(cluster, binding)).toEqual({});
    await isReady('bindings');
  });

  test.concurrent('all that a policy reads is granted: Events, Namespaces, conditions and ancestors', async () => {
    const ns = await cluster.namespace('reads', { team: 'data' });
    const tracked = { [TRACKING_ID]: `app:example.com/Octopus:${ns}/top` };
    const top = await cluster.create(obj('example.com/v1', 'Octopus', 'top', ns, { annotations: tracked }));
    const [parent, child] = await cluster.createAll(db(ns, ownedBy(top)), pvc('data', ns));
    await cluster.create(event('made', parent, 'Made', 'made data'));
    const children = { kinds: ['PersistentVolumeClaim'], namespaceSelector: { matchLabels: { team: 'data' } } };
    const fields = { link: 'Tracking', unless: { kinds: ['ResourceQuota'] } };
    const rules = [rule(children, { event: { pattern: '^made (?P<name>.+)$' } }, fields)];
    await enforce(policy('reads', DB, rules, { ancestorKinds: ['Octopus.example.com'] }));
    const lent = { [TRACKING_ID]: `app:/PersistentVolumeClaim:${ns}/data` };
    await eventually(async () => expect(await annotations(cluster, child)).toMatchObject(lent));
    await isReady('reads');
  });

  test.concurrent('an owner matcher finds the parent of a Pod through its workloads', async () => {
    const ns = await cluster.namespace('pods');
    const parent = await cluster.create(obj('example.com/v1', 'Tenant', 'pods'));
    let above = parent;
    for (const kind of ['Deployment', 'ReplicaSet']) {
      const { metadata, ...rest } = workload('Deployment', 'web', ns, { app: 'web' });
      above = await cluster.create({ ...rest, kind, metadata: { ...metadata, ...ownedBy(above) } });
    }
    await cluster.create(pod('web', ns, ownedBy(above)));
    const health = { rollUp: { healthy: 'true' } };
    await enforce(policy('pods', 'Tenant.example.com', [rule('Pod', { owner: {} }, { link: 'None', health })]));
    await eventually(async () => (await annotations(cluster, parent))['kinship.dev/health'] === 'Healthy');
    expect(await may('kinship', { verb: 'patch', resource: 'pods' })).toBe(false);
  });

  test.concurrent('a narrowed policy keeps what it needs to withdraw its links', async () => {
    const [parent, child] = await cluster.createAll(
      db(await cluster.namespace('narrow')),
      service('child', 'narrow', { labels }),
    );
    await enforce(policy('narrow', DB, [rule('Service', BY_LABEL)]));
    await linked(cluster, child, parent);
    const narrowed = policy('narrow', DB, [rule('LimitRange', BY_LABEL)]);
    const roles = await generate(cluster, 'rbac', [narrowed]);
    expect(roles[0]!.rules).toContainEqual(
      expect.objectContaining({ resources: ['limitranges', 'services'], verbs: ['get', 'list', 'watch', 'patch'] }),
    );
    await applyAll(cluster, [...roles, narrowed]);
    await eventually(() => untouched(cluster, child));
    await eventually(async () => !(await policyStatus(cluster, 'narrow')).writtenKinds?.length);
    expect(JSON.stringify(await generate(cluster, 'rbac', [narrowed]))).not.toContain('services');
  });

  test.concurrent("without a cluster, a category is read through the operator's roles, and not written", async () => {
    const ns = await cluster.namespace('claims');
    const view = { labels: { 'rbac.crossplane.io/aggregate-to-ns-view': 'true' } };
    const rules = [{ apiGroups: ['example.org'], resources: ['buckets', 'xbuckets'], verbs: ['get', 'list', 'watch'] }];
    const claimRef = { apiVersion: 'example.org/v1', kind: 'Bucket', name: 'logs', namespace: ns };
    const [composite] = await cluster.createAll(
      obj('example.org/v1', 'XBucket', 'logs-1', undefined, { labels: { [INSTANCE]: 'app' } }, { spec: { claimRef } }),
      obj('example.org/v1', 'Bucket', 'logs', ns),
      obj(`${RBAC}/v1`, 'ClusterRole', 'xbuckets-view', undefined, view, { rules }),
    );
    const file = 'policies/crossplane.yaml';
    await applyAll(cluster, [...(await generate(cluster, 'rbac', file, '--offline')), ...readObjects(file)]);
    await isForbidden('crossplane', /cannot patch resource "xbuckets"/);
    await applyAll(cluster, await generate(cluster, 'rbac', file));
    await eventually(() => guarded(cluster, composite));
    expect(await may('kinship', { verb: 'patch', group: 'example.org', resource: 'buckets' })).toBe(false);
  });

  test.concurrent('--namespaces needs no right outside them, but for cluster-scoped kinds', async () => {
    const namespaces = await Promise.all(['in-1', 'in-2', 'out'].map((name) => cluster.namespace(name)));
    const parent = await cluster.create(obj('example.com/v1', 'Tenant', 'one'));
    const children = await cluster.createAll(...namespaces.map((ns) => configMap('child', ns, { labels })));
    const wanted = policy('shard', 'Tenant.example.com', [rule('ConfigMap', BY_LABEL)]);
    wanted.metadata.labels = { shard: 'yes' };
    const base = readObjects('manifests/rbac.yaml').filter(({ subjects }) => subjects);
    const subjects = [{ kind: 'ServiceAccount', name: 'shard', namespace: 'kinship-system' }];
    await applyAll(cluster, [
      obj('v1', 'ServiceAccount', 'shard', 'kinship-system'),
      ...base.map((binding) => ({ ...binding, metadata: { ...binding.metadata, name: 'shard' }, subjects })),
      ...(await generate(
        cluster,
        'rbac',
        [wanted],
        '--namespaces=in-1,in-2',
        '--service-account=kinship-system/shard',
      )),
      wanted,
    ]);
    await Controller.start(cluster, {
      kubeconfig: await cluster.serviceAccountKubeconfig('kinship-system', 'shard'),
      flags: ['--namespaces=in-1,in-2', '--policy-selector=shard'],
    });
    for (const child of children.slice(0, 2)) await linked(cluster, child, parent);
    await isReady('shard');
    await eventually(async () => expect((await policyStatus(cluster, 'shard')).counts).toEqual({ Linked: 2 }));
    expect(await may('shard', { verb: 'list', resource: 'configmaps' })).toBe(false);
    expect(await may('shard', { verb: 'get', resource: 'configmaps', namespace: 'out' })).toBe(false);

    await cluster.delete(wanted);
    await gone(cluster, wanted);
    for (const child of children) expect(await owners(cluster, child)).toEqual([]);
  });
});

test('the server accepts the roles of every shipped policy', async () => {
  const objects = await generate(cluster, 'rbac', 'policies', '--offline', '--service-account=default/unused');
  await Promise.all(objects.map((object) => cluster.apply(object)));
  expect(objects.length).toBeGreaterThan(40);
});
