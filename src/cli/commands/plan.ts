import { Command, Option } from 'commander';
import type { HealthDecision } from '../../link/decide-health.ts';
import { nameOf } from '../../model/cached-object.ts';
import { UsageError } from '../../model/errors.ts';
import { REASONS } from '../../model/reason.ts';
import { changesOf, colored, describeResult, diffLines, inOrder, referenceTo } from '../changes.ts';
import { withOrigin, withOriginFlags, type OriginFlags } from '../origin.ts';
import { colors, outputFlag, print, printData, warn, type Format } from '../render/output.ts';
import { counted, harmless, listed } from '../../model/text.ts';
import { rowOf, UNMATCHED, resultIn, type Row } from '../plan-rows.ts';
import {
  checkList,
  CHECKS,
  failedChecks,
  keptAnchorLines,
  ruleLines,
  summarize,
  type Check,
  type Summary,
} from '../plan-summary.ts';
import { POLICY_ARGUMENT } from '../policy-source.ts';
import { planChanges, type PlannedObject, type PlanResult } from '../survey.ts';

interface Flags extends OriginFlags {
  readonly output: Format;
  readonly exitCode?: boolean;
  readonly failOn?: readonly Check[];
  readonly summary?: boolean;
}

/** What the policies that were asked about make of one object: as a child, as a parent, or both. */
interface Item {
  readonly outcome: PlannedObject;
  readonly row?: Row;
  readonly health?: HealthDecision;
}

function concerns(namespace: string, { decision: { child, results } }: PlannedObject): boolean {
  const parents = [child.managed?.parent, ...results.map(({ parent, named }) => parent ?? named)];
  return [child, ...parents].some((object) => object?.namespace === namespace);
}

function itemFor(outcome: PlannedObject, all: PlanResult): Item[] {
  const { child, patch, results } = outcome.decision;
  const result = resultIn(outcome, all.focus);
  const holder = child.managed?.policy;
  const withdrawn = patch && (holder === undefined ? results.length === 0 : all.focus.has(holder));
  const row = result || withdrawn ? rowOf(outcome, result ?? results[0], all) : undefined;
  const { policies = [], holders = [] } = outcome.health ?? {};
  const health = [...policies, ...holders].some((name) => all.focus.has(name)) ? outcome.health : undefined;
  return row || health?.health || health?.patch ? [{ outcome, row, health }] : [];
}

function changes({ row, health }: Item): boolean {
  return Boolean(row?.changes.length) || health?.patch !== undefined;
}

function linesOf(item: Item, { focus }: PlanResult): string[] {
  const { outcome, row, health } = item;
  const { child, results } = outcome.decision;
  const name = colors.bold(harmless(nameOf(child))) + (outcome.audit && changes(item) ? ' (Audit)' : '');
  const result = resultIn(outcome, focus) ?? results[0];
  const lines = row ? [`${name}  ${result ? describeResult(result) : UNMATCHED}`, ...diffLines(row.changes)] : [];
  for (const other of results) if (row && other !== result) lines.push(`  ${describeResult(other)}`);
  if (!health?.health && !health?.patch) return lines;
  const news = health.health ? `its children make it ${health.health.status}` : 'no rule rolls up its health';
  return [...lines, `${name}  ${news}`, ...diffLines(changesOf(child, health.patch))];
}

function totals(items: readonly Item[]): string[] {
  const rows = items.flatMap(({ row }) => row ?? []);
  if (items.length === 0) return ['No rule matches any object.'];
  const count = (reason: Row['reason']): number => rows.filter((row) => row.reason === reason).length;
  const parts = [...REASONS, null]
    .filter((reason) => count(reason) > 0)
    .map((reason) => `${count(reason).toLocaleString('en')} ${reason ? colored(reason) : 'no longer matched'}`);
  const changing = items.filter(changes);
  const audited = changing.filter(({ outcome }) => outcome.audit).length;
  const condition = audited === changing.length ? '' : `, ${audited.toLocaleString('en')} of them only`;
  const effect = `${counted(changing.length, 'object')} would change${audited > 0 ? `${condition} under Enforce` : ''}.`;
  const children = `${counted(rows.length, 'child', 'children')}${parts.length > 0 ? ': ' : ''}${parts.join(', ')}.`;
  return ['', `${children} ${changing.length > 0 ? effect : 'Nothing would change.'}`];
}

function summaryData({ rules, withdrawn, keptAnchors }: Summary, items: readonly Item[]): object {
  return {
    rules,
    changing: items.filter(changes).length,
    withdrawn: withdrawn.length,
    keptAnchors: keptAnchors.map(({ child, rule }) => ({
      child: referenceTo(child),
      policy: rule.policy,
      rule: rule.name,
    })),
  };
}

async function plan(paths: string[], flags: Flags): Promise<void> {
  const { namespace, instanceLabels, output } = flags;
  const all = await withOrigin(paths, flags, (origin) => {
    if (origin.given.length + origin.live.length > 0) return planChanges(origin, { instanceLabels, namespace });
    throw new UsageError(origin.noPolicy);
  });
  const outcomes = [...all.outcomes.values()].filter((outcome) => !namespace || concerns(namespace, outcome));
  const items = outcomes
    .flatMap((outcome) => itemFor(outcome, all))
    .sort((a, b) => inOrder(a.outcome.decision.child, b.outcome.decision.child));
  const undecided = items.some(({ outcome }) => resultIn(outcome, all.focus)?.unknown);
  const summary = summarize(outcomes, all);
  const failures = failedChecks(summary, flags.failOn ?? []);
  process.exitCode = Number(undecided || failures.length > 0 || (flags.exitCode === true && items.some(changes)));
  if (output === 'text') {
    const details = flags.summary ? ruleLines(summary) : items.flatMap((item) => linesOf(item, all));
    print([...details, ...keptAnchorLines(summary), ...totals(items)]);
  } else if (flags.summary) {
    printData(summaryData(summary, items), output);
  } else {
    printData(
      items.flatMap(({ row }) => row ?? []),
      output,
    );
    const anchored = summary.keptAnchors.map(({ child }) => nameOf(child));
    if (anchored.length > 0) warn(`a rule is switched off, but the anchor stays on ${listed(anchored)}`);
  }
  [...all.notes, ...failures].forEach(warn);
}

export function command(): Command {
  const start = new Command('plan')
    .description('Show every child for which a matcher names a parent, and what would change on it. It writes nothing.')
    .argument('[policy...]', POLICY_ARGUMENT);
  return withOriginFlags(start, 'only the children in this namespace, and those of its parents (default: all)')
    .addOption(new Option('-A, --all-namespaces', 'the default').conflicts('namespace').hideHelp())
    .option('--exit-code', 'exit with 1 if anything would change')
    .option('--fail-on <checks>', `exit with 1 on any of these, separated by commas: ${CHECKS.join(', ')}`, checkList)
    .option('--summary', 'print a count for each rule instead of each child')
    .addOption(outputFlag())
    .addHelpText(
      'after',
      '\nExamples:\n  kinship plan policies/crossplane.yaml\n' +
        '  kubectl get dbs,secrets -A -o yaml --show-managed-fields | kinship plan policy.yaml --from -',
    )
    .action(plan);
}
