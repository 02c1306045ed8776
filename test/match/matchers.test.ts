import { describe, expect, test } from '@jest/globals';
import { event, ownedBy, policy, rule, type Fields, type Obj } from '../support/objects.ts';
import { BY_LABEL, childOf, DB, db, decided, thing, trackedAs } from '../support/decisions.ts';

const VOLUME = 'Volume.example.com';
const narrowed = (kind: string) => ({ kinds: [kind], selector: { matchLabels: { app: 'x' } } });
const labelled = { labels: { app: 'x' } };

function found(match: Fields | Fields[], child: Obj, others: Obj[], fields: Fields = {}, parent: string | Fields = DB) {
  const children = child.kind === 'Volume' ? VOLUME : child.kind;
  const { reason, parent: name } = decided([policy('p', parent, [rule(children, match, fields)])], child, others);
  return name && reason === 'Linked' ? name : reason;
}

describe('a child that points at its parent', () => {
  const keys = { label: { key: 'db', namespaceKey: 'ns', kindKey: 'kind' } };
  const both = { kinds: [DB, 'Cache.example.com'] };

  test('the first matcher that names a parent decides, even if that parent does not exist', () => {
    const match = [BY_LABEL, { name: { templates: ['{parent}-x'] } }];
    expect(found(match, childOf('absent', 'one-x'), [db('one')])).toBe('NoParent');
    expect(found(match, thing('ConfigMap', 'one-x'), [db('one')])).toBe('one');
  });

  test('two kinds with the name are Ambiguous, unless the child says which', () => {
    const parents = [db('one'), thing('Cache.example.com', 'one')];
    expect(found(keys, childOf('one'), parents, {}, both)).toBe('Ambiguous');
    expect(found(keys, childOf('one', 'c', { labels: { kind: 'cache' } }), parents, {}, both)).toBe('one');
    expect(found(keys, childOf('one', 'c', { labels: { kind: 'Pod' } }), parents, {}, both)).toBeUndefined();
  });

  test('another namespace takes crossNamespace', () => {
    const child = childOf('one', 'c', { namespace: 'b', labels: { ns: 'a' } });
    const parents = [db('one', { annotations: trackedAs('one') })];
    expect(found(keys, child, parents)).toBe('CrossNamespace');
    expect(found(keys, child, parents, { crossNamespace: true })).toBe('one');
  });

  test('a cluster-scoped child that names no namespace needs the name to be unique', () => {
    const [child, one] = [childOf('one', 'v', {}, VOLUME), db('one', { annotations: trackedAs('one') })];
    expect(found(BY_LABEL, child, [one])).toBe('one');
    expect(found(BY_LABEL, child, [one, db('one', { namespace: 'b' })])).toBe('Ambiguous');
  });

  test('a UID in a reference must agree, and so must its group', () => {
    const claiming = (claimRef: Fields) =>
      thing('ConfigMap', 'c', {}, { spec: { claimRef: { kind: 'Db', name: 'one', ...claimRef } } });
    const match = { claimRef: {} };
    expect(found(match, claiming({ uid: db('one').metadata.uid }), [db('one')])).toBe('one');
    expect(found(match, claiming({ uid: 'earlier' }), [db('one')])).toBe('NoParent');
    expect(found(match, claiming({ apiVersion: 'other.com/v1' }), [db('one')])).toBeUndefined();
  });

  test('a parent that the parent set leaves out is no parent', () => {
    expect(found(BY_LABEL, childOf('one'), [db('one')], {}, narrowed(DB))).toBe('NoParent');
    expect(found(BY_LABEL, childOf('one'), [db('one', labelled)], {}, narrowed(DB))).toBe('one');
  });

  test('a copied tracking-id names a parent only of the parent set', () => {
    const copy = (id: string) => thing('ConfigMap', 'c', { annotations: { 'argocd.argoproj.io/tracking-id': id } });
    expect(found({ trackingId: {} }, copy('app:example.com/Db:a/one'), [db('one')])).toBe('one');
    expect(found({ trackingId: {} }, copy('app:apps/Deployment:a/one'), [db('one')])).toBeUndefined();
    expect(found({ trackingId: {} }, copy('nonsense'), [db('one')])).toBeUndefined();
  });

  test.each([
    ['"one"', 'one'],
    ['{"name": "one", "kind": "Db", "namespace": object.metadata.namespace}', 'one'],
    ['""', undefined],
    ['object.spec.absent', 'ExpressionFailed'],
    ['dyn(1)', 'ExpressionFailed'],
  ])('the expression %s gives %s', (expression, expected) => {
    expect(found({ expression }, thing('ConfigMap', 'c'), [db('one')])).toBe(expected);
  });

  test('a label called like a member of every object names nothing', () => {
    expect(found({ label: { key: 'constructor' } }, childOf('one'), [db('one')])).toBeUndefined();
  });
});

describe('a parent that claims its child', () => {
  const name = { name: { templates: ['{parent}', '{parent}-repl', 'data-{parent}-{n}'] } };
  const field = { parentField: { path: 'spec.items.ref' } };
  const listing = (parent: string, ref: unknown, meta?: Fields) => db(parent, meta, { spec: { items: [{ ref }] } });

  test('a name that two parents would give is Ambiguous', () => {
    expect(found(name, thing('ConfigMap', 'one-repl'), [db('one')])).toBe('one');
    expect(found(name, thing('ConfigMap', 'one-repl'), [db('one'), db('one-repl')])).toBe('Ambiguous');
    expect(found(name, thing('ConfigMap', 'data-one-x'), [db('one')])).toBeUndefined();
  });

  test('a field may hold a name, a reference, or a list of either', () => {
    const child = thing('ConfigMap', 'c');
    for (const ref of ['c', ['b', 'c'], { name: 'c', kind: 'ConfigMap' }, [{ name: 'c', uid: child.metadata.uid }]]) {
      expect(found(field, child, [listing('one', ref)])).toBe('one');
    }
    for (const ref of [
      { name: 'c', kind: 'Secret' },
      { name: 'c', uid: 'earlier' },
      { name: 'c', namespace: 'b' },
      7,
    ]) {
      expect(found(field, child, [listing('one', ref)])).toBeUndefined();
    }
    expect(found(field, child, [listing('one', 'c'), listing('two', 'c')])).toBe('Ambiguous');
  });

  test('it reaches only its own namespace, whatever crossNamespace says', () => {
    const victim = thing('ConfigMap', 'one', { namespace: 'b' });
    const tenant = listing('one', { name: 'one', namespace: 'b' });
    const told = { event: { pattern: '(?P<namespace>\\w+)/(?P<name>\\w+)' } };
    for (const match of [name, field, told]) {
      expect(
        found(match, victim, [tenant, event('e', tenant, 'Made', 'b/one')], { crossNamespace: true }),
      ).toBeUndefined();
    }
  });

  test('it reaches a cluster-scoped child only if the rule selects its children, or the name points at it', () => {
    const parents = [db('one', { annotations: trackedAs('one') })];
    expect(found(name, thing(VOLUME, 'one'), parents)).toBe('CrossNamespace');
    expect(found(name, thing(VOLUME, 'one', labelled), parents, { children: narrowed(VOLUME) })).toBe('one');
    expect(found({ name: { templates: ['v:{namespace}:{parent}'] } }, thing(VOLUME, 'v:a:one'), parents)).toBe('one');
  });

  describe('by an Event', () => {
    const told = { event: { reason: 'Made', pattern: 'made (?P<name>\\w+)' } };
    const [child, one] = [thing('ConfigMap', 'c'), db('one')];
    const telling = event('e', one, 'Made', 'made b and made c');

    test("it counts only in its subject's namespace, with its subject's UID and the reason", () => {
      expect(found(told, child, [one, telling])).toBe('one');
      const forged = [
        { ...telling, metadata: { name: 'e', namespace: 'b' } },
        { ...telling, involvedObject: { ...telling.involvedObject, uid: 'earlier' } },
        { ...telling, reason: 'Other' },
      ];
      for (const wrong of forged) expect(found(told, child, [one, wrong])).toBeUndefined();
    });

    test.each(['Owner', 'Tracking'])('a %s link outlasts the Event, but not the parent', (link) => {
      const parent = db('one', { annotations: trackedAs('one') });
      const policies = [policy('p', DB, [rule('ConfigMap', told, { link })])];
      const { after } = decided(policies, child, [parent, telling]);
      expect(decided(policies, after, [parent])).toMatchObject({ reason: 'Linked', writes: false });
      const reborn = db('one', { uid: 'new', annotations: trackedAs('one') });
      expect(decided(policies, after, [reborn])).toMatchObject({ owners: [], annotations: {}, linkRecord: undefined });
    });

    test('a link that another matcher made does not last on its account', () => {
      const policies = [policy('p', DB, [rule('ConfigMap', [BY_LABEL, told])])];
      const { after } = decided(policies, childOf('one'), [one]);
      expect(decided(policies, { ...after, metadata: { ...after.metadata, labels: {} } }, [one]).owners).toEqual([]);
    });
  });
});

describe('owner', () => {
  const health = { link: 'None', health: { longRunning: true } };

  test('finds the nearest owner in the parent set, through kinds that no policy names', () => {
    const outer = db('outer');
    const inner = db('inner', ownedBy(outer));
    const set = thing('ReplicaSet.apps', 'set', ownedBy(inner));
    expect(found({ owner: {} }, thing('Pod', 'p', ownedBy(set)), [outer, inner, set], health)).toBe('inner');
  });

  test('gives up on a ring of owners, and on a chain past the limit', () => {
    const chain = (length: number) =>
      Array.from({ length }, (_, i) =>
        thing('ReplicaSet.apps', `r${i}`, ownedBy(i ? thing('ReplicaSet.apps', `r${i - 1}`) : db('one'))),
      );
    const under = (owners: Obj[]) =>
      found({ owner: {} }, thing('Pod', 'p', ownedBy(owners.at(-1)!)), [db('one'), ...owners], health);
    expect(under(chain(31))).toBe('one');
    expect(under(chain(32))).toBe('Waiting');
    const ring = ['x', 'y'].map((name, i, names) =>
      thing('ReplicaSet.apps', name, ownedBy(thing('ReplicaSet.apps', names[1 - i]!))),
    );
    expect(under(ring)).toBeUndefined();
  });
});

test('a parentField expression is not run on the parent that another policy has linked', () => {
  const byLabel = policy('b-dbs', DB, [rule('ConfigMap', { label: { key: 'db' } })]);
  const byField = policy('a-caches', 'Cache.example.com', [
    rule('ConfigMap', { parentField: { expression: 'object.spec.configName' } }),
  ]);
  const { after } = decided([byLabel], childOf('orders'), [db('orders')]);
  const { decision } = decided([byField, byLabel], after, [db('orders')]);
  expect(decision.results.map(({ rule, reason }) => `${rule.policy} ${reason}`)).toEqual(['b-dbs Linked']);
});
