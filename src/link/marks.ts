/** The difference between the marks that a child has and those that it should have, and the one write that closes it. */
import { addressOf, anchorReference, keyOf, NO_MARKS, type Entry, type Marks } from '../model/entry.ts';
import { MANAGER, RECEIPT } from '../model/keys.ts';
import type { Dictionary, OwnerReference } from '../model/object.ts';
import { writeReceipt } from '../model/receipt.ts';

/** The `metadata` of a merge patch. With both preconditions it can neither re-create an object nor overwrite a newer one. */
export interface MetadataPatch {
  readonly uid: string;
  readonly resourceVersion: string;
  readonly ownerReferences?: readonly OwnerReference[] | null;
  readonly annotations?: Readonly<Record<string, string | null>>;
}

export function hasAnnotations({ annotations }: Marks): boolean {
  return Object.keys(annotations).length > 0;
}

export function isEmpty(marks: Marks): boolean {
  return marks.anchor === undefined && marks.references.length === 0 && !hasAnnotations(marks);
}

function sameOwners(a: Marks, b: Marks): boolean {
  const same = (one: OwnerReference, other?: OwnerReference): boolean =>
    one.uid === other?.uid && one.apiVersion === other.apiVersion;
  return (
    a.anchor === b.anchor &&
    a.references.length === b.references.length &&
    a.references.every((one, i) => same(one, b.references[i]))
  );
}

/** What a merge patch must say to turn one set of annotations into another. */
export function annotationChanges(from: Dictionary, to: Dictionary): Record<string, string | null> {
  const changes: Record<string, string | null> = {};
  for (const key in from) if (!(key in to)) changes[key] = null;
  for (const [key, value] of Object.entries(to)) if (from[key] !== value) changes[key] = value;
  return changes;
}

function receiptIsCurrent({ held }: Entry, wanted: Marks, policy: string | undefined): boolean {
  if (!held?.hasReceipt || held.policy !== policy) return false;
  if (held.eventUid && wanted.eventUid && held.eventUid !== wanted.eventUid) return false;
  return (held.parent && keyOf(held.parent)) === (wanted.parent && keyOf(wanted.parent));
}

/** Undefined if the child already has exactly these marks. */
export function patchFor(child: Entry, wanted: Marks, policy: string | undefined): MetadataPatch | undefined {
  const held = child.held ?? NO_MARKS;
  if (wanted === held) return undefined;
  const annotations = annotationChanges(held.annotations, wanted.annotations);
  if (!hasAnnotations(wanted)) {
    if (child.held?.hasReceipt) annotations[RECEIPT] = null;
    // Another object's receipt, copied by an operator, is that operator's value.
  } else if (
    child.annotations[RECEIPT] === undefined &&
    (Object.keys(annotations).length > 0 || !receiptIsCurrent(child, wanted, policy))
  ) {
    annotations[RECEIPT] = writeReceipt(addressOf(child), policy, wanted);
  }
  const [ownersChange, annotationsChange] = [!sameOwners(held, wanted), Object.keys(annotations).length > 0];
  if (!ownersChange && !annotationsChange) return undefined;
  const owners = [
    ...child.owners,
    ...wanted.references,
    ...(wanted.anchor === undefined ? [] : [anchorReference(wanted.anchor)]),
  ];
  return {
    uid: child.uid,
    resourceVersion: child.resourceVersion,
    ...(ownersChange && { ownerReferences: owners.length > 0 ? owners : null }),
    ...(annotationsChange && { annotations }),
  };
}

export function fieldManager(policy: string | undefined, marks: Marks = NO_MARKS): string {
  return policy === undefined ? MANAGER : `${MANAGER}/${policy}${marks.eventUid ? '/event' : ''}`;
}
