/** Some matchers let the parent name the child. A tenant who can create a parent must not claim others' objects so. */
import type { CachedObject } from '../model/cached-object.ts';
import { isNarrowed } from '../policy/schema/sets.ts';
import { choose } from './membership.ts';
import { pointerTo, type MatchResult, type MatchInput } from './result.ts';

export function reaches(parent: CachedObject, child: CachedObject): boolean {
  return parent.uid !== child.uid && (!parent.namespace || !child.namespace || parent.namespace === child.namespace);
}

/** The one parent among those that claim the child. */
export function chooseClaimant(claimants: readonly CachedObject[], input: MatchInput): MatchResult | undefined {
  const { child, rule } = input;
  const result = choose(
    claimants.filter((parent) => reaches(parent, child)),
    input,
  );
  if (result?.type !== 'found' || child.namespace || isNarrowed(rule.children.spec)) return result;
  const message =
    'a name, parentField or event matcher needs children.selector or children.where for a cluster-scoped child';
  return { type: 'refused', reason: 'CrossNamespace', message, named: pointerTo(result.parent) };
}
