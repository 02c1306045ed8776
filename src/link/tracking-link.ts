import { ancestry } from '../match/ancestry.ts';
import { addressOf, allOwners, nameOf, NO_MARKS, type Entry } from '../model/entry.ts';
import { IGNORE_HEALTHCHECK, INSTALLATION_ID, TRACKING_ID } from '../model/keys.ts';
import type { Dictionary } from '../model/object.ts';
import { isGap, type Gap } from '../model/reason.ts';
import { trackingIdNames } from '../model/tracking-id.ts';
import { guardsFor, hasInstanceLabel, isExposed, protection, unlessTaken } from './exposure.ts';
import type { Knowledge } from './knowledge.ts';
import type { Ruling } from './verdict.ts';

function annotation(entry: Entry, key: string): string | undefined {
  return entry.annotations[key] ?? entry.held?.annotations[key];
}

/** The parent, and then its ancestors, as far as the first that has a tracking-id. */
function lineage(parent: Entry, knowledge: Knowledge): Entry[] | Gap {
  const line = [parent];
  if (annotation(parent, TRACKING_ID)) return line;
  for (const edges of ancestry(parent, allOwners(parent), knowledge)) {
    if (isGap(edges)) return edges;
    for (const { from, reference } of edges) {
      const owner = knowledge.owner(from, reference);
      if (isGap(owner)) return owner;
      if (owner) line.push(owner);
      if (owner && annotation(owner, TRACKING_ID)) return line;
    }
  }
  return line;
}

function borrowedFrom(source: Entry, trackingId: string, child: Entry): Dictionary {
  const installation = child.annotations[INSTALLATION_ID] === undefined && annotation(source, INSTALLATION_ID);
  return {
    [TRACKING_ID]: trackingId,
    ...(installation && { [INSTALLATION_ID]: installation }),
    ...unlessTaken(child, [IGNORE_HEALTHCHECK]),
  };
}

function unguardable(child: Entry, knowledge: Knowledge): Ruling {
  const refused = knowledge.refusesAnnotations(child);
  const cause = refused
    ? 'the API server refuses annotations on it'
    : 'someone else has set sync-options or compare-options';
  return isExposed(child, knowledge.instanceLabels)
    ? {
        reason: 'Protected',
        message: `anchored, and so out of view: ${cause}`,
        marks: protection(child, 'anchor', knowledge),
      }
    : { reason: refused ? 'Forbidden' : 'GuardTaken', message: `it cannot be guarded: ${cause}`, marks: NO_MARKS };
}

export function trackingLink(child: Entry, parent: Entry, knowledge: Knowledge): Ruling | Gap {
  const guards = guardsFor(child, knowledge);
  if (!guards) return unguardable(child, knowledge);
  const linked = (borrowed?: Dictionary): Ruling => ({
    reason: 'Linked',
    message: `guarded, in the Application of ${nameOf(parent)}`,
    marks: { references: [], annotations: { ...guards, ...borrowed }, parent: addressOf(parent) },
  });
  if (child.annotations[TRACKING_ID] !== undefined) return linked();

  const line = lineage(parent, knowledge);
  if (isGap(line)) return line;
  const source = line.at(-1) ?? parent;
  const trackingId = annotation(source, TRACKING_ID);
  if (trackingIdNames(trackingId, addressOf(child))) {
    const message = `the tracking-id of ${nameOf(source)} names the child, which Argo CD would then prune`;
    return { reason: 'Cycle', message, marks: protection(child, 'guards', knowledge) };
  }
  if (trackingId) return linked(borrowedFrom(source, trackingId, child));
  if (isExposed(child, knowledge.instanceLabels)) return linked();
  return line.some((entry) => hasInstanceLabel(entry, knowledge.instanceLabels))
    ? {
        reason: 'LabelTracking',
        message: `${nameOf(parent)} is tracked by a label, which Kinship never writes`,
        marks: NO_MARKS,
      }
    : {
        reason: 'ParentNotTracked',
        message: `neither ${nameOf(parent)} nor an owner of it is in an Application`,
        marks: NO_MARKS,
      };
}
