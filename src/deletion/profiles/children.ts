/** Finds the children of one parent under one rule of a profile. Unlike a link, a child may have several parents. */
import { firstMatch } from '../../match/match.ts';
import { selects } from '../../match/membership.ts';
import { claimsOf } from '../../match/parent-field.ts';
import { fitsKind } from '../../match/pointer.ts';
import type { MatchResult, Pointer } from '../../match/result.ts';
import { keyOf, type CachedObject, type ObjectKey } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';
import { kindId, splitKindId } from '../../model/kind.ts';
import { isUnknown } from '../../model/reason.ts';
import type { ObjectSet } from '../../policy/policy.ts';
import { kindsOfSet, type Profile, type ProfileRule } from '../../policy/profile/profile.ts';
import { satisfies } from '../../policy/selector.ts';
import type { ClusterView } from '../cluster-view.ts';
import { ANY_OBJECT, type Effect } from '../effects.ts';
import { hasUid } from '../fields.ts';
import { matchersViewOf, objectsOfSet } from './view.ts';

export interface Child {
  /** Only the name, if the object was not read. */
  readonly object: CachedObject | ObjectKey;
  /** Why it is not certain that the object is the parent's child. */
  readonly doubt?: string;
}

interface Pairing extends Child {
  readonly object: CachedObject;
  /** The parent's key, or '' if the matcher could not tell. */
  readonly parent: string;
  readonly named?: Pointer;
}

function pairingsOf(object: CachedObject, result: MatchResult | undefined): Pairing[] {
  if (!result) return [];
  if (result.type === 'found') return [{ object, parent: keyOf(result.parent) }];
  if (result.type === 'unknown') return [{ object, parent: '', named: result.named, doubt: result.unknown.message }];
  if (result.candidates) return result.candidates.map((parent) => ({ object, parent: keyOf(parent) }));
  return result.reason === 'Ambiguous' ? [{ object, parent: '', doubt: result.message }] : [];
}

/** Each possible child is matched once, however many parents go. */
function pairings(
  profile: Profile,
  rule: ProfileRule,
  children: ObjectSet,
  cluster: ClusterView,
): ReadonlyMap<string, readonly Pairing[]> {
  return cluster.memoized(rule, () => {
    const view = matchersViewOf(cluster);
    const matchers = rule.matchers.filter(({ type }) => type !== 'parentField');
    const all = (matchers.length > 0 ? objectsOfSet(children, cluster) : []).flatMap((child) => {
      if (!satisfies(child.labels, children.selector) || selects(children, child, view) === false) return [];
      const input = { child, rule: { children, spec: rule.spec }, parents: profile.parent, view };
      return pairingsOf(child, firstMatch(matchers, input));
    });
    return groupBy(all, ({ parent }) => parent);
  });
}

function mayName({ object, named }: Pairing, { kindId, namespace, name }: ObjectKey, { spec }: ProfileRule): boolean {
  if (!named) return !namespace || !object.namespace || namespace === object.namespace || spec.crossNamespace === true;
  const isThere = !namespace || [undefined, '*', namespace].includes(named.namespace);
  return named.name === name && isThere && fitsKind(named, splitKindId(kindId));
}

/** The objects that a reference in the parent can mean. */
function referredTo(pointer: Pointer, children: ObjectSet, { cluster, key: parent }: Effect): Child[] {
  const served = kindsOfSet(children, cluster.contents.catalog).filter((kind) => fitsKind(pointer, kind));
  const { kind, group, name, namespace = parent.namespace } = pointer;
  // Saved objects may lack the child's kind altogether.
  const unserved =
    kind && group !== undefined && !cluster.contents.catalog.find(kindId(kind, group)) ? [kindId(kind, group)] : [];
  return [...served.map(({ id }) => id), ...unserved].flatMap((id): Child[] => {
    const key = cluster.scoped({ kindId: id, namespace, name });
    const object = cluster.get(key);
    if (object) return hasUid(object, pointer.uid) ? [{ object }] : [];
    const doubt = cluster.whyUnread(key);
    return doubt ? [{ object: key, doubt }] : [];
  });
}

function namedByParent({ matchers }: ProfileRule, children: ObjectSet, effect: Effect): Child[] {
  const { entry, key } = effect;
  return matchers.flatMap((matcher): Child[] => {
    if (matcher.type !== 'parentField') return [];
    const claims = entry && claimsOf(matcher, entry);
    if (claims && !isUnknown(claims))
      return [...claims.values()].flat().flatMap((pointer) => referredTo(pointer, children, effect));
    const object = { kindId: ANY_OBJECT, namespace: key.namespace, name: ANY_OBJECT };
    return [{ object, doubt: claims?.message ?? 'the parent, which names its children, was not read' }];
  });
}

/** For a rule without matchers, whose `when` picks the children among these. */
function withinReach({ spec }: ProfileRule, children: ObjectSet, { cluster, key: { namespace } }: Effect): Child[] {
  return objectsOfSet(children, cluster)
    .filter((object) => !namespace || spec.crossNamespace === true || [namespace, ''].includes(object.namespace))
    .map((object) => ({ object }));
}

/** @param effect That on the parent. */
export function childrenUnder(profile: Profile, rule: ProfileRule, children: ObjectSet, effect: Effect): Child[] {
  const { cluster, key } = effect;
  const byParent = pairings(profile, rule, children, cluster);
  const found: Child[] = [
    ...(byParent.get(keyOf(key)) ?? []),
    ...(byParent.get('') ?? []).filter((pairing) => mayName(pairing, key, rule)),
    ...namedByParent(rule, children, effect),
    ...(rule.matchers.length === 0 ? withinReach(rule, children, effect) : []),
  ];
  return found.flatMap((child) => {
    const selected = 'kind' in child.object ? selects(children, child.object, matchersViewOf(cluster)) : true;
    if (selected === false || keyOf(child.object) === keyOf(key)) return [];
    return selected === true ? child : { ...child, doubt: selected.message };
  });
}

/** A stand-in for the children of each kind that could not be listed where the parent's may be. */
export function unlistedChildren({ spec }: ProfileRule, children: ObjectSet, { cluster, key }: Effect): Child[] {
  if (!children.spec.kinds && !children.spec.categories) return [];
  return kindsOfSet(children, cluster.contents.catalog).flatMap(({ id, namespaced }) => {
    const namespace = namespaced && !spec.crossNamespace ? key.namespace : '';
    const doubt = cluster.whyUnlisted(id, namespace, 'them');
    return doubt ? { object: { kindId: id, namespace, name: ANY_OBJECT }, doubt } : [];
  });
}
