/** Compares the schemas of two versions of a CRD, and the content of an object as two versions show it. */
import { isDeepStrictEqual } from 'node:util';
import { isRecord, own } from '../model/object.ts';

/** The parts of a structural schema that decide what the API server prunes and what it adds. */
export interface Schema {
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema | boolean;
  readonly items?: Schema;
  readonly default?: unknown;
  readonly nullable?: boolean;
  readonly 'x-kubernetes-preserve-unknown-fields'?: boolean;
  readonly 'x-kubernetes-embedded-resource'?: boolean;
}

const ANYTHING: Schema = { 'x-kubernetes-preserve-unknown-fields': true, nullable: true };

/** The schema of an object's fields that `properties` does not name, or undefined if they are pruned. */
function otherFields(schema: Schema): Schema | undefined {
  const { additionalProperties: others } = schema;
  if (others) return others === true ? { nullable: true } : others;
  return schema['x-kubernetes-preserve-unknown-fields'] ? ANYTHING : undefined;
}

function fieldOf(schema: Schema, name: string): Schema | undefined {
  return own(schema.properties ?? {}, name) ?? otherFields(schema);
}

function itemsOf(schema: Schema): Schema | undefined {
  return schema.items ?? (schema === ANYTHING ? ANYTHING : undefined);
}

/** Whether `test` holds for the two schemas and for every pair of schemas below them. Undefined stands for a pruned field. */
function everywhere(a: Schema | undefined, b: Schema | undefined, test: (a?: Schema, b?: Schema) => boolean): boolean {
  if (!test(a, b)) return false;
  if (!a || !b || a === b) return true;
  return (
    Object.keys({ ...a.properties, ...b.properties }).every((name) =>
      everywhere(fieldOf(a, name), fieldOf(b, name), test),
    ) &&
    everywhere(otherFields(a), otherFields(b), test) &&
    (!(a.items ?? b.items) || everywhere(itemsOf(a), itemsOf(b), test))
  );
}

/** Whether every object that `from` allows passes through `to` with no field pruned and no default added. */
export function passesUnchanged(from: Schema, to: Schema): boolean {
  return everywhere(from, to, (before, after) => {
    if (after?.default !== undefined && !isDeepStrictEqual(after.default, before?.default)) return false;
    if (!before || after === ANYTHING) return true;
    const keeps = (flag: 'nullable' | 'x-kubernetes-embedded-resource'): boolean => !before[flag] || !!after?.[flag];
    return after !== undefined && keeps('nullable') && keeps('x-kubernetes-embedded-resource');
  });
}

/** Whether `to` has every field that `from` has. */
export function keepsFields(from: Schema, to: Schema): boolean {
  return everywhere(from, to, (before, after) => !before || after !== undefined);
}

/** The path of the first value in `part` that `whole` lacks or holds differently, such as `.spec.size`. */
export function firstMissing(part: unknown, whole: unknown): string | undefined {
  const comparable = Array.isArray(part) ? Array.isArray(whole) : isRecord(part) && isRecord(whole);
  if (!comparable) return part === whole ? undefined : '';
  for (const [key, value] of Object.entries(part as object)) {
    const below = firstMissing(value, own(whole as Record<string, unknown>, key));
    if (below !== undefined) return `${Array.isArray(part) ? `[${key}]` : `.${key}`}${below}`;
  }
  return undefined;
}
