/** From children that share a pattern to the rules that might find them, the narrowest sensible one first. */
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

/** Evidence of one pattern: one kind of parent, one kind of child, one matcher. */
export interface Pattern {
  readonly evidence: readonly Evidence[];
  readonly parentKind: Kind;
  readonly drafts: readonly RuleDraft[];
}

/** What the child says itself outlasts what must be searched for, and Events expire. */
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
  // A Secret is data too, but without a tracking-id or a label to go by only an owner can show it.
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

/** Those that rest on more than chance first, and then those that find the most children. */
export function patternsIn(evidence: readonly Evidence[]): Pattern[] {
  const groups = groupBy(
    evidence.filter(({ matcher }) => matcher),
    patternOf,
  );
  const ranked = [...groups].flatMap(([key, all]) => {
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
