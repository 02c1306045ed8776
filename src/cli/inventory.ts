/** The flags and connections that `doctor` and `suggest` share. */
import type { Command } from 'commander';
import type { Inspection } from '../inventory/inventory.ts';
import { readInventory, type InventoryOptions } from '../inventory/read-inventory.ts';
import type { Client } from '../kube/client.ts';
import type { ClusterChoice } from '../kube/kubeconfig.ts';
import { withClient } from '../source/policies.ts';
import { instanceLabelsFlag, oneNamespace, setting, withClusterFlags } from './options.ts';
import { warn } from './render/output.ts';
import { withProgress } from './render/progress.ts';

export type InventoryFlags = ClusterChoice & InventoryOptions;

export function withInventoryFlags(command: Command): Command {
  const argoCdNamespace = setting(
    '--argocd-namespace <name>',
    "Argo CD's namespace (default: found from its Applications)",
  );
  return withClusterFlags(command)
    .option('-n, --namespace <name>', 'look only at this namespace (default: all)', oneNamespace)
    .option('-A, --all-namespaces', "never fall back on the context's namespace")
    .addOption(setting('--argocd-context <name>', "the kubeconfig's context for Argo CD, if it is in another cluster"))
    .addOption(argoCdNamespace.argParser(oneNamespace))
    .addOption(instanceLabelsFlag());
}

/** Reads the inventory and runs `work` on it. The notes say what had to be skipped. */
export async function inspect<T>(
  flags: InventoryFlags,
  work: (read: Inspection) => Promise<T>,
): Promise<{ result: T; notes: string[] }> {
  const notes: string[] = [];
  const run = (...clients: [Client, Client]): Promise<T> =>
    withProgress((report) => readInventory(flags, clients, notes, report).then(work));
  const result = await withClient(flags, (client) =>
    flags.argocdContext === undefined
      ? run(client, client)
      : withClient({ ...flags, context: flags.argocdContext }, (other) => run(client, other)),
  );
  return { result, notes: [...new Set(notes)] };
}

/** Does the same, and then prints the notes on standard error. */
export async function withInventory<T>(flags: InventoryFlags, work: (read: Inspection) => Promise<T>): Promise<T> {
  const { result, notes } = await inspect(flags, work);
  notes.forEach(warn);
  return result;
}
