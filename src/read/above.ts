/** Reads what can take one object away, and no more: its owners, Namespace, CRD, claim and parents, and theirs. */
import { kindsOfSet, type ProfileRule } from '../policy/profile/profile.ts';
import { STATEFUL_SET, inferredOwner } from '../argocd/inferred-owners.ts';
import { Projection } from '../cache/projection.ts';
import { transform } from '../cache/transform.ts';
import { WatchPlan } from '../cache/watch-plan.ts';
import type { ClusterContents } from '../deletion/cluster-view.ts';
import { boundClaimOf } from '../deletion/fields.ts';
import type { Snapshot } from '../evaluator/snapshot.ts';
import { ApiError } from '../kube/errors.ts';
import { allOwners, keyOf, type CachedObject, type ObjectKey } from '../model/cached-object.ts';
import { isWatchable } from '../model/catalog.ts';
import { CRD, kindIdOf, NAMESPACE, type Kind } from '../model/kind.ts';
import { BUILTIN_GROUPS, isCustom } from '../model/builtin-kinds.ts';
import type { OwnerReference } from '../model/object.ts';
import type { Unknown } from '../model/reason.ts';
import { findOne } from './cluster.ts';
import { type Reader } from './reader.ts';
import { unknownFrom } from './reads.ts';

type Lookup = ClusterContents['store'];

function keysAbove(entry: CachedObject, owners: readonly OwnerReference[], lookup: Lookup): ObjectKey[] {
  const { kind, namespace, managed } = entry;
  return [
    ...owners.map((owner) => ({ kindId: kindIdOf(owner), namespace, name: owner.name })),
    inferredOwner(entry, lookup),
    managed?.parent,
    boundClaimOf(entry),
    namespace ? { kindId: NAMESPACE.id, namespace: '', name: namespace } : undefined,
    BUILTIN_GROUPS.has(kind.group)
      ? undefined
      : { kindId: CRD.id, namespace: '', name: `${kind.plural}.${kind.group}` },
  ].filter((key) => key !== undefined);
}

/** The kinds whose operators may delete the object, as their profiles say. */
function parentKindsOf({ kind }: CachedObject, { profiles, catalog }: Reader): Kind[] {
  const mayDelete = ({ children, everyInstanceOf }: ProfileRule): boolean =>
    children
      ? kindsOfSet(children, catalog).some(({ id }) => id === kind.id)
      : everyInstanceOf !== undefined && isCustom(kind);
  return profiles.flatMap(({ parent, rules }) => (rules.some(mayDelete) ? kindsOfSet(parent, catalog) : []));
}

/** Lists kinds beside those that the snapshot has, with the fields that predictions read. */
async function listKinds(reader: Reader, snapshot: Snapshot, ids: ReadonlySet<string>): Promise<void> {
  const { plan, options } = snapshot.store;
  const kinds = [...ids].flatMap((id) => plan.projections.get(id)?.kind ?? plan.catalog.find(id) ?? []);
  const extra = [
    ...(options.extra ?? []),
    ...kinds.filter(isWatchable).map((kind) => reader.predictedFields(kind, 'objects')),
  ];
  snapshot.store.configure(new WatchPlan(plan.policyStates, plan.catalog, extra));
  await reader.fill(snapshot);
}

/**
 * The kinds of owners are listed within the snapshot's scope, because a prediction must know whether an owner exists.
 * The other objects are read by name. Returns the snapshot's objects together with those.
 *
 * @param gained The owners that a policy would give the object.
 */
export async function readAbove(
  reader: Reader,
  snapshot: Snapshot,
  start: CachedObject,
  gained: readonly OwnerReference[],
): Promise<Lookup> {
  const { store } = snapshot;
  const [single, refused] = [new Map<string, CachedObject | undefined>(), new Map<string, Unknown>()];
  const scoped = (key: ObjectKey): string =>
    keyOf(reader.catalog.find(key.kindId)?.namespaced === false ? { ...key, namespace: '' } : key);
  const lookup: Lookup = {
    get: (kindId, namespace, name) =>
      store.get(kindId, namespace, name) ?? single.get(scoped({ kindId, namespace, name })),
    indexer: (kindId) => store.indexer(kindId),
    whyUnknown: (kindId, namespace) => store.whyUnknown(kindId, namespace) ?? refused.get(kindId),
    entries: () => [
      ...store.entries(),
      ...[...single.values()].flatMap((one) => (one && !store.get(one.kind.id, one.namespace, one.name) ? one : [])),
    ],
  };
  const readByName = async (key: ObjectKey): Promise<void> => {
    const kind = reader.catalog.find(key.kindId);
    const isListed = store.indexer(key.kindId) && !store.whyUnknown(key.kindId, key.namespace || undefined);
    if (!kind || isListed || single.has(scoped(key))) return;
    single.set(scoped(key), undefined);
    const projection = new Projection(kind, reader.predictedFields(kind, 'objects').paths);
    const target = { kind, namespace: kind.namespaced ? key.namespace : undefined, name: key.name };
    const object = await findOne(reader.cluster, target, projection.metadataOnly);
    if (object instanceof ApiError) refused.set(kind.id, unknownFrom(object, kind));
    else if (object) single.set(scoped(key), transform(object, projection, store.instanceLabels));
  };
  const ownersOf = (entry: CachedObject): OwnerReference[] => [...allOwners(entry), ...(entry === start ? gained : [])];

  const [seen, kindIds] = [new Set([keyOf(start)]), new Set<string>()];
  for (let level = [start]; level.length > 0;) {
    for (const entry of level) {
      for (const owner of ownersOf(entry)) kindIds.add(kindIdOf(owner));
      if (entry.kind.id === 'PersistentVolumeClaim') kindIds.add(STATEFUL_SET);
      for (const { id } of parentKindsOf(entry, reader)) kindIds.add(id);
    }
    await listKinds(reader, snapshot, kindIds);
    const keys = level.flatMap((entry) => keysAbove(entry, ownersOf(entry), lookup));
    await Promise.all(keys.map(readByName));
    level = [];
    for (const key of keys) {
      const entry = lookup.get(key.kindId, key.namespace, key.name);
      if (!entry || seen.has(keyOf(entry))) continue;
      seen.add(keyOf(entry));
      level.push(entry);
    }
  }
  return lookup;
}
