import type { Client } from '../kube/client.ts';
import { discover } from '../kube/discovery.ts';
import { hasCode } from '../kube/errors.ts';
import type { LivePolicy } from '../cache/policies.ts';
import { evaluateCluster, fillFromCluster, type Progress } from '../source/cluster-snapshot.ts';
import { resourceName } from '../model/kind.ts';
import { discoveryFailure } from '../policy/kinds.ts';
import { setsOf, type Policy } from '../policy/policy.ts';
import type { Snapshot } from '../evaluator/snapshot.ts';
import type { Origin } from './origin.ts';
import { counted, listed } from '../model/text.ts';
import { clusterPolicies, NO_POLICY } from './policy-source.ts';

export function describeProgress({ listsDone, lists, objects }: Progress): string {
  return `Read ${listsDone} of ${counted(lists, 'kind')}, ${counted(objects, 'object')}`;
}

/** @param confined Only the home namespace was asked for, so that to be kept to it is no loss. */
export function describeSkipped({ store }: Snapshot, confined: boolean): string[] {
  const [forbidden, atHome, failed] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { unknown, projection } of store.watchSources) {
    if (!unknown || unknown.brief) continue;
    if (unknown.reason !== 'Forbidden') failed.add(unknown.message);
    else (store.knownAtHome.has(projection.kind.id) ? atHome : forbidden).add(resourceName(projection.kind));
  }
  const home = `namespace ${store.options.homeNamespace}`;
  return [
    ...(forbidden.size > 0 ? [`skipped ${listed(forbidden)}, which you may not list`] : []),
    ...(atHome.size > 0 && !confined ? [`read ${listed(atHome)} only in ${home}: you may not list them in all`] : []),
    ...failed,
  ];
}

function unserved({ store: { plan } }: Snapshot, given: readonly Policy[]): string[] {
  const missing = new Set(given.flatMap(setsOf).flatMap((set) => plan.kindsOf(set).missing));
  if (missing.size === 0) return [];
  const doubts = [...plan.catalog.doubtful].map((group) => discoveryFailure(group).message);
  return [`the cluster does not serve ${listed(missing)}`, ...doubts];
}

export async function clusterOrigin(
  client: Client,
  given: readonly Policy[],
  namespace: string | undefined,
  report: (text: string) => void,
): Promise<Origin> {
  let liveForbidden = false;
  const unreadable = (error: unknown): LivePolicy[] => {
    if (!hasCode(error, 403)) throw error;
    liveForbidden = true;
    return [];
  };
  const catalog = await discover(client);
  const live = await clusterPolicies(client).catch(unreadable);
  const notes = liveForbidden
    ? ["you may not list the cluster's own policies, so none of them was taken into account"]
    : [];
  const onProgress = (progress: Progress): void => report(describeProgress(progress));
  return {
    catalog,
    given,
    live,
    noPolicy: liveForbidden ? "you may not list the cluster's policies: name a policy file or folder" : NO_POLICY,
    namespace: namespace || (client.namespace ?? 'default'),
    fill: (snapshot) => fillFromCluster(snapshot, client, onProgress),
    evaluate: (snapshot) => evaluateCluster(snapshot, client, onProgress),
    notes: (snapshot) => [...notes, ...describeSkipped(snapshot, Boolean(namespace)), ...unserved(snapshot, given)],
  };
}
