/** A manifest that scales a StatefulSet down deletes Pods, and their claims too if the retention policy says so. */
import { keyOf, objectKeyOf, type CachedObject } from '../../model/cached-object.ts';
import { ARGOCD_MANAGERS } from '../../model/keys.ts';
import { valuesAt, type FieldPath, type KubeObject } from '../../model/object.ts';
import { CLAIM_TEMPLATES, STATEFUL_SET } from '../../argocd/inferred-owners.ts';
import type { Consequence, Effects } from '../effects.ts';
import { FIELD_MANAGERS, FIRST_ORDINAL, REPLICAS, RETENTION_POLICY, stringAt } from '../fields.ts';
import { garbageCollection, remainingOwners } from './garbage-collector.ts';
import type { Applied, DeletionRule } from '../run.ts';

const WHEN_SCALED: FieldPath = [...RETENTION_POLICY, 'whenScaled'];

/** A template may have put the number in quotes. */
function numberAt(fields: unknown, path: FieldPath): number | undefined {
  return valuesAt(fields, path).map(Number).find(Number.isInteger);
}

/** A field that leaves the manifest returns to its default if Argo CD wrote it, and otherwise keeps its value. */
function afterSync(set: CachedObject, manifest: KubeObject, path: FieldPath): unknown {
  const isArgoCds = valuesAt(set.fields, FIELD_MANAGERS).some(
    (entry) =>
      ARGOCD_MANAGERS.includes(stringAt(entry, ['manager']) ?? '') &&
      valuesAt(entry, ['fieldsV1', ...path.map((field) => `f:${field}`)]).length > 0,
  );
  return valuesAt(manifest, path)[0] ?? (isArgoCds ? undefined : valuesAt(set.fields, path)[0]);
}

function isWithin(ordinal: number, first = 0, replicas = 1): boolean {
  return ordinal >= first && ordinal < first + replicas;
}

function followScaleDown(effects: Effects, set: CachedObject, { cause, cluster, manifest }: Applied): void {
  const [first, replicas] = [FIRST_ORDINAL, REPLICAS].map((path) => numberAt(afterSync(set, manifest, path), []));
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
  if (droppedPods.length + droppedClaims.length === 0) return;

  const scaled = effects.add(cause, cluster, set, { outcome: 'Kept', reason: `It is scaled to ${replicas ?? 1}.` });
  const remedy = "Keep the StatefulSet's replicas.";
  for (const pod of droppedPods)
    effects.add(scaled, cluster, pod, { outcome: 'Deleted', reason: 'Its StatefulSet is scaled down.', remedy });
  const deletes = afterSync(set, manifest, WHEN_SCALED) === 'Delete';
  const byPolicy: Consequence = {
    outcome: deletes ? 'Deleted' : 'Kept',
    reason: `Its Pod goes, and the StatefulSet's retention policy is whenScaled: ${deletes ? 'Delete' : 'Retain'}.`,
    remedy: deletes ? `Set the StatefulSet's ${WHEN_SCALED.join('.')} to Retain.` : undefined,
  };
  for (const claim of droppedClaims) {
    // The StatefulSet hands the claim over to the Pod as its owner. Any other owner still counts.
    const others = remainingOwners(effects, cluster, claim).filter(({ key }) => keyOf(key) !== keyOf(set));
    const byOthers = deletes && others.length > 0 ? garbageCollection(cluster, claim, others) : byPolicy;
    effects.add(scaled, cluster, claim, byOthers.outcome === 'Deleted' ? byPolicy : byOthers);
  }
}

export const statefulSets: DeletionRule = ({ effects }) => ({
  onManifest(applied) {
    if (applied.live?.kind.id === STATEFUL_SET) followScaleDown(effects, applied.live, applied);
  },
});
