import type { CachedObject } from '../model/cached-object.ts';
import { kindIdOf } from '../model/kind.ts';
import { isUnknown } from '../model/reason.ts';
import { ancestry } from './ancestry.ts';
import { choose, hasKind } from './membership.ts';
import type { MatchResult, MatchInput } from './result.ts';

export function matchOwner(input: MatchInput): MatchResult | undefined {
  const { child, parents, view } = input;
  const { kinds, unknown } = view.kindsOf(parents);
  if (child.owners.length === 0) return undefined;
  if (unknown) return { type: 'unknown', unknown };
  if (kinds.length === 0) return undefined;
  for (const edges of ancestry(child, child.owners, view)) {
    if (isUnknown(edges)) return { type: 'unknown', unknown: edges };
    const candidates: CachedObject[] = [];
    for (const { from, reference } of edges.filter((edge) => hasKind(parents, kindIdOf(edge.reference), view))) {
      const owner = view.owner(from, reference);
      if (isUnknown(owner)) return { type: 'unknown', unknown: owner };
      if (owner && owner.uid !== child.uid) candidates.push(owner);
    }
    const result = choose(candidates, input);
    if (result) return result;
  }
  return undefined;
}
