import type { Matcher } from '../policy/policy.ts';
import { matchClaimRef } from './claim-ref.ts';
import { matchEvent } from './event.ts';
import { matchExpression } from './expression.ts';
import { matchKeys } from './keys.ts';
import { matchName } from './name.ts';
import type { MatchResult, MatchInput } from './outcome.ts';
import { matchOwner } from './owner.ts';
import { matchParentField } from './parent-field.ts';
import { matchTrackingId } from './tracking-id.ts';

export function match(matcher: Matcher, search: MatchInput): MatchResult | undefined {
  switch (matcher.type) {
    case 'label':
    case 'annotation':
      return matchKeys(matcher, search);
    case 'name':
      return matchName(matcher, search);
    case 'claimRef':
      return matchClaimRef(matcher, search);
    case 'parentField':
      return matchParentField(matcher, search);
    case 'event':
      return matchEvent(matcher, search);
    case 'trackingId':
      return matchTrackingId(search);
    case 'owner':
      return matchOwner(search);
    case 'expression':
      return matchExpression(matcher, search);
  }
}

/** Whether the matcher finds only a parent that exists, so that it falls silent when the parent goes. */
export function needsLivingParent({ type }: Matcher): boolean {
  return type === 'name' || type === 'parentField' || type === 'event';
}
