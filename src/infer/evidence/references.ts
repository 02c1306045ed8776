/** Lists everything in an object's spec and status that may refer to another object. */
import { pointerFrom } from '../../match/pointer.ts';
import type { Pointer } from '../../match/result.ts';
import { isRecord, own, type KubeObject } from '../../model/object.ts';
import { mapOf, optionalAt } from '../expressions.ts';

export interface Field {
  readonly path: string;
  readonly pointer: Pointer;
  /** CEL that reads the reference, if it is spread over fields in a way that a path cannot say. */
  readonly expression?: string;
  /** It is one item of a list. */
  readonly listed: boolean;
  /** The field holds the whole manifest of the object. */
  readonly embeds?: boolean;
}

/** In a path, this stands for every item of a list. */
const ITEMS = '[]';
const MAX_DEPTH = 6;
const MANIFEST = {
  apiVersion: ['apiVersion'],
  kind: ['kind'],
  name: ['metadata', 'name'],
  namespace: ['metadata', 'namespace'],
};

function dotted(steps: readonly string[]): string {
  return steps.filter((step) => step !== ITEMS).join('.');
}

/** CEL for the reference whose parts are below the path. It gives undefined for a list within a list. */
function expressionAt(
  steps: readonly string[],
  parts: Readonly<Record<string, readonly string[]>>,
): string | undefined {
  const reference = (from: string, path: readonly string[]): string =>
    mapOf(Object.fromEntries(Object.entries(parts).map(([key, part]) => [key, optionalAt(from, [...path, ...part])])));
  const list = steps.indexOf(ITEMS);
  if (list < 0) return reference('object', steps);
  if (list !== steps.lastIndexOf(ITEMS)) return undefined;
  return `${optionalAt('object', steps.slice(0, list), '[]')}.map(item, ${reference('item', steps.slice(list + 1))})`;
}

/** `secretNamespace` goes with `secretName` or `secret`, and a plain `namespace` with any field that ends in `Name`. */
function namespaceFieldFor(field: string, record: Record<string, unknown>): string | undefined {
  const candidates = [`${field.replace(/Name$/, '')}Namespace`, ...(field.endsWith('Name') ? ['namespace'] : [])];
  return candidates.find((other) => typeof own(record, other) === 'string' && own(record, other) !== '');
}

function* fieldsIn(value: unknown, steps: readonly string[]): Generator<Field, void, void> {
  if (Array.isArray(value)) {
    for (const item of value) yield* fieldsIn(item, [...steps, ITEMS]);
    return;
  }
  const [path, listed] = [dotted(steps), steps.includes(ITEMS)];
  const isManifest = isRecord(value) && typeof value.kind === 'string' && isRecord(value.metadata);
  const pointer = pointerFrom(isManifest ? { ...value, ...(value.metadata as object) } : value);
  if (isManifest) {
    // What the manifest itself refers to is not the parent's.
    const expression = expressionAt(steps, MANIFEST);
    if (pointer && expression) yield { path, pointer, listed, expression, embeds: true };
    return;
  }
  if (pointer) yield { path, pointer, listed };
  if (!isRecord(value) || path.split('.').length === MAX_DEPTH) return;
  const partOfPointer = pointer ? ['name', 'namespace', 'kind'] : [];
  for (const [field, inner] of Object.entries(value)) {
    if (!/^[\w-]+$/.test(field) || partOfPointer.includes(field)) continue;
    const other = typeof inner === 'string' ? namespaceFieldFor(field, value) : undefined;
    if (other === undefined) {
      yield* fieldsIn(inner, [...steps, field]);
      continue;
    }
    const expression = expressionAt(steps, { name: [field], namespace: [other] });
    const pair = pointerFrom({ name: inner, namespace: value[other] });
    if (pair && expression) yield { path: `${path}.${field}`, pointer: pair, listed, expression };
  }
}

export function fieldsOf(object: KubeObject): Field[] {
  return ['spec', 'status']
    .flatMap((top) => [...fieldsIn(object[top], [top])])
    .filter(({ path }) => path.includes('.'));
}
