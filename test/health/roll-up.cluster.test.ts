import { afterAll, beforeAll, expect, test } from '@jest/globals';
import {
  HEALTH,
  HEALTH_GENERATION,
  HEALTH_MESSAGE,
  HEALTH_SOURCE,
  IGNORE_HEALTHCHECK,
  IGNORE_RESTART_POLICY,
  KOPF_MANAGED,
  TRACKING_ID,
} from '../../src/model/keys.ts';
import { kindIdOf } from '../../src/model/kind.ts';
import {
  annotations,
  Cluster,
  configMap,
  Controller,
  crd,
  eventually,
  gone,
  kinship,
  metadata,
  obj,
  ownedBy,
  pod,
  policy,
  rule,
  settle,
  untouched,
  workload,
  type Fields,
  type Obj,
} from '../support/index.ts';

let cluster: Cluster;
let controller: Controller;

beforeAll(async () => {
  const crds = [crd('example.com', 'Db'), crd('example.com', 'Grant'), crd('example.com', 'Kopf', { status: false })];
  cluster = await Cluster.start({ controllers: false, crds });
  controller = await Controller.start(cluster);
});
afterAll(() => cluster?.stop());

const GRANT = 'Grant.example.com';
const healthRule = (children: string, health: Fields) => rule(children, { owner: {} }, { link: 'None', health });

/** A namespace, a parent in it, and a policy that selects only that parent, all named alike. */
async function family(name: string, rules: Fields[], parent = obj('example.com/v1', 'Db', name, name), more?: Fields) {
  await cluster.namespace(name);
  const labels = { family: name };
  const kinds = [kindIdOf(parent)];
  const document = await cluster.create(policy(name, { kinds, selector: { matchLabels: labels } }, rules, more));
  return { document, parent: await cluster.create({ ...parent, metadata: { ...parent.metadata, labels } }) };
}

const rollsUp = (rollUp: Fields = {}) => [healthRule(GRANT, { rollUp })];
const report = (child: Obj, status: Fields) => cluster.patch(child, { status }, 'status');
const READY = { conditions: [{ type: 'Ready', status: 'True' }] };
const STALLED = { conditions: [{ type: 'Stalled', status: 'True', reason: 'Refused' }] };

async function grant(parent: Obj, name: string, status: Fields) {
  return report(
    await cluster.create(obj('example.com/v1', 'Grant', name, parent.metadata.namespace, ownedBy(parent))),
    status,
  );
}

/** Waits for a verdict on the parent as it now is, and returns its metadata. */
function verdict(parent: Obj, status: string, message = /^/) {
  return eventually(async () => {
    const live = await metadata(cluster, parent);
    expect(live.annotations?.[HEALTH]).toBe(status);
    expect(live.annotations[HEALTH_MESSAGE] ?? '').toMatch(message);
    expect(live.annotations[HEALTH_GENERATION]).toBe(live.generation?.toString());
    return live;
  });
}

const withdrawn = (parent: Obj) => eventually(() => untouched(cluster, parent));

test.concurrent('the verdict follows the worst child, and names it', async () => {
  const { parent } = await family('worst', rollsUp());
  const [first, second] = [await grant(parent, 'first', READY), await grant(parent, 'second', {})];
  await verdict(parent, 'Progressing', /second/);
  await report(first, STALLED);
  await verdict(parent, 'Degraded', /first.*Refused/);
  await report(second, READY);
  await cluster.delete(first);
  const { annotations } = await verdict(parent, 'Healthy');
  expect(annotations[HEALTH_SOURCE]).toBe(`${parent.metadata.uid}/worst`);
  expect(annotations[KOPF_MANAGED]).toBeDefined();
  await untouched(cluster, second);
});

test.concurrent('too few children are Progressing, and minChildren: 0 needs none', async () => {
  const { parent } = await family('few', rollsUp({ minChildren: 2 }));
  await grant(parent, 'first', READY);
  await verdict(parent, 'Progressing', /2/);
  const second = await grant(parent, 'second', READY);
  await verdict(parent, 'Healthy');
  await cluster.delete(second);
  await verdict(parent, 'Progressing', /2/);
  await verdict((await family('none', rollsUp({ minChildren: 0 }))).parent, 'Healthy');
});

test.concurrent(
  'expressions decide in place of conditions, and a status that is not there yet is Progressing',
  async () => {
    const expressions = { healthy: "object.status.phase == 'Up'", degraded: "object.status.phase == 'Down'" };
    const { parent } = await family('expressions', rollsUp(expressions));
    const child = await grant(parent, 'child', READY);
    await verdict(parent, 'Progressing', /child/);
    await report(child, { phase: 'Up', ...STALLED });
    await verdict(parent, 'Healthy');
    await report(child, { phase: 'Down' });
    await verdict(parent, 'Degraded', /child/);
  },
);

test.concurrent("a child's status about an older generation does not count", async () => {
  const { parent } = await family('behind', rollsUp());
  const child = await grant(parent, 'child', { ...READY, observedGeneration: 1 });
  await verdict(parent, 'Healthy');
  await cluster.patch(child, { spec: { role: 'writer' } });
  await verdict(parent, 'Progressing', /child/);
  await report(child, { observedGeneration: 2 });
  await verdict(parent, 'Healthy');
});

test.concurrent('a long-running Pod is marked, and counts by its readiness', async () => {
  const { parent } = await family('pods', [healthRule('Pod', { longRunning: true, rollUp: {} })]);
  const child = await cluster.create(pod('server', 'pods', ownedBy(parent), { restartPolicy: 'Never' }));
  await verdict(parent, 'Progressing', /server/);
  await report(child, { phase: 'Running', ...READY });
  await verdict(parent, 'Healthy');
  await eventually(async () => expect((await annotations(cluster, child))[IGNORE_RESTART_POLICY]).toBe('true'));
});

test.concurrent('the parent is written only when the verdict changes', async () => {
  const { parent } = await family('quiet', rollsUp());
  const child = await grant(parent, 'a', { conditions: [{ type: 'Ready', status: 'False', message: 'attempt 0' }] });
  const { resourceVersion } = await verdict(parent, 'Progressing', /\/a /);
  await report(child, { conditions: [{ type: 'Ready', status: 'False', message: 'attempt 1' }] });
  await grant(parent, 'b', READY);
  await grant(parent, 'c', {});
  await settle();
  expect((await metadata(cluster, parent)).resourceVersion).toBe(resourceVersion);
});

test.concurrent('a verdict is renewed for a new generation, also where a write of status makes one', async () => {
  const { parent } = await family(
    'renewed',
    rollsUp({ minChildren: 0 }),
    obj('example.com/v1', 'Kopf', 'x', 'renewed'),
  );
  await verdict(parent, 'Healthy');
  await cluster.patch(parent, { spec: { size: 2 } });
  await verdict(parent, 'Healthy');
  await cluster.patch(parent, { status: { created: true } });
  expect((await verdict(parent, 'Healthy')).generation).toBe(3);
});

test.concurrent(
  'a Deployment, whose generation moves with its annotations, is written once for each verdict',
  async () => {
    const { parent } = await family(
      'deployment',
      rollsUp(),
      workload('Deployment', 'web', 'deployment', { app: 'web' }),
    );
    const { generation } = await verdict(parent, 'Progressing');
    expect(generation).toBe(2);
    const child = await grant(parent, 'child', READY);
    const healthy = await verdict(parent, 'Healthy');
    await report(child, STALLED);
    await verdict(parent, 'Degraded');
    await settle();
    expect((await metadata(cluster, parent)).generation).toBe(healthy.generation + 1);
  },
);

test.concurrent('a parent waits until its operator has observed its generation', async () => {
  const { parent } = await family('observed', rollsUp({ minChildren: 0 }));
  await report(parent, { observedGeneration: 1 });
  await verdict(parent, 'Healthy');
  await cluster.patch(parent, { spec: { size: 2 } });
  await verdict(parent, 'Progressing', /observe/);
  await report(parent, { observedGeneration: '7b9f4c' });
  await verdict(parent, 'Healthy');
  await report(parent, { observedGeneration: '1' });
  await verdict(parent, 'Progressing', /observe/);
  await report(parent, { observedGeneration: 2 });
  await verdict(parent, 'Healthy');
});

test.concurrent('observedGeneration is ignored where a write of status raises the generation', async () => {
  const { parent } = await family('inline', rollsUp({ minChildren: 0 }), obj('example.com/v1', 'Kopf', 'x', 'inline'));
  await cluster.patch(parent, { status: { observedGeneration: 1 } });
  expect((await verdict(parent, 'Healthy')).generation).toBe(2);
});

test.concurrent("a Deployment waits for others' changes to be observed, but not for its verdicts", async () => {
  const { parent } = await family('loop', rollsUp(), workload('Deployment', 'web', 'loop', { app: 'web' }));
  const child = await grant(parent, 'child', READY);
  const observe = async () => report(parent, { observedGeneration: (await metadata(cluster, parent)).generation });
  await verdict(parent, 'Healthy');
  await observe();
  await cluster.patch(parent, { spec: { replicas: 3 } });
  await verdict(parent, 'Progressing', /observe/);
  await report(child, STALLED);
  await verdict(parent, 'Degraded');
  await report(child, READY);
  await verdict(parent, 'Progressing', /observe/);
  await observe();
  const { generation } = await verdict(parent, 'Healthy');
  await settle(1);
  await observe();
  await settle(1);
  expect((await verdict(parent, 'Healthy')).generation).toBe(generation);
});

test.concurrent('a kind without generations gets a verdict', async () => {
  const { parent } = await family('plain', rollsUp(), configMap('settings', 'plain'));
  await grant(parent, 'child', READY);
  await verdict(parent, 'Healthy');
});

test.concurrent('a verdict that is stripped, or copied from another object, is put right', async () => {
  const { parent } = await family('mended', rollsUp());
  await grant(parent, 'child', READY);
  const { annotations, labels } = await verdict(parent, 'Healthy');
  await verdict(
    await cluster.create(obj('example.com/v1', 'Db', 'copy', 'mended', { annotations, labels })),
    'Progressing',
  );
  await cluster.patch(parent, { metadata: { annotations: null } });
  await verdict(parent, 'Healthy');
});

test.concurrent('two policies on one parent give one verdict, the worse', async () => {
  const { parent } = await family('both', rollsUp());
  await grant(parent, 'child', READY);
  await verdict(parent, 'Healthy');
  const parents = { kinds: ['Db.example.com'], selector: { matchLabels: { family: 'both' } } };
  const other = await cluster.create(policy('both-secrets', parents, [healthRule('Secret', { rollUp: {} })]));
  await verdict(parent, 'Progressing', /Secret/);
  await cluster.delete(other);
  await verdict(parent, 'Healthy');
});

test.concurrent(
  'a child counts under a linking rule too, even if it is owned or from Git and so gets no link',
  async () => {
    const linking = rule(GRANT, { label: { key: 'db' } }, { health: { rollUp: { minChildren: 3 } } });
    const { parent } = await family('linking', [linking]);
    const other = await cluster.create(configMap('other', 'linking'));
    const fromGit = { annotations: { [TRACKING_ID]: 'app:example.com/Grant:linking/from-git' } };
    for (const [name, meta] of Object.entries({ free: {}, owned: ownedBy(other), 'from-git': fromGit })) {
      const child = obj('example.com/v1', 'Grant', name, 'linking', { ...meta, labels: { db: 'linking' } });
      await report(await cluster.create(child), READY);
    }
    await verdict(parent, 'Healthy');
  },
);

test.concurrent('a descendant counts at any depth, and a verdict can be passed up by an expression', async () => {
  const { parent } = await family('deep', [
    healthRule('Kopf.example.com', { rollUp: { healthy: `object.metadata.annotations['${HEALTH}'] == 'Healthy'` } }),
  ]);
  const between = await cluster.create(configMap('between', 'deep', ownedBy(parent)));
  const middle = await family('middle', rollsUp(), obj('example.com/v1', 'Kopf', 'middle', 'deep', ownedBy(between)));
  await verdict(parent, 'Progressing', /middle/);
  await grant(middle.parent, 'child', READY);
  await verdict(parent, 'Healthy');
});

test.concurrent('a parent waits for children of a kind that the cluster does not serve yet', async () => {
  const { parent } = await family('early', [healthRule('Later.example.com', { rollUp: {} })]);
  await verdict(parent, 'Progressing', /Later/);
});

test.concurrent("a parent that is made anew does not inherit its namesake's children", async () => {
  const { parent } = await family('anew', rollsUp());
  await grant(parent, 'child', READY);
  await verdict(parent, 'Healthy');
  await cluster.delete(parent);
  await cluster.create(obj('example.com/v1', 'Db', 'anew', 'anew', { labels: parent.metadata.labels }));
  await verdict(parent, 'Progressing', /at least/);
});

test.concurrent('a Deployment that is both a parent and an annotated child keeps both', async () => {
  const top = await family('layers', [healthRule('Deployment.apps', { ignore: true })]);
  const deployment = workload('Deployment', 'web', 'layers', { app: 'web' });
  Object.assign(deployment.metadata, ownedBy(top.parent));
  const { parent } = await family('layers-below', rollsUp({ minChildren: 0 }), deployment);
  await eventually(async () => expect((await annotations(cluster, parent))[IGNORE_HEALTHCHECK]).toBe('true'));
  await verdict(parent, 'Healthy');
  await cluster.delete(top.document);
  await gone(cluster, top.document);
  expect((await verdict(parent, 'Healthy')).annotations[IGNORE_HEALTHCHECK]).toBeUndefined();
});

test.concurrent('the verdict is withdrawn when the parent opts out', async () => {
  const { parent } = await family('opt-out', rollsUp());
  await verdict(parent, 'Progressing');
  await cluster.patch(parent, { metadata: { labels: { family: 'left' } } });
  await withdrawn({ ...parent, metadata: { ...parent.metadata, labels: { family: 'left' } } });
});

test.concurrent('the verdict is withdrawn before its policy is gone', async () => {
  const { parent, document } = await family('ended', rollsUp());
  await verdict(parent, 'Progressing');
  await cluster.delete(document);
  await gone(cluster, document);
  await untouched(cluster, parent);
});

test.concurrent('an Audit policy writes no verdict', async () => {
  const { parent, document } = await family('audit', rollsUp(), undefined, { mode: 'Audit' });
  await grant(parent, 'child', READY);
  await eventually(async () => Boolean((await cluster.get(document))!.status?.conditions));
  await settle();
  await untouched(cluster, parent);
});

test.concurrent(
  "the checks for a group's kinds come from the cluster, and merge into argocd-cm as the manual says",
  async () => {
    const settings = await cluster.create(
      configMap('argocd-cm', await cluster.namespace('argocd'), {}, { data: { url: 'kept' } }),
    );
    const stdin = JSON.stringify(policy('group', '*.example.com', rollsUp()));
    const { stdout } = await kinship(['generate', 'argocd-cm', '-'], { stdin, kubeconfig: cluster.kubeconfig });
    await cluster.kubectl([
      '-n',
      'argocd',
      'patch',
      'configmap',
      'argocd-cm',
      '--patch-file',
      cluster.save('checks.yaml', stdout),
    ]);
    const kinds = ['example.com_Db', 'example.com_Grant', 'example.com_Kopf', 'kinship.dev_LinkagePolicy'];
    const keys = Object.keys((await cluster.get(settings))!.data);
    expect(keys).toEqual([...kinds.map((kind) => `resource.customizations.health.${kind}`), 'url']);
  },
);

test('a restart writes no verdict that still holds, and catches up with one that does not', async () => {
  const [steady, changed] = [await family('steady', rollsUp()), await family('changed', rollsUp())];
  await grant(steady.parent, 'child', READY);
  const child = await grant(changed.parent, 'child', READY);
  const { resourceVersion } = await verdict(steady.parent, 'Healthy');
  await verdict(changed.parent, 'Healthy');
  await controller.kill();
  await report(child, STALLED);
  await controller.restart();
  await verdict(changed.parent, 'Degraded');
  await settle(1);
  expect((await metadata(cluster, steady.parent)).resourceVersion).toBe(resourceVersion);
});
