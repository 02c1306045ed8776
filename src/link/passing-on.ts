/** Tells the children whose own operator may copy their metadata on to objects that Kinship never sees. */
import shippedParents from '../../data/parent-kinds.json' with { type: 'json' };
import { hasKind, selects } from '../match/membership.ts';
import type { CachedObject } from '../model/cached-object.ts';
import type { DecisionContext } from './context.ts';

const SHIPPED_PARENTS: ReadonlySet<string> = new Set(shippedParents);
/** Kubernetes' own controllers copy a workload's annotations only to objects that they own, which Argo CD leaves alone. */
const WORKLOAD_GROUPS = ['apps', 'batch'];

/** Whether the kind is a custom one that a shipped policy names as a parent, installed or not. */
export function isShippedParentKind(kindId: string): boolean {
  return SHIPPED_PARENTS.has(kindId);
}

/** Whether the child is a parent too, in the eyes of a shipped or an installed policy. */
export function mayPassOnAnnotations(child: CachedObject, context: DecisionContext): boolean {
  if (WORKLOAD_GROUPS.includes(child.kind.group)) return false;
  return (
    isShippedParentKind(child.kind.id) ||
    context.policyStates.some(
      ({ policy }) =>
        policy?.parent &&
        hasKind(policy.parent, child.kind.id, context) &&
        selects(policy.parent, child, context) !== false,
    )
  );
}
