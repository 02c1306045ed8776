/** The chart's life on one cluster, through the real `helm`. Each test builds on the one before. */
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import {
  CHART,
  expectLinked,
  FAMILIES,
  helmEnv,
  OPERATOR_CRDS,
  runDeployment,
  ZALANDO_OPERATOR,
} from '../support/chart.ts';
import {
  Api,
  Cluster,
  configMap,
  crd,
  eventually,
  gone,
  guarded,
  INSTANCE,
  kinship,
  linked,
  obj,
  output,
  owners,
  policy,
  program,
  projectPath,
  readyCondition,
  rule,
  secret,
  SYNC_OPTIONS,
  TRACKING_ID,
  untouched,
  workload,
  type Controller,
  type Fields,
  type Obj,
} from '../support/index.ts';

const [helm4, helm3, kubectl] = [await program('helm'), await program('helm-3'), await program('kubectl')];
const DEFINITION = obj('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'linkagepolicies.kinship.dev');
const SPILO = { application: 'spilo', 'cluster-name': 'shop' };
const STATEFULSET = workload('StatefulSet', 'shop', 'one', SPILO);
const ZALANDO = { policies: ['zalando-postgres'] };
const POLICY = policy('zalando-postgres', undefined, []);
const ROLE = obj('rbac.authorization.k8s.io/v1', 'ClusterRole', 'kinship:policy:zalando-postgres');

let cluster: Cluster;
let controller: Controller;

beforeAll(async () => {
  const crds = [
    ...OPERATOR_CRDS,
    crd('example.com', 'Unrelated'),
    crd('monitoring.coreos.com', 'ServiceMonitor'),
    crd('monitoring.coreos.com', 'PrometheusRule'),
  ];
  cluster = await Cluster.start({ policyCrd: false, controllers: false, crds });
  await Promise.all(['one', 'two', 'three'].map((name) => cluster.namespace(name)));
  await cluster.createAll(
    ZALANDO_OPERATOR,
    obj('acid.zalan.do/v1', 'postgresql', 'shop', 'one'),
    STATEFULSET,
    ...FAMILIES,
  );
});
afterAll(() => cluster?.stop());

function shell(script: string): Promise<string> {
  const PATH = [dirname(helm4), dirname(kubectl), process.env.PATH].join(delimiter);
  const env = { ...helmEnv(cluster), PATH, IMAGE: 'example.com/kinship' };
  return output('/bin/sh', ['-ec', script], { cwd: projectPath(), env });
}

function upgrade(helm: string, values: Fields, namespace = 'kinship-system'): Promise<string> {
  const args = [
    'upgrade',
    '--install',
    'kinship',
    CHART,
    '-n',
    namespace,
    '--create-namespace',
    '--reset-values',
    '-f-',
  ];
  return output(helm, args, { stdin: JSON.stringify(values), env: helmEnv(cluster) });
}

async function doctor(): Promise<string> {
  return (await kinship(['doctor'], { kubeconfig: cluster.kubeconfig })).stdout;
}

function uninstall(helm: string, namespace = 'kinship-system'): Promise<string> {
  return output(helm, ['uninstall', 'kinship', '-n', namespace, '--wait', '--timeout=60s'], { env: helmEnv(cluster) });
}

async function verbs(role: Obj): Promise<string[]> {
  return (await cluster.get(role))!.rules.flatMap((rule: Fields) => rule.verbs);
}

function ready(name: string): Promise<void> {
  return eventually(async () => expect(await readyCondition(cluster, name)).toMatchObject({ reason: 'Ready' }));
}

test("the quick start's one `helm install` leads from nothing to the linked children of three operators", async () => {
  const [page] = /^## Quick start\n[^]*?^## /m.exec(readFileSync(projectPath('docs/install.md'), 'utf8'))!;
  const blocks = [...page.matchAll(/^```\w+\n([^]*?)^```/gm)].map((match) => match[1]!);
  const [build, install, look, printed] = blocks as [string, string, string, string];
  expect(blocks).toHaveLength(4);
  await shell(install);
  const [{ spec }] = (await cluster.list('apps/v1', 'Deployment', 'kinship-system')) as [Obj];
  expect(await shell(`docker() { echo "$@"; }\n${build}`)).toContain(
    `push ${spec.template.spec.containers[0].image}\n`,
  );
  controller = await runDeployment(cluster);
  await linked(cluster, STATEFULSET, 'postgresql/shop');
  await expectLinked(cluster);
  expect(await shell(look)).toContain(printed);
  expect(await doctor()).toContain("The chart's values already fit this cluster.");
});

test('an operator and an XRD that come later are reported, and the command that doctor prints takes them in', async () => {
  const definition = crd('later.example.com', 'XCache', { categories: ['composite'], scope: 'Cluster' });
  for (const one of [crd('velero.io', 'Schedule'), crd('velero.io', 'Backup'), definition]) await cluster.define(one);
  const value = "the chart's value `categoryGroups: [example.com, later.example.com]`";
  await eventually(async () => {
    const events = await cluster.list('v1', 'Event', 'default');
    const about = (name: string) => events.filter((one) => one.involvedObject.name === name).map((one) => one.message);
    expect(about('velero')).toEqual([
      expect.stringContaining('Run: helm upgrade kinship CHART --namespace kinship-system --reset-then-reuse-values'),
    ]);
    expect(about('crossplane')).toEqual([expect.stringContaining(value)]);
    expect((await readyCondition(cluster, 'crossplane'))!.message).toContain(value);
  });
  const report = await doctor();
  expect(report).toContain('behind this cluster in `policies` (velero) and `categoryGroups`');
  await shell(report.slice(report.indexOf('  helm upgrade')));
  await Promise.all([ready('velero'), ready('crossplane')]);
  expect(await doctor()).toContain("The chart's values already fit this cluster.");
  await cluster.delete(definition);
});

test('`auto` keeps the policies of the release, and leaves alone one that was applied without the chart', async () => {
  const own = await cluster.create(
    policy('strimzi', 'Kafka.kafka.strimzi.io', [rule('Secret', { label: { key: 'of' } })]),
  );
  await cluster.define(crd('kafka.strimzi.io', 'Kafka'));
  await upgrade(helm3, { policies: ['auto', 'reflector'], audit: true });
  const notes = await upgrade(helm4, {});
  expect(notes).toContain('reflector, velero, zalando-postgres.');
  expect(notes).not.toContain('strimzi');
  await cluster.delete(own);
});

test("the chart's account cannot use its patch on a Secret's data", async () => {
  const api = new Api(cluster.port, await cluster.serviceAccountToken());
  const path = `${await cluster.path(await cluster.create(secret('password', 'one')))}?dryRun=All`;
  const patch = (): Promise<unknown> =>
    api.request('PATCH', path, { data: { a: 'YQ==' } }, 'application/merge-patch+json');
  await eventually(() => expect(patch()).rejects.toThrow(/kinship-confinement/)).finally(() => api.closeConnections());
});

test('an upgrade is refused while the CRD lacks a field, and says how to mend that', async () => {
  const { spec } = (await cluster.get(DEFINITION))!;
  delete spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.rules.items.properties.crossNamespace;
  await cluster.patch(DEFINITION, { spec });
  const refusal = await upgrade(helm4, ZALANDO).catch((error: Error) => error.message);
  const [, remedy] = /lacks .spec.rules.crossNamespace, .* First run: (.*)/.exec(refusal)!;
  await shell(remedy!.replace('CHART', 'manifests/chart'));
  expect(await upgrade(helm4, ZALANDO)).toContain('Kinship enforces: zalando-postgres');
});

describe.each([
  ['Helm 4', helm4],
  ['Helm 3', helm3],
])('with %s', (_, helm) => {
  test('uninstalling leaves the policy and its links, and a new install takes them up', async () => {
    if (!(await cluster.get(POLICY))) await upgrade(helm, ZALANDO);
    await linked(cluster, STATEFULSET, 'postgresql/shop');
    const before = (await cluster.get(STATEFULSET))!;
    await uninstall(helm);
    expect(await cluster.get(ROLE)).toBeUndefined();
    expect((await cluster.get(POLICY))!.metadata).not.toHaveProperty('deletionTimestamp');
    await controller.kill();
    // The Lease must be released, or the next controller would wait for it to expire.
    await cluster.delete(obj('coordination.k8s.io/v1', 'Lease', 'kinship', 'kinship-system'));

    await upgrade(helm, ZALANDO);
    controller = await runDeployment(cluster);
    await ready('zalando-postgres');
    expect((await cluster.get(STATEFULSET))!.metadata.resourceVersion).toBe(before.metadata.resourceVersion);
  });

  test('Audit freezes the links, and keeps patch only for a policy that has some', async () => {
    const before = (await cluster.get(STATEFULSET))!;
    await upgrade(helm, { policies: ['zalando-postgres', 'velero'], audit: true });
    await ready('velero');
    expect((await cluster.get(POLICY))!.spec.mode).toBe('Audit');
    expect(await verbs(ROLE)).toContain('patch');
    expect(await verbs({ ...ROLE, metadata: { name: 'kinship:policy:velero' } })).not.toContain('patch');
    await untouched(cluster, before);
  });

  test('a policy that is dropped from the list keeps its RBAC until it has withdrawn its links', async () => {
    // The RBAC must stay however late the controller gets to the policy.
    controller.signal('SIGSTOP');
    const notes = await upgrade(helm, { policies: [], audit: true }).finally(() => controller.signal('SIGCONT'));
    expect(notes).toContain('Policy zalando-postgres is not in `policies`');
    await gone(cluster, POLICY);
    expect(await owners(cluster, STATEFULSET)).toEqual([]);
    await upgrade(helm, { policies: [] });
    expect(await cluster.get(ROLE)).toBeUndefined();
  });
});

test("Crossplane's kinds are found at install, and admission guards a composite as it is created", async () => {
  await upgrade(helm4, { policies: ['crossplane'] });
  const { rules } = (await cluster.get({ ...ROLE, metadata: { name: 'kinship:policy:crossplane' } }))!;
  expect(rules.map(({ resources, verbs }: Fields) => `${resources} ${verbs}`)).toEqual([
    'databases get,list,watch',
    'xdatabases get,list,watch,patch',
  ]);
  const claim = await cluster.create(obj('example.com/v1', 'Database', 'orders', 'one'));
  const claimRef = { apiVersion: claim.apiVersion, kind: claim.kind, name: 'orders', namespace: 'one' };
  const labels = { [INSTANCE]: 'app' };
  const composite = obj('example.com/v1', 'XDatabase', 'orders-x', undefined, { labels }, { spec: { claimRef } });
  await eventually(async () => {
    const { metadata } = await cluster.request(
      'POST',
      `${await cluster.collectionPath(composite)}?dryRun=All`,
      composite,
    );
    expect(metadata.annotations[SYNC_OPTIONS]).toContain('Prune=false,Delete=false');
    expect(metadata.ownerReferences).toBeUndefined();
  });
  await cluster.create(composite);
  await eventually(() => guarded(cluster, composite));
});

test('kubectl applies a bundle beside the chart, and in Audit it keeps the right to withdraw', async () => {
  const source = readFileSync(projectPath('policies/velero.yaml'), 'utf8');
  const apply = async (stdin: string): Promise<string> => {
    const { stdout } = await kinship(['generate', 'bundle', '-'], { stdin, kubeconfig: cluster.kubeconfig });
    await cluster.kubectl(['apply', '-f-'], stdout);
    return stdout;
  };
  const annotations = { [TRACKING_ID]: 'app:velero.io/Schedule:default/hourly' };
  const [, backup] = await cluster.createAll(
    obj('velero.io/v1', 'Schedule', 'hourly', 'default', { annotations }),
    obj('velero.io/v1', 'Backup', 'hourly-1', 'default', { labels: { 'velero.io/schedule-name': 'hourly' } }),
  );
  const bundle = await apply(source);
  await eventually(() => guarded(cluster, backup));
  await apply(source.replace('\nspec:\n', '\nspec:\n  mode: Audit\n'));
  await cluster.kubectl(['delete', 'linkagepolicy', 'velero', '--timeout=60s']);
  await cluster.kubectl(['delete', '--ignore-not-found', '-f-'], bundle);
  await untouched(cluster, backup);
});

test.each([
  ['Helm 4', helm4, []],
  ['Helm 3', helm3, ['one', 'two']],
])(
  "with %s, a policy of one's own audits, enforces, and withdraws when it is left out",
  async (_, helm, namespaces) => {
    const own = policy('own', 'Unrelated.example.com', [rule('ConfigMap', { label: { key: 'of' } })], {
      mode: 'Audit',
    });
    const { kubeconfig } = cluster;
    const { stdout } = await kinship(['generate', 'values', '-', '-o', 'json'], {
      stdin: JSON.stringify(own),
      kubeconfig,
    });
    const parent = await cluster.apply(obj('example.com/v1', 'Unrelated', 'parent', 'one'));
    const child = await cluster.apply(configMap('own', 'one', { labels: { of: 'parent' } }));
    const role = { ...ROLE, metadata: { name: 'kinship:policy:own' } };
    if (namespaces.length > 0) Object.assign(role, obj(ROLE.apiVersion, 'Role', role.metadata.name, 'one'));
    const others = { policies: ['crossplane'], namespaces };

    expect(await upgrade(helm, { ...others, ...JSON.parse(stdout) })).toMatch(/audits: own.\n.*enforces: crossplane/);
    if (namespaces.length > 0) {
      await controller.stop();
      controller = await runDeployment(cluster);
    }
    await ready('own');
    expect(await verbs(role)).not.toContain('patch');
    await untouched(cluster, child);
    await upgrade(helm, { ...others, ...JSON.parse(stdout), modes: { own: 'Enforce' } });
    await linked(cluster, child, parent);

    controller.signal('SIGSTOP');
    const notes = await upgrade(helm, { ...others, audit: true }).finally(() => controller.signal('SIGCONT'));
    expect(notes).toContain('Policy own is not in `customPolicies`. It keeps its RBAC');
    await gone(cluster, own);
    expect(await owners(cluster, child)).toEqual([]);
    await upgrade(helm, others);
    expect(await cluster.get(role)).toBeUndefined();
  },
);

test('deleting the CRD and then the release leaves nothing but the links', async () => {
  const composite = (await cluster.get(obj('example.com/v1', 'XDatabase', 'orders-x')))!;
  await cluster.delete(DEFINITION);
  await gone(cluster, DEFINITION);
  await uninstall(helm4);
  await controller.kill();
  await untouched(cluster, composite);
  const kinds =
    'clusterroles,clusterrolebindings,roles,mutatingadmissionpolicies,validatingadmissionpolicies,deployments';
  expect(await cluster.kubectl(['get', kinds, '-A', '-o', 'name', '-l', 'app.kubernetes.io/name=kinship'])).toBe('');
});

test('shards in another namespace, with every option on, each link their own namespace and cannot read a third', async () => {
  const on = ['admission', 'networkPolicy', 'serviceMonitor', 'prometheusRule', 'dashboard'];
  const shards = ['one', 'two'].map((name) => ({ name, namespaces: [name] }));
  const values = { policies: ['velero'], shards, ...Object.fromEntries(on.map((key) => [key, { enabled: true }])) };
  const backups: Obj[] = [];
  for (const namespace of ['one', 'two', 'three']) {
    await cluster.create(obj('velero.io/v1', 'Schedule', 'nightly', namespace));
    const labels = { 'velero.io/schedule-name': 'nightly', [INSTANCE]: 'app' };
    backups.push(await cluster.create(obj('velero.io/v1', 'Backup', 'nightly-1', namespace, { labels })));
  }
  await upgrade(helm3, values, 'tools');
  await Promise.all(shards.map(({ name }) => runDeployment(cluster, `kinship-${name}`, 'tools')));
  for (const backup of backups.slice(0, 2)) await eventually(() => guarded(cluster, backup));
  await ready('velero');
  await untouched(cluster, backups[2]!);
  const leases = await cluster.list('coordination.k8s.io/v1', 'Lease', 'tools');
  expect(leases.map(({ metadata }) => metadata.name)).toEqual(['kinship-one', 'kinship-two']);

  const api = new Api(cluster.port, await cluster.serviceAccountToken('tools'));
  await expect(api.get(backups[2]!).finally(() => api.closeConnections())).rejects.toThrow(/403/);
  const { data } = (await cluster.get(configMap('kinship-dashboard', 'tools')))!;
  expect(data['kinship.json']).toBe(readFileSync(projectPath('manifests/monitoring/dashboard.json'), 'utf8'));
});

test('admission gets the labels of argocd-cm, and leaves alone what the controller has left unprotected', async () => {
  const CUSTOM = 'example.com/app';
  const backup = (key: string) =>
    obj('velero.io/v1', 'Backup', 'new', 'three', { labels: { 'velero.io/schedule-name': 'nightly', [key]: 'app' } });
  const protects = async (key: string): Promise<boolean> => {
    const path = `${await cluster.collectionPath(backup(key))}?dryRun=All`;
    return 'annotations' in (await cluster.request('POST', path, backup(key))).metadata;
  };
  const protectsOnly = (...keys: string[]) =>
    eventually(async () => {
      for (const key of [INSTANCE, CUSTOM]) expect(await protects(key)).toBe(keys.includes(key));
    });
  await upgrade(helm3, { policies: ['velero'], namespaces: ['three'] }, 'tools');
  await protectsOnly(INSTANCE);
  const existing = (await cluster.get(obj('velero.io/v1', 'Backup', 'nightly-1', 'three')))!;
  await cluster.patch(existing, { spec: { changed: true } });
  await untouched(cluster, existing);

  await cluster.namespace('gitops');
  await cluster.define(crd('argoproj.io', 'Application', { version: 'v1alpha1', status: false }));
  const [settings] = await cluster.createAll(
    configMap('argocd-cm', 'gitops'),
    workload('StatefulSet', 'argocd-application-controller', 'gitops', { a: 'b' }, { image: 'argocd:v3.1.9' }),
    obj('argoproj.io/v1alpha1', 'Application', 'app', 'gitops', {}, { status: { controllerNamespace: 'gitops' } }),
  );
  await upgrade(helm4, { policies: ['velero'], namespaces: ['three'] }, 'tools');
  await protectsOnly();
  const data = { 'application.resourceTrackingMethod': 'label', 'application.instanceLabelKey': CUSTOM };
  await cluster.patch(settings!, { data });
  await upgrade(helm3, { policies: ['velero'], namespaces: ['three'] }, 'tools');
  await protectsOnly(CUSTOM);
});
