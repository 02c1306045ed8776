/** Where Argo CD draws an object, and which Application tracks it. deletion/ says what is then removed. */
import { allOwners, keyOf, type ObjectKey, type CachedObject, type DesiredMetadata } from '../model/cached-object.ts';
import { heeds, optionsOf, SYNC_OPTIONS } from '../model/keys.ts';
import { kindIdOf } from '../model/kind.ts';
import type { FieldPath } from '../model/object.ts';
import { LIMITS } from '../policy/limits.ts';
import { claimOn, isAtLeast, type ArgoCd, type Claim } from './argocd.ts';
import { hasIgnoredHook, isSkipped } from './hooks.ts';
import {
  hasInstanceLabel,
  isAlwaysExcluded,
  removalWhenTracked,
  trackedMetadataOf,
  type SyncAction,
  type TrackedMetadata,
} from './exposure.ts';
import {
  CLAIM_TEMPLATES,
  inferredOwner,
  mayHaveInferredOwner,
  OWNER_ANNOTATIONS,
  STATEFUL_SET,
  type ObjectLookup,
} from './inferred-owners.ts';
import { drawsUnderClusterScoped } from './releases.ts';

export interface Placement {
  readonly drawn: 'top' | 'under' | 'nowhere';
  /** Why it is drawn nowhere. */
  readonly hiddenBy?: 'untracked' | 'anchor' | 'owner' | 'exclusion' | 'project' | 'release';
  /** The owner that it is drawn under, or hidden with. */
  readonly owner?: ObjectKey;
  /** The Application that tracks the object, or the ancestor under which it is drawn. */
  readonly claim?: Claim;
  readonly inGit: boolean;
  /** Whether it has an owner in Argo CD's eyes: a real one, the anchor, or one that Argo CD infers. */
  readonly owned: boolean;
  /** It is not in Git, and makes the Application OutOfSync for that. */
  readonly outOfSync: boolean;
  /** It has Kinship's ignored hook, so it makes no diff and its health does not count. */
  readonly ignored?: boolean;
  /** The assumptions behind the placement, for what could not be read. */
  readonly assumes: readonly string[];
}

/** Whether Argo CD prunes an object, or whether it deletes it with the Application. */
export interface ActionPrediction {
  readonly claim: Claim;
  readonly removed: boolean;
  /** What must be true for the object to be removed, and could not be read. */
  readonly assumes: readonly string[];
}

/** The extra fields of a kind that the cache must keep for a placement to be right. */
export function placementPaths(kindId: string): FieldPath[] {
  const annotations = OWNER_ANNOTATIONS.map((key) => ['metadata', 'annotations', key]);
  return kindId === STATEFUL_SET ? [...annotations, CLAIM_TEMPLATES] : annotations;
}

const UNTOUCHED = { inGit: false, owned: false, outOfSync: false, assumes: [] };
const UNTRACKED: Placement = { ...UNTOUCHED, drawn: 'nowhere', hiddenBy: 'untracked' };
const EXCLUDED: Placement = { ...UNTOUCHED, drawn: 'nowhere', hiddenBy: 'exclusion' };

function withinProject(placement: Placement, entry: CachedObject): Placement {
  if (placement.drawn === 'nowhere' || !placement.claim?.application?.permission?.(entry).refusal) return placement;
  return { ...placement, drawn: 'nowhere', hiddenBy: 'project', outOfSync: false };
}

export class Placements {
  /** The placements of owners, which many objects share. */
  private readonly known = new Map<CachedObject, Placement>();

  /** @param store Where owners and StatefulSets are looked up. What it lacks becomes an assumption. */
  constructor(
    readonly argocd: ArgoCd,
    private readonly store: ObjectLookup,
  ) {}

  of(entry: CachedObject, depth = 0): Placement {
    if (this.isExcluded(entry)) return EXCLUDED;
    const metadata = trackedMetadataOf(entry);
    const claim = claimOn(entry, metadata.annotations, this.argocd);
    const alone = claim ? this.ofClaimed(entry, metadata, claim) : UNTRACKED;
    const owned = this.ofOwned(entry, depth);
    if (!owned) return withinProject(alone, entry);
    const { inGit, assumes } = alone;
    return withinProject(inGit ? { ...owned, drawn: 'top', hiddenBy: undefined, claim, inGit, assumes } : owned, entry);
  }

  /** The Application that has its tracking metadata on the object, even if an owner hides that. */
  claimOf(entry: CachedObject): Claim | undefined {
    return this.isExcluded(entry) ? undefined : claimOn(entry, trackedMetadataOf(entry).annotations, this.argocd);
  }

  /**
   * Whether the Application that tracks the object takes the action, supposing that it has no owner and has left Git.
   *
   * @param desired Kinship's metadata on the object. Default: what it has now.
   */
  ifUnowned(entry: CachedObject, action: SyncAction, desired?: DesiredMetadata): ActionPrediction | undefined {
    if (this.isExcluded(entry)) return undefined;
    const metadata = trackedMetadataOf(entry, desired);
    const claim = claimOn(entry, metadata.annotations, this.argocd);
    if (!claim) return undefined;
    const permission = claim.application?.permission?.(entry);
    if (permission?.refusal || (action === 'Prune' && isSkipped(metadata.annotations)))
      return { claim, removed: false, assumes: [] };
    // An Application that lists the object in its status certainly tracks it.
    const isListed = claim.application?.inGit.has(keyOf(entry)) === true;
    const assumes = isListed ? [] : [...claim.assumes];
    if (!isListed && mayHaveInferredOwner(entry, this.store)) assumes.push('it is not the claim of a StatefulSet');
    if (permission?.assumes) assumes.push(permission.assumes);
    if (this.heedsLaterGuard(metadata, action, assumes)) return { claim, removed: false, assumes: [] };
    const isRemoved = (trackedBy: 'label' | 'annotation'): boolean =>
      removalWhenTracked(
        metadata,
        trackedBy,
        (asked) => asked === action && this.applicationForbids(claim, asked, assumes),
      )[action === 'Prune' ? 'pruned' : 'deleted'];
    if (isRemoved(claim.label === undefined ? 'annotation' : 'label')) return { claim, removed: true, assumes };
    const mayTrackByLabel = !this.argocd.method && hasInstanceLabel(entry, this.argocd.labelKeys);
    return { claim, removed: mayTrackByLabel && isRemoved('label'), assumes: ['Argo CD tracks by label'] };
  }

  private isExcluded({ kind }: CachedObject): boolean {
    return isAlwaysExcluded(kind.id) || this.argocd.excludes?.(kind) === true;
  }

  /** Before 3.4, a guard counts even behind another option of its name. What cannot be checked is added to `assumes`. */
  private heedsLaterGuard({ annotations }: TrackedMetadata, action: SyncAction, assumes: string[]): boolean {
    const options = optionsOf(annotations[SYNC_OPTIONS]);
    if (!options.includes(`${action}=false`) || heeds(options, `${action}=false`)) return false;
    const takesFirst = isAtLeast(this.argocd, 3, 4);
    if (takesFirst === undefined) assumes.push(`Argo CD is 3.4 or later, and heeds only its first ${action} option`);
    return takesFirst === false;
  }

  /** Whether the Application's own sync options forbid the action. What cannot be checked is added to `assumes`. */
  private applicationForbids({ application }: Claim, action: SyncAction, assumes: string[]): boolean {
    if (!heeds(application?.syncOptions ?? [], `${action}=false`)) return false;
    const heeded = isAtLeast(this.argocd, 3, 4);
    if (heeded === undefined) assumes.push(`Argo CD is older than 3.4, and ignores the Application's ${action}=false`);
    return heeded === true;
  }

  private ofClaimed(entry: CachedObject, metadata: TrackedMetadata, claim: Claim): Placement {
    const assumes = [...claim.assumes];
    const compared = claim.application?.inGit.get(keyOf(entry));
    const inGit = compared ?? entry.gitOrigin === 'Yes';
    if (compared === undefined && entry.gitOrigin === 'Unsure') assumes.push('it is not in Git');
    if (!inGit && mayHaveInferredOwner(entry, this.store)) assumes.push('it is not the claim of a StatefulSet');
    const outOfSync =
      !inGit && removalWhenTracked(metadata, claim.label === undefined ? 'annotation' : 'label').outOfSync;
    const ignored = hasIgnoredHook(metadata.annotations) || undefined;
    return { drawn: 'top', claim, inGit, owned: false, outOfSync, ignored, assumes };
  }

  /** An owned object is drawn under the first owner that Argo CD shows and can draw it under. */
  private ofOwned(entry: CachedObject, depth: number): Placement | undefined {
    const { namespace } = entry;
    const owners = allOwners(entry).map((owner): ObjectKey => ({
      kindId: kindIdOf(owner),
      namespace,
      name: owner.name,
    }));
    const inferred = inferredOwner(entry, this.store, this.argocd);
    if (inferred) owners.push(inferred);
    if (owners.length === 0 && !entry.managed?.anchor) return undefined;

    const common = { ...UNTOUCHED, owned: true };
    const canDrawUnder = ({ kindId, name }: ObjectKey): boolean =>
      drawsUnderClusterScoped(this.argocd, entry) !== false ||
      this.store.get(kindId, namespace, name)?.namespace !== '';
    let outOfReach: ObjectKey | undefined;
    for (const owner of owners) {
      const { drawn, claim, assumes } = this.ofOwner(owner, depth);
      if (drawn === 'nowhere') continue;
      if (canDrawUnder(owner)) return { ...common, drawn: 'under', owner, claim, assumes };
      outOfReach ??= owner;
    }
    if (outOfReach) return { ...common, drawn: 'nowhere', hiddenBy: 'release', owner: outOfReach };
    return { ...common, drawn: 'nowhere', hiddenBy: owners.length > 0 ? 'owner' : 'anchor', owner: owners[0] };
  }

  private ofOwner({ kindId, namespace, name }: ObjectKey, depth: number): Placement {
    const { store } = this;
    const owner = store.get(kindId, namespace, name);
    if (!owner) {
      if (store.indexer(kindId) && !store.whyUnknown(kindId, namespace)) return UNTRACKED;
      return { ...UNTOUCHED, drawn: 'top', assumes: ['its owner is in an Application'] };
    }
    let placement = this.known.get(owner);
    if (placement || depth > LIMITS.ownerDepth) return placement ?? UNTRACKED;
    // Owners can form a cycle.
    this.known.set(owner, UNTRACKED);
    this.known.set(owner, (placement = this.of(owner, depth + 1)));
    return placement;
  }
}
