import { objectOf } from '../model/cached-object.ts';
import { valuesAt } from '../model/object.ts';
import type { MatcherOf } from '../policy/policy.ts';
import { expressionFailure, onlyOne, type MatchResult, type MatchInput } from './result.ts';
import { follow, pointerFrom } from './pointer.ts';

export function matchClaimRef({ path }: MatcherOf<'claimRef'>, input: MatchInput): MatchResult | undefined {
  const { child } = input;
  if (child.unreadable !== undefined)
    return { type: 'unknown', unknown: expressionFailure('claimRef', child, child.unreadable) };
  const results = valuesAt(objectOf(child), path).flatMap((value) => follow(pointerFrom(value), input) ?? []);
  if (results.length <= 1) return results[0];
  const found = results.flatMap((result) => (result.type === 'found' ? [result.parent] : []));
  if (found.length === results.length) return onlyOne(found);
  const message = `${path.join('.')} names ${results.length} parents`;
  return results.find(({ type }) => type === 'unknown') ?? { type: 'refused', reason: 'Ambiguous', message };
}
