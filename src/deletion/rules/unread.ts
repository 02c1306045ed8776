/** What could not be read may be deleted too, and may take objects that were read along with it. */
import { BUILTIN_KINDS } from '../../model/builtin-kinds.ts';
import { CRD, NAMESPACE, splitKindId } from '../../model/kind.ts';
import { counted } from '../../model/text.ts';
import type { ClusterView } from '../cluster-view.ts';
import { ifAllowed } from './containers.ts';
import { addNote, ANY_OBJECT, Effects, labelOfKey, mayGo, type Effect } from '../effects.ts';
import { finalizersOf, hasOwnUid, STORAGE_BINDINGS } from '../fields.ts';
import { garbageCollection, remainingOwners } from './garbage-collector.ts';
import type { ApplicationReach, DeletionRule, Run } from '../run.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';
import { isOperatorFinalizer } from './caveats.ts';

const isStorage = (kindId: string): boolean => STORAGE_BINDINGS.some(({ storageKind }) => storageKind === kindId);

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
    const isVolume = cause && isStorage(key.kindId);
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

/** Any object may own these, and they are the data that every cluster has. */
const CORE_DATA = ['PersistentVolumeClaim', 'Secret'];
const WORKLOAD_CHILDREN = ['ReplicaSet.apps', 'ControllerRevision.apps', 'Job.batch', 'Pod'];

/** A place that the operation reaches, and which of the kinds that cannot be listed there it may involve. */
interface Suspicion {
  readonly cluster: ClusterView;
  readonly cause: Effect;
  /** '' is the whole cluster. */
  readonly namespace: string;
  readonly involves: (kindId: string) => boolean;
}

const everyKind = (): boolean => true;
const isCoreData = (kindId: string): boolean => CORE_DATA.includes(kindId);
const isOperators = (kindId: string): boolean => isCoreData(kindId) || !BUILTIN_KINDS.find(kindId);
const isWorkloads = (kindId: string): boolean => isCoreData(kindId) || WORKLOAD_CHILDREN.includes(kindId);

function suspicionsOf(cause: Effect): Suspicion[] {
  const { cluster, key, entry } = cause;
  // A claim's volume is cluster-scoped, but owns nothing.
  if (!entry || !mayGo(cause) || (cause.cause && isStorage(key.kindId))) return [];
  const here = { cluster, cause, namespace: key.namespace };
  if (key.kindId === NAMESPACE.id) return [{ ...here, namespace: key.name, involves: everyKind }];
  const hasOperator =
    !BUILTIN_KINDS.find(key.kindId) || key.kindId === CRD.id || finalizersOf(entry).some(isOperatorFinalizer);
  if (hasOperator) return [{ ...here, involves: isOperators }];
  return [{ ...here, involves: ['apps', 'batch'].includes(entry.kind.group) ? isWorkloads : isCoreData }];
}

function suspicionsOfApplication({ cluster, effect: cause, namespaces, isListed }: ApplicationReach): Suspicion[] {
  if (!isListed) return [{ cluster, cause, namespace: '', involves: everyKind }];
  return [...namespaces].flatMap((namespace) => (namespace ? { cluster, cause, namespace, involves: isCoreData } : []));
}

/** By kind, why it cannot be listed there. A silent API group stands for all its kinds. */
function unlistedIn({ cluster, namespace }: Suspicion): [kindId: string, why: string][] {
  const { catalog } = cluster.contents;
  return cluster.memoized(`unlisted in ${namespace}`, () => [
    ...catalog.watchable().flatMap(({ id, namespaced }): [string, string][] => {
      const why = (namespaced || !namespace) && cluster.whyUnlisted(id, namespace, 'them');
      return why ? [[id, namespaced && !namespace ? `${why} across namespaces` : why]] : [];
    }),
    ...[...catalog.doubtful].map((group): [string, string] => [
      `${ANY_OBJECT}.${group}`,
      `the API group ${group} does not answer`,
    ]),
  ]);
}

/** Adds one Unknown for each kind that could not be listed, if anything suggests that it is involved. */
function addUnlistedKinds(effects: Effects, suspicions: readonly Suspicion[]): void {
  const [involved, unlisted] = [new Set<string>(), new Set<string>()];
  const covered = new Map<Effect | ClusterView, Set<string>>();
  for (const suspicion of suspicions) {
    const { cluster, cause, namespace, involves } = suspicion;
    // It stands for what any deletion under the root takes, so it is not put under one that could be accepted alone.
    let root = cause;
    while (root.cause) root = root.cause;
    // A root that is deleted can be accepted too, so each gets its own. Those that are only synced share theirs.
    const group = mayGo(root) ? root : cluster;
    const places = covered.get(group) ?? new Set<string>();
    covered.set(group, places);
    for (const [kindId, why] of unlistedIn(suspicion)) {
      unlisted.add(kindId);
      if (!involves(kindId) || [namespace, ''].some((one) => places.has(`${kindId}/${one}`))) continue;
      involved.add(kindId);
      places.add(`${kindId}/${namespace}`);
      const key = { kindId, namespace, name: ANY_OBJECT };
      const view = effects.of(cluster, key) ? cluster.blank() : cluster;
      effects.add(root, view, key, { outcome: 'Unknown', reason: `Some may go, but ${why}.` });
    }
  }
  const [[first], others] = [effects.all, unlisted.size - involved.size];
  if (first && others > 0)
    addNote(first, `There is no sign that it involves the ${counted(others, 'kind')} that could not be listed.`);
}

/** A manifest has none of what a cluster adds: tracking metadata, owners, and an operator's children. */
function addUndeployed({ effects, operation: { deletions = [], syncs = [] } }: Run): void {
  for (const { cluster, object } of [...deletions, ...syncs]) {
    const effect = effects.of(cluster, object);
    if (!effect?.entry || hasOwnUid(effect.entry)) continue;
    const reason = `${labelOfKey(effect.key)} has no UID, so it is a manifest and not a live object. Give --from the output of kubectl get.`;
    effects.add(
      effect,
      cluster,
      { kindId: ANY_OBJECT, namespace: '', name: ANY_OBJECT },
      { outcome: 'Unknown', reason },
    );
  }
}

export const unlistedKinds: DeletionRule = (run) => {
  const { effects, reaches } = run;
  const unreadManifests: Suspicion[] = [];
  return {
    // What a manifest does depends on the live object, such as one that it replaces.
    onManifest({ cluster, cause, key, live }) {
      const kinds = [key.kindId, `${ANY_OBJECT}.${splitKindId(key.kindId).group}`];
      if (!live)
        unreadManifests.push({ cluster, cause, namespace: key.namespace, involves: (id) => kinds.includes(id) });
    },
    finish() {
      const ofObjects = effects.all.flatMap(suspicionsOf);
      addUnlistedKinds(effects, [...reaches.flatMap(suspicionsOfApplication), ...unreadManifests, ...ofObjects]);
      addUndeployed(run);
    },
  };
};
