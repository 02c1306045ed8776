/**
 * Readers of JSON that take a value of the wrong type as absent. The web extension bundles them, and even zod/mini
 * would be a quarter of its script.
 */
import { isRecord } from '../model/object.ts';

export type JsonReader<T> = (value: unknown) => T | undefined;
export type Read<R> = R extends JsonReader<infer T> ? T : never;

export const anyText: JsonReader<string> = (value) => (typeof value === 'string' ? value : undefined);
/** An empty string counts as absent, as it does in Argo CD. */
export const filledText: JsonReader<string> = (value) => anyText(value) || undefined;
export const flag: JsonReader<boolean> = (value) => (typeof value === 'boolean' ? value : undefined);
export const anyList: JsonReader<unknown[]> = (value) => (Array.isArray(value) ? value : undefined);

/** A list with an item of the wrong type is absent as a whole, so that a part of it never passes for all. */
export function everyItem<T>(item: JsonReader<T>): JsonReader<T[]> {
  return (value) => {
    const items = anyList(value)?.map(item);
    return items?.every((one) => one !== undefined) ? items : undefined;
  };
}

export function recordOf<Shape extends Record<string, JsonReader<unknown>>>(
  shape: Shape,
): JsonReader<{ [Name in keyof Shape]?: Read<Shape[Name]> }> {
  const fields = Object.entries(shape);
  return (value) => {
    if (!isRecord(value)) return undefined;
    const record: Record<string, unknown> = {};
    for (const [name, read] of fields) if (name in value) record[name] = read(value[name]);
    return record as { [Name in keyof Shape]?: Read<Shape[Name]> };
  };
}
