import { splitKindId } from '../model/kind.ts';
import type { Prediction } from '../argocd/placement.ts';
import { firstReleaseWith } from '../argocd/releases.ts';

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

function onSync({ pruned, inGit, owned, outOfSync, claim }: Prediction): string {
  if (pruned) return `${claim?.application?.prunesAutomatically ? 'The next automatic sync' : 'A sync'} prunes it.`;
  if (!inGit) return `A sync does not prune it${outOfSync ? ', but it keeps the Application OutOfSync' : ''}.`;
  return owned ? 'It is in Git, but having an owner it will not be pruned when it leaves.' : 'It is in Git.';
}

function onDeletion({ deleted, collected }: Prediction): string {
  if (!deleted) return 'It stays when the Application is deleted.';
  return `It is deleted with the Application${collected ? ', by the garbage collector' : ''}.`;
}

/** Whole sentences: where it is drawn, what a sync does, what deleting the Application does, and any assumptions. */
export function describePrediction(prediction: Prediction): string[] {
  const outside = prediction.drawn === 'nowhere' && !prediction.deleted;
  return [
    where(prediction),
    ...(outside
      ? ['It is neither pruned nor deleted with an Application.']
      : [onSync(prediction), onDeletion(prediction)]),
    ...(prediction.assumes.length > 0 ? [`This assumes that ${prediction.assumes.join(', and that ')}.`] : []),
  ];
}
