/** Notices links that someone else removes. Only a link that must then be written again counts against its policy. */
import { LRUCache } from 'lru-cache';
import { STRIPPED } from '../link/contests.ts';
import type { Decision } from '../link/decide.ts';
import { hasAnnotations, isEmpty } from '../link/patch.ts';
import { keyOf, type CachedObject, type ManagedMetadata, type DesiredMetadata } from '../model/cached-object.ts';
import { isKinshipManager, RETRY_CONTESTED } from '../model/keys.ts';
import type { KubeObject } from '../model/object.ts';
import { isLinked } from '../model/reason.ts';
import type { CacheChange, Store } from '../cache/store.ts';

export interface Drift {
  readonly policy: string;
  readonly parentUid: string | undefined;
  readonly recreated: boolean;
  /** Only the parent's ownerReference was removed, which is also what the garbage collector does. */
  readonly referenceOnly?: boolean;
  readonly at: number;
  /** The field manager that wrote the object last. */
  by?: string;
}

/** Most deleted children are never re-created, so the number and the age of entries are limited. */
const CAPACITY = 10_000;
const LIFETIME_MS = 3_600_000;

function lostSomething(
  before: ManagedMetadata,
  after: (DesiredMetadata & Pick<ManagedMetadata, 'hasLinkRecord'>) | undefined,
): boolean {
  if (!after || (before.anchor && !after.anchor) || (before.hasLinkRecord && !after.hasLinkRecord)) return true;
  return (
    after.references.length < before.references.length ||
    Object.keys(before.annotations).some((key) => !(key in after.annotations))
  );
}

function lostOnlyReferences(before: ManagedMetadata, after: ManagedMetadata | undefined): boolean {
  const rest = { ...before, references: [] };
  return isEmpty(rest) || !lostSomething(rest, after);
}

function lastWriter(object: KubeObject | undefined): string | undefined {
  const others = object?.metadata.managedFields?.filter(
    ({ manager, subresource }) => !subresource && !isKinshipManager(manager),
  );
  return others?.sort((a, b) => (a.time ?? '').localeCompare(b.time ?? '')).at(-1)?.manager;
}

export function describeDrift({ recreated, by }: Drift, { results: [result] }: Decision): string {
  const what = `${recreated ? 'it was deleted and re-created' : STRIPPED}${by ? ` (last written by ${by.slice(0, 64)})` : ''}`;
  const other = result?.link === 'Owner' ? 'link: Tracking' : "the operator's setting for annotations to ignore";
  return `${what}. Try ${other}${recreated ? ', or recreated: Expected if that is routine' : ''}. A new value of the policy's annotation ${RETRY_CONTESTED}, or any change of its spec, resets the count`;
}

export class DriftDetector {
  private readonly byKey = new LRUCache<string, Drift>({ max: CAPACITY });
  private readonly removalExpected = new WeakSet<CachedObject>();

  constructor(private readonly store: Store) {}

  /** Call this before a write, so that what Kinship removes is not taken for drift, whatever the server answers. */
  expect({ child, desired }: Decision): void {
    this.forget(child);
    if (child.managed && lostSomething(child.managed, { ...desired, hasLinkRecord: hasAnnotations(desired) }))
      this.removalExpected.add(child);
  }

  note({ previous, next, object }: CacheChange): void {
    if (previous) this.compare(previous, next);
    const drift = next && this.byKey.size > 0 ? this.byKey.get(keyOf(next)) : undefined;
    if (drift) drift.by ??= lastWriter(object);
  }

  add(child: CachedObject, drift: Drift): void {
    this.byKey.set(keyOf(child), drift);
  }

  forget(child: CachedObject): void {
    if (this.byKey.size > 0) this.byKey.delete(keyOf(child));
  }

  /** The drift that the decision's patch would repair, if it counts against the policy. */
  repairedBy({ child, results: [result], policy, patch, desired }: Decision): Drift | undefined {
    const drift = patch && this.byKey.size > 0 ? this.byKey.get(keyOf(child)) : undefined;
    if (!drift || !result || drift.policy !== policy || performance.now() - drift.at > LIFETIME_MS) return undefined;
    if (drift.recreated && result.rule.spec.recreated === 'Expected') return undefined;
    if (result.reason === 'Protected' || result.reason === 'AlreadyOwned')
      return drift.referenceOnly || isEmpty(desired) ? undefined : drift;
    return isLinked(result.reason) && (result.link === 'None' || result.parent?.uid === drift.parentUid)
      ? drift
      : undefined;
  }

  private compare(previous: CachedObject, next: CachedObject | undefined): void {
    const { managed } = previous;
    const recreated = next?.uid !== previous.uid;
    if (managed?.policy === undefined) return;
    if (!recreated && (this.removalExpected.has(previous) || !lostSomething(managed, next?.managed))) return;
    const parent =
      managed.parent && this.store.get(managed.parent.kindId, managed.parent.namespace, managed.parent.name);
    this.add(previous, {
      policy: managed.policy,
      parentUid: managed.references[0]?.uid ?? parent?.uid,
      recreated,
      referenceOnly: !recreated && lostOnlyReferences(managed, next?.managed),
      at: performance.now(),
    });
  }
}
