/** What the chart renders without a cluster, against the Kustomize base, policies/ and the generators. */
import { expect, test } from '@jest/globals';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { parse } from 'yaml';
import { generateAdmission } from '../../src/generate/admission/admission.ts';
import { generateConfinement } from '../../src/generate/rbac/confinement.ts';
import { generateDoctorRbac } from '../../src/generate/rbac/doctor.ts';
import { generateRbac } from '../../src/generate/rbac/rbac.ts';
import { KNOWN_KINDS } from '../../src/model/known-kinds.ts';
import { generateValues } from '../../src/generate/values/values.ts';
import { readPolicies } from '../../src/read/files/policies.ts';
import { DEFAULT_INSTANCE_LABELS } from '../../src/model/keys.ts';
import { parseSelector, satisfies } from '../../src/policy/selector.ts';
import { CHART, helmEnv, render } from '../support/chart.ts';
import {
  keyOf,
  kinship,
  output,
  parseObjects,
  policy,
  program,
  projectPath,
  readObjects,
  rule,
  run,
  SYNC_OPTIONS,
  tempFolder,
  type Fields,
  type Obj,
} from '../support/index.ts';

const [helm, helm3, kustomize] = [await program('helm'), await program('helm-3'), await program('kustomize')];
const read = (path: string): string => readFileSync(projectPath(path), 'utf8');
const FILES = readdirSync(projectPath('policies')).sort();
const ALL = FILES.map((file) => file.replace('.yaml', ''));
/** Between them: categories, a whole group, cluster-scoped children and two policies in a file. */
const SOME = ['cert-manager', 'crossplane', 'kro'];
const ADMISSION = { admission: { enabled: true, apiVersion: 'v1' }, categoryGroups: 'none' };
const MONITORING = Object.fromEntries(
  ['serviceMonitor', 'prometheusRule', 'dashboard'].map((key) => [key, { enabled: true }]),
);
const SHARDS = [
  { name: 'a', namespaces: ['one', 'two'], replicaCount: 0, resources: { limits: { memory: '1Gi' } } },
  { name: 'b', namespaces: ['three'], policySelector: 'tier in (x, y)' },
];

const ofKind = (objects: Obj[], kind: RegExp): Obj[] => objects.filter((object) => kind.test(object.kind));
const containerOf = (deployment: Obj): Fields => deployment.spec.template.spec.containers[0];

/** By name, without the labels that name a release and the annotations that order a sync. */
function comparable(objects: readonly any[]): Fields {
  const release = /^(helm\.sh\/chart|app\.kubernetes\.io\/(name|instance|version|managed-by))$/;
  const entries = objects.map(({ metadata: { name, namespace, labels }, ...rest }) => {
    const text = JSON.stringify({ ...rest, labels: labels ?? {} }, (key, value) =>
      key === 'app.kubernetes.io/instance' ? undefined : value,
    );
    const object = JSON.parse(text);
    object.labels = Object.fromEntries(Object.entries(object.labels).filter(([key]) => !release.test(key)));
    return [`${rest.kind} ${namespace} ${name}`, object];
  });
  expect(new Set(entries.map(([key]) => key)).size).toBe(entries.length);
  return Object.fromEntries(entries);
}

/** Roles with one line for each right, since the chart groups its rules differently. */
function rights(objects: readonly any[]): Fields {
  const spelled = (rules: Fields[]): string[] => {
    const lines = rules.flatMap(({ apiGroups, resources, verbs }) =>
      resources.flatMap((resource: string) => verbs.map((verb: string) => `${verb} ${apiGroups} ${resource}`)),
    );
    const isCovered = (line: string): boolean => !line.endsWith('*') && lines.includes(line.replace(/\S+$/, '*'));
    return [...new Set(lines)].filter((line) => !isCovered(line)).sort();
  };
  return comparable(objects.map((object) => (object.rules ? { ...object, rules: spelled(object.rules) } : object)));
}

test.concurrent('by default it is the Kustomize base, less the Namespace', async () => {
  const base = parseObjects(await output(kustomize, ['build', projectPath('manifests')]));
  const expected = comparable(base.filter(({ kind }) => kind !== 'Namespace'));
  expect(comparable(await render(helm, {}, '--include-crds'))).toEqual(expected);
});

test.concurrent('its monitoring is that of manifests/monitoring, but knows which Leases to miss', async () => {
  const plain = parseObjects(await output(kustomize, ['build', projectPath('manifests/monitoring')]));
  const rulesOf = (objects: Obj[]): Fields[] => ofKind(objects, /PrometheusRule/)[0]!.spec.groups[0].rules;
  const objects = await render(helm, { ...MONITORING, shards: SHARDS });
  // alerts.test.ts evaluates the chart's own expression.
  const absence = (all: Obj[]): Fields => rulesOf(all).find(({ alert }) => alert === 'KinshipAbsent')!;
  expect(absence(objects).expr).toMatch(/absent\(.*lease="kinship-a".*\n.*absent\(.*lease="kinship-b"/);
  absence(plain).expr = absence(objects).expr;
  expect(comparable(ofKind(objects, /ServiceMonitor|PrometheusRule|ConfigMap/))).toEqual(comparable(plain));
  const linked = await render(helm, { prometheusRule: { enabled: true, runbookUrl: 'https://example.com/m' } });
  for (const { annotations } of rulesOf(linked))
    expect(annotations.runbook_url).toBe(annotations.runbook.replace('docs/monitoring.md', 'https://example.com/m'));
});

test("its version is the package's, it holds the files of policies/ and no others, and the manual has every value", () => {
  const { version } = JSON.parse(read('package.json'));
  expect(parse(read('manifests/chart/Chart.yaml'))).toMatchObject({ version, appVersion: version });
  expect(readdirSync(`${CHART}/files/policies`).sort()).toEqual(FILES);
  const keys = Object.keys(parse(read('manifests/chart/values.yaml')));
  expect(keys.filter((key) => !new RegExp(`\`${key}[.\`]`).test(read('docs/install.md')))).toEqual([]);
});

test.concurrent.each([false, true])('its policies are those of policies/ (audit: %s)', async (audit) => {
  const specs = (objects: Obj[], more = {}): Fields =>
    Object.fromEntries(objects.map(({ metadata, spec }) => [metadata.name, { ...spec, ...more }]));
  const shipped = FILES.flatMap((file) => readObjects(`policies/${file}`));
  const objects = await render(helm, { policies: ALL, audit, ...ADMISSION });
  expect(specs(ofKind(objects, /^LinkagePolicy/))).toEqual(specs(shipped, { mode: audit ? 'Audit' : 'Enforce' }));
  expect(ofKind(objects, /^Mutating/).length > 0).toBe(!audit);
});

const VARIANTS: [string, Fields, Fields?][] = [
  ['every policy', { policies: ALL }],
  ['OpenShift and groups for categories', { openshift: true, categoryGroups: ['a.example.com', 'b.example.com'] }],
  ['namespaces and one instance label', { namespaces: ['one', 'two'], instanceLabels: ['example.com/app'] }],
  ['three instance labels', { instanceLabels: ['a', 'b', 'c'] }],
  ['shards', { shards: SHARDS }, { namespaces: ['one', 'three', 'two'] }],
  ['a shard that watches everywhere', { shards: [SHARDS[1], { name: 'c', policySelector: '!tier' }] }],
  ['Audit', { audit: true, openshift: true }, { readOnly: true }],
  ['Audit that keeps patch', { audit: true, rbac: { patchInAudit: true } }],
  [
    'another account',
    { serviceAccount: { name: 'on' } },
    { serviceAccount: { namespace: 'kinship-system', name: 'on' } },
  ],
];

test.concurrent.each(VARIANTS.map(([name, values, more]) => ({ name, values, more })))(
  'with $name, RBAC, admission and confinement are what the generators give',
  async ({ values, more }) => {
    const policies = await readPolicies((values.policies ?? SOME).map((name) => projectPath(`policies/${name}.yaml`)));
    const objects = await render(helm, {
      policies: SOME,
      categoryGroups: 'none',
      admission: { enabled: true, apiVersion: 'v1beta1' },
      instanceLabels: DEFAULT_INSTANCE_LABELS,
      ...values,
    });
    const options = { ...values, ...more, apiVersion: 'v1beta1' as const };
    const roles = ofKind(objects, /Role/).filter(({ metadata }) => metadata.labels['kinship.dev/policy']);
    expect(rights(roles)).toEqual(rights(generateRbac(policies, KNOWN_KINDS, options).objects));
    const admission = values.audit ? [] : generateAdmission(policies, KNOWN_KINDS, options).objects;
    expect(comparable(ofKind(objects, /^Mutating/))).toEqual(comparable(admission));
    expect(comparable(ofKind(objects, /^Validating/))).toEqual(comparable(generateConfinement(options)));
  },
);

test.concurrent('with no instance labels, neither the controller nor admission asks for one', async () => {
  const values = { policies: ['velero'], admission: { enabled: true } };
  const served = '--api-versions=admissionregistration.k8s.io/v1/MutatingAdmissionPolicy';
  const objects = await render(helm, values, '--set=instanceLabels={}', served);
  expect(containerOf(ofKind(objects, /Deployment/)[0]!).args).toContain('--instance-labels=');
  const admission = ofKind(objects, /^MutatingAdmissionPolicy$/);
  expect(admission[0]!.apiVersion).toBe('admissionregistration.k8s.io/v1');
  expect(JSON.stringify(admission.map(({ spec }) => spec))).not.toContain('/instance');
});

test.concurrent.each([helm3, helm])(
  'admission comes wherever its API is served, unless it is off (%#)',
  async (binary) => {
    const served = [
      '--api-versions=admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy',
      '--api-versions=argoproj.io/v1alpha1/Application',
    ];
    const admission = async (...flags: string[]) =>
      ofKind(await render(binary, { policies: ['velero'] }, ...flags), /^MutatingAdmissionPolicy$/);
    expect(await admission()).toEqual([]);
    expect(await admission(...served, '--set=admission.enabled=false')).toEqual([]);
    // As when Argo CD renders the chart, its settings cannot be looked up.
    expect(JSON.stringify(await admission(...served))).toContain(`[['${DEFAULT_INSTANCE_LABELS.join("', '")}']]`);
  },
);

const SERVED = ['acid.zalan.do/v1', 'velero.io/v1/Backup', 'monitoring.coreos.com/v1', 'not.cert-manager.io/v1'];

test.concurrent.each<[Fields, string[]]>([
  [{}, ['velero', 'zalando-postgres']],
  [{ policies: ['auto', 'reflector', 'velero'] }, ['reflector', 'velero', 'zalando-postgres']],
  [{ policies: ['strimzi'] }, ['strimzi']],
  [{ policies: [] }, []],
  [{ policies: [''] }, []],
  [{ categoryGroups: ['example.com'] }, ['crossplane', 'velero', 'zalando-postgres']],
])('given the API versions as by Argo CD, %j installs %j', async (values, expected) => {
  const objects = await render(helm3, values, ...SERVED.map((version) => `--api-versions=${version}`));
  const operators = ofKind(objects, /^LinkagePolicy/).map(({ metadata }) => metadata.labels['kinship.dev/operator']);
  expect([...new Set(operators)]).toEqual(expected);
});

test.concurrent(
  'Crossplane without `categoryGroups` is refused where Helm cannot look, unless it only audits',
  async () => {
    const served = '--api-versions=apiextensions.crossplane.io/v1';
    await expect(render(helm3, {}, served)).rejects.toThrow(/needs the value `categoryGroups`/);
    expect(ofKind(await render(helm3, { audit: true }, served), /^LinkagePolicy/)).toHaveLength(1);
  },
);

test.concurrent("one's own policy takes the place of the one that `auto` would bring", async () => {
  const objects = await render(helm, OWN_VELERO, '--api-versions=velero.io/v1');
  expect(ofKind(objects, /^LinkagePolicy/)).toMatchObject([{ metadata: { labels: { 'kinship.dev/custom': 'true' } } }]);
});

test.concurrent('each shard has its own Deployment, Lease and budget, behind one Service', async () => {
  const objects = await render(helm, { shards: SHARDS }, '--namespace=tools');
  const [a, b] = ofKind(objects, /Deployment/) as [Obj, Obj];
  const common = ['run', '--leader-elect', '--leader-elect-namespace=tools'];
  expect([a, b].map((one) => containerOf(one).args)).toEqual([
    [...common, '--leader-elect-name=kinship-a', '--namespaces=one,two'],
    [...common, '--leader-elect-name=kinship-b', '--namespaces=three', '--policy-selector=tier in (x, y)'],
  ]);
  expect([a.spec.replicas, b.spec.replicas]).toEqual([0, 2]);
  expect(containerOf(a).resources).toEqual({ ...containerOf(b).resources, limits: { memory: '1Gi' } });
  expect(containerOf(b).resources.limits.memory).not.toBe('1Gi');
  expect(a.spec.selector).not.toEqual(b.spec.selector);
  expect(ofKind(objects, /Budget/).map(({ spec }) => spec.selector)).toEqual([a.spec.selector, b.spec.selector]);
  for (const { spec } of [a, b]) {
    expect(spec.template.spec.topologySpreadConstraints[0].labelSelector).toEqual(spec.selector);
    expect(spec.template.metadata.labels).toMatchObject(ofKind(objects, /^Service$/)[0]!.spec.selector);
  }
});

const EVERYTHING = {
  ...MONITORING,
  policies: SOME,
  ...ADMISSION,
  networkPolicy: { enabled: true, metricsFrom: [{ podSelector: { matchLabels: { app: 'prometheus' } } }] },
  rbac: { extraRules: [{ apiGroups: ['example.com'], resources: ['things'], verbs: ['get'] }] },
  image: { repository: 'example.com/kinship', tag: 7, digest: `sha256:${'0'.repeat(64)}`, pullPolicy: 'Always' },
  imagePullSecrets: [{ name: 'pull' }],
  priorityClassName: 'high',
  tolerations: [{ operator: 'Exists' }],
  affinity: { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [] } },
  extraArgs: ['--context=a: b # c'],
  extraEnv: [{ name: 'A', value: '1e3' }],
  commonLabels: { team: 'yes' },
  podLabels: { 'app.kubernetes.io/name': 'not-this', pod: 'on' },
  podAnnotations: { note: '{{ .Release.Name }}' },
};

test.concurrent('the other values reach their objects as they were written, under Helm 3 and 4 alike', async () => {
  const [objects, under3] = await Promise.all([render(helm, EVERYTHING), render(helm3, EVERYTHING)]);
  expect(comparable(under3)).toEqual(comparable(objects));
  const find = (key: string): Obj => objects.find((object) => keyOf(object) === key)!;
  const { imagePullSecrets, priorityClassName, tolerations, affinity, image } = EVERYTHING;
  const { template } = find('Deployment/kinship').spec;
  expect(template).toMatchObject({
    metadata: { labels: { 'app.kubernetes.io/name': 'kinship', pod: 'on' }, annotations: EVERYTHING.podAnnotations },
    spec: { imagePullSecrets, priorityClassName, tolerations, affinity },
  });
  expect(template.spec.containers[0]).toMatchObject({
    image: `example.com/kinship:7@${image.digest}`,
    imagePullPolicy: 'Always',
    args: expect.arrayContaining(EVERYTHING.extraArgs),
    env: expect.arrayContaining(EVERYTHING.extraEnv),
  });
  expect(find('ClusterRole/kinship:extra').rules).toEqual(EVERYTHING.rbac.extraRules);
  expect(find('NetworkPolicy/kinship').spec.ingress[0].from).toEqual(EVERYTHING.networkPolicy.metricsFrom);
  expect(objects.filter(({ metadata }) => metadata.labels.team !== 'yes')).toEqual([]);
});

test.concurrent('what is switched off is left out', async () => {
  const objects = await render(helm, {
    policies: ['velero'],
    rbac: { create: false },
    serviceAccount: { create: false, name: 'mine' },
    confinement: { enabled: false },
    podDisruptionBudget: { enabled: false },
    ...Object.fromEntries(
      ['resources', 'nodeSelector', 'namespaces', 'shards', 'commonLabels'].map((key) => [key, null]),
    ),
  });
  expect(objects.map(({ kind }) => kind).sort()).toEqual(['Deployment', 'LinkagePolicy', 'Service']);
  expect(ofKind(objects, /Deployment/)[0]!.spec.template.spec.serviceAccountName).toBe('mine');
});

test.concurrent('the notes warn of a policy that may not see its operator, and of kinds defined later', async () => {
  const args = [
    'install',
    'kinship',
    CHART,
    '--dry-run=client',
    '--set=policies={crossplane,strimzi,velero},namespaces={a},categoryGroups=none',
  ];
  const [, notes] = (await output(helm, args, { env: helmEnv() })).split('NOTES:');
  expect(notes!.match(/^Policy \S+ \S+/gm)).toEqual(['Policy crossplane covers', 'Policy strimzi looks']);
});

test.concurrent.each([helm, helm3])('helm lint finds nothing (%#)', async (binary) => {
  const flags = ['--strict', '--set=policies={crossplane,velero},categoryGroups=none', '--set=dashboard.enabled=true'];
  expect((await run(binary, ['lint', CHART, ...flags], { env: helmEnv() })).code).toBe(0);
});

const named = (names: string[]) => readPolicies(names.map((name) => projectPath(`policies/${name}.yaml`)));
const OWN_VELERO: Fields = generateValues(await named(['velero']), KNOWN_KINDS).values;
const forPolicy = (objects: Obj[], name: string): Obj[] =>
  objects.filter(({ metadata }) => metadata.labels['kinship.dev/policy'] === name);

test.concurrent.each([{}, { namespaces: ['one'], openshift: true, instanceLabels: ['example.com/app'] }])(
  'with %j, a policy from `generate values` gets what it would get if it were shipped',
  async (more) => {
    const names = [...SOME, 'velero'];
    const own = generateValues(await named(names), KNOWN_KINDS, more).values;
    const custom = await render(helm3, { ...ADMISSION, ...more, ...own });
    const expected = await render(helm3, { ...ADMISSION, ...more, policies: names });
    for (const objects of [custom, expected])
      for (const { metadata } of ofKind(objects, /^LinkagePolicy/)) metadata.labels = {};
    expect(rights(custom)).toEqual(rights(expected));
  },
);

test.concurrent(
  'files of `generate values` combine, and a later version of a policy replaces the earlier',
  async () => {
    const folder = tempFolder();
    const meta = {
      labels: { tier: 'on' },
      annotations: { note: '{{ .Release.Name }}', [SYNC_OPTIONS]: 'Prune=confirm' },
    };
    const secrets = [rule('Secret', { label: { key: 'of' } })];
    const versions = [
      policy('a', { kinds: ['ConfigMap'], selector: { matchLabels: { old: 'yes' } } }, secrets),
      { ...policy('123', 'Service', secrets, { mode: 'Audit' }), metadata: { name: '123', ...meta } },
      policy('a', 'ConfigMap', secrets),
    ];
    const flags = versions.map(async (one, i) => {
      const { code, stdout, stderr } = await kinship(['generate', 'values', '-'], { stdin: JSON.stringify(one) });
      expect([code, stderr.includes('modes: {123: Enforce}')]).toEqual([0, i === 1]);
      writeFileSync(`${folder.path}/${i}.yaml`, stdout);
      return `--values=${folder.path}/${i}.yaml`;
    });
    const objects = await render(helm, { policies: ['velero'] }, ...(await Promise.all(flags))).finally(folder.remove);
    const [draft, a, velero] = ofKind(objects, /^LinkagePolicy/) as [Obj, Obj, Obj];
    expect([draft, a, velero].map(({ metadata, spec }) => [metadata.name, spec.mode])).toEqual([
      ['123', 'Audit'],
      ['a', 'Enforce'],
      ['velero', 'Enforce'],
    ]);
    expect(a.spec.parent).toEqual({ kinds: ['ConfigMap'] });
    expect(draft.metadata).toMatchObject({
      labels: { tier: 'on', 'kinship.dev/operator': '123' },
      annotations: { ...meta.annotations, [SYNC_OPTIONS]: 'Prune=confirm,Delete=false' },
    });
    expect(JSON.stringify(forPolicy(objects, '123'))).not.toContain('patch');
  },
);

test.concurrent.each([helm3, helm])("a policy's text reaches the cluster as it was written (%#)", async (binary) => {
  const texts = [
    '{{ .Release.Name }}',
    '<no value>',
    'a\n---\nb: c',
    ' a\n  b\n\n',
    'on',
    '1e3',
    '',
    '\u007f\u0085\u2028é',
  ];
  const where = `!(object.metadata.name in ['{{ .Name }}', '<no value>'])\n`;
  const policies = texts.map((text, i) => ({
    ...policy(`p${i}`, 'ConfigMap', [rule({ kinds: ['Secret'], ...(i === 0 && { where }) }, { label: { key: 'of' } })]),
    metadata: { name: `p${i}`, annotations: { text, [SYNC_OPTIONS]: 'Delete=confirm' } },
  }));
  const { stdout } = await kinship(['generate', 'values', '-'], {
    stdin: JSON.stringify({ apiVersion: 'v1', kind: 'List', items: policies }),
  });
  const objects = await render(binary, stdout, '--set=admission.enabled=true,admission.apiVersion=v1');
  const rendered = ofKind(objects, /^LinkagePolicy/);
  expect(rendered.map(({ metadata }) => metadata.annotations)).toEqual(
    texts.map((text) => ({ text, [SYNC_OPTIONS]: 'Delete=false' })),
  );
  expect(rendered[0]!.spec.rules[0].children.where).toBe(where);
  expect(JSON.stringify(ofKind(forPolicy(objects, 'p0'), /^Mutating/))).toContain("['{{ .Name }}', '<no value>']");
});

test.concurrent('values that lack the newer keys, as after `helm upgrade --reuse-values`, give the same', async () => {
  const lacking = {
    customPolicies: null,
    modes: null,
    doctor: null,
    prometheusRule: { enabled: true, clusters: null },
  };
  const values = { policies: ['velero'], ...ADMISSION, ...MONITORING };
  expect(await render(helm3, { ...values, ...lacking })).toEqual(await render(helm3, values));
});

test.concurrent('an empty list removes a policy that earlier values hold, though `modes` still names it', async () => {
  const objects = await render(
    helm3,
    { ...OWN_VELERO, modes: { velero: 'Audit' } },
    '--set-json=customPolicies.velero=[]',
  );
  expect([...ofKind(objects, /^LinkagePolicy/), ...forPolicy(objects, 'velero')]).toEqual([]);
});

test.concurrent('`generate values` fails on a kind whose resource it cannot name', async () => {
  const stdin = JSON.stringify(policy('a', 'Db.example.com', [rule('Secret', { label: { key: 'of' } })]));
  const { code, stderr } = await kinship(['generate', 'values', '-'], { stdin });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/Db.example.com is not known.*--crds/)]);
});

test.concurrent.each<Fields>([
  { policies: ['velero', 'strimzi'], modes: { velero: 'Audit' } },
  { policies: ['strimzi'], ...OWN_VELERO, audit: true, modes: { strimzi: 'Enforce' } },
])('one policy audits, without patch or admission, while another enforces (%#)', async (values) => {
  const objects = await render(helm, { ...ADMISSION, ...values });
  const summary = ofKind(objects, /^LinkagePolicy/).map(({ metadata: { name }, spec }) => [
    `${name} ${spec.mode}`,
    JSON.stringify(ofKind(forPolicy(objects, name), /Role$/)).includes('"patch"'),
    ofKind(forPolicy(objects, name), /^Mutating/).length > 0,
  ]);
  expect(summary).toEqual([
    ['strimzi Enforce', true, true],
    ['velero Audit', false, false],
  ]);
});

test.concurrent(
  'the doctor CronJob has the role of `generate rbac --doctor`, and is not taken for a controller',
  async () => {
    const objects = await render(helm3, { ...EVERYTHING, instanceLabels: ['app'], doctor: { enabled: true } });
    const roles = objects.filter(({ metadata }) => metadata.name === 'kinship:doctor');
    const unlabelled = (all: readonly any[]): Fields =>
      comparable(all.map((one) => ({ ...one, metadata: { name: one.metadata.name } })));
    expect(unlabelled(roles)).toEqual(unlabelled(generateDoctorRbac(KNOWN_KINDS, {}).objects));
    const { metadata, spec } = ofKind(objects, /CronJob/)[0]!.spec.jobTemplate.spec.template;
    const [deployment] = ofKind(objects, /Deployment/) as [Obj];
    const { image, securityContext } = containerOf(deployment);
    const args = ['doctor', '--fail-on=Prune', '--fail-on=Delete', '--instance-labels=app'];
    const containers = [{ image, securityContext, args }];
    expect(spec).toMatchObject({
      serviceAccountName: 'kinship-doctor',
      tolerations: EVERYTHING.tolerations,
      containers,
    });
    expect(metadata.labels).not.toMatchObject(ofKind(objects, /^Service$/)[0]!.spec.selector);
    const network = objects.find((object) => keyOf(object) === 'NetworkPolicy/kinship-doctor')!;
    expect(metadata.labels).toMatchObject(network.spec.podSelector.matchLabels);
    const renamed = await render(helm, { ...MONITORING, fullnameOverride: 'kin' });
    expect(JSON.stringify(ofKind(renamed, /PrometheusRule/))).toContain('"kin-doctor');
  },
);

test.concurrent('every example in values.yaml does what it says', async () => {
  const text = read('manifests/chart/values.yaml');
  const examples = [...text.matchAll(/For example:\n((?: *# {3}.*\n)+)/g)];
  expect(examples).toHaveLength(text.match(/such as|for example|e\.g\./gi)!.length);
  // Each example takes the place of the default that follows it.
  const values = parse(
    text.replace(/For example:\n((?: *# {3}.*\n)+).*\n/g, (_, lines) => `\n${lines.replaceAll('#   ', '')}`),
  );
  values.policies.push('crossplane');
  values.prometheusRule.enabled = true;
  const objects = await render(helm, values);
  const find = (key: string): Obj => objects.find((object) => keyOf(object) === key)!;
  const policies = ofKind(objects, /^LinkagePolicy/);
  const args: string[][] = ofKind(objects, /Deployment/).map((deployment) => containerOf(deployment).args);
  const operatorsOf = (some: Obj[]): string[] => [
    ...new Set(some.map(({ metadata }) => metadata.labels['kinship.dev/operator'])),
  ];
  const selected = (flags: string[]): string[] => {
    const selector = parseSelector(flags.find((flag) => flag.startsWith('--policy-selector='))!.replace(/.*?=/, ''));
    return operatorsOf(policies.filter(({ metadata }) => satisfies(metadata.labels, selector)));
  };
  const checks = {
    policies: () => expect(operatorsOf(policies)).toEqual([...values.policies].sort()),
    modes: () => expect(find('LinkagePolicy/velero').spec.mode).toBe('Audit'),
    categoryGroups: () =>
      expect(find('ClusterRole/kinship:policy:crossplane').rules[0].apiGroups).toEqual(values.categoryGroups),
    extraRules: () => expect(find('ClusterRole/kinship:extra').rules[0].resources).toEqual(['xdatabases']),
    shards: () =>
      expect(args.map(selected)).toEqual([
        ['clickhouse', 'zalando-postgres'],
        ['crossplane', 'velero'],
      ]),
    extraArgs: async () => expect((await kinship(args[0]!)).stderr).toContain('no cluster is configured'),
    clusters: () => expect(JSON.stringify(find('PrometheusRule/kinship'))).toContain('cluster=\\"staging'),
  };
  expect(examples.map(([, lines]) => /\w+/.exec(lines!)![0]).sort()).toEqual(Object.keys(checks).sort());
  for (const check of Object.values(checks)) await check();
});

const shards = (...list: Fields[]): Fields => ({ shards: list.map((shard, i) => ({ name: `s${i}`, ...shard })) });

test.concurrent.each<[Fields, RegExp]>([
  [{ policies: ['zalando'] }, /policies\/0.*must be one of .*'zalando-postgres'/],
  [{ policies: 'velero' }, /policies.*does not match.*auto/],
  [{ policies: ['crossplane'] }, /crossplane needs the value `categoryGroups`/],
  [{ policies: ['velero'], modes: { valero: 'Audit' } }, /`modes` names valero, which is neither/],
  [{ modes: { velero: 'audit' } }, /modes\/velero.*must be one of 'Enforce', 'Audit'/],
  [{ customPolicies: { mine: { kind: 'LinkagePolicy' } } }, /customPolicies\/mine.*want array/],
  [{ policies: ['velero'], ...OWN_VELERO }, /velero is in `customPolicies`, and also comes with velero/],
  [{ customPolicies: { other: OWN_VELERO.customPolicies.velero } }, /customPolicies.other holds the policy velero/],
  [{ doctor: { failOn: ['Pruned'] } }, /doctor\/failOn\/0.*must be one of .*'Prune'/],
  [{ polices: ['velero'] }, /'polices' not allowed/],
  [{ admission: { enable: true } }, /admission.*'enable' not allowed/],
  [{ audit: 'false' }, /audit.*want boolean/],
  [{ namespaces: ['Team A'] }, /namespaces\/0/],
  [{ instanceLabels: ["a') || ('"] }, /instanceLabels\/0/],
  [{ admission: { enabled: true } }, /serves no MutatingAdmissionPolicy.*admission.apiVersion/],
  [{ serviceAccount: { create: false } }, /serviceAccount.name is needed/],
  [shards({}), /shard s0 needs namespaces or a policySelector/],
  [shards({ namespaces: ['a', 'b'] }, { namespaces: ['b'] }), /shards s0 and s1 overlap/],
  [shards({ namespaces: ['a'] }, { policySelector: 'x' }), /shards s0 and s1 overlap/],
  [shards({ namespaces: ['a'] }, { name: 's0', namespaces: ['b'] }), /two shards are named s0/],
  [{ namespaces: ['a'], ...shards({ namespaces: ['b'] }) }, /namespace b, which is not in `namespaces`/],
])('%j is refused', async (values, message) => {
  await expect(render(helm, values)).rejects.toThrow(message);
});
