/** The corners of Argo CD's behaviour that its source shows, on saved objects. */
import { describe, expect, test } from '@jest/globals';
import { possibleRemoval } from '../../src/argocd/exposure.ts';
import { assessImpact } from '../../src/commands/impact/impact.ts';
import { INSTALLATION_ID, LAST_APPLIED, missingOptions, withGuardsMerged } from '../../src/model/keys.ts';
import { SavedCluster } from '../../src/read/saved.ts';
import { crd, HOOK, INSTANCE, SYNC_OPTIONS, TRACKING_ID } from '../support/index.ts';
import { app, ask, make, outcomes, owned, readAbout, SETTINGS, tracked } from './saved.ts';

const [PVC, HERE] = ['PersistentVolumeClaim', 'https://kubernetes.default.svc'];
const inArgoCd = (kind, name, fields, meta = {}) => make(kind, name, { namespace: 'argocd', ...meta }, fields);
const settings = (data) => inArgoCd('ConfigMap', 'argocd-cm', { data: { ...SETTINGS.data, ...data } });
const release = (version) =>
  inArgoCd('StatefulSet', 'argocd-application-controller', {
    spec: { template: { spec: { containers: [{ image: `argocd:${version}` }] } } },
  });
const disk = (annotations = {}, name = 'shop') => make(PVC, 'disk', tracked(annotations, name));
const synced = async (objects, manifests: any[] = [], spec = {}) =>
  outcomes(await ask('application/shop', [app('shop', {}, spec), ...objects], { manifests }));
const deleted = async (objects, spec = {}) =>
  outcomes(await ask('application/shop', [app('shop', {}, spec), ...objects]));

describe('what a sync creates or changes prunes by itself', () => {
  const automated = { prune: true };
  const resources = [{ kind: PVC, namespace: 'shop', name: 'disk', status: 'OutOfSync', requiresPruning: true }];
  const inner = (spec, meta: any = tracked()) => app('inner', meta, spec, { resources });
  const set = (template, spec = {}) =>
    inArgoCd(
      'ApplicationSet',
      'set',
      { spec: { template: { metadata: { name: 'in{{x}}' }, spec: template }, ...spec } },
      tracked(),
    );
  const others = [disk({}, 'inner'), release('v3.4.3')];

  test.each([
    [{}, { automated }, 'Deleted'],
    [{ automated: {} }, { automated }, 'Deleted'],
    [{ automated: { ...automated, enabled: false } }, { automated }, 'Deleted'],
    [{ automated, syncOptions: ['Prune=false'] }, { automated }, 'Deleted'],
    [{}, { automated, syncOptions: ['Prune=false'] }, undefined],
    [{}, { automated: { selfHeal: true } }, undefined],
    [{ automated }, { automated }, undefined],
  ])('a sync policy that goes from %j to %j', async (before, after, outcome) => {
    const [was, is] = [{ syncPolicy: before }, { syncPolicy: after }];
    expect((await synced([inner(was), ...others], [inner(is)])).disk).toBe(outcome);
    expect((await synced([set(was), inner(was, owned(set(was))), ...others], [set(is)])).disk).toBe(outcome);
  });

  test('with a new sourceHydrator, or once an ApplicationSet may delete', async () => {
    const hydrating = (path) => inner({ syncPolicy: { automated }, sourceHydrator: { syncSource: { path } } });
    expect(await synced([hydrating('a')], [hydrating('b')])).toMatchObject({ '*': 'Unknown' });
    const [careful, free] = [set({}, { syncPolicy: { applicationsSync: 'create-only' } }), set({})];
    expect(await synced([careful], [free])).toMatchObject({ '*': 'Unknown' });
    expect(await synced([free], [careful])).toEqual({});
  });

  test('with a new source, if someone has turned pruning on by hand', async () => {
    const live = inner({ syncPolicy: { automated } }, tracked({ [LAST_APPLIED]: '{"spec":{}}' }));
    expect(await synced([live], [inner({ source: { path: 'b' } })])).toMatchObject({ '*': 'Unknown' });
  });

  test('a new Application, or a new set, whose name objects already carry', async () => {
    const pruning = { syncPolicy: { automated } };
    expect(await synced(others, [inner(pruning)])).toEqual({ inner: 'Kept', disk: 'Unknown' });
    expect(await synced(others, [set(pruning)])).toEqual({ set: 'Kept', '*': 'Unknown' });
    expect(await synced(others, [inner({}), set({})])).toEqual({});
    expect(await synced([disk({}, 'other')], [inner(pruning), set(pruning)])).toEqual({});
  });
});

describe("an AppProject's destinations", () => {
  const encoded = (text) => Buffer.from(text).toString('base64');
  const cluster = (name) =>
    inArgoCd(
      'Secret',
      'cluster',
      { data: { name: encoded(name), server: encoded(HERE), config: encoded('credential') } },
      { labels: { 'argocd.argoproj.io/secret-type': 'cluster' } },
    );
  const project = (destinations) => inArgoCd('AppProject', 'default', { spec: { destinations } });
  const any = { server: '*', namespace: '*' };

  test.each([
    [[{ name: 'prod', namespace: '*' }], 'prod', 'Deleted'],
    [[{ name: 'in-cluster', namespace: '*' }], 'prod', 'Kept'],
    [[{ name: 'prod', namespace: '*' }], undefined, 'Unknown'],
    [[{ name: 'prod', namespace: 'other' }], undefined, 'Kept'],
    [[{ name: 'prod', namespace: '*' }, any], undefined, 'Deleted'],
    [[{ name: 'prod', namespace: '!shop' }, any], 'prod', 'Deleted'],
    [[{ server: HERE, namespace: '!shop' }, any], 'prod', 'Kept'],
    [[{ name: '!prod', namespace: '*' }, any], 'prod', 'Kept'],
  ])('%j, for a cluster named %s', async (destinations, name, outcome) => {
    expect((await deleted([project(destinations), disk(), ...(name ? [cluster(name)] : [])])).disk).toBe(outcome);
  });

  test("are matched without keeping a cluster's credentials", async () => {
    const objects = [SETTINGS, app('shop'), project([{ name: 'prod', namespace: '*' }]), cluster('prod')];
    const { view } = await readAbout('application/shop', [new SavedCluster(objects)]);
    const kept = JSON.stringify([[...view.applications], view.clusters[0].objects]);
    expect(kept).toContain('"name":"prod"');
    expect(kept).not.toMatch(new RegExp(`credential|${encoded('credential')}`));
  });
});

describe('an AppProject that comes to permit more', () => {
  const destinations = [{ server: '*', namespace: '*' }];
  const project = (...refused) =>
    inArgoCd(
      'AppProject',
      'team',
      { spec: { destinations, namespaceResourceBlacklist: refused.map((kind) => ({ group: '', kind })) } },
      tracked(),
    );
  const automated = { syncPolicy: { automated: { prune: true } } };
  const under = (spec) => app('inner', {}, { project: 'team', ...spec });

  test.each([
    ['prunes automatically', under(automated), project(), 'Deleted'],
    ['is still refused the kind', under(automated), project(PVC), undefined],
    ['does not prune by itself', under({}), project(), undefined],
    ['is in another project', under({ ...automated, project: 'other' }), project(), undefined],
  ])('with an Application that %s', async (_, application, manifest, outcome) => {
    expect((await synced([application, project(PVC, 'Secret'), disk({}, 'inner')], [manifest])).disk).toBe(outcome);
  });

  test('takes only what the manifests of the same sync lack', async () => {
    const [objects, spec] = [[project(PVC), disk()], { project: 'team' }];
    expect((await synced(objects, [project()], spec)).disk).toBe('Deleted');
    expect((await synced(objects, [project(), disk()], spec)).disk).toBeUndefined();
  });
});

test("a null among a HelmRelease's values is no change of them", async () => {
  const helmRelease = (values) => ({
    ...make('HelmRelease', 'db', tracked(), { spec: { values } }),
    apiVersion: 'helm.toolkit.fluxcd.io/v2',
  });
  const claim = make(PVC, 'disk', {
    labels: { 'helm.toolkit.fluxcd.io/name': 'db', 'helm.toolkit.fluxcd.io/namespace': 'shop' },
    annotations: { 'meta.helm.sh/release-name': 'db' },
  });
  const manifests = [helmRelease({ limit: null })];
  expect((await synced([helmRelease({ limit: null }), claim], manifests)).disk).toBeUndefined();
  expect((await synced([helmRelease({ limit: 1 }), claim], manifests)).disk).toBe('Unknown');
});

describe('replicas that leave the manifest after a scale', () => {
  const spec = {
    volumeClaimTemplates: [{ metadata: { name: 'data' } }],
    persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' },
  };
  const writer = (manager, operation) => ({ manager, operation, fieldsV1: { 'f:spec': { 'f:replicas': {} } } });
  const scaled = { managedFields: [writer('kubectl', 'Update')] };
  const applied = (fields) => ({ ...scaled, ...tracked({ [LAST_APPLIED]: JSON.stringify({ spec: fields }) }) });
  const ignoring = (how) => [{ group: 'apps', kind: 'StatefulSet', ...how }];
  const [respect, pointer] = ['RespectIgnoreDifferences=true', ignoring({ jsonPointers: ['/spec/replicas'] })];
  const declared = applied({ replicas: 2 });

  test.each([
    ['client-side apply resets them', declared, [], [], 'Deleted'],
    ['unless it never set them', applied({}), [], [], undefined],
    ['Replace resets them', applied({}), ['Replace=true'], [], 'Deleted'],
    ["server-side apply leaves another manager's", declared, ['ServerSideApply=true'], [], undefined],
    [
      'and resets its own',
      { managedFields: [writer('argocd-controller', 'Apply')] },
      ['ServerSideApply=true'],
      [],
      'Deleted',
    ],
    ['ignoreDifferences alone resets them', declared, [], pointer, 'Deleted'],
    ['RespectIgnoreDifferences keeps them', declared, [respect], pointer, undefined],
    ['also by manager', declared, [respect], ignoring({ managedFieldsManagers: ['kubectl'] }), undefined],
    ['also by a plain jq path', declared, [respect], ignoring({ jqPathExpressions: ['.spec.replicas'] }), undefined],
    ['but only what is ignored', declared, [respect], ignoring({ jsonPointers: ['/spec/template'] }), 'Deleted'],
    ['other jq is not understood', declared, [respect], ignoring({ jqPathExpressions: ['.spec | .[]'] }), 'Unknown'],
    ['nor is an object that does not say who wrote it', {}, [], [], 'Unknown'],
  ])('%s', async (_, meta, syncOptions, ignoreDifferences, outcome) => {
    const live = [make('StatefulSet', 'db', meta, { spec: { ...spec, replicas: 3 } }), make(PVC, 'data-db-2')];
    const result = await synced(live, [make('StatefulSet', 'db', {}, { spec })], {
      syncPolicy: { syncOptions },
      ignoreDifferences,
    });
    expect(result['data-db-2']).toBe(outcome);
  });

  test('argocd-cm can ignore them too', async () => {
    const everywhere = settings({
      'resource.customizations.ignoreDifferences.apps_StatefulSet': 'jsonPointers: [/spec/replicas]',
    });
    const live = [
      make('StatefulSet', 'db', declared, { spec: { ...spec, replicas: 3 } }),
      make(PVC, 'data-db-2'),
      everywhere,
    ];
    expect(
      await synced(live, [make('StatefulSet', 'db', {}, { spec })], { syncPolicy: { syncOptions: [respect] } }),
    ).toEqual({});
  });
});

test.each([
  ['- {Kinds: [Secret]}', 'Deleted'],
  [`- {KINDS: [${PVC}], apigroups: ['']}`, undefined],
  [`- {kinds: [${PVC}], Clusters: ['https://127.*']}`, 'Deleted'],
  [`- {kinds: [${PVC}], clusters: ['${HERE}']}`, undefined],
])('resource.exclusions: %s', async (text, outcome) => {
  const saved = new SavedCluster([settings({ 'resource.exclusions': text }), app('shop'), disk()]);
  const cluster = Object.assign(saved, { server: 'https://127.0.0.1:6443' });
  expect(outcomes(assessImpact(await readAbout('application/shop', [cluster]), {})).disk).toBe(outcome);
});

describe('of two options of one name', () => {
  const both = 'Prune=true,Prune=false,Delete=true,Delete=false';

  test.each([
    ['v3.4.3', both, 'Deleted'],
    ['v3.4.3', 'Prune=false,Prune=true,Delete=false,Delete=true', 'Kept'],
    ['v3.3.0', both, 'Kept'],
    ['latest', both, 'Unknown'],
  ])('Argo CD %s heeds the first from 3.4: %s', async (version, options, outcome) => {
    const objects = [release(version), disk({ [SYNC_OPTIONS]: options })];
    expect([(await synced(objects)).disk ?? 'Kept', (await deleted(objects)).disk]).toEqual([outcome, outcome]);
  });

  test('the second guards no child', () => {
    const child = {
      kindId: PVC,
      namespace: 'shop',
      name: 'disk',
      hasOwner: false,
      ...tracked({ [SYNC_OPTIONS]: both }),
    };
    expect(possibleRemoval(child, [INSTANCE])).toMatchObject({ pruned: true, deleted: true });
    expect(missingOptions(SYNC_OPTIONS, both)).toEqual(['Prune=false', 'Delete=false']);
    expect(withGuardsMerged(SYNC_OPTIONS, both)).toBeUndefined();
  });
});

test.each([
  ['Opaque', 'Deleted'],
  ['kubernetes.io/service-account-token', undefined],
])("a Secret with a ServiceAccount's annotations has an owner only as a token: %s", async (type, outcome) => {
  const annotations = { 'kubernetes.io/service-account.name': 'robot', 'kubernetes.io/service-account.uid': '1' };
  expect((await deleted([make('Secret', 'copy', tracked(annotations), { type })])).copy).toBe(outcome);
});

test('a hook is replaced by force, whatever its delete policy', async () => {
  const hook = { [HOOK]: 'Sync', [`${HOOK}-delete-policy`]: 'HookFailed' };
  const forced = disk({ ...hook, [SYNC_OPTIONS]: 'Replace=true,Force=true' });
  expect([await synced([forced], [forced]), await synced([disk(hook)], [disk(hook)])]).toEqual([
    { disk: 'Deleted' },
    { disk: 'Kept' },
  ]);
});

test('a live Skip hook is never pruned, but goes with the Application', async () => {
  const objects = [disk({ [HOOK]: 'Skip' })];
  expect([(await synced(objects)).disk, (await deleted(objects)).disk]).toEqual([undefined, 'Deleted']);
});

test.each([
  ['v3.4.3', '', 'other', undefined],
  ['v3.4.3', 'ours', 'other', undefined],
  ['v3.4.3', 'ours', 'ours', 'Deleted'],
  ['latest', '', 'other', 'Unknown'],
])('Argo CD %s with the installation id "%s", and an object with %s', async (version, installationID, id, outcome) => {
  const annotations = { [TRACKING_ID]: `shop:/${PVC}:shop/disk`, [INSTALLATION_ID]: id };
  const configured = settings({ 'application.resourceTrackingMethod': 'annotation', installationID });
  expect((await deleted([configured, release(version), disk(annotations)])).disk).toBe(outcome);
});

test('CRDs say nothing of the cluster that an Application deploys to', async () => {
  const definitions = ['A', 'B'].map((kind) => crd('example.com', kind));
  const resources = [
    ...definitions.map(({ kind, metadata: { name } }) => ({ group: 'apiextensions.k8s.io', kind, name })),
    { kind: PVC, namespace: 'shop', name: 'disk' },
  ].map((one) => ({ ...one, status: 'Synced' }));
  const hub = new SavedCluster([SETTINGS, app('shop', {}, { destination: { name: 'prod' } }, { resources })]);
  const applied = make(PVC, 'disk', { ...tracked(), managedFields: [{ manager: 'argocd-controller' }] });
  // A live cluster lacks whatever it does not show, so there an untracked object speaks against.
  const spoke = Object.assign(new SavedCluster([...definitions, applied]), { saved: false });
  const read = await readAbout('application/shop', [spoke, hub]);
  expect(read.view.clusters[0].contents.argocd.applications?.has('shop')).toBe(true);
});
