import { Command, Option } from 'commander';
import { generateDoctorRbac } from '../../../generate/rbac/doctor.ts';
import { generateRbac, type RbacOptions } from '../../../generate/rbac/rbac.ts';
import type { ClusterChoice } from '../../../kube/kubeconfig.ts';
import type { Catalog } from '../../../model/catalog.ts';
import { messageOf, UsageError } from '../../../model/errors.ts';
import type { Policy } from '../../../policy/policy.ts';
import { clusterPolicies, loadPolicies, withClient } from '../../../read/policies.ts';
import { POLICY_ARGUMENT, withClusterFlags } from '../../options.ts';
import { warn } from '../../render/output.ts';
import {
  catalogFrom,
  clusterKinds,
  printGenerated,
  serviceAccount,
  someNamespaces,
  withGeneratorFlags,
  type GeneratorFlags,
} from './shared.ts';

/** Adds the status of the live policy, which lists the kinds that still have links even if the file dropped them. */
async function withLiveStatus(policies: readonly Policy[], choice: ClusterChoice): Promise<Policy[]> {
  const live = await withClient(choice, clusterPolicies).catch((error: unknown) => {
    warn(`kinds that a policy no longer names are left out: ${messageOf(error)}`);
    return [];
  });
  return policies.map((policy) => {
    const status = live.find(({ object }) => object.metadata.name === policy.name)?.object.status;
    return status ? { ...policy, document: { ...policy.document, status } } : policy;
  });
}

/** The policies whose RBAC is to be generated, and the cluster's kinds if there is a cluster to ask. */
export async function readRbacInput(
  paths: readonly string[],
  flags: GeneratorFlags,
): Promise<{ policies: Policy[]; cluster?: Catalog }> {
  const given = await loadPolicies(paths, flags);
  const cluster = await clusterKinds(flags);
  return { policies: cluster ? await withLiveStatus(given, flags) : given, cluster };
}

type Flags = GeneratorFlags & RbacOptions & { readonly doctor?: boolean };

async function runForDoctor(paths: readonly string[], flags: Flags): Promise<void> {
  if (paths.length > 0) throw new UsageError('--doctor takes no policy: its role covers every kind');
  // Only a role that is limited to some namespaces has to name kinds.
  const cluster = flags.namespaces && (await clusterKinds(flags));
  printGenerated(generateDoctorRbac(await catalogFrom(cluster, flags), flags), 'rbac --doctor', flags);
}

async function run(paths: string[], flags: Flags): Promise<void> {
  if (flags.doctor) return runForDoctor(paths, flags);
  const { policies, cluster } = await readRbacInput(paths, flags);
  printGenerated(generateRbac(policies, await catalogFrom(cluster, flags), flags), 'rbac', flags);
}

export function rbacCommand(): Command {
  const command = withClusterFlags(new Command('rbac'))
    .description('Print the roles and bindings that policies need: reading, and patch on what they write to.')
    .argument('[POLICY...]', POLICY_ARGUMENT)
    .option('--service-account <namespace/name>', "the controller's (default: kinship-system/kinship)", serviceAccount)
    .option('--namespaces <names>', 'Roles in these only, for `run --namespaces`', someNamespaces)
    .option('--read-only', 'no patch, even for a policy that enforces')
    .addOption(
      new Option(
        '--doctor',
        'instead, a read-only role for `doctor` (account: kinship-system/kinship-doctor)',
      ).conflicts('openshift'),
    )
    .option('--openshift', 'add delete on children, without which OpenShift refuses an ownerReference');
  return withGeneratorFlags(command)
    .addHelpText('after', '\nExample:\n  kinship generate rbac cert-manager | kubectl apply -f -')
    .action(run);
}
