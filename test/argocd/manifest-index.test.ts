import { expect, test } from '@jest/globals';
import { readApplication } from '../../src/argocd/application.ts';
import { ManifestIndex } from '../../src/argocd/manifests.ts';
import { Projection } from '../../src/cache/projection.ts';
import { transform } from '../../src/cache/transform.ts';
import { KNOWN_KINDS } from '../../src/model/known-kinds.ts';
import { configMap, obj, TRACKING_ID, type Fields } from '../support/index.ts';

const KEY = { kindId: 'ConfigMap', namespace: 'a', name: 'child' };
const child = (annotations = {}) =>
  transform(configMap('child', 'a', { annotations }), new Projection(KNOWN_KINDS.find('ConfigMap')!), []);

function app(
  name: string,
  entry?: Fields,
  { destination = { name: 'in-cluster' }, namespace = 'argocd', sync }: Fields = {},
) {
  const resources = entry ? [{ kind: 'ConfigMap', namespace: 'a', name: 'child', ...entry }] : [];
  const status = { controllerNamespace: 'argocd', resources, sync };
  return readApplication(
    obj('argoproj.io/v1alpha1', 'Application', name, namespace, {}, { spec: { destination }, status }),
  );
}

test.each([
  [{ status: 'OutOfSync' }, 'shop'],
  [{ status: 'Synced' }, 'shop'],
  [{ hook: true }, 'shop'],
  [{ hook: true, requiresPruning: true }, undefined],
  [{ status: 'OutOfSync', requiresPruning: true }, undefined],
  [{ status: 'Unknown', hook: true }, undefined],
  [{}, undefined],
])('the entry %j gives the Application %s', (entry, expected) => {
  expect(new ManifestIndex([app('shop', entry)]).applicationWith(child(), 'shop')).toBe(expected);
});

test("a hook with a copy of its parent's id shows a manifest only in another Application", () => {
  const copy = child({ [TRACKING_ID]: 'shop:example.com/Db:a/one' });
  const index = new ManifestIndex([app('shop', { hook: true })]);
  expect(index.applicationWith(copy, 'shop')).toBeUndefined();
  index.put(app('other', { hook: true }, { namespace: 'team' }));
  expect(index.applicationWith(copy, 'shop')).toBe('team_other');
});

test('only Applications for the same cluster count, and each change names the child', () => {
  const index = new ManifestIndex([app('far', { status: 'Synced' }, { destination: { server: 'https://far' } })]);
  const here = { destination: { server: 'https://kubernetes.default.svc' } };
  const steps: [() => unknown, string | undefined][] = [
    [() => index.put(app('near', { status: 'Synced' }, here)), undefined],
    [() => index.put(app('shop')), 'near'],
    [() => index.put(app('near', undefined, here)), undefined],
    [() => index.put(app('near', { hook: true }, here)), 'near'],
    [() => index.remove('argocd/near'), undefined],
  ];
  expect(index.applicationWith(child(), 'shop')).toBeUndefined();
  for (const [change, expected] of steps) {
    expect(change()).toContainEqual(KEY);
    expect(index.applicationWith(child(), 'shop')).toBe(expected);
  }
  expect(index.put(app('shop'))).toEqual([]);
});

test('a manifest still counts while Git cannot be read', () => {
  const index = new ManifestIndex([app('shop', { status: 'OutOfSync' })]);
  index.put(app('shop', undefined, { sync: { status: 'Unknown' } }));
  expect(index.applicationWith(child(), 'shop')).toBe('shop');
});
