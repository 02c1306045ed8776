/** Health from end to end: a policy, the controller, the output of `generate argocd-cm`, and the real Argo CD. */
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import {
  annotations,
  application,
  ArgoCd,
  Cluster,
  configMap,
  Controller,
  copiedFrom,
  crd,
  eventually,
  guarded,
  kinship,
  obj,
  ownedBy,
  parseObjects,
  pod,
  policy,
  pvc,
  rule,
  settle,
  untouched,
  waitFor,
  type Fields,
  type Obj,
} from '../support/index.ts';

const OPTED_IN = { health: 'rolled-up' };
const READY = { conditions: [{ type: 'Ready', status: 'True' }] };
const healthRule = (children: string | Fields, health: Fields) =>
  rule(children, { owner: {} }, { link: 'None', health });
const withLabel = (kind: string, role: string) => ({ kinds: [kind], selector: { matchLabels: { role } } });

const POLICIES = [
  policy('grants', { kinds: ['Db.example.com'], selector: { matchLabels: OPTED_IN } }, [
    healthRule('Grant.example.com', { rollUp: {} }),
  ]),
  policy('others', 'Db.example.com', [
    healthRule(withLabel('Pod', 'server'), { longRunning: true }),
    healthRule(withLabel('Pod', 'touchy'), { longRunning: true, recognizeBy: 'Labels' }),
    rule(
      withLabel('PersistentVolumeClaim', 'scratch'),
      { label: { key: 'db' } },
      { link: 'Tracking', health: { ignore: true } },
    ),
  ]),
];

describe.each([
  ['3.4.3', 'annotation'],
  ['2.12.3', 'label'],
] as const)('health on Argo CD %s with %s tracking', (version, tracking) => {
  let cluster: Cluster;
  let argo: ArgoCd;

  beforeAll(async () => {
    cluster = await Cluster.start({
      controllers: false,
      crds: [crd('example.com', 'Db'), crd('example.com', 'Grant')],
    });
    const files = POLICIES.map((document) => cluster.save(`${document.metadata.name}.json`, document));
    const [generated] = parseObjects((await kinship(['generate', 'argocd-cm', ...files])).stdout);
    [argo] = await Promise.all([
      ArgoCd.start(cluster, { version, tracking, settings: generated!.data }),
      Controller.start(cluster),
    ]);
    await argo.deploy('policies', POLICIES);
  });
  afterAll(() => cluster?.stop());

  const db = (app: string, labels?: Fields) => obj('example.com/v1', 'Db', 'one', app, { labels }, { spec: {} });
  const report = (child: Obj, status: Fields) => cluster.patch(child, { status }, 'status');
  const shows = (app: string, expected: Fields) =>
    eventually(async () => expect(await argo.tree(app)).toMatchObject(expected));
  const secondWave = (app: string) => configMap('later', app, { annotations: { 'argocd.argoproj.io/sync-wave': '1' } });

  test.concurrent('policies that the controller has read are Healthy and Synced', async () => {
    await shows('policies', {
      health: 'Healthy',
      sync: 'Synced',
      nodes: { 'LinkagePolicy/grants': { health: 'Healthy' } },
    });
  });

  test.concurrent(
    'a sync wave waits for the children, and a failed child degrades the Application and is named',
    async () => {
      await argo.deploy('waves', [configMap('first', 'waves')]);
      await argo.commit('waves', [configMap('first', 'waves'), db('waves', OPTED_IN), secondWave('waves')]);
      await argo.refresh('waves', 'hard');
      await cluster.patch(application('waves'), { operation: { sync: {} }, status: { operationState: null } });
      const parent = await waitFor(() => cluster.get(db('waves')));
      const grant = await cluster.create(obj('example.com/v1', 'Grant', 'reader', 'waves', ownedBy(parent)));
      await shows('waves', {
        nodes: { 'Db/one': { health: 'Progressing', message: expect.stringContaining('reader') } },
      });
      // Argo CD pauses for two seconds between waves in any case.
      await settle(4);
      expect(await cluster.get(secondWave('waves'))).toBeUndefined();

      await report(grant, READY);
      await shows('waves', { health: 'Healthy', sync: 'Synced', nodes: { 'ConfigMap/later': {} } });

      await report(grant, { conditions: [{ type: 'Stalled', status: 'True' }] });
      const named = { health: 'Degraded', message: expect.stringContaining('reader') };
      await shows('waves', { health: 'Degraded', sync: 'Synced', nodes: { 'Db/one': named } });
    },
  );

  test.concurrent('a parent that has not opted in holds no wave back, and is not written', async () => {
    await argo.deploy('left-out', [db('left-out'), secondWave('left-out')]);
    await shows('left-out', { health: 'Healthy', sync: 'Synced', nodes: { 'ConfigMap/later': {} } });
    expect(Object.keys(await annotations(cluster, db('left-out'))).join()).not.toContain('kinship');
  });

  test.concurrent('a long-running Pod is Healthy when ready, and one known by its labels is not written', async () => {
    await argo.deploy('pods', [db('pods')]);
    const meta = ownedBy((await cluster.get(db('pods')))!);
    const start = async (role: string) =>
      report(await cluster.create(pod(role, 'pods', { ...meta, labels: { role } }, { restartPolicy: 'Never' })), {
        phase: 'Running',
        ...READY,
      });
    const [touchy, task] = [await start('touchy'), await start('task'), await start('server')];
    await shows('pods', {
      nodes: {
        'Pod/server': { health: 'Healthy' },
        'Pod/touchy': { health: 'Healthy' },
        'Pod/task': { health: 'Progressing' },
      },
    });
    await untouched(cluster, touchy, task);
  });

  const honoured = version !== '2.12.3';
  test.concurrent(
    `health.ignore ${honoured ? 'keeps' : 'is too new to keep'} a failed top-level child from degrading the Application`,
    async () => {
      await argo.deploy('ignored', [db('ignored')]);
      const { labels, annotations: copied } = copiedFrom((await cluster.get(db('ignored')))!, { db: 'one' });
      delete copied['kubectl.kubernetes.io/last-applied-configuration'];
      const claim = await report(await cluster.create(pvc('scratch', 'ignored', { labels, annotations: copied })), {
        phase: 'Lost',
      });
      await shows('ignored', { health: 'Degraded' });

      await cluster.patch(claim, { metadata: { labels: { role: 'scratch' } } });
      await eventually(() => guarded(cluster, claim));
      expect((await annotations(cluster, claim))['argocd.argoproj.io/ignore-healthcheck']).toBe('true');
      const nodes = { 'PersistentVolumeClaim/scratch': { health: 'Degraded' } };
      await shows('ignored', { health: honoured ? 'Healthy' : 'Degraded', sync: 'Synced', nodes });
    },
  );
});
