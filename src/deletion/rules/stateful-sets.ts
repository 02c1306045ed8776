/** A manifest that scales a StatefulSet down deletes Pods, and their claims too if the retention policy says so. */
import { keyOf, objectKeyOf, type CachedObject } from '../../model/cached-object.ts';
import { valuesAt, type FieldPath, type KubeObject } from '../../model/object.ts';
import { listed } from '../../model/text.ts';
import { CLAIM_TEMPLATES, STATEFUL_SET } from '../../argocd/inferred-owners.ts';
import { afterSync } from '../after-sync.ts';
import type { ClusterView } from '../cluster-view.ts';
import type { Consequence, Effects } from '../effects.ts';
import { FIRST_ORDINAL, REPLICAS, RETENTION_POLICY, stringAt } from '../fields.ts';
import { garbageCollection, remainingOwners } from './garbage-collector.ts';
import type { Applied, DeletionRule } from '../run.ts';

const WHEN_SCALED: FieldPath = [...RETENTION_POLICY, 'whenScaled'];

/** A template may have put the number in quotes. */
function numberAt(fields: unknown, path: FieldPath): number | undefined {
  return valuesAt(fields, path).map(Number).find(Number.isInteger);
}

function isWithin(ordinal: number, first = 0, replicas = 1): boolean {
  return ordinal >= first && ordinal < first + replicas;
}

/** What becomes of each Pod and claim that the StatefulSet no longer runs, if it is `next` after the sync. */
function scaledDown(
  effects: Effects,
  cluster: ClusterView,
  set: CachedObject,
  next: KubeObject,
): Map<CachedObject, Consequence> {
  const [first, replicas] = [FIRST_ORDINAL, REPLICAS].map((path) => numberAt(next, path));
  const isDropped = ({ name }: CachedObject, stem: string): boolean => {
    const ordinal =
      name.startsWith(stem) && /^\d+$/.test(name.slice(stem.length)) ? Number(name.slice(stem.length)) : -1;
    const ran = isWithin(ordinal, numberAt(set.fields, FIRST_ORDINAL), numberAt(set.fields, REPLICAS));
    return ran && !isWithin(ordinal, first, replicas);
  };
  const stems = valuesAt(set.fields, CLAIM_TEMPLATES).map((template) => `${String(template)}-${set.name}-`);
  const pods = cluster.having('owner', objectKeyOf(set)).filter(({ kind }) => kind.id === 'Pod');
  const claims = (cluster.byNamespace.get(set.namespace) ?? []).filter(
    ({ kind }) => kind.id === 'PersistentVolumeClaim',
  );
  const droppedPods = pods.filter((pod) => isDropped(pod, `${set.name}-`));
  const droppedClaims = claims.filter((claim) => stems.some((stem) => isDropped(claim, stem)));
  const ofPod: Consequence = {
    outcome: 'Deleted',
    reason: 'Its StatefulSet is scaled down.',
    remedy: "Keep the StatefulSet's replicas.",
  };
  const dropped = new Map(droppedPods.map((pod) => [pod, ofPod]));
  const deletes = stringAt(next, WHEN_SCALED) === 'Delete';
  const byPolicy: Consequence = {
    outcome: deletes ? 'Deleted' : 'Kept',
    reason: `Its Pod goes, and the StatefulSet's retention policy is whenScaled: ${deletes ? 'Delete' : 'Retain'}.`,
    remedy: deletes ? `Set the StatefulSet's ${WHEN_SCALED.join('.')} to Retain.` : undefined,
  };
  for (const claim of droppedClaims) {
    // The StatefulSet hands the claim over to the Pod as its owner. Any other owner still counts.
    const others = remainingOwners(effects, cluster, claim).filter(({ key }) => keyOf(key) !== keyOf(set));
    const byOthers = deletes && others.length > 0 ? garbageCollection(cluster, claim, others) : byPolicy;
    dropped.set(claim, byOthers.outcome === 'Deleted' ? byPolicy : byOthers);
  }
  return dropped;
}

function followScaleDown(effects: Effects, set: CachedObject, applied: Applied): void {
  const { cause, cluster } = applied;
  const possible = afterSync(applied);
  const results = possible.map((next) => scaledDown(effects, cluster, set, next));
  const counts = new Set(possible.map((next) => String(numberAt(next, REPLICAS) ?? 1)));
  for (const [entry, consequence] of results.flatMap((result) => [...result])) {
    const scaled = effects.add(cause, cluster, set, {
      outcome: 'Kept',
      reason: `It is scaled to ${listed(counts, 'or')}.`,
    });
    const isCertain = results.every((result) => result.get(entry)?.outcome === consequence.outcome);
    const reason = `Kinship cannot tell which of the StatefulSet's live fields the sync keeps. At worst: ${consequence.reason}`;
    effects.add(
      scaled,
      cluster,
      entry,
      isCertain || consequence.outcome === 'Kept' ? consequence : { ...consequence, outcome: 'Unknown', reason },
    );
  }
}

export const statefulSets: DeletionRule = ({ effects }) => ({
  onManifest(applied) {
    if (applied.live?.kind.id === STATEFUL_SET) followScaleDown(effects, applied.live, applied);
  },
});
