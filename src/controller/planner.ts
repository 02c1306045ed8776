/** Applies changes in policies, kinds and rule conditions to the store, and resyncs the objects that they affect. */
import { isDeepStrictEqual } from 'node:util';
import { isGated, isSettling } from '../link/gates.ts';
import type { PolicyState } from '../link/context.ts';
import type { Catalog } from '../model/catalog.ts';
import { isUnknown } from '../model/reason.ts';
import type { Rule } from '../policy/policy.ts';
import { WatchPlan } from '../cache/watch-plan.ts';
import type { WatchSource } from '../cache/store.ts';
import type { CacheReader } from '../cache/reader.ts';
import type { Evaluator } from '../evaluator/evaluator.ts';
import type { Policies } from '../cache/policies.ts';
import type { ControllerState } from './state.ts';

function decidesAlike(a: PolicyState, b: PolicyState | undefined): boolean {
  if (a.name !== b?.name || a.role !== b.role || a.mode !== b.mode || a.policy !== b.policy) return false;
  return a.role !== 'opaque' || (a.invalid === b.invalid && isDeepStrictEqual(a.rules, b.rules));
}

export class Planner {
  catalog: Catalog | undefined;
  private policyStates: readonly PolicyState[] = [];
  /** By policy name, the UID and generation for which the state was last restored. */
  private versions = new Map<string, { uid?: string; generation?: number }>();
  private ruleStates = new Map<Rule, unknown>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly cache: CacheReader,
    private readonly evaluator: Evaluator,
    private readonly policies: Policies,
    private readonly state: ControllerState,
  ) {}

  /** True if the store has a new plan. */
  replan(catalog: Catalog): boolean {
    const { evaluator, policies } = this;
    const { store } = this.cache;
    this.restoreState();
    const [before, policyStates] = [this.policyStates, policies.policyStates()];
    const alike =
      catalog === store.plan.catalog &&
      before.length === policyStates.length &&
      policyStates.every((one, i) => decidesAlike(one, before[i]));
    if (alike && policyStates.every((one, i) => one.writtenKinds.join() === before[i]?.writtenKinds.join()))
      return false;
    this.policyStates = policyStates;
    store.configure(new WatchPlan(policyStates, catalog));
    this.reviewConditions();
    if (!alike) evaluator.resync();
    return true;
  }

  /** A new leader discards what it remembered as a standby, and restores the last leader's state from the status. */
  takeOver(): void {
    this.versions.clear();
    this.restoreState();
    this.reviewConditions();
  }

  /** When a watch has synced or failed, decides again about every kind that is used together with its kind. */
  syncChanged({ projection: { kind } }: WatchSource): void {
    const { store } = this.cache;
    this.reviewConditions();
    const users = [...store.plan.kindsUsed.values()].filter((kinds) => kinds.has(kind.id));
    // Any decision may have followed ownerReferences to this kind, and then every kind is resynced.
    const isAncestor = users.length === 0 || store.isDemanded(kind.id);
    if (!store.whyUnknown(kind.id)?.transient)
      this.evaluator.resync(isAncestor ? undefined : users.flatMap((kinds) => [...kinds]));
  }

  /** Resyncs the kinds of each rule that its `requires` or `unless` has switched on, off, or into its steady period. */
  reviewConditions(): void {
    const { cache, state, evaluator } = this;
    const [before, now] = [this.ruleStates, Date.now()];
    let next = Infinity;
    cache.forgetConditions();
    this.ruleStates = new Map();
    for (const { name, policy } of cache.store.plan.policyStates) {
      for (const rule of policy?.rules.filter(isGated) ?? []) {
        const met = cache.conditionsMet(rule);
        next = Math.min(next, state.gates.observe(rule, met, now) ?? Infinity);
        this.ruleStates.set(rule, isUnknown(met) ? met.message : isSettling(rule, cache) ? 'settling' : met);
        if (before.get(rule) !== this.ruleStates.get(rule)) evaluator.resync(cache.store.plan.kindsUsed.get(name));
      }
    }
    clearTimeout(this.timer);
    if (next < Infinity) this.timer = setTimeout(() => this.reviewConditions(), next - now).unref();
  }

  private restoreState(): void {
    const { policies, state, cache } = this;
    const before = this.versions;
    this.versions = new Map();
    for (const { object } of policies.all.filter(({ mine }) => mine)) {
      const { name, uid, generation = 0 } = object.metadata;
      const known = before.get(name);
      if (known?.uid !== uid) state.restore(object, cache.store.options);
      else if (known?.generation !== generation) state.contests.restore(name, generation);
      if (state.contests.applyRetry(object.metadata)) this.evaluator.resync();
      this.versions.set(name, { uid, generation });
    }
  }
}
