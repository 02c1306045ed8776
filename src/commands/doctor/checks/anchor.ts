/** Finds an Application that manages Namespace kube-system, and so shows every anchored object to its users. */
import { APPLICATION } from '../../../argocd/application.ts';
import type { Claim } from '../../../argocd/argocd.ts';
import { drawsUnderClusterScoped, firstReleaseWith } from '../../../argocd/releases.ts';
import { claimsOnAnchor } from '../../../argocd/anchor.ts';
import type { Inventory } from '../../../infer/inventory.ts';
import type { CachedObject } from '../../../model/cached-object.ts';
import { ANCHOR_NAMESPACE } from '../../../model/keys.ts';
import { NAMESPACE } from '../../../model/kind.ts';
import { MOST_CHILDREN, objectName, type Finding } from '../finding.ts';
import type { Subject } from '../subject.ts';

const MESSAGE = `It manages Namespace ${ANCHOR_NAMESPACE}, so anyone with rights on it can read and delete objects that have the anchor.`;
const REMEDY = `Narrow the destinations of its AppProject. Or take the Namespace out of the Application: remove it from Git, and then its tracking label and annotation.`;

/** A policy that is shipped or in Audit counts too, so that the risk is known before the first anchor is written. */
export function hasOrGetsAnchor({ entry, result }: Subject): boolean {
  return entry.managed?.anchor === true || result?.desired.anchor === true;
}

function reachOf(claim: Claim, anchored: readonly CachedObject[], { predictor: { argocd } }: Inventory): Finding[] {
  const { application } = claim;
  const reached = anchored.filter(
    (entry) =>
      drawsUnderClusterScoped(argocd, entry) !== false &&
      !argocd.excludes?.(entry.kind) &&
      !application?.permission?.(entry).refusal,
  );
  if (reached.length === 0) return [];
  const isCertain = reached.some((entry) => drawsUnderClusterScoped(argocd, entry));
  const assumes = [
    ...claim.assumes,
    ...(isCertain ? [] : [`Argo CD is ${firstReleaseWith('drawsUnderClusterScopedOwner')} or later`]),
    ...(application?.permission ? [] : ['its AppProject permits those objects']),
  ];
  const object = application
    ? { kind: APPLICATION, namespace: application.namespace, name: application.name }
    : { kind: NAMESPACE, namespace: '', name: ANCHOR_NAMESPACE };
  return [
    {
      object: objectName(object),
      risk: 'AnchorInApplication',
      message: application ? MESSAGE : MESSAGE.replace('It', 'An Application'),
      family: 'Argo CD',
      application: claim.name,
      children: reached.slice(0, MOST_CHILDREN).map(objectName),
      remedy: REMEDY,
      assumes: assumes.length > 0 ? assumes : undefined,
    },
  ];
}

export function anchorRisks(anchored: readonly CachedObject[], inventory: Inventory): Finding[] {
  const claims = claimsOnAnchor(inventory.predictor, inventory.snapshot.store);
  return claims.flatMap((claim) => reachOf(claim, anchored, inventory));
}
