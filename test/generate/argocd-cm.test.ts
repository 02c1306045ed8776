/** What the command prints and refuses. test/health/checks.argocd.test.ts runs the Lua. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { generateArgoCdCm } from '../../src/generate/argocd-cm/argocd-cm.ts';
import { Catalog } from '../../src/model/catalog.ts';
import { defineKind } from '../../src/model/kind.ts';
import { compilePolicy } from '../../src/policy/compile.ts';
import { kinship, parseObjects, policy, rule, tempFolder, type Fields, type Obj } from '../support/index.ts';

const folder = tempFolder();
afterAll(() => folder.remove());

const HEALTH = 'resource.customizations.health.';
const POLICY_KEY = `${HEALTH}kinship.dev_LinkagePolicy`;
const healthRule = (health: Fields, more?: Fields) => rule('Pod', { owner: {} }, { link: 'None', health, ...more });
const rollsUp = (parent: string | Fields, name = 'p', more?: Fields) =>
  policy(name, parent, [healthRule({ rollUp: {} })], more);
const generate = (documents: Obj[], catalog?: Catalog) =>
  generateArgoCdCm(
    documents.map((document) => compilePolicy(document).policy!),
    { catalog },
  );
const keysOf = (documents: Obj[], catalog?: Catalog) => Object.keys(generate(documents, catalog).configMap.data);
const run = (document: Obj, ...flags: string[]) =>
  kinship(['generate', 'argocd-cm', '-', ...flags], { stdin: JSON.stringify(document) });

function saved(name: string, text: string) {
  writeFileSync(join(folder.path, name), text);
  return join(folder.path, name);
}

test('a check is replaced only where a policy needs it', () => {
  expect(keysOf([policy('p', 'Db.example.com', [healthRule({ ignore: true })])])).toEqual([POLICY_KEY]);
  expect(keysOf([rollsUp('Db.v1beta1.example.com')])).toEqual([`${HEALTH}example.com_Db`, POLICY_KEY]);
  expect(keysOf([rollsUp('Deployment')])).toEqual([`${HEALTH}apps_Deployment`, POLICY_KEY]);
  expect(keysOf([rollsUp('ConfigMap')])).toEqual([`${HEALTH}ConfigMap`, POLICY_KEY]);
  expect(keysOf([policy('p', 'Db.example.com', [healthRule({ longRunning: true })])])).toEqual([
    POLICY_KEY,
    `${HEALTH}Pod`,
    'resource.customizations.useOpenLibs.Pod',
  ]);
});

test('the order of policies does not change the checks', () => {
  const team = (name: string) =>
    rollsUp({ kinds: ['Db.example.com', `${name}.example.com`], selector: { matchLabels: { team: name } } }, name);
  const text = (documents: Obj[]) => JSON.stringify(generate(documents).configMap);
  expect(text([team('a'), team('b')])).toBe(text([team('b'), team('a')]));
});

test('wildcards, categories and bare kinds get a check for each kind that the cluster serves', () => {
  const kind = (name: string, group: string, categories: string[] = []) =>
    defineKind({ kind: name, group, version: 'v1', plural: `${name.toLowerCase()}s`, namespaced: true, categories });
  const catalog = new Catalog([
    kind('A', 'a.example.com'),
    kind('B', 'b.example.com', ['claim']),
    kind('C', 'c.example.com'),
    kind('D', 'd.example.com'),
  ]);
  const documents = [rollsUp({ kinds: ['*.a.example.com', 'C', 'Absent'], categories: ['claim'] })];
  expect(keysOf(documents, catalog)).toEqual([
    ...['a.example.com_A', 'b.example.com_B', 'c.example.com_C'].map((key) => HEALTH + key),
    POLICY_KEY,
  ]);
  expect(generate(documents, catalog).warnings).toEqual([
    expect.stringContaining('no check for Absent'),
    expect.stringContaining('serves today'),
  ]);
});

const DB = { kinds: ['Db.example.com'] };
const labelled = { kinds: ['Pod'], selector: { matchLabels: { a: 'b' } }, where: 'true' };
test.each([
  ['Audit', rollsUp(DB, 'p', { mode: 'Audit' })],
  ['parent.where', rollsUp({ ...DB, where: 'true' })],
  ['parent.namespaceSelector', rollsUp({ ...DB, namespaceSelector: { matchLabels: { team: 'a' } } })],
  ['requires', policy('p', DB, [healthRule({ rollUp: {} }, { requires: DB })])],
  [
    'children.where',
    policy('p', DB, [healthRule({ longRunning: true, recognizeBy: 'Labels' }, { children: labelled })]),
  ],
])('there is a warning about %s, which the checks cannot honour', (word, document) => {
  expect(generate([document]).warnings).toEqual([expect.stringContaining(word)]);
});

test.concurrent(
  'the command needs no cluster, and says how far the checks reach and what an outage looks like',
  async () => {
    const { code, stdout, stderr } = await run(rollsUp(DB), '-n', 'gitops');
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(parseObjects(stdout)).toEqual([
      { ...generate([rollsUp(DB)]).configMap, metadata: { name: 'argocd-cm', namespace: 'gitops' } },
    ]);
    const comment = stdout.replaceAll('\n#', '');
    for (const words of ['every cluster', 'replaces any bundled', 'While Kinship is down'])
      expect(comment).toContain(words);
  },
);

test.concurrent('with -o json, it says so on standard error', async () => {
  const { stdout, stderr } = await run(rollsUp({ ...DB, where: 'true' }), '-o', 'json');
  expect(JSON.parse(stdout).kind).toBe('ConfigMap');
  expect(stderr).toMatch(/every cluster[^]*parent\.where/);
});

test.concurrent('the policies that ship get their checks with no cluster and no warning', async () => {
  const { code, stdout, stderr } = await kinship(['generate', 'argocd-cm', 'policies']);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(Object.keys(parseObjects(stdout)[0]!.data)).toEqual(
    expect.arrayContaining([`${HEALTH}Pod`, `${HEALTH}operators.coreos.com_Subscription`]),
  );
});

test.concurrent('--own-check keeps a check as it was written, with the standard library', async () => {
  const file = saved('own.lua', '\ufefflocal text = [[two\r\nlines]]\r\nreturn { status = "Healthy", message = text }');
  const { data } = parseObjects((await run(rollsUp(DB), '--own-check', `Db.example.com=${file}`)).stdout)[0]!;
  expect(data[`${HEALTH}example.com_Db`]).toContain('()\nlocal text = [[two\nlines]]\n');
  expect(data['resource.customizations.useOpenLibs.example.com_Db']).toBe('true');
});

test.concurrent.each([
  [rollsUp('*.example.com'), [], /policy p: name each parent as Kind\.group/],
  [rollsUp('Db'), [], /policy p: name each parent as Kind\.group/],
  [rollsUp(DB), ['--own-check', 'Db.example.com'], /KIND=FILE/],
  [rollsUp(DB), ['--own-check', 'Db.example.com=absent.lua'], /absent\.lua/],
  [rollsUp(DB), ['--own-check', `Db.example.com=${saved('empty.lua', '')}`], /empty\.lua: is not a Lua health check/],
  [
    rollsUp(DB),
    ['--own-check', `Other.example.com=${saved('other.lua', 'return {}')}`],
    /Other\.example\.com: no Enforce policy/,
  ],
])('bad input is refused, with its cause (%#)', async (document, flags, cause) => {
  expect(await run(document, ...flags)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(cause) });
});
