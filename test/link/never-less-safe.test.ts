/** The cases in which a naive decision would cost an object its protection, and the check that stands behind them. */
import { describe, expect, test } from '@jest/globals';
import { dangerOf } from '../../src/link/last-check.ts';
import {
  ANCHOR,
  COMPARE_OPTIONS,
  HOOK,
  INSTANCE,
  KEEP,
  policy,
  rule,
  SYNC_OPTIONS,
  TRACKING_ID,
  type Fields,
  type Obj,
} from '../support/objects.ts';
import {
  ANCHOR_UID,
  BY_LABEL,
  appliedFromGit,
  childOf,
  DB,
  db,
  decided,
  GUARDS,
  policyState,
  trackedAs,
  withMeta,
} from '../support/decisions.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const EXPOSED = { labels: { [INSTANCE]: 'app' } };
const one = db('one', { annotations: trackedAs('one') });
const named = (name: string, fields: Fields = {}) => policy(name, DB, [rule('ConfigMap', BY_LABEL, fields)]);
const [owner, deleting, tracking, merging] = [
  {},
  { onParentDelete: 'Delete' },
  { link: 'Tracking' },
  { link: 'Tracking', onGuardTaken: 'Merge' },
].map((fields) => [named('p', fields)]) as any[];
const linkedBy = (policies: any[], meta?: Fields) => decided(policies, childOf('one', 'child', meta), [one]).after;
const annotated = (object: Obj, more: Fields) =>
  withMeta(object, { annotations: { ...object.metadata.annotations, ...more } });
const applying = (object: Obj, annotations: Fields = {}) => ({
  [LAST_APPLIED]: JSON.stringify(withMeta(object, { annotations, managedFields: undefined })),
});
const anchor = (uid = ANCHOR_UID) => ({ apiVersion: 'v1', kind: 'Namespace', name: 'kube-system', uid });
const reference = { apiVersion: one.apiVersion, kind: 'Db', name: 'one', uid: one.metadata.uid };

describe('an object that may be from Git', () => {
  test('keeps its guards when someone applies its live YAML', () => {
    const child = decided(tracking, childOf('one', 'child', EXPOSED), [db('one')]).after;
    const result = decided(tracking, annotated(child, applying(child)), [db('one')]);
    expect(result).toMatchObject({ reason: 'ManagedByGit', writes: false, annotations: GUARDS });
  });

  test('gets nothing, and is counted as unprotected', () => {
    const child = childOf('one', 'child', EXPOSED);
    const result = decided(owner, annotated(child, applying(child)), [one]);
    expect(result).toMatchObject({ reason: 'ManagedByGit', writes: false, decision: { unprotected: 'p' } });
  });

  test('keeps the guards that its manifest declares when it enters Git, and loses the rest', () => {
    const child = linkedBy(tracking);
    const declared = { [SYNC_OPTIONS]: GUARDS[SYNC_OPTIONS] };
    const inGit = appliedFromGit(child, declared);
    const { annotations, linkRecord } = decided(tracking, inGit, [one]);
    expect([annotations[SYNC_OPTIONS], annotations[COMPARE_OPTIONS], linkRecord]).toEqual([
      GUARDS[SYNC_OPTIONS],
      undefined,
      undefined,
    ]);
  });
});

describe("references from another cluster's YAML", () => {
  test('two anchors become the one that is right', () => {
    const child = linkedBy(owner);
    const twice = withMeta(child, { ownerReferences: [...child.metadata.ownerReferences, anchor('elsewhere')] });
    for (const unknowns of [undefined, { [DB]: { reason: 'Forbidden', message: 'no' } as const }])
      expect(decided(owner, twice, [one], { unknowns }).after.metadata.ownerReferences).toEqual([reference, anchor()]);
  });

  test('a dead owner does not cost the child its anchor', () => {
    const child = linkedBy(owner);
    const dead = { ...reference, uid: 'elsewhere', controller: true };
    const result = decided(owner, withMeta(child, { ownerReferences: [...child.metadata.ownerReferences, dead] }), [
      one,
    ]);
    expect(result.owners).toContain(ANCHOR);
  });
});

describe('partial knowledge', () => {
  test.each([
    ['invalid', policyState(named('a'), { role: 'opaque', invalid: true, policy: undefined })],
    ["another shard's", policyState(named('a'), { role: 'opaque', policy: undefined })],
    ['throwing', policy('a', { kinds: [DB], where: 'object.spec.absent == 1' }, [rule('ConfigMap', BY_LABEL)])],
  ])('a Delete link is written as Retain while an earlier policy is %s', (_, earlier) => {
    expect(decided([earlier, ...deleting], childOf('one'), [one]).owners).toEqual(['Db/one', ANCHOR]);
  });

  test('an earlier policy about other children does not hold a Delete link back', () => {
    const earlier = policyState(policy('a', DB, [rule('Secret', BY_LABEL)]), { role: 'opaque', policy: undefined });
    expect(decided([earlier, ...deleting], childOf('one'), [one]).owners).toEqual(['Db/one']);
  });

  test("an exposed child is protected when its parent's where throws", () => {
    const throwing = policy('p', { kinds: [DB], where: 'object.spec.absent == 1' }, [rule('ConfigMap', BY_LABEL)]);
    expect(decided([throwing], childOf('one', 'child', EXPOSED), [one])).toMatchObject({
      reason: 'ExpressionFailed',
      owners: [ANCHOR],
    });
  });
});

describe('onGuardTaken: Merge', () => {
  const taken = (value: string) => ({ annotations: { [SYNC_OPTIONS]: value } });

  test('appends the guards, writes no owner, and restores the value on withdrawal', () => {
    const result = decided(merging, childOf('one', 'child', taken('Validate=false')), [one]);
    expect(result).toMatchObject({
      reason: 'Linked',
      owners: [],
      annotations: { [SYNC_OPTIONS]: 'Validate=false,Prune=false,Delete=false,SetBy=kinship' },
    });
    expect(decided(merging, result.after, [one]).writes).toBe(false);
    expect(decided(merging, withMeta(result.after, { labels: {} }), [one]).after.metadata.annotations).toEqual(
      taken('Validate=false').annotations,
    );
  });

  test('leaves a value that contradicts a guard, and counts the child', () => {
    const result = decided(merging, childOf('one', 'child', { ...EXPOSED, ...taken('Prune=true') }), [one]);
    expect(result).toMatchObject({ reason: 'GuardTaken', writes: false, decision: { unprotected: 'p' } });
  });
});

describe('a tracking-id', () => {
  test('that Kinship lent comes off a terminating child', () => {
    const { annotations } = decided(tracking, withMeta(linkedBy(tracking), { deletionTimestamp: 'now' }), [one]);
    expect(annotations).toEqual(GUARDS);
  });

  test('that an operator copied is reported once the parent has moved to another Application', () => {
    const child = childOf('one', 'child', { annotations: { [TRACKING_ID]: 'old:example.com/Db:a/one' } });
    expect(decided(tracking, child, [one])).toMatchObject({ reason: 'StaleTrackingId', annotations: GUARDS });
  });
});

describe('the last check', () => {
  const danger = (object: Obj, change: Fields, more: Fields = {}) =>
    dangerOf(
      decided(owner, object, [one]).decision.child,
      { uid: '', resourceVersion: '', ...change },
      {
        instanceLabels: [INSTANCE],
        isLiving: ({ uid }) => [ANCHOR_UID, one.metadata.uid].includes(uid),
        ...more,
      },
    );
  const [anchored, guarded] = [linkedBy(owner, EXPOSED), linkedBy(tracking, EXPOSED)];

  test.each([
    [/prune/, anchored, { ownerReferences: null }],
    [/with the Application/, guarded, { annotations: { [SYNC_OPTIONS]: null } }],
    [/prune/, guarded, { annotations: { [SYNC_OPTIONS]: null, [HOOK]: null } }],
    [/without the hook/, guarded, { annotations: { [HOOK]: null } }],
    [/allowEmpty/, childOf('one'), { annotations: { ...GUARDS, ...trackedAs('one') } }],
    [/someone else may rely on/, childOf('one'), { annotations: { [KEEP]: null } }],
    [/with the Application/, childOf('one'), { annotations: trackedAs('one') }],
    [/garbage collector/, anchored, { ownerReferences: [reference] }],
    [/no living Namespace/, childOf('one'), { ownerReferences: [anchor(`${ANCHOR_UID},elsewhere`)] }],
  ])('refuses a patch with %s', (words, object, change) => expect(danger(object, change)).toMatch(words));

  test('passes what a person asked for', () => {
    expect(danger(anchored, { ownerReferences: [reference] }, { deleteLinkWanted: true })).toBeUndefined();
    expect(danger(anchored, { ownerReferences: null }, { protectionUnwanted: true })).toBeUndefined();
  });
});
