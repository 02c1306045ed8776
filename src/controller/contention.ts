/** Acts on the links and health verdicts that someone else keeps undoing. */
import type { Policies } from '../cache/policies.ts';
import type { Contests } from '../link/contests.ts';
import type { Decision } from '../link/decide.ts';
import { nameOf, type CachedObject } from '../model/cached-object.ts';
import type { Logger } from '../telemetry/logger.ts';
import { describeDrift, type Drift, type DriftDetector } from './drift.ts';
import type { ControllerState } from './state.ts';
import type { EventRecorder } from './status/events.ts';
import type { StatusUpdater } from './status/updater.ts';

type GivenUp = ReturnType<Contests['strike']>;

export class Contention {
  constructor(
    private readonly policies: Policies,
    private readonly state: ControllerState,
    private readonly drifts: DriftDetector,
    private readonly status: StatusUpdater,
    private readonly events: EventRecorder,
    private readonly log: Logger,
  ) {}

  driftRepairedBy(decision: Decision): Drift | undefined {
    return this.drifts.repairedBy(decision);
  }

  /** Counts the drift against its policy, and returns what the policy gives up because of it. */
  strike(decision: Decision, drift: Drift): GivenUp {
    const [{ child }, { policy }] = [decision, drift];
    const message = describeDrift(drift, decision);
    this.drifts.forget(child);
    const generation = this.policies.get(policy)?.object.metadata.generation ?? 0;
    const givenUp = this.state.contests.strike(policy, generation, child, message, Date.now());
    this.log.warn(`${nameOf(child)}: ${message}`, { policy, reason: givenUp === 'none' ? undefined : 'Contested' });
    return givenUp;
  }

  /** Writes a strike to the policy's status, so that a restart does not forget it. */
  async save(policy: string, child: CachedObject, givenUp: GivenUp): Promise<void> {
    if (givenUp === 'none' && !this.state.contests.isSaved(policy, child)) return;
    // If this fails, the next status update makes up for it. It must not keep an exposed child waiting.
    await this.status.flush(policy).catch(() => undefined);
  }

  /** How long to wait before the parent's missing health verdict is written. */
  repairWaitMs(parent: CachedObject): number {
    return this.state.failures.repairWaitMs(parent, performance.now());
  }

  /** Call this when a missing health verdict has been written. */
  noteRepair(parent: CachedObject, policy: string | undefined): void {
    if (!this.state.failures.noteRepair(parent, performance.now())) return;
    const owner = policy === undefined ? undefined : this.policies.get(policy);
    const message = `${nameOf(parent)}: its health verdict keeps being stripped or overwritten, and is renewed ever more slowly`;
    if (owner) this.events.warn(owner.object, 'Contested', message);
  }
}
