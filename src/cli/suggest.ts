import { Command } from 'commander';
import { assessCluster } from '../controller/snapshot.ts';
import type { Visit } from '../doctor/diagnose.ts';
import { findKin } from '../doctor/find-kin.ts';
import { groupBy, soleParent, type Kin } from '../doctor/kin.ts';
import { Patient } from '../doctor/patient.ts';
import { suggestPolicies, type Suggestion } from '../doctor/suggest.ts';
import { nameOf, type Entry } from '../model/entry.ts';
import type { Policy } from '../policy/policy.ts';
import { freshStanding, Snapshot } from '../store/snapshot.ts';
import { withSurvey, withSurveyFlags, type SurveyFlags } from './doctor-survey.ts';
import { counted, harmless, outputFlag, printData, printYaml } from './output.ts';
import { documentWithEvidence } from './suggest-text.ts';

interface Flags extends SurveyFlags {
  readonly output: 'yaml' | 'json';
}

interface Outcome {
  readonly suggestions: readonly Suggestion[];
  readonly kin: ReadonlyMap<Entry, Kin>;
  readonly notes: readonly string[];
  readonly namespace?: string;
}

const HEADING = `Inferred from the cluster's objects, and in Audit: nothing is written until you set mode: Enforce.
First check \`kinship plan\`, and that the operator tolerates a foreign owner or annotation.`;

function some(children: readonly Entry[]): string {
  const names = children.slice(0, 3).map(nameOf).join(', ');
  return `${counted(children.length, 'object')} (${names}${children.length > 3 ? ', …' : ''})`;
}

/** Why a family that Kinship knows gets no suggestion. */
function whoKnows({ verdict, operator, survey }: Patient): string {
  const name = verdict?.parent && verdict.rule.policy;
  const installed = [name, operator?.policy].find((one) => one !== undefined && survey.installed.has(one));
  if (installed) return `the cluster's policy ${installed} already covers the family.`;
  const shipped = survey.shipped.get(name ?? '') ?? operator?.policy;
  if (shipped) return `the shipped policy ${shipped} (policies/${shipped}.yaml) already covers the family.`;
  return `no policy is safe with ${operator?.name}. ${operator?.setting ?? ''}`;
}

async function infer({ survey, client, onSkip }: Visit): Promise<Outcome> {
  const { store, world } = survey.snapshot;
  const kin = await findKin(survey, client, { thorough: true, onSkip });
  const needsLink = (child: Entry): boolean => {
    const { owned, deleted, collected } = survey.fates.of(child);
    return !owned || (deleted && !collected);
  };
  const patients = [...store.entries()]
    .filter(
      (entry) => kin.has(entry) || survey.verdictsOn(entry).some(({ parent }) => parent && entry.gitOrigin === 'No'),
    )
    .map((entry) => new Patient(entry, survey, kin.get(entry)))
    .filter(({ entry, parent }) => !survey.namespace || entry.namespace || parent?.namespace === survey.namespace);
  const isKnown = (patient: Patient): boolean => Boolean(patient.verdict?.parent ?? patient.operator);
  const unknown = patients.flatMap((patient) => (isKnown(patient) ? [] : (patient.kin ?? [])));

  const load = async (policies: readonly Policy[]): Promise<Snapshot> => {
    const standings = policies.map((policy) => freshStanding(policy));
    const snapshot = new Snapshot({ ...store.options, standings, catalog: world.catalog });
    await assessCluster(snapshot, client);
    return snapshot;
  };
  const takenNames = new Set([...survey.installed, ...survey.shipped.keys()]);
  const suggestions = await suggestPolicies({ kin: unknown.filter(soleParent), needsLink, takenNames, load });

  const linked = new Set(
    suggestions.flatMap(({ rules }) => rules.flatMap(({ clues }) => clues.map(({ child }) => child))),
  );
  const rest = unknown.filter(({ child }) => needsLink(child) && !linked.has(child));
  const leftOut = groupBy(rest, (one) =>
    soleParent(one) ? 'no rule finds them and nothing else' : 'more than one parent fits',
  );
  const covered = groupBy(
    patients.filter((patient) => isKnown(patient) && needsLink(patient.entry) && !patient.entry.held),
    whoKnows,
  );
  const notes = [
    ...[...covered].map(([cause, those]) => `Left out ${some(those.map(({ entry }) => entry))}: ${cause}`),
    ...[...leftOut].map(([cause, those]) => `Left out ${some(those.map(({ child }) => child))}: ${cause}.`),
  ];
  return { suggestions, kin, notes, namespace: survey.namespace };
}

async function suggest(flags: Flags): Promise<void> {
  const { suggestions, kin, notes, namespace } = await withSurvey(flags, infer);
  const nothing = `Nothing to suggest${notes.length > 0 ? '' : ': no ownerless object points to a parent, or is named by one'}.`;
  for (const note of [...notes, ...(suggestions.length === 0 ? [nothing] : [])])
    process.stderr.write(`${harmless(note)}\n`);
  if (flags.output === 'json') {
    printData({ apiVersion: 'v1', kind: 'List', items: suggestions.map(({ document }) => document) }, 'json');
  } else if (suggestions.length > 0) {
    const scope = namespace ? `\nThey apply to the whole cluster, but were tried only in ${namespace}.` : '';
    printYaml(
      suggestions.map((suggestion) => documentWithEvidence(suggestion, kin)),
      HEADING + scope,
    );
  }
}

export function command(): Command {
  return withSurveyFlags(new Command('suggest'))
    .description('Print Audit policies for the families that the cluster has and no policy covers. It writes nothing.')
    .addOption(outputFlag(['yaml', 'json']))
    .addHelpText('after', '\nExample:\n  kinship suggest > policies.yaml\n  kinship plan policies.yaml')
    .action(suggest);
}
