/** An planned as `-o json` gives it. */
import type { Health } from '../health/builtin/reader.ts';
import type { PolicyResult } from '../link/context.ts';
import { keyOf } from '../model/cached-object.ts';
import type { Reason } from '../model/reason.ts';
import type { LinkType } from '../policy/schema/schema.ts';
import { changesOf, parentOf, referenceTo, type MetadataChange, type ObjectReference } from './changes.ts';
import type { PlannedObject, PlanResult } from './plan.ts';

export interface PlanRow {
  readonly child: ObjectReference;
  readonly parent: ObjectReference | null;
  /** Null, as is the reason, if no rule matches. */
  readonly link: LinkType | null;
  readonly reason: Reason | null;
  readonly message: string;
  readonly policy: string | null;
  readonly rule: string | null;
  readonly audit: boolean;
  readonly changes: readonly MetadataChange[];
  /** The other policies that match the child. */
  readonly others?: readonly { readonly policy: string; readonly rule: string; readonly reason: Reason }[];
  readonly parentHealth?: Health;
}

export const UNMATCHED = 'no rule matches it';

/** The first verdict of the policies that were asked about. */
export function resultIn({ decision }: PlannedObject, focus: PlanResult['focus']): PolicyResult | undefined {
  return decision.results.find(({ rule }) => focus.has(rule.policy));
}

export function rowOf(
  planned: PlannedObject,
  result: PolicyResult | undefined,
  { snapshot, objects }: PlanResult,
): PlanRow {
  const { child, results, patch } = planned.decision;
  const holder = child.managed?.policy ?? null;
  const row: PlanRow = {
    child: referenceTo(child),
    parent: null,
    link: null,
    reason: null,
    message: UNMATCHED,
    policy: holder,
    rule: null,
    audit: planned.audit,
    changes: changesOf(child, patch),
  };
  if (!result) return row;
  const { link, reason, message, rule, parent } = result;
  const others = results
    .filter((other) => other !== result)
    .map((other) => ({ policy: other.rule.policy, rule: other.rule.name, reason: other.reason }));
  return {
    ...row,
    parent: parentOf(result, snapshot.cache),
    link,
    reason,
    message,
    policy: rule.policy,
    rule: rule.name,
    // The winner's write concerns this policy only if it takes this policy's link away.
    changes: reason === 'Superseded' && holder !== rule.policy ? [] : row.changes,
    others: others.length > 0 ? others : undefined,
    parentHealth: parent && rule.rollUp && objects.get(keyOf(parent))?.health?.health,
  };
}
