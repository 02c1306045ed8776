/** Reads the entries of argocd-cm as Argo CD does. */
import { parse } from 'yaml';
import * as z from 'zod';
import type { Kind } from '../model/kind.ts';
import { valuesAt, type Dictionary } from '../model/object.ts';
import { trackingMethodOf, type ArgoCd } from './argocd.ts';
import { globMatches } from './glob.ts';

const names = z.array(z.string()).catch([]);
const filters = z.array(z.object({ apiGroups: names, kinds: names, clusters: names })).catch([]);
type Filter = z.infer<typeof filters>[number];

function yamlIn(text = ''): unknown {
  try {
    return parse(text, { logLevel: 'error' });
  } catch {
    return undefined;
  }
}

function anyOf(patterns: readonly string[], values: readonly string[]): boolean {
  return patterns.length === 0 || patterns.some((pattern) => values.some((value) => globMatches(pattern, value)));
}

/** @param servers The addresses by which Argo CD knows the cluster. */
export function exclusionsIn(data: Dictionary, servers: readonly string[]): (kind: Kind) => boolean {
  const here = (key: string): Filter[] =>
    filters.parse(yamlIn(data[key])).filter(({ clusters }) => anyOf(clusters, servers));
  const [exclusions, inclusions] = [here('resource.exclusions'), here('resource.inclusions')];
  const results = new Map<string, boolean>();
  return ({ id, group, kind }) => {
    const matches = ({ apiGroups, kinds }: Filter): boolean =>
      anyOf(apiGroups, [group]) && (kinds.length === 0 || kinds.includes('*') || kinds.includes(kind));
    const excluded =
      results.get(id) ?? (exclusions.some(matches) || (inclusions.length > 0 && !inclusions.some(matches)));
    results.set(id, excluded);
    return excluded;
  };
}

export function settingsIn(data: Dictionary, version: ArgoCd['version']): ArgoCd {
  const [olderCheck] = valuesAt(yamlIn(data['resource.customizations']), ['Pod', 'health.lua']);
  return {
    method: trackingMethodOf(data['application.resourceTrackingMethod'], version),
    labelKeys: [data['application.instanceLabelKey'] || 'app.kubernetes.io/instance'],
    installationId: data.installationID || undefined,
    version,
    podCheck: data['resource.customizations.health.Pod'] ?? (typeof olderCheck === 'string' ? olderCheck : ''),
  };
}
