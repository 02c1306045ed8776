/** The Grafana dashboard. Its JSON is mostly layout, so the panels are described here. */

interface Panel {
  readonly title: string;
  readonly description: string;
  /** PromQL, by legend. */
  readonly queries: Readonly<Record<string, string>>;
  readonly unit?: string;
  /** For a single figure: its colour once it is above zero. */
  readonly alarm?: string;
}

/** "All" clusters also matches series without the label, as in a Prometheus that serves one cluster. */
const CLUSTER = 'cluster=~"$cluster"';
const JOB = `${CLUSTER}, job=~"$job"`;
const POLICY = `${JOB}, policy=~"$policy"`;
const LEADER = `kinship_leader{${JOB}}`;
const BY_LEASE = 'by (cluster, namespace, lease)';

/** Every replica reports the same children, so only each shard's leader is counted. Addresses recur across clusters. */
function ofLeaders(series: string): string {
  return `${series} and on (cluster, job, instance) ${LEADER} == 1`;
}

function rate(series: string): string {
  return `rate(${series}[$__rate_interval])`;
}

function quantiles(histogram: string, selector: string): Record<string, string> {
  const buckets = `sum by (le) (${rate(`${histogram}_bucket{${selector}}`)})`;
  return { median: `histogram_quantile(0.5, ${buckets})`, '99th percentile': `histogram_quantile(0.99, ${buckets})` };
}

const FIGURES: readonly Panel[] = [
  {
    title: 'Linked',
    description: 'Children whose link is written.',
    queries: { linked: `sum(${ofLeaders(`kinship_children{${POLICY}, reason="Linked"}`)})` },
  },
  {
    title: 'Exposed and unprotected',
    description: 'Children that Argo CD could prune or delete, those of Audit policies included.',
    queries: { unprotected: `sum(${ofLeaders(`kinship_exposed_unprotected_children{${POLICY}}`)})` },
    alarm: 'red',
  },
  {
    title: 'Contested',
    description: 'Children whose operator keeps undoing the link.',
    queries: { contested: `sum(${ofLeaders(`kinship_children{${POLICY}, reason="Contested"}`)})` },
    alarm: 'orange',
  },
  {
    title: 'Policies not Ready',
    description: '`kubectl get linkagepolicies -o wide` says why.',
    queries: { policies: `sum(1 - min by (cluster, policy) (${ofLeaders(`kinship_policy_ready{${POLICY}}`)}))` },
    alarm: 'orange',
  },
  {
    title: 'Leases without a leader',
    description:
      'It counts a Lease that has stopped reporting, for six hours. While this is above zero, the figures to the left leave out a cluster or a shard.',
    queries: {
      leases: `sum(1 - (max ${BY_LEASE} (${LEADER}) or 0 * max ${BY_LEASE} (last_over_time(${LEADER}[6h]))))`,
    },
    alarm: 'red',
  },
  {
    title: 'Kinds out of step',
    description: 'Kinds that some replica cannot list or watch.',
    queries: { kinds: `sum(1 - min by (cluster, kind) (kinship_watch_in_step{${JOB}}))` },
    alarm: 'orange',
  },
];

const GRAPHS: readonly Panel[] = [
  {
    title: 'Children',
    description: 'By policy and reason. `kinship plan` lists them.',
    queries: { '{{policy}}: {{reason}}': `sum by (policy, reason) (${ofLeaders(`kinship_children{${POLICY}}`)}) > 0` },
  },
  {
    title: 'Exposed and unprotected children',
    description: 'Under Enforce, a new child counts only until its write.',
    queries: {
      '{{policy}} ({{mode}})': `sum by (policy, mode) (${ofLeaders(`kinship_exposed_unprotected_children{${POLICY}}`)})`,
    },
  },
  {
    title: 'Time to link',
    description: 'From seeing that a link is due to having written it.',
    queries: quantiles('kinship_time_to_link_seconds', POLICY),
    unit: 's',
  },
  {
    title: 'Writes',
    description: 'There are none while nothing changes.',
    queries: { '{{result}}': `sum by (result) (${rate(`kinship_writes_total{${POLICY}}`)})` },
    unit: 'ops',
  },
  {
    title: 'Queue depth',
    description: 'Objects that wait for a write.',
    queries: { '{{cluster}} {{instance}}': `workqueue_depth{${JOB}, name="kinship"}` },
  },
  {
    title: 'Wait in the queue',
    description: 'A long wait with few errors calls for a higher --concurrency.',
    queries: quantiles('workqueue_queue_duration_seconds', `${JOB}, name="kinship"`),
    unit: 's',
  },
  {
    title: 'API requests',
    description: 'By method and status code.',
    queries: { '{{method}} {{code}}': `sum by (method, code) (${rate(`rest_client_requests_total{${JOB}}`)})` },
    unit: 'reqps',
  },
  {
    title: 'Watch restarts',
    description: '`timeout` is the regular renewal, `expired` needs a new list, and `error` is any other end.',
    queries: { '{{cause}}': `sum by (cause) (${rate(`kinship_watch_restarts_total{${JOB}}`)})` },
    unit: 'ops',
  },
  {
    title: 'Memory',
    description: 'Resident set. A standby holds the same cache as its leader.',
    queries: { '{{cluster}} {{instance}}': `process_resident_memory_bytes{${JOB}}` },
    unit: 'bytes',
  },
  {
    title: 'CPU',
    description: 'In cores.',
    queries: { '{{cluster}} {{instance}}': rate(`process_cpu_seconds_total{${JOB}}`) },
  },
];

const datasource = { type: 'prometheus', uid: '${datasource}' };

function panel({ title, description, queries, unit = 'short', alarm }: Panel, index: number): object {
  const figure = index < FIGURES.length;
  const graph = index - FIGURES.length;
  const steps = [{ color: 'green', value: null }, ...(alarm ? [{ color: alarm, value: 1 }] : [])];
  return {
    id: index + 1,
    type: figure ? 'stat' : 'timeseries',
    title,
    description,
    datasource,
    gridPos: figure
      ? { x: index * 4, y: 0, w: 4, h: 4 }
      : { x: (graph % 2) * 12, y: 4 + Math.floor(graph / 2) * 8, w: 12, h: 8 },
    fieldConfig: {
      defaults: { unit, min: 0, ...(figure && { decimals: 0, thresholds: { mode: 'absolute', steps } }) },
      overrides: [],
    },
    targets: Object.entries(queries).map(([legendFormat, expr], i) => ({
      refId: String.fromCharCode(65 + i),
      expr,
      legendFormat,
      instant: figure,
      range: !figure,
    })),
  };
}

/** @param allValue If it is omitted, "All" means only the values found, which keeps other programs' jobs out. */
function variable(name: string, label: string, series: string, allValue?: string): object {
  const query = `label_values(${series}, ${name})`;
  const current = { text: 'All', value: '$__all' };
  return {
    name,
    label,
    type: 'query',
    datasource,
    query,
    refresh: 2,
    multi: true,
    includeAll: true,
    allValue,
    current,
  };
}

export function dashboard(): object {
  return {
    uid: 'kinship',
    title: 'Kinship',
    tags: ['kinship', 'argocd'],
    schemaVersion: 39,
    time: { from: 'now-6h', to: 'now' },
    refresh: '1m',
    graphTooltip: 1,
    templating: {
      list: [
        { name: 'datasource', label: 'Data source', type: 'datasource', query: 'prometheus' },
        variable('cluster', 'Cluster', 'kinship_build_info', '.*'),
        variable('job', 'Job', `kinship_build_info{${CLUSTER}}`),
        variable('policy', 'Policy', `kinship_policy_ready{${JOB}}`, '.*'),
      ],
    },
    panels: [...FIGURES, ...GRAPHS].map(panel),
  };
}
