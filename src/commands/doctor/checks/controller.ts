/** Finds a controller whose `--instance-labels` does not fit the way that Argo CD tracks objects. */
import type { ArgoCd } from '../../../argocd/argocd.ts';
import {
  compareInstanceLabels,
  DEPLOYMENT,
  describeInstanceLabels,
  describeTracking,
  rightInstanceLabels,
  type InstalledController,
} from '../../../read/controllers.ts';
import type { Inspection } from '../../../read/read-inventory.ts';
import { listed } from '../../../model/text.ts';
import { objectName, type Finding } from '../finding.ts';

/** @param followed Set if Argo CD runs in another cluster: the labels that a controller with no flag then uses. */
export function instanceLabelRisks(
  { namespace, name, instanceLabels: flag, chart }: InstalledController,
  argocd: ArgoCd,
  followed?: readonly string[],
): Finding[] {
  const right = rightInstanceLabels(argocd);
  const instanceLabels = flag === 'argocd-cm' ? followed : flag;
  if (!right || !instanceLabels) return [];
  const { missing, surplus } = compareInstanceLabels(instanceLabels, right);
  if (missing.length + surplus.length === 0) return [];
  const effect =
    missing.length > 0
      ? 'which the controller does not know, so it leaves children with that label to be pruned'
      : `but the controller takes ${listed(surplus)} for a sign of it, so a broad rule writes to unrelated Helm releases`;
  const remedy = [
    chart
      ? `Set the chart's value \`instanceLabels: [${right.join(', ')}]\`.`
      : `Run the controller with \`${describeInstanceLabels(right)}\`, and generate the admission policies again with the same value.`,
    ...(followed ? [] : [`${chart ? 'With `auto`' : 'Without the flag'}, the controller follows argocd-cm.`]),
    ...(surplus.length > 0 ? ['Keep any label that another Argo CD tracks by in this cluster.'] : []),
  ];
  return [
    {
      object: objectName({ kind: DEPLOYMENT, namespace, name }),
      risk: missing.length > 0 ? 'MissingInstanceLabel' : 'ExtraInstanceLabel',
      message: `${describeTracking(argocd)}, ${effect}.`,
      detail: `${flag === 'argocd-cm' ? 'cannot read that argocd-cm, and so runs as' : 'runs'} with ${describeInstanceLabels(instanceLabels)}`,
      family: 'Kinship',
      remedy: remedy.join(' '),
    },
  ];
}

export function controllerRisks({ inventory, reader, onSkip }: Inspection): Finding[] {
  const { argocd } = inventory.predictor;
  const controllers = argocd.method ? reader.controllers : [];
  for (const { namespace, name } of controllers.filter(({ instanceLabels }) => !instanceLabels))
    onSkip(
      `skipped the --instance-labels of Deployment ${namespace}/${name}: the value is not in the Deployment itself`,
    );
  const local = reader.hub !== reader.cluster ? reader.local : undefined;
  return controllers.flatMap((controller) => instanceLabelRisks(controller, argocd, local?.followedLabels));
}
