/** The flags by which `plan`, `explain` and `tree` choose between a cluster and saved files. */
import type { Command } from 'commander';
import { readPolicies } from '../input/policies.ts';
import type { ClusterChoice } from '../kube/kubeconfig.ts';
import { withClient } from '../source/policies.ts';
import { savedSource } from '../source/saved.ts';
import type { ObjectSource } from '../source/source.ts';
import { instanceLabelsFlag, namespaceFlag, repeatable, withClusterFlags } from './options.ts';
import type { Format } from './render/output.ts';
import { withProgress } from './render/progress.ts';

export interface SourceFlags<Output = Format> extends ClusterChoice {
  readonly output: Output;
  readonly from?: readonly string[];
  readonly namespace?: string;
  readonly instanceLabels: readonly string[];
}

export function withSourceFlags(command: Command, aboutNamespace: string): Command {
  return withClusterFlags(command)
    .option('--from <file>', 'saved objects instead of a cluster: a file, a folder or -; may be repeated', repeatable)
    .addOption(namespaceFlag(aboutNamespace))
    .addOption(instanceLabelsFlag());
}

/** Opens the source and runs `work` on it. `work` must print nothing, because a progress line may be showing. */
export async function withSource<T>(
  paths: readonly string[],
  flags: SourceFlags<string>,
  work: (source: ObjectSource) => Promise<T>,
): Promise<T> {
  const given = paths.length > 0 ? await readPolicies(paths) : [];
  if (flags.from) return work(await savedSource(flags.from, given, flags.namespace || undefined));
  const { clusterSource } = await import('../source/cluster.ts');
  return withClient(flags, (client) =>
    withProgress(async (report) => work(await clusterSource(client, given, flags.namespace, report))),
  );
}
