import { objectOf, type CachedObject } from '../model/cached-object.ts';
import { valuesAt } from '../model/object.ts';
import { isUnknown, type Unknown } from '../model/reason.ts';
import type { MatcherOf } from '../policy/policy.ts';
import { isNarrowed } from '../policy/schema/sets.ts';
import { whyUnknownIn, selects } from './membership.ts';
import { expressionFailure, type MatchResult, type Pointer, type MatchInput } from './outcome.ts';
import { fitsKind, pointerFrom } from './pointer.ts';
import { chooseClaimant } from './reach.ts';

type Claims = ReadonlyMap<string, readonly Pointer[]>;

/** Without it, a parent that lists a thousand children would be read whole for each of them. */
const remembered = new WeakMap<MatcherOf<'parentField'>, { parent: CachedObject; claims: Claims | Unknown }>();

function readClaims({ field }: MatcherOf<'parentField'>, parent: CachedObject): Claims | Unknown {
  try {
    const values =
      'evaluate' in field ? valuesAt(field.evaluate(objectOf(parent)), []) : valuesAt(objectOf(parent), field);
    const claims = new Map<string, Pointer[]>();
    for (const pointer of values.flatMap((value) => pointerFrom(value) ?? [])) {
      claims.set(pointer.name, [...(claims.get(pointer.name) ?? []), pointer]);
    }
    return claims;
  } catch (error) {
    return expressionFailure('parentField', parent, error);
  }
}

/** What the parent's field says, by the name of the child. */
export function claimsOf(matcher: MatcherOf<'parentField'>, parent: CachedObject): Claims | Unknown {
  const last = remembered.get(matcher);
  if (last?.parent === parent) return last.claims;
  const claims = readClaims(matcher, parent);
  remembered.set(matcher, { parent, claims });
  return claims;
}

function names(pointer: Pointer, parent: CachedObject, { child, rule }: MatchInput): boolean {
  if (!fitsKind(pointer, child.kind) || (pointer.uid && pointer.uid !== child.uid)) return false;
  if (!child.namespace) return true;
  const namespace = pointer.namespace ?? parent.namespace;
  // A bare name in a cluster-scoped parent could mean any namespace, so the rule must say which objects are its own.
  return namespace ? namespace === child.namespace : isNarrowed(rule.children.spec);
}

/** An expression that throws on the child's present parent says nothing, so the link stays. */
function failureOnLinkedParent(
  matcher: MatcherOf<'parentField'>,
  { child, parents, view }: MatchInput,
): Unknown | undefined {
  const address = 'evaluate' in matcher.field ? child.managed?.parent : undefined;
  const parent = address && view.get(address.kindId, address.namespace, address.name);
  const claims = parent && selects(parents, parent, view) !== false && claimsOf(matcher, parent);
  return isUnknown(claims) ? claims : undefined;
}

export function matchParentField(matcher: MatcherOf<'parentField'>, search: MatchInput): MatchResult | undefined {
  const { child, parents, view } = search;
  const unknown = whyUnknownIn(parents, view, child.namespace) ?? failureOnLinkedParent(matcher, search);
  if (unknown) return { type: 'unknown', unknown };
  const claimants = view.claimants(matcher, parents, child).filter((parent) => {
    const claims = claimsOf(matcher, parent);
    return !isUnknown(claims) && claims.get(child.name)?.some((pointer) => names(pointer, parent, search));
  });
  return chooseClaimant(claimants, search);
}
