/** Drafts the rules that might match children with the same kind of evidence, in the order in which to try them. */
import { isExposed } from '../argocd/exposure.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { DEFAULT_INSTANCE_LABELS, TRACKING_ID } from '../model/keys.ts';
import { POLICY, type Kind } from '../model/kind.ts';
import { own, type Dictionary } from '../model/object.ts';
import type { MatcherSpec } from '../policy/schema/matchers.ts';
import { patternOf, WEIGHT, type Evidence } from './evidence/evidence.ts';
import { groupBy } from '../model/group-by.ts';
import { isData } from '../inventory/kinds.ts';

export interface RuleDraft {
  readonly children: { readonly kinds: readonly string[]; readonly selector?: { readonly matchLabels: Dictionary } };
  readonly match: readonly MatcherSpec[];
  readonly link: 'Owner' | 'Tracking';
  readonly crossNamespace?: true;
  readonly recreated?: 'Expected';
}

/** Evidence that has the same parent kind, child kind and matcher, with the rules drafted from it. */
export interface Pattern {
  readonly evidence: readonly Evidence[];
  readonly parentKind: Kind;
  readonly drafts: readonly RuleDraft[];
}

/** Matchers that read the child come first, as they need no search. Events come last, because they expire. */
const PREFERENCE = ['label', 'annotation', 'claimRef', 'parentField', 'trackingId', 'name', 'event'];
const MANAGED_BY = 'app.kubernetes.io/managed-by';

export function matcherType(matcher: MatcherSpec | undefined): string {
  return Object.keys(matcher ?? {}).join();
}

export function documentOf(name: string, parent: Kind, rules: readonly object[]): object {
  const spec = { mode: 'Audit', parent: { kinds: [parent.id] }, rules };
  return { apiVersion: POLICY.apiVersion, kind: POLICY.kind, metadata: { name }, spec };
}

/** The labels that all the children have, and that the next one is likely to have too. */
function commonLabels(evidence: readonly Evidence[]): Dictionary {
  const isTypical = ([key, value]: [string, string]): boolean =>
    !DEFAULT_INSTANCE_LABELS.includes(key) &&
    !/version|chart|hash|revision|uid/i.test(key) &&
    evidence.every(
      ({ child, parent }) =>
        own(child.labels, key) === value && own(parent.labels, key) !== value && !value.includes(parent.name),
    );
  return Object.fromEntries(Object.entries(evidence[0]?.child.labels ?? {}).filter(isTypical));
}

function needsTracking({ child, parent }: Evidence): boolean {
  const ownable = !parent.namespace || parent.namespace === child.namespace;
  // A Secret is data too, but if there is no tracking-id or tracking label, only an Owner link can show it.
  const trackable = isExposed(child, DEFAULT_INSTANCE_LABELS) || parent.annotations[TRACKING_ID] !== undefined;
  return !ownable || isData(child.kind) || child.kind.id === 'Pod' || (child.kind.id === 'Secret' && trackable);
}

function draftsFor(evidence: readonly Evidence[], { child, matcher = {} }: Evidence): RuleDraft[] {
  const crosses = ({ child, parent }: Evidence): boolean =>
    Boolean(child.namespace && parent.namespace && child.namespace !== parent.namespace);
  const draft = (matchLabels: Dictionary): RuleDraft => ({
    children: { kinds: [child.kind.id], ...(Object.keys(matchLabels).length > 0 && { selector: { matchLabels } }) },
    match: [matcher],
    link: evidence.some(needsTracking) ? 'Tracking' : 'Owner',
    ...(evidence.some(crosses) && { crossNamespace: true }),
    ...(child.kind.id === 'Pod' && { recreated: 'Expected' }),
  });
  const common = commonLabels(evidence);
  const managedBy = own(common, MANAGED_BY);
  const selectors = [...(managedBy === undefined ? [] : [{ [MANAGED_BY]: managedBy }]), {}, common];
  return [...new Map(selectors.map((one) => [JSON.stringify(one), draft(one)])).values()];
}

/** Sorts patterns with strong evidence first, and then by how many children they match. */
export function patternsIn(evidence: readonly Evidence[]): Pattern[] {
  const usable = evidence.filter(({ matcher }) => matcher);
  const ranked = [...groupBy(usable, patternOf)].flatMap(([key, all]) => {
    const alike = [...new Map<CachedObject, Evidence>(all.map((one) => [one.child, one])).values()];
    const [first] = alike;
    if (!first) return [];
    const type = matcherType(first.matcher);
    const tier = type === 'event' ? 2 : Number(first.weight <= WEIGHT.weak);
    const pattern = { evidence: alike, parentKind: first.parent.kind, drafts: draftsFor(alike, first) };
    return [{ pattern, key, rank: [tier, -alike.length, PREFERENCE.indexOf(type), -first.weight] }];
  });
  ranked.sort((a, b) => a.rank.map((n, i) => n - (b.rank[i] ?? 0)).find(Boolean) ?? (a.key < b.key ? -1 : 1));
  return ranked.map(({ pattern }) => pattern);
}
