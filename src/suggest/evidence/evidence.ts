import type { CachedObject } from '../../model/cached-object.ts';
import type { MatcherSpec } from '../../policy/schema/matchers.ts';
import { Multimap } from '../../cache/multimap.ts';

/** How much a clue says by itself. */
export const WEIGHT = {
  /** The child carries the parent's own identity. */
  copy: 5,
  /** A key or a field that is named for the parent's kind. */
  named: 4,
  /** A key of the parent's API group, or one that speaks of an owner. */
  related: 3,
  /** The parent's operator reports the child, in a status or an Event. */
  reported: 2,
  /** It could be chance, and counts only with a second sign. */
  weak: 1,
  /** It looks like a dependency, and counts only if the parent's operator wrote the child. */
  doubtful: 0,
} as const;

/** One sign that an object is a parent's child. */
export interface Evidence {
  readonly child: CachedObject;
  readonly parent: CachedObject;
  readonly weight: number;
  /** What would find the parent by this sign, if anything can. */
  readonly matcher?: MatcherSpec;
  /** For people: "the label example.com/db names the Db". */
  readonly description: string;
}

/** Evidence with the same pattern would be one rule. */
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

  /** What a bare name can mean to an object: one beside it or cluster-scoped, or to a cluster-scoped object any. */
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

/** Whether some run of the text's words spells the kind, its plural or a short name. */
export function mentionsKind(text: string, { kind: { kind, plural, shortNames } }: CachedObject): boolean {
  const spellings = [kind.toLowerCase(), plural, ...shortNames];
  if (kind === 'PersistentVolumeClaim') spellings.push('claim', 'volume');
  const words = wordsOf(text);
  return words.some((_, from) => [1, 2, 3, 4].some((n) => spellings.includes(words.slice(from, from + n).join(''))));
}
