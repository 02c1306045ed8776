/**
 * Makes seeded random changes to parents, children and policies, in rounds, each under one fault of the API server, the
 * network or the process. After every round:
 *
 * - each child has the links that a model computes which shares no code with Kinship. It allows several answers only
 *   where history matters: for links that Audit has frozen, and for protection that outlasts its rule;
 * - an exposed child that was protected still is, unless it has stopped being exposed, gained an owner or been orphaned;
 * - no child has been deleted unless it could have had a Delete link, and every policy is Ready with nothing Contested.
 *
 * At the end the policies are deleted, and only protection may remain. No write may ever have left a Retain reference
 * without its anchor. CHAOS_SEED and CHAOS_OPERATIONS choose another run. The seed does not fix the timing.
 */
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Cluster, collected, Controller, eventually, GiveUp, obj, sleep, type Fields } from '../support/index.ts';
import { FaultProxy } from '../support/proxy.ts';
import { DB_CRD } from '../support/proxy-stage.ts';
import { Changes, isDisposable } from './chaos/changes.ts';
import { Dice } from './chaos/dice.ts';
import { FAULTS, type Scene } from './chaos/faults.ts';
import { audit, type Audit } from './chaos/oracle.ts';

const SEED = process.env.CHAOS_SEED ?? '1';
const OPERATIONS = Number(process.env.CHAOS_OPERATIONS ?? 50 * Object.keys(FAULTS).length);
/** Operations under one fault. */
const ROUND = Math.max(50, Math.ceil(OPERATIONS / 50));
const ROUNDS = Math.ceil(OPERATIONS / ROUND);

let cluster: Cluster;
beforeAll(async () => {
  cluster = await Cluster.start({ controllers: ['garbagecollector'], crds: [DB_CRD] });
});
afterAll(() => cluster?.stop());

async function setScene(): Promise<Scene> {
  await cluster.create(obj('v1', 'ServiceAccount', 'kinship', 'default'));
  await cluster.kubectl([
    'create',
    'clusterrolebinding',
    'kinship',
    '--clusterrole=cluster-admin',
    '--serviceaccount=default:kinship',
  ]);
  const proxy = await FaultProxy.start(cluster);
  const kubeconfig = proxy.kubeconfig();
  let token = cluster.token;
  proxy.inject((call) => call.request.headers.authorization !== `Bearer ${token}` && call.refuse(401));
  const rotateToken = async () => {
    const next = await cluster.serviceAccountToken('default');
    await cluster.kubectl(['config', 'set-credentials', 'lab', `--token=${next}`, `--kubeconfig=${kubeconfig}`]);
    token = next;
  };
  const controller = await Controller.start(cluster, { kubeconfig });
  return { cluster, proxy, controller, rotateToken, dice: new Dice(`${SEED}/faults`) };
}

function converged({ controller }: Scene, changes: Changes, when: string): Promise<Audit> {
  const isRight = async () => {
    const result = await audit(cluster, changes.mustStayProtected);
    if (result.differences.some((one) => one.includes('sees a fight'))) throw new GiveUp(result.differences.join('\n'));
    if (result.differences.length > 0) throw new Error(result.differences.join('\n'));
    return result;
  };
  return eventually(isRight, `the links are right ${when}`, 120).catch((error: Error) => {
    throw new Error(`${error.message}\nThe end of Kinship's log:\n${controller.log().slice(-8000)}`);
  });
}

/** Writes that would have left a Retain child with its parent as its only owner, for however short a time. */
function loneReferences(proxy: FaultProxy): string[] {
  return [...proxy.writes('configmaps'), ...proxy.writes('secrets')]
    .filter(({ path, body }) => {
      const kinds = body ? (JSON.parse(body).metadata.ownerReferences ?? []).map(({ kind }: Fields) => kind) : [];
      return !isDisposable(path) && kinds.includes('Db') && !kinds.includes('Namespace');
    })
    .map(({ path, body }) => `${path}: ${body}`);
}

test(
  `among faults, links come to equal a fresh computation and no Retain child is lost (seed ${SEED})`,
  async () => {
    const dice = new Dice(SEED);
    const changes = new Changes(cluster, dice);
    const scene = await setScene();
    await changes.prepare();
    const totals = { links: 0, slowestSeconds: 0 };
    const check = async (when: string) => {
      const began = performance.now();
      const { children, links, protectedChildren } = await converged(scene, changes, when);
      for (const child of protectedChildren) changes.mustStayProtected.set(child.metadata.uid, child);
      const uids = new Set(children.map(({ metadata }) => metadata.uid));
      expect([...changes.kept].filter(([, { metadata }]) => !uids.has(metadata.uid)).map(([key]) => key)).toEqual([]);
      expect(scene.controller.running).toBe(true);
      totals.links += links;
      totals.slowestSeconds = Math.max(totals.slowestSeconds, Math.round((performance.now() - began) / 1000));
    };

    // A restart would hide what an earlier fault left wrong, so each round is checked.
    let deck: string[] = [];
    for (let round = 1; round <= ROUNDS; round++) {
      if (deck.length === 0) deck = dice.shuffled(Object.keys(FAULTS));
      const fault = deck.pop()!;
      const end = await FAULTS[fault](scene);
      for (let i = 0; i < ROUND; i++) {
        if (i === ROUND - 10) await end();
        await Promise.all([changes.next(), sleep(dice.below(20))]);
      }
      await check(`after round ${round}, with ${fault}`);
    }

    for (const policy of await cluster.list('kinship.dev/v1alpha1', 'LinkagePolicy')) await cluster.delete(policy);
    await collected(cluster);
    await check('once every policy is deleted');
    expect(loneReferences(scene.proxy)).toEqual([]);
    expect(totals.links).toBeGreaterThan(0);
    expect(changes.mustStayProtected.size).toBeGreaterThan(0);
    const writes = ['configmaps', 'secrets']
      .flatMap((plural) => scene.proxy.writes(plural))
      .filter(({ code }) => code === 200).length;
    if (process.env.CHAOS_OPERATIONS)
      console.log({ seed: SEED, operations: ROUNDS * ROUND, rounds: ROUNDS, writes, ...totals });
  },
  180_000 + ROUNDS * 30_000,
);
