/** Prints doctor's findings for a pull request's comment or a CI job's summary. */
import type { ClusterReport } from '../../commands/doctor/report.ts';
import { describeName, describeWhose, groupFindings, type FamilySection, type MessageGroup } from './doctor-groups.ts';
import { codeSpan, markdownText } from './markup.ts';

function problemLines({ risk, message, shown, footnotes }: MessageGroup): string[] {
  const items = shown.map((one) =>
    `- ${codeSpan(describeName(one.object))} ${markdownText(describeWhose(one))}`.trimEnd(),
  );
  return [
    `**${risk}:** ${markdownText(message)}`,
    '',
    ...items,
    '',
    ...footnotes.flatMap((one) => [markdownText(one), '']),
  ];
}

function familyLines({ family, remedies }: FamilySection): string[] {
  const lines = remedies.flatMap(({ remedy, problems }) => [
    ...problems.flatMap(problemLines),
    `> **Remedy:** ${markdownText(remedy)}`,
    '',
  ]);
  return [`### ${markdownText(family)}`, '', ...lines];
}

/** The warnings are repeated here, because the reader of a comment does not see standard error. */
function clusterLines(report: ClusterReport, title: string): string[] {
  const { families, total, about } = groupFindings(report);
  const skipped = report.skipped.map((note) => `- ${markdownText(note)}`);
  return [
    `## ${title}`,
    '',
    [`**${markdownText(total)}**`, ...about.map(markdownText)].join(' '),
    '',
    ...(skipped.length > 0 ? [...skipped, ''] : []),
    ...families.flatMap(familyLines),
  ];
}

export function findingsAsMarkdown(reports: readonly ClusterReport[]): string[] {
  const title = ({ context }: ClusterReport): string =>
    `kinship doctor${reports.length > 1 ? `: ${codeSpan(context)}` : ''}`;
  return reports.flatMap((report) => clusterLines(report, title(report))).slice(0, -1);
}
