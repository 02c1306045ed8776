/** Follows the kinds that the cluster serves, as CRDs and aggregated APIs come and go. */
import { isDeepStrictEqual } from 'node:util';
import { distinctUntilChanged, Observable } from 'rxjs';
import { Catalog } from '../model/catalog.ts';
import { CRD, resourceName, splitKindId } from '../model/kind.ts';
import { backoffMs, sleep } from './backoff.ts';
import type { Client } from './client.ts';
import { discover } from './discovery.ts';
import { retryAfterMs } from './errors.ts';
import { inform, type InformerEvent, type InformerOptions } from './informer.ts';

/** Aggregated APIs have no CRD to watch. */
const POLL_MS = 30_000;
/** Discovery trails a CRD, above all while the server starts. One that stays away for longer serves no version. */
const LAG_MS = 60_000;

class CatalogWatch {
  /** Each CRD's name, and since when discovery has been without it. */
  private definitions = new Map<string, number | undefined>();
  private incoming: Map<string, number | undefined> | undefined;
  private definitionsKnown = false;
  private last = new Catalog([]);
  private alarm = new AbortController();
  private rounds = 0;

  hear(event: InformerEvent): void {
    if (event.type === 'listing') this.incoming = new Map();
    else if (event.type === 'put') (this.incoming ?? this.definitions).set(event.object.metadata.name, undefined);
    else if (event.type === 'delete') this.definitions.delete(event.object.metadata.name);
    else if (event.type === 'listed')
      [this.definitions, this.incoming] = [this.incoming ?? this.definitions, undefined];
    const isNews = event.type === 'failed' ? !this.definitionsKnown : !this.incoming;
    if (isNews) {
      this.definitionsKnown = true;
      this.lookAgain();
    }
  }

  lookAgain(): void {
    this.rounds = 0;
    this.alarm.abort();
  }

  async run(
    client: Client,
    signal: AbortSignal,
    emit: (catalog: Catalog) => void,
    onError: (error: unknown) => void,
  ): Promise<void> {
    signal.addEventListener('abort', () => this.alarm.abort());
    while (!signal.aborted) {
      this.alarm = new AbortController();
      let pause = 0;
      try {
        if (this.definitionsKnown) emit((this.last = this.withDoubts(await discover(client, signal))));
      } catch (error) {
        if (!signal.aborted) onError(error);
        pause = Math.max(retryAfterMs(error), 1000);
      }
      // Soon after a change, because discovery trails it, and then ever less often.
      await sleep(backoffMs(1 + 2 * this.rounds++, 200, POLL_MS), this.alarm.signal);
      await sleep(pause || (this.definitionsKnown && this.last.kinds.length > 0 ? 50 : 0), signal);
    }
  }

  /** A kind that vanishes takes its links with it, so it must be sure to be gone. Until then it is taken to be there. */
  private withDoubts(found: Catalog): Catalog {
    const now = performance.now();
    const served = new Set(found.kinds.map(resourceName));
    const lagging = new Set<string>();
    for (const [name, absentSince = now] of this.definitions) {
      this.definitions.set(name, served.has(name) ? undefined : absentSince);
      if (!served.has(name) && now - absentSince < LAG_MS) lagging.add(name);
    }
    const kept = this.last.kinds.filter(
      (kind) => !found.find(kind.id) && (found.doubtful.has(kind.group) || lagging.has(resourceName(kind))),
    );
    const unseen = [...lagging].filter((name) => !kept.some((kind) => resourceName(kind) === name));
    return new Catalog(
      [...found.kinds, ...kept],
      new Set([...found.doubtful, ...unseen.map((name) => splitKindId(name).group)]),
    );
  }
}

export interface CatalogWatchOptions extends InformerOptions {
  /** Emits when something suggests that the kinds have changed. */
  readonly hints: Observable<unknown>;
  readonly onError: (error: unknown) => void;
}

export function watchCatalog(client: Client, options: CatalogWatchOptions): Observable<Catalog> {
  return new Observable<Catalog>((subscriber) => {
    const [watch, stop] = [new CatalogWatch(), new AbortController()];
    subscriber.add(inform(client, { kind: CRD, metadataOnly: true }, options).subscribe((event) => watch.hear(event)));
    subscriber.add(options.hints.subscribe(() => watch.lookAgain()));
    void watch.run(client, stop.signal, (catalog) => subscriber.next(catalog), options.onError);
    return () => stop.abort();
  }).pipe(distinctUntilChanged((a, b) => isDeepStrictEqual([a.kinds, a.doubtful], [b.kinds, b.doubtful])));
}
