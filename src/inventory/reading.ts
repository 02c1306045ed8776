/** Reads that may be refused. */
import type { Client, Collection } from '../kube/client.ts';
import { ApiError, hasCode } from '../kube/errors.ts';
import type { KubeObject } from '../model/object.ts';

/** The server's refusal in place of the result. An unreachable server, or one that rejects the credentials, throws. */
export async function orRefusal<T>(read: Promise<T>): Promise<T | ApiError> {
  try {
    return await read;
  } catch (error) {
    if (error instanceof ApiError && !hasCode(error, 401)) return error;
    throw error;
  }
}

/** Only what `keep` returns outlives its page. A kind that the server does not have has no objects. */
export async function collect<T>(
  client: Client,
  collection: Collection,
  keep: (object: KubeObject) => T | undefined,
): Promise<T[] | ApiError> {
  const kept: T[] = [];
  const list = async (): Promise<void> => {
    for await (const { items } of client.pages(collection)) {
      for (const value of (items ?? []).map(keep)) if (value !== undefined) kept.push(value);
    }
  };
  const refusal = await orRefusal(list());
  return refusal && refusal.code !== 404 ? refusal : kept;
}
