/** The store filled once, for commands: the controller's own decisions, with no watch and no write. */
import { decide } from '../link/decide.ts';
import type { PolicyState } from '../link/context.ts';
import { MENTIONS } from '../match/event.ts';
import type { Catalog } from '../model/catalog.ts';
import { managedOnceWritten, isAnchor, type CachedObject } from '../model/cached-object.ts';
import { ANCHOR_NAMESPACE } from '../model/keys.ts';
import { EVENT, kindIdOf, NAMESPACE } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import type { Unknown } from '../model/reason.ts';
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
  readonly memory?: PersistedState;
  /** Where to look for a kind that the user may not list in all namespaces. */
  readonly homeNamespace?: string;
}

/** A kind may be known in one namespace, while the gap stays for every question that reaches beyond it. */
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

/** How a policy from a file stands. */
export function policyStateFromFile(policy: Policy, mode = policy.mode): PolicyState {
  return { name: policy.name, mode, role: 'active', policy, rules: policy.document.spec.rules, writtenKinds: [] };
}

export class Snapshot {
  readonly store: PartialStore;
  readonly cache: CacheReader;

  constructor(options: SnapshotOptions) {
    this.store = new PartialStore(options);
    this.cache = new CacheReader(this.store);
    if (options.memory) this.cache.memory = options.memory;
    this.store.configure(new WatchPlan(options.policyStates, options.catalog, options.extra));
  }

  /** Feeds that are still to be filled. A decision that meets an owner of a new kind adds one. */
  get unfilled(): WatchSource[] {
    return this.store.watchSources.filter(({ unknown }) => unknown?.brief);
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

  /** Every object that a policy has something to say about, or has marks on. Complete only if nothing is unfilled after it. */
  evaluate(): Evaluation[] {
    const evaluations = new Map<CachedObject, Evaluation>();
    const evaluator = new Evaluator(this.cache);
    const collect = (evaluation: Evaluation): void => {
      const { child, results } = evaluation.decision;
      const entry = this.store.get(child.kind.id, child.namespace, child.name);
      if (entry && (results.length > 0 || child.managed || evaluation.health)) evaluations.set(entry, evaluation);
    };
    this.cache.forgetConditions();
    evaluator.resync();
    evaluator.work(collect);
    this.breakCycles(evaluations);
    return [...evaluations.values()];
  }

  /** The controller writes links one after another, and so refuses the last of a ring. This does the same on paper. */
  private breakCycles(evaluations: Map<CachedObject, Evaluation>): void {
    const gainsOwner = ({ decision: { patch, desired } }: Evaluation): boolean =>
      Boolean(patch?.ownerReferences) && desired.references.length > 0;
    const gaining = [...evaluations].filter(([, evaluation]) => gainsOwner(evaluation));
    const kinds = new Set(gaining.map(([{ kind }]) => kind.id));
    if (!gaining.some(([, { decision }]) => kinds.has(decision.results[0]?.parent?.kind.id ?? ''))) return;
    for (const [entry, evaluation] of gaining) {
      const decision = decide(entry, this.cache);
      if (decision.results[0]?.reason === 'Cycle') evaluations.set(entry, { ...evaluation, decision });
      this.store
        .indexer(entry.kind.id)
        ?.set({ ...entry, managed: managedOnceWritten(decision.desired, this.cache.anchorUid) });
    }
    for (const [entry] of gaining) this.store.indexer(entry.kind.id)?.set(entry);
  }
}

/** Fills a snapshot from saved objects, each with its `apiVersion` and `kind`. What is not among them does not exist. */
export function fillFromObjects(snapshot: Snapshot, objects: readonly KubeObject[]): void {
  const { store, cache } = snapshot;
  let anchor: string | undefined;
  const byKind = new Map<string, KubeObject[]>();
  for (const object of objects) {
    const id = kindIdOf({ apiVersion: object.apiVersion ?? '', kind: object.kind ?? '' });
    const ofKind = byKind.get(id) ?? [];
    ofKind.push(object);
    byKind.set(id, ofKind);
    if (id === NAMESPACE.id && object.metadata.name === ANCHOR_NAMESPACE) anchor = object.metadata.uid ?? anchor;
    // Without kube-system, the anchors that are in place must not look stale.
    anchor ??= object.metadata.ownerReferences?.find(isAnchor)?.uid;
  }
  cache.anchorUid = anchor ?? cache.anchorUid;
  for (const watchSource of snapshot.unfilled) {
    const { id } = watchSource.projection.kind;
    for (const object of byKind.get(id === MENTIONS.id ? EVENT.id : id) ?? []) {
      if (watchSource.namespace === undefined || watchSource.namespace === object.metadata.namespace)
        store.put(id, object);
    }
    watchSource.unknown = undefined;
  }
}
