/** The read-only face of the store: all that matching and deciding may know. */
import type { Catalog } from '../model/catalog.ts';
import type { Entry } from '../model/entry.ts';
import type { OwnerReference } from '../model/object.ts';
import type { Gap } from '../model/reason.ts';
import type { Resolution } from '../policy/kinds.ts';
import type { MatcherOf, ObjectSet } from '../policy/policy.ts';

export interface View {
  readonly catalog: Catalog;
  kindsOf(set: ObjectSet): Resolution;
  /** Why the objects of a kind, in one namespace or in all, are not fully known. */
  gap(kindId: string, namespace?: string): Gap | undefined;
  /** Whether the kind is in the cache at all. */
  watches(kindId: string): boolean;
  get(kindId: string, namespace: string, name: string): Entry | undefined;
  /** The objects of that name in all namespaces. */
  named(kindId: string, name: string): readonly Entry[];
  /** The object behind one of `entry`'s references, of whatever kind. */
  owner(entry: Entry, reference: OwnerReference): Entry | Gap | undefined;
  /** The objects of the parent's kinds whose field may name the child. */
  claimants(matcher: MatcherOf<'parentField'>, parents: ObjectSet, child: Entry): readonly Entry[];
  /** The parents on which the matcher's expression throws. */
  failingClaimants(matcher: MatcherOf<'parentField'>, parents: ObjectSet): readonly Entry[];
  /** The Events whose message may name the child. */
  mentions(matcher: MatcherOf<'event'>, child: Entry): readonly Entry[];
}
