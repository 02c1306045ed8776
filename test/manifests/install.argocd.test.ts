/** Argo CD installs Kinship from Git, and removes it. The test stands in for the kubelet. */
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { cpSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { parse } from 'yaml';
import { startApplicationSetController } from '../support/argocd-servers.ts';
import { CHART, expectLinked, FAMILIES, OPERATOR_CRDS, runDeployment, ZALANDO_OPERATOR } from '../support/chart.ts';
import {
  application,
  ArgoCd,
  ARGOCD_CRDS,
  Cluster,
  crd,
  eventually,
  gone,
  kinship,
  linked,
  obj,
  owners,
  parseObjects,
  policy,
  program,
  projectPath,
  readObjects,
  secret,
  service,
  settle,
  TRACKING_ID,
  untouched,
  waitFor,
  type Controller,
  type Fields,
  type Obj,
} from '../support/index.ts';

// Argo CD's own image has Helm 3.
const tools = [await program('helm-3'), await program('kustomize')];
process.env.PATH = [...tools.map((tool) => dirname(tool)), process.env.PATH].join(delimiter);

const ON = { enabled: true };
const POD_CONTROLLERS = ['deployment', 'replicaset', 'disruption'];
const NAMESPACE = 'kinship-system';
const DEFINITION = obj('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'linkagepolicies.kinship.dev');
const DEPLOYMENT = obj('apps/v1', 'Deployment', 'kinship', NAMESPACE);
const DOCTOR = obj('batch/v1', 'CronJob', 'kinship-doctor', NAMESPACE);
const POLICY = policy('zalando-postgres', undefined, []);
const ROLE = obj('rbac.authorization.k8s.io/v1', 'ClusterRole', 'kinship:policy:zalando-postgres');
const CHILD = service('shop', 'default', { labels: { application: 'spilo', 'cluster-name': 'shop' } });

let cluster: Cluster;
let argo: ArgoCd;
let controller: Controller;

beforeAll(async () => {
  const controllers = [...POD_CONTROLLERS, 'garbagecollector', 'namespace', 'clusterrole-aggregation'];
  const crds = [...ARGOCD_CRDS, ...OPERATOR_CRDS];
  cluster = await Cluster.start({ policyCrd: false, controllers, crds });
  const [checks] = parseObjects((await kinship(['generate', 'argocd-cm', 'policies/zalando-postgres.yaml'])).stdout);
  argo = await ArgoCd.start(cluster, { settings: checks!.data });
  await cluster.createAll(
    ZALANDO_OPERATOR,
    obj('acid.zalan.do/v1', 'postgresql', 'shop', 'default'),
    // What Crossplane makes for an XRD, and the chart's aggregated role takes up.
    obj(
      ROLE.apiVersion,
      ROLE.kind,
      'claims',
      undefined,
      { labels: { 'rbac.crossplane.io/aggregate-to-ns-view': 'true' } },
      { rules: [{ apiGroups: ['example.com'], resources: ['databases'], verbs: ['get'] }] },
    ),
    CHILD,
    ...FAMILIES,
  );
});
afterAll(() => cluster?.stop());

async function runPods(where: Cluster): Promise<void> {
  const pods = await waitFor(
    async () => {
      const all = await where.list('v1', 'Pod', NAMESPACE);
      return all.length === 2 && all;
    },
    'the Deployment has its Pods',
    120,
  );
  controller = await runDeployment(where);
  const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
  for (const pod of pods) await where.patch(pod, { status }, 'status');
}

/**
 * Argo CD 3.4 calls a new CRD Degraded until it is established, and ends the sync if it looks at that moment. An automated
 * sync would try again by itself. Any other failure fails the test.
 */
async function install(app: string, folder: string, spec?: Fields): Promise<void> {
  const synced = argo.deploy(app, folder, { namespace: NAMESPACE, spec }).catch(async (error: Error) => {
    if (!error.message.includes('CRD is not established')) throw error;
    expect(await argo.sync(app)).toMatchObject({ phase: 'Succeeded' });
  });
  await Promise.all([synced, runPods(cluster)]);
}

/** Also once the controller has added its finalizer and status. */
async function expectSettled(app: string): Promise<void> {
  await linked(cluster, CHILD, 'postgresql/shop');
  expect((await cluster.get(POLICY))!.metadata.finalizers).toEqual(['kinship.dev/withdraw']);
  await eventually(async () => {
    const { resources } = await argo.refresh(app);
    expect(resources.filter(({ status }: Fields) => status !== 'Synced')).toEqual([]);
    expect(resources.map(({ kind }: Fields) => kind)).toContain('MutatingAdmissionPolicy');
    expect(await argo.tree(app)).toMatchObject({
      sync: 'Synced',
      health: 'Healthy',
      nodes: { 'LinkagePolicy/zalando-postgres': { health: 'Healthy' } },
    });
  });
}

/** With the controller held up, the removal must get as far as the policy, and wait there. */
async function expectOrderly(remove: () => Promise<unknown>): Promise<void> {
  const admission = obj(
    'admissionregistration.k8s.io/v1beta1',
    'MutatingAdmissionPolicy',
    'kinship-renew.zalando-postgres',
  );
  expect(await cluster.get(admission)).toBeDefined();
  controller.signal('SIGSTOP');
  const removed = remove();
  try {
    await waitFor(async () => (await cluster.get(POLICY))!.metadata.deletionTimestamp, 'the policy is being deleted');
    await settle(3);
    expect(await cluster.get(admission)).toBeUndefined();
    for (const needed of [ROLE, DEPLOYMENT])
      expect((await cluster.get(needed))!.metadata.deletionTimestamp).toBeUndefined();
  } finally {
    controller.signal('SIGCONT');
  }
  await removed;
  await gone(cluster, ROLE);
  expect(await cluster.get(POLICY)).toBeUndefined();
  expect(await owners(cluster, CHILD)).toEqual([]);
}

describe('the chart', () => {
  const choose = (policies: string[]): Promise<Obj> =>
    cluster.patch(application('chart'), { spec: { source: { helm: { valuesObject: { policies } } } } });

  const doctor = (...flags: string[]) => kinship(['doctor', ...flags], { kubeconfig: cluster.kubeconfig });

  test("with doctor's values, one Application becomes Synced and Healthy, and links the children of three operators", async () => {
    const { code, stdout } = await doctor('-o', 'values');
    const policies = ['auto', 'cert-manager', 'crossplane', 'zalando-postgres'];
    expect([code, parse(stdout)]).toEqual([0, { policies, categoryGroups: ['example.com'] }]);
    const source = {
      repoURL: await argo.commit('chart', CHART),
      path: '.',
      helm: { releaseName: 'kinship', valuesObject: { ...parse(stdout), doctor: ON } },
    };
    await install('chart', CHART, { source });
    await expectSettled('chart');
    await expectLinked(cluster);
    const admission = await cluster.list('admissionregistration.k8s.io/v1beta1', 'MutatingAdmissionPolicy');
    expect(admission.map(({ metadata }) => metadata.name)).toContain('kinship-reguard.crossplane');
    expect((await doctor()).stdout).toContain("The chart's values already fit this cluster.");
  });

  test('has the policy of an operator that comes later, and does not render Crossplane without its groups', async () => {
    await cluster.define(crd('velero.io', 'Schedule'));
    await eventually(async () =>
      expect((await argo.refresh('chart')).resources).toContainEqual(
        expect.objectContaining({ kind: 'LinkagePolicy', name: 'velero', status: 'OutOfSync' }),
      ),
    );
    expect((await doctor()).stdout).toMatch(/`policies` \(velero\). Give it these values[^]*- velero\n/);
    const setGroups = (categoryGroups: string[] | null): Promise<Obj> =>
      cluster.patch(application('chart'), { spec: { source: { helm: { valuesObject: { categoryGroups } } } } });
    await setGroups(null);
    expect(JSON.stringify((await argo.refresh('chart')).conditions)).toContain('needs the value `categoryGroups`');
    await setGroups(['example.com']);
  });

  test('prunes a dropped policy after its admission and before its RBAC, though the doctor Job has failed', async () => {
    const status = { lastSuccessfulTime: '2026-01-01T00:18:00Z', lastScheduleTime: '2026-01-01T01:17:00Z' };
    await cluster.patch(DOCTOR, { status }, 'status');
    await eventually(async () => (await argo.tree('chart')).nodes['CronJob/kinship-doctor']!.health === 'Degraded');
    await choose(['crossplane']);
    await expectOrderly(async () => expect(await argo.sync('chart')).toMatchObject({ phase: 'Succeeded' }));
  });

  test('leaves the policies and their links when its Application is deleted', async () => {
    await choose(['zalando-postgres']);
    await argo.sync('chart');
    await linked(cluster, CHILD, 'postgresql/shop');
    const before = (await cluster.get(CHILD))!;
    await argo.delete('chart');
    expect([await cluster.get(DEPLOYMENT), await cluster.get(ROLE)]).toEqual([undefined, undefined]);
    expect((await cluster.get(POLICY))!.metadata.deletionTimestamp).toBeUndefined();
    await untouched(cluster, before);
  });

  afterAll(async () => {
    await controller?.kill();
    for (const one of await cluster.list(POLICY.apiVersion, POLICY.kind))
      await cluster.patch(one, { metadata: { finalizers: null } });
    await cluster.patch(CHILD, { metadata: { ownerReferences: null } });
    await cluster.delete(DEFINITION);
    await gone(cluster, DEFINITION);
    await cluster.delete(obj('coordination.k8s.io/v1', 'Lease', 'kinship', NAMESPACE));
  });
});

describe('the Kustomize base with a bundle', () => {
  test('becomes Synced and Healthy', async () => {
    const bundle = await kinship(['generate', 'bundle', 'policies/zalando-postgres.yaml'], {
      kubeconfig: cluster.kubeconfig,
    });
    const folder = dirname(cluster.save('plain/bundle.yaml', bundle.stdout));
    cluster.save('plain/kustomization.yaml', { resources: ['base', 'bundle.yaml'] });
    cpSync(projectPath('manifests'), join(folder, 'base'), { recursive: true });
    await install('plain', folder);
    await expectSettled('plain');
  });

  test('withdraws the links before the controller goes, when its Application is deleted', async () => {
    await expectOrderly(() => cluster.delete(application('plain')));
    await gone(cluster, DEPLOYMENT);
  });
});

describe('the ApplicationSet', () => {
  let edge: Cluster;
  afterAll(() => edge?.stop());

  test("installs Kinship in a cluster that is added later, with that cluster's values, and leaves it there", async () => {
    const starting = Cluster.start({
      policyCrd: false,
      controllers: POD_CONTROLLERS,
      crds: [crd('acid.zalan.do', 'postgresql')],
    });
    const values = { policies: ['zalando-postgres'], modes: { 'zalando-postgres': 'Audit' }, doctor: ON };
    const folder = dirname(dirname(cluster.save('fleet/values/all.yaml', values)));
    cluster.save('fleet/values/clusters/edge-1.yaml', { modes: { 'zalando-postgres': 'Enforce' } });
    cpSync(CHART, join(folder, 'kinship'), { recursive: true });
    const [set] = readObjects('manifests/optional/applicationset.yaml') as [Obj];
    set.spec.template.spec.source.repoURL = await argo.commit('fleet', folder);
    await cluster.create(set);
    await startApplicationSetController(cluster, argo.version);
    edge = await starting;
    await eventually(async () => expect((await cluster.get(POLICY))?.spec.mode).toBe('Audit'), undefined, 120);

    await edge.createAll(ZALANDO_OPERATOR, obj('acid.zalan.do/v1', 'postgresql', 'shop', 'default'), CHILD);
    const tlsClientConfig = { caData: readFileSync(edge.certFile, 'base64') };
    const stringData = {
      name: 'Edge_1',
      server: edge.url,
      config: JSON.stringify({ bearerToken: edge.token, tlsClientConfig }),
    };
    const labels = { 'argocd.argoproj.io/secret-type': 'cluster' };
    const registration = await cluster.create(secret('edge', 'argocd', { labels }, { stringData }));
    await runPods(edge);
    await linked(edge, CHILD, 'postgresql/shop');
    await eventually(async () => expect((await argo.refresh('kinship-edge-1')).sync.status).toBe('Synced'));

    // The doctor Job cannot see the Argo CD of the other cluster, which must not fail it.
    const [{ args }] = (await edge.get(DOCTOR))!.spec.jobTemplate.spec.template.spec.containers;
    const kubeconfig = await edge.serviceAccountKubeconfig(NAMESPACE, DOCTOR.metadata.name);
    expect(await kinship(args, { kubeconfig })).toMatchObject({ code: 0 });
    const annotations = { [TRACKING_ID]: 'shop:acid.zalan.do/postgresql:default/shop' };
    await edge.create(secret('copied', 'default', { annotations }));
    expect(await kinship(args, { kubeconfig })).toMatchObject({ code: 1, stdout: expect.stringContaining('copied') });

    await cluster.delete(registration);
    await gone(cluster, application('kinship-edge-1'));
    expect((await edge.get(DEPLOYMENT))!.metadata.deletionTimestamp).toBeUndefined();
  }, 400_000);
});
