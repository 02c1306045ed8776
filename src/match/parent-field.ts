import { objectOf, type CachedObject } from '../model/cached-object.ts';
import { groupBy } from '../model/group-by.ts';
import { valuesAt } from '../model/object.ts';
import { isUnknown, type Unknown } from '../model/reason.ts';
import type { MatcherOf } from '../policy/policy.ts';
import { isNarrowed } from '../policy/selector.ts';
import { chooseClaimant, hasKind, selects, whyUnknownIn } from './membership.ts';
import { expressionFailure, type MatchResult, type Pointer, type MatchInput } from './result.ts';
import { fitsKind, pointerFrom } from './pointer.ts';

type Claims = ReadonlyMap<string, readonly Pointer[]>;

/** Remembers the last parent that was read, so that one which lists a thousand children is not parsed for each. */
const remembered = new WeakMap<MatcherOf<'parentField'>, { parent: CachedObject; claims: Claims | Unknown }>();

function readClaims({ field }: MatcherOf<'parentField'>, parent: CachedObject): Claims | Unknown {
  try {
    const values =
      'evaluate' in field ? valuesAt(field.evaluate(objectOf(parent)), []) : valuesAt(objectOf(parent), field);
    return groupBy(
      values.flatMap((value) => pointerFrom(value) ?? []),
      ({ name }) => name,
    );
  } catch (error) {
    return expressionFailure('parentField', parent, error);
  }
}

/** The references in the parent's field, by the name of the child. */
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

/** If the field cannot be read on the child's present parent, nothing is known, so the link stays. */
function failureOnLinkedParent(
  matcher: MatcherOf<'parentField'>,
  { child, parents, view }: MatchInput,
): Unknown | undefined {
  const linkedTo = child.managed?.parent;
  // The present parent may be another policy's, of a kind for which this expression was never meant.
  if (!linkedTo || !hasKind(parents, linkedTo.kindId, view)) return undefined;
  const parent = view.get(linkedTo.kindId, linkedTo.namespace, linkedTo.name);
  const claims = parent && selects(parents, parent, view) !== false && claimsOf(matcher, parent);
  return isUnknown(claims) ? claims : undefined;
}

export function matchParentField(matcher: MatcherOf<'parentField'>, input: MatchInput): MatchResult | undefined {
  const { child, parents, view } = input;
  const unknown = whyUnknownIn(parents, view, child.namespace) ?? failureOnLinkedParent(matcher, input);
  if (unknown) return { type: 'unknown', unknown };
  const claimants = view.claimants(matcher, parents, child).filter((parent) => {
    const claims = claimsOf(matcher, parent);
    return !isUnknown(claims) && claims.get(child.name)?.some((pointer) => names(pointer, parent, input));
  });
  return chooseClaimant(claimants, input);
}
