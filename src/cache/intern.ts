/**
 * Siblings mostly have equal labels, annotations and owners, and arrive close together. They share one copy.
 * The table is only a means to that, so it is simply emptied when full.
 */
const CAPACITY = 8192;
const indexer = new Map<string, unknown>();

export function intern<T>(value: T): T {
  const key = JSON.stringify(value);
  const known = indexer.get(key) as T | undefined;
  if (known !== undefined) return known;
  if (indexer.size >= CAPACITY) indexer.clear();
  if (key.length < 2048) indexer.set(key, value);
  return value;
}
