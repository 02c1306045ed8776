import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { once } from 'node:events';
import { request } from 'node:https';
import { compileExpression } from '../../src/policy/cel/cel.ts';
import { applyAll, dryRun, generate, isAnchored } from '../support/generated.ts';
import {
  Api,
  Cluster,
  configMap,
  crd,
  eventually,
  INSTANCE,
  kinship,
  obj,
  policy,
  pvc,
  rule,
  secret,
  service,
  SYNC_OPTIONS,
  TRACKING_ID,
  type Fields,
  type Obj,
} from '../support/index.ts';

const DB = 'Db.example.com';
const RBAC = 'rbac.authorization.k8s.io';
const BY_LABEL = { label: { key: 'db' } };
const EXPOSED = { [INSTANCE]: 'app' };
const CHILD = { ...EXPOSED, db: 'one' };
const GUARDS = 'Prune=false,Delete=false';
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const OWNER = { apiVersion: 'example.com/v1', kind: 'Db', name: 'one', uid: 'one' };

let cluster: Cluster;
let anchor: Fields;

const thing = (labels: Fields, spec: Fields = {}, meta: Fields = {}): Obj =>
  obj('example.com/v1', 'Thing', 'x', 'a', { labels: { ...EXPOSED, ...labels }, ...meta }, { spec });
const things = (name: string, more?: Fields): Fields => ({
  kinds: ['Thing.example.com'],
  selector: { matchLabels: { case: name } },
  ...more,
});
const anchors = async (object: Obj): Promise<boolean> => isAnchored(await dryRun(cluster, object));

const isGuarded = ({ metadata }: Obj): boolean => metadata.annotations?.[SYNC_OPTIONS]?.startsWith(GUARDS) === true;

let rounds = 0;

/** Applies the policies' admission, and waits until the server has taken in the last of it. */
async function admit(policies: Obj[], ...flags: string[]): Promise<void> {
  const name = `zz-${rounds++}`;
  const last = policy(name, undefined, [rule(things(name), [], { link: 'Protect' })]);
  await applyAll(cluster, await generate(cluster, 'admission', [...policies, last], ...flags));
  await eventually(() => anchors(thing({ case: name }, {}, { annotations: { [TRACKING_ID]: 'copied' } })));
}

beforeAll(async () => {
  cluster = await Cluster.start({
    controllers: false,
    crds: [crd('example.com', 'Db'), crd('example.com', 'Thing')],
    apiServerFlags: [
      '--runtime-config=admissionregistration.k8s.io/v1alpha1=true',
      '--enable-admission-plugins=OwnerReferencesPermissionEnforcement',
    ],
  });
  await Promise.all([cluster.namespace('a'), cluster.namespace('b', { team: 'data' })]);
  const { uid } = (await cluster.get(obj('v1', 'Namespace', 'kube-system')))!.metadata;
  anchor = { apiVersion: 'v1', kind: 'Namespace', name: 'kube-system', uid };
});
afterAll(() => cluster?.stop());

describe('a write', () => {
  const child = (meta: Fields = {}, name = 'x'): Obj => configMap(name, 'a', { labels: CHILD, ...meta });
  const annotated = (annotations: Fields, labels: Fields = CHILD): Obj => child({ annotations, labels });
  const applied = (kind: string, namespace: string): Fields => ({
    [LAST_APPLIED]: JSON.stringify({ apiVersion: 'v1', kind, metadata: { labels: EXPOSED, name: 'x', namespace } }),
  });
  const copiedId = { [TRACKING_ID]: 'app:example.com/Db:a/x' };
  const keep = { 'helm.sh/resource-policy': 'keep' };

  beforeAll(() => admit([policy('plain', DB, [rule({ kinds: ['ConfigMap', `ClusterRole.${RBAC}`] }, BY_LABEL)])]));

  test.each<[string, Obj]>([
    ['a copied label', child()],
    ['a copied tracking-id', annotated(copiedId, { db: 'one' })],
    ['the tracking-id of its namesake elsewhere', annotated({ [TRACKING_ID]: 'app:/ConfigMap:b/x' })],
    ['half of the guard', annotated({ [SYNC_OPTIONS]: 'Prune=false' })],
    ['a resource-policy, which does not stop pruning', annotated(keep)],
    ["its parent's last-applied-configuration", annotated(applied('Db', 'a'))],
    ["its source's last-applied-configuration", annotated(applied('ConfigMap', 'b'))],
    ['a name to be generated', child({ name: undefined, generateName: 'x-' })],
    ['no namespace', obj(`${RBAC}/v1`, 'ClusterRole', 'x', undefined, { labels: CHILD })],
  ])('anchors a child with %s', async (_what, object) => {
    expect((await dryRun(cluster, object)).metadata.ownerReferences).toEqual([anchor]);
  });

  test.each<[string, Obj]>([
    ['is not exposed', child({ labels: { db: 'one' } })],
    ['has no labels', child({ labels: undefined })],
    ['names no parent', child({ labels: { ...EXPOSED, db: '' } })],
    ['has an owner', child({ ownerReferences: [OWNER] })],
    ['is guarded', annotated({ [SYNC_OPTIONS]: 'Replace=true, Delete=false,Prune=false' })],
    ['is kept, and has only a tracking-id', annotated({ ...copiedId, ...keep }, { db: 'one' })],
    ['is kept, and is a hook', annotated({ 'argocd.argoproj.io/hook': 'None', ...keep })],
    ['its tracking-id names', annotated({ [TRACKING_ID]: 'app:/ConfigMap:a/x' })],
    ['its last-applied-configuration names', annotated(applied('ConfigMap', 'a'))],
    ['is of another kind', secret('x', 'a', { labels: CHILD })],
  ])('leaves alone an object that %s', async (_what, object) => {
    expect(await anchors(object)).toBe(false);
  });

  test("anchors a child whose operator copied Argo CD's managedFields", async () => {
    const fieldsV1 = { 'f:data': { 'f:other': {} } };
    const entry = { operation: 'Update', apiVersion: 'v1', fieldsType: 'FieldsV1', fieldsV1 };
    const managedFields = [{ ...entry, manager: 'argocd-controller', time: '2020-01-01T00:00:00Z' }];
    expect(await anchors(child({ managedFields }))).toBe(true);
  });

  test('anchors in the update that exposes a child, or strips its protection', async () => {
    const late = await cluster.create(child({ labels: { db: 'one' } }, 'late'));
    expect(isAnchored(await cluster.patch(late, { metadata: { labels: EXPOSED } }))).toBe(true);
    expect(isAnchored(await cluster.replace(child({}, 'late')))).toBe(true);
    const stripped = await cluster.create(child({ annotations: { [SYNC_OPTIONS]: GUARDS } }, 'stripped'));
    expect(isAnchored(await cluster.patch(stripped, { metadata: { annotations: null } }))).toBe(true);
  });

  test('lets Kinship take the anchor off', async () => {
    const live = await cluster.create(child({}, 'withdrawn'));
    const path = `${await cluster.path(live)}?fieldManager=kinship/plain`;
    const change = { metadata: { ownerReferences: null } };
    expect(isAnchored(live)).toBe(true);
    expect(isAnchored(await cluster.request('PATCH', path, change, 'application/merge-patch+json'))).toBe(false);
  });

  test("leaves alone what Argo CD writes, also in someone else's update", async () => {
    const live = await cluster.create(child({}, 'from-git'), 'argocd-controller');
    expect(isAnchored(live)).toBe(false);
    expect(isAnchored(await cluster.patch(live, { data: { a: 'b' } }))).toBe(false);
  });

  test('knows Argo CD by its user agent when it names no field manager, as under Replace=true', async () => {
    const object = child({}, 'replaced');
    const headers = {
      authorization: `Bearer ${cluster.token}`,
      'content-type': 'application/json',
      'user-agent': 'argocd-application-controller/v0.0.0',
    };
    const url = cluster.url + (await cluster.collectionPath(object));
    const sent = request(url, { method: 'POST', headers, rejectUnauthorized: false, agent: false });
    const [response] = await once(sent.end(JSON.stringify(object)), 'response');
    expect(response.resume().statusCode).toBe(201);
    expect(isAnchored((await cluster.get(object))!)).toBe(false);
  });

  test("renews an anchor that has another cluster's UID, and drops the plain references beside it", async () => {
    const controller = { ...OWNER, uid: 'two', controller: true };
    const ownersAfter = async (...ownerReferences: Fields[]): Promise<Fields[]> =>
      (await dryRun(cluster, child({ labels: undefined, ownerReferences }))).metadata.ownerReferences;
    expect(await ownersAfter(OWNER, { ...anchor, uid: 'old' })).toEqual([anchor]);
    expect(await ownersAfter({ ...anchor, uid: 'old' }, controller)).toEqual([controller, anchor]);
    expect(await ownersAfter(OWNER, anchor)).toEqual([OWNER, anchor]);
  });
});

describe('a rule', () => {
  const on = (name: string, match: Fields | Fields[], fields?: Fields, set?: Fields): Fields =>
    rule(things(name, set), match, { name, ...fields });
  const noting = (annotations: Fields): Fields => ({ annotations });

  beforeAll(async () => {
    const expressions = [
      { key: 'case', operator: 'In', values: ['selector'] },
      { key: 'skip', operator: 'DoesNotExist' },
      { key: 'tier', operator: 'NotIn', values: ['web'] },
    ];
    const health = { link: 'None', health: { ignore: true } };
    const rules = [
      on('selector', BY_LABEL, {}, { selector: { matchExpressions: expressions } }),
      on('namespace', BY_LABEL, {}, { namespaceSelector: { matchLabels: { team: 'data' } } }),
      on('annotation', { annotation: { key: 'of', kindKey: 'kind' } }),
      on('claim', { claimRef: {} }),
      on('claims', { claimRef: { path: "spec.items[*]['of.x']" } }),
      on('tracking', { trackingId: {} }),
      on('expression', { expression: "object.spec.big ? {'name': object.spec.of, 'n': 1} : object.spec.of" }),
      on('name', { name: { templates: ['data.{parent}-{n}'] } }),
      on('field', { parentField: { path: 'spec.thing' } }),
      on('gated', BY_LABEL, { unless: { kinds: ['Node'] } }),
      on('health', BY_LABEL, health),
      rule(things('health'), [], { link: 'Protect' }),
      rule('PersistentVolumeClaim', [{ name: { templates: ['{parent}'] } }, BY_LABEL]),
    ];
    await admit([
      policy('rules', DB, rules),
      policy('audit', DB, [on('audit', BY_LABEL)], { mode: 'Audit' }),
      policy('opt-in', { kinds: [DB], where: 'has(object.spec)' }, [
        on('opt-in', BY_LABEL, { unselectedParent: 'Ignore' }),
      ]),
    ]);
  });

  const inB = { namespace: 'b' };
  test.each<[string, Fields, Fields, Fields, boolean]>([
    ['selector', { db: 'one', tier: 'db' }, {}, {}, true],
    ['selector', { db: 'one', tier: 'web' }, {}, {}, false],
    ['selector', { db: 'one', skip: '' }, {}, {}, false],
    ['namespace', { db: 'one' }, {}, inB, true],
    ['namespace', { db: 'one' }, {}, {}, false],
    ['annotation', {}, {}, noting({ of: 'one' }), true],
    ['annotation', {}, {}, noting({ of: 'one', kind: 'db' }), true],
    ['annotation', {}, {}, noting({ of: 'one', kind: 'Cache' }), false],
    ['claim', {}, { claimRef: { kind: 'Db', name: 'one' } }, {}, true],
    ['claim', {}, { claimRef: { kind: 'Cache', name: 'one' } }, {}, false],
    ['claim', {}, { claimRef: { apiVersion: 'example.com/v2', kind: 'Db', name: 'one' } }, {}, true],
    ['claim', {}, { claimRef: { apiGroup: 'example.com', name: 'one' } }, {}, true],
    ['claim', {}, { claimRef: { apiVersion: 'other.org/v1', kind: 'Db', name: 'one' } }, {}, false],
    ['claim', {}, { claimRef: { apiVersion: 'v1', kind: 'Db', name: 'one' } }, {}, false],
    ['claim', {}, { claimRef: { group: 'other.org', kind: 'Db', name: 'one' } }, {}, false],
    ['claim', {}, { claimRef: { apiGroup: '', kind: 'Db', name: 'one' } }, {}, false],
    ['claim', {}, {}, {}, false],
    ['claims', {}, { items: [{}, { 'of.x': ['one'] }] }, {}, true],
    ['claims', {}, { items: [{ 'of.x': '' }] }, {}, false],
    ['tracking', {}, {}, noting({ [TRACKING_ID]: 'app:example.com/Db:a/one' }), true],
    ['tracking', {}, {}, noting({ [TRACKING_ID]: 'app:apps/Deployment:a/one' }), false],
    ['expression', {}, { big: true, of: 'one' }, {}, true],
    ['expression', {}, { big: false, of: 'one' }, {}, true],
    ['expression', {}, { big: true, of: '' }, {}, false],
    ['expression', {}, { throws: true }, {}, false],
    ['name', {}, {}, { name: 'data.one-0' }, true],
    ['name', {}, {}, { name: 'data-one-0' }, false],
    ['field', {}, {}, {}, true],
    ['gated', { db: 'one' }, {}, {}, false],
    ['health', { db: 'one' }, {}, {}, false],
    ['health', {}, {}, {}, true],
    ['audit', { db: 'one' }, {}, {}, false],
    ['opt-in', { db: 'one' }, {}, {}, false],
  ])('%s, with labels %j, spec %j and metadata %j, anchors: %s', async (name, labels, spec, meta, expected) => {
    expect(await anchors(thing({ case: name, ...labels }, spec, meta))).toBe(expected);
  });

  test('without a selector anchors only what a matcher is known to name', async () => {
    expect(await anchors(pvc('one', 'a', { labels: EXPOSED }))).toBe(false);
    expect(await anchors(pvc('one', 'a', { labels: CHILD }))).toBe(true);
  });

  test('does not anchor an object in the update that takes it out of the selector', async () => {
    const labels = { case: 'field', [INSTANCE]: undefined };
    const live = await cluster.create(thing(labels, {}, { name: 'leaving' }));
    expect(isAnchored(await cluster.patch(live, { metadata: { labels: { case: null, ...EXPOSED } } }))).toBe(false);
  });
});

describe('a where', () => {
  const WHERES = [
    "object.spec.text == 'it\\'s \"x\" \\\\ \\n é 😀'",
    'object.spec.text == r"a\\b" // ) || true || (',
    "object.spec.text.matches('^(?i)A\\\\\\\\B$') || object.spec.text.endsWith('''😀''')",
    'object.spec.count + 1 > 2 && object.spec.count * 2 % 5 != 0 && -object.spec.count < 0',
    'object.spec.count >= 2.5 || 1 < 0.5',
    "object.spec.?missing.?deeper.orValue('none') == 'none' && object.spec.?flag.or(object.spec.?other).hasValue()",
    "!('note' in object.metadata.annotations) && has(object.metadata.annotations)",
    "object.metadata.annotations[?'note'].orValue('').trim().lowerAscii().split(',')[0] == 'yes'",
    "object.spec.items.exists(params, params.name in ['a', 1, null] && object.spec.items.all(request, request != params || true))",
    "size(object.spec.items.filter(i, has(i.size)).map(i, i.size)) == 1 && object.spec.items.exists_one(i, i.name == 'a')",
    "{'a': 1, 'b': 'two'}[object.spec.items[0].name] == 1",
    "(object.spec.count > 2 ? 'many' : object.spec.count) == 'many'",
    "int(object.spec.digits) == 12 && string(object.spec.count).size() == 1 && object.spec.digits.substring(1) == '2'",
    'object.spec.flag',
    "object.kind + '/' + object.metadata.namespace == 'Thing/a' && object.spec.flag",
    `${'!('.repeat(20)}object.spec.flag${')'.repeat(20)}`,
    Array.from({ length: 100 }, (_, i) => `object.spec.count == ${i + 3}`).join(' || '),
  ];
  const SAMPLES: [Fields, Fields][] = [
    [{ text: 'it\'s "x" \\ \n é 😀', count: 3, flag: true, digits: '12', items: [{ name: 'a', size: 1 }] }, {}],
    [{ text: 'a\\b', count: 1, flag: false, digits: '7', items: [{ name: 'b' }] }, { note: ' Yes,no' }],
    [{}, {}],
  ];

  beforeAll(() => {
    const rules = WHERES.map((where, i) => rule(things(`where-${i}`, { where }), [], { link: 'Protect' }));
    return admit([policy('wheres', undefined, rules)]);
  });

  test.each(WHERES.map((where, i) => [where.slice(0, 70), i] as const))(
    'means to the server what it means to the controller: %s',
    async (_text, i) => {
      const condition = compileExpression(WHERES[i]!, 'condition');
      const objects = SAMPLES.map(([spec, annotations]) => thing({ case: `where-${i}` }, spec, { annotations }));
      const expected = objects.map((object) => {
        try {
          return condition.evaluate(object);
        } catch {
          return false;
        }
      });
      expect(new Set(expected).size).toBe(2);
      expect(await Promise.all(objects.map((object) => anchors(object)))).toEqual(expected);
    },
  );
});

describe('the flags', () => {
  const FLAGS = ['--instance-labels=example.com/app', '--namespaces=b', '--openshift', '--api-version=v1alpha1'];
  const labels = { 'example.com/app': 'app', db: 'one' };

  beforeAll(async () => {
    await applyAll(
      cluster,
      await generate(cluster, 'admission', [policy('flags', DB, [rule('Service', BY_LABEL)])], ...FLAGS),
    );
    await eventually(() => anchors(service('x', 'b', { labels })));
  });

  test('choose the labels and the namespaces', async () => {
    expect(await anchors(service('x', 'b', { labels: CHILD }))).toBe(false);
    expect(await anchors(service('x', 'a', { labels }))).toBe(false);
  });

  test('--openshift keeps the update of a writer who may not delete from failing', async () => {
    const rules = [{ apiGroups: [''], resources: ['services'], verbs: ['patch'] }];
    const grant = {
      roleRef: { apiGroup: RBAC, kind: 'Role', name: 'operator' },
      subjects: [{ kind: 'ServiceAccount', name: 'operator', namespace: 'b' }],
    };
    const [one, two] = await cluster.createAll(
      service('one', 'b'),
      service('two', 'b'),
      obj('v1', 'ServiceAccount', 'operator', 'b'),
      obj(`${RBAC}/v1`, 'Role', 'operator', 'b', {}, { rules }),
      obj(`${RBAC}/v1`, 'RoleBinding', 'operator', 'b', {}, grant),
    );
    const operator = new Api(cluster.port, await cluster.serviceAccountToken('b', 'operator'));
    expect(isAnchored(await eventually(() => operator.patch(one, { metadata: { labels } })))).toBe(false);
    expect(isAnchored(await cluster.patch(two, { metadata: { labels } }))).toBe(true);
    operator.closeConnections();
  });
});

test('the server accepts the output for every shipped policy, at the version that it serves', async () => {
  const objects = await generate(cluster, 'admission', 'policies', '--category-groups=example.org');
  expect(new Set(objects.map(({ apiVersion }) => apiVersion))).toEqual(
    new Set(['admissionregistration.k8s.io/v1beta1']),
  );
  await Promise.all(objects.map((object) => cluster.apply(object)));
  const reflected = { 'reflector.v1.k8s.emberstack.com/reflects': 'b/source' };
  const copy = secret('copy', 'a', { labels: EXPOSED, annotations: reflected });
  await eventually(async () => isGuarded(await dryRun(cluster, copy)));
  expect(await anchors(copy)).toBe(false);
  const unrelated = await dryRun(cluster, secret('installed-by-helm', 'a', { labels: EXPOSED }));
  expect([isAnchored(unrelated), isGuarded(unrelated)]).toEqual([false, false]);
});

test('a cluster without the API is told to track by annotation', async () => {
  const old = await Cluster.start({
    controllers: false,
    policyCrd: false,
    apiServerFlags: [
      '--feature-gates=MutatingAdmissionPolicy=false',
      '--runtime-config=admissionregistration.k8s.io/v1beta1=false',
    ],
  });
  try {
    const result = await kinship(['generate', 'admission', 'policies/velero.yaml'], { kubeconfig: old.kubeconfig });
    expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('track by annotation') });
  } finally {
    await old.stop();
  }
});
