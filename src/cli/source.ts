/** The flags that say what a command reads, a cluster or saved files, and where Argo CD is. It opens the reader. */
import type { Command } from 'commander';
import type { ClusterChoice } from '../kube/kubeconfig.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { DEFAULT_INSTANCE_LABELS } from '../model/keys.ts';
import type { Policy } from '../policy/policy.ts';
import type { Cluster, ReportProgress } from '../read/cluster.ts';
import { readPolicies, readProfiles } from '../read/files/policies.ts';
import { labelsForPlanning } from '../read/instance-labels.ts';
import { withClient } from '../read/policies.ts';
import { readArgoCd } from '../read/read-argocd.ts';
import { readInventory, type Inspection, type InventoryNotes, type InventoryOptions } from '../read/read-inventory.ts';
import { Reader, type Clusters, type ReaderOptions } from '../read/reader.ts';
import { SavedCluster } from '../read/saved.ts';
import type { LiveCluster } from '../read/live.ts';
import {
  givenLabels,
  instanceLabelsFlag,
  namespaceFlag,
  oneNamespace,
  repeatable,
  setting,
  withClusterFlags,
} from './options.ts';
import { warn, type Format } from './render/output.ts';
import { withProgress } from './render/progress.ts';
import { listed } from '../model/text.ts';

export interface ArgoCdChoice {
  readonly argocdContext?: string;
  readonly argocdNamespace?: string;
}

interface SourceChoice extends ClusterChoice, ArgoCdChoice {
  readonly from?: readonly string[];
  readonly profile?: readonly string[];
  readonly namespace?: string;
}

export interface SourceFlags<Output = Format> extends SourceChoice {
  readonly output: Output;
  readonly instanceLabels: readonly string[];
}

export type InventoryFlags = SourceChoice & InventoryOptions;

export function withArgoCdFlags(command: Command): Command {
  const namespace = setting('--argocd-namespace <name>', "Argo CD's namespace (default: found from its Applications)");
  return command
    .addOption(setting('--argocd-context <name>', "the kubeconfig's context for Argo CD, if it is in another cluster"))
    .addOption(namespace.argParser(oneNamespace));
}

function withClusterOrFiles(command: Command): Command {
  const about = 'saved objects instead of a cluster: a file, a folder or -; may be repeated';
  return withClusterFlags(command)
    .option('--from <file>', about, repeatable)
    .option(
      '--profile <file>',
      'DeletionProfiles that replace those of their names: a file or a folder; may be repeated',
      repeatable,
    );
}

export function withSourceFlags(command: Command, aboutNamespace: string): Command {
  const labels = instanceLabelsFlag().default(DEFAULT_INSTANCE_LABELS, "the controller's, or else Argo CD's");
  return withClusterOrFiles(command).addOption(namespaceFlag(aboutNamespace)).addOption(labels);
}

export function withInventoryFlags(command: Command): Command {
  const start = withClusterOrFiles(command)
    .option('-n, --namespace <name>', 'look only at this namespace (default: all)', oneNamespace)
    .option('-A, --all-namespaces', "never fall back on the context's namespace");
  return withArgoCdFlags(start).addOption(instanceLabelsFlag());
}

export async function withLiveCluster<T>(
  choice: ClusterChoice,
  work: (cluster: LiveCluster) => Promise<T>,
  report?: ReportProgress,
  context?: string,
): Promise<T> {
  const { LiveCluster } = await import('../read/live.ts');
  return withClient(choice, (client) => work(new LiveCluster(client, report, context)));
}

/** Connects to the cluster of `--argocd-context`. Without that flag, Argo CD is looked for in `cluster`. */
export function withHub<T>(
  cluster: Cluster,
  flags: ClusterChoice & ArgoCdChoice,
  work: (clusters: Clusters) => Promise<T>,
  report?: ReportProgress,
): Promise<T> {
  const { argocdContext: context } = flags;
  if (context === undefined) return work({ cluster, hub: cluster });
  return withLiveCluster({ ...flags, context }, (hub) => work({ cluster, hub }), report, context);
}

/** Opens the clusters and runs `work` on them. `work` must print nothing, because a progress line may be showing. */
export function withClusters<T>(
  flags: SourceChoice,
  work: (clusters: Clusters, report: ReportProgress) => Promise<T>,
  given: readonly Policy[] = [],
): Promise<T> {
  return withProgress(async (report) => {
    const givenProfiles = flags.profile && (await readProfiles(flags.profile));
    const open = (cluster: Cluster): Promise<T> =>
      withHub(cluster, flags, (both) => work({ ...both, givenProfiles }, report), report);
    report('Reading Argo CD');
    if (!flags.from) return withLiveCluster(flags, open, report);
    return open(await SavedCluster.read(flags.from, flags.namespace || undefined, given));
  });
}

/** The labels that a controller with the same `--instance-labels` would use. Without a cluster, the two usual ones. */
export async function controllerLabels(
  flags: ClusterChoice & { readonly instanceLabels?: readonly string[] },
  hasCluster: boolean,
): Promise<readonly string[]> {
  const { instanceLabels = DEFAULT_INSTANCE_LABELS } = flags;
  if (givenLabels({ instanceLabels }) || !hasCluster) return instanceLabels;
  const { followedLabels, hasUnreadSettings } = await withLiveCluster(flags, (cluster) => readArgoCd(cluster));
  if (hasUnreadSettings)
    warn(
      `Argo CD's settings could not be read, so this is for ${listed(followedLabels)}. If it tracks by another label, give --instance-labels`,
    );
  return followedLabels;
}

export interface DecisionScope {
  readonly namespace?: string;
  readonly instanceLabels: readonly string[];
  /** The warnings about Argo CD's settings that matter for these objects. */
  notesOn(objects: readonly CachedObject[]): string[];
}

/** Opens the reader for a command that makes the controller's decisions with the policies in `paths`. */
export async function withSource<T>(
  paths: readonly string[],
  flags: SourceFlags<string> & Pick<ReaderOptions, 'predictsNothing'>,
  work: (reader: Reader, scope: DecisionScope) => Promise<T>,
): Promise<T> {
  const given = paths.length > 0 ? await readPolicies(paths) : [];
  const open = async (clusters: Clusters): Promise<T> => {
    const reader = await Reader.open(clusters, { ...flags, given });
    const labels = labelsForPlanning(givenLabels(flags), reader);
    return work(reader, {
      namespace: flags.namespace,
      instanceLabels: labels.instanceLabels,
      notesOn: (objects) => [...reader.notesOnArgoCd, ...reader.notesOnProfiles, ...labels.notesOn(objects)],
    });
  };
  // A profile may read any field, so saved objects are cut down to what the policies read only if there is none.
  return withClusters(flags, open, flags.predictsNothing ? given : []);
}

/** Reads the inventory and runs `work` on it. `notes` has every warning, and `skipped` those about failed reads. */
export async function inspect<T>(
  flags: InventoryFlags,
  work: (read: Inspection) => Promise<T>,
): Promise<{ result: T; notes: string[]; skipped: string[] }> {
  const notes: InventoryNotes = { skipped: [], remarks: [] };
  const result = await withClusters(flags, async (clusters, report) => {
    const inspection = await readInventory(flags, clusters, notes);
    report('Looking for parents');
    return work(inspection);
  });
  const skipped = [...new Set(notes.skipped)];
  return { result, notes: [...skipped, ...new Set(notes.remarks)], skipped };
}

/** Does the same, and then prints the notes on standard error. */
export async function withInventory<T>(flags: InventoryFlags, work: (read: Inspection) => Promise<T>): Promise<T> {
  const { result, notes } = await inspect(flags, work);
  notes.forEach(warn);
  return result;
}
