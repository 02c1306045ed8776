/** Lists the objects whose parent has gone, with what it takes to decide whether to delete them. */
import { operatorOf } from '../../../infer/inventory.ts';
import { missingParentOf } from '../../../link/leftover.ts';
import { keyOf, type CachedObject } from '../../../model/cached-object.ts';
import { resourceName } from '../../../model/kind.ts';
import type { Inspection } from '../../../read/read-inventory.ts';
import { objectName, type Finding } from '../finding.ts';
import { claimSizes, usersOf } from './leftover-facts.ts';

/** How the user chose the cluster. A command that deletes must reach the same one. */
export interface KubectlTarget {
  readonly kubeconfig?: string;
  readonly context?: string;
}

const MESSAGE = 'Its parent does not exist, and nothing will delete it.';
const REMEDY =
  'Keep it if the parent may come back, or if anything uses it. Otherwise run the command beside it, which cannot be undone.';

function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

function deleteCommand({ kind, namespace, name }: CachedObject, { kubeconfig, context }: KubectlTarget): string {
  const flags = Object.entries({ '-n': namespace, '--context': context, '--kubeconfig': kubeconfig });
  const words = [`${resourceName(kind)}/${name}`, ...flags.flatMap(([flag, value]) => (value ? [flag, value] : []))];
  return `kubectl delete ${words.map(shellWord).join(' ')}`;
}

export async function leftovers(inspection: Inspection, target: KubectlTarget): Promise<Finding[]> {
  const { inventory, reader } = inspection;
  const { store, cache } = inventory.snapshot;
  const found = [...store.entries()].flatMap((entry) => {
    const parent = missingParentOf(entry, cache);
    const isInScope = parent && [undefined, entry.namespace || parent.namespace].includes(inventory.namespace);
    return isInScope ? { entry, parent } : [];
  });
  const entries = found.map(({ entry }) => entry);
  const [users, sizes] = await Promise.all([usersOf(entries, inspection), claimSizes(entries, inspection)]);
  return found.map(({ entry, parent }) => ({
    object: objectName(entry),
    risk: 'Leftover',
    message: MESSAGE,
    family: operatorOf(inventory, entry)?.name ?? parent.kind.id,
    parent: objectName(parent),
    remedy: REMEDY,
    leftover: {
      created: inventory.traceOf(entry).created || undefined,
      size: sizes.get(keyOf(entry)),
      usedBy: users.get(keyOf(entry)),
      command: deleteCommand(entry, target),
    },
    assumes: reader.cluster.saved ? ['the parent would be among the saved objects if it existed'] : undefined,
  }));
}
