import { expect, test } from '@jest/globals';
import { join } from 'node:path';
import type { Progress } from '../../src/render/result.ts';
import { manifestsInFolder } from '../../src/render/sources/directory.ts';
import { app, appSet, appSpec, chart, HERE, Link, settings, type Files } from '../support/gitops.ts';
import { configMap, secret, type Fields, type Obj } from '../support/index.ts';
import { render, renderFiles, repository, summary } from './support.ts';

const ELSEWHERE = 'https://git.invalid/other/repository';
const managing = (parent: Obj, ...children: Obj[]): Obj => ({
  ...parent,
  status: { resources: children.map(({ kind, metadata: { name, namespace } }) => ({ kind, name, namespace })) },
});
const generatedBy = (name: string) => ({ ownerReferences: [{ kind: 'ApplicationSet', name }] });
const teams = (repoURL: string, more: Fields = {}) =>
  appSet('teams', {
    generators: [{ git: { repoURL, revision: 'main', directories: [{ path: 'teams/*' }] } }],
    template: { metadata: { name: '{{path.basename}}' }, spec: appSpec(repoURL, { path: '{{path}}' }) },
    ...more,
  });

test('a change reaches the Applications that read its files, and those that may', async () => {
  const made = repository({
    'base/kustomization.yaml': { resources: ['a.yaml'], configMapGenerator: [{ name: 'env', envs: ['.env'] }] },
    'base/a.yaml': settings('a'),
    'base/.env': 'A=1',
    'overlay/kustomization.yaml': { resources: ['../alias'] },
    alias: new Link('base'),
    'remote/kustomization.yaml': { resources: [ELSEWHERE] },
    'plain/a.yaml': new Link('../base/a.yaml'),
    'jsonnet/main.jsonnet': '{}',
    ...chart('chart', 'chart', { dependencies: [{ name: 'local', version: '1.0.0', repository: 'file://../local' }] }),
    ...chart('local', 'local'),
    'values/a.yaml': 'a: 1',
  });
  const reading = (name: string, source: Fields | Fields[], meta?: Fields) =>
    app(name, appSpec(made.url, source), meta);
  const applications = [
    ...['overlay', 'remote', 'plain', 'jsonnet'].map((path) => reading(path, { path })),
    reading('helm', {
      path: 'chart',
      helm: { valueFiles: ['../values/optional.yaml'], ignoreMissingValueFiles: true },
    }),
    reading('ref', [
      { repoURL: 'https://charts.invalid', chart: 'a', helm: { valueFiles: ['$git/values/a.yaml'] } },
      { ref: 'git' },
    ]),
    reading(
      'plugin',
      { path: 'plain', plugin: {} },
      { annotations: { 'argocd.argoproj.io/manifest-generate-paths': '.;/values/*.yaml' } },
    ),
    { ...reading('discovered', { path: 'plain' }), status: { sourceType: 'Plugin' } },
    reading('foreign', { repoURL: ELSEWHERE, path: 'plain' }),
  ];
  const reached = async (files: Files) => {
    made.write(files);
    const names = Object.keys(summary(await render(made, applications, { offline: true })));
    made.git('reset', '--hard');
    made.git('clean', '-fd');
    expect(names).toEqual(expect.arrayContaining(['jsonnet', 'discovered']));
    return names.filter((name) => name !== 'jsonnet' && name !== 'discovered');
  };
  expect(summary(await render(made, applications))).toEqual({});
  expect(await reached({ 'README.md': 'a' })).toEqual([]);
  expect(await reached({ 'base/a.yaml': settings('b') })).toEqual(['overlay', 'plain']);
  expect(await reached({ 'base/.env': null })).toEqual(['overlay']);
  expect(await reached({ alias: new Link('plain') })).toEqual(['overlay']);
  expect(await reached({ 'overlay/.argocd-source.yaml': '{}', 'remote/kustomization.yaml': {} })).toEqual([
    'overlay',
    'remote',
  ]);
  expect(await reached({ 'local/values.yaml': 'a: 1' })).toEqual(['helm']);
  expect(await reached({ 'values/optional.yaml': 'a: 1' })).toEqual(['helm', 'plugin']);
  expect(await reached({ 'values/a.yaml': 'a: 2' })).toEqual(['ref', 'plugin']);
});

test('what cannot be rendered says why, and manifests from elsewhere take its place', async () => {
  const files = { 'a/a.yaml': settings('a') };
  expect(await renderFiles({ 'a/a.jsonnet': '{}' }, { path: 'a' })).toContain('a/a.jsonnet is Jsonnet');
  expect(await renderFiles(files, [{ path: 'a' }, { repoURL: ELSEWHERE, path: 'b' }])).toContain(
    `It reads ${ELSEWHERE}`,
  );
  expect(await renderFiles(files, [{ path: 'a' }, { path: 'a', targetRevision: 'v9' }])).toContain('revision v9');
  expect(await renderFiles({ 'a/a.yaml': `${settings('a')}---\nb: 1` }, { path: 'a' })).toContain('has no kind');
  expect(await renderFiles(files, { path: 'a', plugin: {} })).toContain('plugin');
  expect(
    await renderFiles(files, { path: 'a', plugin: {} }, { manifests: { 'argocd/shop': [configMap('given', 'shop')] } }),
  ).toEqual(['given']);
});

test('a submodule is not taken for an empty folder', async () => {
  const made = repository({ 'a/a.yaml': settings('a') });
  made.git('update-index', '--add', '--cacheinfo', `160000,${made.git('rev-parse', 'HEAD')},a/vendor`);
  made.git('checkout-index', '--all', '--force');
  const change = await render(made, [app('shop', appSpec(made.url, { path: 'a', directory: { recurse: true } }))]);
  expect(summary(change).shop).toContain('a/vendor is a Git submodule');
});

test('a folder on the disk is read by the same rules', () => {
  const { clone } = repository({ 'a/a.yaml': settings('a'), 'a/b/b.yaml': settings('b'), 'a/b/c.yaml': settings('c') });
  const names = (options?: Fields) => manifestsInFolder(join(clone, 'a'), options).map(({ metadata }) => metadata.name);
  expect([names(), names({ recurse: true, exclude: '*c.yaml' })]).toEqual([['a'], ['a', 'b']]);
});

test('a renamed folder drops one generated Application and adds another', async () => {
  const made = repository({ 'teams/beta/a.yaml': settings('wiki'), 'teams/delta/a.yaml': settings('other') });
  const live = ['beta', 'delta'].map((name) =>
    app(name, appSpec(made.url, { path: `teams/${name}` }), generatedBy('teams')),
  );
  made.git('mv', 'teams/beta', 'teams/gamma');
  const progress: Progress[] = [];
  const change = await render(made, [teams(made.url), ...live], { onProgress: (one) => progress.push(one) });
  expect(summary(change)).toEqual({
    teams: ['delta', 'gamma'],
    beta: 'teams/beta does not exist in the repository.',
    gamma: ['wiki'],
  });
  const set = { kind: 'ApplicationSet', key: 'argocd/teams' };
  expect(change.applications).toMatchObject([
    { key: 'argocd/beta', droppedBy: set },
    { key: 'argocd/gamma', live: undefined, parent: set },
  ]);
  expect(change.applicationSets).toMatchObject([{ policy: 'sync', generation: { dropped: ['argocd/beta'] } }]);
  expect(progress.at(-1)).toMatchObject({ done: 3, total: 3 });
});

test('nested Applications are rendered with their new spec, at every depth', async () => {
  const child = (url: string, releaseName: string) =>
    app('child', appSpec(url, { path: 'chart', helm: { releaseName } }));
  const made = repository({ ...chart('chart', 'c'), 'teams/beta/a.yaml': settings('wiki'), 'root/a.txt': '' });
  const { url } = made;
  const inArgo = { destination: { server: HERE, namespace: 'argocd' } };
  const middle = (path: string) => app('middle', appSpec(url, { path }, inArgo));
  const [gone, same] = ['gone', 'same'].map((name) => app(name, appSpec(ELSEWHERE, { path: name })));
  const pruning = app('pruning', appSpec(ELSEWHERE, { path: 'a' }));
  made.write({
    'root/middle.json': middle('new'),
    'root/same.json': { ...same, spec: appSpec(ELSEWHERE, { path: 'same', helm: {}, directory: { recurse: false } }) },
    'root/pruning.json': { ...pruning, spec: { ...pruning.spec, syncPolicy: { automated: {} } } },
    'new/child.json': { ...child(url, 'new'), metadata: { name: 'child' } },
    'new/teams.json': teams(url),
  });
  const root = managing(app('root', appSpec(url, { path: 'root' })), middle('old'), gone!, same!);
  const change = await render(made, [root, middle('old'), child(url, 'old'), gone!, same!, pruning]);
  expect(summary(change)).toEqual({
    root: ['middle', 'pruning', 'same'],
    middle: ['child', 'teams'],
    child: ['new-c'],
    gone: 'Unchanged',
    pruning: 'Unchanged',
    teams: ['beta'],
    beta: ['wiki'],
  });
  expect(change.applications.filter(({ droppedBy }) => droppedBy)).toMatchObject([
    { key: 'argocd/gone', droppedBy: { key: 'argocd/root' } },
  ]);
});

test('a field that someone set on a nested Application stays, and one that Git drops goes', async () => {
  const made = repository({
    ...chart('chart', 'c'),
    'chart/templates/settings.yaml': settings('{{ .Release.Name }}-{{ .Values.size }}'),
  });
  const child = (helm: Fields, meta?: Fields) => app('child', appSpec(made.url, { path: 'chart', helm }), meta);
  const annotations = {
    'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(child({ releaseName: 'old' })),
  };
  made.write({ 'root/child.json': child({ skipCrds: true }) });
  const live = child({ releaseName: 'old', parameters: [{ name: 'size', value: 'large' }] }, { annotations });
  expect(summary(await render(made, [app('root', appSpec(made.url, { path: 'root' })), live])).child).toEqual([
    'child-large',
  ]);
  // A server-side apply leaves the annotation as it was, so that does not show who set the parameter.
  const syncPolicy = { syncOptions: ['ServerSideApply=true'] };
  const serverSide = app('root', appSpec(made.url, { path: 'root' }, { syncPolicy }));
  expect(summary(await render(made, [serverSide, live])).child).toEqual(['child-small']);
});

test("a set's policy and ignored differences decide whether its Applications get a new spec", async () => {
  const made = repository({ 'teams/beta/a.yaml': settings('new'), 'old/a.yaml': settings('old') });
  made.write({ 'teams/gamma/a.yaml': settings('gamma') });
  const beta = async (more: Fields, live = {}) =>
    summary(
      await render(
        made,
        [teams(made.url, more), app('beta', appSpec(made.url, { path: 'old' }), generatedBy('teams'))],
        { live },
      ),
    ).beta;
  const createOnly = { syncPolicy: { applicationsSync: 'create-only' } };
  expect(await beta({})).toEqual(['new']);
  expect(await beta(createOnly)).toBeUndefined();
  expect(await beta(createOnly, { applicationSetController: { policy: 'sync' } })).toEqual(['new']);
  expect(await beta({ ignoreApplicationDifferences: [{ jsonPointers: ['/spec/source/path'] }] })).toBeUndefined();
  expect(await beta({ ignoreApplicationDifferences: [{ jqPathExpressions: ['.spec.source | .path'] }] })).toContain(
    'jq',
  );
});

test('a set that cannot be generated says why and drops nothing, but only if the change reaches it', async () => {
  const made = repository({ 'teams/beta/a.yaml': settings('a') });
  const [git] = teams(made.url).spec.generators;
  const matrix = (second: Fields) => ({ generators: [{ matrix: { generators: [git, second] } }] });
  const named = (name: string) => ({ goTemplate: true, template: { metadata: { name }, spec: {} } });
  const answer = async (more: Fields) =>
    summary(await render(made, [teams(made.url, more)], { live: { clusters: undefined } })).teams;
  made.write({ 'teams/beta/a.yaml': settings('b') });
  expect(await answer(matrix({ pullRequest: {} }))).toBeUndefined();
  made.write({ 'teams/gamma/a.yaml': settings('b') });
  expect(await answer(matrix({ pullRequest: {} }))).toContain('pullRequest generator asks a service');
  expect(await answer(matrix({ clusters: {} }))).toContain('cluster Secrets are not known');
  expect(await answer(matrix({ list: { elements: [{ path: 'a' }] } }))).toContain('different values');
  expect(await answer(matrix({ list: { elements: Array(6000).fill({ a: 'b' }) } }))).toContain('more than the limit');
  expect(await answer(named('same'))).toContain('two Applications with the name same');
  expect(await answer(named('{{ .absent }}'))).toContain('not set');
  expect(await answer(named('{{ env "HOME" }}'))).toBe(
    'Helm could not fill its Go templates. helm template failed: a template calls a function that Helm does not have.',
  );
});

test('a cluster Secret in Git that loses a label drops the Applications for that cluster', async () => {
  const made = repository();
  const labels = { 'argocd.argoproj.io/secret-type': 'cluster' };
  made.write({
    'root/a.json': secret(
      'edge',
      'argocd',
      { labels },
      { stringData: { name: 'edge', server: 'https://edge.invalid' } },
    ),
  });
  const set = teams(made.url, { generators: [{ clusters: { selector: { matchLabels: { db: 'yes' } } } }] });
  const objects = [
    app('root', appSpec(made.url, { path: 'root' })),
    set,
    app('db', appSpec(ELSEWHERE, { path: 'db' }), generatedBy('teams')),
  ];
  const clusters = [{ secretName: 'edge', name: 'edge', server: 'https://edge.invalid', labels: { db: 'yes' } }];
  expect((await render(made, objects, { live: { clusters } })).applicationSets).toMatchObject([
    { generation: { dropped: ['argocd/db'] } },
  ]);
  const byGateway = {
    ...app('root', appSpec(made.url, { path: 'root' }, { destination: { server: 'https://hub.invalid' } })),
    status: { resources: [{ kind: 'Secret', namespace: 'argocd', name: 'edge' }] },
  };
  expect((await render(made, [byGateway, ...objects.slice(1)], { live: { clusters } })).applicationSets).toMatchObject([
    { generation: { dropped: ['argocd/db'] } },
  ]);
});

test('a root that manages itself settles, and parents that disagree or never end are unknown', async () => {
  const made = repository({ 'next/a.yaml': settings('a') });
  const at = (name: string, path: string) => app(name, appSpec(made.url, { path }));
  made.write({
    'root/root.json': at('root', 'next'),
    'one/child.json': at('child', 'next'),
    'two/child.json': at('child', 'root'),
    'ping/a.json': at('loop', 'pong'),
    'pong/a.json': at('loop', 'ping'),
  });
  expect(
    summary(await render(made, [at('root', 'root'), at('one', 'one'), at('two', 'two'), at('loop', 'ping')])),
  ).toEqual({
    root: ['a'],
    one: ['child'],
    two: ['child'],
    child: 'Application argocd/one and Application argocd/two give it different specs.',
    loop: expect.stringContaining('keep changing'),
  });
});

test("a Secret that leaves Argo CD's namespace may be a cluster's, if those are not known", async () => {
  const made = repository();
  made.write({ 'root/a.yaml': settings('a') });
  const root = managing(app('root', appSpec(made.url, { path: 'root' })), secret('edge', 'argocd'));
  const objects = [root, teams(made.url, { generators: [{ clusters: {} }] })];
  expect(summary(await render(made, objects)).teams).toBeUndefined();
  expect(summary(await render(made, objects, { live: { clusters: undefined } })).teams).toContain('not known');
});

test('the empty fields that the controller writes into a set are no change to it', async () => {
  const made = repository();
  const set = (more: Fields) => teams(made.url, { generators: [{ pullRequest: { github: { repo: 'a' }, ...more } }] });
  made.write({ 'root/set.json': set({}) });
  const live = set({ template: { metadata: {}, spec: { destination: {}, project: '' } } });
  expect(summary(await render(made, [app('root', appSpec(made.url, { path: 'root' })), live]))).toEqual({
    root: ['teams'],
  });
});

test('a chart that holds its dependency may name any place as its origin', async () => {
  const dependencies = [{ name: 'common', version: '1.0.0', repository: 'file://../../../common' }];
  const files = { ...chart('a', 'a', { dependencies }), ...chart('a/charts/common', 'common') };
  expect(await renderFiles(files, { path: 'a' })).toEqual(['shop-common', 'shop-a']);
});

test('a new option that Kinship does not use is a change to the source all the same', async () => {
  const made = repository({ 'a/main.jsonnet': '{}' });
  const meta = { annotations: { 'argocd.argoproj.io/manifest-generate-paths': '.' } };
  const child = (value: string) =>
    app('child', appSpec(made.url, { path: 'a', directory: { jsonnet: { tlas: [{ name: 'disk', value }] } } }), meta);
  made.write({ 'root/child.json': child('new') });
  expect(summary(await render(made, [app('root', appSpec(made.url, { path: 'root' })), child('old')])).child).toContain(
    'Jsonnet',
  );
});
