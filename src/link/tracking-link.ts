import { hasInstanceLabel, isExposed } from '../argocd/exposure.ts';
import { ancestry } from '../match/ancestry.ts';
import { addressOf, allOwners, nameOf, NO_MARKS, type Entry } from '../model/entry.ts';
import { IGNORE_HEALTHCHECK, INSTALLATION_ID, TRACKING_ID } from '../model/keys.ts';
import type { Dictionary } from '../model/object.ts';
import { isGap, type Gap } from '../model/reason.ts';
import { parseTrackingId, trackingIdNames } from '../model/tracking-id.ts';
import type { Knowledge } from './knowledge.ts';
import { guardsFor, protection, unlessTaken, type Means } from './protection.ts';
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

/** For a child whose guards cannot be written. */
export function unguardable(child: Entry, means: Means, knowledge: Knowledge): Ruling {
  const refused = knowledge.refusesAnnotations(child);
  const taken =
    means === 'merge'
      ? 'its sync-options contradict the guards'
      : 'someone else has set sync-options or compare-options';
  const cause = refused ? 'the API server refuses annotations on it' : taken;
  const marks = protection(child, means, knowledge);
  return marks.anchor
    ? { reason: 'Protected', message: `anchored, and so out of view: ${cause}`, marks }
    : { reason: refused ? 'Forbidden' : 'GuardTaken', message: `it cannot be guarded: ${cause}`, marks };
}

/** An operator copies a tracking-id once, and the copy stays when the parent moves to another Application or leaves. */
function stalenessOf(copied: string, parent: Entry): string | undefined {
  const [was, is] = [copied, annotation(parent, TRACKING_ID)].map((id) => parseTrackingId(id)?.application);
  if (was === undefined || was === is) return undefined;
  if (is === undefined && !trackingIdNames(copied, addressOf(parent))) return undefined;
  const now = is === undefined ? 'no longer has one' : `is in Application ${is}`;
  return `guarded, but its copied tracking-id names Application ${was}, and ${nameOf(parent)} ${now}. Remove the annotation ${TRACKING_ID} from the child`;
}

export function trackingLink(child: Entry, parent: Entry, means: Means, knowledge: Knowledge): Ruling | Gap {
  const guards = guardsFor(child, means, knowledge);
  if (!guards) return unguardable(child, means, knowledge);
  const linked = (borrowed?: Dictionary): Ruling => ({
    reason: 'Linked',
    message: `guarded, in the Application of ${nameOf(parent)}`,
    marks: {
      ...NO_MARKS,
      annotations: { ...guards, ...borrowed },
      parent: addressOf(parent),
      merges: means === 'merge',
    },
  });
  const copied = child.annotations[TRACKING_ID];
  const staleness = copied && stalenessOf(copied, parent);
  if (staleness) return { ...linked(), reason: 'StaleTrackingId', message: staleness };
  if (copied !== undefined) return linked();

  const line = lineage(parent, knowledge);
  if (isGap(line)) return line;
  const source = line.at(-1) ?? parent;
  const trackingId = annotation(source, TRACKING_ID);
  if (trackingIdNames(trackingId, addressOf(child))) {
    const message = `the tracking-id of ${nameOf(source)} names the child, which Argo CD would then prune`;
    return { reason: 'Cycle', message, marks: protection(child, means, knowledge) };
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
