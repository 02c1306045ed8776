/**
 * Keeps every object's decision current. It notes what each decision read, so that a change to one object costs
 * work in proportion to its own family.
 */
import { Subject } from 'rxjs';
import { UndecidedChildren } from '../health/undecided-children.ts';
import { childHealthOf, type ChildHealth } from '../health/roll-up.ts';
import { concernsHealth, decideHealth, healthDoubtsOf, type HealthDecision } from '../link/decide-health.ts';
import { decide, failedDecision, type Decision } from '../link/decide.ts';
import { objectKeyOf, nameOf, type ObjectKey, type CachedObject } from '../model/cached-object.ts';
import type { Unknown } from '../model/reason.ts';
import { affectsConditions, childrenNamedBy } from './affected.ts';
import { counterKeysOf, needsWrite, type Evaluation } from './evaluation.ts';
import { ANY_NAMESPACE } from '../cache/indexer.ts';
import { intern } from '../cache/intern.ts';
import { Multimap } from '../cache/multimap.ts';
import type { CacheChange } from '../cache/store.ts';
import { Counts, type ChildCounter } from './counts.ts';
import type { CacheReader } from '../cache/reader.ts';

interface Contribution extends ChildHealth {
  readonly parent: ObjectKey;
  readonly parentUid: string;
}

/** What the last decision about an object read, and where it is counted. */
interface Dependencies {
  entry: CachedObject;
  readonly reads: readonly string[];
  counters: readonly ChildCounter[];
  contributions: readonly Contribution[];
}

const NONE: readonly never[] = [];

function isSameList(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((item, i) => item === b[i]);
}

function contributionsOf({ child, results }: Decision): readonly Contribution[] {
  if (!results.some(({ rule }) => rule.rollUp)) return NONE;
  return results.flatMap(({ rule, parent }) =>
    rule.rollUp && parent && parent.uid !== child.uid
      ? [{ ...childHealthOf(child, rule), parent: objectKeyOf(parent), parentUid: parent.uid }]
      : [],
  );
}

export class Evaluator {
  readonly counters = new Counts();
  /** Emits when a resync has been requested, so that `work` should be called. */
  readonly resyncRequests = new Subject<void>();
  /** Emits when the result of some rule's `requires` or `unless` may have changed. */
  readonly conditionChanges = new Subject<void>();

  /** The decisions with a write that were made in this turn of the event loop, if nothing has changed since. */
  private readonly fresh = new Map<CachedObject, Evaluation>();
  private readonly dependencies = new Map<CachedObject, Dependencies>();
  private readonly readers = new Multimap<Dependencies>();
  private readonly contributionsByParent = new Multimap<Contribution>();
  private readonly doubts = new UndecidedChildren();
  private readonly changed = new Set<CachedObject>();
  private readonly resyncs = new Map<string, Iterator<CachedObject, void>>();
  /** Parents wait here, because their health can be decided only after all their children. */
  private readonly deferred = new Set<CachedObject>();

  /** @param whyRefused Why the API server refuses writes to the object, if it does. */
  constructor(
    private readonly cache: CacheReader,
    private readonly whyRefused?: (entry: CachedObject) => Unknown | undefined,
  ) {}

  get idle(): boolean {
    return this.settled && this.deferred.size === 0;
  }

  private get settled(): boolean {
    return this.changed.size === 0 && this.resyncs.size === 0;
  }

  /** Where the last decision about the object is counted. */
  countersOf(entry: CachedObject): readonly ChildCounter[] {
    return this.dependencies.get(entry)?.counters ?? NONE;
  }

  /** The objects that are counted in any of these counters. */
  countedIn(counters: readonly ChildCounter[]): CachedObject[] {
    const entries: CachedObject[] = [];
    for (const known of this.dependencies.values())
      if (known.counters.some((counter) => counters.includes(counter))) entries.push(known.entry);
    return entries;
  }

  /** Marks the changed object, and every object whose decision depends on it, to be decided again by `work`. */
  note({ previous, next }: CacheChange): void {
    this.forgetFresh();
    if (previous) this.replace(previous, next);
    if (next) this.markChanged(next);
    const entry = next ?? previous;
    if (!entry) return;
    if (affectsConditions(entry.kind.id, this.cache)) {
      this.cache.forgetConditions();
      this.conditionChanges.next();
    }
    // When a watch has synced again, every object of its kind and all that depend on them are resynced anyway.
    if (this.cache.whyUnknown(entry.kind.id, entry.namespace)) return;
    for (const namespace of [entry.namespace, ANY_NAMESPACE]) {
      for (const reader of this.readers.get(`${namespace}/${entry.name}`)) this.markChanged(reader.entry);
    }
    for (const version of [previous, next])
      if (version) childrenNamedBy(version, this.cache).forEach((child) => this.markChanged(child));
  }

  markChanged(entry: CachedObject): void {
    const concerned = this.cache.policyStatesFor(entry.kind.id).length > 0 || this.dependencies.has(entry);
    if (concerned && !this.cache.whyUnknown(entry.kind.id, entry.namespace)) this.changed.add(entry);
  }

  /** Schedules a new decision about every object of these kinds, or by default of all kinds. */
  resync(kindIds: Iterable<string> = this.cache.store.watchSources.map(({ projection }) => projection.kind.id)): void {
    this.forgetFresh();
    this.counters.dropEmpty();
    const counted = new Set(this.counters.all().map(({ kindId }) => kindId));
    for (const id of kindIds) {
      const entries = this.cache.store.indexer(id)?.entries();
      if (entries && (counted.has(id) || this.cache.policyStatesFor(id).length > 0)) this.resyncs.set(id, entries);
    }
    this.resyncRequests.next();
  }

  /** Makes the decisions that are due, changed objects before resyncs, until none is left or `enough` returns true. */
  work(visit: (evaluation: Evaluation, changed: boolean) => void, enough: () => boolean = () => false): void {
    const step = (entry: CachedObject, changed: boolean): boolean => {
      const evaluation = this.evaluate(entry);
      if (evaluation && changed && needsWrite(evaluation)) this.fresh.set(entry, evaluation);
      if (evaluation) visit(evaluation, changed);
      return enough();
    };
    while (!this.idle) {
      for (const entry of this.changed) if (step(entry, true)) return;
      for (const [id, entries] of this.resyncs) {
        for (let next = entries.next(); !next.done; next = entries.next()) if (step(next.value, false)) return;
        if (this.resyncs.get(id) === entries) this.resyncs.delete(id);
      }
      for (const entry of this.deferred) {
        if (!this.settled) break;
        if (step(entry, true)) return;
      }
    }
  }

  /** Call this as soon as anything but the evaluator's own work may have happened since `work`. */
  forgetFresh(): void {
    if (this.fresh.size > 0) this.fresh.clear();
  }

  /** Like `evaluate`, but the first call straight after `work` returns the decision that was just made. */
  current(entry: CachedObject): Evaluation | undefined {
    const evaluation = this.fresh.get(entry);
    this.fresh.delete(entry);
    return evaluation && !evaluation.health && !this.changed.has(entry) ? evaluation : this.evaluate(entry);
  }

  /** Undefined while the object's own kind is not synced, because the cached object may be stale or lack fields. */
  evaluate(entry: CachedObject): Evaluation | undefined {
    const { cache } = this;
    this.changed.delete(entry);
    this.deferred.delete(entry);
    if (
      cache.whyUnknown(entry.kind.id, entry.namespace) ||
      cache.store.get(entry.kind.id, entry.namespace, entry.name) !== entry
    )
      return undefined;
    try {
      return this.decideAndRecord(entry);
    } catch (error) {
      const evaluation = { decision: failedDecision(entry, error) };
      // The object's last known health still counts, so that a failure cannot make its parent look better.
      const { reads = NONE, contributions = NONE } = this.dependencies.get(entry) ?? {};
      this.record(entry, evaluation, reads, contributions);
      return evaluation;
    }
  }

  private decideAndRecord(entry: CachedObject): Evaluation {
    const { cache } = this;
    const decision = decide(entry, cache);
    // What the health verdict reads is added to what the decision read.
    const context = cache.recording(decision);
    const rollsUp = cache.policyStatesFor(entry.kind.id).length > 0 && concernsHealth(entry, context);
    this.noteDoubts(entry, healthDoubtsOf(decision, context));
    const health = rollsUp ? this.healthOf(entry, context) : undefined;
    for (const kindId of decision.missingKinds) cache.store.demand(kindId);

    const evaluation = { decision, health: this.settled ? health : undefined };
    this.record(entry, evaluation, decision.reads, contributionsOf(decision));
    if (rollsUp && !this.settled) this.deferred.add(entry);
    return evaluation;
  }

  private healthOf(parent: CachedObject, cache: CacheReader): HealthDecision {
    const { options, plan } = this.cache.store;
    const context = { doubts: this.doubts, namespaces: options.namespaces, policyStates: plan.policyStates };
    return decideHealth(parent, [...this.contributionsByParent.get(parent.uid)], cache, context);
  }

  private noteDoubts(child: CachedObject, doubts: readonly string[]): void {
    if (this.doubts.update(child, doubts)) this.resync(this.cache.store.plan.rollUpKinds);
  }

  private record(
    entry: CachedObject,
    evaluation: Evaluation,
    reads: readonly string[],
    contributions: readonly Contribution[],
  ): void {
    const { decision } = evaluation;
    const denial = needsWrite(evaluation) ? this.whyRefused?.(entry) : undefined;
    const counters = counterKeysOf(evaluation, denial, this.cache).map((key) => this.counters.of(key));
    const earlier = this.dependencies.get(entry);
    this.deferParents(earlier?.contributions ?? NONE, contributions);
    if (counters.length === 0 && reads.length === 0) return void this.erase(entry);

    // Most decisions read what the last one did, and then the indexes need not change.
    const known = earlier && isSameList(earlier.reads, reads) ? this.uncount(earlier) : this.index(entry, reads);
    const [only] = counters;
    known.counters = only && counters.length === 1 ? this.counters.alone(only) : counters;
    known.contributions = contributions;
    for (const contribution of contributions) this.contributionsByParent.add(contribution.parentUid, contribution);
    counters.forEach((counter, i) => {
      counter.count++;
      const result = decision.results[i];
      if (counter.denied) counter.denial = denial?.message ?? result?.message;
      if (result && counter.reason !== 'Linked')
        counter.example = { name: nameOf(entry), message: denial?.message ?? result.message };
    });
  }

  private index(entry: CachedObject, reads: readonly string[]): Dependencies {
    this.erase(entry);
    const known = { entry, reads: reads.length > 0 ? intern([...reads]) : NONE, counters: NONE, contributions: NONE };
    this.dependencies.set(entry, known);
    for (const key of known.reads) this.readers.add(key, known);
    return known;
  }

  private erase(entry: CachedObject): Dependencies | undefined {
    const known = this.dependencies.get(entry);
    if (!known) return undefined;
    this.dependencies.delete(entry);
    for (const key of known.reads) this.readers.delete(key, known);
    return this.uncount(known);
  }

  private uncount(known: Dependencies): Dependencies {
    for (const counter of known.counters) counter.count--;
    for (const contribution of known.contributions)
      this.contributionsByParent.delete(contribution.parentUid, contribution);
    return known;
  }

  private replace(previous: CachedObject, next: CachedObject | undefined): void {
    this.changed.delete(previous);
    this.deferred.delete(previous);
    if (!next) this.noteDoubts(previous, NONE);
    const known = this.dependencies.get(previous);
    if (!known) return;
    if (!next) return this.deferParents(this.erase(previous)?.contributions ?? NONE, NONE);
    this.dependencies.delete(previous);
    this.dependencies.set((known.entry = next), known);
  }

  private deferParents(before: readonly Contribution[], after: readonly Contribution[]): void {
    const alike = (a: Contribution, b?: Contribution): boolean =>
      a.parentUid === b?.parentUid && a.rule === b.rule && a.status === b.status && a.message === b.message;
    if (before.length === after.length && before.every((one, i) => alike(one, after[i]))) return;
    for (const { parent } of [...before, ...after]) {
      const entry = this.cache.store.get(parent.kindId, parent.namespace, parent.name);
      if (entry) this.deferred.add(entry);
    }
  }
}
