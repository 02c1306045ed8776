/** What Kinship keeps of an object, with its own writes set apart from everyone else's. */
import { ANCHOR_NAMESPACE } from './keys.ts';
import { kindIdOf, type Kind } from './kind.ts';
import { isRecord, type Dictionary, type KubeObject, type OwnerReference } from './object.ts';

/** Names an object. The namespace is '' for a cluster-scoped one. */
export interface ObjectKey {
  readonly kindId: string;
  readonly namespace: string;
  readonly name: string;
}

/** The metadata that Kinship has on a child, or wants there. */
export interface DesiredMetadata {
  /** Whether there is an anchor. Only the patch supplies its UID, so that a stale UID is never written back. */
  readonly anchor: boolean;
  /** The ownerReferences to the parent. Kinship wants at most one, but may find several. */
  readonly references: readonly OwnerReference[];
  /** The annotations, except for the link record, which is derived from the rest. */
  readonly annotations: Dictionary;
  /** The parent. It is absent if the metadata only protects the child. */
  readonly parent?: ObjectKey;
  /** The parent's UID, if the link was made from an Event and must outlast it. */
  readonly eventUid?: string;
  /** The annotations are those of a rule with `onGuardTaken: Merge`, so the child must never be given an owner. */
  readonly merges?: boolean;
}

/** Whether Argo CD applied an object from Git. */
export type GitOrigin = 'Yes' | 'No' | 'Unsure';

export interface ManagedMetadata extends DesiredMetadata {
  /** The UID in each anchor on the object. One that came from another cluster is stale. */
  readonly anchorUids: readonly string[];
  /** The policy that wrote it. This is unknown for an anchor from admission, and after `managedFields` was wiped. */
  readonly policy?: string;
  readonly hasLinkRecord: boolean;
  /** Another field manager wrote both the anchor and a plain reference, as when a Retain link is restored or copied. */
  readonly copied: boolean;
}

export interface CachedObject {
  readonly kind: Kind;
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  /** This is the only mutable field. An update that changes nothing else is applied in place. */
  resourceVersion: string;
  readonly generation: number | undefined;
  readonly deleting: boolean;
  readonly gitOrigin: GitOrigin;
  readonly labels: Dictionary;
  /** The annotations that others wrote and Kinship reads. For a merged guard, this has the original value. */
  readonly annotations: Dictionary;
  /** The ownerReferences that others wrote. */
  readonly owners: readonly OwnerReference[];
  /** The only owner is a plain reference that no manager holds, as a Delete link is after `managedFields` was wiped. */
  readonly ownerUnclaimed: boolean;
  readonly managed: ManagedMetadata | undefined;
  /** The other fields that policies read. */
  readonly fields: Readonly<Record<string, unknown>> | undefined;
  /** Why `fields` could not be read. Whatever depends on them is then unknown. */
  readonly unreadable?: string;
}

export const NO_METADATA: DesiredMetadata = { anchor: false, references: [], annotations: {} };

/** The desired metadata as the cache will show it once it has been written. */
export function managedOnceWritten(desired: DesiredMetadata, anchorUid: string, policy?: string): ManagedMetadata {
  const hasLinkRecord = Object.keys(desired.annotations).length > 0;
  return { ...desired, anchorUids: desired.anchor ? [anchorUid] : [], policy, hasLinkRecord, copied: false };
}

export function objectKeyOf({ kind, namespace, name }: CachedObject): ObjectKey {
  return { kindId: kind.id, namespace, name };
}

/** The object's key, `Kind.group/namespace/name`. None of the parts can contain a slash. */
export function keyOf(object: CachedObject | ObjectKey): string {
  return `${'kind' in object ? object.kind.id : object.kindId}/${object.namespace}/${object.name}`;
}

export function parseKey(key: string): ObjectKey {
  const [kindId = '', namespace = '', name = ''] = key.split('/');
  return { kindId, namespace, name };
}

/** The object's name in messages, such as `Service shop/db`. */
export function nameOf({ kind, namespace, name }: CachedObject): string {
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

/** All ownerReferences except the anchor, whoever wrote them. */
export function allOwners({ owners, managed }: CachedObject): readonly OwnerReference[] {
  return managed?.references.length ? [...owners, ...managed.references] : owners;
}

/** The object's whole list of ownerReferences. */
export function everyReference(entry: CachedObject): OwnerReference[] {
  return [...allOwners(entry), ...(entry.managed?.anchorUids.map(anchorReference) ?? [])];
}

/**
 * The object as expressions and paths see it: without Kinship's own writes, so that a link cannot undo its own match.
 * Throws if the object is unreadable, because a field that was dropped must not be taken for an absent one.
 */
export function objectOf(entry: CachedObject): KubeObject {
  if (entry.unreadable !== undefined) throw new Error(entry.unreadable);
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
