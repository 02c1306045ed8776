/** Where `plan`, `explain` and `tree` get their objects: from a cluster, or from the files of `--from`. */
import { InvalidArgumentError, Option, type Command } from 'commander';
import type { ClusterChoice } from '../kube/kubeconfig.ts';
import type { LivePolicy } from '../cache/policies.ts';
import { readPolicies } from '../input/policies.ts';
import type { Catalog } from '../model/catalog.ts';
import type { Policy } from '../policy/policy.ts';
import type { Evaluation } from '../evaluator/evaluation.ts';
import type { Snapshot } from '../evaluator/snapshot.ts';
import { instanceLabelsFlag, namespaceList, withClusterFlags } from './options.ts';
import { savedOrigin } from './origin-saved.ts';
import { withClient } from './policy-source.ts';
import { withProgress } from './render/progress.ts';

export interface OriginFlags extends ClusterChoice {
  readonly from?: readonly string[];
  readonly namespace?: string;
  readonly instanceLabels: readonly string[];
}

export interface Origin {
  readonly catalog: Catalog;
  /** Those of the POLICY arguments. */
  readonly given: readonly Policy[];
  /** The policies that are in the cluster, or among the saved objects. */
  readonly live: readonly LivePolicy[];
  /** What to say if there are neither. */
  readonly noPolicy: string;
  /** That of `-n`, or else of the kubeconfig's context. Saved objects have no context. */
  readonly namespace: string | undefined;
  fill(snapshot: Snapshot): Promise<void> | void;
  evaluate(snapshot: Snapshot): Promise<Evaluation[]> | Evaluation[];
  /** What could not be known, once the snapshot is assessed. */
  notes(snapshot: Snapshot, evaluations: readonly Evaluation[]): string[];
}

export function namespaceFlag(description: string): Option {
  return new Option('-n, --namespace <name>', description).argParser((text) => {
    const [name, other] = namespaceList(text);
    if (other) throw new InvalidArgumentError('It must be one namespace.');
    return name ?? '';
  });
}

export function withOriginFlags(command: Command, aboutNamespace: string): Command {
  return withClusterFlags(command)
    .option(
      '--from <file>',
      'saved objects instead of a cluster: a file, a folder or -; may be repeated',
      (path, earlier: string[] = []) => [...earlier, path],
    )
    .addOption(namespaceFlag(aboutNamespace))
    .addOption(instanceLabelsFlag());
}

/** `work` must print nothing, as progress may be showing. */
export async function withOrigin<T>(
  paths: readonly string[],
  flags: OriginFlags,
  work: (origin: Origin) => Promise<T>,
): Promise<T> {
  const given = paths.length > 0 ? await readPolicies(paths) : [];
  if (flags.from) return work(await savedOrigin(flags.from, given, flags.namespace || undefined));
  const { clusterOrigin } = await import('./origin-cluster.ts');
  return withClient(flags, (client) =>
    withProgress(async (report) => work(await clusterOrigin(client, given, flags.namespace, report))),
  );
}
