import { describe, expect, test } from '@jest/globals';
import { healthOf, healthPaths } from '../../src/health/builtin/builtin.ts';
import { kindIdOf } from '../../src/model/kind.ts';
import { OTHER_KINDS, pod, pods, READY_POD } from './samples.ts';

const object = (status?: object, metadata = {}) => ({ metadata: { name: 'x', generation: 2, ...metadata }, status });
const condition = (type: string, status: string, more = {}) => ({ type, status, ...more });
const READY = condition('Ready', 'True');

describe('a custom kind', () => {
  test.each([
    ['Healthy', 'Ready=True', { conditions: [READY] }],
    ['Healthy', 'a status about this generation', { observedGeneration: 2, conditions: [READY] }],
    ['Degraded', 'Stalled=True, even beside Ready=True', { conditions: [READY, condition('Stalled', 'True')] }],
    ['Progressing', 'Ready=False', { conditions: [condition('Ready', 'False'), condition('Stalled', 'False')] }],
    ['Progressing', 'no status', undefined],
    ['Progressing', 'conditions of another shape', { conditions: ['Ready', null, { type: 1 }] }],
    ['Progressing', 'a status about an older generation', { observedGeneration: 1, conditions: [READY] }],
    [
      'Progressing',
      'a stall of an older generation',
      { conditions: [condition('Stalled', 'True', { observedGeneration: 1 })] },
    ],
  ])('is %s with %s', (expected, _, status) => {
    expect(healthOf('Grant.example.com', object(status), false).status).toBe(expected);
  });

  test('has its reason in the message, unless the reason is free text', () => {
    const message = (reason: string) =>
      healthOf(
        'Grant.example.com',
        object({ conditions: [condition('Stalled', 'True', { reason, message: 'at 10:01' })] }),
        false,
      ).message;
    expect(message('QuotaExceeded')).toBe('stalled (QuotaExceeded)');
    expect(message('dial failed at 10:01')).toBe('stalled');
  });
});

test('a built-in kind without a status is Healthy, unlike a custom kind under k8s.io', () => {
  for (const kind of ['ConfigMap', 'Secret', 'CronJob.batch', 'Role.rbac.authorization.k8s.io']) {
    expect(healthOf(kind, object(), false).status).toBe('Healthy');
    expect(healthPaths(kind)).toEqual([]);
  }
  expect(healthOf('VolumeSnapshot.snapshot.storage.k8s.io', object(), false).status).toBe('Progressing');
});

test.each([
  ['APIService.apiregistration.k8s.io', condition('Available', 'True'), 'Healthy'],
  ['APIService.apiregistration.k8s.io', condition('Available', 'False'), 'Progressing'],
  ['CustomResourceDefinition.apiextensions.k8s.io', condition('Established', 'True'), 'Healthy'],
  ['CustomResourceDefinition.apiextensions.k8s.io', condition('NamesAccepted', 'False'), 'Degraded'],
  ['PodDisruptionBudget.policy', condition('DisruptionAllowed', 'False', { reason: 'InsufficientPods' }), 'Healthy'],
  ['PodDisruptionBudget.policy', condition('DisruptionAllowed', 'False', { reason: 'SyncFailed' }), 'Degraded'],
  ['Job.batch', condition('Suspended', 'False'), 'Progressing'],
])('%s with %j is %s', (kind, found, expected) => {
  expect(healthOf(kind, object({ conditions: [found] }), false).status).toBe(expected);
});

test('a child that is being deleted is Progressing', () => {
  expect(healthOf('ConfigMap', object({}, { deletionTimestamp: '2020-01-01T00:00:00Z' }), false).status).toBe(
    'Progressing',
  );
});

test('only longRunning makes a ready Pod that never restarts Healthy', () => {
  const ready = { ...pod('x', 'Never', READY_POD) };
  expect([healthOf('Pod', ready, false).status, healthOf('Pod', ready, true).status]).toEqual([
    'Progressing',
    'Healthy',
  ]);
});

test('a container in a crash loop, or one that retries a pull, keeps one message', () => {
  const message = (container: object) =>
    healthOf(
      'Pod',
      { ...pod('x', 'Always', { phase: 'Running', containerStatuses: [{ name: 'c', ...container }] }) },
      false,
    ).message;
  const waiting = (reason: string) => ({ state: { waiting: { reason } } });
  expect(message(waiting('CrashLoopBackOff'))).toBe('container c has crashed');
  expect(message({ state: { running: {} }, lastState: { terminated: { exitCode: 1 } } })).toBe(
    'container c has crashed',
  );
  expect(message(waiting('ErrImagePull'))).toBe(message(waiting('ImagePullBackOff')));
});

test('healthPaths names every field that affects health', () => {
  const kept = (value: any, paths: readonly (readonly string[])[]): any => {
    if (paths.some((path) => path.length === 0)) return value;
    if (Array.isArray(value)) return value.map((item) => kept(item, paths));
    const below = (key: string) => paths.filter(([head]) => head === key).map((path) => path.slice(1));
    const keys = Object.keys(value ?? {}).filter((key) => below(key).length > 0);
    return Object.fromEntries(keys.map((key) => [key, kept(value[key], below(key))]));
  };
  for (const sample of [...OTHER_KINDS, ...pods('a', 'Always'), ...pods('b', 'Never')]) {
    const kind = kindIdOf(sample);
    const cached = kept(sample, [['metadata'], ...healthPaths(kind)]);
    expect([sample.metadata.name, healthOf(kind, cached, false)]).toEqual([
      sample.metadata.name,
      healthOf(kind, { ...sample }, false),
    ]);
  }
});
