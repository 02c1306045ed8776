/** Reads what `impact` needs: the metadata of every object, a few fields of some, and Argo CD's settings. */
import { APPLICATION, readApplication } from '../argocd/application.ts';
import { IN_CLUSTER } from '../argocd/argocd.ts';
import type { DeletionView } from '../deletion/run.ts';
import { ClusterView } from '../deletion/cluster-view.ts';
import { deletionPaths } from '../deletion/fields.ts';
import { settingsIn } from '../argocd/settings.ts';
import { fillFromObjects, Snapshot } from '../evaluator/snapshot.ts';
import type { SavedObject } from './files/objects.ts';
import { savedKinds } from './files/saved-kinds.ts';
import { locate, serversOf } from './locate.ts';
import { byTrackingName, readArgoCd, savedArgoCd, type Installation } from './read-argocd.ts';
import { collect, orRefusal } from './cluster.ts';
import type { Client } from '../kube/client.ts';
import { discover } from '../kube/discovery.ts';
import { ApiError } from '../kube/errors.ts';
import type { CachedObject } from '../model/cached-object.ts';
import type { Catalog } from '../model/catalog.ts';
import { UsageError } from '../model/errors.ts';
import { kindIdOf, type Kind } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import { listed } from '../model/text.ts';
import { namesApplication } from '../commands/plan/application-tree.ts';
import { findKind, findObject, type ObjectArgument } from './find-object.ts';
import { fillFromCluster } from './live.ts';
import type { ReportProgress } from './source.ts';

export interface ImpactScope {
  readonly namespace?: string;
  readonly argocdContext?: string;
  readonly argocdNamespace?: string;
  readonly instanceLabels: readonly string[];
}

/** The clusters that were read, and the object that the user named in one of them. */
export interface ImpactScene {
  readonly view: DeletionView;
  readonly cluster: ClusterView;
  readonly entry: CachedObject;
  readonly notes: readonly string[];
}

/** A cluster before it is read: a connection to it, or objects that were saved from it. */
export type ImpactSource = { readonly catalog: Catalog } & (
  | { readonly client: Client; readonly objects?: undefined }
  | { readonly objects: readonly SavedObject[]; readonly client?: undefined }
);

const ARGOCD_KINDS =
  /^(applications?|apps?|applicationsets?|appsets?|appprojects?|appprojs?)(\.(\w+\.)?argoproj\.io)?$/i;

export async function liveImpactSource(client: Client): Promise<ImpactSource> {
  return { client, catalog: await discover(client) };
}

/** @param namespace For objects that lack one, as with `kubectl apply`. */
export function savedImpactSource(saved: readonly SavedObject[], namespace = 'default'): ImpactSource {
  const { catalog } = savedKinds(saved);
  const objects = saved.map((object) =>
    !object.metadata.namespace && catalog.find(kindIdOf(object))?.namespaced
      ? { ...object, metadata: { ...object.metadata, namespace } }
      : object,
  );
  return { objects, catalog };
}

/** Events and metrics own nothing, and are of no loss. */
function isWorthReading({ kind, group }: Kind): boolean {
  return !(kind === 'Event' && ['', 'events.k8s.io'].includes(group)) && group !== 'metrics.k8s.io';
}

/** The named Application says which Argo CD to read, and where to look if the user may not list across namespaces. */
async function findApplication(
  source: ImpactSource,
  name: string,
  namespace?: string,
): Promise<KubeObject | undefined> {
  const isNamed = ({ metadata }: KubeObject): boolean =>
    metadata.name === name && metadata.namespace === (namespace ?? metadata.namespace);
  if (!source.client) return source.objects.find((one) => kindIdOf(one) === APPLICATION.id && isNamed(one));
  const got = await orRefusal(source.client.get({ kind: APPLICATION, namespace, name }));
  if (!(got instanceof ApiError)) return got;
  // The role of `generate rbac --doctor` may list but not get.
  const found = await collect(source.client, { kind: APPLICATION, namespace }, (one) =>
    isNamed(one) ? one : undefined,
  );
  return found instanceof ApiError ? undefined : found[0];
}

/**
 * Adds the Applications that are at hand although Argo CD was not read in full: the saved ones, or one that the user may
 * get but not list. Even without argocd-cm, an Application's status says which objects it tracks.
 */
async function readInstallation(hub: ImpactSource, chosen?: string, named?: KubeObject): Promise<Installation> {
  const installation = hub.client ? await readArgoCd(hub.client, chosen) : savedArgoCd(hub.objects, chosen);
  const atHand = hub.objects?.filter((object) => kindIdOf(object) === APPLICATION.id) ?? [named ?? []].flat();
  if (atHand.length === 0) return installation;
  const added = byTrackingName(atHand.map(readApplication), installation.namespace, undefined);
  return { ...installation, applications: new Map([...added, ...(installation.applications ?? [])]) };
}

function notesOnSaved({ objects }: ImpactSource): string[] {
  if (!objects) return [];
  const absent = ['PersistentVolumeClaim', 'Secret'].filter((id) => !objects.some((one) => kindIdOf(one) === id));
  const none = absent.length > 0 ? `, and they have no ${listed(absent, 'or')}` : '';
  return [`the result is for a cluster with only the saved objects${none}`];
}

/** A cluster with no Argo CD at all needs no word about its settings. */
function notesOnArgoCd({ catalog }: ImpactSource, { notes }: Installation): readonly string[] {
  return catalog.find(APPLICATION.id) || catalog.doubtful.size > 0 ? notes : [];
}

/** Saved objects have no default namespace, so there the object may be in any. */
function namespaceIn({ client }: ImpactSource, { namespace }: ImpactScope): string | undefined {
  return namespace || (client && (client.namespace ?? 'default'));
}

function serversFor(source: ImpactSource, hub: ImpactSource): string[] {
  if (source.client && hub.client) return serversOf(source.client.transport.server, hub.client.transport.server);
  return source === hub ? [IN_CLUSTER.server] : [];
}

interface Reading {
  readonly installation: Installation;
  readonly instanceLabels: readonly string[];
  readonly hub: ImpactSource;
  /** Where to look for a kind that the user may not list in all namespaces. */
  readonly homeNamespace?: string;
  readonly context?: string;
  /** The named Application. A user may be allowed to get it, but not to list Applications in all namespaces. */
  readonly named?: KubeObject;
}

async function read(source: ImpactSource, reading: Reading, report?: ReportProgress): Promise<[ClusterView, Snapshot]> {
  const { installation, instanceLabels, hub, homeNamespace, context, named } = reading;
  const { catalog } = source;
  const extra = catalog
    .watchable()
    .flatMap((kind) => (isWorthReading(kind) ? { kind, paths: deletionPaths(kind.id) } : []));
  const snapshot = new Snapshot({ policyStates: [], catalog, instanceLabels, extra, homeNamespace });
  if (source.client) await fillFromCluster(snapshot, source.client, report);
  else fillFromObjects(snapshot, source.objects);
  const { store } = snapshot;
  if (named && source === hub) store.put(APPLICATION.id, named);
  const applied = [...store.entries()].filter(
    ({ gitOrigin, kind }) => gitOrigin !== 'No' && kind.id !== APPLICATION.id,
  );
  const { argocd } = locate(installation, { store, applied, servers: serversFor(source, hub), instanceLabels });
  return [new ClusterView({ store, catalog, argocd, saved: !source.client, context }), snapshot];
}

/** @param hub The cluster that Argo CD runs in. Its own kinds are looked up there, and it is read as a whole too. */
export async function readScene(
  subject: ObjectArgument,
  scope: ImpactScope,
  [source, hub = source]: readonly [ImpactSource, ImpactSource?],
  report?: ReportProgress,
): Promise<ImpactScene> {
  const home = ARGOCD_KINDS.test(subject.kindText) ? hub : source;
  // Saved objects seldom include the CRD that has the short name `app`.
  const kindText = namesApplication(subject, home.catalog) ? APPLICATION.id : subject.kindText;
  const kind = findKind({ ...subject, kindText }, home.catalog);
  if (!isWorthReading(kind)) throw new UsageError(`nothing depends on ${kind.plural}, so they are not read`);
  const namespace = namespaceIn(home, scope);
  const named = kind.id === APPLICATION.id ? await findApplication(home, subject.name, namespace) : undefined;
  const application = named && readApplication(named);

  report?.('Reading Argo CD');
  const chosen = scope.argocdNamespace ?? application?.controllerNamespace;
  const installation = await readInstallation(hub, chosen, named);
  const { settings } = installation;
  const reading = {
    installation,
    hub,
    named,
    instanceLabels: settings ? settingsIn(settings, undefined).labelKeys : scope.instanceLabels,
  };
  const homeNamespace = application?.destination.namespace ?? (kind.id === 'Namespace' ? subject.name : namespace);
  const ofSource = await read(source, { ...reading, homeNamespace }, report);
  const ofHub =
    hub === source
      ? ofSource
      : await read(hub, { ...reading, homeNamespace: namespace, context: scope.argocdContext }, report);

  const [cluster, { store }] = home === source ? ofSource : ofHub;
  const clusters = [...new Set([ofSource[0], ofHub[0]])];
  return {
    view: { clusters, applications: installation.applications ?? new Map() },
    cluster,
    entry:
      (namespace && named && store.get(kind.id, namespace, subject.name)) ||
      findObject(subject, kind, namespace, store),
    notes: [...notesOnArgoCd(hub, installation), ...notesOnSaved(source)],
  };
}
