/**
 * The match conditions for the objects that a rule would protect. An anchor on an exposed object stays until a rule
 * turns it into a link, so where admission cannot tell, it leaves the object to the controller.
 */
import { isGated } from '../../link/gates.ts';
import type { ObjectSet, Policy, Rule } from '../../policy/policy.ts';
import { isNarrowed } from '../../policy/selector.ts';
import { allOf, anyOf, listOf } from '../../policy/cel/write.ts';
import { satisfiesSelector } from './object.ts';
import { translate } from './expression.ts';
import { conditionFor, type MatcherCondition } from './matchers.ts';
import type { Resource } from '../resources/resources.ts';

export interface Selection {
  /** The match conditions by name, or undefined if the rule gets no admission policy. */
  readonly conditions?: Readonly<Record<string, string>>;
  readonly remarks: readonly string[];
}

export interface SelectionContext {
  readonly policy: Policy;
  readonly instanceLabels: readonly string[];
  resourcesOf(children: ObjectSet): readonly Resource[];
}

function matcherConditions({ matchers }: Rule, { parent }: Policy): MatcherCondition[] {
  return parent && matchers.length > 0 ? matchers.map((matcher) => conditionFor(matcher, parent)) : [{ text: 'true' }];
}

/** Whether the parent's labels or fields decide that the child is protected. */
function dependsOnParent({ spec, matchers }: Rule, { parent }: Policy): boolean {
  const narrowed = parent !== undefined && (isNarrowed(parent.spec) || parent.namespaceSelector.length > 0);
  return spec.unselectedParent === 'Ignore' && matchers.length > 0 && narrowed;
}

/** Whether the selector requires a label other than Argo CD's tracking labels, and so identifies the children. */
function requiresOperatorLabel({ selector }: ObjectSet, instanceLabels: readonly string[]): boolean {
  return selector.some(
    ({ key, operator }) => (operator === 'In' || operator === 'Exists') && !instanceLabels.includes(key),
  );
}

/** A `where` that only asks for one annotation identifies the children as well as a label does. */
function requiresOperatorAnnotation({ where }: ObjectSet): boolean {
  const [, key] = /^'([\w./-]+)' in object\.metadata\.annotations$/.exec(where?.source.trim() ?? '') ?? [];
  return key !== undefined && !/(argocd\.argoproj\.io|kubernetes\.io|helm\.sh|kinship\.dev)\//.test(key);
}

/** Whether the request is for one of the resources. */
export function isOneOf(resources: readonly Resource[]): string {
  const names = resources.map(({ group, plural }) => `${group}/${plural}`);
  return `[request.resource.resource, '*'].exists(name, request.resource.group + '/' + name in ${listOf(names)})`;
}

/** Those of the resources that overlap with any of the others. */
export function sharedResources(resources: readonly Resource[], others: readonly Resource[]): Resource[] {
  return resources.filter(({ group, plural }) =>
    others.some((one) => one.group === group && (one.plural === plural || one.plural === '*' || plural === '*')),
  );
}

/** CEL that is true for every object that the rule may apply to, and for more where admission cannot tell. */
function mayDecide(rule: Rule, resources: readonly Resource[], policy: Policy): string {
  const { selector, where } = rule.children;
  const condition = where && translate(where, 'condition');
  return allOf([
    isOneOf(resources),
    satisfiesSelector(selector),
    condition && condition.obstacle === undefined ? condition.text : 'true',
    anyOf(matcherConditions(rule, policy).map(({ text }) => text)),
  ]);
}

/** Whether the rule protects by guards alone, and never by an owner. */
export function mergesGuards({ spec }: Rule): boolean {
  return spec.onGuardTaken === 'Merge';
}

/** The first rule that names a parent wins, so this finds earlier rules that may forbid protection or an owner. */
function earlierRules(rule: Rule, context: SelectionContext): { name: string; text: string }[] {
  const { policy } = context;
  const own = context.resourcesOf(rule.children);
  const forbidsAnchor = (earlier: Rule): boolean => mergesGuards(earlier) && !mergesGuards(rule);
  return policy.rules
    .slice(0, policy.rules.indexOf(rule))
    .filter((earlier) => earlier.link === 'None' || dependsOnParent(earlier, policy) || forbidsAnchor(earlier))
    .flatMap((earlier) => {
      const shared = sharedResources(context.resourcesOf(earlier.children), own);
      return shared.length > 0 ? { name: earlier.name, text: mayDecide(earlier, shared, policy) } : [];
    });
}

function skipped(why: string): Selection {
  return { remarks: [`skipped, so only the controller protects its children: ${why}`] };
}

export function selectionFor(rule: Rule, context: SelectionContext): Selection {
  const { policy, instanceLabels } = context;
  if (rule.link === 'None') return { remarks: [] };
  if (isGated(rule)) return skipped('admission cannot evaluate requires or unless');
  if (dependsOnParent(rule, policy)) return skipped('with unselectedParent: Ignore the parent decides');
  const where = rule.children.where && translate(rule.children.where, 'condition');
  if (where?.obstacle !== undefined) return skipped(`children.where uses ${where.obstacle}, which is not translated`);

  const tests = matcherConditions(rule, policy);
  const doubts = [...new Set(tests.flatMap(({ doubt }) => doubt ?? []))].join(', and ');
  const byLabel = requiresOperatorLabel(rule.children, instanceLabels);
  const trusted = byLabel || requiresOperatorAnnotation(rule.children);
  const names = anyOf(tests.filter(({ doubt }) => trusted || !doubt).map(({ text }) => text));
  const withoutLabel = `${doubts}, and children.selector demands no label that could stand in`;
  if (names === 'false') return doubts ? skipped(withoutLabel) : { remarks: [] };

  const earlier = earlierRules(rule, context);
  const conditions = {
    // A binding's objectSelector would also pass an object that has just lost the labels.
    selected: satisfiesSelector(rule.children.selector),
    where: where?.text ?? 'true',
    'names-a-parent': names,
    'no-earlier-rule': earlier.length > 0 ? `!(${anyOf(earlier.map(({ text }) => text))})` : 'true',
  };
  const standIn = `${doubts}, so children.${byLabel ? 'selector' : 'where'} stands in: an exposed object that it selects is protected even if it has no parent`;
  return {
    conditions: Object.fromEntries(Object.entries(conditions).filter(([, text]) => text !== 'true')),
    remarks: [
      ...(doubts ? [trusted ? standIn : `only its other matchers count: ${withoutLabel}`] : []),
      ...earlier.map(({ name }) => `it leaves out whatever the earlier rule ${name} may decide`),
    ],
  };
}
