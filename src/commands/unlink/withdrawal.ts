/** What `unlink` removes from one object. It treats every policy as being deleted, so `decide` never adds a link. */
import { isSafe } from '../../argocd/exposure.ts';
import type { CacheReader } from '../../cache/reader.ts';
import { decideHealth } from '../../link/decide-health.ts';
import { tryDecide } from '../../link/decide.ts';
import { inferAuthor } from '../../link/ownership.ts';
import { isEmpty, patchFor, type MetadataPatch } from '../../link/patch.ts';
import { withKeepRetained } from '../../link/protection.ts';
import { NO_METADATA, type CachedObject, type DesiredMetadata } from '../../model/cached-object.ts';

/** A placeholder for policies that left no status, so that every kind is searched. No policy can have this name. */
export const UNKNOWN_POLICY = '(unknown)';

export interface UnlinkRequest {
  /** The policies to unlink. Undefined means all of them, including those that no longer exist. */
  readonly names: ReadonlySet<string> | undefined;
  readonly includeProtection: boolean;
  /** The labels that Argo CD really tracks by, if its settings were read. They decide only what is reported. */
  readonly trackingLabels?: readonly string[];
}

export interface Withdrawal {
  readonly child: CachedObject;
  readonly policy: string | undefined;
  /** The metadata that stays on the child. */
  readonly desired: DesiredMetadata;
  readonly patch: MetadataPatch | undefined;
  /** The patch lets Argo CD prune or delete the child. */
  readonly exposes: boolean;
}

/** Returns the policy in the link record or, without a record, the one that is inferred to have made the link. */
export function holderOf(child: CachedObject, cache: CacheReader): string | undefined {
  const { managed, kind } = child;
  if (!managed || managed.policy !== undefined) return managed?.policy;
  const policyStates = cache.policyStatesFor(kind.id).filter(({ name }) => name !== UNKNOWN_POLICY);
  return inferAuthor(child, policyStates, cache).author?.name;
}

function metadataLeft(
  child: CachedObject,
  released: DesiredMetadata,
  { includeProtection }: UnlinkRequest,
): DesiredMetadata {
  // Kinship must not remove a Retain link that a restore wrote, so its anchor stays even if no policy claims it.
  const anchored = child.managed?.copied ? { ...NO_METADATA, anchor: true } : undefined;
  return includeProtection ? (anchored ?? NO_METADATA) : withKeepRetained(anchored ?? released, child);
}

/** Returns undefined if nothing on the object belongs to the requested policies. */
export function withdrawalOf(entry: CachedObject, request: UnlinkRequest, cache: CacheReader): Withdrawal | undefined {
  const wanted = (name: string | undefined): boolean => !request.names || request.names.has(name ?? '');
  const { child, desired: released, patch: unblocking } = tryDecide(entry, cache);
  const health = decideHealth(entry, [], cache);
  const result = health.holders.every(wanted) ? health.patch : undefined;
  const policy = holderOf(child, cache);
  if (!child.managed || !wanted(policy))
    return result && { child, policy: health.holders[0], desired: NO_METADATA, patch: result, exposes: false };

  // A terminating child loses only a lent tracking-id, which would block the Application's deletion.
  if (child.deleting) return unblocking && { child, policy, desired: NO_METADATA, patch: unblocking, exposes: false };
  const desired = metadataLeft(child, released, request);
  const link = patchFor(child, desired, policy, cache.anchorUid);
  const patch =
    link && result ? { ...link, annotations: { ...link.annotations, ...result.annotations } } : (link ?? result);
  const exposes =
    isEmpty(desired) &&
    child.gitOrigin !== 'Yes' &&
    !isSafe(child, request.trackingLabels ?? cache.instanceLabels, NO_METADATA);
  return { child, policy, desired, patch, exposes };
}
