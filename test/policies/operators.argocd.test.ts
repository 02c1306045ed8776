/**
 * Every shipped policy with its fixture, through a real Argo CD. The fixtures go side by side into three Applications: one
 * that is synced and deleted before Kinship starts, one whose parents are then pruned, and one that is then deleted.
 * OPERATORS=tekton,velero runs only those fixtures.
 */
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import {
  annotations,
  ArgoCd,
  Cluster,
  collected,
  configMap,
  Controller,
  eventually,
  gone,
  guarded,
  install,
  keyOf,
  kinship,
  obj,
  owners,
  parseObjects,
  readObjects,
  readyCondition,
  settle,
  untouched,
  type Obj,
} from '../support/index.ts';
import {
  crdsOf,
  FIXTURES as ALL_FIXTURES,
  gitObjects,
  operatorDeployment,
  readFixture,
  type Child,
} from '../support/operator-fixtures.ts';
import { Stage } from '../support/operator-stage.ts';

const FIXTURES = process.env.OPERATORS ? process.env.OPERATORS.split(',') : ALL_FIXTURES;
const ZALANDO = 'zalando-postgres';
const CURRENT_ZALANDO = 'registry.example/zalando/postgres-operator:v2.0.1';

async function generate(what: string, { kubeconfig }: Cluster): Promise<string> {
  const { code, stdout, stderr } = await kinship(['generate', what, ...FIXTURES], { kubeconfig });
  if (code !== 0) throw new Error(`generate ${what}: ${stderr}`);
  return stdout;
}

describe.each([
  ['3.4.3', 'annotation'],
  ['2.12.3', 'label'],
] as const)('Argo CD %s, tracking by %s', (version, tracking) => {
  let cluster: Cluster;
  let argo: ArgoCd;
  let bare: Stage, pruned: Stage, deleted: Stage;

  const pick = (answer: Child['with']) => (typeof answer === 'string' ? answer : answer[tracking]);
  const wantedHealth = (stage: Stage, name: string, when: 'with' | 'without') =>
    Object.fromEntries(Object.entries(stage.fixtures[name]!.health).map(([key, wanted]) => [key, wanted[when]]));
  const sync = async (stage: Stage) => {
    const { phase, message } = await stage.sync();
    expect(`${phase}: ${message}`).toMatch(/^Succeeded/);
  };

  beforeAll(async () => {
    const fixtures = FIXTURES.map((name) => readFixture(name));
    const crds = new Map(fixtures.flatMap(crdsOf).map((crd) => [crd.metadata.name, crd]));
    cluster = await Cluster.start({ crds: [...crds.values()] });
    argo = await ArgoCd.start(cluster, { version, tracking });
    for (const { operator } of fixtures) {
      if (operator) await cluster.create(operatorDeployment(operator.name, operator.image));
    }
    const deploy = (app: string) => new Stage(argo, app, FIXTURES).deploy();
    [bare, pruned, deleted] = await Promise.all([deploy('bare'), deploy('pruned'), deploy('deleted')]);
  }, 400_000);

  afterAll(() => cluster?.stop());

  describe('without a policy', () => {
    const fatedTo = (name: string, outcomes: string[]) =>
      Object.entries(bare.byChild(name, (_, child) => pick(child.without)))
        .filter(([, outcome]) => outcomes.includes(outcome))
        .map(([key]) => key);

    beforeAll(async () => {
      await bare.complete();
      await bare.look();
    });

    test.each(FIXTURES)('%s: the fault shows in the tree', async (name) => {
      const places = bare.byChild(name, (_, { without, inferredOwner }) => {
        if (inferredOwner) return `under ${inferredOwner}`;
        return pick(without) === 'hidden' ? 'hidden' : 'top';
      });
      await bare.shows(() => {
        expect(bare.place(gitObjects(bare.fixtures[name]!)[0]!)).toBe('top');
        expect(bare.byChild(name, (object) => bare.place(object))).toEqual(places);
        expect(bare.health(name)).toEqual(wantedHealth(bare, name, 'without'));
      });
    });

    test('a sync, and then the deletion of the Application, take the children that the fixtures say', async () => {
      const lostAre = async (...outcomes: string[]) => {
        for (const name of FIXTURES) expect([name, await bare.lost(name)]).toEqual([name, fatedTo(name, outcomes)]);
      };
      await sync(bare);
      await lostAre('pruned');
      await argo.delete(bare.app);
      await lostAre('pruned', 'deleted');
    });
  });

  describe('with the policies, and only the rights that are generated for them', () => {
    beforeAll(async () => {
      const [rbac, checks] = await Promise.all([generate('rbac', cluster), generate('argocd-cm', cluster)]);
      await argo.configure(parseObjects(checks)[0]!.data);
      await install(cluster, ...FIXTURES.map((name) => `${name}.yaml`));
      await cluster.kubectl(['apply', '-f', '-'], rbac);
      await Controller.start(cluster, { kubeconfig: await cluster.serviceAccountKubeconfig() });
    });

    // A Ready policy has done its writes, so Kinship has come first wherever it would write to a bare child.
    test('every policy is Ready, and no update that completes a bare child then conflicts', async () => {
      for (const { metadata } of FIXTURES.flatMap((name) => readObjects(`policies/${name}.yaml`))) {
        const isReady = async () =>
          expect(await readyCondition(cluster, metadata.name)).toMatchObject({ status: 'True' });
        await eventually(isReady, `policy ${metadata.name} is Ready`);
      }
      await Promise.all([pruned.complete(), deleted.complete()]);
    });

    test.each(FIXTURES)('%s: Argo CD shows what the fixture says', async (name) => {
      for (const stage of [pruned, deleted]) {
        // A guarded child is drawn where it was before, so the tree does not tell that its guards are there.
        const atRisk = stage.byChild(name, (object, child) => (pick(child.without) === 'hidden' ? [] : [object]));
        for (const child of Object.values(atRisk).flat()) {
          const safe = async () => (await guarded(cluster, child)) || (await owners(cluster, child)).length > 0;
          await eventually(safe, `${keyOf(child)} is protected`);
        }
        const places = stage.byChild(name, (_, child) => pick(child.with));
        await stage.shows(() => {
          expect(stage.place(gitObjects(stage.fixtures[name]!)[0]!)).toBe('top');
          expect(stage.byChild(name, (object) => stage.place(object))).toEqual(places);
          expect(stage.health(name)).toEqual(wantedHealth(stage, name, 'with'));
        });
      }
    });

    describe('once every child is linked', () => {
      beforeAll(() => settle());

      test.each(FIXTURES)('%s: the near misses are untouched', async (name) => {
        await untouched(cluster, ...pruned.nearMisses[name]!, ...deleted.nearMisses[name]!);
      });
    });

    describe('after a sync with pruning', () => {
      beforeAll(() => sync(pruned));

      test('the Application is Synced', () =>
        eventually(async () => expect((await argo.refresh(pruned.app)).sync.status).toBe('Synced')));

      test.each(FIXTURES)('%s: every child is still there', async (name) => {
        expect(await pruned.lost(name)).toEqual([]);
      });
    });

    describe('after the parents leave Git, or the Application is deleted', () => {
      beforeAll(async () => {
        await argo.commit(pruned.app, [configMap('all-that-is-left', 'default')]);
        await Promise.all([sync(pruned), argo.delete(deleted.app)]);
        await collected(cluster);
        // Time for a withdrawal, before Argo CD gets another chance.
        await settle();
        await sync(pruned);
      });

      test.each(FIXTURES)('%s: the parents are gone, and every child is still there', async (name) => {
        for (const stage of [pruned, deleted]) {
          for (const parent of gitObjects(stage.fixtures[name]!)) await gone(cluster, parent);
          expect(await stage.lost(name)).toEqual([]);
        }
      });
    });

    if (!FIXTURES.includes(ZALANDO)) return;

    describe("Zalando's operator, upgraded from 1.12 to 2.0", () => {
      const name = ZALANDO;
      let stage: Stage;
      let children: Record<string, Obj>;
      const replaceable = () => [children['StatefulSet/shop']!, children['PodDisruptionBudget/postgres-shop-pdb']!];
      const place = (key: string) => stage.place(children[key]!);

      beforeAll(async () => {
        stage = await new Stage(argo, 'upgraded', [name]).deploy();
        children = stage.byChild(name, (object) => object);
        await stage.shows(() => expect(place('StatefulSet/shop')).toBe('under postgresql/shop'));
        await cluster.replace(operatorDeployment('postgres-operator', CURRENT_ZALANDO));
      });

      test('finds no owner on any child, and no annotation on one that it would replace', async () => {
        await eventually(async () => {
          for (const child of Object.values(children)) expect(await owners(cluster, child)).toEqual([]);
        });
        const shown = pick({ annotation: 'top', label: 'hidden' });
        await stage.shows(() => {
          expect(['Service/shop', 'Service/shop-repl'].map(place)).toEqual([shown, shown]);
          expect(['StatefulSet/shop', 'StatefulSet/relabelled'].map(place)).toEqual(['hidden', 'hidden']);
        });
        for (const child of replaceable()) expect(await annotations(cluster, child)).toEqual({});
        expect(await stage.lost(name)).toEqual([]);
      });

      test('leaves the PVC among the orphans, as it does that of a new database', async () => {
        const fresh = await new Stage(argo, 'current', [name]).deploy();
        const shown = pick({ annotation: 'top', label: 'hidden' });
        for (const one of [stage, fresh]) {
          const objects = one.byChild(name, (object) => object);
          const secret = 'Secret/postgres.shop.credentials.postgresql.acid.zalan.do';
          await one.shows(() => {
            for (const key of ['Service/shop', secret]) expect([key, one.place(objects[key]!)]).toEqual([key, shown]);
            for (const key of ['StatefulSet/shop', 'PersistentVolumeClaim/pgdata-shop-0'])
              expect([key, one.isOrphan(objects[key]!)]).toEqual([key, true]);
          });
          expect(await annotations(cluster, objects['PersistentVolumeClaim/pgdata-shop-0']!)).toEqual({});
        }
      });

      // Under label tracking, a Tracking link writes nothing on a child that is not exposed.
      if (tracking !== 'annotation') return;

      test('has its StatefulSet shown once it ignores every annotation that Kinship writes', async () => {
        const keys = ['tracking-id', 'installation-id', 'sync-options', 'compare-options', 'hook'];
        const ignored = [...keys.map((key) => `argocd.argoproj.io/${key}`), 'kinship.dev/link'];
        const configuration = { kubernetes: { ignored_annotations: ignored } };
        await cluster.create(
          obj('acid.zalan.do/v1', 'OperatorConfiguration', 'main', 'default', {}, { configuration }),
        );
        await stage.shows(() => {
          expect(replaceable().map((child) => stage.place(child))).toEqual(['top', 'top']);
          expect(place('PersistentVolumeClaim/pgdata-shop-0')).toBe('under StatefulSet/shop');
        });
        for (const child of replaceable()) {
          expect(ignored).toEqual(expect.arrayContaining(Object.keys(await annotations(cluster, child))));
          expect(await owners(cluster, child)).toEqual([]);
        }
        await argo.delete(stage.app);
        expect(await stage.lost(name)).toEqual([]);
      });
    });
  });
});
