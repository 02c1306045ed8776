/**
 * Tracks the children that may count for a parent's health, but whose rule could not be evaluated. While such a child
 * exists, the health of each parent that it may belong to is not allowed to improve.
 */
import { firstMatch } from '../match/match.ts';
import { hasKind, selects } from '../match/membership.ts';
import type { MatchInput } from '../match/result.ts';
import type { View } from '../match/view.ts';
import { keyOf, type CachedObject } from '../model/cached-object.ts';
import { isUnknown } from '../model/reason.ts';
import type { ObjectSet, Policy, Rule } from '../policy/policy.ts';

const ANY = '*';
const withoutWhere = new WeakMap<ObjectSet, ObjectSet>();

type RuleInput = MatchInput & { readonly rule: Rule };

/** Returns the parent that the child names, if the parent set's `where` fails on it. No other parent is affected. */
function unreadableParent(input: RuleInput): CachedObject | undefined {
  const { parents, view } = input;
  if (!parents.where) return undefined;
  const relaxed = withoutWhere.get(parents) ?? { ...parents, where: undefined };
  withoutWhere.set(parents, relaxed);
  const outcome = firstMatch(input.rule.matchers, { ...input, parents: relaxed });
  return outcome?.type === 'found' && isUnknown(selects(parents, outcome.parent, view)) ? outcome.parent : undefined;
}

/** Describes the parents that the child may have as `namespace/name`, where either half may be `*`. */
function possibleParents(input: RuleInput): string | undefined {
  const outcome = firstMatch(input.rule.matchers, input);
  if (!outcome || outcome.type === 'refused') return undefined;
  const { child, rule } = input;
  const parent = outcome.type === 'found' ? outcome.parent : unreadableParent(input);
  if (parent) return `${parent.namespace}/${parent.name}`;
  const named = outcome.type === 'unknown' ? outcome.named : undefined;
  const namespace = rule.spec.crossNamespace || !child.namespace ? ANY : child.namespace;
  return `${named?.namespace ?? namespace}/${named?.name ?? ANY}`;
}

/** Lists the possible parents of a child that `undecided` failed on. Later rules count too, as one may yet decide. */
export function possibleParentKeys(child: CachedObject, undecided: Rule, policy: Policy, view: View): string[] {
  const { parent: parents, rules, name } = policy;
  if (!parents) return [];
  const keys = rules
    .slice(rules.indexOf(undecided))
    .filter(({ rollUp, children }) => rollUp && hasKind(children, child.kind.id, view))
    .filter(({ children }) => selects(children, child, view) !== false)
    .flatMap((rule) => possibleParents({ child, rule, parents, view }) ?? []);
  // A cluster-scoped parent can have children in any namespace.
  const clusterScoped = view.kindsOf(parents).kinds.some(({ namespaced }) => !namespaced);
  const anywhere = clusterScoped ? keys.map((key) => key.slice(key.indexOf('/'))) : [];
  return [...new Set([...keys, ...anywhere])].map((key) => `${name}/${key}`);
}

export class UndecidedChildren {
  private readonly byChild = new Map<string, readonly string[]>();
  private readonly counts = new Map<string, number>();

  /** Replaces the child's possible parents. Returns true if a parent got its first undecided child or lost its last. */
  update(child: CachedObject, parents: readonly string[]): boolean {
    if (parents.length === 0 && this.byChild.size === 0) return false;
    const key = keyOf(child);
    const earlier = this.byChild.get(key) ?? [];
    if (parents.length > 0) this.byChild.set(key, parents);
    else this.byChild.delete(key);
    const changes = [
      ...parents.map((parent) => this.count(parent, 1)),
      ...earlier.map((parent) => this.count(parent, -1)),
    ];
    return changes.includes(true);
  }

  concern(policy: string, { namespace, name }: CachedObject): boolean {
    return [namespace, ANY].some((where) => [name, ANY].some((who) => this.counts.has(`${policy}/${where}/${who}`)));
  }

  private count(parent: string, step: number): boolean {
    const before = this.counts.get(parent) ?? 0;
    if (before + step > 0) this.counts.set(parent, before + step);
    else this.counts.delete(parent);
    return before === 0 || before + step === 0;
  }
}
