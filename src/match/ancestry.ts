import { allOwners, type CachedObject } from '../model/cached-object.ts';
import type { OwnerReference } from '../model/object.ts';
import { isUnknown, type Unknown } from '../model/reason.ts';
import { LIMITS } from '../policy/limits.ts';
import type { View } from './view.ts';

/** A reference, and the object that has it. */
export interface Edge {
  readonly from: CachedObject;
  readonly reference: OwnerReference;
}

/**
 * Walks up an object's ownerReferences one generation at a time, nearest first. An owner is looked up only when the
 * walk goes past it. If one cannot be looked up, the walk yields why and ends.
 */
export function* ancestry(
  start: CachedObject,
  references: readonly OwnerReference[],
  view: View,
): Generator<readonly Edge[] | Unknown, void, void> {
  const seen = new Set([start.uid]);
  let edges = references.map((reference): Edge => ({ from: start, reference }));
  for (let depth = 0; edges.length > 0; depth++) {
    if (depth === LIMITS.ownerDepth) {
      return yield {
        reason: 'Waiting',
        message: `the chain of owners is longer than the limit of ${LIMITS.ownerDepth}`,
      };
    }
    yield edges;
    const next: Edge[] = [];
    for (const { from, reference } of edges) {
      if (seen.has(reference.uid)) continue;
      seen.add(reference.uid);
      const owner = view.owner(from, reference);
      if (isUnknown(owner)) return yield owner;
      if (owner) next.push(...allOwners(owner).map((above) => ({ from: owner, reference: above })));
    }
    edges = next;
  }
}
