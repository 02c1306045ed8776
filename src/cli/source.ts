/** The flags by which `plan`, `explain` and `tree` choose between a cluster and saved files. */
import type { Command } from 'commander';
import { readPolicies } from '../read/files/policies.ts';
import { labelsForPlanning } from '../read/instance-labels.ts';
import { readSetup, savedSetup, type ArgoCdChoice, type Setup } from '../read/setup.ts';
import type { ClusterChoice } from '../kube/kubeconfig.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { DEFAULT_INSTANCE_LABELS } from '../model/keys.ts';
import type { CommandScope } from '../commands/plan/plan.ts';
import { savedSource } from '../read/saved.ts';
import type { ObjectSource } from '../read/source.ts';
import { givenLabels, withBothClients } from './argocd.ts';
import { instanceLabelsFlag, namespaceFlag, repeatable, withClusterFlags } from './options.ts';
import type { Format } from './render/output.ts';
import { withProgress } from './render/progress.ts';

export interface SourceFlags<Output = Format> extends ClusterChoice, ArgoCdChoice {
  readonly output: Output;
  readonly from?: readonly string[];
  readonly namespace?: string;
  readonly instanceLabels: readonly string[];
}

export function withSourceFlags(command: Command, aboutNamespace: string): Command {
  const start = withClusterFlags(command)
    .option('--from <file>', 'saved objects instead of a cluster: a file, a folder or -; may be repeated', repeatable)
    .addOption(namespaceFlag(aboutNamespace));
  const labels = instanceLabelsFlag().default(DEFAULT_INSTANCE_LABELS, "the controller's, or else Argo CD's");
  return start.addOption(labels);
}

export interface OpenedSource extends CommandScope {
  /** The warnings about Argo CD's settings that matter for these objects. */
  notesOn(objects: readonly CachedObject[]): string[];
}

function scopeOf(setup: Setup, flags: SourceFlags<string>): OpenedSource {
  const labels = labelsForPlanning(givenLabels(flags), setup);
  return {
    setup,
    namespace: flags.namespace,
    instanceLabels: labels.instanceLabels,
    notesOn: (objects) => [...setup.notes, ...labels.notesOn(objects)],
  };
}

/** Lets the decisions know of the manifests that the controller knows of. */
function withManifests(source: ObjectSource, { local }: Setup): ObjectSource {
  return {
    ...source,
    evaluate(snapshot) {
      snapshot.cache.manifests = local.manifests;
      return source.evaluate(snapshot);
    },
  };
}

/** Opens the source and runs `work` on it. `work` must print nothing, because a progress line may be showing. */
export async function withSource<T>(
  paths: readonly string[],
  flags: SourceFlags<string>,
  work: (source: ObjectSource, scope: OpenedSource) => Promise<T>,
): Promise<T> {
  const given = paths.length > 0 ? await readPolicies(paths) : [];
  if (flags.from) {
    const source = await savedSource(flags.from, given, flags.namespace || undefined);
    const setup = savedSetup(source.saved ?? [], flags);
    return work(withManifests(source, setup), scopeOf(setup, flags));
  }
  const { clusterSource } = await import('../read/live.ts');
  return withBothClients(flags, (client, argoCdClient) =>
    withProgress(async (report) => {
      const [source, setup] = await Promise.all([
        clusterSource(client, given, flags.namespace, report),
        readSetup(client, argoCdClient, flags),
      ]);
      return work(withManifests(source, setup), scopeOf(setup, flags));
    }),
  );
}
