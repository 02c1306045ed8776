/**
 * Prints the objects that a released Kinship leaves, for the upgrade test:
 *
 *   npx tsx test/controller/upgrade/record.ts BUILT_CHECKOUT_OF_THE_RELEASE > test/fixtures/upgrade/VERSION.yaml
 */
import { stringify } from 'yaml';
import { clusterOf, runRelease } from './release.ts';

const [release] = process.argv.slice(2);
if (!release) throw new Error('Name the folder of a built checkout of the release.');
const cluster = await clusterOf(release);
try {
  const documents = (await runRelease(cluster, release)).map((object) => stringify(object, { version: '1.1' }));
  console.log(`# Recorded by test/controller/upgrade/record.ts. Do not edit it.\n${documents.join('---\n').trimEnd()}`);
} finally {
  await cluster.stop();
}
