import type { Matcher } from '../policy/policy.ts';
import { matchClaimRef } from './claim-ref.ts';
import { matchEvent } from './event.ts';
import { matchExpression } from './expression.ts';
import { matchKeys } from './keys.ts';
import { matchName } from './name.ts';
import type { MatchResult, MatchInput } from './result.ts';
import { matchOwner } from './owner.ts';
import { matchParentField } from './parent-field.ts';
import { matchTrackingId } from './tracking-id.ts';

export function match(matcher: Matcher, input: MatchInput): MatchResult | undefined {
  switch (matcher.type) {
    case 'label':
    case 'annotation':
      return matchKeys(matcher, input);
    case 'name':
      return matchName(matcher, input);
    case 'claimRef':
      return matchClaimRef(matcher, input);
    case 'parentField':
      return matchParentField(matcher, input);
    case 'event':
      return matchEvent(matcher, input);
    case 'trackingId':
      return matchTrackingId(input);
    case 'owner':
      return matchOwner(input);
    case 'expression':
      return matchExpression(matcher, input);
  }
}

/** Whether the matcher can name only a parent that exists, and so names none once the parent is deleted. */
export function needsLivingParent({ type }: Matcher): boolean {
  return type === 'name' || type === 'parentField' || type === 'event';
}

/** The result of the first matcher that has one. */
export function firstMatch(matchers: readonly Matcher[], input: MatchInput): MatchResult | undefined {
  for (const matcher of matchers) {
    const result = match(matcher, input);
    if (result) return result;
  }
  return undefined;
}
