/** Reads what `impact` needs: the metadata of every object, a few fields of some, and Argo CD's settings. */
import { APPLICATION, readApplication } from '../argocd/application.ts';
import type { ClusterView } from '../deletion/cluster-view.ts';
import type { DeletionView } from '../deletion/run.ts';
import type { Store } from '../cache/store.ts';
import { ApiError } from '../kube/errors.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { UsageError } from '../model/errors.ts';
import type { Kind } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import { collect, findOne, type Cluster } from './cluster.ts';
import { findKind, findObject, namesApplication, type ObjectArgument } from './find-object.ts';
import { byTrackingName, type Installation } from './read-argocd.ts';
import { namespaceIn, Reader, type Clusters } from './reader.ts';
import { noteOnSavedOnly, SavedCluster } from './saved.ts';

export interface WholeReadOptions {
  readonly namespace?: string;
  readonly argocdNamespace?: string;
  readonly instanceLabels: readonly string[];
}

/** What is known beforehand of the question. It is empty if the question is about no one object. */
interface Hints {
  /** Where to look, in the cluster and at the hub, for a kind that the user may not list in all namespaces. */
  readonly homeNamespace?: string;
  readonly hubNamespace?: string;
  /** The named Application. A user may be allowed to get it, but not to list Applications in all namespaces. */
  readonly application?: KubeObject;
  readonly needsProof?: boolean;
}

interface WholeCluster {
  readonly view: ClusterView;
  readonly store: Store;
}

export interface WholeClusters {
  readonly view: DeletionView;
  readonly cluster: WholeCluster;
  readonly hub: WholeCluster;
  readonly notes: readonly string[];
}

/** The clusters that were read, and the object that the user named in one of them. */
export interface ObjectInClusters extends Pick<WholeClusters, 'view' | 'notes'> {
  readonly cluster: ClusterView;
  readonly entry: CachedObject;
  /** The whole object, if it is an Application. */
  readonly application?: KubeObject;
}

const ARGOCD_KINDS =
  /^(applications?|apps?|applicationsets?|appsets?|appprojects?|appprojs?)(\.(\w+\.)?argoproj\.io)?$/i;

/** Events and metrics own nothing, and are of no loss. */
function isWorthReading({ kind, group }: Kind): boolean {
  return !(kind === 'Event' && ['', 'events.k8s.io'].includes(group)) && group !== 'metrics.k8s.io';
}

/**
 * Adds the Applications that are at hand although Argo CD was not read in full: the saved ones, or one that the user may
 * get but not list. Even without argocd-cm, an Application's status says which objects it tracks.
 */
async function withThoseAtHand({ hub, installation }: Reader, named?: KubeObject): Promise<Installation> {
  const atHand = hub.saved ? await collect(hub, { kind: APPLICATION }, (one) => one) : [named ?? []].flat();
  if (atHand instanceof ApiError || atHand.length === 0) return installation;
  const added = byTrackingName(atHand.map(readApplication), installation.namespace, undefined);
  return { ...installation, applications: new Map([...added, ...(installation.applications ?? [])]) };
}

function withOneCopyEach({ cluster, hub, givenProfiles }: Clusters): Clusters {
  const settled = (one: Cluster): Cluster => (one instanceof SavedCluster ? one.withOneCopyEach() : one);
  const first = settled(cluster);
  return { cluster: first, hub: hub === cluster ? first : settled(hub), givenProfiles };
}

/** Reads the cluster as a whole, and the one that Argo CD runs in too. */
export async function readWholeClusters(
  given: Clusters,
  options: WholeReadOptions,
  { homeNamespace, hubNamespace, application, needsProof }: Hints = {},
): Promise<WholeClusters> {
  const clusters = withOneCopyEach(given);
  const first = await Reader.open(clusters, { ...options, withoutKinship: true, readsAll: true });
  const [second, installation] = await Promise.all([first.atHub(), withThoseAtHand(first, application)]);
  const instanceLabels = first.trackingLabels(options.instanceLabels);
  const read = async (reader: Reader, homeNamespace?: string): Promise<WholeCluster> => {
    const kinds = reader.catalog.watchable().filter(isWorthReading);
    const snapshot = reader.snapshot({
      policyStates: [],
      instanceLabels,
      kinds,
      predicts: 'operations',
      homeNamespace,
    });
    await reader.fill(snapshot);
    const { store } = snapshot;
    if (application && reader === second) store.put(APPLICATION.id, application);
    const applied = [...store.entries()].filter(
      ({ gitOrigin, kind }) => gitOrigin !== 'No' && kind.id !== APPLICATION.id,
    );
    const { predictor } = await reader.predictorFor(store, { instanceLabels, applied, needsProof }, installation);
    return { store, view: predictor.cluster };
  };
  const cluster = await read(first, homeNamespace);
  const hub = second === first ? cluster : await read(second, hubNamespace);
  // A cluster with no Argo CD at all needs no word about its settings.
  const mayHaveArgoCd = second.catalog.find(APPLICATION.id) || second.catalog.doubtful.size > 0;
  return {
    view: { clusters: [...new Set([cluster.view, hub.view])], applications: installation.applications ?? new Map() },
    cluster,
    hub,
    notes: [
      ...(mayHaveArgoCd ? installation.notes : []),
      ...new Set([...first.notesOnProfiles, ...second.notesOnProfiles]),
      ...noteOnSavedOnly(first.cluster),
    ],
  };
}

/** Argo CD's own kinds are looked up in the cluster that it runs in. */
export async function readAround(
  subject: ObjectArgument,
  options: WholeReadOptions,
  given: Clusters,
): Promise<ObjectInClusters> {
  const clusters = withOneCopyEach(given);
  const isArgoCds = ARGOCD_KINDS.test(subject.kindText);
  const home = isArgoCds ? clusters.hub : clusters.cluster;
  const catalog = await home.discover();
  // Saved objects seldom include the CRD that has the short name `app`.
  const kindText = namesApplication(subject, catalog) ? APPLICATION.id : subject.kindText;
  const kind = findKind({ ...subject, kindText }, catalog);
  if (!isWorthReading(kind)) throw new UsageError(`nothing depends on ${kind.plural}, so they are not read`);
  const [namespace, { name }] = [namespaceIn(home, subject.namespace ?? options.namespace), subject];
  // The named Application says which Argo CD to read, and where to look if the user may not list across namespaces.
  const found = kind.id === APPLICATION.id ? await findOne(home, { kind: APPLICATION, namespace, name }) : undefined;
  const application = found instanceof ApiError ? undefined : found;
  const { controllerNamespace, destination } = application ? readApplication(application) : {};
  const { view, notes, ...read } = await readWholeClusters(
    clusters,
    { ...options, argocdNamespace: options.argocdNamespace ?? controllerNamespace },
    {
      homeNamespace: destination?.namespace ?? (kind.id === 'Namespace' ? name : namespace),
      hubNamespace: namespace,
      application,
      needsProof: isArgoCds || kind.id === 'Namespace',
    },
  );
  const { view: cluster, store } = isArgoCds ? read.hub : read.cluster;
  const got = namespace && application && store.get(kind.id, namespace, name);
  return { view, notes, cluster, application, entry: got || findObject(subject, kind, namespace, store) };
}
