/** An object that cannot be read or decided keeps what it has, and affects no other. */
import { expect, test } from '@jest/globals';
import { ObjectErrors } from '../../src/controller/object-errors.ts';
import { tryDecide } from '../../src/link/decide.ts';
import { ANCHOR, INSTANCE, policy, rule, TRACKING_ID, type Fields } from '../support/objects.ts';
import { BY_LABEL, childOf, DB, db, decided, snapshotOf, thing, withMeta } from '../support/decisions.ts';

const nested = (levels: number) => `${'['.repeat(levels)}"one"${']'.repeat(levels)}`;
const deep = (levels = 5000) => JSON.parse(nested(levels));
const TOO_DEEP = 'a field that Kinship reads is nested more than 100 levels deep';

/** The decision about an object that was linked before its fields, or its parent's, were replaced. */
function afterReplacing(match: Fields, childFields: Fields, parentFields: Fields) {
  const policies = [policy('p', DB, [rule('ConfigMap', match)])];
  const parent = db('one', {}, { spec: { child: 'c' } });
  const child = thing('ConfigMap', 'c', {}, { spec: { claimRef: { name: 'one' } } });
  const { after, owners } = decided(policies, child, [parent]);
  expect(owners).toEqual(['Db/one', ANCHOR]);
  const { store, cache } = snapshotOf(policies, [
    { ...after, ...childFields },
    { ...parent, ...parentFields },
  ]);
  return tryDecide(store.get('ConfigMap', 'a', 'c')!, cache);
}

test.each<[string, Fields, Fields, Fields]>([
  ['its claimRef', { claimRef: {} }, { spec: { claimRef: deep() } }, {}],
  ['a field on the way to its claimRef', { claimRef: {} }, { spec: deep() }, {}],
  ['what an expression reads', { expression: 'object.spec.claimRef' }, { spec: { claimRef: deep() } }, {}],
  ["its parent's field", { parentField: { path: 'spec.child' } }, {}, { spec: { child: deep() } }],
])('a child keeps its link when %s is nested too deeply', (_, match, childFields, parentFields) => {
  const { results, patch, failure } = afterReplacing(match, childFields, parentFields);
  expect([patch, failure]).toEqual([undefined, undefined]);
  expect(results).toMatchObject([{ reason: 'ExpressionFailed', message: expect.stringContaining(TOO_DEEP) }]);
});

test('a rule that reads no field still links an unreadable child, and a command names that child', () => {
  const policies = [policy('p', DB, [rule('ConfigMap', [BY_LABEL, { claimRef: {} }])])];
  const odd = { ...childOf('one', 'odd', { labels: { [INSTANCE]: 'app' } }), spec: { claimRef: deep() } };
  const { store, cache, objectErrors } = snapshotOf(policies, [odd, db('one')]);
  expect(tryDecide(store.get('ConfigMap', 'a', 'odd')!, cache).patch?.ownerReferences).toHaveLength(2);
  expect(objectErrors).toEqual([`cannot evaluate ConfigMap a/odd in full: ${TOO_DEEP}`]);
});

test('a deeply nested last-applied-configuration does not stop a withdrawal', () => {
  const policies = [policy('p', DB, [rule('ConfigMap', BY_LABEL)])];
  const { after } = decided(policies, childOf('one', 'c'), [db('one')]);
  const manifest = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"c","ownerReferences":${nested(9000)}}}`;
  const annotations = {
    [TRACKING_ID]: 'app:/ConfigMap:a/c',
    'kubectl.kubernetes.io/last-applied-configuration': manifest,
  };
  expect(decided(policies, withMeta(after, { annotations }), [db('one')])).toMatchObject({ owners: [] });
});

test('an object whose metadata cannot be read is not written', () => {
  const odd = childOf('one', 'odd', { annotations: { [TRACKING_ID]: 5 } });
  const { decision } = decided([policy('p', DB, [rule('ConfigMap', BY_LABEL)])], odd, [db('one')]);
  expect(decision).toMatchObject({ patch: undefined, child: { unreadable: expect.any(String) } });
});

test('an exception while deciding leaves that child as it is, and the others are decided', () => {
  const contested = (_: unknown, { name }: { name: string }) => {
    if (name === 'odd') throw new Error('a bug');
    return undefined;
  };
  const objects = [db('one'), childOf('one', 'odd'), childOf('one', 'fine')];
  const snapshot = snapshotOf([policy('p', DB, [rule('ConfigMap', BY_LABEL)])], objects, { state: { contested } });
  expect(snapshot.evaluate().map(({ decision }) => [decision.child.name, Boolean(decision.patch)])).toEqual([
    ['fine', true],
  ]);
  expect(snapshot.objectErrors).toEqual(['cannot evaluate ConfigMap a/odd in full: a bug']);

  const odd = snapshot.store.get('ConfigMap', 'a', 'odd')!;
  expect(tryDecide(odd, snapshot.cache)).toMatchObject({ patch: undefined, failure: 'a bug' });
  const [logged, counted]: [string[], Fields[]] = [[], []];
  const metrics: any = { objectErrors: { inc: (labels: Fields) => counted.push(labels) } };
  const errors = new ObjectErrors(metrics, { error: (line: string) => logged.push(line) } as any);
  for (let i = 0; i < 3; i++) errors.failed(odd, new Error('a bug'));
  expect([logged, counted]).toEqual([[expect.stringContaining('ConfigMap a/odd')], [{ kind: 'ConfigMap' }]]);
});
