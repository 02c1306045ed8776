/** The part of the cache that matchers may read. */
import type { Catalog } from '../model/catalog.ts';
import type { CachedObject } from '../model/cached-object.ts';
import type { OwnerReference } from '../model/object.ts';
import type { Unknown } from '../model/reason.ts';
import type { Resolution } from '../policy/kinds.ts';
import type { MatcherOf, ObjectSet } from '../policy/policy.ts';

export interface View {
  readonly catalog: Catalog;
  kindsOf(set: ObjectSet): Resolution;
  /** Why the objects of a kind, in one namespace or in all, are not fully known. */
  whyUnknown(kindId: string, namespace?: string): Unknown | undefined;
  /** Whether the kind is in the cache at all. */
  watches(kindId: string): boolean;
  get(kindId: string, namespace: string, name: string): CachedObject | undefined;
  /** The objects of that name in all namespaces. */
  named(kindId: string, name: string): readonly CachedObject[];
  /** The object behind one of `entry`'s references, of whatever kind. */
  owner(entry: CachedObject, reference: OwnerReference): CachedObject | Unknown | undefined;
  /** The possible parents whose field, as the matcher reads it, may name the child. */
  claimants(matcher: MatcherOf<'parentField'>, parents: ObjectSet, child: CachedObject): readonly CachedObject[];
  /** The parents on which the matcher's expression throws. */
  failingClaimants(matcher: MatcherOf<'parentField'>, parents: ObjectSet): readonly CachedObject[];
  /** The Events whose message may name the child. */
  mentions(matcher: MatcherOf<'event'>, child: CachedObject): readonly CachedObject[];
}
