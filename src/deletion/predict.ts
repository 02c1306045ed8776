/** What a sync with pruning deletes when the Application's source renders to given manifests. */
import { keyOf, type CachedObject, type ObjectKey } from '../model/cached-object.ts';
import { HOOK } from '../model/keys.ts';
import { kindIdOf, NAMESPACE } from '../model/kind.ts';
import { valuesAt, type KubeObject } from '../model/object.ts';
import { isHook } from '../argocd/exposure.ts';
import { STATEFUL_SET } from '../argocd/inferred-owners.ts';
import { Cascade, type Estate } from './rules/applications.ts';
import type { ClusterView } from './cluster-view.ts';
import { addNote, type Effect, type Effects } from './effects.ts';
import { MANAGED_NAMESPACE, stringAt } from './fields.ts';
import { hasIgnoredHook } from '../argocd/hooks.ts';
import { forcedConsequence, hookConsequence } from './rules/replacement.ts';
import { followScaleDown } from './rules/stateful-sets.ts';
import { followNewReclaimPolicy, followNewSource, type Update } from './rules/nested-applications.ts';

export type RenderedManifest = KubeObject & { readonly apiVersion: string; readonly kind: string };

const NOT_APPLIED = `Its manifest has Kinship's annotation ${HOOK}, as when a linked child is exported into Git. Argo CD never applies such a manifest, and reports no error. Remove that annotation from it, with the tracking-id, the guards and the annotations under kinship.dev/.`;

function isHookManifest({ metadata: { annotations = {} } }: RenderedManifest): boolean {
  return isHook({ annotations });
}

/** Whatever else happens to these objects stays as it is. They need not exist. */
function markNotApplied(effects: Effects, cause: Effect, cluster: ClusterView, keys: readonly ObjectKey[]): void {
  for (const key of keys.map((one) => cluster.scoped(one))) {
    const reason = 'The sync leaves its manifest out.';
    const effect = effects.add(cause, cluster, cluster.get(key) ?? key, { outcome: 'Kept', reason });
    effect.consequence = { ...effect.consequence, notApplied: true };
    addNote(effect, NOT_APPLIED);
  }
}

/** The first effect is that on the Application, which stays unless it prunes itself. */
export function predictSync(
  estate: Estate,
  home: ClusterView,
  entry: CachedObject,
  manifests: readonly RenderedManifest[],
): Effect[] {
  const cascade = new Cascade(estate);
  const { effects } = cascade;
  const effect = effects.add(undefined, home, entry, { outcome: 'Kept', reason: 'It is synced with pruning.' });
  const destinationNamespace = stringAt(entry.fields, ['spec', 'destination', 'namespace']) ?? '';
  const keyOfManifest = (manifest: RenderedManifest): ObjectKey => ({
    kindId: kindIdOf(manifest),
    namespace: manifest.metadata.namespace || destinationNamespace,
    name: manifest.metadata.name,
  });
  // A hook's manifest does not keep an ordinary object of the same name from being pruned.
  const wanted = manifests.filter((manifest) => !isHookManifest(manifest)).map(keyOfManifest);
  // Argo CD adds a manifest for a destination whose metadata the Application manages.
  if (valuesAt(entry.fields, MANAGED_NAMESPACE).length > 0)
    wanted.push({ kindId: NAMESPACE.id, namespace: '', name: destinationNamespace });
  // Argo CD ignores the namespace in the manifest of a cluster-scoped object.
  const keys = new Set(wanted.flatMap((key) => [keyOf(key), keyOf({ ...key, namespace: '' })]));

  const { cluster, application } = cascade.destinationOf(effect) ?? {};
  for (const option of application?.bypassedOptions ?? [])
    addNote(effect, `Its ${option} is not counted on, because its last sync was requested without it.`);
  const updates: Update[] = [];
  for (const manifest of manifests) {
    const live = cluster?.get(keyOfManifest(manifest));
    if (!cluster || !application || !live) continue;
    const { annotations = {} } = manifest.metadata;
    const consequence = isHookManifest(manifest)
      ? hookConsequence(annotations, application)
      : forcedConsequence(live, annotations, application);
    if (consequence) effects.add(effect, cluster, live, consequence);
    updates.push({ cluster, live, manifest });
  }
  for (const update of updates) {
    if (update.live.kind.id === STATEFUL_SET) followScaleDown(effects, effect, update);
    followNewSource(effects, effect, update);
  }
  cascade.operate({ effect, action: 'Prune', wants: (key) => keys.has(keyOf(key)) });
  cascade.spread();
  for (const update of updates) followNewReclaimPolicy(effects, effect, update);
  const all = cascade.finish();
  const ignored = manifests.filter(({ metadata }) => hasIgnoredHook(metadata.annotations));
  markNotApplied(effects, effect, cluster ?? home.blank(), ignored.map(keyOfManifest));
  return all;
}
