/** Tells the last check which ownerReferences point at living objects. */
import type { CallOptions, Client } from '../kube/client.ts';
import { hasCode } from '../kube/errors.ts';
import { isAnchor, type CachedObject } from '../model/cached-object.ts';
import { kindIdOf } from '../model/kind.ts';
import type { OwnerReference } from '../model/object.ts';
import type { CacheReader } from '../cache/reader.ts';

export function isLivingInCache(
  reference: OwnerReference,
  child: CachedObject,
  { store, anchorUid }: CacheReader,
): boolean {
  if (isAnchor(reference)) return reference.uid === anchorUid;
  const owner = store.get(kindIdOf(reference), child.namespace, reference.name);
  return owner?.uid === reference.uid && !owner.deleting;
}

/** Asks the API server about owners that the cache does not have. The answer is `unknown` if it may not be asked. */
export async function findLivingOwner(
  references: readonly OwnerReference[],
  child: CachedObject,
  client: Client,
  { catalog }: CacheReader,
  options?: CallOptions,
): Promise<{ readonly owner: OwnerReference; readonly state: 'living' | 'unknown' } | undefined> {
  let unreadable: OwnerReference | undefined;
  for (const owner of references) {
    const kind = catalog.find(kindIdOf(owner));
    if (!kind) continue;
    // The garbage collector never acts on the namespaced owner of a cluster-scoped object.
    if (kind.namespaced && !child.namespace) return { owner, state: 'living' };
    try {
      const target = { kind, namespace: child.namespace, name: owner.name };
      const { metadata } = (await client.get(target, { ...options, metadataOnly: true })) ?? {};
      if (metadata?.uid === owner.uid && !metadata.deletionTimestamp) return { owner, state: 'living' };
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
      unreadable = owner;
    }
  }
  return unreadable && { owner: unreadable, state: 'unknown' };
}
