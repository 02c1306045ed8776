import { Command, Option } from 'commander';
import {
  ADMISSION_VERSIONS,
  generateAdmission,
  servedAdmissionVersion,
  type AdmissionOptions,
  type AdmissionVersion,
} from '../../../generate/admission/admission.ts';
import type { Catalog } from '../../../model/catalog.ts';
import { Failure } from '../../../model/errors.ts';
import { loadPolicies } from '../../../read/policies.ts';
import { controllerLabels } from '../../source.ts';
import { instanceLabelsFlag, POLICY_ARGUMENT, withClusterFlags } from '../../options.ts';
import { warn } from '../../render/output.ts';
import {
  catalogFrom,
  clusterKinds,
  printGenerated,
  someNamespaces,
  withGeneratorFlags,
  type GeneratorFlags,
} from './shared.ts';

const NOT_SERVED = `the cluster serves no MutatingAdmissionPolicy.
Have Argo CD track by annotation instead (application.resourceTrackingMethod: annotation in argocd-cm): it then prunes no child.
Or turn the API on: it is stable from Kubernetes 1.36, and in 1.34 and 1.35 the API server needs
  --feature-gates=MutatingAdmissionPolicy=true --runtime-config=admissionregistration.k8s.io/v1beta1=true
To generate for another cluster, give --api-version`;

export function versionFor(cluster: Catalog | undefined): AdmissionVersion {
  if (!cluster) warn('with no cluster to ask, this is for v1, of Kubernetes 1.36 and later: see --api-version');
  const version = cluster ? servedAdmissionVersion(cluster) : 'v1';
  if (!version) throw new Failure(NOT_SERVED);
  return version;
}

async function run(paths: string[], flags: GeneratorFlags & Partial<AdmissionOptions>): Promise<void> {
  const policies = await loadPolicies(paths, flags);
  const cluster = await clusterKinds(flags);
  const instanceLabels = await controllerLabels(flags, cluster !== undefined);
  const options = { ...flags, instanceLabels, apiVersion: flags.apiVersion ?? versionFor(cluster) };
  printGenerated(generateAdmission(policies, await catalogFrom(cluster, flags), options), 'admission', flags);
}

export function admissionCommand(): Command {
  const command = withClusterFlags(new Command('admission'))
    .description('Print MutatingAdmissionPolicies that protect a new child before Argo CD can prune it.')
    .argument('[POLICY...]', POLICY_ARGUMENT)
    .addOption(
      new Option('--api-version <version>', "of MutatingAdmissionPolicy (default: the cluster's, or else v1)").choices(
        ADMISSION_VERSIONS,
      ),
    )
    .addOption(instanceLabelsFlag())
    .option('--namespaces <names>', 'namespaced children only in these, for `run --namespaces`', someNamespaces)
    .option('--openshift', 'leave alone an update that OpenShift would refuse for a new ownerReference');
  return withGeneratorFlags(command)
    .addHelpText('after', '\nExample:\n  kinship generate admission crossplane | kubectl apply -f -')
    .action(run);
}
