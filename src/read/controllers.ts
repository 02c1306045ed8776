/** Finds Kinship's own Deployments, and compares their `--instance-labels` with Argo CD's settings. */
import * as z from 'zod';
import type { ArgoCd } from '../argocd/argocd.ts';
import { ApiError } from '../kube/errors.ts';
import { defineKind } from '../model/kind.ts';
import { valuesAt, type KubeObject } from '../model/object.ts';
import { chartReleaseOf, type ChartRelease } from './chart-release.ts';
import { collect, type Cluster } from './cluster.ts';
import { KINSHIP_NAMESPACE } from '../model/keys.ts';
import { commaList, variableOf } from '../model/flags.ts';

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
  /** Set if it elects a leader. Without a name, the Lease has a default one. */
  readonly lease?: { readonly namespace: string; readonly name?: string };
}

const FLAG = '--instance-labels';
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
  return value === undefined || value.includes('$(') ? undefined : commaList(value);
}

/** As in the controller, the last flag wins over the variable. The value is undefined if it is not in the Deployment. */
function settingOf({ command, args, env }: Container, flag: string): { value: string | undefined } | undefined {
  const line = [...command, ...args];
  const at = line.findLastIndex((word) => word === flag || word.startsWith(`${flag}=`));
  if (at >= 0) return { value: line[at] === flag ? line[at + 1] : line[at]?.slice(flag.length + 1) };
  const variable = env.findLast(({ name }) => name === variableOf(flag.slice(2)));
  return variable && { value: variable.valueFrom ? undefined : (variable.value ?? '') };
}

function instanceLabelsOf(container: Container): InstalledController['instanceLabels'] {
  const setting = settingOf(container, FLAG);
  if (setting) return keysIn(setting.value);
  return container.envFrom.length > 0 ? undefined : 'argocd-cm';
}

function leaseOf(container: Container): InstalledController['lease'] {
  const elects = settingOf(container, '--leader-elect');
  if (!elects || /^(false|0|)$/i.test(elects.value ?? 'true')) return undefined;
  const isShard = settingOf(container, '--namespaces') ?? settingOf(container, '--policy-selector');
  return {
    namespace: settingOf(container, '--leader-elect-namespace')?.value ?? KINSHIP_NAMESPACE,
    name: settingOf(container, '--leader-elect-name')?.value ?? (isShard ? undefined : NAME),
  };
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
      lease: leaseOf(container),
    }
  );
}

/** A user who may not list Deployments in all namespaces gets those in Kinship's default one, or the refusal. */
export async function readControllers(cluster: Cluster): Promise<InstalledController[] | ApiError> {
  const selectors = [{ labelSelector: `${NAME_LABEL}=${NAME}` }, { fieldSelector: `metadata.name=${NAME}` }];
  for (const selector of selectors) {
    const list = (namespace?: string): Promise<InstalledController[] | ApiError> =>
      collect(cluster, { kind: DEPLOYMENT, namespace, ...selector }, controllerIn);
    const everywhere = await list();
    const found = everywhere instanceof ApiError ? await list(KINSHIP_NAMESPACE) : everywhere;
    if (found instanceof ApiError || found.length > 0) return found;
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
