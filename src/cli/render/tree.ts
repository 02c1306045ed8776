import { isDoubtful } from '../../deletion/describe.ts';
import { isByTracking } from '../../deletion/predictor.ts';
import { allOwners, nameOf, type CachedObject } from '../../model/cached-object.ts';
import { harmless } from '../../model/text.ts';
import { referenceTo } from '../../evaluator/changes.ts';
import type { FamilyMember } from '../../commands/plan/family.ts';
import { colored } from './changes.ts';
import { mermaidText } from './markup.ts';
import { colors } from './output.ts';

const UNWRITTEN = { pending: 'not written yet', audit: 'Audit' };

function labelOf(entry: CachedObject, parent: CachedObject): string {
  return harmless(entry.namespace === parent.namespace ? `${entry.kind.kind} ${entry.name}` : nameOf(entry));
}

function relationOf({ entry, result, unwritten, prediction, isTopLevel }: FamilyMember, paint: typeof colored): string {
  if (isTopLevel) return prediction?.inGit ? 'in Git' : 'tracked, not in Git';
  if (!result) return allOwners(entry).length > 0 ? 'owned' : 'owner inferred by Argo CD';
  return `${result.link}, ${paint(result.reason)}${unwritten ? ` (${UNWRITTEN[unwritten]})` : ''}`;
}

/** Says only what Argo CD would do by mistake. */
function riskOf({ prediction }: FamilyMember): string {
  const { onSync, onDeletion, inGit } = prediction ?? {};
  if (onSync)
    return isByTracking(onSync) ? ', pruned by a sync' : `, ${isDoubtful(onSync) ? 'maybe ' : ''}deleted by a sync`;
  if (onDeletion && !inGit && onDeletion.effect.consequence.by !== 'Owner')
    return `, ${isDoubtful(onDeletion) ? 'maybe ' : ''}deleted with ${onDeletion.application === prediction?.claim?.name ? 'the Application' : `Application ${harmless(onDeletion.application)}`}`;
  return prediction?.drawn === 'nowhere' ? ', not shown in Argo CD' : '';
}

function edgeOf(member: FamilyMember, paint: typeof colored = String): string {
  return relationOf(member, paint) + riskOf(member);
}

export function childLines({ entry, children }: FamilyMember, indent = ''): string[] {
  return children.flatMap((child, i) => {
    const last = i === children.length - 1;
    const { result } = child;
    const why = result && result.reason !== 'Linked' ? `: ${harmless(result.message)}` : '';
    const rule = result ? colors.dim(` [${result.rule.policy}/${result.rule.name}]`) : '';
    const line = `${last ? '└─' : '├─'} ${colors.bold(labelOf(child.entry, entry))}  ${edgeOf(child, colored)}`;
    return [indent + line + why + rule, ...childLines(child, indent + (last ? '   ' : '│  '))];
  });
}

export function mermaidLines(root: FamilyMember): string[] {
  const ids = new Map([[root.entry, 'n0']]);
  const lines = ['flowchart LR', `  n0[${mermaidText(harmless(nameOf(root.entry)))}]`];
  const draw = ({ entry, children }: FamilyMember): void => {
    for (const child of children) {
      const node = ids.get(child.entry) ?? `n${ids.size}[${mermaidText(labelOf(child.entry, root.entry))}]`;
      if (!ids.has(child.entry)) ids.set(child.entry, `n${ids.size}`);
      const { link, reason } = child.result ?? { link: 'Owner', reason: 'Linked' };
      const nested = link === 'Owner' && reason === 'Linked';
      lines.push(`  ${ids.get(entry)} ${nested ? '-->' : '-.->'}|${mermaidText(edgeOf(child))}| ${node}`);
      draw(child);
    }
  };
  draw(root);
  return lines;
}

export function treeData({ entry, result, unwritten, prediction, children }: FamilyMember): object {
  const { link, reason, message, rule } = result ?? {};
  const decided = { link, reason, message, policy: rule?.policy, rule: rule?.name, unwritten };
  const { drawn, inGit, onSync, onDeletion } = prediction ?? {};
  const argocd = prediction && { drawn, inGit, pruned: Boolean(onSync), deleted: Boolean(onDeletion) };
  return { object: referenceTo(entry), ...decided, argocd, children: children.map(treeData) };
}

export function treeLines(root: FamilyMember): string[] {
  const title = colors.bold(harmless(nameOf(root.entry))) + (root.children.length > 0 ? '' : '  has no children');
  return [title, ...childLines(root)];
}
