/** The Helm chart, through the real `helm`. */
import { join } from 'node:path';
import { GO_ENV, type Cluster } from './cluster.ts';
import { Controller, productEnv, type ControllerOptions } from './kinship.ts';
import { crd, obj, secret, TRACKING_ID, workload, type Fields, type Obj } from './objects.ts';
import { annotations, guarded } from './observe.ts';
import { output, type Env } from './processes.ts';
import { parseObjects, projectPath } from './project.ts';
import { eventually } from './wait.ts';

export const CHART = projectPath('manifests/chart');

/** A release under which the Zalando policy writes Owner links. */
export const ZALANDO_OPERATOR = workload(
  'Deployment',
  'postgres-operator',
  'default',
  { name: 'operator' },
  { image: 'postgres-operator:v1.12.2' },
);

/** The kinds of Zalando's operator, of cert-manager, and of Crossplane with one XRD. */
export const OPERATOR_CRDS = [
  crd('acid.zalan.do', 'postgresql'),
  crd('cert-manager.io', 'Certificate'),
  crd('apiextensions.crossplane.io', 'Composition', { scope: 'Cluster' }),
  crd('example.com', 'Database', { categories: ['claim'] }),
  crd('example.com', 'XDatabase', { categories: ['composite'], scope: 'Cluster' }),
];

const CLAIM_ID = { [TRACKING_ID]: 'web:example.com/Database:default/web' };
const CLAIM_REF = { apiVersion: 'example.com/v1', kind: 'Database', namespace: 'default', name: 'web' };
const COMPOSITE = obj(
  'example.com/v1',
  'XDatabase',
  'web-x',
  undefined,
  { annotations: CLAIM_ID },
  { spec: { claimRef: CLAIM_REF } },
);
const TLS = secret('web-tls', 'default', { labels: { 'controller.cert-manager.io/fao': 'true' } });

/** A claim and a Certificate of the Application `web`, each with its child. */
export const FAMILIES = [
  obj('example.com/v1', 'Database', 'web', 'default', { annotations: CLAIM_ID }),
  obj(
    'cert-manager.io/v1',
    'Certificate',
    'web',
    'default',
    { annotations: { [TRACKING_ID]: 'web:cert-manager.io/Certificate:default/web' } },
    { spec: { secretName: 'web-tls' } },
  ),
  COMPOSITE,
  TLS,
];

/** Waits until the children in `FAMILIES` are guarded, and their records name their parents. */
export async function expectLinked(cluster: Cluster): Promise<void> {
  for (const child of [COMPOSITE, TLS]) {
    const namesParent = async () =>
      /"parent":"[^"]*default\/web"/.test((await annotations(cluster, child))['kinship.dev/link'] ?? '');
    await eventually(async () => (await guarded(cluster, child)) && namesParent(), `${child.kind} is linked`);
  }
}

/** Helm sees the given cluster or none, and none of the developer's settings. */
export function helmEnv(cluster?: Cluster): Env {
  const inherited = Object.keys(process.env).filter((key) => /^(HELM|XDG)_/.test(key));
  return {
    ...Object.fromEntries(inherited.map((key) => [key, undefined])),
    ...productEnv(cluster?.kubeconfig ?? '/dev/null'),
    ...GO_ENV,
    ...(cluster && { HOME: join(cluster.dir, 'helm') }),
  };
}

/** What `helm template` gives, with Lists unwrapped. Values that are text are given to Helm as they are. */
export async function render(helm: string, values: Fields | string = {}, ...flags: string[]): Promise<Obj[]> {
  const args = ['template', CHART, '--name-template=kinship', '--namespace=kinship-system', '--values=-', ...flags];
  const stdin = typeof values === 'string' ? values : JSON.stringify(values);
  const text = await output(helm, args, { stdin, env: helmEnv() });
  return parseObjects(text).flatMap((object) => object.items ?? object);
}

/** Stands in for the kubelet: runs Kinship with a live Deployment's arguments, under its ServiceAccount. */
export async function runDeployment(
  cluster: Cluster,
  name = 'kinship',
  namespace = 'kinship-system',
  kinship?: ControllerOptions['command'],
): Promise<Controller> {
  const deployment = await cluster.get(obj('apps/v1', 'Deployment', name, namespace));
  const { containers, serviceAccountName } = deployment!.spec.template.spec;
  const [command, ...flags] = containers[0].args;
  if (command !== 'run') throw new Error(`Deployment ${name} runs ${command}`);
  return Controller.start(cluster, {
    flags,
    command: kinship,
    kubeconfig: await cluster.serviceAccountKubeconfig(namespace, serviceAccountName),
  });
}
