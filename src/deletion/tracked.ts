/** Puts into words what Argo CD does with an object that it tracks and that has no owner. `Placements` decides it. */
import { keyOf, objectKeyOf, type CachedObject } from '../model/cached-object.ts';
import { optionsOf, RESOURCE_POLICY, SYNC_OPTIONS, TRACKING_ID } from '../model/keys.ts';
import { CRD } from '../model/kind.ts';
import { trackingIdNames } from '../model/tracking-id.ts';
import { isAtLeast, type Application, type ArgoCd, type Claim } from '../argocd/argocd.ts';
import { isHook, trackedMetadataOf, type SyncAction } from '../argocd/exposure.ts';
import type { ActionPrediction } from '../argocd/placement.ts';
import { ifAllowed } from './rules/containers.ts';
import type { Consequence } from './effects.ts';
import { deletionHooksIn, hasIgnoredHook, isSkipped } from '../argocd/hooks.ts';

export const ORPHANING = 'PrunePropagationPolicy=orphan';

/** Whether Git had the object when Argo CD last compared the two. */
export function wasInGit(entry: CachedObject, { application }: Claim): boolean {
  return application?.inGit.get(keyOf(entry)) ?? entry.gitOrigin === 'Yes';
}

function whyKept(entry: CachedObject, claim: Claim, action: SyncAction): string {
  const { annotations } = trackedMetadataOf(entry);
  const refusal = claim.application?.permission?.(entry).refusal;
  const by = (key: string): string => (entry.managed?.annotations[key] ? 'Kinship guards it with' : 'It has');
  if (refusal) return `The AppProject does not permit ${refusal}, so Argo CD leaves it alone.`;
  if (optionsOf(annotations[SYNC_OPTIONS]).includes(`${action}=false`)) return `${by(SYNC_OPTIONS)} ${action}=false.`;
  if (action === 'Prune' && isSkipped(annotations)) return 'It is annotated as a Skip hook, which a sync passes over.';
  if (action === 'Prune' && hasIgnoredHook(annotations))
    return 'Kinship guards it with the ignored hook, and Argo CD does not prune hooks.';
  if (action === 'Prune' && isHook({ annotations })) return 'It is a hook, and Argo CD does not prune hooks.';
  if (action === 'Delete' && entry.kind.id === CRD.id) return 'Argo CD does not delete a CRD with its Application.';
  if (action === 'Delete' && optionsOf(annotations[RESOURCE_POLICY]).includes('keep'))
    return `${by(RESOURCE_POLICY)} ${RESOURCE_POLICY}: keep.`;
  if (action === 'Delete') return 'The Application has Delete=false.';
  return claim.label === undefined && !trackingIdNames(annotations[TRACKING_ID], objectKeyOf(entry))
    ? 'Its tracking-id names another object, so Argo CD does not prune it.'
    : 'The Application has Prune=false, which holds unless a sync is requested with other options.';
}

function confirmationOf(entry: CachedObject, claim: Claim, action: SyncAction, argocd: ArgoCd): Partial<Consequence> {
  const option = `${action}=confirm`;
  const ofObject = optionsOf(trackedMetadataOf(entry).annotations[SYNC_OPTIONS]).includes(option);
  if (!ofObject && !claim.application?.syncOptions.includes(option)) return {};
  const [major, minor] = ofObject ? [2, 14] : [3, 4];
  const heeded = isAtLeast(argocd, major, minor);
  if (heeded === false) return { notes: [`Argo CD ignores this ${option} before ${major}.${minor}.`] };
  const who = heeded ? 'Argo CD' : `Argo CD ${major}.${minor} or later`;
  return { needsConfirmation: true, notes: [`${who} waits for a confirmation first, because of ${option}.`] };
}

export function trackedConsequence(
  entry: CachedObject,
  { claim, removed, assumes }: ActionPrediction,
  action: SyncAction,
  argocd: ArgoCd,
): Consequence {
  if (!removed) {
    const cleanedUp = action === 'Delete' ? cleanUpConsequence(entry, claim.application) : undefined;
    return cleanedUp ?? { outcome: 'Kept', reason: whyKept(entry, claim, action) };
  }
  const inGit = wasInGit(entry, claim);
  const sign = `it has the Application's ${claim.label ? `label ${claim.label}` : 'tracking-id'}`;
  const reasons = {
    Delete: inGit ? 'The Application manages it.' : `It is not in Git, but ${sign}.`,
    Prune: inGit ? 'It is no longer in the manifests.' : `It is not in the manifests, but ${sign}.`,
  };
  // Argo CD reads the guard from the live object, so a guard in the same change would come too late.
  const guard = `${SYNC_OPTIONS}: ${action}=false`;
  return ifAllowed(entry, {
    outcome: assumes.length > 0 ? 'Unknown' : 'Deleted',
    by: 'Application',
    assumes,
    reason: reasons[action] + (assumes.length > 0 ? ` It goes if ${assumes.join(', and if ')}.` : ''),
    remedy: inGit ? `Sync it with ${guard} first.` : `Link it with a Kinship policy, or annotate it with ${guard}.`,
    orphans: action === 'Prune' && claim.application?.syncOptions.includes(ORPHANING),
    ...confirmationOf(entry, claim, action, argocd),
  });
}

/**
 * What the clean-up after an Application's deletion hooks does to an object that it tracks. The outcome depends on the
 * object's delete policy, on how all the hooks end, and on Argo CD's release.
 */
export function cleanUpConsequence(
  { annotations }: CachedObject,
  application: Application | undefined,
): Consequence | undefined {
  // Argo CD gives the Application a finalizer for each type of deletion hook that Git has.
  const hook = deletionHooksIn(annotations).find(
    ({ helm }) =>
      application?.finalizers?.some(
        (finalizer) => finalizer.split('/')[0] === `${helm}-finalizer.argocd.argoproj.io`,
      ) ?? true,
  );
  if (!hook) return undefined;
  return {
    outcome: 'Unknown',
    reason: `It is annotated as a ${hook.type} hook, so the clean-up after the Application's ${hook.type} hooks may delete it, which no guard stops.`,
    remedy: "Take its hook annotation or the Application's tracking metadata off it first.",
  };
}
