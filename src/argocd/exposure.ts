/**
 * Whether Argo CD prunes an object, or deletes it with the Application, going by the object's own metadata.
 * It looks at the object as Argo CD does: a tracking-id or a guard counts whoever wrote it.
 */
import { type ObjectKey, type CachedObject, type DesiredMetadata } from '../model/cached-object.ts';
import {
  COMPARE_OPTIONS,
  heeds,
  HELM_HOOK,
  HOOK,
  optionsOf,
  RESOURCE_POLICY,
  SYNC_OPTIONS,
  TRACKING_ID,
} from '../model/keys.ts';
import { CRD, LEASE, splitKindId } from '../model/kind.ts';
import { own, type Dictionary } from '../model/object.ts';
import { trackingIdNames } from '../model/tracking-id.ts';
import { deletionHooksIn } from './hooks.ts';

/** All that Argo CD reads of an object in order to track it. */
export interface TrackedMetadata extends ObjectKey {
  readonly labels: Dictionary;
  readonly annotations: Dictionary;
  /** Any ownerReference, the anchor included, hides the tracking label and the tracking-id from Argo CD. */
  readonly hasOwner: boolean;
}

/** What Argo CD does with an object that is not in Git. */
export interface Removal {
  /** By the next sync with pruning. */
  readonly pruned: boolean;
  /** With the Application. */
  readonly deleted: boolean;
}

export type SyncAction = 'Prune' | 'Delete';

const STAYS: Removal = { pruned: false, deleted: false };

/** Argo CD leaves these kinds out whatever its settings say. */
export function isAlwaysExcluded(kindId: string): boolean {
  if (kindId === 'Event' || kindId === LEASE.id) return true;
  return ['events.k8s.io', 'metrics.k8s.io'].includes(splitKindId(kindId).group);
}

export function isHook({ annotations }: Pick<TrackedMetadata, 'annotations'>): boolean {
  const hook = annotations[HOOK];
  return hook === undefined ? (annotations[HELM_HOOK] ?? 'crd-install') !== 'crd-install' : hook !== 'Skip';
}

/** Whether the object has a hook annotation of any type, even `Skip`. For a CachedObject, only what others wrote counts. */
export function hasHookAnnotation({ annotations }: Pick<TrackedMetadata, 'annotations'>): boolean {
  return annotations[HOOK] !== undefined || isHook({ annotations });
}

/** Argo CD's clean-up after an Application's deletion may delete such a tracked object, whatever guards it has. */
export function isDeleteHook({ annotations }: Pick<TrackedMetadata, 'annotations'>): boolean {
  return deletionHooksIn(annotations).length > 0;
}

/** The object as it would be with this metadata from Kinship. By default, it is the object as it is now. */
export function trackedMetadataOf(
  entry: CachedObject,
  desired: DesiredMetadata | undefined = entry.managed,
): TrackedMetadata {
  // This runs for every decision, and V8 is slow to add properties to an object that begins with a spread.
  return {
    kindId: entry.kind.id,
    namespace: entry.namespace,
    name: entry.name,
    labels: entry.labels,
    annotations: desired ? Object.assign({}, entry.annotations, desired.annotations) : entry.annotations,
    hasOwner: entry.owners.length > 0 || desired?.anchor === true || Boolean(desired?.references.length),
  };
}

/**
 * What an Application that tracks the object does with it if it is not in Git and has no owner.
 *
 * @param applicationForbids Whether the Application's own sync options forbid the action. The object's come first.
 */
export function removalWhenTracked(
  object: TrackedMetadata,
  trackedBy: 'label' | 'annotation',
  applicationForbids: (action: SyncAction) => boolean = () => false,
): Removal & { readonly outOfSync: boolean } {
  const { annotations, kindId } = object;
  const isForbidden = (action: SyncAction): boolean => {
    const options = optionsOf(annotations[SYNC_OPTIONS]).filter((option) => option.startsWith(`${action}=`));
    return options.length > 0 ? heeds(options, `${action}=false`) : applicationForbids(action);
  };
  // A tracking-id that names another object ties this one to the Application, but does not get it pruned.
  const extraneous = (trackedBy === 'label' || trackingIdNames(annotations[TRACKING_ID], object)) && !isHook(object);
  const kept = kindId === CRD.id || optionsOf(annotations[RESOURCE_POLICY]).includes('keep');
  return {
    pruned: extraneous && !isForbidden('Prune'),
    deleted: !kept && !isForbidden('Delete'),
    outOfSync: extraneous && !optionsOf(annotations[COMPARE_OPTIONS]).includes('IgnoreExtraneous'),
  };
}

export function hasInstanceLabel({ labels }: Pick<CachedObject, 'labels'>, instanceLabels: readonly string[]): boolean {
  return instanceLabels.some((key) => own(labels, key) !== undefined);
}

/** Whether the object has a tracking-id or a tracking label. For a CachedObject, only what others wrote counts. */
export function isExposed(
  object: Pick<CachedObject, 'labels' | 'annotations'>,
  instanceLabels: readonly string[],
): boolean {
  return object.annotations[TRACKING_ID] !== undefined || hasInstanceLabel(object, instanceLabels);
}

/**
 * The worst that Argo CD may do, whatever its release and the Application's own options. A tracking-id always counts,
 * and so does each of the labels, since Argo CD may run in another cluster and its tracking method can change.
 */
export function possibleRemoval(object: TrackedMetadata, instanceLabels: readonly string[]): Removal {
  if (object.hasOwner || !isExposed(object, instanceLabels) || isAlwaysExcluded(object.kindId)) return STAYS;
  // Tracking by label removes all that tracking by annotation does.
  const removal = removalWhenTracked(object, hasInstanceLabel(object, instanceLabels) ? 'label' : 'annotation');
  return isDeleteHook(object) ? { ...removal, deleted: true } : removal;
}

/** Whether Argo CD leaves the object alone under any settings, either as it is now or with the desired metadata. */
export function isSafe(entry: CachedObject, instanceLabels: readonly string[], desired?: DesiredMetadata): boolean {
  const { pruned, deleted } = possibleRemoval(trackedMetadataOf(entry, desired), instanceLabels);
  return !pruned && !deleted;
}
