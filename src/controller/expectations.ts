import type { Decision } from '../link/decide.ts';
import type { CachedObject } from '../model/cached-object.ts';
import type { Store } from '../cache/store.ts';

interface Expectation {
  readonly entry: CachedObject;
  /** The version that was patched. */
  readonly resourceVersion: string;
  readonly addsOwner: boolean;
  /** When the server answered with a conflict, which means that the watch has a newer version to deliver. */
  conflictedAt?: number;
}

/** A starting API server or a webhook can also answer 404 or 409, and then no newer version ever arrives. */
const CONFLICT_MS = 2000;

/** The parent, if the decision gives the child a reference that it does not have yet. */
export function newOwner({ child, desired, results }: Decision): CachedObject | undefined {
  const [reference] = desired.references;
  return reference && !child.managed?.references.some(({ uid }) => uid === reference.uid)
    ? results[0]?.parent
    : undefined;
}

/** Writes that the watch has not delivered yet. Until it does, the cached object is known to be stale. */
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
