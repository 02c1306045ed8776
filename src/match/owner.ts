import type { Entry } from '../model/entry.ts';
import { kindIdOf } from '../model/kind.ts';
import { isGap } from '../model/reason.ts';
import { ancestry } from './ancestry.ts';
import { choose, hasKind } from './membership.ts';
import type { Outcome, Search } from './outcome.ts';

export function matchOwner(search: Search): Outcome | undefined {
  const { child, parents, view } = search;
  const { kinds, gap } = view.kindsOf(parents);
  if (child.owners.length === 0) return undefined;
  if (gap) return { type: 'unknown', gap };
  if (kinds.length === 0) return undefined;
  for (const edges of ancestry(child, child.owners, view)) {
    if (isGap(edges)) return { type: 'unknown', gap: edges };
    const candidates: Entry[] = [];
    for (const { from, reference } of edges.filter((edge) => hasKind(parents, kindIdOf(edge.reference), view))) {
      const owner = view.owner(from, reference);
      if (isGap(owner)) return { type: 'unknown', gap: owner };
      if (owner && owner.uid !== child.uid) candidates.push(owner);
    }
    const outcome = choose(candidates, search);
    if (outcome) return outcome;
  }
  return undefined;
}
