import { objectOf } from '../model/cached-object.ts';
import { isRecord } from '../model/object.ts';
import type { MatcherOf } from '../policy/policy.ts';
import { expressionFailure, type MatchResult, type MatchInput } from './result.ts';
import { follow, pointerFrom } from './pointer.ts';

export function matchExpression({ expression }: MatcherOf<'expression'>, input: MatchInput): MatchResult | undefined {
  let value: unknown;
  try {
    value = expression.evaluate(objectOf(input.child));
    if (typeof (isRecord(value) ? value.name : value) !== 'string')
      throw new Error('it must give a name, or a map with a name');
  } catch (error) {
    return { type: 'unknown', unknown: expressionFailure('the expression', input.child, error) };
  }
  return follow(pointerFrom(value), input);
}
