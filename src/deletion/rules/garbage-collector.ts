/** The garbage collector deletes an object when the last of its owners has gone. */
import { everyReference, isAnchor, type CachedObject, type ObjectKey } from '../../model/cached-object.ts';
import { ANCHOR_NAMESPACE } from '../../model/keys.ts';
import { kindIdOf } from '../../model/kind.ts';
import type { OwnerReference } from '../../model/object.ts';
import { STATEFUL_SET } from '../../argocd/inferred-owners.ts';
import type { ClusterView } from '../cluster-view.ts';
import { labelOfKey, mayGo, type Consequence, type Effect, type Effects } from '../effects.ts';
import { hasUid, RETENTION_POLICY, stringAt } from '../fields.ts';
import type { DeletionRule } from '../run.ts';
import { ifAllowed } from './containers.ts';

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
      by: 'Owner',
      reason: "Its StatefulSet goes, and that one's retention policy is whenDeleted: Delete.",
      remedy: `Set the StatefulSet's ${RETENTION_POLICY.join('.')}.whenDeleted to Retain first.`,
    };
  }
  const { managed } = entry;
  if (managed?.references.length) {
    const policy = managed.policy ? `policy ${managed.policy}` : 'its policy';
    return {
      outcome: 'Deleted',
      by: 'Owner',
      reason: 'Kinship links it to its parent without the anchor, and the parent goes.',
      remedy: `Set onParentDelete: Retain in ${policy}.`,
    };
  }
  return {
    outcome: 'Deleted',
    by: 'Owner',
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

/**
 * How far the owners of one object have been looked at. An outcome only gets worse, so an owner that has been passed need
 * not be looked at again, and an object with many owners costs linear time.
 */
class OwnerScan {
  /** The anchor comes first, because it never goes. */
  private readonly references: readonly OwnerReference[];
  private readonly passed = { stays: 0, doubtful: 0 };

  constructor(
    private readonly effects: Effects,
    private readonly cluster: ClusterView,
    private readonly entry: CachedObject,
  ) {
    const all = everyReference(entry);
    this.references = entry.managed?.anchor ? [...all.filter(isAnchor), ...all] : all;
  }

  /** The one owner that stays or is in doubt, or else all that remain. */
  decisiveOwners(): OwnerState[] {
    const decisive =
      this.first('stays', (state) => state === 'stays') ??
      this.first('doubtful', (state) => state === 'unknown' || state === 'unread');
    return decisive ? [decisive] : remainingOwners(this.effects, this.cluster, this.entry);
  }

  private first(cursor: 'stays' | 'doubtful', fits: (state: OwnerState['state']) => boolean): OwnerState | undefined {
    for (let reference; (reference = this.references[this.passed[cursor]]); this.passed[cursor]++) {
      const owner = ownerState(this.effects, this.cluster, this.entry, reference);
      if (fits(owner.state)) return owner;
    }
    return undefined;
  }
}

export const garbageCollector: DeletionRule = ({ effects, notify }) => {
  const scans = new Map<CachedObject, OwnerScan>();
  /** The objects for which all owners have gone. */
  const settled = new Set<CachedObject>();
  const ownersOf = (cluster: ClusterView, entry: CachedObject): OwnerState[] => {
    if (entry.owners.length < 2) return remainingOwners(effects, cluster, entry);
    const scan = scans.get(entry) ?? new OwnerScan(effects, cluster, entry);
    scans.set(entry, scan);
    const owners = scan.decisiveOwners();
    if (owners.every(({ state }) => state === 'goes')) settled.add(entry);
    return owners;
  };
  return {
    onRemoval(effect) {
      const { cluster, key } = effect;
      for (const entry of cluster.having('owner', key)) {
        if (settled.has(entry)) continue;
        const owners = ownersOf(cluster, entry);
        if (owners.length === 0)
          notify.onUncovered(effect, entry, 'Its owner is deleted with the propagation policy orphan.');
        else {
          const cause = owners.findLast((owner) => owner.effect?.consequence.outcome === 'Deleted')?.effect ?? effect;
          effects.add(cause, cluster, entry, ifAllowed(entry, garbageCollection(cluster, entry, owners)), true);
        }
      }
    },
  };
};
