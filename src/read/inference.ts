/** The reads that inference and drafting make beyond the inventory. */
import PQueue from 'p-queue';
import { policyStateFromFile, Snapshot } from '../evaluator/snapshot.ts';
import type { Inventory, ObjectReader } from '../infer/inventory.ts';
import { collect } from './cluster.ts';
import type { Client } from '../kube/client.ts';
import { ApiError } from '../kube/errors.ts';
import { resourceName } from '../model/kind.ts';
import { evaluateCluster } from './live.ts';

export interface Inspection {
  readonly inventory: Inventory;
  readonly client: Client;
  /** For the cluster that Argo CD runs in. It may be `client`. */
  readonly argoCdClient: Client;
  readonly argoCdNamespace: string;
  readonly onSkip: (note: string) => void;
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
