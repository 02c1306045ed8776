import { afterAll, beforeAll, expect, test } from '@jest/globals';
import {
  ANCHOR,
  annotations,
  Cluster,
  collected,
  configMap,
  Controller,
  crd,
  event,
  eventually,
  gone,
  guarded,
  INSTANCE,
  linked,
  metadata,
  obj,
  ownedBy,
  owners,
  policy,
  policyStatus,
  rule,
  TRACKING_ID,
  untouched,
  workload,
  type Obj,
} from '../support/index.ts';
import { BY_LABEL, DB, DB_CRD, family, reported } from '../support/family.ts';

let cluster: Cluster;

beforeAll(async () => {
  cluster = await Cluster.start({ crds: [DB_CRD], controllers: ['garbagecollector'] });
  await Controller.start(cluster);
});
afterAll(() => cluster?.stop());

const ownersBecome = (child: Obj, ...expected: string[]) =>
  eventually(async () => expect(await owners(cluster, child)).toEqual(expected));
const countsBecome = (name: string, counts: object) =>
  eventually(async () => expect((await policyStatus(cluster, name)).counts).toEqual(counts));

test.concurrent('each matcher finds its parent, in whichever order parent, child and Event arrive', async () => {
  const { db, policy } = await family(cluster, 'order');
  await policy([
    rule('ConfigMap', [
      BY_LABEL,
      { annotation: { key: 'of' } },
      { parentField: { expression: 'object.?spec.configs.orValue([])' } },
      { event: { reason: 'Made', pattern: 'made (?P<name>\\S+)' } },
      { claimRef: { path: 'data' } },
      { trackingId: {} },
      { expression: 'object.metadata.name.startsWith("cel.") ? object.metadata.name.substring(4) : ""' },
      { name: { templates: ['data-{parent}-{n}'] } },
    ]),
  ]);
  const childrenOf = (parent: string) => [
    configMap(`labelled-${parent}`, 'order', { labels: { db: parent } }),
    configMap(`annotated-${parent}`, 'order', { annotations: { of: parent } }),
    configMap(`claimed-${parent}`, 'order', {}, { data: { kind: 'Db', name: parent } }),
    configMap(`tracked-${parent}`, 'order', { annotations: { [TRACKING_ID]: `app:example.com/Db:order/${parent}` } }),
    ...[`listed-${parent}`, `told-${parent}`, `cel.${parent}`, `data-${parent}-0`].map((name) =>
      configMap(name, 'order'),
    ),
  ];
  const announce = async (name: string) => {
    const parent = await cluster.create(db(name, {}, { spec: { configs: [`listed-${name}`] } }));
    await cluster.create(event(name, parent, 'Made', `made told-${name}`));
  };
  await announce('early');
  await cluster.createAll(...childrenOf('early'), ...childrenOf('late'));
  await countsBecome('order', { Linked: 8, NoParent: 5 });
  await announce('late');
  for (const parent of ['early', 'late'])
    for (const child of childrenOf(parent)) await ownersBecome(child, `Db/${parent}`, ANCHOR);
});

test.concurrent('a link goes when a second parent makes it Ambiguous, and comes back when that goes', async () => {
  const { db, child, policy } = await family(cluster, 'ambiguous');
  await policy([rule('ConfigMap', { name: { templates: ['{parent}', '{parent}-repl'] } })]);
  const replica = await child('one-repl');
  await linked(cluster, replica, 'Db/one');
  const rival = await cluster.create(db('one-repl'));
  await ownersBecome(replica);
  await countsBecome('ambiguous', { Ambiguous: 1 });
  await cluster.delete(rival);
  await linked(cluster, replica, 'Db/one');
});

test.concurrent.each(['Background', 'Foreground'] as const)(
  'under %s deletion Retain keeps every child and Delete none',
  async (how) => {
    const { one, child, policy } = await family(cluster, how.toLowerCase());
    const doomed = { kinds: ['ConfigMap'], selector: { matchLabels: { doomed: 'yes' } } };
    await policy([
      rule(doomed, { name: { templates: ['{parent}-{n}'] } }, { onParentDelete: 'Delete' }),
      rule('ConfigMap', BY_LABEL),
    ]);
    const several = (make: (i: number) => Promise<Obj>) => Promise.all(Array.from({ length: 15 }, (_, i) => make(i)));
    const [kept, deleted] = [
      await several((i) => child(`kept-${i}`)),
      await several((i) => child(`one-${i}`, { labels: { doomed: 'yes' } })),
    ];
    await countsBecome(how.toLowerCase(), { Linked: 30 });
    await cluster.delete(one, how);
    for (const each of deleted) await gone(cluster, each);
    for (const each of kept) await ownersBecome(each);
    await collected(cluster);
    await untouched(cluster, ...kept);
  },
);

test.concurrent('of objects that name each other, all but one are linked', async () => {
  const { db, policy } = await family(cluster, 'ring');
  const names = ['a', 'b', 'c', 'd'];
  await cluster.createAll(...names.map((name, i) => db(name, { labels: { db: names[(i + 1) % 4] } })));
  await policy([rule(DB, BY_LABEL, { onParentDelete: 'Delete' })]);
  await countsBecome('ring', { Linked: 3, Cycle: 1 });
  expect((await Promise.all(names.map((name) => owners(cluster, db(name))))).flat()).toHaveLength(3);
});

test.concurrent('a link is withdrawn when the child gains an owner, or Argo CD applies it', async () => {
  const { db, child, policy } = await family(cluster, 'others');
  await policy([rule('ConfigMap', BY_LABEL)]);
  const [adopted, applied] = [await child('adopted'), await child('applied', { labels: { [INSTANCE]: 'app' } })];
  await countsBecome('others', { Linked: 2 });
  await cluster.apply(configMap('adopted', 'others', ownedBy(await cluster.create(db('landlord')))), 'operator');
  await cluster.apply(
    configMap('applied', 'others', { labels: { [INSTANCE]: 'app' } }, { data: { from: 'git' } }),
    'argocd-controller',
  );
  await ownersBecome(adopted, 'Db/landlord');
  await ownersBecome(applied);
  await countsBecome('others', { AlreadyOwned: 1, ManagedByGit: 1 });
});

test.concurrent('Tracking follows the tracking-id of an ancestor whose kind no policy names', async () => {
  const { one, child, policy } = await family(cluster, 'ancestor');
  const root = await cluster.create(workload('StatefulSet', 'root', 'ancestor', { app: 'root' }));
  await cluster.patch(one, { metadata: ownedBy(root) });
  await policy([rule('ConfigMap', BY_LABEL, { link: 'Tracking' })]);
  const disk = await child('disk');
  await countsBecome('ancestor', { ParentNotTracked: 1 });
  for (const app of ['first', 'second']) {
    const id = `${app}:apps/StatefulSet:ancestor/root`;
    await cluster.patch(root, { metadata: { annotations: { [TRACKING_ID]: id } } });
    await eventually(async () => (await annotations(cluster, disk))[TRACKING_ID] === `${app}:/ConfigMap:ancestor/disk`);
  }
  expect(await guarded(cluster, disk)).toBe(true);
});

test.concurrent('Enforce beats Audit, then the lower name wins, and the next takes over when it goes', async () => {
  const { child, policy } = await family(cluster, 'rivals');
  await policy([rule('ConfigMap', BY_LABEL)], { mode: 'Audit' }, 'rivals-a');
  const contended = await child('contended', { labels: { [INSTANCE]: 'app' } });
  await countsBecome('rivals-a', { Waiting: 1 });
  await untouched(cluster, contended);
  await policy([rule('ConfigMap', BY_LABEL, { link: 'Tracking' })], {}, 'rivals-c');
  await eventually(() => guarded(cluster, contended));
  const winner = await policy([rule('ConfigMap', BY_LABEL)], {}, 'rivals-b');
  await ownersBecome(contended, 'Db/one', ANCHOR);
  expect(await annotations(cluster, contended)).toEqual({});
  for (const loser of ['rivals-a', 'rivals-c']) await countsBecome(loser, { Superseded: 1 });
  await cluster.delete(winner);
  await ownersBecome(contended);
  expect(await guarded(cluster, contended)).toBe(true);
});

test.concurrent('a kind that is defined later is waited for, by name and by category', async () => {
  await cluster.namespace('later');
  await reported(
    cluster,
    await cluster.create(policy('later', 'Late.example.org', [rule({ categories: ['part'] }, BY_LABEL)])),
  );
  expect((await policyStatus(cluster, 'later')).conditions).toMatchObject([
    { status: 'True', message: expect.stringContaining('Late.example.org') },
  ]);
  await cluster.define(crd('example.org', 'Late'), crd('example.org', 'Part', { categories: ['part'] }));
  const [, part] = await cluster.createAll(
    obj('example.org/v1', 'Late', 'one', 'later'),
    obj('example.org/v1', 'Part', 'p', 'later', { labels: { db: 'one' } }),
  );
  await linked(cluster, part, 'Late/one');
});

test.concurrent('a policy that begins to read a field sees it on objects that were already cached', async () => {
  const { child, policy, scoped } = await family(cluster, 'reads');
  const live = await policy([rule('ConfigMap', BY_LABEL)]);
  const noted = await child('noted', { annotations: { note: 'keep' } });
  await linked(cluster, noted, 'Db/one');
  const { resourceVersion } = await metadata(cluster, noted);
  const children = { kinds: ['ConfigMap'], where: 'object.metadata.annotations[?"note"].orValue("") == "keep"' };
  await reported(
    cluster,
    await cluster.patch(live, { spec: { rules: scoped([{ name: 'r', ...rule(children, BY_LABEL) }]) } }),
  );
  await countsBecome('reads', { Linked: 1 });
  expect((await metadata(cluster, noted)).resourceVersion).toBe(resourceVersion);
});
