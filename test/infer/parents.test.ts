/** Families as real operators make them, and neighbours that only look like families. All names are invented. */
import { describe, expect, test } from '@jest/globals';
import { ownedBy, TRACKING_ID, type Fields, type Obj } from '../support/objects.ts';
import { fromGit, suggested, TRACKED, written } from './inventory.ts';

const DB = 'Db.acme.io';
const PVC = 'PersistentVolumeClaim';
const LONG_AGO = { creationTimestamp: '2025-01-01T00:00:00Z' };
const orders = (fields: Fields = {}, statusBy = 'reconciler'): Obj => fromGit(DB, 'orders', fields, statusBy);
const labelled = (labels: Fields): Fields => ({ labels });
const annotated = (annotations: Fields): Fields => ({ annotations });

/** The object once its creator holds its content, and another manager has written this field. */
function touched(object: Obj, manager: string, field = 'f:metadata'): Obj {
  object.metadata.managedFields[0].fieldsV1['f:data'] = {};
  object.metadata.managedFields.push({ manager, operation: 'Update', fieldsV1: { [field]: {} } });
  return object;
}

describe('a child is linked', () => {
  test.each([
    ['shop.orders', 'labels'],
    ['shop_orders', 'labels'],
    ['Db.orders', 'labels'],
    ['Db/orders', 'annotations'],
    ['Db/shop/orders', 'annotations'],
    ['shop/Db/orders', 'annotations'],
    ['Db:shop:orders', 'annotations'],
  ])('by the value %s', async (value, type) => {
    const of = (text: string) => ({ [type]: { 'acme.io/owner': text } });
    const { writes } = await suggested([orders({}, 'manager'), written('manager', 'Service', 'a', of(value))]);
    expect(await writes(written('manager', 'Service', 'b', of('other')))).toEqual({
      'Service shop/a': 'Owner Db shop/orders',
    });
  });

  test("by its parent's UID", async () => {
    const meta = labelled({ 'acme.io/created-by': orders().metadata.uid });
    const { writes } = await suggested([orders({}, 'manager'), written('manager', 'Service', 'orders-api', meta)]);
    expect(await writes()).toEqual({ 'Service shop/orders-api': 'Owner Db shop/orders' });
  });

  test("in the operator's namespace, by a name that only one parent has", async () => {
    const tracked = annotated({ [TRACKING_ID]: 'shop:acme.io/Db:shop/orders' });
    const proxy = written('reconciler', 'Service', 'system/proxy', labelled({ 'acme.io/db-name': 'orders' }));
    const parent = fromGit(DB, 'orders', {}, 'reconciler', tracked);
    const { writes } = await suggested([parent, proxy]);
    expect(await writes()).toEqual({ 'Service system/proxy': 'Tracking Db shop/orders' });
    const twice = await suggested([parent, fromGit(DB, 'test/orders', {}, 'reconciler'), proxy]);
    expect(await twice.writes()).toEqual({});
  });

  test('to the nearer of an object and its owner, if it names both', async () => {
    const pool = written('manager', 'Pool.acme.io', 'fast', ownedBy(orders()));
    const meta = labelled({ 'acme.io/db': 'orders', 'acme.io/pool': 'fast' });
    const { writes, policies } = await suggested([orders(), pool, written('manager', 'Service', 'a', meta)]);
    expect(await writes()).toEqual({ 'Service shop/a': 'Owner Pool shop/fast' });
    expect(policies[0]!.spec.ancestorKinds).toEqual([DB]);
  });

  test("to the operator's Deployment, by its name and a label in the program's domain", async () => {
    const key = (manager: string, name: string) =>
      written(manager, 'Secret', name, labelled({ 'keyring.acme.io/state': 'active' }));
    const { parents, rules } = await suggested([
      fromGit('Deployment.apps', 'key-ring-controller'),
      ...[key('controller', 'key-ring-x7k2p'), key('controller', 'other'), key('vault-sync', 'key-ring-input')],
    ]);
    expect(parents).toEqual({ 'Secret shop/key-ring-x7k2p': 'Deployment shop/key-ring-controller' });
    expect(rules.map(({ link }) => link)).not.toContain('Owner');
  });

  test('by a generated name, as is the next one', async () => {
    const { writes } = await suggested([orders(), written('reconciler', 'Job.batch', 'orders-bcdfg')]);
    expect(Object.keys(await writes(written('reconciler', 'Job.batch', 'orders-x7k2p')))).toHaveLength(2);
  });

  test('although someone has since labelled it by hand', async () => {
    const child = touched(written('reconciler', 'ConfigMap', 'orders-tuning'), 'kubectl-label');
    expect((await suggested([orders(), child])).parents).toEqual({ 'ConfigMap shop/orders-tuning': 'Db shop/orders' });
  });

  test('in each namespace into which a cluster-scoped resource has copied it', async () => {
    const copies = ['a', 'b'].map((team) => written('kopf', 'Secret', `${team}/pull`, labelled(TRACKED)));
    const { writes } = await suggested([fromGit('SharedSecret.acme.io', '/pull'), ...copies]);
    expect(await writes(written('kubectl-create', 'Secret', 'c/pull'))).toEqual({
      'Secret a/pull': 'Tracking SharedSecret pull',
      'Secret b/pull': 'Tracking SharedSecret pull',
    });
  });
});

describe('no parent is inferred for', () => {
  const reads = { spec: { passwordSecretRef: { name: 'login' } } };
  const issuer = fromGit('Issuer.certs.io', 'public', {}, 'certs-controller');
  const gateway = fromGit('Gateway.routes.io', 'edge', {}, 'manager');
  const route = (manager: string) =>
    written(manager, 'Route.routes.io', 'web', {}, { spec: { parentRefs: [{ kind: 'Gateway', name: 'edge' }] } });
  const manifest = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login', namespace: 'shop' } };

  test.each<[string, Obj[]]>([
    [
      'a hand-made input that the operator has given a finalizer',
      [orders(reads), touched(written('kubectl-create', 'Secret', 'login'), 'reconciler')],
    ],
    [
      'a hand-made input to which the operator has added a key',
      [orders(reads), touched(written('kubectl-create', 'Secret', 'login'), 'reconciler', 'f:data')],
    ],
    [
      "another program's input that the operator has labelled",
      [orders(reads), touched(written('vault-sync', 'Secret', 'login'), 'reconciler')],
    ],
    [
      'an input that the operator wrote before the resource existed',
      [orders(reads), written('reconciler', 'Secret', 'login', LONG_AGO)],
    ],
    [
      'an input that only the status names',
      [orders({ status: { observedSecret: 'login' } }), written('vault-sync', 'Secret', 'login')],
    ],
    [
      'an older object whose manifest a resource holds in order to observe it',
      [orders({ spec: { manifest } }), written('vault-sync', 'Secret', 'login', LONG_AGO)],
    ],
    [
      'an object that a resource says it only observes',
      [orders({ spec: { manifest, managementPolicies: ['Observe'] } }), written('manager', 'Secret', 'login')],
    ],
    [
      'the namesake of an object that a resource has made in another cluster',
      [
        orders({ spec: { manifest }, status: { seen: { ...manifest, metadata: { name: 'login', uid: 'other' } } } }),
        written('manager', 'Secret', 'login'),
      ],
    ],
    [
      'a hand-made object with the label that the operator looks for',
      [orders(), written('kubectl-client-side-apply', 'Topic.acme.io', 'news', labelled({ 'acme.io/db': 'orders' }))],
    ],
    [
      "a program's resource whose status the operator writes",
      [
        orders(),
        touched(
          written('OpenAPI-Generator', 'Query.acme.io', 'a', {}, { spec: { db: 'orders' } }),
          'reconciler',
          'f:status',
        ),
      ],
    ],
    [
      'a duplicate that a person has renamed',
      [orders(), written('kubectl-create', DB, 'trial', annotated({ [TRACKING_ID]: 'shop:acme.io/Db:shop/orders' }))],
    ],
    [
      "another operator's object with an annotation that asks for a service",
      [issuer, written('manager', 'Service', 'web', annotated({ 'certs.io/issuer': 'public' }))],
    ],
    [
      'one that asks for it by a label',
      [issuer, written('web-operator', 'Service', 'web', labelled({ 'certs.io/issuer': 'public' }))],
    ],
    [
      'one that asks for it by namespace and name',
      [issuer, written('manager', 'Service', 'web', annotated({ 'certs.io/inject-from': 'shop/public' }))],
    ],
    [
      'an object that switches on a plugin, which has no status',
      [
        fromGit('Plugin.config.proxy.io', 'limit'),
        written('manager', 'Service', 'web', annotated({ 'proxy.io/filters': 'limit' })),
      ],
    ],
    ['a hand-made route that attaches itself to a gateway', [gateway, route('kubectl-create')]],
    ["another operator's route", [gateway, route('manager')]],
    [
      'what a hook has named after the release, as the chart has named a monitor',
      [
        fromGit('Monitor.metrics.io', 'web'),
        written('certgen', 'Secret', 'web-admission', labelled({ ...TRACKED, app: 'web' })),
      ],
    ],
    [
      'a release that has the name of a chart repository',
      [
        fromGit('HelmRepository.sources.io', 'web', { spec: { url: 'https://charts.example.com' } }),
        written(
          'helm',
          'Service',
          'web',
          annotated({ 'meta.helm.sh/release-name': 'web', 'meta.helm.sh/release-namespace': 'shop' }),
        ),
      ],
    ],
    [
      'a copy of a namesake in a third namespace',
      [
        fromGit('Secret', 'pull'),
        written('copier', 'Secret', 'a/pull', annotated({ 'acme.io/copy-of': 'vault/pull' })),
      ],
    ],
    [
      'objects that are named like cluster-scoped resources which have no status',
      ['eu', 'us'].flatMap((name) => [fromGit('Zone.acme.io', `/${name}`), written('issuer', 'Secret', `tls-${name}`)]),
    ],
    [
      "an operator's locks",
      [
        fromGit('Deployment.apps', 'sealer'),
        written('sealer', 'Lease.coordination.k8s.io', 'sealer-lock'),
        written('sealer', 'ConfigMap', 'sealer-lock', annotated({ 'control-plane.alpha.kubernetes.io/leader': '{}' })),
      ],
    ],
  ])('%s', async (_, objects) => {
    const { parents, writes } = await suggested(objects);
    expect(parents).toEqual({});
    expect(Object.values(await writes()).filter((write) => write !== 'Protect')).toEqual([]);
  });

  test("an object that is named like a child, and lacks the real children's label or has another value in it", async () => {
    const made = (id: string, name: string, db?: string) =>
      written('reconciler', id, name, labelled(db ? { 'acme.io/db': db } : {}));
    const { parents } = await suggested([
      ...[orders(), made('Service', 'a', 'orders'), made('Service', 'orders-old', 'retired')],
      ...[made('Dump.acme.io', 'orders-1', 'orders'), made('Dump.acme.io', 'orders-before-upgrade')],
    ]);
    expect(Object.keys(parents).sort()).toEqual(['Dump shop/orders-1', 'Service shop/a']);
  });

  test('a child whose parent has gone, and that also names what its siblings use', async () => {
    const key = (name: string) =>
      written(
        'certs-controller',
        'Secret',
        name,
        annotated({ 'certs.io/cert-name': name, 'certs.io/issuer': 'public' }),
      );
    const { parents } = await suggested([issuer, fromGit('Cert.certs.io', 'web'), key('web'), key('retired')]);
    expect(parents).toEqual({ 'Secret shop/web': 'Cert shop/web' });
  });
});

test('a Secret that one resource names, and that is named after another, gets no link', async () => {
  const dump = (name: string, secretName: string) =>
    fromGit('Dump.acme.io', name, { spec: { secretName } }, 'reconciler');
  const secrets = ['orders-login', 'bucket'].map((name) => written('reconciler', 'Secret', name));
  const { writes, causes } = await suggested([orders(), dump('a', 'orders-login'), dump('b', 'bucket'), ...secrets]);
  expect(await writes()).toEqual({});
  expect(causes['Secret shop/orders-login']).toBe('more than one parent fits.');
});

test('a rule does not look for the parent of a distant child in the wrong namespace', async () => {
  const meta = labelled({ ...TRACKED, 'acme.io/db': 'orders' });
  const role = (name: string) => written('reconciler', 'Role.rbac.authorization.k8s.io', name, meta);
  const { writes } = await suggested([orders(), role('near'), role('vault/far')]);
  expect(await writes(fromGit(DB, 'vault/orders'))).toEqual({
    'Role shop/near': 'Owner Db shop/orders',
    'Role vault/far': 'Protect',
  });
});

test('a Protect rule does not ask for the timestamp that one snapshot has in a label', async () => {
  const snapshot = (run: string) =>
    written('backer', 'VolumeSnapshot.snapshots.io', `data-${run}`, labelled({ ...TRACKED, 'backer.io/run': run }));
  const { writes } = await suggested([fromGit(PVC, 'data'), snapshot('20260101010000')]);
  expect(Object.values(await writes(snapshot('20260102010000')))).toEqual(['Protect', 'Protect']);
});

test('a roll-up knows each way in which the children have failed, in any letter case', async () => {
  const shard = (name: string, status: Fields) =>
    written('manager', 'Shard.acme.io', name, ownedBy(orders()), { status });
  const { rules } = await suggested([orders(), shard('a', { state: 'error' }), shard('b', { phase: 'FAILED' })]);
  expect(rules).toMatchObject([{ health: { rollUp: { degraded: expect.stringMatching(/phase.* \|\| .*state/) } } }]);
});
