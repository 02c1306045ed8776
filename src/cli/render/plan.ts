import { nameOf } from '../../model/cached-object.ts';
import { REASONS } from '../../model/reason.ts';
import { counted, harmless } from '../../model/text.ts';
import { changesOf, referenceTo } from '../../evaluator/changes.ts';
import type { PlanResult } from '../../commands/plan/plan.ts';
import { wouldChange, type PlanItem, type PlanReport } from '../../commands/plan/report.ts';
import { resultIn, UNMATCHED, type PlanRow } from '../../commands/plan/rows.ts';
import type { PlanSummary } from '../../commands/plan/summary.ts';
import { colored, describeResult, diffLines } from './changes.ts';
import { colors } from './output.ts';

function linesOf(item: PlanItem, { focus }: PlanResult): string[] {
  const { planned, row, health } = item;
  const { child, results } = planned.decision;
  const name = colors.bold(harmless(nameOf(child))) + (planned.audit && wouldChange(item) ? ' (Audit)' : '');
  const result = resultIn(planned, focus) ?? results[0];
  const lines = row ? [`${name}  ${result ? describeResult(result) : UNMATCHED}`, ...diffLines(row.changes)] : [];
  for (const other of results) if (row && other !== result) lines.push(`  ${describeResult(other)}`);
  if (!health?.health && !health?.patch) return lines;
  const healthText = health.health ? `its children make it ${health.health.status}` : 'no rule rolls up its health';
  return [...lines, `${name}  ${healthText}`, ...diffLines(changesOf(child, health.patch))];
}

function totals(items: readonly PlanItem[]): string[] {
  const rows = items.flatMap(({ row }) => row ?? []);
  if (items.length === 0) return ['No rule matches any object.'];
  const count = (reason: PlanRow['reason']): number => rows.filter((row) => row.reason === reason).length;
  const parts = [...REASONS, null]
    .filter((reason) => count(reason) > 0)
    .map((reason) => `${count(reason).toLocaleString('en')} ${reason ? colored(reason) : 'no longer matched'}`);
  const changing = items.filter(wouldChange);
  const audited = changing.filter(({ planned }) => planned.audit).length;
  const condition = audited === changing.length ? '' : `, ${audited.toLocaleString('en')} of them only`;
  const effect = `${counted(changing.length, 'object')} would change${audited > 0 ? `${condition} under Enforce` : ''}.`;
  const children = `${counted(rows.length, 'child', 'children')}${parts.length > 0 ? ': ' : ''}${parts.join(', ')}.`;
  return ['', `${children} ${changing.length > 0 ? effect : 'Nothing would change.'}`];
}

function ruleLines({ rules, withdrawn }: PlanSummary): string[] {
  const lines = rules.map(({ policy, rule, children, linked, off }) => {
    const use = `${counted(children, 'child', 'children')}, ${linked.toLocaleString('en')} Linked`;
    return harmless(`${policy}/${rule}  ${off ? 'switched off by its requires or unless' : use}`);
  });
  return withdrawn.length > 0 ? [...lines, `${counted(withdrawn.length, 'link')} would be withdrawn.`] : lines;
}

function keptAnchorLines({ keptAnchors }: PlanSummary): string[] {
  if (keptAnchors.length === 0) return [];
  return [
    '',
    'These children keep the anchor, an ownerReference to Namespace kube-system, although their rule is switched off:',
    ...keptAnchors.map(({ child, rule }) => harmless(`  ${nameOf(child)} [${rule.policy}/${rule.name}]`)),
  ];
}

export function planLines({ plan, items, summary }: PlanReport, byRule?: boolean): string[] {
  const details = byRule ? ruleLines(summary) : items.flatMap((item) => linesOf(item, plan));
  return [...details, ...keptAnchorLines(summary), ...totals(items)];
}

export function summaryData({ rules, withdrawn, keptAnchors }: PlanSummary, items: readonly PlanItem[]): object {
  const kept = keptAnchors.map(({ child, rule: { policy, name } }) => ({
    child: referenceTo(child),
    policy,
    rule: name,
  }));
  return { rules, changing: items.filter(wouldChange).length, withdrawn: withdrawn.length, keptAnchors: kept };
}
