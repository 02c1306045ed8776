import { expect, test } from '@jest/globals';
import { chmodSync, existsSync, lstatSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../src/model/errors.ts';
import { repositoryId } from '../../src/render/git/repository-url.ts';
import { app, appSpec, chart, settings, type Repository } from '../support/gitops.ts';
import { render, repository, summary } from './support.ts';

const FILES = { 'a/one.yaml': settings('one'), 'b/two.yaml': settings('two') };
const reading = (url: string, path = 'a', targetRevision = 'main') =>
  app(`${path}-${targetRevision}`, appSpec(url, { path, targetRevision }));
const both = ({ url }: Repository) => [reading(url, 'a'), reading(url, 'b')];

test.each(
  [
    [
      'https://github.com/shop/platform',
      'git@github.com:Shop/Platform.git',
      'ssh://git@ssh.github.com:443/shop/platform.git/',
      ' https://user:p@ss@www.github.com//shop/platform/ ',
      'git://github.com/shop/platform',
    ],
    [
      'https://shop@dev.azure.com/shop/My%20Team/_git/platform',
      'git@ssh.dev.azure.com:v3/shop/My%20Team/platform',
      'https://shop.visualstudio.com/DefaultCollection/My Team/_git/platform',
      'shop@vs-ssh.visualstudio.com:v3/shop/My%20Team/platform',
    ],
    ['https://git.example.com/scm/shop/platform.git', 'ssh://git@git.example.com:7999/shop/platform.git'],
    ['file:///srv/git/platform.git', '/srv/git/platform', '/srv/git/platform/.git'],
  ].map((urls) => [urls]),
)('these name one repository: %j', (urls) => {
  expect(new Set(urls.map(repositoryId)).size).toBe(1);
  expect(repositoryId(urls[0]!.replace('platform', 'platform2'))).not.toBe(repositoryId(urls[0]!));
});

test('committed, staged, unstaged, untracked and removed files are the change, and ignored ones are not', async () => {
  const made = repository({ ...FILES, '.gitignore': 'local.yaml\n', 'a/gone.yaml': settings('gone') });
  made.commit({ 'a/committed é.yaml': settings('committed') });
  made.write({ 'a/staged.yaml': settings('staged') });
  made.git('add', '.');
  made.write({
    'a/one.yaml': settings('edited'),
    'a/new.yaml': settings('new'),
    'a/gone.yaml': null,
    'a/local.yaml': settings('local'),
    'b/local.yaml': '',
  });
  const change = await render(made, both(made));
  expect(summary(change)).toEqual({ 'a-main': ['committed', 'new', 'edited', 'staged'] });
  expect(change).toMatchObject({
    base: 'main',
    notes: [],
    changedFiles: ['a/committed é.yaml', 'a/gone.yaml', 'a/new.yaml', 'a/one.yaml', 'a/staged.yaml'],
  });
});

test('only Applications that follow the base branch get the change', async () => {
  const made = repository(FILES);
  made.git('push', 'origin', 'main:staging');
  made.write({ 'a/one.yaml': settings('new') });
  const all = ['main', 'HEAD', 'refs/heads/main', 'staging', 'v1'].map((revision) => reading(made.url, 'a', revision));
  expect(Object.keys(summary(await render(made, all)))).toEqual(['a-main', 'a-HEAD', 'a-refs/heads/main']);
  expect(Object.keys(summary(await render(made, all, { base: 'origin/staging' })))).toEqual(['a-staging']);
  await expect(render(made, all, { base: 'mian' })).rejects.toThrow('no branch mian');
});

test('without the base branch in the clone, everything is rendered', async () => {
  const made = repository(FILES);
  made.git('update-ref', '-d', 'refs/remotes/origin/main');
  const change = await render(made, both(made));
  expect([summary(change), change.notes]).toEqual([
    { 'a-main': ['one'], 'b-main': ['two'] },
    [expect.stringContaining('every file counts')],
  ]);
});

test('what the base branch has gained since is not part of the change, and a note says so', async () => {
  const made = repository(FILES);
  made.commit({ 'b/three.yaml': settings('three') });
  made.merge();
  made.git('reset', '--hard', 'HEAD~');
  made.commit({ 'a/one.yaml': settings('new') });
  const change = await render(made, both(made));
  expect([summary(change), change.notes]).toEqual([
    { 'a-main': ['new'] },
    [expect.stringContaining('lacks 1 commit of origin/main')],
  ]);
});

test("in a fork's clone the remote that Argo CD reads counts, also under another host name", async () => {
  const made = repository(FILES);
  made.git('remote', 'rename', 'origin', 'upstream');
  made.git('remote', 'set-head', 'upstream', 'main');
  made.git('remote', 'set-url', 'upstream', 'git@work.invalid:shop/platform.git');
  made.git('remote', 'add', 'origin', 'https://me:hunter2@git.invalid/me/platform.git');
  made.write({ 'a/one.yaml': settings('new') });
  const change = await render(made, [reading('http://gitea.invalid:3000/shop/platform')]);
  expect([summary(change), change.notes]).toEqual([
    { 'a-main': ['new'] },
    [expect.stringContaining('taken to be the same')],
  ]);
  await expect(render(made, [reading('https://git.invalid/other/one')])).rejects.toThrow(
    /no Application .* reads https:\/\/git.invalid\/me/,
  );
});

test('a folder that is no clone, a sparse checkout and a missing Git are errors, and not empty answers', async () => {
  const made = repository(FILES);
  await expect(render({ clone: made.folder.path } as Repository, both(made))).rejects.toThrow(UsageError);
  await expect(render(made, both(made), { programs: { git: '/nowhere/git' } })).rejects.toThrow(
    'The program git is needed',
  );
  made.git('sparse-checkout', 'set', 'a');
  await expect(render(made, both(made))).rejects.toThrow('sparse');
});

test("the clone stays as it was, and Git's hooks, filters and monitor do not run", async () => {
  const made = repository({ ...FILES, ...chart('local', 'local'), '.gitattributes': '* filter=mark\n' });
  made.git('tag', 'v1');
  made.commit({
    'k/kustomization.yaml': { resources: ['../a/one.yaml'] },
    ...chart('c', 'c', { dependencies: [{ name: 'local', version: '1.0.0', repository: 'file://../local' }] }),
  });
  const [script, mark] = [join(made.clone, '.git/hooks/post-index-change'), join(made.folder.path, 'ran')];
  made.write({ '.git/hooks/post-index-change': `#!/bin/sh\n: > ${mark}\n` });
  chmodSync(script, 0o755);
  for (const key of ['core.fsmonitor', 'filter.mark.clean', 'filter.mark.smudge', 'diff.external'])
    made.git('config', key, script);
  made.git('config', 'filter.mark.required', 'true');
  utimesSync(join(made.clone, 'a/one.yaml'), 1, 1);
  const state = () =>
    readdirSync(made.clone, { recursive: true, encoding: 'utf8' }).map((path) => [
      path,
      lstatSync(join(made.clone, path)).mtimeMs,
    ]);
  const before = state();
  const sources = [{ path: 'k', kustomize: { namePrefix: 'x-' } }, { path: 'c' }, { path: 'b', targetRevision: 'v1' }];
  const change = await render(made, [app('shop', appSpec(made.url, sources))], {
    live: { settings: { 'kustomize.buildOptions': '--load-restrictor=LoadRestrictionsNone' } },
  });
  expect(summary(change)).toEqual({ shop: ['x-one', 'shop-local', 'shop-c', 'two'] });
  expect([state(), existsSync(mark)]).toEqual([before, false]);
});
