import { Command, Option } from 'commander';
import type { AdmissionOptions, AdmissionVersion } from '../../../generate/admission/admission.ts';
import { generateBundle } from '../../../generate/bundle/bundle.ts';
import { differences } from '../../../generate/bundle/check.ts';
import type { RbacOptions } from '../../../generate/rbac/rbac.ts';
import { describeNote, type Generated } from '../../../generate/resources/output.ts';
import { fileName } from '../../../read/files/files.ts';
import { readObjects } from '../../../read/files/objects.ts';
import type { Catalog } from '../../../model/catalog.ts';
import { Failure, UsageError } from '../../../model/errors.ts';
import { counted, harmless } from '../../../model/text.ts';
import { POLICY_ARGUMENT } from '../../options.ts';
import { print, warn } from '../../render/output.ts';
import { controllerLabels } from '../../source.ts';
import { admissionCommand, versionFor } from './admission.ts';
import { rbacCommand, readRbacInput } from './rbac.ts';
import { catalogFrom, printGenerated, type GeneratorFlags } from './shared.ts';

interface Flags extends GeneratorFlags, RbacOptions, Partial<AdmissionOptions> {
  readonly admission: boolean;
  readonly check?: string;
}

function admissionVersion(cluster: Catalog | undefined): AdmissionVersion {
  try {
    return versionFor(cluster);
  } catch (error) {
    throw error instanceof Failure ? new Failure(`${error.message}. To do without, give --no-admission`) : error;
  }
}

async function check(path: string, { objects, notes }: Generated): Promise<void> {
  const committed = await readObjects([path]);
  const lacking = notes.filter(({ incomplete }) => incomplete).map(describeNote);
  [...committed.notes, ...lacking].forEach(warn);
  const lines = differences(committed.objects, objects);
  print(lines.map(harmless));
  if (lines.length > 0) {
    const remedy = 'run this command without --check, and commit what it prints';
    throw new Failure(`${harmless(fileName(path))} is out of date in ${counted(lines.length, 'place')}: ${remedy}`);
  }
  if (lacking.length > 0) throw new Failure('the bundle lacks kinds that its policies name');
  print([`${harmless(fileName(path))} is up to date`]);
}

async function run(paths: string[], flags: Flags): Promise<void> {
  if (flags.check === '-' && paths.includes('-'))
    throw new UsageError('standard input cannot hold both the policies and the file to check');
  const { policies, cluster } = await readRbacInput(paths, flags);
  // A policy in Audit gets no admission policy, so it must not fail on a cluster that lacks that API.
  const admits = flags.admission && policies.some(({ mode }) => mode === 'Enforce');
  const instanceLabels = await controllerLabels(flags, admits && cluster !== undefined);
  const admission = admits
    ? { ...flags, instanceLabels, apiVersion: flags.apiVersion ?? admissionVersion(cluster) }
    : undefined;
  const bundle = generateBundle(policies, await catalogFrom(cluster, flags), { rbac: flags, admission });
  if (flags.check === undefined) printGenerated(bundle, 'bundle', flags);
  else await check(flags.check, bundle);
}

export function bundleCommand(): Command {
  const bundle = new Command('bundle')
    .description('Print policies with their RBAC and admission, in sync waves that install and remove them safely.')
    .argument('[POLICY...]', POLICY_ARGUMENT)
    .option('--check <file>', 'print only how this file differs from the bundle; exit 1 if it does')
    .addOption(new Option('--no-admission', 'leave out MutatingAdmissionPolicies').conflicts('apiVersion'));
  for (const option of [...rbacCommand().options, ...admissionCommand().options])
    if (option.long !== '--doctor' && !bundle.options.some(({ long }) => long === option.long))
      bundle.addOption(option);
  const example = 'kinship generate bundle velero --offline --no-admission';
  return bundle
    .addHelpText('after', `\nExamples:\n  ${example} > velero.yaml\n  ${example} --check velero.yaml`)
    .action(run);
}
