import { afterAll, beforeAll, expect, test } from '@jest/globals';
import {
  ANCHOR,
  annotations,
  Cluster,
  collected,
  configMap,
  Controller,
  event,
  eventually,
  gone,
  guarded,
  INSTANCE,
  linked,
  metadata,
  owners,
  policyStatus,
  readyCondition,
  rule,
  secret,
  settle,
  TRACKING_ID,
  untouched,
  type Fields,
  type Obj,
} from '../support/index.ts';
import { BY_LABEL, DB_CRD, family, reported } from '../support/family.ts';

let cluster: Cluster;
let controller: Controller;

beforeAll(async () => {
  cluster = await Cluster.start({ crds: [DB_CRD], controllers: ['garbagecollector'] });
  controller = await Controller.start(cluster);
});
afterAll(() => cluster?.stop());

const TRACKED = { annotations: { [TRACKING_ID]: 'app:example.com/Db:x/one' } };
const LINKS: [string, Fields][] = [
  ['retain', {}],
  ['delete', { onParentDelete: 'Delete' }],
  ['tracking', { link: 'Tracking' }],
];
const countsBecome = (name: string, counts?: object) =>
  eventually(async () => expect((await policyStatus(cluster, name)).counts).toEqual(counts));
const wipe = (child: Obj) => cluster.patch(child, { metadata: { managedFields: [{}] } });
const versions = (objects: Obj[]) =>
  Promise.all(objects.map(async (object) => (await cluster.get(object))?.metadata.resourceVersion));

/** A family with a plain, an exposed and a wiped child, all linked. */
async function linkedFamily(name: string, link: Fields) {
  const made = await family(cluster, name, TRACKED);
  const live = await made.policy([rule('ConfigMap', BY_LABEL, link)]);
  const [plain, exposed, wiped] = [
    await made.child('plain'),
    await made.child('exposed', { labels: { [INSTANCE]: 'app' } }),
    await made.child('wiped'),
  ];
  await countsBecome(name, { Linked: 3 });
  expect((await wipe(wiped)).metadata.managedFields).toBeUndefined();
  const withdrawn = async () => {
    await eventually(() => untouched(cluster, plain, wiped));
    await eventually(async () => expect(await owners(cluster, exposed)).toEqual(link.link ? [] : [ANCHOR]));
    await eventually(async () => (await annotations(cluster, exposed))[TRACKING_ID] === undefined);
    expect(await guarded(cluster, exposed)).toBe(link.link === 'Tracking');
  };
  return { ...made, live, plain, withdrawn };
}

test('narrowing or deleting a policy withdraws its links, also after managedFields was wiped, and exposes no child', async () => {
  await Promise.all(
    LINKS.flatMap(([name, link]) => [
      linkedFamily(`narrowed-${name}`, link).then(async ({ live, scoped, withdrawn }) => {
        await cluster.patch(live, { spec: { rules: scoped([{ name: 'r', ...rule('Secret', BY_LABEL, link) }]) } });
        await withdrawn();
      }),
      linkedFamily(`deleted-${name}`, link).then(async ({ live, plain, withdrawn }) => {
        await cluster.delete(live);
        await gone(cluster, live);
        await untouched(cluster, plain);
        await withdrawn();
      }),
    ]),
  );
});

test('a reference that a second manager also holds goes together with the anchor', async () => {
  const { one, child, policy } = await family(cluster, 'shared');
  await policy([rule('ConfigMap', BY_LABEL)]);
  const shared = await child('shared');
  await linked(cluster, shared, one);
  const ownerReferences = (await metadata(cluster, shared)).ownerReferences.filter(({ kind }: Fields) => kind === 'Db');
  await cluster.apply(configMap('shared', 'shared', { ownerReferences }), 'second');
  await cluster.patch(shared, { metadata: { labels: null } });
  await eventually(async () => !(await owners(cluster, shared)).includes(ANCHOR));
  await cluster.delete(one);
  await collected(cluster);
  expect(await owners(cluster, shared)).toEqual([]);
});

test('Audit, an invalid policy and an expression that throws each keep their links, and disturb no other policy', async () => {
  const changes: Record<string, (scoped: (rules: Fields[]) => Fields[]) => Fields> = {
    audit: () => ({ mode: 'Audit' }),
    invalid: (scoped) => ({ rules: scoped([{ name: 'r', ...rule('ConfigMap', { event: { pattern: '(' } }) }]) }),
    throwing: (scoped) => ({
      rules: scoped([{ name: 'r', ...rule('ConfigMap', { expression: 'object.spec.absent' }) }]),
    }),
  };
  await Promise.all(
    Object.entries(changes).map(async ([name, change]) => {
      const { live, plain, child, policy, scoped } = await linkedFamily(name, {});
      await reported(cluster, await cluster.patch(live, { spec: change(scoped) }));
      await cluster.patch(plain, { metadata: { labels: null } });
      await policy([rule('ConfigMap', { label: { key: 'other' } })], {}, `z-${name}`);
      await linked(cluster, await child('neighbour', { labels: { other: 'one' } }), 'Db/one');
      for (const each of ['plain', 'wiped'])
        expect(await owners(cluster, configMap(each, name))).toEqual(['Db/one', ANCHOR]);
    }),
  );
  expect(await readyCondition(cluster, 'invalid')).toMatchObject({
    status: 'False',
    reason: 'Invalid',
    message: expect.stringContaining('spec.rules[0].match[0].event.pattern'),
  });
  expect((await readyCondition(cluster, 'throwing'))?.message).toContain('No such key: spec');
});

test('what stopped matching while Kinship was down is withdrawn, and the finalizer waits for that', async () => {
  const deleted = await Promise.all(LINKS.map(([name, link]) => linkedFamily(`down-${name}`, link)));
  const { policy, scoped } = await family(cluster, 'down-kind');
  const moved = await policy([rule('Endpoints', BY_LABEL)]);
  const unwatched = await cluster.create({ ...secret('e', 'down-kind', { labels: { db: 'one' } }), kind: 'Endpoints' });
  await linked(cluster, unwatched, 'Db/one');

  await controller.kill();
  await cluster.patch(moved, { spec: { rules: scoped([{ name: 'r', ...rule('Secret', BY_LABEL) }]) } });
  for (const { live } of deleted) await cluster.delete(live);
  expect((await cluster.get(deleted[0]!.live))?.metadata.finalizers).toEqual(['kinship.dev/withdraw']);
  await controller.restart();
  for (const { live, withdrawn } of deleted) await withdrawn().then(() => gone(cluster, live));
  await eventually(() => untouched(cluster, unwatched));
  await eventually(async () => expect((await policyStatus(cluster, 'down-kind')).writtenKinds).toBeUndefined());
});

test('a stop leaves the links, and a restart writes nothing, also after the Events have expired', async () => {
  const told = await Promise.all(
    LINKS.map(async ([name, link]) => {
      const { one, child, policy } = await family(cluster, `told-${name}`, TRACKED);
      await policy([rule({ kinds: ['ConfigMap'], where: 'true' }, { event: { pattern: 'made (?P<name>.+)' } }, link)]);
      const [made, telling] = [await child('made'), await cluster.create(event('e', one, 'Made', 'made made'))];
      await countsBecome(`told-${name}`, { Linked: 1 });
      expect(await controller.metric('kinship_writes_total', { policy: `told-${name}` })).toBe(1);
      await cluster.delete(telling);
      return made;
    }),
  );
  await settle();
  const everything = [
    ...(await cluster.list('v1', 'ConfigMap')),
    ...(await cluster.list('kinship.dev/v1alpha1', 'LinkagePolicy')),
  ];
  const ours = everything.filter(({ metadata }) => metadata.namespace !== 'kube-system');
  const before = await versions(ours);
  expect(await controller.stop()).toMatchObject({ code: 0 });
  await controller.restart();
  await settle();
  expect(await versions(ours)).toEqual(before);
  expect(await controller.metric('rest_client_requests_total', { method: 'PATCH' })).toBe(0);
  for (const { metadata } of told) await countsBecome(metadata.namespace!, { Linked: 1 });
});
