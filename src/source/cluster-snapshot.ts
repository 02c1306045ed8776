/** Fills a snapshot from a cluster, with whatever the user may read. */
import PQueue from 'p-queue';
import type { Client } from '../kube/client.ts';
import { ApiError, hasCode } from '../kube/errors.ts';
import type { Unknown } from '../model/reason.ts';
import type { Evaluation } from '../evaluator/evaluation.ts';
import type { Snapshot } from '../evaluator/snapshot.ts';
import type { WatchSource } from '../cache/store.ts';
import { collectionOf, readAnchorUid, unknownFrom } from '../cluster/reads.ts';

export interface Progress {
  readonly listsDone: number;
  readonly lists: number;
  readonly objects: number;
}

const LISTS_AT_ONCE = 6;

/** Lists what is unfilled. A kind that the server refuses is left with a gap; an unreachable server throws. */
export async function fillFromCluster(
  snapshot: Snapshot,
  client: Client,
  onProgress?: (progress: Progress) => void,
): Promise<void> {
  const watchSources = snapshot.unfilled;
  const progress = { listsDone: 0, lists: watchSources.length, objects: 0 };
  const list = async (watchSource: WatchSource): Promise<Unknown | undefined> => {
    const { kind } = watchSource.projection;
    try {
      for await (const { items } of client.pages(collectionOf(watchSource))) {
        for (const object of items ?? []) snapshot.store.put(kind.id, object);
        progress.objects += items?.length ?? 0;
        onProgress?.(progress);
      }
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
    progress.listsDone++;
  };
  const queue = new PQueue({ concurrency: LISTS_AT_ONCE });
  await queue.addAll(watchSources.map((watchSource) => () => fill(watchSource))).finally(() => queue.clear());
}

/** False if the user may not read Namespace kube-system. Decisions then use an anchor that some child has, or a stand-in. */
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

/** Fills the snapshot, with the owners that its decisions turn out to need, and decides. */
export async function evaluateCluster(
  snapshot: Snapshot,
  client: Client,
  onProgress?: (progress: Progress) => void,
): Promise<Evaluation[]> {
  await fillFromCluster(snapshot, client, onProgress);
  await learnAnchor(snapshot, client);
  for (;;) {
    const evaluations = snapshot.evaluate();
    if (snapshot.unfilled.length === 0) return evaluations;
    await fillFromCluster(snapshot, client, onProgress);
  }
}
