/** Whether an effect is about data. model/data.ts says which kinds can hold any. */
import { isDataKind } from '../model/data.ts';
import { defineKind, splitKindId, type Kind } from '../model/kind.ts';
import { ANY_OBJECT, type Effect } from './effects.ts';
import { finalizersOf } from './fields.ts';

const CROSSPLANE_FINALIZER = /^(finalizer\.(managedresource|apiextensions)|composite\.apiextensions)\.crossplane\.io$/;

export function kindOfEffect({ cluster, key, entry }: Effect): Kind {
  const unserved = { ...splitKindId(key.kindId), version: ANY_OBJECT, plural: '', namespaced: key.namespace !== '' };
  return entry?.kind ?? cluster.contents.catalog.find(key.kindId) ?? defineKind(unserved);
}

/** Whether losing the object loses something that Git cannot bring back. */
export function holdsData(effect: Effect): boolean {
  if (effect.consequence.data !== undefined) return effect.consequence.data;
  return (
    isDataKind(kindOfEffect(effect)) ||
    // Saved objects have no categories unless their CRDs were saved too.
    (effect.entry !== undefined && finalizersOf(effect.entry).some((one) => CROSSPLANE_FINALIZER.test(one)))
  );
}
