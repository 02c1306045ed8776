/** One child of a plan, as `-o json` prints it. */
import type { Health } from '../../health/builtin/reader.ts';
import type { PolicyResult } from '../../link/context.ts';
import { keyOf } from '../../model/cached-object.ts';
import type { Reason } from '../../model/reason.ts';
import type { LinkType } from '../../policy/schema/schema.ts';
import { changesOf, parentOf, referenceTo, type MetadataChange, type ObjectReference } from '../../evaluator/changes.ts';
import type { PlannedObject, PlanResult } from './plan.ts';

export interface PlanRow {
  readonly child: ObjectReference;
  readonly parent: ObjectReference | null;
  /** The link and the reason are null if no rule matches. */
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

/** Returns the first result that comes from a policy that the user asked about. */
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
  const others = results
    .filter((other) => result && other !== result)
    .map(({ rule, reason }) => ({ policy: rule.policy, rule: rule.name, reason }));
  // The winning policy's write concerns a superseded policy only if it removes that policy's link.
  const unaffected = result?.reason === 'Superseded' && holder !== result.rule.policy;
  const rolledUpTo = result?.rule.rollUp && result.parent;
  return {
    child: referenceTo(child),
    ...(result
      ? {
          parent: parentOf(result, snapshot.cache),
          link: result.link,
          reason: result.reason,
          message: result.message,
          policy: result.rule.policy,
          rule: result.rule.name,
        }
      : { parent: null, link: null, reason: null, message: UNMATCHED, policy: holder, rule: null }),
    audit: planned.audit,
    changes: unaffected ? [] : changesOf(child, patch),
    others: others.length > 0 ? others : undefined,
    parentHealth: rolledUpTo && objects.get(keyOf(rolledUpTo))?.health?.health,
  };
}
