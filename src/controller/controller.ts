/** The wiring: informers -> store -> ledger -> work queue -> reconciler -> one write. */
import { Subscription } from 'rxjs';
import { watchCatalog } from '../cluster/catalog-watch.ts';
import { sleep } from '../cluster/backoff.ts';
import { isSafe } from '../argocd/exposure.ts';
import { keyOf } from '../model/entry.ts';
import { messageOf } from '../model/errors.ts';
import { CRD, POLICY } from '../model/kind.ts';
import { needsWrite, type Assessment } from '../store/assessment.ts';
import type { Change, Feed } from '../store/store.ts';
import type { Context } from './context.ts';
import { Feeds } from './feeds.ts';
import { informerOptions, queueObserver, setGauges } from './observe.ts';
import { Planner } from './planner.ts';
import { Reconciler } from './reconciler.ts';
import { Reporter } from './reporter.ts';
import { Later, WorkQueue } from './work-queue.ts';

/** Deciding yields to the network this often. */
const SLICE_MS = 4;
const GRACE_MS = 3000;

export class Controller {
  private readonly feeds: Feeds;
  private readonly planner: Planner;
  private readonly reporter: Reporter;
  private readonly queue: WorkQueue;
  private readonly subscriptions = new Subscription();
  private readonly stopping = new AbortController();
  private sliceIsDue = false;
  private couldWrite = false;
  private ready = false;

  constructor(private readonly context: Context) {
    const { client, store, ledger, memory, metrics, options } = context;
    this.feeds = new Feeds(client, store, (kind) => informerOptions(context, kind));
    this.planner = new Planner(context);
    this.reporter = new Reporter(context);
    const reconciler = new Reconciler(context, this.reporter);
    this.queue = new WorkQueue({
      concurrency: options.concurrency,
      handle: (key, since) => this.track(key, reconciler.reconcile(key, since)),
      observe: queueObserver(context),
    });
    store.onChange = (change) => this.changed(change);
    store.onDemand = () => this.feeds.align();
    ledger.onAssessment = (assessment, live) => this.assessed(assessment, live);
    ledger.onSweep = () => this.wake();
    ledger.onConditions = () => this.planner.reviewConditions();
    ledger.denialFor = (entry) => memory.denial(entry)?.gap ?? memory.rejections.get(entry.uid);
    metrics.onScrape = () => setGauges(context, this.queue, this.reporter);
  }

  start(): void {
    const { client, policyWatch, leadership, anchor, world, log } = this.context;
    const catalogs = watchCatalog(client, {
      ...informerOptions(this.context, CRD),
      hints: this.feeds.notFound,
      onError: (error) => log.warn('cannot discover the kinds that the cluster serves', { error: messageOf(error) }),
    });
    const subscriptions = [
      catalogs.subscribe((catalog) => {
        this.planner.catalog = catalog;
        this.review();
      }),
      policyWatch.changes.subscribe(() => this.review()),
      policyWatch.start(informerOptions(this.context, POLICY)),
      this.feeds.gapChanges.subscribe((feed) => this.gapChanged(feed)),
      leadership.changes.subscribe((leading) => {
        if (leading) this.planner.takeOver();
        this.review();
      }),
    ];
    subscriptions.forEach((subscription) => this.subscriptions.add(subscription));
    void anchor.find(client, this.stopping.signal, (uid) => {
      if (uid) world.anchorUid = uid;
      if (uid) this.context.ledger.sweep();
      else if (!this.stopping.signal.aborted)
        log.warn('writing nothing without the UID of the anchor', { error: anchor.gap?.message });
      this.review();
    });
    leadership.start();
  }

  /** What it still waits for at its start. A missing or forbidden kind is an answer too, and no restart would change it. */
  unready(): string | undefined {
    const { policyWatch, anchor, store, ledger, log } = this.context;
    if (this.stopping.signal.aborted) return 'stopping';
    if (this.ready) return undefined;
    if (!this.planner.catalog) return 'waiting for discovery';
    if (!policyWatch.attempted) return 'waiting for the policies';
    const gap = [anchor, ...store.feeds].find((source) => source.gap?.brief)?.gap;
    if (gap || !ledger.idle) return gap?.message ?? 'deciding';
    this.ready = true;
    log.info('in step with the cluster', { policies: store.plan.standings.length, watches: store.feeds.length });
    return undefined;
  }

  /** Lets the writes under way end, and then hands the Lease over. */
  async stop(): Promise<void> {
    this.stopping.abort();
    const drained = new AbortController();
    await Promise.race([this.queue.stop(), sleep(GRACE_MS, drained.signal)]);
    drained.abort();
    this.subscriptions.unsubscribe();
    this.feeds.stop();
    this.context.patchRights.stop();
    await this.context.leadership.stop();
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
    const { ledger, leadership, patchRights, mayWrite } = this.context;
    if (this.stopping.signal.aborted) return;
    if (this.planner.replan()) this.feeds.align();
    if (leadership.leading) patchRights.align(() => this.wake());
    else patchRights.stop();
    // What needed a write meanwhile was not queued.
    if (mayWrite && !this.couldWrite) ledger.sweep();
    this.couldWrite = mayWrite;
    this.wake();
  }

  private gapChanged(feed: Feed): void {
    const { gap, projection, namespace } = feed;
    const fields = { kind: projection.kind.id, namespace };
    if (gap && !gap.brief) this.context.log.warn(gap.message, { ...fields, reason: gap.reason });
    else if (!gap) this.context.log.debug('in step', fields);
    this.planner.gapChanged(feed);
    this.wake();
  }

  private changed(change: Change): void {
    const { unconfirmed, undoings, ledger, memory } = this.context;
    const { previous, next } = change;
    undoings.note(change);
    if (previous) unconfirmed.settle(previous);
    if (previous) memory.forget(previous, next);
    ledger.note(change);
    this.wake(queueMicrotask);
  }

  /** An exposed child that Argo CD could prune goes first, and news goes before a backlog. */
  private assessed(assessment: Assessment, live: boolean): void {
    const { undoings, options, mayWrite } = this.context;
    const { child, verdicts } = assessment.decision;
    this.context.edits.note(assessment.decision);
    if (!needsWrite(assessment)) return verdicts[0]?.gap ? undefined : undoings.forget(child);
    if (mayWrite) this.queue.add(keyOf(child), (isSafe(child, options.instanceLabels) ? 2 : 0) + (live ? 0 : 1));
  }

  /** News is decided before the event loop turns. What one slice does not finish waits for the network to have its turn. */
  private wake(defer: (slice: () => void) => unknown = setImmediate): void {
    const { ledger } = this.context;
    this.reporter.schedule();
    if (ledger.idle) return void (this.ready || this.unready());
    if (this.sliceIsDue) return;
    this.sliceIsDue = true;
    defer(() => {
      this.sliceIsDue = false;
      const until = performance.now() + SLICE_MS;
      ledger.work(() => performance.now() > until);
      this.wake();
    });
  }
}
