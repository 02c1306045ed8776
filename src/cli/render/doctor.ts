/** Prints doctor's findings by family, the worst first. Each message and each remedy is printed once. */
import wrapAnsi from 'wrap-ansi';
import type { ArgoCd } from '../../argocd/argocd.ts';
import { RISKS, type Finding, type ObjectName, type Risk } from '../../doctor/finding.ts';
import { groupBy } from '../../model/group-by.ts';
import { counted, harmless } from '../../model/text.ts';
import { colors } from './output.ts';

const MOST_OBJECTS = 10;
const WIDTH = Math.min(process.stdout.columns || 120, 120);

/** Formats `label: text`, wrapped to the width of the terminal. */
function paragraph(label: string, paint: (text: string) => string, text: string): string[] {
  const indent = ' '.repeat(label.length + 4);
  const lines = wrapAnsi(harmless(text), WIDTH - indent.length).split('\n');
  return lines.map((line, i) => (i === 0 ? `  ${paint(label)}: ` : indent) + line);
}

function named({ kind, namespace, name }: ObjectName): string {
  return harmless(`${kind} ${namespace ? `${namespace}/` : ''}${name}`);
}

function colorOf(risk: Risk): (text: string) => string {
  const rank = RISKS.indexOf(risk);
  if (rank <= RISKS.indexOf('DeadOwner')) return colors.red;
  return rank <= RISKS.indexOf('NeverPruned') ? colors.yellow : colors.cyan;
}

function context({ object, parent, application, detail }: Finding): string {
  const home = parent?.namespace === object.namespace ? undefined : parent?.namespace;
  const whose = detail ?? (parent && `of ${named({ ...parent, namespace: home })}`);
  const where = application && object.kind !== 'Application' && `in Application ${application}`;
  return harmless([whose, where].filter(Boolean).join(', '));
}

function messageLines(alike: readonly Finding[]): string[] {
  const shown = alike.slice(0, MOST_OBJECTS);
  const width = Math.max(...shown.map(({ object }) => named(object).length));
  const assumes = [...new Set(shown.flatMap((finding) => finding.assumes ?? []))];
  return [
    ...shown.slice(0, 1).flatMap(({ risk, message }) => paragraph(risk, colorOf(risk), message)),
    ...shown.map((one) => `    ${named(one.object).padEnd(width)}  ${colors.dim(context(one))}`.trimEnd()),
    ...(alike.length > shown.length ? [`    and ${alike.length - shown.length} more, which -o json lists`] : []),
    ...(assumes.length > 0 ? [colors.dim(`    This assumes that ${harmless(assumes.join(', and that '))}.`)] : []),
  ];
}

function familyLines([family, findings]: [string, Finding[]]): string[] {
  const remedies = [...groupBy(findings, ({ remedy }) => remedy)].flatMap(([remedy, sharing]) => [
    ...[...groupBy(sharing, ({ message }) => message).values()].flatMap(messageLines),
    ...paragraph('Remedy', colors.green, remedy),
  ]);
  return [colors.bold(harmless(family)), ...remedies, ''];
}

/** An object that is both pruned and deleted with its Application is listed once. */
function withoutRepeats(findings: readonly Finding[]): Finding[] {
  const having = (risk: Risk): Set<string> =>
    new Set(findings.flatMap((one) => (one.risk === risk ? JSON.stringify(one.object) : [])));
  const [pruned, deleted] = [having('Prune'), having('Delete')];
  return findings.flatMap((finding) => {
    const key = JSON.stringify(finding.object);
    if (finding.risk === 'Delete' && pruned.has(key)) return [];
    const both = finding.risk === 'Prune' && deleted.has(key);
    return both ? { ...finding, message: `${finding.message} Deleting the Application deletes it too.` } : finding;
  });
}

function argoCdLines({ method, labelKeys, applications }: ArgoCd): string[] {
  const tracking = method && `Argo CD tracks by ${method === 'label' ? `the label ${labelKeys.join()}` : method}`;
  const count = applications && `${counted(applications.size, 'Application')} for this cluster`;
  const sentences = [tracking, count].flatMap((part) => (part ? `${part}.` : []));
  return sentences.length > 0 ? [colors.dim(harmless(sentences.join(' ')))] : [];
}

export function findingLines(all: readonly Finding[], objects: number, argocd: ArgoCd): string[] {
  const findings = withoutRepeats(all);
  const counts = [...groupBy(findings, ({ risk }) => risk)].map(([risk, { length }]) => `${length} ${risk}`);
  const summary = findings.length === 0 ? 'No findings' : counts.join(', ');
  return [
    ...[...groupBy(findings, ({ family }) => family)].flatMap(familyLines),
    `${summary} among ${counted(objects, 'object')}.`,
    ...argoCdLines(argocd),
  ];
}
