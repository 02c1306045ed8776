/** Finds what a change affects: the children that a parent or an Event names, and the conditions of rules. */
import { MENTIONS } from '../match/event.ts';
import { hasKind } from '../match/membership.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { NAMESPACE } from '../model/kind.ts';
import type { Matcher, Policy } from '../policy/policy.ts';
import { ANY_NAMESPACE, claimKeys, mentionKeys } from '../cache/indexer.ts';
import type { CacheReader } from '../cache/reader.ts';

function keysNamed(matcher: Matcher, entry: CachedObject, { parent }: Policy, cache: CacheReader): string[] {
  if (matcher.type === 'event') return entry.kind.id === MENTIONS.id ? mentionKeys(matcher, entry) : [];
  return matcher.type === 'parentField' && parent && hasKind(parent, entry.kind.id, cache)
    ? claimKeys(matcher, entry, true)
    : [];
}

function childrenAt(key: string, kindId: string, cache: CacheReader): Iterable<CachedObject> {
  const slash = key.indexOf('/');
  const [namespace, name] = [key.slice(0, slash), key.slice(slash + 1)];
  return namespace === ANY_NAMESPACE
    ? cache.allNamed(kindId, name)
    : [cache.store.indexer(kindId)?.get(namespace, name) ?? []].flat();
}

export function childrenNamedBy(entry: CachedObject, cache: CacheReader): CachedObject[] {
  const children: CachedObject[] = [];
  for (const { policy } of cache.store.plan.policyStates) {
    for (const rule of policy?.rules ?? []) {
      for (const matcher of rule.matchers) {
        for (const key of policy ? keysNamed(matcher, entry, policy, cache) : []) {
          for (const { id } of cache.kindsOf(rule.children).kinds) children.push(...childrenAt(key, id, cache));
        }
      }
    }
  }
  return children;
}

/** Whether an object of the kind can make a rule's `requires` or `unless` come out differently. */
export function affectsConditions(kindId: string, cache: CacheReader): boolean {
  return cache.store.plan.policyStates.some(({ policy }) =>
    policy?.rules.some(({ requires, unless }) =>
      [requires, unless].some((set) => set && (kindId === NAMESPACE.id || hasKind(set, kindId, cache))),
    ),
  );
}
