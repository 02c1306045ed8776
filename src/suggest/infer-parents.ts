/** Looks for the parent of every ownerless object. Bodies are read a page at a time, and only of custom resources. */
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
import { settle, type InferredParent } from './inferred-parent.ts';
import { isCustom, isSystemObject } from '../inventory/kinds.ts';
import { collect } from '../inventory/reading.ts';
import type { Inventory } from '../inventory/inventory.ts';

export interface Inference {
  /** Whether to look beyond the Applications: at parents that none of them shows, and at Events. */
  readonly thorough: boolean;
  readonly onSkip: (note: string) => void;
}

const LISTS_AT_ONCE = 4;

function mayBeChild(entry: CachedObject, inventory: Inventory): boolean {
  if (entry.gitOrigin !== 'No' || entry.owners.length > 0 || entry.deleting || entry.managed?.parent) return false;
  const [trace, prediction] = [inventory.traceOf(entry), inventory.predictor.of(entry)];
  if (prediction.inGit || prediction.hiddenBy === 'exclusion') return false;
  return prediction.drawn === 'top' || !isSystemObject(entry, trace);
}

export async function inferParents(
  inventory: Inventory,
  client: Client,
  search: Inference,
): Promise<Map<CachedObject, InferredParent>> {
  const { snapshot, predictor, namespace } = inventory;
  const entries = [...snapshot.store.entries()];
  const children = new ByName(entries.filter((entry) => mayBeChild(entry, inventory)));
  const mayBeParent = (entry: CachedObject): boolean =>
    isCustom(entry.kind) ? search.thorough || predictor.of(entry).drawn !== 'nowhere' : entry.gitOrigin !== 'No';
  const parents = new ByName(entries.filter((entry) => !entry.deleting && mayBeParent(entry)));
  const evidence = children.all.flatMap((child) => metadataEvidence(child, parents, inventory));

  const open = children.all.filter((child) => !inventory.resultsFor(child).some(({ parent }) => parent));
  const places = new Set(open.map((child) => child.namespace));
  const askedAsParent = new Set(
    parents.all.filter((parent) => isCustom(parent.kind) && (!parent.namespace || places.has(parent.namespace))),
  );
  const askedAsChild = new Set(askedAsParent.size > 0 ? open.filter(({ kind }) => isCustom(kind)) : []);
  const read = async (collection: Collection, evidenceIn: (object: KubeObject) => Evidence[]): Promise<void> => {
    const result = await collect(client, collection, (object) =>
      evidenceIn(object).forEach((one) => evidence.push(one)),
    );
    if (result instanceof ApiError)
      search.onSkip(`skipped evidence in ${resourceName(collection.kind)}: ${result.message}`);
  };
  const reads = [...new Set([...askedAsParent, ...askedAsChild].map(({ kind }) => kind))].map(
    (kind) => () =>
      read({ kind, namespace }, (object) => {
        const entry = snapshot.store.get(kind.id, object.metadata.namespace ?? '', object.metadata.name);
        if (!entry) return [];
        return [
          ...(askedAsParent.has(entry) ? parentFieldEvidence(entry, object, children) : []),
          ...(askedAsChild.has(entry) ? childFieldEvidence(entry, object, parents) : []),
        ];
      }),
  );
  if (search.thorough && askedAsParent.size > 0) {
    const events = { kind: EVENT, namespace, fieldSelector: 'type!=Warning,involvedObject.kind!=Pod' };
    reads.push(() => read(events, (event) => eventEvidence(event, parents, children)));
  }
  await new PQueue({ concurrency: LISTS_AT_ONCE }).addAll(reads);
  return settle(evidence, inventory);
}
