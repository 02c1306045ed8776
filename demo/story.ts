import {
  ArgoCd,
  Controller,
  eventually,
  guarded,
  install,
  keyOf,
  kinship,
  metadata,
  obj,
  projectPath,
  type Cluster,
  type Obj,
  type Tree,
} from '../test/support/index.ts';
import { renameWithGuard } from './guard.ts';
import { drawTree, heading, say } from './print.ts';
import { POSTGRES_OPERATOR_VERSION, standInForCrossplane, standInForPostgresOperator } from './stand-ins.ts';

const APP = 'shop';
const POLICIES = ['policies/zalando-postgres.yaml', 'policies/crossplane.yaml'];

/** Argo CD's cache follows the cluster with a delay, so this waits for the state that the step should bring about. */
async function showTree(argo: ArgoCd, composite: Obj, what: string, reached: (tree: Tree) => boolean): Promise<void> {
  const read = async (): Promise<string> => {
    const tree = await argo.tree(APP);
    const settled = Object.values(tree.nodes).every(({ health }) => health !== 'Progressing');
    const drawing = drawTree(APP, tree, (await guarded(argo.cluster, composite)) ? [keyOf(composite)] : []);
    if (!settled || !reached(tree)) throw new Error(drawing);
    return drawing;
  };
  say(await eventually(read, what));
}

/** Returns the composite. */
async function deploy(argo: ArgoCd): Promise<Obj> {
  const { cluster } = argo;
  await argo.deploy(APP, projectPath('demo', 'repository'));
  say(`Argo CD synced Application "${APP}" from a local Git repository: a Postgres cluster and a Crossplane claim.`);
  const postgres = await cluster.get(obj('acid.zalan.do/v1', 'postgresql', 'orders', APP));
  const claim = await cluster.get(obj('storage.example.org/v1', 'Bucket', 'invoices', APP));
  if (!postgres || !claim) throw new Error('Argo CD did not create what is in demo/repository.');
  await standInForPostgresOperator(cluster, postgres);
  say(`A stand-in for Zalando's postgres-operator ${POSTGRES_OPERATOR_VERSION} created the database's objects.`);
  say('A stand-in for the kubelet reported its Pods as running.');
  const composite = await standInForCrossplane(cluster, claim);
  say("A stand-in for Crossplane created the claim's composite, and copied Argo CD's tracking label to it.");
  return composite;
}

async function doctor(cluster: Cluster): Promise<void> {
  const { code, stdout, stderr } = await kinship(['doctor'], { kubeconfig: cluster.kubeconfig });
  // Exit code 1 with a report means that it has findings.
  if (code === 2 || !stdout) throw new Error(`kinship doctor failed: ${stderr}`);
  say(stdout);
}

/** Asks what a sync to the unchanged repository destroys, and what deleting the Application does. */
async function impact(cluster: Cluster): Promise<void> {
  for (const question of [['--sync-to', 'demo/repository'], []]) {
    const args = ['impact', `application/${APP}`, '-n', 'argocd', ...question];
    const { code, stdout, stderr } = await kinship(args, { kubeconfig: cluster.kubeconfig });
    if (code !== 0) throw new Error(`kinship impact failed: ${stderr}`);
    say(`\n$ kinship ${args.join(' ')}\n${stdout}`);
  }
}

const TRACKING_LABEL = 'argocd.argoproj.io/instance';

/** The controller runs under its own ServiceAccount, so it may touch only what each policy's RBAC grants. */
async function startKinship(cluster: Cluster): Promise<Controller> {
  await install(cluster);
  // `doctor` reads the flags from the Deployment, for which there is no kubelet, so the process gets the same ones.
  const flags = [`--instance-labels=${TRACKING_LABEL}`];
  const patch = JSON.stringify([{ op: 'add', path: '/spec/template/spec/containers/0/args/-', value: flags[0] }]);
  await cluster.kubectl(['patch', 'deployment/kinship', '--namespace=kinship-system', '--type=json', '-p', patch]);
  const bundle = await kinship(['generate', 'bundle', ...POLICIES, '--no-admission'], {
    kubeconfig: cluster.kubeconfig,
  });
  if (bundle.code !== 0) throw new Error(`kinship generate bundle failed: ${bundle.stderr}`);
  await cluster.kubectl(['apply', '-f', '-'], bundle.stdout);
  say(`Applied manifests/, and ${POLICIES.join(' and ')} with their RBAC.`);
  const controller = await Controller.start(cluster, { flags, kubeconfig: await cluster.serviceAccountKubeconfig() });
  say('`kinship run` is ready, under its own ServiceAccount.');
  return controller;
}

export async function tellStory(cluster: Cluster): Promise<{ argo: ArgoCd; controller: Controller }> {
  const settings = { 'application.instanceLabelKey': TRACKING_LABEL };
  const argo = await ArgoCd.start(cluster, { tracking: 'label', settings });
  const { gitVersion } = await cluster.request('GET', '/version');
  const { Version } = await argo.api('GET', '/api/version');
  const release = (version: string): string | undefined => /\d+\.\d+\.\d+/.exec(version)?.[0];
  say(`Kubernetes ${release(gitVersion)} and Argo CD ${release(Version) ?? ''} are up. Argo CD tracks by label.`);

  heading('2. Deploy from Git');
  const composite = await deploy(argo);

  heading("3. Before Kinship: Argo CD's resource tree, and what a sync or a deletion destroys");
  const atRisk = ({ prunable, orphans }: Tree): boolean =>
    prunable.includes(keyOf(composite)) && orphans.includes('Pod/orders-1');
  await showTree(argo, composite, 'Argo CD sees what the operators created', atRisk);
  await impact(cluster);

  heading('4. What `kinship doctor` finds');
  await doctor(cluster);

  heading('5. Start Kinship');
  const controller = await startKinship(cluster);

  heading("6. With Kinship: Argo CD's resource tree, and what a sync or a deletion destroys");
  // Under label tracking only an owner could show the Secret, and data gets none.
  const mended = ({ sync, orphans }: Tree): boolean =>
    sync === 'Synced' && orphans.every((key) => key.startsWith('Secret/'));
  await showTree(argo, composite, 'Argo CD shows every child', mended);
  await impact(cluster);
  say('\nA link keeps a child from Argo CD, but not from its own operator, which deletes it with its parent.');

  heading('7. Sync with pruning');
  const { phase } = await argo.sync(APP);
  await metadata(cluster, composite);
  say(`The sync ended as ${phase}, and ${keyOf(composite)} is still there.`);

  heading('8. With the deletion guard: rename a disk in Git');
  await renameWithGuard(argo, controller);
  return { argo, controller };
}
