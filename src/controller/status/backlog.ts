/** Tracks the writes that a policy still owes, and those that keep failing. Its Ready condition depends on both. */
import { nameOf, parseKey, type CachedObject } from '../../model/cached-object.ts';
import { messageOf } from '../../model/errors.ts';
import type { ChildCounter } from '../../evaluator/counts.ts';
import type { Evaluator } from '../../evaluator/evaluator.ts';
import type { CacheReader } from '../../cache/reader.ts';
import type { Requeue } from '../../kube/work-queue.ts';
import type { Expectations } from '../expectations.ts';
import { ownReport, type PolicyObject } from '../../cache/policies.ts';

/** One write can cause another, so the cache is searched again, but not so often that new children delay Ready for ever. */
const SEARCHES = 3;
/** A write that has failed for less time than this is not reported yet. */
const PERSISTENT_AFTER_MS = 5000;
/** In a long queue each retry comes late, so this many objects that have failed once count as well. */
const MANY_FAILURES = 10;

interface GenerationProgress {
  readonly generation: string;
  searches: number;
  owed: CachedObject[];
}

interface Failure {
  readonly since: number;
  readonly attempts: number;
  readonly message: string;
}

export class Backlog {
  /** By the policy's name. */
  private readonly progress = new Map<string, GenerationProgress>();
  /** By the object's key. */
  private readonly failures = new Map<string, Failure>();

  constructor(
    private readonly cache: CacheReader,
    private readonly evaluator: Evaluator,
    private readonly expectations: Expectations,
  ) {}

  get hasFailures(): boolean {
    return this.failures.size > 0;
  }

  /** Records whether a reconcile failed, and then calls `ended`. A requeue is neither a success nor a failure. */
  async track(key: string, reconcile: Promise<Requeue>, ended: () => void): Promise<Requeue> {
    try {
      const requeue = await reconcile;
      if (!requeue) this.failures.delete(key);
      return requeue;
    } catch (error) {
      const { since = performance.now(), attempts = 0 } = this.failures.get(key) ?? {};
      this.failures.set(key, { since, attempts: attempts + 1, message: messageOf(error) });
      throw error;
    } finally {
      ended();
    }
  }

  /** The object and the server's answer, if writes that the policy owes keep failing. */
  persistentFailure(policy: PolicyObject): string | undefined {
    const owes = this.owedBy(policy);
    const failing = [...this.failures].flatMap(([key, failure]) => {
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

  /** Crosses off finished writes, and returns whether the generation's are all done. The evaluator must be idle. */
  advance(policy: PolicyObject): boolean {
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
    if (progress.owed.length > 0) return false;
    if (progress.searches >= SEARCHES) return true;

    // A write that was sent for the previous generation may still land on an object that looks right in the cache.
    const inFlight = (ownReport(policy.status, store.options).writtenKinds ?? []).filter((id) =>
      expectations.includesKind(id),
    );
    const pending = evaluator.counters.all().filter(owes);
    const kinds = new Set([...inFlight, ...pending.map(({ kindId }) => kindId)]);
    progress.owed = [...kinds].flatMap((id) => [...(store.indexer(id)?.entries() ?? [])].filter(isOwed));
    progress.searches = progress.owed.length > 0 ? progress.searches + 1 : SEARCHES;
    return progress.owed.length === 0;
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
