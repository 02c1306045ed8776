/** The ways to keep an exposed child from being pruned or deleted by Argo CD. */
import { hasInstanceLabel, isExposed, isSafe } from '../argocd/exposure.ts';
import { NO_METADATA, type CachedObject, type DesiredMetadata } from '../model/cached-object.ts';
import { GUARD_KEYS, missingOptions, PROTECTING_KEYS, withGuardsMerged } from '../model/guards.ts';
import { CHILD_ANNOTATIONS, INSTALLATION_ID, RESOURCE_POLICY, TRACKING_ID } from '../model/keys.ts';
import type { Dictionary } from '../model/object.ts';
import type { Rule } from '../policy/policy.ts';
import type { LinkType } from '../policy/schema/schema.ts';
import type { DecisionContext } from './context.ts';

/**
 * `anchor`: the ownerReference to kube-system.
 * `guards`: the guard annotations, or the anchor if someone else holds their keys.
 * `merge`: the guards, appended to anyone else's values, and never an owner.
 */
export type Means = 'anchor' | 'guards' | 'merge';

export function meansOf({ spec }: Rule, link: LinkType): Means {
  if (spec.onGuardTaken === 'Merge') return 'merge';
  return link === 'Tracking' ? 'guards' : 'anchor';
}

/** Kinship's value for each of the keys that nobody else has set. */
export function unlessTaken(child: CachedObject, keys: readonly string[]): Dictionary {
  const annotations: Record<string, string> = {};
  for (const key of keys) if (child.annotations[key] === undefined) annotations[key] = CHILD_ANNOTATIONS[key] ?? '';
  return annotations;
}

function guardsOnFreeKeys(child: CachedObject, instanceLabels: readonly string[]): Dictionary | undefined {
  const isUsable = (key: string): boolean => {
    const value = child.annotations[key];
    return value === undefined || missingOptions(key, value).length === 0;
  };
  if (GUARD_KEYS.every(isUsable)) return unlessTaken(child, GUARD_KEYS);
  // Only a tracking label gets a child pruned. Without one, it is enough to exempt it from the Application's deletion.
  const keepIsEnough = !hasInstanceLabel(child, instanceLabels) && isUsable(RESOURCE_POLICY);
  return keepIsEnough ? unlessTaken(child, [RESOURCE_POLICY]) : undefined;
}

function mergedGuards(child: CachedObject): Dictionary | undefined {
  const annotations: Record<string, string> = {};
  for (const key of GUARD_KEYS) {
    const original = child.annotations[key];
    const merged = withGuardsMerged(key, original ?? '');
    if (merged === undefined) return undefined;
    if (merged !== original) annotations[key] = merged;
  }
  return annotations;
}

/** The annotations that keep the child safe and in view, or undefined if they cannot be written. */
export function guardsFor(child: CachedObject, means: Means, context: DecisionContext): Dictionary | undefined {
  const guards = means === 'merge' ? mergedGuards(child) : guardsOnFreeKeys(child, context.instanceLabels);
  const inPlace = (key: string): boolean => child.managed?.annotations[key] !== undefined;
  return guards && context.refusesAnnotations(child) && !Object.keys(guards).every(inPlace) ? undefined : guards;
}

function annotationsWhere(annotations: Dictionary, keep: (key: string) => boolean): Dictionary {
  return Object.fromEntries(Object.entries(annotations).filter(([key]) => keep(key)));
}

/** The protection that the child already has from Kinship, without its link. */
export function presentProtection({ managed }: CachedObject): DesiredMetadata {
  if (!managed) return NO_METADATA;
  return {
    anchor: managed.anchor || managed.references.length > 0,
    references: [],
    annotations: annotationsWhere(managed.annotations, (key) => PROTECTING_KEYS.includes(key)),
    merges: managed.merges,
  };
}

/** The least metadata that keeps Argo CD from pruning or deleting an exposed child. */
export function protection(child: CachedObject, means: Means, context: DecisionContext): DesiredMetadata {
  if (!isExposed(child, context.instanceLabels)) return NO_METADATA;
  const annotations = means === 'anchor' ? undefined : guardsFor(child, means, context);
  if (annotations) return { ...NO_METADATA, annotations, merges: means === 'merge' };
  return means === 'merge' ? presentProtection(child) : { ...NO_METADATA, anchor: true };
}

/** Adds protection to the metadata. */
export function plusProtection(
  desired: DesiredMetadata,
  { anchor, annotations, merges }: DesiredMetadata,
): DesiredMetadata {
  return {
    ...desired,
    anchor: desired.anchor || anchor,
    annotations: { ...desired.annotations, ...annotations },
    merges: desired.merges === true || merges,
  };
}

export function withoutBorrowedTrackingId(desired: DesiredMetadata): DesiredMetadata {
  if (desired.annotations[TRACKING_ID] === undefined) return desired;
  const annotations = annotationsWhere(desired.annotations, (key) => key !== TRACKING_ID && key !== INSTALLATION_ID);
  return { ...desired, annotations };
}

/**
 * A tracking-id that Kinship borrowed gets the child deleted with the Application, so it never stands without the
 * guards. They are put back, or else the tracking-id is taken off.
 */
export function withTrackingIdGuarded(
  desired: DesiredMetadata,
  child: CachedObject,
  context: DecisionContext,
): DesiredMetadata {
  if (desired.annotations[TRACKING_ID] === undefined || isSafe(child, context.instanceLabels, desired)) return desired;
  const guards = child.gitOrigin === 'No' && guardsFor(child, desired.merges ? 'merge' : 'guards', context);
  return guards ? plusProtection(desired, { ...NO_METADATA, annotations: guards }) : withoutBorrowedTrackingId(desired);
}
