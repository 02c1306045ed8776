/** An Application prunes what has left Git, and takes what it tracks with it when it is deleted. */
import { APPLICATION, hasResourcesFinalizer, RESOURCES_FINALIZER } from '../../argocd/application.ts';
import type { Application } from '../../argocd/argocd.ts';
import { isHook, type SyncAction } from '../../argocd/exposure.ts';
import { inferredOwner, STATEFUL_SET } from '../../argocd/inferred-owners.ts';
import { Placements } from '../../argocd/placement.ts';
import { allOwners, keyOf, parseKey, type CachedObject, type ObjectKey } from '../../model/cached-object.ts';
import { CRD, kindIdOf, NAMESPACE } from '../../model/kind.ts';
import { valuesAt } from '../../model/object.ts';
import type { ClusterView } from '../cluster-view.ts';
import { addNote, ANY_OBJECT, labelOfKey, mayGo, type Consequence, type Effect, type Effects } from '../effects.ts';
import { finalizersOf, hasOwnUid, MANAGED_NAMESPACE, stringAt } from '../fields.ts';
import type { DeletionRule, Handlers, RenderedManifest, Run, Sync } from '../run.ts';
import { cleanUpConsequence, trackedConsequence, wasInGit } from '../tracked.ts';
import { remainingOwners } from './garbage-collector.ts';

const NO_FINALIZER = `The Application has no ${RESOURCES_FINALIZER}, so its objects stay.`;
export const CASCADE_HINT =
  " Argo CD's own command and web page add it by default: use --cascade to see what they delete.";

/** An Application that is being deleted with its objects, or synced with pruning. */
interface ApplicationOperation {
  readonly effect: Effect;
  readonly action: SyncAction;
  /** Whether the manifests of a sync still have the object. */
  readonly wants: (key: CachedObject | ObjectKey) => boolean;
  /** In place of the cluster's, if the Application is changed first. */
  readonly placements?: Placements;
}

interface Destination {
  readonly trackingName: string;
  readonly application: Application;
  /** Absent if the cluster that the Application deploys to was not read. */
  readonly cluster?: ClusterView;
}

class Applications implements Handlers {
  private readonly effects: Effects;
  /** By the Application's tracking name. */
  private readonly operations = new Map<string, ApplicationOperation>();

  constructor(private readonly run: Run) {
    this.effects = run.effects;
  }

  start(): void {
    for (const sync of this.run.operation.syncs ?? []) {
      const effect = this.effects.of(sync.cluster, sync.object);
      if (!effect) continue;
      const destination = this.destinationOf(effect.key);
      for (const option of destination?.application.bypassedOptions ?? [])
        addNote(effect, `Its ${option} is not counted on, because its last sync was requested without it.`);
      const wants = sync.manifests
        ? this.apply(sync.manifests, effect, destination)
        : asLastCompared(sync, destination);
      if (sync.prunes !== false) this.operate({ effect, action: 'Prune', wants });
    }
  }

  onAutomaticSync(effect: Effect, { project, syncOptions }: Pick<Application, 'project' | 'syncOptions'>): void {
    const destination = this.destinationOf(effect.key);
    const operation = { effect, action: 'Prune', wants: asLastCompared({}, destination) } as const;
    if (!destination?.cluster) return this.operate(operation);
    const { trackingName, application, cluster } = destination;
    const permission = project === application.project ? application.permission : undefined;
    this.operate({ ...operation, placements: placementsWith({ syncOptions, permission }, destination, cluster) });
    if (application.inGit.size > 0) return;
    const reason = 'Argo CD has not compared the Application with Git, so it is not known what has left Git.';
    for (const entry of cluster.byApplication.get(trackingName) ?? [])
      if (!this.hidingOwner(cluster, entry)) this.effects.add(effect, cluster, entry, { outcome: 'Unknown', reason });
  }

  onWiderProject(effect: Effect, permission: Application['permission']): void {
    const destination = this.destinationOf(effect.key);
    if (!destination?.cluster) return;
    const placements = placementsWith({ permission }, destination, destination.cluster);
    const begun = this.operations.get(destination.trackingName);
    if (begun) this.operate({ ...begun, placements });
    else if (destination.application.prunesAutomatically)
      this.operate({ effect, action: 'Prune', wants: asLastCompared({}, destination), placements });
  }

  /** An Application's finalizer has Argo CD delete its objects first. */
  onRemoval(effect: Effect): void {
    if (effect.key.kindId !== APPLICATION.id) return;
    const { entry, key } = effect;
    const { cluster, trackingName = '', application } = this.destinationOf(key) ?? {};
    const cascades = this.run.operation.deletions?.some(
      ({ object, cascade }) => cascade && keyOf(object) === keyOf(key),
    );
    const finalizers = entry ? finalizersOf(entry) : application?.finalizers;
    if (cascades || hasResourcesFinalizer(finalizers))
      return this.operate({ effect, action: 'Delete', wants: () => false });
    if (!finalizers) return;
    addNote(effect, NO_FINALIZER + (effect.cause ? '' : CASCADE_HINT));
    for (const tracked of cluster?.byApplication.get(trackingName) ?? []) {
      if (!cluster || allOwners(tracked).length > 0) continue;
      const cleanedUp = tracked.managed?.anchor ? undefined : cleanUpConsequence(tracked, application);
      const kept: Consequence = { outcome: 'Kept', reason: 'The Application has no finalizer.' };
      this.effects.add(effect, cluster, tracked, cleanedUp ?? kept);
    }
  }

  private destinationOf({ namespace, name }: ObjectKey): Destination | undefined {
    const { applications, clusters, destination } = this.run.view;
    for (const trackingName of [`${namespace}_${name}`, name]) {
      const application = applications.get(trackingName);
      if (application?.namespace !== namespace) continue;
      const cluster = destination ?? clusters.find(({ contents }) => contents.argocd.applications?.has(trackingName));
      return { trackingName, application, cluster };
    }
    return undefined;
  }

  /** Tells the other rules of each manifest, and returns which objects the manifests keep from being pruned. */
  private apply(
    manifests: readonly RenderedManifest[],
    cause: Effect,
    destination?: Destination,
  ): ApplicationOperation['wants'] {
    const fields = cause.entry?.fields;
    const namespace =
      stringAt(fields, ['spec', 'destination', 'namespace']) ?? destination?.application.destination.namespace ?? '';
    const cluster = destination?.cluster ?? cause.cluster.blank();
    // Argo CD adds a manifest for a destination whose metadata the Application manages.
    const wanted =
      valuesAt(fields, MANAGED_NAMESPACE).length > 0 ? [{ kindId: NAMESPACE.id, namespace: '', name: namespace }] : [];
    for (const manifest of manifests) {
      const { name, annotations = {} } = manifest.metadata;
      const key = { kindId: kindIdOf(manifest), namespace: manifest.metadata.namespace || namespace, name };
      // A hook's manifest does not keep an ordinary object of the same name from being pruned.
      if (!isHook({ annotations })) wanted.push(key);
      if (!destination) continue;
      const { application } = destination;
      this.run.notify.onManifest({
        cause,
        application,
        cluster,
        key: cluster.scoped(key),
        manifest,
        live: cluster.get(key),
      });
    }
    // Argo CD ignores the namespace in the manifest of a cluster-scoped object.
    const keys = new Set(wanted.flatMap((key) => [keyOf(key), keyOf({ ...key, namespace: '' })]));
    return (key) => keys.has(keyOf(key));
  }

  /** Lets the Application of `operation.effect` prune or delete what it tracks. */
  private operate(operation: ApplicationOperation): void {
    const { effect, wants } = operation;
    const destination = this.destinationOf(effect.key);
    if (!destination?.cluster) return this.operateElsewhere(operation, destination?.application);
    const { trackingName, application, cluster } = destination;
    this.operations.set(trackingName, operation);
    const [tracked, listed] = [
      cluster.byApplication.get(trackingName) ?? [],
      [...application.inGit.keys()].map(parseKey),
    ];
    const namespaces = new Set([application.destination, ...tracked, ...listed].map(({ namespace = '' }) => namespace));
    this.run.reaches.push({ cluster, effect, namespaces, isListed: operation.action === 'Prune' && listed.length > 0 });
    for (const entry of tracked) this.actOn(cluster, entry, operation);
    for (const key of listed) {
      if (wants(key)) continue;
      const entry = cluster.get(key);
      const why = entry ? whyUntracked(cluster, entry) : cluster.whyUnread(key);
      const reason = `The Application lists it, but ${why}.`;
      if (why) this.effects.add(effect, cluster, entry ?? key, { outcome: 'Unknown', reason });
    }
  }

  private operateElsewhere({ effect, wants }: ApplicationOperation, application: Application | undefined): void {
    const { server, name, namespace = '' } = application?.destination ?? {};
    const reason = application
      ? `The Application deploys to ${name ?? server ?? 'a cluster'}, which was not read: see --context and --argocd-context.`
      : 'The Argo CD that was read does not manage the Application: see --argocd-namespace.';
    // Nothing in this view of the other cluster can be looked up, so these effects spread no further.
    const elsewhere = effect.cluster.blank();
    const named = [...(application?.inGit.keys() ?? [])].map(parseKey).filter((key) => !wants(key));
    for (const key of [...named, { kindId: ANY_OBJECT, namespace, name: ANY_OBJECT }])
      this.effects.add(effect, elsewhere, key, { outcome: 'Unknown', reason });
  }

  /** The owner that hides the object's tracking metadata from Argo CD, and whether it does so only until it goes. */
  private hidingOwner(cluster: ClusterView, entry: CachedObject): { key: ObjectKey; leaving?: Effect } | undefined {
    const [real] = remainingOwners(this.effects, cluster, entry);
    const key = real?.key ?? inferredOwner(entry, cluster.contents.store, cluster.contents.argocd);
    const effect = key && this.effects.of(cluster, key);
    const leaves = !real && key?.kindId === STATEFUL_SET && mayGo(effect) && !effect.consequence.recreated;
    return key && { key, leaving: leaves ? effect : undefined };
  }

  private actOn(
    cluster: ClusterView,
    entry: CachedObject,
    operation: ApplicationOperation,
    uncoveredBy?: Effect,
  ): void {
    const { effect, action } = operation;
    const prediction = placementsOf(operation, cluster).ifUnowned(entry, action);
    if (!prediction || operation.wants(entry)) return;
    const inGit = wasInGit(entry, prediction.claim);
    const owner = this.hidingOwner(cluster, entry);
    if (owner && !owner.leaving) {
      const reason = `Argo CD leaves it alone, because it has an owner: ${labelOfKey(owner.key)}.`;
      const isAnchorOnly = action === 'Delete' && entry.managed?.anchor && allOwners(entry).length === 0;
      if (inGit || isAnchorOnly) this.effects.add(effect, cluster, entry, { outcome: 'Kept', reason });
      return;
    }
    const consequence = trackedConsequence(entry, prediction, action, cluster.contents.argocd);
    const leaving = owner?.leaving ?? uncoveredBy;
    // A sync that leaves an operator's child as it is has no effect on it.
    if (!prediction.removed && action === 'Prune' && !inGit && !leaving) return;
    if (!leaving || !prediction.removed) return void this.effects.add(effect, cluster, entry, consequence);
    const when = action === 'Prune' ? 'this sync or the next prunes it' : 'Argo CD deletes it too';
    const reason = `${consequence.reason} Once ${labelOfKey(leaving.key)} has gone it has no owner, and ${when}.`;
    const cause = effect.consequence.outcome === 'Unknown' ? effect : leaving;
    this.effects.add(cause, cluster, entry, { ...consequence, reason });
  }

  /** If the owner was the object's last, Argo CD now sees its tracking metadata. */
  onUncovered(cause: Effect, entry: CachedObject, reason: string): void {
    const { cluster } = cause;
    const owner = this.hidingOwner(cluster, entry);
    const prediction = owner && !owner.leaving ? undefined : cluster.placements.ifUnowned(entry, 'Prune');
    const operation = prediction && this.operations.get(prediction.claim.name);
    let consequence: Consequence = { outcome: 'Kept', reason };
    if (operation) this.actOn(cluster, entry, operation, cause);
    else if (prediction?.removed && !wasInGit(entry, prediction.claim)) {
      const { name, application } = prediction.claim;
      const pruned = trackedConsequence(entry, prediction, 'Prune', cluster.contents.argocd);
      const left = 'It is left with no owner';
      if (!application)
        consequence = { ...pruned, reason: `${left}, and Application ${name}, which was not read, may prune it.` };
      else if (application.prunesAutomatically)
        consequence = { ...pruned, reason: `${left}, and Application ${name} prunes automatically.` };
      else consequence = { ...consequence, notes: [`${left}, so the next sync of ${name} with pruning deletes it.`] };
    }
    this.effects.add(cause, cluster, entry, consequence);
  }
}

/** Why an object that an Application lists may be tracked, although it does not seem to be. A CRD never is. */
function whyUntracked({ contents, placements }: ClusterView, entry: CachedObject): string | undefined {
  if (entry.kind.id === CRD.id || placements.claimOf(entry)) return undefined;
  if (!contents.argocd.method) return "Argo CD's settings are unknown";
  return hasOwnUid(entry) ? undefined : 'only its manifest was given, and not the live object';
}

/** The cluster's placements, as they are once the Application has changed in this way. */
function placementsWith(
  change: Partial<Application>,
  { trackingName, application }: Destination,
  { contents: { argocd, store } }: ClusterView,
): Placements {
  return new Placements({ ...argocd, applications: new Map([[trackingName, { ...application, ...change }]]) }, store);
}

function placementsOf({ placements }: ApplicationOperation, cluster: ClusterView): Placements {
  return placements ?? cluster.placements;
}

function asLastCompared(
  { isInGit }: Pick<Sync, 'isInGit'>,
  destination: Destination | undefined,
): ApplicationOperation['wants'] {
  const { inGit, permission } = destination?.application ?? {};
  // The status lists an object that the AppProject refuses only while Git has it.
  const seemsInGit = (entry: CachedObject): boolean => entry.gitOrigin === 'Yes' && !permission?.(entry).refusal;
  return (key) => inGit?.get(keyOf(key)) ?? isInGit?.(key) ?? ('kind' in key && seemsInGit(key));
}

export const applications: DeletionRule = (run) => new Applications(run);
