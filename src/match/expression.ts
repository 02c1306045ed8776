import { objectOf } from '../model/entry.ts';
import { isRecord } from '../model/object.ts';
import type { MatcherOf } from '../policy/policy.ts';
import { expressionGap, type Outcome, type Search } from './outcome.ts';
import { follow, pointerFrom } from './pointer.ts';

export function matchExpression({ expression }: MatcherOf<'expression'>, search: Search): Outcome | undefined {
  let value: unknown;
  try {
    value = expression.evaluate(objectOf(search.child));
    if (typeof (isRecord(value) ? value.name : value) !== 'string')
      throw new Error('it must give a name, or a map with a name');
  } catch (error) {
    return { type: 'unknown', gap: expressionGap('the expression', search.child, error) };
  }
  return follow(pointerFrom(value), search);
}
