/** Sets of objects by key. Most keys have one value, and a Set for each would cost more than the values do. */
export class Multimap<T extends object> {
  private readonly map = new Map<string, T | Set<T>>();

  add(key: string, value: T): void {
    const present = this.map.get(key);
    if (present instanceof Set) present.add(value);
    else this.map.set(key, present && present !== value ? new Set([present, value]) : value);
  }

  delete(key: string, value: T): void {
    const present = this.map.get(key);
    if (present instanceof Set) present.delete(value);
    if (present === value || (present instanceof Set && present.size === 0)) this.map.delete(key);
  }

  get(key: string): Iterable<T> {
    const present = this.map.get(key);
    return present instanceof Set ? present : present ? [present] : [];
  }
}
