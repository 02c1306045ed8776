/** Tracks the writes that a policy still owes, and those that keep failing. Its Ready condition depends on both. */
import { nameOf, parseKey, type CachedObject } from '../../model/cached-object.ts';
import { messageOf } from '../../model/errors.ts';
import type { ChildCounter } from '../../evaluator/counts.ts';
import type { Context } from '../context.ts';
import { ownReport, type PolicyObject } from '../../cache/policies.ts';

/** One write can call for another, so the cache is searched again. The limit keeps a stream of new children from delaying Ready for ever. */
const SEARCHES = 3;
/** A write that has failed for less time than this is taken for a hiccup. */
const PATIENCE_MS = 5000;
/** In a long queue each retry comes late, so this many objects that have failed once count as well. */
const MANY_FAILURES = 10;

interface Progress {
  readonly generation: string;
  searches: number;
  owed: CachedObject[];
}

interface Failure {
  readonly since: number;
  readonly attempts: number;
  readonly message: string;
}

type Parts = Pick<Context, 'store' | 'evaluator' | 'cache' | 'expectations' | 'options'>;

export class Backlog {
  /** By the policy's name. */
  private readonly progress = new Map<string, Progress>();
  /** By the object's key. */
  private readonly failures = new Map<string, Failure>();

  constructor(private readonly parts: Parts) {}

  get hasFailures(): boolean {
    return this.failures.size > 0;
  }

  failed(key: string, error: unknown): void {
    const { since = performance.now(), attempts = 0 } = this.failures.get(key) ?? {};
    this.failures.set(key, { since, attempts: attempts + 1, message: messageOf(error) });
  }

  succeeded(key: string): void {
    this.failures.delete(key);
  }

  /** The object and the server's answer, if writes that the policy owes keep failing. */
  persistentFailure(policy: PolicyObject): string | undefined {
    const { store, evaluator } = this.parts;
    const owes = this.owedBy(policy);
    const failing = [...this.failures].flatMap(([key, failure]) => {
      const { kindId, namespace, name } = parseKey(key);
      const entry = store.get(kindId, namespace, name);
      return entry && evaluator.countersOf(entry).some(owes) ? { entry, ...failure } : [];
    });
    const first = failing.find(
      ({ since, attempts }) =>
        performance.now() - since >= PATIENCE_MS && (attempts > 1 || failing.length >= MANY_FAILURES),
    );
    if (!first) return undefined;
    return `cannot write ${nameOf(first.entry)}${failing.length > 1 ? ` and ${failing.length - 1} more` : ''}: ${first.message}`;
  }

  /** Whether the writes of the policy's generation are done. Ask only when every object has been decided. */
  isDone(policy: PolicyObject): boolean {
    const { store, evaluator, expectations, options } = this.parts;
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
    const inFlight = (ownReport(policy.status, options).writtenKinds ?? []).filter((id) =>
      expectations.includesKind(id),
    );
    const pending = evaluator.counters.all().filter(owes);
    const kinds = new Set([...inFlight, ...pending.map(({ kindId }) => kindId)]);
    progress.owed = [...kinds].flatMap((id) => [...(store.indexer(id)?.entries() ?? [])].filter(isOwed));
    progress.searches = progress.owed.length > 0 ? progress.searches + 1 : SEARCHES;
    return progress.owed.length === 0;
  }

  /** Call this when the policy cannot work, because writes pile up meanwhile. */
  reset(name: string): void {
    this.progress.delete(name);
  }

  /** A link that names no existing policy may be this one's, if it is on a kind that this one has written. */
  private owedBy({ metadata, status }: PolicyObject): (counter: ChildCounter) => boolean {
    const { cache, options } = this.parts;
    const { writtenKinds = [] } = ownReport(status, options);
    return ({ policy, kindId, pending }) =>
      pending && (policy === metadata.name || (writtenKinds.includes(kindId) && !cache.policyState(policy)));
  }
}
