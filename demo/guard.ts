/** The demo's last step: a rename that would destroy a disk is refused, confirmed, and then synced. */
import {
  application,
  Controller,
  eventually,
  gone,
  kinship,
  pvc,
  type ArgoCd,
  type Cluster,
  type Obj,
} from '../test/support/index.ts';
import { say } from './print.ts';

const APP = 'media';

async function isRefused(cluster: Cluster, object: Obj): Promise<boolean> {
  return (await cluster.send('DELETE', `${await cluster.path(object)}?dryRun=All`)).code === 403;
}

/** Runs the command that the refusal ends with. */
async function confirm(cluster: Cluster, refusal: string): Promise<void> {
  const [command] = /kubectl annotate .*confirm-deletion=[-\w]+/.exec(refusal) ?? [];
  if (!command) throw new Error(`The sync was not refused by the guard: ${refusal}`);
  say(`\n$ ${command}\n${await cluster.kubectl(command.split(' ').slice(1))}`);
}

/** Takes over from the running controller, and leaves the cluster as it found it, for the tutorial. */
export async function renameWithGuard(argo: ArgoCd, running: Controller): Promise<void> {
  const { cluster } = argo;
  const { stdout: manifests } = await kinship(['generate', 'guard'], { kubeconfig: cluster.kubeconfig });
  await cluster.kubectl(['apply', '-f', '-'], manifests);
  await running.stop();
  const kubeconfig = await cluster.serviceAccountKubeconfig();
  const controller = await Controller.start(cluster, { flags: ['--guard'], kubeconfig });
  say('Applied `kinship generate guard`, and started `kinship run --guard`.');

  const [before, after] = [pvc('uploads', APP), pvc('user-uploads', APP)];
  await argo.deploy(APP, [before]);
  await eventually(() => isRefused(cluster, before), 'the disk is guarded');
  await argo.commit(APP, [after]);
  say(`Application "${APP}" has the claim uploads in Git. A commit renames it to user-uploads.`);
  const refused = await argo.sync(APP);
  const [message = refused.message] = /Deleting [^"]*/.exec(JSON.stringify(refused)) ?? [];
  say(`The sync ended as ${refused.phase}: ${message}`);
  await confirm(cluster, message);
  const { phase } = await argo.sync(APP);
  await gone(cluster, before);
  say(`The next sync ended as ${phase}, and uploads is gone.`);

  await cluster.kubectl(['delete', 'validatingadmissionpolicybinding', 'kinship-guard']);
  await eventually(async () => !(await isRefused(cluster, application(APP))), 'the guard is lifted');
  await Promise.all([argo.delete(APP), controller.stop()]);
  await running.restart();
  say('Lifted the guard again, and deleted the Application.');
}
