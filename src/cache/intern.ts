import { LRUCache } from 'lru-cache';

const LONGEST_KEY = 2048;
const recent = new LRUCache<string, object>({ max: 8192 });

/** Returns a shared copy of the value. Siblings mostly have equal labels, annotations and owners, and arrive together. */
export function intern<T extends object>(value: T): T {
  const key = JSON.stringify(value);
  const known = recent.get(key) as T | undefined;
  if (!known && key.length < LONGEST_KEY) recent.set(key, value);
  return known ?? value;
}
