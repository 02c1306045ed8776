/** Reads the entries of argocd-cm as Argo CD does. */
import { parse } from 'yaml';
import * as z from 'zod';
import type { Kind } from '../model/kind.ts';
import { isRecord, valuesAt, type Dictionary } from '../model/object.ts';
import { ignoredDifference } from './application.ts';
import { trackingMethodOf, type ArgoCd, type IgnoredDifference } from './argocd.ts';
import { globMatches } from './glob.ts';

const names = z.array(z.string()).catch([]);
const filters = z.array(z.object({ apiGroups: names, kinds: names, clusters: names })).catch([]);
type Filter = z.infer<typeof filters>[number];

const IGNORED_KEY = /^resource\.customizations\.ignoreDifferences\.(.+)$/;

function yamlIn(text = ''): unknown {
  try {
    return parse(text, { logLevel: 'error', uniqueKeys: false, merge: true });
  } catch {
    return undefined;
  }
}

function anyOf(patterns: readonly string[], value: string): boolean {
  return patterns.length === 0 || patterns.some((pattern) => globMatches(pattern, value));
}

/** Go reads the names of a struct's fields in any letter case. */
function withFieldNames(value: unknown, names: readonly string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => withFieldNames(item, names));
  if (!isRecord(value)) return value;
  const nameOf = (key: string): string => names.find((name) => name.toLowerCase() === key.toLowerCase()) ?? key;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [nameOf(key), field]));
}

/**
 * A kind counts as excluded only if it certainly is, because an excluded object is never deleted.
 *
 * @param servers The addresses by which Applications deploy to the cluster. Undefined stands for one that is not known.
 */
export function exclusionsIn(data: Dictionary, servers: readonly (string | undefined)[]): (kind: Kind) => boolean {
  const [exclusions = [], inclusions = []] = ['resource.exclusions', 'resource.inclusions'].map((key) =>
    filters.parse(withFieldNames(yamlIn(data[key]), ['apiGroups', 'kinds', 'clusters'])),
  );
  const isExcluded = ({ group, kind }: Kind, server: string | undefined): boolean => {
    const matches = ({ apiGroups, kinds }: Filter): boolean =>
      anyOf(apiGroups, group) && (kinds.length === 0 || kinds.includes('*') || kinds.includes(kind));
    const isHere = ({ clusters }: Filter): boolean =>
      server === undefined ? clusters.length === 0 || clusters.includes('*') : anyOf(clusters, server);
    const isIncluded = inclusions.some((one) => matches(one) && (server === undefined || isHere(one)));
    return exclusions.some((one) => isHere(one) && matches(one)) || (inclusions.some(isHere) && !isIncluded);
  };
  const addresses = servers.length > 0 ? servers : [undefined];
  const results = new Map<string, boolean>();
  return (kind) => {
    const excluded = results.get(kind.id) ?? addresses.every((server) => isExcluded(kind, server));
    results.set(kind.id, excluded);
    return excluded;
  };
}

/** The differences that argocd-cm has every Application ignore, in the entries of today and in the older single one. */
function ignoredDifferencesIn(data: Dictionary): IgnoredDifference[] {
  const older = yamlIn(data['resource.customizations']);
  const texts = [
    ...Object.entries(isRecord(older) ? older : {}).map(([key, one]) => [key, valuesAt(one, ['ignoreDifferences'])[0]]),
    ...Object.entries(data).map(([key, text]) => [
      IGNORED_KEY.exec(key)?.[1]?.replace('_', '/').replace(/^all$/, '*/*'),
      text,
    ]),
  ];
  return texts.flatMap(([key, text]) => {
    if (typeof key !== 'string' || typeof text !== 'string') return [];
    const [kind, group] = key.split('/').reverse();
    const fields = withFieldNames(yamlIn(text), ['jsonPointers', 'jqPathExpressions', 'managedFieldsManagers']);
    return { ...ignoredDifference(fields), group, kind };
  });
}

export function settingsIn(data: Dictionary, version: ArgoCd['version']): ArgoCd {
  const [olderCheck] = valuesAt(yamlIn(data['resource.customizations']), ['Pod', 'health.lua']);
  return {
    method: trackingMethodOf(data['application.resourceTrackingMethod'], version),
    labelKeys: [data['application.instanceLabelKey'] || 'app.kubernetes.io/instance'],
    installationId: data.installationID ?? '',
    ignoredDifferences: ignoredDifferencesIn(data),
    version,
    podCheck: data['resource.customizations.health.Pod'] ?? (typeof olderCheck === 'string' ? olderCheck : ''),
  };
}
