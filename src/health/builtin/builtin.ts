/** A child's health when its rule has no expressions: built-in kinds as Argo CD reads them, others by their conditions. */
import { splitKindId } from '../../model/kind.ts';
import type { FieldPath, KubeObject } from '../../model/object.ts';
import { pod } from './pod.ts';
import {
  because,
  conditionOf,
  CONDITIONS,
  count,
  degraded,
  type Health,
  HEALTHY,
  fieldPathOf,
  progressing,
  type Reader,
  UNOBSERVED,
} from './reader.ts';
import { apiService, autoscaler, definition, disruptionBudget, ingress, service, volumeClaim } from './services.ts';
import { daemonSet, deployment, job, replicaSet, statefulSet } from './workloads.ts';

export type { Health, HealthStatus } from './reader.ts';

const READERS = new Map<string, Reader>([
  ['Pod', pod],
  ['Service', service],
  ['PersistentVolumeClaim', volumeClaim],
  ['Deployment.apps', deployment],
  ['StatefulSet.apps', statefulSet],
  ['DaemonSet.apps', daemonSet],
  ['ReplicaSet.apps', replicaSet],
  ['Job.batch', job],
  ['Ingress.networking.k8s.io', ingress],
  ['HorizontalPodAutoscaler.autoscaling', autoscaler],
  ['PodDisruptionBudget.policy', disruptionBudget],
  ['APIService.apiregistration.k8s.io', apiService],
  ['CustomResourceDefinition.apiextensions.k8s.io', definition],
]);

/** A list, because custom kinds end in `k8s.io` too. A custom kind's group always has a dot. */
const DOTTED_GROUPS = new Set(
  [
    'admissionregistration',
    'certificates',
    'coordination',
    'discovery',
    'events',
    'flowcontrol.apiserver',
    'networking',
    'node',
    'rbac.authorization',
    'resource',
    'scheduling',
    'storage',
  ].map((name) => `${name}.k8s.io`),
);

/** A ConfigMap or a Role never reports Ready, and must not hold its parent back for ever. */
const byExistence: Reader = { fields: [], read: () => HEALTHY };

const byConditions: Reader = {
  fields: ['status.observedGeneration', 'status.conditions.observedGeneration', ...CONDITIONS],
  read(object) {
    const stalled = conditionOf(object, 'Stalled', 'True');
    const ready = conditionOf(object, 'Ready');
    // Zero stands for an operator that does not say which generation it saw.
    const observed = (stalled ?? ready)?.observedGeneration || count(object, 'status.observedGeneration');
    if (observed !== 0 && observed < (object.metadata.generation ?? 0)) return UNOBSERVED;
    if (stalled) return degraded(because('stalled', stalled.reason));
    return ready?.status === 'True' ? HEALTHY : progressing(because('not ready', ready?.reason));
  },
};

function readerOf(kindId: string): Reader {
  const { group } = splitKindId(kindId);
  const builtIn = !group.includes('.') || DOTTED_GROUPS.has(group);
  return READERS.get(kindId) ?? (builtIn ? byExistence : byConditions);
}

/** @param longRunning judges a Pod by readiness, whatever its restartPolicy. */
export function healthOf(kindId: string, object: KubeObject, longRunning: boolean): Health {
  if (object.metadata.deletionTimestamp) return progressing('being deleted');
  return readerOf(kindId).read(object, longRunning);
}

/** The fields outside metadata that `healthOf` reads. */
export function healthPaths(kindId: string): readonly FieldPath[] {
  return readerOf(kindId).fields.map(fieldPathOf);
}
