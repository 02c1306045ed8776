/** Answers what a deletion, or a sync with pruning, will destroy. */
import { APPLICATION } from '../../argocd/application.ts';
import { addNote, mayGo } from '../../deletion/effects.ts';
import { predict } from '../../deletion/predict.ts';
import { wasInGit } from '../../deletion/tracked.ts';
import type { SavedObject } from '../../read/files/objects.ts';
import { nameOf } from '../../model/cached-object.ts';
import { UsageError } from '../../model/errors.ts';
import type { ObjectInClusters } from '../../read/whole-cluster.ts';
import { impactReport, type ImpactReport } from './report.ts';

export interface ImpactQuestion {
  /** The manifests to sync to. Without them, the object is deleted. */
  readonly manifests?: readonly SavedObject[];
  /** The Application is deleted with its objects even if it has no finalizer. */
  readonly cascade?: boolean;
  /** The objects whose deletion is meant, as `--accept` names them. */
  readonly accept?: readonly string[];
}

export function assessImpact(
  { view, cluster, entry }: ObjectInClusters,
  { manifests, cascade, accept }: ImpactQuestion,
): ImpactReport {
  if ((manifests || cascade) && entry.kind.id !== APPLICATION.id)
    throw new UsageError(
      `${manifests ? '--sync-to' : '--cascade'} is for an Application, and ${nameOf(entry)} is not one`,
    );
  if (manifests)
    return impactReport(predict(view, { syncs: [{ cluster, object: entry, manifests }] }).all, 'Syncing', accept);
  const effects = predict(view, { deletions: [{ cluster, object: entry, cascade }] }).all;
  const [named] = effects;
  const claim = cluster.placements.claimOf(entry);
  if (mayGo(named) && claim && wasInGit(entry, claim))
    addNote(named, `Application ${claim.name} has it in Git, so a sync creates a new one.`);
  return impactReport(effects, 'Deleting', accept);
}
