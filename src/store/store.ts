/** The indexed store: the objects that the policies need, and how well each kind of them is known. */
import { mentionedIn, MENTIONS } from '../match/event.ts';
import { Catalog, isWatchable } from '../model/catalog.ts';
import type { Entry } from '../model/entry.ts';
import { resourceName, splitKindId, type Kind } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import type { Gap } from '../model/reason.ts';
import { discoveryGap } from '../policy/kinds.ts';
import { capture, isSame } from './capture.ts';
import { Plan } from './plan.ts';
import { Projection } from './projection.ts';
import { Table } from './table.ts';

/** An entry came, went, or was replaced by one that differs in something of interest. */
export interface Change {
  readonly previous?: Entry;
  readonly next?: Entry;
  /** What `next` was made from. It must not be kept. */
  readonly object?: KubeObject;
}

/** One list and watch: a kind in all namespaces, or in one. */
export interface Feed {
  readonly projection: Projection;
  readonly namespace: string | undefined;
  /** Undefined while the store is in step with the cluster. */
  gap: Gap | undefined;
}

export interface StoreOptions {
  readonly instanceLabels: readonly string[];
  /** Default: all. Cluster-scoped kinds are in scope either way. */
  readonly namespaces?: readonly string[];
}

interface Shelf {
  readonly table: Table;
  projection: Projection;
  /** The same objects, until a relist is needed. */
  feeds: readonly Feed[];
}

export function unlisted(kind: Kind): Gap {
  return { reason: 'Waiting', message: `${resourceName(kind)} are not listed yet`, brief: true };
}

export class Store {
  plan = new Plan([], new Catalog([]));
  onChange: (change: Change) => void = () => undefined;
  /** A decision has come upon an owner of a kind that no policy names, and so there is a new feed. */
  onDemand: () => void = () => undefined;
  private readonly shelves = new Map<string, Shelf>();
  private readonly demanded = new Set<string>();

  constructor(readonly options: StoreOptions) {}

  get feeds(): Feed[] {
    return [...this.shelves.values()].flatMap(({ feeds }) => feeds);
  }

  /** Keeps each feed that will still do, and starts the others afresh. */
  configure(plan: Plan): void {
    const eventsOf = ({ eventMatchers }: Plan): string[] =>
      eventMatchers.map(({ reason, pattern }) => `${reason}\n${pattern.pattern()}`);
    const earlierEvents = eventsOf(this.plan);
    const newEvents = eventsOf(plan).some((matcher) => !earlierEvents.includes(matcher));
    this.plan = plan;
    if (plan.projections.size === 0) this.demanded.clear();
    const ancestors = [...this.demanded]
      .flatMap((id) => plan.catalog.find(id) ?? [])
      .map((kind) => [kind.id, new Projection(kind)] as const);
    const wanted = new Map([...ancestors, ...plan.projections]);
    for (const [id, { table }] of this.shelves) {
      table.dropIndexes();
      if (wanted.has(id)) continue;
      for (const entry of table.entries()) this.remove(entry);
      this.shelves.delete(id);
    }
    for (const [id, projection] of wanted) {
      const shelf = this.shelves.get(id);
      const willDo = shelf?.projection.covers(projection) && !(id === MENTIONS.id && newEvents);
      if (shelf && willDo && shelf.projection.metadataOnly === projection.metadataOnly) shelf.projection = projection;
      else this.open(projection, shelf?.table);
    }
  }

  /** Has a kind watched, if the cluster serves it, because a decision walks through owners of that kind. */
  demand(kindId: string): void {
    const kind = this.plan.catalog.find(kindId);
    if (!kind || !isWatchable(kind)) return;
    this.demanded.add(kindId);
    if (this.shelves.has(kindId)) return;
    this.open(new Projection(kind));
    this.onDemand();
  }

  isDemanded(kindId: string): boolean {
    return this.demanded.has(kindId);
  }

  table(kindId: string): Table | undefined {
    return this.shelves.get(kindId)?.table;
  }

  /** The namespace is ignored for a cluster-scoped kind. */
  get(kindId: string, namespace: string, name: string): Entry | undefined {
    const shelf = this.shelves.get(kindId);
    return shelf?.table.get(shelf.projection.kind.namespaced ? namespace : '', name);
  }

  *entries(): Generator<Entry, void, void> {
    for (const [id, { table }] of this.shelves) if (id !== MENTIONS.id) yield* table.entries();
  }

  gap(kindId: string, namespace?: string): Gap | undefined {
    const feeds = this.shelves.get(kindId)?.feeds;
    if (!feeds) {
      const { group } = splitKindId(kindId);
      return this.plan.catalog.doubtful.has(group) && !this.plan.catalog.find(kindId) ? discoveryGap(group) : undefined;
    }
    if (feeds[0]?.namespace === undefined) return feeds[0]?.gap;
    if (!namespace) return feeds.find(({ gap }) => gap)?.gap;
    const feed = feeds.find((one) => one.namespace === namespace);
    return feed ? feed.gap : { reason: 'Waiting', message: `namespace ${namespace} is not watched`, outOfScope: true };
  }

  /** Returns the entry that now stands for the object, if it is kept at all. */
  put(kindId: string, object: KubeObject): Entry | undefined {
    const shelf = this.shelves.get(kindId);
    if (!shelf) return undefined;
    const previous = this.get(kindId, object.metadata.namespace ?? '', object.metadata.name);
    if (kindId === MENTIONS.id && !this.plan.eventMatchers.some((matcher) => mentionedIn(matcher, object).length > 0)) {
      if (previous) this.remove(previous);
      return undefined;
    }
    const next = capture(object, shelf.projection, this.options.instanceLabels, previous);
    if (previous && isSame(previous, next)) {
      previous.resourceVersion = next.resourceVersion;
      return previous;
    }
    shelf.table.set(next);
    this.onChange({ previous, next, object });
    return next;
  }

  remove(entry: Entry): void {
    this.table(entry.kind.id)?.delete(entry);
    this.onChange({ previous: entry });
  }

  private open(projection: Projection, table = new Table()): void {
    const { kind } = projection;
    const gap = unlisted(kind);
    const namespaces = (kind.namespaced && this.options.namespaces) || [undefined];
    this.shelves.set(kind.id, {
      table,
      projection,
      feeds: namespaces.map((namespace) => ({ projection, namespace, gap })),
    });
  }
}
