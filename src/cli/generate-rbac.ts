import { Command } from 'commander';
import { generateRbac, type RbacOptions } from '../generate/rbac.ts';
import { KNOWN_KINDS } from '../generate/resources-known.ts';
import {
  categoryGroupsFlag,
  clusterKinds,
  offlineFlag,
  printGenerated,
  serviceAccount,
  type GeneratorFlags,
} from './generate-shared.ts';
import { namespaceList, withClusterFlags } from './options.ts';
import { outputFlag } from './output.ts';
import { loadPolicies, POLICY_ARGUMENT } from './policy-source.ts';

async function run(paths: string[], flags: GeneratorFlags & RbacOptions): Promise<void> {
  const policies = await loadPolicies(paths, flags);
  printGenerated(generateRbac(policies, (await clusterKinds(flags)) ?? KNOWN_KINDS, flags), 'rbac', flags);
}

export function command(): Command {
  return withClusterFlags(new Command('rbac'))
    .description('Print the roles and bindings that policies need: reading, and patch on what they write to.')
    .argument('[POLICY...]', POLICY_ARGUMENT)
    .option('--service-account <namespace/name>', "the controller's (default: kinship-system/kinship)", serviceAccount)
    .option('--namespaces <names>', 'Roles in these only, for `run --namespaces`', namespaceList)
    .option('--read-only', 'no patch, even for a policy that enforces')
    .option('--openshift', 'add delete on children, without which OpenShift refuses an ownerReference')
    .addOption(categoryGroupsFlag())
    .addOption(offlineFlag())
    .addOption(outputFlag(['yaml', 'json']))
    .addHelpText('after', '\nExample:\n  kinship generate rbac policies/cert-manager.yaml | kubectl apply -f -')
    .action(run);
}
