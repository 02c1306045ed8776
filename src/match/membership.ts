import { objectOf, type Entry } from '../model/entry.ts';
import { NAMESPACE } from '../model/kind.ts';
import type { Gap } from '../model/reason.ts';
import type { ObjectSet } from '../policy/policy.ts';
import { satisfies } from '../policy/selector.ts';
import { expressionGap, onlyOne, pointerTo, type Outcome, type Search } from './outcome.ts';
import type { View } from './view.ts';

/** Whether an object of one of the set's kinds is a member. */
export function selects(set: ObjectSet, entry: Entry, view: View): boolean | Gap {
  if (!satisfies(entry.labels, set.selector)) return false;
  const inNamespace = inNamespaces(set, entry, view);
  if (inNamespace === false) return false;
  const meets = meetsWhere(set, entry);
  return meets === true ? inNamespace : meets;
}

export function meetsWhere({ where }: ObjectSet, entry: Entry): boolean | Gap {
  try {
    return !where || where.evaluate(objectOf(entry)) === true;
  } catch (error) {
    return expressionGap('where', entry, error);
  }
}

/** As in admission: a Namespace is judged by its own labels, and any other cluster-scoped object passes. */
export function inNamespaces(
  { namespaceSelector }: Pick<ObjectSet, 'namespaceSelector'>,
  entry: Entry,
  view: View,
): boolean | Gap {
  if (namespaceSelector.length === 0) return true;
  if (!entry.namespace) return entry.kind.id !== NAMESPACE.id || satisfies(entry.labels, namespaceSelector);
  const namespace = view.get(NAMESPACE.id, '', entry.namespace);
  const gap = view.gap(NAMESPACE.id);
  if (gap || !namespace) return gap ?? { reason: 'Waiting', message: `Namespace ${entry.namespace} is not known yet` };
  return satisfies(namespace.labels, namespaceSelector);
}

export function hasKind(set: ObjectSet, kindId: string, view: View): boolean {
  return view.kindsOf(set).kinds.some(({ id }) => id === kindId);
}

/** Why some member of the set, in the namespace if one is given, may be unknown. */
export function gapIn(set: ObjectSet, view: View, namespace?: string): Gap | undefined {
  const { kinds, gap } = view.kindsOf(set);
  return kinds.reduce((found, { id }) => found ?? view.gap(id, namespace || undefined), gap);
}

/** The one candidate that is in the parent set. */
export function choose(candidates: readonly Entry[], { parents, view }: Search): Outcome | undefined {
  const members: Entry[] = [];
  for (const candidate of candidates) {
    const selected = selects(parents, candidate, view);
    if (selected === true) members.push(candidate);
    else if (selected) return { type: 'unknown', gap: selected, named: pointerTo(candidate) };
  }
  return onlyOne(members);
}
