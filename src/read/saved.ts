/** Reads the objects of a command from the files of `--from`. */
import { isDeepStrictEqual } from 'node:util';
import { hasInstanceLabel } from '../argocd/exposure.ts';
import type { Evaluation } from '../evaluator/evaluation.ts';
import { fillFromObjects, type Snapshot } from '../evaluator/snapshot.ts';
import { readObjects, type SavedObject } from './files/objects.ts';
import { savedKinds, type SavedKinds } from './files/saved-kinds.ts';
import { slimmingTransform } from './files/slim.ts';
import { UsageError } from '../model/errors.ts';
import { CRD, EVENT, kindIdOf, NAMESPACE } from '../model/kind.ts';
import { harmless, listed } from '../model/text.ts';
import { setsOf, type Policy } from '../policy/policy.ts';
import { parseSelector, satisfies } from '../policy/selector.ts';
import type { Collection, Target } from '../kube/client.ts';
import type { Catalog } from '../model/catalog.ts';
import { groupBy } from '../model/group-by.ts';
import { valuesAt, type KubeObject } from '../model/object.ts';
import type { Cluster } from './cluster.ts';

export const NO_MANAGED_FIELDS =
  'who wrote a label or an ownerReference is unknown: save with kubectl get --show-managed-fields';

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

/** Tests an object against a field selector, as the API server would. */
function fieldMatcher(selector = ''): (object: KubeObject) => boolean {
  const terms = [...selector.matchAll(/([\w.]+)(!?=)((?:\\.|[^,\\])*)/g)].map(([, path = '', sign, value = '']) => ({
    path: path.split('.'),
    isEqual: sign === '=',
    value: value.replace(/\\(.)/g, '$1'),
  }));
  return (object) => terms.every(({ path, isEqual, value }) => valuesAt(object, path).includes(value) === isEqual);
}

/** Of two readings of one object, the later. Any other two copies must agree, since either could hide a deletion. */
function laterCopy(one: SavedObject, other: SavedObject): SavedObject {
  const age = Number(one.metadata.resourceVersion) - Number(other.metadata.resourceVersion);
  if (one.metadata.uid && one.metadata.uid === other.metadata.uid && age) return age > 0 ? one : other;
  const comparable = (object: SavedObject): unknown => ({
    ...object,
    metadata: { ...object.metadata, managedFields: undefined },
  });
  if (isDeepStrictEqual(comparable(one), comparable(other))) return one.metadata.managedFields ? one : other;
  const { namespace, name } = one.metadata;
  const label = harmless(`${one.kind} ${namespace ? `${namespace}/` : ''}${name}`);
  throw new UsageError(`--from has two different copies of ${label}: give only the one that is in the cluster`);
}

export class SavedCluster implements Cluster {
  readonly saved = true;
  readonly kinds: SavedKinds;
  private readonly objects: readonly SavedObject[];
  private readonly byKind: ReadonlyMap<string, readonly SavedObject[]>;

  /** @param namespace For objects that lack one, as with `kubectl apply`. */
  constructor(
    objects: readonly SavedObject[],
    namespace = 'default',
    readonly notes: readonly string[] = [],
  ) {
    this.kinds = savedKinds(objects);
    this.objects = objects.map((object) =>
      !object.metadata.namespace && this.kinds.catalog.find(kindIdOf(object))?.namespaced
        ? { ...object, metadata: { ...object.metadata, namespace } }
        : object,
    );
    this.byKind = groupBy(this.objects, kindIdOf);
  }

  /** @param given If there are policies, only the fields that they or predictions read are kept. */
  static async read(
    paths: readonly string[],
    namespace?: string,
    given: readonly Policy[] = [],
  ): Promise<SavedCluster> {
    const { objects, notes } = await readObjects(paths, given.length > 0 ? slimmingTransform(given) : undefined);
    return new SavedCluster(objects, namespace, notes);
  }

  /** A prediction is about one state of the cluster, so a later file may not override an earlier one. */
  withOneCopyEach(): SavedCluster {
    const copies = groupBy(
      this.objects,
      (one) => `${kindIdOf(one)}/${one.metadata.namespace ?? ''}/${one.metadata.name}`,
    );
    if (copies.size === this.objects.length) return this;
    return new SavedCluster(
      [...copies.values()].map((all) => all.reduce(laterCopy)),
      undefined,
      this.notes,
    );
  }

  discover(): Promise<Catalog> {
    return Promise.resolve(this.kinds.catalog);
  }

  list(collection: Collection, take: (object: KubeObject) => void): Promise<void> {
    const [labels, hasFields] = [parseSelector(collection.labelSelector ?? ''), fieldMatcher(collection.fieldSelector)];
    for (const object of this.within(collection))
      if (satisfies(object.metadata.labels ?? {}, labels) && hasFields(object)) take(object);
    return Promise.resolve();
  }

  get(target: Target): Promise<KubeObject | undefined> {
    return Promise.resolve(this.within(target).findLast(({ metadata }) => metadata.name === target.name));
  }

  fill(snapshot: Snapshot): Promise<void> {
    return Promise.resolve(fillFromObjects(snapshot, this.objects));
  }

  /** `fill` has taken it from the objects. */
  learnAnchor(): Promise<boolean> {
    return Promise.resolve(true);
  }

  notesOn(snapshot: Snapshot, evaluations: readonly Evaluation[]): string[] {
    const [{ store }, { kinds }] = [snapshot, this];
    const [absent, guessed] = [missingKinds(snapshot, kinds), [...kinds.guessed].filter((id) => store.indexer(id))];
    const stripped =
      this.lacksManagedFields && evaluations.some((one) => needsManagers(one, store.options.instanceLabels));
    return [
      ...this.notes,
      ...snapshot.objectErrors,
      absent.size > 0 && `the saved objects have no ${listed(absent, 'or')}: the result is for a cluster with none`,
      guessed.length > 0 && `took ${listed(guessed)} for cluster-scoped: add a namespace, or the CRD, if that is wrong`,
      stripped && NO_MANAGED_FIELDS,
    ].filter((note) => note !== false);
  }

  /** The objects were saved from a cluster, but without who wrote them. */
  get lacksManagedFields(): boolean {
    const { objects } = this;
    return (
      objects.some(({ metadata }) => metadata.resourceVersion) &&
      !objects.some(({ metadata }) => metadata.managedFields)
    );
  }

  private within({ kind, namespace }: Collection): readonly SavedObject[] {
    const all = this.byKind.get(kind.id) ?? [];
    return namespace && kind.namespaced ? all.filter(({ metadata }) => metadata.namespace === namespace) : all;
  }
}

/** The warnings for a command that asks about a whole cluster, if it was given saved objects. */
export function noteOnSavedOnly(cluster: Cluster): string[] {
  if (!(cluster instanceof SavedCluster)) return [];
  const absent = ['PersistentVolumeClaim', 'Secret'].filter((id) => !cluster.kinds.present.has(id));
  const none = absent.length > 0 ? `, and they have no ${listed(absent, 'or')}` : '';
  return [...cluster.notes, `the result is for a cluster with only the saved objects${none}`];
}
