/** Builds the one patch that takes a child from the metadata that it has to the metadata that it should have. */
import {
  anchorReference,
  keyOf,
  NO_METADATA,
  type CachedObject,
  type DesiredMetadata,
} from '../model/cached-object.ts';
import { MANAGER, LINK_RECORD } from '../model/keys.ts';
import type { Dictionary, OwnerReference } from '../model/object.ts';
import { writeLinkRecord } from '../model/link-record.ts';

/** The `metadata` of a merge patch. With both preconditions it can neither re-create an object nor overwrite a newer one. */
export interface MetadataPatch {
  readonly uid: string;
  readonly resourceVersion: string;
  readonly ownerReferences?: readonly OwnerReference[] | null;
  readonly annotations?: Readonly<Record<string, string | null>>;
}

export function hasAnnotations({ annotations }: DesiredMetadata): boolean {
  return Object.keys(annotations).length > 0;
}

export function isEmpty(desired: DesiredMetadata): boolean {
  return !desired.anchor && desired.references.length === 0 && !hasAnnotations(desired);
}

function hasOwners({ managed }: CachedObject, { anchor, references }: DesiredMetadata, anchorUid: string): boolean {
  const same = (one: OwnerReference, other?: OwnerReference): boolean =>
    one.uid === other?.uid && one.apiVersion === other.apiVersion;
  const { anchorUids = [], references: present = [] } = managed ?? {};
  return (
    anchorUids.length === Number(anchor) &&
    anchorUids.every((uid) => uid === anchorUid) &&
    present.length === references.length &&
    present.every((one, i) => same(one, references[i]))
  );
}

/** What a merge patch must say to turn one set of annotations into another. */
export function annotationChanges(from: Dictionary, to: Dictionary): Record<string, string | null> {
  const changes: Record<string, string | null> = {};
  for (const key in from) if (!(key in to)) changes[key] = null;
  for (const [key, value] of Object.entries(to)) if (from[key] !== value) changes[key] = value;
  return changes;
}

function linkRecordIsCurrent({ managed }: CachedObject, wanted: DesiredMetadata, policy: string | undefined): boolean {
  if (!managed?.hasLinkRecord || managed.policy !== policy || Boolean(managed.merges) !== Boolean(wanted.merges))
    return false;
  if (managed.eventUid && wanted.eventUid && managed.eventUid !== wanted.eventUid) return false;
  return (managed.parent && keyOf(managed.parent)) === (wanted.parent && keyOf(wanted.parent));
}

function annotationPatch(
  child: CachedObject,
  wanted: DesiredMetadata,
  policy: string | undefined,
): Record<string, string | null> {
  const managed = child.managed ?? NO_METADATA;
  if (wanted === managed) return {};
  const changes = annotationChanges(managed.annotations, wanted.annotations);
  // Where a guard was merged into someone else's value, withdrawing it restores that value.
  for (const key in changes) changes[key] ??= child.annotations[key] ?? null;
  if (!hasAnnotations(wanted)) return child.managed?.hasLinkRecord ? { ...changes, [LINK_RECORD]: null } : changes;
  // A link record that an operator copied from another object is left alone, unless a merge needs to store its own.
  const mayWriteRecord = child.annotations[LINK_RECORD] === undefined || wanted.merges;
  if (mayWriteRecord && (Object.keys(changes).length > 0 || !linkRecordIsCurrent(child, wanted, policy)))
    changes[LINK_RECORD] = writeLinkRecord(child, policy, wanted);
  return changes;
}

/** Returns undefined if nothing needs to change. @param anchorUid The UID of Namespace kube-system. */
export function patchFor(
  child: CachedObject,
  wanted: DesiredMetadata,
  policy: string | undefined,
  anchorUid: string,
): MetadataPatch | undefined {
  const annotations = annotationPatch(child, wanted, policy);
  const [ownersChange, annotationsChange] = [!hasOwners(child, wanted, anchorUid), Object.keys(annotations).length > 0];
  if (!ownersChange && !annotationsChange) return undefined;
  const owners = [...child.owners, ...wanted.references, ...(wanted.anchor ? [anchorReference(anchorUid)] : [])];
  return {
    uid: child.uid,
    resourceVersion: child.resourceVersion,
    ...(ownersChange && { ownerReferences: owners.length > 0 ? owners : null }),
    ...(annotationsChange && { annotations }),
  };
}

export function fieldManager(policy: string | undefined, desired: DesiredMetadata = NO_METADATA): string {
  return policy === undefined ? MANAGER : `${MANAGER}/${policy}${desired.eventUid ? '/event' : ''}`;
}
