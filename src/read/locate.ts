/** Works out from a cluster's objects which Applications deploy to it, and which tracking method Argo CD uses. */
import { objectKeyOf, parseKey, type CachedObject } from '../model/cached-object.ts';
import { TRACKING_ID } from '../model/keys.ts';
import { own } from '../model/object.ts';
import { parseTrackingId, trackingIdNames } from '../model/tracking-id.ts';
import type { Store } from '../cache/store.ts';
import { clusterOf } from '../argocd/application.ts';
import { IN_CLUSTER, type Application, type ArgoCd } from '../argocd/argocd.ts';
import type { Installation } from './read-argocd.ts';
import { exclusionsIn, settingsIn } from '../argocd/settings.ts';

export interface Site {
  readonly store: Store;
  /** The objects that Argo CD's field manager wrote. */
  readonly applied: readonly CachedObject[];
  /** The cluster's address, and `IN_CLUSTER.server` if Argo CD runs in it. */
  readonly servers: readonly string[];
  /** The label keys that Argo CD may track by, for use when its settings cannot be read. */
  readonly instanceLabels: readonly string[];
}

/** How an object that Argo CD applied is tracked. The label is undefined for a tracking-id. */
interface Tracked {
  readonly entry: CachedObject;
  readonly name: string;
  readonly label?: string;
}

function trackingOf(entry: CachedObject, labelKeys: readonly string[]): Tracked[] {
  const id = entry.annotations[TRACKING_ID];
  if (trackingIdNames(id, objectKeyOf(entry))) return [{ entry, name: parseTrackingId(id)?.application ?? '' }];
  return labelKeys.flatMap((label) => {
    const name = own(entry.labels, label);
    return name ? [{ entry, name, label }] : [];
  });
}

/** Cluster addresses are in Secrets, so a destination counts as this cluster if most of its objects are here. */
function deployedHere(
  all: ReadonlyMap<string, Application>,
  tracked: readonly Tracked[],
  { store, servers }: Site,
): Map<string, Application> {
  const seen = new Set(tracked.map(({ entry, name }) => `${name} ${entry.uid}`));
  const votes = new Map<string, number>();
  for (const [name, application] of all) {
    let vote = votes.get(clusterOf(application)) ?? 0;
    for (const [key, inGit] of application.inGit) {
      const address = parseKey(key);
      if (!inGit || !store.indexer(address.kindId) || store.whyUnknown(address.kindId, address.namespace)) continue;
      vote += seen.has(`${name} ${store.get(address.kindId, address.namespace, address.name)?.uid}`) ? 1 : -1;
    }
    votes.set(clusterOf(application), vote);
  }
  const isHere = (cluster: string): boolean => servers.includes(cluster) || (votes.get(cluster) ?? 0) > 0;
  return new Map([...all].filter(([, application]) => isHere(clusterOf(application))));
}

export interface Located {
  readonly argocd: ArgoCd;
  /** Applications that are named on objects here, but that this Argo CD does not deploy to this cluster. */
  readonly foreignApplications: readonly string[];
}

export function locate(installation: Installation, site: Site): Located {
  const { settings, version, ownNamespaceOnly } = installation;
  const configured: ArgoCd = settings ? settingsIn(settings, version) : { labelKeys: site.instanceLabels, version };
  const tracked = site.applied.flatMap((entry) => trackingOf(entry, configured.labelKeys));
  const applications = installation.applications && deployedHere(installation.applications, tracked, site);
  const isKnown = (name: string): boolean => applications?.has(name) !== false;
  const own = tracked.filter(({ name }) => isKnown(name));
  // If argocd-cm sets no method and Argo CD's version is unknown, the objects that it applied show the method.
  const shown = own.some(({ label }) => !label) ? 'annotation' : own.length > 0 ? 'label' : undefined;
  const servers = [...site.servers, ...[...(applications?.values() ?? [])].map(clusterOf)];
  const foreignApplications = tracked.filter(({ name }) => !isKnown(name) && !(ownNamespaceOnly && name.includes('_')));
  return {
    argocd: {
      ...configured,
      method: configured.method ?? (settings && applications ? shown : undefined),
      excludes: settings && exclusionsIn(settings, servers),
      applications,
      ownNamespaceOnly,
      labelsInUse: new Set(tracked.flatMap(({ label, name }) => (label ? `${label}=${name}` : []))),
    },
    foreignApplications: [...new Set(foreignApplications.map(({ name }) => name))].sort(),
  };
}

export function serversOf(cluster: URL, argoCdCluster: URL): string[] {
  const address = cluster.href.replace(/\/+$/, '');
  return cluster.href === argoCdCluster.href ? [address, IN_CLUSTER.server] : [address];
}
