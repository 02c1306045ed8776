/** Says which links are uncertain: the evidence is enough for a draft, and a near miss could have it too. */
import { isInGroupOf, WEIGHT, type Evidence, type EvidencePlace } from '../../infer/evidence/evidence.ts';
import { soleParent, type InferredParent } from '../../infer/inferred-parent.ts';
import type { Inventory } from '../../infer/inventory.ts';
import { makerOf } from '../../infer/writers.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';

const CIRCUMSTANTIAL =
  "the evidence could be a coincidence, and no field manager or label shows that the parent's operator wrote the object";

function placesOf({ evidence }: InferredParent): EvidencePlace[] {
  return [...new Set(evidence.map(({ place }) => place))].sort();
}

/** A name is circumstantial, and so is a key such as `cluster-name`, which any program may use. */
function isCircumstantial({ weight, mayBeUse, matcher, parent }: Evidence): boolean {
  const key = (matcher?.label ?? matcher?.annotation)?.key;
  const isGenericKey = weight === WEIGHT.related && mayBeUse === true && key !== undefined && !isInGroupOf(key, parent);
  return weight <= WEIGHT.weak || isGenericKey;
}

/** The evidence that a sibling has on top of all that the child has. A leftover or an imitation has only part of it. */
function lackedEvidence(inferred: InferredParent, siblings: readonly InferredParent[]): Evidence | undefined {
  const places = placesOf(inferred);
  return siblings
    .filter((sibling) => places.every((place) => placesOf(sibling).includes(place)))
    .flatMap(({ evidence }) => evidence)
    .find(({ place }) => !places.includes(place));
}

function doubtAbout(
  inferred: InferredParent,
  siblings: readonly InferredParent[],
  inventory: Inventory,
): string | undefined {
  const { child, rival, evidence } = inferred;
  if (rival) return `there is strong evidence for another parent too: ${rival.description}`;
  const lacked = lackedEvidence(inferred, siblings);
  if (lacked) return `another ${child.kind.kind} of the same parent has more evidence: ${lacked.description}`;
  const isProven = (one: Evidence): boolean =>
    !isCircumstantial(one) || makerOf(child, one.parent, inventory) === 'operator';
  return evidence.some(isProven) ? undefined : CIRCUMSTANTIAL;
}

/** The reason for each child whose link is uncertain. */
export function doubtsAbout(all: Iterable<InferredParent>, inventory: Inventory): Map<CachedObject, string> {
  const doubts = new Map<CachedObject, string>();
  const sole = [...all].filter(soleParent);
  for (const siblings of groupBy(sole, (one) => `${soleParent(one)?.uid} ${one.child.kind.id}`).values()) {
    // One sibling stands for all that have evidence from the same places, which keeps this linear.
    const samples = [...groupBy(siblings, (one) => placesOf(one).join()).values()].map(([first]) => first);
    for (const one of siblings) {
      const doubt = doubtAbout(one, samples, inventory);
      if (doubt) doubts.set(one.child, doubt);
    }
  }
  return doubts;
}
