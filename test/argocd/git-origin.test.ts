import { expect, test } from '@jest/globals';
import { gitOriginOf } from '../../src/argocd/git-origin.ts';
import { INSTANCE, TRACKING_ID, type Fields } from '../support/objects.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const CREATED = '2030-01-02T00:00:00Z';
const applied = (name: string, labels: Fields = { [INSTANCE]: 'app' }, apiVersion = 'example.com/v1') => ({
  [LAST_APPLIED]: JSON.stringify({ apiVersion, kind: 'Db', metadata: { name, namespace: 'a', labels } }),
});
const argoCdHolds = (metadata: Fields, time = CREATED) => ({
  managedFields: [{ manager: 'argocd-controller', time, fieldsV1: { 'f:metadata': metadata } }],
});
const LABEL = { 'f:labels': { [`f:${INSTANCE}`]: {} } };
const originOf = (meta: Fields, borrowed = false, kindId = 'Db.example.com') =>
  gitOriginOf(
    { name: 'x', namespace: 'a', creationTimestamp: CREATED, ...meta },
    { kindId, namespace: 'a', name: 'x' },
    [INSTANCE],
    borrowed,
  );
const trackedAs = (name: string) => ({ annotations: { [TRACKING_ID]: `app:example.com/Db:a/${name}` } });

test.each([
  ['Yes', 'its tracking-id names it', trackedAs('x')],
  ['No', 'its tracking-id names another, whatever else it shows', { ...trackedAs('y'), ...argoCdHolds(LABEL) }],
  ['Yes', 'Argo CD holds its tracking label', argoCdHolds(LABEL)],
  ['Yes', 'Argo CD holds its applied manifest', argoCdHolds({ 'f:annotations': { [`f:${LAST_APPLIED}`]: {} } })],
  ['Yes', 'its creation crossed into the next second', argoCdHolds(LABEL, '2030-01-01T23:59:59Z')],
  ['No', "Argo CD's entry is older than the object", argoCdHolds(LABEL, '2030-01-01T00:00:00Z')],
  ['No', 'its applied manifest names another', { annotations: applied('y'), ...argoCdHolds({}) }],
  ['No', 'its applied manifest is of another API group', { annotations: applied('x', undefined, 'other.io/v1') }],
  ['Unsure', 'its applied manifest names it and has a tracking label', { annotations: applied('x') }],
  ['No', 'its applied manifest has no tracking label', { annotations: applied('x', {}) }],
  ['Unsure', 'Argo CD holds other fields', argoCdHolds({})],
  ['No', 'it only has the label', { labels: { [INSTANCE]: 'app' } }],
])('the answer is %s if %s', (answer, _, meta) => expect(originOf(meta)).toBe(answer));

test('a tracking-id that Kinship borrowed does not hide that Argo CD has since applied the object', () =>
  expect(originOf({ ...trackedAs('y'), ...argoCdHolds(LABEL) }, true)).toBe('Yes'));

test("Argo CD's writes to an Application prove nothing", () =>
  expect(originOf(argoCdHolds({}), false, 'Application.argoproj.io')).toBe('No'));
