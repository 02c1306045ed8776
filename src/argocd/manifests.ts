/**
 * Knows which Applications have a manifest for an object. A manifest for a child with the ignored hook starts no
 * automatic sync, so Kinship has to notice it in `status.resources` and take the hook off.
 */
import { parseKey, type CachedObject, type ObjectKey } from '../model/cached-object.ts';
import { groupBy } from '../model/group-by.ts';
import { TRACKING_ID } from '../model/keys.ts';
import { parseTrackingId, trackingIdNames } from '../model/tracking-id.ts';
import { clusterOf, trackingNameOf, type ListedApplication } from './application.ts';

/** An object of a known kind, and whether Argo CD lists it as a hook. */
type Entry = readonly [namespace: string, name: string, isHook: boolean];

interface IndexedApplication {
  readonly trackingName: string;
  readonly cluster: string;
  readonly controllerNamespace: string | undefined;
  /** By kind, its entries as JSON. Most kinds are never asked about, and text takes a fraction of the memory. */
  readonly entries: ReadonlyMap<string, string>;
}

interface Listing {
  readonly application: string;
  readonly isHook: boolean;
}

function entriesOf({ inGit, unprunedHooks }: ListedApplication): Map<string, string> {
  const all = [
    ...[...inGit].flatMap(([key, isInGit]) => (isInGit ? { ...parseKey(key), isHook: false } : [])),
    ...unprunedHooks.map((key) => ({ ...parseKey(key), isHook: true })),
  ];
  return new Map(
    [...groupBy(all, ({ kindId }) => kindId)].map(([kindId, some]) => [
      kindId,
      JSON.stringify(some.map(({ namespace, name, isHook }): Entry => [namespace, name, isHook])),
    ]),
  );
}

function parseEntries(text = '[]'): Entry[] {
  return JSON.parse(text) as Entry[];
}

/** Argo CD never prunes an object that has another's tracking-id, so there a hook that stays is no sign of a manifest. */
function hasCopiedIdOf(child: CachedObject, application: string): boolean {
  const id = child.annotations[TRACKING_ID];
  const key = { kindId: child.kind.id, namespace: child.namespace, name: child.name };
  return parseTrackingId(id)?.application === application && !trackingIdNames(id, key);
}

export class ManifestIndex {
  /** By `namespace/name`. */
  private readonly applications = new Map<string, IndexedApplication>();
  /** For each kind that was asked about, and by `namespace/name`, the Applications that list the object. */
  private readonly listings = new Map<string, Map<string, readonly Listing[]>>();
  /** The children whose last answer depended on where the Applications deploy to. */
  private readonly compared = new Map<string, ObjectKey>();
  private summary?: { byTrackingName: Map<string, IndexedApplication[]>; controllerNamespaces: Set<string> };

  constructor(applications: readonly ListedApplication[] = []) {
    for (const application of applications) this.put(application);
  }

  /** Each Application's `namespace/name`. */
  keys(): Iterable<string> {
    return this.applications.keys();
  }

  /** The namespaces of the Argo CDs that reconcile the Applications. It is a new set only if they may have changed. */
  get controllerNamespaces(): ReadonlySet<string> {
    return this.summarize().controllerNamespaces;
  }

  has(trackingName: string): boolean {
    return this.summarize().byTrackingName.has(trackingName);
  }

  /** Returns the objects for which `applicationWith` may now give another answer. */
  put(application: ListedApplication): ObjectKey[] {
    const key = `${application.namespace}/${application.name}`;
    // While Git cannot be read, Argo CD lists no manifest, although none has been removed.
    const earlier = application.comparisonFailed ? this.applications.get(key)?.entries : undefined;
    return this.replace(key, {
      trackingName: trackingNameOf(application),
      cluster: clusterOf(application),
      controllerNamespace: application.controllerNamespace,
      entries: earlier ?? entriesOf(application),
    });
  }

  /** Returns the same as `put`. */
  remove(key: string): ObjectKey[] {
    return this.replace(key, undefined);
  }

  /**
   * The Application that has a manifest for the child, among those that deploy to the same cluster as the given one.
   * A hook entry counts whether or not the child still has the hook. Argo CD takes a moment to see that Kinship has
   * withdrawn it, and the child would otherwise be linked again in that moment.
   */
  applicationWith(child: CachedObject, application: string): string | undefined {
    const { kind, namespace, name } = child;
    const listings = this.listingsOf(kind.id).get(`${namespace}/${name}`);
    if (!listings) return undefined;
    this.compared.set(`${kind.id}/${namespace}/${name}`, { kindId: kind.id, namespace, name });
    const lenders = this.summarize().byTrackingName.get(application) ?? [];
    const names = listings.flatMap(({ application: key, isHook }) => {
      const other = this.applications.get(key);
      if (!other || !lenders.some(({ cluster }) => cluster === other.cluster)) return [];
      return isHook && hasCopiedIdOf(child, other.trackingName) ? [] : other.trackingName;
    });
    return names.sort()[0];
  }

  private replace(key: string, next: IndexedApplication | undefined): ObjectKey[] {
    const previous = this.applications.get(key);
    if (next) this.applications.set(key, next);
    else this.applications.delete(key);
    let changed: ObjectKey[] = [];
    const fields = ['trackingName', 'cluster', 'controllerNamespace'] as const;
    if (fields.some((field) => previous?.[field] !== next?.[field])) {
      this.summary = undefined;
      changed = [...this.compared.values()];
      this.compared.clear();
    }
    for (const [kindId, listings] of this.listings) {
      const [before, after] = [previous?.entries.get(kindId), next?.entries.get(kindId)];
      if (before === after) continue;
      const [removed, added] = [parseEntries(before), parseEntries(after)];
      unlist(listings, key, removed);
      list(listings, key, added);
      for (const [namespace, name] of [...removed, ...added]) {
        this.compared.delete(`${kindId}/${namespace}/${name}`);
        changed.push({ kindId, namespace, name });
      }
    }
    return changed;
  }

  private listingsOf(kindId: string): Map<string, readonly Listing[]> {
    let listings = this.listings.get(kindId);
    if (!listings) {
      listings = new Map();
      this.listings.set(kindId, listings);
      for (const [key, { entries }] of this.applications) list(listings, key, parseEntries(entries.get(kindId)));
    }
    return listings;
  }

  private summarize(): NonNullable<ManifestIndex['summary']> {
    if (!this.summary) {
      const all = [...this.applications.values()];
      this.summary = {
        // Two Argo CDs can each have an Application of one name.
        byTrackingName: groupBy(all, ({ trackingName }) => trackingName),
        controllerNamespaces: new Set(all.flatMap(({ controllerNamespace }) => controllerNamespace ?? [])),
      };
    }
    return this.summary;
  }
}

function list(listings: Map<string, readonly Listing[]>, application: string, entries: readonly Entry[]): void {
  for (const [namespace, name, isHook] of entries) {
    const key = `${namespace}/${name}`;
    listings.set(key, [...(listings.get(key) ?? []), { application, isHook }]);
  }
}

function unlist(listings: Map<string, readonly Listing[]>, application: string, entries: readonly Entry[]): void {
  for (const [namespace, name] of entries) {
    const key = `${namespace}/${name}`;
    const others = listings.get(key)?.filter((listing) => listing.application !== application) ?? [];
    if (others.length > 0) listings.set(key, others);
    else listings.delete(key);
  }
}
