/** A volume or a snapshot's content goes with its claim, if its reclaim policy says so. */
import { mayGo, type Consequence, type Effect, type Effects } from '../effects.ts';
import { boundClaimOf, hasUid, STORAGE_BINDINGS, stringAt, type StorageBinding } from '../fields.ts';
import type { Applied, DeletionRule } from '../run.ts';

/** What happens to storage with this policy when its claim goes. */
function reclaimed(policy: string | undefined, binding: StorageBinding): Consequence {
  const field = binding.policy.join('.');
  const remedy = `Set its ${field} to Retain first.`;
  const reason = `Its ${binding.policy.at(-1)} is ${policy}`;
  if (policy === 'Retain') return { outcome: 'Kept', reason: `${reason}.` };
  if (policy === 'Delete') return { outcome: 'Deleted', reason: `${reason}, so the stored data goes too.`, remedy };
  if (policy === 'Recycle') return { outcome: 'Deleted', reason: `${reason}, so it is wiped for reuse.`, remedy };
  return { outcome: 'Unknown', reason: `Its claim goes, and its ${field} could not be read.`, remedy };
}

function followStorage(effects: Effects, effect: Effect, binding: StorageBinding): void {
  const { cluster, key, entry } = effect;
  for (const storage of cluster.having('claim', key)) {
    // A volume that was released by an earlier claim of the same name is not this claim's.
    if (!entry || hasUid(entry, stringAt(storage.fields, [...binding.claimReference, 'uid'])))
      effects.add(effect, cluster, storage, reclaimed(stringAt(storage.fields, binding.policy), binding));
  }
  const name = stringAt(entry?.fields, binding.storageName);
  const storageKey = { kindId: binding.storageKind, namespace: '', name: name ?? '' };
  const why = name && !cluster.get(storageKey) && cluster.whyUnread(storageKey);
  if (why) {
    const reason = `Its claim goes, and its ${binding.policy.at(-1)} could not be read: ${why}.`;
    effects.add(effect, cluster, storageKey, { outcome: 'Unknown', reason });
  }
}

/** A volume whose reclaim policy the manifests change goes as soon as it has no claim. */
function followNewReclaimPolicy(effects: Effects, { cause, cluster, key: { kindId }, live, manifest }: Applied): void {
  if (!live) return;
  const binding = STORAGE_BINDINGS.find(({ storageKind }) => storageKind === kindId);
  const [policy, key] = [binding && stringAt(manifest, binding.policy), boundClaimOf(live)];
  if (!binding || !key || !policy || [stringAt(live.fields, binding.policy), 'Retain'].includes(policy)) return;
  const [claim, ofClaim] = [cluster.get(key), effects.of(cluster, key)];
  const isBound = claim && hasUid(claim, stringAt(live.fields, [...binding.claimReference, 'uid']));
  if (isBound && !mayGo(ofClaim)) return;
  const unread = !claim && cluster.whyUnread(key);
  const change = `The manifests set its ${binding.policy.at(-1)} to ${policy}`;
  effects.add((isBound && ofClaim) || cause, cluster, live, {
    ...reclaimed(policy, binding),
    ...(unread && { outcome: 'Unknown' }),
    reason: unread ? `${change}, and its claim could not be read: ${unread}.` : `${change}, and it has lost its claim.`,
  });
}

export const volumes: DeletionRule = ({ effects }) => {
  const updated: Applied[] = [];
  return {
    onManifest(applied) {
      if (STORAGE_BINDINGS.some(({ storageKind }) => storageKind === applied.key.kindId)) updated.push(applied);
    },
    onRemoval(effect) {
      const binding = STORAGE_BINDINGS.find(({ claimKind }) => claimKind === effect.key.kindId);
      if (binding) followStorage(effects, effect, binding);
    },
    onRest: () => updated.forEach((applied) => followNewReclaimPolicy(effects, applied)),
  };
};
