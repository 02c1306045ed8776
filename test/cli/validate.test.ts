import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { findFaults } from '../../src/read/files/diagnose.ts';
import { reviewPolicies } from '../../src/read/files/policies.ts';
import { compilePolicy } from '../../src/policy/compile.ts';
import { kinship, readObjects, tempFolder } from '../support/index.ts';

const folder = tempFolder();
afterAll(() => folder.remove());

const HEAD = 'apiVersion: kinship.dev/v1alpha1\nkind: LinkagePolicy\nmetadata: {name: p}\nspec:\n';
const withRule = (fields: string) => `${HEAD}  parent: {kinds: [Db.example.com]}\n  rules:\n  - {name: r, ${fields}}\n`;
const LABEL = 'match: [{label: {key: db}}]';
const SECRETS = 'children: {kinds: [Secret]}';

async function findings(text: string): Promise<string[]> {
  const path = join(folder.path, 'policy.yaml');
  writeFileSync(path, text);
  const review = await reviewPolicies([path]);
  return review.findings.map(({ line, column, severity, message }) => `${line}:${column} ${severity} ${message}`);
}

test('one run reports the errors of the schema, of CEL, of patterns and of templates, each at its place', async () => {
  const text = `${HEAD}  mode: audit
  parent: {kinds: [Db.example.com]}
  rules:
    - name: r
      children:
        kinds: [Secret]
        where: object.metadata.name ==
        matchLabels: {a: b}
      match:
        - lable: {key: db}
        - name: {templates: ['{parnet}-x']}
        - event: {pattern: '('}
        - owner:
      lnik: Owner
`;
  expect(await findings(text)).toEqual([
    '5:9 error spec.mode: must be one of Enforce, Audit; did you mean Audit?',
    expect.stringMatching(/^11:16 error spec.rules\[0\].children.where: .*CEL/),
    '12:9 error spec.rules[0].children.matchLabels: is not a known field; did you mean selector.matchLabels?',
    '14:11 error spec.rules[0].match[0].lable: is not a known matcher; did you mean label?',
    expect.stringMatching(/^15:30 error spec.rules\[0\].match\[1\].name.templates\[0\]: .*parnet/),
    expect.stringMatching(/^16:28 error spec.rules\[0\].match\[2\].event.pattern: /),
    '17:11 error spec.rules[0].match[3].owner: has no value: it must be a mapping, if only {}',
    '18:7 error spec.rules[0].lnik: is not a known field; did you mean link?',
  ]);
});

test.each([
  [`${SECRETS}, ${LABEL}, link: Tracking, onParentDelete: Delete`, /error .*Delete is for link: Owner only/],
  [`children: {kinds: [Secret], selector: {matchLabels: {v: 1.10}}}, link: Protect`, /^7:71 error .*number.*quotes/],
  [`children: {kinds: [Secret], selector: {matchLabels: {v: yes}}}, link: Protect`, /^7:71 error .*boolean.*quotes/],
  [`children: {kinds: [Secret], link: Protect}, link: Protect`, /error .*belongs one level up/],
  [`children: {kinds: [Secrets]}, link: Protect`, /^7:34 warning .*did you mean Secret\?/],
  [`children: {kinds: [pvc]}, link: Protect`, /warning .*did you mean PersistentVolumeClaim\?/],
  [`children: {kinds: [StatefullSet.apps]}, link: Protect`, /warning .*did you mean StatefulSet.apps\?/],
  [`children: {kinds: [Job.apps]}, link: Protect`, /warning .*did you mean Job.batch\?/],
  [`children: {kinds: [PersistentVolumeClaim]}, ${LABEL}, link: Owner`, /warning .*restore.*prefer Tracking/],
  [`children: {kinds: [ClusterRole]}, match: [{parentField: {path: spec.a}}], link: Tracking`, /warning .*cluster-sc/],
])('%s', async (fields, finding) => expect(await findings(withRule(fields))).toEqual([expect.stringMatching(finding)]));

test('custom kinds raise no warning, and booleans are read as kubectl reads them', async () => {
  const kinds = 'children: {kinds: [Service.serving.knative.dev, Certificate, Deployment, "*.example.com"]}';
  expect(await findings(withRule(`${kinds}, ${LABEL}, link: Tracking, crossNamespace: yes`))).toEqual([]);
});

test('a field that comes through a merge key is shown where it was written', async () => {
  const text = `${HEAD}  rules:\n  - &a {name: a, ${SECRETS}, link: Protect, recreated: Expcted}\n  - {<<: *a, name: b}\n`;
  expect((await findings(text)).map((finding) => finding.split(' ')[0])).toEqual(['6:73', '6:73']);
});

test('a repeated name, a mistyped kind and a broken document are all reported', async () => {
  const valid = withRule(`${SECRETS}, link: Protect`);
  const mistyped = valid.replace('LinkagePolicy', 'LinkagePolcy').replace('name: p', 'name: q');
  expect(await findings([valid, 'a: [\n', valid, mistyped].join('---\n'))).toEqual([
    expect.stringMatching(/^10:1 error not valid YAML/),
    expect.stringMatching(/^13:18 error metadata.name: is also the name of the policy at .*policy.yaml:3:18$/),
    '20:7 error kind: must be LinkagePolicy',
  ]);
});

test('whatever a field holds, validate agrees with the controller and does not crash', () => {
  const documents = ['zalando-postgres', 'crossplane', 'spark'].flatMap((name) => readObjects(`policies/${name}.yaml`));
  const fields = (value: any): [any, string][] =>
    value && typeof value === 'object'
      ? Object.keys(value).flatMap((key): [any, string][] => [[value, key], ...fields(value[key])])
      : [];
  const junk = fc.constantFrom<unknown>(null, undefined, 1, true, '', '(', [], [null], {}, { a: 1 }, [[]]);
  const edits = fc.array(fc.tuple(fc.nat(), junk), { minLength: 1, maxLength: 3 });
  const property = fc.property(fc.constantFrom(...documents), edits, (original, changes) => {
    const document = JSON.parse(JSON.stringify(original));
    const all = fields(document);
    for (const [at, value] of changes) Reflect.set(...all[at % all.length]!, value);
    const { policy, faults } = findFaults(document);
    const valid = compilePolicy(document).policy !== undefined;
    expect([policy !== undefined, faults.length === 0]).toEqual([valid, valid]);
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
});

test('the exit code is 0 for warnings, 1 for those under --strict, and 2 for errors', async () => {
  const warned = withRule('children: {kinds: [Secrets]}, link: Protect');
  const [shipped, lenient, strict, wrong, absent] = await Promise.all([
    kinship(['validate', '--strict', 'policies']),
    kinship(['validate', '-'], { stdin: warned }),
    kinship(['validate', '--strict', '-o', 'json', '-'], { stdin: warned }),
    kinship(['validate', '-'], { stdin: withRule('"\\e[2J": 1') }),
    kinship(['validate', 'absent.yaml']),
  ]);
  expect([shipped, lenient, strict, wrong, absent].map(({ code }) => code)).toEqual([0, 0, 1, 2, 2]);
  expect(lenient.stdout).toMatch(/^<stdin>:7:34: warning: .*\n1 valid policy, 1 warning.\n$/);
  expect(JSON.parse(strict.stdout)).toMatchObject([{ file: '<stdin>', line: 7, column: 34, severity: 'warning' }]);
  expect(wrong.stdout).toContain('\\u001b[2J');
  expect(absent.stderr).toBe('kinship: absent.yaml: no such file or folder\n');
});

test('a namespace is refused, because the policy would act on the whole cluster all the same', async () => {
  const text = withRule(`${SECRETS}, ${LABEL}, link: Tracking`).replace('{name: p}', '{name: p, namespace: shop}');
  expect(await findings(text)).toEqual([expect.stringMatching(/^3:21 error metadata.namespace: .*namespaceSelector/)]);
});
