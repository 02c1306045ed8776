/** This file writes Argo CD's objects itself. test/commands/doctor.argocd.test.ts checks the findings against a real one. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { ADVISORIES } from '../../src/commands/doctor/finding.ts';
import { helmEnv } from '../support/chart.ts';
import {
  Api,
  ARGOCD_CRDS,
  Cluster,
  configMap,
  crd,
  eventually,
  freePort,
  INSTANCE,
  kinship,
  obj,
  ownedBy,
  pod,
  policy,
  program,
  projectPath,
  profile,
  pvc,
  rule,
  run as runProgram,
  secret,
  SYNC_OPTIONS,
  TRACKING_ID,
  workload,
  type Fields,
  type Obj,
} from '../support/index.ts';
import { diagnose } from '../../src/commands/doctor/diagnose.ts';
import { Client } from '../../src/kube/client.ts';
import { LiveCluster } from '../../src/read/live.ts';
import { readInventory } from '../../src/read/read-inventory.ts';

const RBAC = 'rbac.authorization.k8s.io/v1';
const HERE = 'https://kubernetes.default.svc';
const ARGO = 'argocd-controller';

/** `cluster` has an Argo CD that tracks by label. `hub` has one that tracks by annotation, and deploys to `cluster` too. */
let cluster: Cluster;
let hub: Cluster;

function app(name: string, spec: Fields = {}, status: Fields = {}, namespace = 'argocd'): Obj {
  const fields = {
    spec: { project: 'default', destination: { server: HERE, namespace: name }, ...spec },
    status: { controllerNamespace: 'argocd', ...status },
  };
  return obj('argoproj.io/v1alpha1', 'Application', name, namespace, {}, fields);
}

const tracked = (name: string, labels: Fields = {}): Fields => ({ labels: { [INSTANCE]: name, ...labels } });
const ofOrders = { 'example.com/db': 'orders' };

/** A namespace and an Application of that name, with a Db from Git. */
async function deployed(name: string, spec?: Fields, status?: Fields): Promise<Obj> {
  await cluster.namespace(name);
  await cluster.create(app(name, spec, status));
  return cluster.create(obj('example.com/v1', 'Db', 'orders', name, tracked(name)), ARGO);
}

async function doctor(args: string[], kubeconfig = cluster.kubeconfig) {
  const { code, stdout, stderr } = await kinship(['doctor', '-o', 'json', ...args], { kubeconfig });
  const findings = JSON.parse(stdout || `{"failed": ${JSON.stringify(stderr)}}`) as Fields[];
  expect(findings).toBeInstanceOf(Array);
  expect(code).toBe(findings.some(({ risk }) => !ADVISORIES.includes(risk)) ? 1 : 0);
  return { findings, stdout, stderr, risks: findings.map(({ risk, object }) => `${risk} ${object.name}`) };
}

/** The kubeconfig of someone who may read only these resources, in one namespace. */
async function tenant(namespace: string, resources: string[]): Promise<string> {
  const rules = [{ apiGroups: ['*'], resources, verbs: ['get', 'list'] }];
  const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'tenant' };
  const subjects = [{ kind: 'ServiceAccount', namespace, name: 'tenant' }];
  await cluster.createAll(
    obj('v1', 'ServiceAccount', 'tenant', namespace),
    obj(RBAC, 'Role', 'tenant', namespace, {}, { rules }),
    obj(RBAC, 'RoleBinding', 'tenant', namespace, {}, { roleRef, subjects }),
  );
  const token = await cluster.serviceAccountToken(namespace, 'tenant');
  const api = new Api(cluster.port, token);
  await eventually(() => api.list('v1', 'ConfigMap', namespace));
  api.closeConnections();
  return cluster.writeKubeconfig({ token, namespace });
}

beforeAll(async () => {
  const crds = [...ARGOCD_CRDS, crd('example.com', 'Db'), crd('velero.io', 'Schedule'), crd('velero.io', 'Backup')];
  [cluster, hub] = await Promise.all([
    Cluster.start({ controllers: false, crds }),
    Cluster.start({ controllers: false, crds: ARGOCD_CRDS, policyCrd: false }),
  ]);
  await Promise.all([cluster.namespace('argocd'), hub.namespace('gitops')]);
  await cluster.create(
    configMap('argocd-cm', 'argocd', {}, { data: { 'application.resourceTrackingMethod': 'label' } }),
  );
});
afterAll(() => Promise.all([cluster?.stop(), hub?.stop()]));

describe('doctor', () => {
  test.concurrent('reports a copied label worst first, with parent and remedy, and never shows data', async () => {
    await deployed('copied');
    const applied = JSON.stringify({ kind: 'Secret', metadata: { name: 'x' }, stringData: { password: 'hunter2' } });
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': applied };
    await cluster.createAll(
      configMap('tuning', 'copied', { labels: ofOrders }),
      secret(
        'login',
        'copied',
        { ...tracked('copied', ofOrders), annotations },
        { stringData: { password: 'hunter2' } },
      ),
    );
    const { findings, risks, stdout, stderr } = await doctor(['-n', 'copied']);
    expect(risks).toEqual(['Prune login', 'Delete login', 'NoAdmission argocd-cm', 'Hidden tuning']);
    expect(findings[0]).toMatchObject({
      object: { apiVersion: 'v1', kind: 'Secret', namespace: 'copied', name: 'login' },
      parent: { apiVersion: 'example.com/v1', kind: 'Db', namespace: 'copied', name: 'orders' },
      family: 'Db.example.com',
      application: 'copied',
      remedy: expect.stringContaining('kinship suggest'),
    });
    const text = await kinship(['doctor', '-n', 'copied', '--ignore', 'hidden'], { kubeconfig: cluster.kubeconfig });
    expect(text.stdout).toMatch(
      /^Db.example.com\n {2}Prune: .*\n.*too.\n {4}Secret copied\/login +of Db orders, in Application copied\n/,
    );
    expect(text.stdout).toMatch(/\n1 Prune, 1 NoAdmission among \d+ objects/);
    expect(stdout + stderr + text.stdout).not.toMatch(/hunter2|aHVudGVyMg/);
  });

  test.concurrent('lists Applications once, and has them among the objects all the same', async () => {
    await deployed('once');
    const client = Client.connect({ kubeconfig: cluster.kubeconfig });
    const [list, listed] = [client.list.bind(client), [] as string[]];
    client.list = (collection, ...rest) => {
      listed.push(collection.kind.kind);
      return list(collection, ...rest);
    };
    const live = new LiveCluster(client);
    const notes = { skipped: [], remarks: [] };
    const inspection = await readInventory({ instanceLabels: [] }, { cluster: live, hub: live }, notes);
    await diagnose(inspection).finally(() => client.close());
    expect(listed.filter((kind) => kind === 'Application')).toHaveLength(1);
    expect(inspection.inventory.snapshot.store.get('Application.argoproj.io', 'argocd', 'once')).toBeDefined();
  });

  test.concurrent("raises no alarm for Helm, hooks, furniture, or another cluster's Application", async () => {
    await deployed('quiet');
    await cluster.create(app('faraway', { destination: { server: 'https://faraway.example', namespace: 'quiet' } }));
    const helm = (name: string) => ({
      ...tracked(name, { app: 'orders' }),
      annotations: { 'meta.helm.sh/release-name': name },
    });
    for (const name of ['orders', 'faraway'])
      await cluster.create(configMap(`${name}-values`, 'quiet', helm(name)), 'helm');
    await cluster.create(
      secret('sh.helm.release.v1.orders.v1', 'quiet', { labels: { name: 'orders', owner: 'helm' } }),
    );
    const hook = { ...tracked('quiet'), annotations: { 'argocd.argoproj.io/hook': 'PreSync' } };
    await cluster.create(configMap('orders-migration', 'quiet', hook), ARGO);
    await cluster.createAll(
      configMap('kube-root-ca.crt', 'quiet'),
      obj('v1', 'ServiceAccount', 'default', 'quiet'),
      obj('v1', 'Endpoints', 'orders', 'quiet', tracked('quiet', ofOrders)),
      obj('coordination.k8s.io/v1', 'Lease', 'orders', 'quiet', tracked('quiet', ofOrders)),
      configMap('orders-notes', 'quiet'),
    );
    expect((await doctor(['-n', 'quiet'])).findings).toEqual([]);
  });

  test.concurrent("names the shipped policy, and an operator's own setting as data/operators.yaml has it", async () => {
    await deployed('known');
    await cluster.create(obj('velero.io/v1', 'Schedule', 'nightly', 'known', tracked('known')), ARGO);
    await cluster.createAll(
      obj('velero.io/v1', 'Backup', 'nightly-1', 'known', tracked('known', { 'velero.io/schedule-name': 'nightly' })),
      workload('StatefulSet', 'ts-web', 'known', { 'tailscale.com/parent-resource': 'web' }),
    );
    const { findings } = await doctor(['-n', 'known', '--ignore', 'Delete,NoAdmission']);
    expect(findings).toMatchObject([
      { risk: 'Prune', family: 'Velero', policy: 'velero', parent: { name: 'nightly' } },
      { risk: 'Hidden', family: 'Tailscale', remedy: expect.stringContaining('ProxyClass') },
    ]);
    const data = readFileSync(projectPath('data/operators.yaml'), 'utf8');
    for (const { setting } of findings) expect(data).toContain(`setting: ${setting}\n`);
  });

  test("gives Zalando's `ignored_annotations` as they must be, and names `inherited_labels` where that is the cause", async () => {
    for (const kind of ['postgresql', 'OperatorConfiguration']) await cluster.define(crd('acid.zalan.do', kind));
    await deployed('zalando');
    await cluster.create(obj('acid.zalan.do/v1', 'postgresql', 'shop', 'zalando', tracked('zalando')), ARGO);
    const spilo = { application: 'spilo', 'cluster-name': 'shop' };
    const [set] = await cluster.createAll(workload('StatefulSet', 'shop', 'zalando', spilo));
    const remedy = async (): Promise<string> =>
      (await doctor(['-n', 'zalando'])).findings.find(({ object }) => object.kind === 'StatefulSet')!.remedy;
    const keys = ['tracking-id', 'installation-id', 'sync-options', 'compare-options', 'hook']
      .map((key) => `argocd.argoproj.io/${key}`)
      .concat('kinship.dev/link');
    expect(await remedy()).toContain(`Have \`${keys.join()}\` in the operator's \`ignored_annotations\`.`);

    const configuration = {
      kubernetes: { ignored_annotations: ['mine', ...keys.filter((key) => !key.endsWith('hook'))] },
    };
    await cluster.createAll(
      obj('acid.zalan.do/v1', 'OperatorConfiguration', 'main', 'zalando', {}, { configuration }),
      configMap('postgres-operator', 'zalando'),
    );
    const advice = await remedy();
    expect(advice).toContain(
      'Add `argocd.argoproj.io/hook` to `ignored_annotations` in OperatorConfiguration zalando/main.',
    );
    expect(advice).toContain(
      `Set \`ignored_annotations\` in ConfigMap zalando/postgres-operator to \`${keys.join()}\`.`,
    );
    expect(advice).not.toMatch(/No link is safe|enable_owner_references|inherited_labels/);

    await cluster.patch(set!, { metadata: tracked('zalando') });
    expect(await remedy()).toContain(`copies ${INSTANCE} from the parent if \`inherited_labels\` has that key`);
    await cluster.delete(set!);
  });

  test.concurrent('says so if a policy of the cluster matches and is only in Audit', async () => {
    await deployed('audited');
    const rules = [rule('ConfigMap', { label: { key: 'audited' } })];
    await cluster.createAll(
      policy('audited', 'Db.example.com', rules, { mode: 'Audit' }),
      configMap('child', 'audited', { labels: { audited: 'orders' } }),
    );
    const { findings } = await doctor(['-n', 'audited']);
    expect(findings).toMatchObject([
      { risk: 'Hidden', remedy: expect.stringContaining('audited matches it, but is in Audit') },
    ]);
  });

  test.concurrent('finds forbidden and dead references, and Git objects that an owner keeps', async () => {
    const db = await deployed('owners');
    await cluster.namespace('owners-elsewhere');
    const foreign = await cluster.create(configMap('foreign', 'owners-elsewhere'));
    const reference = (change: Fields) => ({ ownerReferences: [{ ...ownedBy(db).ownerReferences[0], ...change }] });
    await cluster.create(configMap('adopted', 'owners', { ...tracked('owners'), ...ownedBy(db) }), ARGO);
    await cluster.createAll(
      configMap('owners-fine', 'owners', ownedBy(db)),
      configMap('owners-across', 'owners', ownedBy(foreign)),
      obj(RBAC, 'ClusterRole', 'owners-global', undefined, ownedBy(db)),
      configMap('owners-restored', 'owners', reference({ uid: 'from-another-cluster' })),
      configMap('owners-unserved', 'owners', reference({ apiVersion: 'gone.example.com/v1' })),
    );
    expect((await doctor([])).risks.filter((risk) => / (owners-|adopted)/.test(risk))).toEqual([
      'ForbiddenOwner owners-across',
      'ForbiddenOwner owners-global',
      'DeadOwner owners-restored',
      'DeadOwner owners-unserved',
      'NeverPruned adopted',
    ]);
  });

  test.concurrent('finds what the anchor alone holds, and Owner links on data', async () => {
    const db = await deployed('anchored');
    const { uid } = (await cluster.get(obj('v1', 'Namespace', 'kube-system')))!.metadata;
    const anchor = { apiVersion: 'v1', kind: 'Namespace', name: 'kube-system', uid };
    await cluster.create(pvc('bare', 'anchored', { ownerReferences: [anchor] }), 'kinship/dbs');
    const link = { ownerReferences: [{ ...ownedBy(db).ownerReferences[0], controller: undefined }, anchor] };
    for (const child of [
      configMap('alone', 'anchored', { ownerReferences: [anchor] }),
      configMap('linked', 'anchored', link),
      pvc('disk', 'anchored', link),
    ])
      await cluster.create(child, 'kinship/dbs');
    expect((await doctor(['-n', 'anchored'])).risks).toEqual([
      'OwnerOnData disk',
      'OwnerOnData bare',
      'AnchorOnly alone',
      'AnchorOnly bare',
    ]);
  });

  test.concurrent('finds ready Pods that stay Progressing, and none that is meant to end', async () => {
    const db = await deployed('pods');
    await cluster.create(obj('v1', 'ServiceAccount', 'default', 'pods'));
    const never = { restartPolicy: 'Never' };
    const spec = { template: { spec: pod('', '', {}, never).spec } };
    const job = await cluster.create(obj('batch/v1', 'Job', 'dump', 'pods', ownedBy(db), { spec }));
    const pods = await cluster.createAll(
      pod('stuck', 'pods', ownedBy(db), never),
      pod('unready', 'pods', ownedBy(db), never),
      pod('restarted', 'pods', ownedBy(db)),
      pod('of-a-job', 'pods', ownedBy(job), never),
      pod('in-no-application', 'pods', {}, never),
    );
    for (const one of pods) {
      const conditions = [{ type: 'Ready', status: one.metadata.name === 'unready' ? 'False' : 'True' }];
      await cluster.patch(one, { status: { phase: 'Running', conditions } }, 'status');
    }
    expect((await doctor(['-n', 'pods'])).findings).toMatchObject([
      { risk: 'StuckProgressing', object: { name: 'stuck' }, parent: { name: 'orders' } },
    ]);
  });

  test.concurrent(
    'believes Argo CD that an object is not in Git, and offers no policy that would pass it by',
    async () => {
      const resources = [
        { kind: 'ConfigMap', namespace: 'mimic', name: 'child', status: 'OutOfSync', requiresPruning: true },
      ];
      await deployed('mimic', {}, { resources });
      const child = configMap('child', 'mimic', tracked('mimic', ofOrders));
      await cluster.kubectl(['apply', '-f', '-'], JSON.stringify(child));
      expect((await doctor(['-n', 'mimic', '--ignore', 'Delete'])).findings).toMatchObject([
        { risk: 'Prune', remedy: expect.stringContaining('Kinship will not write to it') },
      ]);
    },
  );

  test.concurrent("finds a child that a policy declines as Git's, although Git does not have it", async () => {
    const inGit = (name: string) => ({ kind: 'ConfigMap', namespace: 'mistaken', name, status: 'Synced' });
    await deployed('mistaken', {}, { resources: [inGit('real'), { ...inGit('fake'), requiresPruning: true }] });
    await cluster.create(policy('mistaken', 'Db.example.com', [rule('ConfigMap', { label: { key: 'mistaken' } })]));
    const items = ['real', 'fake'].map((name) =>
      configMap(name, 'mistaken', tracked('mistaken', { mistaken: 'orders' })),
    );
    await cluster.kubectl(['apply', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
    expect((await doctor(['-n', 'mistaken'])).risks).toEqual(['Prune fake', 'Delete fake', 'MistakenForGit fake']);
  });

  test.concurrent("warns of Helm 4's conflict without failing, and its remedy works", async () => {
    await deployed('charted');
    const chart = join(cluster.dir, 'chart');
    mkdirSync(join(chart, 'templates'), { recursive: true });
    writeFileSync(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: chart\nversion: 1.0.0\n');
    const helm = async (release: string, annotations: Fields, ...flags: string[]) => {
      writeFileSync(join(chart, 'templates/map.yaml'), JSON.stringify(configMap(release, 'charted', { annotations })));
      const args = ['upgrade', '--install', release, chart, '--namespace=charted', ...flags];
      return runProgram(await program('helm'), args, { env: helmEnv(cluster) });
    };
    const guard = `${SYNC_OPTIONS}=Prune=false,Delete=false,SetBy=kinship`;
    for (const [release, serverSide] of Object.entries({ applied: true, updated: false })) {
      expect(await helm(release, {}, `--server-side=${serverSide}`)).toMatchObject({ code: 0 });
      await cluster.kubectl(['annotate', '-n', 'charted', `cm/${release}`, guard, '--field-manager=kinship/charts']);
    }
    const { risks, findings } = await doctor(['-n', 'charted']);
    expect(risks).toEqual(['HelmConflict applied']);

    const own = { [SYNC_OPTIONS]: 'Replace=true' };
    expect(await helm('updated', own)).toMatchObject({ code: 0 });
    expect(await helm('applied', own)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/conflict with "kinship/),
    });
    const [flag] = /--[\w-]+/.exec(findings[0]!.remedy)!;
    expect(await helm('applied', own, flag)).toMatchObject({ code: 0 });
    expect((await cluster.get(configMap('applied', 'charted')))!.metadata.annotations).toMatchObject(own);
    expect((await doctor(['-n', 'charted'])).risks).toEqual([]);
  });

  test.concurrent('does not report a child that is out of view because it must not be lent a tracking-id', async () => {
    const db = await deployed('unlent');
    await cluster.patch(db, { metadata: { annotations: { [TRACKING_ID]: 'unlent:example.com/Db:unlent/orders' } } });
    const labels = { unlent: 'orders' };
    await cluster.createAll(
      policy('unlent', 'Db.example.com', [rule('ConfigMap', { label: { key: 'unlent' } }, { link: 'Tracking' })]),
      configMap('plain', 'unlent', { labels }),
      configMap('hook', 'unlent', { labels, annotations: { 'helm.sh/hook': 'pre-install' } }),
    );
    expect((await doctor(['-n', 'unlent'])).risks).toEqual(['Hidden plain']);
  });

  test.concurrent('knows an Application in another namespace by its longer name', async () => {
    await cluster.namespace('team');
    await cluster.createAll(
      app('web', {}, {}, 'team'),
      configMap('long', 'team', tracked('team_web')),
      configMap('short', 'team', tracked('web')),
    );
    expect((await doctor(['-n', 'team'])).risks).toEqual(['Prune long', 'Delete long']);
  });

  test.concurrent('works with what a tenant may read, names the rest, and calls no unread owner dead', async () => {
    await deployed('tenant');
    const owner = await cluster.create(secret('owner', 'tenant'));
    await cluster.createAll(
      configMap('child', 'tenant', tracked('tenant', ofOrders)),
      configMap('owned', 'tenant', ownedBy(owner)),
      configMap('helm', 'tenant', tracked('some-release')),
    );
    const kubeconfig = await tenant('tenant', ['configmaps', 'dbs']);
    const { risks, findings, stderr } = await doctor([], kubeconfig);
    expect(risks).toEqual(['Prune child', 'Delete child']);
    expect(findings[0]!.assumes).toContain(`Argo CD tracks by the label ${INSTANCE}`);
    expect(stderr).toMatch(/kinds that you may not list: .* secrets,/);
    expect(stderr).toContain("skipped Argo CD's settings");
    expect(stderr).toContain("skipped all namespaces but your context's, tenant");
    expect(await kinship(['doctor', '-A'], { kubeconfig })).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('choose one with -n'),
    });
  });

  test.concurrent('impact gives a tenant one line for the kinds that were not read, and fails --fail-on', async () => {
    const db = await deployed('partial');
    await cluster.create(configMap('child', 'partial', ownedBy(db)));
    const kubeconfig = await tenant('partial', ['configmaps', 'dbs']);
    const impact = (...flags: string[]) => kinship(['impact', 'db/orders', ...flags], { kubeconfig });
    const [text, json] = await Promise.all([impact('--fail-on', 'data'), impact('-o', 'json')]);
    expect([text.code, json.code]).toEqual([1, 0]);
    expect(text.stdout.match(/^[├└]─ .*(?=:)/gm)).toEqual([
      '├─ Any Backup, PersistentVolumeClaim or Secret in partial  Unknown (data)',
      '├─ ConfigMap partial/child  Deleted',
      '└─ Any AppProject, Application, ApplicationSet or Schedule in partial  Unknown',
    ]);
    const object = { apiVersion: 'v1', kind: 'Secret', namespace: 'partial', name: '*' };
    expect(JSON.parse(json.stdout)).toContainEqual(expect.objectContaining({ object, outcome: 'Unknown' }));
  });

  test.concurrent('a command says so if its answer would rest on what it may not read', async () => {
    await cluster.namespace('narrow');
    const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'narrow' };
    const subjects = [{ kind: 'ServiceAccount', namespace: 'narrow', name: 'tenant' }];
    const rules = [{ apiGroups: ['kinship.dev'], resources: ['linkagepolicies'], verbs: ['list'] }];
    await cluster.createAll(
      obj(RBAC, 'ClusterRole', 'narrow', undefined, {}, { rules }),
      obj(RBAC, 'ClusterRoleBinding', 'narrow', undefined, {}, { roleRef, subjects }),
      configMap('argocd-cmd-params-cm', 'narrow', {}, { data: { 'application.namespaces': 'team-*' } }),
    );
    const kubeconfig = await tenant('narrow', ['configmaps', 'applications', 'applicationsets']);
    const [values, admission, change] = await Promise.all([
      kinship(['doctor', '-o', 'values'], { kubeconfig }),
      kinship(['generate', 'admission', 'velero'], { kubeconfig }),
      kinship(['impact', '--repo', cluster.dir, '--argocd-namespace', 'narrow'], { kubeconfig }),
    ]);
    expect(values).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining("Kinship's Deployment") });
    expect(admission).toMatchObject({ code: 0, stderr: expect.stringContaining('give --instance-labels') });
    expect(change).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('Argo CD may have others') });
  });

  test.concurrent('takes the settings and Applications of an Argo CD in another cluster', async () => {
    await cluster.namespace('spoke');
    const id = (name: string, installation = 'hub') => ({
      annotations: {
        [TRACKING_ID]: `${name}:example.com/Db:spoke/orders`,
        'argocd.argoproj.io/installation-id': installation,
      },
    });
    const resources = [{ group: 'example.com', kind: 'Db', namespace: 'spoke', name: 'orders', status: 'Synced' }];
    const status = { controllerNamespace: 'gitops', resources };
    await hub.createAll(
      configMap('argocd-cm', 'gitops', {}, { data: { installationID: 'hub' } }),
      app('spoke', { destination: { name: 'production' } }, status, 'gitops'),
      app('local', {}, status, 'gitops'),
    );
    await cluster.create(obj('example.com/v1', 'Db', 'orders', 'spoke', id('spoke')), ARGO);
    await cluster.createAll(
      pvc('ours', 'spoke', id('spoke')),
      pvc('of-another-installation', 'spoke', id('spoke', 'other')),
      pvc('of-the-hub-itself', 'spoke', id('local')),
    );
    const hubConfig = cluster.save('hub', readFileSync(hub.kubeconfig, 'utf8').replaceAll('"lab"', '"hub"'));
    const both = `${cluster.kubeconfig}:${hubConfig}`;
    const { findings, stderr } = await doctor(['-n', 'spoke', '--argocd-context', 'hub', '--ignore', 'Hidden'], both);
    expect(findings).toMatchObject([{ risk: 'Delete', object: { name: 'ours' }, application: 'spoke' }]);
    expect([findings[0]!.assumes, stderr]).toEqual([undefined, '']);
    expect((await doctor(['-n', 'spoke'])).stderr).toMatch(/\(spoke\).*--argocd-context/);

    const harmless = ['--profile', cluster.save('profile.json', JSON.stringify(profile('db', 'Db.example.com')))];
    const [ours, theHubs] = await Promise.all(
      ['pvc/ours', 'pvc/of-the-hub-itself'].map(async (name) => {
        const args = ['explain', name, '-n', 'spoke', '--argocd-context', 'hub', '-o', 'json', ...harmless];
        return JSON.parse((await kinship(args, { kubeconfig: both })).stdout).argocd;
      }),
    );
    expect(ours.now).toMatchObject({
      application: 'spoke',
      deleted: true,
      message: expect.not.stringContaining('assumes'),
    });
    expect([theHubs.now.deleted, theHubs.remarks[0]]).toEqual([false, expect.stringContaining('Application local')]);

    const impact = ['impact', 'app/spoke', '-n', 'gitops', '--argocd-context', 'hub', '--cascade', '-o', 'json'];
    const rows = JSON.parse((await kinship([...impact, ...harmless], { kubeconfig: both })).stdout);
    expect(rows.map(({ outcome, object, context }) => [outcome, object.name, context])).toEqual([
      ['Deleted', 'ours', undefined],
      ['Deleted', 'spoke', 'hub'],
      ['Deleted', 'orders', undefined],
      ['Kept', 'of-another-installation', undefined],
      ['Kept', 'of-the-hub-itself', undefined],
    ]);
  });

  test.concurrent.each([
    [['-n', 'nowhere'], 'there is no namespace nowhere'],
    [['--ignore', 'Prunes'], '"Prunes" is not one of Prune, Delete'],
    [['--argocd-context', 'nowhere'], 'nowhere'],
    [['--context', 'lab', '--context', 'nowhere'], 'there is no context "nowhere"'],
    [['--fail-on', ''], 'It must name a risk'],
    [['--fail-on', 'Prune', '--ignore', 'prune'], 'could never fail'],
    [['--baseline', 'absent.yaml'], 'absent.yaml: no such file'],
  ])('refuses %j as bad usage', async (args, message) => {
    const result = await kinship(['doctor', ...args], { kubeconfig: cluster.kubeconfig });
    expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
  });
});

describe('doctor in CI', () => {
  const run = (args: string[], kubeconfig = cluster.kubeconfig) => kinship(['doctor', ...args], { kubeconfig });

  test.concurrent('fails only on the chosen risks, and only on findings that the baseline lacks', async () => {
    await deployed('gated');
    await cluster.create(configMap('tuning', 'gated', { labels: ofOrders }));
    const first = await run(['-n', 'gated', '--fail-on', 'Prune,Delete', '--strict', '-o', 'yaml']);
    expect(first).toMatchObject({ code: 0, stderr: '', stdout: expect.stringContaining('risk: Hidden') });
    const args = ['-n', 'gated', '--baseline', cluster.save('accepted.yaml', first.stdout), '-o', 'markdown'];
    expect(await run(args)).toMatchObject({ code: 0, stdout: expect.stringContaining('accepts 1 finding.') });
    await cluster.create(configMap('fresh', 'gated', { labels: ofOrders }));
    const { code, stdout } = await run(args);
    expect([code, stdout.match(/^- .*/gm)]).toEqual([
      1,
      ['- `ConfigMap gated/fresh` of Db orders, in Application gated'],
    ]);
  });

  test.concurrent.each([
    ['everywhere', []],
    ['confined', ['--namespaces', 'confined']],
  ])('reads all that it needs with the generated role (%s), and fails --strict without it', async (name, flags) => {
    await deployed(name);
    await cluster.create(obj('v1', 'ServiceAccount', 'doctor', name));
    const partial = await tenant(name, ['configmaps']);
    expect(await run(['--strict'], partial)).toMatchObject({ code: 1, stdout: expect.stringContaining('No findings') });

    const generate = ['generate', 'rbac', '--doctor', '--service-account', `${name}/doctor`, ...flags];
    await cluster.kubectl(['apply', '-f', '-'], (await kinship(generate, { kubeconfig: cluster.kubeconfig })).stdout);
    const as = `--as=system:serviceaccount:${name}:doctor`;
    await eventually(() => cluster.kubectl(['get', 'configmaps', '-n', name, '-o', 'json', as]));
    await expect(cluster.kubectl(['get', 'pods/x', '-n', name, as])).rejects.toThrow('cannot get');
    const kubeconfig = cluster.writeKubeconfig({ token: await cluster.serviceAccountToken(name, 'doctor') });
    const args = ['--strict', '--fail-on', 'none', '-n', name];
    expect(await run(args, kubeconfig)).toMatchObject({ code: 0, stderr: '' });

    const impact = ['impact', `application/${name}`, '-n', 'argocd', '--cascade', '--fail-on', 'data'];
    const { code, stdout } = await kinship(impact, { kubeconfig });
    expect(stdout).toContain(`Db ${name}/orders  Deleted`);
    // An Application can track an object in any namespace, so a confined role leaves the answer open.
    expect(code).toBe(name === 'confined' ? 1 : 0);
  });

  test.concurrent('passes --strict although a deleted Application has left an object behind', async () => {
    await deployed('leftover');
    await cluster.create(pvc('disk', 'leftover', tracked('deleted-long-ago')), ARGO);
    const result = await run(['-n', 'leftover', '--strict', '--fail-on', 'none']);
    expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining('(deleted-long-ago)') });
  });

  test.concurrent('checks several clusters, and goes on after one that does not answer', async () => {
    await deployed('fleet');
    await hub.namespace('fleet');
    await cluster.create(configMap('tuning', 'fleet', { labels: ofOrders }));
    const renamed = (path: string, name: string) =>
      cluster.save(`fleet-${name}`, readFileSync(path, 'utf8').replaceAll('"lab"', `"${name}"`));
    const down = renamed(cluster.writeKubeconfig({ port: await freePort() }), 'down');
    const kubeconfig = [cluster.kubeconfig, renamed(hub.kubeconfig, 'hub'), down].join(':');
    const contexts = ['down', 'hub', 'lab'].flatMap((name) => ['--context', name]);
    const { code, stdout, stderr } = await run(
      [...contexts, '-n', 'fleet', '--fail-on', 'none', '-o', 'json'],
      kubeconfig,
    );
    expect(JSON.parse(stdout)).toMatchObject([{ context: 'lab', risk: 'Hidden', object: { name: 'tuning' } }]);
    expect([code, stderr]).toEqual([1, expect.stringContaining('context down: it was not checked')]);
  });
});

describe('doctor, as admission policies arrive,', () => {
  test('stops reporting label tracking and a stale operationState', async () => {
    const selective = (initiatedBy: Fields) => ({
      operationState: {
        phase: 'Succeeded',
        operation: { initiatedBy, sync: { resources: [{ kind: 'Db', name: 'orders' }] } },
      },
    });
    await deployed('late', {}, selective({ username: 'admin' }));
    await cluster.createAll(
      app('self-healed', { destination: { server: HERE, namespace: 'late' } }, selective({ automated: true })),
      pvc('disk', 'late', tracked('late', ofOrders)),
    );
    const args = ['-n', 'late', '--ignore', 'Prune,Delete'];
    expect((await doctor(args)).risks).toEqual(['NoAdmission argocd-cm', 'StaleOperation late']);

    await cluster.kubectl(['apply', '-f', projectPath('manifests/optional/fresh-operation-state.yaml')]);
    const risksWith = async (fields: Fields) => {
      const rules = [
        rule('PersistentVolumeClaim', { label: { key: 'example.com/db' } }, { link: 'Tracking', ...fields }),
      ];
      const file = cluster.save('dbs.json', policy('dbs', 'Db.example.com', rules));
      const { stdout } = await kinship(['generate', 'admission', file], { kubeconfig: cluster.kubeconfig });
      await cluster.kubectl(['apply', '-f', '-'], stdout);
      return (await doctor(args)).risks;
    };
    // Admission skips this rule, and the policy that renews anchors protects no new child.
    expect(await risksWith({ unless: { kinds: ['Node'] } })).toEqual(['NoAdmission argocd-cm']);
    expect(await risksWith({})).toEqual([]);
    expect(await risksWith({ onGuardTaken: 'Merge' })).toEqual([]);

    // This child is of the same kind, but does not have the label that the admission policy looks for.
    await cluster.create(pvc('other', 'late', tracked('late', { 'example.com/db-name': 'orders' })));
    expect((await doctor(args)).findings).toMatchObject([{ risk: 'NoAdmission', children: [{ name: 'other' }] }]);
  });
});

/** These tests change Argo CD's release and settings for the whole cluster, so they come last and run in order. */
describe("Argo CD's real settings", () => {
  const cli = (args: string[], kubeconfig = cluster.kubeconfig) => kinship(args, { kubeconfig });
  const configure = (data: Fields) => cluster.patch(configMap('argocd-cm', 'argocd'), { data });
  const argoCdWorkload = (image: string) =>
    workload('StatefulSet', 'argocd-application-controller', 'argocd', { a: 'b' }, { image });
  let anchor: Fields;

  beforeAll(async () => {
    const { uid } = (await cluster.get(obj('v1', 'Namespace', 'kube-system')))!.metadata;
    anchor = { apiVersion: 'v1', kind: 'Namespace', name: 'kube-system', uid };
  });

  test('decide what doctor takes to be drawn, ignored, and within reach of the anchor', async () => {
    await configure({ 'application.resourceTrackingMethod': 'annotation' });
    await cluster.namespace('released');
    const resources = [{ kind: 'Namespace', name: 'kube-system', status: 'Synced' }];
    await cluster.createAll(app('released'), app('platform', {}, { resources }), argoCdWorkload('argocd:v3.1.9'));
    const annotations = { [TRACKING_ID]: 'released:rbac.authorization.k8s.io/ClusterRole:released/parent' };
    const parent = await cluster.create(obj(RBAC, 'ClusterRole', 'parent', undefined, { annotations }), ARGO);
    const ownerReferences = [{ ...ownedBy(parent).ownerReferences[0], controller: undefined }, anchor];
    const guarded = {
      ...annotations,
      'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
      'argocd.argoproj.io/ignore-healthcheck': 'true',
    };
    await cluster.create(configMap('quota', 'released', { ownerReferences }), 'kinship/p');
    await cluster.create(
      {
        ...workload('Deployment', 'worker', 'released', { a: 'b' }),
        metadata: { name: 'worker', namespace: 'released', annotations: guarded },
      },
      'kinship/p',
    );
    const args = ['-n', 'released'];
    expect((await doctor(args)).risks).toEqual(['Hidden quota', 'HealthNotIgnored worker']);

    await cluster.patch(argoCdWorkload(''), { spec: argoCdWorkload('argocd:v3.3.0').spec });
    expect((await doctor(args)).findings).toMatchObject([
      { risk: 'AnchorInApplication', object: { name: 'platform' }, children: [{ name: 'quota' }] },
    ]);
    const spec = { destinations: [{ server: '*', namespace: 'kube-system' }] };
    await cluster.create(obj('argoproj.io/v1alpha1', 'AppProject', 'narrow', 'argocd', {}, { spec }));
    await cluster.patch(app('platform'), { spec: { project: 'narrow' } });
    expect((await doctor(args)).risks).toEqual([]);
  });

  test('are what explain and tree go by, and explain reads a link without the policies', async () => {
    await cluster.create(pvc('helm', 'released', tracked('some-release')));
    const [helm, tree, linked] = await Promise.all([
      cli(['explain', 'pvc/helm', '-n', 'released']),
      cli(['tree', 'application/released']),
      tenant('released', ['configmaps']).then((kubeconfig) => cli(['explain', 'cm/quota', '-o', 'json'], kubeconfig)),
    ]);
    expect(helm.stdout).toMatch(/no Application tracks it.\n.*neither pruned nor deleted/);
    expect(tree.stdout).toBe(`Application argocd/released
├─ ClusterRole parent  in Git
│  └─ ConfigMap released/quota  owned
└─ Deployment released/worker  tracked, not in Git
`);
    expect(JSON.parse(linked.stdout)).toMatchObject({
      reason: 'Linked',
      link: 'Owner',
      policy: 'p',
      message: 'owned by ClusterRole parent, and kept when that goes',
      changes: [],
    });
  });

  test("are compared with the controller's flag, and keep unlink from exposing a child", async () => {
    await configure({
      'application.resourceTrackingMethod': 'label',
      'application.instanceLabelKey': 'example.com/app',
    });
    await cluster.namespace('kinship-system');
    await cluster.kubectl(['apply', '-f', projectPath('manifests/deployment.yaml')]);
    expect((await doctor(['-n', 'kinship-system'])).findings).toEqual([]);
    await cluster.kubectl([
      'set',
      'env',
      '-n',
      'kinship-system',
      'deployment/kinship',
      'KINSHIP_INSTANCE_LABELS=app.kubernetes.io/instance',
    ]);
    const { findings } = await doctor(['-n', 'kinship-system']);
    expect(findings).toMatchObject([
      { risk: 'MissingInstanceLabel', remedy: expect.stringContaining('--instance-labels=example.com/app`') },
    ]);

    const db = await deployed('custom');
    const ownerReferences = [{ ...ownedBy(db).ownerReferences[0], controller: undefined }, anchor];
    const labels = { 'example.com/app': 'custom' };
    const child = await cluster.create(configMap('child', 'custom', { labels, ownerReferences }), 'kinship/gone');
    expect((await cli(['unlink', 'gone', '-n', 'custom'])).code).toBe(0);
    expect((await cluster.get(child))!.metadata.ownerReferences).toEqual([anchor]);
  });
});
