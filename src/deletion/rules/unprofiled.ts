/** With no profile, nothing proves that the operator of a custom resource keeps the data that points to it. */
import { inferredOwner, STATEFUL_SET } from '../../argocd/inferred-owners.ts';
import { isCustom } from '../../model/builtin-kinds.ts';
import type { CachedObject, ObjectKey } from '../../model/cached-object.ts';
import { isDataKind } from '../../model/data.ts';
import { groupBy } from '../../model/group-by.ts';
import { splitKindId } from '../../model/kind.ts';
import type { ClusterView } from '../cluster-view.ts';
import { holdsData } from '../data.ts';
import { ANY_OBJECT, labelOfKey, mayGo, type Consequence, type Effect } from '../effects.ts';
import { boundClaimOf } from '../fields.ts';
import type { DeletionRule } from '../run.ts';
import { profilesAbout } from './operators.ts';

/** Whether the effect is on a custom resource whose operator no profile describes. */
export function lacksProfile(effect: Omit<Effect, 'consequence'>): boolean {
  return (
    effect.key.name !== ANY_OBJECT &&
    isCustom(splitKindId(effect.key.kindId)) &&
    profilesAbout(effect).every(({ profile }) => profile.isPartial)
  );
}

export function howToSettle({ kindId }: ObjectKey): string {
  return `Say what the operator of ${kindId} deletes in a DeletionProfile, which \`kinship suggest --profiles\` drafts.`;
}

/** What Git declares, and the claims of a StatefulSet that it declares, are not an operator's. */
function mayBeAnOperators(entry: CachedObject, cluster: ClusterView): boolean {
  const owner = inferredOwner(entry, cluster.contents.store);
  const set = owner?.kindId === STATEFUL_SET ? cluster.get(owner) : undefined;
  return entry.owners.length === 0 && ![entry, set].some((one) => one && cluster.placements.of(one).inGit);
}

function dataIn(cluster: ClusterView): ReadonlyMap<string, readonly CachedObject[]> {
  return cluster.memoized(dataIn, () => {
    const data = cluster.objects.filter((entry) => isDataKind(entry.kind) && mayBeAnOperators(entry, cluster));
    return groupBy(data, ({ namespace }) => namespace);
  });
}

/** The data with a label or an annotation of this value. */
function dataWith(cluster: ClusterView, value: string): readonly CachedObject[] {
  const index = cluster.memoized(dataWith, () => {
    const pairs = [...dataIn(cluster).values()]
      .flat()
      .flatMap((entry) =>
        [...Object.values(entry.labels), ...Object.values(entry.annotations)].map((one) => ({ value: one, entry })),
      );
    return groupBy(pairs, (pair) => pair.value);
  });
  return index.get(value)?.map(({ entry }) => entry) ?? [];
}

const asWords = (name: string): string => `-${name.replace(/[._]/g, '-')}-`;

const wordsOf = (name: string): string[] => [...new Set(name.split(/[-._]/))];

/** The data in the namespace that has this name within its own. Only the names with its rarest word are compared. */
function dataNamedAfter(cluster: ClusterView, namespace: string, name: string): CachedObject[] {
  const index = cluster.memoized(`data by word in ${namespace}`, () => {
    const data = dataIn(cluster).get(namespace) ?? [];
    const pairs = data.flatMap((entry) => wordsOf(entry.name).map((word) => ({ word, entry })));
    return groupBy(pairs, ({ word }) => word);
  });
  const fewest = wordsOf(name)
    .map((word) => index.get(word) ?? [])
    .reduce((a, b) => (a.length <= b.length ? a : b));
  const words = asWords(name);
  return fewest.flatMap(({ entry }) => (asWords(entry.name).includes(words) ? entry : []));
}

/** Data points to an object by a label or an annotation that holds its name, or by having that name within its own. */
function dataPointingTo({ cluster, key: { namespace, name } }: Effect): Set<CachedObject> {
  const namesNamespace = ({ labels, annotations }: CachedObject): boolean =>
    [labels, annotations].some((values) => Object.values(values).includes(namespace));
  return new Set([
    ...dataWith(cluster, name).filter(
      (entry) => !namespace || [namespace, ''].includes(entry.namespace) || namesNamespace(entry),
    ),
    ...dataWith(cluster, `${namespace}/${name}`),
    ...dataNamedAfter(cluster, namespace, name),
  ]);
}

function mayGoWith({ key }: Effect, tie: string): Consequence {
  const reason = `${tie} ${labelOfKey(key)}, and no profile says what that one's operator deletes.`;
  return { outcome: 'Unknown', by: 'Operator', reason, remedy: howToSettle(key) };
}

/** The nearest custom resource through which the removal reaches the effect, unless an Application lies between. */
function operatorAbove({ cause }: Effect): Effect | undefined {
  for (let above = cause; mayGo(above); above = above.cause) {
    if (isCustom(splitKindId(above.key.kindId))) return above;
    if (above.key.kindId.endsWith('.argoproj.io')) return undefined;
  }
  return undefined;
}

export const unprofiled: DeletionRule = ({ effects }) => ({
  onRemoval(effect) {
    if (!lacksProfile(effect)) return;
    for (const entry of dataPointingTo(effect))
      if (entry !== effect.entry) effects.add(effect, effect.cluster, entry, mayGoWith(effect, 'It points to'));
  },
  // The other rules have by now found the data that is linked to a resource, or that outlasts something which it owns.
  onRest() {
    for (const effect of effects.all) {
      const above = !mayGo(effect) && holdsData(effect) ? operatorAbove(effect) : undefined;
      const { cause, cluster, entry, key } = effect;
      // A volume that is retained has a reclaim policy as its proof.
      if (above && lacksProfile(above) && !(entry && boundClaimOf(entry)))
        effects.add(cause, cluster, entry ?? key, mayGoWith(above, 'It is a child of'));
    }
  },
});
