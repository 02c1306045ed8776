/**
 * Siblings mostly have equal labels, annotations and owners, and arrive close together. They share one copy.
 * The table is only a means to that, so it is simply emptied when full.
 */
const CAPACITY = 8192;
const table = new Map<string, unknown>();

export function intern<T>(value: T): T {
  const key = JSON.stringify(value);
  const known = table.get(key) as T | undefined;
  if (known !== undefined) return known;
  if (table.size >= CAPACITY) table.clear();
  if (key.length < 2048) table.set(key, value);
  return value;
}
