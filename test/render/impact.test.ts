/** `kinship impact --repo` on saved objects. render.argocd.test.ts compares it with what Argo CD does. */
import { describe, expect, test } from '@jest/globals';
import { join } from 'node:path';
import { appSet, appSpec, HERE, writeFiles } from '../support/gitops.ts';
import { configMap, HOOK, kinship, obj, pvc, secret, type Fields } from '../support/index.ts';
import { AUTOMATED, MANUAL, platform } from './platform.ts';

const disk = (name: string, meta?: Fields) => pvc(name, '', meta);

test('one answer covers several Applications, in every format, and a deletion can be accepted', async () => {
  const { ask, run } = platform({
    shop: { disks: ['orders', 'a'] },
    blog: { disks: ['posts', 'b'], spec: MANUAL },
    wiki: { disks: ['pages'] },
  });
  expect(await ask({ 'README.md': 'Hello.' })).toEqual({ code: 0 });
  expect((await run('-o', 'mermaid')).stdout).toContain('deletes nothing');
  const change = { 'shop/orders.json': null, 'blog/posts.json': null };
  expect(await ask(change)).toEqual({ code: 1, orders: 'Deleted', posts: 'Deleted waitsForSync' });
  expect((await run()).stdout).toMatch(
    /^Merging into main deletes 2 objects, 2 with data. 1 deletion waits for a manual sync. It reaches 2 Applications./,
  );
  for (const format of ['text', 'yaml', 'markdown', 'mermaid'])
    expect((await run('-o', format)).stdout).toMatch(/orders[^]*posts/);
  expect((await ask({}, '--accept', 'pvc/orders')).code).toBe(1);
  expect((await ask({}, '--accept', 'pvc/orders', '--accept', 'pvc/shop/posts')).code).toBe(0);
});

test('what was waiting to be pruned is marked, and counts where any commit prunes it', async () => {
  const { ask } = platform({
    shop: { disks: ['orders', 'a'], stale: ['old'], spec: MANUAL },
    blog: { disks: ['b'], stale: ['copied'] },
    wiki: { disks: ['c'], stale: ['unreached'], spec: MANUAL },
  });
  expect(await ask({ 'shop/orders.json': null })).toEqual({
    code: 1,
    orders: 'Deleted waitsForSync',
    old: 'Deleted waitsForSync alreadyPending',
    copied: 'Deleted alreadyPending',
  });
});

test.each([
  [{ prune: true }, 'Deleted waitsForSync'],
  [{ prune: true, allowEmpty: true }, 'Deleted'],
])('with %j, pruning all that an Application has is %s', async (automated, orders) => {
  const { ask } = platform({ shop: { disks: ['orders'], spec: { syncPolicy: { automated } } } });
  expect(await ask({ 'shop/orders.json': null, 'shop/README.md': '' })).toEqual({ code: 1, orders });
});

describe('an object that moves to another Application', () => {
  test.each([
    ['both sync automatically', AUTOMATED, AUTOMATED, undefined, 'Unknown'],
    ['only the old one does', AUTOMATED, MANUAL, undefined, 'Deleted recreated'],
    ['only the new one does', MANUAL, AUTOMATED, undefined, 'Unknown waitsForSync'],
    ['it becomes a hook', AUTOMATED, AUTOMATED, { [HOOK]: 'PostDelete' }, 'Deleted'],
  ])('when %s', async (_name, from, to, annotations, orders) => {
    const { ask } = platform({ shop: { disks: ['orders', 'a'], spec: from }, blog: { disks: ['b'], spec: to } });
    const change = { 'shop/orders.json': null, 'blog/orders.json': disk('orders', { annotations }) };
    expect(await ask(change)).toEqual({ code: 1, orders });
  });

  test('is kept by a guard that is already live', async () => {
    const guarded = pvc('orders', 'shop', { annotations: { 'argocd.argoproj.io/sync-options': 'Prune=false' } });
    const { ask } = platform({ shop: { disks: ['a'], objects: [guarded] }, blog: { disks: ['b'] } });
    expect(await ask({ 'shop/orders.json': null, 'blog/orders.json': guarded })).toEqual({ code: 0, orders: 'Kept' });
  });
});

describe('a nested Application', () => {
  const nested = (root = AUTOMATED as Fields, shop = {}) =>
    platform({
      root: { disks: ['a'], spec: root },
      shop: { parent: 'root', disks: ['orders', 'b'], ...shop },
    });

  test.each([
    [AUTOMATED, 'Deleted'],
    [MANUAL, 'Deleted waitsForSync'],
  ])('loses what it had in its old namespace, as its parent has %j', async (root, orders) => {
    const { ask, manifest, repository } = nested(root);
    repository.commit({ 'shop/orders.json': disk('orders') });
    repository.merge();
    const spec = { ...AUTOMATED, destination: { server: HERE, namespace: 'other' } };
    expect(await ask({ 'root/shop.json': manifest('shop', { spec }) })).toEqual({ code: 1, orders });
  });

  test('that is sent to a cluster that was not read is unknown there, and prunes nothing here', async () => {
    const { ask, manifest } = nested();
    const spec = { ...AUTOMATED, destination: { name: 'far', namespace: 'other' } };
    expect(await ask({ 'root/shop.json': manifest('shop', { spec }) })).toEqual({ code: 1, '*': 'Unknown' });
  });

  test('is not protected by a Prune=false that comes with the change', async () => {
    const { ask, manifest } = nested();
    const spec = { syncPolicy: { ...AUTOMATED.syncPolicy, syncOptions: ['Prune=false'] } };
    const change = { 'root/shop.json': manifest('shop', { spec }), 'shop/orders.json': null };
    expect(await ask(change)).toEqual({ code: 1, orders: 'Deleted' });
  });

  test('may sync the new files with its old spec', async () => {
    const { ask, manifest } = nested();
    const recursive = manifest('shop', { source: { directory: { recurse: true } } });
    const change = { 'root/shop.json': recursive, 'shop/orders.json': null, 'shop/disks/orders.json': disk('orders') };
    expect(await ask(change)).toEqual({ code: 1, orders: 'Unknown' });
  });

  test('that stays while its folder goes cannot be rendered', async () => {
    expect(await nested().ask({ shop: null })).toEqual({ code: 1, '*': 'Unknown' });
  });

  test('loses nothing when its folder is renamed', async () => {
    const { ask, manifest } = nested();
    const moved = { shop: null, 'store/orders.json': disk('orders'), 'store/b.json': disk('b') };
    expect(await ask({ ...moved, 'root/shop.json': manifest('shop', { source: { path: 'store' } }) })).toEqual({
      code: 0,
    });
  });

  test('prunes what was waiting once it is given automatic pruning', async () => {
    const { ask, manifest } = nested(AUTOMATED, { spec: MANUAL, stale: ['old'] });
    const change = { 'root/shop.json': manifest('shop', { spec: AUTOMATED }) };
    expect(await ask(change)).toEqual({ code: 1, old: 'Deleted alreadyPending' });
  });

  test('that is removed with its folder is deleted, and needs no rendering', async () => {
    const change = { 'root/shop.json': null, shop: null };
    expect(await nested().ask(change)).toEqual({ code: 1, shop: 'Deleted', orders: 'Deleted', b: 'Deleted' });
    expect((await nested().ask(change, '--accept', 'application/shop')).code).toBe(0);
  });

  test('that is removed without its objects may prune them first, if it cannot be rendered', async () => {
    const { ask } = nested(AUTOMATED, { source: { plugin: { name: 'cue' } }, meta: { finalizers: [] } });
    expect(await ask({ 'root/shop.json': null, 'shop/orders.json': null })).toMatchObject({ code: 1, '*': 'Unknown' });
  });

  test('that is new prunes the objects that have its name', async () => {
    const left = pvc('left', 'shop', { labels: { 'app.kubernetes.io/instance': 'blog' } });
    const { ask, manifest } = platform({ root: { disks: ['a'] } }, [left]);
    const change = { 'root/blog.json': manifest('blog'), 'blog/posts.json': disk('posts') };
    expect(await ask(change)).toEqual({ code: 1, left: 'Deleted' });
    expect(await ask({ 'blog/left.json': disk('left') })).toEqual({ code: 0 });
  });
});

describe('an ApplicationSet', () => {
  const controller = (...args: string[]) =>
    obj(
      'apps/v1',
      'Deployment',
      'argocd-applicationset-controller',
      'argocd',
      {},
      { spec: { template: { spec: { containers: [{ args }] } } } },
    );
  const setOver = (repoURL: string, path: string, more: Fields = {}) =>
    appSet('teams', {
      generators: [{ git: { repoURL, revision: 'main', directories: [{ path }] } }],
      template: { metadata: { name: '{{path.basename}}' }, spec: appSpec(repoURL, { path: '{{path}}' }, AUTOMATED) },
      ...more,
    });
  const owner = {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ApplicationSet',
    name: 'teams',
    uid: 'ApplicationSet-teams',
  };
  const beta = { disks: ['wiki'], source: { path: 'teams/beta' }, meta: { ownerReferences: [owner] } };
  const teams = (more?: Fields, extra = [controller()]) =>
    platform((url) => ({ root: { objects: [setOver(url, 'teams/*', more)] }, beta }), extra);
  const renamed = { 'teams/beta': null, 'teams/gamma/wiki.json': disk('wiki') };
  const lost = { code: 1, beta: 'Deleted', wiki: 'Deleted recreated' };

  test('deletes an Application by its own policy only if the controller allows that', async () => {
    const sparing = { syncPolicy: { applicationsSync: 'create-update' } };
    const parameters = configMap(
      'argocd-cmd-params-cm',
      'argocd',
      {},
      { data: { 'applicationsetcontroller.policy': 'sync' } },
    );
    expect(await teams().ask(renamed)).toEqual(lost);
    expect(await teams(sparing, [controller('--policy', 'sync')]).ask(renamed)).toEqual(lost);
    expect(await teams(sparing, [controller(), parameters]).ask(renamed)).toEqual(lost);
    expect(await teams(sparing).ask(renamed)).toEqual({ code: 0, beta: 'Kept' });
    expect(await teams(sparing, []).ask(renamed)).toEqual({ code: 1, beta: 'Unknown', wiki: 'Unknown' });
  });

  test('may see the new folders before it gets its new generator', async () => {
    const { ask, repository } = teams();
    const change = { teams: null, 'groups/beta/wiki.json': disk('wiki') };
    expect(await ask({ ...change, 'root/teams.json': setOver(repository.url, 'groups/*') })).toEqual({
      code: 1,
      beta: 'Unknown',
      wiki: 'Unknown',
    });
  });

  test('that was not saved is unknown', async () => {
    expect(await platform({ beta }).ask({ 'README.md': '' })).toMatchObject({ code: 1, '*': 'Unknown' });
  });

  test('that asks a service is unknown until its Applications are supplied', async () => {
    const { ask, run, repository, manifest } = teams();
    const asking = setOver(repository.url, '', { generators: [{ plugin: { configMapRef: { name: 'x' } } }] });
    expect(await ask({ 'root/teams.json': asking })).toEqual({ code: 1, '*': 'Unknown' });
    expect((await run()).stdout).toContain('--manifests applicationset/argocd/teams=PATH');
    writeFiles(repository.folder.path, {
      'same.json': manifest('beta'),
      'none.json': { apiVersion: 'v1', kind: 'List', items: [] },
    });
    const supply = (file: string) =>
      ask({}, '--manifests', `applicationset/teams=${join(repository.folder.path, file)}`);
    expect(await supply('same.json')).toEqual({ code: 0 });
    expect(await supply('none.json')).toEqual({ code: 1, beta: 'Deleted', wiki: 'Deleted' });
  });

  test("cannot print a cluster's credentials", async () => {
    const key = 'kubectl.kubernetes.io/last-applied-configuration';
    const meta = { labels: { 'argocd.argoproj.io/secret-type': 'cluster' }, annotations: { [key]: 'hunter2' } };
    const cluster = secret('here', 'argocd', meta, {
      data: undefined,
      stringData: { name: 'here', server: HERE, config: 'hunter2' },
    });
    const { run, repository } = teams({}, [cluster]);
    const template = {
      metadata: { name: '{{name}}' },
      spec: appSpec(repository.url, { path: `{{metadata.annotations.${key}}}` }),
    };
    repository.write({ 'root/teams.json': appSet('teams', { generators: [{ clusters: {} }], template }) });
    const { stdout, stderr } = await run();
    expect(stdout).toContain('Application argocd/here');
    expect(stdout + stderr).not.toContain('hunter2');
  });
});

test('what cannot be rendered is unknown until its manifests are supplied', async () => {
  const { ask, run, repository } = platform({ shop: { disks: ['orders', 'a'], source: { plugin: { name: 'cue' } } } });
  expect(await ask({ 'shop/main.cue': '' })).toEqual({ code: 1, '*': 'Unknown' });
  const { stdout } = await run();
  expect(stdout).toContain('--manifests application/argocd/shop=PATH');
  expect(stdout).toContain('It reaches 1 Application. 1 of them could not be rendered.');
  expect(stdout).not.toContain('deletes nothing');
  writeFiles(repository.folder.path, { 'out/a.json': disk('a') });
  const out = join(repository.folder.path, 'out');
  expect(await ask({}, '--manifests', `shop=${out}`)).toEqual({ code: 1, orders: 'Deleted' });
  expect(await run('--manifests', `shpo=${out}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('argocd/shpo'),
  });
});

test('a profile says what an operator deletes in the change', async () => {
  const db = obj('example.com/v1', 'Db', 'orders', 'shop');
  const { ask, repository } = platform({ shop: { disks: ['a'], objects: [db] } }, [
    pvc('data', 'shop', { labels: { db: 'orders' } }),
  ]);
  const rules = [{ name: 'disks', children: { kinds: ['PersistentVolumeClaim'] }, match: [{ label: { key: 'db' } }] }];
  const spec = { parent: { kinds: ['Db.example.com'] }, rules };
  writeFiles(repository.folder.path, {
    'profile.json': obj('kinship.dev/v1alpha1', 'DeletionProfile', 'db', undefined, {}, { spec }),
  });
  const answer = await ask({ 'shop/orders.json': null }, '--profile', join(repository.folder.path, 'profile.json'));
  expect(answer).toEqual({ code: 1, orders: 'Deleted', data: 'Deleted' });
});

test.each([
  [[], 'name an object'],
  [['--repo', '.', 'application/shop'], 'leave out'],
  [['--repo', '.', '--sync-to', 'x'], 'cannot be used with'],
  [['application/shop', '--base', 'main'], '--base needs --repo'],
  [['--repo', '.', '--from', '-', '--manifests', 'shop=-'], 'standard input'],
])('impact %j is bad usage', async (args, message) => {
  expect(await kinship(['impact', ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
