/** Helpers for reads that the user may not be allowed to make. */
import type { Client, Collection, Target } from '../kube/client.ts';
import { ApiError, hasCode } from '../kube/errors.ts';
import type { KubeObject } from '../model/object.ts';

/** Returns the API server's error instead of throwing it. An unreachable server or a 401 still throws. */
export async function orRefusal<T>(read: Promise<T>): Promise<T | ApiError> {
  try {
    return await read;
  } catch (error) {
    if (error instanceof ApiError && !hasCode(error, 401)) return error;
    throw error;
  }
}

/** Lists a collection and retains only what `keep` returns. A kind that is not served gives an empty list. */
export async function collect<T>(
  client: Client,
  collection: Collection,
  keep: (object: KubeObject) => T | undefined,
): Promise<T[] | ApiError> {
  const kept: T[] = [];
  const take = (object: KubeObject): void => {
    const value = keep(object);
    if (value !== undefined) kept.push(value);
  };
  const answer = await orRefusal(client.list(collection, take, { onRestart: () => (kept.length = 0) }));
  return answer instanceof ApiError && answer.code !== 404 ? answer : kept;
}

/** Reads one object's metadata with a list rather than a get, so that `list` is the only permission that it needs. */
export async function findMetadata(
  client: Client,
  { kind, namespace, name }: Target,
): Promise<KubeObject | undefined | ApiError> {
  const fieldSelector = `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
  const found = await collect(client, { kind, namespace, metadataOnly: true, fieldSelector }, (object) =>
    object.metadata.name === name ? object : undefined,
  );
  return found instanceof ApiError ? found : found[0];
}
