/** The cache of the objects that the policies need. It also knows whether each kind is synced. */
import { isDeepStrictEqual } from 'node:util';
import { Subject } from 'rxjs';
import { mentionedIn, MENTIONS } from '../match/event.ts';
import { Catalog, isWatchable } from '../model/catalog.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { resourceName, splitKindId, type Kind } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import type { Unknown } from '../model/reason.ts';
import { discoveryFailure } from '../policy/kinds.ts';
import { transform, isSame } from './transform.ts';
import { WatchPlan } from './watch-plan.ts';
import { Projection } from './projection.ts';
import { Indexer } from './indexer.ts';

/** A cached object was added, removed, or replaced by one that differs in a field that Kinship reads. */
export interface CacheChange {
  readonly previous?: CachedObject;
  readonly next?: CachedObject;
  /** What `next` was made from. It must not be kept. */
  readonly object?: KubeObject;
}

/** One list and watch: a kind in all namespaces, or in one. */
export interface WatchSource {
  readonly projection: Projection;
  readonly namespace: string | undefined;
  /** Why the cache may differ from the cluster. Undefined while the watch is synced. */
  unknown: Unknown | undefined;
}

export interface StoreOptions {
  readonly instanceLabels: readonly string[];
  /** Default: all. Cluster-scoped kinds are in scope either way. */
  readonly namespaces?: readonly string[];
}

interface KindCache {
  readonly indexer: Indexer;
  projection: Projection;
  /** These keep their identity until a relist is needed, which is how the informers know to restart. */
  watchSources: readonly WatchSource[];
}

export function unlisted(kind: Kind): Unknown {
  return { reason: 'Waiting', message: `${resourceName(kind)} are not listed yet`, transient: true };
}

export class Store {
  plan = new WatchPlan([], new Catalog([]));
  /** At first those of the options. Only `trackBy` changes them. */
  instanceLabels: readonly string[];
  readonly changes = new Subject<CacheChange>();
  /** Emits when there is a new watch source because a decision needs owners of a kind that no policy names. */
  readonly demands = new Subject<void>();
  private readonly kindCaches = new Map<string, KindCache>();
  private readonly demanded = new Set<string>();

  constructor(readonly options: StoreOptions) {
    this.instanceLabels = options.instanceLabels;
  }

  get watchSources(): WatchSource[] {
    return [...this.kindCaches.values()].flatMap(({ watchSources }) => watchSources);
  }

  /** Keeps each watch source that still covers the new plan, and replaces the others. */
  configure(plan: WatchPlan): void {
    const eventsOf = ({ eventMatchers }: WatchPlan): string[] =>
      eventMatchers.map(({ reason, pattern }) => `${reason}\n${pattern.pattern()}`);
    const earlierEvents = eventsOf(this.plan);
    const newEvents = eventsOf(plan).some((matcher) => !earlierEvents.includes(matcher));
    this.plan = plan;
    if (plan.projections.size === 0) this.demanded.clear();
    const ancestors = [...this.demanded]
      .flatMap((id) => plan.catalog.find(id) ?? [])
      .map((kind) => [kind.id, new Projection(kind)] as const);
    const wanted = new Map([...ancestors, ...plan.projections]);
    for (const [id, { indexer }] of this.kindCaches) {
      indexer.dropIndexes();
      if (wanted.has(id)) continue;
      for (const entry of indexer.entries()) this.remove(entry);
      this.kindCaches.delete(id);
    }
    for (const [id, projection] of wanted) {
      const kindCache = this.kindCaches.get(id);
      const suffices = kindCache?.projection.covers(projection) && !(id === MENTIONS.id && newEvents);
      if (kindCache && suffices && kindCache.projection.metadataOnly === projection.metadataOnly)
        kindCache.projection = projection;
      else this.open(projection, kindCache?.indexer);
    }
  }

  /** An object's Git origin depends on the labels, so new ones replace every watch source. True if they are new. */
  trackBy(instanceLabels: readonly string[]): boolean {
    if (isDeepStrictEqual(instanceLabels, this.instanceLabels)) return false;
    this.instanceLabels = instanceLabels;
    for (const { projection, indexer } of this.kindCaches.values()) this.open(projection, indexer);
    return true;
  }

  /** Adds a watch source for a kind, if the cluster serves it, because a decision needs owners of that kind. */
  demand(kindId: string): void {
    const kind = this.plan.catalog.find(kindId);
    if (!kind || !isWatchable(kind)) return;
    this.demanded.add(kindId);
    if (this.kindCaches.has(kindId)) return;
    this.open(new Projection(kind));
    this.demands.next();
  }

  isDemanded(kindId: string): boolean {
    return this.demanded.has(kindId);
  }

  indexer(kindId: string): Indexer | undefined {
    return this.kindCaches.get(kindId)?.indexer;
  }

  /** The namespace is ignored for a cluster-scoped kind. */
  get(kindId: string, namespace: string, name: string): CachedObject | undefined {
    const kindCache = this.kindCaches.get(kindId);
    return kindCache?.indexer.get(kindCache.projection.kind.namespaced ? namespace : '', name);
  }

  /** The objects of one kind. There are none if the kind is not watched. */
  entriesOf(kindId: string): CachedObject[] {
    return [...(this.indexer(kindId)?.entries() ?? [])];
  }

  *entries(): Generator<CachedObject, void, void> {
    for (const [id, { indexer }] of this.kindCaches) if (id !== MENTIONS.id) yield* indexer.entries();
  }

  whyUnknown(kindId: string, namespace?: string): Unknown | undefined {
    const watchSources = this.kindCaches.get(kindId)?.watchSources;
    if (!watchSources) {
      const { group } = splitKindId(kindId);
      return this.plan.catalog.doubtful.has(group) && !this.plan.catalog.find(kindId)
        ? discoveryFailure(group)
        : undefined;
    }
    if (watchSources[0]?.namespace === undefined) return watchSources[0]?.unknown;
    if (!namespace) return watchSources.find(({ unknown }) => unknown)?.unknown;
    const watchSource = watchSources.find((one) => one.namespace === namespace);
    return watchSource
      ? watchSource.unknown
      : { reason: 'Waiting', message: `namespace ${namespace} is not watched`, outOfScope: true };
  }

  /** Returns the cached object, or undefined if this object is not kept. */
  put(kindId: string, object: KubeObject): CachedObject | undefined {
    const kindCache = this.kindCaches.get(kindId);
    if (!kindCache) return undefined;
    const previous = this.get(kindId, object.metadata.namespace ?? '', object.metadata.name);
    // Of all Events, only those whose message names a child are kept.
    if (kindId === MENTIONS.id && !this.plan.eventMatchers.some((matcher) => mentionedIn(matcher, object).length > 0)) {
      if (previous) this.remove(previous);
      return undefined;
    }
    const next = transform(object, kindCache.projection, this.instanceLabels, previous);
    if (previous && isSame(previous, next)) {
      previous.resourceVersion = next.resourceVersion;
      return previous;
    }
    kindCache.indexer.set(next);
    this.changes.next({ previous, next, object });
    return next;
  }

  remove(entry: CachedObject): void {
    this.indexer(entry.kind.id)?.delete(entry);
    this.changes.next({ previous: entry });
  }

  private open(projection: Projection, indexer = new Indexer()): void {
    const { kind } = projection;
    const unknown = unlisted(kind);
    const namespaces = (kind.namespaced && this.options.namespaces) || [undefined];
    this.kindCaches.set(kind.id, {
      indexer,
      projection,
      watchSources: namespaces.map((namespace) => ({ projection, namespace, unknown })),
    });
  }
}
