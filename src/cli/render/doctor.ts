/** Prints doctor's findings by family, the worst first. Each message and each remedy is printed once. */
import wrapAnsi from 'wrap-ansi';
import { RISKS, type Risk } from '../../commands/doctor/finding.ts';
import type { ClusterReport } from '../../commands/doctor/report.ts';
import type { ClusterChoice } from '../../kube/kubeconfig.ts';
import { harmless } from '../../model/text.ts';
import { describeName, describeWhose, groupFindings, type FamilySection, type MessageGroup } from './doctor-groups.ts';
import { guardLines } from './doctor-guard.ts';
import { installLines } from './doctor-install.ts';
import { colors } from './output.ts';

const WIDTH = Math.min(process.stdout.columns || 120, 120);

/** Formats `label: text`, wrapped to the width of the terminal. */
function paragraph(label: string, paint: (text: string) => string, text: string): string[] {
  const indent = ' '.repeat(label.length + 4);
  const lines = wrapAnsi(harmless(text), WIDTH - indent.length).split('\n');
  return lines.map((line, i) => (i === 0 ? `  ${paint(label)}: ` : indent) + line);
}

function colorOf(risk: Risk): (text: string) => string {
  const rank = RISKS.indexOf(risk);
  if (rank <= RISKS.indexOf('AnchorInApplication')) return colors.red;
  return rank <= RISKS.indexOf('NeverPruned') ? colors.yellow : colors.cyan;
}

function problemLines({ risk, message, shown, footnotes }: MessageGroup): string[] {
  const rows = shown.map((one) => ({ name: harmless(describeName(one.object)), whose: harmless(describeWhose(one)) }));
  const width = Math.max(...rows.map(({ name }) => name.length));
  return [
    ...paragraph(risk, colorOf(risk), message),
    ...rows.map(({ name, whose }) => `    ${name.padEnd(width)}  ${colors.dim(whose)}`.trimEnd()),
    ...footnotes.map((footnote) => colors.dim(`    ${harmless(footnote)}`)),
  ];
}

function familyLines({ family, remedies }: FamilySection): string[] {
  const lines = remedies.flatMap(({ remedy, problems }) => [
    ...problems.flatMap(problemLines),
    ...paragraph('Remedy', colors.green, remedy),
  ]);
  return [colors.bold(harmless(family)), ...lines, ''];
}

function clusterLines(report: ClusterReport, cluster: ClusterChoice): string[] {
  const { families, total, about } = groupFindings(report);
  const ending = report.installing ? installLines(report.installing, cluster) : [];
  return [
    ...families.flatMap(familyLines),
    harmless(total),
    ...about.map((line) => colors.dim(harmless(line))),
    ...guardLines(report.guarded ?? []),
    ...(ending.length > 0 ? ['', ...ending] : []),
  ];
}

/** A printed command names the context that was checked, since the current one may have changed by the time it runs. */
export function findingLines(reports: readonly ClusterReport[], kubeconfig?: string): string[] {
  const linesOf = (report: ClusterReport): string[] => clusterLines(report, { kubeconfig, context: report.context });
  if (reports.length === 1) return reports.flatMap(linesOf);
  const heading = ({ context }: ClusterReport): string => colors.bold(`=== Context ${harmless(context)} ===`);
  return reports.flatMap((report) => ['', heading(report), '', ...linesOf(report)]).slice(1);
}
