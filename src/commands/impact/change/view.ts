/** The clusters as they are, with the Applications as the change leaves them. */
import { APPLICATION, clusterOf, readApplication, trackingNameOf } from '../../../argocd/application.ts';
import { IN_CLUSTER, type Application } from '../../../argocd/argocd.ts';
import { ClusterView } from '../../../deletion/cluster-view.ts';
import type { DeletionView, InCluster } from '../../../deletion/run.ts';
import { keyOf, type ObjectKey } from '../../../model/cached-object.ts';
import type { KubeObject } from '../../../model/object.ts';
import type { WholeClusters } from '../../../read/whole-cluster.ts';
import type { ApplicationChange } from '../../../render/result.ts';
import { isOrdinary, keyOfManifest, placed } from './placed.ts';

export function keyOfObject(kindId: string, { metadata: { namespace = '', name } }: KubeObject): ObjectKey {
  return { kindId, namespace, name };
}

/** A guard that arrives with the change may come too late, because the Application can sync before it is updated. */
function updated(before: Application, next: Application, isMoved: boolean): Application {
  const isLateGuard = (option: string): boolean =>
    /^(Prune|Delete)=/.test(option) && !before.syncOptions.includes(option);
  return {
    ...next,
    finalizers: before.finalizers,
    destination: isMoved ? next.destination : { ...before.destination, namespace: next.destination.namespace },
    syncOptions: next.syncOptions.filter((option) => !isLateGuard(option)),
    permission: next.project === before.project && !isMoved ? before.permission : undefined,
  };
}

/** A new Application lists its manifests once Argo CD has compared it. */
function created({ object, rendering }: ApplicationChange): Application {
  const manifests = rendering.outcome === 'Rendered' ? placed(rendering.manifests, object).filter(isOrdinary) : [];
  return { ...readApplication(object), inGit: new Map(manifests.map((one) => [keyOf(keyOfManifest(one)), true])) };
}

export class ChangedView implements DeletionView {
  readonly clusters: readonly ClusterView[];
  readonly applications: ReadonlyMap<string, Application>;
  /** The cluster that Argo CD runs in. */
  readonly hub: ClusterView;

  constructor(
    read: WholeClusters,
    changes: readonly ApplicationChange[],
    private readonly argoCdNamespace: string,
  ) {
    const applications = new Map(read.view.applications);
    const deployed = new Map(read.view.clusters.map((one) => [one, new Map(one.contents.argocd.applications)]));
    const byAddress = new Map<string, ClusterView>([[IN_CLUSTER.server, read.hub.view]]);
    for (const [cluster, here] of deployed)
      for (const application of here.values()) {
        byAddress.set(clusterOf(application), cluster);
        if (application.destination.name) byAddress.set(`name ${application.destination.name}`, cluster);
      }
    for (const change of changes) {
      const { live, object } = change;
      const name = this.trackingNameOf(object);
      const [before, next] = [applications.get(name), readApplication(object)];
      // Another Argo CD manages it.
      if (live && !before) continue;
      const isMoved = !live || clusterOf(readApplication(live)) !== clusterOf(next);
      const application = before ? updated(before, next, isMoved) : created(change);
      applications.set(name, application);
      for (const [cluster, here] of deployed) {
        if (isMoved ? byAddress.get(clusterOf(next)) === cluster : here.has(name)) here.set(name, application);
        else here.delete(name);
      }
    }
    const changed = (cluster: ClusterView): ClusterView => {
      const { argocd } = cluster.contents;
      if (!argocd.applications) return cluster;
      return new ClusterView({ ...cluster.contents, argocd: { ...argocd, applications: deployed.get(cluster) } });
    };
    this.applications = applications;
    this.hub = changed(read.hub.view);
    this.clusters = read.view.clusters.map((one) => (one === read.hub.view ? this.hub : changed(one)));
  }

  trackingNameOf({ metadata: { namespace = '', name } }: KubeObject): string {
    return trackingNameOf({ namespace, name, controllerNamespace: this.argoCdNamespace });
  }

  /** Undefined if the Application deploys to a cluster that was not read. */
  destinationOf(application: KubeObject): ClusterView | undefined {
    const name = this.trackingNameOf(application);
    return this.clusters.find(({ contents }) => contents.argocd.applications?.has(name));
  }

  /** The Application or ApplicationSet in Argo CD's cluster, with the spec that it has here. */
  targetOf(object: KubeObject, kindId = APPLICATION.id): InCluster {
    const key = keyOfObject(kindId, object);
    const entry = this.hub.get(key);
    return { cluster: this.hub, object: entry ? { ...entry, fields: { ...entry.fields, spec: object.spec } } : key };
  }
}
