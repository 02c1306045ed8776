/** Drafts the rules that make a parent only as healthy as its children. */
import type { FailedChild } from '../../infer/failed-children.ts';
import type { Inventory } from '../../infer/inventory.ts';
import { nameOf, type CachedObject } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';
import { listOf } from '../../policy/cel/write.ts';
import type { ParentRule, RuleDraft } from './document.ts';
import { childrenSpec } from './marks.ts';

const HOW_TO_INSTALL =
  "Once this is Enforce, merge `kinship generate argocd-cm` into argocd-cm. That replaces any check that Argo CD has for the parent's kind.";

/** With `minChildren: 0`, a parent that has no such child, as once its Job has expired, is not Progressing for ever. */
function rollUpFor(failed: readonly FailedChild[]): RuleDraft['health'] {
  const degraded = [...new Set(failed.flatMap((one) => one.degraded ?? []))].sort().join(' || ');
  return { rollUp: { minChildren: 0, ...(degraded && { healthy: `!(${degraded})`, degraded }) } };
}

function remarksFor({ child, parent, cause }: FailedChild): string[] {
  return [
    `${nameOf(child)} is Degraded (${cause}), while the Application of ${nameOf(parent)} is Healthy.`,
    HOW_TO_INSTALL,
  ];
}

/** The first rule that names a parent decides, so a child that needs a link too has the roll-up on that rule. */
export function withRollUp(rule: ParentRule, failed: readonly FailedChild[]): ParentRule {
  const found = failed.filter(({ child }) => rule.children.includes(child));
  if (!found[0]) return rule;
  const draft = { ...rule.draft, health: rollUpFor(found) };
  return { ...rule, draft, remarks: [...rule.remarks, ...remarksFor(found[0])] };
}

/** The rules for failed children that have an owner. */
export function ownerRollUps(failed: readonly FailedChild[], inventory: Inventory): ParentRule[] {
  const owned = failed.filter(({ child }) => child.owners.length > 0);
  return [...groupBy(owned, ({ child, parent }) => `${parent.kind.id} ${child.kind.id}`).values()].map((alike) => {
    const [first] = alike;
    const children = alike.map(({ child }) => child);
    // Without this the controller would walk up from every object of the kind, through kinds that it may not read.
    const ownerKinds = [...new Set(children.flatMap(({ owners }) => owners.map(({ kind }) => kind)))].sort();
    const where = `object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind in ${listOf(ownerKinds)})`;
    const isSelected = ({ owners }: CachedObject): boolean => owners.some(({ kind }) => ownerKinds.includes(kind));
    const walksFrom = inventory.snapshot.store.entriesOf(first.child.kind.id).filter(isSelected);
    const draft: RuleDraft = {
      children: childrenSpec(first.child.kind.id, { where }),
      match: [{ owner: {} }],
      link: 'None',
      health: rollUpFor(alike),
    };
    // A rule that is only about health must not come before one that links or protects.
    const overlaps = walksFrom.some((entry) => inventory.resultsFor(entry).length > 0);
    const remarks = remarksFor(first);
    return { parentKind: first.parent.kind, draft, children, evidence: [], remarks, results: [], walksFrom, overlaps };
  });
}
