/** A store that is filled once, so that commands can make the controller's decisions without watching or writing. */
import { tryDecide } from '../link/decide.ts';
import type { PolicyState } from '../link/context.ts';
import { MENTIONS } from '../match/event.ts';
import type { Catalog } from '../model/catalog.ts';
import { managedOnceWritten, isAnchor, nameOf, type CachedObject } from '../model/cached-object.ts';
import { groupBy } from '../model/group-by.ts';
import { ANCHOR_NAMESPACE } from '../model/keys.ts';
import { EVENT, kindIdOf, NAMESPACE } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import type { Unknown } from '../model/reason.ts';
import { listed } from '../model/text.ts';
import type { Policy } from '../policy/policy.ts';
import type { Evaluation } from './evaluation.ts';
import { Evaluator } from './evaluator.ts';
import { WatchPlan, type KindFields } from '../cache/watch-plan.ts';
import { Store, type WatchSource, type StoreOptions } from '../cache/store.ts';
import { CacheReader, type PersistedState } from '../cache/reader.ts';

export interface SnapshotOptions extends StoreOptions {
  readonly policyStates: readonly PolicyState[];
  readonly catalog: Catalog;
  /** Kinds and fields to load beyond what the policies need. */
  readonly extra?: readonly KindFields[];
  readonly state?: PersistedState;
  /** Where to look for a kind that the user may not list in all namespaces. */
  readonly homeNamespace?: string;
}

/** A store in which a kind can be known in the home namespace while it stays unknown in all others. */
class PartialStore extends Store {
  readonly knownAtHome = new Set<string>();

  constructor(override readonly options: SnapshotOptions) {
    super(options);
  }

  override whyUnknown(kindId: string, namespace?: string): Unknown | undefined {
    const known = this.knownAtHome.has(kindId) && namespace === this.options.homeNamespace;
    return known ? undefined : super.whyUnknown(kindId, namespace);
  }
}

/** A policy from a file is active and has written nothing yet. */
export function policyStateFromFile(policy: Policy, mode = policy.mode): PolicyState {
  return { name: policy.name, mode, role: 'active', policy, rules: policy.document.spec.rules, writtenKinds: [] };
}

export class Snapshot {
  readonly store: PartialStore;
  readonly cache: CacheReader;
  private readonly failures = new Map<string, string>();

  constructor(options: SnapshotOptions) {
    this.store = new PartialStore(options);
    this.cache = new CacheReader(this.store);
    if (options.state) this.cache.state = options.state;
    this.store.configure(new WatchPlan(options.policyStates, options.catalog, options.extra));
  }

  /** The lists that are still to be read. A decision that meets an owner of a new kind adds one. */
  get unfilled(): WatchSource[] {
    return this.store.watchSources.filter(({ unknown }) => unknown?.transient);
  }

  /** One warning for each cause that kept an object from being read or decided. */
  get objectErrors(): string[] {
    const errors = [...this.failures];
    for (const entry of this.store.entries()) if (entry.unreadable) errors.push([nameOf(entry), entry.unreadable]);
    return [...groupBy(errors, ([, cause]) => cause)].map(
      ([cause, all]) => `cannot evaluate ${listed(all.map(([name]) => name))} in full: ${cause}`,
    );
  }

  /** Runs `read` on the cache, and adds the kinds of owners that it missed to what is unfilled. */
  demandFor(read: (cache: CacheReader) => unknown): void {
    const missingKinds: string[] = [];
    read(this.cache.recording({ reads: [], missingKinds }));
    for (const kindId of missingKinds) this.store.demand(kindId);
  }

  /** Fills the snapshot and reads it. A read may meet an owner of a new kind, so both repeat until no kind is missing. */
  async fillAndRead<T>(fill: () => Promise<void> | void, read: () => T): Promise<T> {
    for (;;) {
      await fill();
      const result = read();
      if (this.unfilled.length === 0) return result;
    }
  }

  /** Evaluates each object that a policy matches or has written on. It is complete only if nothing is then unfilled. */
  evaluate(): Evaluation[] {
    const evaluations = new Map<CachedObject, Evaluation>();
    const evaluator = new Evaluator(this.cache);
    const collect = (evaluation: Evaluation): void => {
      const { child, results, failure } = evaluation.decision;
      if (failure !== undefined) this.failures.set(nameOf(child), failure);
      const entry = this.store.get(child.kind.id, child.namespace, child.name);
      if (entry && (results.length > 0 || child.managed || evaluation.health)) evaluations.set(entry, evaluation);
    };
    this.cache.forgetConditions();
    evaluator.resync();
    evaluator.work(collect);
    this.breakCycles(evaluations);
    return [...evaluations.values()];
  }

  /** The controller writes links one at a time, and so refuses the link that would close a cycle. This simulates that. */
  private breakCycles(evaluations: Map<CachedObject, Evaluation>): void {
    const gainsOwner = ({ decision: { patch, desired } }: Evaluation): boolean =>
      Boolean(patch?.ownerReferences) && desired.references.length > 0;
    const gaining = [...evaluations].filter(([, evaluation]) => gainsOwner(evaluation));
    const kinds = new Set(gaining.map(([{ kind }]) => kind.id));
    if (!gaining.some(([, { decision }]) => kinds.has(decision.results[0]?.parent?.kind.id ?? ''))) return;
    for (const [entry, evaluation] of gaining) {
      const decision = tryDecide(entry, this.cache);
      if (decision.results[0]?.reason === 'Cycle') evaluations.set(entry, { ...evaluation, decision });
      this.store
        .indexer(entry.kind.id)
        ?.set({ ...entry, managed: managedOnceWritten(decision.desired, this.cache.anchorUid) });
    }
    for (const [entry] of gaining) this.store.indexer(entry.kind.id)?.set(entry);
  }
}

/** Fills a snapshot from saved objects, each with its `apiVersion` and `kind`. Any other object counts as absent. */
export function fillFromObjects(snapshot: Snapshot, objects: readonly KubeObject[]): void {
  const { store, cache } = snapshot;
  const byKind = groupBy(objects, ({ apiVersion = '', kind = '' }) => kindIdOf({ apiVersion, kind }));
  const namespace = byKind
    .get(NAMESPACE.id)
    ?.findLast(({ metadata }) => metadata.name === ANCHOR_NAMESPACE && metadata.uid);
  // If kube-system was not saved, take its UID from an anchor, so that the existing anchors do not look stale.
  const anchor = objects.flatMap(({ metadata }) => metadata.ownerReferences ?? []).find(isAnchor);
  cache.anchorUid = namespace?.metadata.uid ?? anchor?.uid ?? cache.anchorUid;
  for (const watchSource of snapshot.unfilled) {
    const { id } = watchSource.projection.kind;
    for (const object of byKind.get(id === MENTIONS.id ? EVENT.id : id) ?? []) {
      if (watchSource.namespace === undefined || watchSource.namespace === object.metadata.namespace)
        store.put(id, object);
    }
    watchSource.unknown = undefined;
  }
}
