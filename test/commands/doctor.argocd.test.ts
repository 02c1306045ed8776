/** Compares what `doctor` predicts with what a real Argo CD then does. */
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { BY_LABEL, DB } from '../support/family.ts';
import {
  annotations,
  application,
  ARGOCD_CRDS,
  ArgoCd,
  Cluster,
  collected,
  configMap,
  Controller,
  copiedFrom,
  crd,
  eventually,
  INSTANCE,
  keyOf,
  kinship,
  obj,
  ownedBy,
  policy,
  pvc,
  rule,
  secret,
  SYNC_OPTIONS,
  TRACKING_ID,
  waitFor,
  workload,
  type Fields,
  type Obj,
  type TrackingMethod,
} from '../support/index.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const RBAC = 'rbac.authorization.k8s.io/v1';

function statefulSet(namespace: string): Obj {
  const set = workload('StatefulSet', 'queue', namespace, { role: 'queue' });
  set.spec.volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: pvc('', '').spec }];
  return set;
}

/** What an operator that copies all of its parent's metadata might make, and what else lives beside it. */
function strays(app: string, parent: Obj): Obj[] {
  const copied = (annotations: Fields = {}): Fields => {
    const meta = copiedFrom(parent, { 'example.com/db': 'orders' });
    return { ...meta, annotations: { ...meta.annotations, ...annotations } };
  };
  const helm = (release: string): Fields => ({
    labels: { [INSTANCE]: release, 'app.kubernetes.io/managed-by': 'Helm' },
    annotations: { 'meta.helm.sh/release-name': release },
  });
  const token = { 'kubernetes.io/service-account.name': 'default', 'kubernetes.io/service-account.uid': 'some-uid' };
  return [
    pvc('disk', app, copied()),
    obj(RBAC, 'ClusterRole', `${app}-reader`, undefined, copied()),
    configMap(
      'names-itself',
      app,
      copied({ [TRACKING_ID]: `${app}:/ConfigMap:${app}/names-itself`, [LAST_APPLIED]: '' }),
    ),
    configMap('not-pruned', app, copied({ [SYNC_OPTIONS]: 'Prune=false' })),
    configMap('not-deleted', app, copied({ [SYNC_OPTIONS]: 'Delete=false' })),
    configMap('guarded', app, copied({ [SYNC_OPTIONS]: 'Prune=false, Delete=false' })),
    configMap('kept', app, copied({ 'helm.sh/resource-policy': 'keep' })),
    configMap('hook', app, copied({ 'argocd.argoproj.io/hook': 'PostSync' })),
    configMap('owned', app, { ...copied(), ...ownedBy(parent) }),
    configMap('of-a-lost-application', app, {
      labels: { [INSTANCE]: 'lost' },
      annotations: { [TRACKING_ID]: 'lost:/Secret:x/y' },
    }),
    configMap('of-another-installation', app, copied({ 'argocd.argoproj.io/installation-id': 'other' })),
    configMap('helm', app, helm('ordinary')),
    configMap('helm-namesake', app, helm(app)),
    obj('v1', 'Endpoints', 'leader', app, copied()),
    obj('coordination.k8s.io/v1', 'Lease', 'leader', app, copied()),
    obj('v1', 'PodTemplate', 'excluded', app, copied(), { template: statefulSet(app).spec.template }),
    obj('v1', 'LimitRange', 'not-permitted', app, copied(), { spec: { limits: [] } }),
    pvc('data-queue-0', app, copied()),
    pvc('data-other-0', app, copied()),
    secret('token', app, copied(token), { type: 'kubernetes.io/service-account-token' }),
  ];
}

/** `null` leaves the method to the release. */
const RELEASES = [
  ['3.4.3', [null, 'label', 'annotation+label']],
  ['2.12.3', [null, 'annotation', 'annotation+label']],
] as const;

describe.each(RELEASES)('doctor, on Argo CD %s', (version, methods) => {
  let cluster: Cluster;
  let argo: ArgoCd;
  const byDefault: TrackingMethod = version === '3.4.3' ? 'annotation' : 'label';

  async function gone(objects: Obj[]): Promise<string[]> {
    const live = await Promise.all(objects.map((object) => cluster.get(object)));
    return objects.flatMap((object, i) => (!live[i] || live[i].metadata.deletionTimestamp ? keyOf(object) : [])).sort();
  }

  async function deploy(app: string, more: Obj[] = []): Promise<Obj[]> {
    const db = obj('example.com/v1', 'Db', 'orders', app);
    await argo.deploy(app, [db, statefulSet(app), ...more]);
    const made = await cluster.createAll(...strays(app, (await cluster.get(db))!));
    await eventually(async () => (await argo.tree(app)).nodes['PersistentVolumeClaim/data-other-0']);
    return made;
  }

  beforeAll(async () => {
    cluster = await Cluster.start({ crds: [...ARGOCD_CRDS, crd('example.com', 'Db')] });
    const settings = {
      'resource.exclusions': '- {apiGroups: ["*"], kinds: [PodTemplate], clusters: ["*"]}',
      ...(version === '3.4.3' && { installationID: 'lab' }),
    };
    argo = await ArgoCd.start(cluster, { version, tracking: byDefault, settings });
    const spec = { namespaceResourceBlacklist: [{ group: '', kind: 'LimitRange' }] };
    await cluster.patch(obj('argoproj.io/v1alpha1', 'AppProject', 'default', 'argocd'), { spec });
  });
  afterAll(() => cluster?.stop());

  test.each(methods)(
    'finds exactly what is pruned, and what is deleted, with the tracking method %s',
    async (method) => {
      await argo.configure({ 'application.resourceTrackingMethod': method });
      const name = (method ?? 'default').replace('+', '-');
      const [synced, deleted] = [`${name}-synced`, `${name}-deleted`];
      const leaving = configMap('leaves-git', synced);
      const [ofSynced, ofDeleted] = await Promise.all([deploy(synced, [leaving]), deploy(deleted)]);
      await argo.commit(synced, [obj('example.com/v1', 'Db', 'orders', synced), statefulSet(synced)]);
      await argo.refresh(synced, 'hard');

      const { stdout } = await kinship(['doctor', '-o', 'json'], { kubeconfig: cluster.kubeconfig });
      const found = (app: string, risk: string): string[] =>
        (JSON.parse(stdout) as Fields[])
          .filter((finding) => finding.risk === risk && finding.application === app)
          .map(({ object }) => `${object.kind}/${object.name}`)
          .sort();
      const [prune, deletion] = [found(synced, 'Prune'), found(deleted, 'Delete')];
      expect(found(synced, 'HiddenByProject')).toEqual(['LimitRange/not-permitted']);
      expect((await argo.tree(synced)).nodes).not.toHaveProperty(['LimitRange/not-permitted']);
      await Promise.all([argo.sync(synced), argo.delete(deleted)]);
      await collected(cluster);

      expect(prune).toEqual(await gone([...ofSynced, leaving]));
      expect(prune.includes('PersistentVolumeClaim/disk')).toBe((method ?? byDefault) === 'label');
      // An owned child is meant to go with its parent.
      expect(deletion).toEqual((await gone(ofDeleted)).filter((key) => key !== 'ConfigMap/owned'));
      expect(deletion).toEqual(
        expect.arrayContaining(['PersistentVolumeClaim/disk', 'PersistentVolumeClaim/data-queue-0']),
      );
    },
  );

  if (version !== '3.4.3') return;

  test('finds what a tracking-id or the ignored hook does to an Application, and each remedy works', async () => {
    await argo.configure({ 'application.resourceTrackingMethod': 'annotation' });
    const db = obj('example.com/v1', 'Db', 'orders', 'links');
    await argo.deploy('links', [db], { automated: true });
    const doctor = async () => {
      const { code, stdout } = await kinship(['doctor', '-n', 'links', '-o', 'json'], {
        kubeconfig: cluster.kubeconfig,
      });
      return { code, findings: JSON.parse(stdout) };
    };
    const removeId = (object: Obj) => cluster.patch(object, { metadata: { annotations: { [TRACKING_ID]: null } } });
    const labels = { db: 'orders' };
    const children = await cluster.createAll(
      configMap('adopted', 'links', { labels }),
      configMap('stuck', 'links', { labels, finalizers: ['example.com/hold'] }),
    );
    const [adopted, stuck] = children;
    const links = await cluster.create(policy('links', DB, [rule('ConfigMap', BY_LABEL, { link: 'Tracking' })]));
    const controller = await Controller.start(cluster);
    for (const child of children) await waitFor(async () => (await annotations(cluster, child))[TRACKING_ID]);
    await controller.stop();
    await waitFor(async () => (await argo.tree('links')).prunable.length === 2);
    expect(await doctor()).toEqual({ code: 0, findings: [] });

    const copied = { ...copiedFrom((await cluster.get(db))!).annotations, [SYNC_OPTIONS]: 'Delete=false' };
    const copy = await cluster.create(configMap('copy', 'links', { annotations: copied }));
    expect(await doctor()).toMatchObject({
      code: 0,
      findings: [{ risk: 'EmptySyncAllowed', object: { name: 'links' }, children: [{ name: 'copy' }] }],
    });
    await removeId(copy);
    await waitFor(async () => !(await argo.tree('links')).nodes['ConfigMap/copy']);
    await argo.commit('links', []);
    await eventually(async () =>
      expect(JSON.stringify((await argo.refresh('links', 'hard')).conditions)).toContain('will wipe out all resources'),
    );

    await cluster.delete(copy);
    await argo.commit('links', [db, configMap('adopted', 'links', { labels: { ...labels, from: 'git' } })]);
    await argo.refresh('links', 'hard');
    expect(await doctor()).toMatchObject({
      code: 1,
      findings: [{ risk: 'ManifestWaits', object: { name: 'adopted' } }],
    });
    expect((await cluster.get(adopted))!.metadata.labels).toEqual(labels);
    await argo.sync('links');
    expect((await cluster.get(adopted))!.metadata.labels.from).toBe('git');
    const restarted = await Controller.start(cluster);
    await waitFor(async () => !(await annotations(cluster, adopted))['argocd.argoproj.io/hook']);
    await restarted.stop();

    await cluster.patch(links, { spec: { mode: 'Audit' } });
    await cluster.delete(stuck);
    await argo.refresh('links');
    expect(await doctor()).toEqual({ code: 0, findings: [] });
    await cluster.delete(application('links'));
    expect(await doctor()).toMatchObject({
      code: 1,
      findings: [{ risk: 'DeletionWaits', object: { name: 'stuck' }, remedy: expect.stringContaining('is in Audit') }],
    });
    await removeId(stuck);
    await waitFor(async () => !(await cluster.get(application('links'))), 'the Application is gone', 120);
  }, 300_000);
});
