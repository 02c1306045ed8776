/** Chooses among the policies that match one child. */
import { isSafe } from '../argocd/exposure.ts';
import type { CachedObject, DesiredMetadata } from '../model/cached-object.ts';
import type { DecisionContext, PolicyResult } from './context.ts';
import { retainedWhileInDoubt } from './delete-link.ts';
import { meansOf, plusProtection, protection } from './protection.ts';

function isEnforced({ rule }: PolicyResult, context: DecisionContext): boolean {
  return context.policyState(rule.policy)?.mode === 'Enforce';
}

export function superseded(result: PolicyResult, by: string): PolicyResult {
  return result.unknown ? result : { ...result, reason: 'Superseded', message: `policy ${by} comes first` };
}

/**
 * Puts the result that counts first, and marks the others as Superseded. A policy that cannot tell gives way to the
 * next, unless it will know in a moment or the child's present link may be its own.
 */
export function rank(all: readonly PolicyResult[], child: CachedObject, context: DecisionContext): PolicyResult[] {
  const { managed } = child;
  const enforced = all.filter((result) => isEnforced(result, context));
  const contenders = enforced.length > 0 ? enforced : all;
  const mayOwnLink = ({ rule }: PolicyResult): boolean =>
    managed?.parent !== undefined && (managed.policy ?? rule.policy) === rule.policy;
  const first =
    contenders.find((one) => !one.unknown || one.unknown.transient === true || mayOwnLink(one)) ?? contenders[0];
  if (!first) return [];
  const others = all.filter((one) => one !== first).map((one) => superseded(one, first.rule.policy));
  return [retainedWhileInDoubt(first, child, all, context), ...others];
}

/** The first result, if it may be written. A policy that cannot tell does not hold up the withdrawal of another's link. */
export function winnerOf(
  [first]: readonly PolicyResult[],
  { managed }: CachedObject,
  context: DecisionContext,
): PolicyResult | undefined {
  if (!first || !isEnforced(first, context)) return undefined;
  const isAnothersLink = managed?.policy !== undefined && managed.policy !== first.rule.policy;
  return first.unknown && !first.unknown.transient && isAnothersLink ? undefined : first;
}

/** If the winner leaves an exposed child at risk, as a rule about health does, a later policy still protects it. */
export function withProtectionOfOthers(
  { desired }: PolicyResult,
  all: readonly PolicyResult[],
  child: CachedObject,
  context: DecisionContext,
): DesiredMetadata {
  const keepsSafe = (metadata: DesiredMetadata): boolean => isSafe(child, context.instanceLabels, metadata);
  if (all.length < 2 || child.gitOrigin !== 'No' || keepsSafe(desired)) return desired;
  const other = all.find((result) => isEnforced(result, context) && keepsSafe(result.desired));
  return other
    ? plusProtection(desired, protection(child, meansOf(other.rule, other.link, child, context), context))
    : desired;
}
