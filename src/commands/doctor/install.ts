/** Works out the chart's values for a cluster, and whether Kinship must be installed or upgraded to get them. */
import { DEFAULT_INSTANCE_LABELS } from '../../model/keys.ts';
import { resolveKinds } from '../../policy/kinds.ts';
import { chartNameOf, type ChartRelease } from '../../read/chart-release.ts';
import { rightInstanceLabels, type InstalledController } from '../../read/controllers.ts';
import { isInstalled, servedPolicies } from '../../read/operators.ts';
import type { Inspection } from '../../read/read-inventory.ts';
import type { Finding } from './finding.ts';

export interface ChartValues {
  readonly policies: readonly string[];
  readonly categoryGroups?: readonly string[] | 'none';
  readonly instanceLabels?: readonly string[];
}

export interface Installing {
  /** Undefined if no Deployment of Kinship was found. */
  readonly controller?: InstalledController;
  /** They keep every shipped policy that the chart has installed, because one that is left out is deleted. */
  readonly values: ChartValues;
  /** The shipped policies that the cluster needs and lacks. */
  readonly missing: readonly string[];
  /** The values that differ, in their effect, from those of the installed chart. */
  readonly outdated: readonly (keyof ChartValues)[];
}

function sorted(words: readonly string[]): string[] {
  return [...new Set(words)].sort();
}

function categoryGroupsFor(
  policies: readonly string[],
  chart: ChartRelease | undefined,
  { inventory, reader }: Inspection,
): { value?: ChartValues['categoryGroups']; isOutdated: boolean } {
  const operators = inventory.operators.filter(({ policy }) => policy && policies.includes(policy));
  const categories = operators.flatMap(({ serves }) => serves.categories);
  if (categories.length === 0) return { isOutdated: false };
  const { kinds } = resolveKinds({ categories }, reader.catalog);
  const covered = chart?.choices?.categoryResources ?? [];
  const named = covered.flatMap((resource) => (resource.startsWith('*.') ? resource.slice(2) : []));
  const groups = sorted([...named, ...kinds.map(({ group }) => group)]);
  return {
    value: groups.length > 0 ? groups : 'none',
    isOutdated: kinds.some(({ plural, group }) => !named.includes(group) && !covered.includes(`${plural}.${group}`)),
  };
}

/**
 * A list stops the controller from following argocd-cm, so there is one only where the default would miss a label. It
 * keeps the labels that the controller was given, because another Argo CD may track by them.
 */
function instanceLabelsFor(
  controller: InstalledController | undefined,
  { inventory, reader }: Inspection,
): { value?: readonly string[]; isOutdated: boolean } {
  const right = rightInstanceLabels(inventory.predictor.argocd) ?? [];
  const given = typeof controller?.instanceLabels === 'object' ? controller.instanceLabels : undefined;
  if (given) return { value: sorted([...given, ...right]), isOutdated: right.some((key) => !given.includes(key)) };
  const isRemote = reader.hub !== reader.cluster;
  const known = isRemote ? reader.local.followedLabels : DEFAULT_INSTANCE_LABELS;
  if (right.every((key) => known.includes(key))) return { isOutdated: false };
  // Helm reads a local argocd-cm by itself when it renders the admission policies.
  return { value: sorted([...(isRemote ? known : []), ...right]), isOutdated: isRemote || !controller?.chart?.helm };
}

/** Returns undefined if it is not known what the cluster serves, or which policies and controller it has. */
export function installing(inspection: Inspection, findings: readonly Finding[]): Installing | undefined {
  const { inventory, reader } = inspection;
  if (reader.cluster.saved || reader.policiesRefusal || reader.controllersRefusal) return undefined;
  const [controller] = reader.controllers;
  const needed = [
    ...servedPolicies(inventory.operators, reader.catalog),
    ...findings.flatMap(({ policy }) => policy ?? []),
  ];
  const missing = sorted(needed.filter((policy) => !isInstalled(policy, inventory.installed)));
  const kept = reader.live.flatMap(({ object: { metadata } }) =>
    metadata.deletionTimestamp ? [] : (chartNameOf(metadata) ?? []),
  );
  const names = sorted([...kept, ...missing]);
  const isAuto = !controller || controller.chart?.choices?.auto;
  const groups = categoryGroupsFor(names, controller?.chart, inspection);
  const labels = instanceLabelsFor(controller, inspection);
  return {
    controller,
    missing,
    values: {
      policies: isAuto ? ['auto', ...names] : names,
      categoryGroups: groups.value,
      instanceLabels: labels.value,
    },
    outdated: [
      ...(missing.length > 0 ? (['policies'] as const) : []),
      ...(groups.isOutdated ? (['categoryGroups'] as const) : []),
      ...(labels.isOutdated ? (['instanceLabels'] as const) : []),
    ],
  };
}
