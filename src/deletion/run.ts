/** What the deletion model is asked, and what each of its rules is given to work with. */
import type { Application } from '../argocd/argocd.ts';
import type { CachedObject, ObjectKey } from '../model/cached-object.ts';
import type { KubeObject } from '../model/object.ts';
import type { ClusterView } from './cluster-view.ts';
import type { Effect, Effects } from './effects.ts';

/** All that is known of the clusters that an operation can reach. */
export interface DeletionView {
  /** The cluster that the command is about, and Argo CD's own if that is another. */
  readonly clusters: readonly ClusterView[];
  /** The Applications of every destination, by the name that tracking metadata uses for them. */
  readonly applications: ReadonlyMap<string, Application>;
  /** The cluster that all of these Applications deploy to, if that is known beforehand. */
  readonly destination?: ClusterView;
}

/** An object, or only its name if it was not read. */
export interface InCluster {
  readonly cluster: ClusterView;
  readonly object: CachedObject | ObjectKey;
}

export interface Deletion extends InCluster {
  /** An Application is given its finalizer first, as Argo CD's own command and web page do. */
  readonly cascade?: boolean;
}

export type RenderedManifest = KubeObject & { readonly apiVersion: string; readonly kind: string };

/** A sync of an Application, with pruning. */
export interface Sync extends InCluster {
  /** What its source renders to. Without them, Git has what it had when Argo CD last compared the two. */
  readonly manifests?: readonly RenderedManifest[];
  /** False for a sync that only applies the manifests, as an automatic one without `prune` does. */
  readonly prunes?: boolean;
  /** Without manifests, this says whether Git has an object that Argo CD has not compared. */
  readonly isInGit?: (key: CachedObject | ObjectKey) => boolean;
}

/** What a person does. A change to Git can delete some objects and sync several Applications. */
export interface Operation {
  readonly deletions?: readonly Deletion[];
  readonly syncs?: readonly Sync[];
}

/** A manifest that a sync applies. */
export interface Applied {
  /** The effect on the Application. */
  readonly cause: Effect;
  readonly application: Application;
  readonly cluster: ClusterView;
  readonly key: ObjectKey;
  readonly manifest: RenderedManifest;
  readonly live?: CachedObject;
}

/** An Application that prunes or deletes in a cluster. It can track an object in any namespace. */
export interface ApplicationReach {
  readonly cluster: ClusterView;
  readonly effect: Effect;
  /** Its destination, and the namespaces of the objects that it is known to have. */
  readonly namespaces: ReadonlySet<string>;
  /** Its status lists all that the operation can remove, as it does for a sync. A deletion also takes what it omits. */
  readonly isListed: boolean;
}

/** The moments at which a rule can add effects. */
export interface Handlers {
  start?(): void;
  onManifest?(applied: Applied): void;
  /** The object goes, or may go. This is called again if it becomes certain. */
  onRemoval?(effect: Effect): void;
  /** The object outlasts an owner, which no longer hides its tracking metadata. */
  onUncovered?(cause: Effect, entry: CachedObject, reason: string): void;
  /** The Application of this effect gets this project and sync policy, and prunes what has already left Git. */
  onAutomaticSync?(effect: Effect, next: Pick<Application, 'project' | 'syncOptions'>): void;
  /** The AppProject of the Application of this effect gets a spec that permits objects which it refused. */
  onWiderProject?(effect: Effect, permission: Application['permission']): void;
  /** Every removal so far has been followed. If this adds one, the prediction goes on. */
  onRest?(): void;
  /** Nothing that is added or changed now is followed any further. */
  finish?(): void;
}

/** One prediction, while it is being made. */
export interface Run {
  readonly view: DeletionView;
  readonly operation: Operation;
  readonly effects: Effects;
  readonly reaches: ApplicationReach[];
  /** Tells every rule. */
  readonly notify: Required<Pick<Handlers, 'onManifest' | 'onUncovered' | 'onAutomaticSync' | 'onWiderProject'>>;
  /** A prediction of its own, for the deletion of one object. */
  ifDeleted(target: InCluster): Effects;
}

/** One way in which objects are deleted. It is called once for each prediction, so it may keep state. */
export type DeletionRule = (run: Run) => Handlers;
