/** The flags that say where Argo CD is, and the connection to its cluster. */
import type { Command } from 'commander';
import { readArgoCd } from '../read/read-argocd.ts';
import type { ArgoCdChoice } from '../read/setup.ts';
import type { Client } from '../kube/client.ts';
import type { ClusterChoice } from '../kube/kubeconfig.ts';
import { DEFAULT_INSTANCE_LABELS } from '../model/keys.ts';
import { withClient } from '../read/policies.ts';
import { oneNamespace, setting } from './options.ts';

export function withArgoCdFlags(command: Command): Command {
  const namespace = setting('--argocd-namespace <name>', "Argo CD's namespace (default: found from its Applications)");
  return command
    .addOption(setting('--argocd-context <name>', "the kubeconfig's context for Argo CD, if it is in another cluster"))
    .addOption(namespace.argParser(oneNamespace));
}

/** Without `--argocd-context`, `work` gets the same client twice. */
export function withBothClients<T>(
  flags: ClusterChoice & ArgoCdChoice,
  work: (client: Client, argoCdClient: Client) => Promise<T>,
): Promise<T> {
  return withClient(flags, (client) =>
    flags.argocdContext === undefined
      ? work(client, client)
      : withClient({ ...flags, context: flags.argocdContext }, (other) => work(client, other)),
  );
}

/** The value of `--instance-labels` if the user gave one. Otherwise the flag holds the default list itself. */
export function givenLabels({
  instanceLabels,
}: {
  readonly instanceLabels: readonly string[];
}): readonly string[] | undefined {
  return instanceLabels === DEFAULT_INSTANCE_LABELS ? undefined : instanceLabels;
}

/** The labels that a controller with the same `--instance-labels` would use. Without a cluster, the two usual ones. */
export async function controllerLabels(
  flags: ClusterChoice & { readonly instanceLabels?: readonly string[] },
  hasCluster: boolean,
): Promise<readonly string[]> {
  const { instanceLabels = DEFAULT_INSTANCE_LABELS } = flags;
  if (givenLabels({ instanceLabels }) || !hasCluster) return instanceLabels;
  return withClient(flags, async (client) => (await readArgoCd(client)).followedLabels);
}
