/** Reads `metadata.managedFields`, in which the API server records who wrote each field. */
import type { ManagedFieldsEntry, OwnerReference } from './object.ts';

/** One label, annotation or ownerReference, spelled as `fieldsV1` spells it. */
export type MetadataField = readonly [list: string, item: string];

export function labelField(key: string): MetadataField {
  return ['f:labels', `f:${key}`];
}

export function annotationField(key: string): MetadataField {
  return ['f:annotations', `f:${key}`];
}

export function referenceField({ uid }: OwnerReference): MetadataField {
  return ['f:ownerReferences', `k:{"uid":"${uid}"}`];
}

export function manages({ fieldsV1 }: ManagedFieldsEntry, [list, item]: MetadataField): boolean {
  const metadata = fieldsV1?.['f:metadata'] as Record<string, Record<string, unknown> | undefined> | undefined;
  return metadata?.[list]?.[item] !== undefined;
}
