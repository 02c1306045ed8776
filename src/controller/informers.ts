/** Runs one informer for each of the store's watch sources, however many policies share it. */
import { Subject, type Subscription } from 'rxjs';
import { collectionOf, unknownFrom } from '../read/reads.ts';
import type { Client } from '../kube/client.ts';
import { hasCode } from '../kube/errors.ts';
import { reflect, type InformerOptions, type Mirror } from '../kube/informer.ts';
import type { CachedObject } from '../model/cached-object.ts';
import type { Kind } from '../model/kind.ts';
import type { Unknown } from '../model/reason.ts';
import type { Logger } from '../telemetry/logger.ts';
import { unlisted, type WatchSource, type Store } from '../cache/store.ts';

export class Informers {
  /** Emits a watch source when it has synced, has stopped being synced, or fails for a new reason. */
  readonly syncChanges = new Subject<WatchSource>();
  /** Emits when the server answers 404 for a kind that discovery lists. */
  readonly notFound = new Subject<void>();
  private readonly running = new Map<WatchSource, Subscription>();

  constructor(
    private readonly client: Client,
    private readonly store: Store,
    private readonly optionsFor: (kind: Kind) => InformerOptions,
    private readonly log: Logger,
  ) {}

  /** Starts and stops informers until they match the store's watch sources. */
  align(): void {
    const wanted = new Set(this.store.watchSources);
    for (const [watchSource, subscription] of this.running) {
      if (wanted.has(watchSource)) continue;
      subscription.unsubscribe();
      this.running.delete(watchSource);
    }
    for (const source of wanted) if (!this.running.has(source)) this.running.set(source, this.start(source));
  }

  stop(): void {
    for (const subscription of this.running.values()) subscription.unsubscribe();
  }

  private start(source: WatchSource): Subscription {
    const { store } = this;
    const { kind } = source.projection;
    const mirror: Mirror<CachedObject> = {
      items: () => store.indexer(kind.id)?.entries(source.namespace),
      find: ({ metadata }) => store.get(kind.id, metadata.namespace ?? '', metadata.name),
      put: (object) => store.put(kind.id, object),
      remove: (entry) => store.remove(entry),
    };
    return reflect(this.client, collectionOf(source), this.optionsFor(kind), mirror).subscribe((event) => {
      if (event.type === 'failed' && hasCode(event.error, 404)) this.notFound.next();
      if (event.type === 'failed') this.setUnknown(source, unknownFrom(event.error, kind));
      else this.setUnknown(source, event.type === 'listing' ? (source.unknown ?? unlisted(kind)) : undefined);
    });
  }

  private setUnknown(source: WatchSource, unknown: Unknown | undefined): void {
    const changed = unknown?.message !== source.unknown?.message;
    source.unknown = unknown;
    if (!changed) return;
    const fields = { kind: source.projection.kind.id, namespace: source.namespace };
    if (!unknown) this.log.debug('a watch has synced', fields);
    else if (!unknown.transient) this.log.warn(unknown.message, { ...fields, reason: unknown.reason });
    this.syncChanges.next(source);
  }
}
