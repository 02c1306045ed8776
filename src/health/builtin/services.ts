/** The health of the built-in kinds that run no Pods. */
import type { KubeObject } from '../../model/object.ts';
import {
  all,
  because,
  conditionOf,
  CONDITIONS,
  conditionsOf,
  degraded,
  type Health,
  HEALTHY,
  progressing,
  type Reader,
  text,
} from './reader.ts';

const ADDRESSES = 'status.loadBalancer.ingress';

function addressed(object: KubeObject): Health {
  return all(object, ADDRESSES).length > 0 ? HEALTHY : progressing('waiting for an address');
}

export const ingress: Reader = { fields: [ADDRESSES], read: addressed };

export const service: Reader = {
  fields: ['spec.type', ADDRESSES],
  read: (object) => (text(object, 'spec.type') === 'LoadBalancer' ? addressed(object) : HEALTHY),
};

export const volumeClaim: Reader = {
  fields: ['status.phase'],
  read(object) {
    const phase = text(object, 'status.phase');
    if (phase === 'Lost') return degraded('lost its volume');
    return phase === 'Bound' ? HEALTHY : progressing('not bound');
  },
};

export const apiService: Reader = {
  fields: CONDITIONS,
  read(object) {
    const available = conditionOf(object, 'Available');
    return available?.status === 'True' ? HEALTHY : progressing(because('not available', available?.reason));
  },
};

const SCALING_FAULT = /^(Failed(Get|Update)Scale|FailedGet\w+Metric|FailedComputeMetricsReplicas|InvalidSelector)$/;

export const autoscaler: Reader = {
  fields: CONDITIONS,
  read(object) {
    const fault = conditionsOf(object).find(({ reason }) => SCALING_FAULT.test(reason));
    if (fault) return degraded(because('cannot scale', fault.reason));
    const active = conditionOf(object, 'AbleToScale', 'True') ?? conditionOf(object, 'ScalingLimited', 'True');
    return active ? HEALTHY : progressing('not scaling yet');
  },
};

export const disruptionBudget: Reader = {
  fields: CONDITIONS,
  read(object) {
    const conditions = conditionsOf(object);
    const fault = conditions.find(({ status, reason }) => status === 'False' && reason !== 'InsufficientPods');
    if (fault) return degraded(because('not working', fault.reason));
    return conditions.length > 0 ? HEALTHY : progressing('no status yet');
  },
};

export const definition: Reader = {
  fields: CONDITIONS,
  read(object) {
    const fault = conditionOf(object, 'NamesAccepted', 'False') ?? conditionOf(object, 'NonStructuralSchema', 'True');
    if (fault) return degraded(because('not accepted', fault.reason));
    return conditionOf(object, 'Established', 'True') ? HEALTHY : progressing('not established');
  },
};
