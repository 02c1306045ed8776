/** Answers what a deletion, or a sync with pruning, will destroy. */
import { basename, dirname } from 'node:path';
import { APPLICATION } from '../../argocd/application.ts';
import { addNote, mayGo } from '../../deletion/effects.ts';
import { predict } from '../../deletion/predict.ts';
import { wasInGit } from '../../deletion/tracked.ts';
import { filesIn } from '../../read/files/files.ts';
import { readObjects, type SavedObject } from '../../read/files/objects.ts';
import { nameOf } from '../../model/cached-object.ts';
import { UsageError } from '../../model/errors.ts';
import type { ObjectInClusters } from '../../read/whole-cluster.ts';
import { impactReport, type ImpactReport } from './report.ts';

export interface ImpactQuestion {
  /** The manifests to sync to. Without them, the object is deleted. */
  readonly manifests?: readonly SavedObject[];
  /** The Application is deleted with its objects even if it has no finalizer. */
  readonly cascade?: boolean;
}

/** Argo CD renders a folder that has one of these files, and the result may lack manifests that lie beside it. */
const RENDERERS = new Map([
  ['kustomization.yaml', 'kustomize build'],
  ['kustomization.yml', 'kustomize build'],
  ['Chart.yaml', 'helm template --include-crds RELEASE'],
]);

/** Reads the files of `--sync-to`. An empty file is refused, because the command that should have written it failed. */
export function readManifests(paths: readonly string[]): Promise<{ objects: SavedObject[]; notes: string[] }> {
  for (const file of filesIn(paths)) {
    const command = RENDERERS.get(basename(file));
    if (command)
      throw new UsageError(
        `${file}: --sync-to takes rendered manifests: give the output of ${command} ${dirname(file)}`,
      );
  }
  const hint = 'give the rendered manifests, or a List with no items if the Application is to have none';
  return readObjects(paths, undefined, hint);
}

export function assessImpact(
  { view, cluster, entry }: ObjectInClusters,
  { manifests, cascade }: ImpactQuestion,
): ImpactReport {
  if ((manifests || cascade) && entry.kind.id !== APPLICATION.id)
    throw new UsageError(
      `${manifests ? '--sync-to' : '--cascade'} is for an Application, and ${nameOf(entry)} is not one`,
    );
  if (manifests) return impactReport(predict(view, { syncs: [{ cluster, object: entry, manifests }] }).all, 'Syncing');
  const effects = predict(view, { deletions: [{ cluster, object: entry, cascade }] }).all;
  const [named] = effects;
  const claim = cluster.placements.claimOf(entry);
  if (mayGo(named) && claim && wasInGit(entry, claim))
    addNote(named, `Application ${claim.name} has it in Git, so a sync creates a new one.`);
  return impactReport(effects, 'Deleting');
}
