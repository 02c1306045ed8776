/** A verdict may get worse on partial knowledge, but never better, and it recovers when the knowledge does. */
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { HEALTH, HEALTH_MESSAGE, HEALTH_SOURCE } from '../../src/model/keys.ts';
import {
  Cluster,
  Controller,
  crd,
  eventually,
  gone,
  metadata,
  obj,
  policy,
  rule,
  settle,
  untouched,
  type Fields,
  type Obj,
} from '../support/index.ts';

let cluster: Cluster;

beforeAll(async () => {
  const crds = [crd('example.com', 'Db'), crd('example.com', 'Fleet', { scope: 'Cluster' })];
  cluster = await Cluster.start({ controllers: false, crds });
  await Promise.all(['east', 'west'].map((name) => cluster.namespace(name)));
  await Promise.all(
    [
      ['--policy-selector=!shard'],
      ['--policy-selector=shard=split', '--namespaces=east'],
      ['--policy-selector=shard=split', '--namespaces=west'],
    ].map((flags) => Controller.start(cluster, { flags })),
  );
});
afterAll(() => cluster?.stop());

const FAILED = "object.metadata.labels.state == 'failed'";

interface Options {
  kind?: string;
  shard?: string;
  children?: Fields;
  parents?: Fields;
  match?: Fields;
  rollUp?: Fields;
}

/** A policy for the parents of one family. Its children name their parent in a label that is named after the policy. */
function rollUp(name: string, family: string, options: Options = {}): Obj {
  const { kind = 'Db', shard, match = { label: { key: name } } } = options;
  const parents = { kinds: [`${kind}.example.com`], selector: { matchLabels: { family } }, ...options.parents };
  const children = { kinds: ['ConfigMap'], selector: { matchExpressions: [{ key: name, operator: 'Exists' }] } };
  const health = { rollUp: { minChildren: 0, degraded: FAILED, ...options.rollUp } };
  const document = policy(name, parents, [rule({ ...children, ...options.children }, match, { link: 'None', health })]);
  return { ...document, metadata: { name, labels: shard ? { shard } : {} } };
}

const db = (family: string, name = family, labels: Fields = {}) =>
  cluster.create(obj('example.com/v1', 'Db', name, 'east', { labels: { family, ...labels } }));
const child = (of: Obj, parent: Obj, labels: Fields, namespace = 'east') => {
  const name = `${of.metadata.name}-${parent.metadata.name}`;
  return cluster.create(
    obj('v1', 'ConfigMap', name, namespace, { labels: { [of.metadata.name]: parent.metadata.name, ...labels } }),
  );
};
const label = (object: Obj, labels: Fields) => cluster.patch(object, { metadata: { labels } });
const edit = ({ spec, ...document }: Obj) => cluster.patch(document, { spec });
const hasReason = (document: Obj, reason: string) =>
  eventually(async () => expect((await cluster.get(document))!.status.conditions[0].reason).toBe(reason));

function becomes(parent: Obj, status: string, message = /^/) {
  return eventually(async () => {
    const live = await metadata(cluster, parent);
    expect(live.annotations?.[HEALTH]).toBe(status);
    expect(live.annotations[HEALTH_MESSAGE] ?? '').toMatch(message);
    return live;
  });
}

async function stays(parent: Obj, status: string) {
  await settle(1);
  expect((await metadata(cluster, parent)).annotations[HEALTH]).toBe(status);
}

/** Waits until nobody writes the parent any more, which never happens if shards fight over it. */
function comesToRest(parent: Obj) {
  return eventually(async () => {
    const { resourceVersion } = await metadata(cluster, parent);
    await settle(1);
    expect((await metadata(cluster, parent)).resourceVersion).toBe(resourceVersion);
  });
}

test.concurrent('an invalid policy keeps its verdict, and holds back a new parent', async () => {
  await cluster.create(rollUp('typo-a', 'typo'));
  const second = await cluster.create(rollUp('typo-b', 'typo'));
  const parent = await db('typo');
  const failed = await child(second, parent, { state: 'failed' });
  await becomes(parent, 'Degraded');
  await edit(rollUp('typo-b', 'typo', { rollUp: { degraded: FAILED.slice(0, -1) } }));
  await hasReason(second, 'Invalid');
  await label(failed, { state: 'fine' });
  const newcomer = await db('typo', 'typo-new');
  await becomes(newcomer, 'Progressing', /typo-b/);
  await stays(parent, 'Degraded');
  await edit(rollUp('typo-b', 'typo'));
  await becomes(newcomer, 'Healthy');
  expect((await becomes(parent, 'Healthy')).annotations[HEALTH_SOURCE]).toBe(`${parent.metadata.uid}/typo-a,typo-b`);
});

test.concurrent('beside an invalid policy, another one still gets worse and recovers', async () => {
  const broken = await cluster.create(rollUp('worse-a', 'worse'));
  const working = await cluster.create(rollUp('worse-b', 'worse'));
  const parent = await db('worse');
  await Promise.all([broken, working].map((document) => hasReason(document, 'Ready')));
  await becomes(parent, 'Healthy');
  await edit(rollUp('worse-a', 'worse', { rollUp: { degraded: '(' } }));
  await hasReason(broken, 'Invalid');
  const failed = await child(working, parent, { state: 'failed' });
  await becomes(parent, 'Degraded');
  await cluster.delete(failed);
  await becomes(parent, 'Healthy');
});

const SIZE = 'int(object.metadata.labels.size) > 0';
test.concurrent.each<[string, Options]>([
  ['where', { children: { where: SIZE } }],
  ['matcher', { match: { expression: `${SIZE} ? 'matcher' : ''` } }],
  ['degraded', { rollUp: { degraded: `${SIZE} ? ${FAILED} : false` } }],
])('a child on which the %s throws keeps the verdict from improving', async (name, options) => {
  const document = await cluster.create(rollUp(name, name, options));
  const parent = await db(name);
  const failed = await child(document, parent, { state: 'failed', size: '1' });
  await becomes(parent, 'Degraded');
  await label(failed, { size: 'large' });
  await stays(parent, 'Degraded');
  await cluster.delete(failed);
  await becomes(parent, 'Healthy');
});

test.concurrent('a parent on which the where throws keeps its verdict, and holds back no other parent', async () => {
  const document = await cluster.create(rollUp('sized', 'sized', { parents: { where: SIZE } }));
  const [odd, other] = [await db('sized', 'odd', { size: '1' }), await db('sized', 'other', { size: '1' })];
  const children = await Promise.all([odd, other].map((parent) => child(document, parent, { state: 'failed' })));
  await Promise.all([odd, other].map((parent) => becomes(parent, 'Degraded')));
  await label(odd, { size: 'large' });
  await settle(1);
  await Promise.all(children.map((one) => label(one, { state: 'fine' })));
  await becomes(other, 'Healthy');
  await stays(odd, 'Degraded');
  await label(odd, { size: '2' });
  await becomes(odd, 'Healthy');
});

test.concurrent('shards by policy agree on the worse verdict', async () => {
  const here = await cluster.create(rollUp('pair-a', 'pair'));
  const there = await cluster.create(rollUp('pair-b', 'pair', { shard: 'split', rollUp: { minChildren: 1 } }));
  const parent = await db('pair');
  const first = await child(here, parent, { state: 'failed' });
  await becomes(parent, 'Degraded', /pair-a/);
  await label(first, { state: 'fine' });
  await becomes(parent, 'Progressing', /at least 1/);
  const second = await child(there, parent, { state: 'failed' });
  await becomes(parent, 'Degraded', /pair-b/);
  await comesToRest(parent);
  await label(second, { state: 'fine' });
  await becomes(parent, 'Healthy');
  await Promise.all([here, there].map((document) => cluster.delete(document)));
  await Promise.all([here, there].map((document) => gone(cluster, document)));
  await untouched(cluster, parent);
});

test.concurrent('a shard that is down is awaited for a new parent and for a new generation', async () => {
  await cluster.create(rollUp('down-a', 'down'));
  const absent = await cluster.create(rollUp('down-b', 'down', { shard: 'stopped' }));
  const parent = await db('down');
  await becomes(parent, 'Progressing', /down-b/);
  await label(absent, { shard: 'split' });
  await becomes(parent, 'Healthy');
  await label(absent, { shard: 'stopped' });
  await stays(parent, 'Healthy');
  await cluster.patch(parent, { spec: { size: 2 } });
  await becomes(parent, 'Progressing', /down-b.*latest change/);
  await label(absent, { shard: 'split' });
  await becomes(parent, 'Healthy');
});

test.concurrent("shards by namespace add up a cluster-scoped parent's children", async () => {
  const options = { kind: 'Fleet', shard: 'split', rollUp: { minChildren: 2 } };
  const document = await cluster.create(rollUp('fleet', 'fleet', options));
  const parent = await cluster.create(
    obj('example.com/v1', 'Fleet', 'fleet', undefined, { labels: { family: 'fleet' } }),
  );
  await child(document, parent, { state: 'fine' }, 'east');
  await becomes(parent, 'Progressing', /at least 2/);
  const west = await child(document, parent, { state: 'failed' }, 'west');
  await becomes(parent, 'Degraded', /west/);
  await comesToRest(parent);
  await label(west, { state: 'fine' });
  await becomes(parent, 'Healthy');
  await cluster.delete(document);
  await gone(cluster, document);
  await untouched(cluster, parent);
});
