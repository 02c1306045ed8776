import { Command, Option } from 'commander';
import { draftProfiles } from '../../commands/suggest/draft-profiles.ts';
import { describeOmission, suggestFor, withoutShipped } from '../../commands/suggest/suggest.ts';
import { harmless } from '../../model/text.ts';
import { clusterReader } from '../../read/read-inventory.ts';
import { withInventory, withInventoryFlags, type InventoryFlags } from '../source.ts';
import { outputFlag, printData, printYaml } from '../render/output.ts';
import { profileWithChecks } from '../render/suggest-profiles.ts';
import { documentWithEvidence, doubtLines } from '../render/suggest.ts';

interface Flags extends InventoryFlags {
  readonly output: 'yaml' | 'json';
  readonly withoutShipped?: boolean;
  readonly profiles?: boolean;
}

const HEADING = `Inferred from the cluster's objects, and in Audit: nothing is written until you set mode: Enforce.
First check \`kinship plan\`, and that the operator tolerates a foreign owner or annotation.`;

const PROFILES_HEADING = `These drafts assume the worst: that the operator deletes every object that points to the parent.
Check each rule in the operator's source or on a test cluster, and look there too for edits that destroy data.`;

async function suggestProfiles(flags: Flags): Promise<void> {
  const { drafts, namespace } = await withInventory(flags, async (inspection) => ({
    drafts: await draftProfiles(inspection.inventory, clusterReader(inspection)),
    namespace: inspection.inventory.namespace,
  }));
  if (drafts.length === 0)
    process.stderr.write('Nothing to suggest: no custom resource without a profile has a finalizer or a child.\n');
  if (flags.output === 'json') {
    printData({ apiVersion: 'v1', kind: 'List', items: drafts.map(({ document }) => document) }, 'json');
  } else if (drafts.length > 0) {
    const scope = namespace ? `\nThey apply to the whole cluster, but know only of the objects in ${namespace}.` : '';
    printYaml(drafts.map(profileWithChecks), PROFILES_HEADING + scope);
  }
}

async function suggestPolicies(flags: Flags): Promise<void> {
  const { report, inventory } = await withInventory(flags, async (inspection) => {
    const inventory = flags.withoutShipped ? withoutShipped(inspection.inventory) : inspection.inventory;
    return { inventory, report: await suggestFor(inventory, clusterReader(inspection)) };
  });
  const [{ suggestions }, { namespace }] = [report, inventory];
  const notes = report.omissions.map((omission) => describeOmission(omission, inventory));
  const nothing = `Nothing to suggest${notes.length > 0 ? '' : ': no ownerless object points to a parent, or is named by one'}.`;
  for (const note of [...notes, ...(suggestions.length === 0 ? [nothing] : [])])
    process.stderr.write(`${harmless(note)}\n`);
  if (flags.output === 'json') {
    // JSON has no comments, in which YAML says this.
    for (const line of doubtLines(report)) process.stderr.write(`${harmless(line)}\n`);
    printData({ apiVersion: 'v1', kind: 'List', items: suggestions.map(({ document }) => document) }, 'json');
  } else if (suggestions.length > 0) {
    const scope = namespace ? `\nThey apply to the whole cluster, but were tried only in ${namespace}.` : '';
    printYaml(
      suggestions.map((suggestion) => documentWithEvidence(suggestion, report, inventory)),
      HEADING + scope,
    );
  }
}

export function suggestCommand(): Command {
  const profiles = new Option('--profiles', 'print DeletionProfiles instead, for the custom kinds that have none');
  return withInventoryFlags(new Command('suggest'))
    .description('Print Audit policies for the children that no policy covers. It writes nothing.')
    .addOption(outputFlag(['yaml', 'json']))
    .option('--without-shipped', 'also draft rules for the children that a shipped policy would cover')
    .addOption(profiles.conflicts('withoutShipped'))
    .addHelpText(
      'after',
      '\nExamples:\n  kinship suggest > policies.yaml\n  kinship plan policies.yaml\n  kinship suggest --profiles > profiles.yaml',
    )
    .action((flags: Flags) => (flags.profiles ? suggestProfiles(flags) : suggestPolicies(flags)));
}
