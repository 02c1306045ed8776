/** Which live objects an Application's manifests stand for. */
import { readApplication } from '../../../argocd/application.ts';
import { isHook } from '../../../argocd/exposure.ts';
import { keyOf, type ObjectKey } from '../../../model/cached-object.ts';
import { kindIdOf } from '../../../model/kind.ts';
import type { KubeObject } from '../../../model/object.ts';
import type { Manifest } from '../../../render/manifests.ts';

export function keyOfManifest(manifest: Manifest): ObjectKey {
  return { kindId: kindIdOf(manifest), namespace: manifest.metadata.namespace ?? '', name: manifest.metadata.name };
}

/** A hook keeps no object from being pruned, and takes none over. */
export function isOrdinary({ metadata: { annotations = {} } }: Manifest): boolean {
  return !isHook({ annotations });
}

/** Each in the namespace where it lands. Of two for one object, Argo CD applies the later. */
export function placed(manifests: readonly Manifest[], application: KubeObject): Manifest[] {
  const { namespace } = readApplication(application).destination;
  const all = manifests.map((one) => ({
    ...one,
    metadata: { ...one.metadata, namespace: one.metadata.namespace || namespace },
  }));
  return [...new Map(all.map((one) => [`${isOrdinary(one)} ${keyOf(keyOfManifest(one))}`, one])).values()];
}
