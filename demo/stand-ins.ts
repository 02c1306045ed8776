/**
 * Stand-ins for what cannot run without containers. Each creates, once, the objects that the real program would, with
 * the same names, labels and owners, and deletes those that it would. Nothing here knows of Kinship.
 */
import type { Cluster } from '../test/support/cluster.ts';
import { configMap, crd, obj, pod, pvc, secret, workload, type Obj } from '../test/support/objects.ts';
import { sleep, waitFor } from '../test/support/wait.ts';

export const POSTGRES_OPERATOR_VERSION = 'v1.12.2';

export const OPERATOR_CRDS: Obj[] = [
  crd('acid.zalan.do', 'postgresql'),
  crd('storage.example.org', 'Bucket', { categories: ['claim'] }),
  crd('storage.example.org', 'XBucket', { scope: 'Cluster', categories: ['composite'] }),
  crd('example.com', 'Cache'),
];

/** Runs `cleanUp` in the background once the parent is deleted. As in a controller, a failure is tried again. */
export function onDeletion(cluster: Cluster, parent: Obj, cleanUp: () => Promise<void>): void {
  const reconcile = async (): Promise<boolean> => {
    const live = (await cluster.get(parent))?.metadata;
    if (live?.uid === parent.metadata.uid && !live?.deletionTimestamp) return false;
    await cleanUp();
    return true;
  };
  void (async (): Promise<void> => {
    while (!(await reconcile().catch(() => false))) await sleep(1000);
  })();
}

export async function deleteThoseLeft(cluster: Cluster, objects: Obj[]): Promise<void> {
  for (const object of objects) if (await cluster.get(object)) await cluster.delete(object);
}

/** Zalando's operator labels its children and gives them no owner. It deletes them, disks included, with the parent. */
export async function standInForPostgresOperator(cluster: Cluster, postgres: Obj): Promise<void> {
  // Kinship reads the operator's version and configuration through its Deployment, which has no replicas here.
  const image = `postgres-operator:${POSTGRES_OPERATOR_VERSION}`;
  const operators = await cluster.namespace('operators');
  const deployment = workload('Deployment', 'postgres-operator', operators, { name: 'postgres-operator' }, { image });
  deployment.spec.template.spec.containers[0].env = [{ name: 'CONFIG_MAP_NAME', value: 'postgres-operator' }];
  await cluster.createAll(configMap('postgres-operator', operators), deployment);

  const { name, namespace = '' } = postgres.metadata;
  const labels = { application: 'spilo', 'cluster-name': name, team: postgres.spec.teamId };
  const statefulSet = workload('StatefulSet', name, namespace, labels, { replicas: postgres.spec.numberOfInstances });
  statefulSet.spec.updateStrategy = { type: 'OnDelete' };
  statefulSet.spec.volumeClaimTemplates = [{ metadata: { name: 'pgdata' }, spec: pvc('', '').spec }];
  const ports = { spec: { ports: [{ port: 5432 }] } };
  const budget = { spec: { minAvailable: 1 } };
  const children = await cluster.createAll(
    statefulSet,
    obj('v1', 'Service', name, namespace, { labels }, ports),
    obj('v1', 'Service', `${name}-repl`, namespace, { labels }, ports),
    secret(`postgres.${name}.credentials.postgresql.acid.zalan.do`, namespace, { labels }),
    obj('policy/v1', 'PodDisruptionBudget', `postgres-${name}-pdb`, namespace, { labels }, budget),
  );
  await standInForKubelet(cluster, statefulSet);
  await cluster.patch(postgres, { status: { PostgresClusterStatus: 'Running' } }, 'status');
  onDeletion(cluster, postgres, async () => {
    const labelSelector = `application=spilo,cluster-name=${name}`;
    const disks = await cluster.list('v1', 'PersistentVolumeClaim', namespace, { labelSelector });
    await deleteThoseLeft(cluster, [...children, ...disks]);
  });
}

/** The real StatefulSet controller makes the Pods and claims. This reports them running and bound. */
async function standInForKubelet(cluster: Cluster, statefulSet: Obj): Promise<void> {
  const { name, namespace = '' } = statefulSet.metadata;
  const running = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
  for (let ordinal = 0; ordinal < statefulSet.spec.replicas; ordinal++) {
    const replica = await waitFor(() => cluster.get(pod(`${name}-${ordinal}`, namespace)), 'a Pod is created');
    await cluster.patch(pvc(`pgdata-${name}-${ordinal}`, namespace), { status: { phase: 'Bound' } }, 'status');
    await cluster.patch(replica, { status: running }, 'status');
  }
}

/**
 * Crossplane gives a claim a finalizer and a cluster-scoped composite, with the claim's labels, Argo CD's among them.
 * It deletes the composite with the claim, however that is guarded.
 */
export async function standInForCrossplane(cluster: Cluster, claim: Obj): Promise<Obj> {
  const { apiVersion, kind, metadata } = claim;
  const { name, namespace } = metadata;
  const labels = { ...metadata.labels, 'crossplane.io/claim-name': name, 'crossplane.io/claim-namespace': namespace };
  const spec = { ...claim.spec, claimRef: { apiVersion, kind, namespace, name } };
  const resourceRef = { apiVersion, kind: 'XBucket', name: `${name}-x7k2p` };
  const finalizers = ['finalizer.apiextensions.crossplane.io'];
  await cluster.patch(claim, { metadata: { finalizers }, spec: { resourceRef } });
  const composite = await cluster.create(obj(apiVersion, 'XBucket', resourceRef.name, undefined, { labels }, { spec }));
  onDeletion(cluster, claim, async () => {
    await deleteThoseLeft(cluster, [composite]);
    await cluster.patch(claim, { metadata: { finalizers: null } });
  });
  return composite;
}

/** The tutorial's imaginary operator labels its children. It also copies the Cache's labels to the disk. */
export async function standInForCacheOperator(cluster: Cluster, cache: Obj): Promise<void> {
  const { name, namespace = '' } = cache.metadata;
  const labels = { 'example.com/cache': name };
  await cluster.createAll(
    pvc(`${name}-data`, namespace, { labels: { ...cache.metadata.labels, ...labels } }),
    obj('v1', 'Service', name, namespace, { labels }, { spec: { ports: [{ port: 6379 }] } }),
  );
}
