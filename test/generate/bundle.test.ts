import { afterAll, expect, test } from '@jest/globals';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { differences } from '../../src/generate/bundle/check.ts';
import { crd, kinship, parseObjects, readObjects, tempFolder, type Obj } from '../support/index.ts';

const WAVE = 'argocd.argoproj.io/sync-wave';
const VELERO = 'policies/velero.yaml';
const FLAGS = ['--offline', '--api-version=v1'];
const folder = tempFolder();
afterAll(() => folder.remove());

const bundle = (args: string[], stdin?: string) => kinship(['generate', 'bundle', ...args], { stdin });
const waves = (text: string): string[] => [
  ...new Set(parseObjects(text).map(({ kind, metadata }) => `${metadata.annotations[WAVE]} ${kind}`)),
];
const velero = (metadata: object, spec: object = {}): string => {
  const [policy] = readObjects(VELERO) as [Obj];
  return JSON.stringify({ ...policy, metadata: { name: 'velero', ...metadata }, spec: { ...policy.spec, ...spec } });
};

function save(name: string, text: string): string {
  writeFileSync(join(folder.path, name), text);
  return join(folder.path, name);
}

const { stdout: COMMITTED } = await bundle([VELERO, ...FLAGS]);

test('RBAC comes before the policy, the policy after the controller, and admission last', () => {
  expect(waves(COMMITTED)).toEqual([
    '0 ClusterRole',
    '0 ClusterRoleBinding',
    '1 LinkagePolicy',
    '2 MutatingAdmissionPolicy',
    '2 MutatingAdmissionPolicyBinding',
  ]);
});

test.concurrent('it holds the policies, and what the two generators print for the same options', async () => {
  const both = ['policies', '--offline', '--namespaces=a,b', '--openshift', '--category-groups=example.com'];
  const [rbac, admission] = [['--service-account=tools/linker'], ['--api-version=v1beta1', '--instance-labels=app']];
  const [whole, ...parts] = await Promise.all([
    bundle([...both, ...rbac, ...admission]),
    kinship(['generate', 'rbac', ...both, ...rbac]),
    kinship(['generate', 'admission', ...both, ...admission]),
  ]);
  expect(whole.code).toBe(0);
  const objects = parseObjects(whole.stdout);
  objects.forEach(({ metadata }) => delete metadata.annotations);
  const ofKind = (kind: RegExp): Obj[] => objects.filter((object) => kind.test(object.kind));
  expect([ofKind(/Role/), ofKind(/^Mutating/)]).toEqual(parts.map(({ stdout }) => parseObjects(stdout)));
  expect(ofKind(/^LinkagePolicy/)).toContainEqual(expect.objectContaining({ metadata: { name: 'velero' } }));
  for (const line of parts.flatMap(({ stderr }) => stderr.split('\n'))) expect(whole.stderr).toContain(line);
});

test.concurrent("a policy's own wave moves its bundle, and what a cluster added is left out", async () => {
  const annotations = { [WAVE]: '-5', note: 'yes', 'argocd.argoproj.io/tracking-id': 'x' };
  const live = velero({ annotations, labels: { tier: 'on' }, uid: '1', finalizers: ['kinship.dev/withdraw'] });
  const { stdout, stderr } = await bundle(['-', '--offline', '--no-admission'], live);
  expect(waves(stdout)).toEqual(['-6 ClusterRole', '-6 ClusterRoleBinding', '-5 LinkagePolicy']);
  expect(parseObjects(stdout)[2]!.metadata).toEqual({
    name: 'velero',
    labels: { tier: 'on' },
    annotations: { [WAVE]: '-5', note: 'yes' },
  });
  expect(stderr).toContain('must not share an Application with the controller');
});

test.concurrent('a policy in Audit gets neither patch nor admission', async () => {
  const { code, stdout } = await bundle(['-', '--offline'], velero({}, { mode: 'Audit' }));
  expect([code, waves(stdout).length]).toEqual([0, 3]);
  expect(parseObjects(stdout)[0]!.rules.flatMap(({ verbs }: any) => verbs)).not.toContain('patch');
});

test.concurrent.each<[string, () => string]>([
  ['as printed', () => COMMITTED],
  ['saved on Windows', () => `\ufeff# Ours.\n${COMMITTED}`.replaceAll('\n', '\r\n')],
  ['as a List in another order', () => JSON.stringify({ kind: 'List', items: parseObjects(COMMITTED).reverse() })],
])('--check accepts the bundle %s, which is also its own source', async (name, text) => {
  const file = save(name, text());
  for (const source of [VELERO, file]) {
    const result = await bundle([source, ...FLAGS, '--check', file]);
    expect(result).toEqual({ code: 0, stdout: `${file} is up to date\n`, stderr: '' });
  }
});

test.concurrent('--check names each difference and exits 1', async () => {
  const [role, binding, policy, ...admission] = parseObjects(COMMITTED) as [Obj, Obj, Obj, ...Obj[]];
  role.rules[1].verbs.pop();
  policy.spec.rules[0].recreated = 'Expected';
  const stray = { ...binding, metadata: { name: 'stray' } };
  const file = save('stale.json', JSON.stringify({ kind: 'List', items: [role, policy, policy, stray, ...admission] }));
  const { code, stdout, stderr } = await bundle([VELERO, ...FLAGS, '--check', file]);
  expect(stdout.trimEnd().split('\n')).toEqual([
    'ClusterRole/kinship:policy:velero: rules[1].verbs: is ["get","list","watch"], and should be ["get","list","watch","patch"]',
    'LinkagePolicy/velero: spec.rules[0].recreated: should not be there',
    'LinkagePolicy/velero is there twice',
    'ClusterRoleBinding/stray should not be there',
    'ClusterRoleBinding/kinship:policy:velero is missing',
  ]);
  expect([code, stderr]).toEqual([1, expect.stringContaining('stale.json is out of date in 5 places')]);
});

test('a difference deep in a long expression is shown where it is', () => {
  const object = (middle: string) => ({ kind: 'A', metadata: { name: 'a' }, text: middle.padStart(900).padEnd(1800) });
  const [line] = differences([object('old')], [object('new')]);
  expect(line).toMatch(/^A\/a: text: is … +old +…, and should be … +new +…$/);
  expect(line!.length).toBeLessThan(300);
});

test.concurrent(
  'a kind whose resource is unknown fails the command and the check, until --crds defines it',
  async () => {
    const source = save('unknown.json', velero({}, { parent: { kinds: ['Thing.example.com'] } }));
    const printed = await bundle([source, ...FLAGS]);
    const checked = await bundle([source, ...FLAGS, '--check', '-'], printed.stdout);
    for (const { code, stderr } of [printed, checked])
      expect([code, stderr]).toEqual([1, expect.stringContaining('Thing')]);
    const defined = await bundle([source, ...FLAGS, '--crds', '-'], JSON.stringify(crd('example.com', 'Thing')));
    expect([defined.code, defined.stdout]).toEqual([0, expect.stringContaining('things')]);
  },
);

test.concurrent.each<[string[], string, RegExp]>([
  [[VELERO, '--check', 'absent.yaml'], '', /absent.yaml: no such file/],
  [[VELERO, '--check', '-'], 'a: [', /<stdin>:1:\d+: /],
  [['-', '--check', '-'], '', /standard input cannot hold both/],
  [['-'], velero({ annotations: { [WAVE]: 'late' } }), /policy velero: .*sync-wave must be a whole number/],
  [[VELERO, '--no-admission'], '', /--no-admission.* cannot be used with/],
])('bad input to %j is a usage error', async (args, stdin, message) => {
  expect(await bundle([...args, ...FLAGS], stdin)).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

test.concurrent("--doctor is refused, since a bundle has the controller's roles", async () => {
  expect(await bundle([VELERO, ...FLAGS, '--doctor'])).toMatchObject({ code: 2, stdout: '' });
});
