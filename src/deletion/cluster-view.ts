/** One cluster's objects, indexed by each relation along which a deletion can spread. */
import type { Catalog } from '../model/catalog.ts';
import { allOwners, keyOf, type CachedObject, type ObjectKey } from '../model/cached-object.ts';
import { groupBy } from '../model/group-by.ts';
import { TRACKING_ID } from '../model/keys.ts';
import { kindId, kindIdOf, resourceName } from '../model/kind.ts';
import { parseTrackingId } from '../model/tracking-id.ts';
import type { ArgoCd } from '../argocd/argocd.ts';
import { inferredOwner, type ObjectLookup } from '../argocd/inferred-owners.ts';
import { Placements } from '../argocd/placement.ts';
import type { Profile } from '../policy/profile/profile.ts';
import { boundClaimOf } from './fields.ts';

export interface ClusterContents {
  readonly store: ObjectLookup & { entries(): Iterable<CachedObject> };
  readonly catalog: Catalog;
  readonly argocd: ArgoCd;
  /** What operators delete. Without a profile for its kind, a custom resource may delete anything that points to it. */
  readonly profiles?: readonly Profile[];
  /** The objects that the profiles' switches read, from all namespaces. Default: `store`. */
  readonly switches?: ClusterContents['store'];
  /** The objects come from files, so one that is missing may still exist. */
  readonly saved: boolean;
  /** The kubeconfig's context, if this is Argo CD's own cluster and the command is about another. */
  readonly context?: string;
}

/** For each relation, the objects that an entry points to. */
const RELATIONS = {
  owner: (entry: CachedObject): ObjectKey[] =>
    allOwners(entry).map((owner) => ({ kindId: kindIdOf(owner), namespace: entry.namespace, name: owner.name })),
  inferredOwner: (entry: CachedObject, { store, argocd }: ClusterContents): ObjectKey[] =>
    [inferredOwner(entry, store, argocd) ?? []].flat(),
  claim: (entry: CachedObject): ObjectKey[] => [boundClaimOf(entry) ?? []].flat(),
  /** A parent that need not be an owner: the one that Kinship links to, or whose tracking-id was copied. */
  parent: ({ managed, annotations }: CachedObject): ObjectKey[] => {
    const id = parseTrackingId(annotations[TRACKING_ID]);
    const copiedFrom = id && { kindId: kindId(id.kind, id.group), namespace: id.namespace, name: id.name };
    return [managed?.parent ?? copiedFrom ?? []].flat();
  },
};

export class ClusterView {
  readonly placements: Placements;
  readonly objects: readonly CachedObject[];
  private readonly indexes = new Map<unknown, unknown>();

  constructor(readonly contents: ClusterContents) {
    this.placements = new Placements(contents.argocd, contents.store);
    this.objects = [...contents.store.entries()];
  }

  get byNamespace(): ReadonlyMap<string, readonly CachedObject[]> {
    return this.memoized('namespace', () => groupBy(this.objects, ({ namespace }) => namespace));
  }

  get byKind(): ReadonlyMap<string, readonly CachedObject[]> {
    return this.memoized('kind', () => groupBy(this.objects, ({ kind }) => kind.id));
  }

  /** The objects with each Application's tracking label or tracking-id, including those that an owner hides. */
  get byApplication(): ReadonlyMap<string | undefined, readonly CachedObject[]> {
    return this.memoized('application', () => groupBy(this.objects, (entry) => this.placements.claimOf(entry)?.name));
  }

  /** Builds an index on first use, and keeps it for every later prediction. @param identity Any value that names it. */
  memoized<T>(identity: unknown, build: () => T): T {
    if (!this.indexes.has(identity)) this.indexes.set(identity, build());
    return this.indexes.get(identity) as T;
  }

  /** A view with no objects, for a cluster that was not read. */
  blank(): ClusterView {
    const nothing = (): undefined => undefined;
    const store = { get: nothing, indexer: nothing, whyUnknown: nothing, entries: () => [] };
    return new ClusterView({ ...this.contents, store, switches: undefined, saved: false, context: undefined });
  }

  /** The key without its namespace, if the kind is cluster-scoped. */
  scoped(key: ObjectKey): ObjectKey {
    return this.contents.catalog.find(key.kindId)?.namespaced === false ? { ...key, namespace: '' } : key;
  }

  get({ kindId, namespace, name }: ObjectKey): CachedObject | undefined {
    return this.contents.store.get(kindId, namespace, name);
  }

  /** The objects that have `key` as their owner, their claim, and so on. */
  having(relation: keyof typeof RELATIONS, key: ObjectKey): readonly CachedObject[] {
    const index = this.memoized(RELATIONS[relation], () => {
      const related = new Map<string, CachedObject[]>();
      for (const entry of this.objects) {
        for (const target of RELATIONS[relation](entry, this.contents)) {
          const name = keyOf(this.scoped(target));
          if (!related.get(name)?.push(entry)) related.set(name, [entry]);
        }
      }
      return related;
    });
    return (index.size > 0 && index.get(keyOf(key))) || [];
  }

  /**
   * Why the kind could not be listed in the namespace, or in all of them if it is ''.
   *
   * @param called What the sentence calls the objects, in place of their resource's name.
   */
  whyUnlisted(kindId: string, namespace: string, called?: string): string | undefined {
    const unknown = this.contents.store.whyUnknown(kindId, namespace || undefined);
    const kind = this.contents.catalog.find(kindId);
    return unknown?.reason === 'Forbidden' && kind
      ? `you may not list ${called ?? resourceName(kind)}`
      : unknown?.message;
  }

  /** Why an object that was not found may exist all the same. It is undefined if the object certainly does not. */
  whyUnread({ kindId, namespace }: ObjectKey): string | undefined {
    const { saved, store, catalog } = this.contents;
    if (saved) return 'it is not among the saved objects';
    return (
      this.whyUnlisted(kindId, namespace) ??
      (catalog.find(kindId) && !store.indexer(kindId) ? 'its kind was not read' : undefined)
    );
  }
}
