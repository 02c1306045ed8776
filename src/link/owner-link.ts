import { ancestry } from '../match/ancestry.ts';
import { addressOf, allOwners, nameOf, type Entry } from '../model/entry.ts';
import { isGap, type Gap } from '../model/reason.ts';
import type { ObjectSet, Rule } from '../policy/policy.ts';
import { protection } from './protection.ts';
import type { Knowledge } from './knowledge.ts';
import type { Ruling } from './verdict.ts';

/** Why the link must be Tracking instead. */
export function ownerObstacle(child: Entry, parent: Entry, rule: Rule): string | undefined {
  if (parent.namespace && !child.namespace) return 'a cluster-scoped object cannot have a namespaced owner';
  if (parent.namespace && parent.namespace !== child.namespace) return 'an owner cannot be in another namespace';
  if (child.kind.id === 'Pod' && !rule.deletes) return 'Argo CD cannot draw a Pod that has the anchor';
  return undefined;
}

function descendsFrom(parent: Entry, child: Entry, knowledge: Knowledge): boolean | Gap {
  const owners = allOwners(parent);
  if (owners.length === 0) return false;
  for (const edges of ancestry(parent, owners, knowledge)) {
    if (isGap(edges)) return { ...edges, message: `cannot rule out a cycle: ${edges.message}` };
    if (edges.some(({ reference }) => reference.uid === child.uid)) return true;
  }
  return false;
}

export function ownerLink(
  child: Entry,
  parent: Entry,
  rule: Rule,
  parents: ObjectSet,
  knowledge: Knowledge,
): Ruling | Gap {
  const cycle = descendsFrom(parent, child, knowledge);
  if (isGap(cycle)) return cycle;
  if (cycle)
    return { reason: 'Cycle', message: `it owns ${nameOf(parent)}`, marks: protection(child, 'anchor', knowledge) };
  // Another policy may have the kind watched at another version.
  const { apiVersion } = knowledge.kindsOf(parents).kinds.find(({ id }) => id === parent.kind.id) ?? parent.kind;
  return {
    reason: 'Linked',
    message: `owned by ${nameOf(parent)}, and ${rule.deletes ? 'deleted with it' : 'kept when that goes'}`,
    marks: {
      anchor: !rule.deletes,
      references: [{ apiVersion, kind: parent.kind.kind, name: parent.name, uid: parent.uid }],
      annotations: {},
      parent: addressOf(parent),
    },
  };
}
