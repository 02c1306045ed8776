/**
 * Checks that Kinship never makes an object less safe. One seeded random history is played in two namespaces, of which
 * the policy selects one, under each tracking method. Operators, people, restores, an administrator and empty commits
 * act in it, and Argo CD syncs with pruning after each round. The checks import nothing from src/. They list every kind
 * in both namespaces, and require that:
 *
 * - a sync runs on both sides, or is refused on both;
 * - whatever survives without Kinship survives with it, as the same object, and a parent that goes without it goes too;
 * - guards and `keep` that Git or a person has set are on a child with Kinship whenever they are without it;
 * - an exposed child whose label names a parent is protected once the policy is Ready, and is not lost from then on.
 *
 * A child may be lost if it may have had a Delete link, if its other owner was deleted, or if someone stripped the
 * guards beside its lent tracking-id while Kinship could not write. It is restored as into a new cluster only if nothing
 * allows Kinship to give it an owner. Operators remove their copies of tracking-ids before an empty commit, because with
 * one left Argo CD refuses it on neither side.
 *
 * TWIN_SEED and TWIN_OPERATIONS choose another run. The seed does not fix the timing, so a failure may take several runs
 * to recur.
 */
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Dice } from '../controller/chaos/dice.ts';
import { ARGOCD_CRDS, ArgoCd, Cluster, SYNC_OPTIONS } from '../support/index.ts';
import { Applications, type Outcomes } from './twin/applications.ts';
import { act, createDatabases, keepAfterKinship } from './twin/family-operations.ts';
import { passOnTrackingIds, removeCopiedTrackingIds } from './twin/inheritance.ts';
import { Installation } from './twin/installation.ts';
import { CRDS, History, type Family } from './twin/model.ts';
import { Oracle } from './twin/oracle.ts';

const SEED = process.env.TWIN_SEED ?? '1';
const FAMILIES = 16;
/** In a round each family acts twice, then something happens to Kinship, and each family acts twice more. */
const ROUND = FAMILIES * 4;
const ROUNDS = Math.ceil(Number(process.env.TWIN_OPERATIONS ?? 320) / ROUND);

function someFamilies(seed: string): Family[] {
  return Array.from({ length: FAMILIES }, (_, index) => ({
    name: `db${index}`,
    dice: new Dice(`${seed}/${index}`),
    inGit: true,
    // An operator that copies this takes the key of a guard.
    annotations: index % 4 === 0 ? { [SYNC_OPTIONS]: 'SkipDryRunOnMissingResource=true' } : {},
    lastSeen: {},
    children: [],
    childrenMade: 0,
  }));
}

describe.each(['annotation', 'label'] as const)('tracking by %s', (tracking) => {
  let cluster: Cluster;
  beforeAll(async () => {
    const controllers = ['garbagecollector', 'pvc-protection', 'clusterrole-aggregation'];
    cluster = await Cluster.start({ crds: [...ARGOCD_CRDS, ...CRDS], controllers });
  });
  afterAll(() => cluster?.stop());

  test(
    `what survives without Kinship survives with it, and no protected child is lost (seed ${SEED})`,
    async () => {
      const seed = `${SEED}/${tracking}`;
      const [dice, history, families] = [new Dice(seed), new History(), someFamilies(seed)];
      const installation = new Installation(cluster, history, new Dice(`${SEED}/installation`), tracking === 'label');
      const applications = new Applications(await ArgoCd.start(cluster, { tracking }), families);
      const oracle = new Oracle(cluster, families, installation, history);
      await Promise.all([applications.start(), installation.start()]);

      const everyFamilyActsTwice = async () => {
        for (let turn = 0; turn < 2; turn++) {
          oracle.noteLinks();
          await Promise.all(families.map((family) => act(cluster, family, history)));
        }
        oracle.noteLinks();
      };
      const argoCd = async (step: string, take: () => Promise<Outcomes | void>) => {
        await applications.caughtUp();
        await oracle.compare(step, take);
      };
      const commitNothing = async () => {
        history.add('the operators remove the tracking-ids that they have copied');
        await removeCopiedTrackingIds(cluster, families);
        await oracle.awaitProtection();
        await argoCd('a commit renders nothing', () => applications.commitNothing());
      };
      const endRound = async (deletes: boolean) => {
        await oracle.awaitProtection();
        await passOnTrackingIds(cluster, families);
        if (deletes) await argoCd('the Application is deleted', () => applications.delete());
        await argoCd(`the Application is ${deletes ? 'created again' : 'synced with pruning'}`, () =>
          applications.sync(),
        );
      };
      const play = async () => {
        if (tracking === 'annotation') await keepAfterKinship(cluster, families[1], history);
        for (let round = 1; round <= ROUNDS; round++) {
          const deletes = dice.chance(30) || round === ROUNDS;
          await installation.recover();
          await everyFamilyActsTwice();
          if (deletes) await createDatabases(cluster, families, history);
          oracle.noteLinks();
          await oracle.awaitProtection();
          if (deletes) await passOnTrackingIds(cluster, families);
          if (round % 5 === 2) await commitNothing();
          await installation.change();
          await everyFamilyActsTwice();
          await endRound(deletes);
        }
        await installation.recover();
        await oracle.awaitProtection();
        await oracle.compare('the policy is deleted for good', () => installation.deletePolicy());
      };

      // A fault can stop a later step, and is then the more useful thing to read.
      await play().catch((error: Error) => oracle.faults.set('run', `The run stopped: ${error.stack}`));
      if (oracle.faults.size > 0) throw new Error([...oracle.faults.values()].join('\n\n'));
      expect(oracle.totals.savedByKinship).toBeGreaterThan(0);
      expect(oracle.totals.refusedSyncs).toBeGreaterThan(0);
      if (process.env.TWIN_OPERATIONS) console.log({ seed, operations: ROUNDS * ROUND, ...oracle.totals });
    },
    180_000 + ROUNDS * 60_000,
  );
});
