/** Works out whether a rule of a profile applies. A switch that cannot be read gives neither yes nor no. */
import { selects } from '../../match/membership.ts';
import { fitsKind, pointerFrom } from '../../match/pointer.ts';
import type { Pointer } from '../../match/result.ts';
import { objectOf, type CachedObject } from '../../model/cached-object.ts';
import { messageOf } from '../../model/errors.ts';
import { NAMESPACE } from '../../model/kind.ts';
import type { KubeObject } from '../../model/object.ts';
import type { Formula } from '../../policy/cel/cel.ts';
import type { ObjectSet } from '../../policy/policy.ts';
import { kindsOfSet, type Profile, type ProfileLookup, type ProfileRule } from '../../policy/profile/profile.ts';
import type { ClusterView } from '../cluster-view.ts';
import { matchersViewOf, objectsOfSet, switchesOf } from './view.ts';

/** Yes, no, or why it cannot be told. */
export type SwitchState = boolean | { readonly doubt: string };

type Lookups = Readonly<Record<string, KubeObject>>;

/** With more combinations of lookups than this, the operator cannot be told from what only looks like it. */
const MOST_COMBINATIONS = 32;
/** A variable that could not be read has no value. Any use of it fails then, even that of an optional field. */
const UNREAD = undefined;

/** The objects that were found, and why there may be others. */
interface Found {
  readonly objects: readonly CachedObject[];
  readonly doubt?: string;
}

function among(set: ObjectSet, candidates: readonly CachedObject[], cluster: ClusterView, unread?: string): Found {
  let doubt = unread;
  const objects = candidates.filter((entry) => {
    const selected = selects(set, entry, matchersViewOf(cluster));
    if (typeof selected !== 'boolean') doubt ??= selected.message;
    return selected === true;
  });
  return { objects, doubt };
}

function membersOf(set: ObjectSet, cluster: ClusterView): Found {
  return cluster.memoized(set, () => {
    const { catalog, saved, store } = cluster.contents;
    const unlisted = kindsOfSet(set, catalog)
      .map(({ id }) => cluster.whyUnlisted(id, '') ?? (store.indexer(id) ? undefined : `no ${id} was read`))
      .find(Boolean);
    const found = among(set, objectsOfSet(set, cluster), cluster, unlisted);
    const names = [...(set.spec.kinds ?? []), ...(set.spec.categories ?? [])].join(' or ');
    return saved && found.objects.length === 0
      ? { ...found, doubt: `no such ${names} is among the objects that were read` }
      : found;
  });
}

/** Throws if the reference fails, as it does if it needs an earlier lookup that was not found. */
function pointerOf(reference: Formula, parent: unknown, lookups: Lookups): Pointer | undefined {
  try {
    return pointerFrom(reference.evaluate({ parent, lookups }));
  } catch (error) {
    const [absent] = reference.readsOf('lookups').find(([name]) => name !== undefined && !(name in lookups)) ?? [];
    throw absent === undefined ? error : new Error(`the ${absent} was not found`);
  }
}

function lookUp(
  { from, reference }: ProfileLookup,
  parent: unknown,
  lookups: Lookups,
  namespace: string,
  cluster: ClusterView,
): Found {
  if (!reference) return membersOf(from, cluster);
  const pointer = pointerOf(reference, parent, lookups);
  if (!pointer) return { objects: [] };
  const keys = kindsOfSet(from, cluster.contents.catalog)
    .filter((kind) => fitsKind(pointer, kind))
    .map(({ id }) => ({ kindId: id, namespace: pointer.namespace ?? namespace, name: pointer.name }));
  const objects = keys.flatMap((key) => cluster.get(key) ?? []);
  const unread =
    keys.map((key) => cluster.whyUnread(key)).find(Boolean) ??
    (cluster.contents.saved ? 'it was not saved' : undefined);
  return among(from, objects, cluster, objects.length === 0 && unread ? `${pointer.name}: ${unread}` : undefined);
}

/** Every combination of the objects that the lookups find. One that is certainly absent is left out. Throws if in doubt. */
function combinationsOf(
  { lookups: all }: Profile,
  wanted: number,
  parent: unknown,
  namespace: string,
  cluster: ClusterView,
): Lookups[] {
  let combinations: Lookups[] = [{}];
  for (const lookup of all.slice(0, wanted)) {
    combinations = combinations.flatMap((earlier) => {
      const { objects, doubt } = lookUp(lookup, parent, earlier, namespace, cluster);
      if (doubt) throw new Error(`the ${lookup.name} could not be read: ${doubt}`);
      return objects.length > 0 ? objects.map((entry) => ({ ...earlier, [lookup.name]: objectOf(entry) })) : [earlier];
    });
    if (combinations.length > MOST_COMBINATIONS) throw new Error(`too many objects could be the ${lookup.name}`);
  }
  return combinations;
}

function hasMember(set: ObjectSet, cluster: ClusterView): SwitchState {
  const { objects, doubt } = membersOf(set, cluster);
  return objects.length > 0 || (doubt ? { doubt } : false);
}

/** The parent of a rule. It is absent if it was not read. For an edit, `edited` is what it will be. */
export interface ParentState {
  readonly cluster: ClusterView;
  readonly namespace: string;
  readonly live?: CachedObject;
  readonly edited?: KubeObject;
}

function readable(entry: CachedObject | undefined): KubeObject | typeof UNREAD {
  return entry && entry.unreadable === undefined ? objectOf(entry) : UNREAD;
}

/** The variables of `when`, once for each combination of lookups, and why some of them could not be read. */
function variablesFor(profile: Profile, { when }: ProfileRule, state: ParentState): { all: object[]; doubt?: string } {
  const { namespace, live, edited } = state;
  const cluster = switchesOf(state.cluster);
  const parent = edited ?? readable(live);
  const namespaceKey = { kindId: NAMESPACE.id, namespace: '', name: namespace };
  const namespaceObject = namespace ? readable(cluster.get(namespaceKey)) : {};
  const common = { parent, oldParent: readable(live), namespaceObject };
  const unreadNamespace =
    !namespaceObject && when?.readsOf('namespaceObject').length && `Namespace ${namespace} could not be read`;
  const doubt = live ? unreadNamespace || undefined : 'the parent was not read';
  const read = when?.readsOf('lookups').map(([name]) => name) ?? [];
  const wanted = profile.lookups.findLastIndex(({ name }) => read.includes(name)) + 1;
  try {
    return {
      all: combinationsOf(profile, wanted, parent, namespace, cluster).map((lookups) => ({ ...common, lookups })),
      doubt,
    };
  } catch (error) {
    return { all: [{ ...common, lookups: UNREAD }], doubt: messageOf(error) };
  }
}

/** Returns whether the rule applies to each child of this parent. */
export function switchOf(
  profile: Profile,
  rule: ProfileRule,
  state: ParentState,
): (child?: CachedObject) => SwitchState {
  const { when, requires, unless } = rule;
  const cluster = switchesOf(state.cluster);
  const [required, barred] = [
    requires ? hasMember(requires, cluster) : true,
    unless ? hasMember(unless, cluster) : false,
  ];
  if (required === false || barred === true) return () => false;
  const otherwise = required === true ? barred || true : required;
  if (!when) return () => otherwise;
  const { all, doubt } = variablesFor(profile, rule, state);
  return (child) => {
    try {
      const answers = new Set(all.map((variables) => when.evaluate({ ...variables, child: readable(child) })));
      if (answers.size > 1) return { doubt: 'the objects that set it disagree' };
      return answers.has(true) && otherwise;
    } catch (error) {
      return { doubt: doubt ?? messageOf(error) };
    }
  };
}
