import { hasKind } from '../match/membership.ts';
import { isPlain, NO_MARKS, type Entry, type Marks } from '../model/entry.ts';
import { COMPARE_OPTIONS, RESOURCE_POLICY, SYNC_OPTIONS } from '../model/keys.ts';
import { kindIdOf } from '../model/kind.ts';
import { protection } from './exposure.ts';
import type { Knowledge } from './knowledge.ts';

/**
 * A restored Retain link has another manager. Its reference is not Kinship's to remove, and must not lose its anchor:
 * least of all when its UID is stale, and the garbage collector has yet to drop it.
 */
function isRestoredLink({ held, owners, kind, namespace }: Entry, knowledge: Knowledge): boolean {
  if (held?.anchor === undefined) return false;
  return owners.filter(isPlain).some((owner) => {
    const kindId = kindIdOf(owner);
    const isParent = knowledge
      .standingsFor(kind.id)
      .some(({ policy }) => policy?.parent && hasKind(policy.parent, kindId, knowledge));
    return isParent && (held.copied || knowledge.get(kindId, namespace, owner.name)?.uid !== owner.uid);
  });
}

/** What stays on a child when its link is withdrawn: nothing, but for the protection of an exposed one. */
export function release(child: Entry, knowledge: Knowledge): Marks {
  const { held } = child;
  if (!held) return NO_MARKS;
  if (isRestoredLink(child, knowledge)) return { ...NO_MARKS, anchor: held.anchor };
  if (child.fromGit || child.owners.length > 0) return NO_MARKS;
  if (held.anchor !== undefined || held.references.length > 0) return protection(child, 'anchor', knowledge);
  const guarded = [SYNC_OPTIONS, COMPARE_OPTIONS, RESOURCE_POLICY].some((key) => key in held.annotations);
  return guarded ? protection(child, 'guards', knowledge) : NO_MARKS;
}
