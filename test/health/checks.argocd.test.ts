/** The generated Lua, run by the real Argo CD. The tests write what the controller would, so no controller runs. */
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { generateArgoCdCm } from '../../src/generate/argocd-cm/argocd-cm.ts';
import { luaString } from '../../src/generate/argocd-cm/lua.ts';
import { healthOf } from '../../src/health/builtin/builtin.ts';
import {
  HEALTH,
  HEALTH_GENERATION,
  HEALTH_MESSAGE,
  HEALTH_SOURCE,
  IGNORE_RESTART_POLICY,
} from '../../src/model/keys.ts';
import { kindIdOf } from '../../src/model/kind.ts';
import { compilePolicy } from '../../src/policy/compile.ts';
import {
  ArgoCd,
  Cluster,
  configMap,
  crd,
  eventually,
  keyOf,
  obj,
  ownedBy,
  policy,
  rule,
  type Fields,
  type Obj,
  type Tree,
} from '../support/index.ts';
import { OTHER_KINDS, pod, pods, READY_POD, type Sample } from './samples.ts';

const APP = 'samples';
const MARK = { [IGNORE_RESTART_POLICY]: 'true' };
const HOOK = 'argocd.argoproj.io/hook';
const OPTED_IN = { health: 'rolled-up' };
const AWKWARD = 'a "quote", a \\, ]] end --\n\u00e9\u{1f600}1';

const ORDINARY = [...pods('always', 'Always'), ...pods('never', 'Never'), ...pods('on-failure', 'OnFailure')];
const MARKED = pods('marked', 'Never', { annotations: MARK });
const HOOKS = pods('hook', 'Never', { annotations: { ...MARK, [HOOK]: 'PreSync' } }, ['Pending', 'Running']);
const readyPod = (name: string, metadata: Fields) => pod(name, 'OnFailure', READY_POD, metadata);
const TERMINATING = [
  readyPod('terminating', { annotations: MARK, finalizers: ['example.com/hold'] }),
  pod(
    'terminating-hook',
    'Never',
    { phase: 'Succeeded' },
    { annotations: { [HOOK]: 'Sync' }, finalizers: ['argocd.argoproj.io/hook-finalizer'] },
  ),
];
const RECOGNITION: [Sample, string][] = [
  [readyPod('by-labels', { labels: { role: 'driver', app: 'x' } }), 'Healthy'],
  [readyPod('other-value', { labels: { role: 'client', app: 'x' } }), 'Progressing'],
  [readyPod('label-missing', { labels: { role: 'driver' } }), 'Progressing'],
  [readyPod('label-excluded', { labels: { role: 'driver', app: 'x', tier: 'batch' } }), 'Progressing'],
  [readyPod('label-forbidden', { labels: { role: 'driver', app: 'x', once: '' } }), 'Progressing'],
  [readyPod('marked-false', { annotations: { [IGNORE_RESTART_POLICY]: 'false' } }), 'Progressing'],
  [readyPod('helm-hook', { annotations: { ...MARK, 'helm.sh/hook': 'test' } }), 'Progressing'],
  [readyPod('skipped-hook', { annotations: { ...MARK, [HOOK]: 'Skip' } }), 'Healthy'],
];

const rollsUp = (name: string, parent: Fields, more?: Fields) =>
  policy(name, parent, [rule('Secret', { owner: {} }, { link: 'None', health: { rollUp: {} } })], more);
const DB = { kinds: ['Db.v1.example.com'] };
const drivers = {
  matchExpressions: [
    { key: 'role', operator: 'In', values: ['driver', 'executor'] },
    { key: 'app', operator: 'Exists' },
    { key: 'tier', operator: 'NotIn', values: ['batch'] },
    { key: 'once', operator: 'DoesNotExist' },
  ],
};
const inNamespace = (name: string) => ({ matchLabels: { 'kubernetes.io/metadata.name': name } });
const POLICIES = [
  policy('pods', 'ConfigMap', [
    rule(
      { kinds: ['Pod'], selector: drivers },
      { owner: {} },
      { link: 'None', health: { longRunning: true, recognizeBy: 'Labels' } },
    ),
  ]),
  rollsUp('opt-in', { ...DB, selector: { matchLabels: OPTED_IN } }),
  rollsUp('here', { ...DB, selector: { matchLabels: { team: 'here' } }, namespaceSelector: inNamespace(APP) }),
  rollsUp('elsewhere', { ...DB, namespaceSelector: inNamespace('elsewhere') }),
  rollsUp('where', { ...DB, selector: { matchLabels: { team: 'where' } }, where: 'object.spec.large' }),
  rollsUp('audit', DB, { mode: 'Audit' }),
  rollsUp('own', { kinds: ['Cache.example.com'], selector: { matchLabels: OPTED_IN } }),
  rollsUp('built-in', {
    kinds: [...new Set(OTHER_KINDS.map(kindIdOf))].filter((kind) => !kind.endsWith('.autoscaling')),
    selector: { matchLabels: OPTED_IN },
  }),
];
const OWN_CHECK = `hs = {}
if obj.spec.own == nil then return hs end
hs.status = string.upper(obj.spec.own:sub(1, 1)) .. obj.spec.own:sub(2)
hs.message = ${luaString(AWKWARD)}
return hs -- with no newline after this comment`;

interface Parent {
  kind?: string;
  labels?: Fields;
  spec?: Fields;
  verdict?: string;
  annotations?: Fields;
}
const PARENTS: [string, string, Parent][] = [
  ['with a Healthy verdict', 'Healthy', { verdict: 'Healthy' }],
  ['with a Progressing verdict', 'Progressing', { verdict: 'Progressing' }],
  ['with a Degraded verdict', 'Degraded', { verdict: 'Degraded' }],
  ['with no verdict', 'Progressing', {}],
  ['with a verdict that is none', 'Progressing', { verdict: 'Suspended' }],
  [
    'with a verdict on an older generation',
    'Progressing',
    { verdict: 'Healthy', annotations: { [HEALTH_GENERATION]: '0' } },
  ],
  [
    "with a copy of another object's verdict",
    'Progressing',
    { verdict: 'Healthy', annotations: { [HEALTH_SOURCE]: '8-other/opt-in' } },
  ],
  ['that only an Audit policy, or one for another namespace, selects', 'Healthy', { labels: {} }],
  ['that opted out after a Degraded verdict', 'Healthy', { labels: {}, verdict: 'Degraded' }],
  ["that a second policy selects by its namespace's name", 'Progressing', { labels: { team: 'here' } }],
  ['that `where` may leave out', 'Healthy', { labels: { team: 'where' } }],
  ['that `where` took in', 'Degraded', { labels: { team: 'where' }, verdict: 'Degraded' }],
  ['that is unselected and has its own check', 'Suspended', { kind: 'Cache', labels: {}, spec: { own: 'suspended' } }],
  [
    'whose own check is worse than its verdict',
    'Degraded',
    { kind: 'Cache', spec: { own: 'degraded' }, verdict: 'Healthy' },
  ],
  [
    'whose own check is better than its verdict',
    'Degraded',
    { kind: 'Cache', spec: { own: 'healthy' }, verdict: 'Degraded' },
  ],
  ['whose own check has no answer', 'Healthy', { kind: 'Cache', verdict: 'Healthy' }],
];

const ready = (status: string, reason: string, observedGeneration = 1) => ({
  conditions: [
    { type: 'Ready', status, reason, message: reason, observedGeneration, lastTransitionTime: '2020-01-01T00:00:00Z' },
  ],
});
const POLICY_STATES: [string, string, Fields][] = [
  ['unread', 'Progressing', {}],
  ['ready', 'Healthy', ready('True', 'Ready')],
  ['changed', 'Progressing', ready('True', 'Ready', 0)],
  ['waiting', 'Progressing', ready('False', 'Waiting')],
  ['forbidden', 'Degraded', ready('False', 'Forbidden')],
];

describe.each(['3.4.3', '2.12.3'] as const)('the generated checks on Argo CD %s', (version) => {
  let cluster: Cluster;
  let stored: Obj[];
  let before: Tree['nodes'];
  let after: Tree['nodes'];

  async function createParent(
    index: number,
    meta: Fields,
    { kind = 'Db', labels = OPTED_IN, spec = {}, verdict, annotations }: Parent,
  ) {
    const parent = await cluster.create(
      obj('example.com/v1', kind, `parent-${index}`, APP, { ...meta, labels }, { spec }),
    );
    if (!verdict) return;
    const source = `${parent.metadata.uid}/opt-in`;
    const written = { [HEALTH]: verdict, [HEALTH_MESSAGE]: 'why', [HEALTH_GENERATION]: '1', [HEALTH_SOURCE]: source };
    await cluster.patch(parent, { metadata: { annotations: { ...written, ...annotations } } });
  }

  beforeAll(async () => {
    cluster = await Cluster.start({
      controllers: false,
      crds: [crd('example.com', 'Db'), crd('example.com', 'Cache')],
    });
    const argo = await ArgoCd.start(cluster, { version });
    const root = configMap('root', APP);
    await argo.deploy(APP, [root, ...POLICY_STATES.map(([name]) => rollsUp(name, DB))]);
    const meta = { namespace: APP, ...ownedBy((await cluster.get(root))!) };
    const samples = [
      ...ORDINARY,
      ...MARKED,
      ...HOOKS,
      ...TERMINATING,
      ...RECOGNITION.map(([sample]) => sample),
      ...OTHER_KINDS,
    ];
    stored = await Promise.all(
      samples.map(async ({ status, ...sample }) =>
        cluster.patch(
          await cluster.create({ ...sample, metadata: { ...sample.metadata, ...meta } }),
          { status },
          'status',
        ),
      ),
    );
    await Promise.all([
      ...TERMINATING.map(({ metadata }) => cluster.delete(obj('v1', 'Pod', metadata.name, APP))),
      ...PARENTS.map(([, , parent], index) => createParent(index, meta, parent)),
      ...POLICY_STATES.map(([name, , status]) => cluster.patch(rollsUp(name, DB), { status }, 'status')),
    ]);

    // A change of its checks makes Argo CD list everything again, so one changed answer shows that all are fresh.
    const treeWith = async (data: Fields, key: string, health: string) => {
      await argo.configure(data);
      return eventually(async () => {
        const { nodes } = await argo.tree(APP);
        return nodes[key]?.health === health && nodes;
      }) as Promise<Tree['nodes']>;
    };
    const probe = (status: string) => ({
      'resource.customizations.health.ConfigMap': `return { status = "${status}" }`,
    });
    before = await treeWith(probe('Suspended'), keyOf(root), 'Suspended');
    const policies = POLICIES.map((document) => compilePolicy(document).policy!);
    const { data } = generateArgoCdCm(policies, { ownChecks: new Map([['Cache.example.com', OWN_CHECK]]) }).configMap;
    after = await treeWith({ ...data, ...probe('Healthy') }, keyOf(root), 'Healthy');
  });
  afterAll(() => cluster?.stop());

  const answers = (nodes: Tree['nodes'], samples: Sample[], rename = (key: string) => key) =>
    samples.map((sample) => {
      const { health, message } = nodes[rename(keyOf(sample))]!;
      return { name: sample.metadata.name, health, message };
    });

  test("give Argo CD's own status and message for every phase, restart policy and container state", () => {
    expect(new Set(answers(before, ORDINARY).map(({ health }) => health))).toEqual(
      new Set(['Healthy', 'Progressing', 'Degraded', 'Unknown']),
    );
    expect(answers(after, ORDINARY)).toEqual(answers(before, ORDINARY));
  });

  test('judge a long-running Pod as Argo CD judges one that always restarts', () => {
    expect(before['Pod/marked-running-ready']!.health).toBe('Progressing');
    expect(answers(after, MARKED)).toEqual(answers(before, MARKED, (key) => key.replace('marked', 'always')));
  });

  test('change nothing for a hook or a terminating Pod, even a marked one', () => {
    expect(answers(after, [...HOOKS, ...TERMINATING])).toEqual(answers(before, [...HOOKS, ...TERMINATING]));
  });

  test.each(RECOGNITION.map(([{ metadata }, health]) => [metadata.name, health]))(
    'call the ready Pod %s %s',
    (name, health) => {
      expect(after[`Pod/${name}`]!.health).toBe(health);
    },
  );

  test("keep Argo CD's status for an unselected parent of a built-in kind", () => {
    const statuses = (nodes: Tree['nodes']) =>
      OTHER_KINDS.map((sample) => [keyOf(sample), nodes[keyOf(sample)]!.health]);
    expect(statuses(after)).toEqual(statuses(before));
    expect(after['Deployment/paused']!.message).not.toBe(before['Deployment/paused']!.message);
  });

  test.each(PARENTS.map(([what, health, { kind = 'Db' }], index) => [what, health, `${kind}/parent-${index}`]))(
    'call a parent %s %s',
    (_, health, key) => expect(after[key]!.health).toBe(health),
  );

  test("show a verdict's message, and keep any text as text", () => {
    const messages = Object.values(after).map(({ message }) => message);
    expect(messages).toEqual(expect.arrayContaining(['why', AWKWARD]));
  });

  test.each(POLICY_STATES)('call a LinkagePolicy that is %s %s', (name, health) => {
    expect(after[`LinkagePolicy/${name}`]!.health).toBe(health);
  });

  test('a roll-up reads each built-in kind as this Argo CD does, with Suspended and Unknown as Progressing', () => {
    const compared = stored.filter(
      ({ metadata }) => !metadata.finalizers?.some((name: string) => !name.startsWith('kubernetes.io/')),
    );
    const ours = compared.map((object) => [keyOf(object), healthOf(kindIdOf(object), object, false).status]);
    const theirs = compared.map((object) => [
      keyOf(object),
      before[keyOf(object)]!.health!.replace(/Suspended|Unknown/, 'Progressing'),
    ]);
    expect(ours).toEqual(theirs);
  });
});
