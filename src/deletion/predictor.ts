/** Answers about one object at a time, by asking the model once what syncing and deleting each Application does. */
import { APPLICATION } from '../argocd/application.ts';
import type { Application, ArgoCd } from '../argocd/argocd.ts';
import type { SyncAction } from '../argocd/exposure.ts';
import type { Placement } from '../argocd/placement.ts';
import { managedOnceWritten, type CachedObject, type DesiredMetadata } from '../model/cached-object.ts';
import { ClusterView } from './cluster-view.ts';
import { mayGo, type Effect } from './effects.ts';
import { DECIDING_RULES, predict } from './predict.ts';

/** The effect by which an Application removes an object, or may. */
export interface Loss {
  readonly application: string;
  readonly effect: Effect;
}

/** Where Argo CD draws an object, and what removes it. What may go counts as going, so that no risk is concealed. */
export interface Prediction extends Placement {
  /** By the next sync with pruning, if Git stays as it is. */
  readonly onSync?: Loss;
  /** When an Application is deleted with cascade. */
  readonly onDeletion?: Loss;
}

/** Whether Argo CD itself removes the object, because of the tracking metadata that it has. */
export function isByTracking(loss: Loss | undefined): boolean {
  return loss?.effect.consequence.by === 'Application';
}

/** An Application that tracking metadata names, and that could not be read. */
function unreadApplication(name: string): Application {
  const nothing = { project: '', destination: {}, syncOptions: [], inGit: new Map<string, boolean>() };
  return { namespace: '', name, prunesAutomatically: false, staleOperation: false, ...nothing };
}

export class Predictor {
  readonly argocd: ArgoCd;
  private losses?: Readonly<Record<SyncAction, ReadonlyMap<CachedObject, Loss>>>;

  constructor(readonly cluster: ClusterView) {
    this.argocd = cluster.contents.argocd;
  }

  of(entry: CachedObject): Prediction {
    const placement = this.cluster.placements.of(entry);
    this.losses ??= { Prune: this.lossesBy('Prune'), Delete: this.lossesBy('Delete') };
    // A caller may hold a copy of the cached object, as a decision does.
    const stored = this.cluster.contents.store.get(entry.kind.id, entry.namespace, entry.name) ?? entry;
    const [onSync, onDeletion] = [this.losses.Prune.get(stored), this.losses.Delete.get(stored)];
    if (!onSync && !onDeletion) return placement;
    const more = [onSync, onDeletion].flatMap((loss) => loss?.effect.consequence.assumes ?? []);
    const assumes = more.length > 0 ? [...new Set([...placement.assumes, ...more])] : placement.assumes;
    return { ...placement, onSync, onDeletion, assumes };
  }

  /** The prediction for the object once it has this metadata from Kinship. It asks the whole model again. */
  after(entry: CachedObject, desired: DesiredMetadata): Prediction {
    const { contents } = this.cluster;
    const { store } = contents;
    const changed = { ...entry, managed: managedOnceWritten(desired, entry.managed?.anchorUids[0] ?? '') };
    const swap = (one: CachedObject): CachedObject => (one.uid === entry.uid ? changed : one);
    const swapped: typeof store = {
      entries: () => this.cluster.objects.map(swap),
      get: (...key) => ((one) => one && swap(one))(store.get(...key)),
      indexer: (kindId) => store.indexer(kindId),
      whyUnknown: (...scope) => store.whyUnknown(...scope),
    };
    return new Predictor(new ClusterView({ ...contents, store: swapped })).of(changed);
  }

  /** Whether Argo CD would take the action for the object's tracking metadata, if it had this metadata from Kinship. */
  removesByTracking(entry: CachedObject, action: SyncAction, desired: DesiredMetadata): boolean {
    if (entry.owners.length > 0 || desired.anchor || desired.references.length > 0) return false;
    return this.cluster.placements.ifUnowned(entry, action, desired)?.removed === true;
  }

  private lossesBy(action: SyncAction): Map<CachedObject, Loss> {
    const { cluster } = this;
    const applications = new Map(this.argocd.applications);
    for (const name of cluster.byApplication.keys())
      if (name !== undefined && !applications.has(name)) applications.set(name, unreadApplication(name));
    const view = { clusters: [cluster], applications, destination: cluster };
    const losses = new Map<CachedObject, Loss>();
    for (const [application, { namespace, name }] of applications) {
      const target = { cluster, object: { kindId: APPLICATION.id, namespace, name } };
      const operation = action === 'Prune' ? { syncs: [target] } : { deletions: [{ ...target, cascade: true }] };
      for (const effect of predict(view, operation, DECIDING_RULES).all) {
        const { entry, cause } = effect;
        if (!entry || !cause || !mayGo(effect)) continue;
        // Of several Applications that remove an object, its own counts, and else one that is certain to.
        const earlier = losses.get(entry);
        const rank = (loss: Loss): number =>
          2 * Number(loss.application === cluster.placements.of(entry).claim?.name) +
          Number(loss.effect.consequence.outcome === 'Deleted');
        if (!earlier || rank({ application, effect }) > rank(earlier)) losses.set(entry, { application, effect });
      }
    }
    return losses;
  }
}
