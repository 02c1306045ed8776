import { Command } from 'commander';
import { adviceOn } from '../../read/files/advice.ts';
import { describePlace } from '../../read/files/place.ts';
import { reviewPolicies, type PolicyProblem } from '../../read/files/policies.ts';
import type { ClusterChoice } from '../../kube/kubeconfig.ts';
import { UsageError } from '../../model/errors.ts';
import { counted, harmless } from '../../model/text.ts';
import { describeProblem, type Problem } from '../../policy/policy.ts';
import { clusterPolicies, NO_POLICY, withClient } from '../../read/policies.ts';
import { POLICY_ARGUMENT, withClusterFlags } from '../options.ts';
import { colors, outputFlag, print, printData, type Format } from '../render/output.ts';

interface Flags extends ClusterChoice {
  readonly output: Format;
  readonly strict?: boolean;
}

/** A policy in the cluster has no file and line, so its problems are reported under its name. */
type ReportedProblem = PolicyProblem | (Pick<PolicyProblem, 'severity' | 'message'> & { readonly policy: string });

interface Result {
  readonly policies: readonly unknown[];
  readonly findings: readonly ReportedProblem[];
}

async function reviewCluster(choice: ClusterChoice): Promise<Result> {
  const live = await withClient(choice, clusterPolicies);
  if (live.length === 0) throw new UsageError(NO_POLICY);
  const findings = live.flatMap(({ object, compiled: { policy, problems } }) => {
    const reported = (problem: Problem): ReportedProblem => ({
      policy: object.metadata.name,
      severity: policy ? 'warning' : 'error',
      message: describeProblem(problem),
    });
    return (policy ? adviceOn(policy) : problems).map(reported);
  });
  return { policies: live.filter(({ compiled }) => compiled.policy), findings };
}

function line(reported: ReportedProblem): string {
  const place = 'policy' in reported ? `policy ${reported.policy}` : describePlace(reported);
  const severity = reported.severity === 'error' ? colors.red('error:') : colors.yellow('warning:');
  return `${colors.bold(`${harmless(place)}:`)} ${severity} ${harmless(reported.message)}`;
}

async function validate(paths: string[], flags: Flags): Promise<void> {
  const { policies, findings }: Result = await (paths.length > 0 ? reviewPolicies(paths) : reviewCluster(flags));
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const warnings = findings.length - errors;
  process.exitCode = errors > 0 ? 2 : Number(flags.strict === true && warnings > 0);
  if (flags.output !== 'text') return printData(findings, flags.output);
  const summary = [
    ...(errors > 0 ? [counted(errors, 'error')] : []),
    ...(policies.length > 0 ? [counted(policies.length, 'valid policy', 'valid policies')] : []),
    ...(warnings > 0 ? [counted(warnings, 'warning')] : []),
  ];
  print([...findings.map(line), `${summary.join(', ')}.`]);
}

export function validateCommand(): Command {
  return withClusterFlags(new Command('validate'))
    .description('Check policies, and report every problem with its file, line and column. Files need no cluster.')
    .argument('[policy...]', POLICY_ARGUMENT)
    .option('--strict', 'exit with 1 if there is a warning')
    .addOption(outputFlag())
    .addHelpText('after', '\nExample:\n  kinship validate my-policies/')
    .action(validate);
}
