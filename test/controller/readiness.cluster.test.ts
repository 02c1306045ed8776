/** What a policy's status, Events and metrics say while an edit is being written, and afterwards. */
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import {
  Cluster,
  configMap,
  Controller,
  eventually,
  INSTANCE,
  kinship,
  owners,
  policy,
  policyStatus,
  readyCondition,
  rule,
  secret,
  settle,
  type Fields,
} from '../support/index.ts';
import { BY_LABEL, DB, DB_CRD, db, Stage } from '../support/proxy-stage.ts';
import type { FaultProxy } from '../support/proxy.ts';

let cluster: Cluster;
beforeAll(async () => {
  cluster = await Cluster.start({ controllers: false, crds: [DB_CRD] });
});
afterAll(() => cluster?.stop());

const DELETE = rule('ConfigMap', BY_LABEL, { name: 'maps', onParentDelete: 'Delete' });
const RETAIN = rule('ConfigMap', BY_LABEL, { name: 'maps' });
const TYPO = rule('ConfigMap', { label: { key: 'bd' } }, { name: 'maps' });

const edit = ({ name }: Stage, ...rules: Fields[]) => cluster.patch(policy(name, DB, []), { spec: { rules } });
const reports = ({ name }: Stage, observedGeneration: number, reason: string, message = /./) =>
  eventually(async () =>
    expect(await readyCondition(cluster, name)).toMatchObject({
      observedGeneration,
      reason,
      status: reason === 'Ready' ? 'True' : 'False',
      message: expect.stringMatching(message),
    }),
  );
const warnings = async ({ name }: Stage, reason: string) =>
  (await cluster.list('v1', 'Event', 'default', { fieldSelector: `involvedObject.name=${name},reason=${reason}` })).map(
    ({ message }) => message,
  );

/** Keeps the writes to children from the server until the returned function is called. */
function holdWrites(proxy: FaultProxy): () => void {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  proxy.inject((call) => call.isWrite && call.concerns('configmaps') && released);
  return release;
}

test.concurrent('Ready waits for the writes of an edit, also across a restart, but not for a new child', async () => {
  // This name sorts first, because no Delete link is written while an earlier policy is another shard's.
  const stage = await Stage.set(cluster, 'ahead', [DELETE]);
  const children = await stage.backlog(5);
  const { proxy, controller } = await stage.runProxied();
  await reports(stage, 1, 'Ready');
  for (const child of children) expect(await owners(cluster, child)).toEqual(['Db/one']);

  let release = holdWrites(proxy);
  await edit(stage, RETAIN);
  await reports(stage, 2, 'Waiting');
  await controller.restart();
  await settle();
  await reports(stage, 2, 'Waiting');
  expect(await controller.metric('kinship_policy_ready')).toBe(0);
  release();
  await reports(stage, 2, 'Ready');
  for (const child of children) expect(await owners(cluster, child)).toContain('Namespace/kube-system');

  release = holdWrites(proxy);
  await stage.child();
  await eventually(async () => (await policyStatus(cluster, stage.name)).counts?.Waiting === 1);
  expect(await readyCondition(cluster, stage.name)).toMatchObject({ status: 'True' });
  expect(await controller.metric('kinship_policy_ready')).toBe(1);
  release();
  await stage.allLinked();

  release = holdWrites(proxy);
  await edit(stage, TYPO);
  await reports(stage, 3, 'Waiting');
  release();
  await reports(stage, 3, 'Ready');
  expect(await stage.unlinkedCount()).toBe(6);
});

test.concurrent("one shard's Ready does not stand for a shard that has not seen the edit", async () => {
  const east = await Stage.set(cluster, 'east', [RETAIN]);
  await cluster.create(db('one', await cluster.namespace('west')));
  await cluster.create(configMap('c', 'west', { labels: { db: 'one' } }));
  await east.backlog(2);
  const flags = ['--namespaces=west', '--policy-selector=stage=east'];
  const [first, west] = await Promise.all([east.run(), Controller.start(cluster, { flags })]);
  await eventually(async () =>
    expect((await policyStatus(cluster, 'east')).rules).toEqual([{ name: 'maps', children: 3, linked: 3 }]),
  );
  await west.kill();
  await edit(east, TYPO);
  await reports(east, 2, 'Waiting', /the shard for west has not reported on generation 2/);
  expect(await first.metric('kinship_policy_ready')).toBe(0);
  await west.restart();
  await reports(east, 2, 'Ready');
  expect(await owners(cluster, configMap('c', 'west'))).toEqual([]);
});

test.concurrent.each([
  [500, 'WriteFailed'],
  [403, 'Forbidden'],
])('writes that keep failing with %i end Ready, in the words of the server', async (code, reason) => {
  const stage = await Stage.set(cluster, `failing-${code}`);
  const { proxy, controller } = await stage.runProxied();
  await reports(stage, 1, 'Ready');
  const mend = proxy.inject((call) => call.isWrite && call.concerns('configmaps') && call.refuse(code));
  await stage.child();
  // The message ends with the server's words, because RBAC is not the cause.
  await reports(stage, 1, reason, new RegExp(`injected ${code}$`));
  expect(await controller.metric('kinship_policy_ready')).toBe(0);
  await eventually(async () => expect(await warnings(stage, reason)).toHaveLength(1));
  mend();
  await reports(stage, 1, 'Ready');
  expect(await stage.unlinkedCount()).toBe(0);
});

test.concurrent('a renamed rule is no withdrawal, but a mistake made while no controller ran is one', async () => {
  const secrets = rule('Secret', BY_LABEL, { name: 'secrets' });
  const stage = await Stage.set(cluster, 'typo', [RETAIN, secrets]);
  await stage.backlog(4);
  await Promise.all([...'abcde'].map((name) => cluster.create(secret(name, 'typo', { labels: { db: 'one' } }))));
  const controller = await stage.run();
  await reports(stage, 1, 'Ready');
  await edit(stage, RETAIN, { ...secrets, name: 'renamed' });
  await reports(stage, 2, 'Ready');
  expect(await controller.metric('kinship_links_withdrawn_total')).toBe(0);

  await controller.kill();
  await edit(stage, TYPO, secrets);
  await controller.restart();
  await reports(stage, 3, 'Ready');
  expect((await policyStatus(cluster, 'typo')).rules).toEqual([
    { name: 'maps', children: 0, linked: 0 },
    { name: 'secrets', children: 5, linked: 5 },
  ]);
  expect(await controller.metric('kinship_links_withdrawn_total')).toBe(4);
  await eventually(async () =>
    expect(await warnings(stage, 'LinksWithdrawn')).toEqual([
      expect.stringContaining('generation 3 withdraws 4 of the 4 links of rule maps.'),
    ]),
  );
});

test.concurrent(
  'the children that keep the anchor when a rule switches off are listed until they lose it',
  async () => {
    const unless = { kinds: ['Secret'], selector: { matchLabels: { operator: 'new' } } };
    // `plan` reads every policy in the cluster, so these children have a label that the other tests' policies ignore.
    const gated = rule('ConfigMap', { label: { key: 'of' } }, { name: 'maps', unless });
    const stage = await Stage.set(cluster, 'off', [gated]);
    const exposed = await cluster.create(configMap('exposed', 'off', { labels: { of: 'one', [INSTANCE]: 'app' } }));
    await cluster.create(configMap('plain', 'off', { labels: { of: 'one' } }));
    await stage.run();
    await reports(stage, 1, 'Ready');
    const kept = async () => (await policyStatus(cluster, 'off')).keptAnchors;
    expect(await kept()).toBeUndefined();

    await cluster.create(secret('operator', 'off', { labels: { operator: 'new' } }));
    await eventually(async () => expect(await owners(cluster, exposed)).toEqual(['Namespace/kube-system']));
    await eventually(async () => expect(await kept()).toEqual({ count: 1, children: ['ConfigMap/off/exposed'] }));
    await eventually(async () =>
      expect(await warnings(stage, 'AnchorsKept')).toEqual([expect.stringContaining('ConfigMap/off/exposed')]),
    );
    const file = cluster.save('off.json', policy('off', DB, [gated]));
    const { stdout } = await kinship(['plan', file, '-n', 'off'], { kubeconfig: cluster.kubeconfig });
    expect(stdout).toContain('switched off:\n  ConfigMap off/exposed [off/maps]\n');

    await cluster.patch(exposed, { metadata: { labels: { [INSTANCE]: null } } });
    await stage.withdrawn(exposed);
    await eventually(async () => expect(await kept()).toBeUndefined());
  },
);
