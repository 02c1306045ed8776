/** Reads the objects of a command from a cluster, as far as the user may list them. */
import PQueue from 'p-queue';
import type { WatchSource } from '../cache/store.ts';
import { collectionOf, readAnchorUid, unknownFrom } from './reads.ts';
import type { Snapshot } from '../evaluator/snapshot.ts';
import type { Catalog } from '../model/catalog.ts';
import type { Client } from '../kube/client.ts';
import { discover } from '../kube/discovery.ts';
import { ApiError, hasCode } from '../kube/errors.ts';
import { resourceName } from '../model/kind.ts';
import type { Unknown } from '../model/reason.ts';
import { counted, listed } from '../model/text.ts';
import { discoveryFailure } from '../policy/kinds.ts';
import { setsOf, type Policy } from '../policy/policy.ts';
import type { Cluster, ReportProgress } from './cluster.ts';

const LISTS_AT_ONCE = 6;

async function fillFromCluster(snapshot: Snapshot, client: Client, report?: ReportProgress): Promise<void> {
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

async function learnAnchor({ cache, store }: Snapshot, client: Client): Promise<boolean> {
  try {
    cache.anchorUid = await readAnchorUid(client);
    return true;
  } catch (error) {
    if (!hasCode(error, 403)) throw error;
    for (const { managed } of store.entries()) cache.anchorUid = managed?.anchorUids[0] ?? cache.anchorUid;
    return false;
  }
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

export class LiveCluster implements Cluster {
  readonly saved = false;
  readonly notes = [];
  readonly server: string;
  readonly namespace?: string;
  private catalog?: Promise<Catalog>;

  constructor(
    readonly client: Client,
    private readonly report?: ReportProgress,
    readonly context?: string,
  ) {
    this.server = client.transport.server.href.replace(/\/+$/, '');
    this.namespace = client.namespace;
  }

  discover: Cluster['discover'] = () => (this.catalog ??= discover(this.client));
  list: Cluster['list'] = (collection, take, options) => this.client.list(collection, take, options);
  get: Cluster['get'] = (target, options) => this.client.get(target, options);
  learnAnchor: Cluster['learnAnchor'] = (snapshot) => learnAnchor(snapshot, this.client);

  fill(snapshot: Snapshot, report = this.report): Promise<void> {
    return fillFromCluster(snapshot, this.client, report);
  }

  notesOn: Cluster['notesOn'] = (snapshot, _evaluations, given, confined) => [
    ...describeSkipped(snapshot, confined),
    ...unserved(snapshot, given),
  ];
}
