import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { generateConfinement } from '../../src/generate/rbac/confinement.ts';
import { CHILD_ANNOTATIONS, GUARD_MARKER, GUARDS, HOOK, IGNORED_HOOK, LINK_RECORD } from '../../src/model/keys.ts';
import { applyAll, generate } from '../support/generated.ts';
import {
  ANCHOR,
  annotations,
  Api,
  Cluster,
  COMPARE_OPTIONS,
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
  pvc,
  readyCondition,
  rule,
  secret,
  service,
  SYNC_OPTIONS,
  TRACKING_ID,
  untouched,
  workload,
  type Fields,
  type Obj,
} from '../support/index.ts';

const RBAC = 'rbac.authorization.k8s.io';
const BY_LABEL = { label: { key: 'db' } };
const db = (name: string, namespace: string, meta?: Fields, fields?: Fields): Obj =>
  obj('example.com/v1', 'Db', name, namespace, meta, fields);

let cluster: Cluster;

beforeAll(async () => {
  cluster = await Cluster.start({
    controllers: false,
    crds: [crd('example.com', 'Db')],
    apiServerFlags: ['--enable-admission-plugins=OwnerReferencesPermissionEnforcement'],
  });
  await install(cluster);
});
afterAll(() => cluster?.stop());

describe('an account that RBAC allows everything', () => {
  let account: Api;
  let names = 0;
  const fresh = (meta?: Fields): Promise<Obj> =>
    cluster.create(secret(`s${names++}`, 'a', meta, { stringData: { password: 'one', user: 'two' } }));
  const refusal = (message: RegExp): RegExp => new RegExp(`HTTP 403.*kinship.a.broad-confinement.*${message.source}`);

  beforeAll(async () => {
    await cluster.namespace('a');
    const grant = {
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'ServiceAccount', name: 'broad', namespace: 'a' }],
    };
    await applyAll(cluster, [
      obj('v1', 'ServiceAccount', 'broad', 'a'),
      obj(`${RBAC}/v1`, 'ClusterRoleBinding', 'broad', undefined, {}, grant),
      ...(generateConfinement({ serviceAccount: { namespace: 'a', name: 'broad' } }) as Obj[]),
    ]);
    account = new Api(cluster.port, await cluster.serviceAccountToken('a', 'broad'));
    await eventually(async () => {
      await expect(account.patch(await fresh(), { data: null })).rejects.toThrow(refusal(/nothing but metadata/));
    });
  });
  afterAll(() => account?.closeConnections());

  const reference = { apiVersion: 'v1', kind: 'ConfigMap', name: 'x', uid: 'x' };
  const annotated = (values: Fields): Fields => ({ metadata: { annotations: values } });
  const owned = (...ownerReferences: Fields[]): Fields => ({ metadata: { ownerReferences } });

  test.each<[string, Fields, Fields, RegExp]>([
    ["change a Secret's data", {}, { data: { password: 'eA==' } }, /nothing but metadata/],
    ['add data through stringData', {}, { stringData: { more: 'x' } }, /nothing but metadata/],
    ['remove one key of the data', {}, { data: { user: null } }, /nothing but metadata/],
    ['add a top-level field', {}, { immutable: true }, /nothing but metadata/],
    ['add a label', {}, { metadata: { labels: { a: 'b' } } }, /no metadata but/],
    ['remove the labels', { labels: { a: 'b' } }, { metadata: { labels: null } }, /no metadata but/],
    ['add a finalizer', {}, { metadata: { finalizers: ['kinship.dev/withdraw'] } }, /no metadata but/],
    ['remove a finalizer', { finalizers: ['a.io/b'] }, { metadata: { finalizers: null } }, /no metadata but/],
    ["add another's annotation", {}, annotated({ 'kinship.dev/other': 'b' }), /its own annotations/],
    ["change another's annotation", { annotations: { a: 'b' } }, annotated({ a: 'c' }), /its own annotations/],
    ["remove another's annotation", { annotations: { a: 'b' } }, annotated({ a: null }), /its own annotations/],
    ['write other sync-options', {}, annotated({ [SYNC_OPTIONS]: 'Replace=true' }), /its own values/],
    [
      "remove another's sync-options",
      { annotations: { [SYNC_OPTIONS]: 'Prune=false' } },
      annotated({ [SYNC_OPTIONS]: null }),
      /its own values/,
    ],
    ['write a hook that runs', {}, annotated({ [HOOK]: 'PreSync' }), /its own values/],
    ["remove another's hook", { annotations: { [HOOK]: 'Skip' } }, annotated({ [HOOK]: null }), /its own values/],
    ['write a controller reference', {}, owned({ ...reference, controller: true }), /controller or block/],
    ['block the deletion of an owner', {}, owned({ ...reference, blockOwnerDeletion: true }), /controller or block/],
    [
      "remove a controller's reference",
      { ownerReferences: [{ ...reference, controller: true }] },
      owned(),
      /controller or block/,
    ],
  ])('cannot %s, and others still can', async (_what, meta, change, message) => {
    const before = await fresh(meta);
    await expect(account.patch(before, change)).rejects.toThrow(refusal(message));
    expect(await cluster.get(before)).toEqual(before);
    expect(await cluster.patch(before, change)).not.toEqual(before);
  });

  test.each([
    [SYNC_OPTIONS, 'Replace=true', 'Replace=true,Prune=false,Delete=false'],
    [SYNC_OPTIONS, 'Replace=true, Prune=false', 'Replace=true, Prune=false,Delete=false'],
    [SYNC_OPTIONS, 'Delete=false', 'Delete=false,Prune=false'],
    [SYNC_OPTIONS, '', 'Prune=false,Delete=false'],
    [COMPARE_OPTIONS, 'ServerSideDiff=true', 'ServerSideDiff=true,IgnoreExtraneous'],
    [COMPARE_OPTIONS, '', 'IgnoreExtraneous'],
  ])('can merge the guards into %s "%s", and restore it', async (key, original, merged) => {
    const object = await fresh({ annotations: { [key]: original } });
    // Releases up to 0.2 merged without the marker. Such a value can be given the marker, or be restored.
    for (const value of [
      `${merged},${GUARD_MARKER}`,
      original,
      merged,
      `${merged},${GUARD_MARKER}`,
      original,
      merged,
      original,
    ]) {
      await account.patch(object, annotated({ [key]: value }));
      expect(await annotations(cluster, object)).toEqual({ [key]: value });
    }
  });

  test.each([
    [SYNC_OPTIONS, 'Replace=true', 'Prune=false,Delete=false'],
    [SYNC_OPTIONS, 'Replace=true', 'Replace=true,Prune=false'],
    [SYNC_OPTIONS, 'Replace=true', 'Replace=true,Force=true,Prune=false,Delete=false'],
    [SYNC_OPTIONS, 'Prune=false', 'Prune=false,Prune=false,Delete=false'],
    [SYNC_OPTIONS, 'Replace=true,Prune=false,Delete=false', 'Force=true'],
    [SYNC_OPTIONS, 'Replace=true,Prune=false,Delete=false', null],
    [COMPARE_OPTIONS, 'ServerSideDiff=true', 'ServerSideDiff=true,Prune=false,Delete=false'],
    ['helm.sh/resource-policy', 'other', 'other,keep'],
  ])('cannot turn %s "%s" into "%s"', async (key, original, value) => {
    const object = await fresh({ annotations: { [key]: original } });
    await expect(account.patch(object, annotated({ [key]: value }))).rejects.toThrow(refusal(/its own values/));
  });

  test('can take a borrowed tracking-id off an object that is being deleted', async () => {
    const object = await fresh({ finalizers: ['a.io/b'], annotations: { [TRACKING_ID]: 'app:example.com/Db:a/one' } });
    await cluster.delete(object);
    const { metadata } = await account.patch(object, annotated({ [TRACKING_ID]: null }));
    expect(metadata.annotations).toBeUndefined();
    await expect(account.patch(object, { metadata: { finalizers: null } })).rejects.toThrow(refusal(/no metadata but/));
  });

  test('cannot make an object look as if it came from Git, nor hide that it did', async () => {
    const volume = obj('storage.k8s.io/v1', 'StorageClass', 'fast', undefined, {}, { provisioner: 'none' });
    const cases = [
      [configMap('own', 'a'), 'app:/ConfigMap:a/own'],
      [volume, 'app:storage.k8s.io/StorageClass:anywhere/fast'],
    ] as const;
    for (const [object, id] of cases) {
      await cluster.create(object);
      await account.patch(object, annotated({ [TRACKING_ID]: `${id}-parent` }));
      await expect(account.patch(object, annotated({ [TRACKING_ID]: id }))).rejects.toThrow(refusal(/itself/));
      await cluster.patch(object, annotated({ [TRACKING_ID]: id }));
      await expect(account.patch(object, annotated({ [TRACKING_ID]: null }))).rejects.toThrow(refusal(/itself/));
    }
  });

  describe('a tracking-id that names the object', () => {
    const ALL = [TRACKING_ID, HOOK, SYNC_OPTIONS, COMPARE_OPTIONS, LINK_RECORD];
    const removing = (...keys: string[]): Fields => annotated(Object.fromEntries(keys.map((key) => [key, null])));
    const linkOf = ({ metadata: { name } }: Obj): Record<string, string> => {
      const trackingId = `app:/Secret:a/${name}`;
      return {
        [TRACKING_ID]: trackingId,
        [HOOK]: IGNORED_HOOK,
        [SYNC_OPTIONS]: CHILD_ANNOTATIONS[SYNC_OPTIONS]!,
        [COMPARE_OPTIONS]: CHILD_ANNOTATIONS[COMPARE_OPTIONS]!,
        [LINK_RECORD]: JSON.stringify({ child: `Secret/a/${name}`, trackingId }),
      };
    };

    test('comes and goes only with the hook and the guards, also in place of an earlier link', async () => {
      const object = await fresh({ annotations: { [TRACKING_ID]: 'app:example.com/Db:a/one', ...GUARDS } });
      const denied = refusal(/only with the ignored hook/);
      for (const key of [HOOK, SYNC_OPTIONS])
        await expect(account.patch(object, annotated({ ...linkOf(object), [key]: null }))).rejects.toThrow(denied);
      await account.patch(object, annotated(linkOf(object)));
      for (const key of [HOOK, SYNC_OPTIONS])
        await expect(account.patch(object, removing(key))).rejects.toThrow(denied);
      expect((await account.patch(object, removing(...ALL))).metadata.annotations).toBeUndefined();
    });

    test("may have keep in place of someone else's sync-options", async () => {
      const others = { [SYNC_OPTIONS]: 'Replace=true' };
      const object = await fresh({ annotations: others });
      const link = { ...linkOf(object), ...others, 'helm.sh/resource-policy': 'keep' };
      expect((await account.patch(object, annotated(link))).metadata.annotations).toEqual(link);
    });

    test("cannot be claimed if it is Git's", async () => {
      const object = await fresh();
      const link = linkOf(object);
      await cluster.patch(object, annotated({ [TRACKING_ID]: link[TRACKING_ID] }));
      for (const claim of [link, { [HOOK]: link[HOOK] }, { [LINK_RECORD]: link[LINK_RECORD] }])
        await expect(account.patch(object, annotated(claim))).rejects.toThrow(refusal(/unless it wrote it/));
    });
  });

  test('cannot change a spec, a status or a field of any other name', async () => {
    const [deployment, custom, role] = await cluster.createAll(
      workload('Deployment', 'web', 'a', { app: 'web' }),
      db('odd', 'a', {}, { 'odd-field': [{ in: 1.5 }], empty: {}, spec: { size: 1 } }),
      obj(`${RBAC}/v1`, 'Role', 'reader', 'a'),
    );
    const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }];
    const changes: [Obj, Fields][] = [
      [deployment, { spec: { replicas: 3 } }],
      [custom, { 'odd-field': [{ in: 2 }] }],
      [custom, { empty: null }],
      [role, { rules }],
    ];
    for (const [object, change] of changes) {
      await expect(account.patch(object, change)).rejects.toThrow(refusal(/nothing but metadata/));
      await account.patch(object, owned(reference));
    }
    await expect(account.patch(custom, { status: { ready: true } }, 'status')).rejects.toThrow(refusal(/subresource/));
  });

  test('cannot create or delete', async () => {
    const existing = await fresh();
    const denied = refusal(/create or delete/);
    await expect(account.create(secret('new', 'a'))).rejects.toThrow(denied);
    await expect(account.apply(secret('new', 'a'))).rejects.toThrow(denied);
    await expect(account.delete(existing)).rejects.toThrow(denied);
    await expect(account.request('DELETE', await account.collectionPath(existing))).rejects.toThrow(denied);
    await untouched(cluster, existing);
  });

  test('writes Leases only in its namespace, and Events only about policies', async () => {
    const lease = (namespace: string): Obj => obj('coordination.k8s.io/v1', 'Lease', 'kinship', namespace);
    const denied = refusal(/create or delete/);
    await account.patch(await account.create(lease('a')), { spec: { holderIdentity: 'me' } });
    await expect(account.delete(lease('a'))).rejects.toThrow(denied);
    await expect(account.create(lease('kube-system'))).rejects.toThrow(denied);

    const own = await account.create(event('own', policy('p', undefined, []), 'Contested', 'one'));
    await account.patch(own, { message: 'two' });
    const foreign = event('foreign', configMap('x', 'default'), 'Made', 'one');
    await expect(account.create(foreign)).rejects.toThrow(denied);
    await expect(account.patch(await cluster.create(foreign), { message: 'two' })).rejects.toThrow(refusal(/metadata/));
  });

  test('changes nothing of a policy but its status and its own finalizer', async () => {
    const live = await cluster.create(policy('other', 'Db.example.com', [rule('LimitRange', BY_LABEL)]));
    await cluster.patch(live, { metadata: { finalizers: ['a.io/b'] } });
    await account.patch(live, { metadata: { finalizers: ['a.io/b', 'kinship.dev/withdraw'] } });
    await account.patch(live, { status: { observedGeneration: 1 } }, 'status');
    await expect(account.patch(live, { spec: { mode: 'Audit' } })).rejects.toThrow(refusal(/nothing but metadata/));
    await expect(account.patch(live, { metadata: { finalizers: null } })).rejects.toThrow(refusal(/but its own/));
    await expect(account.patch(live, owned(reference))).rejects.toThrow(refusal(/no metadata but/));
    await cluster.patch(live, { metadata: { finalizers: null } });
    await cluster.delete(live);
  });
});

describe('the controller, confined, where changing ownerReferences takes delete', () => {
  let controller: Controller;

  beforeAll(async () => {
    const kubeconfig = await cluster.serviceAccountKubeconfig();
    controller = await Controller.start(cluster, { kubeconfig, flags: ['--leader-elect'] });
  });

  test.concurrent('links only with --openshift, and still cannot delete', async () => {
    const wanted = policy('openshift', 'Db.example.com', [rule('ServiceAccount', BY_LABEL)]);
    await applyAll(cluster, await generate(cluster, 'rbac', [wanted]));
    const [parent, child] = await cluster.createAll(
      db('one', await cluster.namespace('openshift')),
      obj('v1', 'ServiceAccount', 'child', 'openshift', { labels: { db: 'one' } }),
      wanted,
    );
    await eventually(async () => {
      const events = await cluster.list('v1', 'Event', 'default');
      expect(events.map(({ message }) => message).join()).toContain("resource you can't delete");
    });
    await untouched(cluster, child);

    await applyAll(cluster, await generate(cluster, 'rbac', [wanted], '--openshift'));
    await linked(cluster, child, parent);
    const account = new Api(cluster.port, await cluster.serviceAccountToken());
    await expect(account.delete(child)).rejects.toThrow(/kinship-confinement.*create or delete/);
    account.closeConnections();
  });

  test.concurrent('merges guards, restores the values, and frees a terminating child of its tracking-id', async () => {
    const ns = await cluster.namespace('merge');
    const tracked = { [TRACKING_ID]: `app:example.com/Db:${ns}/one` };
    const original = { [SYNC_OPTIONS]: 'Replace=true, Delete=false', [COMPARE_OPTIONS]: 'ServerSideDiff=true' };
    const meta = { labels: { db: 'one' }, annotations: original, finalizers: ['a.io/b'] };
    const wanted = policy('merge', 'Db.example.com', [
      rule('LimitRange', BY_LABEL, { link: 'Tracking', onGuardTaken: 'Merge' }),
    ]);
    await applyAll(cluster, await generate(cluster, 'rbac', [wanted]));
    const [staying, going] = await cluster.createAll(
      obj('v1', 'LimitRange', 'staying', ns, meta),
      obj('v1', 'LimitRange', 'going', ns, meta),
      db('one', ns, { annotations: tracked }),
      wanted,
    );
    const merged = {
      [SYNC_OPTIONS]: 'Replace=true, Delete=false,Prune=false,SetBy=kinship',
      [COMPARE_OPTIONS]: 'ServerSideDiff=true,IgnoreExtraneous,SetBy=kinship',
    };
    for (const child of [staying, going])
      await eventually(async () =>
        expect(await annotations(cluster, child)).toMatchObject({
          [TRACKING_ID]: `app:/LimitRange:${ns}/${child.metadata.name}`,
          ...merged,
        }),
      );

    await cluster.delete(going);
    await eventually(async () => !(TRACKING_ID in (await cluster.get(going))!.metadata.annotations));

    await cluster.delete(wanted);
    await gone(cluster, wanted);
    expect(await annotations(cluster, staying)).toEqual(original);
    expect(controller.log()).not.toContain('kinship-confinement');
  });

  test.concurrent('makes and withdraws every kind of write', async () => {
    const ns = await cluster.namespace('writes');
    const labels = { db: 'one' };
    const tracked = { [TRACKING_ID]: `app:apps/Deployment:${ns}/one`, 'argocd.argoproj.io/installation-id': 'here' };
    const one = workload('Deployment', 'one', ns, { app: 'one' });
    const parent = await cluster.create({ ...one, metadata: { ...one.metadata, annotations: tracked } });
    const [retained, deleted, guardedChild, kept, hidden, worker] = await cluster.createAll(
      secret('retained', ns, { labels }, { stringData: { password: 'one' } }),
      service('deleted', ns, { labels }),
      pvc('guarded', ns, { labels }),
      pvc('kept', ns, { labels, annotations: { ...tracked, [SYNC_OPTIONS]: 'Replace=true' } }),
      configMap('hidden', ns, { labels: { [INSTANCE]: 'app' } }),
      pod('worker', ns, { labels, ...ownedBy(parent) }),
    );
    const wanted = policy('writes', 'Deployment.apps', [
      rule('Secret', BY_LABEL),
      rule('Service', BY_LABEL, { onParentDelete: 'Delete' }),
      rule('PersistentVolumeClaim', BY_LABEL, { link: 'Tracking' }),
      rule('ConfigMap', [], { link: 'Protect' }),
      rule('Pod', BY_LABEL, { link: 'None', health: { longRunning: true, ignore: true, rollUp: {} } }),
    ]);
    await applyAll(cluster, await generate(cluster, 'rbac', [wanted], '--openshift'));
    await cluster.create(wanted);
    await eventually(async () => {
      expect(await owners(cluster, retained)).toEqual(['Deployment/one', ANCHOR]);
      expect(await owners(cluster, deleted)).toEqual(['Deployment/one']);
      expect(await owners(cluster, hidden)).toEqual([ANCHOR]);
      expect(await guarded(cluster, guardedChild)).toBe(true);
      expect(await annotations(cluster, guardedChild)).toMatchObject({
        ...tracked,
        [TRACKING_ID]: `app:/PersistentVolumeClaim:${ns}/guarded`,
        [HOOK]: IGNORED_HOOK,
      });
      expect(await annotations(cluster, kept)).toMatchObject({ 'helm.sh/resource-policy': 'keep' });
      expect(await annotations(cluster, worker)).toMatchObject({ 'argocd.argoproj.io/ignore-restart-policy': 'true' });
      expect(await annotations(cluster, parent)).toMatchObject({ 'kinship.dev/health': 'Progressing' });
      expect(await readyCondition(cluster, 'writes')).toMatchObject({ status: 'True' });
    });

    // It takes its anchor off beside a controller's reference, which it must send back as it was.
    const { metadata } = (await cluster.get(hidden))!;
    const ownerReferences = [...metadata.ownerReferences, ...ownedBy(parent).ownerReferences];
    await cluster.patch(hidden, { metadata: { ownerReferences } });
    await eventually(async () => expect(await owners(cluster, hidden)).toEqual(['Deployment/one']));

    await cluster.delete(wanted);
    await gone(cluster, wanted);
    await untouched(cluster, retained, deleted, guardedChild, worker, parent);
    expect(controller.log()).not.toContain('kinship-confinement');
  });
});
