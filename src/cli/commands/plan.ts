import { Command, InvalidArgumentError, Option } from 'commander';
import { nameOf } from '../../model/cached-object.ts';
import { listed } from '../../model/text.ts';
import { childrenIn } from '../../commands/plan/plan.ts';
import { reportPlan, wouldChange } from '../../commands/plan/report.ts';
import { resultIn } from '../../commands/plan/rows.ts';
import { failedChecks, PLAN_CHECKS, type PlanCheck } from '../../commands/plan/summary.ts';
import { POLICY_ARGUMENT } from '../options.ts';
import { outputFlag, print, printData, warn } from '../render/output.ts';
import { planLines, summaryData } from '../render/plan.ts';
import { withArgoCdFlags, withSource, withSourceFlags, type SourceFlags } from '../source.ts';
import { commaList } from '../../model/flags.ts';

interface Flags extends SourceFlags {
  readonly exitCode?: boolean;
  readonly failOn?: readonly PlanCheck[];
  readonly summary?: boolean;
}

/** Reads the value of `--fail-on`, which may be given more than once. */
function checkList(text: string, earlier: readonly PlanCheck[] = []): PlanCheck[] {
  const names = commaList(text);
  const checks = PLAN_CHECKS.filter((check) => names.includes(check));
  if (checks.length === 0 || checks.length < new Set(names).size)
    throw new InvalidArgumentError(`Give ${PLAN_CHECKS.join(' or ')}, or both with a comma between them.`);
  return [...new Set([...earlier, ...checks])];
}

async function run(paths: string[], flags: Flags): Promise<void> {
  const { report, scope } = await withSource(paths, { ...flags, predictsNothing: true }, async (reader, scope) => ({
    report: await reportPlan(reader, scope),
    scope,
  }));
  const { plan, items, summary } = report;
  const undecided = items.some(({ planned }) => resultIn(planned, plan.focus)?.unknown);
  const failures = failedChecks(summary, flags.failOn ?? []);
  process.exitCode = Number(undecided || failures.length > 0 || (flags.exitCode === true && items.some(wouldChange)));
  if (flags.output === 'text') print(planLines(report, flags.summary));
  else if (flags.summary) printData(summaryData(summary, items), flags.output);
  else {
    const rows = items.flatMap(({ row }) => row ?? []);
    printData(rows, flags.output);
    const anchored = summary.keptAnchors.map(({ child }) => nameOf(child));
    if (anchored.length > 0) warn(`a rule is switched off, but the anchor stays on ${listed(anchored)}`);
  }
  [...plan.notes, ...scope.notesOn(childrenIn(plan)), ...failures].forEach(warn);
}

export function planCommand(): Command {
  const start = new Command('plan')
    .description('Show every child for which a matcher names a parent, and what would change on it. It writes nothing.')
    .argument('[policy...]', POLICY_ARGUMENT);
  return withArgoCdFlags(
    withSourceFlags(start, 'only the children in this namespace, and those of its parents (default: all)'),
  )
    .addOption(new Option('-A, --all-namespaces', 'the default').conflicts('namespace').hideHelp())
    .option('--exit-code', 'exit with 1 if anything would change')
    .option(
      '--fail-on <checks>',
      `exit with 1 on any of these, separated by commas: ${PLAN_CHECKS.join(', ')}`,
      checkList,
    )
    .option('--summary', 'print a count for each rule instead of each child')
    .addOption(outputFlag())
    .addHelpText(
      'after',
      '\nExamples:\n  kinship plan crossplane\n' +
        '  kubectl get dbs,secrets -A -o yaml --show-managed-fields | kinship plan policy.yaml --from -',
    )
    .action(run);
}
