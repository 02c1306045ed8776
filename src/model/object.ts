/** Kubernetes objects as the API server sends them. */

export type Dictionary = Readonly<Record<string, string>>;

export interface OwnerReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
  readonly controller?: boolean;
  readonly blockOwnerDeletion?: boolean;
}

export interface ManagedFieldsEntry {
  readonly manager?: string;
  readonly operation?: string;
  readonly subresource?: string;
  readonly time?: string;
  readonly fieldsV1?: Readonly<Record<string, unknown>>;
}

export interface ObjectMeta {
  readonly name: string;
  readonly namespace?: string;
  readonly uid?: string;
  readonly resourceVersion?: string;
  readonly generation?: number;
  readonly creationTimestamp?: string;
  readonly deletionTimestamp?: string;
  readonly labels?: Dictionary;
  readonly annotations?: Dictionary;
  readonly ownerReferences?: readonly OwnerReference[];
  readonly finalizers?: readonly string[];
  readonly managedFields?: readonly ManagedFieldsEntry[];
}

export interface KubeObject {
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly metadata: ObjectMeta;
  readonly [field: string]: unknown;
}

/** The path to a field. `['spec', 'secretName']` is `spec.secretName`, and the empty path is the whole object. */
export type FieldPath = readonly string[];

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Looks up an own property. Keys come from users, so `constructor` and `__proto__` must find nothing. */
export function own<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** The API server stores values that are nested 10,000 deep, which no recursive function survives. */
export const DEEPEST_NESTING = 100;

/** Whether lists and maps are nested in the value more than this many levels deep. */
export function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isDeeperThan(levels - 1, item));
}

/** Returns every value at the path. Where the path meets a list, it goes on in each item, up to a limited depth. */
export function valuesAt(value: unknown, path: FieldPath, levels = DEEPEST_NESTING): unknown[] {
  if (Array.isArray(value)) return levels > 0 ? value.flatMap((item) => valuesAt(item, path, levels - 1)) : [];
  if (value === undefined || value === null) return [];
  const [field, ...rest] = path;
  if (field === undefined) return [value];
  return isRecord(value) ? valuesAt(own(value, field), rest, levels) : [];
}

/** One label, annotation or ownerReference, spelled as in `metadata.managedFields`, which records who wrote it. */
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

/** Undefined if the text is not JSON. JSON.parse's own error would quote the text, which may be a Secret. */
export function parseJson(text = ''): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isPrefix(prefix: FieldPath, path: FieldPath): boolean {
  return prefix.every((field, i) => field === path[i]);
}
