/** One random history, played in a namespace with Kinship and in one without. See docs/testing.md. */
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Dice } from '../cluster/chaos/dice.ts';
import { ARGOCD_CRDS, ArgoCd, Cluster, SYNC_OPTIONS } from '../support/index.ts';
import { Applications } from './twin/applications.ts';
import { act } from './twin/family-operations.ts';
import { Installation } from './twin/installation.ts';
import { CRDS, History, type Family } from './twin/model.ts';
import { Oracle } from './twin/oracle.ts';

const SEED = process.env.TWIN_SEED ?? '1';
const FAMILIES = 20;
/** In a round each family acts twice, then something happens to Kinship, and each family acts twice more. */
const ROUND = FAMILIES * 4;
const ROUNDS = Math.ceil(Number(process.env.TWIN_OPERATIONS ?? 400) / ROUND);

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
          oracle.noteDeleteLinks();
          await Promise.all(families.map((family) => act(cluster, family, history)));
        }
        oracle.noteDeleteLinks();
      };
      const endRound = async (deletes: boolean) => {
        await oracle.awaitProtection();
        await applications.caughtUp();
        if (deletes) {
          history.add('the Application is deleted');
          await applications.delete();
          await oracle.compare();
          await applications.caughtUp();
        }
        history.add(`the Application is ${deletes ? 'created again' : 'synced with pruning'}`);
        await applications.sync();
        await oracle.compare();
      };

      for (let round = 1; round <= ROUNDS; round++) {
        await installation.recover();
        await everyFamilyActsTwice();
        await oracle.awaitProtection();
        await installation.change();
        await everyFamilyActsTwice();
        await endRound(dice.chance(30) || round === ROUNDS);
      }

      expect(oracle.totals.savedByKinship).toBeGreaterThan(0);
      if (process.env.TWIN_OPERATIONS) console.log({ seed, operations: ROUNDS * ROUND, ...oracle.totals });
    },
    180_000 + ROUNDS * 60_000,
  );
});
