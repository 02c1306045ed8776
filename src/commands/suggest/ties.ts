/** Finds the matcher by which a profile can tell that an object belongs to a parent. */
import type { Evidence, Narrowing } from '../../infer/evidence/evidence.ts';
import type { Inventory } from '../../infer/inventory.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';
import type { Dictionary } from '../../model/object.ts';
import { matcher as matcherSchema, type MatcherSpec } from '../../policy/schema/matchers.ts';

export interface Tie {
  readonly child: CachedObject;
  readonly parent: CachedObject;
  /** Absent if no matcher can follow the tie. */
  readonly match?: readonly MatcherSpec[];
  readonly narrowing?: Narrowing;
  /** Shown to the user, such as "the label example.com/db names the Db". */
  readonly description: string;
}

type Sign = Omit<Tie, 'child' | 'parent'>;

/** An Event expires, so a profile has no matcher for it. */
function isUsable(matcher: MatcherSpec | undefined): matcher is MatcherSpec {
  return matcher !== undefined && !matcher.event && matcherSchema.safeParse(matcher).success;
}

function inferredSigns(evidence: readonly Evidence[]): Sign[] {
  return evidence.map(({ matcher, narrowing, description }) => ({
    match: matcher && [matcher],
    narrowing,
    description,
  }));
}

function policySigns(child: CachedObject, parent: CachedObject, inventory: Inventory): Sign[] {
  return inventory
    .resultsFor(child)
    .filter((result) => result.parent?.uid === parent.uid)
    .map(({ rule }) => ({ match: rule.spec.match, description: `the policy ${rule.policy} links them` }));
}

function keySigns(type: 'label' | 'annotation', values: Dictionary, child: CachedObject, parent: CachedObject): Sign[] {
  const keyWith = (value: string): string | undefined => Object.keys(values).find((key) => values[key] === value);
  const isElsewhere = ![child.namespace, ''].includes(parent.namespace);
  const [key, namespaceKey] = [keyWith(parent.name), isElsewhere ? keyWith(parent.namespace) : undefined];
  if (!key || (isElsewhere && !namespaceKey)) return [];
  const match = [{ [type]: { key, ...(namespaceKey && { namespaceKey }) } }];
  return [{ match, description: `the ${type} ${key} has the ${parent.kind.kind}'s name` }];
}

function nameSigns(child: CachedObject, parent: CachedObject): Sign[] {
  if (!child.name.includes(parent.name) || ![child.namespace, ''].includes(parent.namespace)) return [];
  const template = child.name.replace(parent.name, '{parent}').replace(/-\d+$/, '-{n}');
  return [{ match: [{ name: { templates: [template] } }], description: `the name is ${template}` }];
}

/**
 * One tie for each child. Inference comes first, but data that is too weakly tied for a link still gets one.
 *
 * @param evidence That for this parent.
 * @param unsettled The data that may go with the parent.
 */
export function tiesTo(
  parent: CachedObject,
  evidence: readonly Evidence[],
  unsettled: readonly CachedObject[],
  inventory: Inventory,
): Tie[] {
  const byChild = groupBy(evidence, ({ child }) => child);
  return [...new Set([...byChild.keys(), ...unsettled])].map((child) => {
    const signs = [
      ...inferredSigns(byChild.get(child) ?? []),
      ...policySigns(child, parent, inventory),
      ...keySigns('label', child.labels, child, parent),
      ...keySigns('annotation', child.annotations, child, parent),
      ...nameSigns(child, parent),
    ];
    const usable = signs.find(({ match }) => match?.length && match.every(isUsable));
    return { child, parent, ...(usable ?? { description: 'no matcher finds it' }) };
  });
}
