import { Command } from 'commander';
import { describeOmission, suggestFor, withoutShipped } from '../../commands/suggest/suggest.ts';
import { harmless } from '../../model/text.ts';
import { clusterReader } from '../../read/read-inventory.ts';
import { withInventory, withInventoryFlags, type InventoryFlags } from '../source.ts';
import { outputFlag, printData, printYaml } from '../render/output.ts';
import { documentWithEvidence } from '../render/suggest.ts';

interface Flags extends InventoryFlags {
  readonly output: 'yaml' | 'json';
  readonly withoutShipped?: boolean;
}

const HEADING = `Inferred from the cluster's objects, and in Audit: nothing is written until you set mode: Enforce.
First check \`kinship plan\`, and that the operator tolerates a foreign owner or annotation.`;

async function suggest(flags: Flags): Promise<void> {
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
  return withInventoryFlags(new Command('suggest'))
    .description('Print Audit policies for the children that no policy covers. It writes nothing.')
    .addOption(outputFlag(['yaml', 'json']))
    .option('--without-shipped', 'also draft rules for the children that a shipped policy would cover')
    .addHelpText('after', '\nExample:\n  kinship suggest > policies.yaml\n  kinship plan policies.yaml')
    .action(suggest);
}
