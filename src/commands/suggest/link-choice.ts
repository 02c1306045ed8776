/** Chooses the link for children of one kind, or protection where they have no parent, and says why. */
import { isByTracking } from '../../deletion/predictor.ts';
import { drawsUnderClusterScoped, firstReleaseWith } from '../../argocd/releases.ts';
import { refusesAnnotations } from '../../generate/admission/means.ts';
import type { Evidence } from '../../infer/evidence/evidence.ts';
import type { Inventory } from '../../infer/inventory.ts';
import { isShippedParentKind } from '../../link/passing-on.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { isDataKind } from '../../model/data.ts';
import { groupBy } from '../../model/group-by.ts';
import type { Kind } from '../../model/kind.ts';
import type { RuleSpec } from '../../policy/schema/schema.ts';
import type { SuggestedRule, RuleDraft } from './document.ts';
import { childrenSpec, tightestNarrowing } from './marks.ts';
import { compareText } from '../../model/text.ts';

export interface LinkChoice {
  readonly fields: Pick<RuleSpec, 'link' | 'onGuardTaken' | 'recreated'>;
  /** A sentence for the user. */
  readonly why: string;
}

export function isOwnable({ child, parent }: Evidence): boolean {
  return !parent.namespace || parent.namespace === child.namespace;
}

/** An update that carries the parent's annotations is likely to drop all others. A server-side apply never does. */
function replacesAnnotations(child: CachedObject, { traceOf }: Inventory): boolean {
  return traceOf(child).updated && traceOf(child).copyOf !== undefined;
}

function choice(link: RuleSpec['link'], why: string, more?: Omit<LinkChoice['fields'], 'link'>): LinkChoice {
  return { fields: { link, ...more }, why };
}

export function chooseLink(kind: Kind, evidence: readonly Evidence[], inventory: Inventory): LinkChoice {
  const { predictor } = inventory;
  // Data is restored from YAML into other clusters, where any owner gets it collected. A backup does that by itself,
  // so a custom kind does not get the anchor even as the last resort.
  if (isDataKind(kind))
    return choice(
      'Tracking',
      'Tracking, because data must survive a restore.',
      kind.group ? { onGuardTaken: 'Merge' } : {},
    );
  if (kind.id === 'Pod')
    return choice('Tracking', 'Tracking, because Argo CD cannot draw a Pod that has the anchor.', {
      recreated: 'Expected',
    });
  const ownable = evidence.filter(isOwnable);
  const isDrawn = ({ child, parent }: Evidence): boolean =>
    parent.namespace !== '' || drawsUnderClusterScoped(predictor.argocd, child) !== false;
  const replaces = evidence.some(({ child }) => replacesAnnotations(child, inventory));
  if (ownable.some(isDrawn) || (ownable.length > 0 && refusesAnnotations(kind))) {
    const lasts = replaces ? ' It also outlasts an update in which the operator replaces the annotations.' : '';
    const rest = ownable.length < evidence.length ? ' Those in another namespace get a Tracking link.' : '';
    return choice('Owner', `Owner draws them under the parent, and they are kept when it goes.${lasts}${rest}`);
  }
  if (refusesAnnotations(kind))
    return choice(
      'Protect',
      'Protect, because they cannot have this owner, and Kinship may not annotate roles or bindings.',
    );
  if (replaces && evidence.some(({ child }) => isByTracking(predictor.of(child).onSync))) {
    const why =
      "Protect, because they cannot have this owner, and the operator writes the parent's annotations onto them, which may replace a Tracking link. If it only adds annotations, Tracking would also show them.";
    return choice('Protect', why);
  }
  return ownable.length > 0
    ? choice(
        'Tracking',
        `Tracking, because a cluster-scoped owner needs Argo CD ${firstReleaseWith('drawsUnderClusterScopedOwner')}.`,
      )
    : choice('Tracking', 'Tracking, because an Owner link is not possible here.');
}

const ANCHORS = 'Protect gives them the anchor: Argo CD no longer shows, prunes or deletes them.';
const GUARDS = 'They get the guards and no owner, which would harm objects of this kind.';

/** The rules for the children that Argo CD would remove and that no rule links to a parent. */
export function protectRules(children: readonly CachedObject[], inventory: Inventory): SuggestedRule[] {
  // Objects from different operators share too little for one selector.
  const originOf = (child: CachedObject): string => `${child.kind.id} ${inventory.traceOf(child).authors[0]}`;
  return [...groupBy(children, originOf)]
    .sort(([a], [b]) => compareText(a, b))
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
