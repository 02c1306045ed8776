/** Where the parent's side decides, a tenant who can create a parent must not be able to claim others' objects. */
import type { CachedObject } from '../model/cached-object.ts';
import { isNarrowed } from '../policy/schema/sets.ts';
import { choose } from './membership.ts';
import { pointerTo, type MatchResult, type MatchInput } from './outcome.ts';

export function reaches(parent: CachedObject, child: CachedObject): boolean {
  return parent.uid !== child.uid && (!parent.namespace || !child.namespace || parent.namespace === child.namespace);
}

/** The one parent among those that claim the child. */
export function chooseClaimant(claimants: readonly CachedObject[], search: MatchInput): MatchResult | undefined {
  const { child, rule } = search;
  const outcome = choose(
    claimants.filter((parent) => reaches(parent, child)),
    search,
  );
  if (outcome?.type !== 'found' || child.namespace || isNarrowed(rule.children.spec)) return outcome;
  const message =
    'a name, parentField or event matcher needs children.selector or children.where for a cluster-scoped child';
  return { type: 'refused', reason: 'CrossNamespace', message, named: pointerTo(outcome.parent) };
}
