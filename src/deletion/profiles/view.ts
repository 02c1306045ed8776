/** Lets the matchers, which were written for the controller's cache, work on the view of a prediction. */
import type { View } from '../../match/view.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';
import { kindIdOf, NAMESPACE } from '../../model/kind.ts';
import type { Unknown } from '../../model/reason.ts';
import { resolveKinds } from '../../policy/kinds.ts';
import type { ObjectSet } from '../../policy/policy.ts';
import { kindsOfSet, type Profile } from '../../policy/profile/profile.ts';
import { ClusterView } from '../cluster-view.ts';
import { hasUid } from '../fields.ts';

/** The cluster as the profiles' switches see it. */
export function switchesOf(cluster: ClusterView): ClusterView {
  const { contents } = cluster;
  const { switches: store } = contents;
  return store
    ? cluster.memoized(switchesOf, () => new ClusterView({ ...contents, store, switches: undefined }))
    : cluster;
}

export function matchersViewOf(cluster: ClusterView): View {
  return cluster.memoized(matchersViewOf, (): View => {
    const { store, catalog } = cluster.contents;
    const storeFor = (kindId: string): typeof store =>
      (kindId === NAMESPACE.id ? switchesOf(cluster) : cluster).contents.store;
    const whyUnknown = (kindId: string, namespace?: string): Unknown | undefined =>
      storeFor(kindId).indexer(kindId) || !catalog.find(kindId)
        ? storeFor(kindId).whyUnknown(kindId, namespace)
        : { reason: 'Waiting', message: `no ${kindId} was read` };
    const byName = (): ReadonlyMap<string, readonly CachedObject[]> =>
      cluster.memoized('name', () => groupBy(cluster.objects, ({ name }) => name));
    return {
      catalog,
      kindsOf: (set) => cluster.memoized(set.spec, () => resolveKinds(set.spec, catalog)),
      whyUnknown,
      watches: (kindId) => store.indexer(kindId) !== undefined,
      get: (kindId, namespace, name) => storeFor(kindId).get(kindId, namespace, name),
      named: (kindId, name) =>
        byName()
          .get(name)
          ?.filter(({ kind }) => kind.id === kindId) ?? [],
      owner(entry, reference) {
        const owner = store.get(kindIdOf(reference), entry.namespace, reference.name);
        return owner && hasUid(owner, reference.uid) ? owner : whyUnknown(kindIdOf(reference), entry.namespace);
      },
      // A profile follows a parent's field from the parent, and has no matcher for Events.
      claimants: () => [],
      failingClaimants: () => [],
      mentions: () => [],
    };
  });
}

/** The objects of the set's kinds, whether or not it selects them. */
export function objectsOfSet(set: ObjectSet, cluster: ClusterView): CachedObject[] {
  return kindsOfSet(set, cluster.contents.catalog).flatMap(({ id }) => cluster.byKind.get(id) ?? []);
}

/** The profiles that have parents of the kind. */
export function profilesOfKind(cluster: ClusterView, kindId: string): readonly Profile[] {
  const byKind = cluster.memoized(profilesOfKind, () => {
    const { profiles = [], catalog } = cluster.contents;
    const pairs = profiles.flatMap((profile) => kindsOfSet(profile.parent, catalog).map(({ id }) => ({ id, profile })));
    return new Map([...groupBy(pairs, ({ id }) => id)].map(([id, some]) => [id, some.map(({ profile }) => profile)]));
  });
  return byKind.get(kindId) ?? [];
}
