import type { CachedObject } from '../model/cached-object.ts';
import type { Store } from '../cache/store.ts';

interface Expectation {
  readonly entry: CachedObject;
  /** The version that was patched. */
  readonly resourceVersion: string;
  readonly addsOwner: boolean;
  /** When the server said that it has another version, which the watch is yet to bring. */
  conflictedAt?: number;
}

/** A starting server or a webhook can answer 404 or 409 too, and then no other version comes. */
const CONFLICT_MS = 2000;

/** Writes that the watch has not shown yet. Until it does, the store's entry is known to be old. */
export class Expectations {
  private readonly byUid = new Map<string, Expectation>();

  constructor(private readonly store: Store) {}

  add(entry: CachedObject, addsOwner: boolean): Expectation {
    const write = { entry, resourceVersion: entry.resourceVersion, addsOwner };
    this.byUid.set(entry.uid, write);
    return write;
  }

  get(uid: string): Expectation | undefined {
    const write = this.byUid.get(uid);
    if (!write) return undefined;
    const { kind, namespace, name } = write.entry;
    const overdue = performance.now() - (write.conflictedAt ?? Infinity) > CONFLICT_MS;
    const isCurrent = this.store.get(kind.id, namespace, name)?.resourceVersion === write.resourceVersion;
    return isCurrent && !overdue ? write : undefined;
  }

  /** Forgets the write to an entry that is being replaced. */
  settle({ uid }: CachedObject): void {
    this.byUid.delete(uid);
  }

  includesKind(kindId: string): boolean {
    return [...this.byUid.keys()].some((uid) => this.get(uid)?.entry.kind.id === kindId);
  }
}
