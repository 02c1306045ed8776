/** Reads the objects of a command from a cluster, as far as the user may list them. */
import PQueue from 'p-queue';
import type { WatchSource } from '../cache/store.ts';
import { collectionOf, readAnchorUid, unknownFrom } from './reads.ts';
import type { Evaluation } from '../evaluator/evaluation.ts';
import type { Snapshot } from '../evaluator/snapshot.ts';
import type { Client } from '../kube/client.ts';
import { discover } from '../kube/discovery.ts';
import { ApiError, hasCode } from '../kube/errors.ts';
import { resourceName } from '../model/kind.ts';
import type { Unknown } from '../model/reason.ts';
import { counted, listed } from '../model/text.ts';
import { discoveryFailure } from '../policy/kinds.ts';
import { setsOf, type Policy } from '../policy/policy.ts';
import { clusterPolicies, NO_POLICY } from './policies.ts';
import type { ObjectSource, ReportProgress } from './source.ts';

const LISTS_AT_ONCE = 6;

/** Lists the unfilled kinds. A kind that the server refuses is marked unknown; an unreachable server throws. */
export async function fillFromCluster(snapshot: Snapshot, client: Client, report?: ReportProgress): Promise<void> {
  const watchSources = snapshot.unfilled;
  let [listsDone, objects] = [0, 0];
  const progress = (): void =>
    report?.(`Read ${listsDone} of ${counted(watchSources.length, 'kind')}, ${counted(objects, 'object')}`);
  const list = async (watchSource: WatchSource): Promise<Unknown | undefined> => {
    const { kind } = watchSource.projection;
    try {
      await client.list(collectionOf(watchSource), (object) => {
        snapshot.store.put(kind.id, object);
        if (++objects % 500 === 0) progress();
      });
      progress();
      return undefined;
    } catch (error) {
      if (!(error instanceof ApiError) || hasCode(error, 401)) throw error;
      return unknownFrom(error, kind);
    }
  };
  const fill = async (watchSource: WatchSource): Promise<void> => {
    const { kind } = watchSource.projection;
    const { options, knownAtHome } = snapshot.store;
    watchSource.unknown = await list(watchSource);
    const mayBeAtHome =
      watchSource.unknown?.reason === 'Forbidden' && kind.namespaced && !watchSource.namespace && options.homeNamespace;
    if (mayBeAtHome && !(await list({ ...watchSource, namespace: options.homeNamespace }))) knownAtHome.add(kind.id);
    listsDone++;
  };
  const queue = new PQueue({ concurrency: LISTS_AT_ONCE });
  await queue.addAll(watchSources.map((watchSource) => () => fill(watchSource))).finally(() => queue.clear());
}

/** Returns false if the user may not get Namespace kube-system. It then uses a child's anchor or a placeholder. */
export async function learnAnchor({ cache, store }: Snapshot, client: Client): Promise<boolean> {
  try {
    cache.anchorUid = await readAnchorUid(client);
    return true;
  } catch (error) {
    if (!hasCode(error, 403)) throw error;
    for (const { managed } of store.entries()) cache.anchorUid = managed?.anchorUids[0] ?? cache.anchorUid;
    return false;
  }
}

/** Reads all that the decisions need from the cluster, and decides. */
export async function evaluateCluster(
  snapshot: Snapshot,
  client: Client,
  report?: ReportProgress,
): Promise<Evaluation[]> {
  const fill = (): Promise<void> => fillFromCluster(snapshot, client, report);
  await fill();
  await learnAnchor(snapshot, client);
  return snapshot.fillAndRead(fill, () => snapshot.evaluate());
}

/** @param confined The user asked for one namespace only, so being unable to list the others needs no warning. */
export function describeSkipped({ store, objectErrors }: Snapshot, confined: boolean): string[] {
  const [forbidden, atHome, failed] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { unknown, projection } of store.watchSources) {
    if (!unknown || unknown.transient) continue;
    if (unknown.reason !== 'Forbidden') failed.add(unknown.message);
    else (store.knownAtHome.has(projection.kind.id) ? atHome : forbidden).add(resourceName(projection.kind));
  }
  const home = `namespace ${store.options.homeNamespace}`;
  return [
    ...(forbidden.size > 0 ? [`skipped ${listed(forbidden)}, which you may not list`] : []),
    ...(atHome.size > 0 && !confined ? [`read ${listed(atHome)} only in ${home}: you may not list them in all`] : []),
    ...failed,
    ...objectErrors,
  ];
}

function unserved({ store: { plan } }: Snapshot, given: readonly Policy[]): string[] {
  const missing = new Set(given.flatMap(setsOf).flatMap((set) => plan.kindsOf(set).missing));
  if (missing.size === 0) return [];
  const doubts = [...plan.catalog.doubtful].map((group) => discoveryFailure(group).message);
  return [`the cluster does not serve ${listed(missing)}`, ...doubts];
}

export async function clusterSource(
  client: Client,
  given: readonly Policy[],
  namespace: string | undefined,
  report: ReportProgress,
): Promise<ObjectSource> {
  const catalog = await discover(client);
  const live = await clusterPolicies(client).catch((error: unknown) => {
    if (!hasCode(error, 403)) throw error;
  });
  const notes = live ? [] : ["you may not list the cluster's own policies, so none of them was taken into account"];
  return {
    catalog,
    given,
    live: live ?? [],
    policiesForbidden: !live,
    noPolicy: live ? NO_POLICY : "you may not list the cluster's policies: name a policy file or folder",
    namespace: namespace || (client.namespace ?? 'default'),
    fill: (snapshot) => fillFromCluster(snapshot, client, report),
    evaluate: (snapshot) => evaluateCluster(snapshot, client, report),
    notes: (snapshot) => [...notes, ...describeSkipped(snapshot, Boolean(namespace)), ...unserved(snapshot, given)],
  };
}
