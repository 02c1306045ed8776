import { own } from '../model/object.ts';
import type { MatcherOf } from '../policy/policy.ts';
import type { MatchResult, MatchInput } from './result.ts';
import { follow } from './pointer.ts';

/** The `label` and `annotation` matchers. */
export function matchKeys(matcher: MatcherOf<'label' | 'annotation'>, input: MatchInput): MatchResult | undefined {
  const values = matcher.type === 'label' ? input.child.labels : input.child.annotations;
  const read = (key: string | undefined): string | undefined => (key && own(values, key)) || undefined;
  const name = read(matcher.key);
  return name ? follow({ name, namespace: read(matcher.namespaceKey), kind: read(matcher.kindKey) }, input) : undefined;
}
