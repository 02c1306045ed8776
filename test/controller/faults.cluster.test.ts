import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import type { PolicyObject } from '../../src/cache/policies.ts';
import { EventRecorder } from '../../src/controller/status/events.ts';
import { Client } from '../../src/kube/client.ts';
import { discover } from '../../src/kube/discovery.ts';
import { inform } from '../../src/kube/informer.ts';
import { LeaderElector } from '../../src/kube/leader-election.ts';
import { defineKind } from '../../src/model/kind.ts';
import { Metrics } from '../../src/telemetry/metrics.ts';
import {
  ANCHOR,
  Cluster,
  configMap,
  crd,
  eventually,
  gone,
  kinship,
  linked,
  obj,
  ownedBy,
  owners,
  policy,
  policyStatus,
  readyCondition,
  rule,
  secret,
  settle,
  waitFor,
  type Fields,
} from '../support/index.ts';
import { FaultProxy, incompleteDiscovery, smallPages, type Call, type Fault } from '../support/proxy.ts';
import { BY_LABEL, DB, DB_CRD, db, Stage } from '../support/proxy-stage.ts';

const [ENGINE, PART] = [crd('redefined.example.com', 'Engine'), crd('redefined.example.com', 'Part')];
const REMOTE = crd('aggregated.example.com', 'Remote');
const CLAIM = crd('late.example.com', 'Claim', { categories: ['late'] });

let cluster: Cluster;
beforeAll(async () => {
  cluster = await Cluster.start({ controllers: false, crds: [DB_CRD, ENGINE, PART, REMOTE, CLAIM] });
});
afterAll(() => cluster?.stop());

const discoveries = (proxy: FaultProxy) => proxy.calls.filter(({ path, code }) => path === '/apis' && code).length;

describe('with a fault between Kinship and the API server', () => {
  test.concurrent('a frozen watch is replaced, and what it missed is linked', async () => {
    const stage = await Stage.set(cluster, 'frozen');
    const { controller, proxy } = await stage.runProxied({ flags: ['--watch-timeout=1s'] });
    const before = await stage.linkedChild();

    const stop = proxy.inject((call) => call.freeze());
    proxy.watches().forEach((call) => call.freeze());
    await cluster.create(db('two', stage.name));
    const missed = await stage.child('two');
    await eventually(async () => (await controller.metric('kinship_watch_in_step', { kind: 'ConfigMap' })) === 0);
    expect(await owners(cluster, missed)).toEqual([]);
    stop();

    await linked(cluster, missed, 'Db/two');
    expect(await stage.rewritten(before)).toEqual([]);
    await controller.stop();
  });

  test.concurrent('after 410 in a watch, what was deleted or replaced meanwhile is noticed', async () => {
    const stage = await Stage.set(cluster, 'expired');
    const [deleted, replaced] = await cluster.createAll(db('deleted', stage.name), db('replaced', stage.name));
    const { controller, proxy } = await stage.runProxied();
    const [steady, orphan, adopted, removed] = await Promise.all([
      stage.linkedChild(),
      stage.linkedChild('deleted'),
      stage.linkedChild('replaced'),
      stage.linkedChild(),
    ]);
    await eventually(async () => (await policyStatus(cluster, stage.name)).counts?.Linked === 4);

    const watches = [...proxy.watches('dbs'), ...proxy.watches('configmaps')];
    watches.forEach((call) => call.freeze());
    for (const object of [deleted, replaced, removed]) await cluster.delete(object);
    const { metadata } = await cluster.create(db('replaced', stage.name));
    watches.forEach((call) => call.refuse(410));

    await stage.withdrawn(orphan);
    await eventually(async () => (await cluster.get(adopted))?.metadata.ownerReferences?.[0].uid === metadata.uid);
    await eventually(async () =>
      expect((await policyStatus(cluster, stage.name)).counts).toEqual({ Linked: 2, NoParent: 1 }),
    );
    expect(await controller.metric('kinship_watch_restarts_total', { cause: 'expired' })).toBe(2);
    expect(await stage.rewritten(steady)).toEqual([]);
    await controller.stop();
  });

  test.concurrent(
    'a list whose every continue token expires still finishes, and withdraws nothing on half a list',
    async () => {
      const stage = await Stage.set(cluster, 'paged');
      const names = ['a', 'b', 'c', 'd'];
      await cluster.createAll(...names.map((name) => db(name, stage.name)));
      const { controller, proxy } = await stage.runProxied({}, (proxy) => proxy.inject(smallPages('dbs', 2)));
      const children = await Promise.all(names.map((name) => stage.linkedChild(name)));

      proxy.inject(async (call) => {
        if (!call.url.searchParams.has('continue')) return;
        // It was on the first page.
        if (await cluster.get(db('a', stage.name))) await cluster.delete(db('a', stage.name));
        call.refuse(410);
      });
      proxy.watches('dbs').forEach((call) => call.refuse(410));

      await stage.withdrawn(children[0]);
      expect(await stage.rewritten(...children.slice(1))).toEqual([]);
      // This name comes before those of the other cases' policies, which would otherwise supersede it.
      const file = cluster.save('paged.json', policy('a-plan', DB, [rule('ConfigMap', BY_LABEL)]));
      const { stdout } = await kinship(['plan', file, '-n', stage.name, '-o=json'], { kubeconfig: proxy.kubeconfig() });
      expect(JSON.parse(stdout).filter(({ reason }: Fields) => reason === 'Linked')).toHaveLength(3);
      await controller.stop();
    },
  );

  test.concurrent(
    'in a storm of 429 no request is repeated before Retry-After, and every child is linked',
    async () => {
      const stage = await Stage.set(cluster, 'throttled');
      const children = await stage.backlog(12);
      const subject = ({ method, path }: Call) => `${method} ${path}`;
      const { controller, proxy } = await stage.runProxied(
        { flags: ['--leader-elect', '--leader-elect-namespace=default'] },
        (proxy) =>
          proxy.inject(
            (call) => proxy.calls.find((one) => subject(one) === subject(call)) === call && call.refuse(429, 2),
          ),
      );
      await eventually(() => proxy.writes('configmaps').length > 0);
      // News of a child must not cut its wait short.
      for (const child of children) await cluster.patch(child, { metadata: { labels: { touched: 'yes' } } });
      await stage.allLinked();

      const refused = proxy.calls.filter(({ code }) => code === 429);
      const early = refused.filter((first) =>
        proxy.calls.some(
          (call) =>
            call !== first && subject(call) === subject(first) && call.at > first.at && call.at < first.at + 1950,
        ),
      );
      expect(refused.length).toBeGreaterThan(children.length);
      expect(early.map(subject)).toEqual([]);
      await controller.stop();
    },
  );

  test.concurrent('in a storm of 500 it backs off and keeps every link, and afterwards it catches up', async () => {
    const stage = await Stage.set(cluster, 'failing');
    const { controller, proxy } = await stage.runProxied();
    const before = await stage.linkedChild();

    const stop = proxy.inject((call) => call.refuse(500));
    await stage.backlog(10);
    await eventually(() => new Set(proxy.writes('configmaps').map(({ path }) => path)).size === 11);
    proxy.resetConnections();
    await eventually(async () => (await controller.metric('kinship_watch_in_step')) === 0);
    const count = proxy.calls.length;
    await settle(2);
    expect(proxy.calls.length - count).toBeLessThan(40);
    expect((await controller.fetch('/healthz')).status).toBe(200);
    stop();

    await stage.allLinked();
    expect(await stage.rewritten(before)).toEqual([]);
    await controller.stop();
  });

  test.concurrent(
    'a write is tried again after a 404 or a 409 that no change explains, or an answer that is lost',
    async () => {
      const stage = await Stage.set(cluster, 'misled');
      await stage.backlog(3);
      const faults = [
        (call: Call) => call.refuse(404),
        (call: Call) => call.refuse(409),
        (call: Call) => (call.edit = () => call.reset()),
      ];
      const { controller } = await stage.runProxied({}, (proxy) =>
        proxy.inject((call) => call.isWrite && call.concerns('configmaps') && faults.shift()?.(call)),
      );
      await stage.allLinked();
      expect(faults).toEqual([]);
      expect((await policyStatus(cluster, stage.name)).shards[0].contests).toBeUndefined();
      await controller.stop();
    },
  );

  test.concurrent("its own withdrawal, whose answer was lost, does not count as an operator's undoing", async () => {
    const stage = await Stage.set(cluster, 'unanswered', undefined, { kinds: [DB], where: '!has(object.spec)' });
    const { controller, proxy } = await stage.runProxied();
    const child = await stage.linkedChild();
    await eventually(async () => (await policyStatus(cluster, stage.name)).counts?.Linked === 1);

    const catchUp = proxy.blind('configmaps');
    const stop = proxy.inject((call) => call.concerns('configmaps') && (call.edit = () => call.reset()));
    await cluster.patch(db('one', stage.name), { spec: { paused: true } });
    await stage.withdrawn(child);
    await cluster.patch(db('one', stage.name), { spec: null });
    await eventually(async () => (await controller.metric('kinship_children', { reason: 'NoParent' })) === 0);
    stop();
    catchUp();

    await linked(cluster, child, 'Db/one');
    expect((await policyStatus(cluster, stage.name)).shards[0].contests).toBeUndefined();
    await controller.stop();
  });

  test.concurrent(
    'a child that loses its reference and gains another owner in one step is given up, not fought for',
    async () => {
      const stage = await Stage.set(cluster, 'adopted');
      const controller = await stage.run();
      const child = await stage.linkedChild();
      const { ownerReferences } = ownedBy(await cluster.create(db('other', stage.name)));
      await cluster.patch(child, {
        metadata: { ownerReferences: [...ownerReferences, child.metadata.ownerReferences[1]] },
      });

      await eventually(async () => expect(await owners(cluster, child)).toEqual(['Db/other']));
      expect((await policyStatus(cluster, stage.name)).shards[0].contests).toBeUndefined();
      await controller.stop();
    },
  );

  test.concurrent('started while discovery is incomplete and CRDs cannot be listed, it withdraws nothing', async () => {
    const byName = { name: { templates: ['{parent}-data'] } };
    const stage = await Stage.set(cluster, 'starting', [rule('ConfigMap', byName)], { categories: ['late'] });
    const claim = (name: string) => obj('late.example.com/v1', 'Claim', name, stage.name);
    const [, child] = await cluster.createAll(claim('old'), configMap('old-data', stage.name));
    const first = await stage.run();
    await linked(cluster, child, 'Claim/old');
    await first.stop();

    let failures = 3;
    const { controller, proxy } = await stage.runProxied({}, (proxy) => {
      proxy.inject(incompleteDiscovery((group) => group.endsWith('example.com')));
      proxy.inject((call) => call.concerns('customresourcedefinitions') && failures-- > 0 && call.refuse(503));
    });
    const [, later] = await cluster.createAll(claim('new'), configMap('new-data', stage.name));
    await linked(cluster, later, 'Claim/new');
    expect(proxy.writes('old-data')).toEqual([]);
    await controller.stop();
  });

  test.concurrent('a kind without a CRD that drops out of discovery keeps its links', async () => {
    const stage = await Stage.set(cluster, 'dropped', undefined, 'Lease.coordination.k8s.io');
    const lease = await cluster.create(obj('coordination.k8s.io/v1', 'Lease', 'one', stage.name));
    const { controller, proxy } = await stage.runProxied();
    const child = await stage.child();
    await linked(cluster, child, lease);

    proxy.inject(incompleteDiscovery((group) => group === 'coordination.k8s.io'));
    const seen = discoveries(proxy);
    proxy.watches('customresourcedefinitions').forEach((call) => call.refuse(410));
    await eventually(() => discoveries(proxy) >= seen + 2);
    await linked(cluster, await stage.child(), lease);
    expect(proxy.writes(child.metadata.name)).toHaveLength(1);
    await controller.stop();
  });

  test.concurrent('an unavailable aggregated API keeps its links, and holds up no other kind', async () => {
    const stage = await Stage.set(cluster, 'aggregated');
    const remote = obj('aggregated.example.com/v1', 'Remote', 'far', stage.name);
    const [, , child] = await cluster.createAll(
      remote,
      stage.own(policy('remote', 'Remote.aggregated.example.com', [rule('Secret', { label: { key: 'remote' } })])),
      secret('near', stage.name, { labels: { remote: 'far' } }),
    );
    const first = await stage.run();
    await linked(cluster, child, remote);
    await first.stop();

    // The group is handed to a Service that does not exist, and its CRD is hidden: a real aggregated API has none.
    const apiService = obj('apiregistration.k8s.io/v1', 'APIService', 'v1.aggregated.example.com');
    await cluster.patch(apiService, {
      metadata: { labels: null },
      spec: { service: { namespace: stage.name, name: 'absent' }, insecureSkipTLSVerify: true },
    });
    await eventually(async () => (await cluster.send('GET', '/apis/aggregated.example.com/v1')).code === 503);
    for (const aggregatedDiscovery of [true, false]) {
      const { controller, proxy } = await stage.runProxied({}, (proxy) =>
        proxy.inject((call) => {
          if (!aggregatedDiscovery && /^\/apis?$/.test(call.path)) call.request.headers.accept = 'application/json';
          if (call.isList && call.concerns('customresourcedefinitions'))
            call.edit = (list) =>
              (list.items = list.items.filter((one: any) => one.metadata.name !== REMOTE.metadata.name));
        }),
      );
      await stage.linkedChild();
      await eventually(async () => (await readyCondition(cluster, 'remote'))?.reason === 'Waiting');
      expect(proxy.writes('secrets')).toEqual([]);
      await controller.stop();
    }
  });

  test.concurrent('a CRD of parents or of children may be deleted and redefined, at another version', async () => {
    const group = 'redefined.example.com';
    const stage = await Stage.set(cluster, 'redefined', [rule(`Part.${group}`, BY_LABEL)], `Engine.${group}`);
    const engine = (version: string) => obj(`${group}/${version}`, 'Engine', 'one', stage.name);
    const part = (version: string) => obj(`${group}/${version}`, 'Part', 'bolt', stage.name, { labels: { db: 'one' } });
    const remove = async (definition: typeof PART) => {
      await cluster.delete(definition);
      await gone(cluster, definition);
    };
    await cluster.createAll(engine('v1'), part('v1'));
    const controller = await stage.run();
    await linked(cluster, part('v1'), 'Engine/one');

    await remove(ENGINE);
    await stage.withdrawn(part('v1'));
    await eventually(async () =>
      expect((await readyCondition(cluster, stage.name))?.message).toContain(`serve Engine.${group}`),
    );
    await cluster.define(crd(group, 'Engine', { version: 'v2' }));
    await cluster.create(engine('v2'));
    await linked(cluster, part('v1'), 'Engine/one');

    for (const version of ['v1', 'v2']) {
      await remove(PART);
      await cluster.define(crd(group, 'Part', { version }));
      await linked(cluster, await cluster.create(part(version)), 'Engine/one');
    }
    await eventually(async () => (await readyCondition(cluster, stage.name))?.status === 'True');
    await controller.stop();
  });

  test.concurrent('after SIGKILL in the middle of a backlog, each child has still been written once', async () => {
    const stage = await Stage.set(cluster, 'killed');
    const children = await stage.backlog(100);
    let stop = () => {};
    const { controller, proxy } = await stage.runProxied({}, (proxy) => {
      stop = proxy.inject((call) => call.isWrite && proxy.writes('configmaps').length > 40 && call.freeze());
    });
    await eventually(() => proxy.writes('configmaps').some(({ frozen }) => frozen));
    await controller.kill();
    await eventually(() => proxy.writes('configmaps').every(({ code, frozen }) => code || frozen));
    expect(await stage.unlinkedCount()).toBeGreaterThanOrEqual(60);
    stop();

    await controller.restart();
    await stage.allLinked();
    await controller.stop();
    const written = proxy.writes('configmaps').filter(({ frozen }) => !frozen);
    expect(written.map(({ path }) => path.split('/').pop()).sort()).toEqual(
      children.map(({ metadata }) => metadata.name).sort(),
    );
  });

  test.concurrent(
    'policies share one watch of a kind, which is paged and asks for metadata until one reads more',
    async () => {
      const stage = await Stage.set(cluster, 'shared');
      await cluster.create(stage.own(policy('shared-too', DB, [rule('ConfigMap', { label: { key: 'other' } })])));
      const { controller, proxy } = await stage.runProxied();
      await stage.linkedChild();
      const reads = proxy.calls.filter((call) => call.concerns('configmaps') && !call.isWrite);
      expect(reads.map(({ url, request }) => [Object.fromEntries(url.searchParams), request.headers.accept])).toEqual([
        [{ limit: '500' }, expect.stringContaining('as=PartialObjectMetadataList;')],
        [
          expect.objectContaining({ watch: 'true', allowWatchBookmarks: 'true', timeoutSeconds: expect.any(String) }),
          expect.stringContaining('as=PartialObjectMetadata;'),
        ],
      ]);

      const reader = await cluster.create(
        stage.own(policy('shared-reader', DB, [rule('ConfigMap', { claimRef: { path: 'data.db' } })])),
      );
      await linked(
        cluster,
        await cluster.create(configMap('by-data', stage.name, {}, { data: { db: 'one' } })),
        'Db/one',
      );
      const accepts = () => proxy.watches('configmaps').map(({ request }) => request.headers.accept);
      await eventually(() => expect(accepts()).toEqual(['application/json']));
      await cluster.delete(reader);
      await eventually(() => expect(accepts()).toEqual([expect.stringContaining('PartialObjectMetadata')]));
      await controller.stop();
    },
  );
});

describe('as client-go does', () => {
  /** Gives `act` a client whose requests meet the fault. */
  async function through(fault: Fault, act: (client: Client, proxy: FaultProxy) => Promise<void>): Promise<void> {
    const proxy = await FaultProxy.start(cluster);
    proxy.inject(fault);
    const client = Client.connect({ kubeconfig: proxy.kubeconfig() });
    await act(client, proxy).finally(() => proxy.stop());
  }

  /** Runs an informer of one namespace's ConfigMaps. `seen` has the names that it puts, and the types of its other events. */
  async function informing(
    namespace: string,
    fault: Fault,
    watchTimeoutMs: number,
    act: (seen: string[], proxy: FaultProxy) => Promise<void>,
  ): Promise<void> {
    await cluster.namespace(namespace);
    const kind = defineKind({ group: '', version: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true });
    await through(fault, async (client, proxy) => {
      const seen: string[] = [];
      const informer = inform(client, { kind, namespace }, { watchTimeoutMs }).subscribe((event) =>
        seen.push('object' in event ? event.object.metadata.name : event.type),
      );
      await act(seen, proxy).finally(() => informer.unsubscribe());
    });
  }

  /** Begins a watch, and ends it after it has begun to look healthy. */
  const late = (end: (call: Call) => unknown) => async (call: Call) => {
    call.response.writeHead(200).flushHeaders();
    await settle(1);
    end(call);
  };

  test.concurrent.each<[string, Fault]>([
    ['error-500', late((call) => call.refuse(500))],
    ['error-429', late((call) => call.refuse(429))],
    ['status-500', (call) => call.refuse(500)],
    ['half-an-event', late(({ response }) => response.end('{"type":"ADDED","obj'))],
    ['no-event', late(({ response }) => response.end('<html>\n'))],
    ['closed-at-once', ({ response }) => response.end()],
  ])('a watch that cannot get past one resourceVersion (%s) gives way to a list', (name, fault) => {
    let stuck: string | null = null;
    const atOneVersion = (call: Call) => {
      const version = call.url.searchParams.get('resourceVersion');
      return call.isWatch && version === (stuck ??= version) && fault(call);
    };
    return informing(name, atOneVersion, 30_000, async (seen) => {
      await eventually(() => stuck);
      await cluster.create(configMap('behind', name));
      await eventually(() => expect(seen.join()).toContain('listing,behind,listed'));
    });
  });

  test.concurrent(
    'while every watch ends in an error, the lists slow down and the cache does not count as synced',
    () =>
      informing(
        'always-500',
        (call) => call.isWatch && late(() => call.refuse(500))(call),
        30_000,
        async (seen, proxy) => {
          await eventually(() => proxy.calls.filter(({ isWatch }) => isWatch).length >= 6);
          expect(seen.join()).toContain('listed,failed,listing,listed,failed,listing,listed,failed');
          const [fifth, sixth] = proxy.calls.filter(({ isWatch }) => isWatch).slice(4);
          expect(sixth.at - fifth.at).toBeGreaterThan(2500);
        },
      ),
  );

  test.concurrent.each([403, 429])('a watch that is refused with %i is reported, and causes no list', (code) =>
    informing(
      `refused-${code}`,
      (call) => call.isWatch && call.refuse(code),
      30_000,
      async (seen, proxy) => {
        await eventually(() => proxy.calls.filter(({ isWatch }) => isWatch).length >= 4);
        expect(seen.join()).toMatch(/^listing,listed(,failed)+$/);
      },
    ),
  );

  test.concurrent("a quiet kind stays synced behind a proxy that holds back a watch's headers", () =>
    informing(
      'held-back',
      (call) => (call.holdsHeaders = true),
      2000,
      async (seen, proxy) => {
        await eventually(() => proxy.calls.filter(({ isWatch }) => isWatch).length >= 4);
        expect(seen).toEqual(['listing', 'listed']);
      },
    ),
  );

  test.concurrent('a command waits and tries again wherever it is told to', async () => {
    const stage = await Stage.set(cluster, 'busy');
    await stage.child();
    const proxy = await FaultProxy.start(cluster);
    proxy.inject((call) => proxy.calls.find(({ path }) => path === call.path) === call && call.refuse(429, 1));
    const file = cluster.save('busy.json', policy('a-plan', DB, [rule('ConfigMap', BY_LABEL)]));
    const result = await kinship(['plan', file, '-n', stage.name, '-o=json'], { kubeconfig: proxy.kubeconfig() });
    expect(result.code).toBe(0);
    expect(JSON.parse(result.stdout)).toMatchObject([{ reason: 'Linked' }]);
  });

  test.concurrent('of two resources with one kind, the one that can be watched is used', () => {
    const addTwin = (body: Fields) => {
      const { resources } = body.items[0].versions[0];
      const real = resources.find(({ resource }: Fields) => resource === 'configmaps');
      resources.unshift({ ...real, resource: 'processedconfigmaps', verbs: ['create'] });
    };
    return through(
      (call) => call.path === '/api' && (call.edit = addTwin),
      async (client) => {
        const { kinds } = await discover(client);
        expect(kinds.filter(({ id }) => id === 'ConfigMap')).toMatchObject([{ plural: 'configmaps', preferred: true }]);
      },
    );
  });

  test.concurrent.each([
    ['rejected', 'refused', [422, 422], 1, 1],
    ['that keeps failing', 'failing', Array<number>(20).fill(500), 12, 1],
    // The second request is a patch, which finds out whether the first created the Event after all.
    ['that fails once', 'delayed', [503], 3, 0],
  ])('an Event %s is sent only as long as that can help', (_, name, codes, attempts, drops) =>
    through(
      // Each answer takes longer than the recorder's quiet time.
      (call) => settle(0.1).then(() => codes.length > 0 && call.refuse(codes.shift()!)),
      async (client, proxy) => {
        const warnings: string[] = [];
        const log = { error() {}, info() {}, debug() {}, warn: (message: string) => void warnings.push(message) };
        const leader = new LeaderElector(client, undefined, log);
        leader.start();
        const subject = { metadata: { name, uid: 'uid' } } as PolicyObject;
        new EventRecorder(client, leader, new Metrics(), log, 50).warn(subject, 'Invalid', 'look');
        await eventually(() => warnings.length > 1 || proxy.calls.some(({ code }) => code === 201));
        await settle(0.5);
        expect(proxy.calls).toHaveLength(attempts);
        expect(warnings).toEqual(['look', ...Array(drops).fill('cannot record an Event, and will not try again')]);
      },
    ),
  );
});

test('across a restart of the API server, whose discovery is at first incomplete, no link is written again', async () => {
  const stage = await Stage.set(cluster, 'restarted');
  const { controller, proxy } = await stage.runProxied();
  const before = await stage.linkedChild();

  await cluster.stopApiServer();
  proxy.inject(incompleteDiscovery((group) => group === 'example.com'));
  await eventually(async () => (await controller.metric('kinship_watch_in_step')) === 0);
  const newcomer = await stage.run({ kubeconfig: proxy.kubeconfig(), wait: false });
  expect(await waitFor(() => newcomer.fetch('/readyz'))).toMatchObject({ status: 503 });
  const seen = discoveries(proxy);
  await cluster.startApiServer();

  await stage.linkedChild();
  await newcomer.ready();
  expect(discoveries(proxy)).toBeGreaterThan(seen);
  expect(proxy.writes(before.metadata.name)).toHaveLength(1);
  expect(await owners(cluster, before)).toEqual(['Db/one', ANCHOR]);
  expect(controller.running).toBe(true);
});

test('after etcd is restored from a backup, what was lost is forgotten and what is new is linked', async () => {
  const stage = await Stage.set(cluster, 'restored');
  const old = await stage.child();
  const restore = cluster.backUp();
  const controller = await stage.run();
  await linked(cluster, old, 'Db/one');
  await cluster.create(db('lost', stage.name));
  // The restored cluster must not catch up with the resourceVersion that the controller has seen.
  for (let i = 0; i < 300; i++) await cluster.patch(old, { data: { noise: String(i) } });
  await stage.linkedChild('lost');

  await restore();
  const orphan = await stage.child('lost');
  await stage.linkedChild();
  await linked(cluster, old, 'Db/one');
  await eventually(async () =>
    expect((await policyStatus(cluster, stage.name)).counts).toEqual({ Linked: 2, NoParent: 1 }),
  );
  expect(await owners(cluster, orphan)).toEqual([]);
  expect(controller.log()).toContain('restored from a backup');
});
