/** Groups and sums up doctor's findings in the same way for the terminal and for Markdown. */
import type { Finding, LeftoverFacts, ObjectName, Risk } from '../../commands/doctor/finding.ts';
import type { ClusterReport } from '../../commands/doctor/report.ts';
import { describeTracking } from '../../read/controllers.ts';
import { groupBy } from '../../model/group-by.ts';
import { counted, listed } from '../../model/text.ts';

const MOST_OBJECTS = 10;
const MOST_EXAMPLES = 3;

/** Findings with the same message. Only the first few are shown. */
export interface MessageGroup {
  readonly risk: Risk;
  readonly message: string;
  readonly shown: readonly Finding[];
  /** The sentences that follow the objects: how many were left out, and what is assumed. */
  readonly footnotes: readonly string[];
}

export interface FamilySection {
  readonly family: string;
  readonly remedies: readonly { readonly remedy: string; readonly problems: readonly MessageGroup[] }[];
}

export function describeName({ kind, namespace, name }: ObjectName): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

function describeLeftover({ created = '', size, usedBy, command }: LeftoverFacts): string {
  const hours = Math.floor((Date.now() - Date.parse(created)) / 3_600_000);
  const age =
    hours >= 48 ? counted(Math.floor(hours / 24), 'day') : hours >= 1 ? counted(hours, 'hour') : 'under an hour';
  const use = usedBy && (usedBy.length > 0 ? `used by ${listed(usedBy)}` : 'used by no Pod or workload');
  return `${[created && `${age} old`, size, use].filter(Boolean).join(', ') || 'to delete it'}: ${command}`;
}

export function describeWhose({ object, parent, application, detail, leftover }: Finding): string {
  const home = parent?.namespace === object.namespace ? undefined : parent?.namespace;
  const whose = detail ?? (parent && `of ${describeName({ ...parent, namespace: home })}`);
  const where = application && object.kind !== 'Application' && `in Application ${application}`;
  return [whose, where, leftover && describeLeftover(leftover)].filter(Boolean).join(', ');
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

function problemsIn(findings: readonly Finding[]): MessageGroup[] {
  return [...groupBy(findings, ({ message }) => message).values()].flatMap((alike) => {
    const shown = alike.slice(0, MOST_OBJECTS);
    const assumes = [...new Set(shown.flatMap((finding) => finding.assumes ?? []))];
    const children = shown.flatMap((finding) => finding.children ?? []);
    const examples = children.slice(0, MOST_EXAMPLES).map(describeName).join(', ');
    const footnotes = [
      ...(examples ? [`It affects ${examples}${children.length > MOST_EXAMPLES ? ', and more' : ''}.`] : []),
      ...(alike.length > shown.length ? [`and ${alike.length - shown.length} more, which -o json lists`] : []),
      ...(assumes.length > 0 ? [`This assumes that ${assumes.join(', and that ')}.`] : []),
    ];
    return shown.slice(0, 1).map(({ risk, message }) => ({ risk, message, shown, footnotes }));
  });
}

function describeArgoCd({ argocd }: ClusterReport): string {
  const { method, labelKeys = [], applications } = argocd ?? {};
  const tracking = method && `${describeTracking({ method, labelKeys })}.`;
  const count = applications !== undefined && `${counted(applications, 'Application')} for this cluster.`;
  return [tracking, count].filter(Boolean).join(' ');
}

/** The families with the worst finding first, a line that counts the findings, and further lines about the run. */
export function groupFindings(report: ClusterReport): { families: FamilySection[]; total: string; about: string[] } {
  const { accepted, objects, skipped, failure } = report;
  if (failure !== undefined) return { families: [], total: `It was not checked: ${failure}`, about: [] };
  const findings = withoutRepeats(report.findings);
  const families = [...groupBy(findings, ({ family }) => family)].map(([family, members]) => ({
    family,
    remedies: [...groupBy(members, ({ remedy }) => remedy)].map(([remedy, sharing]) => ({
      remedy,
      problems: problemsIn(sharing),
    })),
  }));
  const counts = [...groupBy(findings, ({ risk }) => risk)].map(([risk, { length }]) => `${length} ${risk}`);
  const total = `${counts.join(', ') || 'No findings'} among ${counted(objects, 'object')}.`;
  const about = [
    describeArgoCd(report),
    accepted > 0 ? `The baseline accepts ${counted(accepted, 'finding')}.` : '',
    skipped.length > 0 ? 'Not everything could be read, so there may be more.' : '',
  ];
  return { families, total, about: about.filter(Boolean) };
}
