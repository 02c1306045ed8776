/** Finds ready Pods that Argo CD shows as Progressing for ever because their restartPolicy is not Always. */
import { ApiError } from '../../../kube/errors.ts';
import type { CachedObject } from '../../../model/cached-object.ts';
import { IGNORE_RESTART_POLICY } from '../../../model/keys.ts';
import { kindIdOf } from '../../../model/kind.ts';
import { isRecord, valuesAt, type KubeObject } from '../../../model/object.ts';
import { hasFeature } from '../../../argocd/releases.ts';
import { isHook } from '../../../argocd/exposure.ts';
import type { Finding } from '../finding.ts';
import type { Subject } from '../subject.ts';
import { collect, type Cluster } from '../../../read/cluster.ts';
import { remedyFor } from '../remedy.ts';
import type { Inventory } from '../../../infer/inventory.ts';

const MESSAGE = 'It is ready, but its restartPolicy is not Always, so Argo CD shows it as Progressing.';
const INSTALL_POD_CHECK = 'Merge `kinship generate argocd-cm` into argocd-cm.';

function isReadyWithoutDeadline(pod: KubeObject): boolean {
  const conditions = valuesAt(pod, ['status', 'conditions']).filter(isRecord);
  const ready = conditions.some(({ type, status }) => type === 'Ready' && status === 'True');
  return ready && valuesAt(pod, ['spec', 'activeDeadlineSeconds']).length === 0;
}

/** Progressing is right for a Pod that is meant to finish. An operator's policy selects the Pods that are not. */
function isMeantToEnd({ entry, result, operatorRules }: Subject): boolean {
  if (isHook(entry) || entry.owners.some((owner) => kindIdOf(owner) === 'Job.batch')) return true;
  return operatorRules.length > 0 && !result?.rule.spec.health?.longRunning;
}

function stuck(subject: Subject): Finding[] {
  const { entry, prediction, result, inventory } = subject;
  const { argocd } = inventory.predictor;
  if (entry.deleting || prediction.drawn === 'nowhere' || isMeantToEnd(subject)) return [];
  const hasCheck = Boolean(argocd.podCheck);
  if ((entry.annotations[IGNORE_RESTART_POLICY] ?? entry.managed?.annotations[IGNORE_RESTART_POLICY]) === 'true') {
    const isHonored = argocd.podCheck !== '' || hasFeature(argocd, 'ignoresRestartPolicy');
    return isHonored ? [] : [subject.finding('StuckProgressing', MESSAGE, { remedy: INSTALL_POD_CHECK })];
  }
  const byLabels = result?.rule.spec.health?.recognizeBy === 'Labels' && inventory.installed.has(result.rule.policy);
  if (hasCheck && byLabels) return [];
  const unknown = 'If it is meant to run for ever, select it with a rule that has `health: {longRunning: true}`.';
  const remedy = remedyFor(subject, unknown);
  return [
    subject.finding(
      'StuckProgressing',
      MESSAGE,
      hasCheck ? remedy : { ...remedy, remedy: `${remedy.remedy} ${INSTALL_POD_CHECK}` },
    ),
  ];
}

/** The cache holds no Pod status, so this lists Pods again, with a field selector that keeps the list short. */
export async function podRisks(
  inventory: Inventory,
  cluster: Cluster,
  subjectOf: (entry: CachedObject) => Subject,
): Promise<Finding[] | ApiError> {
  const { store, cache } = inventory.snapshot;
  const { podCheck } = inventory.predictor.argocd;
  const kind = cache.catalog.find('Pod');
  // If the user has their own Lua check for Pods, we cannot know what it answers.
  if (!kind || store.whyUnknown('Pod', inventory.namespace) || (podCheck && !podCheck.includes(IGNORE_RESTART_POLICY)))
    return [];
  const fieldSelector = 'spec.restartPolicy!=Always,status.phase=Running';
  const pods = await collect(cluster, { kind, namespace: inventory.namespace, fieldSelector }, (pod) =>
    isReadyWithoutDeadline(pod) ? store.get('Pod', pod.metadata.namespace ?? '', pod.metadata.name) : undefined,
  );
  return pods instanceof ApiError ? pods : pods.map(subjectOf).flatMap(stuck);
}
