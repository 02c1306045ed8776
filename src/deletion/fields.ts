/** The fields beyond ownerReferences and tracking metadata that decide how far a deletion spreads. */
import type { CachedObject, ObjectKey } from '../model/cached-object.ts';
import { isDataKind } from '../model/data.ts';
import type { Kind } from '../model/kind.ts';
import { valuesAt, type FieldPath } from '../model/object.ts';
import { APPLICATION, APPLICATION_SET } from '../argocd/application.ts';
import { STATEFUL_SET } from '../argocd/inferred-owners.ts';
import { placementPaths } from '../argocd/placement.ts';

/** A claim and the cluster-scoped object that holds its data, which Kubernetes deletes or keeps by a policy. */
export interface StorageBinding {
  readonly claimKind: string;
  readonly storageKind: string;
  /** On the claim, the name of the storage. */
  readonly storageName: FieldPath;
  /** On the storage, the reference to the claim. */
  readonly claimReference: FieldPath;
  /** On the storage, what happens to it when the claim goes. */
  readonly policy: FieldPath;
}

export const STORAGE_BINDINGS: readonly StorageBinding[] = [
  {
    claimKind: 'PersistentVolumeClaim',
    storageKind: 'PersistentVolume',
    storageName: ['spec', 'volumeName'],
    claimReference: ['spec', 'claimRef'],
    policy: ['spec', 'persistentVolumeReclaimPolicy'],
  },
  {
    claimKind: 'VolumeSnapshot.snapshot.storage.k8s.io',
    storageKind: 'VolumeSnapshotContent.snapshot.storage.k8s.io',
    storageName: ['status', 'boundVolumeSnapshotContentName'],
    claimReference: ['spec', 'volumeSnapshotRef'],
    policy: ['spec', 'deletionPolicy'],
  },
];

const FINALIZERS: FieldPath = ['metadata', 'finalizers'];
export const RETENTION_POLICY: FieldPath = ['spec', 'persistentVolumeClaimRetentionPolicy'];
export const REPLICAS: FieldPath = ['spec', 'replicas'];
export const FIRST_ORDINAL: FieldPath = ['spec', 'ordinals', 'start'];
export const FIELD_MANAGERS: FieldPath = ['metadata', 'managedFields'];
/** What an Application deploys, and where. */
export const DEPLOYED: readonly FieldPath[] = ['source', 'sources', 'destination'].map((field) => ['spec', field]);
/** What decides which Applications an ApplicationSet has, and what they deploy. */
export const GENERATED: readonly FieldPath[] = [
  ['spec', 'generators'],
  ['spec', 'templatePatch'],
  ['spec', 'template', 'metadata', 'name'],
  ...DEPLOYED.map((path) => ['spec', 'template', ...path]),
];
export const MANAGED_NAMESPACE: FieldPath = ['spec', 'syncPolicy', 'managedNamespaceMetadata'];

/** The extra fields of a kind that the cache must keep for `predict` to be right. */
export function deletionPaths(kindId: string): FieldPath[] {
  return [
    ...placementPaths(kindId),
    FINALIZERS,
    ...(kindId === STATEFUL_SET ? [RETENTION_POLICY, REPLICAS, FIRST_ORDINAL, FIELD_MANAGERS] : []),
    ...(kindId === APPLICATION.id ? [...DEPLOYED, MANAGED_NAMESPACE] : []),
    ...(kindId === APPLICATION_SET.id ? GENERATED : []),
    ...STORAGE_BINDINGS.flatMap(({ claimKind, storageKind, storageName, claimReference, policy }) => [
      ...(kindId === claimKind ? [storageName] : []),
      ...(kindId === storageKind ? [claimReference, policy] : []),
    ]),
  ];
}

/** The fewer fields that `Predictor` needs. It judges no new manifests, and names no object that was not read. */
export function predictionPaths(kindId: string): FieldPath[] {
  const storage = STORAGE_BINDINGS.find(({ storageKind }) => storageKind === kindId);
  return [
    ...placementPaths(kindId),
    ...(kindId === APPLICATION.id ? [FINALIZERS] : []),
    ...(storage ? [storage.claimReference, storage.policy] : []),
  ];
}

/** Any annotation of data can point to the custom resource whose operator deletes it. */
export function pointingPaths(kind: Kind): FieldPath[] {
  return isDataKind(kind) ? [['metadata', 'annotations']] : [];
}

export function stringAt(fields: unknown, path: FieldPath): string | undefined {
  return valuesAt(fields, path).find((value) => typeof value === 'string');
}

export function finalizersOf({ fields }: CachedObject): string[] {
  return valuesAt(fields, FINALIZERS).filter((value) => typeof value === 'string');
}

/** The claim that a PersistentVolume or a VolumeSnapshotContent is bound to. */
export function boundClaimOf({ kind, fields }: CachedObject): ObjectKey | undefined {
  const binding = STORAGE_BINDINGS.find(({ storageKind }) => storageKind === kind.id);
  if (!binding) return undefined;
  const [namespace, name] = ['namespace', 'name'].map((key) => stringAt(fields, [...binding.claimReference, key]));
  return namespace && name ? { kindId: binding.claimKind, namespace, name } : undefined;
}

/** Whether a reference's UID is this object's. The cache gives an object that was saved without a UID its key instead. */
export function hasUid(entry: CachedObject, uid: string | undefined): boolean {
  return uid === undefined || entry.uid === uid || entry.uid.includes('/');
}
