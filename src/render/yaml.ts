/** Reads YAML as Argo CD, Helm and Kustomize do: by the rules of YAML 1.1, and with the last of a repeated key. */
import { FAILSAFE_SCHEMA, load, Type, YAMLException } from 'js-yaml';
import { INPUT_LIMITS } from '../read/files/files.ts';
import { scalar } from '../read/files/fragment.ts';
import { placeAt } from '../read/files/place.ts';
import { splitDocuments } from '../read/files/split.ts';
import { isRecord } from '../model/object.ts';
import { Unrenderable } from './unrenderable.ts';

function integer(text: string): number {
  const digits = text.replace(/^[-+]|_/g, '').replace(/^0(?=[0-7]+$)/, '0o');
  return text.startsWith('-') ? -Number(digits) : Number(digits);
}

const SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar('merge', /^<<$/),
    scalar('null', /^(~|null|Null|NULL|)$/, () => null),
    scalar('bool', /^([yYnN]|yes|Yes|YES|no|No|NO|on|On|ON|off|Off|OFF|true|True|TRUE|false|False|FALSE)$/, (text) =>
      /^(y|on|t)/i.test(text),
    ),
    scalar('int', /^[-+]?(0b[01_]+|0o[0-7_]+|0x[\da-fA-F_]+|\d[\d_]*)$/, integer),
    scalar('float', /^[-+]?(\.\d+|\d[\d_]*(\.[\d_]*)?)([eE][-+]?\d+)?$/, (text) => Number(text.replaceAll('_', ''))),
  ],
  explicit: [
    scalar('binary', /^/, (text) => Buffer.from(text, 'base64').toString()),
    scalar('timestamp', /^/),
    ...(['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('!', { kind, multi: true })),
  ],
});

/** Whether the value, with its aliases expanded, is within this size and the limit on nesting. */
function fits(value: unknown, size: number): boolean {
  let room = size;
  const visit = (inner: unknown, depth: number): boolean => {
    room -= typeof inner === 'string' ? inner.length + 1 : 1;
    if (room < 0 || depth > INPUT_LIMITS.nesting) return false;
    return (
      typeof inner !== 'object' ||
      Object.entries(inner ?? {}).every((pair) => pair.every((one) => visit(one, depth + 1)))
    );
  };
  return visit(value, 0);
}

/** Yields each document that is not empty. An error gives the line, but no text, which may be a Secret's. */
export function* documentsIn(bytes: Buffer, name: string): Generator<unknown, void, void> {
  for (const { start, end } of splitDocuments(bytes)) {
    const size = (end - start) * INPUT_LIMITS.aliasGrowth + INPUT_LIMITS.aliasAllowance;
    const options = { schema: SCHEMA, json: true, maxDepth: INPUT_LIMITS.nesting, maxTotalMergeKeys: size / 8 };
    let value: unknown;
    try {
      value = load(bytes.toString('utf8', start, end), options);
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const { line } = placeAt({ name, bytes }, start, { line: (error.mark?.line ?? 0) + 1, col: 1 });
      throw new Unrenderable(`Line ${line} of ${name} is not valid YAML or JSON.`);
    }
    if (!fits(value, size)) throw new Unrenderable(`The aliases in ${name} expand it beyond the limit.`);
    if (value !== null && value !== undefined) yield value;
  }
}

export function firstDocument(text: Buffer | string, name: string): unknown {
  return documentsIn(typeof text === 'string' ? Buffer.from(text) : text, name).next().value;
}

/** Go reads the names of a struct's fields in any case, so `Resources` must be checked as `resources` is. */
export function fieldName(key: string): string {
  return key.normalize('NFKC').toLowerCase();
}

/** Every value that Go could read at this path of fields. A list stands for its items. */
export function fieldsAt(value: unknown, ...path: string[]): unknown[] {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsAt(item, ...path));
  const [field, ...rest] = path;
  if (field === undefined) return value === null || value === undefined ? [] : [value];
  return Object.entries(isRecord(value) ? value : {}).flatMap(([key, inner]) =>
    fieldName(key) === fieldName(field) ? fieldsAt(inner, ...rest) : [],
  );
}

export function textsAt(value: unknown, ...path: string[]): string[] {
  return fieldsAt(value, ...path).flatMap((one) => (typeof one === 'object' || one === '' ? [] : [`${one as string}`]));
}
