/** What a Tracking link must not cost the Application, the child's own children, or the person who also protects it. */
import { describe, expect, test } from '@jest/globals';
import { Catalog } from '../../src/model/catalog.ts';
import { defineKind } from '../../src/model/kind.ts';
import {
  ANCHOR,
  COMPARE_OPTIONS,
  HOOK,
  INSTANCE,
  KEEP,
  obj,
  policy,
  rule,
  SYNC_OPTIONS,
  TRACKING_ID,
  type Fields,
  type Obj,
} from '../support/objects.ts';
import {
  appliedFromGit,
  BY_LABEL,
  CATALOG,
  childOf,
  DB,
  db,
  decided,
  GUARDS,
  patched,
  trackedAs,
  withMeta,
} from '../support/decisions.ts';

const PLAIN = { [SYNC_OPTIONS]: 'Prune=false,Delete=false', [COMPARE_OPTIONS]: 'IgnoreExtraneous' };
const EXPOSED = { labels: { [INSTANCE]: 'app' } };
const TAKEN = { [SYNC_OPTIONS]: 'Validate=false' };
const OWN_ID = 'app:/ConfigMap:a/child';
const one = db('one', { annotations: trackedAs('one') });
const ruled = (fields: Fields, kind = 'ConfigMap') => [policy('p', DB, [rule(kind, BY_LABEL, fields)])];
const tracking = ruled({ link: 'Tracking' });
const linked = decided(tracking, childOf('one'), [one]).after;
const annotatedBy = (manager: string, object: Obj, annotations: Fields) =>
  patched(object, { uid: '', resourceVersion: '', annotations }, manager);
const unmatched = (object: Obj) => withMeta(object, { labels: {} });

describe('a lent id', () => {
  test.each([SYNC_OPTIONS, COMPARE_OPTIONS, HOOK, 'kinship.dev/link'])('gets %s back, and is no sign of Git', (key) => {
    const stripped = annotatedBy('operator', linked, { [key]: null });
    expect(decided(tracking, stripped, [one]).after.metadata.annotations).toEqual(linked.metadata.annotations);
  });

  test('is withdrawn together with the guards and the hook', () => {
    expect(decided(tracking, unmatched(linked), [one]).after.metadata.annotations).toEqual({});
  });

  test.each([{ 'helm.sh/hook': 'post-delete' }, { [HOOK]: 'PreSync' }, { [HOOK]: 'Skip' }])(
    'is not for a child with %j',
    (hook) => {
      for (const child of [childOf('one'), linked]) {
        const { reason, annotations } = decided(tracking, annotatedBy('helm', child, hook), [one]);
        expect([reason, annotations]).toEqual(['Protected', { ...GUARDS, ...hook }]);
      }
    },
  );

  test("is not for a child that has a copy of another's link record, since nothing lasting would show whose it is", () => {
    const copied = { 'kinship.dev/link': JSON.stringify({ child: 'Db.example.com/a/one', wrote: [] }) };
    const { reason, after } = decided(tracking, annotatedBy('operator', childOf('one'), copied), [one]);
    expect([reason, after.metadata.annotations]).toEqual(['Protected', { ...GUARDS, ...copied }]);
  });

  test('is not for a kind that a shipped policy names as a parent, even if that policy is not installed', () => {
    const kind = defineKind({
      group: 'acid.zalan.do',
      version: 'v1',
      kind: 'postgresql',
      plural: 'postgresqls',
      namespaced: true,
    });
    const child = obj(kind.apiVersion, kind.kind, 'c', 'a', { uid: 'c', labels: { db: 'one' } });
    const catalog = new Catalog([...CATALOG.kinds, kind]);
    const { reason, annotations } = decided(ruled({ link: 'Tracking' }, kind.id), child, [one], { catalog });
    expect([reason, annotations]).toEqual(['Protected', GUARDS]);
  });

  test("is not for another policy's parent, whose own children still join the Application", () => {
    const CACHE = 'Cache.example.com';
    const policies = [
      ...ruled({ link: 'Tracking' }, CACHE),
      policy('q', CACHE, [rule('ConfigMap', BY_LABEL, { link: 'Tracking' })]),
    ];
    const cache = decided(policies, childOf('one', 'cache', {}, CACHE), [one]);
    expect(cache.annotations).toEqual(GUARDS);
    expect(decided(policies, childOf('cache'), [one, cache.after]).annotations[TRACKING_ID]).toBe(OWN_ID);
  });

  test('gives way to a manifest that waits, and does not come back meanwhile', () => {
    const waiting = decided(tracking, linked, [one], { manifestIn: 'app' });
    expect([waiting.reason, waiting.after.metadata.annotations]).toEqual(['ManagedByGit', {}]);
    expect(decided(tracking, waiting.after, [one], { manifestIn: 'app' }).writes).toBe(false);
  });

  test('is left to Argo CD once that has applied a manifest, which writes the same id', () => {
    const { annotations } = decided(tracking, appliedFromGit(linked), [one]).after.metadata;
    expect(Object.keys(annotations).sort()).toEqual([TRACKING_ID, 'kubectl.kubernetes.io/last-applied-configuration']);
  });

  test('is left to Argo CD after a sync with Replace=true', () => {
    const gone = { [SYNC_OPTIONS]: null, [COMPARE_OPTIONS]: null, [HOOK]: null, 'kinship.dev/link': null };
    const replaced = annotatedBy('argocd-controller', linked, { ...gone, note: 'from Git' });
    expect(decided(tracking, replaced, [one])).toMatchObject({ reason: 'ManagedByGit', writes: false });
  });

  test("in version 0.2's form moves in one patch, also while the parent's kind is forbidden", () => {
    const wrote = { ...PLAIN, ...trackedAs('one') };
    const record = {
      child: 'ConfigMap/a/child',
      policy: 'p',
      parent: `${DB}/a/one`,
      wrote: Object.keys(wrote),
      trackingId: wrote[TRACKING_ID],
    };
    const old = annotatedBy('kinship/p', childOf('one'), { ...wrote, 'kinship.dev/link': JSON.stringify(record) });
    for (const unknowns of [undefined, { [DB]: { reason: 'Forbidden', message: 'no' } as const }])
      expect(decided(tracking, old, [one], { unknowns }).annotations).toEqual(
        decided(tracking, linked, [one]).annotations,
      );
  });
});

describe('protection that a person asks for too', () => {
  test('plain guards stay when the link is withdrawn, even if managedFields is wiped', () => {
    const asked = unmatched(annotatedBy('kubectl', linked, PLAIN));
    for (const child of [asked, withMeta(asked, { managedFields: [] })])
      expect(decided(tracking, child, [one]).after.metadata.annotations).toEqual(PLAIN);
  });

  test('keep stays when the link is withdrawn and when the child enters Git', () => {
    const kept = decided(tracking, childOf('one', 'child', { annotations: TAKEN }), [one]).after;
    for (const child of [unmatched(kept), appliedFromGit(kept)]) {
      const { after, annotations } = decided(tracking, child, [one]);
      expect([annotations[KEEP], annotations[HOOK]]).toEqual(['keep', undefined]);
      expect(decided(tracking, after, [one]).writes).toBe(false);
    }
  });
});

describe('data gets no owner', () => {
  const secret = childOf('one', 'child', EXPOSED, 'Secret');

  test('from a Protect rule, unless that asks for the anchor', () => {
    expect(decided(ruled({ link: 'Protect' }, 'Secret'), secret, [one])).toMatchObject({
      owners: [],
      annotations: GUARDS,
    });
    expect(decided(ruled({ link: 'Protect', onGuardTaken: 'Anchor' }, 'Secret'), secret, [one]).owners).toEqual([
      ANCHOR,
    ]);
    expect(decided(ruled({ link: 'Protect' }), childOf('one', 'child', EXPOSED), [one]).owners).toEqual([ANCHOR]);
  });

  test.each([
    ['its link was stripped', [ANCHOR]],
    ['it was deleted and re-created', []],
  ])('but for the last resort: if %s again and again, its owners are %j', (cause, owners) => {
    const [policies, setting] = [ruled({ link: 'Tracking' }, 'Secret'), { state: { contested: () => cause } }];
    const result = decided(policies, secret, [one], setting);
    expect(result).toMatchObject({ reason: 'Contested', owners });
    expect(decided(policies, result.after, [one], setting).writes).toBe(false);
  });
});
