/**
 * What `kinship impact` says of seeded random families, against what Argo CD, Kubernetes and a played operator then
 * delete. Each round deletes one object, syncs a random change and deletes the Application, and each time `Deleted` must
 * be exactly what went. IMPACT_ROUNDS and IMPACT_SEED choose another run.
 */
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Dice } from '../controller/chaos/dice.ts';
import {
  application,
  ARGOCD_CRDS,
  ArgoCd,
  Cluster,
  configMap,
  eventually,
  keyOf,
  kinship,
  obj,
  pvc,
  SYNC_OPTIONS,
  waitFor,
  workload,
  type Obj,
} from '../support/index.ts';
import {
  changed,
  createChildren,
  createVolumes,
  DB_CRD,
  MAKERS,
  outerManifests,
  referenceTo,
  someManifests,
  trackingOf,
} from './families.ts';
import { DB_PROFILE, PlayedOperator } from './played-operator.ts';

const SEED = process.env.IMPACT_SEED ?? '1';
const ROUNDS = Number(process.env.IMPACT_ROUNDS ?? 1);
const CASES = (['annotation', 'label'] as const).flatMap((tracking) =>
  Array.from({ length: ROUNDS }, (_, round) => ({ tracking, round })),
);
const CONTROLLERS = [
  ...['garbagecollector', 'namespace', 'statefulset'],
  ...['pvc-protection', 'pv-protection', 'persistentvolume-binder'],
];
const KINDS = [
  ...['ConfigMap', 'Secret', 'PersistentVolumeClaim', 'PersistentVolume', 'Pod', 'Namespace'].map((kind) => [
    'v1',
    kind,
  ]),
  ['apps/v1', 'StatefulSet'],
  ['apps/v1', 'ControllerRevision'],
  ['example.com/v1', 'Db'],
  ['argoproj.io/v1alpha1', 'Application'],
  ['apiextensions.k8s.io/v1', 'CustomResourceDefinition'],
];

const nameOf = (kind, { namespace = '', name }) => `${kind} ${namespace}/${name}`;

/** The volume controller has yet to bind the volume, to release it or to delete it. */
function isUnsettled({ spec, status }, uids: Set<string>): boolean {
  if (uids.has(spec.claimRef.uid)) return status.phase !== 'Bound';
  return status.phase !== 'Released' || spec.persistentVolumeReclaimPolicy === 'Delete';
}

describe.each(['3.4.3', '2.12.3'] as const)('Argo CD %s', (version) => {
  let cluster: Cluster;
  let argo: ArgoCd;
  let operator: PlayedOperator;
  const totals = { predictions: 0, deleted: 0, kept: 0 };
  beforeAll(async () => {
    cluster = await Cluster.start({ crds: [...ARGOCD_CRDS, DB_CRD], controllers: CONTROLLERS, policyCrd: false });
    argo = await ArgoCd.start(cluster, { version });
    operator = new PlayedOperator(cluster);
    // This has no replicas, and is only where `impact` reads the release from.
    const labels = { 'app.kubernetes.io/component': 'application-controller' };
    const image = `argocd:v${version}`;
    await cluster.create(workload('StatefulSet', 'argocd-application-controller', 'argocd', labels, { image }));
  }, 400_000);
  afterAll(async () => {
    if (process.env.IMPACT_ROUNDS) console.log({ version, seed: SEED, ...totals, byOperator: operator.deletions });
    await operator?.stop();
    await cluster?.stop();
  });

  async function everything(): Promise<Obj[]> {
    const objects = (await Promise.all(KINDS.map(([apiVersion, kind]) => cluster.list(apiVersion, kind)))).flat();
    const groups = objects.flatMap(({ spec }) => (spec?.names?.kind === 'Widget' ? [spec.group] : []));
    return [...objects, ...(await Promise.all(groups.map((group) => cluster.list(`${group}/v1`, 'Widget')))).flat()];
  }

  /** Waits until no controller has work left. It goes by the cluster alone, and not by what was predicted. */
  function atRest(): Promise<Obj[]> {
    let earlier = '';
    return eventually(
      async () => {
        const objects = await everything();
        const uids = new Set(objects.map(({ metadata }) => metadata.uid));
        const busy = objects.filter(
          ({ kind, metadata, spec, status }) =>
            metadata.deletionTimestamp ||
            metadata.ownerReferences?.some(({ uid }) => !uids.has(uid)) ||
            (kind === 'PersistentVolume' && isUnsettled({ spec, status }, uids)) ||
            (kind === 'StatefulSet' &&
              (status.observedGeneration !== metadata.generation || status.replicas !== spec.replicas)),
        );
        busy.push(...operator.backlog(uids));
        // The lists are not taken at one instant, so two readings in a row must agree.
        const [before, now] = [earlier, [...uids].sort().join()];
        earlier = busy.length > 0 ? '' : now;
        if (busy.length > 0 || before !== now) throw new Error(`Still changing: ${busy.map(keyOf)}`);
        return objects;
      },
      'the cluster is at rest',
      180,
    );
  }

  /** Argo CD has one watch for each kind, so it has seen every earlier change once it shows a new object of each. */
  let markers = 0;
  async function argoCdHasCaughtUp(app: string) {
    const meta = { ownerReferences: [referenceTo(await cluster.get(configMap('base', app)))] };
    const name = `marker-${markers++}`;
    const set = workload('StatefulSet', name, app, { set: name });
    const created = await cluster.createAll(...MAKERS.map((make) => make(name, app, meta)), {
      ...set,
      metadata: { ...set.metadata, ...meta },
    });
    await waitFor(async () => {
      const { nodes } = await argo.tree(app);
      return created.every((marker) => keyOf(marker) in nodes);
    });
  }

  async function expectPredicted(args: string[], act: (survivors: () => Promise<number>) => Promise<unknown>) {
    const before = await atRest();
    const flags = ['--profile', cluster.save('profile.json', DB_PROFILE), '-o=json'];
    const { code, stdout, stderr } = await kinship(['impact', ...args, ...flags], { kubeconfig: cluster.kubeconfig });
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    const rows = JSON.parse(stdout);
    const gone = async () => {
      const uids = new Set((await atRest()).map(({ metadata }) => metadata.uid));
      return before.filter(({ metadata }) => !uids.has(metadata.uid)).map((one) => nameOf(one.kind, one.metadata));
    };
    await act(async () => before.length - (await gone()).length);

    const deleted = await gone();
    const said = (outcome) => rows.filter((row) => row.outcome === outcome);
    const named = said('Deleted').map(({ object }) => nameOf(object.kind, object));
    expect({
      args,
      missed: deleted.filter((name) => !named.includes(name)),
      wronglyNamed: said('Deleted').filter(({ object }) => !deleted.includes(nameOf(object.kind, object))),
      unknown: said('Unknown'),
    }).toEqual({ args, missed: [], wronglyNamed: [], unknown: [] });
    totals.predictions++;
    totals.deleted += deleted.length;
    totals.kept += said('Kept').length;
  }

  test.each(CASES)(
    `impact names exactly what a deletion, a sync and the Application's deletion destroy (tracking by $tracking, seed ${SEED}, round $round)`,
    async ({ tracking, round }) => {
      await argo.configure({ 'application.resourceTrackingMethod': tracking });
      const [app, dice] = [`${tracking}-${round}`, new Dice(`${SEED}/${version}/${tracking}/${round}`)];
      const innerManifests = someManifests(dice, 'inner', app, 4);
      const manifests = outerManifests(dice, app, await argo.commit(`${app}-inner`, innerManifests));
      const base = configMap('base', app);
      const syncOptions = dice.pick([[], [], [], ['PrunePropagationPolicy=orphan'], ['Delete=false'], ['Prune=false']]);
      // Argo CD's own command copies the Application's options into the request, and a script may not.
      const requested = dice.chance(60) ? syncOptions : undefined;
      await argo.deploy(app, [base, ...manifests], { syncOptions: requested, spec: { syncPolicy: { syncOptions } } });
      const approval = { 'argocd.argoproj.io/deletion-approved': '2999-01-01T00:00:00Z' };
      await cluster.patch(application(app), { metadata: { annotations: approval } });
      await argo.sync(`${app}-inner`);
      await atRest();

      const inGit = [...manifests, ...innerManifests].filter(({ metadata }) => metadata.namespace === app);
      const parents = await Promise.all(inGit.map((one) => cluster.get(one)));
      const family = await createChildren(cluster, dice, app, parents);
      await createVolumes(cluster, dice, app);
      for (const set of parents.filter(({ kind }) => kind === 'StatefulSet'))
        if (dice.chance(60))
          await cluster.patch(pvc(`data-${set.metadata.name}-0`, app), { metadata: trackingOf(set) });
      const guards = { annotations: { [SYNC_OPTIONS]: 'Prune=false,Delete=false' } };
      await cluster.create(pvc('guarded', `${app}-extra`, guards));
      await cluster.create(obj(`${app}.example.com/v1`, 'Widget', 'guarded', app, guards));

      const dbs = family.filter(({ kind }) => kind === 'Db');
      await operator.manage(new Dice(`${SEED}/${version}/${app}/operator`), dbs, family.slice(parents.length));

      const one = dice.pick(family.slice(0, 25));
      const propagation = dice.pick(['Background', 'Foreground'] as const);
      await expectPredicted([keyOf(one), '-n', app], () => cluster.delete(one, propagation));

      const next = [base, ...changed(dice, manifests)];
      const rendered = cluster.save(`${app}.json`, { apiVersion: 'v1', kind: 'List', items: next });
      await argoCdHasCaughtUp(app);
      await expectPredicted([`application/${app}`, '-n', 'argocd', '--sync-to', rendered], async (survivors) => {
        await argo.commit(app, next);
        // An object that one sync leaves with no owner is pruned by the next, and `impact` counts it.
        for (let earlier = -1, now = await survivors(); now !== earlier; [earlier, now] = [now, await survivors()]) {
          await argoCdHasCaughtUp(app);
          expect(await argo.sync(app, requested)).toMatchObject({ phase: 'Succeeded' });
        }
      });

      await argoCdHasCaughtUp(app);
      await expectPredicted([`application/${app}`, '-n', 'argocd'], () => argo.delete(app));
    },
    600_000,
  );
});
