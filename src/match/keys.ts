import { own } from '../model/object.ts';
import type { MatcherOf } from '../policy/policy.ts';
import type { MatchResult, MatchInput } from './outcome.ts';
import { follow } from './pointer.ts';

/** The `label` and `annotation` matchers. */
export function matchKeys(matcher: MatcherOf<'label' | 'annotation'>, search: MatchInput): MatchResult | undefined {
  const values = matcher.type === 'label' ? search.child.labels : search.child.annotations;
  const read = (key: string | undefined): string | undefined => (key && own(values, key)) || undefined;
  const name = read(matcher.key);
  return name
    ? follow({ name, namespace: read(matcher.namespaceKey), kind: read(matcher.kindKey) }, search)
    : undefined;
}
