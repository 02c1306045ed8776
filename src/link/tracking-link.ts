import { hasInstanceLabel, isDeleteHook, isExposed } from '../argocd/exposure.ts';
import { ancestry } from '../match/ancestry.ts';
import { objectKeyOf, allOwners, nameOf, NO_METADATA, type CachedObject } from '../model/cached-object.ts';
import { INSTALLATION_ID, TRACKING_ID } from '../model/keys.ts';
import type { Dictionary } from '../model/object.ts';
import { isUnknown, type Unknown } from '../model/reason.ts';
import { parseTrackingId, trackingIdNames } from '../model/tracking-id.ts';
import type { DecisionContext, RuleResult } from './context.ts';
import { lendingObstacle, lentAnnotations } from './lent-id.ts';
import { guardsFor, protection, type Means } from './protection.ts';

function annotation(entry: CachedObject, key: string): string | undefined {
  return entry.annotations[key] ?? entry.managed?.annotations[key];
}

/** The object, and then its owners, as far as the first that has a tracking-id. */
function withOwners(start: CachedObject, context: DecisionContext): CachedObject[] | Unknown {
  const line = [start];
  if (annotation(start, TRACKING_ID)) return line;
  for (const edges of ancestry(start, allOwners(start), context)) {
    if (isUnknown(edges)) return edges;
    for (const { from, reference } of edges) {
      const owner = context.owner(from, reference);
      if (isUnknown(owner)) return owner;
      if (owner) line.push(owner);
      if (owner && annotation(owner, TRACKING_ID)) return line;
    }
  }
  return line;
}

/** The parent and its ancestors, as far as the first that has a tracking-id. It leads past a linked one that was lent none. */
function lineage(parent: CachedObject, child: CachedObject, context: DecisionContext): CachedObject[] | Unknown {
  const line: CachedObject[] = [];
  for (let next: CachedObject | undefined = parent; next && !line.includes(next);) {
    const owners = withOwners(next, context);
    if (isUnknown(owners)) return owners;
    // What lies beyond the child is reached through the link that is being decided.
    const own = owners.findIndex(({ uid }) => uid === child.uid);
    if (own >= 0) return [...line, ...owners.slice(0, own)];
    line.push(...owners);
    if (owners.some((entry) => annotation(entry, TRACKING_ID))) break;
    const above = owners.find(({ managed }) => managed?.parent && managed.references.length === 0)?.managed?.parent;
    const unknown = above && context.whyUnknown(above.kindId, above.namespace);
    if (unknown) return unknown;
    next = above && context.get(above.kindId, above.namespace, above.name);
  }
  return line;
}

function installationOf(source: CachedObject, child: CachedObject): Dictionary {
  const installation = child.annotations[INSTALLATION_ID] === undefined && annotation(source, INSTALLATION_ID);
  return installation ? { [INSTALLATION_ID]: installation } : {};
}

function whyUnguardable(child: CachedObject, means: Means): string {
  if (isDeleteHook(child)) return 'it is a PreDelete or PostDelete hook, which Argo CD deletes in spite of guards';
  return means === 'merge'
    ? 'its sync-options contradict the guards'
    : 'someone else has set sync-options or compare-options';
}

/** The result for a child whose guards cannot be written. */
export function unguardable(child: CachedObject, means: Means, context: DecisionContext): RuleResult {
  const refused = context.refusesAnnotations(child);
  const cause = refused ? 'the API server refuses annotations on it' : whyUnguardable(child, means);
  const desired = protection(child, means, context);
  return desired.anchor
    ? { reason: 'Protected', message: `anchored, and so out of view: ${cause}`, desired }
    : { reason: refused ? 'Forbidden' : 'GuardTaken', message: `it cannot be guarded: ${cause}`, desired };
}

/** An operator copies a tracking-id once, and the copy stays when the parent moves to another Application or leaves. */
function stalenessOf(copied: string, parent: CachedObject): string | undefined {
  const [was, is] = [copied, annotation(parent, TRACKING_ID)].map((id) => parseTrackingId(id)?.application);
  if (was === undefined || was === is) return undefined;
  if (is === undefined && !trackingIdNames(copied, objectKeyOf(parent))) return undefined;
  const now = is === undefined ? 'no longer has one' : `is in Application ${is}`;
  return `guarded, but its copied tracking-id names Application ${was}, and ${nameOf(parent)} ${now}. Remove the annotation ${TRACKING_ID} from the child`;
}

export function trackingLink(
  child: CachedObject,
  parent: CachedObject,
  means: Means,
  context: DecisionContext,
): RuleResult | Unknown {
  const guards = guardsFor(child, means, context);
  if (!guards) return unguardable(child, means, context);
  const linked = (lent?: Dictionary): RuleResult => ({
    reason: 'Linked',
    message: `guarded, in the Application of ${nameOf(parent)}`,
    desired: {
      ...NO_METADATA,
      annotations: { ...guards, ...lent },
      parent: objectKeyOf(parent),
      merges: means === 'merge',
    },
  });
  const copied = child.annotations[TRACKING_ID];
  const staleness = copied && stalenessOf(copied, parent);
  if (staleness) return { ...linked(), reason: 'StaleTrackingId', message: staleness };
  if (copied !== undefined) return linked();

  const line = lineage(parent, child, context);
  if (isUnknown(line)) return line;
  const source = line.at(-1) ?? parent;
  const trackingId = annotation(source, TRACKING_ID);
  if (trackingIdNames(trackingId, objectKeyOf(child))) {
    const message = `the tracking-id of ${nameOf(source)} came from the child`;
    return { reason: 'Cycle', message, desired: protection(child, means, context) };
  }
  const id = parseTrackingId(trackingId);
  const obstacle = id && lendingObstacle(child, context);
  if (obstacle) return { ...linked(), reason: 'Protected', message: `guarded, but lent no tracking-id: ${obstacle}` };
  if (id) return linked({ ...lentAnnotations(child, id), ...installationOf(source, child) });
  if (isExposed(child, context.instanceLabels)) return linked();
  return line.some((entry) => hasInstanceLabel(entry, context.instanceLabels))
    ? {
        reason: 'LabelTracking',
        message: `${nameOf(parent)} is tracked by a label, which Kinship never writes`,
        desired: NO_METADATA,
      }
    : {
        reason: 'ParentNotTracked',
        message: `neither ${nameOf(parent)} nor an owner of it is in an Application`,
        desired: NO_METADATA,
      };
}
