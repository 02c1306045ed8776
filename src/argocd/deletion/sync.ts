/** What a sync with pruning deletes when the Application's source renders to given manifests. */
import { isDeepStrictEqual } from 'node:util';
import { keyOf, type CachedObject, type ObjectKey } from '../../model/cached-object.ts';
import { kindIdOf } from '../../model/kind.ts';
import { valuesAt, type KubeObject } from '../../model/object.ts';
import { APPLICATION } from '../application.ts';
import { isHook } from '../exposure.ts';
import { STATEFUL_SET } from '../inferred-owners.ts';
import { Cascade, type Estate } from './cascade.ts';
import type { ClusterView } from './cluster-view.ts';
import type { Effect } from './effects.ts';
import { DEPLOYED, stringAt } from './fields.ts';
import { forcedConsequence, hookConsequence } from './replacement.ts';
import { followScaleDown } from './scale-down.ts';

export type RenderedManifest = KubeObject & { readonly apiVersion: string; readonly kind: string };

function isHookManifest({ metadata: { annotations = {} } }: RenderedManifest): boolean {
  return isHook({ annotations });
}

function isRedirected(live: CachedObject, manifest: RenderedManifest): boolean {
  return DEPLOYED.some((path) => !isDeepStrictEqual(valuesAt(live.fields, path), valuesAt(manifest, path)));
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
  // Argo CD ignores the namespace in the manifest of a cluster-scoped object.
  const keys = new Set(wanted.flatMap((key) => [keyOf(key), keyOf({ ...key, namespace: '' })]));

  const { cluster, application } = cascade.destinationOf(effect) ?? {};
  for (const manifest of manifests) {
    const live = cluster?.get(keyOfManifest(manifest));
    if (!cluster || !application || !live) continue;
    const { annotations = {} } = manifest.metadata;
    const consequence = isHookManifest(manifest)
      ? hookConsequence(annotations, application)
      : forcedConsequence(live, annotations, application);
    if (consequence) effects.add(effect, cluster, live, consequence);
    if (live.kind.id === STATEFUL_SET) followScaleDown(effects, effect, cluster, live, manifest);
    if (live.kind.id === APPLICATION.id && isRedirected(live, manifest)) {
      const notes = ['Its own next sync may prune more: run impact on it with its new manifests.'];
      effects.add(effect, cluster, live, { outcome: 'Kept', reason: 'Its source or destination changes.', notes });
    }
  }
  cascade.operate({ effect, action: 'Prune', wants: (key) => keys.has(keyOf(key)) });
  return cascade.finish();
}
