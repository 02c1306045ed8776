/**
 * Remembers the objects that may count for a parent's health, but whose rule could not tell. While there is one, the
 * verdict on each parent that it may belong to cannot improve.
 */
import { match } from '../match/match.ts';
import { hasKind, selects } from '../match/membership.ts';
import type { MatchResult, MatchInput } from '../match/result.ts';
import type { View } from '../match/view.ts';
import { keyOf, type CachedObject } from '../model/cached-object.ts';
import { isUnknown } from '../model/reason.ts';
import type { ObjectSet, Policy, Rule } from '../policy/policy.ts';

const ANY = '*';
const withoutWhere = new WeakMap<ObjectSet, ObjectSet>();

function firstOutcome(search: MatchInput): MatchResult | undefined {
  for (const matcher of search.rule.matchers) {
    const outcome = match(matcher, search);
    if (outcome) return outcome;
  }
  return undefined;
}

/** The parent that the child names, if the parents' `where` throws on it. Other parents are then not in doubt. */
function unreadableParent(search: MatchInput): CachedObject | undefined {
  const { parents, view } = search;
  if (!parents.where) return undefined;
  const relaxed = withoutWhere.get(parents) ?? { ...parents, where: undefined };
  withoutWhere.set(parents, relaxed);
  const outcome = firstOutcome({ ...search, parents: relaxed });
  return outcome?.type === 'found' && isUnknown(selects(parents, outcome.parent, view)) ? outcome.parent : undefined;
}

/** The parents that the child may have, as `namespace/name`. Either half may be `*`. */
function possibleParents(search: MatchInput): string | undefined {
  const outcome = firstOutcome(search);
  if (!outcome || outcome.type === 'refused') return undefined;
  const { child, rule } = search;
  const parent = outcome.type === 'found' ? outcome.parent : unreadableParent(search);
  if (parent) return `${parent.namespace}/${parent.name}`;
  const named = outcome.type === 'unknown' ? outcome.named : undefined;
  const reach = rule.spec.crossNamespace || !child.namespace ? ANY : child.namespace;
  return `${named?.namespace ?? reach}/${named?.name ?? ANY}`;
}

/** The doubts that a child raises when `undecided` cannot tell. Any later rule may turn out to be the one that decides. */
export function doubtsAbout(child: CachedObject, undecided: Rule, policy: Policy, view: View): string[] {
  const { parent: parents, rules, name } = policy;
  if (!parents) return [];
  const places = rules
    .slice(rules.indexOf(undecided))
    .filter(({ rollUp, children }) => rollUp && hasKind(children, child.kind.id, view))
    .filter(({ children }) => selects(children, child, view) !== false)
    .flatMap((rule) => possibleParents({ child, rule, parents, view }) ?? []);
  // A cluster-scoped parent can have children in any namespace.
  const clusterScoped = view.kindsOf(parents).kinds.some(({ namespaced }) => !namespaced);
  const anywhere = clusterScoped ? places.map((place) => place.slice(place.indexOf('/'))) : [];
  return [...new Set([...places, ...anywhere])].map((place) => `${name}/${place}`);
}

export class Doubts {
  private readonly byChild = new Map<string, readonly string[]>();
  private readonly counts = new Map<string, number>();

  /** Replaces the child's doubts. Returns true if some parent has come into doubt or out of it. */
  update(child: CachedObject, doubts: readonly string[]): boolean {
    if (doubts.length === 0 && this.byChild.size === 0) return false;
    const key = keyOf(child);
    const earlier = this.byChild.get(key) ?? [];
    if (doubts.length > 0) this.byChild.set(key, doubts);
    else this.byChild.delete(key);
    const flips = [...doubts.map((doubt) => this.count(doubt, 1)), ...earlier.map((doubt) => this.count(doubt, -1))];
    return flips.includes(true);
  }

  concern(policy: string, { namespace, name }: CachedObject): boolean {
    return [namespace, ANY].some((where) => [name, ANY].some((who) => this.counts.has(`${policy}/${where}/${who}`)));
  }

  private count(doubt: string, step: number): boolean {
    const before = this.counts.get(doubt) ?? 0;
    if (before + step > 0) this.counts.set(doubt, before + step);
    else this.counts.delete(doubt);
    return before === 0 || before + step === 0;
  }
}
