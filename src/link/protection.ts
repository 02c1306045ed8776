/** The ways to keep an exposed child from being pruned or deleted by Argo CD. */
import { hasHookAnnotation, hasInstanceLabel, isDeleteHook, isExposed, isHook } from '../argocd/exposure.ts';
import { NO_METADATA, type CachedObject, type DesiredMetadata } from '../model/cached-object.ts';
import { isDataKind } from '../model/data.ts';
import {
  CHILD_ANNOTATIONS,
  GUARD_KEYS,
  HOOK,
  missingOptions,
  PROTECTING_KEYS,
  RESOURCE_POLICY,
  SYNC_OPTIONS,
  withGuardsMerged,
} from '../model/keys.ts';
import type { Dictionary } from '../model/object.ts';
import type { Rule } from '../policy/policy.ts';
import type { LinkType } from '../policy/schema/schema.ts';
import type { DecisionContext } from './context.ts';
import { mayPassOnAnnotations } from './passing-on.ts';

/**
 * `anchor`: the ownerReference to kube-system.
 * `guards`: the guard annotations, and the ignored hook and `keep` in place of those whose keys someone else holds.
 * `guardsOrAnchor`: the same, but the anchor in place of the hook.
 * `merge`: the guards, appended to anyone else's values, and never an owner.
 */
export type Means = 'anchor' | 'guards' | 'guardsOrAnchor' | 'merge';

export function meansOf({ spec }: Rule, link: LinkType, child: CachedObject, context: DecisionContext): Means {
  if (spec.onGuardTaken === 'Merge') return 'merge';
  if (link === 'Tracking') return spec.onGuardTaken === 'Anchor' ? 'guardsOrAnchor' : 'guards';
  if (link !== 'Protect' || spec.onGuardTaken === 'Anchor') return 'anchor';
  // An object with an owner is collected when it is restored from YAML, and an operator's parent takes its data along.
  return isDataKind(child.kind) || mayPassOnAnnotations(child, context) ? 'guards' : 'anchor';
}

/** Kinship's value for each of the keys that nobody else has set. */
export function unlessTaken(child: CachedObject, keys: readonly string[]): Dictionary {
  const annotations: Record<string, string> = {};
  for (const key of keys) if (child.annotations[key] === undefined) annotations[key] = CHILD_ANNOTATIONS[key] ?? '';
  return annotations;
}

/** Whether the child has guards whose keys someone else holds, and a label by which Argo CD would prune or compare it. */
export function needsHook(child: CachedObject, instanceLabels: readonly string[]): boolean {
  return !GUARD_KEYS.every((key) => isUsable(child, key)) && hasInstanceLabel(child, instanceLabels) && !isHook(child);
}

/** Whether the key is free, or someone else's value has all that Kinship needs. */
function isUsable({ annotations }: CachedObject, key: string): boolean {
  const value = annotations[key];
  return value === undefined || missingOptions(key, value).length === 0;
}

function guardsOnFreeKeys(
  child: CachedObject,
  means: Means,
  instanceLabels: readonly string[],
): Dictionary | undefined {
  const keys = [...GUARD_KEYS];
  if (!isUsable(child, SYNC_OPTIONS)) {
    if (!isUsable(child, RESOURCE_POLICY)) return undefined;
    keys.push(RESOURCE_POLICY);
  }
  if (needsHook(child, instanceLabels)) {
    if (means === 'guardsOrAnchor' || hasHookAnnotation(child)) return undefined;
    keys.push(HOOK);
  }
  return unlessTaken(child, keys);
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
  const { instanceLabels } = context;
  if (isDeleteHook(child) && isExposed(child, instanceLabels)) return undefined;
  const guards = means === 'merge' ? mergedGuards(child) : guardsOnFreeKeys(child, means, instanceLabels);
  const inPlace = (key: string): boolean => child.managed?.annotations[key] !== undefined;
  return guards && context.refusesAnnotations(child) && !Object.keys(guards).every(inPlace) ? undefined : guards;
}

export function annotationsWhere(annotations: Dictionary, keep: (key: string) => boolean): Dictionary {
  return Object.fromEntries(Object.entries(annotations).filter(([key]) => keep(key)));
}

/** The protection that the child already has from Kinship, without its link. */
export function presentProtection(child: CachedObject, { instanceLabels }: DecisionContext): DesiredMetadata {
  const { managed } = child;
  if (!managed) return NO_METADATA;
  const protects = (key: string): boolean =>
    key === HOOK ? needsHook(child, instanceLabels) : PROTECTING_KEYS.includes(key);
  return {
    anchor: managed.anchor || managed.references.length > 0,
    references: [],
    annotations: annotationsWhere(managed.annotations, protects),
    merges: managed.merges,
  };
}

/** The least metadata that keeps Argo CD from pruning or deleting an exposed child. */
export function protection(child: CachedObject, means: Means, context: DecisionContext): DesiredMetadata {
  if (!isExposed(child, context.instanceLabels)) return NO_METADATA;
  const annotations = means === 'anchor' ? undefined : guardsFor(child, means, context);
  if (annotations) return { ...NO_METADATA, annotations, merges: means === 'merge' };
  return means === 'merge' ? presentProtection(child, context) : { ...NO_METADATA, anchor: true };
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

/** Kinship cannot tell its own `keep` from one that a person or Helm has set since, so it never takes it off. */
export function withKeepRetained(desired: DesiredMetadata, { managed }: CachedObject): DesiredMetadata {
  const keep = managed?.annotations[RESOURCE_POLICY];
  if (keep === undefined || desired.annotations[RESOURCE_POLICY] !== undefined) return desired;
  return { ...desired, annotations: { ...desired.annotations, [RESOURCE_POLICY]: keep } };
}

/** Gives the marker to guards that version 0.1 or 0.2 wrote. */
export function withGuardsMarked(desired: DesiredMetadata, child: CachedObject): DesiredMetadata {
  const marked: Record<string, string> = {};
  for (const key of GUARD_KEYS) {
    const value = desired.annotations[key];
    if (value === undefined || value === CHILD_ANNOTATIONS[key]) continue;
    const current = withGuardsMerged(key, child.annotations[key] ?? '');
    if (current !== undefined && current !== value) marked[key] = current;
  }
  return Object.keys(marked).length > 0 ? { ...desired, annotations: { ...desired.annotations, ...marked } } : desired;
}
