/** Drafts `Protect` rules for the children that Argo CD would remove and that no rule links to a parent. */
import type { Inventory } from '../../infer/inventory.ts';
import { isShippedParentKind } from '../../link/passing-on.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { isDataKind } from '../../model/data.ts';
import { groupBy } from '../../model/group-by.ts';
import type { SuggestedRule } from './document.ts';
import type { RuleDraft } from './patterns.ts';
import { childrenSpec, tightestNarrowing } from './marks.ts';

const ANCHORS = 'Protect gives them the anchor: Argo CD no longer shows, prunes or deletes them.';
const GUARDS = 'They get the guards and no owner, which would harm objects of this kind.';

export function protectRules(children: readonly CachedObject[], inventory: Inventory): SuggestedRule[] {
  // Objects from different operators share too little for one selector.
  const originOf = (child: CachedObject): string => `${child.kind.id} ${inventory.traceOf(child).authors[0]}`;
  return [...groupBy(children, originOf)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, alike]) => {
      const [{ kind }] = alike;
      const merges = (isDataKind(kind) && kind.group !== '') || kind.id === 'Pod';
      const isGuarded = merges || isDataKind(kind) || isShippedParentKind(kind.id);
      const draft: RuleDraft = {
        children: childrenSpec(kind.id, tightestNarrowing(alike, inventory)),
        link: 'Protect',
        ...(merges && { onGuardTaken: 'Merge' }),
        ...(kind.id === 'Pod' && { recreated: 'Expected' }),
      };
      const remarks = [
        isGuarded ? GUARDS : ANCHORS,
        'The rule asks for all that they share. Widen it if later ones will differ.',
      ];
      return { draft, children: alike, evidence: [], remarks, results: [] };
    });
}
