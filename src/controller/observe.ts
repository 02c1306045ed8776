/** Connects the controller's parts to the metrics and the log. */
import type { InformerOptions } from '../kube/informer.ts';
import { MENTIONS } from '../match/event.ts';
import { messageOf } from '../model/errors.ts';
import { EVENT, POLICY, type Kind } from '../model/kind.ts';
import { REASONS } from '../model/reason.ts';
import { countByReason, total } from '../evaluator/counts.ts';
import type { CacheReader } from '../cache/reader.ts';
import type { Store } from '../cache/store.ts';
import type { LeaderElector } from '../kube/leader-election.ts';
import type { Logger } from '../telemetry/logger.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import type { Policies } from '../cache/policies.ts';
import type { ArgoCdWatch } from './argocd-watch.ts';
import type { PolicyWatch } from './policy-watch.ts';
import type { Reporter } from './status/reporter.ts';
import { DECIDING, overallReadiness } from './status/status.ts';
import type { QueueOptions, WorkQueue } from '../kube/work-queue.ts';
import { hasKind } from '../match/membership.ts';

const QUEUE = { name: 'kinship' };

function labelOf({ id }: Kind): string {
  return id === MENTIONS.id ? EVENT.id : id;
}

export function informerOptions(
  watchTimeoutMs: number,
  metrics: Metrics,
  log: Logger,
): (kind: Kind) => InformerOptions {
  return (kind) => ({
    watchTimeoutMs,
    onRestart(cause, error) {
      metrics.watchRestarts.inc({ kind: labelOf(kind), cause });
      if (error) log.debug('restarting a watch', { kind: labelOf(kind), error: messageOf(error) });
    },
  });
}

export function queueObserver(metrics: Metrics, log: Logger): QueueOptions['observe'] {
  const [adds, retries] = [metrics.queueAdds.labels(QUEUE), metrics.queueRetries.labels(QUEUE)];
  const [wait, work] = [metrics.queueWait.labels(QUEUE), metrics.queueWork.labels(QUEUE)];
  adds.inc(0);
  retries.inc(0);
  return {
    added: () => adds.inc(),
    retried(key, error) {
      retries.inc();
      log.warn('a write failed, and will be retried', { object: key, error: messageOf(error) });
    },
    worked(waitedMs, workedMs) {
      wait.observe(waitedMs / 1000);
      work.observe(workedMs / 1000);
    },
  };
}

/** An invalid policy selects nothing, and the objects of a kind that cannot be listed are in no count. */
function hasUnseenChildren(name: string, cache: CacheReader): boolean {
  const { invalid, policy } = cache.policyState(name) ?? {};
  if (!policy) return invalid === true;
  const unlisted = cache.store.watchSources.flatMap(({ projection, unknown }) => (unknown ? projection.kind.id : []));
  return policy.rules.some(
    ({ children }) => cache.kindsOf(children).unknown ?? unlisted.some((id) => hasKind(children, id, cache)),
  );
}

export function setPolicyGauges(metrics: Metrics, policies: Policies, cache: CacheReader, reporter: Reporter): void {
  for (const gauge of [metrics.children, metrics.unprotected, metrics.unseen, metrics.leftovers, metrics.policyReady])
    gauge.reset();
  for (const live of policies.all.filter(({ mine }) => mine)) {
    const policy = live.object.metadata.name;
    const counters = reporter.countersOf(policy);
    const counts = countByReason(counters);
    for (const reason of REASONS) metrics.children.set({ policy, reason }, counts[reason] ?? 0);
    const unprotected = total(counters.filter((counter) => counter.unprotected));
    const mode = cache.policyState(policy)?.mode ?? 'Enforce';
    metrics.unprotected.set({ policy, mode }, unprotected);
    metrics.unseen.set({ policy, mode }, Number(hasUnseenChildren(policy, cache)));
    metrics.leftovers.set({ policy }, total(counters.filter((counter) => counter.leftover)));
    // Prometheus sees the first increase of a counter only if it has seen the 0 before it.
    metrics.unsafeWritesRefused.inc({ policy }, 0);
    metrics.linksWithdrawn.inc({ policy }, 0);
    const own = reporter.configured ? reporter.readiness(live) : DECIDING;
    const { reason } = overallReadiness(live.object, own, policies.shard.namespaces);
    metrics.policyReady.set({ policy }, Number(reason === 'Ready'));
  }
}

export function setProcessGauges(
  metrics: Metrics,
  store: Store,
  policyWatch: PolicyWatch,
  argocd: ArgoCdWatch,
  leader: LeaderElector,
  queue: WorkQueue,
): void {
  metrics.watchSynced.reset();
  for (const { projection } of store.watchSources)
    metrics.watchSynced.set({ kind: labelOf(projection.kind) }, Number(!store.whyUnknown(projection.kind.id)));
  metrics.watchSynced.set({ kind: POLICY.id }, Number(policyWatch.trusted));
  for (const [name, state] of argocd.states)
    metrics.watchSynced.set({ kind: `argocd:${name}` }, Number(state === 'synced'));
  metrics.leader.set({ lease: leader.lease?.name ?? '' }, Number(leader.leading));
  const running = queue.runningMs.map((ms) => ms / 1000);
  metrics.queueDepth.set(QUEUE, queue.depth);
  const unfinished = running.reduce((a, b) => a + b, 0);
  metrics.queueUnfinished.set(QUEUE, unfinished);
  metrics.queueLongest.set(QUEUE, Math.max(0, ...running));
}
