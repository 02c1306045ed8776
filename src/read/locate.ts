/**
 * Works out which Applications deploy to a cluster, and which tracking method Argo CD uses. A cluster's addresses are
 * in Secrets, which many users may not read, so it looks for the objects that the Applications list.
 */
import PQueue from 'p-queue';
import { clusterOf } from '../argocd/application.ts';
import { IN_CLUSTER, type Application, type ArgoCd } from '../argocd/argocd.ts';
import { accountOf, TOKEN_TYPE } from '../argocd/inferred-owners.ts';
import { exclusionsIn, settingsIn } from '../argocd/settings.ts';
import type { ClusterContents } from '../deletion/cluster-view.ts';
import { ApiError } from '../kube/errors.ts';
import { keyOf, objectKeyOf, parseKey, type CachedObject, type ObjectKey } from '../model/cached-object.ts';
import type { Catalog } from '../model/catalog.ts';
import { groupBy } from '../model/group-by.ts';
import { TRACKING_ID } from '../model/keys.ts';
import { CRD } from '../model/kind.ts';
import { own, type ObjectMeta } from '../model/object.ts';
import { parseTrackingId, trackingIdNames } from '../model/tracking-id.ts';
import { SECRET } from './cluster-secrets.ts';
import { collect, findMetadata, isSameCluster, type Cluster } from './cluster.ts';
import type { Installation } from './read-argocd.ts';

export interface Site {
  readonly cluster: Cluster;
  readonly catalog: Catalog;
  readonly store: ClusterContents['store'];
  /** The addresses by which Argo CD certainly knows this cluster. */
  readonly servers: readonly string[];
  /** The label keys that Argo CD may track by, for use when its settings cannot be read. */
  readonly instanceLabels: readonly string[];
  /** Every object that Argo CD applied. Only a command that has read all kinds can give it. */
  readonly applied?: readonly CachedObject[];
  /** An Application to look for even if no object in the store names it. */
  readonly also?: Application;
  /** The command reports the deletion of an Application that is not here as unknown, so a guess would hide a risk. */
  readonly needsProof?: boolean;
}

export interface Located {
  readonly argocd: ArgoCd;
  /** Applications that are named on objects here, but that this Argo CD does not deploy to this cluster. */
  readonly foreignApplications: readonly string[];
}

/** The Application that an object names. The label is undefined for a tracking-id. */
interface Tracking {
  readonly name: string;
  readonly label?: string;
}

/** What became of the search for the objects that the Applications of one destination have in Git. */
interface Evidence {
  /** For each object that is here and names its Application, how it does. */
  readonly found: Tracking[];
  missing: number;
  unanswered: number;
}

/** The objects that Argo CD applied, and the Applications that they name. */
interface Applied {
  readonly objects: ReadonlySet<CachedObject>;
  readonly names: ReadonlySet<string>;
}

type Named = readonly [name: string, application: Application];

const SAMPLES = 5;
const DESTINATIONS_AT_ONCE = 6;

function trackingOf(
  { labels, annotations }: Pick<ObjectMeta, 'labels' | 'annotations'>,
  key: ObjectKey,
  labelKeys: readonly string[],
): Tracking[] {
  const id = annotations?.[TRACKING_ID];
  if (trackingIdNames(id, key)) return [{ name: parseTrackingId(id)?.application ?? '' }];
  return labelKeys.flatMap((label) => {
    const name = own(labels, label);
    return name ? [{ name, label }] : [];
  });
}

function applicationsNamedIn({ store, instanceLabels }: Site): Set<string | undefined> {
  const names = new Set<string | undefined>();
  for (const { labels, annotations, managed } of store.entries()) {
    names.add(parseTrackingId(annotations[TRACKING_ID] ?? managed?.annotations[TRACKING_ID])?.application);
    for (const key of instanceLabels) names.add(own(labels, key));
  }
  return names;
}

/** Looks in the store. If that shows nothing, it asks the cluster for a few of the objects that were not read. */
async function lookFor(
  applications: readonly Named[],
  isNamed: (one: Named) => boolean,
  { cluster, catalog, store, instanceLabels }: Site,
  applied: Applied | undefined,
): Promise<Evidence> {
  const evidence: Evidence = { found: [], missing: 0, unanswered: 0 };
  const isListed = ({ kindId, namespace }: ObjectKey): boolean =>
    store.indexer(kindId) !== undefined && !store.whyUnknown(kindId, namespace);
  const weigh = (name: string, trackings: readonly Tracking[]): void => {
    const tracking = trackings.find((one) => one.name === name);
    if (tracking) evidence.found.push(tracking);
    // Saved objects may be only a part of the cluster, so there only another Application's object speaks against.
    else if (cluster.saved && trackings.length === 0) evidence.unanswered++;
    else evidence.missing++;
  };
  // An Application that lists nothing has left no trace here, unless an object that Argo CD applied names it.
  const silent = applied ? applications.filter((one) => one[1].inGit.size === 0 && isNamed(one)) : [];
  evidence.unanswered = silent.filter(([name]) => cluster.saved || applied?.names.has(name)).length;
  evidence.missing = silent.length - evidence.unanswered;
  const samples: (readonly [string, ObjectKey])[] = [];
  for (const one of applications) {
    for (const [text, inGit] of one[1].inGit) {
      const key = parseKey(text);
      // Argo CD puts no tracking metadata on a CRD.
      if (!inGit || key.kindId === CRD.id) continue;
      const entry = store.get(key.kindId, key.namespace, key.name);
      if (entry || isListed(key))
        weigh(one[0], entry && applied?.objects.has(entry) !== false ? trackingOf(entry, key, instanceLabels) : []);
      else if (samples.length < SAMPLES && isNamed(one)) samples.push([one[0], key]);
    }
  }
  for (const [name, key] of samples) {
    if (evidence.found.length > 0) break;
    const kind = catalog.find(key.kindId);
    const object = kind && (await findMetadata(cluster, { ...key, kind }));
    if (object instanceof ApiError) evidence.unanswered++;
    else weigh(name, object ? trackingOf(object.metadata, key, instanceLabels) : []);
  }
  return evidence;
}

/**
 * All Applications of a destination deploy here if most of their objects are here. One that an object here names
 * needs less, so that no risk to that object is concealed: it counts unless the evidence is against it.
 */
async function deployedHere(
  all: ReadonlyMap<string, Application>,
  site: Site,
  wantsMethod: boolean,
  tracked: readonly Tracking[],
): Promise<{ applications: Map<string, Application>; found: Tracking[] }> {
  let names: Set<string | undefined> | undefined;
  const isNamed = ([name, application]: Named): boolean =>
    application === site.also || (names ??= applicationsNamedIn(site)).has(name);
  const applied = site.applied && { objects: new Set(site.applied), names: new Set(tracked.map(({ name }) => name)) };
  const [here, found] = [new Set<string>(), [] as Tracking[][]];
  const tasks = [...groupBy([...all], ([, one]) => clusterOf(one))].map(([server, some]) => async () => {
    const isCertain = site.servers.includes(server);
    const evidence = isCertain && !wantsMethod ? undefined : await lookFor(some, isNamed, site, applied);
    const { found: seen = [], missing = 0, unanswered = 0 } = evidence ?? {};
    const isPossible = seen.length > 0 || (!site.needsProof && missing <= unanswered);
    for (const one of some) if (isCertain || seen.length > missing || (isPossible && isNamed(one))) here.add(one[0]);
    found.push(seen);
  });
  const queue = new PQueue({ concurrency: DESTINATIONS_AT_ONCE });
  await queue.addAll(tasks).finally(() => queue.clear());
  return { applications: new Map([...all].filter(([name]) => here.has(name))), found: found.flat() };
}

/** Asks the API server to select by type, so that it sends no Secret's data. One that cannot be checked is no token. */
async function tokenSecretsIn({ cluster, store }: Site): Promise<Set<string>> {
  const annotated = [...store.entries()].filter((entry) => entry.kind.id === SECRET.id && accountOf(entry));
  const namespaces = new Set(annotated.map(({ namespace }) => namespace));
  const list = (namespace?: string): Promise<string[] | ApiError> =>
    collect(
      cluster,
      { kind: SECRET, namespace, metadataOnly: true, fieldSelector: `type=${TOKEN_TYPE}` },
      ({ metadata }) => keyOf({ kindId: SECRET.id, namespace: metadata.namespace ?? '', name: metadata.name }),
    );
  const everywhere = namespaces.size > 1 ? await list() : undefined;
  const lists = Array.isArray(everywhere) ? [everywhere] : await Promise.all([...namespaces].map(list));
  return new Set(lists.flatMap((keys) => (keys instanceof ApiError ? [] : keys)));
}

export async function locate(installation: Installation, given: Site): Promise<Located> {
  const { settings, version, ownNamespaceOnly, applications: all } = installation;
  const configured: ArgoCd = settings ? settingsIn(settings, version) : { labelKeys: given.instanceLabels, version };
  const site = { ...given, instanceLabels: configured.labelKeys };
  const wantsMethod = settings !== undefined && !configured.method;
  const tracked = (site.applied ?? []).flatMap((entry) => trackingOf(entry, objectKeyOf(entry), site.instanceLabels));
  const { applications, found = [] } = all ? await deployedHere(all, site, wantsMethod, tracked) : {};
  const isKnown = ({ name }: Tracking): boolean => applications?.has(name) !== false;
  // If argocd-cm sets no method and Argo CD's version is unknown, the objects that it applied show the method.
  const signs = [...found, ...tracked.filter(isKnown)];
  const shown = signs.some(({ label }) => !label) ? 'annotation' : signs.length > 0 ? 'label' : undefined;
  // The kubeconfig's address is one of Argo CD's only if an Application uses it.
  const used = [...(applications?.values() ?? [])].map(({ destination }) => destination.server?.replace(/\/+$/, ''));
  const servers = used.length > 0 ? used : site.servers.filter((server) => server === IN_CLUSTER.server);
  const foreign = tracked.filter((one) => !isKnown(one) && !(ownNamespaceOnly && one.name.includes('_')));
  return {
    argocd: {
      ...configured,
      method: wantsMethod && applications ? shown : configured.method,
      excludes: settings && exclusionsIn(settings, [...new Set(servers)]),
      tokenSecrets: await tokenSecretsIn(site),
      applications,
      ownNamespaceOnly,
      labelsInUse: site.applied && new Set(tracked.flatMap(({ label, name }) => (label ? `${label}=${name}` : []))),
    },
    foreignApplications: [...new Set(foreign.map(({ name }) => name))].sort(),
  };
}

export function serversOf(cluster: Cluster, hub: Cluster): string[] {
  return [...(cluster.server ? [cluster.server] : []), ...(isSameCluster(cluster, hub) ? [IN_CLUSTER.server] : [])];
}
