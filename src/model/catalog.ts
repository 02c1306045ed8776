import type { Kind } from './kind.ts';

/** The kinds that a cluster serves at one moment. */
export class Catalog {
  private readonly byId = new Map<string, Kind[]>();

  /** @param doubtful API groups whose discovery failed or lags: a kind that is missing from one may exist. */
  constructor(
    readonly kinds: readonly Kind[],
    readonly doubtful: ReadonlySet<string> = new Set(),
  ) {
    for (const kind of kinds) this.byId.set(kind.id, [...(this.byId.get(kind.id) ?? []), kind]);
  }

  /** Finds a kind by its id. If no version is given, it returns the preferred one. */
  find(id: string, version?: string): Kind | undefined {
    return this.byId.get(id)?.find((kind) => (version ? kind.version === version : kind.preferred));
  }

  /** One version of every kind that can be listed and watched. */
  watchable(): Kind[] {
    return this.kinds.filter((kind) => kind.preferred && isWatchable(kind));
  }
}

export function isWatchable(kind: Kind): boolean {
  return kind.verbs.includes('list') && kind.verbs.includes('watch');
}
