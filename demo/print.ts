import colors from 'picocolors';
import type { Tree } from '../test/support/argocd.ts';

export function heading(text: string): void {
  console.log(`\n${colors.bold(text)}`);
}

export function say(text: string): void {
  console.log(text.trimEnd().replace(/^(?=.)/gm, '  '));
}

function status(word: string): string {
  return word === 'Healthy' || word === 'Synced' ? colors.green(word) : colors.yellow(word);
}

/**
 * Argo CD's resource tree as text. Like its web page, this ignores an owner that is not in the tree. Argo CD lists an
 * object as prunable also when a sync would skip it, so the caller says which are `guarded`.
 */
export function drawTree(app: string, { sync, health, nodes, orphans, prunable }: Tree, guarded: string[]): string {
  const keys = Object.keys(nodes).sort();
  const parentsOf = (key: string): string[] => nodes[key]?.parents.filter((parent) => parent in nodes) ?? [];
  const label = (key: string): string => {
    const nodeHealth = nodes[key]?.health;
    const outcome = guarded.includes(key)
      ? colors.green('kept by Prune=false')
      : colors.red('the next sync prunes this');
    return [key, nodeHealth && status(nodeHealth), prunable.includes(key) && outcome].filter(Boolean).join('  ');
  };
  const branches = (siblings: string[], indent: string): string[] =>
    siblings.flatMap((key, index) => {
      const [fork, stem] = index === siblings.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  '];
      const children = keys.filter((other) => parentsOf(other).includes(key));
      return [colors.dim(indent + fork) + label(key), ...branches(children, indent + stem)];
    });
  const roots = keys.filter((key) => parentsOf(key).length === 0);
  return [
    `Application/${app}  ${status(sync)}  ${status(health)}`,
    ...branches(roots, ''),
    '',
    orphans.length > 0
      ? colors.yellow(`${orphans.length === 1 ? '1 orphan' : `${orphans.length} orphans`}, in no Application:`)
      : 'No orphans.',
    ...orphans.map((key) => `   ${key}`),
  ].join('\n');
}
