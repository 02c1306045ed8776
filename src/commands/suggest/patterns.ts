/** Drafts the rules that might match children with the same kind of evidence, in the order in which to try them. */
import { refusesAnnotations } from '../../generate/admission/means.ts';
import { patternOf, WEIGHT, type Evidence, type Narrowing } from '../../infer/evidence/evidence.ts';
import { fixedParent } from '../../infer/expressions.ts';
import { isAtRisk } from '../../infer/infer-parents.ts';
import type { InferredParent } from '../../infer/inferred-parent.ts';
import type { Inventory } from '../../infer/inventory.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';
import type { Kind } from '../../model/kind.ts';
import { listOf, quote } from '../../policy/cel/write.ts';
import { matcherType, type RuleDraft } from './document.ts';
import { chooseLink, isOwnable } from './link-choice.ts';
import { childrenSpec, operatorMarksOf } from './marks.ts';
import { compareText } from '../../model/text.ts';

/** Evidence that has the same parent kind, child kind and matcher, with the rules drafted from it. */
export interface Pattern {
  readonly evidence: readonly Evidence[];
  readonly parentKind: Kind;
  readonly drafts: readonly RuleDraft[];
  /** Why the drafts have their link. */
  readonly why: string;
}

/** Matchers that read the child come first, as they need no search. Events come last, because they expire. */
const PREFERENCE = ['label', 'annotation', 'claimRef', 'parentField', 'trackingId', 'expression', 'name', 'event'];

/** Limits a rule to today's names or namespaces, for when no mark keeps out an object that has another parent. */
function lastResorts(evidence: readonly Evidence[], { child, parent, place }: Evidence): Narrowing[] {
  const limitTo = (field: 'name' | 'namespace'): Narrowing[] => {
    const values = [...new Set(evidence.map((one) => one.child[field]))].sort();
    return child[field] ? [{ where: `object.metadata.${field} in ${listOf(values)}` }] : [];
  };
  // Copies have their source's name, which tells them from the copies of a source in another namespace.
  const isCopy = child.kind === parent.kind && place === 'name';
  return [...(isCopy ? limitTo('name') : []), ...limitTo('namespace')];
}

function patternFrom(evidence: readonly Evidence[], first: Evidence, inventory: Inventory): Pattern {
  const { child, parent, matcher = {}, narrowing } = first;
  const { fields, why } = chooseLink(child.kind, evidence, inventory);
  const crosses = evidence.some((one) => one.child.namespace && !isOwnable(one));
  const { maker, others } = operatorMarksOf(evidence, inventory);
  // Admission cannot look at the parent, so it covers such a matcher only if a label stands in.
  const prefersMark = ['parentField', 'event'].includes(matcherType(matcher));
  const labelled = others.filter(({ where }) => where === undefined);
  const unmarked = evidence.some(({ needsMark }) => needsMark) ? [] : [...(prefersMark ? labelled : []), {}];
  const marks = [...maker, ...unmarked, ...others].map((mark) => [mark]);
  const limited = lastResorts(evidence, first).flatMap((limit) => marks.map((mark) => [...mark, limit]));
  const drafts = [...marks, ...limited].map((mark): RuleDraft => ({
    children: childrenSpec(child.kind.id, narrowing, ...mark),
    match: [matcher],
    ...fields,
    ...(crosses && { crossNamespace: true }),
  }));
  const distinct = new Map(drafts.map((draft) => [JSON.stringify(draft), draft]));
  return { evidence, parentKind: parent.kind, drafts: [...distinct.values()], why };
}

/** An Owner rule would give a Role in another namespace a Tracking link, which the API server refuses. */
function isUsable(evidence: Evidence): boolean {
  const { child, matcher } = evidence;
  return matcher !== undefined && (!refusesAnnotations(child.kind) || !child.namespace || isOwnable(evidence));
}

/** Sorts patterns with strong evidence first, and then by how many children they match. */
export function patternsIn(evidence: readonly Evidence[], inventory: Inventory): Pattern[] {
  const ranked = [...groupBy(evidence.filter(isUsable), patternOf)].flatMap(([key, all]) => {
    const alike = [...new Map<CachedObject, Evidence>(all.map((one) => [one.child, one])).values()];
    const [first] = alike;
    if (!first) return [];
    const type = matcherType(first.matcher);
    const tier = type === 'event' || first.place === 'writer' ? 2 : Number(first.weight <= WEIGHT.weak);
    const pattern = patternFrom(alike, first, inventory);
    const isProtect = Number(pattern.drafts[0]?.link === 'Protect');
    return [{ pattern, key, rank: [isProtect, tier, -alike.length, PREFERENCE.indexOf(type), -first.weight] }];
  });
  ranked.sort((a, b) => a.rank.map((n, i) => n - (b.rank[i] ?? 0)).find(Boolean) ?? compareText(a.key, b.key));
  return ranked.map(({ pattern }) => pattern);
}

/** Beyond this many rules for one kind of parent, a list of names is no longer a policy that anyone would keep up. */
const MOST_RULES = 16;

/** Where a child's parent is known but no matcher can follow the evidence, a rule can still name both outright. */
export function pinnedEvidence(inferred: readonly InferredParent[], inventory: Inventory): Evidence[] {
  const unmatched = inferred
    .flatMap(({ evidence }) => (evidence.some(({ matcher }) => matcher) ? [] : evidence.slice(0, 1)))
    // Argo CD already shows a child that is at risk, so a Tracking link would add nothing to its Protect rule.
    .filter((one) => isOwnable(one) || !isAtRisk(one.child, inventory));
  return [...groupBy(unmatched, ({ parent }) => parent.kind).values()].flatMap((ofKind) => {
    const groups = groupBy(ofKind, ({ child, parent }) => `${parent.uid} ${child.kind.id} ${child.namespace}`);
    if (groups.size > MOST_RULES) return [];
    return [...groups.values()].flatMap((alike) => {
      const [{ child, parent }] = alike;
      const named = `object.metadata.name in ${listOf(alike.map((one) => one.child.name).sort())}`;
      const where = child.namespace ? `object.metadata.namespace == ${quote(child.namespace)} && ${named}` : named;
      const pin = { matcher: fixedParent(parent), narrowing: { where }, needsMark: true, pinned: true };
      return alike.map((one): Evidence => ({ ...one, ...pin }));
    });
  });
}
