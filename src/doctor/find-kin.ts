/** Looks for the parent of every ownerless object. Bodies are read a page at a time, and only of custom resources. */
import PQueue from 'p-queue';
import type { Client, Collection } from '../cluster/client.ts';
import { ApiError } from '../cluster/errors.ts';
import type { Entry } from '../model/entry.ts';
import { EVENT, resourceName } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import { ByName, type Clue } from './clue.ts';
import { eventClues } from './clues-events.ts';
import { childFieldClues, parentFieldClues } from './clues-fields.ts';
import { metadataClues } from './clues-metadata.ts';
import { settle, type Kin } from './kin.ts';
import { isCustom, isFurniture } from './kinds.ts';
import { collect } from './reading.ts';
import type { Survey } from './survey.ts';

export interface KinSearch {
  /** Whether to look beyond the Applications: at parents that none of them shows, and at Events. */
  readonly thorough: boolean;
  readonly onSkip: (note: string) => void;
}

const LISTS_AT_ONCE = 4;

function mayBeChild(entry: Entry, survey: Survey): boolean {
  if (entry.gitOrigin !== 'No' || entry.owners.length > 0 || entry.deleting || entry.held?.parent) return false;
  const [trace, fate] = [survey.traceOf(entry), survey.fates.of(entry)];
  if (fate.inGit || fate.hiddenBy === 'exclusion') return false;
  return fate.drawn === 'top' || !isFurniture(entry, trace);
}

export async function findKin(survey: Survey, client: Client, search: KinSearch): Promise<Map<Entry, Kin>> {
  const { snapshot, fates, namespace } = survey;
  const entries = [...snapshot.store.entries()];
  const children = new ByName(entries.filter((entry) => mayBeChild(entry, survey)));
  const mayBeParent = (entry: Entry): boolean =>
    isCustom(entry.kind) ? search.thorough || fates.of(entry).drawn !== 'nowhere' : entry.gitOrigin !== 'No';
  const parents = new ByName(entries.filter((entry) => !entry.deleting && mayBeParent(entry)));
  const clues = children.all.flatMap((child) => metadataClues(child, parents, survey));

  const open = children.all.filter((child) => !survey.verdictsOn(child).some(({ parent }) => parent));
  const places = new Set(open.map((child) => child.namespace));
  const askedAsParent = new Set(
    parents.all.filter((parent) => isCustom(parent.kind) && (!parent.namespace || places.has(parent.namespace))),
  );
  const askedAsChild = new Set(askedAsParent.size > 0 ? open.filter(({ kind }) => isCustom(kind)) : []);
  const read = async (collection: Collection, cluesIn: (object: KubeObject) => Clue[]): Promise<void> => {
    const result = await collect(client, collection, (object) => cluesIn(object).forEach((clue) => clues.push(clue)));
    if (result instanceof ApiError)
      search.onSkip(`skipped clues in ${resourceName(collection.kind)}: ${result.message}`);
  };
  const reads = [...new Set([...askedAsParent, ...askedAsChild].map(({ kind }) => kind))].map(
    (kind) => () =>
      read({ kind, namespace }, (object) => {
        const entry = snapshot.store.get(kind.id, object.metadata.namespace ?? '', object.metadata.name);
        if (!entry) return [];
        return [
          ...(askedAsParent.has(entry) ? parentFieldClues(entry, object, children) : []),
          ...(askedAsChild.has(entry) ? childFieldClues(entry, object, parents) : []),
        ];
      }),
  );
  if (search.thorough && askedAsParent.size > 0) {
    const events = { kind: EVENT, namespace, fieldSelector: 'type!=Warning,involvedObject.kind!=Pod' };
    reads.push(() => read(events, (event) => eventClues(event, parents, children)));
  }
  await new PQueue({ concurrency: LISTS_AT_ONCE }).addAll(reads);
  return settle(clues, survey);
}
