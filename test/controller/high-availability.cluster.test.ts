import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Cluster, eventually, obj, policyStatus, settle, type Controller } from '../support/index.ts';
import type { FaultProxy } from '../support/proxy.ts';
import { DB_CRD, db, Stage, type Proxied } from '../support/proxy-stage.ts';

let cluster: Cluster;
beforeAll(async () => {
  cluster = await Cluster.start({ controllers: false, crds: [DB_CRD] });
});
afterAll(() => cluster?.stop());

const leads = async (controller: Controller) => (await controller.metric('kinship_leader')) === 1;
const leaseOf = (stage: Stage) => obj('coordination.k8s.io/v1', 'Lease', 'kinship', stage.name);
const writes = ({ proxy }: Proxied) => proxy.calls.filter((call) => call.isWrite && !call.concerns('leases'));

/** The API server sees a slow request at once and answers late, or sees it late and answers at once. */
interface Latency {
  readonly before?: number;
  readonly after?: number;
}

async function pair(
  name: string,
  { before = 0, after = 0 }: Latency = {},
): Promise<{ stage: Stage; leader: Proxied; standby: Proxied }> {
  const stage = await Stage.set(cluster, name);
  const flags = ['--leader-elect', `--leader-elect-namespace=${name}`, '--leader-elect-name=kinship'];
  const slow = (proxy: FaultProxy) =>
    proxy.inject((call) => {
      if (!call.concerns('leases')) return;
      call.answerAfterSeconds = after;
      return settle(before);
    });
  const leader = await stage.runProxied({ flags }, slow);
  await eventually(() => leads(leader.controller));
  // With late answers the standby is quick, which is the worst case: it starts counting before the leader hears back.
  return { stage, leader, standby: await stage.runProxied({ flags }, after ? undefined : slow) };
}

test.concurrent.each<[string, Latency]>([
  ['prompt', {}],
  ['slow-requests', { before: 2.2 }],
  ['slow-answers', { after: 3.5 }],
])(
  'a leader keeps its lead (%s); cut off, it stops writing before the standby starts, and stands again',
  async (name, latency) => {
    const { stage, leader, standby } = await pair(name, latency);
    await eventually(() => leader.proxy.writes('leases').length >= 5);
    expect(leader.controller.log()).not.toContain('lost the lease');
    const methods = leader.proxy.calls.filter((call) => call.concerns('leases')).map(({ method }) => method);
    expect(methods.slice(0, 6)).toEqual(['GET', 'POST', 'PUT', 'PUT', 'PUT', 'PUT']);

    // It still sees children and could write them: only its Lease is out of reach.
    const reconnect = leader.proxy.inject((call) => call.concerns('leases') && call.freeze());
    await eventually(async () => {
      await stage.child();
      await settle(0.3);
      return leads(standby.controller);
    });
    await stage.linkedChild();
    await stage.allLinked();
    expect(writes(leader).at(-1)!.at).toBeLessThan(writes(standby)[0].at - 2000);
    expect(await leads(leader.controller)).toBe(false);
    expect((await leader.controller.fetch('/readyz')).status).toBe(200);

    reconnect();
    await standby.controller.stop();
    await stage.linkedChild();
    expect((await cluster.get(leaseOf(stage)))?.spec.leaseTransitions).toBe(2);
    await leader.controller.stop();
  },
);

test.concurrent('a leader keeps its lead when the answer to a renewal never comes', async () => {
  const { leader, standby } = await pair('unanswered');
  const stop = leader.proxy.inject((call) => {
    if (!call.concerns('leases')) return;
    call.edit = () => call.freeze();
    stop();
  });
  const codes = () => leader.proxy.writes('leases').map(({ code }) => code);
  await eventually(() => expect(codes().join()).toContain('409,200,200'));
  expect(leader.controller.log()).not.toContain('lost the lease');
  await Promise.all([leader.controller.stop(), standby.controller.stop()]);
});

test.concurrent('a leader that was paused in a backlog writes nothing when it wakes without its lease', async () => {
  const { stage, leader, standby } = await pair('paused');
  const stop = leader.proxy.inject((call) => call.isWrite && call.concerns('configmaps') && call.freeze());
  await stage.backlog(20);
  await eventually(() => leader.proxy.writes('configmaps').length >= 4);
  leader.controller.signal('SIGSTOP');
  stop();
  // It wakes to failed writes, to a queue of more, and to no news that others have done them.
  leader.proxy.watches('configmaps').forEach((call) => call.freeze());
  leader.proxy.writes('configmaps').forEach((call) => call.reset());
  await stage.allLinked();

  const [before, renewals] = [writes(leader).length, leader.proxy.calls.length];
  leader.controller.signal('SIGCONT');
  await eventually(() => leader.proxy.calls.slice(renewals).filter((call) => call.concerns('leases')).length >= 2);
  expect(writes(leader)).toHaveLength(before);
  expect([await leads(leader.controller), await leads(standby.controller)]).toEqual([false, true]);
  await Promise.all([leader.controller.stop(), standby.controller.stop()]);
});

test.concurrent(
  'only the leader writes; on SIGTERM it releases the lease to a standby that is ready and warm',
  async () => {
    const { stage, leader, standby } = await pair('handover');
    const before = await stage.linkedChild();
    await eventually(async () => (await standby.controller.metric('kinship_children', { reason: 'Linked' })) === 1);
    expect(standby.proxy.calls.filter(({ isWrite }) => isWrite)).toEqual([]);
    expect((await cluster.get(leaseOf(stage)))?.spec).toMatchObject({ leaseDurationSeconds: 15, leaseTransitions: 0 });

    expect(await leader.controller.stop()).toEqual({ code: 0, signal: null });
    const released = performance.now();
    await stage.linkedChild();
    // The first look after the release takes it, where a lease that was not released would need seven.
    const looks = standby.proxy.calls.filter((call) => call.concerns('leases') && !call.isWrite && call.at > released);
    expect(looks.filter(({ at }) => at < standby.proxy.writes('leases')[0].at).length).toBeLessThanOrEqual(1);
    expect(standby.proxy.calls.filter((call) => call.isList && call.concerns('configmaps'))).toHaveLength(1);
    expect(await stage.rewritten(before)).toEqual([]);
    await standby.controller.stop();
  },
);

test.concurrent('deleting the Lease does not make two leaders', async () => {
  const { stage, leader, standby } = await pair('deleted-lease');
  await eventually(() => standby.proxy.calls.some((call) => call.concerns('leases') && call.code === 200));
  const reconnect = leader.proxy.inject((call) => call.concerns('leases') && call.refuse(503));
  await cluster.delete(leaseOf(stage));
  await eventually(() => standby.proxy.calls.some((call) => call.concerns('leases') && call.code === 404));
  reconnect();

  await eventually(async () => (await cluster.get(leaseOf(stage))) !== undefined);
  await stage.linkedChild();
  expect(standby.proxy.calls.filter(({ isWrite }) => isWrite)).toEqual([]);
  await Promise.all([leader.controller.stop(), standby.controller.stop()]);
});

test.concurrent('a standby that missed the last renewals of a deleted Lease still waits for its holder', async () => {
  const { stage, leader, standby } = await pair('missed-renewals');
  await eventually(() => standby.proxy.calls.some((call) => call.concerns('leases') && call.code === 200));
  const reconnect = standby.proxy.inject((call) => call.concerns('leases') && call.refuse(503));
  await settle(15);
  leader.proxy.inject((call) => call.concerns('leases') && call.refuse(503));
  await eventually(() => leader.proxy.calls.some(({ code }) => code === 503));
  await cluster.delete(leaseOf(stage));
  reconnect();

  await eventually(() => leads(standby.controller));
  expect(await leads(leader.controller)).toBe(false);
  await Promise.all([leader.controller.stop(), standby.controller.stop()]);
});

test.concurrent('a standby whose watch lags withdraws no link to a parent that it has yet to see', async () => {
  const { stage, leader, standby } = await pair('lagging');
  const catchUp = standby.proxy.blind('dbs');
  await cluster.create(db('unseen', stage.name));
  const child = await stage.linkedChild('unseen');
  await eventually(async () => (await policyStatus(cluster, stage.name)).counts?.Linked === 1);

  await leader.controller.stop();
  await stage.linkedChild();
  catchUp();
  await stage.linkedChild('unseen');
  expect(await stage.rewritten(child)).toEqual([]);
  await standby.controller.stop();
});
