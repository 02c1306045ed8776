/** The flags and connections that `doctor` and `suggest` share. */
import type { Command } from 'commander';
import type { Inspection } from '../read/inference.ts';
import { readInventory, type InventoryNotes, type InventoryOptions } from '../read/read-inventory.ts';
import type { ClusterChoice } from '../kube/kubeconfig.ts';
import { withArgoCdFlags, withBothClients } from './argocd.ts';
import { instanceLabelsFlag, oneNamespace, withClusterFlags } from './options.ts';
import { warn } from './render/output.ts';
import { withProgress } from './render/progress.ts';

export type InventoryFlags = ClusterChoice & InventoryOptions;

export function withInventoryFlags(command: Command): Command {
  const start = withClusterFlags(command)
    .option('-n, --namespace <name>', 'look only at this namespace (default: all)', oneNamespace)
    .option('-A, --all-namespaces', "never fall back on the context's namespace");
  return withArgoCdFlags(start).addOption(instanceLabelsFlag());
}

/** Reads the inventory and runs `work` on it. `notes` has every warning, and `skipped` those about failed reads. */
export async function inspect<T>(
  flags: InventoryFlags,
  work: (read: Inspection) => Promise<T>,
): Promise<{ result: T; notes: string[]; skipped: string[] }> {
  const notes: InventoryNotes = { skipped: [], remarks: [] };
  const result = await withBothClients(flags, (...clients) =>
    withProgress((report) => readInventory(flags, clients, notes, report).then(work)),
  );
  const skipped = [...new Set(notes.skipped)];
  return { result, notes: [...skipped, ...new Set(notes.remarks)], skipped };
}

/** Does the same, and then prints the notes on standard error. */
export async function withInventory<T>(flags: InventoryFlags, work: (read: Inspection) => Promise<T>): Promise<T> {
  const { result, notes } = await inspect(flags, work);
  notes.forEach(warn);
  return result;
}
