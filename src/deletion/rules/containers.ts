/** A Namespace takes all that is in it, and a CustomResourceDefinition every object of its kind. */
import { objectKeyOf, type CachedObject, type ObjectKey } from '../../model/cached-object.ts';
import { ANCHOR_NAMESPACE } from '../../model/keys.ts';
import { CRD, NAMESPACE, resourceName } from '../../model/kind.ts';
import type { Consequence, Effect } from '../effects.ts';
import type { DeletionRule } from '../run.ts';

const IMMORTAL_NAMESPACES = ['default', 'kube-public', ANCHOR_NAMESPACE];

/** The consequence of a request to delete the object, which the API server refuses for three Namespaces. */
export function ifAllowed(object: CachedObject | ObjectKey, consequence: Consequence): Consequence {
  if (consequence.outcome === 'Kept' || !IMMORTAL_NAMESPACES.includes(object.name)) return consequence;
  return ('kind' in object ? objectKeyOf(object) : object).kindId === NAMESPACE.id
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

export const containers: DeletionRule = ({ effects }) => ({
  onRemoval(effect) {
    const { cluster, key } = effect;
    const container = key.kindId === CRD.id ? 'CustomResourceDefinition' : key.kindId;
    for (const entry of contentsOf(effect)) {
      const reason = `Its ${container} goes, and no guard or owner protects against that.`;
      effects.add(effect, cluster, entry, {
        outcome: 'Deleted',
        by: 'Container',
        reason,
        remedy: `Keep ${container} ${key.name}.`,
      });
    }
  },
});
