/** The parts of a running controller, which the reconciler and the reporter share. */
import type { Client } from '../cluster/client.ts';
import { Ledger } from '../store/ledger.ts';
import { Store, type StoreOptions } from '../store/store.ts';
import { World } from '../store/world.ts';
import type { Logger } from '../telemetry/logger.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import { Anchor } from './anchor.ts';
import { Backlog } from './backlog.ts';
import { Edits } from './edits.ts';
import { Events } from './events.ts';
import { Leadership, type LeaseName } from './leadership.ts';
import { ControllerMemory } from './memory.ts';
import { PatchRights } from './patch-rights.ts';
import { Policies, type Shard } from './policies.ts';
import { PolicyWatch } from './policy-watch.ts';
import { Unconfirmed } from './unconfirmed.ts';
import { Undoings } from './undoings.ts';

export interface ControllerOptions extends StoreOptions, Shard {
  readonly concurrency: number;
  readonly watchTimeoutMs: number;
  readonly steadyPeriodMs: number;
  readonly lease?: LeaseName;
}

export class Context {
  readonly anchor = new Anchor();
  readonly store: Store;
  readonly world: World;
  readonly ledger: Ledger;
  readonly memory: ControllerMemory;
  readonly unconfirmed: Unconfirmed;
  readonly undoings: Undoings;
  readonly patchRights: PatchRights;
  readonly policies: Policies;
  readonly policyWatch: PolicyWatch;
  readonly leadership: Leadership;
  readonly events: Events;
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
    this.world = new World(this.store);
    this.ledger = new Ledger(this.world);
    this.world.memory = this.memory = new ControllerMemory(options.steadyPeriodMs);
    this.unconfirmed = new Unconfirmed(this.store);
    this.undoings = new Undoings(this.store);
    this.patchRights = new PatchRights(client, this.store, options.namespaces);
    this.policies = new Policies(options);
    this.policyWatch = new PolicyWatch(client, this.policies, log);
    this.leadership = new Leadership(client, options.lease, log);
    this.events = new Events(client, this.leadership, log);
    this.backlog = new Backlog(this);
    this.edits = new Edits(options);
  }

  /** Whether children and parents may be written. */
  get mayWrite(): boolean {
    return this.leadership.leading && this.policyWatch.trusted && !this.policyWatch.uninstalling && !this.anchor.gap;
  }
}
