/** The fields beyond ownerReferences and tracking metadata that decide how far a deletion spreads. */
import type { CachedObject, ObjectKey } from '../model/cached-object.ts';
import { isDataKind } from '../model/data.ts';
import type { Kind } from '../model/kind.ts';
import { CONFIRM_DELETION, LAST_APPLIED } from '../model/keys.ts';
import { valuesAt, type FieldPath } from '../model/object.ts';
import { APP_PROJECT, APPLICATION, APPLICATION_SET } from '../argocd/application.ts';
import { DELETE_POLICY_KEYS } from '../argocd/hooks.ts';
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
/** What `afterSync` reads of a live object, besides the fields that it is asked about. */
export const APPLY_PATHS: readonly FieldPath[] = [FIELD_MANAGERS, ['metadata', 'annotations', LAST_APPLIED]];
/** What an Application deploys, and where. */
export const DEPLOYED: readonly FieldPath[] = ['source', 'sources', 'sourceHydrator', 'destination'].map((field) => [
  'spec',
  field,
]);
/** What decides whether an Application prunes by itself, and what it may prune. */
export const PRUNING: readonly FieldPath[] = [
  ['spec', 'project'],
  ['spec', 'syncPolicy', 'automated'],
  ['spec', 'syncPolicy', 'syncOptions'],
];
export const TEMPLATE: FieldPath = ['spec', 'template'];
/** What decides whether an ApplicationSet may change or delete the Applications that differ from what it generates. */
export const SET_POLICY: readonly FieldPath[] = [
  ['spec', 'syncPolicy', 'applicationsSync'],
  ['spec', 'ignoreApplicationDifferences'],
];
/** What decides which Applications an ApplicationSet has, and what they deploy. */
export const GENERATED: readonly FieldPath[] = [
  ['spec', 'generators'],
  ['spec', 'templatePatch'],
  ['spec', 'goTemplate'],
  ['spec', 'applyNestedSelectors'],
  ['spec', 'template', 'metadata', 'name'],
  ...DEPLOYED.map((path) => ['spec', 'template', ...path]),
];
export const MANAGED_NAMESPACE: FieldPath = ['spec', 'syncPolicy', 'managedNamespaceMetadata'];

/** The extra fields of a kind that the cache must keep for `predict` to be right. */
export function deletionPaths(kindId: string): FieldPath[] {
  return [
    ...placementPaths(kindId),
    FINALIZERS,
    ...[CONFIRM_DELETION, ...DELETE_POLICY_KEYS].map((key) => ['metadata', 'annotations', key]),
    ...(kindId === 'Secret' ? [FIELD_MANAGERS] : []),
    ...(kindId === STATEFUL_SET ? [RETENTION_POLICY, REPLICAS, FIRST_ORDINAL, ...APPLY_PATHS] : []),
    ...(kindId === APPLICATION.id ? [...DEPLOYED, ...PRUNING, ...APPLY_PATHS, MANAGED_NAMESPACE] : []),
    ...(kindId === APP_PROJECT.id ? [['spec'], ...APPLY_PATHS] : []),
    ...(kindId === APPLICATION_SET.id
      ? [...GENERATED, ...SET_POLICY, ...PRUNING.map((path) => [...TEMPLATE, ...path])]
      : []),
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
    ['metadata', 'annotations', CONFIRM_DELETION],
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

/** False for a manifest, to which the cache gives its key in place of a UID. */
export function hasOwnUid({ uid }: CachedObject): boolean {
  return !uid.includes('/');
}

/** Whether a reference's UID is this object's. */
export function hasUid(entry: CachedObject, uid: string | undefined): boolean {
  return uid === undefined || entry.uid === uid || !hasOwnUid(entry);
}
