/** Runs the deletion guard: informers -> a cache of its own -> a verdict on every root -> the records that differ. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { merge, Subscription, type Observable } from 'rxjs';
import { Store, unlisted, type CacheChange } from '../cache/store.ts';
import { isSame } from '../cache/transform.ts';
import { WatchPlan } from '../cache/watch-plan.ts';
import { RecordStore } from '../guard/record-store.ts';
import { recordChanges, wantedRoots, type RecordChange } from '../guard/records.ts';
import { judgeRoots, type Verdict } from '../guard/roots.ts';
import { gapsIn, guardNeeds, guardView, matters } from '../guard/view.ts';
import { backoffMs } from '../kube/backoff.ts';
import type { Client } from '../kube/client.ts';
import type { InformerOptions } from '../kube/informer.ts';
import { type LeaderElector } from '../kube/leader-election.ts';
import { objectOf } from '../model/cached-object.ts';
import type { Catalog } from '../model/catalog.ts';
import { messageOf } from '../model/errors.ts';
import { CRD, GUARD_RECORD, POLICY, PROFILE, resourceName, type Kind } from '../model/kind.ts';
import { listed } from '../model/text.ts';
import type { Profile } from '../policy/profile/profile.ts';
import { profilesFor } from '../read/profiles.ts';
import type { Logger } from '../telemetry/logger.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import type { ArgoCdWatch } from './argocd-watch.ts';
import { Informers } from './informers.ts';

/** A pass lets the event loop serve the network, and the links, this often. */
const SLICE_MS = 10;
/** After a pass the guard rests for as long as that took, within these bounds. */
const [LEAST_REST_MS, MOST_REST_MS] = [50, 1000];
/** A new wording waits this long for each entry of its record, which bounds what a busy cluster writes to etcd. */
const REWORDING_MS_PER_ROOT = 5;

export class Guard {
  private readonly store: Store;
  private readonly informers: Informers;
  private readonly records: RecordStore;
  private readonly subscriptions = new Subscription();
  private catalog: Catalog | undefined;
  private profiles: readonly Profile[] = [];
  private needsPlan = true;
  /** Whether every watch has once listed or failed. Until then a verdict would only be taken back. */
  private hasStarted = false;
  private isDue = false;
  /** Set from when a pass is scheduled until the rest after it has ended. */
  private isBusy = false;
  private later: NodeJS.Timeout | undefined;
  private lastWrite = -Infinity;
  private failures = 0;
  private whyStale: string | undefined;

  constructor(
    client: Client,
    private readonly argocd: ArgoCdWatch,
    private readonly leader: LeaderElector,
    private readonly optionsFor: (kind: Kind) => InformerOptions,
    private readonly metrics: Metrics,
    private readonly log: Logger,
  ) {
    this.store = new Store({ instanceLabels: argocd.instanceLabels });
    this.informers = new Informers(client, this.store, optionsFor, log);
    this.records = new RecordStore(client);
    this.whyStale = this.records.unknown;
  }

  start(): void {
    const { store, informers, records, argocd, leader } = this;
    const others: Observable<unknown>[] = [
      informers.syncChanges,
      records.watch(this.optionsFor(GUARD_RECORD)),
      argocd.changes,
      leader.changes,
    ];
    this.subscriptions.add(store.changes.subscribe((change) => this.note(change)));
    this.subscriptions.add(merge(...others).subscribe(() => this.schedule()));
    for (const result of ['success', 'error']) this.metrics.guardWrites.inc({ result }, 0);
  }

  align(catalog: Catalog): void {
    [this.catalog, this.needsPlan] = [catalog, true];
    this.schedule();
  }

  stop(): void {
    this.subscriptions.unsubscribe();
    this.informers.stop();
    clearTimeout(this.later);
  }

  updateGauges(): void {
    const { metrics, records, leader } = this;
    const roots = records.all.reduce((sum, record) => sum + Object.keys(record.roots ?? {}).length, 0);
    metrics.guardedRoots.set(roots);
    metrics.guardCurrent.set({ lease: leader.lease?.name ?? '' }, Number(leader.leading && !this.whyStale));
  }

  private note({ previous, next }: CacheChange): void {
    if ((next ?? previous)?.kind.id === PROFILE.id) this.needsPlan = true;
    // An Application's generation counts every change of its status.
    if (previous && next && isSame({ ...previous, generation: next.generation }, next)) return;
    if ([previous, next].some((entry) => entry && matters(entry, this.store))) this.schedule();
  }

  private schedule(): void {
    this.isDue = true;
    if (this.isBusy || this.subscriptions.closed) return;
    this.isBusy = true;
    setImmediate(() => void this.run());
  }

  private scheduleIn(ms: number): void {
    clearTimeout(this.later);
    this.later = setTimeout(() => this.schedule(), ms).unref();
  }

  private async run(): Promise<void> {
    const started = performance.now();
    this.isDue = false;
    try {
      if (this.watch() && this.leader.leading) this.report(this.records.unknown ?? (await this.pass()));
      this.failures = 0;
    } catch (error) {
      if (this.leader.leading) this.report(messageOf(error));
      this.scheduleIn(backoffMs(++this.failures, 200, 15_000));
    }
    const rest = Math.min(MOST_REST_MS, Math.max(LEAST_REST_MS, performance.now() - started));
    setTimeout(() => {
      this.isBusy = false;
      if (this.isDue) this.schedule();
    }, rest).unref();
  }

  /** Makes the watches fit the kinds, the profiles and the tracking labels. True once there is enough to judge by. */
  private watch(): boolean {
    const { store, catalog, argocd } = this;
    if (!catalog || !argocd.answered || this.subscriptions.closed) return false;
    store.trackBy(argocd.instanceLabels);
    if (this.needsPlan) {
      this.needsPlan = false;
      const stored = store.entriesOf(PROFILE.id).filter(({ unreadable }) => !unreadable);
      const { profiles, notes } = profilesFor(catalog, stored.map(objectOf));
      for (const note of notes) this.log.warn(note);
      this.profiles = profiles;
      store.configure(new WatchPlan([], catalog, guardNeeds(catalog, profiles)));
    }
    this.informers.align();
    return (this.hasStarted ||= store.watchSources.every(
      ({ unknown, projection }) => unknown?.message !== unlisted(projection.kind).message,
    ));
  }

  /** Judges every root, and writes the records that differ. Returns why they may be stale all the same. */
  private async pass(): Promise<string | undefined> {
    const { store, records } = this;
    const { unread, gaps } = gapsIn(store, this.profiles);
    const stopTimer = this.metrics.guardPasses.startTimer();
    const verdicts: Verdict[] = [];
    let until = performance.now() + SLICE_MS;
    for (const verdict of judgeRoots(guardView(store, this.profiles, this.argocd.known))) {
      verdicts.push(verdict);
      if (performance.now() < until) continue;
      await nextTurn();
      until = performance.now() + SLICE_MS;
    }
    stopTimer();
    for (const change of recordChanges(wantedRoots(verdicts, records.all, gaps), records.all)) await this.write(change);
    return unread.length > 0 ? `${listed(unread)} cannot be read` : undefined;
  }

  private async write(change: RecordChange): Promise<void> {
    const { leader, metrics } = this;
    const wait = this.lastWrite + REWORDING_MS_PER_ROOT * Object.keys(change.roots).length - performance.now();
    if (change.onlyWording && wait > 0) return this.scheduleIn(wait);
    // Deleting this CRD is how Kinship is uninstalled. The records go with it, and every refusal with them.
    const owner = this.store.get(CRD.id, '', resourceName(POLICY));
    try {
      await this.records.write(change, owner, leader.guard());
    } catch (error) {
      metrics.guardWrites.inc({ result: 'error' });
      throw error;
    }
    metrics.guardWrites.inc({ result: 'success' });
    this.lastWrite = performance.now();
  }

  private report(whyStale: string | undefined): void {
    if (whyStale === this.whyStale) return;
    this.whyStale = whyStale;
    if (whyStale) this.log.warn("the deletion guard's records may be stale", { cause: whyStale });
    else this.log.info("the deletion guard's records are current");
  }
}
