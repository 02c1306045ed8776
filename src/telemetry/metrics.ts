/** Every metric. No label holds an object's name, so their number depends only on policies and kinds. */
import { collectDefaultMetrics, Counter, exponentialBuckets, Gauge, Histogram, Registry } from 'prom-client';
import { VERSION } from '../model/version.ts';

export class Metrics {
  readonly registry = new Registry();

  readonly children = this.gauge('kinship_children', 'Children, by policy and reason.', ['policy', 'reason']);
  readonly unprotected = this.gauge(
    'kinship_exposed_unprotected_children',
    'Matched children that Argo CD could still prune or delete.',
    ['policy', 'mode'],
  );
  readonly unseen = this.gauge(
    'kinship_children_unseen',
    'Whether the policy cannot see some of its children, so that its other gauges are too low.',
    ['policy', 'mode'],
  );
  readonly leftovers = this.gauge('kinship_leftover_children', 'Children whose parent does not exist.', ['policy']);
  readonly policyReady = this.gauge('kinship_policy_ready', 'Whether the policy is Ready.', ['policy']);
  readonly leader = this.gauge('kinship_leader', 'Whether this process may write.', ['lease']);
  readonly watchSynced = this.gauge(
    'kinship_watch_in_step',
    'Whether the cache of a kind follows the cluster. Argo CD is watched as argocd:applications, argocd:settings and argocd:version.',
    ['kind'],
  );
  readonly writes = this.counter(
    'kinship_writes_total',
    'Patches of children and parents: success, undone, conflict, forbidden or error.',
    ['policy', 'result'],
  );
  readonly unsafeWritesRefused = this.counter(
    'kinship_unsafe_writes_refused_total',
    'Patches that were not sent because they would have made an object less safe.',
    ['policy'],
  );
  readonly linksWithdrawn = this.counter(
    'kinship_links_withdrawn_total',
    "Links ended by edits that each took most of a rule's links.",
    ['policy'],
  );
  readonly objectErrors = this.counter(
    'kinship_object_errors_total',
    'Objects that could not be read or decided in full. Each keeps the metadata that it has.',
    ['kind'],
  );
  readonly watchRestarts = this.counter(
    'kinship_watch_restarts_total',
    'Watches that ended: timeout, which is the regular renewal, expired or error.',
    ['kind', 'cause'],
  );
  readonly timeToLink = this.histogram(
    'kinship_time_to_link_seconds',
    'From seeing that a link is due to having written it.',
    ['policy'],
  );

  readonly guardedRoots = this.gauge('kinship_guard_roots', 'Objects whose deletion must be confirmed.', []);
  readonly guardCurrent = this.gauge(
    'kinship_guard_records_current',
    "Whether this process keeps the guard's records, and they follow the whole cluster.",
    ['lease'],
  );
  readonly guardWrites = this.counter('kinship_guard_writes_total', "Writes of the guard's records.", ['result']);
  readonly guardPasses = this.histogram('kinship_guard_pass_seconds', 'How long it takes to judge every root.', []);

  // client-go's names, so that existing dashboards work.
  readonly requests = this.counter('rest_client_requests_total', 'Requests to the API server.', [
    'code',
    'method',
    'host',
  ]);
  readonly queueDepth = this.gauge('workqueue_depth', 'Keys that wait for a worker.', ['name']);
  readonly queueAdds = this.counter('workqueue_adds_total', 'Keys added.', ['name']);
  readonly queueRetries = this.counter('workqueue_retries_total', 'Keys put back after a failure.', ['name']);
  readonly queueWait = this.histogram('workqueue_queue_duration_seconds', 'How long a key waits for a worker.', [
    'name',
  ]);
  readonly queueWork = this.histogram('workqueue_work_duration_seconds', 'How long the work on a key takes.', ['name']);
  readonly queueUnfinished = this.gauge('workqueue_unfinished_work_seconds', 'The age of all work under way, summed.', [
    'name',
  ]);
  readonly queueLongest = this.gauge(
    'workqueue_longest_running_processor_seconds',
    'The age of the oldest work under way.',
    ['name'],
  );

  constructor() {
    this.gauge('kinship_build_info', 'Always 1.', ['version']).set({ version: VERSION }, 1);
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
  }

  private gauge<L extends string>(name: string, help: string, labelNames: L[]): Gauge<L> {
    return new Gauge({ name, help, labelNames, registers: [this.registry] });
  }

  private counter<L extends string>(name: string, help: string, labelNames: L[]): Counter<L> {
    return new Counter({ name, help, labelNames, registers: [this.registry] });
  }

  private histogram<L extends string>(name: string, help: string, labelNames: L[]): Histogram<L> {
    const buckets = exponentialBuckets(0.001, 4, 10);
    return new Histogram({ name, help, labelNames, buckets, registers: [this.registry] });
  }
}
