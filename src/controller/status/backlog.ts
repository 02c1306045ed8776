/** Tracks the writes that a policy still owes, and those that keep failing. Its Ready condition depends on both. */
import { nameOf, parseKey, type CachedObject, type ObjectKey } from '../../model/cached-object.ts';
import { messageOf } from '../../model/errors.ts';
import { total, type ChildCounter } from '../../evaluator/counts.ts';
import type { Evaluator } from '../../evaluator/evaluator.ts';
import type { CacheReader } from '../../cache/reader.ts';
import type { Requeue } from '../../kube/work-queue.ts';
import type { Expectations } from '../expectations.ts';
import type { WriteFailures } from '../write-failures.ts';
import { ownReport, type PolicyObject } from '../../cache/policies.ts';

/** One write can cause another, so the cache is searched again, but not so often that new children delay Ready for ever. */
const SEARCHES = 3;
/** A write that has failed for less time than this is not reported yet. */
const PERSISTENT_AFTER_MS = 5000;
/** In a long queue each retry comes late, so this many objects that have failed once count as well. */
const MANY_FAILURES = 10;
/** A conflict is ordinary, so it counts as a failure only when it comes this many times in a row. */
const MANY_CONFLICTS = 3;

interface GenerationProgress {
  readonly generation: string;
  searches: number;
  owed: CachedObject[];
}

export class Backlog {
  /** By the policy's name. */
  private readonly progress = new Map<string, GenerationProgress>();

  constructor(
    private readonly cache: CacheReader,
    private readonly evaluator: Evaluator,
    private readonly expectations: Expectations,
    private readonly failures: WriteFailures,
  ) {}

  get hasFailures(): boolean {
    return this.failures.streaks.size > 0;
  }

  /** Records whether a reconcile failed, and then calls `ended`. A wait is neither a success nor a failure. */
  async track(key: ObjectKey, reconcile: Promise<Requeue>, ended: () => void): Promise<Requeue> {
    try {
      const requeue = await reconcile;
      if (requeue?.conflict !== undefined) this.failures.extendStreak(key, requeue.conflict, true);
      else if (!requeue) this.failures.endStreak(key);
      return requeue;
    } catch (error) {
      this.failures.extendStreak(key, messageOf(error), false);
      throw error;
    } finally {
      ended();
    }
  }

  /** The object and the server's answer, if writes that the policy owes keep failing. */
  persistentFailure(policy: PolicyObject): string | undefined {
    const owes = this.owedBy(policy);
    const failing = [...this.failures.streaks].flatMap(([key, failure]) => {
      if (failure.isConflict && failure.attempts < MANY_CONFLICTS) return [];
      const { kindId, namespace, name } = parseKey(key);
      const entry = this.cache.store.get(kindId, namespace, name);
      return entry && this.evaluator.countersOf(entry).some(owes) ? { entry, ...failure } : [];
    });
    const first = failing.find(
      ({ since, attempts }) =>
        performance.now() - since >= PERSISTENT_AFTER_MS && (attempts > 1 || failing.length >= MANY_FAILURES),
    );
    if (!first) return undefined;
    return `cannot write ${nameOf(first.entry)}${failing.length > 1 ? ` and ${failing.length - 1} more` : ''}: ${first.message}`;
  }

  /** Whether the writes of the policy's generation were all done at the last `advance`. */
  isDone({ metadata: { name, uid, generation } }: PolicyObject): boolean {
    const progress = this.progress.get(name);
    return (
      progress?.generation === `${uid}/${generation}` && progress.searches >= SEARCHES && progress.owed.length === 0
    );
  }

  /** Crosses off finished writes. The evaluator must be idle. */
  advance(policy: PolicyObject): void {
    const { evaluator, expectations } = this;
    const { store } = this.cache;
    const { name, uid, generation } = policy.metadata;
    let progress = this.progress.get(name);
    if (progress?.generation !== `${uid}/${generation}`)
      this.progress.set(name, (progress = { generation: `${uid}/${generation}`, searches: 0, owed: [] }));

    const owes = this.owedBy(policy);
    const isOwed = (seen: CachedObject): boolean => {
      const entry = store.get(seen.kind.id, seen.namespace, seen.name);
      return (
        entry !== undefined && (expectations.get(entry.uid) !== undefined || evaluator.countersOf(entry).some(owes))
      );
    };
    for (let last = progress.owed.at(-1); last && !isOwed(last); last = progress.owed.at(-1)) progress.owed.pop();
    const pending = evaluator.counters.all().filter(owes);
    // The list keeps the old version of each written object in memory, so it is thinned out as the backlog shrinks.
    if (total(pending) < 0.9 * progress.owed.length) progress.owed = progress.owed.filter(isOwed);
    if (progress.owed.length > 0 || progress.searches >= SEARCHES) return;

    // A write that was sent for the previous generation may still land on an object that looks right in the cache.
    const inFlight = (ownReport(policy.status, store.options).writtenKinds ?? []).filter((id) =>
      expectations.includesKind(id),
    );
    const kinds = new Set([...inFlight, ...pending.map(({ kindId }) => kindId)]);
    progress.owed = [...kinds].flatMap((id) => store.entriesOf(id).filter(isOwed));
    progress.searches = progress.owed.length > 0 ? progress.searches + 1 : SEARCHES;
  }

  /** Whether no object of the kind has a write due or under way that may concern the policy. */
  isQuiet(policy: PolicyObject, kindId: string): boolean {
    const due = this.evaluator.counters.all().filter(this.owedBy(policy));
    return !due.some((counter) => counter.kindId === kindId) && !this.expectations.includesKind(kindId);
  }

  /** Call this when the policy cannot work, because writes pile up meanwhile. */
  reset(name: string): void {
    this.progress.delete(name);
  }

  /** A link that names no existing policy may be this one's, if it is on a kind that this one has written. */
  private owedBy({ metadata, status }: PolicyObject): (counter: ChildCounter) => boolean {
    const { writtenKinds = [] } = ownReport(status, this.cache.store.options);
    return ({ policy, kindId, pending }) =>
      pending && (policy === metadata.name || (writtenKinds.includes(kindId) && !this.cache.policyState(policy)));
  }
}
