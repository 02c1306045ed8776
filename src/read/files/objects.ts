/** Reads saved objects, and validates the fields that decisions rely on, because no API server has done so. */
import { UsageError } from '../../model/errors.ts';
import { isRecord, type KubeObject } from '../../model/object.ts';
import { describeProblem } from '../../policy/policy.ts';
import { splitDocuments } from './split.ts';
import { itemsIn, type Item } from './documents.ts';
import { fileName, sourcesIn } from './files.ts';
import { BadInput } from './fragment.ts';
import { describePlace, type Path } from './place.ts';

export interface SavedObject extends KubeObject {
  readonly apiVersion: string;
  readonly kind: string;
}

type Fields = Record<string, unknown>;

const STRING_FIELDS = ['name', 'namespace', 'uid', 'resourceVersion', 'creationTimestamp', 'deletionTimestamp'];
const TYPE_FIELDS = Object.entries({ apiVersion: /^([-a-z0-9.]+\/)?[-a-z0-9]+$/, kind: /^[A-Za-z][-A-Za-z0-9]*$/ });
const REFERENCE = ['apiVersion', 'kind', 'name', 'uid'];

function refuse({ fragment, path: base }: Item, path: Path, message: string): never {
  throw new BadInput(fragment.placeOf([...base, ...path]), describeProblem({ path, message }));
}

/** A number or a boolean where text belongs is read as it was typed: `1.10` is not `1.1`. */
function coerceToString(item: Item, fields: Fields, path: Path, key: string, absent?: string): void {
  const value = fields[key];
  if (typeof value === 'string' || value === undefined) return;
  if (value !== null && typeof value === 'object') refuse(item, [...path, key], 'must be text');
  fields[key] =
    value === null ? absent : (item.fragment.asTyped([...item.path, ...path, key]) ?? JSON.stringify(value));
}

function checkDictionary(item: Item, metadata: Fields, field: string): void {
  const dictionary = metadata[field];
  if (dictionary === null) metadata[field] = undefined;
  else if (isRecord(dictionary))
    for (const key of Object.keys(dictionary)) coerceToString(item, dictionary, ['metadata', field], key, '');
  else if (dictionary !== undefined) refuse(item, ['metadata', field], 'must be a mapping');
}

function checkList(item: Item, metadata: Fields, field: string, texts: readonly string[], required: boolean): void {
  const list = metadata[field];
  if (list === null) metadata[field] = undefined;
  if (list === null || list === undefined) return;
  if (!Array.isArray(list)) refuse(item, ['metadata', field], 'must be a list');
  list.forEach((fields: unknown, i) => {
    const path = ['metadata', field, i];
    if (!isRecord(fields)) refuse(item, path, 'must be a mapping');
    for (const key of texts) {
      coerceToString(item, fields, path, key);
      if (required && !fields[key]) refuse(item, path, `needs ${key}`);
    }
  });
}

/** Returns undefined for a value that is not a Kubernetes object, such as a kustomization or a chart's values. */
function validateObject(item: Item): SavedObject | undefined {
  const { value } = item;
  if (!isRecord(value)) return undefined;
  if (value.items && !value.kind) refuse(item, [], 'the list has no kind: was the file cut short?');
  const { metadata } = value;
  if (!isRecord(metadata) || metadata.name === undefined) return undefined;
  for (const [field, pattern] of TYPE_FIELDS) {
    const text = value[field];
    if (typeof text !== 'string' || !pattern.test(text)) refuse(item, [field], text ? 'is not valid' : 'is required');
  }
  for (const key of STRING_FIELDS) coerceToString(item, metadata, ['metadata'], key);
  if (!metadata.name) refuse(item, ['metadata', 'name'], 'is empty');
  for (const field of ['labels', 'annotations']) checkDictionary(item, metadata, field);
  checkList(item, metadata, 'ownerReferences', REFERENCE, true);
  checkList(item, metadata, 'managedFields', ['manager', 'time'], false);
  return value as unknown as SavedObject;
}

/** @param transform Drops unneeded fields from each object as it is read, so that a dump is never held whole. */
export async function readObjects(
  paths: readonly string[],
  transform = (object: SavedObject) => object,
  hint = 'give the output of kubectl get -o yaml or -o json',
): Promise<{ objects: SavedObject[]; notes: string[] }> {
  const objects: SavedObject[] = [];
  let [skipped, firstSkipped, empty] = [0, '', true];
  for await (const source of sourcesIn(paths)) {
    for (const item of itemsIn(source, 'objects')) {
      if (item instanceof BadInput) throw item;
      const object = validateObject(item);
      if (object) objects.push(transform(object));
      else if (skipped++ === 0) firstSkipped = describePlace(item.fragment.placeOf(item.path));
    }
    // An empty List is a valid answer, but an empty file means that the command that wrote it failed.
    empty &&= objects.length === 0 && splitDocuments(source.bytes).next().done === true;
  }
  if (empty) throw new UsageError(`${paths.map(fileName).join(', ')}: it is empty: ${hint}`);
  if (skipped > 0 && objects.length === 0) throw new UsageError(`${firstSkipped}: not an object with a name: ${hint}`);
  const more = skipped > 1 ? `, and ${skipped - 1} more` : '';
  return { objects, notes: skipped > 0 ? [`skipped what is not an object with a name: ${firstSkipped}${more}`] : [] };
}
