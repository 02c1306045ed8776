/** The procedures of docs/operations.md, step by step. */
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { randomUUID } from 'node:crypto';
import {
  ANCHOR,
  Api,
  Cluster,
  collected,
  configMap,
  Controller,
  eventually,
  gone,
  guarded,
  install,
  INSTANCE,
  kinship,
  linked,
  obj,
  owners,
  policy,
  policyStatus,
  projectPath,
  rule,
  secret,
  TRACKING_ID,
  untouched,
  workload,
  type Obj,
} from '../support/index.ts';
import { BY_LABEL, DB, DB_CRD, db, Stage } from '../support/proxy-stage.ts';

const RULES = [rule('ConfigMap', BY_LABEL), rule('Secret', BY_LABEL, { link: 'Tracking' })];
const POLICY_CRD = 'crd/linkagepolicies.kinship.dev';

let cluster: Cluster;
beforeAll(async () => {
  cluster = await Cluster.start({ controllers: ['garbagecollector'], crds: [DB_CRD] });
});
afterAll(() => cluster?.stop());

const read = async (...objects: Obj[]) => (await Promise.all(objects.map((one) => cluster.get(one)))) as Obj[];

/** A tracked parent, with a child of each link and an exposed one, as they were created. */
async function family(namespace: string) {
  await cluster.namespace(namespace);
  const labels = { db: 'main' };
  const [parent, owned, tracked, exposed] = await cluster.createAll(
    db('main', namespace, { annotations: { [TRACKING_ID]: `shop:example.com/Db:${namespace}/main` } }),
    configMap('owned', namespace, { labels }),
    secret('tracked', namespace, { labels }),
    configMap('exposed', namespace, { labels: { ...labels, [INSTANCE]: 'shop' } }),
  );
  /** Resolves to the children, once each is linked to the parent that exists now. */
  const allLinked = () =>
    eventually(async () => {
      const [now, ...children] = await read(parent, owned, tracked, exposed);
      for (const child of [children[0], children[2]])
        expect(child.metadata.ownerReferences).toMatchObject([{ uid: now.metadata.uid }, { name: 'kube-system' }]);
      expect(children[1].metadata.annotations).toHaveProperty([TRACKING_ID], `shop:/Secret:${namespace}/tracked`);
      return children;
    });
  const allWithdrawn = async () => {
    await untouched(cluster, owned, tracked);
    expect(await owners(cluster, exposed)).toEqual([ANCHOR]);
  };
  return { parent, owned, tracked, exposed, allLinked, allWithdrawn };
}

describe('restoring a backup', () => {
  /** What Velero restores: labels, annotations and finalizers, but no owners, UID or status. */
  function backedUp({ metadata, ...rest }: Obj): Obj {
    const { name, namespace, labels, annotations, finalizers } = metadata;
    return { ...rest, status: undefined, metadata: { name, namespace, labels, annotations, finalizers } };
  }

  /** Links a family, backs it up, and loses all of it. */
  async function disaster(name: string) {
    const stage = await Stage.set(cluster, name, RULES);
    const members = await family(name);
    const controller = await stage.run();
    const children = await members.allLinked();
    await controller.stop();
    const [parent, savedPolicy] = await read(members.parent, policy(name, DB, []));
    await cluster.patch(savedPolicy, { metadata: { finalizers: null } });
    for (const object of [savedPolicy, ...children, parent]) await cluster.delete(object);
    return { ...members, stage, children, savedPolicy };
  }

  const restore = (...objects: Obj[]) => cluster.createAll(...objects.map(backedUp));

  test.concurrent(
    'before Kinship starts: owners are made anew, and annotations are known by their receipt',
    async () => {
      const { stage, parent, children, savedPolicy, allLinked, allWithdrawn } = await disaster('restored-first');
      const [, tracked] = await restore(...children, parent, savedPolicy);
      const controller = await stage.run();
      await allLinked();
      await eventually(async () =>
        expect((await policyStatus(cluster, stage.name)).writtenKinds).toEqual(['ConfigMap', 'Secret']),
      );
      expect(await stage.rewritten(tracked)).toEqual([]);

      await cluster.delete(savedPolicy);
      await gone(cluster, savedPolicy);
      await allWithdrawn();
      await controller.stop();
    },
  );

  test.concurrent.each(['before', 'after'])(
    'while Kinship runs, with the policies %s the children: all is linked again',
    async (order) => {
      const { stage, parent, children, savedPolicy, exposed, allLinked } = await disaster(`policies-${order}`);
      const controller = await stage.run();
      await restore(...(order === 'before' ? [savedPolicy, ...children] : [...children, savedPolicy]));
      await linked(cluster, exposed, ANCHOR);
      await restore(parent);
      await allLinked();
      await eventually(async () => expect((await policyStatus(cluster, stage.name)).counts).toEqual({ Linked: 3 }));
      expect((await policyStatus(cluster, stage.name)).shards[0].contests).toBeUndefined();
      await controller.stop();
    },
  );

  test.concurrent(
    'with its old owners, a child survives only in the same cluster, and one with a Tracking link anywhere',
    async () => {
      const { stage, parent, children, savedPolicy, allLinked } = await disaster('stale');
      const withOwners = (
        object: Obj,
        name = object.metadata.name,
        ownerReferences = object.metadata.ownerReferences,
      ): Obj => {
        const copy = backedUp(object);
        return { ...copy, metadata: { ...copy.metadata, name, ownerReferences } };
      };
      const foreign = children[0].metadata.ownerReferences.map((one: object) => ({ ...one, uid: randomUUID() }));
      await restore(parent, savedPolicy);
      const [lost] = await cluster.createAll(
        withOwners(children[0], 'from-elsewhere', foreign),
        ...children.map((child) => withOwners(child)),
      );
      await gone(cluster, lost);
      await collected(cluster);

      const controller = await stage.run();
      await allLinked();
      await controller.stop();
    },
  );
});

test.concurrent(
  'upgrading an operator withdraws links at once; after a rollback they wait out the steady period, across a restart',
  async () => {
    const image = (pattern: string) => ({
      kinds: ['Deployment.apps'],
      where: `object.spec.template.spec.containers.exists(c, c.image.matches('${pattern}'))`,
    });
    const gated = rule('ConfigMap', BY_LABEL, { requires: image('^operator:1'), unless: image('^operator:2') });
    const stage = await Stage.set(cluster, 'upgrade', [gated]);
    const deploy = (version: number, name = 'operator') =>
      cluster.apply(workload('Deployment', name, stage.name, { app: name }, { image: `operator:${version}` }));
    const gate = async () => (await policyStatus(cluster, stage.name)).shards[0].gates[0];
    await deploy(1);
    const { controller, proxy } = await stage.runProxied({ flags: ['--steady-period=6s'] });
    const child = await stage.linkedChild();

    const canary = await deploy(2, 'canary');
    await stage.withdrawn(child);
    await deploy(2);
    await cluster.delete(canary);
    await eventually(async () =>
      expect(await gate()).toEqual({ rule: 'rule-0', digest: expect.any(String), holds: false }),
    );

    await deploy(1);
    const { steadySince } = (await eventually(async () => ((await gate()).steadySince ? gate() : null))) ?? {};
    await controller.restart();
    await linked(cluster, child, 'Db/one');
    const writes = proxy.writes('configmaps');
    expect(writes).toHaveLength(3);
    expect(performance.timeOrigin + writes[2].at).toBeGreaterThan(Date.parse(steadySince) + 5900);
    const recorded = proxy
      .writes('linkagepolicies')
      .flatMap(({ body }) => /"steadySince":"(.*?)"/.exec(body)?.[1] ?? []);
    expect(new Set(recorded)).toEqual(new Set([steadySince]));
    await controller.stop();
  },
);

test.concurrent(
  'a child that was exposed while its rule was off is protected when the steady period begins',
  async () => {
    const requires = { kinds: ['Deployment.apps'], selector: { matchLabels: { app: 'reinstalled' } } };
    const stage = await Stage.set(cluster, 'reinstall', [rule('Secret', BY_LABEL, { link: 'Tracking', requires })]);
    const operator = workload('Deployment', 'operator', stage.name, { app: 'reinstalled' });
    const gate = async () => (await policyStatus(cluster, stage.name)).shards[0].gates[0];
    await cluster.create(operator);
    const { controller } = await stage.runProxied();
    await eventually(async () => (await gate()).holds === true);
    await cluster.delete(operator);
    await eventually(async () => (await gate()).holds === false);

    const child = await cluster.create(secret('exposed', stage.name, { labels: { db: 'one', [INSTANCE]: 'app' } }));
    await eventually(async () => (await controller.metric('kinship_exposed_unprotected_children')) === 1);
    await cluster.create(operator);
    await eventually(() => guarded(cluster, child), 'the child is guarded', 20);
    expect(await gate()).toMatchObject({ holds: false });
    await controller.stop();
  },
);

describe('uninstalling', () => {
  const wanted = policy('p', DB, RULES);
  const start = async () =>
    Controller.start(cluster, { kubeconfig: await cluster.serviceAccountKubeconfig(), flags: ['--leader-elect'] });

  beforeAll(async () => {
    for (const left of await cluster.list('kinship.dev/v1alpha1', 'LinkagePolicy')) {
      await cluster.patch(left, { metadata: { finalizers: null } });
      await cluster.delete(left);
    }
    await install(cluster);
    const { stdout } = await kinship(['generate', 'rbac', cluster.save('p.json', wanted)], {
      kubeconfig: cluster.kubeconfig,
    });
    await cluster.kubectl(['apply', '-f', '-'], stdout);
  });

  test('deleting the policies first removes the links, but for the protection of exposed children', async () => {
    const { allLinked, allWithdrawn } = await family('removed');
    await cluster.create(wanted);
    const controller = await start();
    await allLinked();
    await cluster.kubectl(['delete', 'linkagepolicies', '--all']);
    await allWithdrawn();
    await controller.stop();
  });

  test('without a controller, `kinship unlink --all` removes them, and lets the policies go', async () => {
    const { allLinked, allWithdrawn } = await family('unlinked');
    await cluster.create(wanted);
    const controller = await start();
    await allLinked();
    await controller.stop();
    expect(await kinship(['unlink', '--all'], { kubeconfig: cluster.kubeconfig })).toMatchObject({ code: 0 });
    await cluster.kubectl(['delete', 'linkagepolicies', '--all']);
    await allWithdrawn();
  });

  test('deleting the CRD first keeps the links, which a later install takes over without a write', async () => {
    const { allLinked } = await family('kept');
    await cluster.create(wanted);
    const controller = await start();
    const children = await allLinked();
    await cluster.kubectl(['delete', POLICY_CRD]);
    expect(await read(...children)).toEqual(children);

    await install(cluster);
    await cluster.create(wanted);
    await linked(cluster, await cluster.create(configMap('later', 'kept', { labels: { db: 'main' } })), 'Db/main');
    await eventually(async () =>
      expect((await policyStatus(cluster, 'p')).writtenKinds).toEqual(['ConfigMap', 'Secret']),
    );
    expect(await read(...children)).toEqual(children);
    await controller.stop();
  });

  test('deleting everything at once keeps the links too, and the CRD goes once the finalizers are removed', async () => {
    const { allLinked, parent, owned, tracked } = await family('abandoned');
    await cluster.apply(wanted);
    const controller = await start();
    const children = await allLinked();
    // The worst order: the controller sees its policy go, may no longer ask why, and may still write children.
    await cluster.kubectl(['delete', 'clusterrolebinding/kinship']);
    const account = new Api(cluster.port, await cluster.serviceAccountToken());
    await eventually(async () => (await account.send('GET', await cluster.path(wanted))).code === 403);
    await cluster.kubectl(['delete', POLICY_CRD, '--wait=false']);
    await eventually(() => controller.log().includes('cannot tell a deleted policy from an uninstall'));
    await cluster.kubectl(['delete', '-k', projectPath('manifests'), '--ignore-not-found', '--wait=false']);
    await controller.stop();
    await cluster.kubectl(['patch', 'linkagepolicy', 'p', '--type=merge', '-p', '{"metadata":{"finalizers":null}}']);
    await gone(cluster, obj('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'linkagepolicies.kinship.dev'));
    expect(await read(...children)).toEqual(children);

    await cluster.delete(parent);
    await eventually(async () => expect(await owners(cluster, owned)).toEqual([ANCHOR]));
    expect(await guarded(cluster, tracked)).toBe(true);
  });
});
