/** The parts of a running controller, which the reconciler and the reporter share. */
import type { Client } from '../kube/client.ts';
import { Evaluator } from '../evaluator/evaluator.ts';
import { Store, type StoreOptions } from '../cache/store.ts';
import { CacheReader } from '../cache/reader.ts';
import type { Logger } from '../telemetry/logger.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import { Anchor } from './anchor.ts';
import { Backlog } from './status/backlog.ts';
import { Edits } from './status/edits.ts';
import { EventRecorder } from './status/events.ts';
import { LeaderElector, type LeaseName } from '../kube/leader-election.ts';
import { ControllerState } from './state.ts';
import { PatchRights } from './patch-rights.ts';
import { Policies, type Shard } from '../cache/policies.ts';
import { PolicyWatch } from './policy-watch.ts';
import { Expectations } from './expectations.ts';
import { DriftDetector } from './drift.ts';

export interface ControllerOptions extends StoreOptions, Shard {
  readonly concurrency: number;
  readonly watchTimeoutMs: number;
  readonly steadyPeriodMs: number;
  readonly lease?: LeaseName;
}

export class Context {
  readonly anchor = new Anchor();
  readonly store: Store;
  readonly cache: CacheReader;
  readonly evaluator: Evaluator;
  readonly memory: ControllerState;
  readonly expectations: Expectations;
  readonly driftDetector: DriftDetector;
  readonly patchRights: PatchRights;
  readonly policies: Policies;
  readonly policyWatch: PolicyWatch;
  readonly leaderElector: LeaderElector;
  readonly events: EventRecorder;
  readonly backlog: Backlog;
  readonly edits: Edits;
  /** The store has a plan, from both the policies and discovery. */
  configured = false;

  constructor(
    readonly client: Client,
    readonly options: ControllerOptions,
    readonly log: Logger,
    readonly metrics: Metrics,
  ) {
    this.store = new Store(options);
    this.cache = new CacheReader(this.store);
    this.evaluator = new Evaluator(this.cache);
    this.cache.memory = this.memory = new ControllerState(options.steadyPeriodMs);
    this.expectations = new Expectations(this.store);
    this.driftDetector = new DriftDetector(this.store);
    this.patchRights = new PatchRights(client, this.store, options.namespaces);
    this.policies = new Policies(options);
    this.policyWatch = new PolicyWatch(client, this.policies, log);
    this.leaderElector = new LeaderElector(client, options.lease, log);
    this.events = new EventRecorder(client, this.leaderElector, log);
    this.backlog = new Backlog(this);
    this.edits = new Edits(options);
  }

  /** Whether children and parents may be written. */
  get mayWrite(): boolean {
    return (
      this.leaderElector.leading && this.policyWatch.trusted && !this.policyWatch.uninstalling && !this.anchor.unknown
    );
  }
}
