/** The health of the kinds that run Pods. Where Argo CD says Suspended a sync wave waits, so here it is Progressing. */
import type { KubeObject } from '../../model/object.ts';
import {
  all,
  because,
  conditionOf,
  CONDITIONS,
  count,
  degraded,
  HEALTHY,
  progressing,
  type Reader,
  text,
  UNOBSERVED,
} from './reader.ts';

const ROLLING_OUT = progressing('waiting for its Pods to be updated and ready');

function isUnobserved(object: KubeObject): boolean {
  return count(object, 'status.observedGeneration') < (object.metadata.generation ?? 1);
}

export const deployment: Reader = {
  fields: [
    'spec.paused',
    'spec.replicas',
    'status.observedGeneration',
    'status.replicas',
    'status.updatedReplicas',
    'status.availableReplicas',
    ...CONDITIONS,
  ],
  read(object) {
    if (all(object, 'spec.paused').includes(true)) return progressing('paused');
    if (isUnobserved(object)) return UNOBSERVED;
    if (conditionOf(object, 'Progressing')?.reason === 'ProgressDeadlineExceeded') {
      return degraded('missed its progress deadline');
    }
    const updated = count(object, 'status.updatedReplicas');
    const expected = Math.max(count(object, 'spec.replicas'), count(object, 'status.replicas'));
    return updated >= expected && count(object, 'status.availableReplicas') >= updated ? HEALTHY : ROLLING_OUT;
  },
};

function isUpdated(set: KubeObject): boolean {
  if (text(set, 'spec.updateStrategy.type') === 'OnDelete') return true;
  const [partition] = all(set, 'spec.updateStrategy.rollingUpdate.partition');
  return typeof partition === 'number'
    ? count(set, 'status.updatedReplicas') >= count(set, 'spec.replicas') - partition
    : text(set, 'status.updateRevision') === text(set, 'status.currentRevision');
}

export const statefulSet: Reader = {
  fields: [
    'spec.replicas',
    'spec.updateStrategy.type',
    'spec.updateStrategy.rollingUpdate.partition',
    'status.observedGeneration',
    'status.readyReplicas',
    'status.updatedReplicas',
    'status.currentRevision',
    'status.updateRevision',
  ],
  read(object) {
    if (isUnobserved(object)) return UNOBSERVED;
    const ready = count(object, 'status.readyReplicas') >= count(object, 'spec.replicas');
    return ready && isUpdated(object) ? HEALTHY : ROLLING_OUT;
  },
};

export const daemonSet: Reader = {
  fields: [
    'spec.updateStrategy.type',
    'status.observedGeneration',
    'status.desiredNumberScheduled',
    'status.updatedNumberScheduled',
    'status.numberAvailable',
  ],
  read(object) {
    if (isUnobserved(object)) return UNOBSERVED;
    if (text(object, 'spec.updateStrategy.type') === 'OnDelete') return HEALTHY;
    const done = Math.min(count(object, 'status.updatedNumberScheduled'), count(object, 'status.numberAvailable'));
    return done >= count(object, 'status.desiredNumberScheduled') ? HEALTHY : ROLLING_OUT;
  },
};

export const replicaSet: Reader = {
  fields: ['spec.replicas', 'status.observedGeneration', 'status.availableReplicas', ...CONDITIONS],
  read(object) {
    if (isUnobserved(object)) return UNOBSERVED;
    const failure = conditionOf(object, 'ReplicaFailure', 'True');
    if (failure) return degraded(because('cannot manage its Pods', failure.reason));
    return count(object, 'status.availableReplicas') >= count(object, 'spec.replicas') ? HEALTHY : ROLLING_OUT;
  },
};

/** Argo CD calls a Job Healthy as soon as it is resumed. That would release a wave early, so this waits for the end. */
export const job: Reader = {
  fields: CONDITIONS,
  read(object) {
    const failure = conditionOf(object, 'Failed', 'True');
    if (failure) return degraded(because('failed', failure.reason));
    if (conditionOf(object, 'Complete', 'True')) return HEALTHY;
    return progressing(conditionOf(object, 'Suspended', 'True') ? 'suspended' : 'not finished');
  },
};
