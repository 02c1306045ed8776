/** Does the job of locate.ts for a command that has read only a few kinds. */
import PQueue from 'p-queue';
import { clusterOf } from '../argocd/application.ts';
import type { Application, ArgoCd } from '../argocd/argocd.ts';
import { exclusionsIn, settingsIn } from '../argocd/settings.ts';
import type { Store } from '../cache/store.ts';
import type { Client } from '../kube/client.ts';
import { ApiError } from '../kube/errors.ts';
import { parseKey } from '../model/cached-object.ts';
import { groupBy } from '../model/group-by.ts';
import { TRACKING_ID } from '../model/keys.ts';
import { own } from '../model/object.ts';
import { parseTrackingId, trackingIdNames } from '../model/tracking-id.ts';
import type { Installation } from './read-argocd.ts';
import { findMetadata } from './cluster.ts';

export interface SamplingSite {
  readonly store: Store;
  readonly labelKeys: readonly string[];
  /** An Application to locate even if no object in the store names it. */
  readonly also?: Application;
  /** The addresses by which Argo CD certainly knows this cluster. */
  readonly servers: readonly string[];
  /** Absent for saved objects. */
  readonly client?: Client;
}

type Named = readonly [name: string, application: Application];
type Sighting = 'annotation' | 'label' | 'absent' | 'unknown';

const SAMPLES = 5;
const DESTINATIONS_AT_ONCE = 6;

function applicationsNamedIn({ store, labelKeys }: SamplingSite): Set<string | undefined> {
  const names = new Set<string | undefined>();
  for (const { labels, annotations, managed } of store.entries()) {
    names.add(parseTrackingId(annotations[TRACKING_ID] ?? managed?.annotations[TRACKING_ID])?.application);
    for (const key of labelKeys) names.add(own(labels, key));
  }
  return names;
}

/** Says how the first object from Git that is found here is tracked. They are absent only if none was refused. */
async function lookFor(applications: readonly Named[], { store, labelKeys, client }: SamplingSite): Promise<Sighting> {
  const samples = applications
    .flatMap(([name, { inGit }]) => [...inGit].flatMap(([key, isInGit]) => (isInGit ? { name, key } : [])))
    .slice(0, SAMPLES);
  let refused = false;
  for (const { name, key } of client ? samples : []) {
    const address = parseKey(key);
    const kind = store.plan.catalog.find(address.kindId);
    const object = client && kind && (await findMetadata(client, { ...address, kind }));
    refused ||= object instanceof ApiError;
    if (!object || object instanceof ApiError) continue;
    const id = object.metadata.annotations?.[TRACKING_ID];
    if (trackingIdNames(id, address) && parseTrackingId(id)?.application === name) return 'annotation';
    if (labelKeys.some((label) => own(object.metadata.labels, label) === name)) return 'label';
  }
  return client && samples.length > 0 && !refused ? 'absent' : 'unknown';
}

/** An Application counts as deploying here unless there is evidence against it, so that no risk is concealed. */
export async function locateBySampling(installation: Installation, given: SamplingSite): Promise<ArgoCd> {
  const { settings, version, ownNamespaceOnly, applications: all = [] } = installation;
  const configured: ArgoCd = settings ? settingsIn(settings, version) : { labelKeys: given.labelKeys, version };
  const site = { ...given, labelKeys: configured.labelKeys };
  const names = applicationsNamedIn(site);
  const named = [...all].filter(([name, application]) => names.has(name) || application === site.also);
  const sightings = new Map<string, Sighting>();
  const tasks = [...groupBy(named, ([, application]) => clusterOf(application))].map(([cluster, some]) => async () => {
    const isSettled = site.servers.includes(cluster) && (configured.method !== undefined || !settings);
    sightings.set(cluster, isSettled ? 'unknown' : await lookFor(some, site));
  });
  const queue = new PQueue({ concurrency: DESTINATIONS_AT_ONCE });
  await queue.addAll(tasks).finally(() => queue.clear());

  const here = new Set([
    ...site.servers,
    ...[...sightings].flatMap(([cluster, seen]) => (seen === 'absent' ? [] : cluster)),
  ]);
  const shown = (['annotation', 'label'] as const).find((method) => [...sightings.values()].includes(method));
  return {
    ...configured,
    method: configured.method ?? (settings && shown),
    excludes: settings && exclusionsIn(settings, [...here]),
    applications: installation.applications && new Map([...all].filter(([, one]) => here.has(clusterOf(one)))),
    ownNamespaceOnly,
  };
}
