import { Command } from 'commander';
import { nameOf, type CachedObject } from '../../model/cached-object.ts';
import { colored, referenceTo } from '../changes.ts';
import { withOrigin, withOriginFlags, type OriginFlags } from '../origin.ts';
import { colors, outputFlag, print, printData, warn, type Format } from '../render/output.ts';
import { harmless } from '../../model/text.ts';
import { POLICY_ARGUMENT } from '../policy-source.ts';
import { findSubject, kindOf, parseSubject, SUBJECT_ARGUMENT } from '../subject.ts';
import { planChanges } from '../survey.ts';
import { familyOf, type Member } from '../tree-family.ts';

interface Flags extends OriginFlags {
  readonly output: Format | 'mermaid';
}

const UNWRITTEN = { pending: 'not written yet', audit: 'Audit' };

function labelOf(entry: CachedObject, parent: CachedObject): string {
  return harmless(entry.namespace === parent.namespace ? `${entry.kind.kind} ${entry.name}` : nameOf(entry));
}

function edgeOf({ result, unwritten }: Member, paint: typeof colored = String): string {
  if (!result) return 'owned';
  return `${result.link}, ${paint(result.reason)}${unwritten ? ` (${UNWRITTEN[unwritten]})` : ''}`;
}

function textBelow({ entry, children }: Member, indent: string): string[] {
  return children.flatMap((child, i) => {
    const last = i === children.length - 1;
    const { result } = child;
    const why = result && result.reason !== 'Linked' ? `: ${harmless(result.message)}` : '';
    const rule = result ? colors.dim(` [${result.rule.policy}/${result.rule.name}]`) : '';
    const line = `${last ? '└─' : '├─'} ${colors.bold(labelOf(child.entry, entry))}  ${edgeOf(child, colored)}`;
    return [indent + line + why + rule, ...textBelow(child, indent + (last ? '   ' : '│  '))];
  });
}

/** A name can hold quotes, HTML or Markdown. As entity codes they stay text. */
function mermaidText(text: string): string {
  return `"${text.replace(/[^A-Za-z0-9 ./,()-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}

function mermaid(root: Member): string[] {
  const ids = new Map([[root.entry, 'n0']]);
  const lines = ['flowchart LR', `  n0[${mermaidText(harmless(nameOf(root.entry)))}]`];
  const draw = ({ entry, children }: Member): void => {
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

function dataOf({ entry, result, unwritten, children }: Member): object {
  const { link, reason, message, rule } = result ?? {};
  const decided = { link, reason, message, policy: rule?.policy, rule: rule?.name, unwritten };
  return { object: referenceTo(entry), ...decided, children: children.map(dataOf) };
}

async function tree(first: string, rest: string[], flags: Flags): Promise<void> {
  const subject = parseSubject(first, rest);
  const { family, notes } = await withOrigin(subject.paths, flags, async (origin) => {
    const kind = kindOf(subject, origin.catalog);
    const namespace = kind.namespaced ? origin.namespace : undefined;
    const all = await planChanges(origin, {
      instanceLabels: flags.instanceLabels,
      namespace,
      extra: [{ kind, paths: [] }],
    });
    const root = findSubject(subject, kind, namespace, all.snapshot.store);
    const hint = all.focus.size === 0 ? [origin.noPolicy] : [];
    return { family: familyOf(root, all), notes: [...hint, ...all.notes] };
  });
  const title = colors.bold(harmless(nameOf(family.entry))) + (family.children.length > 0 ? '' : '  has no children');
  if (flags.output === 'text') print([title, ...textBelow(family, '')]);
  else if (flags.output === 'mermaid') print(mermaid(family));
  else printData(dataOf(family), flags.output);
  notes.forEach(warn);
}

export function command(): Command {
  const start = new Command('tree')
    .description("Draw a parent's family, with each link and reason.")
    .argument('<object>', SUBJECT_ARGUMENT)
    .argument('[policy...]', POLICY_ARGUMENT);
  return withOriginFlags(start, "the parent's namespace (default: the context's)")
    .addOption(outputFlag(['text', 'mermaid', 'json', 'yaml']))
    .addHelpText('after', '\nExample:\n  kinship tree postgresql/orders -n shop -o mermaid')
    .action(tree);
}
