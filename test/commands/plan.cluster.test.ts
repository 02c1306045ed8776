/** `plan`, `explain`, `tree` and `validate` against a cluster. */
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Client } from '../../src/kube/client.ts';
import { discover } from '../../src/kube/discovery.ts';
import { BUILTIN_KINDS } from '../../src/model/builtin-kinds.ts';
import type { Kind } from '../../src/model/kind.ts';
import { Cluster, configMap, Controller, crd, eventually, freePort, kinship, metadata } from '../support/index.ts';
import { obj, ownedBy, policy, rule, secret, TRACKING_ID, untouched, type Fields, type Obj } from '../support/index.ts';

const [DB, BY_LABEL, RBAC] = ['Db.example.com', { label: { key: 'db' } }, 'rbac.authorization.k8s.io'];
const annotations = { [TRACKING_ID]: 'shop:example.com/Db:a/one' };
const wanted = policy('p', DB, [rule('ConfigMap', BY_LABEL), rule('Secret', BY_LABEL, { link: 'Tracking' })]);
const REASONS = { mine: 'Linked', lost: 'NoParent', owned: 'AlreadyOwned', key: 'Linked', far: 'NoParent' };

let cluster: Cluster;
let children: Obj[];
let file: string;
const cli = (args: string[], kubeconfig = cluster.kubeconfig) => kinship(args, { kubeconfig });
const rowsOf = async (...args: string[]): Promise<Fields[]> =>
  JSON.parse((await cli(['plan', ...args, '-o', 'json'])).stdout);
const reasons = (rows: Fields[]) => Object.fromEntries(rows.map(({ child, reason }) => [child.name, reason]));

beforeAll(async () => {
  cluster = await Cluster.start({ controllers: false, crds: [crd('example.com', 'Db')] });
  await Promise.all(['a', 'b'].map((name) => cluster.namespace(name)));
  const one = await cluster.create(obj('example.com/v1', 'Db', 'one', 'a', { annotations }));
  children = await cluster.createAll(
    configMap('mine', 'a', { labels: { db: 'one' } }),
    configMap('lost', 'a', { labels: { db: 'absent' }, annotations }),
    configMap('owned', 'a', { labels: { db: 'one' }, ...ownedBy(one) }),
    secret('key', 'a', { labels: { db: 'one' } }, { stringData: { password: 'hunter2' } }),
    configMap('far', 'b', { labels: { db: 'one' } }),
  );
  file = cluster.save('policy.json', wanted);
});
afterAll(() => cluster?.stop());

test('the table of built-in kinds is what the server serves', async () => {
  const client = Client.connect({ kubeconfig: cluster.kubeconfig });
  const served = await discover(client).finally(() => client.close());
  const facts = (kinds: readonly Kind[]) => Object.fromEntries(kinds.map((kind) => [kind.id, { ...kind, verbs: [] }]));
  const builtIn = served.watchable().filter(({ group }) => !['example.com', 'kinship.dev'].includes(group));
  expect(facts(BUILTIN_KINDS.kinds)).toEqual(facts(builtIn));
});

test("a cluster and kubectl's dumps of it give the same plan, and nothing is written", async () => {
  const dump = async (format: string) =>
    cluster.save(`dump.${format}`, await cluster.kubectl(['get', 'ns,dbs,cm,secrets', '-A', '-o', format]));
  const [live, inB, yaml, json] = await Promise.all([
    rowsOf(file),
    rowsOf(file, '-n', 'b'),
    ...['yaml', 'json'].map(async (format) => rowsOf(file, '--from', await dump(format))),
  ]);
  expect(reasons(live)).toEqual(REASONS);
  expect(reasons(inB)).toEqual({ far: 'NoParent' });
  expect([yaml, json]).toEqual([live, live]);
  await untouched(cluster, ...children);
});

test('a user of one namespace gets what they may read, and is told what was skipped', async () => {
  const rules = [{ apiGroups: ['', 'example.com'], resources: ['configmaps', 'dbs'], verbs: ['list'] }];
  const binding = {
    roleRef: { apiGroup: RBAC, kind: 'Role', name: 'reader' },
    subjects: [{ kind: 'ServiceAccount', name: 'reader', namespace: 'a' }],
  };
  await cluster.createAll(
    obj('v1', 'ServiceAccount', 'reader', 'a'),
    obj(`${RBAC}/v1`, 'Role', 'reader', 'a', {}, { rules }),
    obj(`${RBAC}/v1`, 'RoleBinding', 'reader', 'a', {}, binding),
  );
  const reader = cluster.writeKubeconfig({ token: await cluster.serviceAccountToken('a', 'reader'), namespace: 'a' });
  const gated = policy('p', DB, [rule('ConfigMap', BY_LABEL, { unless: { kinds: ['ConfigMap'], where: 'false' } })]);
  const [plan, blind, explain, bare] = await Promise.all([
    cli(['plan', file, '-o', 'json'], reader),
    cli(['plan', cluster.save('gated.json', gated), '-n', 'a', '-o', 'json'], reader),
    cli(['explain', 'cm/mine', file], reader),
    cli(['explain', 'cm/mine'], reader),
  ]);
  expect(reasons(JSON.parse(plan.stdout))).toEqual({ mine: 'Linked', lost: 'NoParent', owned: 'AlreadyOwned' });
  expect(plan.stderr).toMatch(/own policies[^]*skipped secrets[^]*only in namespace a/);
  expect([reasons(JSON.parse(blind.stdout)).mine, blind.code, plan.code]).toEqual(['Forbidden', 1, 0]);
  expect(explain.stdout).toContain('Linked: owned by Db a/one');
  expect(bare).toMatchObject({ code: 0, stderr: expect.stringContaining('own policies') });
});

test('the controller writes what plan showed, and plan then has nothing left to do', async () => {
  const planned = await rowsOf(file);
  await cluster.create(wanted);
  const controller = await Controller.start(cluster);
  await eventually(async () => {
    for (const child of children) {
      const changes: Fields[] = planned.find((row) => row.child.name === child.metadata.name)!.changes;
      const { ownerReferences = [], annotations = {} } = await metadata(cluster, child);
      const before = child.metadata;
      const added = changes.filter((one) => one.annotation).map(({ annotation, value }) => [annotation, value]);
      expect(annotations).toEqual({ ...before.annotations, ...Object.fromEntries(added) });
      expect(ownerReferences).toEqual([
        ...(before.ownerReferences ?? []),
        ...changes.flatMap((one) => one.ownerReference ?? []),
      ]);
    }
  });
  await controller.stop();

  const later = cluster.save('later.json', { ...wanted, metadata: { name: 'q' } });
  const narrowed = cluster.save('narrowed.json', policy('p', DB, [rule('ConfigMap', BY_LABEL)]));
  const [settled, rival, edited, explain, tree, validate] = await Promise.all([
    cli(['plan', '--exit-code']),
    rowsOf(later),
    rowsOf(narrowed),
    cli(['explain', 'secret', 'key', '-n', 'a']),
    cli(['-n', 'a', 'tree', 'DB/one']),
    cli(['validate']),
  ]);
  expect(settled).toMatchObject({ code: 0, stderr: '', stdout: expect.stringContaining('Nothing would change.') });
  expect(new Set(rival.map(({ reason }) => reason))).toEqual(new Set(['Superseded']));
  expect(edited.filter(({ changes }) => changes.length > 0)).toMatchObject([{ child: { name: 'key' }, reason: null }]);
  expect(explain.stdout).toMatch(/Linked: guarded[^]*top level of Application shop/);
  expect(explain.stdout).not.toMatch(/hunter2|aHVudGVyMg/);
  expect(tree.stdout).toMatch(
    /mine {2}Owner, Linked \[.*\n.*owned {2}Owner, AlreadyOwned.*\n.*key {2}Tracking, Linked \[/,
  );
  expect(validate.stdout).toBe('1 valid policy.\n');
});

test('explain reads a link from the object if the user may list policies, but not parents', async () => {
  const rules = [{ apiGroups: ['', 'kinship.dev'], resources: ['configmaps', 'linkagepolicies'], verbs: ['list'] }];
  const binding = {
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'viewer' },
    subjects: [{ kind: 'ServiceAccount', name: 'viewer', namespace: 'a' }],
  };
  await cluster.createAll(
    obj('v1', 'ServiceAccount', 'viewer', 'a'),
    obj(`${RBAC}/v1`, 'ClusterRole', 'viewer', undefined, {}, { rules }),
    obj(`${RBAC}/v1`, 'ClusterRoleBinding', 'viewer', undefined, {}, binding),
  );
  const viewer = cluster.writeKubeconfig({ token: await cluster.serviceAccountToken('a', 'viewer') });
  const { stdout } = await cli(['explain', 'ConfigMap', 'a/mine'], viewer);
  expect(stdout).toMatch(/^ConfigMap a\/mine\nLinked: owned by Db a\/one.*\nThis was read from the object.*dbs/);
});

test('plan and unlink refuse a namespace that does not exist', async () => {
  for (const result of await Promise.all([cli(['plan', '-n', 'aa']), cli(['unlink', 'p', '-n', 'aa'])]))
    expect(result).toEqual({ code: 2, stdout: '', stderr: 'kinship: there is no namespace aa\n' });
});

test('doctor and explain report the Lease of a controller that was killed, and not of one that runs', async () => {
  await cluster.namespace('kinship-system');
  const lease = obj('coordination.k8s.io/v1', 'Lease', 'kinship', 'kinship-system');
  const outages = async (): Promise<Fields[]> =>
    JSON.parse((await cli(['doctor', '-o', 'json'])).stdout).filter(({ risk }) => risk === 'ControllerDown');
  const controller = await Controller.start(cluster, { flags: ['--leader-elect'] });
  await eventually(async () => Boolean((await cluster.get(lease))?.spec.holderIdentity));
  expect(await outages()).toEqual([]);
  await controller.kill();
  // This spares the wait for the Lease's 15 seconds.
  await cluster.patch(lease, { spec: { leaseDurationSeconds: 1 } });
  await cluster.create(configMap('late', 'a', { labels: { db: 'one' } }));
  await eventually(async () => expect(await outages()).toMatchObject([{ object: { name: 'kinship' } }]));
  expect((await cli(['explain', 'cm/late', '-n', 'a'])).stdout).toMatch(
    /late\nIt has no link.\n[^]*That is not written:\n {2}The controller is down: Lease kinship-system\/kinship has expired/,
  );
});

test('a cluster that cannot be reached is one line, and no stack trace', async () => {
  const kubeconfig = cluster.writeKubeconfig({ port: await freePort() });
  for (const result of await Promise.all(
    [['plan'], ['tree', 'db/one'], ['unlink', 'p']].map((args) => cli(args, kubeconfig)),
  ))
    expect(result).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(/^kinship: [^\n]*127\.0\.0\.1[^\n]*\n$/),
    });
});
