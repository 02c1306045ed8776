import { afterAll, beforeAll, expect, test } from '@jest/globals';
import {
  annotations,
  Cluster,
  configMap,
  Controller,
  crd,
  eventually,
  gone,
  INSTANCE,
  linked,
  obj,
  owners,
  policy,
  policyStatus,
  rule,
  settle,
  TRACKING_ID,
  untouched,
  type Fields,
  type Obj,
} from '../support/index.ts';
import { FaultProxy } from '../support/proxy.ts';
import { BY_LABEL, DB, DB_CRD, db, labelled, Stage, type Proxied } from '../support/proxy-stage.ts';

let cluster: Cluster;
beforeAll(async () => {
  const clusterScoped = ['Volume', 'Region'].map((kind) => crd('example.com', kind, { scope: 'Cluster' }));
  cluster = await Cluster.start({ controllers: false, crds: [DB_CRD, ...clusterScoped] });
});
afterAll(() => cluster?.stop());

/** Every shard is given the same flags for its Lease. */
async function shard(leaseNamespace: string, ...flags: string[]): Promise<Proxied> {
  const proxy = await FaultProxy.start(cluster);
  const elect = ['--leader-elect', `--leader-elect-namespace=${leaseNamespace}`];
  const controller = await Controller.start(cluster, { kubeconfig: proxy.kubeconfig(), flags: [...elect, ...flags] });
  await eventually(async () => (await controller.metric('kinship_leader')) === 1);
  return { proxy, controller };
}

/** Waits for three seconds, which is three rounds of status, in which no shard writes anything but its Lease. */
async function quiet(...shards: Proxied[]): Promise<void> {
  const writes = () =>
    shards.flatMap(({ proxy }) => proxy.calls.filter((call) => call.isWrite && !call.concerns('leases')));
  await eventually(() => writes().every(({ at }) => at < performance.now() - 3000), 'the shards stop writing', 30);
}

function successfulWrites(object: Obj, ...shards: Proxied[]): number {
  return shards.flatMap(({ proxy }) => proxy.writes(object.metadata.name)).filter(({ code }) => code === 200).length;
}

async function counts(name: string, expected: Fields): Promise<void> {
  await eventually(async () => expect((await policyStatus(cluster, name)).counts).toEqual(expected));
}

async function teams(namespace: string, kind = 'ConfigMap') {
  await cluster.namespace(namespace);
  await cluster.createAll(db('one', namespace), db('two', namespace));
  const team = (side: string, key: string) =>
    labelled(policy(`${namespace}-${side}`, DB, [rule(kind, { label: { key } })]), {
      team: `${namespace}-${side}`,
    });
  const start = (side: string) =>
    shard(namespace, `--namespaces=${namespace}`, `--policy-selector=team=${namespace}-${side}`);
  const child = (name: string, labels: Fields) => cluster.create(obj('v1', kind, name, namespace, { labels }));
  return { team, start, child };
}

test.concurrent(
  'shards by policy link everything, and settle a child that both match by precedence, for good',
  async () => {
    const { team, start, child } = await teams('selector');
    const [first, second] = await cluster.createAll(team('a', 'a'), team('b', 'b'));
    const [ofA, ofB, ofBoth] = await Promise.all([
      child('of-a', { a: 'one' }),
      child('of-b', { b: 'two' }),
      child('of-both', { a: 'one', b: 'two' }),
    ]);
    // The weaker policy gets there first.
    const b = await start('b');
    await linked(cluster, ofBoth, 'Db/two');
    const a = await start('a');
    await Promise.all([
      linked(cluster, ofA, 'Db/one'),
      linked(cluster, ofB, 'Db/two'),
      linked(cluster, ofBoth, 'Db/one'),
    ]);
    await counts(first.metadata.name, { Linked: 2 });
    await counts(second.metadata.name, { Linked: 1, Superseded: 1 });
    await quiet(a, b);
    expect([ofA, ofB, ofBoth].map((one) => successfulWrites(one, a, b))).toEqual([1, 1, 2]);
    expect(await cluster.list('coordination.k8s.io/v1', 'Lease', 'selector')).toHaveLength(2);

    await cluster.delete(first);
    await gone(cluster, first);
    await linked(cluster, ofBoth, 'Db/two');
    expect(await owners(cluster, ofA)).toEqual([]);
    expect(successfulWrites(ofB, a, b)).toBe(1);
    await Promise.all([a.controller.stop(), b.controller.stop()]);
  },
);

test.concurrent('a policy moves to another shard with its links as they are', async () => {
  const { team, start, child } = await teams('moving');
  const [moved] = await cluster.createAll(team('a', 'a'), team('b', 'b'));
  const [a, b] = await Promise.all([start('a'), start('b')]);
  const before = await child('before', { a: 'one' });
  await linked(cluster, before, 'Db/one');

  await cluster.patch(moved, { metadata: { labels: { team: 'moving-b' } } });
  await eventually(async () => (await a.controller.metric('kinship_policy_ready')) === 0);
  const after = await child('after', { a: 'one' });
  await linked(cluster, after, 'Db/one');
  // The link can be read a moment before the proxy has seen the answer to its write.
  await eventually(() => successfulWrites(after, a, b) > 0);
  expect([successfulWrites(before, a, b), successfulWrites(after, a), successfulWrites(after, b)]).toEqual([1, 0, 1]);
  await Promise.all([a.controller.stop(), b.controller.stop()]);
});

test.concurrent("a shard that has yet to see another's new policy leaves that policy's links", async () => {
  // Of a kind that no other policy has written, which would make the shard careful.
  const { team, start, child } = await teams('lagging', 'Secret');
  await cluster.create(team('b', 'b'));
  const [a, b] = await Promise.all([start('a'), start('b')]);
  await linked(cluster, await child('first', { b: 'two' }), 'Db/two');
  await counts('lagging-b', { Linked: 1 });
  b.proxy.blind('linkagepolicies');

  await cluster.create(team('a', 'a'));
  const ofA = await child('of-a', { a: 'one' });
  await eventually(() => successfulWrites(ofA, a) > 0);
  await linked(cluster, await child('later', { b: 'two' }), 'Db/two');
  expect(b.proxy.writes('of-a')).toEqual([]);
  await Promise.all([a.controller.stop(), b.controller.stop()]);
});

test.concurrent(
  'shards by namespace link everything, add up their status, and a deleted policy waits for both',
  async () => {
    const byLabels = { label: { key: 'db', namespaceKey: 'in' } };
    const east = await Stage.set(cluster, 'east', [
      rule('ConfigMap', BY_LABEL),
      rule('Volume.example.com', byLabels, { link: 'Tracking' }),
    ]);
    await cluster.namespace('west');
    const tracked = (namespace: string) => ({
      annotations: { [TRACKING_ID]: `${namespace}:example.com/Db:${namespace}/x` },
    });
    await cluster.createAll(
      db('one', 'west'),
      db('eastern', 'east', tracked('east')),
      db('western', 'west', tracked('west')),
    );
    const volume = (name: string, labels: Fields) => obj('example.com/v1', 'Volume', name, undefined, { labels });
    const children = await cluster.createAll(
      configMap('in-east', 'east', { labels: { db: 'one' } }),
      configMap('in-west', 'west', { labels: { db: 'one' } }),
      volume('of-east', { db: 'eastern', in: 'east' }),
      volume('of-west', { db: 'western', in: 'west' }),
      // These do not say where their parent is, so each shard looks for it.
      volume('somewhere', { db: 'western' }),
    );
    const exposed = await cluster.create(volume('exposed', { db: 'eastern', [INSTANCE]: 'app' }));
    const start = (namespace: string) => shard('east', `--namespaces=${namespace}`, '--policy-selector=stage=east');
    const [a, b] = await Promise.all([start('east'), start('west')]);

    await Promise.all(children.slice(0, 2).map((child) => linked(cluster, child, 'Db/one')));
    const apps = () =>
      Promise.all(
        [...children.slice(2), exposed].map(
          async (one) => (await annotations(cluster, one))[TRACKING_ID]?.split(':')[0],
        ),
      );
    await eventually(async () => expect(await apps()).toEqual(['east', 'west', 'west', 'east']));
    await quiet(a, b);
    expect(children.map((child) => successfulWrites(child, a, b))).toEqual([1, 1, 1, 1, 1]);
    expect(successfulWrites(exposed, a, b)).toBeLessThanOrEqual(2);
    const status = await policyStatus(cluster, east.name);
    expect(status.counts).toEqual({ Linked: 6 });
    expect(status.shards.map((one: Fields) => one.counts)).toEqual([{ Linked: 3 }, { Linked: 3 }]);
    expect(await cluster.list('coordination.k8s.io/v1', 'Lease', 'east')).toHaveLength(2);

    await b.controller.stop();
    const shared = policy(east.name, DB, []);
    await cluster.delete(shared);
    await eventually(async () => (await policyStatus(cluster, east.name)).shards.length === 1);
    await settle(1);
    expect(await cluster.get(shared)).toBeDefined();
    expect(await owners(cluster, children[1])).toContain('Db/one');
    await b.controller.restart();
    await gone(cluster, shared);
    await untouched(cluster, ...children);
    await Promise.all([a.controller.stop(), b.controller.stop()]);
  },
);

test.concurrent('a cluster-scoped family, which every shard by namespace sees, is written once', async () => {
  await Promise.all([cluster.namespace('north'), cluster.namespace('south')]);
  const [, region, child] = await cluster.createAll(
    labelled(
      policy('regions', 'Region.example.com', [rule('PriorityClass.scheduling.k8s.io', { label: { key: 'region' } })]),
      { stage: 'regions' },
    ),
    obj('example.com/v1', 'Region', 'eu'),
    obj('scheduling.k8s.io/v1', 'PriorityClass', 'eu-first', undefined, { labels: { region: 'eu' } }, { value: 1 }),
  );
  const [a, b] = await Promise.all(
    ['north', 'south'].map((name) => shard('north', `--namespaces=${name}`, '--policy-selector=stage=regions')),
  );
  await linked(cluster, child, region);
  await eventually(async () => (await policyStatus(cluster, 'regions')).shards.length === 2);
  await quiet(a, b);
  expect(successfulWrites(child, a, b)).toBe(1);

  await cluster.delete(policy('regions', DB, []));
  await gone(cluster, policy('regions', DB, []));
  await untouched(cluster, child);
  await Promise.all([a.controller.stop(), b.controller.stop()]);
});
