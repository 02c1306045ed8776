import type { CachedObject } from '../../model/cached-object.ts';
import type { MatcherSpec } from '../../policy/schema/matchers.ts';
import { Multimap } from '../../cache/multimap.ts';

/** How strong a piece of evidence is on its own. */
export const WEIGHT = {
  /** The child has a copy of the parent's tracking-id or last-applied-configuration. */
  copy: 5,
  /** A key or a field that is named for the parent's kind. */
  named: 4,
  /** A key in the parent's API group, or one with a word such as "owner" in it. */
  related: 3,
  /** The parent's operator reports the child, in a status or an Event. */
  reported: 2,
  /** It could be a coincidence, and counts only if something else supports it. */
  weak: 1,
  /** It looks like a dependency, and counts only if the parent's operator wrote the child. */
  doubtful: 0,
} as const;

/** One indication that an object is the child of a parent. */
export interface Evidence {
  readonly child: CachedObject;
  readonly parent: CachedObject;
  readonly weight: number;
  /** The matcher that would find the parent from this evidence, if there is one. */
  readonly matcher?: MatcherSpec;
  /** Shown to the user, such as "the label example.com/db names the Db". */
  readonly description: string;
}

/** Evidence with the same pattern can be covered by one rule. */
export function patternOf({ child, parent, matcher }: Evidence): string {
  return `${parent.kind.id} ${child.kind.id} ${JSON.stringify(matcher)}`;
}

export class ByName {
  private readonly entries = new Multimap<CachedObject>();

  constructor(readonly all: readonly CachedObject[]) {
    for (const entry of all)
      for (const place of [entry.namespace, '*']) this.entries.add(`${place}/${entry.name}`, entry);
  }

  in(namespace: string, name: string): CachedObject[] {
    return [...this.entries.get(`${namespace}/${name}`)];
  }

  /** Resolves a name in the object's namespace or at cluster scope. A cluster-scoped object sees all namespaces. */
  seenFrom({ namespace, uid }: CachedObject, name: string): CachedObject[] {
    const found = namespace ? [...this.in(namespace, name), ...this.in('', name)] : this.in('*', name);
    return found.filter((entry) => entry.uid !== uid);
  }
}

/** `example.com/dbCluster-name` gives example, com, db, cluster and name. */
export function wordsOf(text: string): string[] {
  return text
    .replace(/([a-z0-9])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter(Boolean);
}

/** Whether consecutive words of the text spell the object's kind, its plural or one of its short names. */
export function mentionsKind(text: string, { kind: { kind, plural, shortNames } }: CachedObject): boolean {
  const spellings = [kind.toLowerCase(), plural, ...shortNames];
  if (kind === 'PersistentVolumeClaim') spellings.push('claim', 'volume');
  const words = wordsOf(text);
  return words.some((_, from) => [1, 2, 3, 4].some((n) => spellings.includes(words.slice(from, from + n).join(''))));
}
