/** Whether an effect is about data. model/data.ts says which kinds can hold any. */
import { keyOf, type CachedObject } from '../model/cached-object.ts';
import { isDataKind } from '../model/data.ts';
import { ARGOCD_MANAGERS } from '../model/keys.ts';
import { defineKind, kindIdOf, splitKindId, type Kind } from '../model/kind.ts';
import { valuesAt } from '../model/object.ts';
import { ANY_OBJECT, mayGo, type Effect } from './effects.ts';
import { boundClaimOf, FIELD_MANAGERS, finalizersOf, stringAt } from './fields.ts';

/** Crossplane's finalizers, each with the API category of the objects that have it. */
export const CROSSPLANE_FINALIZERS: ReadonlyMap<string, string> = new Map([
  ['finalizer.apiextensions.crossplane.io', 'claim'],
  ['composite.apiextensions.crossplane.io', 'composite'],
  ['finalizer.managedresource.crossplane.io', 'managed'],
]);

export function kindOfEffect({ cluster, key, entry }: Effect): Kind {
  if (entry) return entry.kind;
  const unserved = { ...splitKindId(key.kindId), version: ANY_OBJECT, plural: '', namespaced: key.namespace !== '' };
  return cluster.contents.catalog.find(key.kindId) ?? defineKind(unserved);
}

/** A Secret that Git declares may still be an empty shell, which a controller or a person fills. Only managedFields tells. */
function isSecretFromGit({ cluster, entry }: Effect): boolean {
  if (entry?.kind.id !== 'Secret') return false;
  const isInGit = cluster.placements.claimOf(entry)?.application?.inGit.get(keyOf(entry));
  const writers = valuesAt(entry.fields, FIELD_MANAGERS);
  if (writers.length === 0 && cluster.contents.saved) return false;
  const isFilledByOthers = writers.some(
    (writer) =>
      !ARGOCD_MANAGERS.includes(stringAt(writer, ['manager']) ?? '') &&
      valuesAt(writer, ['fieldsV1', 'f:data']).length > 0,
  );
  return (entry.gitOrigin === 'Yes' || isInGit === true) && !isFilledByOthers;
}

/** A hook that every sync makes anew, or the volume of such a claim. */
function isRoutine({ consequence, cause, entry }: Effect): boolean {
  const claim = entry && boundClaimOf(entry);
  return Boolean(consequence.routine ?? (claim && cause?.consequence.routine && keyOf(claim) === keyOf(cause.key)));
}

/** Whether losing the object loses something that Git cannot bring back. */
export function holdsData(effect: Effect): boolean {
  if (effect.consequence.data !== undefined) return effect.consequence.data;
  if (isSecretFromGit(effect) || isRoutine(effect)) return false;
  return (
    isDataKind(kindOfEffect(effect)) ||
    // Saved objects have no categories unless their CRDs were saved too.
    (effect.entry !== undefined && finalizersOf(effect.entry).some((one) => CROSSPLANE_FINALIZERS.has(one)))
  );
}

/** A Pod's ephemeral volume, which goes with every restart of the Pod. */
function isScratch({ owners }: CachedObject): boolean {
  return owners.length > 0 && owners.every((owner) => kindIdOf(owner) === 'Pod');
}

/** Stored data is all data but Secrets and a Pod's ephemeral volumes. */
export function losesStoredData(effect: Effect): boolean {
  const { key, entry } = effect;
  if (!mayGo(effect) || key.kindId === 'Secret' || key.name === ANY_OBJECT || !holdsData(effect)) return false;
  return !(entry && (entry.deleting || isScratch(entry)));
}
