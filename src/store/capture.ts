/** Cuts an object down to an Entry. Nothing else of it, a Secret's data least of all, outlives this step. */
import { isDeepStrictEqual } from 'node:util';
import type { Entry, Held } from '../model/entry.ts';
import { RECEIPT } from '../model/keys.ts';
import type { Dictionary, KubeObject, OwnerReference } from '../model/object.ts';
import { intern } from './intern.ts';
import { isFromGit } from './origin.ts';
import type { Projection } from './projection.ts';
import { provenanceOf } from './provenance.ts';

const NOTHING: Dictionary = {};
const NO_OWNERS: readonly OwnerReference[] = [];

function othersAnnotations(all: Dictionary | undefined, held: Held | undefined, projection: Projection): Dictionary {
  if (!all) return NOTHING;
  const isOurs = (key: string): boolean =>
    held !== undefined && (key === RECEIPT ? held.hasReceipt : Object.hasOwn(held.annotations, key));
  const kept = Object.entries(all).filter(([key]) => projection.keepsAnnotation(key) && !isOurs(key));
  return kept.length > 0 ? intern(Object.fromEntries(kept)) : NOTHING;
}

export function capture(
  object: KubeObject,
  projection: Projection,
  instanceLabels: readonly string[],
  previous?: Entry,
): Entry {
  const { kind } = projection;
  const { metadata } = object;
  const { name, resourceVersion = '' } = metadata;
  const namespace = kind.namespaced ? (metadata.namespace ?? '') : '';
  const address = { kindId: kind.id, namespace, name };
  const uid = metadata.uid ?? `${kind.id}/${namespace}/${name}`;
  const { held, owners, ownerUnclaimed } = provenanceOf(
    metadata,
    address,
    previous?.uid === uid ? previous.held : undefined,
  );
  return {
    kind,
    namespace,
    name,
    uid,
    resourceVersion,
    generation: metadata.generation,
    deleting: Boolean(metadata.deletionTimestamp),
    fromGit: isFromGit(metadata, address, instanceLabels),
    labels: metadata.labels ? intern(metadata.labels) : NOTHING,
    annotations: othersAnnotations(metadata.annotations, held, projection),
    owners: owners.length > 0 ? intern(owners) : NO_OWNERS,
    ownerUnclaimed,
    held: held && intern(held),
    fields: projection.fieldsOf(object),
  };
}

/** Whether no decision could tell the two apart. */
export function isSame(a: Entry, b: Entry): boolean {
  const identical =
    a.uid === b.uid && a.generation === b.generation && a.deleting === b.deleting && a.fromGit === b.fromGit;
  const parts = ['kind', 'labels', 'annotations', 'owners', 'ownerUnclaimed', 'held', 'fields'] as const;
  return identical && parts.every((part) => a[part] === b[part] || isDeepStrictEqual(a[part], b[part]));
}
