/** Follows a deletion from the objects that Argo CD removes to those that Kubernetes then removes with them. */
import type { Prediction } from '../../argocd/prediction.ts';
import { groupBy } from '../../model/group-by.ts';
import { CRD, kindId, NAMESPACE } from '../../model/kind.ts';
import { valuesAt } from '../../model/object.ts';
import { keyOfRef } from './given.ts';
import type { Guess } from './predictions.ts';
import type { TreeOwner, TreeResource } from './resources.ts';

export const OCCASIONS = ['prune', 'delete'] as const;
export type Occasion = (typeof OCCASIONS)[number];

/** What removes a resource: Argo CD, or the deletion of its last owner, its Namespace or its CRD. */
export type Loss = { readonly by: 'argocd' } | { readonly by: 'owner' | 'container'; readonly cause: TreeResource };

/** By a child's kind, the kind of the owner that Argo CD infers for it. */
const INFERRED = new Map([
  ['PersistentVolumeClaim', 'StatefulSet.apps'],
  ['Endpoints', 'Service'],
  ['Secret', 'ServiceAccount'],
  ['ClusterServiceVersion.operators.coreos.com', 'OperatorGroup.operators.coreos.com'],
]);
const UNDELETABLE_NAMESPACES = ['default', 'kube-public', 'kube-system'];

/** Whether the garbage collector certainly knows the owner. The tree also shows owners that only Argo CD knows. */
export function isRealOwner({ kindId, live }: TreeResource, { ref }: TreeOwner): boolean {
  if (INFERRED.get(kindId) !== keyOfRef(ref).kindId) return true;
  return live?.metadata.ownerReferences?.some(({ uid }) => uid === ref.uid) === true;
}

function contains(container: TreeResource, resource: TreeResource, guess: Guess): boolean {
  const { name, live } = container;
  if (container.kindId === NAMESPACE.id) return resource.namespace === name && !UNDELETABLE_NAMESPACES.includes(name);
  const group = name.slice(name.indexOf('.') + 1);
  const [kind] = valuesAt(live, ['spec', 'names', 'kind']);
  if (typeof kind === 'string') return resource.kindId === kindId(kind, group);
  return guess === 'worst' && resource.node.group === group;
}

export function lossesOf(
  resources: readonly TreeResource[],
  occasion: Occasion,
  guess: Guess,
  predict: (resource: TreeResource) => Prediction,
): Map<string, Loss> {
  const isRemovedByArgoCd = (resource: TreeResource): boolean =>
    predict(resource)[occasion === 'prune' ? 'pruned' : 'deleted'];
  const losses = new Map<string, Loss>();
  const lost: TreeResource[] = [];
  const lose = (resource: TreeResource, loss: Loss): void => {
    if (losses.has(resource.key)) return;
    losses.set(resource.key, loss);
    lost.push(resource);
  };
  const goesWithOwners = (resource: TreeResource): boolean => {
    if (resource.anchored) return false;
    const real = resource.owners.filter((owner) => isRealOwner(resource, owner));
    const goes = ({ key }: TreeOwner): boolean => (key === undefined ? guess === 'worst' : losses.has(key));
    if (guess === 'best') return real.length > 0 && resource.owners.every(goes);
    if (real.length > 0) return real.every(goes);
    // Once the StatefulSet has gone, Argo CD sees the claim's own tracking metadata. Nothing else deletes the claim.
    const isReadClaim = resource.live !== undefined && resource.kindId === 'PersistentVolumeClaim';
    return !isReadClaim || (occasion === 'delete' && isRemovedByArgoCd(resource));
  };

  for (const resource of resources) {
    if (resource.owners.length === 0 && !resource.anchored && isRemovedByArgoCd(resource))
      lose(resource, { by: 'argocd' });
  }
  const ownerships = resources.flatMap((child) => child.owners.map(({ key }) => ({ key, child })));
  const dependents = groupBy(ownerships, ({ key }) => key);
  // The list grows while it is read.
  for (const cause of lost) {
    for (const { child } of dependents.get(cause.key) ?? []) {
      if (goesWithOwners(child)) lose(child, { by: 'owner', cause });
    }
    if (cause.kindId !== NAMESPACE.id && cause.kindId !== CRD.id) continue;
    for (const inside of resources) if (contains(cause, inside, guess)) lose(inside, { by: 'container', cause });
  }
  return losses;
}
