/** Ways in which a real Argo CD deletes a claim that an easier reading of its behaviour would call safe. */
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  application,
  ARGOCD_CRDS,
  ArgoCd,
  Cluster,
  configMap,
  kinship,
  obj,
  pvc,
  secret,
  waitFor,
  workload,
  type Obj,
} from '../support/index.ts';

const HERE = 'https://kubernetes.default.svc';
let cluster: Cluster;
let argo: ArgoCd;
beforeAll(async () => {
  const controllers = ['garbagecollector', 'statefulset', 'pvc-protection'];
  cluster = await Cluster.start({ crds: ARGOCD_CRDS, controllers, policyCrd: false });
  await cluster.namespace('argocd');
  const labels = { 'argocd.argoproj.io/secret-type': 'cluster' };
  await cluster.create(
    secret('prod', 'argocd', { labels }, { stringData: { name: 'prod', server: HERE, config: '{}' } }),
  );
  argo = await ArgoCd.start(cluster);
}, 400_000);
afterAll(() => cluster?.stop());

async function expectLoss(claim: Obj, app: string, flags: string[], act: () => Promise<unknown>) {
  const args = ['impact', `application/${app}`, '-n', 'argocd', '--fail-on=data', '-o=json', ...flags];
  const { code, stdout } = await kinship(args, { kubeconfig: cluster.kubeconfig });
  const row = JSON.parse(stdout).find(({ object }) => object.name === claim.metadata.name);
  expect([code, row?.outcome]).toEqual([1, 'Deleted']);
  expect(await cluster.get(claim)).toBeDefined();
  await act();
  await waitFor(async () => !(await cluster.get(claim)), 'the claim goes', 90);
}

function expectLossBySync(claim: Obj, app: string, source: Obj[] | string) {
  const path =
    typeof source === 'string'
      ? source
      : cluster.save(`${app}.json`, { apiVersion: 'v1', kind: 'List', items: source });
  return expectLoss(claim, app, ['--sync-to', path], async () => {
    await argo.commit(app, source);
    await argo.sync(app);
  });
}

test('a manifest moves into a subfolder', async () => {
  const [claim, settings, folder] = [
    pvc('orders', 'moved'),
    configMap('settings', 'moved'),
    join(cluster.dir, 'moved'),
  ];
  await argo.deploy('moved', [settings, claim]);
  mkdirSync(join(folder, 'storage'), { recursive: true });
  writeFileSync(join(folder, 'settings.json'), JSON.stringify(settings));
  writeFileSync(join(folder, 'storage', 'claim.json'), JSON.stringify(claim));
  await expectLossBySync(claim, 'moved', folder);
});

test('a nested Application gains automatic pruning', async () => {
  const [claim, settings] = [pvc('orders', 'root'), configMap('settings', 'root')];
  const source = { repoURL: await argo.commit('inner', [settings, claim]), path: '.', targetRevision: 'main' };
  const spec = { project: 'default', source, destination: { server: HERE, namespace: 'root' } };
  await argo.deploy('root', [{ ...application('inner'), spec }]);
  await argo.sync('inner');
  await argo.commit('inner', [settings]);
  await argo.refresh('inner', 'hard');
  const syncPolicy = { automated: { prune: true, selfHeal: true } };
  await expectLossBySync(claim, 'root', [{ ...application('inner'), spec: { ...spec, syncPolicy } }]);
});

test('a cluster Secret renames the local cluster', async () => {
  const spec = { sourceRepos: ['*'], destinations: [{ name: 'prod', namespace: '*' }] };
  await cluster.create(obj('argoproj.io/v1alpha1', 'AppProject', 'team', 'argocd', {}, { spec }));
  const claim = pvc('orders', 'renamed');
  await argo.deploy('renamed', [claim], { spec: { project: 'team' } });
  await expectLoss(claim, 'renamed', [], () => argo.delete('renamed'));
});

test('an AppProject comes to permit a claim that has left Git', async () => {
  const project = (...kinds: string[]) => {
    const destinations = [{ server: '*', namespace: '*' }];
    const namespaceResourceBlacklist = kinds.map((kind) => ({ group: '', kind }));
    const spec = { sourceRepos: ['*'], destinations, namespaceResourceBlacklist };
    return obj('argoproj.io/v1alpha1', 'AppProject', 'narrow', 'argocd', {}, { spec });
  };
  const [claim, settings] = [pvc('orders', 'widened'), configMap('settings', 'widened')];
  await argo.deploy('projects', [project()]);
  await argo.deploy('widened', [settings, claim], { spec: { project: 'narrow' } });
  await argo.commit('projects', [project('PersistentVolumeClaim')]);
  await argo.sync('projects');
  const listed = (await argo.refresh('widened', 'hard')).resources.map(({ kind }) => kind);
  expect(listed).toContain('PersistentVolumeClaim');
  await argo.commit('widened', [settings]);
  await argo.refresh('widened', 'hard');
  await cluster.patch(application('widened'), { spec: { syncPolicy: { automated: { prune: true, selfHeal: true } } } });
  const path = cluster.save('projects.json', project());
  await expectLoss(claim, 'projects', ['--sync-to', path], async () => {
    await argo.commit('projects', [project()]);
    await argo.sync('projects');
    await argo.refresh('widened', 'hard');
  });
});

test('replicas leave a manifest after a scale', async () => {
  const set = workload('StatefulSet', 'db', 'scaled', { app: 'db' });
  const withReplicas = (replicas?: number) => ({
    ...set,
    spec: {
      ...set.spec,
      replicas,
      podManagementPolicy: 'Parallel',
      persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' },
      volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: pvc('data', 'scaled').spec }],
    },
  });
  await argo.deploy('scaled', [withReplicas(2)]);
  await cluster.patch(set, { spec: { replicas: 3 } });
  await waitFor(() => cluster.get(obj('v1', 'Pod', 'db-2', 'scaled')), 'the third replica');
  await expectLossBySync(pvc('data-db-2', 'scaled'), 'scaled', [withReplicas()]);
});
