/** What `kinship plan` reports: the part of a plan that concerns the given policies and namespace. */
import type { HealthDecision } from '../../link/decide-health.ts';
import { UsageError } from '../../model/errors.ts';
import type { Reader } from '../../read/reader.ts';
import { inOrder } from '../../evaluator/changes.ts';
import { planChanges, type PlannedObject, type PlanResult, type PlanScope } from './plan.ts';
import { resultIn, rowOf, type PlanRow } from './rows.ts';
import { summarize, type PlanSummary } from './summary.ts';
import { checkNamespace } from '../../read/find-object.ts';

/** What the requested policies decide for one object: as a child (`row`), as a parent (`health`), or both. */
export interface PlanItem {
  readonly planned: PlannedObject;
  readonly row?: PlanRow;
  readonly health?: HealthDecision;
}

function concerns(namespace: string, { decision: { child, results } }: PlannedObject): boolean {
  const parents = [child.managed?.parent, ...results.map(({ parent, named }) => parent ?? named)];
  return [child, ...parents].some((object) => object?.namespace === namespace);
}

function itemFor(planned: PlannedObject, all: PlanResult): PlanItem[] {
  const { child, patch, results } = planned.decision;
  const result = resultIn(planned, all.focus);
  const holder = child.managed?.policy;
  const withdrawn = patch && (holder === undefined ? results.length === 0 : all.focus.has(holder));
  const row = result || withdrawn ? rowOf(planned, result ?? results[0], all) : undefined;
  const { policies = [], holders = [] } = planned.health ?? {};
  const health = [...policies, ...holders].some((name) => all.focus.has(name)) ? planned.health : undefined;
  return row || health?.health || health?.patch ? [{ planned, row, health }] : [];
}

export function wouldChange({ row, health }: PlanItem): boolean {
  return Boolean(row?.changes.length) || health?.patch !== undefined;
}

export interface PlanReport {
  readonly plan: PlanResult;
  readonly items: readonly PlanItem[];
  readonly summary: PlanSummary;
}

export async function reportPlan(reader: Reader, { instanceLabels, namespace }: PlanScope): Promise<PlanReport> {
  if (reader.given.length + reader.live.length === 0) throw new UsageError(reader.noPolicy);
  await checkNamespace(reader.cluster, namespace);
  const plan = await planChanges(reader, { instanceLabels, namespace });
  const objects = [...plan.objects.values()].filter((planned) => !namespace || concerns(namespace, planned));
  const items = objects
    .flatMap((planned) => itemFor(planned, plan))
    .sort((a, b) => inOrder(a.planned.decision.child, b.planned.decision.child));
  return { plan, items, summary: summarize(objects, plan) };
}
