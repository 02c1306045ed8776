/** What could not be read may be deleted too, and may take objects that were read along with it. */
import { NAMESPACE } from '../../model/kind.ts';
import type { ClusterView } from '../cluster-view.ts';
import { ifAllowed } from './containers.ts';
import { ANY_OBJECT, Effects, mayGo, type Effect } from '../effects.ts';
import { STORAGE_BINDINGS } from '../fields.ts';
import { garbageCollection, remainingOwners } from './garbage-collector.ts';
import type { ApplicationReach, DeletionRule } from '../run.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';

/** For each cluster, the namespaces in which something goes, each with the first effect there. '' is the whole cluster. */
function reachOf(effects: Effects, applications: readonly ApplicationReach[]): Map<ClusterView, Map<string, Effect>> {
  const reach = new Map<ClusterView, Map<string, Effect>>();
  const extend = (cluster: ClusterView, namespace: string, effect: Effect): void => {
    const namespaces = reach.get(cluster) ?? new Map<string, Effect>();
    reach.set(cluster, namespaces.set(namespace, namespaces.get(namespace) ?? effect));
  };
  for (const { cluster, effect, namespaces } of applications)
    for (const one of ['', ...namespaces]) extend(cluster, one, effect);
  for (const effect of effects.all) {
    const { cluster, key, entry, cause } = effect;
    if (!entry || !mayGo(effect)) continue;
    // A claim's volume is cluster-scoped, but owns nothing, so it does not bring the whole cluster within reach.
    const isVolume = cause && STORAGE_BINDINGS.some(({ storageKind }) => storageKind === key.kindId);
    if (!isVolume) extend(cluster, key.namespace, effect);
    if (key.kindId === NAMESPACE.id) extend(cluster, key.name, effect);
  }
  return reach;
}

function withUnreadOwners(cluster: ClusterView): ReadonlyMap<string, readonly CachedObject[]> {
  return cluster.memoized(withUnreadOwners, () => {
    const none = new Effects();
    const hasUnread = (entry: CachedObject): boolean =>
      remainingOwners(none, cluster, entry).some(({ state }) => state === 'unread');
    return groupBy(cluster.objects.filter(hasUnread), ({ namespace }) => namespace);
  });
}

/** An owner that was not read may itself belong to something that goes. */
export const unreadOwners: DeletionRule = ({ view, effects, reaches }) => ({
  onRest() {
    if (view.clusters.every((cluster) => withUnreadOwners(cluster).size === 0)) return;
    for (const [cluster, namespaces] of reachOf(effects, reaches)) {
      for (const [namespace, cause] of namespaces) {
        for (const entry of withUnreadOwners(cluster).get(namespace) ?? []) {
          const consequence = ifAllowed(
            entry,
            garbageCollection(cluster, entry, remainingOwners(effects, cluster, entry)),
          );
          if (consequence.outcome !== 'Kept') effects.add(cause, cluster, entry, consequence);
        }
      }
    }
  },
});

/** Adds one Unknown for each kind that could not be listed where the deletion reaches, and each silent API group. */
function addUnlistedKinds(effects: Effects, applications: readonly ApplicationReach[]): void {
  for (const [cluster, namespaces] of reachOf(effects, applications)) {
    const { catalog } = cluster.contents;
    const everywhere = namespaces.get('');
    for (const [namespace, cause] of everywhere ? new Map([['', everywhere]]) : namespaces) {
      const add = (kindId: string, why: string): void => {
        const reason = `Some may go, but ${why}.`;
        effects.add(cause, cluster, { kindId, namespace, name: ANY_OBJECT }, { outcome: 'Unknown', reason });
      };
      for (const { id, namespaced } of catalog.watchable()) {
        const why = (namespaced || !namespace) && cluster.whyUnlisted(id, namespace, 'them');
        if (why) add(id, namespaced && !namespace ? `${why} across namespaces` : why);
      }
      for (const group of catalog.doubtful) add(`${ANY_OBJECT}.${group}`, `the API group ${group} does not answer`);
    }
  }
}

export const unlistedKinds: DeletionRule = ({ effects, reaches }) => ({
  finish: () => addUnlistedKinds(effects, reaches),
});
