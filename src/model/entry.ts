/** What Kinship keeps of an object, with its own writes set apart from everyone else's. */
import { ANCHOR_NAMESPACE } from './keys.ts';
import { kindIdOf, type Kind } from './kind.ts';
import { isRecord, type Dictionary, type KubeObject, type OwnerReference } from './object.ts';

/** Names an object. The namespace is '' for a cluster-scoped one. */
export interface Address {
  readonly kindId: string;
  readonly namespace: string;
  readonly name: string;
}

/** The metadata that Kinship has on a child, or wants there. */
export interface Marks {
  /** Whether there is an anchor. Only the patch supplies its UID, so a stale one is never written back. */
  readonly anchor: boolean;
  /** References to the parent. More than one is only ever found, never wanted. */
  readonly references: readonly OwnerReference[];
  /** Without the receipt, which is derived from the rest. */
  readonly annotations: Dictionary;
  /** Absent if the marks only protect the child. */
  readonly parent?: Address;
  /** The parent's UID, if the link was made from an Event and must outlast it. */
  readonly eventUid?: string;
  /** The annotations are those of a rule with `onGuardTaken: Merge`, so the child must never be given an owner. */
  readonly merges?: boolean;
}

/** Whether Argo CD applied an object from Git. */
export type GitOrigin = 'Yes' | 'No' | 'Unsure';

export interface Held extends Marks {
  /** The UID in each anchor on the object. One that came from another cluster is stale. */
  readonly anchorUids: readonly string[];
  /** Unknown for an anchor from admission, and after `managedFields` was wiped. */
  readonly policy?: string;
  readonly hasReceipt: boolean;
  /** One other manager wrote the anchor and a plain reference together: a restored or copied Retain link. */
  readonly copied: boolean;
}

export interface Entry {
  readonly kind: Kind;
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  /** The only field that changes: an update of no interest just moves it on. */
  resourceVersion: string;
  readonly generation: number | undefined;
  readonly deleting: boolean;
  readonly gitOrigin: GitOrigin;
  readonly labels: Dictionary;
  /** Those that others wrote, as far as Kinship or a policy reads them. A merged guard has its original value here. */
  readonly annotations: Dictionary;
  /** Those that others wrote. */
  readonly owners: readonly OwnerReference[];
  /** The only owner is a plain reference that no manager holds, as a Delete link is after `managedFields` was wiped. */
  readonly ownerUnclaimed: boolean;
  readonly held: Held | undefined;
  /** The other fields that policies read. */
  readonly fields: Readonly<Record<string, unknown>> | undefined;
}

export const NO_MARKS: Marks = { anchor: false, references: [], annotations: {} };

/** The marks as they will be observed once they have been written. */
export function heldOnceWritten(marks: Marks, anchorUid: string, policy?: string): Held {
  const hasReceipt = Object.keys(marks.annotations).length > 0;
  return { ...marks, anchorUids: marks.anchor ? [anchorUid] : [], policy, hasReceipt, copied: false };
}

export function addressOf({ kind, namespace, name }: Entry): Address {
  return { kindId: kind.id, namespace, name };
}

/** `Kind.group/namespace/name`. No part can hold a slash. */
export function keyOf(object: Entry | Address): string {
  return `${'kind' in object ? object.kind.id : object.kindId}/${object.namespace}/${object.name}`;
}

export function parseKey(key: string): Address {
  const [kindId = '', namespace = '', name = ''] = key.split('/');
  return { kindId, namespace, name };
}

/** For people: `Service shop/db`. */
export function nameOf({ kind, namespace, name }: Entry): string {
  return `${kind.kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

export function anchorReference(uid: string): OwnerReference {
  return { apiVersion: 'v1', kind: 'Namespace', name: ANCHOR_NAMESPACE, uid };
}

export function isPlain(reference: OwnerReference): boolean {
  return !reference.controller && !reference.blockOwnerDeletion;
}

export function isAnchor(reference: OwnerReference): boolean {
  return reference.name === ANCHOR_NAMESPACE && kindIdOf(reference) === 'Namespace' && isPlain(reference);
}

/** Everyone's references, but for the anchor. */
export function allOwners({ owners, held }: Entry): readonly OwnerReference[] {
  return held?.references.length ? [...owners, ...held.references] : owners;
}

/** The object's whole list of ownerReferences. */
export function everyReference(entry: Entry): OwnerReference[] {
  return [...allOwners(entry), ...(entry.held?.anchorUids.map(anchorReference) ?? [])];
}

/** The object as expressions and paths see it: without Kinship's own writes, so that a link cannot undo its own match. */
export function objectOf(entry: Entry): KubeObject {
  const { kind, namespace, name, uid, generation, labels, annotations, owners, fields } = entry;
  return {
    ...fields,
    apiVersion: kind.apiVersion,
    kind: kind.kind,
    metadata: {
      ...(isRecord(fields?.metadata) && fields.metadata),
      name,
      uid,
      labels,
      annotations,
      ...(namespace && { namespace }),
      ...(generation !== undefined && { generation }),
      ...(owners.length > 0 && { ownerReferences: owners }),
    },
  };
}
