import { backoffMs, sleep } from '../kube/backoff.ts';
import type { Client } from '../kube/client.ts';
import { retryAfterMs } from '../kube/errors.ts';
import { NAMESPACE } from '../model/kind.ts';
import type { Unknown } from '../model/reason.ts';
import { unlisted } from '../cache/store.ts';
import { readAnchorUid, unknownFrom } from '../cluster/reads.ts';

/** Gets the UID that the anchor needs. It never changes in the life of a cluster. */
export class Anchor {
  unknown: Unknown | undefined = unlisted(NAMESPACE);

  /** @param onNews Called with the UID, or with none after a failure. */
  async find(client: Client, signal: AbortSignal, onNews: (uid?: string) => void): Promise<void> {
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        const uid = await readAnchorUid(client, signal);
        this.unknown = undefined;
        return onNews(uid);
      } catch (error) {
        this.unknown = unknownFrom(error, NAMESPACE);
        onNews();
        await sleep(Math.max(retryAfterMs(error), backoffMs(failures, 200, 15_000)), signal);
      }
    }
  }
}
