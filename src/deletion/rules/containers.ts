/** What Kubernetes deletes along with an object without the help of ownerReferences. */
import type { CachedObject } from '../../model/cached-object.ts';
import { ANCHOR_NAMESPACE } from '../../model/keys.ts';
import { CRD, NAMESPACE, resourceName } from '../../model/kind.ts';
import type { ClusterView } from '../cluster-view.ts';
import type { Consequence, Effect, Effects } from '../effects.ts';
import { hasUid, STORAGE_BINDINGS, stringAt, type StorageBinding } from '../fields.ts';

const IMMORTAL_NAMESPACES = ['default', 'kube-public', ANCHOR_NAMESPACE];
/** Kubernetes' own controllers delete a Service's Endpoints and a ServiceAccount's token Secrets. */
const CLEANED_UP_AFTER = ['Service', 'ServiceAccount'];

/** The consequence of a request to delete the object, which the API server refuses for three Namespaces. */
export function ifAllowed({ kind, name }: CachedObject, consequence: Consequence): Consequence {
  return kind.id === NAMESPACE.id && IMMORTAL_NAMESPACES.includes(name) && consequence.outcome !== 'Kept'
    ? { outcome: 'Kept', reason: 'The API server refuses to delete this Namespace.' }
    : consequence;
}

/** The objects in a Namespace, or those of a CRD's kind. No guard and no owner protects them when it goes. */
export function contentsOf({ cluster, key }: Effect): readonly CachedObject[] {
  if (key.kindId === NAMESPACE.id) return cluster.byNamespace.get(key.name) ?? [];
  if (key.kindId !== CRD.id) return [];
  const kind = cluster.contents.catalog.kinds.find((one) => resourceName(one) === key.name);
  return cluster.byKind.get(kind?.id ?? '') ?? [];
}

/** What happens to storage with this policy when its claim goes. */
export function reclaimed(policy: string | undefined, binding: StorageBinding): Consequence {
  const field = binding.policy.join('.');
  const remedy = `Set its ${field} to Retain first.`;
  const reason = `Its ${binding.policy.at(-1)} is ${policy}`;
  if (policy === 'Retain') return { outcome: 'Kept', reason: `${reason}.` };
  if (policy === 'Delete') return { outcome: 'Deleted', reason: `${reason}, so the stored data goes too.`, remedy };
  if (policy === 'Recycle') return { outcome: 'Deleted', reason: `${reason}, so it is wiped for reuse.`, remedy };
  return { outcome: 'Unknown', reason: `Its claim goes, and its ${field} could not be read.`, remedy };
}

function followStorage(effects: Effects, effect: Effect, cluster: ClusterView, binding: StorageBinding): void {
  const { key, entry } = effect;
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

export function followControlPlane(effects: Effects, effect: Effect): void {
  const { cluster, key } = effect;
  const container = key.kindId === CRD.id ? 'CustomResourceDefinition' : key.kindId;
  for (const entry of contentsOf(effect)) {
    const reason = `Its ${container} goes, and no guard or owner protects against that.`;
    effects.add(effect, cluster, entry, { outcome: 'Deleted', reason, remedy: `Keep ${container} ${key.name}.` });
  }
  for (const entry of CLEANED_UP_AFTER.includes(key.kindId) ? cluster.having('inferredOwner', key) : []) {
    const reason = `Kubernetes deletes it with its ${key.kindId}.`;
    effects.add(effect, cluster, entry, { outcome: 'Deleted', reason, remedy: `Keep the ${key.kindId}.` });
  }
  const binding = STORAGE_BINDINGS.find(({ claimKind }) => claimKind === key.kindId);
  if (binding) followStorage(effects, effect, cluster, binding);
}
