/** The reads that inference and drafting make beyond the inventory. */
import PQueue from 'p-queue';
import type { KindFields } from '../cache/watch-plan.ts';
import { policyStateFromFile, Snapshot } from '../evaluator/snapshot.ts';
import type { Inspection } from '../infer/inventory.ts';
import { collect } from './cluster.ts';
import type { Collection } from '../kube/client.ts';
import { ApiError } from '../kube/errors.ts';
import { resourceName } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import type { Policy } from '../policy/policy.ts';
import { evaluateCluster } from './live.ts';

export interface ObjectReader {
  /** Visits each whole object. A kind that cannot be listed has none, and the user is told what was skipped. */
  each(collection: Collection, purpose: string, visit: (object: KubeObject) => void): Promise<void>;
  /** Loads a snapshot with the kinds and fields that these policies need, and the extra ones. */
  load(policies: readonly Policy[], extra?: readonly KindFields[]): Promise<Snapshot>;
}

const CONCURRENT_LISTS = 4;

export function clusterReader({ inventory, client, onSkip }: Inspection): ObjectReader {
  const { store, cache } = inventory.snapshot;
  const queue = new PQueue({ concurrency: CONCURRENT_LISTS });
  return {
    async each(collection, purpose, visit) {
      const result = await queue.add(() => collect(client, collection, visit));
      if (result instanceof ApiError) onSkip(`skipped ${purpose} ${resourceName(collection.kind)}: ${result.message}`);
    },
    async load(policies, extra) {
      const policyStates = policies.map((policy) => policyStateFromFile(policy));
      const snapshot = new Snapshot({ ...store.options, policyStates, catalog: cache.catalog, extra });
      await evaluateCluster(snapshot, client);
      return snapshot;
    },
  };
}
