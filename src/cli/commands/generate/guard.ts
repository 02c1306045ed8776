import { Command, Option } from 'commander';
import { generateGuard, GUARD_ACTIONS, type GuardOptions } from '../../../generate/guard.ts';
import { withClusterFlags } from '../../options.ts';
import { outputFlag } from '../../render/output.ts';
import {
  catalogFrom,
  clusterKinds,
  groupList,
  offlineFlag,
  printGenerated,
  serviceAccount,
  type GeneratorFlags,
} from './shared.ts';

async function run(flags: GeneratorFlags & GuardOptions): Promise<void> {
  printGenerated(generateGuard(await catalogFrom(await clusterKinds(flags), flags), flags), 'guard', flags);
}

export function guardCommand(): Command {
  return withClusterFlags(new Command('guard'))
    .description("Print the deletion guard's CRD, admission policy and role. `run --guard` keeps its records.")
    .addOption(new Option('--action <action>', 'Warn refuses nothing').choices(GUARD_ACTIONS).default('Deny'))
    .option('--service-account <namespace/name>', "the controller's (default: kinship-system/kinship)", serviceAccount)
    .option('--api-groups <groups>', 'API groups of operators that are not installed yet', groupList)
    .addOption(offlineFlag())
    .addOption(outputFlag(['yaml', 'json']))
    .addHelpText('after', '\nExample:\n  kinship generate guard | kubectl apply -f -')
    .action(run);
}
