/**
 * The one way in which a command reads. It opens a cluster or saved files, with the policies and Argo CD, and then
 * reads only the kinds that the command says it needs.
 */
import { groupBy } from '../model/group-by.ts';
import {
  familySetsOf,
  fieldsOfSets,
  hasEditRule,
  kindsOfSet,
  switchSetsOf,
  type Profile,
} from '../policy/profile/profile.ts';
import { readClusterProfiles, type Profiles } from './profiles.ts';
import { APPLICATION } from '../argocd/application.ts';
import type { ArgoCd } from '../argocd/argocd.ts';
import { isAlwaysExcluded } from '../argocd/exposure.ts';
import { settingsIn } from '../argocd/settings.ts';
import type { LivePolicy } from '../cache/policies.ts';
import { WatchPlan, type KindFields } from '../cache/watch-plan.ts';
import { ClusterView } from '../deletion/cluster-view.ts';
import { APPLY_PATHS, deletionPaths, pointingPaths, predictionPaths } from '../deletion/fields.ts';
import { Predictor } from '../deletion/predictor.ts';
import type { Evaluation } from '../evaluator/evaluation.ts';
import { Snapshot, type SnapshotOptions } from '../evaluator/snapshot.ts';
import { ApiError } from '../kube/errors.ts';
import { MENTIONS } from '../match/event.ts';
import type { Catalog } from '../model/catalog.ts';
import type { Kind } from '../model/kind.ts';
import type { Policy } from '../policy/policy.ts';
import { isSameCluster, orRefusal, type Cluster } from './cluster.ts';
import { readControllers, type InstalledController } from './controllers.ts';
import { locate, serversOf, type Located, type Site } from './locate.ts';
import { clusterPolicies } from './policies.ts';
import { readArgoCd, type Installation } from './read-argocd.ts';

/** The cluster that a command is about, and the one that Argo CD runs in. They are often the same object. */
export interface Clusters {
  readonly cluster: Cluster;
  readonly hub: Cluster;
  /** The profiles from `--profile`. */
  readonly givenProfiles?: readonly Profile[];
}

export interface ReaderOptions {
  /** The policies from the POLICY arguments. */
  readonly given?: readonly Policy[];
  /** The namespace of `-n`. */
  readonly namespace?: string;
  readonly argocdContext?: string;
  readonly argocdNamespace?: string;
  /** The command decides nothing, so it needs neither the policies nor what the controller knows. */
  readonly withoutKinship?: boolean;
  /** The command needs no DeletionProfiles. */
  readonly predictsNothing?: boolean;
  /** The command will read every kind, so the Applications are kept and not listed again. */
  readonly readsAll?: boolean;
}

/** What a command needs. The kinds and fields that its policies read are always among it. */
export interface Needs extends Omit<SnapshotOptions, 'catalog'> {
  /** Further kinds. `drawn` is every kind that Argo CD can show. */
  readonly kinds?: readonly Kind[] | 'drawn';
  /** Keeps the fields that it takes to predict what Argo CD does with each object, or all that an operation destroys. */
  readonly predicts?: 'objects' | 'operations';
}

interface Opened {
  readonly profiles: Profiles;
  readonly catalog: Catalog;
  readonly policies: readonly LivePolicy[] | ApiError;
  readonly installation: Installation;
  readonly local?: Installation;
  readonly controllers: readonly InstalledController[] | ApiError;
}

export class Reader implements Clusters {
  readonly cluster: Cluster;
  readonly hub: Cluster;
  readonly catalog: Catalog;
  readonly given: readonly Policy[];
  readonly givenProfiles?: readonly Profile[];
  /** The policies that are in the cluster, or among the saved objects. */
  readonly live: readonly LivePolicy[];
  /** Why the cluster's policies could not be listed. `live` is then empty. */
  readonly policiesRefusal?: ApiError;
  /** What operators delete. It is empty for a command that predicts nothing. */
  readonly profiles: readonly Profile[];
  readonly notesOnProfiles: readonly string[];
  readonly installation: Installation;
  /** What the controller sees of Argo CD. It is `installation`, unless Argo CD runs in another cluster. */
  readonly local: Installation;
  /** Argo CD's settings alone. Undefined if they could not be read, or if there is more than one Argo CD to choose. */
  readonly settings?: ArgoCd;
  readonly controllers: readonly InstalledController[];
  /** Why Deployments could not be listed. `controllers` is then empty. */
  readonly controllersRefusal?: ApiError;
  /** The namespace of `-n`, or else of the kubeconfig's context. Saved objects have no context. */
  readonly namespace: string | undefined;
  private profileFields?: ReadonlyMap<string, readonly KindFields[]>;
  private editedKinds?: ReadonlySet<string>;

  private constructor(
    { cluster, hub, givenProfiles }: Clusters,
    readonly options: ReaderOptions,
    { catalog, policies, installation, local = installation, controllers, profiles }: Opened,
  ) {
    const { settings, version, isOneOfSeveral } = installation;
    [this.cluster, this.hub, this.catalog] = [cluster, hub, catalog];
    [this.installation, this.local] = [installation, local];
    [this.controllers, this.controllersRefusal] =
      controllers instanceof ApiError ? [[], controllers] : [controllers, undefined];
    [this.live, this.policiesRefusal] = policies instanceof ApiError ? [[], policies] : [policies, undefined];
    [this.givenProfiles, this.profiles, this.notesOnProfiles] = [givenProfiles, profiles.profiles, profiles.notes];
    this.given = options.given ?? [];
    this.settings = settings && !isOneOfSeveral ? settingsIn(settings, version) : undefined;
    this.namespace = namespaceIn(cluster, options.namespace);
  }

  static async open(clusters: Clusters, options: ReaderOptions = {}): Promise<Reader> {
    const { cluster, hub } = clusters;
    const { given = [], withoutKinship, argocdNamespace, readsAll } = options;
    // Saved objects may have kept only the fields that the given policies read, so a saved policy is left out.
    const skipsPolicies = withoutKinship || (cluster.saved && given.length > 0);
    const discovered = cluster.discover();
    const [catalog, profiles, policies, installation, local, controllers] = await Promise.all([
      discovered,
      options.predictsNothing
        ? { profiles: [], notes: [] }
        : discovered.then((kinds) => readClusterProfiles(cluster, kinds, clusters.givenProfiles)),
      skipsPolicies ? [] : orRefusal(clusterPolicies(cluster)),
      readArgoCd(hub, argocdNamespace, readsAll),
      withoutKinship || hub === cluster ? undefined : readArgoCd(cluster, undefined, readsAll),
      withoutKinship ? [] : readControllers(cluster),
    ]);
    if (policies instanceof ApiError && policies.code !== 403) throw policies;
    return new Reader(clusters, options, { catalog, policies, installation, local, controllers, profiles });
  }

  /** The same reader, turned to the cluster that Argo CD runs in. */
  async atHub(): Promise<Reader> {
    const { hub, installation, options, givenProfiles } = this;
    if (isSameCluster(this.cluster, hub)) return this;
    const catalog = await hub.discover();
    const profiles = await readClusterProfiles(hub, catalog, givenProfiles);
    const opened = { catalog, policies: [], installation, controllers: [], profiles };
    return new Reader({ cluster: hub, hub, givenProfiles }, options, opened);
  }

  /** The message to show if there are neither given nor live policies. */
  get noPolicy(): string {
    const none = this.cluster.saved ? 'the saved objects have no LinkagePolicy' : 'the cluster has no LinkagePolicy';
    return `${this.policiesRefusal ? "you may not list the cluster's policies" : none}: name a policy file or folder`;
  }

  /** Many users may not read Argo CD, and a prediction names its assumptions. So only one who asks for it is warned. */
  get notesOnArgoCd(): readonly string[] {
    const { notes, isOneOfSeveral } = this.installation;
    return isOneOfSeveral || (this.options.argocdContext ?? this.options.argocdNamespace) !== undefined ? notes : [];
  }

  /** The label keys that Argo CD tracks by, or `otherwise` if its settings could not be read. */
  trackingLabels(otherwise: readonly string[]): readonly string[] {
    const { settings } = this.installation;
    return settings ? settingsIn(settings, undefined).labelKeys : otherwise;
  }

  /** Whether the chart installed Kinship. */
  get hasChart(): boolean {
    return this.controllers.some(({ chart }) => chart);
  }

  /** The fields of a kind that predictions read. */
  predictedFields(kind: Kind, predicts: Needs['predicts']): KindFields {
    this.profileFields ??= groupBy(
      fieldsOfSets(this.profiles.flatMap(familySetsOf), this.catalog),
      (one) => one.kind.id,
    );
    const ofProfiles = this.profileFields.get(kind.id)?.flatMap(({ paths }) => paths) ?? [];
    this.editedKinds ??= new Set(
      this.profiles.filter(hasEditRule).flatMap(({ parent }) => kindsOfSet(parent, this.catalog).map(({ id }) => id)),
    );
    // A Secret's last-applied configuration has its data.
    const isEdited = predicts === 'operations' && kind.id !== 'Secret' && this.editedKinds.has(kind.id);
    return {
      kind,
      paths: [
        ...(predicts === 'operations' ? deletionPaths : predictionPaths)(kind.id),
        ...pointingPaths(kind),
        ...ofProfiles,
        ...(isEdited ? APPLY_PATHS : []),
      ],
    };
  }

  /** An empty snapshot for these needs. `fill` or `evaluate` reads its objects. */
  snapshot({ kinds = [], predicts, extra = [], ...options }: Needs): Snapshot {
    const { catalog } = this;
    const named = kinds === 'drawn' ? catalog.watchable().filter(({ id }) => !isAlwaysExcluded(id)) : kinds;
    const all = [...extra, ...named.map((kind) => ({ kind, paths: [] }))];
    if (predicts)
      for (const { kind } of new WatchPlan(options.policyStates, catalog, all).projections.values())
        if (kind.id !== MENTIONS.id) all.push(this.predictedFields(kind, predicts));
    const snapshot = new Snapshot({ ...options, catalog, extra: all });
    snapshot.cache.manifests = this.local.manifests;
    return snapshot;
  }

  /** Reads the kinds that the snapshot still lacks. */
  fill(snapshot: Snapshot): Promise<void> {
    this.reuseApplications(snapshot);
    return this.cluster.fill(snapshot);
  }

  /** Reads all that the decisions need, and decides. */
  async evaluate(snapshot: Snapshot): Promise<Evaluation[]> {
    await this.fill(snapshot);
    await this.cluster.learnAnchor(snapshot);
    return snapshot.fillAndRead(
      () => this.fill(snapshot),
      () => snapshot.evaluate(),
    );
  }

  /** Finds the Applications that deploy to this cluster, and predicts for the objects that were read. */
  async predictorFor(
    store: Site['store'],
    site: Pick<Site, 'instanceLabels' | 'applied' | 'also' | 'needsProof'>,
    installation = this.installation,
  ): Promise<{ readonly predictor: Predictor } & Pick<Located, 'foreignApplications'>> {
    const { cluster, hub, catalog } = this;
    const servers = serversOf(cluster, hub);
    const { argocd, foreignApplications } = await locate(installation, { ...site, store, cluster, catalog, servers });
    const context = cluster === hub ? hub.context : undefined;
    const view = new ClusterView({
      store,
      catalog,
      argocd,
      profiles: this.profiles,
      switches: await this.readSwitches(store),
      saved: cluster.saved,
      context,
    });
    return { predictor: new Predictor(view), foreignApplications };
  }

  /** Reads what the switches of a profile read, such as the operator's configuration, if it has a parent in the store. */
  private async readSwitches(store: Site['store']): Promise<Site['store']> {
    const { catalog } = this;
    const present = new Set([...store.entries()].map(({ kind }) => kind.id));
    const used = this.profiles.filter(({ parent }) => kindsOfSet(parent, catalog).some(({ id }) => present.has(id)));
    const extra = fieldsOfSets(used.flatMap(switchSetsOf), catalog);
    const snapshot = new Snapshot({ policyStates: [], instanceLabels: [], catalog, extra });
    await this.cluster.fill(snapshot);
    return snapshot.store;
  }

  /** The Applications were kept without their status, which is most of their size. */
  private reuseApplications({ store, unfilled }: Snapshot): void {
    const { objects, isOf } = this.local.listing ?? {};
    const watchSources = unfilled.filter(({ projection }) => projection.kind.id === APPLICATION.id);
    const mayReadStatus =
      [...store.plan.kindsUsed.values()].some((ids) => ids.has(APPLICATION.id)) ||
      store.options.extra?.some(
        ({ kind, paths }) => kind.id === APPLICATION.id && paths.some(([top]) => top === 'status'),
      );
    if (!objects || isOf !== this.cluster || mayReadStatus) return;
    for (const watchSource of watchSources) {
      for (const object of objects)
        if ([undefined, object.metadata.namespace].includes(watchSource.namespace)) store.put(APPLICATION.id, object);
      watchSource.unknown = undefined;
    }
  }
}

/** Where a named object is looked for. Saved objects have no default namespace, so there it may be in any. */
export function namespaceIn({ saved, namespace }: Cluster, chosen: string | undefined): string | undefined {
  return chosen || (saved ? undefined : (namespace ?? 'default'));
}
