import { Multimap } from '../../cache/multimap.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { DEFAULT_INSTANCE_LABELS } from '../../model/keys.ts';
import type { Dictionary } from '../../model/object.ts';
import type { MatcherSpec } from '../../policy/schema/matchers.ts';
import type { Inventory } from '../inventory.ts';

/** How strong a piece of evidence is on its own. */
export const WEIGHT = {
  /** The child has a copy of the parent's tracking-id or last-applied-configuration. */
  copy: 5,
  /** A key or a field that is named for the parent's kind. */
  named: 4,
  /** A key in the parent's API group, or one with a word such as "owner" in it. */
  related: 3,
  /** The parent holds the child's manifest, or its operator reports the child in a status or an Event. */
  reported: 2,
  /** It could be a coincidence, and counts only if something else supports it. */
  weak: 1,
  /** It looks like a dependency, and counts only if the parent's operator wrote the child. */
  doubtful: 0,
} as const;

/** Where evidence was found. Two signs from different places are independent of each other. */
export type EvidencePlace = 'copy' | 'key' | 'name' | 'parent' | 'manifest' | 'child' | 'event' | 'release' | 'writer';

/** What a rule must ask of its children besides their kind. */
export interface Narrowing {
  readonly labels?: Dictionary;
  /** The keys of labels that must be present, with any value. */
  readonly labelKeys?: readonly string[];
  /** A CEL condition. */
  readonly where?: string;
}

/** One indication that an object is the child of a parent. */
export interface Evidence {
  readonly child: CachedObject;
  readonly parent: CachedObject;
  readonly weight: number;
  readonly place: EvidencePlace;
  /** The parent's field in which it was found. */
  readonly path?: string;
  /** The child refers to the parent in a way in which it could also refer to something that it only uses. */
  readonly mayBeUse?: boolean;
  /** The matcher that would find the parent from this evidence, if there is one. */
  readonly matcher?: MatcherSpec;
  /** What the matcher is only right together with. */
  readonly narrowing?: Narrowing;
  /** The matcher would also fit an object that merely has a certain name, so the rule needs a mark of the operator. */
  readonly needsMark?: boolean;
  /** The matcher and the narrowing name today's objects outright, and so will find no later child. */
  readonly pinned?: boolean;
  /** Shown to the user, such as "the label example.com/db names the Db". */
  readonly description: string;
}

/** Evidence with the same pattern can be covered by one rule. */
export function patternOf({ child, parent, matcher, narrowing }: Evidence): string {
  return `${parent.kind.id} ${child.kind.id} ${JSON.stringify([matcher, narrowing])}`;
}

export class ByName {
  private readonly entries = new Multimap<CachedObject>();
  private readonly byUid: ReadonlyMap<string, CachedObject>;

  constructor(readonly all: readonly CachedObject[]) {
    this.byUid = new Map(all.map((entry) => [entry.uid, entry]));
    for (const entry of all)
      for (const place of [entry.namespace, '*']) this.entries.add(`${place}/${entry.name}`, entry);
  }

  in(namespace: string, name: string): CachedObject[] {
    return [...this.entries.get(`${namespace}/${name}`)];
  }

  withUid(uid: string): CachedObject | undefined {
    return this.byUid.get(uid);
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

export function hasWord(text: string, words: readonly string[]): boolean {
  return wordsOf(text).some((word) => words.includes(word));
}

/** The part of a label's or annotation's key before the slash, or '' if it has none. */
export function domainOf(key: string): string {
  return key.slice(0, Math.max(0, key.indexOf('/')));
}

/** Whether Kubernetes, Argo CD, Helm or Kinship defines the key, so that it says nothing about an operator. */
export function isCommonKey(key: string): boolean {
  return /(^|\.)(kubernetes\.io|helm\.sh|argocd\.argoproj\.io|kinship\.dev)$/.test(domainOf(key));
}

/** Whether the key's domain is the object's API group, or lies above or below it. */
export function isInGroupOf(key: string, { kind: { group } }: CachedObject): boolean {
  const domain = domainOf(key);
  return domain !== '' && group !== '' && (`.${group}`.endsWith(`.${domain}`) || domain.endsWith(`.${group}`));
}

/** The keys of the object's labels and annotations, with their values. */
export function keysOf(entry: CachedObject, { traceOf }: Pick<Inventory, 'traceOf'>): Dictionary {
  return { ...entry.labels, ...traceOf(entry).annotations };
}

/** The labels by which an Argo CD may track objects. */
export function trackingLabelsOf({ predictor }: Inventory): string[] {
  return [...DEFAULT_INSTANCE_LABELS, ...predictor.argocd.labelKeys];
}

/** Whether the key is one that a program which copies objects would write. */
export function isCopyKey(key: string): boolean {
  return /replicat(e|or)|reflect|cop(y|ie)|clone|mirror|propagat|origin(?!al)/i.test(key) && !isCommonKey(key);
}
