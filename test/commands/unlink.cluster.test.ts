/** Each case has a namespace and a policy of its own, linked by a controller that has since stopped. */
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { LiveCluster } from '../../src/read/live.ts';
import { clusterPolicies } from '../../src/read/policies.ts';
import { Unlinker } from '../../src/commands/unlink/unlinker.ts';
import { Client } from '../../src/kube/client.ts';
import {
  ANCHOR,
  annotations,
  Cluster,
  configMap,
  Controller,
  crd,
  eventually,
  gone,
  guarded,
} from '../support/index.ts';
import { INSTANCE, kinship, linked, metadata, obj, owners, policy, rule, secret, service } from '../support/index.ts';
import { ownedBy, TRACKING_ID, untouched, type Obj } from '../support/index.ts';

const CASES = [
  'plain',
  'protection',
  'wiped',
  'gone',
  'invalid',
  'stuck',
  'busy',
  'denied',
  'restored',
  'rest',
] as const;
const RBAC = 'rbac.authorization.k8s.io';

interface Family {
  policy: Obj;
  parent: Obj;
  retained: Obj;
  deleted: Obj;
  tracked: Obj;
  exposed: Obj;
  exposedDeleted: Obj;
}

let cluster: Cluster;
const families = {} as Record<(typeof CASES)[number], Family>;
const unlink = (...args: string[]) => kinship(['unlink', ...args], { kubeconfig: cluster.kubeconfig });
const unexposed = ({ parent, retained, deleted, tracked }: Family) => [parent, retained, deleted, tracked];
const wipe = (object: Obj) => cluster.patch(object, { metadata: { managedFields: [{}] } });

async function createFamily(name: string): Promise<Family> {
  await cluster.namespace(name);
  const match = { label: { key: name } };
  const [labels, exposing] = [{ [name]: 'one' }, { [name]: 'one', [INSTANCE]: 'shop' }];
  const tracking = { annotations: { [TRACKING_ID]: `shop:example.com/Db:${name}/one` } };
  const rules = [
    rule('ConfigMap', match, { health: { rollUp: { healthy: 'true' } } }),
    rule('Service', match, { onParentDelete: 'Delete' }),
    rule('Secret', match, { link: 'Tracking' }),
  ];
  const [made, parent, retained, deleted, tracked, exposed, exposedDeleted] = await cluster.createAll(
    policy(name, { kinds: ['Db.example.com'], selector: { matchLabels: { case: name } } }, rules),
    obj('example.com/v1', 'Db', 'one', name, { ...tracking, labels: { case: name } }),
    configMap('retained', name, { labels }),
    service('deleted', name, { labels }),
    secret('tracked', name, { labels }),
    secret('exposed', name, { labels: exposing }),
    service('exposed', name, { labels: exposing }),
  );
  return { policy: made, parent, retained, deleted, tracked, exposed, exposedDeleted };
}

async function expectLinked(family: Family): Promise<void> {
  for (const child of [family.retained, family.deleted, family.exposedDeleted]) await linked(cluster, child, 'Db/one');
  for (const child of [family.tracked, family.exposed]) await eventually(() => guarded(cluster, child));
  await eventually(async () => (await annotations(cluster, family.parent))['kinship.dev/health'] === 'Healthy');
}

async function expectUnlinked(family: Family): Promise<void> {
  await untouched(cluster, ...unexposed(family));
  expect([await guarded(cluster, family.exposed), await owners(cluster, family.exposedDeleted)]).toEqual([
    true,
    [ANCHOR],
  ]);
}

beforeAll(async () => {
  cluster = await Cluster.start({ controllers: false, crds: [crd('example.com', 'Db')] });
  await Promise.all(CASES.map(async (name) => (families[name] = await createFamily(name))));
  const controller = await Controller.start(cluster);
  for (const name of CASES) await expectLinked(families[name]);
  await controller.kill();
});
afterAll(() => cluster?.stop());

test('--dry-run writes nothing; without it all is as before, but for protection and other policies', async () => {
  const dry = await unlink('plain', '--dry-run');
  expect(dry.stdout).toContain('ConfigMap plain/retained\n  - the link to Db one\n  - ownerReference Db/one\n');
  expect(dry.stdout).toMatch(/Secret plain\/exposed\n {2}- the link to Db one\n( {2}- .*\n)* {2}stays: .*Prune=false/);
  expect(dry.stdout).not.toContain('+ annotation');
  expect(dry.stdout).toContain('Would unlink 6 objects.\n2 exposed objects keep their protection');
  await expectLinked(families.plain);

  const done = await unlink('plain');
  expect(done).toMatchObject({ code: 0, stderr: expect.stringContaining('a running controller links these again') });
  await expectUnlinked(families.plain);
  await expectLinked(families.rest);
  expect((await unlink('plain')).stdout).toContain('Unlinked 0 objects.');
  await cluster.delete(families.plain.policy);
  await gone(cluster, families.plain.policy);
});

test('--include-protection lists what it exposes, and leaves nothing', async () => {
  const family = families.protection;
  await unlink('protection');
  const { stdout } = await unlink('protection', '--include-protection');
  expect(stdout).toMatch(/prune.*:\n {2}Secret protection\/exposed\n {2}Service protection\/exposed\n\nUnlinked 2/);
  await untouched(cluster, ...unexposed(family), family.exposed, family.exposedDeleted);
});

test('links are found after managedFields was wiped, and only those of the named policy', async () => {
  const family = families.wiped;
  await Promise.all([...unexposed(family), family.exposed, family.exposedDeleted, families.rest.retained].map(wipe));
  expect((await unlink('wiped')).code).toBe(0);
  await expectUnlinked(family);
  await expectLinked(families.rest);
});

test('a policy that is gone or invalid is unlinked, and a mistyped name is an error', async () => {
  await cluster.patch(families.gone.policy, { metadata: { finalizers: null } });
  await cluster.delete(families.gone.policy);
  await cluster.patch(families.invalid.policy, { spec: { parent: { where: '(' } } });
  const results = await Promise.all([unlink('gone'), unlink('invalid'), unlink('rset'), unlink()]);
  expect(results.map(({ code }) => code)).toEqual([0, 0, 1, 2]);
  expect(results[2].stderr).toContain('did you mean rest?');
  await expectUnlinked(families.gone);
  await expectUnlinked(families.invalid);
});

test('a policy that is stuck in deletion goes once all its links are withdrawn', async () => {
  await cluster.delete(families.stuck.policy);
  await Promise.all([unlink('stuck', '--dry-run'), unlink('stuck', '-n', 'default')]);
  expect(await cluster.get(families.stuck.policy)).toBeDefined();
  expect(await unlink('stuck')).toMatchObject({ code: 0, stderr: '' });
  await gone(cluster, families.stuck.policy);
  await expectUnlinked(families.stuck);
});

test("a write that conflicts is decided again, and someone else's change survives", async () => {
  const { retained, deleted, tracked } = families.busy;
  const client = Client.connect({ kubeconfig: cluster.kubeconfig });
  const search = { names: new Set(['busy']), includeProtection: false, instanceLabels: [INSTANCE] };
  const unlinker = await Unlinker.open(
    new LiveCluster(client),
    { ...search, live: await clusterPolicies(client) },
    () => undefined,
  );
  const planned = unlinker.withdrawals();

  const { ownerReferences } = await metadata(cluster, retained);
  await cluster.patch(retained, {
    metadata: { ownerReferences: [...ownerReferences, ...ownedBy(tracked).ownerReferences] },
  });
  await cluster.patch(tracked, { metadata: { labels: { [INSTANCE]: 'shop' } } });
  await cluster.delete(deleted);
  const failures = await Promise.all(planned.map((one) => unlinker.carryOut(one))).finally(() => client.close());
  expect(failures.filter(Boolean)).toEqual([]);
  expect(await owners(cluster, retained)).toEqual(['Secret/tracked']);
  expect(await guarded(cluster, tracked)).toBe(true);
  expect(await cluster.get(deleted)).toBeUndefined();
});

test('a user with too few rights writes no false anchor, and the policy keeps its finalizer', async () => {
  const family = families.denied;
  const rules = [
    { apiGroups: ['kinship.dev', 'example.com'], resources: ['*'], verbs: ['*'] },
    { apiGroups: [''], resources: ['configmaps', 'services'], verbs: ['list', 'patch'] },
  ];
  const binding = {
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'user' },
    subjects: [{ kind: 'ServiceAccount', name: 'user', namespace: 'denied' }],
  };
  await cluster.createAll(
    obj('v1', 'ServiceAccount', 'user', 'denied'),
    obj(`${RBAC}/v1`, 'ClusterRole', 'user', undefined, {}, { rules }),
    obj(`${RBAC}/v1`, 'ClusterRoleBinding', 'user', undefined, {}, binding),
  );
  const kubeconfig = await cluster.serviceAccountKubeconfig('denied', 'user');
  const { code, stderr } = await kinship(['unlink', 'denied'], { kubeconfig });
  expect(code).toBe(1);
  expect(stderr).toMatch(/skipped secrets[^]*Service denied\/exposed stays as it is: it needs the anchor/);
  await untouched(cluster, family.retained, family.deleted);
  expect(await owners(cluster, family.exposedDeleted)).toEqual(['Db/one']);
  expect((await metadata(cluster, family.policy)).finalizers).toEqual(['kinship.dev/withdraw']);
});

test("--all takes every link, and never the anchor from beside a restored link's reference", async () => {
  const { ownerReferences } = await metadata(cluster, families.restored.retained);
  const copy = await cluster.create(obj('v1', 'ServiceAccount', 'copy', 'restored', { ownerReferences }), 'restore');
  const { code, stdout } = await unlink('--all', '--include-protection');
  expect([code, stdout]).toEqual([0, expect.stringContaining('The anchor stays on 1 object')]);
  await untouched(cluster, copy);
  for (const family of [families.rest, families.gone, families.denied])
    await untouched(cluster, ...unexposed(family), family.exposed, family.exposedDeleted);
});
