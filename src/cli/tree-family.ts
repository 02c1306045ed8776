/** A parent's family: the children that policies find for it, and what they own among the kinds that were read. */
import { fitsKind } from '../match/pointer.ts';
import { keyOf, type Entry } from '../model/entry.ts';
import { LIMITS } from '../policy/limits.ts';
import { Multimap } from '../store/multimap.ts';
import type { Verdict } from '../link/verdict.ts';
import { inOrder } from './changes.ts';
import type { Outcome, Survey } from './survey.ts';

export interface Member {
  readonly entry: Entry;
  /** Absent on the root, and on what is in the family only by an ownerReference. */
  readonly verdict?: Verdict;
  /** Why the verdict's metadata is not on the object yet. */
  readonly unwritten?: 'pending' | 'audit';
  readonly children: readonly Member[];
}

function unwritten({ decision, audit }: Outcome): Member['unwritten'] {
  return decision.patch && (audit ? 'audit' : 'pending');
}

/** A child that names the parent is shown even where the link is refused. */
function names({ parent, named, rule }: Verdict, entry: Entry, { snapshot: { world } }: Survey): boolean {
  if (parent || !named) return parent?.uid === entry.uid;
  const parents = world.standing(rule.policy)?.policy?.parent;
  const ofKind = parents && world.kindsOf(parents).kinds.some(({ id }) => id === entry.kind.id);
  const inReach = !entry.namespace || [entry.namespace, '*'].includes(named.namespace ?? '*');
  return ofKind === true && inReach && named.name === entry.name && fitsKind(named, entry.kind);
}

export function familyOf(root: Entry, all: Survey): Member {
  const byParentName = new Multimap<Entry>();
  for (const entry of all.snapshot.store.entries()) {
    const [verdict] = all.outcomes.get(keyOf(entry))?.decision.verdicts ?? [];
    for (const above of [verdict?.parent ?? verdict?.named, ...entry.owners, ...(entry.held?.references ?? [])])
      if (above) byParentName.add(above.name, entry);
  }
  // Each object is drawn with its family once, so that a ring of owners ends.
  const seen = new Set([root]);
  const below = (parent: Entry, depth: number): Member[] =>
    [...new Set(byParentName.get(parent.name))].sort(inOrder).flatMap((entry): Member[] => {
      const outcome = all.outcomes.get(keyOf(entry));
      const [verdict] = outcome?.decision.verdicts ?? [];
      const matched = outcome && verdict && names(verdict, parent, all);
      const references = [...entry.owners, ...(entry.held?.references ?? [])];
      if (!matched && !references.some(({ uid }) => uid === parent.uid)) return [];
      const first = !seen.has(entry) && depth < LIMITS.ownerDepth;
      seen.add(entry);
      const children = first ? below(entry, depth + 1) : [];
      return [matched ? { entry, verdict, unwritten: unwritten(outcome), children } : { entry, children }];
    });
  return { entry: root, children: below(root, 0) };
}
