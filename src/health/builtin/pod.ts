/** A Pod's health. The Lua in generate/argocd-cm-pod.ts gives the same statuses. */
import type { KubeObject } from '../../model/object.ts';
import { all, because, conditionOf, degraded, type Health, HEALTHY, progressing, type Reader, text } from './reader.ts';

/** A container that fails goes round several states. Each round has one message. */
function troubleOf(container: unknown): string | undefined {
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

export const pod: Reader = {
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
    const trouble = serves ? containers.map(troubleOf).find(Boolean) : undefined;
    if (trouble) return degraded(trouble);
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
};
