/** Says in a few lines what the deletion guard protects in a cluster, or would. */
import type { GuardedRoot } from '../../commands/doctor/checks/guard.ts';
import { counted, harmless } from '../../model/text.ts';
import { describeName } from './doctor-groups.ts';

const MOST_ROOTS = 10;

export function guardLines(roots: readonly GuardedRoot[]): string[] {
  if (roots.length === 0) return [];
  const lines = roots.map(({ object, loss }) => `  Deleting ${harmless(`${describeName(object)} ${loss}`)}.`).sort();
  return [
    '',
    `With the deletion guard on, ${counted(roots.length, 'object')} cannot be deleted without a confirmation:`,
    ...lines.slice(0, MOST_ROOTS),
    ...(lines.length > MOST_ROOTS ? [`  and ${lines.length - MOST_ROOTS} more, which -n narrows down`] : []),
  ];
}
