/** What an AppProject permits. Argo CD neither draws nor touches anything else. */
import * as z from 'zod';
import type { CachedObject } from '../model/cached-object.ts';
import { IN_CLUSTER, type Application } from './argocd.ts';
import { globMatches } from './glob.ts';

const text = z.string().catch('');
const kinds = z
  .array(z.object({ group: text, kind: text, name: text }))
  .optional()
  .catch(undefined);

export const projectSpec = z.object({
  destinations: z.array(z.object({ server: text, name: text, namespace: text })).catch([]),
  clusterResourceWhitelist: kinds,
  clusterResourceBlacklist: kinds,
  namespaceResourceWhitelist: kinds,
  namespaceResourceBlacklist: kinds,
});
export type Project = z.infer<typeof projectSpec>;

function lists(list: z.infer<typeof kinds>, entry: CachedObject): boolean | undefined {
  return list?.some(
    ({ group, kind, name }) =>
      globMatches(group, entry.kind.group) &&
      globMatches(kind, entry.kind.kind) &&
      (!name || globMatches(name, entry.name)),
  );
}

function fits(pattern: string, value: string): boolean {
  return pattern.startsWith('!') ? !globMatches(pattern.slice(1), value) : globMatches(pattern, value);
}

/** An Application gives its cluster's name or its address. The other is in a Secret, so we assume that it fits. */
function permitsNamespace({ destinations }: Project, cluster: Application['destination'], namespace: string): boolean {
  const { server, name } = cluster.server === IN_CLUSTER.server ? IN_CLUSTER : cluster;
  const surely = (one: Project['destinations'][number]): boolean =>
    (server !== undefined && fits(one.server, server)) || (name !== undefined && fits(one.name, name));
  const maybe = destinations.filter((one) => surely(one) || (!server && one.server) || (!name && one.name));
  const denied = maybe.some((one) => surely(one) && one.namespace.startsWith('!') && !fits(one.namespace, namespace));
  return !denied && maybe.some((one) => fits(one.namespace, namespace));
}

/** Returns what the AppProject does not permit, such as "the kind Secret", or undefined if it permits the object. */
export function refusalOf(
  project: Project,
  cluster: Application['destination'],
  entry: CachedObject,
): string | undefined {
  const permitted = entry.namespace
    ? (lists(project.namespaceResourceWhitelist, entry) ?? true) && !lists(project.namespaceResourceBlacklist, entry)
    : lists(project.clusterResourceWhitelist, entry) && !lists(project.clusterResourceBlacklist, entry);
  if (!permitted) return `the kind ${entry.kind.id}`;
  return entry.namespace && !permitsNamespace(project, cluster, entry.namespace)
    ? `the namespace ${entry.namespace}`
    : undefined;
}
