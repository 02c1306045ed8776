/**
 * Separates the metadata that Kinship wrote on an object from the metadata that others wrote, in a way that survives a
 * wipe of `managedFields`. Kinship's own are:
 *
 * - the anchor, always;
 * - a plain reference that the field manager `kinship/<policy>` holds, or that no manager holds and that stands beside
 *   the anchor;
 * - an annotation that this manager holds, or that the link record lists with its value unchanged, unless someone else
 *   has since claimed it.
 *
 * After a wipe nothing shows who wrote a Delete link. It is taken for Kinship's if a Delete rule that has written to that
 * kind would write the same.
 */
import { isAnchor, isPlain, parseKey, type ObjectKey, type ManagedMetadata } from '../model/cached-object.ts';
import {
  CHILD_ANNOTATIONS,
  GUARD_KEYS,
  GUARDS,
  INSTALLATION_ID,
  isKinshipManager,
  LINK_RECORD,
  NO_MANAGERS,
  TRACKING_ID,
  withGuardsAppended,
} from '../model/keys.ts';
import { kindIdOf } from '../model/kind.ts';
import {
  annotationField,
  manages,
  referenceField,
  type Dictionary,
  type MetadataField,
  type ObjectMeta,
  type OwnerReference,
} from '../model/object.ts';
import { readLinkRecord, type LinkRecord } from '../model/link-record.ts';

export interface Provenance {
  readonly managed: ManagedMetadata | undefined;
  readonly owners: readonly OwnerReference[];
  readonly ownerUnclaimed: boolean;
  /** Others' values that Kinship has merged its guards into. */
  readonly originals?: Dictionary;
}

interface Holders {
  /** Kinship's field manager, if it holds the field. */
  readonly ours?: string;
  readonly others: readonly string[];
}

const WRITABLE = Object.keys(CHILD_ANNOTATIONS);
const UNTOUCHED: Provenance = { managed: undefined, owners: [], ownerUnclaimed: false };

function holders({ managedFields = [] }: ObjectMeta, field: MetadataField): Holders {
  let ours: string | undefined;
  const others: string[] = [];
  for (const entry of managedFields) {
    const { manager = '' } = entry;
    if (!manages(entry, field) || NO_MANAGERS.includes(manager)) continue;
    if (isKinshipManager(manager)) ours = manager;
    else others.push(manager);
  }
  return { ours, others };
}

function ofReference(metadata: ObjectMeta, reference: OwnerReference): Holders {
  return holders(metadata, referenceField(reference));
}

function ofAnnotation(metadata: ObjectMeta, key: string): Holders {
  return holders(metadata, annotationField(key));
}

/** An admission policy merges in the operator's own write, so only the link record can tell that a value was merged. */
function isMerged(linkRecord: LinkRecord | undefined, key: string, value: string): boolean {
  const original = GUARD_KEYS.includes(key) ? linkRecord?.originals?.[key] : undefined;
  const marked = linkRecord?.format !== undefined;
  return original !== undefined && value !== original && value === withGuardsAppended(key, original, marked);
}

/** Whether Kinship may have written the value. A guard without the marker is its own only in a link of 0.1 or 0.2. */
function isOwnValue(key: string, value: string, linkRecord: LinkRecord | undefined): boolean {
  return value === (CHILD_ANNOTATIONS[key] ?? value) || (value === GUARDS[key] && linkRecord?.format === undefined);
}

function vouchesFor(linkRecord: LinkRecord | undefined, key: string, { annotations = {} }: ObjectMeta): boolean {
  if (!linkRecord?.wrote.includes(key)) return false;
  return (key !== TRACKING_ID && key !== INSTALLATION_ID) || annotations[TRACKING_ID] === linkRecord.trackingId;
}

function ownAnnotations(
  metadata: ObjectMeta,
  linkRecord: LinkRecord | undefined,
): { annotations: Record<string, string>; manager?: string } {
  const annotations: Record<string, string> = {};
  let manager: string | undefined;
  for (const key of WRITABLE) {
    const value = metadata.annotations?.[key];
    if (value === undefined) continue;
    if (isMerged(linkRecord, key, value)) annotations[key] = value;
    // A merged value whose record was lost is partly someone else's, and must not be removed.
    if (!isOwnValue(key, value, linkRecord)) continue;
    const { ours, others } = ofAnnotation(metadata, key);
    // A field manager that also holds the link record has only restored the object, or applied it again unchanged.
    const restorers = others.length > 0 ? ofAnnotation(metadata, LINK_RECORD).others : [];
    const isOurs = linkRecord ? vouchesFor(linkRecord, key, metadata) : false;
    if (
      (isOurs || (ours !== undefined && !copiedWithLinkRecord(metadata, key, linkRecord))) &&
      others.every((other) => restorers.includes(other))
    ) {
      annotations[key] = value;
      manager ??= ours;
    }
  }
  return { annotations, manager };
}

/** An operator that copies a linked object's metadata, `managedFields` and all, makes Kinship look like the writer. */
function copiedWithLinkRecord(metadata: ObjectMeta, key: string, linkRecord: LinkRecord | undefined): boolean {
  const foreign = linkRecord ? undefined : metadata.annotations?.[LINK_RECORD];
  return (
    foreign !== undefined && foreign.includes(`"${key}"`) && ofAnnotation(metadata, LINK_RECORD).ours !== undefined
  );
}

interface References extends Pick<Provenance, 'owners' | 'ownerUnclaimed'> {
  readonly anchorUids: string[];
  readonly references: OwnerReference[];
  readonly copied: boolean;
  readonly manager?: string;
  readonly anchorManager?: string;
}

function ownReferences(metadata: ObjectMeta, before: ManagedMetadata | undefined): References {
  const all = metadata.ownerReferences ?? [];
  const anchors = all.filter(isAnchor);
  const anchorHolders = anchors[0] && ofReference(metadata, anchors[0]);
  const [references, owners]: [OwnerReference[], OwnerReference[]] = [[], []];
  let [copied, unclaimed] = [false, false];
  let manager: string | undefined;
  for (const reference of all.filter((one) => !anchors.includes(one))) {
    const { ours, others } = ofReference(metadata, reference);
    const plain = isPlain(reference);
    unclaimed = plain && others.length === 0;
    const remembered = before?.references.some(({ uid }) => uid === reference.uid);
    if ((plain && ours !== undefined) || (unclaimed && (anchorHolders !== undefined || remembered))) {
      references.push(reference);
      manager ??= ours;
    } else {
      owners.push(reference);
      copied ||= plain && others.some((other) => anchorHolders?.others.includes(other));
    }
  }
  const ownerUnclaimed = unclaimed && all.length === 1 && owners.length === 1;
  const anchorUids = anchors.map(({ uid }) => uid);
  return { anchorUids, references, owners, copied, ownerUnclaimed, manager, anchorManager: anchorHolders?.ours };
}

function parentOf(
  objectKey: ObjectKey,
  linkRecord: LinkRecord | undefined,
  reference: OwnerReference | undefined,
): ObjectKey | undefined {
  if (linkRecord?.parent) return parseKey(linkRecord.parent);
  return reference && { kindId: kindIdOf(reference), namespace: objectKey.namespace, name: reference.name };
}

function authorOf(
  linkRecord: LinkRecord | undefined,
  manager: string | undefined,
  reference: OwnerReference | undefined,
): Pick<ManagedMetadata, 'policy' | 'eventUid'> | undefined {
  if (linkRecord || manager === undefined) return linkRecord;
  const [, policy, source] = manager.split('/');
  return { policy, eventUid: source === 'event' ? reference?.uid : undefined };
}

/** @param before Kinship's metadata on the previous version of the object, which helps if `managedFields` was wiped. */
export function provenanceOf(
  metadata: ObjectMeta,
  objectKey: ObjectKey,
  before: ManagedMetadata | undefined,
): Provenance {
  if (!metadata.ownerReferences && !metadata.annotations) return UNTOUCHED;
  const linkRecord = readLinkRecord(objectKey, metadata.annotations?.[LINK_RECORD]);
  const { annotations, manager: annotator } = ownAnnotations(metadata, linkRecord);
  const { anchorUids, references, owners, copied, ownerUnclaimed, manager, anchorManager } = ownReferences(
    metadata,
    before,
  );
  const [reference] = references;
  if (!linkRecord && anchorUids.length === 0 && !reference && annotator === undefined)
    return { managed: undefined, owners, ownerUnclaimed };

  const { policy, eventUid } = authorOf(linkRecord, manager ?? annotator ?? anchorManager, reference) ?? before ?? {};
  const managed: ManagedMetadata = {
    anchor: anchorUids.length > 0,
    anchorUids,
    references,
    annotations,
    parent: parentOf(objectKey, linkRecord, reference),
    eventUid,
    policy,
    hasLinkRecord: linkRecord !== undefined,
    copied,
    merges: linkRecord?.originals && true,
  };
  return { managed, owners, ownerUnclaimed, originals: linkRecord?.originals };
}
