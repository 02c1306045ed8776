/**
 * Answers "did Argo CD apply this object from Git?" from the object alone. Operators and people copy every sign of
 * Argo CD, so the signs are weighed, and the answer can be Unsure.
 */
import type { ObjectKey, GitOrigin } from '../model/cached-object.ts';
import { ARGOCD_MANAGERS, LAST_APPLIED, LINK_RECORD, TRACKING_ID } from '../model/keys.ts';
import { kindIdOf } from '../model/kind.ts';
import {
  annotationField,
  isRecord,
  labelField,
  manages,
  own,
  parseJson,
  type ManagedFieldsEntry,
  type MetadataField,
  type ObjectMeta,
} from '../model/object.ts';
import { parseTrackingId, trackingIdNames } from '../model/tracking-id.ts';
import { APPLICATION } from './application.ts';

/** The manifest in an object's `last-applied-configuration`. */
export interface AppliedManifest {
  /** The object that the manifest describes. It is another one if an operator copied the annotation. */
  readonly address: ObjectKey;
  readonly isOfThisObject: boolean;
  readonly metadata: ObjectMeta;
}

export function appliedManifestOf({ annotations }: ObjectMeta, object: ObjectKey): AppliedManifest | undefined {
  const text = annotations?.[LAST_APPLIED];
  if (!text) return undefined;
  const manifest = parseJson(text);
  if (!isRecord(manifest) || !isRecord(manifest.metadata)) return undefined;
  const { apiVersion, kind } = manifest;
  const { name, namespace } = manifest.metadata;
  if (typeof apiVersion !== 'string' || typeof kind !== 'string' || typeof name !== 'string') return undefined;
  const address = {
    kindId: kindIdOf({ apiVersion, kind }),
    namespace: typeof namespace === 'string' && namespace ? namespace : object.namespace,
    name,
  };
  const sameNamespace = !object.namespace || address.namespace === object.namespace;
  const isOfThisObject = address.kindId === object.kindId && name === object.name && sameNamespace;
  return { address, isOfThisObject, metadata: manifest.metadata as unknown as ObjectMeta };
}

/**
 * The API server stamps a new object's managedFields a moment before its creationTimestamp, so the entry of the writer
 * that created it can fall into the second before.
 */
const STAMP_LAG_MS = 1000;

/** An entry that is older than the object was copied from another object. */
function argoCdEntries({ managedFields = [], creationTimestamp = '' }: ObjectMeta, lagMs = 0): ManagedFieldsEntry[] {
  const isCopy = (time = ''): boolean => Date.parse(time) + lagMs < Date.parse(creationTimestamp);
  return managedFields.filter(({ manager = '', time }) => ARGOCD_MANAGERS.includes(manager) && !isCopy(time));
}

export function isManagedByArgoCd(metadata: ObjectMeta, field: MetadataField): boolean {
  return argoCdEntries(metadata, STAMP_LAG_MS).some((entry) => manages(entry, field));
}

/**
 * The first sign that fits decides, and the admission policies follow the same order. On Yes, Kinship withdraws its link,
 * but leaves any value that the manifest declares too. On Unsure, it adds nothing and takes no protection away.
 *
 * @param trackingIdIsKinships Kinship lent the object its tracking-id, so the id proves nothing.
 */
export function gitOriginOf(
  metadata: ObjectMeta,
  address: ObjectKey,
  instanceLabels: readonly string[],
  trackingIdIsKinships: boolean,
): GitOrigin {
  const trackingId = metadata.annotations?.[TRACKING_ID];
  // A sync with Replace=true removes the link record, and writes the id that is already there.
  const wasReplaced = (): boolean =>
    metadata.annotations?.[LINK_RECORD] === undefined && argoCdEntries(metadata).length > 0;
  if (trackingIdNames(trackingId, address) && (!trackingIdIsKinships || wasReplaced())) return 'Yes';
  if (trackingId !== undefined && !trackingIdIsKinships && parseTrackingId(trackingId)) return 'No';

  const signs = [annotationField(LAST_APPLIED), ...instanceLabels.map(labelField)];
  if (argoCdEntries(metadata, STAMP_LAG_MS).some((entry) => signs.some((field) => manages(entry, field)))) return 'Yes';

  const entries = argoCdEntries(metadata);
  // If no remaining sign can fit, that spares parsing a manifest that may be large.
  const mentionsLabel = instanceLabels.some((key) => metadata.annotations?.[LAST_APPLIED]?.includes(key));
  if (entries.length === 0 && !mentionsLabel) return 'No';

  const applied = appliedManifestOf(metadata, address);
  if (applied && !applied.isOfThisObject) return 'No';
  const appliedWithLabel = instanceLabels.some((key) => own(applied?.metadata.labels, key) !== undefined);
  // Argo CD writes to every Application, whoever created it.
  return appliedWithLabel || (entries.length > 0 && address.kindId !== APPLICATION.id) ? 'Unsure' : 'No';
}
