/** The changes that must pass `impact --fail-on data`, and the inputs that must not. */
import { afterAll, describe, expect, test } from '@jest/globals';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { impactLines, impactMarkdown } from '../../src/cli/render/impact.ts';
import { assessImpact } from '../../src/commands/impact/impact.ts';
import { readManifests } from '../../src/commands/impact/manifests.ts';
import { failsOn, impactReport } from '../../src/commands/impact/report.ts';
import { predict } from '../../src/deletion/predict.ts';
import { ApiError } from '../../src/kube/errors.ts';
import { CONFIRM_DELETION } from '../../src/model/keys.ts';
import { readClusterProfiles } from '../../src/read/profiles.ts';
import { SavedCluster } from '../../src/read/saved.ts';
import { crd, HOOK, kinship, tempFolder, TRACKING_ID } from '../support/index.ts';
import { app, ask, DB, make, outcomes, owned, readAbout, rowOf, SETTINGS, tracked, volume } from './saved.ts';

const PVC = 'PersistentVolumeClaim';
const fails = ({ rows }) => failsOn('data', rows);
const fromGit = (kind, name, annotations = {}, meta = {}) =>
  make(kind, name, { ...tracked({ [TRACKING_ID]: `shop:/${kind}:shop/${name}`, ...annotations }), ...meta });
const sync = (objects, manifests: any[] = [], accept?) =>
  ask('application/shop', [app('shop'), ...objects], { manifests, accept });

describe('no loss of data', () => {
  test('is a Secret from Git, unless someone else has filled it, and a plain custom resource', async () => {
    const filledBy = (manager) => ({ managedFields: [{ manager, fieldsV1: { 'f:data': { 'f:password': {} } } }] });
    expect(fails(await sync([fromGit('Secret', 'rotated', {}, filledBy('argocd-controller')), DB]))).toBe(false);
    expect(fails(await sync([fromGit('Secret', 'shell', {}, filledBy('operator'))]))).toBe(true);
    expect(fails(await sync([fromGit('Secret', 'saved-without-its-writers')]))).toBe(true);
    expect(fails(await sync([make('Secret', 'operators', tracked())]))).toBe(true);
  });

  test.each([
    ['is such a hook already', { [HOOK]: 'PreSync' }, false],
    ['is no hook yet', {}, true],
    ['has outlasted each sync so far', { [HOOK]: 'PreSync', [`${HOOK}-delete-policy`]: 'HookFailed' }, true],
  ])('is a hook that each sync makes anew: a claim that %s', async (_, annotations, expected) => {
    const live = [fromGit(PVC, 'scratch', annotations), volume('disk', 'scratch', 'Delete')];
    const report = await sync(live, [fromGit(PVC, 'scratch', { [HOOK]: 'PreSync' })]);
    expect([outcomes(report), fails(report)]).toEqual([{ scratch: 'Deleted', disk: 'Deleted' }, expected]);
  });
});

describe('a kind that may not be listed', () => {
  async function readWithout(kindId, name, objects) {
    const cluster = new SavedCluster([SETTINGS, ...objects]);
    const fill = cluster.fill.bind(cluster);
    cluster.fill = async (snapshot) => {
      await fill(snapshot);
      for (const source of snapshot.store.watchSources)
        if (source.projection.kind.id === kindId) source.unknown = { reason: 'Forbidden', message: 'forbidden' };
    };
    return readAbout(name, [cluster]);
  }
  const askWithout = async (kindId, name, objects, question = {}) =>
    assessImpact(await readWithout(kindId, name, objects), question);
  const resources = [{ kind: 'ConfigMap', namespace: 'shop', name: 'settings', status: 'Synced' }];
  const objects = [
    ...[app('shop', {}, {}, { resources }), make('ConfigMap', 'settings', tracked())],
    ...[make('Db', 'orders'), make('Namespace', 'shop'), make('StatefulSet', 'db')],
  ];

  test.each([
    ['PodTemplate', 'configmap/settings', undefined, false],
    ['Db.example.com', 'configmap/settings', undefined, false],
    ['PodTemplate', 'db/orders', undefined, false],
    ['PodTemplate', 'application/shop', [], false],
    ['PodTemplate', 'application/shop', [make('PodTemplate', 'new')], true],
    ['PodTemplate', 'application/shop', undefined, true],
    ['PodTemplate', 'namespace/shop', undefined, true],
    ['Pod', 'statefulset/db', undefined, true],
    [PVC, 'configmap/settings', undefined, true],
  ])('is Unknown only if it may be involved: %s, for %s and the manifests %j', async (kindId, name, manifests, is) => {
    const report = await askWithout(kindId, name, objects, { manifests });
    expect(fails(report)).toBe(is);
    if (!is) expect(report.nodes[0].row.notes).toContainEqual(expect.stringContaining('1 kind that could not be'));
  });

  test('is Unknown for each Application that is deleted, so that accepting one does not accept the others', async () => {
    const secret = make('Secret', 'unrelated');
    const { view, cluster } = await readWithout('Secret', 'application/shop', [app('shop'), app('blog'), secret]);
    const deletions = cluster.byKind.get('Application.argoproj.io').map((object) => ({ cluster, object }));
    const accepting = (...names) =>
      fails(
        impactReport(
          predict(view, { deletions }).all,
          'Deleting',
          names.map((name) => `application/${name}`),
        ),
      );
    expect([accepting('shop'), accepting('blog'), accepting('shop', 'blog')]).toEqual([true, true, false]);
  });

  test("leaves the shipped profiles no proof, if it is that of the cluster's own", async () => {
    const certificate = { ...make('Certificate', 'web'), apiVersion: 'cert-manager.io/v1' };
    const definition = crd('kinship.dev', 'DeletionProfile', { scope: 'Cluster' });
    const cluster = new SavedCluster([SETTINGS, definition, certificate, make('Secret', 'web-tls')]);
    const answer = async () => outcomes(assessImpact(await readAbout('certificate/web', [cluster]), {}));
    expect(await answer()).toEqual({ web: 'Deleted' });
    const refusing = Object.create(cluster);
    refusing.list = (collection, ...rest) =>
      collection.kind.kind === 'DeletionProfile'
        ? Promise.reject(ApiError.from(403, undefined))
        : cluster.list(collection, ...rest);
    const { profiles } = await readClusterProfiles(refusing, await cluster.discover());
    expect(profiles.find(({ name }) => name === 'cert-manager')).toMatchObject({ isPartial: true });
  });
});

describe('a deletion that is meant', () => {
  const disk = make(PVC, 'disk', owned(DB));
  const confirmed = (value) => make('Db', 'orders', tracked({ [CONFIRM_DELETION]: value }));

  test.each(['db/orders', 'Db.example.com/shop/orders', 'pvc/disk'])('passes with --accept %s', async (accept) => {
    const report = await sync([DB, disk], [], [accept]);
    expect([fails(report), report.notes]).toEqual([false, []]);
    expect(rowOf(report, 'disk')).toMatchObject({ outcome: 'Deleted', data: true, accepted: true });
    expect(impactLines(report).join('\n')).toContain('(data, accepted)');
    expect(fails(await sync([DB, disk, make(PVC, 'other', tracked())], [], [accept]))).toBe(true);
  });

  test.each(['db/order', 'db/other/orders', 'application/shop'])('is not what --accept %s names', async (accept) => {
    const report = await sync([DB, disk], [], [accept]);
    expect([fails(report), report.notes]).toEqual([true, [expect.stringContaining('names nothing')]]);
  });

  test('must be named exactly', async () => {
    const twin = make('Db', 'orders', { ...tracked(), namespace: 'other' });
    await expect(sync([DB, twin], [], ['db/orders'])).rejects.toThrow(/could be .*shop\/orders/);
    for (const accept of ['orders', 'pvc/*']) await expect(sync([DB], [], [accept])).rejects.toThrow('KIND/NAME');
  });

  test('passes if the live root confirms it by its own name, and only if that root goes', async () => {
    expect(fails(await sync([confirmed('orders'), disk]))).toBe(false);
    const wrong = await sync([confirmed('true'), disk]);
    expect([fails(wrong), wrong.notes]).toEqual([true, [expect.stringContaining('must be orders')]]);
    const objects = [app('shop', { annotations: { [CONFIRM_DELETION]: 'shop' } }), DB, disk];
    expect(fails(await ask('application/shop', objects))).toBe(false);
    expect(fails(await ask('application/shop', objects, { manifests: [] }))).toBe(true);
  });
});

test.each([
  [[], 'may delete 1 object, 1 with data.'],
  [[DB], 'deletes 1 object. It may delete 1 other, 1 with data.'],
])('a headline promises nothing above an Unknown', async (objects, headline) => {
  const report = await sync([...objects, make(PVC, 'disk', owned(make('StatefulSet', 'unsaved')))]);
  for (const [first] of [impactLines(report), impactMarkdown(report, [])]) expect(first).toContain(`shop ${headline}`);
});

describe('saved objects', () => {
  const live = make(PVC, 'disk', { ...tracked(), resourceVersion: '9' });
  const manifest = make(PVC, 'disk', { uid: undefined });

  test('give the later of two readings, and may not otherwise disagree', async () => {
    const earlier = make(PVC, 'disk', { resourceVersion: '8' });
    expect(outcomes(await sync([live, earlier, live]))).toEqual({ disk: 'Deleted' });
    await expect(sync([live, manifest])).rejects.toThrow('two different copies of PersistentVolumeClaim shop/disk');
  });

  test('are not manifests that were never deployed', async () => {
    const resources = [{ kind: PVC, namespace: 'shop', name: 'disk', status: 'Synced' }];
    const question = { manifests: [] };
    const answer = async (one) => outcomes(await ask('application/shop', [one, manifest], question));
    expect(await answer(app('shop', { uid: undefined }))).toEqual({ '*': 'Unknown' });
    expect(await answer(app('shop', {}, {}, { resources }))).toEqual({ disk: 'Unknown' });
  });
});

describe('the manifests of --sync-to', () => {
  const folder = tempFolder();
  afterAll(() => folder.remove());
  const text = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  labels:\n    a: x\n    a: z\n`;
  function write(files) {
    for (const [name, content] of Object.entries<string>(files)) {
      mkdirSync(dirname(join(folder.path, name)), { recursive: true });
      writeFileSync(join(folder.path, name), content);
    }
  }
  write({
    'shop/top.yaml': text('top'),
    'shop/skipped.yaml': `# +argocd:skip-file-rendering\n${text('skipped')}`,
    'shop/deep/deep.yaml': text('deep'),
    'overlay/Kustomization': 'resources: []\n',
    'overlay/top.yaml': text('top'),
  });
  const read = (path, spec) => readManifests([join(folder.path, path)], app('shop', {}, spec));

  test.each([
    [{ source: { path: '.' } }, ['top']],
    [{ source: { directory: { recurse: true } } }, ['deep', 'top']],
    [{ source: { directory: { recurse: true, exclude: 'deep/*' } } }, ['top']],
    [{ source: { directory: { recurse: true, include: 'deep/*' } } }, ['deep']],
    [{ sources: [{ path: 'other' }, { path: 'shop', directory: { recurse: true } }] }, ['deep', 'top']],
    [{ source: { chart: 'shop' } }, ['deep', 'skipped', 'top']],
  ])('are those that Argo CD finds in a folder for %j', async (spec, names) => {
    expect((await read('shop', spec)).objects.map(({ metadata }) => metadata.name)).toEqual(names);
  });

  test('may repeat a key, and may not need rendering', async () => {
    expect((await read('shop/top.yaml', {})).objects[0].metadata.labels).toEqual({ a: 'z' });
    await expect(read('overlay', { source: { path: '.' } })).rejects.toThrow('kustomize build');
  });

  test('decide the exit code together with --accept', async () => {
    write({ 'saved.json': JSON.stringify([SETTINGS, app('shop'), make(PVC, 'disk', tracked())]) });
    const args = ['impact', 'app/shop', '--fail-on=data', '--from', join(folder.path, 'saved.json')];
    const run = (...more) => kinship([...args, '--sync-to', join(folder.path, 'shop'), ...more]);
    expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining('without directory.recurse') });
    expect(await run('--accept=pvc/disk')).toMatchObject({ code: 0, stdout: expect.stringContaining('is accepted') });
  });
});
