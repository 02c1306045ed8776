/** How the commands take Argo CD's settings and the controller's flags into account, without a cluster. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import type { ArgoCd } from '../../src/argocd/argocd.ts';
import { labelsToFollow } from '../../src/argocd/tracking-labels.ts';
import { instanceLabelRisks } from '../../src/commands/doctor/checks/controller.ts';
import { generateAdmission } from '../../src/generate/admission/admission.ts';
import { KNOWN_KINDS } from '../../src/model/known-kinds.ts';
import { readPolicies } from '../../src/read/files/policies.ts';
import { shippedFiles } from '../../src/read/files/shipped.ts';
import { admissionMatcher, compileMatchCondition } from '../../src/commands/doctor/admission-match.ts';
import { controllerIn } from '../../src/read/controllers.ts';
import { labelsForPlanning, labelsForUnlinking } from '../../src/read/instance-labels.ts';
import { DEFAULT_INSTANCE_LABELS } from '../../src/model/keys.ts';
import {
  configMap,
  INSTANCE,
  kinship,
  obj,
  ownedBy,
  policy,
  profile,
  pvc,
  rule,
  tempFolder,
} from '../support/index.ts';
import { TRACKING_ID, workload, type Fields, type Obj } from '../support/index.ts';
import { policyState } from '../support/decisions.ts';

const CUSTOM = 'example.com/app';
const BY_ANNOTATION: ArgoCd = { method: 'annotation', labelKeys: [INSTANCE] };
const byLabel = (key: string): ArgoCd => ({ method: 'label', labelKeys: [key] });
const NO_ARGOCD = { followedLabels: DEFAULT_INSTANCE_LABELS, hasUnreadSettings: false };
const running = (instanceLabels: readonly string[] | 'argocd-cm') => ({
  namespace: 'n',
  name: 'kinship',
  instanceLabels,
});

describe("the controller's --instance-labels", () => {
  const VARIABLE = 'KINSHIP_INSTANCE_LABELS';
  test.each([
    [{ args: ['run'] }, 'argocd-cm'],
    [{ args: ['run', '--instance-labels='] }, []],
    [{ command: ['kinship', 'run', '--instance-labels=x'], args: ['--instance-labels', 'a, b'] }, ['a', 'b']],
    [{ args: ['run'], env: [{ name: VARIABLE }] }, []],
    [{ args: ['run', '--instance-labels=a'], env: [{ name: VARIABLE, value: 'b' }] }, ['a']],
    [{ args: ['run'], env: [{ name: VARIABLE, valueFrom: {} }] }, undefined],
    [{ args: ['run'], envFrom: [{}] }, undefined],
    [{ args: ['run', '--instance-labels=$(KEYS)'] }, undefined],
  ])('is read from the container %j', (container, expected) => {
    const deployment = workload('Deployment', 'kinship', 'n', {});
    deployment.spec.template.spec.containers.push(container);
    expect(controllerIn(deployment)).toEqual(running(expected as string[]));
  });

  test.each([
    [DEFAULT_INSTANCE_LABELS, BY_ANNOTATION, 'ExtraInstanceLabel', '--instance-labels=""'],
    [DEFAULT_INSTANCE_LABELS, byLabel(CUSTOM), 'MissingInstanceLabel', `--instance-labels=${CUSTOM}`],
    [DEFAULT_INSTANCE_LABELS, byLabel('argocd.argoproj.io/instance'), 'ExtraInstanceLabel', '=argocd.argoproj.io/'],
    [[], byLabel(INSTANCE), 'MissingInstanceLabel', `--instance-labels=${INSTANCE}`],
  ])('%j does not fit %j, and doctor prints the right value', (labels, argocd, risk, value) => {
    expect(instanceLabelRisks(running(labels), argocd)).toMatchObject([
      { risk, remedy: expect.stringContaining(value) },
    ]);
  });

  test('the remedy names the value if the chart installed the controller', () => {
    expect(instanceLabelRisks({ ...running([]), chart: {} as any }, byLabel(INSTANCE))).toMatchObject([
      { remedy: expect.stringContaining(`instanceLabels: [${INSTANCE}]`) },
    ]);
  });

  test.each([
    [DEFAULT_INSTANCE_LABELS, byLabel(INSTANCE)],
    [[], { ...BY_ANNOTATION, method: 'annotation+label' as const }],
    [[], { labelKeys: [INSTANCE] }],
  ])('%j is no finding under %j', (labels, argocd) => {
    expect(instanceLabelRisks(running(labels), argocd)).toEqual([]);
  });

  test("plan takes the flag, then the controller's value, then Argo CD's, and unlink only ever adds Argo CD's", () => {
    const [alone, installed] = [[], [running(['own'])]].map((controllers) => ({
      settings: byLabel(CUSTOM),
      local: NO_ARGOCD,
      controllers,
    }));
    const chosen = (choose: typeof labelsForPlanning) =>
      [choose(['flag'], installed), choose(undefined, installed), choose(undefined, alone)].map(
        (one) => one.instanceLabels,
      );
    expect(chosen(labelsForPlanning)).toEqual([['flag'], ['own'], [CUSTOM]]);
    expect(chosen(labelsForUnlinking)).toEqual([
      [CUSTOM, 'flag'],
      [CUSTOM, 'own'],
      [...DEFAULT_INSTANCE_LABELS, CUSTOM],
    ]);
    expect(labelsForPlanning(undefined, { controllers: [], local: NO_ARGOCD }).instanceLabels).toEqual(
      DEFAULT_INSTANCE_LABELS,
    );
  });

  test('may be left out, unless Argo CD runs in another cluster', () => {
    const controller = running('argocd-cm');
    expect(instanceLabelRisks(controller, byLabel(CUSTOM))).toEqual([]);
    expect(instanceLabelRisks(controller, byLabel(CUSTOM), DEFAULT_INSTANCE_LABELS)).toMatchObject([
      { risk: 'MissingInstanceLabel' },
    ]);
    const known = { controllers: [controller], local: { followedLabels: [CUSTOM], hasUnreadSettings: false } };
    expect(labelsForPlanning(undefined, known).instanceLabels).toEqual([CUSTOM]);
    const unread = { ...known, local: { ...NO_ARGOCD, hasUnreadSettings: true } };
    expect(() => labelsForUnlinking(undefined, unread)).toThrow('give --instance-labels');
    expect(labelsForUnlinking([CUSTOM], unread).instanceLabels).toEqual([CUSTOM]);
  });

  test.each<[string, Record<string, ArgoCd>, string[], readonly string[]]>([
    ['no Argo CD', {}, [], DEFAULT_INSTANCE_LABELS],
    ['annotation tracking', { a: BY_ANNOTATION }, ['a'], []],
    ['no Application yet', { argocd: BY_ANNOTATION }, [], []],
    ['a method that depends on an unknown version', { a: { labelKeys: [CUSTOM] } }, ['a'], [CUSTOM]],
    ['two Argo CDs', { a: BY_ANNOTATION, b: byLabel(CUSTOM) }, ['a', 'b'], [CUSTOM]],
    ['one of two unread', { a: byLabel(CUSTOM) }, ['a', 'b'], [...DEFAULT_INSTANCE_LABELS, CUSTOM]],
    ["a tenant's ConfigMap beside Argo CD's", { a: BY_ANNOTATION, tenant: byLabel(CUSTOM) }, ['a'], []],
    ["a tenant's ConfigMap alone", { tenant: BY_ANNOTATION }, [], DEFAULT_INSTANCE_LABELS],
  ])('is, by default and with %s, what keeps every child safe', (_, settings, namespaces, expected) => {
    expect(labelsToFollow(new Map(Object.entries(settings)), new Set(namespaces)).all).toEqual(expected);
  });
});

describe('an admission policy', () => {
  const kind = KNOWN_KINDS.find('ConfigMap')!;

  test('covers only the children that its selectors and conditions match', () => {
    const rules = [
      rule('ConfigMap', { label: { key: 'left-alone' } }, { link: 'None', health: { rollUp: {} } }),
      rule({ kinds: ['ConfigMap'], selector: { matchLabels: { tier: 'data' } } }, { label: { key: 'db' } }),
    ];
    const compiled = policyState(policy('p', 'Db.example.com', rules)).policy!;
    const [admission, binding] = generateAdmission([compiled], KNOWN_KINDS, {
      apiVersion: 'v1',
      namespaces: ['a'],
    }).objects;
    const covers = (labels: Fields, namespace = 'a', bound: Fields = binding) =>
      admissionMatcher(admission, [bound as Obj])({
        kind,
        object: configMap('c', namespace, { labels: JSON.parse(JSON.stringify(labels)) }),
        namespaceLabels: { 'kubernetes.io/metadata.name': namespace },
      });
    const child = { [INSTANCE]: 'shop', tier: 'data', db: 'one' };
    expect(covers(child)).toBe(true);
    const changes = [
      { tier: 'web' },
      { db: undefined },
      { 'left-alone': 'one' },
      { [INSTANCE]: undefined, [CUSTOM]: 'shop' },
    ];
    expect(changes.filter((change) => covers({ ...child, ...change }))).toEqual([]);
    expect(covers(child, 'b')).toBe(false);
    expect(covers(child, 'a', { spec: { matchResources: { objectSelector: { matchLabels: { x: 'y' } } } } })).toBe(
      false,
    );
  });

  test('of a shipped policy has conditions that doctor can evaluate', async () => {
    const policies = (await readPolicies([...shippedFiles().values()])).map((one) => ({
      ...one,
      mode: 'Enforce' as const,
    }));
    const conditions = generateAdmission(policies, KNOWN_KINDS, { apiVersion: 'v1' })
      .objects.flatMap(({ spec }) => (spec as Fields).matchConditions ?? [])
      .filter(({ name }) => ['selected', 'where', 'names-a-parent', 'no-earlier-rule', 'exposed'].includes(name));
    const expressions = [...new Set<string>(conditions.map(({ expression }) => expression))];
    expect(expressions.length).toBeGreaterThan(10);
    expect(expressions.filter((expression) => !compileMatchCondition(expression, kind))).toEqual([]);
  });
});

describe('saved objects with argocd-cm', () => {
  const folder = tempFolder();
  afterAll(() => folder.remove());
  function save(name: string, ...items: Obj[]): string {
    writeFileSync(join(folder.path, name), JSON.stringify(items));
    return join(folder.path, name);
  }

  const id = (application: string) => ({ [TRACKING_ID]: `${application}:example.com/Db:a/one` });
  const db = obj('example.com/v1', 'Db', 'one', 'a', { uid: 'db-uid', annotations: id('shop') });
  const resources = [{ group: 'example.com', kind: 'Db', namespace: 'a', name: 'one', status: 'Synced' }];
  const set = workload('StatefulSet', 'one', 'a', {});
  set.spec.volumeClaimTemplates = [{ metadata: { name: 'data' } }];
  const dump = save(
    'dump.json',
    configMap('argocd-cm', 'argocd'),
    workload('StatefulSet', 'argocd-application-controller', 'argocd', {}, { image: 'argocd:v3.1.9' }),
    obj('argoproj.io/v1alpha1', 'Application', 'shop', 'argocd', {}, { status: { resources } }),
    db,
    profile('db', 'Db.example.com'),
    { ...set, metadata: { ...set.metadata, ...ownedBy(db) } },
    pvc('data-one-0', 'a'),
    pvc('copied', 'a', { labels: { db: 'one' }, annotations: id('shop') }),
    pvc('helm', 'a', { labels: { [INSTANCE]: 'some-release' } }),
    configMap('stray', 'a', { annotations: id('shop') }),
    configMap('foreign', 'a', { annotations: id('of-the-hub') }),
  );
  const rules = [
    rule('PersistentVolumeClaim', { label: { key: 'db' } }, { link: 'Tracking' }),
    rule('PersistentVolumeClaim', [], { link: 'Protect' }),
  ];
  const from = [save('policy.json', policy('p', 'Db.example.com', rules)), '--from', dump];

  test.concurrent('plan and explain leave a Helm release alone under annotation tracking', async () => {
    const [plan, explain] = await Promise.all([kinship(['plan', ...from]), kinship(['explain', 'pvc/helm', ...from])]);
    expect(plan.stdout).toContain('1 child: 1 Linked');
    expect(plan.stderr).not.toContain('--instance-labels');
    expect(explain.stdout).toContain('It is neither pruned nor deleted');
    expect(explain.stdout).not.toMatch(/some-release|assumes/);
  });

  test.concurrent("explain does not call another Argo CD's object safe without saying so", async () => {
    const { stdout } = await kinship(['explain', 'cm/foreign', ...from]);
    expect(stdout).toMatch(
      /^ConfigMap a\/foreign\nIt has no link\.\nNo rule is about ConfigMap\. [^]*names Application of-the-hub/,
    );
  });

  test.concurrent('tree draws an Application', async () => {
    expect((await kinship(['tree', 'app/shop', ...from])).stdout).toBe(`Application argocd/shop
├─ Db a/one  in Git
│  ├─ PersistentVolumeClaim copied  Tracking, Linked (not written yet), deleted with the Application [p/rule-0]
│  └─ StatefulSet one  owned
│     └─ PersistentVolumeClaim data-one-0  owner inferred by Argo CD
└─ ConfigMap a/stray  tracked, not in Git, deleted with the Application
`);
  });
});
