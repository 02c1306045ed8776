import { objectOf } from '../model/cached-object.ts';
import { valuesAt } from '../model/object.ts';
import type { MatcherOf } from '../policy/policy.ts';
import { onlyOne, type MatchResult, type MatchInput } from './outcome.ts';
import { follow, pointerFrom } from './pointer.ts';

export function matchClaimRef({ path }: MatcherOf<'claimRef'>, search: MatchInput): MatchResult | undefined {
  const outcomes = valuesAt(objectOf(search.child), path).flatMap((value) => follow(pointerFrom(value), search) ?? []);
  if (outcomes.length <= 1) return outcomes[0];
  const found = outcomes.flatMap((outcome) => (outcome.type === 'found' ? [outcome.parent] : []));
  if (found.length === outcomes.length) return onlyOne(found);
  const message = `${path.join('.')} names ${outcomes.length} parents`;
  return outcomes.find(({ type }) => type === 'unknown') ?? { type: 'refused', reason: 'Ambiguous', message };
}
