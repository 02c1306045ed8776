/** What the guard watches, and how its cache becomes a view for the deletion model. */
import {
  APPLICATION,
  clusterOf,
  readApplication,
  trackingNameOf,
  type ListedApplication,
} from '../argocd/application.ts';
import { claimOn, IN_CLUSTER, type ArgoCd } from '../argocd/argocd.ts';
import type { Store } from '../cache/store.ts';
import type { KindFields } from '../cache/watch-plan.ts';
import { ClusterView } from '../deletion/cluster-view.ts';
import { APPLY_PATHS, deletionPaths, GENERATED, pointingPaths } from '../deletion/fields.ts';
import { isReadByGuard } from '../generate/guard.ts';
import { isCustom } from '../model/builtin-kinds.ts';
import { allOwners, objectOf, parseKey, type CachedObject } from '../model/cached-object.ts';
import type { Catalog } from '../model/catalog.ts';
import { isDataKind } from '../model/data.ts';
import { kindIdOf, PROFILE, splitKindId, type Kind } from '../model/kind.ts';
import type { FieldPath } from '../model/object.ts';
import { familySetsOf, fieldsOfSets, switchSetsOf, type Profile } from '../policy/profile/profile.ts';
import type { Gaps } from './records.ts';
import { isRoot } from './roots.ts';

const OWN_PATHS: Readonly<Record<string, readonly FieldPath[]>> = {
  [PROFILE.id]: [['spec']],
  [APPLICATION.id]: [
    ['spec', 'syncPolicy'],
    ['status', 'controllerNamespace'],
    ['status', 'sync', 'status'],
    ...['group', 'kind', 'namespace', 'name', 'status', 'requiresPruning'].map((one) => ['status', 'resources', one]),
  ],
};
/** Only the prediction of a sync reads these, and they are large. */
const FOR_SYNCS = [...APPLY_PATHS, ...GENERATED];

function profileNeeds(catalog: Catalog, profiles: readonly Profile[]): KindFields[] {
  const sets = profiles.flatMap((profile) => [...familySetsOf(profile), ...switchSetsOf(profile)]);
  return fieldsOfSets(sets, catalog);
}

export function guardNeeds(catalog: Catalog, profiles: readonly Profile[]): KindFields[] {
  const own = catalog.watchable().map((kind) => ({
    kind,
    paths: [
      ...deletionPaths(kind.id).filter((path) => !FOR_SYNCS.includes(path)),
      ...pointingPaths(kind),
      ...(OWN_PATHS[kind.id] ?? []),
    ],
  }));
  return [...own, ...profileNeeds(catalog, profiles)].filter(({ kind }) => isReadByGuard(kind));
}

/** What a Pod or a Node owns, such as a network endpoint or a report, comes and goes all day and leads to no data. */
export function matters(entry: CachedObject, store: Store): boolean {
  const hasWatchedOwner = allOwners(entry).some((owner) => store.indexer(kindIdOf(owner)));
  return (
    entry.owners.length === 0 || hasWatchedOwner || isDataKind(entry.kind) || isRoot(entry) || hasCustomOwner(entry)
  );
}

function hasCustomOwner({ owners }: CachedObject): boolean {
  return owners.some((owner) => isCustom(splitKindId(kindIdOf(owner))));
}

/** The kinds and API groups that cannot be read at the moment, and how far that reaches. */
export function gapsIn(store: Store, profiles: readonly Profile[]): { unread: string[]; gaps: Gaps } {
  const { catalog } = store.plan;
  const kinds = store.watchSources.flatMap(({ unknown, projection }) => (unknown ? projection.kind : []));
  // The metrics APIs are often down, and store nothing.
  const groups = [...catalog.doubtful].filter((group) => !group.endsWith('metrics.k8s.io'));
  const unread = [...kinds.map(({ id }) => id), ...groups];
  if (unread.length === 0) return { unread, gaps: 'none' };
  const profiled = new Set(profileNeeds(catalog, profiles).map(({ kind }) => kind.id));
  const leadsToData = (kind: Kind): boolean => !isCustom(kind) || isDataKind(kind) || profiled.has(kind.id);
  const hasUnreadOwner = (entry: CachedObject): boolean =>
    allOwners(entry).some((owner) => store.whyUnknown(kindIdOf(owner)));
  return { unread, gaps: kinds.some(leadsToData) || [...store.entries()].some(hasUnreadOwner) ? 'data' : 'roots' };
}

const applications = new WeakMap<CachedObject, ListedApplication>();

function applicationOf(entry: CachedObject): ListedApplication {
  const application = applications.get(entry) ?? readApplication(objectOf(entry));
  applications.set(entry, application);
  return application;
}

/**
 * Argo CD may know its own cluster by another address. An object here that the Application lists and tracks shows that.
 * While Argo CD cannot compare it with Git, its list says nothing, so any object that it tracks counts.
 */
function deployingHere(listed: readonly ListedApplication[], store: Store, argocd: ArgoCd): ListedApplication[] {
  const nameOn = (entry: CachedObject | undefined): string | undefined =>
    entry && claimOn(entry, entry.annotations, argocd)?.name;
  let named: ReadonlySet<string | undefined> | undefined;
  return listed.filter((application) => {
    if (clusterOf(application) === IN_CLUSTER.server) return true;
    const trackingName = trackingNameOf(application);
    if (application.comparisonFailed) return (named ??= new Set([...store.entries()].map(nameOn))).has(trackingName);
    return [...application.inGit.keys()]
      .map(parseKey)
      .some(({ kindId, namespace, name }) => nameOn(store.get(kindId, namespace, name)) === trackingName);
  });
}

/** @param settings What is known of Argo CD's settings. The Applications come from the store. */
export function guardView(store: Store, profiles: readonly Profile[], settings: ArgoCd): ClusterView {
  const listed = store.entriesOf(APPLICATION.id).filter(({ unreadable }) => !unreadable);
  const here = deployingHere(listed.map(applicationOf), store, settings);
  return new ClusterView({
    store: {
      entries: () => [...store.entries()].filter((entry) => matters(entry, store)),
      get: (...key) => store.get(...key),
      indexer: (kindId) => store.indexer(kindId),
      whyUnknown: (...scope) => store.whyUnknown(...scope),
    },
    catalog: store.plan.catalog,
    // With no Applications, Argo CD may run in another cluster, and any that an object names may exist.
    argocd: {
      ...settings,
      applications: listed.length > 0 ? new Map(here.map((one) => [trackingNameOf(one), one])) : undefined,
    },
    profiles,
    saved: false,
  });
}
