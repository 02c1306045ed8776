/** Follows the kinds that the cluster serves, as CRDs and aggregated APIs come and go. */
import { isDeepStrictEqual } from 'node:util';
import { distinctUntilChanged, Observable } from 'rxjs';
import { Catalog } from '../model/catalog.ts';
import { CRD, resourceName, type Kind } from '../model/kind.ts';
import { backoffMs, sleep } from './backoff.ts';
import type { Client } from './client.ts';
import { readDefinition } from './definition.ts';
import { discover, sorted } from './discovery.ts';
import { hasCode, retryAfterMs } from './errors.ts';
import { inform, type InformerEvent, type InformerOptions } from './informer.ts';

/** Aggregated APIs have no CRD to watch. */
const POLL_MS = 30_000;
/** An API server that is starting leaves aggregated APIs out of discovery. One that stays away for longer is gone. */
const LAG_MS = 60_000;

class CatalogWatch {
  /** By each CRD's name: its kinds, if it had to be read because discovery was without it. */
  private definitions = new Map<string, Promise<Kind[]> | undefined>();
  private incoming: typeof this.definitions | undefined;
  private definitionsKnown = false;
  /** The kinds in `last` that have a CRD, by its name. */
  private defined = new Set<string>();
  private absentSince = new Map<string, number>();
  private last = new Catalog([]);
  private alarm = new AbortController();
  private rounds = 0;

  hear(event: InformerEvent): void {
    if (event.type === 'listing') this.incoming = new Map();
    else if (event.type === 'put') (this.incoming ?? this.definitions).set(event.object.metadata.name, undefined);
    else if (event.type === 'delete') this.definitions.delete(event.object.metadata.name);
    else if (event.type === 'listed')
      [this.definitions, this.incoming] = [this.incoming ?? this.definitions, undefined];
    // Without the right to list CRDs, discovery has to do. Any other failure is a time when it may be incomplete.
    const isNews = event.type === 'failed' ? !this.definitionsKnown && hasCode(event.error, 403) : !this.incoming;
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
        if (this.definitionsKnown) {
          const found = await discover(client, signal);
          emit((this.last = this.withDoubts(found, await this.undiscovered(found, client, signal))));
        }
      } catch (error) {
        if (!signal.aborted) onError(error);
        pause = Math.max(retryAfterMs(error), 1000);
      }
      // Soon after a change, because discovery trails it, and then ever less often.
      await sleep(backoffMs(1 + 2 * this.rounds++, 200, POLL_MS), this.alarm.signal);
      await sleep(pause || (this.definitionsKnown && this.last.kinds.length > 0 ? 50 : 0), signal);
    }
  }

  /** Discovery trails the CRDs, above all while the server starts. For one that it lacks, the CRD itself is asked. */
  private async undiscovered(found: Catalog, client: Client, signal: AbortSignal): Promise<Kind[]> {
    const served = new Set(found.kinds.map(resourceName));
    const { definitions } = this;
    const kinds: Kind[] = [];
    for (const [name, known] of definitions) {
      if (served.has(name)) continue;
      const reading = known ?? readDefinition(client, name, signal);
      definitions.set(name, reading);
      reading.catch(() => definitions.has(name) && definitions.set(name, undefined));
      kinds.push(...(await reading).filter(({ id }) => !found.find(id)));
    }
    return kinds;
  }

  /** A kind that vanishes takes its links with it, so it must be sure to be gone. Until then it is taken to be there. */
  private withDoubts(found: Catalog, undiscovered: readonly Kind[]): Catalog {
    const now = performance.now();
    const sure = [...found.kinds, ...undiscovered];
    const ids = new Set(sure.map(({ id }) => id));
    const absent = this.last.kinds.filter((kind) => !ids.has(kind.id) && !this.defined.has(resourceName(kind)));
    this.absentSince = new Map(absent.map(({ id }) => [id, this.absentSince.get(id) ?? now]));
    const kept = absent.filter(
      ({ id, group }) => found.doubtful.has(group) || now - (this.absentSince.get(id) ?? now) < LAG_MS,
    );
    const hasDefinition = (name: string): boolean => this.definitions.has(name) || this.defined.has(name);
    this.defined = new Set(sure.map(resourceName).filter(hasDefinition));
    return new Catalog(sorted([...sure, ...kept]), found.doubtful);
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
    subscriber.add(
      inform(client, { kind: CRD, metadataOnly: true }, options).subscribe((event) => {
        if (event.type === 'failed' && !hasCode(event.error, 403)) options.onError(event.error);
        if ('object' in event) client.writeVersions.forget(event.object.metadata.name);
        watch.hear(event);
      }),
    );
    subscriber.add(options.hints.subscribe(() => watch.lookAgain()));
    void watch.run(client, stop.signal, (catalog) => subscriber.next(catalog), options.onError);
    return () => stop.abort();
  }).pipe(distinctUntilChanged((a, b) => isDeepStrictEqual([a.kinds, a.doubtful], [b.kinds, b.doubtful])));
}
