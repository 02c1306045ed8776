/** Lists the objects whose parent has gone, with what it takes to decide whether to delete them. */
import { operatorOf } from '../../../infer/inventory.ts';
import { missingParentOf } from '../../../link/leftover.ts';
import { keyOf, type CachedObject } from '../../../model/cached-object.ts';
import { resourceName } from '../../../model/kind.ts';
import type { Inspection } from '../../../read/read-inventory.ts';
import { objectName, type Finding } from '../finding.ts';
import { claimSizes, usersOf } from './leftover-facts.ts';
import { shellLine } from '../../../model/text.ts';
import { clusterFlags, type ClusterChoice } from '../../../kube/kubeconfig.ts';

const MESSAGE = 'Its parent does not exist, and nothing will delete it.';
const REMEDY =
  'Keep it if the parent may come back, or if anything uses it. Otherwise run the command beside it, which cannot be undone.';

/** It names the cluster that was checked, since the current context may have changed by the time it runs. */
function deleteCommand({ kind, namespace, name }: CachedObject, target: ClusterChoice): string {
  const scope = namespace ? ['-n', namespace] : [];
  return shellLine(['kubectl', 'delete', `${resourceName(kind)}/${name}`, ...scope, ...clusterFlags(target)]);
}

export async function leftovers(inspection: Inspection, target: ClusterChoice): Promise<Finding[]> {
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
