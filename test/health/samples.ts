/** Objects of built-in kinds in every state that matters to health. No kubelet runs, so tests write the status. */

export interface Sample {
  apiVersion: string;
  kind: string;
  metadata: { name: string; [field: string]: any };
  spec?: any;
  status?: any;
}

const containers = [
  { name: 'main', image: 'none' },
  { name: 'side', image: 'none' },
];
const container = (name: string, fields: object) => ({
  name,
  image: 'none',
  imageID: '',
  ready: false,
  restartCount: 0,
  ...fields,
});
const waiting = (reason: string, message?: string) => ({ state: { waiting: { reason, message } } });
const ended = (exitCode: number, fields = {}) => ({ state: { terminated: { exitCode, ...fields } } });
const running = { state: { running: {} } };
const states = (main: object, side: object = running) => ({
  containerStatuses: [container('main', main), container('side', side)],
});
const ready = (status: string) => ({
  conditions: [
    { type: 'PodScheduled', status: 'True' },
    { type: 'Ready', status },
  ],
});
const restarted = { ...running, lastState: { terminated: { exitCode: 1 } } };

const POD_STATES: Record<string, object> = {
  bare: {},
  ready: { ...ready('True'), ...states(running) },
  unready: { ...ready('False'), ...states(running) },
  evicted: { reason: 'Evicted', message: 'The node was low on "memory"', ...states(ended(137)) },
  creating: states(waiting('ContainerCreating')),
  'err-prefix': states(waiting('ErrImagePull', 'no such image')),
  'error-suffix': states(running, waiting('CreateContainerConfigError')),
  'error-inside': states(waiting('AnErrorOrBackOffOfSorts', 'not a fault')),
  'two-faults': {
    ...ready('True'),
    ...states(waiting('CrashLoopBackOff', 'first'), waiting('RunContainerError', 'second')),
  },
  restarted: { ...ready('False'), ...states(running, restarted) },
  recovered: { ...ready('True'), ...states(restarted) },
  'exit-code': states(ended(0), ended(3)),
  'out-of-memory': states(ended(137, { reason: 'OOMKilled' })),
  'last-words': states(ended(1, { message: 'disk full' })),
  'init-failed': { initContainerStatuses: [container('init', ended(2))], ...states(ended(1)) },
  'init-backoff': { initContainerStatuses: [container('init', waiting('CrashLoopBackOff'))] },
};

export function pod(name: string, restartPolicy: string, status: object, metadata = {}): Sample {
  const spec = { restartPolicy, containers, initContainers: [{ name: 'init', image: 'none' }] };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, ...metadata }, spec, status };
}

export const READY_POD = { phase: 'Running', ...POD_STATES.ready };

/** A Pod for each phase and container state, named `<prefix>-<phase>-<state>`. */
export function pods(
  prefix: string,
  restartPolicy: string,
  metadata = {},
  phases = ['Pending', 'Running', 'Succeeded', 'Failed', 'Unknown'],
) {
  return phases.flatMap((phase) =>
    Object.entries(POD_STATES).map(([state, status]) =>
      pod(`${prefix}-${phase.toLowerCase()}-${state}`, restartPolicy, { phase, ...status }, metadata),
    ),
  );
}

function samples(apiVersion: string, kind: string, spec: object, cases: Record<string, [object, object?]>): Sample[] {
  return Object.entries(cases).map(([name, [status, more]]) => ({
    apiVersion,
    kind,
    metadata: { name },
    spec: { ...spec, ...more },
    status,
  }));
}

export const WORKLOAD = {
  selector: { matchLabels: { app: 'sample' } },
  template: { metadata: { labels: { app: 'sample' } }, spec: { containers } },
};
const conditions = (...list: [string, string, string?][]) => ({
  conditions: list.map(([type, status, reason = 'Sample']) => ({
    type,
    status,
    reason,
    message: 'sample',
    lastTransitionTime: '2020-01-01T00:00:00Z',
  })),
});
const up = { observedGeneration: 1, replicas: 2, readyReplicas: 2, availableReplicas: 2 };
const rolled = { ...up, updatedReplicas: 2 };
const halfReady = { readyReplicas: 1, availableReplicas: 1 };
const revising = { ...up, updatedReplicas: 1, currentRevision: 'a', updateRevision: 'b' };
const scheduled = { observedGeneration: 1, desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2 };
const onDelete = { updateStrategy: { type: 'OnDelete' } };
const addressed = { loadBalancer: { ingress: [{ hostname: 'sample.example.com' }] } };
const startTime = '2020-01-01T00:00:00Z';

export const OTHER_KINDS: Sample[] = [
  ...samples(
    'apps/v1',
    'Deployment',
    { ...WORKLOAD, replicas: 2 },
    {
      unseen: [{}],
      done: [rolled],
      none: [{ observedGeneration: 1 }, { replicas: 0 }],
      paused: [rolled, { paused: true }],
      updating: [{ ...up, updatedReplicas: 1 }],
      'old-pods': [{ ...rolled, replicas: 3 }],
      unavailable: [{ ...rolled, ...halfReady }],
      late: [{ ...up, ...conditions(['Progressing', 'False', 'ProgressDeadlineExceeded']) }],
    },
  ),
  ...samples(
    'apps/v1',
    'StatefulSet',
    { ...WORKLOAD, replicas: 2 },
    {
      unseen: [{}],
      done: [rolled],
      unready: [{ ...rolled, ...halfReady }],
      updating: [revising],
      partitioned: [revising, { updateStrategy: { type: 'RollingUpdate', rollingUpdate: { partition: 1 } } }],
      'by-revision': [revising, { updateStrategy: { type: 'RollingUpdate' } }],
      'on-delete': [revising, onDelete],
    },
  ),
  ...samples('apps/v1', 'DaemonSet', WORKLOAD, {
    unseen: [{}],
    done: [scheduled],
    updating: [{ ...scheduled, updatedNumberScheduled: 1 }],
    unavailable: [{ ...scheduled, numberAvailable: 1 }],
    'on-delete': [{ ...scheduled, numberAvailable: 1 }, onDelete],
  }),
  ...samples(
    'apps/v1',
    'ReplicaSet',
    { ...WORKLOAD, replicas: 2 },
    {
      unseen: [{}],
      done: [up],
      unavailable: [{ ...up, ...halfReady }],
      failing: [{ ...up, ...conditions(['ReplicaFailure', 'True']) }],
    },
  ),
  ...samples(
    'batch/v1',
    'Job',
    { template: { spec: { containers, restartPolicy: 'Never' } } },
    {
      running: [{}],
      complete: [
        { startTime, completionTime: startTime, ...conditions(['SuccessCriteriaMet', 'True'], ['Complete', 'True']) },
      ],
      failed: [{ startTime, ...conditions(['FailureTarget', 'True'], ['Failed', 'True']) }],
      suspended: [conditions(['Suspended', 'True']), { suspend: true }],
    },
  ),
  ...samples(
    'v1',
    'PersistentVolumeClaim',
    { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
    {
      pending: [{ phase: 'Pending' }],
      bound: [{ phase: 'Bound' }],
      lost: [{ phase: 'Lost' }],
    },
  ),
  ...samples(
    'v1',
    'Service',
    { ports: [{ port: 80 }] },
    {
      inside: [{}],
      unaddressed: [{}, { type: 'LoadBalancer' }],
      addressed: [addressed, { type: 'LoadBalancer' }],
    },
  ),
  ...samples(
    'networking.k8s.io/v1',
    'Ingress',
    { defaultBackend: { service: { name: 'inside', port: { number: 80 } } } },
    {
      unaddressed: [{}],
      addressed: [addressed],
    },
  ),
  ...samples(
    'autoscaling/v2',
    'HorizontalPodAutoscaler',
    { maxReplicas: 2, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'done' } },
    {
      unseen: [{}],
      able: [conditions(['AbleToScale', 'True'])],
      'no-target': [conditions(['AbleToScale', 'False', 'FailedGetScale'])],
      'no-metric': [conditions(['ScalingActive', 'False', 'FailedGetResourceMetric'], ['AbleToScale', 'True'])],
    },
  ),
];
