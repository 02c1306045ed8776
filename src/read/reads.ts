/** Reads that the controller and the commands both make to fill a store. */
import type { WatchSource } from '../cache/store.ts';
import type { Client, Collection } from '../kube/client.ts';
import { hasCode } from '../kube/errors.ts';
import { Failure, messageOf } from '../model/errors.ts';
import { ANCHOR_NAMESPACE } from '../model/keys.ts';
import { NAMESPACE, resourceName, type Kind } from '../model/kind.ts';
import type { Unknown } from '../model/reason.ts';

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
