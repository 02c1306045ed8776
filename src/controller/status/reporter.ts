/** Works out what to report about a policy, from the evaluator's counts. The status and the gauges both use it. */
import type { CacheReader } from '../../cache/reader.ts';
import { countByReason, countByRule, type ChildCounter } from '../../evaluator/counts.ts';
import type { Evaluator } from '../../evaluator/evaluator.ts';
import { hasKind } from '../../match/membership.ts';
import { keyOf } from '../../model/cached-object.ts';
import type { Unknown } from '../../model/reason.ts';
import { MOST_NAMED, type Report } from '../../policy/schema/status.ts';
import type { Anchor } from '../anchor.ts';
import type { PatchRights } from '../patch-rights.ts';
import { ownReport, type LivePolicy } from '../../cache/policies.ts';
import type { PolicyWatch } from '../policy-watch.ts';
import type { ControllerState } from '../state.ts';
import type { Backlog } from './backlog.ts';
import { unknownsOf, readinessOf, withAdvice } from './readiness.ts';
import { DECIDING, lastReadiness, type Readiness } from './status.ts';

const WRITING: Readiness = { reason: 'Waiting', message: 'writing the changes of this generation' };

export class Reporter {
  constructor(
    private readonly cache: CacheReader,
    private readonly evaluator: Evaluator,
    private readonly state: ControllerState,
    readonly backlog: Backlog,
    private readonly policyWatch: PolicyWatch,
    private readonly anchor: Anchor,
    private readonly patchRights: PatchRights,
  ) {}

  /** Whether the store has its first plan, for which both the policies and discovery are needed. */
  get configured(): boolean {
    return this.cache.catalog.kinds.length > 0;
  }

  countersOf(name: string): ChildCounter[] {
    return this.evaluator.counters.ofPolicy(name);
  }

  /** A policy is Ready once the writes of its generation are done, and stays so for new children. This changes nothing. */
  readiness(policy: LivePolicy): Readiness {
    const { object } = policy;
    const ability = this.ability(policy);
    if (ability.reason !== 'Ready' || this.wasReady(policy)) return ability;
    if (!this.isSettled(object.metadata.name)) return DECIDING;
    return this.backlog.isDone(object) ? ability : WRITING;
  }

  /** Brings the record of the writes that the policy owes up to date. Call this before its status is written. */
  advance(policy: LivePolicy): void {
    const { object } = policy;
    if (this.ability(policy).reason !== 'Ready') this.backlog.reset(object.metadata.name);
    else if (!this.wasReady(policy) && this.isSettled(object.metadata.name)) this.backlog.advance(object);
  }

  /** Whether the policy can do its work, apart from whether that work is done. */
  private ability(policy: LivePolicy): Readiness {
    const { name } = policy.object.metadata;
    const readiness = readinessOf(policy, this.countersOf(name), this.cache, this.obstacle(name));
    const isWriting = readiness.reason === 'Ready' || readiness.reason === 'Withdrawing';
    const failure = isWriting ? this.backlog.persistentFailure(policy.object) : undefined;
    if (failure === undefined) return readiness;
    return { reason: readiness.reason === 'Ready' ? 'WriteFailed' : readiness.reason, message: withAdvice([failure]) };
  }

  private wasReady({ object: { metadata, status } }: LivePolicy): boolean {
    const { options } = this.cache.store;
    const last = lastReadiness(status, options.namespaces);
    // Release 0.1, which did not count by rule, reported Ready before its writes were done.
    const countsByRule = ownReport(status, options).rules !== undefined;
    return last?.reason === 'Ready' && last.observedGeneration === metadata.generation && countsByRule;
  }

  /** Whether the counts are complete. Reporting partial counts would rewrite every status at every restart. */
  isSettled(name: string): boolean {
    const { evaluator, cache, policyWatch } = this;
    const unknowns = [this.obstacle(name), ...unknownsOf(name, cache)];
    return policyWatch.trusted && evaluator.idle && !unknowns.some((unknown) => unknown?.transient);
  }

  /** What keeps the controller from writing for this policy, whatever its children are. */
  private obstacle(name: string): Unknown | undefined {
    return this.anchor.unknown ?? this.patchRights.unknownOf(name);
  }

  reportOf({ object, compiled: { policy } }: LivePolicy, newKind?: string): Report {
    const { cache, state, backlog } = this;
    const { name, deletionTimestamp } = object.metadata;
    const before = ownReport(object.status, cache.store.options);
    const counters = this.countersOf(name);
    const managed = counters.filter((counter) => counter.managed).map(({ kindId }) => kindId);
    const selected = (id: string): boolean =>
      policy?.rules.some((rule) => hasKind(rule.children, id, cache) || rule.rollUp) ?? true;
    const opaque = cache.policyState(name)?.role === 'opaque';
    const settled = this.isSettled(name);
    const isQuiet = (id: string): boolean => settled && !cache.whyUnknown(id) && backlog.isQuiet(object, id);
    const kept = (before.writtenKinds ?? []).filter(
      (id) => opaque || (!deletionTimestamp && selected(id)) || !isQuiet(id),
    );
    // An invalid edit changes no link, so the next edit is compared with the counts from before it.
    const counted = settled && policy && !opaque;
    return {
      counts: settled ? countByReason(counters) : before.counts,
      rules: counted ? countByRule(policy, counters) : before.rules,
      keptAnchors: counted ? this.keptAnchors(counters) : before.keptAnchors,
      writtenKinds: [
        ...new Set([...kept, ...(deletionTimestamp ? [] : managed), ...(newKind ? [newKind] : [])]),
      ].sort(),
      contests: state.contests.report(name, Date.now()),
      gates: policy ? state.gates.report(policy) : before.gates,
    };
  }

  private keptAnchors(counters: readonly ChildCounter[]): Report['keptAnchors'] {
    const keeping = counters.filter(({ keepsAnchor }) => keepsAnchor);
    if (keeping.length === 0) return undefined;
    const keys = this.evaluator.countedIn(keeping).map(keyOf);
    return { count: keys.length, children: keys.sort().slice(0, MOST_NAMED) };
  }
}
