import { Command, Option } from 'commander';
import { unionOf } from '../../../argocd/tracking-labels.ts';
import { generateValues, type ValuesOptions } from '../../../generate/values/values.ts';
import { controllerLabels } from '../../source.ts';
import { instanceLabelsFlag, withClusterFlags } from '../../options.ts';
import { readRbacInput } from './rbac.ts';
import { catalogFrom, printWithNotes, withGeneratorFlags, type GeneratorFlags } from './shared.ts';

type Flags = GeneratorFlags & ValuesOptions & { readonly instanceLabels: readonly string[] };

const EXAMPLE = `
Example:
  kinship suggest | kinship generate values - > drafts.yaml
  helm upgrade kinship CHART --namespace kinship-system --reset-then-reuse-values --values drafts.yaml`;

async function run(paths: string[], flags: Flags): Promise<void> {
  const { policies, cluster } = await readRbacInput(paths, flags);
  // The chart chooses the labels later. Here they only say which labels do not identify an operator's children.
  const instanceLabels = unionOf(flags.instanceLabels, await controllerLabels(flags, cluster !== undefined));
  const { values, notes } = generateValues(policies, await catalogFrom(cluster, flags), { ...flags, instanceLabels });
  printWithNotes({ yaml: [values], json: values }, notes, 'values', flags);
}

export function valuesCommand(): Command {
  const command = withClusterFlags(new Command('values'))
    .description('Print values for the Helm chart that carry policies with their RBAC and admission.')
    .argument('<POLICY...>', 'shipped policies by name, files, folders, or - for standard input')
    .addOption(
      new Option('--mode <mode>', "for all of them (default: each policy's own)").choices(['Enforce', 'Audit']),
    )
    .addOption(instanceLabelsFlag());
  return withGeneratorFlags(command).addHelpText('after', EXAMPLE).action(run);
}
