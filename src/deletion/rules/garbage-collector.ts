/** The garbage collector deletes an object when the last of its owners has gone. */
import { everyReference, isAnchor, type CachedObject, type ObjectKey } from '../../model/cached-object.ts';
import { ANCHOR_NAMESPACE } from '../../model/keys.ts';
import { kindIdOf } from '../../model/kind.ts';
import type { OwnerReference } from '../../model/object.ts';
import { STATEFUL_SET } from '../../argocd/inferred-owners.ts';
import type { ClusterView } from '../cluster-view.ts';
import { labelOfKey, mayGo, type Consequence, type Effect, type Effects } from '../effects.ts';
import { hasUid, RETENTION_POLICY, stringAt } from '../fields.ts';

export interface OwnerState {
  readonly reference: OwnerReference;
  readonly key: ObjectKey;
  /** An owner that `orphans` goes, but takes its reference off the object first. */
  readonly state: 'goes' | 'stays' | 'unknown' | 'unread' | 'orphans';
  readonly effect?: Effect;
}

function ownerState(
  effects: Effects,
  cluster: ClusterView,
  entry: CachedObject,
  reference: OwnerReference,
): OwnerState {
  const key = cluster.scoped({ kindId: kindIdOf(reference), namespace: entry.namespace, name: reference.name });
  const [owner, kind] = [cluster.get(key), cluster.contents.catalog.find(key.kindId)];
  const effect = effects.of(cluster, key);
  const is = (state: OwnerState['state']): OwnerState => ({ reference, key, state, effect });
  // The garbage collector cannot resolve a cluster-scoped object's reference to a namespaced owner, and gives up.
  if (kind?.namespaced && !entry.namespace) return is('stays');
  if (!owner) {
    if (isAnchor(reference)) return is('stays');
    // It also gives up on an owner of a kind that the cluster does not serve.
    return is(cluster.whyUnread(key) ? 'unread' : kind ? 'goes' : 'stays');
  }
  if (!hasUid(owner, reference.uid)) return is('goes');
  if (!mayGo(effect)) return is(owner.deleting ? 'goes' : 'stays');
  if (effect.consequence.outcome === 'Unknown') return is('unknown');
  return is(effect.consequence.orphans ? 'orphans' : 'goes');
}

/** The owners that the object still has after those that orphan it have gone. */
export function remainingOwners(effects: Effects, cluster: ClusterView, entry: CachedObject): OwnerState[] {
  return everyReference(entry)
    .map((reference) => ownerState(effects, cluster, entry, reference))
    .filter(({ state }) => state !== 'orphans');
}

function collected(entry: CachedObject, owners: readonly OwnerState[]): Consequence {
  const set = owners.find(({ key }) => key.kindId === STATEFUL_SET)?.effect?.entry;
  if (
    entry.kind.id === 'PersistentVolumeClaim' &&
    stringAt(set?.fields, [...RETENTION_POLICY, 'whenDeleted']) === 'Delete'
  ) {
    return {
      outcome: 'Deleted',
      reason: "Its StatefulSet goes, and that one's retention policy is whenDeleted: Delete.",
      remedy: `Set the StatefulSet's ${RETENTION_POLICY.join('.')}.whenDeleted to Retain first.`,
    };
  }
  const { managed } = entry;
  if (managed?.references.length) {
    const policy = managed.policy ? `policy ${managed.policy}` : 'its policy';
    return {
      outcome: 'Deleted',
      reason: 'Kinship links it to its parent without the anchor, and the parent goes.',
      remedy: `Set onParentDelete: Retain in ${policy}.`,
    };
  }
  return {
    outcome: 'Deleted',
    reason: owners.length > 1 ? 'All its owners go.' : 'Its owner goes.',
    remedy: 'Keep its owner, or give it another that stays.',
  };
}

/** What the garbage collector does with an object that has these owners, of which there is at least one. */
export function garbageCollection(
  cluster: ClusterView,
  entry: CachedObject,
  owners: readonly OwnerState[],
): Consequence {
  const staying = owners.filter(({ state }) => state === 'stays');
  if (staying.some(({ reference }) => isAnchor(reference)))
    return { outcome: 'Kept', reason: `The anchor keeps it: Namespace ${ANCHOR_NAMESPACE} is one of its owners.` };
  const [stays] = staying;
  if (stays && !entry.namespace && cluster.contents.catalog.find(stays.key.kindId)?.namespaced)
    return { outcome: 'Kept', reason: 'It is cluster-scoped, so the garbage collector ignores its namespaced owner.' };
  if (stays) return { outcome: 'Kept', reason: `Its owner ${labelOfKey(stays.key)} stays.` };
  const doubtful = owners.find(({ state }) => state !== 'goes');
  if (!doubtful) return collected(entry, owners);
  const why = doubtful.state === 'unread' ? `, which could not be read: ${cluster.whyUnread(doubtful.key)}` : '';
  const reason = why
    ? `It may go with its owner ${labelOfKey(doubtful.key)}${why}.`
    : `It goes if its owner ${labelOfKey(doubtful.key)} does.`;
  return { ...collected(entry, owners), outcome: 'Unknown', reason };
}
