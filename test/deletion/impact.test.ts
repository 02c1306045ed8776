/** `kinship impact` on saved objects. test/deletion/impact.argocd.test.ts compares it with a real Argo CD. */
import { afterAll, describe, expect, test } from '@jest/globals';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { impactLines, impactMarkdown, impactMermaid } from '../../src/cli/render/impact.ts';
import { assessImpact } from '../../src/commands/impact/impact.ts';
import { SavedCluster } from '../../src/read/saved.ts';
import { failsOn } from '../../src/commands/impact/report.ts';
import { HOOK, IGNORED_HOOK } from '../../src/model/keys.ts';
import { crd, kinship, obj, SYNC_OPTIONS, tempFolder, TRACKING_ID } from '../support/index.ts';
import {
  app,
  ask,
  DB,
  FINALIZER,
  KUBE_SYSTEM,
  make,
  outcomes,
  owned,
  readAbout,
  rowOf,
  SETTINGS,
  tracked,
  volume,
} from './saved.ts';

describe('a deletion', () => {
  test('takes an object only with the last of its owners, and a volume by its reclaim policy', async () => {
    const other = make('Db', 'other');
    const report = await ask('db/orders', [
      DB,
      other,
      make('ConfigMap', 'shared', owned(DB, other)),
      make('Secret', 'anchored', owned(DB, KUBE_SYSTEM)),
      ...['a', 'b'].map((name) => make('PersistentVolumeClaim', name, owned(DB))),
      make('PersistentVolumeClaim', 'c', owned(DB), { spec: { volumeName: 'unsaved' } }),
      volume('wiped', 'a', 'Delete'),
      volume('retained', 'b', 'Retain'),
      volume('of-an-earlier-claim', 'a', 'Delete', 'old'),
    ]);
    expect(outcomes(report)).toEqual({
      ...{ orders: 'Deleted', a: 'Deleted', b: 'Deleted', c: 'Deleted', wiped: 'Deleted' },
      ...{ shared: 'Kept', anchored: 'Unknown', retained: 'Kept', unsaved: 'Unknown' },
    });
    expect(rowOf(report, 'wiped')).toMatchObject({
      data: true,
      via: { name: 'a' },
      remedy: expect.stringMatching(/Retain/),
    });
    expect(report.nodes.slice(0, 3).map(({ row }) => row.object.name)).toEqual(['orders', 'a', 'wiped']);
  });

  test('of a Namespace or a CRD passes every guard and the anchor, but kube-system cannot be deleted', async () => {
    const guarded = make('Db', 'safe', { ...tracked({ [SYNC_OPTIONS]: 'Delete=false' }), ...owned(KUBE_SYSTEM) });
    const objects = [app('shop'), make('Namespace', 'shop', tracked()), crd('example.com', 'Db'), guarded];
    expect(outcomes(await ask('application/shop', objects)).safe).toBe('Deleted');
    expect(outcomes(await ask('customresourcedefinition/dbs.example.com', objects)).safe).toBe('Deleted');
    expect((await ask('namespace/kube-system', objects)).rows).toEqual([]);
  });

  test("follows each Application's own finalizer, and --cascade adds only the named one's", async () => {
    const objects = [
      app('shop', { finalizers: [] }),
      app('inner', tracked()),
      app('loose', { ...tracked(), finalizers: [] }),
      make('Secret', 'of-inner', tracked({ [SYNC_OPTIONS]: 'Delete=confirm' }, 'inner')),
      make('Secret', 'of-loose', tracked({}, 'loose')),
    ];
    const plain = await ask('application/shop', objects);
    expect(outcomes(plain)).toEqual({ shop: 'Deleted', inner: 'Kept', loose: 'Kept' });
    expect(rowOf(plain, 'shop').notes[0]).toContain('--cascade');
    const cascaded = await ask('application/shop', objects, { cascade: true });
    expect(outcomes(cascaded)).toMatchObject({ inner: 'Deleted', 'of-inner': 'Deleted', 'of-loose': 'Kept' });
    expect(rowOf(cascaded, 'of-inner').needsConfirmation).toBe(true);
  });

  test.each([
    ['helm.sh/hook', 'pre-install, post-delete', [FINALIZER, 'post-delete-finalizer.argocd.argoproj.io'], 'Unknown'],
    ['helm.sh/hook', 'pre-delete', ['pre-delete-finalizer.argocd.argoproj.io/cleanup'], 'Unknown'],
    [HOOK, 'PostDelete', [FINALIZER, 'post-delete-finalizer.argocd.argoproj.io'], 'Unknown'],
    ['helm.sh/hook', 'pre-delete', [FINALIZER, 'post-delete-finalizer.argocd.argoproj.io'], 'Kept'],
    ['helm.sh/hook', 'post-delete', [FINALIZER], 'Kept'],
  ])('of an Application: a guarded child with %s: %s under %j is %s', async (key, value, finalizers, outcome) => {
    const meta = tracked({ [SYNC_OPTIONS]: 'Delete=false', [key]: value });
    const children = [make('Secret', 'child', meta), make('Secret', 'owned', { ...meta, ...owned(KUBE_SYSTEM) })];
    const report = await ask('application/shop', [app('shop', { finalizers }), ...children]);
    expect(outcomes(report)).toMatchObject({ child: outcome, owned: 'Kept' });
  });

  test("says that an operator's finalizer may delete more", async () => {
    const parent = make('Db', 'orders', { finalizers: ['example.com/cleanup', 'foregroundDeletion'] });
    const child = make('Secret', 'copy', { annotations: { [TRACKING_ID]: 'shop:example.com/Db:shop/orders' } });
    const report = await ask('db/orders', [parent, child]);
    expect(outcomes(report)).toEqual({ orders: 'Unknown', copy: 'Unknown' });
    expect(rowOf(report, 'orders').reason).toContain('example.com/cleanup');
  });

  test("goes from Argo CD's cluster to the one that a nested Application deploys to", async () => {
    const resources = [{ kind: 'Secret', namespace: 'shop', name: 'remote', status: 'Synced' }];
    const inner = app('inner', tracked(), { destination: { name: 'prod', namespace: 'shop' } }, { resources });
    const hub = new SavedCluster([SETTINGS, app('shop'), inner]);
    const managedFields = [{ manager: 'argocd-controller' }];
    const spoke = new SavedCluster([make('Secret', 'remote', { ...tracked({}, 'inner'), managedFields })]);
    expect(outcomes(assessImpact(await readAbout('application/shop', [spoke, hub]), {})).remote).toBe('Deleted');
    expect(outcomes(assessImpact(await readAbout('application/shop', [hub]), {}))).toMatchObject({
      remote: 'Unknown',
      '*': 'Unknown',
    });
  });
});

describe('a sync', () => {
  test("fails at either level on a manifest with Kinship's ignored hook, whether or not the object exists", async () => {
    const annotations = { [HOOK]: IGNORED_HOOK };
    const manifests = ['live', 'absent', 'from-git'].map((name) => obj('v1', 'ConfigMap', name, '', { annotations }));
    const live = [make('ConfigMap', 'live', tracked(annotations)), make('ConfigMap', 'from-git', tracked())];
    const report = await ask('application/shop', [app('shop'), ...live], { manifests });
    expect(outcomes(report)).toEqual({ live: 'Kept', absent: 'Kept', 'from-git': 'Deleted' });
    for (const row of report.rows) {
      expect([failsOn('data', [row]), failsOn('any', [row])]).toEqual([true, true]);
      expect(row.notes).toEqual([expect.stringContaining(HOOK)]);
    }
    expect(report.summary).toMatch(/ It never applies 3 manifests with Kinship's annotation \S+hook\.$/);
    expect(impactMarkdown(report, []).join('\n')).toContain('**Not applied** `ConfigMap shop/absent`');
  });

  test('prunes what the manifests lack, and deletes hooks and what it replaces by force', async () => {
    const replaced = { hook: { 'helm.sh/hook': 'pre-upgrade' }, forced: { [SYNC_OPTIONS]: 'Replace=true,Force=true' } };
    const live = ['stays', 'leaves', 'hook', 'forced'].map((name) => make('Secret', name, tracked(replaced[name])));
    const manifests = ['stays', 'hook', 'forced'].map((name) =>
      obj('v1', 'Secret', name, '', { annotations: replaced[name] }),
    );
    const report = await ask('application/shop', [app('shop'), ...live], { manifests });
    expect(outcomes(report)).toEqual({ leaves: 'Deleted', hook: 'Deleted', forced: 'Deleted' });
    expect(rowOf(report, 'hook').recreated).toBe(true);
  });

  test.each([
    ['Delete', 'Deleted'],
    ['Retain', 'Kept'],
  ])('that scales a StatefulSet down follows whenScaled: %s', async (whenScaled, outcome) => {
    const spec = {
      volumeClaimTemplates: [{ metadata: { name: 'data' } }],
      persistentVolumeClaimRetentionPolicy: { whenScaled },
    };
    const set = (replicas) => make('StatefulSet', 'db', tracked(), { spec: { ...spec, replicas } });
    const claims = [0, 1].map((ordinal) => make('PersistentVolumeClaim', `data-db-${ordinal}`));
    const report = await ask('application/shop', [app('shop'), set(2), ...claims], { manifests: [set(1)] });
    expect(outcomes(report)).toEqual({ db: 'Kept', 'data-db-1': outcome });
    expect((await ask('application/shop', [app('shop'), set(2), ...claims], { manifests: [set('2')] })).rows).toEqual(
      [],
    );
  });

  test.each([
    [['Prune=false'], 'Kept', undefined],
    [undefined, 'Deleted', [expect.stringContaining('Prune=false is not counted on')]],
  ])("heeds the Application's Prune=false only if its last sync did: %j", async (syncOptions, outcome, notes) => {
    const resources = [{ group: 'example.com', kind: 'Db', namespace: 'shop', name: 'orders', status: 'Synced' }];
    const template = { spec: { containers: [{ image: 'argocd:v3.4.3' }] } };
    const objects = [
      make('StatefulSet', 'argocd-application-controller', { namespace: 'argocd' }, { spec: { template } }),
      app(
        'shop',
        {},
        { syncPolicy: { syncOptions: ['Prune=false'] } },
        { resources, operationState: { operation: { sync: { syncOptions } } } },
      ),
      DB,
    ];
    const report = await ask('application/shop', objects, { manifests: [] });
    expect([outcomes(report), report.nodes[0].row.notes]).toEqual([{ orders: outcome }, notes]);
  });

  test('leaves a destination whose metadata the Application manages, which its deletion takes', async () => {
    const objects = [
      app('shop', {}, { syncPolicy: { managedNamespaceMetadata: {} } }),
      make('Namespace', 'shop', tracked()),
      make('Secret', 'inside'),
    ];
    expect((await ask('application/shop', objects, { manifests: [] })).rows).toEqual([]);
    expect(outcomes(await ask('application/shop', objects)).inside).toBe('Deleted');
  });

  test("that sets a volume's reclaim policy to Delete takes it if it has lost its claim", async () => {
    const volumes = (policy) => [
      ...['pruned', 'wanted', 'unsaved'].map((claim) => volume(`of-${claim}`, claim, policy)),
      volume('released', 'wanted', policy, 'old'),
    ];
    const [pruned, wanted] = ['pruned', 'wanted'].map((name) => make('PersistentVolumeClaim', name, tracked()));
    const objects = [app('shop'), pruned, wanted, ...volumes('Retain')];
    expect(outcomes(await ask('application/shop', objects, { manifests: [wanted, ...volumes('Delete')] }))).toEqual({
      ...{ pruned: 'Deleted', 'of-pruned': 'Deleted' },
      ...{ released: 'Deleted', 'of-unsaved': 'Unknown' },
    });
  });

  const nested = (source, automated?) => app('inner', tracked(), { source, syncPolicy: { automated } });
  const generating = (...elements) =>
    make('ApplicationSet', 'inner', tracked(), { spec: { generators: [{ list: { elements } }] } });
  test.each([
    ['an empty field', nested({ path: 'a' }), nested({ path: 'a', directory: { recurse: false } }), {}],
    ['a source', nested({ path: 'a' }), nested({ path: 'b' }), { inner: 'Kept' }],
    ['a source that prunes', nested({}), nested({ path: 'b' }, { prune: true }), { inner: 'Kept', '*': 'Unknown' }],
    ['no generator', generating({ name: 'a' }), generating({ name: 'a' }), {}],
    ['a generator', generating({ name: 'a' }), generating(), { inner: 'Kept', '*': 'Unknown' }],
  ])('that changes %s of a nested Application or ApplicationSet', async (_, live, manifest, expected) => {
    expect(outcomes(await ask('application/shop', [app('shop'), live], { manifests: [manifest] }))).toEqual(expected);
  });
});

describe('what could not be read', () => {
  test('is Unknown, as is all that may go with it, and fails --fail-on', async () => {
    const middle = make('ConfigMap', 'middle', owned(make('StatefulSet', 'unsaved')));
    const report = await ask('db/orders', [DB, middle, make('ConfigMap', 'leaf', owned(DB, middle))]);
    expect(outcomes(report)).toEqual({ orders: 'Deleted', middle: 'Unknown', leaf: 'Unknown' });
    expect(failsOn('data', report.rows)).toBe(true);
  });

  test("includes an owner in any namespace of the Application's objects", async () => {
    const owner = owned(make('StatefulSet', 'unsaved'));
    const copied = make('Secret', 'elsewhere', { ...tracked(), ...owner, namespace: 'other' });
    expect(outcomes(await ask('application/shop', [app('shop'), copied])).elsewhere).toBe('Unknown');
  });

  test('includes the Application that may prune a claim once its StatefulSet has gone', async () => {
    const set = make('StatefulSet', 'db', {}, { spec: { volumeClaimTemplates: [{ metadata: { name: 'data' } }] } });
    const annotations = { [TRACKING_ID]: 'shop:apps/StatefulSet:shop/db' };
    const claim = make('PersistentVolumeClaim', 'data-db-0', tracked(annotations));
    const report = assessImpact(await readAbout('statefulset/db', [new SavedCluster([set, claim])]), {});
    expect(outcomes(report)).toEqual({ db: 'Deleted', 'data-db-0': 'Unknown' });
  });

  test("includes an Application's objects when Argo CD's settings are missing", async () => {
    const resources = ['custom', 'unsaved'].map((name) => ({
      kind: 'Secret',
      namespace: 'shop',
      name,
      status: 'Synced',
    }));
    const objects = [app('shop', {}, {}, { resources }), make('Secret', 'custom', { labels: { 'my/app': 'shop' } })];
    const report = assessImpact(await readAbout('application/shop', [new SavedCluster(objects)]), {});
    expect(outcomes(report)).toEqual({ shop: 'Deleted', custom: 'Unknown', unsaved: 'Unknown' });
  });
});

describe('the output', () => {
  test("keeps users' text as text", async () => {
    const name = 'x`"]<b>@team\n# [a](b)\u001b[2J';
    const report = await ask('db/orders', [DB, make('Secret', name, { ...owned(DB), finalizers: [name] })]);
    const [text, markdown, mermaid] = [impactLines(report), impactMarkdown(report, [name]), impactMermaid(report)];
    for (const line of [...text, ...markdown, ...mermaid])
      expect(line.includes('\n') || line.includes('\u001b[2J')).toBe(false);
    expect(markdown.join('\n').replace(/(`+).*?(?<!`)\1(?!`)/g, '')).not.toMatch(/[<@[`]/);
    expect(mermaid[2]).toMatch(/^ {2}n0 --> n1\[\("[^"<`\]]*"\)\]:::deleted$/);
  });

  test('fits a comment and a diagram, with the data in them', async () => {
    const many = Array.from({ length: 1500 }, (_, index) => make('ConfigMap', `c${index}`, owned(DB)));
    const report = await ask('db/orders', [DB, ...many, make('Secret', 'precious', owned(many[1499]))]);
    for (const lines of [impactMarkdown(report, []), impactMermaid(report)]) {
      expect(lines.join('\n').length).toBeLessThan(60_000);
      expect(lines.join('\n')).toMatch(/precious[^]*more objects do not fit/);
    }
  });
});

describe('the command', () => {
  const folder = tempFolder();
  afterAll(() => folder.remove());
  const saved = join(folder.path, 'saved.json');
  const items = [SETTINGS, app('shop'), DB, make('Secret', 'password', tracked())];
  writeFileSync(saved, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  const secret = 'apiVersion: v1\nkind: Secret\nmetadata: {name: password}\n';

  test.each([
    ['app/shop', '', 0, /deletes 3 objects, 1 with data/],
    ['application/shop --sync-to - --fail-on data', secret, 0, /deletes 1 object, none with data/],
    ['application/shop --sync-to - --fail-on any', secret, 1, /Db shop\/orders {2}Deleted/],
    ['application/shop --sync-to -', '', 2, /<stdin>: it is empty: give the rendered manifests/],
    ['Db shop/orders -n elsewhere', '', 0, /^Deleting Db shop\/orders/],
    ['db/orders secret/password', '', 2, /name one object at a time/],
    ['db/orders --sync-to -', secret, 2, /--sync-to is for an Application/],
  ])('impact %s', async (args, stdin, code, printed) => {
    const result = await kinship(['impact', ...args.split(' '), '--from', saved], { stdin });
    expect(result.stdout + result.stderr).toMatch(printed);
    expect(result.code).toBe(code);
  });

  test.each([
    ['kustomization.yaml', 'kustomize build'],
    ['Chart.yaml', 'helm template'],
  ])('refuses a folder with a %s, whose files are not what Argo CD applies', async (file, command) => {
    const source = join(folder.path, `with-${file}`);
    mkdirSync(source);
    writeFileSync(join(source, file), 'resources: []\n');
    writeFileSync(join(source, 'secret.yaml'), secret);
    const result = await kinship(['impact', 'application/shop', '--sync-to', source, '--from', saved]);
    expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(command) });
  });
});
