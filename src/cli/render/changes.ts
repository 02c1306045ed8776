/** Changes and results as lines of text. */
import type { PolicyResult } from '../../link/context.ts';
import { isAnchor } from '../../model/cached-object.ts';
import { LINK_RECORD } from '../../model/keys.ts';
import type { Reason } from '../../model/reason.ts';
import { harmless } from '../../model/text.ts';
import type { MetadataChange } from '../../evaluator/changes.ts';
import { colors } from './output.ts';

function describeChange(change: MetadataChange): string {
  if ('annotation' in change)
    return `annotation ${change.annotation}${change.annotation === LINK_RECORD ? ' (the link record)' : `: ${change.value}`}`;
  const { kind, name } = change.ownerReference;
  return `ownerReference ${kind}/${name}${isAnchor(change.ownerReference) ? ' (the anchor)' : ''}`;
}

export function diffLines(changes: readonly MetadataChange[]): string[] {
  return changes.map((change) => {
    const text = harmless(describeChange(change));
    return `  ${change.op === 'add' ? colors.green(`+ ${text}`) : colors.red(`- ${text}`)}`;
  });
}

export function colored(reason: Reason): string {
  if (reason === 'Linked' || reason === 'Protected') return colors.green(reason);
  return ['AlreadyOwned', 'ManagedByGit', 'Superseded'].includes(reason) ? reason : colors.yellow(reason);
}

export function describeResult({ reason, message, rule }: PolicyResult): string {
  return `${colored(reason)}: ${harmless(message)} ${colors.dim(`[${rule.policy}/${rule.name}]`)}`;
}
