/** Whether a policy can do its work, and what a person should know either way. */
import { ApiError } from '../../kube/errors.ts';
import { nameOf } from '../../model/cached-object.ts';
import { isUnknown, type Unknown } from '../../model/reason.ts';
import { claimsOf } from '../../match/parent-field.ts';
import { describeProblem, setsOf, type Policy } from '../../policy/policy.ts';
import type { ChildCounter } from '../../evaluator/counts.ts';
import type { CacheReader } from '../../cache/reader.ts';
import type { LivePolicy } from '../../cache/policies.ts';
import { chartNameOf } from '../../read/chart-release.ts';
import type { Readiness } from './status.ts';
import { disablingMisspellings, misspeltKinds } from '../../link/unserved-kinds.ts';

export function unknownsOf(name: string, cache: CacheReader): Unknown[] {
  const policy = cache.policyState(name)?.policy;
  const used = cache.store.plan.kindsUsed.get(name);
  return [
    ...cache.store.watchSources.flatMap(({ projection, unknown }) =>
      unknown && used?.has(projection.kind.id) ? unknown : [],
    ),
    ...(policy ? setsOf(policy).flatMap((set) => cache.kindsOf(set).unknown ?? []) : []),
  ];
}

function failingParents({ rules, parent }: Policy, cache: CacheReader): string[] {
  return rules
    .flatMap(({ matchers }) => matchers)
    .flatMap((matcher) => {
      if (matcher.type !== 'parentField' || !parent) return [];
      const [first] = cache.failingClaimants(matcher, parent).sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
      const claims = first && claimsOf(matcher, first);
      return isUnknown(claims) ? `ExpressionFailed: ${claims.message}` : [];
    });
}

function remarks(policy: Policy, counters: readonly ChildCounter[], cache: CacheReader): string[] {
  const missing = [...new Set(setsOf(policy).flatMap((set) => cache.kindsOf(set).missing))];
  const switchedOff = policy.rules.filter((rule) => cache.holds(rule) === false).map(({ name }) => name);
  const failed = counters.find(({ reason }) => reason === 'ExpressionFailed')?.example;
  return [
    ...(missing.length > 0 ? [`waiting for the cluster to serve ${missing.join(', ')}`] : []),
    ...misspeltKinds(policy, cache),
    ...(switchedOff.length > 0 ? [`rules that do not hold: ${switchedOff.join(', ')}`] : []),
    ...(counters.some(({ keepsAnchor }) => keepsAnchor)
      ? ['some children keep the anchor: see status.keptAnchors']
      : []),
    ...(failed ? [`ExpressionFailed: ${failed.message}`] : failingParents(policy, cache)),
    ...(counters.some(({ reason }) => reason === 'Contested') ? ['some links are Contested: see status.contests'] : []),
  ];
}

const BY_GENERATOR = '`kinship generate rbac` prints the permissions that a policy needs';
const BY_CHART = "An upgrade of the chart restores a policy's permissions, and its value `rbac.extraRules` grants more";

/** The server's own words, followed by advice for each cause that they show. */
export function withAdvice(messages: readonly string[], onPermission = BY_GENERATOR): string {
  const advice = messages.flatMap((message) => {
    if (new ApiError(403, message).lacksPermission) return onPermission;
    if (message.includes('failed calling webhook')) return 'Repair that admission webhook, or exempt Kinship from it';
    return /admission webhook .* denied/.test(message)
      ? "That webhook needs an exception for Kinship's ServiceAccount"
      : [];
  });
  return [[...new Set(messages)].join('; '), ...new Set(advice)].join('. ');
}

/**
 * RBAC cannot grant a category, so a kind that joins one is forbidden until its group is named. This comes first in
 * the message, because a long one is cut.
 */
function whyCategoryIsForbidden({ object, compiled }: LivePolicy, refusals: string, cache: CacheReader): string[] {
  const sets = compiled.policy ? setsOf(compiled.policy).filter(({ spec }) => spec.categories) : [];
  const groups = [...new Set(sets.flatMap((set) => cache.kindsOf(set).kinds.map(({ group }) => group)))].sort();
  const refused = groups.filter((group) => refusals.includes(`in API group "${group}"`));
  if (refused.length === 0) return [];
  const remedy = chartNameOf(object.metadata)
    ? `Set the chart's value \`categoryGroups: [${groups.join(', ')}]\`, and upgrade or sync`
    : `Generate its RBAC and admission policies again with --category-groups ${groups.join()}`;
  return [`kinds of its categories in ${refused.join(', ')} are not covered. ${remedy}`];
}

function whyForbidden(policy: LivePolicy, refusals: readonly string[], cache: CacheReader): string {
  const byChart = chartNameOf(policy.object.metadata) !== undefined;
  const advised = withAdvice(refusals, byChart ? BY_CHART : undefined);
  return [...whyCategoryIsForbidden(policy, refusals.join(), cache), advised].join('. ');
}

/**
 * Whether anything keeps the policy from working. The Reporter adds whether its writes are done.
 * @param obstacle What keeps the controller from writing at all.
 */
export function readinessOf(
  policy: LivePolicy,
  counters: readonly ChildCounter[],
  cache: CacheReader,
  obstacle?: Unknown,
): Readiness {
  const { object, compiled } = policy;
  const { name, deletionTimestamp } = object.metadata;
  const conflict = cache.store.plan.conflicts.get(name);
  const unknowns = [...(obstacle ? [obstacle] : []), ...unknownsOf(name, cache)];
  const denied = counters.flatMap(({ denial }) => denial ?? []);
  const forbidden = [
    ...unknowns.filter(({ reason }) => reason === 'Forbidden').map(({ message }) => message),
    ...denied,
  ];
  const invalid = compiled.problems?.map(describeProblem).join('; ') ?? conflict;
  if (invalid !== undefined && !deletionTimestamp) return { reason: 'Invalid', message: invalid };
  if (forbidden.length > 0) return { reason: 'Forbidden', message: whyForbidden(policy, forbidden, cache) };
  if (unknowns.length > 0)
    return { reason: 'Waiting', message: [...new Set(unknowns.map(({ message }) => message))].join('; ') };
  if (deletionTimestamp || !compiled.policy) return { reason: 'Withdrawing', message: 'withdrawing its links' };
  const misspelt = disablingMisspellings(compiled.policy, cache);
  if (misspelt.length > 0) return { reason: 'Waiting', message: misspelt.join('; ') };
  return { reason: 'Ready', message: remarks(compiled.policy, counters, cache).join('; ') || 'watching its kinds' };
}
