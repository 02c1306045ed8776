import { Command } from 'commander';
import { suggestForCluster } from '../../doctor/suggestions.ts';
import { harmless } from '../../model/text.ts';
import { withInventory, withInventoryFlags, type InventoryFlags } from '../inventory.ts';
import { outputFlag, printData, printYaml } from '../render/output.ts';
import { documentWithEvidence } from '../render/suggest.ts';

interface Flags extends InventoryFlags {
  readonly output: 'yaml' | 'json';
}

const HEADING = `Inferred from the cluster's objects, and in Audit: nothing is written until you set mode: Enforce.
First check \`kinship plan\`, and that the operator tolerates a foreign owner or annotation.`;

async function suggest(flags: Flags): Promise<void> {
  const { suggestions, inferred, notes, namespace } = await withInventory(flags, suggestForCluster);
  const nothing = `Nothing to suggest${notes.length > 0 ? '' : ': no ownerless object points to a parent, or is named by one'}.`;
  for (const note of [...notes, ...(suggestions.length === 0 ? [nothing] : [])])
    process.stderr.write(`${harmless(note)}\n`);
  if (flags.output === 'json') {
    printData({ apiVersion: 'v1', kind: 'List', items: suggestions.map(({ document }) => document) }, 'json');
  } else if (suggestions.length > 0) {
    const scope = namespace ? `\nThey apply to the whole cluster, but were tried only in ${namespace}.` : '';
    printYaml(
      suggestions.map((suggestion) => documentWithEvidence(suggestion, inferred)),
      HEADING + scope,
    );
  }
}

export function suggestCommand(): Command {
  return withInventoryFlags(new Command('suggest'))
    .description('Print Audit policies for the families that the cluster has and no policy covers. It writes nothing.')
    .addOption(outputFlag(['yaml', 'json']))
    .addHelpText('after', '\nExample:\n  kinship suggest > policies.yaml\n  kinship plan policies.yaml')
    .action(suggest);
}
