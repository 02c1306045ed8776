/** Answers what a deletion, or a sync with pruning, will destroy. */
import { APPLICATION } from '../argocd/application.ts';
import { predictDeletion } from '../argocd/deletion/cascade.ts';
import { addNote, mayGo } from '../argocd/deletion/effects.ts';
import { predictSync } from '../argocd/deletion/sync.ts';
import { wasInGit } from '../argocd/deletion/tracked.ts';
import { readObjects, type SavedObject } from '../input/objects.ts';
import { nameOf } from '../model/cached-object.ts';
import { UsageError } from '../model/errors.ts';
import { kindIdOf } from '../model/kind.ts';
import type { ImpactScene } from './read.ts';
import { impactReport, type ImpactReport } from './report.ts';

export interface ImpactQuestion {
  /** The manifests to sync to. Without them, the object is deleted. */
  readonly manifests?: readonly SavedObject[];
  /** The Application is deleted with its objects even if it has no finalizer. */
  readonly cascade?: boolean;
}

/** Reads the files of `--sync-to`. An empty file is refused, because the command that should have written it failed. */
export async function readManifests(paths: readonly string[]): Promise<{ objects: SavedObject[]; notes: string[] }> {
  const hint = 'give the rendered manifests, or a List with no items if the Application is to have none';
  const read = await readObjects(paths, undefined, hint);
  if (read.objects.some((object) => kindIdOf(object) === 'Kustomization.kustomize.config.k8s.io'))
    throw new UsageError('--sync-to takes rendered manifests, not a Kustomization: give the output of kustomize build');
  return read;
}

export function assessImpact(
  { estate, cluster, entry }: ImpactScene,
  { manifests, cascade }: ImpactQuestion,
): ImpactReport {
  if ((manifests || cascade) && entry.kind.id !== APPLICATION.id)
    throw new UsageError(
      `${manifests ? '--sync-to' : '--cascade'} is for an Application, and ${nameOf(entry)} is not one`,
    );
  if (manifests) return impactReport(predictSync(estate, cluster, entry, manifests), 'Syncing');
  const effects = predictDeletion(estate, cluster, entry, cascade);
  const [named] = effects;
  const claim = cluster.predictor.ifUnowned(entry, 'Delete')?.claim;
  if (mayGo(named) && claim && wasInGit(entry, claim))
    addNote(named, `Application ${claim.name} has it in Git, so a sync creates a new one.`);
  return impactReport(effects, 'Deleting');
}
