/**
 * Marks each resource as kept or deleted, with the model that `kinship impact` uses. The page cannot read everything
 * that the model needs, so it asks under the worst and the best guess. Where they disagree, the mark is `unknown`.
 */
import { APPLICATION } from '../../argocd/application.ts';
import { predict } from '../../deletion/predict.ts';
import type { ClusterView } from '../../deletion/cluster-view.ts';
import { labelOfKey, mayGo, type Effect } from '../../deletion/effects.ts';
import { trackedConsequence } from '../../deletion/tracked.ts';
import { keyOf } from '../../model/cached-object.ts';
import type { Known } from './given.ts';
import { guessedCluster, type Guess } from './guessed-cluster.ts';
import type { TreeResource } from './resources.ts';

export const OCCASIONS = ['prune', 'delete'] as const;
export type Occasion = (typeof OCCASIONS)[number];
export type MarkOutcome = 'kept' | 'deleted' | 'unknown';

export interface Mark {
  readonly outcome: MarkOutcome;
  readonly why: string;
}
export type Marks = Readonly<Record<Occasion, Mark>>;

const ACTIONS = { prune: 'Prune', delete: 'Delete' } as const;

function wordsOf({ consequence: { reason, notes = [] } }: Effect): string {
  return [reason, ...notes].join(' ');
}

/** The model has nothing to say about a resource that the occasion does not reach. */
function whyUnreached(resource: TreeResource, occasion: Occasion, cluster: ClusterView): string {
  if (occasion === 'prune' && resource.inGit) return 'It is in Git.';
  if (resource.anchored) return 'The anchor keeps it.';
  if (resource.owners.length > 0) return 'Its owner stays.';
  const entry = cluster.get(resource);
  const prediction = entry && cluster.placements.ifUnowned(entry, ACTIONS[occasion]);
  return prediction
    ? trackedConsequence(entry, prediction, ACTIONS[occasion], cluster.contents.argocd).reason
    : 'It does not have the tracking metadata of this Application.';
}

function whyUnknown({ owners, live }: TreeResource, { cause, consequence }: Effect, certain?: Effect): string {
  if (owners.some(({ key }) => key === undefined))
    return "It has an owner that is not in this Application's tree, and may go with it.";
  if (consequence.outcome === 'Unknown') return consequence.reason;
  if (cause?.cause && !certain) return `It goes if ${labelOfKey(cause.key)} does.`;
  if (live) return "It depends on Git or on Argo CD's settings, which could not be read.";
  const gap = owners.some(({ mayBeInferred }) => mayBeInferred)
    ? 'The tree does not say whether its owner is real, or only inferred by Argo CD.'
    : 'It depends on its annotations, which were not read.';
  return `${gap} Open its Family tab to find out.`;
}

type Outcomes = (resource: TreeResource) => Effect | undefined;

/** Has the model carry the occasion out on the cluster. */
function simulate(cluster: ClusterView, given: Known, occasion: Occasion, isInGit: (key: string) => boolean): Outcomes {
  const { namespace, name } = given.parsed;
  const view = {
    clusters: [cluster],
    applications: cluster.contents.argocd.applications ?? new Map(),
    destination: cluster,
  };
  const target = { cluster: cluster.blank(), object: { kindId: APPLICATION.id, namespace, name } };
  const effects = predict(
    view,
    occasion === 'prune'
      ? { syncs: [{ ...target, isInGit: (key) => isInGit(keyOf(key)) }] }
      : { deletions: [{ ...target, cascade: true }] },
  );
  return ({ kindId, namespace, name }) => effects.of(cluster, { kindId, namespace, name });
}

/** Returns the marks of every resource that is in the cluster, by key. */
export function marksOf(resources: ReadonlyMap<string, TreeResource>, given: Known): Map<string, Marks> {
  const existing = [...resources.values()].filter(({ node }) => node.uid);
  const [worst, best] = [guessedCluster(existing, given, 'worst'), guessedCluster(existing, given, 'best')];
  const isInGit = (key: string, guess: Guess): boolean => {
    const resource = resources.get(key);
    // Where Argo CD has not compared the object with Git, Git may have lost it since it was applied.
    return !resource || (resource.inGit ?? (guess === 'best' && resource.gitOrigin !== 'No'));
  };
  const markerFor = (occasion: Occasion): ((resource: TreeResource) => Mark) => {
    const atWorst = simulate(worst, given, occasion, (key) => isInGit(key, 'worst'));
    const atBest = simulate(best, given, occasion, (key) => isInGit(key, 'best'));
    return (resource) => {
      const [possible, certain] = [atWorst(resource), atBest(resource)];
      if (certain?.consequence.outcome === 'Deleted') return { outcome: 'deleted', why: wordsOf(certain) };
      const why = possible ? wordsOf(possible) : whyUnreached(resource, occasion, worst);
      return mayGo(possible)
        ? { outcome: 'unknown', why: whyUnknown(resource, possible, certain) }
        : { outcome: 'kept', why };
    };
  };
  const [onPrune, onDelete] = [markerFor('prune'), markerFor('delete')];
  return new Map(existing.map((resource) => [resource.key, { prune: onPrune(resource), delete: onDelete(resource) }]));
}
