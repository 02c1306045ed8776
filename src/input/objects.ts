/** Saved objects, checked as far as decisions rely on them: no API server has vouched for these. */
import { UsageError } from '../model/errors.ts';
import { isRecord, type KubeObject } from '../model/object.ts';
import { describeProblem } from '../policy/policy.ts';
import { splitDocuments } from './split.ts';
import { itemsIn, type Item } from './documents.ts';
import { fileName, sourcesIn } from './files.ts';
import { BadInput } from './fragment.ts';
import { describePlace, type Path } from './place.ts';

export interface SavedObject extends KubeObject {
  readonly apiVersion: string;
  readonly kind: string;
}

export interface Saved {
  readonly objects: SavedObject[];
  readonly notes: string[];
}

type Fields = Record<string, unknown>;

const TEXTS = ['name', 'namespace', 'uid', 'resourceVersion', 'creationTimestamp', 'deletionTimestamp'];
const TYPE_FIELDS = Object.entries({ apiVersion: /^([-a-z0-9.]+\/)?[-a-z0-9]+$/, kind: /^[A-Za-z][-A-Za-z0-9]*$/ });
const REFERENCE = ['apiVersion', 'kind', 'name', 'uid'];

function refuse({ fragment, path: base }: Item, path: Path, message: string): never {
  throw new BadInput(fragment.placeOf([...base, ...path]), describeProblem({ path, message }));
}

/** A number or a boolean where text belongs is read as it was typed: `1.10` is not `1.1`. */
function makeText(item: Item, fields: Fields, path: Path, key: string, absent?: string): void {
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
    for (const key of Object.keys(dictionary)) makeText(item, dictionary, ['metadata', field], key, '');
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
      makeText(item, fields, path, key);
      if (required && !fields[key]) refuse(item, path, `needs ${key}`);
    }
  });
}

/** Undefined for what is no object at all, such as a kustomization or a chart's values. */
function checked(item: Item): SavedObject | undefined {
  const { value } = item;
  if (!isRecord(value)) return undefined;
  if (value.items && !value.kind) refuse(item, [], 'the list has no kind: was the file cut short?');
  const { metadata } = value;
  if (!isRecord(metadata) || metadata.name === undefined) return undefined;
  for (const [field, pattern] of TYPE_FIELDS) {
    const text = value[field];
    if (typeof text !== 'string' || !pattern.test(text)) refuse(item, [field], text ? 'is not valid' : 'is required');
  }
  for (const key of TEXTS) makeText(item, metadata, ['metadata'], key);
  if (!metadata.name) refuse(item, ['metadata', 'name'], 'is empty');
  for (const field of ['labels', 'annotations']) checkDictionary(item, metadata, field);
  checkList(item, metadata, 'ownerReferences', REFERENCE, true);
  checkList(item, metadata, 'managedFields', ['manager', 'time'], false);
  return value as unknown as SavedObject;
}

/** @param slim Cuts each object down on arrival, so that a dump is never held whole. */
export async function readObjects(paths: readonly string[], slim = (object: SavedObject) => object): Promise<Saved> {
  const objects: SavedObject[] = [];
  let [strays, firstStray, empty] = [0, '', true];
  for await (const source of sourcesIn(paths)) {
    for (const item of itemsIn(source, 'objects')) {
      if (item instanceof BadInput) throw item;
      const object = checked(item);
      if (object) objects.push(slim(object));
      else if (strays++ === 0) firstStray = describePlace(item.fragment.placeOf(item.path));
    }
    // An empty List says that there is nothing. An empty file says that whatever was to write it failed.
    empty &&= objects.length === 0 && splitDocuments(source.bytes).next().done === true;
  }
  const hint = 'give the output of kubectl get -o yaml or -o json';
  if (empty) throw new UsageError(`${paths.map(fileName).join(', ')}: it is empty: ${hint}`);
  if (strays > 0 && objects.length === 0) throw new UsageError(`${firstStray}: not an object with a name: ${hint}`);
  const more = strays > 1 ? `, and ${strays - 1} more` : '';
  return { objects, notes: strays > 0 ? [`skipped what is not an object with a name: ${firstStray}${more}`] : [] };
}
