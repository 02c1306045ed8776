/** Runs one informer for each feed that the store asks for, however many policies share it. */
import { Subject, type Subscription } from 'rxjs';
import { collectionOf, unknownFrom } from '../cluster/reads.ts';
import type { Client } from '../kube/client.ts';
import { hasCode } from '../kube/errors.ts';
import { inform, type InformerEvent, type InformerOptions } from '../kube/informer.ts';
import type { CachedObject } from '../model/cached-object.ts';
import type { Kind } from '../model/kind.ts';
import type { Unknown } from '../model/reason.ts';
import { unlisted, type WatchSource, type Store } from '../cache/store.ts';

export class Informers {
  /** A feed's gap has opened, closed or changed. */
  readonly syncChanges = new Subject<WatchSource>();
  /** A kind that discovery lists was not found. */
  readonly notFound = new Subject<void>();
  private readonly running = new Map<WatchSource, Subscription>();

  constructor(
    private readonly client: Client,
    private readonly store: Store,
    private readonly optionsFor: (kind: Kind) => InformerOptions,
  ) {}

  /** Starts and stops informers until they are those that the store wants. */
  align(): void {
    const wanted = new Set(this.store.watchSources);
    for (const [watchSource, subscription] of this.running) {
      if (wanted.has(watchSource)) continue;
      subscription.unsubscribe();
      this.running.delete(watchSource);
    }
    for (const watchSource of wanted) {
      if (this.running.has(watchSource)) continue;
      const events = inform(this.client, collectionOf(watchSource), this.optionsFor(watchSource.projection.kind));
      this.running.set(watchSource, events.subscribe(this.listener(watchSource)));
    }
  }

  stop(): void {
    for (const subscription of this.running.values()) subscription.unsubscribe();
  }

  private listener(watchSource: WatchSource): (event: InformerEvent) => void {
    const { store } = this;
    const { kind } = watchSource.projection;
    /** During a list: what the store had before, and the list has not shown yet. */
    let unseen = new Set<CachedObject>();
    const setUnknown = (unknown: Unknown | undefined): void => {
      const changed = unknown?.message !== watchSource.unknown?.message;
      watchSource.unknown = unknown;
      if (changed) this.syncChanges.next(watchSource);
    };
    return (event) => {
      switch (event.type) {
        case 'listing':
          unseen = new Set(store.indexer(kind.id)?.entries(watchSource.namespace));
          return setUnknown(watchSource.unknown ?? unlisted(kind));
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
          return setUnknown(undefined);
        case 'resumed':
          return setUnknown(undefined);
        case 'failed':
          if (hasCode(event.error, 404)) this.notFound.next();
          return setUnknown(unknownFrom(event.error, kind));
      }
    };
  }
}
