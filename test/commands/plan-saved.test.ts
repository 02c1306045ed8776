/** `plan`, `explain` and `tree` on saved objects, with no cluster. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { kindsSpelled } from '../../src/read/files/spelling.ts';
import { BUILTIN_KINDS } from '../../src/model/builtin-kinds.ts';
import { configMap, crd, event, INSTANCE, kinship, MAIN, obj, ownedBy, pod } from '../support/index.ts';
import {
  policy,
  productEnv,
  profile,
  projectPath,
  pvc,
  rule,
  run,
  secret,
  tempFolder,
  TRACKING_ID,
} from '../support/index.ts';
import type { Fields, Obj } from '../support/index.ts';

const folder = tempFolder();
afterAll(() => folder.remove());

let files = 0;
function save(...objects: Obj[]): string {
  const path = join(folder.path, `${files++}.json`);
  writeFileSync(path, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }));
  return path;
}

const [DB, BY_LABEL] = ['Db.example.com', { label: { key: 'db' } }];
const tracked = { [TRACKING_ID]: 'shop:example.com/Db:a/one' };
const db = obj('example.com/v1', 'Db', 'one', 'a', { uid: 'db-uid', annotations: tracked });
const of = (name: string, meta: Fields = {}) => ({ labels: { db: name }, ...meta });
const owner = (name = 'p', more: Fields = {}) => policy(name, DB, [rule('ConfigMap', BY_LABEL)], more);
const REFERENCE = { apiVersion: 'example.com/v1', kind: 'Db', name: 'one', uid: 'db-uid' };
const LINK = { ownerReferences: [REFERENCE, { apiVersion: 'v1', kind: 'Namespace', name: 'kube-system', uid: 'k' }] };

async function plan(policies: Obj[], objects: Obj[], ...flags: string[]) {
  const result = await kinship(['plan', save(...policies), '--from', save(...objects), '-o', 'json', ...flags]);
  const rows: Fields[] = JSON.parse(result.stdout);
  return { ...result, rows, reasons: Object.fromEntries(rows.map(({ child, reason }) => [child.name, reason])) };
}

test.concurrent('plan shows each change as a diff, with a summary', async () => {
  const children = [
    configMap('new', 'a', of('one')),
    configMap('done', 'a', of('one', LINK)),
    configMap('left', 'a', LINK),
    configMap('lost', 'a', of('\x1b[2J')),
    configMap('unrelated', 'a'),
  ];
  const stdin = JSON.stringify([owner(), db, ...children]);
  const { stdout, code } = await kinship(['plan', '--from', '-', '--exit-code'], { stdin, env: { NO_COLOR: '' } });
  expect(code).toBe(1);
  expect(stdout).toBe(`ConfigMap a/done  Linked: owned by Db a/one, and kept when that goes [p/rule-0]
ConfigMap a/left  no rule matches it
  - ownerReference Db/one
  - ownerReference Namespace/kube-system (the anchor)
ConfigMap a/lost  NoParent: Db a/\\u001b[2J does not exist [p/rule-0]
ConfigMap a/new  Linked: owned by Db a/one, and kept when that goes [p/rule-0]
  + ownerReference Db/one
  + ownerReference Namespace/kube-system (the anchor)

4 children: 2 Linked, 1 NoParent, 1 no longer matched. 2 objects would change.
`);
});

test.concurrent('an Audit policy shows what Enforce would change, but never beats one that enforces', async () => {
  const audit = policy('a', DB, [rule({ kinds: ['ConfigMap', 'Secret'] }, BY_LABEL)], { mode: 'Audit' });
  const { rows, code } = await plan(
    [audit, owner('b')],
    [db, configMap('c', 'a', of('one')), secret('s', 'a', of('one'))],
  );
  expect(code).toBe(0);
  expect(rows).toMatchObject([
    { policy: 'b', audit: false, others: [{ policy: 'a', reason: 'Superseded' }] },
    {
      child: { apiVersion: 'v1', kind: 'Secret', namespace: 'a', name: 's' },
      parent: { apiVersion: 'example.com/v1', kind: 'Db', namespace: 'a', name: 'one' },
      ...{ link: 'Owner', reason: 'Linked', policy: 'a', audit: true },
      changes: [{ op: 'add', ownerReference: REFERENCE }, { op: 'add' }],
    },
  ]);
});

test.concurrent('-n narrows what is shown, and a rule still sees an operator in another namespace', async () => {
  const gated = policy('p', DB, [rule('ConfigMap', BY_LABEL, { requires: { kinds: ['Pod'] } })]);
  const objects = [
    db,
    pod('operator', 'system'),
    configMap('here', 'a', of('one')),
    configMap('there', 'b', of('one')),
  ];
  expect((await plan([gated], objects, '-n', 'a')).reasons).toEqual({ here: 'Linked' });
});

test.concurrent('a saved CRD gives categories, and what the objects cannot tell is said', async () => {
  const rules = [rule('ConfigMap', { event: { pattern: 'made (?P<name>.+)' } }), rule('Secret', BY_LABEL)];
  const byCategory = policy('p', { categories: ['databases'] }, rules);
  const objects = [db, configMap('c', 'a'), secret('s', 'a', of('one'))];
  const more = [event('e', db, 'Made', 'made c'), crd('example.com', 'Db', { categories: ['databases'] })];
  const [whole, partial] = await Promise.all([plan([byCategory], [...objects, ...more]), plan([byCategory], objects)]);
  expect([whole.reasons, whole.stderr]).toEqual([{ c: 'Linked', s: 'Linked' }, '']);
  expect(partial.stderr).toMatch(/no CustomResourceDefinition.*\(for categories\) or Event \(for event matchers\)/);
});

test.concurrent('a dump without managedFields is named where they could change the result', async () => {
  const child = configMap('c', 'a', { resourceVersion: '1', labels: { db: 'one', [INSTANCE]: 'shop' } });
  const fromGit = { ...child, metadata: { ...child.metadata, managedFields: [{ manager: 'argocd-controller' }] } };
  const [stripped, whole] = await Promise.all([plan([owner()], [db, child]), plan([owner()], [db, fromGit])]);
  expect(stripped.stderr).toContain('--show-managed-fields');
  expect([whole.reasons, whole.stderr]).toEqual([{ c: 'ManagedByGit' }, '']);
});

test.concurrent('rendered manifests need no UID and no namespace, and a ring of links is broken', async () => {
  const ring = policy('p', 'ConfigMap', [rule('ConfigMap', BY_LABEL)]);
  const { rows } = await plan([ring], [configMap('x', '', of('y')), configMap('y', '', of('x'))]);
  expect(rows.map(({ child, reason }) => `${child.namespace} ${reason}`)).toEqual(['default Linked', 'default Cycle']);
});

test.concurrent("a parent's health is rolled up from its saved children", async () => {
  const rollUp = policy('p', DB, [rule('Pod', BY_LABEL, { link: 'None', health: { rollUp: {} } })]);
  const failed = { ...pod('worker', 'a', of('one')), status: { phase: 'Failed' } };
  const { stdout } = await kinship(['plan', save(rollUp), '--from', save(db, failed)]);
  expect(stdout).toContain('Db a/one  its children make it Degraded\n  + annotation kinship.dev/health: Degraded\n');
});

test.concurrent(
  'explain gives its answer first, then what Argo CD does, and then the rules about the kind',
  async () => {
    const rules = [
      rule('Secret', BY_LABEL),
      rule('PersistentVolumeClaim', [{ owner: {} }, BY_LABEL], { link: 'Tracking' }),
    ];
    const claim = pvc('data', 'a', of('one', { annotations: tracked }));
    const harmless = profile('db', DB);
    const args = ['explain', 'PVC', 'data', save(policy('p', DB, rules)), '--from', save(db, claim, harmless)];
    const [text, json] = await Promise.all([kinship(args), kinship([...args, '-o', 'json'])]);
    expect(text.stdout).toContain(`Policy p (Enforce)
  rule rule-1, matcher owner: names no parent
  rule rule-1, matcher label: names Db a/one
`);
    expect(text.stdout).toMatch(/^PersistentVolumeClaim a\/data\nIt has no link.\n.*\nIt would be Linked: guarded/);
    expect(text.stdout).toMatch(/As it is now\n[^]*deleted with the Application[^]*After that write\n[^]*It stays/);
    const argocd = { now: { application: 'shop', deleted: true }, after: { drawn: 'top', deleted: false } };
    expect(JSON.parse(json.stdout)).toMatchObject({ reason: 'Linked', link: 'Tracking', argocd });
  },
);

test.concurrent('tree draws the family as text and as Mermaid, where a name stays text', async () => {
  const middle = configMap('a"]-->x', 'a', of('one', { uid: 'middle', ...LINK }));
  const objects = [db, middle, configMap('leaf', 'a', ownedBy(middle)), configMap('new', 'a', of('one'))];
  const args = [
    'tree',
    'dbs.example.com/one',
    save(owner()),
    '--from',
    save(...objects, configMap('far', 'b', of('one'))),
  ];
  const [text, mermaid] = await Promise.all([kinship(args), kinship([...args, '-o', 'mermaid'])]);
  expect(text.stdout).toBe(`Db a/one
├─ ConfigMap a"]-->x  Owner, Linked [p/rule-0]
│  └─ ConfigMap leaf  owned
└─ ConfigMap new  Owner, Linked (not written yet) [p/rule-0]
`);
  expect(mermaid.stdout).toBe(`flowchart LR
  n0["Db a/one"]
  n0 -->|"Owner, Linked"| n1["ConfigMap a#34;#93;--#62;x"]
  n1 -->|"owned"| n2["ConfigMap leaf"]
  n0 -->|"Owner, Linked (not written yet)"| n3["ConfigMap new"]
`);
});

test.each([
  ['sts', 'StatefulSet.apps'],
  ['DEPLOYMENTS.APPS', 'Deployment.apps'],
  ['deployment.v1.apps', 'Deployment.apps'],
  ['ingresses.networking', 'Ingress.networking.k8s.io'],
  ['events', 'Event'],
  ['pods.v1.', 'Pod'],
])("kubectl's spelling %s is %s", (text, id) => {
  expect(kindsSpelled(text, BUILTIN_KINDS).map((kind) => kind.id)).toEqual([id]);
});

test.concurrent.each([
  [['explain', 'confgmap/c'], 2, 'there is no kind confgmap; did you mean ConfigMap?'],
  [['explain', 'cm'], 2, '"cm" names no object: write KIND/NAME, and -n for its namespace'],
  [['tree', 'db/onw'], 1, 'there is no Db onw; did you mean one?'],
  [['plan'], 2, 'the saved objects have no LinkagePolicy: name a policy file or folder'],
])('%j is refused in one line', async (args, code, message) => {
  expect(await kinship([...args, '--from', save(db)])).toEqual({ code, stdout: '', stderr: `kinship: ${message}\n` });
});

test.concurrent('a long list is whole as JSON and YAML, and a reader that stops early is no error', async () => {
  const children = Array.from({ length: 501 }, (_, i) => configMap(`c-${i}`, 'a', of('one')));
  const args = ['plan', save(owner()), '--from', save(db, ...children), '-o'];
  const [json, yaml] = await Promise.all([kinship([...args, 'json']), kinship([...args, 'yaml'])]);
  expect(JSON.parse(json.stdout)).toHaveLength(501);
  expect(parse(yaml.stdout)).toEqual(JSON.parse(json.stdout));

  const child = spawn(process.execPath, [MAIN, ...args, 'json'], { env: productEnv() });
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  child.stdout.once('data', () => child.stdout.destroy());
  expect([(await once(child, 'close'))[0], stderr]).toEqual([0, '']);
});

const typo = policy('p', DB, [rule('ConfigMap', { label: { key: 'bd' } })]);
const linkedChild = configMap('c', 'a', of('one', LINK));

test.concurrent.each<[string, Obj, Obj[], number, RegExp]>([
  ['a policy that works', owner(), [db, linkedChild], 0, /^(?![^]*--fail-on)/],
  ['a mistyped label', typo, [db, linkedChild], 1, /withdrawal: 1 link would be withdrawn, from ConfigMap a\/c/],
  ['a mistyped label in a new policy', typo, [db, configMap('c', 'a', of('one'))], 1, /unused-rule: .* p\/rule-0/],
  ['an empty list', owner(), [], 1, /unused-rule/],
])("the manual's recipe for CI, as printed, on %s", async (_, given, items, code, complaint) => {
  const manual = readFileSync(projectPath('docs/commands.md'), 'utf8');
  const [, recipe] = /To test a policy in CI:\s+```sh\nkubectl get .* > shop.yaml\n([^`]+)```/.exec(manual)!;
  const script = `kinship() { "$NODE" "$MAIN" "$@"; }; cd "$(mktemp -d -p .)"; cp "$1" databases.yaml; cp "$2" shop.yaml; ${recipe}`;
  const env = { ...productEnv(), NODE: process.execPath, MAIN };
  const result = await run('sh', ['-ec', script, 'sh', save(given), save(...items)], { cwd: folder.path, env });
  expect(result).toMatchObject({ code, stderr: expect.stringMatching(complaint) });
});

test.concurrent('--summary counts by rule, and a rule that is switched off is not unused', async () => {
  const gated = policy('p', DB, [
    rule('Secret', BY_LABEL, { requires: { kinds: ['Pod'] } }),
    rule('ConfigMap', BY_LABEL),
  ]);
  const objects = [db, linkedChild, configMap('lost', 'a', of('two'))];
  const flags = ['-o', 'json', '--summary', '--fail-on=unused-rule'];
  const { stdout, code } = await kinship(['plan', save(gated), '--from', save(...objects), ...flags]);
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toEqual({
    rules: [
      { policy: 'p', rule: 'rule-0', children: 0, linked: 0, off: true },
      { policy: 'p', rule: 'rule-1', children: 2, linked: 1, off: false },
    ],
    changing: 0,
    withdrawn: 0,
    keptAnchors: [],
  });
});

test.concurrent.each(['', 'withdrawal,unused'])('--fail-on "%s" is refused', async (checks) => {
  const { code, stderr } = await kinship(['plan', save(owner()), '--from', save(db), '--fail-on', checks]);
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining('withdrawal or unused-rule') });
});
