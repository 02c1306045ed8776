/** Says which condition keeps a rule from an object, with the values that the condition saw. */
import type { CacheReader } from '../../cache/reader.ts';
import { inOrder } from '../../evaluator/changes.ts';
import { whyUnserved } from '../../link/unserved-kinds.ts';
import { inNamespaces, selects } from '../../match/membership.ts';
import { nameOf, objectOf, type CachedObject } from '../../model/cached-object.ts';
import { own, valuesAt } from '../../model/object.ts';
import { listed } from '../../model/text.ts';
import type { ObjectSet, Rule } from '../../policy/policy.ts';
import { satisfies, type Requirement } from '../../policy/selector.ts';

const MOST_OBJECTS = 3;
const LONGEST_VALUE = 160;

function shortened(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > LONGEST_VALUE ? `${line.slice(0, LONGEST_VALUE)}…` : line;
}

/** The fields that the set reads, as the object has them. Those of a Secret are never shown. */
function valuesOf(entry: CachedObject, { reads }: ObjectSet): string {
  if (entry.kind.id === 'Secret' || entry.unreadable !== undefined) return '';
  const object = objectOf(entry);
  const fields = reads.map((path) => {
    const values = valuesAt(object, path).map((value) => JSON.stringify(value));
    return `${path.join('.')} is ${shortened(values.join(', ')) || 'not set'}`;
  });
  return fields.length > 0 ? ` (${[...new Set(fields)].join('; ')})` : '';
}

function describeRequirement({ key, operator, values = [] }: Requirement): string {
  if (operator === 'Exists') return `the label ${key}`;
  if (operator === 'DoesNotExist') return `no label ${key}`;
  return `the label ${key} ${operator === 'In' ? 'to be' : 'not to be'} ${listed(values, 'or')}`;
}

function describeSet({ spec, selector }: ObjectSet): string {
  const demands = [...selector.map(describeRequirement), ...(spec.where ? [`\`${shortened(spec.where)}\``] : [])];
  const kinds = listed([...(spec.kinds ?? []), ...(spec.categories ?? [])], 'or');
  return `${kinds}${demands.length > 0 ? `, and needs ${listed(demands)}` : ''}`;
}

function sortedObjectsOf(set: ObjectSet, cache: CacheReader): CachedObject[] {
  return cache.objectsOf(set).sort(inOrder);
}

/** Completes "The rule …", for a rule whose `children` has the object's kind and does not select it. */
export function whyUnselected({ children }: Rule, child: CachedObject, cache: CacheReader): string {
  const unmet = children.selector.find((requirement) => !satisfies(child.labels, [requirement]));
  if (unmet) {
    const value = own(child.labels, unmet.key);
    const found = value === undefined ? 'the object has no such label' : `the object's is ${value}`;
    return `does not select the object: it needs ${describeRequirement(unmet)}, and ${found}`;
  }
  if (inNamespaces(children, child, cache) === false)
    return `does not select the object: its namespaceSelector needs ${listed(children.namespaceSelector.map(describeRequirement))}`;
  return `does not select the object: \`${shortened(children.spec.where ?? '')}\` is false${valuesOf(child, children)}`;
}

/** Of many objects, those that another condition of the policy selects are likely to be the operator. */
function nearMisses(rule: Rule, requires: ObjectSet, cache: CacheReader): CachedObject[] {
  const candidates = sortedObjectsOf(requires, cache).filter(({ labels }) => satisfies(labels, requires.selector));
  if (candidates.length <= MOST_OBJECTS) return candidates;
  const rules = cache.policyState(rule.policy)?.policy?.rules ?? [];
  const others = rules.flatMap((one) => [one.requires ?? [], one.unless ?? []].flat());
  return candidates.filter((entry) => others.some((set) => selects(set, entry, cache) === true));
}

/** Completes "The rule …", for a rule that is switched off, and says what would switch it on. */
export function whySwitchedOff(rule: Rule, cache: CacheReader): string {
  if (cache.conditionsMet(rule) === true)
    return 'is switched off until its conditions have held for the steady period, by default five minutes. Wait for that';
  const parents = cache.policyState(rule.policy)?.policy?.parent;
  const unserved = parents && whyUnserved(parents, cache);
  if (unserved) return `is switched off, because ${unserved}`;
  const members = (set: ObjectSet): CachedObject[] =>
    sortedObjectsOf(set, cache).filter((entry) => selects(set, entry, cache) === true);
  const shown = (entries: CachedObject[], set: ObjectSet): string =>
    listed(entries.slice(0, MOST_OBJECTS).map((entry) => nameOf(entry) + valuesOf(entry, set)));
  const { requires, unless } = rule;
  const barring = unless ? members(unless) : [];
  if (unless && barring.length > 0)
    return `is switched off, because its \`unless\` selects ${shown(barring, unless)}. It switches on once nothing fits that condition, which is about ${describeSet(unless)}`;
  if (!requires) return 'is switched off';
  const near = shown(nearMisses(rule, requires, cache), requires);
  return `is switched off, because its \`requires\` selects nothing${near && `, not even ${near}`}. It switches on once an object fits that condition, which is about ${describeSet(requires)}`;
}
