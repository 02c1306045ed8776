/**
 * Marks each resource as kept or deleted, with the model that `kinship impact` uses. The page cannot read everything
 * that the model needs, so it asks under the worst and the best guess. A mark is `kept` only if it is under both.
 */
import { APPLICATION } from '../../argocd/application.ts';
import type { ClusterView } from '../../deletion/cluster-view.ts';
import { holdsData } from '../../deletion/data.ts';
import { labelOfKey, mayGo, type Effect } from '../../deletion/effects.ts';
import { ALL_RULES, predict } from '../../deletion/predict.ts';
import { trackedConsequence } from '../../deletion/tracked.ts';
import { keyOf } from '../../model/cached-object.ts';
import { revisionOf } from './comparison.ts';
import type { Known } from './given.ts';
import { guessedCluster, type Guess } from './guessed-cluster.ts';
import { appliedManifests, unreadTies } from './page-rules.ts';
import type { TreeResource } from './resources.ts';
import { unlistedConsequence } from './unlisted.ts';

export const OCCASIONS = ['prune', 'delete'] as const;
export type Occasion = (typeof OCCASIONS)[number];
export type MarkOutcome = 'kept' | 'deleted' | 'unknown';

export interface Mark {
  readonly outcome: MarkOutcome;
  readonly why: string;
  /** What would keep it, in the words of `kinship impact`. */
  readonly remedy?: string;
  /** The command that settles an unknown mark. */
  readonly command?: string;
  /** Git cannot bring it back. This is set only if it may go. */
  readonly isData?: boolean;
  /** It goes, or may go, with an object that has left Git and waits to be pruned. */
  readonly isPending?: boolean;
}
export type Marks = Readonly<Record<Occasion, Mark>>;

export interface ResourceMarks {
  readonly own: Marks;
  /** Those of what it can take with it outside the tree. */
  readonly unlisted?: Marks;
}

const ACTIONS = { prune: 'Prune', delete: 'Delete' } as const;

export function commandFor({ parsed: { namespace, name } }: Known, occasion: Occasion): string {
  const flag = occasion === 'prune' ? '--sync-to rendered/' : '--cascade';
  return `kinship impact application/${name} -n ${namespace} ${flag}`;
}

function wordsOf({ consequence: { reason, notes = [] } }: Effect): string {
  return [reason, ...notes].join(' ');
}

/** The model has nothing to say about a resource that the occasion does not reach. */
function whyUnreached(resource: TreeResource, occasion: Occasion, cluster: ClusterView, given: Known): string {
  if (occasion === 'prune' && resource.inGit)
    return `Revision ${revisionOf(given.application)} has it. A newer commit may not.`;
  if (resource.anchored) return 'The anchor keeps it.';
  if (resource.owners.length > 0) return 'Its owner stays.';
  const entry = cluster.get(resource);
  const prediction = entry && cluster.placements.ifUnowned(entry, ACTIONS[occasion]);
  return prediction
    ? trackedConsequence(entry, prediction, ACTIONS[occasion], cluster.contents.argocd).reason
    : 'It does not have the tracking metadata of this Application.';
}

function whyUnknown({ owners, live, isStale }: TreeResource, effect: Effect, atBest?: Effect): string {
  const { cause, consequence } = effect;
  if (owners.some(({ key }) => key === undefined))
    return "It has an owner that is not in this Application's tree, and may go with it.";
  if (consequence.outcome === 'Unknown') return wordsOf(effect);
  if (consequence.by === 'Operator' && cause) return `The operator of ${labelOfKey(cause.key)} may delete it.`;
  if (cause?.cause && !atBest) return `It goes if ${labelOfKey(cause.key)} does.`;
  if (consequence.recreated) return `${consequence.reason} So a sync deletes it if Git still has it.`;
  if (isStale) return 'It has changed since it was read.';
  if (live) return "It depends on Git or on Argo CD's settings, which could not be read.";
  return owners.some(({ mayBeInferred }) => mayBeInferred)
    ? 'It was not read, and the tree does not say whether its owner is real, or only inferred by Argo CD.'
    : 'It depends on its annotations, which were not read.';
}

type Outcomes = (resource: TreeResource) => Effect | undefined;

/** Returns a function that has the model carry an occasion out on the cluster, as the guess completes it. */
function simulator(
  resources: ReadonlyMap<string, TreeResource>,
  given: Known,
  guess: Guess,
): { cluster: ClusterView; run: (occasion: Occasion) => Outcomes } {
  const existing = [...resources.values()].filter(({ node }) => node.uid);
  const cluster = guessedCluster(existing, given, guess);
  const { namespace, name } = given.parsed;
  const applications = cluster.contents.argocd.applications ?? new Map();
  const view = { clusters: [cluster], applications, destination: cluster };
  const target = { cluster: cluster.blank(), object: { kindId: APPLICATION.id, namespace, name } };
  const isInGit = (key: string): boolean => {
    const resource = resources.get(key);
    // Where Argo CD has not compared the object with Git, Git may have lost it since it was applied.
    return !resource || (resource.inGit ?? (guess === 'best' && resource.gitOrigin !== 'No'));
  };
  const rules = [...ALL_RULES, appliedManifests(existing, given, guess), ...(guess === 'worst' ? [unreadTies] : [])];
  const run = (occasion: Occasion): Outcomes => {
    const effects = predict(
      view,
      occasion === 'prune'
        ? { syncs: [{ ...target, isInGit: (key) => isInGit(keyOf(key)) }] }
        : { deletions: [{ ...target, cascade: true }] },
      rules,
    );
    return ({ kindId, namespace, name }) => effects.of(cluster, { kindId, namespace, name });
  };
  return { cluster, run };
}

/** Returns the marks of every resource that is in the cluster, by key. */
export function marksOf(resources: ReadonlyMap<string, TreeResource>, given: Known): Map<string, ResourceMarks> {
  const [worst, best] = [simulator(resources, given, 'worst'), simulator(resources, given, 'best')];
  const isPending = (effect: Effect | undefined): boolean => {
    for (; mayGo(effect); effect = effect.cause) if (resources.get(keyOf(effect.key))?.inGit === false) return true;
    return false;
  };
  const markerFor = (occasion: Occasion): ((resource: TreeResource) => { own: Mark; unlisted?: Mark }) => {
    const [ofWorst, ofBest] = [worst.run(occasion), best.run(occasion)];
    const command = commandFor(given, occasion);
    const ownMark = (resource: TreeResource, atWorst?: Effect, atBest?: Effect): Mark => {
      const effect = [atBest, atWorst].find(mayGo);
      if (!effect) {
        const why = atWorst ? wordsOf(atWorst) : whyUnreached(resource, occasion, worst.cluster, given);
        return { outcome: 'kept', why };
      }
      const common = {
        remedy: effect.consequence.remedy,
        isData: [atBest, atWorst].some((one) => mayGo(one) && holdsData(one)),
        isPending: occasion === 'prune' && isPending(atBest),
      };
      return atBest?.consequence.outcome === 'Deleted'
        ? { ...common, outcome: 'deleted', why: wordsOf(atBest) }
        : { ...common, outcome: 'unknown', why: whyUnknown(resource, effect, atBest), command };
    };
    return (resource) => {
      const [atWorst, atBest] = [ofWorst(resource), ofBest(resource)];
      const own = ownMark(resource, atWorst, atBest);
      const isEdited = occasion === 'prune' && resource.inGit === true && !resource.isSynced;
      const untouched = { outcome: 'Kept', reason: '' } as const;
      const effect = [atWorst, atBest].find(mayGo) ?? {
        cluster: worst.cluster,
        key: resource,
        entry: worst.cluster.get(resource),
        consequence: untouched,
      };
      const beyond = unlistedConsequence(effect, isEdited) ?? (atBest && unlistedConsequence(atBest, false));
      if (!beyond) return { own };
      const { reason: why, remedy = `Keep ${labelOfKey(resource)} as it is.`, data } = beyond;
      const outcome = beyond.outcome === 'Deleted' && own.outcome === 'deleted' ? 'deleted' : 'unknown';
      return { own, unlisted: { outcome, why, remedy, command, isData: true, isPending: data && own.isPending } };
    };
  };
  const [onPrune, onDelete] = [markerFor('prune'), markerFor('delete')];
  const both = (prune: Mark, deletion: Mark): Marks => {
    const proved = (mark: Mark, occasion: Occasion): Mark =>
      given.doubt && mark.outcome === 'kept'
        ? { outcome: 'unknown', why: given.doubt, command: commandFor(given, occasion) }
        : mark;
    return { prune: proved(prune, 'prune'), delete: proved(deletion, 'delete') };
  };
  const marks = new Map<string, ResourceMarks>();
  for (const resource of [...resources.values()].filter(({ node }) => node.uid)) {
    const [prune, deletion] = [onPrune(resource), onDelete(resource)];
    const stays: Mark = { outcome: 'kept', why: `${labelOfKey(resource)} stays.` };
    const unlisted = (prune.unlisted ?? deletion.unlisted) && both(prune.unlisted ?? stays, deletion.unlisted ?? stays);
    marks.set(resource.key, { own: both(prune.own, deletion.own), unlisted });
  }
  return marks;
}
