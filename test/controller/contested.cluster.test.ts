import { afterAll, beforeAll, expect, test } from '@jest/globals';
import {
  ANCHOR,
  Cluster,
  configMap,
  Controller,
  eventually,
  INSTANCE,
  linked,
  owners,
  policyStatus,
  rule,
  settle,
  waitFor,
  type Obj,
} from '../support/index.ts';
import { BY_LABEL, DB_CRD, family } from '../support/family.ts';

let cluster: Cluster;
let controller: Controller;

beforeAll(async () => {
  cluster = await Cluster.start({ crds: [DB_CRD], controllers: false });
  controller = await Controller.start(cluster);
});
afterAll(() => cluster?.stop());

const strip = (child: Obj) => cluster.patch(child, { metadata: { ownerReferences: null } });
const recreate = async ({ metadata: { name, namespace, labels } }: Obj) => {
  await cluster.delete(configMap(name, namespace!));
  await cluster.create(configMap(name, namespace!, { labels }), 'the-operator');
};
const contested = (name: string, count = 1) =>
  eventually(async () => (await policyStatus(cluster, name)).counts?.Contested === count, `${name} gives up`);

async function undo(times: number, child: Obj, how: (child: Obj) => Promise<unknown>) {
  for (let round = 0; round < times; round++) {
    await linked(cluster, child, 'Db/one');
    await how(child);
  }
}

test('the third undoing ends the fight, across restarts, until the policy changes', async () => {
  const { child, policy } = await family(cluster, 'fight');
  const live = await policy([rule('ConfigMap', BY_LABEL)]);
  const [stripped, replaced] = [await child('stripped'), await child('replaced')];
  await Promise.all([undo(2, stripped, strip), undo(2, replaced, recreate)]);
  for (const each of [stripped, replaced]) await linked(cluster, each, 'Db/one');
  await controller.restart();
  await Promise.all([undo(1, stripped, strip), undo(1, replaced, recreate)]);
  await contested('fight', 2);

  const { contests } = await policyStatus(cluster, 'fight');
  expect(Object.fromEntries(contests.map(({ child, message }: any) => [child, message]))).toEqual({
    'ConfigMap/fight/stripped': expect.stringMatching(/stripped.*Try link: Tracking/),
    'ConfigMap/fight/replaced': expect.stringMatching(/re-created.*the-operator.*recreated: Expected/),
  });
  const told = await waitFor(async () =>
    (await cluster.list('v1', 'Event', 'default')).find(({ reason }) => reason === 'Contested'),
  );
  expect(told).toMatchObject({
    type: 'Warning',
    involvedObject: { name: 'fight' },
    message: expect.stringMatching(/ConfigMap fight\/.*Try/),
  });

  await controller.restart();
  await settle();
  expect([await owners(cluster, stripped), await owners(cluster, replaced)]).toEqual([[], []]);
  await cluster.patch(live, { spec: { ancestorKinds: ['Secret'] } });
  for (const each of [stripped, replaced]) await linked(cluster, each, 'Db/one');
});

test('an exposed child is protected however often that is undone', async () => {
  const { child, policy } = await family(cluster, 'exposed');
  await policy([rule('ConfigMap', BY_LABEL)]);
  const exposed = await child('exposed', { labels: { [INSTANCE]: 'app' } });
  await undo(3, exposed, strip);
  await contested('exposed');
  for (let round = 0; round < 3; round++) {
    await eventually(async () => expect(await owners(cluster, exposed)).toEqual([ANCHOR]));
    await strip(exposed);
  }
});

test('a parent reference whose anchor keeps being stripped does not stay alone', async () => {
  const { child, policy } = await family(cluster, 'halved');
  await policy([rule('ConfigMap', BY_LABEL)]);
  const halved = await child('halved');
  for (let round = 0; round < 3; round++) {
    const { ownerReferences } = (await waitFor(
      async () => (await owners(cluster, halved)).length === 2 && (await cluster.get(halved))!.metadata,
    )) as any;
    await cluster.patch(halved, { metadata: { ownerReferences: ownerReferences.slice(0, 1) } });
  }
  await contested('halved');
  await eventually(async () => expect(await owners(cluster, halved)).toEqual([]));
});

test("routine re-creation, Kinship's own withdrawals and a new parent are no objection", async () => {
  const { child, policy, db } = await family(cluster, 'routine');
  const rotated = { kinds: ['ConfigMap'], selector: { matchLabels: { rotated: 'yes' } } };
  await policy([rule(rotated, BY_LABEL, { recreated: 'Expected' }), rule('ConfigMap', BY_LABEL)]);
  const [token, toggled] = [await child('token', { labels: { rotated: 'yes' } }), await child('toggled')];
  await undo(4, token, recreate);
  await undo(4, toggled, async () => {
    await cluster.patch(toggled, { metadata: { labels: { db: null } } });
    await eventually(async () => (await owners(cluster, toggled)).length === 0);
    await cluster.patch(toggled, { metadata: { labels: { db: 'one' } } });
  });
  await undo(4, toggled, async () => {
    await Promise.all([cluster.delete(db('one')), cluster.delete(toggled)]);
    await cluster.create(db('one'));
    await child('toggled');
  });
  await eventually(async () => expect(await policyStatus(cluster, 'routine')).toMatchObject({ counts: { Linked: 2 } }));
  expect((await policyStatus(cluster, 'routine')).contests).toBeUndefined();
});
