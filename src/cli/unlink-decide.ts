/** What `unlink` takes off one object. In its world every policy is withdrawing, so `decide` never adds a link. */
import { isSafe } from '../argocd/exposure.ts';
import { decideHealth } from '../link/decide-health.ts';
import { decide } from '../link/decide.ts';
import { judge } from '../link/judge.ts';
import { isEmpty, patchFor, type MetadataPatch } from '../link/marks.ts';
import { keyOf, NO_MARKS, type Entry, type Marks } from '../model/entry.ts';
import type { World } from '../store/world.ts';

/** Stands for the policies that left no status, so that every kind is looked at. It is no valid name. */
export const UNKNOWN = '(unknown)';

export interface Request {
  /** Undefined for every policy, whether it still exists or not. */
  readonly names: ReadonlySet<string> | undefined;
  readonly includeProtection: boolean;
}

export interface Withdrawal {
  readonly child: Entry;
  readonly policy: string | undefined;
  /** What stays. */
  readonly marks: Marks;
  readonly patch: MetadataPatch | undefined;
  /** The patch lets Argo CD prune or delete the child. */
  readonly exposes: boolean;
}

/** With no record on the child, its marks are of the first policy that would write them, or of the only one that may have. */
export function holderOf(child: Entry, world: World): string | undefined {
  const { held, kind } = child;
  if (!held || held.policy !== undefined) return held?.policy;
  const standings = world.standingsFor(kind.id).filter(({ name }) => name !== UNKNOWN);
  const writers = standings.filter(({ writtenKinds }) => writtenKinds.includes(kind.id));
  const matching = [...writers, ...standings].find(({ policy }) => {
    const verdict = policy && judge(child, policy, world);
    return verdict && (!held.parent || (verdict.parent && keyOf(verdict.parent) === keyOf(held.parent)));
  });
  return (matching ?? (writers.length === 1 ? writers[0] : undefined))?.name;
}

function marksLeft({ held }: Entry, released: Marks, { includeProtection }: Request): Marks {
  // A restored Retain link is not Kinship's to remove, and so it keeps its anchor, even when no policy vouches for it.
  if (held?.copied) return { ...NO_MARKS, anchor: true };
  return includeProtection ? NO_MARKS : released;
}

/** Undefined if nothing on the object belongs to the policies. */
export function withdrawalOf(entry: Entry, request: Request, world: World): Withdrawal | undefined {
  const wanted = (name: string | undefined): boolean => !request.names || request.names.has(name ?? '');
  const { child, marks: released, patch: unblocking } = decide(entry, world);
  const health = decideHealth(entry, [], world);
  const verdict = health.holders.every(wanted) ? health.patch : undefined;
  const policy = holderOf(child, world);
  if (!child.held || !wanted(policy))
    return verdict && { child, policy: health.holders[0], marks: NO_MARKS, patch: verdict, exposes: false };

  // All that a terminating child loses is a borrowed tracking-id, which would hold up the Application's deletion.
  if (child.deleting) return unblocking && { child, policy, marks: NO_MARKS, patch: unblocking, exposes: false };
  const marks = marksLeft(child, released, request);
  const link = patchFor(child, marks, policy, world.anchorUid);
  const patch =
    link && verdict ? { ...link, annotations: { ...link.annotations, ...verdict.annotations } } : (link ?? verdict);
  const exposes = isEmpty(marks) && child.gitOrigin !== 'Yes' && !isSafe(child, world.instanceLabels, NO_MARKS);
  return { child, policy, marks, patch, exposes };
}
