import { splitKindId } from '../model/kind.ts';
import { firstReleaseWith } from '../argocd/releases.ts';
import { isByTracking, type Loss, type Prediction } from './predictor.ts';

function where({ drawn, hiddenBy, owner, claim, ignored }: Prediction): string {
  const application = claim ? `Application ${claim.name}` : 'its Application';
  const above = owner ? `${splitKindId(owner.kindId).kind} ${owner.name}` : 'its owner';
  if (drawn === 'top' && ignored)
    return `Argo CD draws it at the top level of ${application}, as a hook that makes no diff and whose health does not count.`;
  if (drawn === 'top') return `Argo CD draws it at the top level of ${application}.`;
  if (drawn === 'under') return `Argo CD draws it under ${above}${claim ? `, in ${application}` : ''}.`;
  const causes = {
    untracked: 'it has no owner, and no Application tracks it',
    anchor: 'the anchor is its only owner',
    owner: `its owner, ${above}, is not drawn either`,
    release: `its owner, ${above}, is cluster-scoped, which needs Argo CD ${firstReleaseWith('drawsUnderClusterScopedOwner')}`,
    exclusion: 'its kind is excluded',
    project: `the AppProject of ${application} does not permit it`,
  };
  return `Argo CD does not draw it: ${causes[hiddenBy ?? 'untracked']}.`;
}

/** Whether it is more than the assumptions, which are listed at the end, that keeps the loss from being certain. */
export function isDoubtful({ effect: { consequence } }: Loss): boolean {
  return consequence.outcome === 'Unknown' && consequence.by !== 'Application' && !consequence.assumes?.length;
}

/** Ends a sentence about a loss that the object's own tracking metadata does not explain. */
function because(loss: Loss): string {
  const { by, reason } = loss.effect.consequence;
  if (isByTracking(loss)) return '.';
  return by === 'Owner' && !isDoubtful(loss) ? ', by the garbage collector.' : `. ${reason}`;
}

function sentenceOnSync({ onSync, inGit, owned, outOfSync, claim }: Prediction): string {
  if (onSync) {
    const isOwn = onSync.application === claim?.name;
    const own = claim?.application?.prunesAutomatically ? 'The next automatic sync' : 'A sync';
    const verb = isByTracking(onSync) ? 'prunes' : isDoubtful(onSync) ? 'may delete' : 'deletes';
    return `${isOwn ? own : `A sync of Application ${onSync.application}`} ${verb} it${because(onSync)}`;
  }
  if (!inGit) return `A sync does not prune it${outOfSync ? ', but it keeps the Application OutOfSync' : ''}.`;
  return owned ? 'It is in Git, but having an owner it will not be pruned when it leaves.' : 'It is in Git.';
}

function sentenceOnDeletion({ onDeletion, claim }: Prediction): string {
  if (!onDeletion) return 'It stays when the Application is deleted.';
  const application =
    onDeletion.application === claim?.name ? 'the Application' : `Application ${onDeletion.application}`;
  return `It ${isDoubtful(onDeletion) ? 'may be' : 'is'} deleted with ${application}${because(onDeletion)}`;
}

/** Whole sentences: where it is drawn, what a sync does, what deleting the Application does, and any assumptions. */
export function describePrediction(prediction: Prediction): string[] {
  const outside = prediction.drawn === 'nowhere' && !prediction.onSync && !prediction.onDeletion;
  return [
    where(prediction),
    ...(outside
      ? ['It is neither pruned nor deleted with an Application.']
      : [sentenceOnSync(prediction), sentenceOnDeletion(prediction)]),
    ...(prediction.assumes.length > 0 ? [`This assumes that ${prediction.assumes.join(', and that ')}.`] : []),
  ];
}
