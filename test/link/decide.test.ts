import { describe, expect, test } from '@jest/globals';
import { Catalog } from '../../src/model/catalog.ts';
import {
  ANCHOR,
  COMPARE_OPTIONS,
  HOOK,
  INSTANCE,
  KEEP,
  ownedBy,
  policy,
  rule,
  SYNC_OPTIONS,
  TRACKING_ID,
  type Fields,
} from '../support/objects.ts';
import {
  ANCHOR_UID,
  BY_LABEL,
  CATALOG,
  childOf,
  DB,
  db,
  decided,
  GUARDS,
  patched,
  policyState,
  thing,
  trackedAs,
  withMeta,
} from '../support/decisions.ts';

const EXPOSED = { labels: { [INSTANCE]: 'app' } };
const GOING = { deletionTimestamp: '2030-01-01T00:00:00Z' };
const FORBIDDEN = { reason: 'Forbidden', message: 'no' } as const;
const LINKED = ['Db/one', ANCHOR];

const named = (name: string, fields: Fields = {}, spec?: Fields, kind = 'ConfigMap') =>
  policy(name, DB, [rule(kind, BY_LABEL, fields)], spec);
const [owner, deleting, tracking] = [{}, { onParentDelete: 'Delete' }, { link: 'Tracking' }].map((fields) => [
  named('p', fields),
]) as any[];
const one = db('one', { annotations: trackedAs('one') });
const linkedBy = (policies: any[], meta?: Fields) => decided(policies, childOf('one', 'child', meta), [one]).after;
const unlabelled = (child: any) => withMeta(child, { labels: { ...child.metadata.labels, db: '' } });
const wiped = (child: any) => withMeta(child, { managedFields: undefined });
const anchor = (uid = ANCHOR_UID) => ({ apiVersion: 'v1', kind: 'Namespace', name: 'kube-system', uid });
const plain = ({ apiVersion, kind, metadata: { name, uid } }: any) => ({ apiVersion, kind, name, uid });

describe('Owner', () => {
  test('writes a plain reference and the anchor, and no annotation', () => {
    expect(linkedBy(owner).metadata).toMatchObject({ ownerReferences: [plain(one), anchor()] });
    expect(linkedBy(owner).metadata.annotations).toBeUndefined();
    expect(linkedBy(deleting).metadata.ownerReferences).toEqual([plain(one)]);
  });

  test('is Tracking, and says so, where Kubernetes forbids it or Argo CD could not draw it', () => {
    for (const kind of ['Volume.example.com', 'Pod']) {
      const result = decided([named('p', {}, {}, kind)], childOf('one', 'c', {}, kind), [one]);
      expect(result).toMatchObject({
        link: 'Tracking',
        owners: [],
        annotations: GUARDS,
        message: expect.stringContaining('instead of Owner'),
      });
    }
  });

  test('never closes a cycle, and waits if it cannot rule one out', () => {
    const child = childOf('one');
    const middle = thing('Secret', 's', ownedBy(child));
    const parent = db('one', ownedBy(middle));
    expect(decided(owner, child, [parent, middle])).toMatchObject({ reason: 'Cycle', writes: false });
    expect(decided(owner, child, [parent], { unknowns: { Secret: FORBIDDEN } })).toMatchObject({
      reason: 'Forbidden',
      writes: false,
    });
    expect(decided([named('p', {}, {}, DB)], db('one', { labels: { db: 'one' } }))).toMatchObject({
      reason: 'Cycle',
      writes: false,
    });
  });

  test('is not made to a parent that is being deleted, and not withdrawn from it', () => {
    expect(decided(owner, childOf('one'), [db('one', GOING)])).toMatchObject({
      reason: 'ParentTerminating',
      writes: false,
    });
    expect(decided(owner, linkedBy(owner), [db('one', GOING)]).writes).toBe(false);
  });

  test("renews an anchor that has another cluster's UID", () => {
    const restored = childOf('one', 'child', { ownerReferences: [anchor('elsewhere')] });
    expect(decided(owner, restored, [one]).after.metadata.ownerReferences).toEqual([plain(one), anchor()]);
  });
});

describe('Tracking', () => {
  test("lends an id in the Application, and the installation-id, of the parent's nearest tracked ancestor", () => {
    const annotations = { ...trackedAs('root'), 'argocd.argoproj.io/installation-id': 'x' };
    const root = thing('Deployment.apps', 'd', { annotations });
    expect(decided(tracking, childOf('one'), [db('one', ownedBy(root)), root]).annotations).toEqual({
      ...GUARDS,
      ...annotations,
      [TRACKING_ID]: 'app:/ConfigMap:a/child',
      [HOOK]: expect.stringMatching(/^[^,]*Remove this annotation[^,]*$/),
    });
  });

  test('under label tracking guards an exposed child, and leaves any other alone', () => {
    expect(decided(tracking, childOf('one', 'c', EXPOSED), [db('one', EXPOSED)])).toMatchObject({
      reason: 'Linked',
      annotations: GUARDS,
    });
    expect(decided(tracking, childOf('one'), [db('one', EXPOSED)])).toMatchObject({
      reason: 'LabelTracking',
      writes: false,
    });
    expect(decided(tracking, childOf('one'), [db('one')])).toMatchObject({ reason: 'ParentNotTracked', writes: false });
  });

  test('does not lend back an id that the parent copied from the child', () => {
    const parent = db('one', { annotations: { [TRACKING_ID]: 'app:/ConfigMap:a/child' } });
    expect(decided(tracking, childOf('one'), [parent])).toMatchObject({ reason: 'Cycle', writes: false });
  });

  test("never changes someone else's value: it takes keep and the hook, or the anchor if asked, or gives up", () => {
    const taken = { [SYNC_OPTIONS]: 'Validate=false' };
    const byId = decided(tracking, childOf('one', 'c', { annotations: { ...taken, ...trackedAs('one') } }), [one]);
    expect([byId.owners, byId.annotations]).toEqual([
      [],
      { ...taken, ...trackedAs('one'), [COMPARE_OPTIONS]: GUARDS[COMPARE_OPTIONS], [KEEP]: 'keep' },
    ]);
    const [labelled, parent] = [childOf('one', 'c', { ...EXPOSED, annotations: taken }), db('one', EXPOSED)];
    expect(decided(tracking, labelled, [parent])).toMatchObject({
      reason: 'Linked',
      owners: [],
      annotations: { ...taken, [KEEP]: 'keep', [HOOK]: expect.any(String) },
    });
    const asked = decided([named('p', { link: 'Tracking', onGuardTaken: 'Anchor' })], labelled, [parent]);
    expect([asked.reason, asked.owners, asked.annotations]).toEqual(['Protected', [ANCHOR], taken]);
    const hopeless = childOf('one', 'c', { annotations: { ...taken, 'helm.sh/resource-policy': 'delete' } });
    expect(decided(tracking, hopeless, [one])).toMatchObject({ reason: 'GuardTaken', writes: false });
  });

  test("turns admission's anchor into the guards in one write, and keeps it where annotations are refused", () => {
    const anchored = childOf('one', 'c', { ...EXPOSED, ownerReferences: [anchor()] });
    expect(decided(tracking, anchored, [one])).toMatchObject({ owners: [], annotations: GUARDS });
    expect(decided(tracking, anchored, [one], { state: { refusesAnnotations: () => true } })).toMatchObject({
      reason: 'Protected',
      writes: false,
    });
  });

  test("does not take a copy of another object's link for its own", () => {
    const { annotations, managedFields } = linkedBy(tracking).metadata;
    for (const meta of [{ annotations }, { annotations, managedFields }]) {
      expect(decided(tracking, thing('ConfigMap', 'copy', meta), [one]).writes).toBe(false);
    }
  });
});

describe('objects of others', () => {
  const created = '2026-01-02T00:00:00Z';
  const applied = (name: string, labels: Fields) => ({
    annotations: {
      'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(thing('ConfigMap', name, { labels })),
    },
  });

  test.each([
    ['its own tracking-id', { annotations: { [TRACKING_ID]: 'app:/ConfigMap:a/child' } }, 'ManagedByGit'],
    ["another namespace's tracking-id", { annotations: { [TRACKING_ID]: 'app:/ConfigMap:b/child' } }, 'Linked'],
    [
      "Argo CD's manager",
      { creationTimestamp: created, managedFields: [{ manager: 'argocd-controller', time: created }] },
      'ManagedByGit',
    ],
    [
      'a copy of that',
      { creationTimestamp: created, managedFields: [{ manager: 'argocd-controller', time: '2026-01-01T00:00:00Z' }] },
      'Linked',
    ],
    ['its own last-applied with the label', applied('child', EXPOSED.labels), 'ManagedByGit'],
    ['its own last-applied without it', applied('child', {}), 'Linked'],
    ["its parent's last-applied", applied('one', EXPOSED.labels), 'Linked'],
    ['an owner', ownedBy(db('other')), 'AlreadyOwned'],
  ])('a child with %s', (_, meta, reason) => {
    expect(decided(owner, childOf('one', 'child', meta), [one])).toMatchObject({ reason, writes: reason === 'Linked' });
  });

  test('a link is withdrawn, protection and all, when the child turns out to be from Git or gains an owner', () => {
    const child = linkedBy(owner, EXPOSED);
    expect(
      decided(owner, withMeta(child, { annotations: { [TRACKING_ID]: 'app:/ConfigMap:a/child' } }), [one]).owners,
    ).toEqual([]);
    const ownerReferences = [...child.metadata.ownerReferences, ...ownedBy(db('other')).ownerReferences];
    expect(decided(owner, withMeta(child, { ownerReferences }), [one, db('other')]).owners).toEqual(['Db/other']);
  });

  test('a restored Retain link, which another manager holds, keeps its anchor', () => {
    const restored = patched(
      thing('ConfigMap', 'c'),
      { ownerReferences: [plain(one), anchor()] } as any,
      'kubectl-create',
    );
    expect(decided(owner, restored, [one])).toMatchObject({ owners: LINKED, writes: false });
  });
});

test("an anchor stays beside another's dead reference to a parent, until the collector has dropped that", () => {
  const restored = (uid: string) => {
    const owned = patched(childOf('one'), { ownerReferences: [{ ...plain(one), uid }] } as any, 'restorer');
    return withMeta(owned, { ownerReferences: [...owned.metadata.ownerReferences, anchor()] });
  };
  expect(decided(owner, restored('stale'), [one]).owners).toEqual(LINKED);
  expect(decided(owner, restored(one.metadata.uid), [one]).owners).toEqual(['Db/one']);
});

describe('withdrawal', () => {
  test.each([
    ['Owner', owner],
    ['Delete', deleting],
    ['Tracking', tracking],
  ])('gives back the metadata as it was before a %s link', (_, policies) => {
    const { owners, annotations, linkRecord } = decided(policies, unlabelled(linkedBy(policies)), [one]);
    expect([owners, annotations, linkRecord]).toEqual([[], {}, undefined]);
  });

  test.each([
    ['Owner', owner],
    ['Delete', deleting],
    ['Tracking', tracking],
  ])('finds a %s link after managedFields was wiped', (_, policies) => {
    const writtenKinds = ['ConfigMap'];
    expect(decided([policyState(policies[0], { writtenKinds })], wiped(linkedBy(policies)), [one])).toMatchObject({
      reason: 'Linked',
      writes: false,
    });
    const { owners, annotations } = decided(
      [policyState(policies[0], { role: 'withdrawing', writtenKinds })],
      wiped(linkedBy(policies)),
      [one],
    );
    expect([owners, annotations]).toEqual([[], {}]);
  });

  test('leaves an exposed child protected, until it is no longer exposed', () => {
    for (const policies of [owner, deleting]) {
      const { after, owners } = decided(policies, unlabelled(linkedBy(policies, EXPOSED)), [one]);
      expect(owners).toEqual([ANCHOR]);
      expect(decided(policies, withMeta(after, { labels: {} })).owners).toEqual([]);
    }
    expect(decided(tracking, unlabelled(linkedBy(tracking, EXPOSED)), [one]).annotations).toEqual(GUARDS);
  });

  test('protects an exposed child whose parent is named and not found', () => {
    expect(decided(owner, childOf('absent', 'c', EXPOSED))).toMatchObject({ reason: 'NoParent', owners: [ANCHOR] });
    expect(decided(tracking, childOf('absent', 'c', EXPOSED))).toMatchObject({
      reason: 'NoParent',
      annotations: GUARDS,
    });
    expect(decided(owner, childOf('one', 'c', EXPOSED), [], { unknowns: { [DB]: FORBIDDEN } })).toMatchObject({
      reason: 'Forbidden',
      owners: [ANCHOR],
    });
  });

  test('protects the child of a parent that opted out, unless told to ignore it', () => {
    const optIn = (fields: Fields) => [
      policy('p', { kinds: [DB], where: 'false' }, [rule('ConfigMap', BY_LABEL, fields)]),
    ];
    expect(decided(optIn({}), childOf('one', 'c', EXPOSED), [one]).owners).toEqual([ANCHOR]);
    expect(decided(optIn({ unselectedParent: 'Ignore' }), childOf('one', 'c', EXPOSED), [one]).writes).toBe(false);
  });

  test('leaves a Delete link to the garbage collector when its parent is going, gone or replaced', () => {
    const children = { kinds: ['ConfigMap'], where: 'true' };
    const byName = [
      policy('p', DB, [rule(children, { name: { templates: ['{parent}-x'] } }, { onParentDelete: 'Delete' })]),
    ];
    const thenRetain = [policy('p', DB, [...byName[0]!.spec.rules, rule('ConfigMap', BY_LABEL)])];
    for (const policies of [deleting, byName, thenRetain]) {
      const { after } = decided(policies, childOf('one', 'one-x', EXPOSED), [one]);
      for (const others of [[], [db('one', GOING)], [db('one', { uid: 'new' })]])
        expect(decided(policies, after, others).writes).toBe(false);
    }
    expect(decided(deleting, unlabelled(linkedBy(deleting)), [db('one', GOING)]).owners).toEqual([]);
  });

  test('never happens on partial knowledge', () => {
    const child = linkedBy(owner);
    expect(decided(owner, child, [], { unknowns: { [DB]: FORBIDDEN } }).writes).toBe(false);
    expect(decided(owner, unlabelled(child), [], { unknowns: { [DB]: FORBIDDEN } }).writes).toBe(false);
    const catalog = new Catalog(
      CATALOG.kinds.filter(({ id }) => id !== DB),
      new Set(['example.com']),
    );
    expect(decided(owner, child, [], { catalog })).toMatchObject({ reason: 'Waiting', writes: false });
    expect(decided(owner, child, [], { catalog: new Catalog(catalog.kinds) })).toMatchObject({
      reason: 'NoParent',
      owners: [],
    });
    const throwing = { kinds: ['ConfigMap'], where: 'object.spec.absent' };
    expect(decided([named('p', { children: throwing })], child, [one])).toMatchObject({
      reason: 'ExpressionFailed',
      writes: false,
    });
    const gated = [named('p', { requires: { kinds: ['Secret'] } })];
    expect(decided(gated, child, [one], { unknowns: { Secret: FORBIDDEN } }).writes).toBe(false);
    expect(decided(gated, child, [one]).owners).toEqual([]);
  });

  test('a Retain reference gets its anchor back, also while its parent cannot be read or is going', () => {
    const halved = withMeta(linkedBy(owner), { ownerReferences: [plain(one)] });
    expect(decided(owner, halved, [], { unknowns: { [DB]: FORBIDDEN } }).owners).toEqual(LINKED);
    expect(decided(owner, halved, [db('one', GOING)]).owners).toEqual(LINKED);
  });

  test('a condition on owners does not see the link, and so does not undo it', () => {
    const policies = [
      named('p', { children: { kinds: ['ConfigMap'], where: '!has(object.metadata.ownerReferences)' } }),
    ];
    expect(decided(policies, linkedBy(policies), [one])).toMatchObject({ owners: LINKED, writes: false });
  });

  test('a contested link is given up whole, but for the protection', () => {
    const state = { contested: () => 'stripped' };
    const halved = withMeta(linkedBy(owner), { ownerReferences: [plain(one)] });
    expect(decided(owner, halved, [one], { state })).toMatchObject({ reason: 'Contested', owners: [] });
    expect(decided(owner, childOf('one', 'c', EXPOSED), [one], { state })).toMatchObject({
      reason: 'Contested',
      owners: [ANCHOR],
    });
  });
});

describe('several policies', () => {
  const reasons = ({ decision }: any) => decision.results.map(({ rule, reason }: any) => `${rule.policy} ${reason}`);
  const audit = (name: string) => named(name, {}, { mode: 'Audit' });
  const opaque = (name: string) =>
    policyState(named(name), { role: 'opaque', policy: undefined, writtenKinds: ['ConfigMap'] });

  test('Enforce beats Audit, and then the lower name wins', () => {
    expect(reasons(decided([named('c'), audit('a'), named('b')], childOf('one'), [one]))).toEqual([
      'b Linked',
      'c Superseded',
      'a Superseded',
    ]);
  });

  test('Audit writes nothing and freezes its links, as an invalid policy does', () => {
    expect(decided([audit('p')], childOf('one', 'c', EXPOSED), [one])).toMatchObject({
      reason: 'Linked',
      writes: false,
    });
    const other = policy('z', DB, [rule('ConfigMap', { label: { key: 'other' } })]);
    for (const frozen of [policyState(audit('p'), { writtenKinds: ['ConfigMap'] }), opaque('p')]) {
      for (const child of [unlabelled(linkedBy(owner)), wiped(unlabelled(linkedBy(owner)))]) {
        expect(decided([frozen, other], child, [one]).writes).toBe(false);
      }
    }
  });

  test('a policy that is being deleted knows its wiped link, though a frozen policy has written the kind too', () => {
    const leaving = policyState(owner[0], { role: 'withdrawing', writtenKinds: ['ConfigMap'] });
    expect(decided([opaque('a'), leaving], wiped(linkedBy(owner)), [one]).owners).toEqual([]);
  });

  test("of two shards only the lower name takes the other's link", () => {
    expect(decided([opaque('p'), named('z', { link: 'Tracking' })], linkedBy(owner), [one])).toMatchObject({
      reason: 'Superseded',
      writes: false,
    });
    expect(decided([opaque('p'), named('a', { link: 'Tracking' })], linkedBy(owner), [one])).toMatchObject({
      owners: [],
      annotations: GUARDS,
    });
  });

  test('a winner that is about health only leaves no exposed child of a rival unprotected', () => {
    const policies = [named('a', { link: 'None', health: { ignore: true } }), ...owner];
    const { after, owners } = decided(policies, childOf('one', 'c', EXPOSED), [one]);
    expect(owners).toEqual([ANCHOR]);
    expect(decided(policies, after, [one]).writes).toBe(false);
  });

  test('a policy whose expression throws holds up no other', () => {
    const throwing = policy('a', DB, [rule('ConfigMap', { expression: 'object.spec.absent' })]);
    expect(decided([throwing, ...owner], childOf('one'), [one]).owners).toEqual(LINKED);
    expect(decided([throwing, ...owner], unlabelled(linkedBy(owner)), [one]).owners).toEqual([]);
  });
});
