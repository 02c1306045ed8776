import type { Claim } from './argocd.ts';
import type { Predictor } from './placement.ts';
import type { Store } from '../cache/store.ts';
import { keyOf } from '../model/cached-object.ts';
import { ANCHOR_NAMESPACE } from '../model/keys.ts';
import { NAMESPACE } from '../model/kind.ts';

const ANCHOR_KEY = keyOf({ kindId: NAMESPACE.id, namespace: '', name: ANCHOR_NAMESPACE });

/** The Applications that manage Namespace kube-system, going by their status and by the Namespace's own metadata. */
export function claimsOnAnchor(predictor: Predictor, store: Store): Claim[] {
  const listing = [...(predictor.argocd.applications ?? [])]
    .filter(([, { inGit }]) => inGit.has(ANCHOR_KEY))
    .map(([name, application]): Claim => ({ name, application, assumes: [] }));
  const namespace = store.get(NAMESPACE.id, '', ANCHOR_NAMESPACE);
  const { drawn, claim } = namespace ? predictor.of(namespace) : {};
  return drawn === 'top' && claim && !listing.some(({ name }) => name === claim.name) ? [...listing, claim] : listing;
}
