/** Argo CD leaves alone what an AppProject does not permit, so a manifest that permits more can have that removed. */
import { APP_PROJECT, APPLICATION } from '../../argocd/application.ts';
import type { Application } from '../../argocd/argocd.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { isRecord } from '../../model/object.ts';
import { afterSync } from '../after-sync.ts';
import type { Applied, DeletionRule, Run } from '../run.ts';

function follow({ view, effects, notify }: Run, applied: Applied): void {
  const { cause, cluster: hub, key, live } = applied;
  const specs = afterSync(applied).map(({ spec }) => (isRecord(spec) ? spec : {}));
  for (const [trackingName, { project, permission, prunesAutomatically, namespace, name }] of view.applications) {
    if (project !== key.name || !permission) continue;
    const object = { kindId: APPLICATION.id, namespace, name };
    const own = effects.of(hub, object);
    if (!prunesAutomatically && !own) continue;
    // Where it is not known which of the live fields the sync keeps, the spec that permits most counts.
    const later: Application['permission'] = (entry) =>
      specs.map((spec) => permission(entry, spec)).find(({ refusal }) => !refusal) ?? permission(entry);
    const gains = (entry: CachedObject): boolean => Boolean(permission(entry).refusal) && !later(entry).refusal;
    if (!view.clusters.some(({ byApplication }) => byApplication.get(trackingName)?.some(gains))) continue;
    const changed = effects.add(cause, hub, live ?? key, { outcome: 'Kept', reason: 'It permits more than before.' });
    const reason = 'It prunes automatically what its AppProject now permits.';
    notify.onWiderProject(
      own ?? effects.add(changed, hub, hub.get(object) ?? object, { outcome: 'Kept', reason }),
      later,
    );
  }
}

export const projects: DeletionRule = (run) => {
  const changed: Applied[] = [];
  return {
    onManifest(applied) {
      if (applied.key.kindId === APP_PROJECT.id && applied.live) changed.push(applied);
    },
    // By now each Application that is synced or deleted too has begun, and is followed again under the new project.
    onRest() {
      for (const applied of changed.splice(0)) follow(run, applied);
    },
  };
};
