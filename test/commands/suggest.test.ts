import { describe, expect, test } from '@jest/globals';
import { documentWithEvidence } from '../../src/cli/render/suggest.ts';
import { selectionFor } from '../../src/generate/admission/rule.ts';
import { policiesIn } from '../../src/commands/suggest/document.ts';
import { failedChildren } from '../../src/infer/failed-children.ts';
import { INSTANCE, ownedBy, policy, rule, TRACKING_ID, type Fields, type Obj } from '../support/objects.ts';
import { fromGit, inventoryOf, suggested, TRACKED, written } from '../infer/inventory.ts';

const DB = 'Db.acme.io';
const PVC = 'PersistentVolumeClaim';
const ROLE = 'ClusterRole.rbac.authorization.k8s.io';
const OF_ORDERS = { 'acme.io/db': 'orders' };
const orders = (spec: Fields = {}, statusBy = 'reconciler'): Obj => fromGit(DB, 'orders', { spec }, statusBy);
const byHand = (id: string, name: string, meta?: Fields): Obj => written('kubectl-create', id, name, meta);
const helm = (name: string, namespace: string): Fields => ({
  labels: { 'app.kubernetes.io/managed-by': 'Helm', [INSTANCE]: name },
  annotations: { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace },
});
const copyOf = ({ apiVersion, kind, metadata: { name, namespace } }: Obj): Fields => ({
  'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({
    apiVersion,
    kind,
    metadata: { name, namespace },
  }),
});

function isAdmitted({ report }: Awaited<ReturnType<typeof suggested>>): boolean[] {
  return policiesIn(report.suggestions).flatMap((one) =>
    one.rules.map((each) =>
      Boolean(selectionFor(each, { policy: one, instanceLabels: [INSTANCE], resourcesOf: () => [] }).conditions),
    ),
  );
}

describe('evidence', () => {
  test('a label that gives the kind tells two parents of one name apart', async () => {
    const of = (kind: string) => ({ labels: { 'acme.io/used-by-name': 'orders', 'acme.io/used-by-kind': kind } });
    const { writes, rules } = await suggested([
      orders(),
      fromGit('DbUser.acme.io', 'orders'),
      written('manager', 'Service', 'admin', of('Db')),
      written('manager', 'Service', 'reader', of('DbUser')),
      written('manager', 'Service', 'other', of('Queue')),
    ]);
    expect(await writes()).toEqual({
      'Service shop/admin': 'Owner Db shop/orders',
      'Service shop/reader': 'Owner DbUser shop/orders',
    });
    expect(rules[0]!.match).toEqual([{ label: { key: 'acme.io/used-by-name', kindKey: 'acme.io/used-by-kind' } }]);
  });

  test('a short name for the kind finds a built-in parent, and goes into the selector', async () => {
    const of = (type: string) => ({ labels: { 'mesh.io/parent': 'web', 'mesh.io/parent-type': type } });
    const { writes } = await suggested([
      fromGit('Service', 'web'),
      written('manager', 'ConfigMap', 'proxy', of('svc')),
    ]);
    expect(await writes(written('manager', 'ConfigMap', 'later', of('ingress')))).toEqual({
      'ConfigMap shop/proxy': 'Owner Service shop/web',
    });
  });

  test('an embedded manifest names its object, and nothing that the manifest refers to', async () => {
    const manifest = {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'api', namespace: 'shop' },
      spec: { secretName: 'key' },
    };
    const { writes } = await suggested([
      fromGit('Wrapper.acme.io', '/one', { spec: { forProvider: { manifest } } }),
      fromGit('Wrapper.acme.io', '/empty', { spec: {} }),
      fromGit('Bundle.acme.io', 'two', { spec: { 'raw-items': [{ ...manifest, kind: 'ConfigMap' }, {}] } }),
      ...['Service', 'ConfigMap', 'Secret'].map((kind) => written('manager', kind, 'api')),
      written('manager', 'Secret', 'key'),
    ]);
    expect(await writes()).toEqual({
      'Service shop/api': 'Owner Wrapper one',
      'ConfigMap shop/api': 'Owner Bundle shop/two',
    });
  });

  test("Helm's annotations count under a parent that installs the release, and not for a later namesake", async () => {
    const { writes } = await suggested([
      fromGit(
        'Release.acme.io',
        '/wiki',
        { spec: { forProvider: { namespace: 'docs', chart: { name: 'pages' } } } },
        'provider',
      ),
      fromGit('Chart.acme.io', 'blog', { spec: { chart: 'pages', releaseName: 'news', targetNamespace: 'shop' } }),
      written('provider', 'Service', 'docs/wiki-pages', helm('wiki', 'docs')),
      written('helm', 'Service', 'news-pages', helm('news', 'shop')),
      written('helm', 'Service', 'unrelated', helm('unrelated', 'shop')),
    ]);
    expect(await writes(written('helm', 'Service', 'team/wiki-pages', helm('wiki', 'team')))).toEqual({
      'Service docs/wiki-pages': 'Owner Release wiki',
      'Service shop/news-pages': 'Owner Chart shop/blog',
    });
  });

  test('a name and a namespace in two fields are read together', async () => {
    const sync = (name: string, secretName: string, secretNamespace: string) =>
      fromGit('Sync.acme.io', name, { spec: { managedSecretReference: { secretName, secretNamespace } } }, 'manager');
    const meta = { labels: TRACKED, annotations: { 'acme.io/version': '9' } };
    const result = await suggested([
      ...[sync('web', 'env', 'shop'), sync('batch', 'nightly', 'jobs')],
      ...['env', 'jobs/nightly'].map((name) => written('manager', 'Secret', name, meta)),
    ]);
    expect(result.parents).toEqual({ 'Secret shop/env': 'Sync shop/web', 'Secret jobs/nightly': 'Sync shop/batch' });
    expect(await result.writes(byHand('Secret', 'nightly', { annotations: meta.annotations }))).toEqual({
      'Secret shop/env': 'Tracking Sync shop/web',
      'Secret jobs/nightly': 'Protect',
    });
    expect(isAdmitted(result)).toEqual([true, true]);
  });

  test('a child that no matcher can follow to its parent is named outright', async () => {
    const spec = { output: { secretName: 'env', secretNamespace: 'jobs' } };
    const { writes, rules } = await suggested([
      fromGit('Sync.acme.io', 'batch', { spec }, 'syncer', {
        annotations: { [TRACKING_ID]: 'shop:acme.io/Sync:shop/batch' },
      }),
      written('syncer', 'Secret', 'jobs/env'),
    ]);
    expect(rules).toHaveLength(1);
    expect(await writes(written('syncer', 'Secret', 'jobs/other'), written('syncer', 'Secret', 'env'))).toEqual({
      'Secret jobs/env': 'Tracking Sync shop/batch',
    });
  });

  test("a volume's claimRef names its claim", async () => {
    const claimRef = { apiVersion: 'v1', kind: PVC, namespace: 'shop', name: 'data' };
    const volume = written(
      'csi-provisioner',
      'PersistentVolume',
      '/pvc-1',
      { labels: TRACKED },
      { spec: { claimRef } },
    );
    const { writes } = await suggested([fromGit(PVC, 'data'), volume]);
    expect(await writes()).toEqual({ 'PersistentVolume pvc-1': `Tracking ${PVC} shop/data` });
  });

  test("a StatefulSet's claims are found, with the kinds above it", async () => {
    const spec = { volumeClaimTemplates: [{ metadata: { name: 'data' } }] };
    const { writes, policies } = await suggested([
      orders(),
      fromGit('StatefulSet.apps', 'queue', { spec }),
      written('reconciler', 'StatefulSet.apps', 'owned', ownedBy(orders())),
      written('kube-controller-manager', PVC, 'data-queue-0', { labels: { ...TRACKED, app: 'queue' } }),
    ]);
    expect(await writes(byHand(PVC, 'data-queue-7'))).toEqual({
      [`${PVC} shop/data-queue-0`]: 'Tracking StatefulSet shop/queue',
    });
    expect(policies[0]!.spec.ancestorKinds).toEqual([DB]);
  });

  test('a copy is linked to its source, by its name or by an annotation', async () => {
    const { writes } = await suggested([
      ...[fromGit('Secret', 'pull'), fromGit('ConfigMap', 'ca')],
      ...['a', 'b'].map((team) =>
        written('copier', 'Secret', `${team}/pull`, { labels: TRACKED, annotations: { 'acme.io/copied-at': '1' } }),
      ),
      written('manager', 'ConfigMap', 'a/trust', { labels: TRACKED, annotations: { 'acme.io/reflects': 'shop/ca' } }),
    ]);
    expect(await writes(byHand('Secret', 'c/pull'))).toEqual({
      'Secret a/pull': 'Tracking Secret shop/pull',
      'Secret b/pull': 'Tracking Secret shop/pull',
      'ConfigMap a/trust': 'Tracking ConfigMap shop/ca',
    });
  });

  test('copies from two namespaces each get their own source', async () => {
    const meta = { labels: TRACKED, annotations: { 'acme.io/copied-at': '1' } };
    const { writes } = await suggested([
      ...['one/pull', 'two/ca'].map((name) => fromGit('Secret', name)),
      ...['pull', 'ca'].map((name) => written('copier', 'Secret', name, meta)),
    ]);
    expect(await writes()).toEqual({
      'Secret shop/pull': 'Tracking Secret one/pull',
      'Secret shop/ca': 'Tracking Secret two/ca',
    });
  });

  test("an operator's Deployment is the parent of what it writes for itself, unless a resource of its own is near", async () => {
    const objects = [
      fromGit('Deployment.apps', 'sealer', {}, undefined, {
        annotations: { [TRACKING_ID]: 'shop:apps/Deployment:shop/sealer' },
      }),
      written('sealer', 'Secret', 'key-x7k2p'),
      written('manager', 'Secret', 'sealer-tls'),
    ];
    expect(await (await suggested(objects)).writes(byHand('Secret', 'key-2'))).toEqual({
      'Secret shop/key-x7k2p': 'Tracking Deployment shop/sealer',
    });
    expect((await suggested([...objects, orders({}, 'sealer')])).parents).toEqual({});
  });
});

describe('no parent is inferred', () => {
  const reading = (statusBy?: string, field = 'secretName') =>
    ['orders', 'billing'].map((name) => fromGit(DB, name, { spec: { [field]: `${name}-login` } }, statusBy));
  const logins = (manager: string, meta?: Fields) =>
    ['orders', 'billing'].map((name) => written(manager, 'Secret', `${name}-login`, meta));

  test.each([
    ['from a common field manager', [...reading('manager'), ...logins('manager')]],
    ['from a client library', [...reading('OpenAPI-Generator'), ...logins('OpenAPI-Generator')]],
    ['from a parent that has no status', [...reading(), ...logins('vault-sync')]],
    [
      'for an input in the same Application',
      [...reading('manager', 'passwordSecretRef'), ...logins('manager', { labels: TRACKED })],
    ],
    [
      "for another operator's Secret in the same Application",
      [...reading('reconciler'), ...logins('vault-sync', { labels: TRACKED })],
    ],
    [
      'for a hand-made input with a label for the operator',
      [orders({ secretRef: { name: 'a' } }), byHand('Secret', 'a', { labels: OF_ORDERS })],
    ],
    [
      'for an input that the status repeats',
      [
        fromGit(DB, 'orders', { spec: { existingSecret: 'a' }, status: { secretName: 'a' } }, 'manager'),
        written('manager', 'Secret', 'a'),
      ],
    ],
    [
      'for a release under a namesake that installs none',
      [orders(), written('provider', 'Service', 'orders-ui', helm('orders', 'shop'))],
    ],
    [
      "from a workload's name",
      [fromGit('Deployment.apps', 'web'), written('issuer', 'Secret', 'web-tls', { labels: TRACKED })],
    ],
    [
      'for a Secret that only shares a name with another',
      [fromGit('Secret', 'tls'), written('issuer', 'Secret', 'other/tls')],
    ],
  ])('%s', async (_, objects) => {
    const { parents, writes } = await suggested(objects);
    expect(parents).toEqual({});
    expect(Object.values(await writes()).filter((write) => write !== 'Protect')).toEqual([]);
  });
});

describe('a draft', () => {
  test.each([
    ['a label', { labels: { 'acme.io/role': 'config' } }, true],
    ['an annotation', { annotations: { 'acme.io/revision': '4' } }, true],
    ['the field manager', {}, false],
  ])('keeps a later hand-made object out of a name template by %s', async (_, meta, admitted) => {
    const result = await suggested([
      orders(),
      fromGit(DB, 'billing'),
      written('reconciler', 'ConfigMap', 'orders-tuning', meta),
    ]);
    expect(await result.writes(byHand('ConfigMap', 'billing-tuning'))).toEqual({
      'ConfigMap shop/orders-tuning': 'Owner Db shop/orders',
    });
    expect(await result.writes(written('reconciler', 'ConfigMap', 'billing-tuning', meta))).toHaveProperty([
      'ConfigMap shop/billing-tuning',
    ]);
    expect(isAdmitted(result)).toEqual([admitted]);
  });

  test('stays an Owner rule although one child is in another namespace, and has no second rule for the same children', async () => {
    const labels = { ...TRACKED, ...OF_ORDERS, 'acme.io/db-namespace': 'shop' };
    const { writes, rules } = await suggested([
      orders(),
      ...['orders', 'edge/gate'].map((name) => written('reconciler', 'Service', name, { labels })),
    ]);
    expect(rules).toHaveLength(1);
    expect(await writes()).toEqual({
      'Service shop/orders': 'Owner Db shop/orders',
      'Service edge/gate': 'Tracking Db shop/orders',
    });
  });

  test('never annotates a role, which the API server would refuse', async () => {
    const labels = { ...OF_ORDERS, 'acme.io/db-namespace': 'shop' };
    const role = 'Role.rbac.authorization.k8s.io';
    const result = await suggested([
      orders(),
      written('reconciler', ROLE, '/orders--shop', { labels: TRACKED }),
      written('reconciler', ROLE, '/hidden', { labels }),
      ...['near', 'edge/far'].map((name) => written('reconciler', role, name, { labels: { ...labels, ...TRACKED } })),
    ]);
    expect(await result.writes()).toEqual({
      'ClusterRole orders--shop': 'Protect Db shop/orders',
      'Role shop/near': 'Owner Db shop/orders',
      // The rule may not cross namespaces, so this one gets only the anchor.
      'Role edge/far': 'Owner',
    });
    expect(result.causes).toEqual({ 'ClusterRole hidden': expect.stringContaining('may not annotate roles') });
    const text = result.report.suggestions.map((one) =>
      String(documentWithEvidence(one, result.report, result.inventory)),
    );
    expect(text.join()).toContain('no label or annotation by which an admission policy could know them');
  });

  test("has a link that lasts where the operator writes the parent's annotations, but gives data no owner", async () => {
    const meta = {
      labels: { ...TRACKED, ...OF_ORDERS, 'acme.io/db-namespace': 'shop' },
      annotations: copyOf(orders()),
    };
    const children = [
      ['Service', 'near'],
      ['Secret', 'password'],
      ['ConfigMap', 'edge/far'],
      [PVC, 'disk'],
    ].map(([id, name]) => written('manager', id!, name!, meta));
    expect(await (await suggested([orders(), ...children])).writes()).toEqual({
      'Service shop/near': 'Owner Db shop/orders',
      'Secret shop/password': 'Tracking Db shop/orders',
      'ConfigMap edge/far': 'Protect Db shop/orders',
      [`${PVC} shop/disk`]: 'Tracking Db shop/orders',
    });
  });

  test('uses no cluster-scoped owner where Argo CD would then not draw the child', async () => {
    const objects = [fromGit(DB, '/orders'), written('manager', 'Service', 'a', { labels: OF_ORDERS })];
    expect((await suggested(objects, { release: 'v3.1.0' })).rules).toMatchObject([{ link: 'Tracking' }]);
    expect((await suggested(objects, { release: 'v3.3.0' })).rules).toMatchObject([{ link: 'Owner' }]);
  });
});

describe('an object that Argo CD would remove and that has no parent', () => {
  test('gets a Protect rule with all that such objects share', async () => {
    const identity = (name: string, app: string) =>
      written('agent', 'Identity.net.io', name, { labels: { ...TRACKED, app, 'net.io/cluster': 'main' } });
    const { policies, writes } = await suggested([identity('/1', 'web'), identity('/2', 'api')]);
    const selector = {
      matchLabels: { ...TRACKED, 'net.io/cluster': 'main' },
      matchExpressions: [{ key: 'app', operator: 'Exists' }],
    };
    expect(policies).toMatchObject([
      { metadata: { name: 'zzz-protect' }, spec: { rules: [{ children: { selector }, link: 'Protect' }] } },
    ]);
    expect(await writes(identity('/3', 'jobs'))).toEqual({
      'Identity 1': 'Protect',
      'Identity 2': 'Protect',
      'Identity 3': 'Protect',
    });
  });

  test('gets no owner if it is data, and a sentence if no rule is right or possible', async () => {
    const contradicting = { labels: TRACKED, annotations: { 'argocd.argoproj.io/sync-options': 'Prune=true' } };
    const { rules, causes } = await suggested([
      written('manager', PVC, 'disk', { labels: TRACKED }),
      written('manager', PVC, 'contested', contradicting),
      written('manager', 'Backup.acme.io', 'stubborn', contradicting),
      byHand('ConfigMap', 'notes', { labels: TRACKED }),
    ]);
    expect(rules).toContainEqual(
      expect.objectContaining({ children: expect.objectContaining({ kinds: [PVC] }), link: 'Protect' }),
    );
    expect(rules.filter(({ link, onGuardTaken }) => link !== 'Protect' || onGuardTaken === 'Anchor')).toEqual([]);
    expect(causes).toEqual({
      'Backup shop/stubborn': expect.stringContaining('contradict the guards'),
      'ConfigMap shop/notes': expect.stringContaining('made with kubectl-create'),
    });
  });
});

describe('with a shipped policy for the operator', () => {
  const match = { label: { key: 'acme.io/db' } };
  const surroundings = {
    operators: [{ name: 'Acme', policy: 'dbs', recognize: { groups: ['acme.io'], labelKeys: [], annotationKeys: [] } }],
    shipped: [
      policy('dbs', DB, [
        rule('Service', match, {
          name: 'primaries',
          children: { kinds: ['Service'], selector: { matchLabels: { role: 'primary' } } },
        }),
        rule('StatefulSet.apps', match, { name: 'sets', requires: { kinds: ['Node'] } }),
      ]),
    ],
  };

  test('each child is judged by itself, and the draft yields to that policy', async () => {
    const child = (id: string, name: string, labels = {}) =>
      written('reconciler', id, name, { labels: { ...OF_ORDERS, ...labels } });
    const objects = [
      orders(),
      child('Service', 'a', { role: 'primary' }),
      child('Service', 'b'),
      child('StatefulSet.apps', 'c'),
    ];
    const { policies, causes } = await suggested(objects, surroundings);
    expect(policies).toMatchObject([
      { metadata: { name: 'zz-db-acme-io' }, spec: { rules: [{ children: { kinds: ['Service'] } }] } },
    ]);
    expect(causes).toEqual({
      'Service shop/a': expect.stringContaining('the shipped policy dbs'),
      'StatefulSet shop/c': expect.stringContaining('rule sets of policy dbs is off'),
    });
  });
});

describe('a failed child', () => {
  const FAILED = { conditions: [{ type: 'Failed', status: 'True', reason: 'BackoffLimitExceeded' }] };
  const job = (name: string, owner: Obj, status: Fields = FAILED, meta = {}) =>
    written('manager', 'Job.batch', name, { ...ownedBy(owner), ...meta }, { status });
  const found = async (objects: Obj[], health?: string) => {
    const { inventory, reader } = await inventoryOf(objects, { health });
    return (await failedChildren(inventory, reader, new Map())).map(
      ({ child, parent }) => `${child.name} of ${parent.name}`,
    );
  };

  test('is rolled up to the resource in Git, through the kinds in between', async () => {
    const shard = written('manager', 'Shard.acme.io', 'one', ownedBy(orders()), { status: { phase: 'Failed' } });
    const { policies } = await suggested([orders(), shard, job('schema', shard)]);
    const rollUp = { minChildren: 0 };
    expect(policies).toMatchObject([{ spec: { parent: { kinds: [DB] }, ancestorKinds: ['Shard.acme.io'] } }]);
    expect(policies[0]!.spec.rules).toHaveLength(2);
    expect(policies[0]!.spec.rules).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ name: 'job-health', match: [{ owner: {} }], link: 'None', health: { rollUp } }),
        expect.objectContaining({
          health: { rollUp: expect.objectContaining({ degraded: expect.stringContaining('status.?phase') }) },
        }),
      ]),
    );
  });

  test('may be a Pod that keeps crashing, or a resource with an error in a condition, but not an evicted Pod', async () => {
    const set = written('manager', 'ReplicaSet.apps', 'web', ownedBy(orders()));
    const pod = (name: string, status: Fields) =>
      written('manager', 'Pod', name, ownedBy(set), { spec: { restartPolicy: 'Always' }, status });
    const user = (name: string, conditions: unknown) =>
      written('manager', 'User.acme.io', name, ownedBy(orders()), { status: { conditions } });
    const children = [
      pod('crashing', {
        phase: 'Running',
        containerStatuses: [{ name: 'a', state: { waiting: { reason: 'CrashLoopBackOff' } } }],
      }),
      pod('evicted', { phase: 'Failed', reason: 'Evicted' }),
      user('broken', [{ type: 'Ready', status: 'False', reason: 'ReconcileError' }]),
      user('starting', [{ type: 'Ready', status: 'False', reason: 'Creating' }]),
      user('odd', 'not a list'),
    ];
    expect((await found([orders(), set, ...children])).sort()).toEqual(['broken of orders', 'crashing of orders']);
    expect((await suggested([orders(), set, ...children])).rules).toHaveLength(2);
  });

  test('that has no owner gets the roll-up on its link', async () => {
    const failed = written('manager', 'Job.batch', 'schema', { labels: OF_ORDERS }, { status: FAILED });
    expect((await suggested([orders(), failed])).rules).toMatchObject([{ link: 'Owner', health: { rollUp: {} } }]);
  });

  test('does not count if the Application shows it, a CronJob retries it, or a later run has not failed', async () => {
    const cron = written('manager', 'CronJob.batch', 'nightly', ownedBy(orders()));
    const later = job('migrate-2', orders(), {}, { creationTimestamp: '2026-02-01T00:00:00Z' });
    expect(await found([orders(), job('schema', orders()), later])).toEqual(['schema of orders']);
    expect(await found([orders(), job('schema', orders())], 'Degraded')).toEqual([]);
    expect(await found([orders(), cron, job('nightly-1', cron), job('migrate-1', orders()), later])).toEqual([]);
  });
});
