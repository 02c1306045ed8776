/** Reads the names and addresses of Argo CD's clusters. The credentials beside them are dropped on arrival. */
import { IN_CLUSTER, type Application } from '../argocd/argocd.ts';
import { stringAt } from '../deletion/fields.ts';
import { ApiError } from '../kube/errors.ts';
import { defineKind } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import { collect, type Cluster } from './cluster.ts';
import { SECRET_TYPE } from '../model/keys.ts';

export const SECRET = defineKind({ group: '', version: 'v1', kind: 'Secret', plural: 'secrets', namespaced: true });

export interface ClusterName {
  readonly name: string;
  readonly server: string;
}

function clusterNameIn(secret: KubeObject): ClusterName {
  const read = (key: string): string =>
    stringAt(secret, ['stringData', key]) ?? Buffer.from(stringAt(secret, ['data', key]) ?? '', 'base64').toString();
  return { name: read('name'), server: read('server').replace(/\/+$/, '') };
}

/** Undefined if they could not be read. Saved objects with no cluster Secret may just lack them. */
export async function readClusterNames(cluster: Cluster, namespace: string): Promise<ClusterName[] | undefined> {
  const labelSelector = `${SECRET_TYPE}=cluster`;
  const found = await collect(cluster, { kind: SECRET, namespace, labelSelector }, clusterNameIn);
  if (found instanceof ApiError) return undefined;
  const isLocal = ({ server }: ClusterName): boolean => server === IN_CLUSTER.server;
  if (cluster.saved) return found.length > 0 && found.every(({ server }) => server) ? found : undefined;
  return found.some(isLocal) ? found : [...found, IN_CLUSTER];
}

/** An Application gives its cluster's name or its address, and this adds the other. */
export function completed(
  destination: Application['destination'],
  clusters: readonly ClusterName[] = [],
): Application['destination'] {
  const { name, server = '' } = destination;
  const [found, other] = clusters.filter((one) =>
    name ? one.name === name : one.server === server.replace(/\/+$/, ''),
  );
  return found && !other ? { ...destination, ...found } : destination;
}
