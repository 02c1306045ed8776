/**
 * The tracking-id that Kinship lends a child to put it in an Application. It names the child itself, because Argo CD
 * refuses a commit that renders nothing only if every resource is one that it could prune. Two things then keep Argo CD
 * from pruning the child, each enough by itself: the guards, and the ignored hook, which also keeps it out of every diff.
 */
import { hasHookAnnotation, isExposed, isSafe } from '../argocd/exposure.ts';
import { NO_METADATA, objectKeyOf, type CachedObject, type DesiredMetadata } from '../model/cached-object.ts';
import { HOOK, IGNORED_HOOK, INSTALLATION_ID, LINK_RECORD, TRACKING_ID } from '../model/keys.ts';
import { own, type Dictionary } from '../model/object.ts';
import { parseTrackingId, trackingIdFor, trackingIdNames, type TrackingId } from '../model/tracking-id.ts';
import type { DecisionContext } from './context.ts';
import { mayPassOnAnnotations } from './passing-on.ts';
import { annotationsWhere, guardsFor, needsHook, plusProtection } from './protection.ts';

/** Why the child must not be lent an id, if it must not. */
export function lendingObstacle(child: CachedObject, context: DecisionContext): string | undefined {
  if (hasHookAnnotation(child)) return 'it has a hook annotation, and would become a hook of the Application';
  if (mayPassOnAnnotations(child, context))
    return 'it is a parent too, and its operator may pass a tracking-id on without the guards';
  // Only the record tells a lent id from Argo CD's own once managedFields is gone, as after a restore.
  if (child.annotations[LINK_RECORD] !== undefined)
    return `its operator has copied another object's ${LINK_RECORD}, which leaves no place to record the id`;
  return undefined;
}

/** The id and the hook that put the child in the Application of another id. */
export function lentAnnotations(child: CachedObject, source: TrackingId): Dictionary {
  return { [TRACKING_ID]: trackingIdFor(objectKeyOf(child), source), [HOOK]: IGNORED_HOOK };
}

function without(desired: DesiredMetadata, keys: readonly string[]): DesiredMetadata {
  return { ...desired, annotations: annotationsWhere(desired.annotations, (key) => !keys.includes(key)) };
}

/** The hook goes with the id, unless it stands in for guards. */
export function withoutLentId(
  desired: DesiredMetadata,
  child: CachedObject,
  context: DecisionContext,
): DesiredMetadata {
  if (desired.annotations[TRACKING_ID] === undefined) return desired;
  return without(desired, [TRACKING_ID, INSTALLATION_ID, ...(needsHook(child, context.instanceLabels) ? [] : [HOOK])]);
}

/**
 * A lent id never stands without the guards and the hook, and never names another object, as those of versions 0.1 and
 * 0.2 do. What is missing is put back, or else the id is taken off.
 */
export function withLentIdWhole(
  desired: DesiredMetadata,
  child: CachedObject,
  context: DecisionContext,
): DesiredMetadata {
  const text = desired.annotations[TRACKING_ID];
  if (text === undefined) return desired;
  const id = parseTrackingId(text);
  if (!id || lendingObstacle(child, context)) return withoutLentId(desired, child, context);
  const isWhole = desired.annotations[HOOK] !== undefined && trackingIdNames(text, objectKeyOf(child));
  if (isWhole && isSafe(child, context.instanceLabels, desired)) return desired;
  const mayAdd = child.gitOrigin === 'No' && !context.refusesAnnotations(child);
  const guards = mayAdd && guardsFor(child, desired.merges ? 'merge' : 'guards', context);
  if (!guards) return withoutLentId(desired, child, context);
  return plusProtection(desired, { ...NO_METADATA, annotations: { ...guards, ...lentAnnotations(child, id) } });
}

/** The Application whose manifest for the child would start no automatic sync, because of the hook in this metadata. */
export function applicationAwaiting(
  child: CachedObject,
  desired: DesiredMetadata | undefined,
  context: DecisionContext,
): string | undefined {
  if (desired?.annotations[HOOK] === undefined) return undefined;
  const byId = parseTrackingId(desired.annotations[TRACKING_ID])?.application;
  for (const name of [byId, ...context.instanceLabels.map((key) => own(child.labels, key))]) {
    const application = name && context.applicationWithManifest(child, name);
    if (application) return application;
  }
  return undefined;
}

/** What stays on a child while a manifest for it waits to be applied: the guards, if it is exposed. */
export function givingWayToManifest(
  desired: DesiredMetadata,
  child: CachedObject,
  context: DecisionContext,
): DesiredMetadata {
  if (!isExposed(child, context.instanceLabels)) return NO_METADATA;
  return { ...without(desired, [TRACKING_ID, INSTALLATION_ID, HOOK]), parent: undefined, eventUid: undefined };
}
