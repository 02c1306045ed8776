import { afterAll, describe, expect, test } from '@jest/globals';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateAdmission, servedAdmissionVersion } from '../../src/generate/admission/admission.ts';
import { generateRbac, type RbacOptions } from '../../src/generate/rbac/rbac.ts';
import { KNOWN_KINDS } from '../../src/model/known-kinds.ts';
import { readPolicies } from '../../src/read/files/policies.ts';
import { Catalog } from '../../src/model/catalog.ts';
import { defineKind, kindIdOf } from '../../src/model/kind.ts';
import { compilePolicy } from '../../src/policy/compile.ts';
import type { Policy } from '../../src/policy/policy.ts';
import {
  crd,
  freePort,
  kinship,
  parseObjects,
  policy,
  projectPath,
  rule,
  tempFolder,
  type Fields,
  type Obj,
} from '../support/index.ts';
import { FIXTURES, readFixture } from '../support/operator-fixtures.ts';

const BY_LABEL = { label: { key: 'db' } };
const shipped = await readPolicies([projectPath('policies')]);

const folder = tempFolder();
afterAll(() => folder.remove());

function save(name: string, content: object): string {
  writeFileSync(join(folder.path, name), JSON.stringify(content));
  return join(folder.path, name);
}

function compiled(document: Obj): Policy {
  const { policy, problems } = compilePolicy(document);
  if (!policy) throw new Error(JSON.stringify(problems));
  return policy;
}

/** For each resource, with the namespace of a Role, the verbs beyond reading. */
function grants(document: Obj, options?: RbacOptions): Record<string, string> {
  const roles = generateRbac([compiled(document)], KNOWN_KINDS, options).objects as Obj[];
  const entries = roles.flatMap(({ metadata: { namespace }, rules = [] }) =>
    rules.flatMap(({ apiGroups: [group], resources, verbs }: Fields) => {
      expect(verbs.slice(0, 3)).toEqual(['get', 'list', 'watch']);
      const name = (resource: string): string =>
        `${namespace ? `${namespace}/` : ''}${resource}${group && `.${group}`}`;
      return resources.map((resource: string) => [name(resource), verbs.slice(3).join(' ')]);
    }),
  );
  return Object.fromEntries(entries);
}

describe('without a cluster', () => {
  test('every kind that a shipped policy names is known', () => {
    const { notes } = generateRbac(shipped, KNOWN_KINDS);
    expect(notes.filter(({ incomplete }) => incomplete)).toEqual([]);
  });

  test('the known kinds have the scopes that the fixtures give them', () => {
    const known = FIXTURES.flatMap((name) => readFixture(name).defines).filter((one) =>
      KNOWN_KINDS.find(kindIdOf(one)),
    );
    expect(known.length).toBeGreaterThan(30);
    expect(known.filter((one) => KNOWN_KINDS.find(kindIdOf(one))!.namespaced === (one.scope === 'Cluster'))).toEqual(
      [],
    );
  });

  test('no shipped policy gets a verb but reading and patch, or a wildcard outside its own group', () => {
    const rules = (generateRbac(shipped, KNOWN_KINDS).objects as Obj[]).flatMap(({ rules = [] }) => rules);
    expect(new Set(rules.flatMap(({ verbs }) => verbs))).toEqual(new Set(['get', 'list', 'watch', 'patch']));
    const wild = rules.filter(({ apiGroups, resources }) => [...apiGroups, ...resources].includes('*'));
    expect(wild).toEqual([{ apiGroups: ['kro.run'], resources: ['*'], verbs: ['get', 'list', 'watch'] }]);
  });

  test.each(['rbac', 'admission'])(
    'generate %s prints the rest, names an unknown kind and exits with 1',
    async (what) => {
      const stdin = JSON.stringify(policy('p', 'Service', [rule({ kinds: ['Secret', 'Odd.example.com'] }, BY_LABEL)]));
      const { code, stdout, stderr } = await kinship(['generate', what, '-'], { stdin });
      expect(code).toBe(1);
      expect(JSON.stringify(parseObjects(stdout))).toContain('"secrets"');
      for (const text of [stdout, stderr]) expect(text).toContain('the resource name of Odd.example.com is not known');
    },
  );

  test.each(['rbac', 'admission'])('generate %s says what a category still needs', async (what) => {
    const { code, stdout, stderr } = await kinship(['generate', what, 'policies/crossplane.yaml', '-o', 'json']);
    expect(code).toBe(0);
    expect(JSON.parse(stdout).kind).toBe('List');
    expect(stderr).toMatch(/category .*composite.*--category-groups/);
  });

  test.each(['rbac', 'admission'])('generate %s takes kinds and categories from --crds', async (what) => {
    const crds = save('crd.json', crd('example.org', 'Octopus', { plural: 'octopodes', categories: ['composite'] }));
    const { code, stdout } = await kinship(['generate', what, 'policies/crossplane.yaml', '--crds', crds]);
    expect(code).toBe(0);
    expect(JSON.stringify(parseObjects(stdout))).toContain('"resources":["octopodes"]');
  });

  test('a cluster that does not answer is done without, unless a flag chose it', async () => {
    const kubeconfig = save('kubeconfig', {
      'current-context': 'c',
      contexts: [{ name: 'c', context: { cluster: 'c' } }],
      clusters: [{ name: 'c', cluster: { server: `https://127.0.0.1:${await freePort()}` } }],
    });
    const args = ['generate', 'rbac', 'policies/velero.yaml'];
    const [implied, chosen] = await Promise.all([
      kinship(args, { kubeconfig }),
      kinship([...args, `--kubeconfig=${kubeconfig}`]),
    ]);
    expect(implied).toMatchObject({ code: 0, stderr: expect.stringContaining('going on without the cluster') });
    expect(chosen).toMatchObject({ code: 1, stdout: '' });
  });

  test.each([
    ['rbac', '--service-account=kinship', 'NAMESPACE/NAME'],
    ['rbac', '--namespaces=A', 'not the name of a namespace'],
    ['rbac', '--namespaces=', 'at least one'],
    ['rbac', '--category-groups=*', 'not an API group'],
    ['rbac', '--crds=policies/velero.yaml', 'holds no CustomResourceDefinition'],
    ['admission', '--api-version=v2', 'v1beta1'],
  ])('generate %s refuses %s', async (what, flag, message) => {
    const result = await kinship(['generate', what, 'policies/velero.yaml', flag]);
    expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
  });
});

describe('rbac', () => {
  const health = (fields: Fields): Obj =>
    policy('p', 'Service', [rule('Pod', BY_LABEL, { link: 'None', health: fields })]);
  const plain = policy('p', 'Service', [rule('Secret', BY_LABEL)]);

  test('patch goes only where a rule writes', () => {
    expect(grants(plain)).toEqual({ services: '', secrets: 'patch' });
    expect(grants(health({ longRunning: true }))).toEqual({ services: '', pods: 'patch' });
    expect(grants(health({ rollUp: {} }))).toEqual({ services: 'patch', pods: '' });
    const pods = { kinds: ['Pod'], selector: { matchLabels: { a: 'b' } } };
    const byLabels = rule(pods, BY_LABEL, { link: 'None', health: { longRunning: true, recognizeBy: 'Labels' } });
    expect(grants(policy('p', 'Service', [byLabels]))).toEqual({ services: '', pods: '' });
  });

  test('Audit and --read-only give no patch', () => {
    const audit = { ...plain, spec: { ...plain.spec, mode: 'Audit' } };
    expect(grants(audit)).toEqual({ services: '', secrets: '' });
    expect(grants(plain, { readOnly: true, openshift: true })).toEqual({ services: '', secrets: '' });
  });

  test('--openshift gives delete only on what can get an ownerReference', () => {
    expect(grants(plain, { openshift: true })).toEqual({ services: '', secrets: 'patch delete' });
    const annotating = { ...health({ longRunning: true, rollUp: {} }), status: { writtenKinds: ['Pod', 'Service'] } };
    expect(grants(annotating, { openshift: true })).toEqual({ services: 'patch', pods: 'patch' });
  });

  test('a kind that was written stays writable, unless it has gone', () => {
    const status = { writtenKinds: ['ConfigMap', 'Gone.example.com'] };
    expect(grants({ ...plain, status })).toEqual({ services: '', secrets: 'patch', configmaps: 'patch' });
  });

  test('the built-in owners of a parent are read', () => {
    expect(grants(policy('p', 'Job.batch', [rule('Secret', BY_LABEL)]))).toEqual({
      'jobs.batch': '',
      'cronjobs.batch': '',
      secrets: 'patch',
    });
  });

  test('--namespaces leaves only cluster-scoped kinds in the ClusterRole', () => {
    expect(grants(policy('p', '*.kro.run', [rule('Secret', BY_LABEL)]), { namespaces: ['a', 'b'] })).toEqual({
      'resourcegraphdefinitions.kro.run': '',
      'a/*.kro.run': '',
      'b/*.kro.run': '',
      'a/secrets': 'patch',
      'b/secrets': 'patch',
    });
  });

  test('a built-in group is spelled out, since a wildcard would reach subresources', () => {
    const names = Object.keys(grants(policy('p', '*.v1', [rule('*.batch', BY_LABEL)])));
    expect(names).toEqual(expect.arrayContaining(['pods', 'jobs.batch']));
    expect(names.join()).not.toContain('*');
  });

  test('--category-groups covers the kinds of those groups, and no others', () => {
    const crossplane = shipped.find(({ name }) => name === 'crossplane')!.document as Obj;
    expect(grants(crossplane, { categoryGroups: ['example.org'] })).toEqual({ '*.example.org': 'patch' });
  });

  test("no two accounts' or policies' objects have the same name", () => {
    const accounts = [undefined, { namespace: 'a', name: 'b-c' }, { namespace: 'a-b', name: 'c' }];
    const names = accounts
      .flatMap((serviceAccount) => generateRbac(shipped, KNOWN_KINDS, { serviceAccount }).objects)
      .map(({ kind, metadata }) => `${kind}/${metadata.name}`);
    expect(new Set(names).size).toBe(names.length);
  });
});

describe('admission', () => {
  const generated = (document: Obj): { names: string[]; notes: string } => {
    const { objects, notes } = generateAdmission([compiled(document)], KNOWN_KINDS, { apiVersion: 'v1' });
    return {
      names: [...new Set(objects.map(({ metadata }) => metadata.name))],
      notes: notes.map(({ rule, message }) => `${rule}: ${message}`).join('\n'),
    };
  };
  const where = (text: string): Fields => rule({ kinds: ['Secret'], where: text }, BY_LABEL);
  const byField = (selector: Fields): Fields =>
    rule({ kinds: ['Secret'], selector }, { parentField: { path: 'spec.a' } });

  test.each<[string, Fields, RegExp]>([
    ['requires', rule('Secret', BY_LABEL, { requires: { kinds: ['Node'] } }), /requires or unless/],
    ['an opt-in parent', rule('Secret', BY_LABEL, { unselectedParent: 'Ignore' }), /the parent decides/],
    ['a matcher that needs the parent, and no selector', byField({}), /parentField matcher needs the parent/],
    [
      'a selector that only excludes',
      byField({ matchExpressions: [{ key: 'a', operator: 'DoesNotExist' }] }),
      /no label/,
    ],
    ["a selector on Argo CD's label", byField({ matchLabels: { 'app.kubernetes.io/instance': 'a' } }), /no label/],
    ['a function that the server lacks', where("cel.bind(a, object.type, a == 'x')"), /uses bind\(\)/],
    ['a computed pattern', where('object.type.matches(object.metadata.name)'), /computed pattern/],
    ['a constant that cannot be converted', where("int('x') == 1"), /uses int\(\)/],
    ['deep nesting', where(`${'!('.repeat(30)}object.immutable${')'.repeat(30)}`), /too much nesting/],
  ])('a rule with %s is skipped alone, and the output says why', (_what, skipped, why) => {
    const parent = { kinds: ['Service'], where: 'has(object.spec)' };
    const { names, notes } = generated(policy('p', parent, [skipped, rule('ConfigMap', BY_LABEL)]));
    expect(names).toEqual(['kinship-anchor.p.rule-1', 'kinship-reguard.p', 'kinship-renew.p']);
    expect(notes).toMatch(/^rule-0: skipped/);
    expect(notes).toMatch(why);
  });

  test('the output says when a selector stands in for a matcher', () => {
    const { names, notes } = generated(policy('p', 'Service', [byField({ matchLabels: { by: 'operator' } })]));
    expect(names).toContain('kinship-anchor.p.rule-0');
    expect(notes).toContain('children.selector stands in');
  });

  test('a policy in Audit, or about health only, gets nothing', () => {
    const audit = generated(policy('p', 'Service', [rule('Secret', BY_LABEL)], { mode: 'Audit' }));
    expect(audit).toEqual({ names: [], notes: expect.stringContaining('Audit') });
    const health = rule('Pod', BY_LABEL, { link: 'None', health: { longRunning: true } });
    expect(generated(policy('p', 'Service', [health])).names).toEqual([]);
  });

  test("Zalando's StatefulSet is never anchored", () => {
    const zalando = shipped.filter(({ name }) => name === 'zalando-postgres');
    const { objects } = generateAdmission(zalando, KNOWN_KINDS, { apiVersion: 'v1' });
    const anchoring = JSON.stringify(objects.filter(({ metadata }) => metadata.name.startsWith('kinship-anchor.')));
    expect(anchoring).toContain('persistentvolumeclaims');
    expect(anchoring).not.toContain('statefulsets');
  });

  test('no shipped policy but that for an operator which wipes annotations gives a Secret or a PVC the anchor', () => {
    const { objects } = generateAdmission(shipped, KNOWN_KINDS, { apiVersion: 'v1' });
    const anchoringData = (objects as Obj[]).filter(
      ({ metadata, spec }) =>
        !metadata.name.startsWith('kinship-renew.') &&
        JSON.stringify(spec.mutations ?? []).includes('ownerReferences') &&
        /"(secrets|persistentvolumeclaims)"/.test(JSON.stringify(spec.matchConstraints)),
    );
    expect(anchoringData.map(({ metadata }) => metadata.name)).toEqual(['kinship-anchor.percona.mysql']);
  });

  test('the most stable version that the cluster serves is chosen', () => {
    const facts = {
      group: 'admissionregistration.k8s.io',
      kind: 'MutatingAdmissionPolicy',
      plural: 'x',
      namespaced: false,
    };
    const serving = (...versions: string[]): Catalog =>
      new Catalog(versions.map((version) => defineKind({ ...facts, version })));
    const catalogs = [serving('v1alpha1', 'v1', 'v1beta1'), serving('v1alpha1'), serving()];
    expect(catalogs.map(servedAdmissionVersion)).toEqual(['v1', 'v1alpha1', undefined]);
  });
});
