import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import {
  application,
  ArgoCd,
  Cluster,
  configMap,
  eventually,
  obj,
  projectPath,
  waitFor,
  type Fields,
} from '../support/index.ts';

const MANIFEST = projectPath('manifests/optional/fresh-operation-state.yaml');

describe.each(['3.4.3', '2.12.3'] as const)(
  'a sync that is requested by writing `operation`, on Argo CD %s',
  (version) => {
    let cluster: Cluster;
    let argo: ArgoCd;

    const stateOf = async (app: string) => (await cluster.get(application(app)))!.status?.operationState;
    const setting = (app: string, name: string, value: string) => configMap(name, app, {}, { data: { value } });
    const valueOf = async (app: string, name: string) => (await cluster.get(configMap(name, app)))?.data.value;

    async function request(app: string, sync: Fields) {
      await cluster.patch(application(app), { operation: { sync } });
      await eventually(async () => {
        await argo.refresh(app);
        return !(await cluster.get(application(app)))!.operation;
      });
      return stateOf(app);
    }

    /** A selective sync, and then a full one in two waves. Returns what became of the object that the first left out. */
    async function fullSyncAfterSelectiveOne(app: string) {
      await argo.deploy(app, [setting(app, 'first', 'old'), setting(app, 'second', 'old')]);
      await request(app, { resources: [{ kind: 'ConfigMap', name: 'first' }] });
      const early = configMap('early', app, { annotations: { 'argocd.argoproj.io/sync-wave': '-1' } });
      await argo.commit(app, [setting(app, 'first', 'new'), setting(app, 'second', 'new'), early]);
      await argo.refresh(app, 'hard');
      const { phase } = await request(app, {});
      return { phase, second: await valueOf(app, 'second') };
    }

    /** What the server would store for an Application that no Argo CD looks at. */
    async function stateAfter(before: Fields, change: Fields) {
      const app = await cluster.create(
        obj('argoproj.io/v1alpha1', 'Application', '', 'default', { generateName: 'idle-' }, before),
      );
      return (await cluster.patch(app, change)).status?.operationState;
    }
    const withPhase = (phase: string) => ({ status: { operationState: { phase } } });
    const OPERATION = { operation: { sync: {} } };

    beforeAll(async () => {
      cluster = await Cluster.start({ controllers: false, policyCrd: false });
      argo = await ArgoCd.start(cluster, { version });
    });
    afterAll(() => cluster?.stop());

    test('skips resources and reports success without the admission policy', async () => {
      expect(await fullSyncAfterSelectiveOne('without')).toEqual({ phase: 'Succeeded', second: 'old' });
    });

    describe('with the admission policy', () => {
      beforeAll(async () => {
        await cluster.kubectl(['apply', '-f', MANIFEST]);
        await eventually(async () => !(await stateAfter(withPhase('Succeeded'), OPERATION)), 'the policy is in force');
      });

      test.concurrent('syncs every resource', async () => {
        expect(await fullSyncAfterSelectiveOne('with')).toEqual({ phase: 'Succeeded', second: 'new' });
      });

      test.concurrent('loses a finished state only, and only in the write that requests an operation', async () => {
        for (const phase of ['Failed', 'Error']) expect(await stateAfter(withPhase(phase), OPERATION)).toBeUndefined();
        for (const phase of ['Running', 'Terminating'])
          expect(await stateAfter(withPhase(phase), OPERATION)).toEqual({ phase });
        const kept = { phase: 'Succeeded' };
        expect(await stateAfter(withPhase('Succeeded'), { spec: { project: 'other' } })).toEqual(kept);
        expect(
          await stateAfter({ ...withPhase('Running'), ...OPERATION }, { ...withPhase('Succeeded'), operation: null }),
        ).toEqual(kept);
        expect(await stateAfter({}, OPERATION)).toBeUndefined();
      });

      test.concurrent('leaves automatic sync and self-healing working', async () => {
        await argo.deploy('automatic', [setting('automatic', 'first', 'old')], { automated: true });
        await argo.commit('automatic', [setting('automatic', 'first', 'new')]);
        await argo.refresh('automatic', 'hard');
        const synced = async () => {
          await argo.refresh('automatic');
          expect([await valueOf('automatic', 'first'), (await stateOf('automatic'))?.phase]).toEqual([
            'new',
            'Succeeded',
          ]);
        };
        await eventually(synced);
        await cluster.patch(configMap('first', 'automatic'), { data: { value: 'drifted' } });
        await eventually(synced);
      });

      test.concurrent('leaves a running operation alone, so that it retries until it succeeds', async () => {
        await argo.deploy('retried', [setting('retried', 'first', 'old')]);
        await argo.commit('retried', [setting('made-late', 'first', 'new')]);
        await argo.refresh('retried', 'hard');
        const retry = { limit: 100, backoff: { duration: '1s', factor: 1 } };
        await cluster.patch(application('retried'), { operation: { sync: {}, retry } });
        const retrying = await waitFor(async () => {
          await argo.refresh('retried');
          const state = await stateOf('retried');
          return state?.retryCount > 0 && state;
        });

        const again = await cluster.patch(application('retried'), {
          operation: { info: [{ name: 'asked', value: 'again' }] },
        });
        expect(again.status.operationState).toMatchObject({ phase: 'Running', startedAt: retrying.startedAt });

        await cluster.namespace('made-late');
        await eventually(async () => {
          await argo.refresh('retried');
          expect(await stateOf('retried')).toMatchObject({ phase: 'Succeeded', startedAt: retrying.startedAt });
        });
        expect(await valueOf('made-late', 'first')).toBe('new');
      });
    });
  },
);
