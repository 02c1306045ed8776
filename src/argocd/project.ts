/** What an AppProject permits. Argo CD neither draws nor touches anything else. */
import * as z from 'zod';
import type { CachedObject } from '../model/cached-object.ts';
import type { Application, ProjectPermission } from './argocd.ts';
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

const isDenial = (pattern: string): boolean => pattern.startsWith('!');

/**
 * Argo CD's own test of a destination. Older releases refuse more.
 *
 * @param atBest Whether a pattern is taken to fit, where it is about a name or an address that is not known.
 */
function permitsNamespace(
  { destinations }: Project,
  cluster: Application['destination'],
  namespace: string,
  atBest: boolean,
): boolean {
  const identifies = (pattern: string, value: string | undefined, ifUnknown: boolean): boolean =>
    value === undefined ? pattern === '*' || (pattern !== '' && ifUnknown) : value !== '' && fits(pattern, value);
  let permitted = false;
  for (const one of destinations) {
    const [byName, byServer] = [
      identifies(one.name, cluster.name, atBest),
      identifies(one.server, cluster.server, atBest),
    ];
    const byNamespace = fits(one.namespace, namespace);
    if ((byName || byServer) && byNamespace) permitted = true;
    else if ((!byName && isDenial(one.name)) || (!byServer && isDenial(one.server) && byNamespace)) return false;
    else if (!byNamespace && isDenial(one.namespace) && identifies(one.server, cluster.server, !atBest)) return false;
  }
  return permitted;
}

/** Whether a destination of the project depends on a cluster's name or address that the Application does not give. */
export function needsClusterNames({ destinations }: Project, { name, server }: Application['destination']): boolean {
  const isOpen = (pattern: string, value: string | undefined): boolean => !value && pattern !== '' && pattern !== '*';
  return destinations.some((one) => isOpen(one.name, name) || isOpen(one.server, server));
}

export function permissionOf(
  project: Project,
  cluster: Application['destination'],
  entry: CachedObject,
): ProjectPermission {
  const { namespace } = entry;
  const permitted = namespace
    ? (lists(project.namespaceResourceWhitelist, entry) ?? true) && !lists(project.namespaceResourceBlacklist, entry)
    : lists(project.clusterResourceWhitelist, entry) && !lists(project.clusterResourceBlacklist, entry);
  if (!permitted) return { refusal: `the kind ${entry.kind.id}` };
  if (!namespace || permitsNamespace(project, cluster, namespace, false)) return {};
  return permitsNamespace(project, cluster, namespace, true)
    ? {
        assumes:
          "the AppProject's destinations fit the cluster, whose name and address are in a Secret that was not read",
      }
    : { refusal: `the namespace ${namespace}` };
}
