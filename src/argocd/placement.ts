/** What Argo CD will do with an object: where it draws it, and whether it prunes or deletes it. No I/O. */
import { keyOf, NO_METADATA, type ObjectKey, type CachedObject, type DesiredMetadata } from '../model/cached-object.ts';
import { kindIdOf } from '../model/kind.ts';
import type { FieldPath } from '../model/object.ts';
import { LIMITS } from '../policy/limits.ts';
import { claimOn, isAtLeast, type ArgoCd, type Claim } from './argocd.ts';
import { deletionHooksIn, hasIgnoredHook } from './hooks.ts';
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

export interface Prediction {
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
  /** Whether the next sync with pruning deletes it. */
  readonly pruned: boolean;
  /** Whether it is deleted with the Application, either by Argo CD or by the garbage collector after its owners. */
  readonly deleted: boolean;
  /** Whether it is the garbage collector that deletes it. */
  readonly collected?: boolean;
  /** It is not in Git, and makes the Application OutOfSync for that. */
  readonly outOfSync: boolean;
  /** It has Kinship's ignored hook, so it makes no diff and its health does not count. */
  readonly ignored?: boolean;
  /** The assumptions behind the prediction, for what could not be read. */
  readonly assumes: readonly string[];
}

/** Whether Argo CD prunes an object, or whether it deletes it with the Application. */
export interface ActionPrediction {
  readonly claim: Claim;
  readonly removed: boolean;
  /** What must be true for the object to be removed, and could not be read. */
  readonly assumes: readonly string[];
}

/** The extra fields of a kind that the cache must keep for a prediction to be right. */
export function predictionPaths(kindId: string): FieldPath[] {
  const annotations = OWNER_ANNOTATIONS.map((key) => ['metadata', 'annotations', key]);
  return kindId === STATEFUL_SET ? [...annotations, CLAIM_TEMPLATES] : annotations;
}

const UNTOUCHED = { inGit: false, owned: false, pruned: false, deleted: false, outOfSync: false, assumes: [] };
const UNTRACKED: Prediction = { ...UNTOUCHED, drawn: 'nowhere', hiddenBy: 'untracked' };
const EXCLUDED: Prediction = { ...UNTOUCHED, drawn: 'nowhere', hiddenBy: 'exclusion' };

function withinProject(prediction: Prediction, entry: CachedObject): Prediction {
  if (prediction.drawn === 'nowhere' || !prediction.claim?.application?.refusal?.(entry)) return prediction;
  const deleted = prediction.collected === true;
  return { ...prediction, drawn: 'nowhere', hiddenBy: 'project', pruned: false, deleted, outOfSync: false };
}

export class Predictor {
  /** The predictions for owners, which many objects share. */
  private readonly known = new Map<CachedObject, Prediction>();

  /** @param store Where owners and StatefulSets are looked up. What it lacks becomes an assumption. */
  constructor(
    readonly argocd: ArgoCd,
    private readonly store?: ObjectLookup,
  ) {}

  /** @param desired Kinship's metadata on the object. Pass a Decision's to predict what happens after its patch. */
  of(entry: CachedObject, desired: DesiredMetadata = entry.managed ?? NO_METADATA, depth = 0): Prediction {
    if (isAlwaysExcluded(entry.kind.id) || this.argocd.excludes?.(entry.kind)) return EXCLUDED;
    const metadata = trackedMetadataOf(entry, desired);
    const claim = claimOn(entry, metadata.annotations, this.argocd);
    const alone = claim ? this.ofClaimed(entry, metadata, claim) : UNTRACKED;
    const { inGit } = alone;
    const owned = this.ofOwned(entry, desired, alone, depth);
    if (!owned) return withinProject(alone, entry);
    const { assumes } = alone;
    return withinProject(inGit ? { ...owned, drawn: 'top', hiddenBy: undefined, claim, inGit, assumes } : owned, entry);
  }

  /** Whether the Application that tracks the object takes the action, supposing that it has no owner and has left Git. */
  ifUnowned(entry: CachedObject, action: SyncAction): ActionPrediction | undefined {
    if (isAlwaysExcluded(entry.kind.id) || this.argocd.excludes?.(entry.kind)) return undefined;
    const metadata = { ...trackedMetadataOf(entry), hasOwner: false };
    const claim = claimOn(entry, metadata.annotations, this.argocd);
    if (!claim) return undefined;
    if (claim.application?.refusal?.(entry)) return { claim, removed: false, assumes: [] };
    // An Application that lists the object in its status certainly tracks it.
    const isListed = claim.application?.inGit.has(keyOf(entry)) === true;
    const assumes = isListed ? [] : [...claim.assumes];
    if (!isListed && mayHaveInferredOwner(entry, this.store)) assumes.push('it is not the claim of a StatefulSet');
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

  /** Whether the Application's own sync options forbid the action. What cannot be checked is added to `assumes`. */
  private applicationForbids({ application }: Claim, action: SyncAction, assumes: string[]): boolean {
    if (!application?.syncOptions.includes(`${action}=false`)) return false;
    const heeded = isAtLeast(this.argocd, 3, 4);
    if (heeded === undefined) assumes.push(`Argo CD is older than 3.4, and ignores the Application's ${action}=false`);
    return heeded === true;
  }

  private ofClaimed(entry: CachedObject, metadata: TrackedMetadata, claim: Claim): Prediction {
    const assumes = [...claim.assumes];
    const compared = claim.application?.inGit.get(keyOf(entry));
    const inGit = compared ?? entry.gitOrigin === 'Yes';
    if (compared === undefined && entry.gitOrigin === 'Unsure') assumes.push('it is not in Git');
    if (!inGit && mayHaveInferredOwner(entry, this.store)) assumes.push('it is not the claim of a StatefulSet');
    const applicationForbids = (action: SyncAction): boolean =>
      !(inGit && action === 'Prune') && this.applicationForbids(claim, action, assumes);
    const trackedBy = claim.label === undefined ? 'annotation' : 'label';
    const { pruned, deleted, outOfSync } = removalWhenTracked(metadata, trackedBy, applicationForbids);
    for (const { type } of deleted ? [] : deletionHooksIn(metadata.annotations))
      assumes.push(`the Application has no ${type} hook, whose clean-up may delete it`);
    return {
      drawn: 'top',
      claim,
      inGit,
      owned: false,
      pruned: pruned && !inGit,
      deleted,
      outOfSync: outOfSync && !inGit,
      ignored: hasIgnoredHook(metadata.annotations) || undefined,
      assumes,
    };
  }

  /** The prediction for an object that has an owner. @param alone What would happen to it without one. */
  private ofOwned(
    entry: CachedObject,
    desired: DesiredMetadata,
    alone: Prediction,
    depth: number,
  ): Prediction | undefined {
    const real = [...entry.owners, ...desired.references].map((reference): ObjectKey => ({
      kindId: kindIdOf(reference),
      namespace: entry.namespace,
      name: reference.name,
    }));
    const [inferred, anchored] = [inferredOwner(entry, this.store), desired.anchor];
    if (real.length === 0 && !inferred && !anchored) return undefined;
    const owners = [...real, ...(inferred ? [inferred] : [])];
    const ofOwners = owners.map((owner) => this.ofOwner(owner, depth));
    // The garbage collector knows only real owners, and waits for the last of them.
    const collected =
      !anchored && real.length > 0 && ofOwners.slice(0, real.length).every((prediction) => prediction.deleted);
    // Argo CD forgets this owner as soon as it has deleted it, and then finds the claim's own tracking metadata.
    const uncovered =
      !anchored && real.length === 0 && inferred?.kindId === STATEFUL_SET && ofOwners[0]?.deleted === true;
    if (uncovered && alone.deleted && ofOwners[0]?.claim?.name === alone.claim?.name)
      return { ...alone, drawn: 'under', owner: inferred, owned: true, pruned: false, outOfSync: false };

    return this.placeAmong(owners, ofOwners, entry, { ...UNTOUCHED, owned: true, deleted: collected, collected });
  }

  /** Adds where an owned object is drawn: under the first owner that Argo CD shows and can draw it under. */
  private placeAmong(
    owners: readonly ObjectKey[],
    ofOwners: readonly Prediction[],
    entry: CachedObject,
    common: Omit<Prediction, 'drawn'>,
  ): Prediction {
    const canDrawUnder = (owner: ObjectKey | undefined): boolean =>
      drawsUnderClusterScoped(this.argocd, entry) !== false ||
      (owner && this.store?.get(owner.kindId, owner.namespace, owner.name))?.namespace !== '';
    const shown = ofOwners.findIndex(({ drawn }, i) => drawn !== 'nowhere' && canDrawUnder(owners[i]));
    const above = ofOwners[shown];
    const outOfReach = above ? undefined : owners[ofOwners.findIndex(({ drawn }) => drawn !== 'nowhere')];
    if (outOfReach) return { ...common, drawn: 'nowhere', hiddenBy: 'release', owner: outOfReach };
    return above
      ? { ...common, drawn: 'under', owner: owners[shown], claim: above.claim, assumes: above.assumes }
      : { ...common, drawn: 'nowhere', hiddenBy: owners.length > 0 ? 'owner' : 'anchor', owner: owners[0] };
  }

  private ofOwner({ kindId, namespace, name }: ObjectKey, depth: number): Prediction {
    const { store } = this;
    const owner = store?.get(kindId, namespace, name);
    if (!owner) {
      if (store?.indexer(kindId) && !store.whyUnknown(kindId, namespace)) return UNTRACKED;
      return { ...UNTOUCHED, drawn: 'top', deleted: true, assumes: ['its owner is in an Application'] };
    }
    let prediction = this.known.get(owner);
    if (prediction || depth > LIMITS.ownerDepth) return prediction ?? UNTRACKED;
    // Owners can form a cycle.
    this.known.set(owner, UNTRACKED);
    this.known.set(owner, (prediction = this.of(owner, undefined, depth + 1)));
    return prediction;
  }
}
