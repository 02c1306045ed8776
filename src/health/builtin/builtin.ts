/** The default health of a child: built-in kinds are judged as Argo CD does, and other kinds by their conditions. */
import { BUILTIN_KINDS } from '../../model/builtin-kinds.ts';
import { splitKindId } from '../../model/kind.ts';
import { own, type FieldPath, type KubeObject } from '../../model/object.ts';
import {
  all,
  because,
  conditionOf,
  CONDITIONS,
  conditionsOf,
  count,
  degraded,
  fieldPathOf,
  HEALTHY,
  progressing,
  text,
  UNOBSERVED,
  type Health,
  type HealthReader,
} from './reader.ts';

export type { Health } from './reader.ts';

/** A failing container cycles through several states. They share one message, so that the parent is written once. */
function failureOf(container: unknown): string | undefined {
  const reason = text(container, 'state.waiting.reason');
  if (!/^Err|(Error|BackOff)$/.test(reason)) return undefined;
  if (reason === 'CrashLoopBackOff') return crashed(container);
  const subject = `container ${text(container, 'name')}`;
  if (reason === 'ErrImagePull' || reason === 'ImagePullBackOff') return `${subject} cannot pull its image`;
  return because(`${subject} cannot start`, reason);
}

function crashed(container: unknown): string {
  return `container ${text(container, 'name')} has crashed`;
}

function readiness(pod: KubeObject, containers: unknown[]): Health {
  if (conditionOf(pod, 'Ready', 'True')) return HEALTHY;
  const restarted = containers.find((container) => all(container, 'lastState.terminated').length > 0);
  return restarted ? degraded(crashed(restarted)) : progressing('not ready');
}

const ROLLING_OUT = progressing('waiting for its Pods to be updated and ready');

function isUnobserved(object: KubeObject): boolean {
  return count(object, 'status.observedGeneration') < (object.metadata.generation ?? 1);
}

function isUpdated(set: KubeObject): boolean {
  if (text(set, 'spec.updateStrategy.type') === 'OnDelete') return true;
  const [partition] = all(set, 'spec.updateStrategy.rollingUpdate.partition');
  return typeof partition === 'number'
    ? count(set, 'status.updatedReplicas') >= count(set, 'spec.replicas') - partition
    : text(set, 'status.updateRevision') === text(set, 'status.currentRevision');
}

const ADDRESSES = 'status.loadBalancer.ingress';

function addressed(object: KubeObject): Health {
  return all(object, ADDRESSES).length > 0 ? HEALTHY : progressing('waiting for an address');
}

const SCALING_FAILURE = /^(Failed(Get|Update)Scale|FailedGet\w+Metric|FailedComputeMetricsReplicas|InvalidSelector)$/;

/** Where Argo CD says Suspended, these say Progressing, because a sync wave waits for both. */
const READERS: Readonly<Record<string, HealthReader>> = {
  /** The generated Lua health check for Pods must give the same statuses. */
  Pod: {
    fields: [
      'spec.restartPolicy',
      'status.phase',
      'status.reason',
      'status.conditions.type',
      'status.conditions.status',
      'status.containerStatuses.name',
      'status.containerStatuses.state.waiting.reason',
      'status.containerStatuses.lastState.terminated.exitCode',
    ],
    read(object, longRunning) {
      const serves = longRunning || text(object, 'spec.restartPolicy') === 'Always';
      const containers = all(object, 'status.containerStatuses');
      const failure = serves ? containers.map(failureOf).find(Boolean) : undefined;
      if (failure) return degraded(failure);
      switch (text(object, 'status.phase')) {
        case 'Succeeded':
          return HEALTHY;
        case 'Failed':
          return degraded(because('failed', text(object, 'status.reason')));
        case 'Running':
          if (serves) return readiness(object, containers);
      }
      return progressing(serves ? 'not ready' : 'not finished');
    },
  },
  'Deployment.apps': {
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
  },
  'StatefulSet.apps': {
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
  },
  'DaemonSet.apps': {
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
  },
  'ReplicaSet.apps': {
    fields: ['spec.replicas', 'status.observedGeneration', 'status.availableReplicas', ...CONDITIONS],
    read(object) {
      if (isUnobserved(object)) return UNOBSERVED;
      const failure = conditionOf(object, 'ReplicaFailure', 'True');
      if (failure) return degraded(because('cannot manage its Pods', failure.reason));
      return count(object, 'status.availableReplicas') >= count(object, 'spec.replicas') ? HEALTHY : ROLLING_OUT;
    },
  },
  /** Argo CD calls a Job Healthy as soon as it is resumed. That would release a sync wave too early. */
  'Job.batch': {
    fields: CONDITIONS,
    read(object) {
      const failure = conditionOf(object, 'Failed', 'True');
      if (failure) return degraded(because('failed', failure.reason));
      if (conditionOf(object, 'Complete', 'True')) return HEALTHY;
      return progressing(conditionOf(object, 'Suspended', 'True') ? 'suspended' : 'not finished');
    },
  },
  'Ingress.networking.k8s.io': { fields: [ADDRESSES], read: addressed },
  Service: {
    fields: ['spec.type', ADDRESSES],
    read: (object) => (text(object, 'spec.type') === 'LoadBalancer' ? addressed(object) : HEALTHY),
  },
  PersistentVolumeClaim: {
    fields: ['status.phase'],
    read(object) {
      const phase = text(object, 'status.phase');
      if (phase === 'Lost') return degraded('lost its volume');
      return phase === 'Bound' ? HEALTHY : progressing('not bound');
    },
  },
  'APIService.apiregistration.k8s.io': {
    fields: CONDITIONS,
    read(object) {
      const available = conditionOf(object, 'Available');
      return available?.status === 'True' ? HEALTHY : progressing(because('not available', available?.reason));
    },
  },
  'HorizontalPodAutoscaler.autoscaling': {
    fields: CONDITIONS,
    read(object) {
      const failure = conditionsOf(object).find(({ reason }) => SCALING_FAILURE.test(reason));
      if (failure) return degraded(because('cannot scale', failure.reason));
      const active = conditionOf(object, 'AbleToScale', 'True') ?? conditionOf(object, 'ScalingLimited', 'True');
      return active ? HEALTHY : progressing('not scaling yet');
    },
  },
  'PodDisruptionBudget.policy': {
    fields: CONDITIONS,
    read(object) {
      const conditions = conditionsOf(object);
      const failure = conditions.find(({ status, reason }) => status === 'False' && reason !== 'InsufficientPods');
      if (failure) return degraded(because('not working', failure.reason));
      return conditions.length > 0 ? HEALTHY : progressing('no status yet');
    },
  },
  'CustomResourceDefinition.apiextensions.k8s.io': {
    fields: CONDITIONS,
    read(object) {
      const failure =
        conditionOf(object, 'NamesAccepted', 'False') ?? conditionOf(object, 'NonStructuralSchema', 'True');
      if (failure) return degraded(because('not accepted', failure.reason));
      return conditionOf(object, 'Established', 'True') ? HEALTHY : progressing('not established');
    },
  },
};

/** A ConfigMap or a Role never reports Ready, so it is Healthy as soon as it exists. */
const byExistence: HealthReader = { fields: [], read: () => HEALTHY };

const byConditions: HealthReader = {
  fields: ['status.observedGeneration', 'status.conditions.observedGeneration', ...CONDITIONS],
  read(object) {
    const stalled = conditionOf(object, 'Stalled', 'True');
    const ready = conditionOf(object, 'Ready');
    // Zero means that the operator does not report which generation it observed.
    const observed = (stalled ?? ready)?.observedGeneration || count(object, 'status.observedGeneration');
    if (observed !== 0 && observed < (object.metadata.generation ?? 0)) return UNOBSERVED;
    if (stalled) return degraded(because('stalled', stalled.reason));
    return ready?.status === 'True' ? HEALTHY : progressing(because('not ready', ready?.reason));
  },
};

const BUILTIN_GROUPS = new Set(BUILTIN_KINDS.kinds.map(({ group }) => group));

/** A custom kind's group always has a dot, but so do some built-in groups, and both may end in `k8s.io`. */
function readerOf(kindId: string): HealthReader {
  const { group } = splitKindId(kindId);
  const builtIn = !group.includes('.') || BUILTIN_GROUPS.has(group);
  return own(READERS, kindId) ?? (builtIn ? byExistence : byConditions);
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
