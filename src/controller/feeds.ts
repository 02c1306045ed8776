/** Runs one informer for each feed that the store asks for, however many policies share it. */
import { Subject, type Subscription } from 'rxjs';
import type { Client, Collection } from '../cluster/client.ts';
import { hasCode } from '../cluster/errors.ts';
import { inform, type InformerEvent, type InformerOptions } from '../cluster/informer.ts';
import type { Entry } from '../model/entry.ts';
import { messageOf } from '../model/errors.ts';
import { resourceName, type Kind } from '../model/kind.ts';
import type { Gap } from '../model/reason.ts';
import { unlisted, type Feed, type Store } from '../store/store.ts';

export function collectionOf({ projection: { kind, metadataOnly, fieldSelector }, namespace }: Feed): Collection {
  return { kind, namespace, metadataOnly, fieldSelector };
}

export function gapFrom(error: unknown, kind: Kind): Gap {
  if (hasCode(error, 403)) return { reason: 'Forbidden', message: error.message };
  return { reason: 'Waiting', message: `cannot read ${resourceName(kind)}: ${messageOf(error)}` };
}

export class Feeds {
  /** A feed's gap has opened, closed or changed. */
  readonly gapChanges = new Subject<Feed>();
  /** A kind that discovery lists was not found. */
  readonly notFound = new Subject<void>();
  private readonly running = new Map<Feed, Subscription>();

  constructor(
    private readonly client: Client,
    private readonly store: Store,
    private readonly optionsFor: (kind: Kind) => InformerOptions,
  ) {}

  /** Starts and stops informers until they are those that the store wants. */
  align(): void {
    const wanted = new Set(this.store.feeds);
    for (const [feed, subscription] of this.running) {
      if (wanted.has(feed)) continue;
      subscription.unsubscribe();
      this.running.delete(feed);
    }
    for (const feed of wanted) {
      if (this.running.has(feed)) continue;
      const events = inform(this.client, collectionOf(feed), this.optionsFor(feed.projection.kind));
      this.running.set(feed, events.subscribe(this.listener(feed)));
    }
  }

  stop(): void {
    for (const subscription of this.running.values()) subscription.unsubscribe();
  }

  private listener(feed: Feed): (event: InformerEvent) => void {
    const { store } = this;
    const { kind } = feed.projection;
    /** During a list: what the store had before, and the list has not shown yet. */
    let unseen = new Set<Entry>();
    const setGap = (gap: Gap | undefined): void => {
      const changed = gap?.message !== feed.gap?.message;
      feed.gap = gap;
      if (changed) this.gapChanges.next(feed);
    };
    return (event) => {
      switch (event.type) {
        case 'listing':
          unseen = new Set(store.table(kind.id)?.entries(feed.namespace));
          return setGap(feed.gap ?? unlisted(kind));
        case 'put':
        case 'delete': {
          const { namespace = '', name } = event.object.metadata;
          const known = (event.type === 'delete' || unseen.size > 0) && store.get(kind.id, namespace, name);
          if (known) unseen.delete(known);
          if (event.type === 'put') store.put(kind.id, event.object);
          else if (known) store.remove(known);
          return;
        }
        case 'listed':
          unseen.forEach((entry) => store.remove(entry));
          unseen = new Set();
          return setGap(undefined);
        case 'resumed':
          return setGap(undefined);
        case 'failed':
          if (hasCode(event.error, 404)) this.notFound.next();
          return setGap(gapFrom(event.error, kind));
      }
    };
  }
}
