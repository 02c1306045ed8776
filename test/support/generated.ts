/** Runs `kinship generate` against a cluster, as a user would. */
import type { Api } from './api.ts';
import type { Cluster } from './cluster.ts';
import { kinship } from './kinship.ts';
import type { Obj } from './objects.ts';
import { parseObjects } from './project.ts';

/** `source` is policies, a path, or undefined for the cluster's policies. */
export async function generate(
  cluster: Cluster,
  what: 'rbac' | 'admission',
  source: Obj[] | string | undefined,
  ...flags: string[]
): Promise<Obj[]> {
  const stdin = Array.isArray(source) ? source.map((one) => JSON.stringify(one)).join('\n---\n') : undefined;
  const paths = source === undefined ? [] : [Array.isArray(source) ? '-' : source];
  const result = await kinship(['generate', what, ...paths, ...flags], { kubeconfig: cluster.kubeconfig, stdin });
  if (result.code !== 0) throw new Error(`generate ${what} exited with ${result.code}: ${result.stderr}`);
  return parseObjects(result.stdout);
}

export async function applyAll(api: Api, objects: readonly Obj[]): Promise<void> {
  for (const object of objects) await api.apply(object);
}

/** The object as the server would store it, after admission. */
export async function dryRun(api: Api, object: Obj): Promise<Obj> {
  return api.request('POST', `${await api.collectionPath(object)}?dryRun=All`, object);
}

export function isAnchored({ metadata }: Obj): boolean {
  return metadata.ownerReferences?.some(({ name }: { name: string }) => name === 'kube-system') === true;
}
