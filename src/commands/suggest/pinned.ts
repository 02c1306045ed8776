/** Where a child's parent is known but no matcher can follow the evidence, a rule can still name both outright. */
import { listOf, quote } from '../../policy/cel/write.ts';
import type { Inventory } from '../../infer/inventory.ts';
import { groupBy } from '../../model/group-by.ts';
import type { Evidence } from '../../infer/evidence/evidence.ts';
import { fixedParent } from '../../infer/expressions.ts';
import { isAtRisk } from '../../infer/infer-parents.ts';
import type { InferredParent } from '../../infer/inferred-parent.ts';
import { isOwnable } from './link-choice.ts';

/** Beyond this many rules for one kind of parent, a list of names is no longer a policy that anyone would keep up. */
const MOST_RULES = 16;

export function pinnedEvidence(inferred: readonly InferredParent[], inventory: Inventory): Evidence[] {
  const unmatched = inferred
    .flatMap(({ evidence }) => (evidence.some(({ matcher }) => matcher) ? [] : evidence.slice(0, 1)))
    // Argo CD already shows a child that is at risk, so a Tracking link would add nothing to its Protect rule.
    .filter((one) => isOwnable(one) || !isAtRisk(one.child, inventory));
  return [...groupBy(unmatched, ({ parent }) => parent.kind).values()].flatMap((ofKind) => {
    const groups = groupBy(ofKind, ({ child, parent }) => `${parent.uid} ${child.kind.id} ${child.namespace}`);
    if (groups.size > MOST_RULES) return [];
    return [...groups.values()].flatMap((alike) => {
      const [{ child, parent }] = alike;
      const named = `object.metadata.name in ${listOf(alike.map((one) => one.child.name).sort())}`;
      const where = child.namespace ? `object.metadata.namespace == ${quote(child.namespace)} && ${named}` : named;
      const pin = { matcher: fixedParent(parent), narrowing: { where }, needsMark: true, pinned: true };
      return alike.map((one): Evidence => ({ ...one, ...pin }));
    });
  });
}
