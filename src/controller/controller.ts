/** The wiring: informers -> store -> ledger -> work queue -> reconciler -> one write. */
import { Subscription } from 'rxjs';
import { watchCatalog } from '../kube/catalog-watch.ts';
import { sleep } from '../kube/backoff.ts';
import { isSafe } from '../argocd/exposure.ts';
import { keyOf } from '../model/cached-object.ts';
import { messageOf } from '../model/errors.ts';
import { CRD, POLICY } from '../model/kind.ts';
import { needsWrite, type Evaluation } from '../evaluator/evaluation.ts';
import type { CacheChange, WatchSource } from '../cache/store.ts';
import type { Context } from './context.ts';
import { Informers } from './informers.ts';
import { informerOptions, queueObserver, setGauges } from './observe.ts';
import { Planner } from './planner.ts';
import { Reconciler } from './reconciler.ts';
import { StatusUpdater } from './status/updater.ts';
import { Later, WorkQueue } from '../kube/work-queue.ts';

/** Deciding yields to the network this often. */
const SLICE_MS = 4;
const GRACE_MS = 3000;

export class Controller {
  private readonly watchSources: Informers;
  private readonly planner: Planner;
  private readonly statusUpdater: StatusUpdater;
  private readonly queue: WorkQueue;
  private readonly subscriptions = new Subscription();
  private readonly stopping = new AbortController();
  private sliceIsDue = false;
  private couldWrite = false;
  private ready = false;

  constructor(private readonly context: Context) {
    const { client, store, evaluator, memory, metrics, options } = context;
    this.watchSources = new Informers(client, store, (kind) => informerOptions(context, kind));
    this.planner = new Planner(context);
    this.statusUpdater = new StatusUpdater(context);
    const reconciler = new Reconciler(context, this.statusUpdater);
    this.queue = new WorkQueue({
      concurrency: options.concurrency,
      handle: (key, since) => this.track(key, reconciler.reconcile(key, since)),
      observe: queueObserver(context),
    });
    store.onChange = (change) => this.changed(change);
    store.onDemand = () => this.watchSources.align();
    evaluator.onEvaluation = (evaluation, live) => this.evaluated(evaluation, live);
    evaluator.onResync = () => this.wake();
    evaluator.onConditions = () => this.planner.reviewConditions();
    evaluator.denialFor = (entry) => memory.denial(entry)?.unknown ?? memory.rejections.get(entry.uid);
    metrics.onScrape = () => setGauges(context, this.queue, this.statusUpdater);
  }

  start(): void {
    const { client, policyWatch, leaderElector, anchor, cache, log } = this.context;
    const catalogs = watchCatalog(client, {
      ...informerOptions(this.context, CRD),
      hints: this.watchSources.notFound,
      onError: (error) => log.warn('cannot discover the kinds that the cluster serves', { error: messageOf(error) }),
    });
    const subscriptions = [
      catalogs.subscribe((catalog) => {
        this.planner.catalog = catalog;
        this.review();
      }),
      policyWatch.changes.subscribe(() => this.review()),
      policyWatch.start(informerOptions(this.context, POLICY)),
      this.watchSources.syncChanges.subscribe((watchSource) => this.syncChanged(watchSource)),
      leaderElector.changes.subscribe((leading) => {
        if (leading) this.planner.takeOver();
        this.review();
      }),
    ];
    subscriptions.forEach((subscription) => this.subscriptions.add(subscription));
    void anchor.find(client, this.stopping.signal, (uid) => {
      if (uid) cache.anchorUid = uid;
      if (uid) this.context.evaluator.resync();
      else if (!this.stopping.signal.aborted)
        log.warn('writing nothing without the UID of the anchor', { error: anchor.unknown?.message });
      this.review();
    });
    leaderElector.start();
  }

  /** What it still waits for at its start. A missing or forbidden kind is an answer too, and no restart would change it. */
  unready(): string | undefined {
    const { policyWatch, anchor, store, evaluator, log } = this.context;
    if (this.stopping.signal.aborted) return 'stopping';
    if (this.ready) return undefined;
    if (!this.planner.catalog) return 'waiting for discovery';
    if (!policyWatch.attempted) return 'waiting for the policies';
    const unknown = [anchor, ...store.watchSources].find((source) => source.unknown?.brief)?.unknown;
    if (unknown || !evaluator.idle) return unknown?.message ?? 'deciding';
    this.ready = true;
    log.info('in step with the cluster', {
      policies: store.plan.policyStates.length,
      watches: store.watchSources.length,
    });
    return undefined;
  }

  /** Lets the writes under way end, and then hands the Lease over. */
  async stop(): Promise<void> {
    this.stopping.abort();
    const drained = new AbortController();
    await Promise.race([this.queue.stop(), sleep(GRACE_MS, drained.signal)]);
    drained.abort();
    this.subscriptions.unsubscribe();
    this.watchSources.stop();
    this.context.patchRights.stop();
    await this.context.leaderElector.stop();
  }

  /** Notes whether the work on an object failed, so that the status can tell. */
  private async track(key: string, work: Promise<void>): Promise<void> {
    const { backlog } = this.context;
    try {
      await work;
      backlog.succeeded(key);
    } catch (error) {
      if (!(error instanceof Later)) backlog.failed(key, error);
      throw error;
    } finally {
      this.wake();
    }
  }

  private review(): void {
    const { evaluator, leaderElector, patchRights, mayWrite } = this.context;
    if (this.stopping.signal.aborted) return;
    if (this.planner.replan()) this.watchSources.align();
    if (leaderElector.leading) patchRights.align(() => this.wake());
    else patchRights.stop();
    // What needed a write meanwhile was not queued.
    if (mayWrite && !this.couldWrite) evaluator.resync();
    this.couldWrite = mayWrite;
    this.wake();
  }

  private syncChanged(watchSource: WatchSource): void {
    const { unknown, projection, namespace } = watchSource;
    const fields = { kind: projection.kind.id, namespace };
    if (unknown && !unknown.brief) this.context.log.warn(unknown.message, { ...fields, reason: unknown.reason });
    else if (!unknown) this.context.log.debug('in step', fields);
    this.planner.syncChanged(watchSource);
    this.wake();
  }

  private changed(change: CacheChange): void {
    const { expectations, driftDetector, evaluator, memory } = this.context;
    const { previous, next } = change;
    driftDetector.note(change);
    if (previous) expectations.settle(previous);
    if (previous) memory.forget(previous, next);
    evaluator.note(change);
    this.wake(queueMicrotask);
  }

  /** An exposed child that Argo CD could prune goes first, and news goes before a backlog. */
  private evaluated(evaluation: Evaluation, live: boolean): void {
    const { driftDetector, options, mayWrite } = this.context;
    const { child, results } = evaluation.decision;
    this.context.edits.note(evaluation.decision);
    if (!needsWrite(evaluation)) return results[0]?.unknown ? undefined : driftDetector.forget(child);
    if (mayWrite) this.queue.add(keyOf(child), (isSafe(child, options.instanceLabels) ? 2 : 0) + (live ? 0 : 1));
  }

  /** News is decided before the event loop turns. What one slice does not finish waits for the network to have its turn. */
  private wake(defer: (slice: () => void) => unknown = setImmediate): void {
    const { evaluator } = this.context;
    this.statusUpdater.schedule();
    if (evaluator.idle) return void (this.ready || this.unready());
    if (this.sliceIsDue) return;
    this.sliceIsDue = true;
    defer(() => {
      this.sliceIsDue = false;
      const until = performance.now() + SLICE_MS;
      evaluator.work(() => performance.now() > until);
      this.wake();
    });
  }
}
