/** Finds Kinship's own Deployments, and compares their `--instance-labels` with Argo CD's settings. */
import * as z from 'zod';
import type { ArgoCd } from '../argocd/argocd.ts';
import { ApiError } from '../kube/errors.ts';
import { defineKind } from '../model/kind.ts';
import { valuesAt, type KubeObject } from '../model/object.ts';
import { chartReleaseOf, type ChartRelease } from './chart-release.ts';
import { collect, type Cluster } from './cluster.ts';
import { KINSHIP_NAMESPACE } from '../model/keys.ts';

export const DEPLOYMENT = defineKind({
  group: 'apps',
  version: 'v1',
  kind: 'Deployment',
  plural: 'deployments',
  namespaced: true,
});

export interface InstalledController {
  readonly namespace: string;
  readonly name: string;
  /** The flag's value. It is `argocd-cm` if there is no flag, and undefined if it may come from a ConfigMap or a Secret. */
  readonly instanceLabels: readonly string[] | 'argocd-cm' | undefined;
  /** Set if the chart made the Deployment. */
  readonly chart?: ChartRelease;
}

const [FLAG, VARIABLE] = ['--instance-labels', 'KINSHIP_INSTANCE_LABELS'];
const [NAME_LABEL, NAME] = ['app.kubernetes.io/name', 'kinship'];
/** Only Argo CD sets this label, so a controller that has it needlessly protects nothing extra. */
const ARGOCD_LABEL = 'argocd.argoproj.io/instance';

const words = z.array(z.string()).catch([]);
const containerSchema = z.object({
  name: z.string().catch(''),
  command: words,
  args: words,
  env: z
    .array(z.object({ name: z.string(), value: z.string().optional(), valueFrom: z.unknown().optional() }))
    .catch([]),
  envFrom: z.array(z.unknown()).catch([]),
});
type Container = z.infer<typeof containerSchema>;

function keysIn(value: string | undefined): string[] | undefined {
  const keys = value?.includes('$(') ? undefined : value?.split(',').map((key) => key.trim());
  return keys?.filter(Boolean);
}

/** As in the controller, the last flag wins over the variable, and that over Argo CD's settings. */
function instanceLabelsOf({ command, args, env, envFrom }: Container): InstalledController['instanceLabels'] {
  const line = [...command, ...args];
  const at = line.findLastIndex((word) => word === FLAG || word.startsWith(`${FLAG}=`));
  if (at >= 0) return keysIn(line[at] === FLAG ? line[at + 1] : line[at]?.slice(FLAG.length + 1));
  const variable = env.findLast(({ name }) => name === VARIABLE);
  if (variable) return variable.valueFrom ? undefined : keysIn(variable.value ?? '');
  return envFrom.length > 0 ? undefined : 'argocd-cm';
}

/** Returns undefined for a Deployment that is not Kinship's controller. One that is scaled to zero counts. */
export function controllerIn(deployment: KubeObject): InstalledController | undefined {
  const { namespace = '', name, labels } = deployment.metadata;
  if (labels?.[NAME_LABEL] !== NAME && name !== NAME) return undefined;
  const container = valuesAt(deployment, ['spec', 'template', 'spec', 'containers'])
    .flatMap((one) => containerSchema.safeParse(one).data ?? [])
    .find(({ command, args }) => [...command, ...args].includes('run'));
  return (
    container && {
      namespace,
      name,
      instanceLabels: instanceLabelsOf(container),
      chart: chartReleaseOf(deployment.metadata),
    }
  );
}

/** A user who may not list Deployments in all namespaces gets those in Kinship's default one, or none. */
export async function readControllers(cluster: Cluster): Promise<InstalledController[]> {
  const selectors = [{ labelSelector: `${NAME_LABEL}=${NAME}` }, { fieldSelector: `metadata.name=${NAME}` }];
  for (const selector of selectors) {
    const list = (namespace?: string): Promise<InstalledController[] | ApiError> =>
      collect(cluster, { kind: DEPLOYMENT, namespace, ...selector }, controllerIn);
    const everywhere = await list();
    const found = everywhere instanceof ApiError ? await list(KINSHIP_NAMESPACE) : everywhere;
    if (found instanceof ApiError) break;
    if (found.length > 0) return found;
  }
  return [];
}

/** The value that `--instance-labels` should have. Undefined if Argo CD's tracking method is not known. */
export function rightInstanceLabels({ method, labelKeys }: ArgoCd): readonly string[] | undefined {
  return method && (method === 'label' ? labelKeys : []);
}

/** The labels that Argo CD tracks by and the value lacks, and those that only make unrelated objects look exposed. */
export function compareInstanceLabels(
  value: readonly string[],
  right: readonly string[],
): { missing: string[]; surplus: string[] } {
  return {
    missing: right.filter((key) => !value.includes(key)),
    surplus: value.filter((key) => !right.includes(key) && key !== ARGOCD_LABEL),
  };
}

export function describeInstanceLabels(keys: readonly string[]): string {
  return `${FLAG}=${keys.join() || '""'}`;
}

export function describeTracking({ method, labelKeys }: Pick<ArgoCd, 'method' | 'labelKeys'>): string {
  return `Argo CD tracks by ${method === 'label' ? `the label ${labelKeys.join()}` : method}`;
}
