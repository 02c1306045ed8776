/** Follows the kinds that the cluster serves, as CRDs and aggregated APIs come and go. */
import { isDeepStrictEqual } from 'node:util';
import { distinctUntilChanged, Observable } from 'rxjs';
import { Catalog } from '../model/catalog.ts';
import { CRD, resourceName, type Kind } from '../model/kind.ts';
import { messageOf } from '../model/errors.ts';
import type { Logger } from '../telemetry/logger.ts';
import { backoffMs, sleep } from './backoff.ts';
import type { Client } from './client.ts';
import { readDefinition } from './definition.ts';
import { discover, sortKinds } from './discovery.ts';
import { hasCode, retryAfterMs } from './errors.ts';
import { reflect, type InformerOptions, type Mirror, type SyncEvent } from './informer.ts';
import type { WriteVersions } from './write-version.ts';

/** Discovery is also polled, because aggregated APIs have no CRD to watch. */
const POLL_MS = 30_000;
/** A starting API server leaves aggregated APIs out of discovery. One that is missing for longer than this is gone. */
const LAG_MS = 60_000;

function warn(log: Logger, error: unknown): void {
  log.warn('cannot discover the kinds that the cluster serves', { error: messageOf(error) });
}

class CatalogWatch {
  /** Every CRD by name, with its kinds if the CRD had to be read because discovery did not list it. */
  readonly definitions = new Map<string, Promise<Kind[]> | undefined>();
  listing = false;
  private definitionsKnown = false;
  /** The names of the CRDs that define kinds in `last`. */
  private defined = new Set<string>();
  private absentSince = new Map<string, number>();
  private last = new Catalog([]);
  private interrupt = new AbortController();
  private rounds = 0;

  syncChanged(event: SyncEvent): void {
    if (event.type !== 'failed') this.listing = event.type === 'listing';
    // Without the right to list CRDs, discovery alone has to do. After any other failure it may be incomplete.
    if (event.type === 'failed' ? !this.definitionsKnown && hasCode(event.error, 403) : !this.listing) {
      this.definitionsKnown = true;
      this.rediscover();
    }
  }

  rediscover(): void {
    this.rounds = 0;
    this.interrupt.abort();
  }

  async run(client: Client, signal: AbortSignal, emit: (catalog: Catalog) => void, log: Logger): Promise<void> {
    signal.addEventListener('abort', () => this.interrupt.abort());
    while (!signal.aborted) {
      this.interrupt = new AbortController();
      let pause = 0;
      try {
        if (this.definitionsKnown) {
          const found = await discover(client, signal);
          emit((this.last = this.keepUnconfirmed(found, await this.undiscovered(found, client, signal))));
        }
      } catch (error) {
        if (!signal.aborted) warn(log, error);
        pause = Math.max(retryAfterMs(error), 1000);
      }
      // Discovery lags behind a change, so it is asked again soon after one, and then less and less often.
      await sleep(backoffMs(1 + 2 * this.rounds++, 200, POLL_MS), this.interrupt.signal);
      await sleep(pause || (this.definitionsKnown && this.last.kinds.length > 0 ? 50 : 0), signal);
    }
  }

  /** Discovery lags behind the CRDs, most of all while the server starts. A CRD that it lacks is read directly. */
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

  /** When a kind disappears its links are withdrawn, so a kind stays in the catalog until it is certainly gone. */
  private keepUnconfirmed(found: Catalog, undiscovered: readonly Kind[]): Catalog {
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
    return new Catalog(sortKinds([...sure, ...kept]), found.doubtful);
  }
}

/** @param hints Emits when something suggests that the kinds have changed. */
export function watchCatalog(
  client: Client,
  options: InformerOptions,
  hints: Observable<unknown>,
  writeVersions: WriteVersions,
  log: Logger,
): Observable<Catalog> {
  return new Observable<Catalog>((subscriber) => {
    const [watch, stop] = [new CatalogWatch(), new AbortController()];
    const changed = (name: string, exists: boolean): void => {
      if (exists) watch.definitions.set(name, undefined);
      else watch.definitions.delete(name);
      writeVersions.forget(name);
      if (!watch.listing) watch.rediscover();
    };
    const mirror: Mirror<string> = {
      items: () => watch.definitions.keys(),
      find: ({ metadata }) => metadata.name,
      put: ({ metadata }) => changed(metadata.name, true),
      remove: (name) => changed(name, false),
    };
    subscriber.add(
      reflect(client, { kind: CRD, metadataOnly: true }, options, mirror).subscribe((event) => {
        if (event.type === 'failed' && !hasCode(event.error, 403)) warn(log, event.error);
        watch.syncChanged(event);
      }),
    );
    subscriber.add(hints.subscribe(() => watch.rediscover()));
    void watch.run(client, stop.signal, (catalog) => subscriber.next(catalog), log);
    return () => stop.abort();
  }).pipe(distinctUntilChanged((a, b) => isDeepStrictEqual([a.kinds, a.doubtful], [b.kinds, b.doubtful])));
}
