import { Command, InvalidArgumentError } from 'commander';
import { Baseline, placeOfEntry } from '../../commands/doctor/baseline.ts';
import { guardedRoots } from '../../commands/doctor/checks/guard.ts';
import { diagnose } from '../../commands/doctor/diagnose.ts';
import { RISKS, type Risk } from '../../commands/doctor/finding.ts';
import { installing } from '../../commands/doctor/install.ts';
import { failsRun, type ClusterReport, type ExitPolicy } from '../../commands/doctor/report.ts';
import { loadKubeConfig } from '../../kube/kubeconfig.ts';
import { Failure, UsageError } from '../../model/errors.ts';
import { counted } from '../../model/text.ts';
import { inspect, withInventoryFlags, type InventoryFlags } from '../source.ts';
import { repeatable } from '../options.ts';
import { findingsAsMarkdown } from '../render/doctor-markdown.ts';
import { findingLines } from '../render/doctor.ts';
import { outputFlag, print, printData, printYaml, warn, type Format } from '../render/output.ts';
import { commaList } from '../../model/flags.ts';

interface Flags extends Omit<InventoryFlags, 'context'>, ExitPolicy {
  readonly context?: readonly string[];
  readonly output: Format | 'markdown' | 'values';
  readonly ignore?: readonly Risk[];
  readonly baseline?: readonly string[];
}

function riskList(text: string, earlier: readonly Risk[] = []): Risk[] {
  const risks = commaList(text).map((word) => {
    const risk = RISKS.find((one) => one.toLowerCase() === word.toLowerCase());
    if (!risk) throw new InvalidArgumentError(`"${word}" is not one of ${RISKS.join(', ')}.`);
    return risk;
  });
  return [...earlier, ...risks];
}

/** An empty value, as from an unset variable, must not make a check that never fails. */
function failingRisks(text: string, earlier: readonly Risk[] = []): readonly Risk[] {
  if (commaList(text).length === 0) throw new InvalidArgumentError('It must name a risk, or be any or none.');
  if (/^any$/i.test(text)) return RISKS;
  return /^none$/i.test(text) ? earlier : riskList(text, earlier);
}

function checkFailOn({ failOn = RISKS, ignore }: Flags): void {
  const both = failOn === RISKS ? undefined : failOn.find((risk) => ignore?.includes(risk));
  if (both) throw new UsageError(`--fail-on ${both} could never fail, because --ignore leaves that risk out`);
}

/** Looks every context up before any cluster is read, so that a mistyped one fails at once. */
function contextsOf({ kubeconfig, context = [], argocdContext, from }: Flags): { chosen?: string; name: string }[] {
  if (from && context.length > 1) throw new UsageError('--from takes the place of one cluster: give no --context');
  const nameOf = (chosen?: string): string => loadKubeConfig({ kubeconfig, context: chosen }).getCurrentContext();
  if (argocdContext !== undefined) nameOf(argocdContext);
  if (from) return [{ chosen: context[0], name: context[0] ?? 'saved objects' }];
  return (context.length > 0 ? [...new Set(context)] : [undefined]).map((chosen) => ({ chosen, name: nameOf(chosen) }));
}

async function checkCluster(
  flags: InventoryFlags & Pick<Flags, 'ignore' | 'output'>,
  context: string,
  baseline: Baseline,
  onNote: (note: string) => void,
): Promise<ClusterReport> {
  const { result, notes, skipped } = await inspect(flags, async (read) => ({
    ...read,
    all: await diagnose(read, flags.from ? flags : { ...flags, context }),
  }));
  notes.forEach(onNote);
  const { snapshot, predictor } = result.inventory;
  const { method, labelKeys, applications } = predictor.argocd;
  const isWanted = ({ risk }: { risk: Risk }): boolean => !flags.ignore?.includes(risk);
  const findings = result.all.filter((finding) => !baseline.accept(finding, context)).filter(isWanted);
  return {
    context,
    findings,
    accepted: result.all.filter(isWanted).length - findings.length,
    objects: [...snapshot.store.entries()].length,
    argocd: { method, labelKeys, applications: applications?.size },
    installing: installing(result, result.all),
    guarded: flags.output === 'text' ? guardedRoots(result.inventory) : undefined,
    skipped,
  };
}

/** Reads one cluster at a time, so that a fleet needs no more memory than its largest cluster. */
async function checkClusters(flags: Flags, baseline: Baseline): Promise<ClusterReport[]> {
  const contexts = contextsOf(flags);
  const reports: ClusterReport[] = [];
  for (const { chosen, name } of contexts) {
    const onNote = (note: string): void => warn(contexts.length > 1 ? `context ${name}: ${note}` : note);
    try {
      reports.push(await checkCluster({ ...flags, context: chosen }, name, baseline, onNote));
    } catch (error) {
      if (contexts.length === 1 || !(error instanceof Failure || error instanceof UsageError)) throw error;
      onNote(`it was not checked: ${error.message}`);
      reports.push({ context: name, findings: [], accepted: 0, objects: 0, skipped: [], failure: error.message });
    }
  }
  return reports;
}

/** An entry is known to be out of date only if everything that it could be about was read. */
function warnOfUnusedEntries(baseline: Baseline, reports: readonly ClusterReport[], { namespace, from }: Flags): void {
  if (namespace || from || reports.some(({ skipped, failure }) => skipped.length > 0 || failure)) return;
  const unused = baseline.unused(reports.map(({ context }) => context));
  if (!unused[0]) return;
  const count = counted(unused.length, 'entry', 'entries');
  warn(`no finding matches ${count} of the baseline, the first at ${placeOfEntry(unused[0])}`);
}

function checkOutput({ output, from, context = [] }: Flags): void {
  if (output === 'values' && (from || new Set(context).size > 1))
    throw new UsageError('-o values is for one live cluster: give no --from, and at most one --context');
}

function printValues([report]: readonly ClusterReport[]): void {
  if (!report?.installing)
    throw new Failure(
      "you may not list LinkagePolicies or Kinship's Deployment, and values that left out what is installed would remove it",
    );
  printYaml([report.installing.values], `Values for Kinship's chart, from \`kinship doctor\` on ${report.context}.`);
}

function printReports(reports: readonly ClusterReport[], { output, kubeconfig }: Flags): void {
  if (output === 'values') return printValues(reports);
  if (output === 'text') return print(findingLines(reports, kubeconfig));
  if (output === 'markdown') return print(findingsAsMarkdown(reports));
  const rows = reports.flatMap(({ context, findings }) =>
    reports.length > 1 ? findings.map((finding) => ({ context, ...finding })) : findings,
  );
  printData(rows, output);
}

async function doctor(flags: Flags): Promise<void> {
  checkFailOn(flags);
  checkOutput(flags);
  const baseline = await Baseline.read(flags.baseline ?? []);
  const reports = await checkClusters(flags, baseline);
  warnOfUnusedEntries(baseline, reports, flags);
  if (flags.strict && reports.some(({ skipped }) => skipped.length > 0))
    warn('--strict: not everything could be read, so there may be more findings');
  // The values are the remedy for the findings, so those must not stop a script that goes on to install them.
  const failOn = flags.failOn ?? (flags.output === 'values' ? [] : undefined);
  if (reports.some((report) => failsRun(report, { ...flags, failOn }))) process.exitCode = 1;
  printReports(reports, flags);
}

export function doctorCommand(): Command {
  const command = withInventoryFlags(new Command('doctor'));
  const context = command.options.find((option) => option.name() === 'context');
  if (context) context.argParser(repeatable).description += '; repeat it to check several clusters';
  return command
    .description('Find what Argo CD would prune, delete or hide by mistake. It needs no policy, and writes nothing.')
    .addOption(outputFlag(['text', 'json', 'yaml', 'markdown', 'values']))
    .option('--ignore <risks>', 'leave out these risks, such as Hidden,AnchorOnly', riskList)
    .option(
      '--fail-on <risks>',
      'exit with 1 only on these, such as Prune,Delete, or none (default: all but the advisories)',
      failingRisks,
    )
    .option('--baseline <file>', 'leave out the findings in this saved output of -o yaml or -o json', repeatable)
    .option('--strict', 'exit with 1 if anything could not be read')
    .addHelpText(
      'after',
      '\nExamples:\n  kinship doctor\n  kinship doctor --context prod --argocd-context hub -n shop -o json\n' +
        '  kinship doctor --context eu --context us --fail-on Prune,Delete --baseline accepted.yaml --strict',
    )
    .action(doctor);
}
