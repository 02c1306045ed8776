import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { compilePolicy } from '../../src/policy/compile.ts';
import {
  Cluster,
  configMap,
  Controller,
  eventually,
  INSTANCE,
  kinship,
  linked,
  policy,
  policyStatus,
  rule,
  secret,
  waitFor,
  type Fields,
} from '../support/index.ts';
import { BY_LABEL, DB, DB_CRD, family } from '../support/family.ts';

let cluster: Cluster;
let controller: Controller;

beforeAll(async () => {
  cluster = await Cluster.start({ crds: [DB_CRD], controllers: false });
  controller = await Controller.start(cluster, { env: { KINSHIP_LOG_LEVEL: 'debug' } });
});
afterAll(() => cluster?.stop());

const eventsOf = (name: string) =>
  cluster.list('v1', 'Event', 'default', { fieldSelector: `involvedObject.name=${name}` });

test('many children make one write each, one count for each reason, and one Event for what needs a person', async () => {
  const { db, policy } = await family(cluster, 'many');
  await cluster.create(db('one-twin'));
  const names = Array.from({ length: 150 }, (_, i) => [`one-${i}`, `one-twin-x${i}`]).flat();
  await Promise.all(names.map((name) => cluster.create(configMap(name, 'many'))));
  await policy([rule('ConfigMap', { name: { templates: ['{parent}-*'] } })]);
  await eventually(async () =>
    expect((await policyStatus(cluster, 'many')).counts).toEqual({ Linked: 150, Ambiguous: 150 }),
  );

  expect(await controller.metric('kinship_writes_total', { policy: 'many' })).toBe(150);
  expect(await controller.metric('kinship_time_to_link_seconds_count', { policy: 'many' })).toBe(150);
  expect(await controller.metric('kinship_children', { policy: 'many', reason: 'Ambiguous' })).toBe(150);
  await waitFor(async () => (await eventsOf('many')).length);
  expect(await eventsOf('many')).toMatchObject([
    { reason: 'Ambiguous', message: expect.stringMatching(/and 149 more: the parent could be/) },
  ]);
  expect(await cluster.kubectl(['get', 'linkagepolicy', 'many'])).toMatch(
    /MODE +READY +REASON +LINKED.*\nmany +Enforce +True +Ready +150/,
  );
  expect(controller.logs()).toContainEqual(
    expect.objectContaining({ level: 'info', policy: 'many', reason: 'Linked', time: expect.any(String) }),
  );
});

test("the metrics have client-go's names, and no object's name", async () => {
  const samples = await controller.metrics();
  const names = [
    'depth',
    'adds_total',
    'retries_total',
    'queue_duration_seconds_sum',
    'work_duration_seconds_sum',
    'unfinished_work_seconds',
  ];
  expect(samples.map(({ name }) => name)).toEqual(
    expect.arrayContaining([...names.map((name) => `workqueue_${name}`), 'rest_client_requests_total']),
  );
  expect(JSON.stringify(samples)).not.toContain('one-twin');
  expect((await controller.fetch('/healthz')).status).toBe(200);
  expect((await controller.fetch('/other')).status).toBe(404);
});

test('an exposed child counts as unprotected, and not as linked, until a policy is enforced', async () => {
  const { child, policy } = await family(cluster, 'audited');
  await child('exposed', { labels: { [INSTANCE]: 'app' } });
  const live = await policy([rule('ConfigMap', BY_LABEL)], { mode: 'Audit' });
  const unprotected = () => controller.metric('kinship_exposed_unprotected_children', { policy: 'audited' });
  await eventually(async () => (await unprotected()) === 1);
  const counts = (expected: Fields) =>
    eventually(async () => expect((await policyStatus(cluster, 'audited')).counts).toEqual(expected));
  await counts({ Waiting: 1 });
  await cluster.patch(live, { spec: { mode: 'Enforce' } });
  await eventually(async () => (await unprotected()) === 0);
  await counts({ Linked: 1 });
  await cluster.patch(live, { spec: { mode: 'Audit' } });
  await child('later');
  await counts({ Linked: 1, Waiting: 1 });
});

test('a child counts as a leftover while its parent does not exist', async () => {
  const { db, policy } = await family(cluster, 'left');
  await cluster.create(configMap('kept', 'left', { labels: { db: 'two' } }));
  await policy([rule('ConfigMap', BY_LABEL, { link: 'Protect' })]);
  const becomes = (count: number) =>
    eventually(async () =>
      expect(await controller.metric('kinship_leftover_children', { policy: 'left' })).toBe(count),
    );
  await becomes(1);
  const parent = await cluster.create(db('two'));
  await becomes(0);
  await cluster.delete(parent);
  await becomes(1);
});

test('a policy whose parent kind is in the wrong case is not Ready, and gives the right spelling', async () => {
  const misspelt = await cluster.create(policy('misspelt', 'DB.example.com', [rule('Service', BY_LABEL)]));
  await eventually(async () =>
    expect((await policyStatus(cluster, 'misspelt')).conditions).toMatchObject([
      { status: 'False', message: expect.stringContaining('but it serves Db.example.com') },
    ]),
  );
  await cluster.delete(misspelt);
});

test("a Secret's data reaches no log, Event, metric or status, also when an expression fails on it", async () => {
  const { policy } = await family(cluster, 'secrets');
  const manifest = secret('s', 'secrets', { labels: { db: 'one' } }, { stringData: { password: 'hunter2' } });
  await cluster.kubectl(['apply', '-f', cluster.save('secret.json', manifest)]);
  const leaking = [
    'object["da" + "ta"].password',
    'object.metadata.annotations.map(k, object.metadata.annotations[k])[0]',
  ];
  for (const [i, value] of leaking.entries()) {
    await policy([rule('Secret', { expression: `{"a": "b"}[${value}]` })], {}, `secrets-${i}`);
    await waitFor(async () => (await eventsOf(`secrets-${i}`)).length);
  }
  await policy([rule('Secret', BY_LABEL)]);
  await linked(cluster, manifest, 'Db/one');
  const stored = [await cluster.list('v1', 'Event'), await cluster.list('kinship.dev/v1alpha1', 'LinkagePolicy')];
  expect(controller.log() + (await controller.fetch('/metrics')).text + JSON.stringify(stored)).not.toMatch(
    /hunter2|aHVudGVyMg/,
  );
});

test.each<[string, Fields[], string?]>([
  ['for link: Owner only', [rule('Secret', BY_LABEL, { link: 'Tracking', onParentDelete: 'Delete' })]],
  ['needs match', [rule('Secret')]],
  ['None needs health', [rule('Secret', BY_LABEL, { link: 'None' })]],
  [
    'needs children.selector or children.where',
    [rule({ kinds: ['Secret'], selector: {} }, { name: { templates: ['{parent}'] } }, { onParentDelete: 'Delete' })],
  ],
  ['Labels needs children.selector', [rule('Pod', BY_LABEL, { health: { longRunning: true, recognizeBy: 'Labels' } })]],
  ['rollUp needs match', [rule('Pod', [], { link: 'Protect', health: { rollUp: {} } })]],
  ['needs exactly one of label', [rule('Secret', { ...BY_LABEL, owner: {} })]],
  ['needs exactly one of path', [rule('Secret', { parentField: {} })]],
  ['needs kinds or categories', [rule({}, BY_LABEL)]],
  [
    'In and NotIn need values',
    [rule({ kinds: ['Secret'], selector: { matchExpressions: [{ key: 'a', operator: 'In' }] } }, BY_LABEL)],
  ],
  ['needs parent', [rule('Secret', BY_LABEL)], ''],
])('the API server and the compiler refuse alike: %s', async (message, rules, parent = DB) => {
  const wrong = policy('wrong', parent, rules);
  await expect(cluster.create(wrong)).rejects.toMatchObject({ code: 422, message: expect.stringContaining(message) });
  expect(compilePolicy(wrong).problems).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test.each([
  [['--concurrency=0'], {}, /--concurrency.*1 to 256/],
  [['--metrics-bind-address=nowhere'], {}, /HOST:PORT/],
  [['--policy-selector=a=b=c'], {}, /not a label requirement/],
  [[], { KINSHIP_LEADER_ELECT: 'maybe' }, /KINSHIP_LEADER_ELECT.*true or false/],
  [['--context=absent'], {}, /no context "absent"/],
])('run %j %j is refused with its cause', async (flags, env, cause) => {
  const { code, stderr } = await kinship(['run', '--metrics-bind-address=0', ...flags], {
    kubeconfig: cluster.kubeconfig,
    env,
  });
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(cause) });
});

test('a port that is taken is named, with no stack trace', async () => {
  const { code, stderr } = await kinship(['run', `--metrics-bind-address=127.0.0.1:${controller.port}`], {
    kubeconfig: cluster.kubeconfig,
  });
  expect({ code, stderr }).toEqual({
    code: 1,
    stderr: expect.stringMatching(/^kinship: cannot serve metrics at .*EADDRINUSE.*\n$/),
  });
});
