/** The web extension's pure parts. test/extension/page.argocd.test.ts runs the whole of it in a browser. */
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { effectOfKey } from '../../src/extension/family/keyboard.ts';
import { CARD, layOut, searchFamily } from '../../src/extension/family/layout.ts';
import { rolledUpHealthOf, writtenLinkOf } from '../../src/extension/family/written.ts';
import { HOOK, IGNORED_HOOK } from '../../src/model/keys.ts';
import { INSTANCE, SYNC_OPTIONS, TRACKING_ID, type Fields } from '../support/objects.ts';
import { ANCHOR, byName, familyOf, GUARDS, item, outcomesOf } from './given.ts';

const LINK = 'kinship.dev/link';

function linkTo(parent: string, child: string): Fields {
  const record = { child: `ConfigMap/shop/${child}`, parent: `ConfigMap/shop/${parent}`, policy: 'p', wrote: [] };
  return { [LINK]: JSON.stringify(record) };
}

const parentsOf = (items: Fields[]) => byName(items, ({ parent, link }) => `${parent.ref.name} ${link}`);

const db = item('db', { git: true });
const old = item('old', { git: false });

describe('parents', () => {
  test('a link record counts only on the object that it names, and only if Git does not have that object', () => {
    expect(
      parentsOf([
        db,
        item('linked', { annotations: linkTo('db', 'linked') }),
        item('copied', { annotations: linkTo('db', 'linked') }),
        item('committed', { git: true, annotations: linkTo('db', 'committed') }),
        item('elsewhere', { annotations: linkTo('absent', 'elsewhere') }),
        item('broken', { annotations: { [LINK]: '{"child":"ConfigMap/shop/broken","parent":7,"wrote":[]}' } }),
      ]),
    ).toEqual({
      db: 'shop git',
      linked: 'db tracking',
      copied: 'shop tracked',
      committed: 'shop git',
      elsewhere: 'shop tracked',
      broken: 'shop tracked',
    });
  });

  test('a forged record changes no mark, and cannot displace an ownerReference', () => {
    const forger = item('a', { annotations: linkTo('z', 'a') });
    const items = [forger, item('z', { owners: [forger] }), item('self', { annotations: linkTo('self', 'self') })];
    expect(parentsOf(items)).toEqual({ a: 'shop tracked', z: 'a owner', self: 'shop tracked' });
    expect(outcomesOf(items)).toEqual({ a: 'kept deleted', z: 'kept deleted', self: 'kept deleted' });
  });

  test('the anchor is never a parent, and neither is a new object with the name of an owner', () => {
    const system = item('kube-system', { ...ANCHOR, namespace: '', git: true });
    const items = [system, db, item('a', { owners: [system, db] }), item('b', { owners: [{ ...db, uid: 'earlier' }] })];
    expect(parentsOf(items)).toMatchObject({ a: 'db anchored', b: 'shop tracked' });
    expect(outcomesOf(items)).toMatchObject({ a: 'kept kept', 'kube-system': 'kept kept' });
  });

  test('whatever the links, every resource is laid out once, to the right of its parent and clear of the others', () => {
    const index = fc.nat(14);
    const links = fc.array(fc.record({ owners: fc.array(index, { maxLength: 2 }), named: index }), { maxLength: 12 });
    const property = fc.property(links, (all) => {
      const items = all.map(({ owners, named }, at) =>
        item(`n${at}`, { owners: owners.map((to) => item(`n${to}`)), annotations: linkTo(`n${named}`, `n${at}`) }),
      );
      const placed = [...layOut(familyOf(items), new Map()).placed.values()];
      expect(placed).toHaveLength(items.length + 1);
      expect(placed.filter(({ x, y, parent }) => y < 0 || (parent && x <= parent.x + CARD.width))).toEqual([]);
      const overlaps = (a) => placed.some((b) => a !== b && a.x === b.x && Math.abs(a.y - b.y) < CARD.height);
      expect(placed.filter(overlaps)).toEqual([]);
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });

  test('a chain of 2,000 owners does not overflow the stack', () => {
    const chain = Array.from({ length: 2000 }, (_, at) => item(`n${at}`, { owners: [at ? item(`n${at - 1}`) : old] }));
    const last = layOut(familyOf([old, ...chain]), new Map()).placed.get('ConfigMap/shop/n1999')!;
    expect([last.depth, last.member.marks!.prune.outcome]).toEqual([2001, 'deleted']);
  });
});

describe('a child with the ignored hook', () => {
  const child = (name: string, more: Fields = {}, options = 'Prune=false,Delete=false,SetBy=kinship') => {
    const trackingId = `shop:/ConfigMap:shop/${name}`;
    const annotations = { [TRACKING_ID]: trackingId, [HOOK]: IGNORED_HOOK, [SYNC_OPTIONS]: options };
    const record = { child: `ConfigMap/shop/${name}`, format: 2, parent: 'ConfigMap/shop/db', trackingId };
    const link = JSON.stringify({ ...record, wrote: Object.keys(annotations) });
    return item(name, { hook: true, annotations: { ...annotations, [LINK]: link }, ...more });
  };

  test('is not taken for an object from Git, and is unknown until it has been read', () => {
    const items = [db, child('read', { opened: true }), child('unguarded', { opened: true }, ''), child('unread')];
    expect(parentsOf(items)).toMatchObject({ read: 'db tracking', unread: 'shop unread' });
    expect(outcomesOf(items)).toMatchObject({
      read: 'kept kept',
      unguarded: 'kept deleted',
      unread: 'unknown unknown',
    });
    expect(byName(items, ({ safety }) => safety)).toEqual({
      read: 'protected',
      unguarded: 'at-risk',
      unread: 'unknown',
    });
  });

  test("is not called kept if the clean-up after the Application's PostDelete hooks may take it", () => {
    const one = child('it', { opened: true });
    one.annotations['helm.sh/hook'] = 'post-delete';
    const finalizers = ['post-delete-finalizer.argocd.argoproj.io'];
    expect([outcomesOf([one]).it, outcomesOf([one], { finalizers }).it]).toEqual(['kept kept', 'kept unknown']);
  });
});

describe('marks', () => {
  test('a child goes when its last owner does', () => {
    expect(
      outcomesOf([
        db,
        old,
        item('one', { owners: [old] }),
        item('both', { owners: [old, db] }),
        item('anchored', { owners: [old, ANCHOR] }),
        item('shared', { owners: [old, item('outside')] }),
        item('missing', { git: true, uid: undefined }),
      ]),
    ).toEqual({
      db: 'kept deleted',
      old: 'deleted deleted',
      one: 'deleted deleted',
      both: 'kept deleted',
      anchored: 'kept kept',
      shared: 'unknown unknown',
      missing: undefined,
    });
  });

  test('no guard protects against the deletion of a Namespace or a CRD', () => {
    const definition = { kind: 'CustomResourceDefinition', group: 'apiextensions.k8s.io', namespace: '', git: false };
    expect(
      outcomesOf([
        item('edge', { kind: 'Namespace', namespace: '', git: true }),
        item('inside', { namespace: 'edge', annotations: GUARDS }),
        item('dbs.example.com', { ...definition, spec: { names: { kind: 'Db' } } }),
        item('custom', { kind: 'Db', group: 'example.com', annotations: GUARDS }),
        item('other', { kind: 'Cache', group: 'example.com', annotations: GUARDS }),
      ]),
    ).toMatchObject({ inside: 'kept deleted', custom: 'deleted kept', other: 'kept kept' });
  });

  test("a StatefulSet's claim is unknown until its own metadata has been read", () => {
    const set = item('web', { kind: 'StatefulSet', group: 'apps', git: true });
    const claim = (name: string, more?: Fields) =>
      item(name, { kind: 'PersistentVolumeClaim', owners: [set], ...more });
    expect(
      outcomesOf([
        set,
        claim('data-web-0'),
        claim('data-web-1', { opened: true }),
        claim('data-web-2', { opened: true, annotations: GUARDS }),
        claim('data-web-3', { owners: [set, ANCHOR] }),
      ]),
    ).toMatchObject({
      'data-web-0': 'kept unknown',
      'data-web-1': 'kept deleted',
      'data-web-2': 'kept kept',
      'data-web-3': 'kept kept',
    });
    expect(byName([set, claim('data-web-0')], ({ safety }) => safety)).toEqual({ 'data-web-0': 'unknown' });
  });

  test('Endpoints go with their Service, although the owner is inferred and has no UID', () => {
    const service = item('api', { kind: 'Service', git: true });
    const endpoints = item('api', { kind: 'Endpoints', uid: 'other', owners: [{ ...service, uid: undefined }] });
    const { marks, parent } = familyOf([service, endpoints]).members.get('Endpoints/shop/api')!;
    expect([parent!.key, marks!.delete.outcome]).toEqual(['Service/shop/api', 'deleted']);
  });

  test.each([
    ['a hook, whose annotations are not listed', item('it', { hook: true }), {}, 'unknown unknown'],
    ['an object that Argo CD could not compare with Git', item('it', { applied: true }), {}, 'unknown deleted'],
    ['an object that could not be read', item('it', { git: false }), { objects: [] }, 'unknown unknown'],
    ['a copied label, without the settings', item('it'), { settings: undefined }, 'unknown deleted'],
    ['guards, without the settings', item('it', { annotations: GUARDS }), { settings: undefined }, 'kept kept'],
    ["the Application's Delete=false on 3.4", db, { syncOptions: ['Delete=false'] }, 'kept kept'],
    ['the same on 2.12', db, { syncOptions: ['Delete=false'], version: 'v2.12.3' }, 'kept deleted'],
    ['the same on an unknown release', db, { syncOptions: ['Delete=false'], version: undefined }, 'kept unknown'],
    [
      'pruning that orphans',
      item('it', { owners: [old], opened: true }),
      { syncOptions: ['PrunePropagationPolicy=orphan'] },
      'kept deleted',
    ],
    [
      "2.12's default, tracking by label",
      item('it', { labels: { [INSTANCE]: 'shop' } }),
      { version: 'v2.12.3', settings: { appLabelKey: INSTANCE } },
      'deleted deleted',
    ],
    [
      'an Application in another namespace',
      item('it', { annotations: { [TRACKING_ID]: 'team_shop:/Other:shop/other' } }),
      { namespace: 'team' },
      'kept deleted',
    ],
  ])('%s', (_, one, given, outcomes) => {
    expect(outcomesOf([old, one], given)[one.name]).toBe(outcomes);
  });

  test('of what holds no data, the status panel counts only what Argo CD never applied', () => {
    const items = [db, old, item('pod', { owners: [db] }), item('exposed')];
    items.push(item('hook', { hook: true, applied: true, opened: true }));
    items.push(item('guarded', { annotations: GUARDS }), item('anchored', { owners: [db, ANCHOR] }));
    expect(byName(items, ({ safety }) => safety)).toEqual({
      exposed: 'at-risk',
      guarded: 'protected',
      anchored: 'protected',
    });
    expect(byName(items, ({ safety }) => safety, { objects: [] })).toMatchObject({ exposed: 'unknown' });
  });
});

describe('browsing', () => {
  const family = familyOf([db, old, ...['a10', 'a9'].map((name) => item(name, { kind: 'Secret', owners: [db] }))]);
  const names = (layout) => [...layout.placed.values()].map(({ member }) => member.ref.name);

  test('a search takes its words literally, and shows the way to what it finds', () => {
    expect(names(layOut(family, new Map()))).toEqual(['shop', 'db', 'a9', 'a10', 'old']);
    expect(names(layOut(family, new Map(), searchFamily(family, ' SECRET  shop/a1')))).toEqual(['shop', 'db', 'a10']);
    expect(names(layOut(family, new Map(), searchFamily(family, '.*')))).toEqual(['shop']);
    expect(searchFamily(family, '  ')).toBeUndefined();
  });

  test.each([
    ['db', 'ArrowDown', false, 'focus a9'],
    ['db', 'ArrowDown', true, 'focus old'],
    ['old', 'ArrowDown', false, 'focus old'],
    ['old', 'ArrowUp', false, 'focus a10'],
    ['db', 'ArrowRight', false, 'focus a9'],
    ['db', 'ArrowRight', true, 'toggle db'],
    ['db', 'ArrowLeft', false, 'toggle db'],
    ['db', 'ArrowLeft', true, 'focus shop'],
    ['db', ' ', true, 'toggle db'],
    ['db', 'Enter', false, 'open db'],
    ['db', 'Home', false, 'focus shop'],
  ])('on %s, the key "%s" with db collapsed: %s, does %s', (name, key, collapsed, expected) => {
    const layout = layOut(family, new Map([['ConfigMap/shop/db', collapsed]]));
    const { action, target } = effectOfKey(key, layout.placed.get(`ConfigMap/shop/${name}`)!, layout)!;
    expect(`${action} ${target.member.ref.name}`).toBe(expected);
  });
});

test("the resource tab ignores a policy and a health that were copied, and an older generation's health", () => {
  const annotations = {
    ...linkTo('db', 'child'),
    'kinship.dev/health': 'Degraded',
    'kinship.dev/health-generation': '2',
    'kinship.dev/health-source': 'uid-child/a,b []',
  };
  const object = (name: string, generation = 2) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace: 'shop', uid: `uid-${name}`, generation, annotations },
  });
  expect(writtenLinkOf(object('child'))).toMatchObject({ policy: 'p', parent: { name: 'db' } });
  expect(rolledUpHealthOf(object('child'))).toMatchObject({ status: 'Degraded', policies: ['a', 'b'] });
  expect(rolledUpHealthOf(object('child', 3))).toMatchObject({ status: 'Progressing' });
  expect([writtenLinkOf(object('copy')), rolledUpHealthOf(object('copy'))]).toEqual([undefined, undefined]);
});
