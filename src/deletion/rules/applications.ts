/** Follows a deletion through Argo CD, the garbage collector and the control plane, until it reaches nothing more. */
import { allOwners, parseKey, type CachedObject, type ObjectKey } from '../../model/cached-object.ts';
import { APPLICATION } from '../../argocd/application.ts';
import type { Application } from '../../argocd/argocd.ts';
import type { SyncAction } from '../../argocd/exposure.ts';
import { inferredOwner, STATEFUL_SET } from '../../argocd/inferred-owners.ts';
import { addCaveats } from './caveats.ts';
import type { ClusterView } from '../cluster-view.ts';
import { followControlPlane, ifAllowed } from './containers.ts';
import { addNote, ANY_OBJECT, Effects, labelOfKey, mayGo, type Consequence, type Effect } from '../effects.ts';
import { finalizersOf } from '../fields.ts';
import { garbageCollection, remainingOwners } from './garbage-collector.ts';
import { cleanUpConsequence, trackedConsequence, wasInGit } from '../tracked.ts';
import { addUnlistedKinds, followUnreadOwners, type ApplicationReach } from './unread.ts';

const RESOURCES_FINALIZER = 'resources-finalizer.argocd.argoproj.io';
const NO_FINALIZER = `The Application has no ${RESOURCES_FINALIZER}, so its objects stay.`;

export interface Estate {
  /** The cluster that the command is about, and Argo CD's own if that is another. */
  readonly clusters: readonly ClusterView[];
  /** The Applications of every destination, by the name that tracking metadata uses for them. */
  readonly applications: ReadonlyMap<string, Application>;
}

/** An Application that is being deleted with its objects, or synced with pruning. */
export interface ApplicationOperation {
  readonly effect: Effect;
  readonly action: SyncAction;
  /** Those of an Application that is being deleted. */
  readonly finalizers?: readonly string[];
  /** Whether the manifests of a sync still have the object. */
  wants(key: CachedObject | ObjectKey): boolean;
}

export interface Destination {
  readonly trackingName: string;
  readonly application: Application;
  readonly cluster: ClusterView;
}

export class Cascade {
  readonly effects = new Effects();
  /** By the Application's tracking name. */
  private readonly operations = new Map<string, ApplicationOperation>();
  private readonly reaches: ApplicationReach[] = [];

  constructor(private readonly estate: Estate) {}

  /** Finds the cluster that an Application deploys to, if that was read. */
  destinationOf({ key }: Effect): Destination | undefined {
    const [trackingName, application] = this.listed(key) ?? [];
    if (!trackingName || !application) return undefined;
    const cluster = this.estate.clusters.find(({ contents }) => contents.argocd.applications?.has(trackingName));
    return cluster && { trackingName, application, cluster };
  }

  /** Lets the Application of `operation.effect` prune or delete what it tracks. */
  operate(operation: ApplicationOperation): void {
    const { effect } = operation;
    const destination = this.destinationOf(effect);
    if (!destination) return this.operateElsewhere(operation);
    const { trackingName, application, cluster } = destination;
    this.operations.set(trackingName, operation);
    const [tracked, listed] = [cluster.trackedBy(trackingName), [...application.inGit.keys()].map(parseKey)];
    const namespaces = new Set([application.destination, ...tracked, ...listed].map(({ namespace = '' }) => namespace));
    this.reaches.push({ cluster, effect, namespaces });
    for (const entry of tracked) this.actOn(cluster, entry, operation);
    for (const key of listed) {
      if (operation.wants(key)) continue;
      const entry = cluster.get(key);
      const isUnexplained = entry && !cluster.contents.argocd.method && !cluster.predictor.ifUnowned(entry, 'Delete');
      const why = isUnexplained ? "Argo CD's settings are unknown" : !entry && cluster.whyUnread(key);
      const reason = `The Application lists it, but ${why}.`;
      if (why) this.effects.add(effect, cluster, entry ?? key, { outcome: 'Unknown', reason });
    }
  }

  /** Follows every effect that was added, until the deletion reaches nothing more. */
  spread(cascades = false): void {
    const { effects } = this;
    do {
      for (let at = 0, effect; (effect = effects.pending[at]); at++) this.follow(effect, cascades && !effect.cause);
      effects.pending.length = 0;
      followUnreadOwners(effects, this.reaches);
    } while (effects.pending.length > 0);
  }

  /** Completes the effects, and returns them all. The first is that of the named object. */
  finish(cascades = false): Effect[] {
    const { effects } = this;
    this.spread(cascades);
    addUnlistedKinds(effects, this.reaches);
    addCaveats(effects);
    return effects.all;
  }

  private listed({ namespace, name }: ObjectKey): [string, Application] | undefined {
    const { applications } = this.estate;
    for (const trackingName of [`${namespace}_${name}`, name]) {
      const application = applications.get(trackingName);
      if (application?.namespace === namespace) return [trackingName, application];
    }
    return undefined;
  }

  private operateElsewhere(operation: ApplicationOperation): void {
    const { effect } = operation;
    const [, application] = this.listed(effect.key) ?? [];
    const { server, name, namespace = '' } = application?.destination ?? {};
    const reason = application
      ? `The Application deploys to ${name ?? server ?? 'a cluster'}, which was not read: see --context and --argocd-context.`
      : 'The Argo CD that was read does not manage the Application: see --argocd-namespace.';
    // Nothing in this view of the other cluster can be looked up, so these effects spread no further.
    const elsewhere = effect.cluster.blank();
    const named = [...(application?.inGit.keys() ?? [])].map(parseKey).filter((key) => !operation.wants(key));
    for (const key of [...named, { kindId: ANY_OBJECT, namespace, name: ANY_OBJECT }])
      this.effects.add(effect, elsewhere, key, { outcome: 'Unknown', reason });
  }

  private follow(effect: Effect, cascades: boolean): void {
    const { cluster, key } = effect;
    if (key.kindId === APPLICATION.id && effect.entry) this.finalize(effect, effect.entry, cascades);
    followControlPlane(this.effects, effect);
    for (const entry of cluster.having('owner', key)) {
      const owners = remainingOwners(this.effects, cluster, entry);
      if (owners.length === 0) this.uncover(effect, entry, 'Its owner is pruned with the propagation policy orphan.');
      else {
        const cause = owners.findLast((owner) => owner.effect?.consequence.outcome === 'Deleted')?.effect ?? effect;
        this.effects.add(cause, cluster, entry, ifAllowed(entry, garbageCollection(cluster, entry, owners)), true);
      }
    }
    for (const entry of key.kindId === STATEFUL_SET ? cluster.having('inferredOwner', key) : [])
      this.uncover(effect, entry, 'Its StatefulSet goes but does not own it, as under the retention policy Retain.');
    for (const entry of cluster.having('parent', key)) {
      // A child that is already kept for another reason moves under its parent, and keeps that reason.
      const { consequence } = this.effects.of(cluster, entry) ?? {};
      const kept: Consequence = { outcome: 'Kept', reason: 'Its parent goes, but is not its owner.' };
      this.effects.add(effect, cluster, entry, consequence?.outcome === 'Kept' ? consequence : kept, true);
    }
  }

  /** An Application's finalizer has Argo CD delete its objects first. */
  private finalize(effect: Effect, entry: CachedObject, cascades: boolean): void {
    const finalizers = finalizersOf(entry);
    if (cascades || finalizers.some((finalizer) => finalizer.split('/')[0] === RESOURCES_FINALIZER))
      return this.operate({ effect, action: 'Delete', finalizers, wants: () => false });
    const hint = " Argo CD's own command and web page add it by default: use --cascade to see what they delete.";
    addNote(effect, NO_FINALIZER + (effect.cause ? '' : hint));
    const { cluster, trackingName } = this.destinationOf(effect) ?? {};
    for (const tracked of cluster?.trackedBy(trackingName ?? '') ?? []) {
      if (!cluster || allOwners(tracked).length > 0) continue;
      const cleanedUp = tracked.managed?.anchor ? undefined : cleanUpConsequence(tracked, finalizers);
      const kept: Consequence = { outcome: 'Kept', reason: 'The Application has no finalizer.' };
      this.effects.add(effect, cluster, tracked, cleanedUp ?? kept);
    }
  }

  /** The owner that hides the object's tracking metadata from Argo CD, and whether it does so only until it goes. */
  private hidingOwner(cluster: ClusterView, entry: CachedObject): { key: ObjectKey; leaving?: Effect } | undefined {
    const [real] = remainingOwners(this.effects, cluster, entry);
    const key = real?.key ?? inferredOwner(entry, cluster.contents.store);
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
    const prediction = cluster.predictor.ifUnowned(entry, action);
    if (!prediction || operation.wants(entry)) return;
    const inGit = wasInGit(entry, prediction.claim);
    const owner = this.hidingOwner(cluster, entry);
    if (owner && !owner.leaving) {
      const reason = `Argo CD leaves it alone, because it has an owner: ${labelOfKey(owner.key)}.`;
      const isAnchorOnly = action === 'Delete' && entry.managed?.anchor && allOwners(entry).length === 0;
      if (inGit || isAnchorOnly) this.effects.add(effect, cluster, entry, { outcome: 'Kept', reason });
      return;
    }
    const consequence = trackedConsequence(entry, prediction, action, cluster.contents.argocd, operation.finalizers);
    const leaving = owner?.leaving ?? uncoveredBy;
    // A sync that leaves an operator's child as it is has no effect on it.
    if (!prediction.removed && action === 'Prune' && !inGit && !leaving) return;
    if (!leaving || !prediction.removed) return void this.effects.add(effect, cluster, entry, consequence);
    const when = action === 'Prune' ? 'this sync or the next prunes it' : 'Argo CD deletes it too';
    const reason = `${consequence.reason} Once ${labelOfKey(leaving.key)} has gone it has no owner, and ${when}.`;
    const cause = effect.consequence.outcome === 'Unknown' ? effect : leaving;
    this.effects.add(cause, cluster, entry, { ...consequence, reason });
  }

  /** The object survives an owner. If that was its last, Argo CD now sees its tracking metadata. */
  private uncover(cause: Effect, entry: CachedObject, reason: string): void {
    const { cluster } = cause;
    const owner = this.hidingOwner(cluster, entry);
    const prediction = owner && !owner.leaving ? undefined : cluster.predictor.ifUnowned(entry, 'Prune');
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

/**
 * What deleting one object does. The first effect is that on the object itself.
 *
 * @param cascades An Application is given its finalizer first, as Argo CD's own command and web page do.
 */
export function predictDeletion(estate: Estate, cluster: ClusterView, entry: CachedObject, cascades = false): Effect[] {
  const cascade = new Cascade(estate);
  cascade.effects.add(undefined, cluster, entry, ifAllowed(entry, { outcome: 'Deleted', reason: 'You delete it.' }));
  return cascade.finish(cascades);
}
