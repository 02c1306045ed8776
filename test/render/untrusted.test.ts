/** A pull request must not make Kinship read, fetch, run or print what it should not. */
import { afterAll, afterEach, expect, test } from '@jest/globals';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { wildcard } from '../../src/render/wildcard.ts';
import {
  app,
  appSpec,
  chart,
  Link,
  settings,
  startChartRepository,
  writeFiles,
  type Files,
} from '../support/gitops.ts';
import { program, tempFolder, type Fields } from '../support/index.ts';
import { render, renderFiles, repository, summary } from './support.ts';

const [server, outside, helm4] = [await startChartRepository(), tempFolder(), await program('helm')];
const [PRIVATE, MARK] = [join(outside.path, 'private.yaml'), join(outside.path, 'ran')];
const CLIMB = '../'.repeat(12) + PRIVATE.slice(1);
const URL = `${server.url}/private.yaml`;
writeFiles(outside.path, { 'private.yaml': settings('private'), ...chart('chart', 'private') });

function script(name: string, body: string): string {
  writeFiles(outside.path, { [name]: `#!${process.execPath}\n${body}` });
  chmodSync(join(outside.path, name), 0o755);
  return join(outside.path, name);
}
const marking = script('mark', `require('fs').writeFileSync(${JSON.stringify(MARK)}, '')`);
const live = {
  settings: {
    'kustomize.buildOptions':
      '--enable-alpha-plugins --enable-exec --enable-helm --load-restrictor LoadRestrictionsNone',
  },
};

afterEach(() => expect([server.requests.splice(0), existsSync(MARK)]).toEqual([[], false]));
afterAll(() => {
  server.stop();
  outside.remove();
});

const kustomization = (fields: Fields, more: Files = {}): Files => ({ 'a/kustomization.yaml': fields, ...more });
const builtIn = (fields: Fields) => ({
  apiVersion: 'builtin',
  kind: 'PatchTransformer',
  metadata: { name: 'a' },
  ...fields,
});
const exec = {
  apiVersion: 'example.com/v1',
  kind: 'Run',
  metadata: { name: 'a', annotations: { 'config.kubernetes.io/function': `exec: {path: ${marking}}` } },
};
const dependingOn = (repository: string) =>
  chart('a', 'a', { dependencies: [{ name: 'cache', version: '1.0.0', repository }] });
const A = chart('a', 'a');
const [LEAVES, REMOTE] = ['leads out of the repository', 'reads nothing outside the clone'];

test.each<[string, Files, Fields, string]>([
  ['a path with ..', A, { path: '../remote.git' }, LEAVES],
  ['an absolute link', { 'a/x.yaml': new Link(PRIVATE) }, {}, LEAVES],
  ['a relative link', { 'a/x.yaml': new Link(CLIMB) }, {}, LEAVES],
  ['a link through a link', { 'a/up': new Link('..'), 'a/x.yaml': new Link('up/../remote.git/config') }, {}, LEAVES],
  ['a loop of links', { 'a/x.yaml': new Link('x.yaml') }, {}, 'loop'],
  ['a linked folder', { a: new Link(outside.path) }, {}, LEAVES],
  ['a link in a chart', { ...A, 'a/files/x': new Link(PRIVATE) }, {}, LEAVES],
  ["Git's own files", A, { helm: { fileParameters: [{ name: 'a', path: '../.git/config' }] } }, 'does not exist'],
  ['a value file with ..', A, { helm: { valueFiles: [CLIMB] } }, LEAVES],
  ['a pattern with ..', A, { helm: { valueFiles: ['../../*/*'] } }, LEAVES],
  ['a value URL', A, { helm: { valueFiles: [URL] } }, REMOTE],
  [
    'a second file in a name',
    A,
    { helm: { fileParameters: [{ name: `a=${PRIVATE},b`, path: 'values.yaml' }] } },
    'not the name',
  ],
  ['a template as release name', A, { helm: { releaseName: '{{ env "HOME" }}' } }, 'is a template'],
  ['a flag as release name', A, { helm: { releaseName: `--post-renderer=${marking}` } }, 'release name is not valid'],
  ['a dependency outside', dependingOn(`file://${outside.path}/chart`), {}, REMOTE],
  ['a new chart repository', dependingOn(server.url), {}, 'no live Application and no chart on the base branch'],
  ['a remote base', kustomization({ resources: [`${server.url}/shop/base.git//a`] }), {}, REMOTE],
  ['a remote file in odd case', kustomization({ Reſources: [URL] }), {}, REMOTE],
  ['a remote component', kustomization({}), { kustomize: { components: [URL] } }, REMOTE],
  ["a patch of the Application's", kustomization({}), { kustomize: { patches: [{ path: PRIVATE }] } }, REMOTE],
  ['a resource with ..', kustomization({ resources: [CLIMB] }), {}, LEAVES],
  ['a generated file', kustomization({ secretGenerator: [{ name: 'a', files: [`a=${PRIVATE}`] }] }), {}, REMOTE],
  [
    "a transformer's file",
    kustomization({ transformers: ['t.yaml'] }, { 'a/t.yaml': builtIn({ path: URL }) }),
    {},
    REMOTE,
  ],
  [
    "an inline transformer's file",
    kustomization({ transformers: [JSON.stringify(builtIn({ path: URL }))] }),
    {},
    REMOTE,
  ],
  [
    'a patched transformer',
    kustomization({ transformers: ['t'] }, { 'a/t/kustomization.yaml': { patches: [] } }),
    {},
    'cannot check',
  ],
  ['an exec plugin', kustomization({ generators: ['g.yaml'] }, { 'a/g.yaml': exec }), {}, 'runs none'],
  [
    'an exec function called built in',
    kustomization({ generators: ['g.yaml'] }, { 'a/g.yaml': { ...exec, apiVersion: 'builtin' } }),
    {},
    'kustomize build failed',
  ],
  [
    "Helm's plugins",
    kustomization({ helmGlobals: { configHome: 'home' }, helmCharts: [{ name: 'a' }] }),
    {},
    'does not pass on',
  ],
  [
    'a post-renderer',
    kustomization({ helmCharts: [{ name: 'a', releaseName: `--post-renderer=${marking}` }] }),
    {},
    'does not pass on',
  ],
  [
    'a new repository for Kustomize',
    kustomization({ helmCharts: [{ name: 'cache', repo: server.url }] }),
    {},
    'no live Application',
  ],
  [
    'aliases that explode',
    {
      'a/x.yaml': `${settings('a')}a0: &a0 [x, x]\n${Array.from({ length: 40 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`).join('\n')}`,
    },
    {},
    'aliases',
  ],
  ['a field of the wrong type', A, { helm: { valueFiles: 'a' } }, 'source.helm.valueFiles'],
])('%s is refused', async (_name, files, source, reason) => {
  expect(await renderFiles(files, { path: 'a', ...source }, { live })).toEqual(expect.stringContaining(reason));
});

test("a schema's references are not followed, by Helm 3, Helm 4 or Kustomize", async () => {
  const files = {
    ...chart('a/charts/c', 'c'),
    'a/charts/c/values.schema.json': { $ref: URL },
    ...kustomization({ helmCharts: [{ name: 'c', releaseName: 'k' }] }),
  };
  const sources = [{ path: 'a' }, { path: 'a/charts/c' }];
  expect(await renderFiles(files, sources, { live })).toEqual(['k-c', 'shop-c']);
  expect(await renderFiles(files, sources, { live, programs: { helm: helm4 } })).toEqual(['k-c', 'shop-c']);
});

test("a comma in a value file's name names no second file", async () => {
  const name = `values.yaml,${PRIVATE}`;
  const files = { ...A, [`a/${name}`]: 'kind: own', 'a/templates/settings.yaml': settings('{{ .Values.kind }}') };
  expect(await renderFiles(files, { path: 'a', helm: { valueFiles: [name] } })).toEqual(['own']);
});

test('a chart repository that the base branch uses is asked, once for all Applications, unless downloads are off', async () => {
  const made = repository(dependingOn(server.url));
  made.write({ 'a/values.yaml': 'size: large' });
  const applications = ['one', 'two'].map((name) => app(name, appSpec(made.url, { path: 'a' })));
  expect(summary(await render(made, applications, { offline: true })).one).toContain('downloads are off');
  expect(summary(await render(made, applications))).toEqual({
    one: ['one-cache', 'one-a'],
    two: ['two-cache', 'two-a'],
  });
  expect(server.requests.splice(0)).toEqual(['/index.yaml', '/cache-1.0.0.tgz']);
});

test("a renderer gets nothing of the caller's environment, and a program in the clone is not run", async () => {
  const seen = join(outside.path, 'seen.json');
  script('bin/helm', `require('fs').writeFileSync(${JSON.stringify(seen)}, JSON.stringify(process.env))`);
  const made = repository();
  made.write({ ...A, 'bin/helm': readFileSync(marking) });
  chmodSync(join(made.clone, 'bin/helm'), 0o755);
  const { PATH } = process.env;
  process.env.PATH = ['bin', join(made.clone, 'bin'), join(outside.path, 'bin'), PATH].join(delimiter);
  await render(made, [app('shop', appSpec(made.url, { path: 'a' }))]).finally(() => (process.env.PATH = PATH));
  const env = JSON.parse(readFileSync(seen, 'utf8'));
  expect(Object.keys(env).sort()).toEqual(['HOME', 'KUBECONFIG', 'PATH', 'TMPDIR']);
  expect(Object.values<string>(env).filter((path) => !path.includes('kinship-render-') || existsSync(path))).toEqual(
    [],
  );
});

test('a renderer that is missing, never ends or never stops printing gives no answer', async () => {
  const using = (helm: string, seconds?: number) => renderFiles(A, { path: 'a' }, { programs: { helm }, seconds });
  expect(await using('/nowhere/helm')).toBe('The program helm is needed, but it is not at /nowhere/helm.');
  expect(await using(script('loud', 'process.stdout.write(Buffer.alloc(65 * 2 ** 20, 32))'))).toContain(
    'more than the limit of 64 MiB',
  );
  expect(await using(script('slow', 'setInterval(() => {}, 1000)'), 3)).toBe('helm did not end within 3 s.');
});

const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  password: ';
test.each<[Files, string]>([
  [{ 'a/x.yaml': `${SECRET}"hunter2\n` }, 'of a/x.yaml is not valid'],
  [{ ...A, 'a/templates/x.yaml': '{{ fail "hunter2" }}' }, 'failed at a/templates/x.yaml:1: the chart stops'],
  [{ ...A, 'a/templates/x.yaml': `${SECRET}*hunter2` }, 'failed at a/templates/x.yaml: some YAML is not valid'],
  [kustomization({ secretGenerator: [{ name: 'a', literals: ['hunter2'] }] }), 'kustomize build failed'],
  [kustomization({ resources: ['https://me:hunter2@git.invalid/a?token=hunter2'] }), 'https://git.invalid/a,'],
])('an error gives the place and no value (%#)', async (files, reason) => {
  const said = await renderFiles(files, { path: 'a' });
  expect(said).toContain(reason);
  expect(said).not.toContain('hunter2');
});

test("the result has none of a Secret's values", async () => {
  const made = repository();
  made.write({ 'a/x.yaml': `${SECRET}hunter2\n` });
  const change = await render(made, [app('shop', appSpec(made.url, { path: 'a' }))]);
  expect(summary(change)).toEqual({ shop: ['a'] });
  expect(JSON.stringify(change)).not.toContain('hunter2');
});

test('a pattern on which a backtracking matcher never ends is matched', () => {
  expect(wildcard(`${'*a'.repeat(40)}b`, 'directory')('a'.repeat(200))).toBe(false);
});
