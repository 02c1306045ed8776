/** Reads that the controller and the commands both make: to fill a store, and to learn which owners are alive. */
import type { WatchSource } from '../cache/store.ts';
import type { CallOptions, Client, Collection } from '../kube/client.ts';
import { hasCode } from '../kube/errors.ts';
import { Failure, messageOf } from '../model/errors.ts';
import { ANCHOR_NAMESPACE } from '../model/keys.ts';
import { kindIdOf, NAMESPACE, resourceName, type Kind } from '../model/kind.ts';
import type { Unknown } from '../model/reason.ts';
import type { CacheReader } from '../cache/reader.ts';
import { isAnchor, type CachedObject } from '../model/cached-object.ts';
import type { OwnerReference } from '../model/object.ts';

export function collectionOf({
  projection: { kind, metadataOnly, fieldSelector },
  namespace,
}: WatchSource): Collection {
  return { kind, namespace, metadataOnly, fieldSelector };
}

export function unknownFrom(error: unknown, kind: Kind): Unknown {
  if (hasCode(error, 403)) return { reason: 'Forbidden', message: error.message };
  return { reason: 'Waiting', message: `cannot read ${resourceName(kind)}: ${messageOf(error)}` };
}

export async function readAnchorUid(client: Client, signal?: AbortSignal): Promise<string> {
  const uid = (await client.get({ kind: NAMESPACE, name: ANCHOR_NAMESPACE }, { metadataOnly: true, signal }))?.metadata
    .uid;
  if (!uid) throw new Failure(`Namespace ${ANCHOR_NAMESPACE} does not exist`);
  return uid;
}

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
