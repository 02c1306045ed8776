import { isEmpty } from '../../link/patch.ts';
import { nameOf } from '../../model/cached-object.ts';
import { counted, harmless } from '../../model/text.ts';
import { changesOf, referenceTo } from '../../evaluator/changes.ts';
import type { Withdrawal } from '../../commands/unlink/withdrawal.ts';
import { diffLines } from './changes.ts';
import { colors } from './output.ts';

export function unlinkPreview(due: readonly Withdrawal[]): string[] {
  const exposed = due.filter(({ exposes }) => exposes);
  const heading = `This lets Argo CD prune or delete ${counted(exposed.length, 'object')}:`;
  return [
    ...due.flatMap(({ child, patch }) => [colors.bold(harmless(nameOf(child))), ...diffLines(changesOf(child, patch))]),
    ...(exposed.length > 0 ? ['', colors.red(heading)] : []),
    ...exposed.map(({ child }) => `  ${harmless(nameOf(child))}`),
    ...(due.length > 0 ? [''] : []),
  ];
}

export function unlinkSummary(
  all: readonly Withdrawal[],
  failed: number,
  released: readonly string[],
  dryRun: boolean,
): string[] {
  const done = all.filter(({ patch }) => patch).length - failed;
  const left = all.filter(({ desired }) => !isEmpty(desired));
  const restored = left.filter(({ child }) => child.managed?.copied).length;
  const exposed = counted(left.length - restored, 'exposed object keeps its', 'exposed objects keep their');
  return [
    `${dryRun ? 'Would unlink' : 'Unlinked'} ${counted(done, 'object')}${failed > 0 ? `; ${failed} failed` : ''}.`,
    left.length > restored && `${exposed} protection; --include-protection removes it.`,
    restored > 0 &&
      `The anchor stays on ${counted(restored, 'object')} whose link someone else wrote, as by a restore.`,
    ...released.map((name) => `${dryRun ? 'Would let' : 'Let'} the deletion of policy ${name} finish.`),
  ].filter((line) => line !== false);
}

export function unlinkRow(one: Withdrawal, error: string | undefined): object {
  const { child, patch, desired, exposes } = one;
  return { object: referenceTo(child), changes: changesOf(child, patch), protected: !isEmpty(desired), exposes, error };
}
