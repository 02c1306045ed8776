import { Command } from 'commander';
import { ApiError } from '../../kube/errors.ts';
import { PROFILE } from '../../model/kind.ts';
import { collect } from '../../read/cluster.ts';
import { findProfileFaults } from '../../read/files/diagnose.ts';
import { storedProfile } from '../../read/profiles.ts';
import { withLiveCluster } from '../source.ts';
import { adviceOn } from '../../read/files/advice.ts';
import { describePlace } from '../../read/files/place.ts';
import { reviewPolicies, type PolicyProblem } from '../../read/files/policies.ts';
import type { ClusterChoice } from '../../kube/kubeconfig.ts';
import { UsageError } from '../../model/errors.ts';
import { counted, harmless } from '../../model/text.ts';
import { describeProblem, type Problem } from '../../policy/policy.ts';
import { clusterPolicies, NO_POLICY } from '../../read/policies.ts';
import { POLICY_ARGUMENT, withClusterFlags } from '../options.ts';
import { colors, outputFlag, print, printData, type Format } from '../render/output.ts';

interface Flags extends ClusterChoice {
  readonly output: Format;
  readonly strict?: boolean;
}

/** A policy in the cluster has no file and line, so its problems are reported under its name. */
type ReportedProblem =
  | PolicyProblem
  | (Pick<PolicyProblem, 'severity' | 'message'> & ({ readonly policy: string } | { readonly profile: string }));

interface Result {
  readonly policies: readonly unknown[];
  readonly profiles: readonly unknown[];
  readonly findings: readonly ReportedProblem[];
}

async function reviewCluster(choice: ClusterChoice): Promise<Result> {
  const [live, stored] = await withLiveCluster(choice, (cluster) =>
    Promise.all([clusterPolicies(cluster), collect(cluster, { kind: PROFILE }, (object) => object)]),
  );
  const reviews = (stored instanceof ApiError ? [] : stored).map((object) => ({
    name: object.metadata.name,
    ...findProfileFaults(storedProfile(object)),
  }));
  if (live.length + reviews.length === 0) throw new UsageError(NO_POLICY);
  const findings = live.flatMap(({ object, compiled: { policy, problems } }) => {
    const reported = (problem: Problem): ReportedProblem => ({
      policy: object.metadata.name,
      severity: policy ? 'warning' : 'error',
      message: describeProblem(problem),
    });
    return (policy ? adviceOn(policy) : problems).map(reported);
  });
  if (stored instanceof ApiError)
    findings.push({ profile: '*', severity: 'warning', message: `they were not checked: ${stored.message}` });
  for (const { name, faults } of reviews)
    findings.push(
      ...faults.map((fault): ReportedProblem => ({
        profile: name,
        severity: 'error',
        message: describeProblem(fault),
      })),
    );
  return {
    policies: live.filter(({ compiled }) => compiled.policy),
    profiles: reviews.filter(({ profile }) => profile),
    findings,
  };
}

function line(reported: ReportedProblem): string {
  const place =
    'policy' in reported
      ? `policy ${reported.policy}`
      : 'profile' in reported
        ? `profile ${reported.profile}`
        : describePlace(reported);
  const severity = reported.severity === 'error' ? colors.red('error:') : colors.yellow('warning:');
  return `${colors.bold(`${harmless(place)}:`)} ${severity} ${harmless(reported.message)}`;
}

async function validate(paths: string[], flags: Flags): Promise<void> {
  const { policies, profiles, findings }: Result = await (paths.length > 0
    ? reviewPolicies(paths)
    : reviewCluster(flags));
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const warnings = findings.length - errors;
  process.exitCode = errors > 0 ? 2 : Number(flags.strict === true && warnings > 0);
  if (flags.output !== 'text') return printData(findings, flags.output);
  const summary = [
    ...(errors > 0 ? [counted(errors, 'error')] : []),
    ...(policies.length > 0 ? [counted(policies.length, 'valid policy', 'valid policies')] : []),
    ...(profiles.length > 0 ? [counted(profiles.length, 'valid profile')] : []),
    ...(warnings > 0 ? [counted(warnings, 'warning')] : []),
  ];
  print([...findings.map(line), `${summary.join(', ')}.`]);
}

export function validateCommand(): Command {
  return withClusterFlags(new Command('validate'))
    .description(
      'Check policies and profiles, and report every problem with its file, line and column. Files need no cluster.',
    )
    .argument('[policy...]', POLICY_ARGUMENT)
    .option('--strict', 'exit with 1 if there is a warning')
    .addOption(outputFlag())
    .addHelpText('after', '\nExample:\n  kinship validate my-policies/')
    .action(validate);
}
