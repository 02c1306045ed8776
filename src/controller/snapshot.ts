/** Fills a snapshot from a cluster, with whatever the user may read. */
import PQueue from 'p-queue';
import type { Client } from '../cluster/client.ts';
import { ApiError, hasCode } from '../cluster/errors.ts';
import type { Gap } from '../model/reason.ts';
import type { Assessment } from '../store/assessment.ts';
import type { Snapshot } from '../store/snapshot.ts';
import type { Feed } from '../store/store.ts';
import { readAnchorUid } from './anchor.ts';
import { collectionOf, gapFrom } from './feeds.ts';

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
  const feeds = snapshot.unfilled;
  const progress = { listsDone: 0, lists: feeds.length, objects: 0 };
  const list = async (feed: Feed): Promise<Gap | undefined> => {
    const { kind } = feed.projection;
    try {
      for await (const { items } of client.pages(collectionOf(feed))) {
        for (const object of items ?? []) snapshot.store.put(kind.id, object);
        progress.objects += items?.length ?? 0;
        onProgress?.(progress);
      }
      return undefined;
    } catch (error) {
      if (!(error instanceof ApiError) || hasCode(error, 401)) throw error;
      return gapFrom(error, kind);
    }
  };
  const fill = async (feed: Feed): Promise<void> => {
    const { kind } = feed.projection;
    const { options, knownAtHome } = snapshot.store;
    feed.gap = await list(feed);
    const mayBeAtHome = feed.gap?.reason === 'Forbidden' && kind.namespaced && !feed.namespace && options.homeNamespace;
    if (mayBeAtHome && !(await list({ ...feed, namespace: options.homeNamespace }))) knownAtHome.add(kind.id);
    progress.listsDone++;
  };
  const queue = new PQueue({ concurrency: LISTS_AT_ONCE });
  await queue.addAll(feeds.map((feed) => () => fill(feed))).finally(() => queue.clear());
}

/** False if the user may not read Namespace kube-system. Decisions then use an anchor that some child has, or a stand-in. */
export async function learnAnchor({ world, store }: Snapshot, client: Client): Promise<boolean> {
  try {
    world.anchorUid = await readAnchorUid(client);
    return true;
  } catch (error) {
    if (!hasCode(error, 403)) throw error;
    for (const { held } of store.entries()) world.anchorUid = held?.anchorUids[0] ?? world.anchorUid;
    return false;
  }
}

/** Fills the snapshot, with the owners that its decisions turn out to need, and decides. */
export async function assessCluster(
  snapshot: Snapshot,
  client: Client,
  onProgress?: (progress: Progress) => void,
): Promise<Assessment[]> {
  await fillFromCluster(snapshot, client, onProgress);
  await learnAnchor(snapshot, client);
  for (;;) {
    const assessments = snapshot.assess();
    if (snapshot.unfilled.length === 0) return assessments;
    await fillFromCluster(snapshot, client, onProgress);
  }
}
