import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { cpSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shippedProfiles } from '../../src/read/profiles.ts';
import {
  Api,
  Cluster,
  configMap,
  Controller,
  crd,
  eventually,
  guarded,
  INSTANCE,
  install,
  obj,
  parseObjects,
  policy,
  profile,
  projectPath,
  readyCondition,
  pvc,
  rule,
  untouched,
  waitFor,
  workload,
} from '../support/index.ts';

const NAMESPACE = 'kinship-system';
let cluster: Cluster;
let deployment;

beforeAll(async () => {
  cluster = await Cluster.start({
    policyCrd: false,
    controllers: ['deployment', 'replicaset', 'disruption', 'clusterrole-aggregation'],
  });
  await install(cluster);
  deployment = await cluster.get(obj('apps/v1', 'Deployment', 'kinship', NAMESPACE));
});

afterAll(() => cluster?.stop());

/** What the server says that an account may do in a namespace, as `resource: verbs`. */
async function rights(token, namespace) {
  const api = new Api(cluster.port, token);
  const path = '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews';
  const { status } = await api.request('POST', path, { spec: { namespace } }).finally(() => api.closeConnections());
  return status.resourceRules.map(
    ({ resources, resourceNames = [], verbs }) => `${[...resources, ...resourceNames].join(' ')}: ${verbs.join(' ')}`,
  );
}

test('both replicas pass the restricted Pod Security Standard, which the namespace enforces', async () => {
  const { matchLabels } = deployment.spec.selector;
  await eventually(async () => expect(await cluster.list('v1', 'Pod', NAMESPACE)).toHaveLength(2));

  const spec = structuredClone(deployment.spec.template.spec);
  expect(spec.containers[0].securityContext.readOnlyRootFilesystem).toBe(true);
  delete spec.securityContext.seccompProfile;
  const lax = obj('v1', 'Pod', 'lax', NAMESPACE, { labels: matchLabels }, { spec });
  await expect(cluster.create(lax)).rejects.toThrow(/violates PodSecurity .*restricted/);
});

test('the API server stores every shipped profile whole, and refuses a rule that says nothing', async () => {
  for (const document of shippedProfiles()) expect((await cluster.create(document as any)).spec).toEqual(document.spec);
  await expect(cluster.create(profile('empty', 'Db.example.com', [{}]))).rejects.toThrow(/children, outside/);
});

test('the disruption budget and the metrics Service select those replicas', async () => {
  const budget = obj('policy/v1', 'PodDisruptionBudget', 'kinship', NAMESPACE);
  await eventually(async () =>
    expect((await cluster.get(budget)).status).toMatchObject({ expectedPods: 2, desiredHealthy: 1 }),
  );
  const { spec } = await cluster.get(obj('v1', 'Service', 'kinship-metrics', NAMESPACE));
  expect(deployment.spec.template.metadata.labels).toMatchObject(spec.selector);
  expect(spec.ports[0].targetPort).toBe(deployment.spec.template.spec.containers[0].ports[0].name);
});

test('the base roles grant these rights and no others, so they reach no parent or child', async () => {
  await cluster.create(obj('v1', 'ServiceAccount', 'nobody', NAMESPACE));
  const everyone = await rights(await cluster.serviceAccountToken(NAMESPACE, 'nobody'), NAMESPACE);
  const token = await cluster.serviceAccountToken();
  const granted = async (namespace) => (await rights(token, namespace)).filter((r) => !everyone.includes(r)).sort();
  const everywhere = [
    'applications: list watch',
    'configmaps argocd-cm: list watch',
    'customresourcedefinitions: get list watch',
    'linkagepolicies/status: patch',
    'linkagepolicies: get list watch patch',
    'namespaces kube-system: get',
    'statefulsets argocd-application-controller: list watch',
  ];
  expect(await granted('kube-system')).toEqual(everywhere);
  expect(await granted('default')).toEqual([...everywhere, 'events: create patch'].sort());
  expect(await granted(NAMESPACE)).toEqual([...everywhere, 'leases: get create update'].sort());
});

test('the view role reads policies and their status, and changes neither', async () => {
  await cluster.create(obj('v1', 'ServiceAccount', 'viewer', 'default'));
  await cluster.kubectl([
    'create',
    'clusterrolebinding',
    'viewer',
    '--clusterrole=view',
    '--serviceaccount=default:viewer',
  ]);
  const token = await cluster.serviceAccountToken('default', 'viewer');
  await eventually(async () =>
    expect((await rights(token, 'default')).filter((right) => right.includes('linkagepolicies'))).toEqual([
      'linkagepolicies linkagepolicies/status deletionprofiles: get list watch',
    ]),
  );
});

test("with the Deployment's arguments and account, Kinship leads, answers its probes and reports on a policy", async () => {
  const [container] = deployment.spec.template.spec.containers;
  const [command, ...flags] = container.args;
  expect(command).toBe('run');
  const token = await cluster.serviceAccountToken();
  const kubeconfig = cluster.writeKubeconfig({ token, namespace: NAMESPACE });
  const controller = await Controller.start(cluster, { flags, kubeconfig });
  for (const probe of [container.livenessProbe, container.readinessProbe]) {
    expect((await controller.fetch(probe.httpGet.path)).status).toBe(200);
  }
  const leases = () => cluster.list('coordination.k8s.io/v1', 'Lease', NAMESPACE);
  await waitFor(async () => (await leases())[0]?.spec.holderIdentity, 'the lease is taken');

  await cluster.create(policy('no-rights', 'ConfigMap', [rule('Secret', { label: { key: 'of' } })]));
  await eventually(async () =>
    expect(await readyCondition(cluster, 'no-rights')).toMatchObject({ status: 'False', reason: 'Forbidden' }),
  );
  await controller.stop();
});

test('with the base roles, a shard follows argocd-cm, and takes no protection away while it cannot', async () => {
  const CUSTOM = 'example.com/app';
  const settings = configMap('argocd-cm', 'gitops');
  await Promise.all(['gitops', 'shop'].map((name) => cluster.namespace(name)));
  await cluster.define(crd('argoproj.io', 'Application', { version: 'v1alpha1', status: false }));
  await cluster.kubectl(['create', 'role', 'disks', '-n', 'shop', '--verb=get,list,watch,patch', '--resource=pvc']);
  await cluster.kubectl([
    'create',
    'rolebinding',
    'disks',
    '-n',
    'shop',
    '--role=disks',
    `--serviceaccount=${NAMESPACE}:kinship`,
  ]);
  const [release, child] = await cluster.createAll(
    pvc('release', 'shop', { labels: { [INSTANCE]: 'some-release' } }),
    pvc('child', 'shop', { labels: { [CUSTOM]: 'shop' } }),
    settings,
    workload('StatefulSet', 'argocd-application-controller', 'gitops', { a: 'b' }, { image: 'argocd:v3.1.9' }),
    obj('argoproj.io/v1alpha1', 'Application', 'shop', 'gitops', {}, { status: { controllerNamespace: 'gitops' } }),
    policy('disks', undefined, [rule('PersistentVolumeClaim', [], { link: 'Protect' })]),
  );
  const ready = (reason) =>
    eventually(async () => expect(await readyCondition(cluster, 'disks')).toMatchObject({ reason }));
  const flags = ['--namespaces=shop', '--steady-period=1s'];
  const controller = await Controller.start(cluster, {
    flags,
    kubeconfig: await cluster.serviceAccountKubeconfig(NAMESPACE, 'kinship'),
  });
  await ready('Ready');
  await untouched(cluster, release, child);

  const data = { 'application.resourceTrackingMethod': 'label', 'application.instanceLabelKey': CUSTOM };
  await cluster.patch(settings, { data });
  await eventually(() => guarded(cluster, child));
  await cluster.delete(settings);
  const second = await cluster.create(pvc('second', 'shop', { labels: { [CUSTOM]: 'shop' } }));
  await eventually(() => guarded(cluster, second));
  await untouched(cluster, release);

  const before = await cluster.get(child);
  await controller.restart();
  await ready('Forbidden');
  expect((await readyCondition(cluster, 'disks')).message).toContain('gitops/argocd-cm is missing');
  await eventually(() => guarded(cluster, release));
  await untouched(cluster, before);

  const role = await cluster.get(obj('rbac.authorization.k8s.io/v1', 'ClusterRole', 'kinship'));
  await cluster.patch(role, { rules: role.rules.filter(({ verbs }) => verbs.join() !== 'list,watch') });
  await controller.kill();
  await cluster.create({ ...settings, data });
  await controller.restart();
  await eventually(async () =>
    (await readyCondition(cluster, 'disks')).message.includes('no ConfigMap argocd-cm could be read'),
  );
  expect(controller.log()).toContain("cannot read Argo CD's Applications");
  await untouched(cluster, before);

  await cluster.patch(role, { rules: role.rules });
  await eventually(async () => !(await guarded(cluster, release)));
  await untouched(cluster, before);
  await cluster.patch(settings, { data: { 'application.resourceTrackingMethod': 'annotation' } });
  await eventually(async () => !(await guarded(cluster, child)));
});

test("the image has the package's version, and an overlay can point it at a registry", async () => {
  const { version } = JSON.parse(readFileSync(projectPath('package.json'), 'utf8'));
  const images = [{ name: 'argocd-kinship', newName: 'registry.example.com/kinship' }];
  const overlay = dirname(cluster.save('overlay/kustomization.yaml', { resources: ['base'], images }));
  cpSync(projectPath('manifests'), join(overlay, 'base'), { recursive: true });
  const built = parseObjects(await cluster.kubectl(['kustomize', overlay])).find(({ kind }) => kind === 'Deployment');
  expect(built.spec.template.spec.containers[0].image).toBe(`registry.example.com/kinship:${version}`);
});
