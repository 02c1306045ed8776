/** Asks the deletion model which roots would take stored data with them. A root is where a person's deletion enters. */
import { APPLICATION, APPLICATION_SET } from '../argocd/application.ts';
import type { ClusterView } from '../deletion/cluster-view.ts';
import { losesStoredData } from '../deletion/data.ts';
import { Effects, labelOfKey, type Effect } from '../deletion/effects.ts';
import { boundClaimOf, hasUid, STORAGE_BINDINGS, stringAt } from '../deletion/fields.ts';
import { DECIDING_RULES, predict } from '../deletion/predict.ts';
import { remainingOwners } from '../deletion/rules/garbage-collector.ts';
import { unreadOwners } from '../deletion/rules/unread.ts';
import type { DeletionView } from '../deletion/run.ts';
import { BUILTIN_GROUPS } from '../model/builtin-kinds.ts';
import { keyOf, type CachedObject } from '../model/cached-object.ts';
import { CONFIRM_DELETION, GUARD_LABEL } from '../model/keys.ts';
import { CRD, NAMESPACE } from '../model/kind.ts';

export interface Verdict {
  readonly root: CachedObject;
  /** What its deletion does, such as `destroys PersistentVolumeClaim data-0 and 1 more`. Absent if no data goes. */
  readonly loss?: string;
  /** It is on its way out, or a deletion that is confirmed or under way removes it. */
  readonly released: boolean;
}

/** This keeps a full record within the size that etcd accepts. */
const LONGEST_NAME = 160;
const ARGOCD_ROOTS = [APPLICATION.id, APPLICATION_SET.id];
const ALWAYS_ROOTS = [...ARGOCD_ROOTS, NAMESPACE.id, CRD.id];
/** Otherwise one disk whose owner cannot be read would guard every ConfigMap beside it. */
const RULES_FOR_BUILTIN_KINDS = DECIDING_RULES.filter((rule) => rule !== unreadOwners);

export function isRoot({ kind, gitOrigin, owners }: CachedObject): boolean {
  return ALWAYS_ROOTS.includes(kind.id) || gitOrigin === 'Yes' || (gitOrigin === 'Unsure' && owners.length === 0);
}

/** Only a root can be confirmed, because an operator may copy the annotation to a child of the same name. */
export function isConfirmed(entry: CachedObject): boolean {
  return entry.annotations[CONFIRM_DELETION] === entry.name && isRoot(entry);
}

/** Cluster-scoped data belongs to the namespace of the claim through which the deletion reaches it. */
function isOptedOut(effect: Effect): boolean {
  let step: Effect | undefined = effect;
  while (step && !step.key.namespace) step = step.cause;
  if (!step || ARGOCD_ROOTS.includes(step.key.kindId)) return false;
  const namespace = effect.cluster.get({ kindId: NAMESPACE.id, namespace: '', name: step.key.namespace });
  return namespace?.labels[GUARD_LABEL] === 'off';
}

function isGuardedLoss(effect: Effect): boolean {
  if (!losesStoredData(effect)) return false;
  // A claim and its volume are one disk.
  const isCounted = STORAGE_BINDINGS.some(
    ({ claimKind, storageKind }) => storageKind === effect.key.kindId && claimKind === effect.cause?.key.kindId,
  );
  return !isCounted && !isOptedOut(effect);
}

/** The words do not depend on the order in which objects were read, so that a restart changes no record. */
function describeLoss(root: CachedObject, lost: readonly Effect[]): string | undefined {
  const certain = lost.filter(({ consequence }) => consequence.outcome === 'Deleted');
  const verb = certain.length > 0 ? 'destroys' : 'may destroy';
  const counted = certain.length > 0 ? certain : lost;
  const others = counted.filter(({ entry }) => entry !== root).map(({ key }) => key);
  if (lost.length === 0) return undefined;
  if (others.length === 0) return `${verb} the data that it holds`;
  const first = others.reduce((a, b) => (keyOf(a) < keyOf(b) ? a : b));
  const name = labelOfKey(first.namespace === root.namespace ? { ...first, namespace: '' } : first);
  const short = name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}...` : name;
  return `${verb} ${short}${others.length > 1 ? ` and ${others.length - 1} more` : ''}`;
}

/** Whether Kubernetes is about to delete the object, because its owners or its claim have gone. */
function isLeftOver(cluster: ClusterView, entry: CachedObject): boolean {
  const owners = remainingOwners(new Effects(), cluster, entry);
  // An owner that is still being deleted may yet orphan the object.
  const hasGone = ({ key, reference, state }: (typeof owners)[number]): boolean =>
    state === 'goes' && cluster.get(key)?.uid !== reference.uid;
  if (owners.length > 0 && owners.every(hasGone)) return true;
  const [binding, key] = [
    STORAGE_BINDINGS.find(({ storageKind }) => storageKind === entry.kind.id),
    boundClaimOf(entry),
  ];
  if (!binding || !key || stringAt(entry.fields, binding.policy) !== 'Delete') return false;
  const [claim, uid] = [cluster.get(key), stringAt(entry.fields, [...binding.claimReference, 'uid'])];
  return uid !== undefined && (claim ? !hasUid(claim, uid) : !cluster.whyUnread(key));
}

/** A guess that an operator or an unread owner takes an object along is enough to guard it, but not to release it. */
function isRemoved(effect: Effect | undefined): boolean {
  if (!effect?.cause) return true;
  const { outcome, by } = effect.consequence;
  const isDirect = outcome === 'Unknown' && (by === 'Application' || by === 'Container');
  return (outcome === 'Deleted' || isDirect) && isRemoved(effect.cause);
}

/** Yields a verdict on each root, one at a time, so that the caller can let other work run in between. */
export function* judgeRoots(cluster: ClusterView): Generator<Verdict, void, void> {
  const view: DeletionView = { clusters: [cluster], applications: cluster.contents.argocd.applications ?? new Map() };
  const effectsOf = (object: CachedObject): Effect[] => {
    const rules = BUILTIN_GROUPS.has(object.kind.group) ? RULES_FOR_BUILTIN_KINDS : DECIDING_RULES;
    // Until an Application is being deleted, whoever deletes it can still choose to cascade.
    const { all } = predict(view, { deletions: [{ cluster, object, cascade: !object.deleting }] }, rules);
    return all.filter((effect) => effect.cluster === cluster);
  };
  const roots = cluster.objects.filter(isRoot);
  const leaving = roots.filter((root) => root.deleting || isConfirmed(root) || isLeftOver(cluster, root));
  // A confirmed root keeps its own entry, so that it is guarded again the moment its annotation is removed.
  const releasedBy = (root: CachedObject): CachedObject[] =>
    effectsOf(root).flatMap((effect) =>
      effect.entry && isRemoved(effect) && (effect.cause || !isConfirmed(root)) ? effect.entry : [],
    );
  const released = new Set(leaving.flatMap(releasedBy));
  for (const root of roots)
    yield { root, loss: describeLoss(root, effectsOf(root).filter(isGuardedLoss)), released: released.has(root) };
}
