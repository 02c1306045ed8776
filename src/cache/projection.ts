/** Which parts of a kind's objects are kept. Everything else is dropped on arrival. */
import {
  CHILD_ANNOTATIONS,
  HEALTH,
  HEALTH_GENERATION,
  HEALTH_MESSAGE,
  HEALTH_SOURCE,
  HELM_HOOK,
  KOPF_MANAGED,
  LAST_APPLIED,
  LINK_RECORD,
} from '../model/keys.ts';
import type { Kind } from '../model/kind.ts';
import { DEEPEST_NESTING, isDeeperThan, isPrefix, isRecord, type FieldPath, type KubeObject } from '../model/object.ts';

/** `true` keeps a field whole. */
type Tree = true | Map<string, Tree>;

const ALWAYS_READ = new Set([
  ...Object.keys(CHILD_ANNOTATIONS),
  HELM_HOOK,
  LINK_RECORD,
  HEALTH,
  HEALTH_MESSAGE,
  HEALTH_GENERATION,
  HEALTH_SOURCE,
  KOPF_MANAGED,
]);
/** Every CachedObject has these fields. */
const IN_ENTRY = ['name', 'namespace', 'uid', 'generation', 'labels', 'annotations', 'ownerReferences'];
const SECRET_FIELDS = ['data', 'stringData'];

function graft(tree: Tree | undefined, [field, ...rest]: FieldPath): Tree {
  if (tree === true || field === undefined) return true;
  const branches = tree ?? new Map<string, Tree>();
  return branches.set(field, graft(branches.get(field), rest));
}

function pick(value: unknown, tree: Tree, levels = DEEPEST_NESTING): unknown {
  if (levels < 0 || (tree === true && isDeeperThan(levels, value)))
    throw new Error(`a field that Kinship reads is nested more than ${DEEPEST_NESTING} levels deep`);
  if (tree === true) return value;
  if (Array.isArray(value)) return value.map((item) => pick(item, tree, levels - 1));
  if (!isRecord(value)) return value;
  const picked: [string, unknown][] = [];
  for (const [field, branch] of tree)
    if (Object.hasOwn(value, field)) picked.push([field, pick(value[field], branch, levels - 1)]);
  return Object.fromEntries(picked);
}

function omit(value: object, fields: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(Object.entries(value).filter(([field]) => !fields.includes(field)));
}

function inEveryEntry([top, field, key]: FieldPath): boolean {
  if (top !== 'metadata') return top === 'apiVersion' || top === 'kind';
  return field === 'annotations'
    ? key === '' || ALWAYS_READ.has(key ?? '')
    : field === '' || IN_ENTRY.includes(field ?? '');
}

export class Projection {
  /** Whether the server need send nothing but metadata. */
  readonly metadataOnly: boolean;
  private readonly paths: readonly FieldPath[];
  private readonly annotations: true | ReadonlySet<string>;
  private readonly tree: Tree | undefined;

  constructor(
    readonly kind: Kind,
    paths: readonly FieldPath[] = [],
    /** A field selector that saves the API server from sending objects which would be dropped anyway. */
    readonly fieldSelector?: string,
  ) {
    const secret = kind.id === 'Secret';
    this.paths = paths.filter((path) => !inEveryEntry(path) && !(secret && SECRET_FIELDS.includes(path[0] ?? '')));
    const isAnnotation = (path: FieldPath): boolean => isPrefix(['metadata', 'annotations'], path);
    this.annotations = this.paths.some((path) => isPrefix(path, ['metadata', 'annotations']))
      ? true
      : new Set([...ALWAYS_READ, ...this.paths.filter(isAnnotation).flatMap((path) => path[2] ?? [])]);
    this.tree = this.paths.filter((path) => !isAnnotation(path)).reduce<Tree | undefined>(graft, undefined);
    this.metadataOnly = this.paths.every(([top]) => top === 'metadata');
  }

  /** Whether this projection keeps every field that the other one does, so that no relist is needed. */
  covers(other: Projection): boolean {
    const { apiVersion, plural, namespaced } = other.kind;
    const sameKind =
      this.kind.apiVersion === apiVersion && this.kind.plural === plural && this.kind.namespaced === namespaced;
    return (
      sameKind &&
      this.fieldSelector === other.fieldSelector &&
      other.paths.every((path) => this.paths.some((kept) => isPrefix(kept, path)))
    );
  }

  keepsAnnotation(key: string): boolean {
    if (this.annotations !== true) return this.annotations.has(key);
    return key !== LAST_APPLIED || (this.kind.id !== 'Secret' && this.paths.some((path) => path[2] === LAST_APPLIED));
  }

  /** Throws if a field that is kept is nested too deeply. */
  fieldsOf(object: KubeObject): Record<string, unknown> | undefined {
    if (!this.tree) return undefined;
    const { metadata, ...fields } = pick(object, this.tree) as Record<string, unknown>;
    const kept = this.kind.id === 'Secret' ? omit(fields, SECRET_FIELDS) : fields;
    return isRecord(metadata) ? { ...kept, metadata: omit(metadata, [...IN_ENTRY, 'resourceVersion']) } : kept;
  }
}
