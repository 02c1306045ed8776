/** The children that a parent or an Event names, and whose decisions therefore change with it. */
import { MENTIONS } from '../match/event.ts';
import { hasKind } from '../match/membership.ts';
import type { Entry } from '../model/entry.ts';
import { NAMESPACE } from '../model/kind.ts';
import type { Matcher, Policy } from '../policy/policy.ts';
import { ANY_NAMESPACE, claimKeys, mentionKeys } from './claims.ts';
import type { World } from './world.ts';

function keysNamed(matcher: Matcher, entry: Entry, { parent }: Policy, world: World): string[] {
  if (matcher.type === 'event') return entry.kind.id === MENTIONS.id ? mentionKeys(matcher, entry) : [];
  return matcher.type === 'parentField' && parent && hasKind(parent, entry.kind.id, world)
    ? claimKeys(matcher, entry, true)
    : [];
}

function childrenAt(key: string, kindId: string, world: World): Iterable<Entry> {
  const slash = key.indexOf('/');
  const [namespace, name] = [key.slice(0, slash), key.slice(slash + 1)];
  return namespace === ANY_NAMESPACE
    ? world.allNamed(kindId, name)
    : [world.store.table(kindId)?.get(namespace, name) ?? []].flat();
}

export function childrenNamedBy(entry: Entry, world: World): Entry[] {
  const children: Entry[] = [];
  for (const { policy } of world.store.plan.standings) {
    for (const rule of policy?.rules ?? []) {
      for (const matcher of rule.matchers) {
        for (const key of policy ? keysNamed(matcher, entry, policy, world) : []) {
          for (const { id } of world.kindsOf(rule.children).kinds) children.push(...childrenAt(key, id, world));
        }
      }
    }
  }
  return children;
}

/** Whether an object of the kind can make a rule's `requires` or `unless` come out differently. */
export function bearsOnConditions(kindId: string, world: World): boolean {
  return world.store.plan.standings.some(({ policy }) =>
    policy?.rules.some(({ requires, unless }) =>
      [requires, unless].some((set) => set && (kindId === NAMESPACE.id || hasKind(set, kindId, world))),
    ),
  );
}
