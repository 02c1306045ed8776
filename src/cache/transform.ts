/** Reduces an object to a CachedObject. Everything else, including a Secret's data, is dropped in this step. */
import { isDeepStrictEqual } from 'node:util';
import { gitOriginOf } from '../argocd/git-origin.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { messageOf } from '../model/errors.ts';
import { LINK_RECORD, TRACKING_ID } from '../model/keys.ts';
import type { Dictionary, KubeObject, ObjectMeta, OwnerReference } from '../model/object.ts';
import { withoutWhatGitDeclares } from './declared.ts';
import { intern } from './intern.ts';
import type { Projection } from './projection.ts';
import { provenanceOf, type Provenance } from './provenance.ts';

const NOTHING: Dictionary = {};
const NO_OWNERS: readonly OwnerReference[] = [];

/** Equal strings are separate copies in memory, and the indexes still hold the earlier one as their key. */
function reusing(earlier: string | undefined, text: string): string {
  return earlier === text ? earlier : text;
}

function othersAnnotations(
  all: Dictionary | undefined,
  { managed, originals }: Provenance,
  projection: Projection,
): Dictionary {
  if (!all) return NOTHING;
  const isOurs = (key: string): boolean =>
    managed !== undefined && (key === LINK_RECORD ? managed.hasLinkRecord : Object.hasOwn(managed.annotations, key));
  const kept = Object.entries(all).filter(([key]) => projection.keepsAnnotation(key) && !isOurs(key));
  for (const [key, original] of originals ? Object.entries(originals) : []) if (isOurs(key)) kept.push([key, original]);
  return kept.length > 0 ? intern(Object.fromEntries(kept)) : NOTHING;
}

/** Never throws. If part of the object cannot be read, the rest is kept and `unreadable` gives the cause. */
export function transform(
  object: KubeObject,
  projection: Projection,
  instanceLabels: readonly string[],
  previous?: CachedObject,
): CachedObject {
  const { metadata } = object;
  const read = (part: ObjectMeta, fields?: CachedObject['fields']): CachedObject =>
    cachedObjectOf(part, fields, projection, instanceLabels, previous);
  try {
    return read(metadata, projection.fieldsOf(object));
  } catch (error) {
    const unreadable = messageOf(error);
    try {
      return { ...read(metadata), unreadable };
    } catch {
      // Kinship neither adds to nor takes from an object of unsure origin, on which it sees nothing of its own.
      const { name, namespace, uid, resourceVersion } = metadata;
      return { ...read({ name, namespace, uid, resourceVersion }), gitOrigin: 'Unsure', unreadable };
    }
  }
}

function cachedObjectOf(
  metadata: ObjectMeta,
  fields: CachedObject['fields'],
  projection: Projection,
  instanceLabels: readonly string[],
  previous?: CachedObject,
): CachedObject {
  const { kind } = projection;
  const { name, resourceVersion = '' } = metadata;
  const namespace = kind.namespaced ? (metadata.namespace ?? '') : '';
  const objectKey = { kindId: kind.id, namespace, name };
  const uid = metadata.uid ?? `${kind.id}/${namespace}/${name}`;
  const written = provenanceOf(metadata, objectKey, previous?.uid === uid ? previous.managed : undefined);
  const gitOrigin = gitOriginOf(
    metadata,
    objectKey,
    instanceLabels,
    written.managed?.annotations[TRACKING_ID] !== undefined,
  );
  const provenance = gitOrigin === 'Yes' ? withoutWhatGitDeclares(written, metadata, objectKey) : written;
  const { managed, owners, ownerUnclaimed } = provenance;
  return {
    kind,
    namespace: reusing(previous?.namespace, namespace),
    name: reusing(previous?.name, name),
    uid: reusing(previous?.uid, uid),
    resourceVersion,
    generation: metadata.generation,
    deleting: Boolean(metadata.deletionTimestamp),
    gitOrigin,
    labels: metadata.labels ? intern(metadata.labels) : NOTHING,
    annotations: othersAnnotations(metadata.annotations, provenance, projection),
    owners: owners.length > 0 ? intern(owners) : NO_OWNERS,
    ownerUnclaimed,
    managed: managed && intern(managed),
    fields,
  };
}

/** Whether two versions of an object are the same in everything that a decision reads. */
export function isSame(a: CachedObject, b: CachedObject): boolean {
  const identical =
    a.uid === b.uid && a.generation === b.generation && a.deleting === b.deleting && a.gitOrigin === b.gitOrigin;
  const parts = [
    'kind',
    'labels',
    'annotations',
    'owners',
    'ownerUnclaimed',
    'managed',
    'fields',
    'unreadable',
  ] as const;
  return identical && parts.every((part) => a[part] === b[part] || isDeepStrictEqual(a[part], b[part]));
}
