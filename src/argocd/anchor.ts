import type { Claim } from './argocd.ts';
import type { Placements } from './placement.ts';
import type { ObjectLookup } from './inferred-owners.ts';
import { keyOf } from '../model/cached-object.ts';
import { ANCHOR_NAMESPACE } from '../model/keys.ts';
import { NAMESPACE } from '../model/kind.ts';

const ANCHOR_KEY = keyOf({ kindId: NAMESPACE.id, namespace: '', name: ANCHOR_NAMESPACE });

/** The Applications that manage Namespace kube-system, going by their status and by the Namespace's own metadata. */
export function claimsOnAnchor(placements: Pick<Placements, 'argocd' | 'of'>, store: ObjectLookup): Claim[] {
  const listing = [...(placements.argocd.applications ?? [])]
    .filter(([, { inGit }]) => inGit.has(ANCHOR_KEY))
    .map(([name, application]): Claim => ({ name, application, assumes: [] }));
  const namespace = store.get(NAMESPACE.id, '', ANCHOR_NAMESPACE);
  const { drawn, claim } = namespace ? placements.of(namespace) : {};
  return drawn === 'top' && claim && !listing.some(({ name }) => name === claim.name) ? [...listing, claim] : listing;
}
