/** Gathers evidence/ for the parent of each ownerless object. Of bodies, it reads custom resources and Events only. */
import PQueue from 'p-queue';
import type { Client, Collection } from '../kube/client.ts';
import { ApiError } from '../kube/errors.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { EVENT, resourceName } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import { ByName, type Evidence } from './evidence/evidence.ts';
import { eventEvidence } from './evidence/events.ts';
import { childFieldEvidence, parentFieldEvidence } from './evidence/fields.ts';
import { metadataEvidence } from './evidence/metadata.ts';
import { chooseParents, type InferredParent } from './inferred-parent.ts';
import { isCustom, isSystemObject } from '../inventory/kinds.ts';
import { collect } from '../inventory/reading.ts';
import type { Inventory } from '../inventory/inventory.ts';

export interface InferenceOptions {
  /** Whether to also read Events, and to consider parents that no Application shows. */
  readonly thorough: boolean;
  readonly onSkip: (note: string) => void;
}

const CONCURRENT_LISTS = 4;

function mayBeChild(entry: CachedObject, inventory: Inventory): boolean {
  if (entry.gitOrigin !== 'No' || entry.owners.length > 0 || entry.deleting || entry.managed?.parent) return false;
  const [trace, prediction] = [inventory.traceOf(entry), inventory.predictor.of(entry)];
  if (prediction.inGit || prediction.hiddenBy === 'exclusion') return false;
  return prediction.drawn === 'top' || !isSystemObject(entry, trace);
}

export async function inferParents(
  inventory: Inventory,
  client: Client,
  search: InferenceOptions,
): Promise<Map<CachedObject, InferredParent>> {
  const { snapshot, predictor, namespace } = inventory;
  const entries = [...snapshot.store.entries()];
  const children = new ByName(entries.filter((entry) => mayBeChild(entry, inventory)));
  const mayBeParent = (entry: CachedObject): boolean =>
    isCustom(entry.kind) ? search.thorough || predictor.of(entry).drawn !== 'nowhere' : entry.gitOrigin !== 'No';
  const parents = new ByName(entries.filter((entry) => !entry.deleting && mayBeParent(entry)));
  const evidence = children.all.flatMap((child) => metadataEvidence(child, parents, inventory));

  const unmatched = children.all.filter((child) => !inventory.resultsFor(child).some(({ parent }) => parent));
  const namespaces = new Set(unmatched.map((child) => child.namespace));
  const readAsParent = new Set(
    parents.all.filter((parent) => isCustom(parent.kind) && (!parent.namespace || namespaces.has(parent.namespace))),
  );
  const readAsChild = new Set(readAsParent.size > 0 ? unmatched.filter(({ kind }) => isCustom(kind)) : []);
  const read = async (collection: Collection, evidenceIn: (object: KubeObject) => Evidence[]): Promise<void> => {
    const result = await collect(client, collection, (object) =>
      evidenceIn(object).forEach((one) => evidence.push(one)),
    );
    if (result instanceof ApiError)
      search.onSkip(`skipped evidence in ${resourceName(collection.kind)}: ${result.message}`);
  };
  const reads = [...new Set([...readAsParent, ...readAsChild].map(({ kind }) => kind))].map(
    (kind) => () =>
      read({ kind, namespace }, (object) => {
        const entry = snapshot.store.get(kind.id, object.metadata.namespace ?? '', object.metadata.name);
        if (!entry) return [];
        return [
          ...(readAsParent.has(entry) ? parentFieldEvidence(entry, object, children) : []),
          ...(readAsChild.has(entry) ? childFieldEvidence(entry, object, parents) : []),
        ];
      }),
  );
  if (search.thorough && readAsParent.size > 0) {
    const events = { kind: EVENT, namespace, fieldSelector: 'type!=Warning,involvedObject.kind!=Pod' };
    reads.push(() => read(events, (event) => eventEvidence(event, parents, children)));
  }
  await new PQueue({ concurrency: CONCURRENT_LISTS }).addAll(reads);
  return chooseParents(evidence, inventory);
}
