/** From the objects in a cluster to the records, without a cluster. */
import { describe, expect, test } from '@jest/globals';
import { fillFromObjects, Snapshot } from '../../src/evaluator/snapshot.ts';
import { recordChanges, ROOTS_PER_RECORD, wantedRoots } from '../../src/guard/records.ts';
import { judgeRoots } from '../../src/guard/roots.ts';
import { gapsIn, guardNeeds, guardView } from '../../src/guard/view.ts';
import { APPLICATION, APPLICATION_SET } from '../../src/argocd/application.ts';
import { BUILTIN_KINDS } from '../../src/model/builtin-kinds.ts';
import { Catalog } from '../../src/model/catalog.ts';
import { defineKind } from '../../src/model/kind.ts';
import { compileProfile } from '../../src/policy/profile/compile.ts';
import type { Profile } from '../../src/policy/profile/profile.ts';
import { configMap, obj, ownedBy, pvc, TRACKING_ID, type Fields, type Obj } from '../support/index.ts';

const custom = (kind: string) =>
  defineKind({ group: 'example.com', version: 'v1', kind, plural: `${kind.toLowerCase()}s`, namespaced: true });
const catalog = new Catalog([...BUILTIN_KINDS.kinds, APPLICATION, APPLICATION_SET, custom('Db'), custom('Route')]);

/** An object's UID is its name, so that records are easy to read. */
const live = (object: Obj, meta: Fields = {}): Obj => ({
  ...object,
  metadata: {
    ...object.metadata,
    uid: object.metadata.name,
    ...meta,
    annotations: { ...object.metadata.annotations, ...meta.annotations },
  },
});
function fromGit(object: Obj, application = 'app'): Obj {
  const {
    apiVersion,
    kind,
    metadata: { name, namespace = 'shop' },
  } = object;
  const group = apiVersion.includes('/') ? apiVersion.split('/')[0] : '';
  return live(object, { annotations: { [TRACKING_ID]: `${application}:${group}/${kind}:${namespace}/${name}` } });
}
const confirmed = (object: Obj) =>
  live(object, { annotations: { 'kinship.dev/confirm-deletion': object.metadata.name } });
const deleting = (object: Obj, finalizers: string[]) =>
  live(object, { deletionTimestamp: '2026-01-01T00:00:00Z', finalizers });
const application = (name: string, server = 'https://kubernetes.default.svc') =>
  live(obj(APPLICATION.apiVersion, 'Application', name, 'argocd', {}, { spec: { destination: { server } } }));

const APP = application('app');
const DB = fromGit(obj('example.com/v1', 'Db', 'orders', 'shop'));
const DISK = live(pvc('disk', 'shop', ownedBy(DB)));
const volume = (policy: string) =>
  live(
    obj(
      'v1',
      'PersistentVolume',
      'volume',
      undefined,
      {},
      { spec: { persistentVolumeReclaimPolicy: policy, claimRef: { namespace: 'shop', name: 'disk', uid: 'disk' } } },
    ),
  );
const record = (name: string, roots: Record<string, string>) => ({ metadata: { name }, roots });

function rootsOf(
  objects: Obj[],
  forbidden?: string,
  stored: Record<string, string> = {},
  profiles: Profile[] = [],
): Record<string, string> {
  const snapshot = new Snapshot({
    policyStates: [],
    instanceLabels: [],
    catalog,
    extra: guardNeeds(catalog, profiles),
  });
  fillFromObjects(snapshot, objects);
  const { store } = snapshot;
  for (const source of store.watchSources)
    if (source.projection.kind.id === forbidden) source.unknown = { reason: 'Forbidden', message: 'forbidden' };
  const verdicts = [...judgeRoots(guardView(store, profiles, { method: 'annotation', labelKeys: [] }))];
  return Object.fromEntries(wantedRoots(verdicts, [record('roots-0', stored)], gapsIn(store, []).gaps));
}
const guarded = (...args: Parameters<typeof rootsOf>) => Object.keys(rootsOf(...args)).sort();

describe('which roots are guarded', () => {
  test('an Application counts without a finalizer, and a claim and its volume are one disk', () => {
    expect(rootsOf([APP, DB, DISK, volume('Delete')])).toEqual({
      app: 'destroys PersistentVolumeClaim shop/disk',
      orders: 'destroys PersistentVolumeClaim disk',
    });
  });

  test('the words do not depend on the order of the objects', () => {
    const objects = [APP, DB, DISK, live(pvc('another', 'shop', ownedBy(DB)))];
    expect(rootsOf(objects).orders).toBe('destroys PersistentVolumeClaim another and 1 more');
    expect(rootsOf(objects.toReversed())).toEqual(rootsOf(objects));
  });

  test('a disk that only points to an unknown operator counts, and a finalizer does not', () => {
    expect(rootsOf([DB, live(pvc('orders-0', 'shop'))]).orders).toBe('may destroy PersistentVolumeClaim orders-0');
    expect(guarded([APP, live(DB, { finalizers: ['example.com/cleanup'] })])).toEqual([]);
  });

  test("a Pod's ephemeral volume does not count", () => {
    const scratch = live(pvc('scratch', 'shop', ownedBy(live(obj('v1', 'Pod', 'job', 'shop')))));
    expect(guarded([APP, DB, scratch, live(obj('v1', 'Namespace', 'shop'))])).toEqual([]);
  });

  test('an Application that deploys elsewhere is not guarded', () => {
    expect(guarded([application('app', 'https://elsewhere.example.com'), DB, DISK])).toEqual(['orders']);
  });

  test('an Application that knows this cluster by another address stays guarded while Git cannot be read', () => {
    const status = { sync: { status: 'Unknown' } };
    const failing = (name: string) => ({ ...application(name, 'https://gateway.example.com'), status });
    expect(guarded([failing('app'), failing('other'), DB, DISK])).toEqual(['app', 'orders']);
  });

  test('a rule counts if it requires a kind that the guard does not watch', () => {
    const rules = [{ name: 'r', outside: 'its tables', requires: { kinds: ['DaemonSet.apps'] } }];
    const spec = { parent: { kinds: ['Db.example.com'] }, rules };
    const { profile } = compileProfile(obj('kinship.dev/v1alpha1', 'DeletionProfile', 'p', undefined, {}, { spec }));
    expect(rootsOf([DB], undefined, {}, [profile])).toEqual({ orders: 'may destroy the data that it holds' });
  });

  test('an Application with data outside a namespace that opted out stays guarded', () => {
    const off = live(obj('v1', 'Namespace', 'shop'), { labels: { 'kinship.dev/guard': 'off' } });
    expect(guarded([APP, DB, DISK, volume('Delete'), off])).toEqual([]);
    expect(guarded([APP, DB, DISK, off, fromGit(pvc('kept', 'other'))])).toEqual(['app', 'kept']);
  });
});

describe('what is released', () => {
  const SET = live(obj(APPLICATION.apiVersion, 'ApplicationSet', 'set', 'argocd'));
  const generated = live(APP, { ...ownedBy(SET), finalizers: ['resources-finalizer.argocd.argoproj.io'] });
  const neighbours = [application('next'), fromGit(pvc('theirs', 'shop'), 'next')];

  test("a confirmed ApplicationSet's Applications and their roots, also once it has gone, and no neighbour", () => {
    expect(guarded([SET, generated, DB, DISK])).toEqual(['app', 'orders', 'set']);
    expect(guarded([confirmed(SET), generated, DB, DISK, ...neighbours])).toEqual(['next', 'set', 'theirs']);
    expect(guarded([generated, DB, DISK, ...neighbours])).toEqual(['next', 'theirs']);
  });

  test('nothing under an Application that is deleted without cascade', () => {
    expect(guarded([deleting(APP, ['example.com/other']), DB, DISK])).toEqual(['orders']);
    expect(guarded([deleting(APP, ['resources-finalizer.argocd.argoproj.io']), DB, DISK])).toEqual([]);
  });

  test('a volume from Git that Kubernetes reclaims, and not one that it retains', () => {
    expect(guarded([fromGit(volume('Delete'))])).toEqual([]);
    expect(guarded([fromGit(volume('Retain'))])).toEqual(['volume']);
  });

  test('nothing by an annotation that an operator copied to its child of the same name', () => {
    const child = { ...confirmed(configMap('orders', 'shop')) };
    child.metadata.uid = 'child';
    expect(guarded([child, fromGit(pvc('owned', 'shop', ownedBy(child)))])).toEqual(['owned']);
  });
});

describe('what cannot be read', () => {
  const stored = { app: 'destroys a disk', orders: 'destroys a disk' };

  test('removes no entry, unless it is released', () => {
    expect(rootsOf([APP, DB], 'PersistentVolumeClaim', stored)).toEqual(stored);
    expect(guarded([APP, DISK], 'Db.example.com', stored)).toEqual(['app', 'orders']);
    expect(guarded([confirmed(APP), DB], 'PersistentVolumeClaim', stored)).toEqual(['app']);
  });

  test('keeps only the roots that it may hide, if no data depends on it', () => {
    expect(guarded([APP, DB], 'Route.example.com', { ...stored, hidden: 'destroys a disk' })).toEqual(['hidden']);
  });

  test('guards no ConfigMap beside a disk whose owner is hidden', () => {
    expect(guarded([fromGit(configMap('settings', 'shop')), DISK], 'Db.example.com')).toEqual([]);
  });
});

test('entries stay in their record, fill the first with room, and cause no write when nothing changed', () => {
  const wanted = new Map(Array.from({ length: ROOTS_PER_RECORD + 2 }, (_, i) => [`uid-${i}`, 'destroys a disk']));
  const stored = recordChanges(wanted, []).map(({ name, roots }) => record(name, roots));
  expect(stored.map(({ roots }) => Object.keys(roots).length)).toEqual([ROOTS_PER_RECORD, 2]);
  expect(recordChanges(new Map([...wanted].reverse()), stored)).toEqual([]);
  wanted.delete('uid-0');
  wanted.set('new', 'destroys a disk').set(`uid-${ROOTS_PER_RECORD}`, 'destroys two');
  expect(recordChanges(wanted, stored)).toMatchObject([
    { name: 'roots-0', onlyWording: false, roots: { new: 'destroys a disk' } },
    { name: 'roots-1', onlyWording: true },
  ]);
});
