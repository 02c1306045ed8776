/** Finds, in the manifests of Applications, what they say about Argo CD itself: Applications, sets and clusters. */
import { isRecord, own, valuesAt, type KubeObject } from '../model/object.ts';
import { isSecret, withoutSecretValues, type Manifest } from './manifests.ts';
import type { Live } from './result.ts';
import type { ClusterSecret } from './sets/generators.ts';
import { namespacedName } from './spec.ts';
import { textsAt } from './yaml.ts';
import { IN_CLUSTER } from '../argocd/argocd.ts';
import { SECRET_TYPE, TRACKING_ID, DEFAULT_INSTANCE_LABELS } from '../model/keys.ts';

export interface Synced {
  readonly application: KubeObject;
  readonly manifests: readonly Manifest[];
}

/** Whether the Application deploys to the cluster in which Argo CD runs. */
export function deploysHere(application: KubeObject, clusters: readonly ClusterSecret[] = []): boolean {
  const [server] = textsAt(application.spec, 'destination', 'server');
  const [name] = textsAt(application.spec, 'destination', 'name');
  const named =
    clusters.find((cluster) => cluster.name === name)?.server ?? (name === IN_CLUSTER.name ? IN_CLUSTER.server : '');
  return /^https:\/\/kubernetes\.default\.svc(\.cluster\.local)?(:443)?\/?$/.test(server ?? named);
}

/** Whether Argo CD's annotation or label on the live object names the Application. */
export function isTrackedBy({ metadata }: KubeObject, { metadata: { name, namespace } }: KubeObject): boolean {
  const id = own(metadata.annotations, TRACKING_ID)?.split(':')[0];
  const labels = DEFAULT_INSTANCE_LABELS.map((key) => own(metadata.labels, key));
  return (id ? [id] : labels).some((owner) => owner === name || owner === `${namespace}_${name}`);
}

/** The manifests that pass the test, each in the namespace where it lands. */
function placed({ application, manifests }: Synced, test: (manifest: Manifest) => boolean): Manifest[] {
  const [namespace] = textsAt(application.spec, 'destination', 'namespace');
  const all = manifests
    .filter(test)
    .map((manifest) => ({ ...manifest, metadata: { namespace, ...manifest.metadata } }));
  return [...new Map(all.map((manifest) => [namespacedName(manifest), manifest])).values()];
}

export function declaredBy(synced: Synced, kind: 'Application' | 'ApplicationSet'): Manifest[] {
  return placed(synced, (manifest) => manifest.kind === kind && manifest.apiVersion.startsWith('argoproj.io/'));
}

/** The `namespace/name` of each object of this kind that the Application manages today. */
export function managedBy(application: KubeObject, kind: string): string[] {
  return valuesAt(application, ['status', 'resources'])
    .filter((resource) => isRecord(resource) && resource.kind === kind)
    .map((resource) => `${textsAt(resource, 'namespace').join()}/${textsAt(resource, 'name').join()}`);
}

/** Argo CD may know its own cluster by another address too. What the Application manages there shows that. */
export function deploysToHub(
  application: KubeObject,
  { clusters = [], argoCdNamespace, applications, applicationSets }: Live,
): boolean {
  const tracksAny = (kind: string, live: readonly KubeObject[]): boolean => {
    const managed = new Set(managedBy(application, kind));
    return managed.size > 0 && live.some((one) => managed.has(namespacedName(one)) && isTrackedBy(one, application));
  };
  const secrets = managedBy(application, 'Secret');
  return (
    deploysHere(application, clusters) ||
    clusters.some(({ secretName }) => secrets.includes(`${argoCdNamespace}/${secretName}`)) ||
    tracksAny('Application', applications) ||
    tracksAny('ApplicationSet', applicationSets)
  );
}

/** A template can print any annotation, and the last-applied configuration has the cluster's credentials. */
export function clusterFrom(secret: KubeObject, live?: ClusterSecret): ClusterSecret {
  const field = (key: string): string | undefined =>
    textsAt(secret.stringData, key)[0] ??
    textsAt(secret.data, key).map((text) => Buffer.from(text, 'base64').toString())[0];
  const {
    name: secretName,
    labels,
    annotations,
  } = withoutSecretValues({ ...secret, apiVersion: 'v1', kind: 'Secret' }).metadata;
  const tracking = Object.entries(live?.labels ?? {}).filter(([key]) => key.endsWith('/instance'));
  return {
    secretName,
    name: field('name') ?? live?.name ?? '',
    server: field('server') ?? live?.server ?? '',
    project: field('project'),
    labels: { ...Object.fromEntries(tracking), ...labels },
    annotations,
  };
}

/** The cluster Secrets after these Applications have synced. Undefined if they manage none. */
export function clustersAfter(
  synced: readonly Synced[],
  live: readonly ClusterSecret[] | undefined,
  namespace: string,
): ClusterSecret[] | undefined {
  const clusters = new Map(live?.map((cluster) => [`${namespace}/${cluster.secretName}`, cluster]));
  const before = new Map(clusters);
  const managed = synced.flatMap(({ application }) => managedBy(application, 'Secret'));
  const removed = managed.filter((key) => clusters.delete(key));
  const isCluster = (manifest: Manifest): boolean =>
    isSecret(manifest) && own(manifest.metadata.labels, SECRET_TYPE) === 'cluster';
  const declared = synced
    .flatMap((one) => placed(one, isCluster))
    .filter(({ metadata }) => metadata.namespace === namespace);
  for (const secret of declared)
    clusters.set(namespacedName(secret), clusterFrom(secret, before.get(namespacedName(secret))));
  // Where the cluster Secrets are not known, any Secret that leaves Argo CD's namespace may be one.
  const kept = new Set(synced.flatMap((one) => placed(one, isSecret)).map(namespacedName));
  const mayBeRemoved = !live && managed.some((key) => key.startsWith(`${namespace}/`) && !kept.has(key));
  return mayBeRemoved || removed.length + declared.length > 0 ? [...clusters.values()] : undefined;
}
