/**
 * The last check before every write, by the controller and by `unlink`. It is separate from `decide` and knows
 * nothing of policies: it applies the patch to a copy of the metadata, and compares the object before and after.
 * A refusal means that `decide` has a bug.
 */
import { hasHookAnnotation, possibleRemoval, trackedMetadataOf, type TrackedMetadata } from '../argocd/exposure.ts';
import { everyReference, isAnchor, NO_METADATA, type CachedObject } from '../model/cached-object.ts';
import { HOOK, RESOURCE_POLICY, TRACKING_ID } from '../model/keys.ts';
import { trackingIdNames } from '../model/tracking-id.ts';
import type { OwnerReference } from '../model/object.ts';
import type { MetadataPatch } from './patch.ts';

export interface Circumstances {
  readonly instanceLabels: readonly string[];
  /** Whether the reference's UID has been seen on a living object that may own this one. */
  isLiving(reference: OwnerReference): boolean;
  /** An Application has a manifest for the object, which it has not applied yet. */
  readonly hasManifest?: boolean;
  /** A rule with `onParentDelete: Delete` asks for the link. */
  readonly deleteLinkWanted?: boolean;
  /** A person ran `unlink --include-protection`. */
  readonly protectionUnwanted?: boolean;
}

function isAmong(references: readonly OwnerReference[], { uid }: OwnerReference): boolean {
  return references.some((reference) => reference.uid === uid);
}

function patched(before: TrackedMetadata, { annotations = {}, ownerReferences }: MetadataPatch): TrackedMetadata {
  const merged = { ...before.annotations };
  for (const [key, value] of Object.entries(annotations)) {
    if (value === null) delete merged[key];
    else merged[key] = value;
  }
  const hasOwner = ownerReferences === undefined ? before.hasOwner : Boolean(ownerReferences?.length);
  return { ...before, annotations: merged, hasOwner };
}

function dangerFromArgoCd(
  object: CachedObject,
  patch: MetadataPatch,
  circumstances: Circumstances,
): string | undefined {
  const { instanceLabels, protectionUnwanted, hasManifest } = circumstances;
  const metadata = trackedMetadataOf(object);
  const after = possibleRemoval(patched(metadata, patch), instanceLabels);
  if (!after.pruned && !after.deleted) return undefined;
  const before = possibleRemoval(metadata, instanceLabels);
  const withoutKinship = possibleRemoval(trackedMetadataOf(object, NO_METADATA), instanceLabels);
  const mayLoseProtection = protectionUnwanted === true || hasManifest === true || object.gitOrigin === 'Yes';
  const getsWorse = (way: 'pruned' | 'deleted'): boolean =>
    after[way] && !before[way] && !(mayLoseProtection && withoutKinship[way]);
  if (getsWorse('pruned')) return 'it would let Argo CD prune the object';
  return getsWorse('deleted') ? 'it would let Argo CD delete the object with the Application' : undefined;
}

/** What a tracking-id that the patch writes or leaves from Kinship would cost the Application's other objects. */
function dangerToApplication(object: CachedObject, patch: MetadataPatch): string | undefined {
  const { [TRACKING_ID]: written, [HOOK]: hook } = patch.annotations ?? {};
  if (!written && hook !== null) return undefined;
  const id = written === undefined ? object.managed?.annotations[TRACKING_ID] : written;
  if (!id) return undefined;
  const after = patched(trackedMetadataOf(object), patch);
  if (!trackingIdNames(id, after)) return "it would switch off the Application's allowEmpty: false";
  if (hasHookAnnotation(object)) return 'it would make the object a hook of the Application';
  return after.annotations[HOOK] === undefined ? 'it would leave a lent tracking-id without the hook' : undefined;
}

function dangerFromCollector(
  object: CachedObject,
  patch: MetadataPatch,
  circumstances: Circumstances,
): string | undefined {
  const after = patch.ownerReferences;
  if (!after?.length) return undefined;
  const before = everyReference(object);
  const unseen = after.find((reference) => !isAmong(before, reference) && !circumstances.isLiving(reference));
  if (unseen) return `it would write the UID ${unseen.uid}, which no living ${unseen.kind} ${unseen.name} has`;
  if (object.owners.some((owner) => !isAmong(after, owner))) return "it would remove someone else's ownerReference";

  const living = after.filter((reference) => circumstances.isLiving(reference));
  if (living.some((reference) => isAnchor(reference) || isAmong(object.owners, reference))) return undefined;
  if (circumstances.deleteLinkWanted && living.length > 0) return undefined;
  if (circumstances.protectionUnwanted && after.every((reference) => isAmong(object.owners, reference)))
    return undefined;
  return 'it would let the garbage collector delete the object';
}

/** Why the patch would make an object less safe, or undefined if it may be sent. */
export function dangerOf(object: CachedObject, patch: MetadataPatch, circumstances: Circumstances): string | undefined {
  if (patch.annotations?.[RESOURCE_POLICY] === null && !circumstances.protectionUnwanted)
    return `it would remove ${RESOURCE_POLICY}, which someone else may rely on`;
  return (
    dangerFromCollector(object, patch, circumstances) ??
    dangerFromArgoCd(object, patch, circumstances) ??
    dangerToApplication(object, patch)
  );
}

/** The owners that others gave the object, if the patch leaves it with no other. One of them must be seen to live. */
export function ownersReliedOn(
  { owners }: CachedObject,
  { ownerReferences }: MetadataPatch,
): readonly OwnerReference[] {
  return ownerReferences?.every((reference) => isAmong(owners, reference)) ? owners : [];
}
