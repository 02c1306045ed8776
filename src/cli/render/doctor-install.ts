/** The end of doctor's report: the command and the values that install or upgrade Kinship in this cluster. */
import { existsSync } from 'node:fs';
import type { ChartValues, Installing } from '../../commands/doctor/install.ts';
import { DEFAULT_ACCOUNT } from '../../generate/resources/output.ts';
import { clusterFlags, type ClusterChoice } from '../../kube/kubeconfig.ts';
import { listed, shellLine } from '../../model/text.ts';
import { upgradeCommand } from '../../read/chart-release.ts';
import { packagePath } from '../../read/files/shipped.ts';
import { colors, toYaml } from './output.ts';

function helmLines(command: readonly string[], values: ChartValues, cluster: ClusterChoice): string[] {
  const settings = Object.entries(values).flatMap(([key, value]: [string, string | string[] | undefined]) =>
    value === undefined ? [] : [['--set', `${key}=${Array.isArray(value) ? `{${value.join()}}` : value}`]],
  );
  const lines = [[...command, ...clusterFlags(cluster, '--kube-context')], ...settings].map(shellLine);
  return ['', `  ${lines.join(' \\\n    ')}`, ''];
}

/** The image has no chart. */
function chartPath(): string {
  return existsSync(packagePath('manifests/chart')) ? packagePath('manifests/chart') : 'CHART';
}

function firstInstall(values: ChartValues, cluster: ClusterChoice): string[] {
  const { namespace } = DEFAULT_ACCOUNT;
  const command = ['helm', 'install', 'kinship', chartPath(), '--namespace', namespace, '--create-namespace'];
  const withImage = { 'image.repository': 'YOUR-REGISTRY/argocd-kinship', ...values };
  return [
    colors.bold('No Deployment of Kinship was found. To install it with the values for this cluster:'),
    ...helmLines(command, withImage, cluster),
    'For an Argo CD Application, `kinship doctor -o values` prints these values as a file.',
  ];
}

function bundleLines({ missing }: Installing, cluster: ClusterChoice): string[] {
  if (missing.length === 0) return [];
  const generate = shellLine(['kinship', 'generate', 'bundle', ...missing, ...clusterFlags(cluster)]);
  const apply = shellLine(['kubectl', 'apply', ...clusterFlags(cluster), '-f', '-']);
  return [colors.bold('To install the shipped policies that this cluster needs:'), '', `  ${generate} | ${apply}`];
}

function upgradeLines({ controller, values, missing, outdated }: Installing, cluster: ClusterChoice): string[] {
  if (outdated.length === 0) return ["The chart's values already fit this cluster."];
  const { helm, choices } = controller?.chart ?? {};
  const lacks = outdated.map((key) => (key === 'policies' ? `\`policies\` (${listed(missing)})` : `\`${key}\``));
  const cause = `The installed chart is behind this cluster in ${listed(lacks)}.`;
  if (helm && !choices?.subchart) {
    // A release that recorded no choices may be of a chart that only includes Kinship's.
    const command = upgradeCommand(helm, choices ? chartPath() : undefined);
    return [colors.bold(`${cause} To upgrade it:`), ...helmLines(command, values, cluster).slice(0, -1)];
  }
  const yaml = toYaml([values]).trimEnd().split('\n');
  return [colors.bold(`${cause} Give it these values, and sync or upgrade:`), '', ...yaml.map((line) => `  ${line}`)];
}

export function installLines(installing: Installing, cluster: ClusterChoice): string[] {
  const { controller, values } = installing;
  if (!controller) return firstInstall(values, cluster);
  return controller.chart ? upgradeLines(installing, cluster) : bundleLines(installing, cluster);
}
