/** The guard as the chart installs it: confined, under its own account, with two replicas and no LinkagePolicy. */
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { CHART, helmEnv, runDeployment } from '../support/chart.ts';
import {
  Api,
  application,
  ArgoCd,
  ARGOCD_CRDS,
  Cluster,
  configMap,
  Controller,
  crd,
  eventually,
  gone,
  install,
  kinship,
  metadata,
  obj,
  output,
  ownedBy,
  program,
  projectPath,
  pvc,
  secret,
  waitFor,
  type Obj,
} from '../support/index.ts';

const CONFIRM = 'kinship.dev/confirm-deletion';
const DEFINITION = crd('example.com', 'Db');
const db = (name: string, namespace: string) => obj('example.com/v1', 'Db', name, namespace);
const namespaceNamed = (name: string) => obj('v1', 'Namespace', name);

let cluster: Cluster;
let argo: ArgoCd;
let replicas: Controller[];

async function helm(...args: string[]): Promise<string> {
  return output(await program('helm'), [...args, '--namespace=kinship-system'], { env: helmEnv(cluster) });
}

const installChart = (...flags: string[]) =>
  helm(
    'upgrade',
    '--install',
    'kinship',
    CHART,
    '--create-namespace',
    '--set-json=policies=[]',
    '--set=guard.enabled=true',
    ...flags,
  );

const tryDeleting = async (object: Obj, api: Api = cluster) =>
  api.send('DELETE', `${await api.path(object)}?dryRun=All`);

/** The message with which a deletion is refused, or undefined if it is allowed. */
async function refusal(object: Obj, api?: Api): Promise<string | undefined> {
  const { code, text } = await tryDeleting(object, api);
  if (code >= 300 && code !== 403) throw new Error(text);
  return code === 403 ? JSON.parse(text).message : undefined;
}

const refused = (object: Obj, api?: Api) => waitFor(() => refusal(object, api), `${object.metadata.name} is guarded`);
const allowed = (object: Obj) => eventually(async () => !(await refusal(object)), `${object.metadata.name} is let go`);
const confirm = (object: Obj, value: string | null = object.metadata.name, api: Api = cluster) =>
  api.patch(object, { metadata: { annotations: { [CONFIRM]: value } } });

/** An Application whose Db `one` owns a disk, and whose Db `empty` owns none. */
async function shop(name: string): Promise<Obj> {
  await argo.deploy(name, [db('one', name), db('empty', name), configMap('settings', name), secret('token', name)]);
  const disk = await cluster.create(pvc('one-data', name, ownedBy((await cluster.get(db('one', name)))!)));
  await Promise.all([db('one', name), application(name), namespaceNamed(name)].map((root) => refused(root)));
  return disk;
}

beforeAll(async () => {
  cluster = await Cluster.start({ crds: [...ARGOCD_CRDS, DEFINITION], policyCrd: false });
  [argo] = await Promise.all([ArgoCd.start(cluster), installChart()]);
  replicas = await Promise.all([runDeployment(cluster), runDeployment(cluster)]);
}, 300_000);
afterAll(() => cluster?.stop());

describe('with Argo CD in the same cluster', () => {
  test('every way to a disk is refused with the command that confirms it, and nothing else is', async () => {
    const [disk] = await Promise.all([shop('a'), shop('b')]);
    expect(await refusal(db('one', 'a'))).toContain(
      `Deleting Db a/one destroys PersistentVolumeClaim one-data. To go on: kubectl annotate dbs.example.com one -n a ${CONFIRM}=one`,
    );
    expect(await refusal(namespaceNamed('a'))).toContain(`To go on: kubectl annotate namespaces a ${CONFIRM}=a`);
    await eventually(async () => expect(await refusal(DEFINITION)).toContain('a/one-data and 1 more'));
    expect((await cluster.send('DELETE', '/apis/example.com/v1/namespaces/a/dbs?dryRun=All')).code).toBe(403);
    await expect(argo.api('DELETE', '/api/v1/applications/a')).rejects.toThrow('a/one-data');
    for (const other of [disk, db('empty', 'a'), configMap('settings', 'a'), secret('token', 'a')])
      expect(await refusal(other)).toBeUndefined();
  }, 240_000);

  test('the account reads no Secret, and can confirm nothing', async () => {
    const account = new Api(cluster.port, await cluster.serviceAccountToken());
    expect((await account.send('GET', '/api/v1/secrets')).code).toBe(403);
    await expect(confirm(db('one', 'a'), 'one', account)).rejects.toThrow('403');
    account.closeConnections();
  });

  test('a confirmation releases its own roots until it is taken back, a copy none, and doctor lists it', async () => {
    await Promise.all([confirm(application('a')), confirm(db('one', 'b'), 'a')]);
    await allowed(db('one', 'a'));
    expect(await refusal(db('one', 'b'))).toContain(`one -n b --overwrite ${CONFIRM}=one`);
    expect(await refusal(namespaceNamed('a'))).toBeDefined();
    const { stdout } = await kinship(['doctor'], { kubeconfig: cluster.kubeconfig });
    expect(stdout).toMatch(/ConfirmationStands:[^]*?Application argocd\/a.*\n +Remedy/);
    expect(stdout).toContain('Deleting Db b/one destroys PersistentVolumeClaim one-data.');
    await confirm(application('a'), null);
    await refused(db('one', 'a'));
  });

  test('a namespace can opt out, with its Application', async () => {
    await cluster.patch(namespaceNamed('a'), { metadata: { labels: { 'kinship.dev/guard': 'off' } } });
    await Promise.all([db('one', 'a'), application('a'), namespaceNamed('a')].map(allowed));
    expect(await refusal(application('b'))).toBeDefined();
    await cluster.patch(namespaceNamed('a'), { metadata: { labels: { 'kinship.dev/guard': null } } });
    await refused(db('one', 'a'));
  });

  test('the standby takes over, and one confirmation deletes an Application', async () => {
    const leading = await Promise.all(replicas.map((one) => one.metric('kinship_leader')));
    const standby = replicas[leading.indexOf(0)]!;
    expect(await standby.metric('kinship_guard_writes_total')).toBe(0);
    await replicas[leading.indexOf(1)]!.stop();
    replicas = [standby];
    await eventually(() => standby.metric('kinship_guard_records_current'));
    await confirm(application('a'));
    await allowed(db('one', 'a'));
    await argo.delete('a');
    await gone(cluster, pvc('one-data', 'a'));
    await allowed(namespaceNamed('a'));
  });

  test('an operator that the role does not name makes the records stale, and costs none of them', async () => {
    await cluster.define(crd('later.example.org', 'Volume'));
    await eventually(async () => (await replicas[0]!.metric('kinship_guard_records_current')) === 0);
    await argo.deploy('c', [pvc('from-git', 'c')]);
    expect(await refused(pvc('from-git', 'c'))).toContain('destroys the data that it holds');
    expect(await refusal(db('one', 'b'))).toBeDefined();
  });

  test('with Kinship down the refusals hold, and a confirmed Namespace goes with all that is in it', async () => {
    await replicas[0]!.kill();
    expect(await refusal(db('one', 'b'))).toBeDefined();
    await confirm(namespaceNamed('b'));
    await cluster.delete(namespaceNamed('b'));
    await gone(cluster, namespaceNamed('b'), 120);
  });

  test('a name stays one word in the command', async () => {
    // An aggregated API may allow any name. ClusterRoles do too, so a copy of the policy that covers them stands in.
    const admission = (kind: string, name: string, spec?: object) =>
      obj('admissionregistration.k8s.io/v1', `ValidatingAdmissionPolicy${kind}`, name, undefined, {}, { spec });
    const [policy, binding] = await Promise.all(
      ['', 'Binding'].map((kind) => cluster.get(admission(kind, 'kinship-guard'))),
    );
    const resourceRules = [
      { apiGroups: ['*'], apiVersions: ['*'], resources: ['clusterroles'], operations: ['DELETE'] },
    ];
    await cluster.createAll(
      admission('', 'roles', { ...policy!.spec, matchConstraints: { resourceRules } }),
      admission('Binding', 'roles', { ...binding!.spec, policyName: 'roles' }),
    );
    const role = await cluster.create(obj('rbac.authorization.k8s.io/v1', 'ClusterRole', "it's $(x)"));
    const roots = { [role.metadata.uid]: "destroys ' + 1 + '" };
    await cluster.create(obj('kinship.dev/v1alpha1', 'GuardRecord', 'odd', undefined, {}, { roots }));
    await cluster.create(obj('kinship.dev/v1alpha1', 'GuardRecord', 'empty'));
    expect(await refused(role)).toContain(
      String.raw`destroys ' + 1 + '. To go on: kubectl annotate clusterroles.rbac.authorization.k8s.io 'it'\''s $(x)' `,
    );
  });

  test('Warn only warns, and uninstalling leaves no refusal', async () => {
    const disk = pvc('from-git', 'c');
    await installChart('--set=guard.action=Warn');
    await allowed(disk);
    expect((await tryDeleting(disk)).warnings.join()).toContain('destroys the data that it holds');
    await helm('uninstall', 'kinship');
    await eventually(async () => expect(await tryDeleting(disk)).toMatchObject({ code: 200, warnings: [] }));
  });
});

describe('with Argo CD in another cluster', () => {
  let spoke: Cluster;
  afterAll(() => spoke?.stop());

  test('a rename is refused until it is confirmed, and the records go with Kinship', async () => {
    spoke = await Cluster.start({ crds: [DEFINITION] });
    const { stdout } = await kinship(['generate', 'guard'], { kubeconfig: spoke.kubeconfig });
    await install(spoke);
    await spoke.kubectl(['apply', '-f', '-'], stdout);
    const controller = await Controller.start(spoke, {
      flags: ['--guard'],
      kubeconfig: await spoke.serviceAccountKubeconfig(),
    });
    const config = JSON.stringify({ bearerToken: spoke.token, tlsClientConfig: { insecure: true } });
    const labels = { 'argocd.argoproj.io/secret-type': 'cluster' };
    await cluster.create(
      secret('spoke', 'argocd', { labels }, { stringData: { name: 'spoke', server: spoke.url, config } }),
    );
    await spoke.namespace('far');
    await argo.deploy('far', [db('one', 'far')], { spec: { destination: { server: spoke.url, namespace: 'far' } } });
    const disk = await spoke.create(pvc('one-data', 'far', ownedBy((await spoke.get(db('one', 'far')))!)));
    await refused(db('one', 'far'), spoke);

    await argo.commit('far', [db('two', 'far')]);
    expect(JSON.stringify(await argo.sync('far'))).toContain('destroys PersistentVolumeClaim one-data');
    await metadata(spoke, disk);
    await confirm(db('one', 'far'), 'one', spoke);
    expect((await argo.sync('far')).phase).toBe('Succeeded');
    await gone(spoke, disk);

    await controller.stop();
    const [record] = await spoke.list('kinship.dev/v1alpha1', 'GuardRecord');
    // This has the garbage collector look for the records' kind now, and not in half a minute.
    await spoke.define();
    await spoke.kubectl(['delete', '-k', projectPath('manifests'), '--wait=false']);
    await gone(spoke, record!);
  }, 300_000);
});
