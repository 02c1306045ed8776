import { objectOf } from '../model/cached-object.ts';
import { isRecord } from '../model/object.ts';
import type { MatcherOf } from '../policy/policy.ts';
import { expressionFailure, type MatchResult, type MatchInput } from './outcome.ts';
import { follow, pointerFrom } from './pointer.ts';

export function matchExpression({ expression }: MatcherOf<'expression'>, search: MatchInput): MatchResult | undefined {
  let value: unknown;
  try {
    value = expression.evaluate(objectOf(search.child));
    if (typeof (isRecord(value) ? value.name : value) !== 'string')
      throw new Error('it must give a name, or a map with a name');
  } catch (error) {
    return { type: 'unknown', unknown: expressionFailure('the expression', search.child, error) };
  }
  return follow(pointerFrom(value), search);
}
