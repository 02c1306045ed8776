/** What the deletion guard refuses, or would if it were on, and the confirmations that were left standing. */
import { isReadByGuard } from '../../../generate/guard.ts';
import { isConfirmed, judgeRoots } from '../../../guard/roots.ts';
import type { Inventory } from '../../../infer/inventory.ts';
import type { CachedObject } from '../../../model/cached-object.ts';
import { CONFIRM_DELETION } from '../../../model/keys.ts';
import { objectName, type Finding, type ObjectName } from '../finding.ts';

export interface GuardedRoot {
  readonly object: ObjectName;
  /** What its deletion does, such as `destroys PersistentVolumeClaim data-0`. */
  readonly loss: string;
}

function isInScope({ namespace }: Inventory, entry: CachedObject): boolean {
  return !entry.deleting && (namespace === undefined || namespace === entry.namespace);
}

export function guardedRoots(inventory: Inventory): GuardedRoot[] {
  return [...judgeRoots(inventory.predictor.cluster)].flatMap(({ root, loss, released }) =>
    loss && !released && !isConfirmed(root) && isReadByGuard(root.kind) && isInScope(inventory, root)
      ? { object: objectName(root), loss }
      : [],
  );
}

export function standingConfirmations(inventory: Inventory): Finding[] {
  const confirmed = inventory.predictor.cluster.objects.filter((one) => isConfirmed(one) && isInScope(inventory, one));
  return confirmed.map((entry) => ({
    object: objectName(entry),
    risk: 'ConfirmationStands',
    message: 'Its deletion is confirmed, so the deletion guard protects neither it nor what would go with it.',
    family: 'Deletion guard',
    remedy: `Delete it, or remove its annotation ${CONFIRM_DELETION}.`,
  }));
}
