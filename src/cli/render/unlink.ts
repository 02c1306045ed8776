import { isEmpty } from '../../link/patch.ts';
import { nameOf } from '../../model/cached-object.ts';
import { counted, harmless } from '../../model/text.ts';
import { changesOf, referenceTo } from '../../evaluator/changes.ts';
import type { Withdrawal } from '../../commands/unlink/withdrawal.ts';
import { diffLines } from './changes.ts';
import { colors } from './output.ts';
import { ANCHOR_NAMESPACE, LINK_RECORD } from '../../model/keys.ts';
import { splitKindId } from '../../model/kind.ts';

function whatStays({ desired }: Withdrawal): string[] {
  return [
    ...(desired.anchor ? [`ownerReference Namespace/${ANCHOR_NAMESPACE} (the anchor)`] : []),
    ...Object.entries(desired.annotations).map(([key, value]) => `annotation ${key}: ${value}`),
  ];
}

/** Where the link is only in the link record, that is rewritten, which a plain diff would show as an addition. */
function withdrawalLines(withdrawal: Withdrawal): string[] {
  const { child, patch, desired } = withdrawal;
  const parent = !desired.parent && child.managed?.parent;
  const changes = changesOf(child, patch).filter(
    (change) => !('annotation' in change && change.annotation === LINK_RECORD && change.op === 'add'),
  );
  return [
    colors.bold(harmless(nameOf(child))),
    ...(parent ? [`  ${colors.red(harmless(`- the link to ${splitKindId(parent.kindId).kind} ${parent.name}`))}`] : []),
    ...diffLines(changes),
    ...whatStays(withdrawal).map((text) => `  stays: ${harmless(text)}`),
  ];
}

export function unlinkPreview(due: readonly Withdrawal[]): string[] {
  const exposed = due.filter(({ exposes }) => exposes);
  const heading = `This lets Argo CD prune or delete ${counted(exposed.length, 'object')}:`;
  return [
    ...due.flatMap(withdrawalLines),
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
