/** One odd object, one sick namespace or a passing refusal stops nothing else, and needs no restart. */
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import {
  Cluster,
  configMap,
  Controller,
  crd,
  eventually,
  guarded,
  INSTANCE,
  kinship,
  linked,
  obj,
  owners,
  policyStatus,
  readyCondition,
  rule,
  TRACKING_ID,
  waitFor,
} from '../support/index.ts';
import { Stage } from '../support/proxy-stage.ts';
import { webhook } from '../support/webhook.ts';
import { BY_LABEL, DB_CRD, family } from '../support/family.ts';

let cluster: Cluster;
let controller: Controller;

beforeAll(async () => {
  cluster = await Cluster.start({ crds: [DB_CRD, crd('example.com', 'Part')], controllers: false });
  controller = await Controller.start(cluster, { flags: ['--policy-selector=!stage'] });
});
afterAll(() => cluster?.stop());

const reports = (name: string, reason: string, message: RegExp) =>
  eventually(async () =>
    expect(await readyCondition(cluster, name)).toMatchObject({ reason, message: expect.stringMatching(message) }),
  );

test.concurrent('a deeply nested object is reported once, keeps its link, and stops no other', async () => {
  const { policy } = await family(cluster, 'deep');
  await policy([rule('Part.example.com', { claimRef: {} })]);
  const part = (name: string) =>
    cluster.create(obj('example.com/v1', 'Part', name, 'deep', {}, { spec: { claimRef: { name: 'one' } } }));
  const odd = await part('odd');
  await linked(cluster, odd, 'Db/one');
  for (const levels of [2000, 2001]) {
    const claimRef = JSON.parse('['.repeat(levels) + ']'.repeat(levels));
    await cluster.patch(odd, { spec: { claimRef } });
  }
  await linked(cluster, await part('fine'), 'Db/one');
  await reports('deep', 'Ready', /Part deep\/odd.*nested more than 100 levels/);
  expect(await owners(cluster, odd)).toContain('Db/one');
  expect(await controller.metric('kinship_object_errors_total', { kind: 'Part.example.com' })).toBe(1);
  expect(controller.logs().filter(({ message }) => message.startsWith('cannot read Part deep/odd'))).toHaveLength(1);
  const { stderr } = await kinship(['plan', '-n', 'deep'], { kubeconfig: cluster.kubeconfig });
  expect(stderr).toContain('cannot evaluate Part deep/odd');
});

test.concurrent('children elsewhere are linked before any write to a hanging webhook has timed out', async () => {
  const [sick, well] = [await family(cluster, 'sick'), await family(cluster, 'well')];
  for (const { policy } of [sick, well]) await policy([rule('ConfigMap', BY_LABEL)]);
  let [hangs, calls] = [true, 0];
  const remove = await webhook(cluster, 'sick', () => (calls++, hangs ? undefined : { allowed: true }), 30);
  const stuck = await Promise.all(
    Array.from({ length: 20 }, (_, i) => sick.child(`c${i}`, { labels: { [INSTANCE]: 'app' } })),
  );
  await eventually(() => calls > 0);
  await linked(cluster, await well.child('plain'), 'Db/one');
  expect(await controller.metric('kinship_writes_total', { policy: 'sick' })).toBe(0);
  hangs = false;
  await remove();
  for (const child of stuck) await linked(cluster, child, 'Db/one');
});

test.concurrent('a write that a webhook undoes is not counted as a success', async () => {
  const { policy, child } = await family(cluster, 'undone');
  await policy([rule('ConfigMap', BY_LABEL)]);
  const patch = btoa(JSON.stringify([{ op: 'remove', path: '/metadata/ownerReferences' }]));
  const remove = await webhook(cluster, 'undone', () => ({ allowed: true, patchType: 'JSONPatch', patch }));
  const victim = await child('c');
  await eventually(async () => (await policyStatus(cluster, 'undone')).counts?.Contested === 1);
  const writes = (result: string) => controller.metric('kinship_writes_total', { policy: 'undone', result });
  expect([await writes('success'), await writes('undone')]).toEqual([0, 3]);

  // A person clears Contested without changing the spec.
  await remove();
  await eventually(() => cluster.patch(victim, { data: { webhook: 'gone' } }));
  await cluster.kubectl(['annotate', 'linkagepolicy', 'undone', 'kinship.dev/retry-contested=1']);
  await linked(cluster, victim, 'Db/one');
  await eventually(async () => expect((await policyStatus(cluster, 'undone')).contests).toBeUndefined());
  expect(await policyStatus(cluster, 'undone')).toMatchObject({ observedGeneration: 1 });
});

test.concurrent('after a change freeze, children get their full link', async () => {
  const { policy, child } = await family(cluster, 'frozen', {
    annotations: { [TRACKING_ID]: 'app:example.com/Db:frozen/one' },
  });
  await policy([rule('ConfigMap', BY_LABEL, { link: 'Tracking' })]);
  const refused = new Set<string>();
  let frozen = true;
  const remove = await webhook(cluster, 'frozen', ({ name }) => {
    refused.add(name);
    return { allowed: !frozen, status: { code: 403, message: 'change freeze' } };
  });
  const children = [await child('plain'), await child('exposed', { labels: { [INSTANCE]: 'app' } })];
  await eventually(() => refused.size === 2);
  frozen = false;
  for (const each of children)
    await eventually(async () =>
      expect([await guarded(cluster, each), await owners(cluster, each)]).toEqual([true, []]),
    );
  await remove();
});

test.concurrent('it is unready while a list fails, and names a write that keeps getting 409', async () => {
  const stage = await Stage.set(cluster, 'unready');
  await cluster.create(configMap('c', 'unready', { labels: { db: 'one' } }));
  const failing = new Set(['linkagepolicies', 'configmaps']);
  const { controller, proxy } = await stage.runProxied({ wait: false }, (proxy) => {
    proxy.inject((call) => [...failing].some((plural) => call.concerns(plural)) && call.refuse(500));
    proxy.inject((call) => call.isWrite && call.concerns('configmaps') && call.refuse(409));
  });
  for (const plural of failing) {
    await eventually(() => proxy.calls.filter((call) => call.concerns(plural)).length >= 4);
    expect(await waitFor(() => controller.fetch('/readyz'))).toMatchObject({ status: 503 });
    failing.delete(plural);
  }
  await controller.ready();
  await reports('unready', 'WriteFailed', /ConfigMap unready\/c: injected 409/);
});
