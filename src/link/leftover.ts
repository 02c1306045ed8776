/** Tells whether an object has outlived its parent. `doctor` lists such objects, and the controller counts them. */
import { firstMatch } from '../match/match.ts';
import { hasKind, selects } from '../match/membership.ts';
import { fitsKind } from '../match/pointer.ts';
import type { MatchResult } from '../match/result.ts';
import type { CachedObject } from '../model/cached-object.ts';
import type { Kind } from '../model/kind.ts';
import type { Policy } from '../policy/policy.ts';
import type { DecisionContext } from './context.ts';

export interface MissingParent {
  /** The policy that recorded or names the parent, if that is known. */
  readonly policy: string | undefined;
  readonly kind: Kind;
  readonly namespace: string;
  readonly name: string;
}

/** Unlike a decision, this also asks a Protect rule about a child that is not exposed. */
function firstNamed(child: CachedObject, { rules, parent }: Policy, view: DecisionContext): MatchResult | undefined {
  if (!parent) return undefined;
  for (const rule of rules) {
    if (!hasKind(rule.children, child.kind.id, view) || view.holds(rule) !== true) continue;
    if (selects(rule.children, child, view) !== true) continue;
    const matched = firstMatch(rule.matchers, { child, rule, parents: parent, view });
    if (matched) return matched;
  }
  return undefined;
}

function recordedParent({ managed }: CachedObject, view: DecisionContext): MissingParent | 'mayExist' | undefined {
  if (!managed?.parent) return undefined;
  const { kindId, namespace, name } = managed.parent;
  const kind = view.catalog.find(kindId);
  if (!kind || !view.watches(kindId) || view.whyUnknown(kindId, namespace || undefined)) return 'mayExist';
  const home = kind.namespaced ? namespace : '';
  return view.get(kindId, home, name) ? 'mayExist' : { policy: managed.policy, kind, namespace: home, name };
}

/**
 * The parent that Kinship's record or a matcher names, if it is certain not to exist. An object has none if any policy
 * finds a parent for it or cannot tell. A kind that is not served proves nothing, because it may be misspelt.
 */
export function missingParentOf(child: CachedObject, view: DecisionContext): MissingParent | undefined {
  if (child.deleting || child.gitOrigin !== 'No' || child.owners.length > 0) return undefined;
  const recorded = recordedParent(child, view);
  if (recorded === 'mayExist') return undefined;
  let missing = recorded;
  for (const { role, policy } of view.policyStatesFor(child.kind.id)) {
    const matched = role === 'active' && policy && firstNamed(child, policy, view);
    if (!matched || !policy.parent) continue;
    if (matched.type !== 'refused' || matched.reason !== 'NoParent' || matched.unselected) return undefined;
    const { named } = matched;
    const kind = named && view.kindsOf(policy.parent).kinds.find((one) => fitsKind(named, one));
    if (!kind) continue;
    const namespace = kind.namespaced && named.namespace !== '*' ? (named.namespace ?? '') : '';
    // A reference by UID misses a parent that was made again, and that may have taken the object back.
    if (view.get(kind.id, namespace, named.name)) return undefined;
    missing ??= { policy: policy.name, kind, namespace, name: named.name };
  }
  return missing;
}
