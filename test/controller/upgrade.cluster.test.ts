/**
 * Today's controller takes over from each released one. test/fixtures/upgrade/ has what their builds left in a cluster.
 * Each child must get today's form of its link in at most one patch, and be protected before and after it. With a built
 * checkout of a release, the first command makes a recording, and the second tests that build in its place:
 *
 *     npx tsx test/controller/upgrade/record.ts ../kinship-0.2 > test/fixtures/upgrade/0.2.yaml
 *     UPGRADE_FROM=../kinship-0.2 npm test -- test/controller/upgrade.cluster.test.ts
 */
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import {
  Cluster,
  configMap,
  Controller,
  eventually,
  gone,
  linked,
  readObjects,
  readyCondition,
  settle,
  TRACKING_ID,
  type Fields,
  type Obj,
} from '../support/index.ts';
import { FaultProxy } from '../support/proxy.ts';
import { isAtRisk, marksOf } from './upgrade/marks.ts';
import { CRDS, replay } from './upgrade/recording.ts';
import { clusterOf, runRelease } from './upgrade/release.ts';

/** The folder of a built release, which then runs in place of the recordings. */
const LIVE = process.env.UPGRADE_FROM;

const GUARDS = 'compare guard + sync guard';
const LINK = 'compare guard + hook + own id + sync guard';
const MERGED = 'Validate=false,Prune=false,Delete=false,SetBy=kinship + compare guard';
const CONTESTED = 'Validate=false + compare guard';
const RETAIN = 'Db/one + anchor';

/** Each child's marks after the upgrade, and after its policy has been deleted. */
const CHILDREN: Record<string, [upgraded: string, withdrawn: string]> = {
  retain: [RETAIN, ''],
  'retain-exposed': [RETAIN, 'anchor'],
  'disk-retain': [RETAIN, ''],
  'wiped-retain': [RETAIN, ''],
  'by-expired-event': [RETAIN, ''],
  'frozen-by-audit': [RETAIN, ''],
  gated: [RETAIN, ''],
  delete: ['Db/one', ''],
  'wiped-delete': ['Db/one', ''],
  'long-running': ['Db/one + ignore-healthcheck + ignore-restart-policy', 'Db/one'],

  'tracking-borrowed-id': [LINK, ''],
  'tracking-borrowed-installation-id': ['compare guard + hook + installation-id + own id + sync guard', ''],
  'disk-borrowed-id': [LINK, ''],
  'wiped-tracking': [LINK, ''],
  'other-namespace': [LINK, ''],
  'cluster-scoped': [LINK, ''],
  'retained-pod': [LINK, ''],
  'tracking-copied-id': ["compare guard + parent's id + sync guard", "compare guard + parent's id + sync guard"],
  'tracking-copied-label': [LINK, GUARDS],
  'helm-hook': [`Helm hook + ${GUARDS}`, 'Helm hook'],
  'parent-itself': [GUARDS, ''],

  'merged-borrowed-id': [`${MERGED} + hook + own id`, 'Validate=false'],
  'wiped-merged': [`${MERGED} + hook + own id`, 'Validate=false'],
  'merged-copied-label': [`${MERGED} + hook + own id`, MERGED],
  'guard-set-by-a-person': ['Prune=false,Delete=false + compare guard + hook + own id', 'Prune=false,Delete=false'],
  'guard-taken-borrowed-id': [`${CONTESTED} + hook + keep + own id`, 'Validate=false + keep'],
  'guard-taken-kept': [`${CONTESTED} + keep + parent's id`, `${CONTESTED} + keep + parent's id`],
  'guard-taken-anchored': [`${CONTESTED} + hook + keep + own id`, `${CONTESTED} + hook + keep`],
  'disk-fallback-anchor': [`${CONTESTED} + hook + keep + own id`, `${CONTESTED} + hook + keep`],
  'anchor-asked-for': ['anchor + Validate=false', 'anchor + Validate=false'],

  protect: ['anchor', 'anchor'],
  'disk-protect': [GUARDS, GUARDS],
  'secret-protect': ["compare guard + parent's id + sync guard", "compare guard + parent's id + sync guard"],
  'no-parent-anchored': ['anchor', 'anchor'],
  'no-parent-guarded': [GUARDS, GUARDS],
  'anchor-outlives-policy': ['anchor', 'anchor'],
  'guards-outlive-policy': [GUARDS, GUARDS],
};

/** Version 0.1 had no `onGuardTaken`. The API server dropped that field, and so these children are treated like others. */
const IN_0_1: Record<string, string> = {
  'merged-borrowed-id': 'guard-taken-borrowed-id',
  'wiped-merged': 'guard-taken-borrowed-id',
  'merged-copied-label': 'guard-taken-anchored',
  'anchor-asked-for': 'guard-taken-anchored',
};

const isChild = ({ metadata }: Obj) => metadata.labels?.rule !== undefined;
const isPolicy = ({ kind }: Obj) => kind === 'LinkagePolicy';
const byName = <T>(objects: Obj[], read: (object: Obj) => T) =>
  Object.fromEntries(objects.map((object) => [object.metadata.name, read(object)]));

describe.each(LIVE ? [LIVE] : ['0.1', '0.2'])('from %s', (release) => {
  let cluster: Cluster;
  /** The objects as the release left them. */
  let left: Obj[];
  let proxy: FaultProxy;
  let controller: Controller;

  const now = (wanted: (object: Obj) => boolean) =>
    Promise.all(left.filter(wanted).map(async (object) => (await cluster.get(object))!));

  function column(index: number): Record<string, string> {
    const isOld = !left.filter(isPolicy).some(({ spec }) => spec.rules.some((rule: Fields) => rule.onGuardTaken));
    return Object.fromEntries(
      Object.keys(CHILDREN).map((name) => [name, CHILDREN[(isOld && IN_0_1[name]) || name][index]]),
    );
  }

  /** The names of the children and parents that Kinship has written to, once for each write. */
  const written = () =>
    proxy.calls
      .filter(({ isWrite, url }) => isWrite && !url.searchParams.has('dryRun'))
      .map(({ url }) => url.pathname.split('/').at(-1)!)
      .filter((name) => name in CHILDREN || ['one', 'two'].includes(name));

  /** Waits until the controller has linked a new child, and has had the time to write to every old one. */
  async function caughtUp(newcomer: string): Promise<void> {
    const child = await cluster.create(configMap(newcomer, 'shop', { labels: { rule: 'retain', db: 'one' } }));
    await linked(cluster, child, 'Db/one');
    for (const { metadata } of await now(isPolicy)) {
      await eventually(async () => {
        const ready = await readyCondition(cluster, metadata.name);
        expect(ready).toMatchObject({ status: 'True', observedGeneration: metadata.generation });
      });
    }
    await eventually(async () => (await controller.metric('workqueue_depth')) === 0);
    await settle();
  }

  beforeAll(async () => {
    if (LIVE) {
      cluster = await clusterOf(LIVE);
      left = await runRelease(cluster, LIVE);
      await cluster.define(...readObjects('manifests/crd.yaml'));
    } else {
      const recorded = readObjects(`test/fixtures/upgrade/${release}.yaml`);
      cluster = await Cluster.start({ controllers: ['garbagecollector'], crds: CRDS });
      left = await replay(cluster, recorded);
      const managers = ({ metadata }: Obj) => metadata.managedFields?.map(({ manager }: Fields) => manager).sort();
      expect(byName(left.filter(isChild), managers)).toEqual(byName(recorded.filter(isChild), managers));
      for (const policy of recorded.filter(isPolicy)) {
        const { spec, status } = left.find((stored) => stored.metadata.name === policy.metadata.name)!;
        expect(spec).toEqual(policy.spec);
        expect(Object.keys(status).sort()).toEqual(Object.keys(policy.status).sort());
      }
    }
    proxy = await FaultProxy.start(cluster);
  });
  afterAll(() => cluster?.stop());

  test('each link moves to the new form in one patch, before and after which its child is protected', async () => {
    controller = await Controller.start(cluster, { kubeconfig: proxy.kubeconfig() });
    await caughtUp('after-the-upgrade');

    const children = await now(isChild);
    expect(byName(children, marksOf)).toEqual(column(0));
    expect(written()).toEqual([...new Set(written())].filter((name) => name in CHILDREN));
    expect([...left.filter(isChild), ...children].filter(isAtRisk)).toEqual([]);
  });

  test('a restart then writes to no child and no parent', async () => {
    const before = written();
    await controller.restart();
    await caughtUp('after-the-restart');
    expect(written()).toEqual(before);
  });

  test('deleting the policies withdraws the links, and leaves the exposed children protected', async () => {
    for (const policy of left.filter(isPolicy)) {
      if (policy.spec.mode === 'Audit') await cluster.patch(policy, { spec: { mode: 'Enforce' } });
      await cluster.delete(policy);
      await gone(cluster, policy);
    }

    const children = await now(isChild);
    expect(byName(children, marksOf)).toEqual(column(1));
    expect(children.filter(isAtRisk)).toEqual([]);
    const parents = await now((object) => object.kind === 'Db' && !isChild(object));
    expect(byName(parents, ({ metadata }) => Object.keys(metadata.annotations).sort())).toEqual({
      one: [TRACKING_ID],
      two: ['argocd.argoproj.io/installation-id', TRACKING_ID],
    });
  });
});
