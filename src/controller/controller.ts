/** Builds the controller's parts and connects them. `start` shows the whole flow, from a watch event to a patch. */
import { merge, Subscription } from 'rxjs';
import { isSafe } from '../argocd/exposure.ts';
import { CacheReader } from '../cache/reader.ts';
import { Store, type CacheChange, type StoreOptions } from '../cache/store.ts';
import { needsWrite, type Evaluation } from '../evaluator/evaluation.ts';
import { Evaluator } from '../evaluator/evaluator.ts';
import { waitAtMost } from '../kube/backoff.ts';
import { watchCatalog } from '../kube/catalog-watch.ts';
import type { Client } from '../kube/client.ts';
import { LeaderElector, type LeaseName } from '../kube/leader-election.ts';
import { MetadataPatcher } from '../kube/metadata-patch.ts';
import { Priority, WorkQueue } from '../kube/work-queue.ts';
import { tryDecide } from '../link/decide.ts';
import { objectKeyOf, type CachedObject, type ObjectKey } from '../model/cached-object.ts';
import { CRD, POLICY } from '../model/kind.ts';
import type { Unknown } from '../model/reason.ts';
import type { HelmRelease } from '../read/chart-release.ts';
import type { Probes } from '../telemetry/endpoints.ts';
import type { Logger } from '../telemetry/logger.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import { Anchor } from './anchor.ts';
import { ArgoCdWatch, type ArgoCdWatchOptions } from './argocd-watch.ts';
import { Contention } from './contention.ts';
import { DriftDetector } from './drift.ts';
import { Expectations } from './expectations.ts';
import type { Guard } from './guard.ts';
import { Informers } from './informers.ts';
import { ObjectErrors } from './object-errors.ts';
import { informerOptions, queueObserver, setPolicyGauges, setProcessGauges } from './observe.ts';
import { PatchRights } from './patch-rights.ts';
import { Planner } from './planner.ts';
import { Policies, type Shard } from '../cache/policies.ts';
import { PolicyWatch } from './policy-watch.ts';
import { Preflight } from './preflight.ts';
import { Reconciler } from './reconciler.ts';
import { ControllerState } from './state.ts';
import { Backlog } from './status/backlog.ts';
import { Edits } from './status/edits.ts';
import { EventRecorder } from './status/events.ts';
import { NewOperators } from './status/new-operators.ts';
import { Reporter } from './status/reporter.ts';
import { StatusUpdater } from './status/updater.ts';
import { Writer } from './writer.ts';

export interface ControllerOptions extends Pick<StoreOptions, 'namespaces'>, ArgoCdWatchOptions, Shard {
  readonly concurrency: number;
  readonly watchTimeoutMs: number;
  readonly lease?: LeaseName;
  /** Set to keep the deletion guard's records. Its code takes memory, so the caller loads it only then. */
  readonly Guard?: typeof Guard;
  readonly helmRelease?: HelmRelease;
}

export interface Controller extends Probes {
  start(): void;
  /** Lets the writes under way finish, and then releases the Lease. */
  stop(): Promise<void>;
}

/** The evaluator lets the event loop serve the network this often. */
const SLICE_MS = 4;
const GRACE_MS = 3000;

export function createController(
  client: Client,
  options: ControllerOptions,
  log: Logger,
  metrics: Metrics,
): Controller {
  const watchOptions = informerOptions(options.watchTimeoutMs, metrics, log);
  const argocd = new ArgoCdWatch(client, options, watchOptions, log);
  const store = new Store({ ...options, instanceLabels: argocd.instanceLabels });
  const cache = new CacheReader(store);
  cache.manifests = argocd.manifests;
  const state = (cache.state = new ControllerState(options.steadyPeriodMs));
  const evaluator = new Evaluator(cache, (entry) => state.whyRefused(entry) ?? whyHeldBack(entry));
  const informers = new Informers(client, store, watchOptions, log);
  const policies = new Policies(options);
  const policyWatch = new PolicyWatch(client, policies, log);
  const anchor = new Anchor(client, cache, log);
  const leader = new LeaderElector(client, options.lease, log);
  const patchRights = new PatchRights(client, store);
  const planner = new Planner(cache, evaluator, policies, state);
  const expectations = new Expectations(store);
  const drifts = new DriftDetector(store);
  const errors = new ObjectErrors(metrics, log);
  const edits = new Edits(options);
  const events = new EventRecorder(client, leader, metrics, log);
  const newOperators = new NewOperators(events, options.helmRelease);
  const backlog = new Backlog(cache, evaluator, expectations, state.failures);
  const reporter = new Reporter(cache, evaluator, state, backlog, policyWatch, anchor, patchRights);
  const status = new StatusUpdater(client, leader, policyWatch, reporter, edits, events, log);
  const patcher = new MetadataPatcher(client);
  const writer = new Writer(patcher, leader, expectations, drifts, state, metrics, log);
  const preflight = new Preflight(client, leader, cache, policies, expectations, status);
  const contention = new Contention(policies, state, drifts, status, events, log);
  const reconciler = new Reconciler(cache, evaluator, preflight, contention, writer);
  const queue = new WorkQueue({
    concurrency: options.concurrency,
    handle: (key, since) =>
      backlog.track(
        key,
        reconciler.reconcile(key, since, () => mayWriteTo(key)),
        schedule,
      ),
    observe: queueObserver(metrics, log),
  });
  const guard = options.Guard && new options.Guard(client, argocd, leader, watchOptions, metrics, log);
  const subscriptions = new Subscription();
  let phase: 'starting' | 'ready' | 'stopping' = 'starting';
  let sliceIsScheduled = false;
  let couldWrite = false;

  /** informers -> cache -> evaluator -> work queue -> reconciler -> last check -> one patch */
  function start(): void {
    const catalogs = watchCatalog(client, watchOptions(CRD), informers.notFound, patcher.versions, log);
    [
      // The informers fill the cache. Each change there tells the evaluator which objects to decide again. `schedule`
      // runs the evaluator, `enqueue` queues the objects that need a patch, and the queue calls the reconciler.
      store.changes.subscribe((change) => {
        noteChange(change);
        schedule(queueMicrotask);
      }),
      informers.syncChanges.subscribe((source) => {
        planner.syncChanged(source);
        schedule();
      }),
      merge(evaluator.resyncRequests, patchRights.changes).subscribe(() => schedule()),
      evaluator.conditionChanges.subscribe(() => planner.reviewConditions()),
      client.restores.subscribe(() =>
        log.warn('etcd seems to have been restored from a backup; listing every kind again'),
      ),
      state.failures.expiries.subscribe((key) => decideAgain([key])),
      argocd.manifestChanges.subscribe(decideAgain),
      store.demands.subscribe(() => informers.align()),

      // These determine what is watched, and whether anything may be written.
      catalogs.subscribe((catalog) => {
        planner.catalog = catalog;
        argocd.align(catalog);
        guard?.align(catalog);
        reconfigure();
      }),
      argocd.changes.subscribe(() => {
        if (store.trackBy(argocd.instanceLabels)) informers.align();
        planner.reviewConditions();
        evaluator.resync();
        reconfigure();
      }),
      policyWatch.watch(watchOptions(POLICY)).subscribe(reconfigure),
      leader.changes.subscribe((leading) => {
        if (leading) planner.takeOver();
        reconfigure();
      }),
      anchor.read().subscribe(() => {
        if (!anchor.unknown) evaluator.resync();
        reconfigure();
      }),
    ].forEach((subscription) => subscriptions.add(subscription));
    guard?.start();
    leader.start();
  }

  /** An exception in a subscriber would end the process, so it is kept to the object that caused it. */
  function noteChange(change: CacheChange): void {
    const { previous, next } = change;
    try {
      if (previous) expectations.settle(previous);
      if (previous) state.failures.forget(previous, next);
      if (next?.unreadable !== undefined) errors.unreadable(next, next.unreadable);
      evaluator.note(change);
      drifts.note(change);
    } catch (error) {
      const entry = next ?? previous;
      if (entry) errors.failed(entry, error);
    }
  }

  function decideAgain(keys: readonly ObjectKey[]): void {
    for (const { kindId, namespace, name } of keys) {
      const entry = store.get(kindId, namespace, name);
      if (entry) evaluator.markChanged(entry);
    }
    schedule();
  }

  /** Runs the evaluator in slices. The first slice after a watch event is a microtask, so it waits for no I/O. */
  function schedule(defer: (slice: () => void) => unknown = setImmediate): void {
    status.schedule();
    if (evaluator.idle && phase === 'starting' && !unready()) {
      phase = 'ready';
      log.info('caches are synced', { policies: store.plan.policyStates.length, watches: store.watchSources.length });
    }
    if (evaluator.idle || sliceIsScheduled) return;
    sliceIsScheduled = true;
    defer(() => {
      sliceIsScheduled = false;
      const until = performance.now() + SLICE_MS;
      evaluator.work(enqueue, () => performance.now() > until);
      // A reconcile that has just started runs before this microtask, and so need not decide again.
      queueMicrotask(() => evaluator.forgetFresh());
      schedule();
    });
  }

  /** A child that Argo CD could prune is urgent. An object that has just changed goes before those of a resync. */
  function enqueue(evaluation: Evaluation, changed: boolean): void {
    const { child, results, failure } = evaluation.decision;
    if (failure !== undefined) return errors.failed(child, failure);
    edits.note(evaluation.decision);
    // If someone undid Kinship's write (drift) and no new write is due, there is nothing to hold against them.
    if (!needsWrite(evaluation) && !results[0]?.unknown) drifts.forget(child);
    if (!needsWrite(evaluation) || !mayWrite()) return;
    if (isSafe(child, cache.instanceLabels)) queue.add(objectKeyOf(child), changed ? Priority.Change : Priority.Resync);
    else queue.add(objectKeyOf(child), changed ? Priority.UrgentChange : Priority.UrgentResync);
  }

  function reconfigure(): void {
    if (phase === 'stopping') return;
    // What is cached depends on the tracking labels, so nothing is listed before they are known.
    if (planner.catalog && policyWatch.trusted && argocd.answered) {
      edits.align(policies.all, leader.leading);
      if (planner.replan(planner.catalog)) informers.align();
      newOperators.align(planner.catalog, policies.all, leader.leading);
    }
    if (leader.leading) patchRights.align();
    else patchRights.stop();
    // Nothing was queued while writing was not allowed, so every object is decided again.
    const allowed = mayWrite();
    if (allowed && !couldWrite) evaluator.resync();
    couldWrite = allowed;
    schedule();
  }

  function mayWrite(): boolean {
    return leader.leading && policyWatch.trusted && !policyWatch.uninstalling && !anchor.unknown && argocd.answered;
  }

  function mayWriteTo({ kindId, namespace, name }: ObjectKey): boolean {
    return mayWrite() && !whyHeldBack(store.get(kindId, namespace, name));
  }

  function whyHeldBack(entry: CachedObject | undefined): Unknown | undefined {
    return argocd.isInDoubt && entry?.managed ? argocd.whyProtectionStays(tryDecide(entry, cache)) : undefined;
  }

  /** A missing or forbidden kind does not keep the controller unready, because no restart would change it. */
  function unready(): string | undefined {
    if (phase !== 'starting') return phase === 'ready' ? undefined : phase;
    if (!planner.catalog) return 'waiting for discovery';
    if (!argocd.answered) return "waiting for Argo CD's settings and Applications";
    // The store has no watch sources until it has its first plan.
    if (!policyWatch.unavailable && !(policyWatch.trusted && reporter.configured)) return 'waiting for the policies';
    const unknown = [anchor, ...store.watchSources].find((source) => source.unknown?.reason === 'Waiting')?.unknown;
    return unknown?.message ?? (evaluator.idle ? undefined : 'deciding');
  }

  function updateGauges(): void {
    setPolicyGauges(metrics, policies, cache, reporter);
    setProcessGauges(metrics, store, policyWatch, argocd, leader, queue);
    guard?.updateGauges();
  }

  async function stop(): Promise<void> {
    phase = 'stopping';
    await waitAtMost(GRACE_MS, queue.stop());
    subscriptions.unsubscribe();
    informers.stop();
    guard?.stop();
    argocd.stop();
    patchRights.stop();
    newOperators.stop();
    await leader.stop();
  }

  return { start, stop, unready, updateGauges };
}
