/** What docs/tutorial.md starts from: an operator that has no policy, and a shell that reaches the demo's cluster. */
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { MAIN, obj, program, projectPath, type ArgoCd, type Cluster } from '../test/support/index.ts';
import { say } from './print.ts';
import { standInForCacheOperator } from './stand-ins.ts';

const APP = 'web';

export async function deployCache(argo: ArgoCd): Promise<void> {
  await argo.deploy(APP, projectPath('demo', 'tutorial-repository'));
  const cache = await argo.cluster.get(obj('example.com/v1', 'Cache', 'sessions', APP));
  if (!cache) throw new Error('Argo CD did not create what is in demo/tutorial-repository.');
  await standInForCacheOperator(argo.cluster, cache);
  say(`Argo CD synced Application "${APP}" with a Cache. A stand-in for its operator created a disk and a Service.`);
}

/** Shell commands that put `kinship` and `kubectl` on the PATH, and point both at the cluster. */
export async function shellExports(cluster: Cluster): Promise<string> {
  const bin = join(cluster.dir, 'bin');
  mkdirSync(bin);
  symlinkSync(MAIN, join(bin, 'kinship'));
  symlinkSync(await program('kubectl'), join(bin, 'kubectl'));
  const quote = (path: string): string => `'${path.replaceAll("'", "'\\''")}'`;
  return [
    `export KUBECONFIG=${quote(cluster.kubeconfig)}`,
    `export KUBECACHEDIR=${quote(join(cluster.dir, 'kubectl'))}`,
    `export PATH=${quote(bin)}:"$PATH"`,
  ].join('\n');
}
