/** Prints doctor's findings for a pull request's comment or a CI job's summary. */
import type { ClusterReport } from '../../doctor/report.ts';
import { harmless } from '../../model/text.ts';
import { describeName, describeWhose, groupFindings, type FamilySection, type MessageGroup } from './doctor-groups.ts';

/** Nothing in a code span is markup, a link or a mention. Its fence is longer than any run of backticks inside. */
export function code(text: string): string {
  const longest = Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length));
  const [fence, space] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
  return `${fence}${space}${harmless(text)}${space}${fence}`;
}

/** A message can quote a user's text, so each word that is not plain becomes a code span, beside those that it has. */
function sentence(text: string): string {
  const words = harmless(text).match(/(?<!\S)`[^`]+`[.,:;]?(?!\S)|\S+/g) ?? [];
  const isPlain = (word: string): boolean => /^(?!www\.)[\w.,'()/"=-]*[:;]?$/i.test(word) && !/\b_|_\b/.test(word);
  return words.map((word) => (isPlain(word) || /^`[^`]+`[.,:;]?$/.test(word) ? word : code(word))).join(' ');
}

function problemLines({ risk, message, shown, footnotes }: MessageGroup): string[] {
  const items = shown.map((one) => `- ${code(describeName(one.object))} ${sentence(describeWhose(one))}`.trimEnd());
  return [`**${risk}:** ${sentence(message)}`, '', ...items, '', ...footnotes.flatMap((one) => [sentence(one), ''])];
}

function familyLines({ family, remedies }: FamilySection): string[] {
  const lines = remedies.flatMap(({ remedy, problems }) => [
    ...problems.flatMap(problemLines),
    `> **Remedy:** ${sentence(remedy)}`,
    '',
  ]);
  return [`### ${sentence(family)}`, '', ...lines];
}

/** The warnings are repeated here, because the reader of a comment does not see standard error. */
function clusterLines(report: ClusterReport, title: string): string[] {
  const { families, total, about } = groupFindings(report);
  const skipped = report.skipped.map((note) => `- ${sentence(note)}`);
  return [
    `## ${title}`,
    '',
    [`**${sentence(total)}**`, ...about.map(sentence)].join(' '),
    '',
    ...(skipped.length > 0 ? [...skipped, ''] : []),
    ...families.flatMap(familyLines),
  ];
}

export function findingsAsMarkdown(reports: readonly ClusterReport[]): string[] {
  const title = ({ context }: ClusterReport): string =>
    `kinship doctor${reports.length > 1 ? `: ${code(context)}` : ''}`;
  return reports.flatMap((report) => clusterLines(report, title(report))).slice(0, -1);
}
