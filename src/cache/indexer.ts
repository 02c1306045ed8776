import type { CachedObject } from '../model/cached-object.ts';
import { Multimap } from './multimap.ts';
import { mentionedIn } from '../match/event.ts';
import { claimsOf } from '../match/parent-field.ts';
import { isRecord } from '../model/object.ts';
import { isUnknown } from '../model/reason.ts';
import type { MatcherOf } from '../policy/policy.ts';

/** The keys under which an index files an entry. It must give the same keys whenever it is asked. */
export type KeysOf = (entry: CachedObject) => readonly string[];

/** The objects of one kind, with indexes that are built when first asked for and then kept current. */
export class Indexer {
  private readonly namespaces = new Map<string, Map<string, CachedObject>>();
  private readonly indexes = new Map<unknown, { keysOf: KeysOf; entries: Multimap<CachedObject> }>();

  get(namespace: string, name: string): CachedObject | undefined {
    return this.namespaces.get(namespace)?.get(name);
  }

  *entries(namespace?: string): Generator<CachedObject, void, void> {
    if (namespace !== undefined) yield* this.namespaces.get(namespace)?.values() ?? [];
    else for (const names of this.namespaces.values()) yield* names.values();
  }

  /** Looks up a key in an index, building the index on first use. @param identity Any value that identifies the index. */
  lookUp(identity: unknown, keysOf: KeysOf, key: string): Iterable<CachedObject> {
    let index = this.indexes.get(identity);
    if (!index) {
      this.indexes.set(identity, (index = { keysOf, entries: new Multimap() }));
      for (const entry of this.entries()) for (const one of keysOf(entry)) index.entries.add(one, entry);
    }
    return index.entries.get(key);
  }

  dropIndexes(): void {
    this.indexes.clear();
  }

  set(entry: CachedObject): void {
    let names = this.namespaces.get(entry.namespace);
    if (!names) this.namespaces.set(entry.namespace, (names = new Map<string, CachedObject>()));
    const previous = names.get(entry.name);
    if (previous) this.unindex(previous);
    names.set(entry.name, entry);
    for (const { keysOf, entries } of this.indexes.values()) for (const key of keysOf(entry)) entries.add(key, entry);
  }

  delete(entry: CachedObject): void {
    const names = this.namespaces.get(entry.namespace);
    names?.delete(entry.name);
    if (names?.size === 0) this.namespaces.delete(entry.namespace);
    this.unindex(entry);
  }

  private unindex(entry: CachedObject): void {
    for (const { keysOf, entries } of this.indexes.values())
      for (const key of keysOf(entry)) entries.delete(key, entry);
  }
}

// Parents and Events are indexed by the children that they name: `namespace/name`, or `/name`.

/** Special index keys. They cannot be mistaken for a child's key, because no name contains a slash. */
export const FAILED = '//failed';
export const ANY_NAMESPACE = '*';

export function claimKeys(
  matcher: MatcherOf<'parentField'>,
  parent: CachedObject,
  clusterScopedChildren: boolean,
): string[] {
  const claims = claimsOf(matcher, parent);
  if (isUnknown(claims)) return [FAILED];
  return [...claims.values()]
    .flat()
    .flatMap(({ namespace, name }) => [
      `${(namespace ?? parent.namespace) || ANY_NAMESPACE}/${name}`,
      ...(clusterScopedChildren ? [`/${name}`] : []),
    ]);
}

export function mentionKeys(matcher: MatcherOf<'event'>, event: CachedObject): string[] {
  const subject = event.fields?.involvedObject;
  const home = isRecord(subject) && typeof subject.namespace === 'string' ? subject.namespace : '';
  return mentionedIn(matcher, event.fields).flatMap(({ namespace, name }) =>
    namespace ? [`${namespace}/${name}`] : [`${home || ANY_NAMESPACE}/${name}`, `/${name}`],
  );
}
