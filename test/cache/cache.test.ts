import { inspect } from 'node:util';
import { expect, test } from '@jest/globals';
import { MENTIONS } from '../../src/match/event.ts';
import { Catalog } from '../../src/model/catalog.ts';
import { defineKind } from '../../src/model/kind.ts';
import { Evaluator } from '../../src/evaluator/evaluator.ts';
import { event, policy, rule, type Fields, type Obj } from '../support/objects.ts';
import { BY_LABEL, CATALOG, childOf, DB, db, snapshotOf, thing, withMeta } from '../support/decisions.ts';

test.each([
  'true',
  'object.type == "Opaque"',
  'size(object.metadata.annotations) > 0',
  'size(object.metadata) > 0',
  'object.all(field, field != "")',
])("a Secret's data is not kept, whatever a policy reads: %s", (where) => {
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{"data":{"password":"hunter2"}}' };
  const secret = thing('Secret', 's', { annotations }, { type: 'Opaque', data: { password: 'hunter2' } });
  const { store } = snapshotOf([policy('p', DB, [rule({ kinds: ['Secret'], where }, BY_LABEL)])], [secret]);
  expect(inspect(store.get('Secret', 'a', 's'), { depth: null })).toMatch(/^(?![^]*hunter2)[^]*Secret-a-s/);
});

test('only metadata is asked for, unless a policy reads more, and then only that is kept', () => {
  const parent = db(
    'one',
    { annotations: { other: 'x' } },
    { spec: { items: [{ name: 'c', size: 1 }], big: 'x' }, status: {} },
  );
  const { store } = snapshotOf(
    [
      policy('p', DB, [
        rule('ConfigMap', [{ annotation: { key: 'of' } }, { parentField: { path: 'spec.items.name' } }]),
      ]),
    ],
    [parent],
  );
  expect(
    Object.fromEntries(store.watchSources.map(({ projection }) => [projection.kind.id, projection.metadataOnly])),
  ).toEqual({ [DB]: false, ConfigMap: true });
  const { fields, annotations } = store.get(DB, 'a', 'one')!;
  expect([fields, annotations]).toEqual([{ spec: { items: [{ name: 'c' }] } }, {}]);
});

test('of two policies that read fields of one kind at two versions, the later is set aside', () => {
  const catalog = new Catalog([
    ...CATALOG.kinds,
    defineKind({ ...CATALOG.find(DB)!, version: 'v2', preferred: false }),
  ]);
  const reading = (name: string, kind: string) =>
    policy(name, kind, [rule('ConfigMap', { parentField: { path: 'spec.a' } })]);
  const { plan } = snapshotOf([reading('a', DB), reading('b', 'Db.v2.example.com')], [], { catalog }).store;
  expect([...plan.conflicts]).toEqual([['b', expect.stringContaining('policy a reads them at v1')]]);
});

test.each<Fields>([
  BY_LABEL,
  { name: { templates: ['{parent}-c'] } },
  { parentField: { path: 'spec.child' } },
  { event: { pattern: 'made (?P<name>.+)' } },
])('a change costs decisions only in its own family: %j', (match) => {
  const parent = (i: number) => db(`p${i}`, {}, { spec: { child: `p${i}-c` } });
  const family = (i: number): Obj[] => [
    parent(i),
    childOf(`p${i}`, `p${i}-c`),
    event(`e${i}`, parent(i), 'Made', `made p${i}-c`),
  ];
  const objects = Array.from({ length: 50 }, (_, i) => family(i)).flat();
  const { store, cache } = snapshotOf([policy('p', DB, [rule('ConfigMap', match)])], objects);
  const evaluator = new Evaluator(cache);
  store.changes.subscribe((change) => evaluator.note(change));
  evaluator.resync();
  evaluator.work(() => undefined);

  const decisionsAfter = (change: () => void) => {
    const decided: string[] = [];
    change();
    evaluator.work(({ decision }) => decided.push(`${decision.child.name} ${decision.desired.references.length}`));
    return decided;
  };
  expect(decisionsAfter(() => store.remove(store.get(DB, 'a', 'p7')!))).toEqual(['p7-c 0']);
  expect(decisionsAfter(() => store.put(DB, parent(7)))).toEqual(['p7-c 1']);
  expect(
    decisionsAfter(() => store.put(DB, { ...withMeta(parent(7), { resourceVersion: '2' }), status: { busy: true } })),
  ).toEqual([]);
  expect(decisionsAfter(() => store.put(MENTIONS.id, event('other', parent(7), 'Pulled', 'unrelated')))).toEqual([]);
  expect(store.get(MENTIONS.id, 'a', 'other')).toBeUndefined();
});

test("a rule's conditions are not watched while the cluster does not serve its parent kind", () => {
  const requires = { kinds: ['ConfigMap'], where: 'has(object.data.setting)' };
  const watched = (parent: string, gated: Fields, catalog = CATALOG) =>
    snapshotOf([policy('p', parent, [gated])], [], { catalog }).store.watchSources.map(
      ({ projection }) => projection.kind.id,
    );
  const [absent, linking] = ['Absent.example.org', rule('Secret', BY_LABEL, { requires })];
  expect(watched(DB, linking)).toContain('ConfigMap');
  expect(watched(absent, linking)).toEqual(['Secret']);
  // A failure of discovery is no proof, and a rule without matchers needs no parent.
  expect(watched(absent, linking, new Catalog(CATALOG.kinds, new Set(['example.org'])))).toContain('ConfigMap');
  const children = { kinds: ['Secret'], selector: { matchLabels: { a: 'b' } } };
  expect(watched(absent, { name: 'guard', children, link: 'Protect', requires })).toContain('ConfigMap');
});

test('a rule whose unless is not watched is off, although nothing in the cache bars it', () => {
  const gated = rule('Secret', BY_LABEL, { unless: { kinds: ['ConfigMap'] } });
  const { cache } = snapshotOf([policy('p', 'Absent.example.org', [gated])], []);
  expect(cache.holds(cache.policyState('p')!.policy!.rules[0]!)).toBe(false);
});
