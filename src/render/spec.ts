/** The fields of an Application that decide what it renders. They come from a pull request, so each is checked. */
import * as z from 'zod';
import { isRecord, own, type KubeObject } from '../model/object.ts';
import { Unrenderable } from './unrenderable.ts';

export type Fields = Readonly<Record<string, unknown>>;

export function checked<S extends z.ZodType>(schema: S, value: unknown, what: string): z.output<S> {
  const { data, error } = schema.safeParse(value);
  if (error) throw new Unrenderable(`The field ${error.issues[0]?.path.join('.')} of ${what} is missing or not valid.`);
  return data;
}

/** Within these fields an empty value means something. */
const VERBATIM = [
  'valuesObject',
  'commonLabels',
  'commonAnnotations',
  'labels',
  'annotations',
  'plugin',
  'automated',
  'elements',
  'values',
  'matchLabels',
];

/** Drops the empty fields, as Argo CD does when it stores a spec. So `helm: {}` does not make a source a chart. */
export function withoutEmptyFields(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutEmptyFields);
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).flatMap(([key, field]): [string, unknown][] => {
    if (VERBATIM.includes(key) && typeof field === 'object' && field) return [[key, field]];
    const kept = withoutEmptyFields(field);
    const empty = typeof kept === 'object' ? Object.keys(kept ?? {}).length === 0 : !kept && kept !== 0;
    return empty ? [] : [[key, kept]];
  });
  return Object.fromEntries(fields);
}

/** Applies a JSON merge patch: mappings are merged, null removes a field, and anything else replaces it. */
export function mergePatch(target: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const fields = new Map(Object.entries(isRecord(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) fields.delete(key);
    else fields.set(key, mergePatch(fields.get(key), value));
  }
  return Object.fromEntries(fields);
}

/** Merges mappings at every depth, except under the key `whole`. Elsewhere the second value wins. */
export function overlaid(below: Fields, above: Fields, whole?: string): Fields {
  const merged = Object.entries(above).map(([key, value]): [string, unknown] => {
    const under = own(below, key);
    return [key, key !== whole && isRecord(under) && isRecord(value) ? overlaid(under, value, whole) : value];
  });
  return { ...below, ...Object.fromEntries(merged) };
}

/** No argument of a program can hold a zero byte. */
const word = z.string().refine((value) => !value.includes('\0'));
const [text, flag, texts] = [word.default(''), z.boolean().default(false), z.array(word).default([])];
const dictionary = z.record(word, word).default({});

// Fields that Kinship does not use are kept, so that a change to one of them counts as a change to the source.
const helmSchema = z.looseObject({
  releaseName: text,
  namespace: text,
  kubeVersion: text,
  apiVersions: texts,
  valueFiles: texts,
  values: text,
  valuesObject: z.record(z.string(), z.unknown()).optional(),
  parameters: z.array(z.object({ name: text, value: text, forceString: flag })).default([]),
  fileParameters: z.array(z.object({ name: text, path: text })).default([]),
  ignoreMissingValueFiles: flag,
  skipCrds: flag,
  skipTests: flag,
});
const kustomizeSchema = z.looseObject({
  kubeVersion: text,
  apiVersions: texts,
  namePrefix: text,
  nameSuffix: text,
  namespace: text,
  images: texts,
  replicas: z.array(z.object({ name: text, count: z.union([z.number(), word]) })).default([]),
  commonLabels: dictionary,
  forceCommonLabels: flag,
  labelWithoutSelector: flag,
  labelIncludeTemplates: flag,
  commonAnnotations: dictionary,
  forceCommonAnnotations: flag,
  commonAnnotationsEnvsubst: flag,
  patches: z.array(z.record(z.string(), z.unknown())).default([]),
  components: texts,
  ignoreMissingComponents: flag,
});
const directorySchema = z.looseObject({ recurse: flag, include: text, exclude: text });
const sourceSchema = z.looseObject({
  repoURL: text,
  targetRevision: text,
  path: text,
  chart: text,
  ref: text,
  helm: helmSchema.optional(),
  kustomize: kustomizeSchema.optional(),
  directory: directorySchema.optional(),
  plugin: z.unknown().optional(),
});
const specSchema = z.object({
  project: word.default('default'),
  destination: z.object({ server: text, name: text, namespace: text }).prefault({}),
  source: sourceSchema.optional(),
  sources: z.array(sourceSchema).optional(),
  sourceHydrator: z.looseObject({ drySource: sourceSchema }).optional(),
});

export type HelmOptions = z.output<typeof helmSchema>;
export type KustomizeOptions = z.output<typeof kustomizeSchema>;
export type DirectoryOptions = z.output<typeof directorySchema>;
export type ApplicationSource = z.output<typeof sourceSchema>;
export type Spec = z.output<typeof specSchema>;

export const NO_HELM_OPTIONS: HelmOptions = helmSchema.parse({});
export const NO_KUSTOMIZE_OPTIONS: KustomizeOptions = kustomizeSchema.parse({});

export function specOf(application: KubeObject): Spec {
  return checked(specSchema, withoutEmptyFields(application.spec ?? {}), "the Application's spec");
}

/** Applies a file `.argocd-source.yaml`, which cannot change where the source is. */
export function withOverrides(source: ApplicationSource, overrides: unknown, file: string): ApplicationSource {
  const { repoURL, targetRevision, path, chart } = source;
  return { ...checked(sourceSchema, mergePatch(source, overrides ?? {}), file), repoURL, targetRevision, path, chart };
}

/** `namespace/name`. */
export function namespacedName({ metadata }: KubeObject): string {
  return `${metadata.namespace ?? ''}/${metadata.name}`;
}
