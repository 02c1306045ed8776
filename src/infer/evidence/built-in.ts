/** Finds parents of built-in kinds: a claim's StatefulSet, a copy's source, and an operator's own workload. */
import { STATEFUL_SET, CLAIM_TEMPLATES } from '../../argocd/inferred-owners.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { valuesAt } from '../../model/object.ts';
import { quote } from '../../policy/cel/write.ts';
import { fixedParent, mapOf } from '../expressions.ts';
import { objectAt, type Inventory } from '../inventory.ts';
import { isCustom } from '../../model/builtin-kinds.ts';
import { makerOf } from '../writers.ts';
import { isCopyKey, keysOf, WEIGHT, type ByName, type Evidence } from './evidence.ts';

export function statefulSetEvidence(child: CachedObject, inventory: Inventory): Evidence[] {
  const { owner } = inventory.predictor.of(child);
  const parent = owner?.kindId === STATEFUL_SET ? objectAt(inventory, owner) : undefined;
  if (!parent) return [];
  return valuesAt(parent.fields, CLAIM_TEMPLATES)
    .map(String)
    .filter((template) => child.name.replace(/-\d+$/, '') === `${template}-${parent.name}`)
    .map((template) => ({
      child,
      parent,
      weight: WEIGHT.named,
      place: 'name',
      matcher: { name: { templates: [`${template}-{parent}-{n}`] } },
      needsMark: true,
      description: `it is named after the StatefulSet's volumeClaimTemplate ${template}`,
    }));
}

/** A Secret or ConfigMap that has the name of one in another namespace may be a copy of it. */
export function sourceEvidence(child: CachedObject, parents: ByName, inventory: Inventory): Evidence[] {
  if (!['Secret', 'ConfigMap'].includes(child.kind.id)) return [];
  const copyKeys = Object.entries(keysOf(child, inventory)).filter(([key]) => isCopyKey(key));
  const isSourceElsewhere = (parent: CachedObject): boolean =>
    copyKeys.some(([key, value]) =>
      value.includes('/')
        ? !value.includes(`${parent.namespace}/`)
        : /namespace$/i.test(key) && value !== parent.namespace,
    );
  return parents
    .in('*', child.name)
    .filter(({ kind, namespace }) => kind === child.kind && namespace !== child.namespace)
    .filter((parent) => !isSourceElsewhere(parent))
    .map((parent) => {
      const saysSo = copyKeys.some(([key]) => !Object.hasOwn(keysOf(parent, inventory), key));
      return {
        child,
        parent,
        weight: saysSo ? WEIGHT.reported : WEIGHT.weak,
        place: 'name',
        matcher: { expression: mapOf({ name: 'object.metadata.name', namespace: quote(parent.namespace) }) },
        needsMark: true,
        description: `it has the name of a ${parent.kind.kind} in ${parent.namespace}, and looks like a copy of it`,
      };
    });
}

/**
 * What an operator writes in its own namespace belongs to its workload, unless it may be for one of its custom resources.
 *
 * @param neighbors The possible parents in the child's namespace and at cluster scope.
 */
export function workloadEvidence(
  child: CachedObject,
  neighbors: readonly CachedObject[],
  inventory: Inventory,
): Evidence[] {
  const served = neighbors.filter((one) => makerOf(child, one, inventory) === 'operator');
  if (served.some(({ kind }) => isCustom(kind))) return [];
  return served.map((parent) => ({
    child,
    parent,
    weight: WEIGHT.doubtful,
    place: 'writer',
    matcher: fixedParent(parent),
    narrowing: { where: `object.metadata.namespace == ${quote(parent.namespace)}` },
    needsMark: true,
    description: `its field manager or a label names the program of the ${parent.kind.kind} ${parent.name}`,
  }));
}
