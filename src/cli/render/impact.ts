/** Prints the answer of `impact` for a terminal, for a pull request's comment, and as a Mermaid diagram. */
import { worstNodes, type ImpactNode, type ImpactReport, type ImpactRow } from '../../commands/impact/report.ts';
import { ANY_OBJECT } from '../../deletion/effects.ts';
import { counted, harmless } from '../../model/text.ts';
import { codeSpan, markdownText, mermaidText } from './markup.ts';
import { colors } from './output.ts';

/** GitHub refuses a comment of more than 65,536 characters, and Mermaid a diagram of over 500 edges or 50,000 characters. */
const [COMMENT_LENGTH, DIAGRAM_LENGTH, DIAGRAM_NODES] = [55_000, 40_000, 400];

function outcomeOf(row: ImpactRow): string {
  const { outcome, recreated, notApplied, data, accepted, waitsForSync, alreadyPending } = row;
  if (notApplied && outcome === 'Kept') return 'Not applied';
  const marks = [
    data && 'data',
    alreadyPending && 'already pending',
    waitsForSync && 'at a manual sync',
    accepted && 'accepted',
  ]
    .filter(Boolean)
    .join(', ');
  return `${outcome}${recreated && outcome === 'Deleted' ? ' and created again' : ''}${marks && ` (${marks})`}`;
}

function adviceOf({ object, notes = [], remedy }: ImpactRow): string[] {
  return [...notes, ...(remedy ? [`${object.name === ANY_OBJECT ? 'To find out' : 'To keep it'}: ${remedy}`] : [])];
}

function leftOut(count: number): string {
  return `${counted(count, 'more object does', 'more objects do')} not fit here: -o json lists them all.`;
}

export function impactLines({ summary, nodes }: ImpactReport): string[] {
  const paint = { Deleted: colors.red, Unknown: colors.yellow, Kept: colors.green };
  const lastChild = new Map(nodes.map((node) => [node.parent, node]));
  const indents = new Map<ImpactNode | undefined, string>();
  const tree = nodes.flatMap((node) => {
    const { row, label, parent } = node;
    const above = indents.get(parent) ?? '';
    const [fork, stem] = !parent ? ['', ''] : lastChild.get(parent) === node ? ['└─ ', '   '] : ['├─ ', '│  '];
    indents.set(node, above + stem);
    const gutter = above + stem + (lastChild.has(node) ? '│  ' : '   ');
    return [
      `${above}${fork}${colors.bold(harmless(label))}  ${(row.notApplied ? colors.red : paint[row.outcome])(outcomeOf(row))}: ${harmless(row.reason)}`,
      ...adviceOf(row).map((advice) => gutter + colors.dim(harmless(advice))),
    ];
  });
  return [colors.bold(harmless(summary)), ...(tree.length > 0 ? ['', ...tree] : [])];
}

function listItem({ row, label, depth }: ImpactNode): string {
  const outcome = row.outcome === 'Kept' && !row.notApplied ? outcomeOf(row) : `**${outcomeOf(row)}**`;
  return `${'  '.repeat(depth)}- ${outcome} ${codeSpan(label)}: ${markdownText([row.reason, ...adviceOf(row)].join(' '))}`;
}

/** @param warnings They are repeated here, because whoever reads the comment does not see standard error. */
export function impactMarkdown({ summary, nodes }: ImpactReport, warnings: readonly string[]): string[] {
  const shown = worstNodes(nodes, COMMENT_LENGTH, (node) => listItem(node).length + 1);
  return [
    `### ${markdownText(summary)}`,
    ...(shown.length > 0 ? ['', ...shown.map(listItem)] : []),
    ...(shown.length < nodes.length ? ['', leftOut(nodes.length - shown.length)] : []),
    ...warnings.flatMap((warning) => ['', `> Warning: ${markdownText(warning)}`]),
  ];
}

export function impactMermaid({ summary, nodes }: ImpactReport): string[] {
  const textOf = ({ label, row }: ImpactNode): string => mermaidText(`${harmless(label)}, ${outcomeOf(row)}`);
  const shown = worstNodes(nodes, DIAGRAM_LENGTH, (node) =>
    Math.max(textOf(node).length + 35, DIAGRAM_LENGTH / DIAGRAM_NODES),
  );
  const ids = new Map(shown.map((node, index) => [node, `n${index}`]));
  const lines = shown.map((node) => {
    const { parent, row } = node;
    const edge = parent ? `${ids.get(parent)} ${row.outcome === 'Deleted' ? '-->' : '-.->'} ` : '';
    const shape = row.data ? `[(${textOf(node)})]` : `[${textOf(node)}]`;
    return `  ${edge}${ids.get(node)}${shape}:::${row.outcome.toLowerCase()}`;
  });
  return [
    'flowchart LR',
    ...(nodes.length > 0 ? lines : [`  none[${mermaidText(harmless(summary))}]`]),
    ...(shown.length < nodes.length ? [`  more[${mermaidText(leftOut(nodes.length - shown.length))}]`] : []),
    '  classDef deleted fill:#ffebe9,stroke:#cf222e,color:#1f2328',
    '  classDef unknown fill:#fff8c5,stroke:#9a6700,color:#1f2328',
    '  classDef kept fill:#dafbe1,stroke:#1a7f37,color:#1f2328',
  ];
}
