/** Sets what was read of an Argo CD against a cluster's objects: which Applications deploy here, and how it tracks. */
import { objectKeyOf, parseKey, type CachedObject } from '../model/cached-object.ts';
import { TRACKING_ID } from '../model/keys.ts';
import { own } from '../model/object.ts';
import { parseTrackingId, trackingIdNames } from '../model/tracking-id.ts';
import type { Store } from '../cache/store.ts';
import { IN_CLUSTER, type Application, type ArgoCd } from '../argocd/argocd.ts';
import type { Installation } from './read-argocd.ts';
import { exclusionsIn, settingsIn } from '../argocd/settings.ts';

export interface Site {
  readonly store: Store;
  /** The objects that Argo CD's field manager wrote. */
  readonly applied: readonly CachedObject[];
  /** The cluster's address, and `IN_CLUSTER.server` if Argo CD runs in it. */
  readonly servers: readonly string[];
  /** What the tracking label may be, if the settings are unknown. */
  readonly instanceLabels: readonly string[];
}

/** How an object that Argo CD applied is tracked. The label is undefined for a tracking-id. */
interface Sighting {
  readonly entry: CachedObject;
  readonly name: string;
  readonly label?: string;
}

function sightingsOf(entry: CachedObject, labelKeys: readonly string[]): Sighting[] {
  const id = entry.annotations[TRACKING_ID];
  if (trackingIdNames(id, objectKeyOf(entry))) return [{ entry, name: parseTrackingId(id)?.application ?? '' }];
  return labelKeys.flatMap((label) => {
    const name = own(entry.labels, label);
    return name ? [{ entry, name, label }] : [];
  });
}

function clusterOf({ destination: { server, name } }: Application): string {
  return server?.replace(/(:443)?\/*$/, '') ?? `name ${name}`;
}

/** A cluster's name and other addresses are in Secrets. So it is this one if most of what was deployed to it is here. */
function deployedHere(
  all: ReadonlyMap<string, Application>,
  sightings: readonly Sighting[],
  { store, servers }: Site,
): Map<string, Application> {
  const seen = new Set(sightings.map(({ entry, name }) => `${name} ${entry.uid}`));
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
  /** Applications that have objects here, and that this Argo CD does not deploy here. */
  readonly foreignApplications: readonly string[];
}

export function locate(installation: Installation, site: Site): Located {
  const { settings, version, ownNamespaceOnly } = installation;
  const configured: ArgoCd = settings ? settingsIn(settings, version) : { labelKeys: site.instanceLabels, version };
  const sightings = site.applied.flatMap((entry) => sightingsOf(entry, configured.labelKeys));
  const applications = installation.applications && deployedHere(installation.applications, sightings, site);
  const isKnown = (name: string): boolean => applications?.has(name) !== false;
  const own = sightings.filter(({ name }) => isKnown(name));
  // Where argocd-cm leaves the method to a release that is unknown, Argo CD's own objects show it.
  const shown = own.some(({ label }) => !label) ? 'annotation' : own.length > 0 ? 'label' : undefined;
  const servers = [...site.servers, ...[...(applications?.values() ?? [])].map(clusterOf)];
  const foreignApplications = sightings.filter(
    ({ name }) => !isKnown(name) && !(ownNamespaceOnly && name.includes('_')),
  );
  return {
    argocd: {
      ...configured,
      method: configured.method ?? (settings && applications ? shown : undefined),
      excludes: settings && exclusionsIn(settings, servers),
      applications,
      ownNamespaceOnly,
      labelsInUse: new Set(sightings.flatMap(({ label, name }) => (label ? `${label}=${name}` : []))),
    },
    foreignApplications: [...new Set(foreignApplications.map(({ name }) => name))].sort(),
  };
}

export function serversOf(cluster: URL, argoCdCluster: URL): string[] {
  const address = cluster.href.replace(/\/+$/, '');
  return cluster.href === argoCdCluster.href ? [address, IN_CLUSTER.server] : [address];
}
