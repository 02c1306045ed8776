/** Reads the objects of a command from the files of `--from`. */
import { hasInstanceLabel } from '../argocd/exposure.ts';
import { Policies } from '../cache/policies.ts';
import type { Evaluation } from '../evaluator/evaluation.ts';
import { fillFromObjects, type Snapshot } from '../evaluator/snapshot.ts';
import { readObjects, type SavedObject } from './files/objects.ts';
import { savedKinds, type SavedKinds } from './files/saved-kinds.ts';
import { slimmingTransform } from './files/slim.ts';
import { CRD, EVENT, kindIdOf, NAMESPACE, POLICY } from '../model/kind.ts';
import { listed } from '../model/text.ts';
import { setsOf, type Policy } from '../policy/policy.ts';
import type { ObjectSource } from './source.ts';

/** Kinds that were not saved although they affect decisions. A missing kind of child affects none, and is not named. */
function missingKinds({ store: { plan } }: Snapshot, { present }: SavedKinds): Set<string> {
  const policies = plan.policyStates.flatMap(({ policy }) => policy ?? []);
  const decisive = policies.flatMap(({ parent, rules }) => [
    parent,
    ...rules.flatMap(({ requires, unless }) => [requires, unless]),
  ]);
  const names = decisive.flatMap((set) =>
    !set || plan.kindsOf(set).kinds.some(({ id }) => present.has(id)) ? [] : (set.spec.kinds ?? []),
  );
  const sets = policies.flatMap(setsOf);
  const needs = (wanted: boolean, id: string, purpose: string): string[] =>
    wanted && !present.has(id) ? [`${id} (for ${purpose})`] : [];
  const byCategory = sets.some(({ spec }) => spec.categories);
  const byNamespace = sets.some(({ namespaceSelector }) => namespaceSelector.length > 0);
  return new Set([
    ...needs(byCategory, CRD.id, 'categories'),
    ...needs(byNamespace, NAMESPACE.id, 'namespaceSelector'),
    ...needs(plan.eventMatchers.length > 0, EVENT.id, 'event matchers'),
    ...names,
  ]);
}

/** Whether only `managedFields` could tell if the child is from Git, or which policy made its link. */
function needsManagers({ decision: { child, patch } }: Evaluation, instanceLabels: readonly string[]): boolean {
  if (child.ownerUnclaimed) return true;
  return patch !== undefined && (child.managed ? !child.managed.policy : hasInstanceLabel(child, instanceLabels));
}

export async function savedSource(
  paths: readonly string[],
  given: readonly Policy[],
  namespace: string | undefined,
): Promise<ObjectSource> {
  const saved = await readObjects(paths, given.length > 0 ? slimmingTransform(given) : undefined);
  const kinds = savedKinds(saved.objects);
  // Give objects without a namespace the one that `kubectl apply` would.
  const objects = saved.objects.map((object): SavedObject => {
    const needsNamespace = !object.metadata.namespace && kinds.catalog.find(kindIdOf(object))?.namespaced;
    return needsNamespace ? { ...object, metadata: { ...object.metadata, namespace: namespace ?? 'default' } } : object;
  });
  const live = new Policies({ policySelector: [] });
  if (given.length === 0) for (const object of objects) if (kindIdOf(object) === POLICY.id) live.put(object);

  const notes = (snapshot: Snapshot, evaluations: readonly Evaluation[]): string[] => {
    const { store } = snapshot;
    const [absent, guessed] = [missingKinds(snapshot, kinds), [...kinds.guessed].filter((id) => store.indexer(id))];
    const stripped =
      objects.some(({ metadata }) => metadata.resourceVersion) &&
      !objects.some(({ metadata }) => metadata.managedFields) &&
      evaluations.some((one) => needsManagers(one, store.options.instanceLabels));
    return [
      ...saved.notes,
      ...snapshot.objectErrors,
      absent.size > 0 && `the saved objects have no ${listed(absent, 'or')}: the result is for a cluster with none`,
      guessed.length > 0 && `took ${listed(guessed)} for cluster-scoped: add a namespace, or the CRD, if that is wrong`,
      stripped && 'who wrote a label or an ownerReference is unknown: save with kubectl get --show-managed-fields',
    ].filter((note) => note !== false);
  };
  return {
    catalog: kinds.catalog,
    given,
    live: live.all,
    saved: objects,
    noPolicy: 'the saved objects have no LinkagePolicy: name a policy file or folder',
    namespace,
    fill: (snapshot) => fillFromObjects(snapshot, objects),
    evaluate: (snapshot) =>
      snapshot.fillAndRead(
        () => fillFromObjects(snapshot, objects),
        () => snapshot.evaluate(),
      ),
    notes,
  };
}
