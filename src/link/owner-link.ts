import { ancestry } from '../match/ancestry.ts';
import { objectKeyOf, allOwners, nameOf, type CachedObject } from '../model/cached-object.ts';
import { isUnknown, type Unknown } from '../model/reason.ts';
import type { ObjectSet, Rule } from '../policy/policy.ts';
import { protection } from './protection.ts';
import type { DecisionContext, RuleResult } from './context.ts';

/** If an ownerReference is not possible here, this says why. The link is then a Tracking link. */
export function ownerObstacle(child: CachedObject, parent: CachedObject, rule: Rule): string | undefined {
  if (parent.namespace && !child.namespace) return 'a cluster-scoped object cannot have a namespaced owner';
  if (parent.namespace && parent.namespace !== child.namespace) return 'an owner cannot be in another namespace';
  if (child.kind.id === 'Pod' && !rule.deletes) return 'Argo CD cannot draw a Pod that has the anchor';
  return undefined;
}

function descendsFrom(parent: CachedObject, child: CachedObject, context: DecisionContext): boolean | Unknown {
  const owners = allOwners(parent);
  if (owners.length === 0) return false;
  for (const edges of ancestry(parent, owners, context)) {
    if (isUnknown(edges)) return { ...edges, message: `cannot rule out a cycle: ${edges.message}` };
    if (edges.some(({ reference }) => reference.uid === child.uid)) return true;
  }
  return false;
}

export function ownerLink(
  child: CachedObject,
  parent: CachedObject,
  rule: Rule,
  parents: ObjectSet,
  context: DecisionContext,
): RuleResult | Unknown {
  const cycle = descendsFrom(parent, child, context);
  if (isUnknown(cycle)) return cycle;
  if (cycle)
    return { reason: 'Cycle', message: `it owns ${nameOf(parent)}`, desired: protection(child, 'anchor', context) };
  // Another policy may have the kind watched at another version.
  const { apiVersion } = context.kindsOf(parents).kinds.find(({ id }) => id === parent.kind.id) ?? parent.kind;
  return {
    reason: 'Linked',
    message: `owned by ${nameOf(parent)}, and ${rule.deletes ? 'deleted with it' : 'kept when that goes'}`,
    desired: {
      anchor: !rule.deletes,
      references: [{ apiVersion, kind: parent.kind.kind, name: parent.name, uid: parent.uid }],
      annotations: {},
      parent: objectKeyOf(parent),
    },
  };
}
