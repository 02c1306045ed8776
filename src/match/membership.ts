import { objectOf, type CachedObject } from '../model/cached-object.ts';
import { NAMESPACE } from '../model/kind.ts';
import type { Unknown } from '../model/reason.ts';
import type { ObjectSet } from '../policy/policy.ts';
import { isNarrowed, satisfies } from '../policy/selector.ts';
import { expressionFailure, onlyOne, pointerTo, type MatchInput, type MatchResult } from './result.ts';
import type { View } from './view.ts';

/** Whether an object of one of the set's kinds is a member. */
export function selects(set: ObjectSet, entry: CachedObject, view: View): boolean | Unknown {
  if (!satisfies(entry.labels, set.selector)) return false;
  const inNamespace = inNamespaces(set, entry, view);
  if (inNamespace === false) return false;
  const meets = meetsWhere(set, entry);
  return meets === true ? inNamespace : meets;
}

export function meetsWhere({ where }: ObjectSet, entry: CachedObject): boolean | Unknown {
  try {
    return !where || where.evaluate(objectOf(entry)) === true;
  } catch (error) {
    return expressionFailure('where', entry, error);
  }
}

/** As in admission: a Namespace is judged by its own labels, and any other cluster-scoped object passes. */
export function inNamespaces(
  { namespaceSelector }: Pick<ObjectSet, 'namespaceSelector'>,
  entry: CachedObject,
  view: View,
): boolean | Unknown {
  if (namespaceSelector.length === 0) return true;
  if (!entry.namespace) return entry.kind.id !== NAMESPACE.id || satisfies(entry.labels, namespaceSelector);
  const namespace = view.get(NAMESPACE.id, '', entry.namespace);
  const unknown = view.whyUnknown(NAMESPACE.id);
  if (unknown || !namespace)
    return unknown ?? { reason: 'Waiting', message: `Namespace ${entry.namespace} is not known yet` };
  return satisfies(namespace.labels, namespaceSelector);
}

export function hasKind(set: ObjectSet, kindId: string, view: View): boolean {
  return view.kindsOf(set).kinds.some(({ id }) => id === kindId);
}

/** Why some member of the set, in the namespace if one is given, may be unknown. */
export function whyUnknownIn(set: ObjectSet, view: View, namespace?: string): Unknown | undefined {
  const { kinds, unknown } = view.kindsOf(set);
  return kinds.reduce((found, { id }) => found ?? view.whyUnknown(id, namespace || undefined), unknown);
}

/** The one candidate that is in the parent set. */
export function choose(candidates: readonly CachedObject[], { parents, view }: MatchInput): MatchResult | undefined {
  const members: CachedObject[] = [];
  for (const candidate of candidates) {
    const selected = selects(parents, candidate, view);
    if (selected === true) members.push(candidate);
    else if (selected) return { type: 'unknown', unknown: selected, named: pointerTo(candidate) };
  }
  return onlyOne(members);
}

/** Some matchers let the parent name the child. A tenant who can create a parent must not claim others' objects so. */
export function reaches(parent: CachedObject, child: CachedObject): boolean {
  return parent.uid !== child.uid && (!parent.namespace || !child.namespace || parent.namespace === child.namespace);
}

/** The one parent among those that claim the child. */
export function chooseClaimant(claimants: readonly CachedObject[], input: MatchInput): MatchResult | undefined {
  const { child, rule } = input;
  const result = choose(
    claimants.filter((parent) => reaches(parent, child)),
    input,
  );
  if (result?.type !== 'found' || child.namespace || isNarrowed(rule.children.spec)) return result;
  const message =
    'a name, parentField or event matcher needs children.selector or children.where for a cluster-scoped child';
  return { type: 'refused', reason: 'CrossNamespace', message, named: pointerTo(result.parent) };
}
