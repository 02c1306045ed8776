/** Marks each resource as kept or deleted, and says why. Where the two guesses disagree, the mark is `unknown`. */
import type { Given } from './given.ts';
import { isRealOwner, lossesOf, type Loss, type Occasion } from './losses.ts';
import { predictorFor } from './predictions.ts';
import type { TreeResource } from './resources.ts';

export type Fate = 'kept' | 'deleted' | 'unknown';

export interface Mark {
  readonly fate: Fate;
  readonly why: string;
}
export type Marks = Readonly<Record<Occasion, Mark>>;

function shortName({ node }: TreeResource): string {
  return `${node.kind} ${node.name}`;
}

function whyDeleted(loss: Loss, occasion: Occasion): string {
  if (loss.by === 'argocd')
    return occasion === 'prune' ? 'Argo CD prunes it, because it is not in Git.' : 'Argo CD deletes it.';
  if (loss.by === 'owner') return `The garbage collector deletes it with its owner, ${shortName(loss.cause)}.`;
  return `Kubernetes deletes it with ${shortName(loss.cause)}, whatever protects it.`;
}

function whyKept(resource: TreeResource, occasion: Occasion): string {
  const { anchored, owners, inGit, isHook } = resource;
  if (anchored) return 'The anchor keeps it.';
  if (owners.some((owner) => isRealOwner(resource, owner))) return 'It has an owner that stays.';
  if (owners.length > 0) return 'Nothing deletes it with the owner that Argo CD shows.';
  if (occasion === 'prune' && inGit) return 'It is in Git.';
  if (occasion === 'prune' && isHook) return 'Argo CD does not prune a hook.';
  return `Its annotations, its kind or the Application's sync options keep Argo CD from ${occasion === 'prune' ? 'pruning' : 'deleting'} it.`;
}

/** @param loss What happens under the worst guess. */
function whyUnknown(resource: TreeResource, loss: Loss, causeGoes: boolean): string {
  if (loss.by === 'argocd') {
    return resource.live
      ? "It depends on Git or on Argo CD's settings, which could not be read."
      : 'It depends on its annotations, which Argo CD did not list. Its Family tab can tell.';
  }
  const cause = shortName(loss.cause);
  if (!causeGoes || loss.by === 'container') return `It may go with ${cause}, about which too little is known.`;
  if (resource.owners.some(({ key }) => key === undefined))
    return `${cause} goes, and it has another owner outside this Application.`;
  const advice = resource.live ? '' : ' Its Family tab may tell.';
  return `${cause} goes, and the tree does not say whether Kubernetes, or only Argo CD, counts that as its owner.${advice}`;
}

/** Returns the marks of every resource that is in the cluster, by key. */
export function marksOf(resources: ReadonlyMap<string, TreeResource>, given: Given): Map<string, Marks> {
  const existing = [...resources.values()].filter(({ node }) => node.uid);
  const markerFor = (occasion: Occasion): ((resource: TreeResource) => Mark) => {
    const possible = lossesOf(existing, occasion, 'worst', predictorFor(given, 'worst'));
    const certain = lossesOf(existing, occasion, 'best', predictorFor(given, 'best'));
    return (resource) => {
      const [may, must] = [possible.get(resource.key), certain.get(resource.key)];
      if (must) return { fate: 'deleted', why: whyDeleted(must, occasion) };
      if (!may) return { fate: 'kept', why: whyKept(resource, occasion) };
      return { fate: 'unknown', why: whyUnknown(resource, may, may.by !== 'argocd' && certain.has(may.cause.key)) };
    };
  };
  const [onPrune, onDelete] = [markerFor('prune'), markerFor('delete')];
  return new Map(existing.map((resource) => [resource.key, { prune: onPrune(resource), delete: onDelete(resource) }]));
}
