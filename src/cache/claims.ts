/** The keys under which parents and Events are indexed by the children that they name: `namespace/name`, or `/name`. */
import { mentionedIn } from '../match/event.ts';
import { claimsOf } from '../match/parent-field.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { isRecord } from '../model/object.ts';
import { isUnknown } from '../model/reason.ts';
import type { MatcherOf } from '../policy/policy.ts';

/** Special index keys. They cannot be mistaken for a child's key, because no name contains a slash. */
export const FAILED = '//failed';
export const ANY_NAMESPACE = '*';

export function claimKeys(
  matcher: MatcherOf<'parentField'>,
  parent: CachedObject,
  clusterScopedChildren: boolean,
): string[] {
  const claims = claimsOf(matcher, parent);
  if (isUnknown(claims)) return [FAILED];
  return [...claims.values()]
    .flat()
    .flatMap(({ namespace, name }) => [
      `${(namespace ?? parent.namespace) || ANY_NAMESPACE}/${name}`,
      ...(clusterScopedChildren ? [`/${name}`] : []),
    ]);
}

export function mentionKeys(matcher: MatcherOf<'event'>, event: CachedObject): string[] {
  const subject = event.fields?.involvedObject;
  const home = isRecord(subject) && typeof subject.namespace === 'string' ? subject.namespace : '';
  return mentionedIn(matcher, event.fields).flatMap(({ namespace, name }) =>
    namespace ? [`${namespace}/${name}`] : [`${home || ANY_NAMESPACE}/${name}`, `/${name}`],
  );
}
