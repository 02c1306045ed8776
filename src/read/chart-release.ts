/** What the objects that the Helm chart made say about how it was installed. */
import * as z from 'zod';
import { parseJson, type ObjectMeta } from '../model/object.ts';
import { RELEASE_NAME, RELEASE_NAMESPACE } from '../model/keys.ts';

export interface HelmRelease {
  readonly namespace: string;
  readonly name: string;
}

const choicesSchema = z.object({
  /** Whether the value `policies` has `auto`. */
  auto: z.boolean(),
  subchart: z.boolean(),
  /** The resources that RBAC and admission have for the policies' categories, as `plural.group` or `*.group`. */
  categoryResources: z.array(z.string()),
});

export interface ChartRelease {
  /** Undefined if Argo CD or `helm template` rendered the chart. */
  readonly helm?: HelmRelease;
  /** Undefined for the chart of release 0.2, which did not record them. */
  readonly choices?: z.infer<typeof choicesSchema>;
}

/** Takes the metadata of the controller's Deployment, and returns undefined if the chart did not make it. */
export function chartReleaseOf({ labels, annotations = {} }: ObjectMeta): ChartRelease | undefined {
  if (!labels?.['helm.sh/chart']) return undefined;
  const [namespace, name] = [annotations[RELEASE_NAMESPACE], annotations[RELEASE_NAME]];
  return {
    helm: namespace && name ? { namespace, name } : undefined,
    choices: choicesSchema.safeParse(parseJson(annotations['kinship.dev/chart'])).data,
  };
}

/** The word in the chart's value `policies` that brought a LinkagePolicy. Undefined for any other policy. */
export function chartNameOf({ labels = {} }: ObjectMeta): string | undefined {
  return 'kinship.dev/custom' in labels ? undefined : labels['kinship.dev/operator'];
}

/** Keeps the values that the release was given, and takes the defaults of the new chart. */
export function upgradeCommand({ namespace, name }: HelmRelease, chart = 'CHART'): string[] {
  return ['helm', 'upgrade', name, chart, '--namespace', namespace, '--reset-then-reuse-values'];
}
