/** Turns a file or a renderer's output into the objects that Argo CD would apply. */
import * as z from 'zod';
import { isRecord, type KubeObject } from '../model/object.ts';
import { checked } from './spec.ts';
import { Unrenderable } from './unrenderable.ts';
import { documentsIn } from './yaml.ts';

export interface Manifest extends KubeObject {
  readonly apiVersion: string;
  readonly kind: string;
}

const text = z
  .string()
  .nullable()
  .transform((value) => value ?? '');
const manifestSchema = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({
    name: z.string(),
    namespace: z.string().optional(),
    labels: z.record(z.string(), text).optional(),
    annotations: z.record(z.string(), text).optional(),
    finalizers: z.array(z.string()).optional(),
  }),
});

export function statesKind(document: unknown): document is Record<string, unknown> {
  return isRecord(document) && typeof document.kind === 'string' && document.kind !== '';
}

/** A List gives its items. An object without a name, such as a hook with `generateName`, stands for no live object. */
export function manifestsOf(document: unknown, name: string): Manifest[] {
  if (!statesKind(document)) throw new Unrenderable(`A document in ${name} has no kind.`);
  if (Array.isArray(document.items)) {
    const implied = { apiVersion: document.apiVersion, kind: String(document.kind).replace(/List$/, '') };
    return document.items.flatMap((item) => manifestsOf(isRecord(item) ? { ...implied, ...item } : item, name));
  }
  const fields = Object.entries(isRecord(document.metadata) ? document.metadata : {});
  const metadata = Object.fromEntries(fields.filter(([, value]) => value !== null && value !== ''));
  if (metadata.name === undefined) return [];
  return [checked(manifestSchema, { ...document, metadata }, `an object in ${name}`)];
}

export function manifestsIn(output: Buffer, name: string): Manifest[] {
  return [...documentsIn(output, name)].flatMap((document) => manifestsOf(document, name));
}

export function isSecret({ apiVersion, kind }: KubeObject): boolean {
  return apiVersion === 'v1' && kind === 'Secret';
}

export function withoutSecretValues(manifest: Manifest): Manifest {
  if (!isSecret(manifest)) return manifest;
  const { apiVersion, kind, metadata, type, immutable } = manifest;
  const annotations = Object.entries(metadata.annotations ?? {}).filter(
    ([key]) => !key.endsWith('last-applied-configuration'),
  );
  const kept = metadata.annotations ? { ...metadata, annotations: Object.fromEntries(annotations) } : metadata;
  return { apiVersion, kind, metadata: kept, type, immutable };
}
