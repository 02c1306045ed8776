import { parseArgs } from 'node:util';
import { recordDefinition } from '../src/generate/guard.ts';
import {
  ARGOCD_CRDS,
  Cluster,
  CLUSTER_PROGRAMS,
  CONTROLLERS,
  installPrograms,
  type Obj,
} from '../test/support/index.ts';
import { startHostPage } from './host-page/server.ts';
import { heading, say } from './print.ts';
import { OPERATOR_CRDS } from './stand-ins.ts';
import { tellStory } from './story.ts';
import { deployCache, shellExports } from './tutorial.ts';

const USAGE = `Usage: npm run demo [-- --keep]

Shows Argo CD's tree and kinship impact before and after Kinship, on a throw-away cluster on 127.0.0.1.

  --keep  stay up until Ctrl-C, to see the Family view in a browser or to follow docs/tutorial.md`;

function readFlags(): { keep: boolean } {
  try {
    const { values } = parseArgs({ options: { keep: { type: 'boolean' }, help: { type: 'boolean', short: 'h' } } });
    if (!values.help) return { keep: values.keep ?? false };
    console.log(USAGE);
    process.exit(0);
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`);
    process.exit(2);
  }
}

const { keep } = readFlags();
let cluster: Cluster | undefined;
let ending = false;

/** A signal before the cluster is up finds nothing to stop here: the lab's processes and files go with their owner. */
async function end(code: number): Promise<void> {
  if (ending) return;
  ending = true;
  if (cluster) {
    await cluster.stop();
    console.log('\nStopped the cluster and removed its files.');
  }
  process.exit(code);
}

let told = false;
process.on('SIGINT', () => void end(told ? 0 : 130));
process.on('SIGTERM', () => void end(told ? 0 : 143));
process.stdout.on('error', () => void end(1));

try {
  heading('1. Start a throw-away cluster on 127.0.0.1');
  await installPrograms(...CLUSTER_PROGRAMS, 'redis-server', 'argocd-3.4.3');
  cluster = await Cluster.start({
    // An admission policy can take half a minute to notice a CRD that is defined later.
    crds: [...ARGOCD_CRDS, ...OPERATOR_CRDS, recordDefinition() as Obj],
    controllers: [...CONTROLLERS, 'disruption'],
  });
  const { argo, controller } = await tellStory(cluster);
  if (keep) {
    heading('9. Add an operator that has no policy, for docs/tutorial.md');
    await deployCache(argo);
    const page = await startHostPage(argo.url);
    told = true;
    heading("To see the Family view for Argo CD's web page, open this address:");
    say(page.urlOf('shop'));
    heading('The cluster stays up until Ctrl-C. In another terminal:');
    say(`${await shellExports(cluster)}

kubectl get linkagepolicies
kinship tree postgresql/orders -n shop
curl ${argo.url}/api/v1/applications/shop/resource-tree
curl http://127.0.0.1:${controller.port}/metrics`);
  } else {
    await end(0);
  }
} catch (error) {
  if (!ending) console.error(`\n${(error as Error).message}`);
  await end(1);
}
