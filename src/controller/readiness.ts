/** Whether a policy can do its work, and what a person should know either way. */
import { ApiError } from '../cluster/errors.ts';
import { nameOf } from '../model/entry.ts';
import { isGap, type Gap } from '../model/reason.ts';
import { claimsOf } from '../match/parent-field.ts';
import { describeProblem, setsOf, type Policy } from '../policy/policy.ts';
import type { Tally } from '../store/tally.ts';
import type { World } from '../store/world.ts';
import type { LivePolicy } from './policies.ts';
import type { Readiness } from './status.ts';

export function gapsOf(name: string, world: World): Gap[] {
  const policy = world.standing(name)?.policy;
  const used = world.store.plan.kindsUsed.get(name);
  return [
    ...world.store.feeds.flatMap(({ projection, gap }) => (gap && used?.has(projection.kind.id) ? gap : [])),
    ...(policy ? setsOf(policy).flatMap((set) => world.kindsOf(set).gap ?? []) : []),
  ];
}

function failingParents({ rules, parent }: Policy, world: World): string[] {
  return rules
    .flatMap(({ matchers }) => matchers)
    .flatMap((matcher) => {
      if (matcher.type !== 'parentField' || !parent || !('evaluate' in matcher.field)) return [];
      const [first] = world.failingClaimants(matcher, parent).sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
      const claims = first && claimsOf(matcher, first);
      return isGap(claims) ? `ExpressionFailed: ${claims.message}` : [];
    });
}

function remarks(policy: Policy, tallies: readonly Tally[], world: World): string[] {
  const missing = [...new Set(setsOf(policy).flatMap((set) => world.kindsOf(set).missing))];
  const idle = policy.rules.filter((rule) => world.holds(rule) === false).map(({ name }) => name);
  const failed = tallies.find(({ reason }) => reason === 'ExpressionFailed')?.example;
  return [
    ...(missing.length > 0 ? [`waiting for the cluster to serve ${missing.join(', ')}`] : []),
    ...(idle.length > 0 ? [`rules that do not hold: ${idle.join(', ')}`] : []),
    ...(tallies.some(({ keepsAnchor }) => keepsAnchor)
      ? ['some children keep the anchor: see status.keptAnchors']
      : []),
    ...(failed ? [`ExpressionFailed: ${failed.message}`] : failingParents(policy, world)),
    ...(tallies.some(({ reason }) => reason === 'Contested') ? ['some links are Contested: see status.contests'] : []),
  ];
}

/** The server's own words, followed by advice for each cause that they show. */
export function withAdvice(messages: readonly string[]): string {
  const advice = messages.flatMap((message) => {
    if (new ApiError(403, message).lacksPermission)
      return '`kinship generate rbac` prints the permissions that a policy needs';
    if (message.includes('failed calling webhook')) return 'Repair that admission webhook, or exempt Kinship from it';
    return /admission webhook .* denied/.test(message)
      ? "That webhook needs an exception for Kinship's ServiceAccount"
      : [];
  });
  return [[...new Set(messages)].join('; '), ...new Set(advice)].join('. ');
}

/**
 * Whether anything keeps the policy from working. The reporter adds whether its writes are done.
 * @param obstacle What keeps the controller from writing at all.
 */
export function readinessOf(
  { object, compiled }: LivePolicy,
  tallies: readonly Tally[],
  world: World,
  obstacle?: Gap,
): Readiness {
  const { name, deletionTimestamp } = object.metadata;
  const conflict = world.store.plan.conflicts.get(name);
  const gaps = [...(obstacle ? [obstacle] : []), ...gapsOf(name, world)];
  const denied = tallies.flatMap(({ denial }) => denial ?? []);
  const forbidden = [...gaps.filter(({ reason }) => reason === 'Forbidden').map(({ message }) => message), ...denied];
  const invalid = compiled.problems?.map(describeProblem).join('; ') ?? conflict;
  if (invalid !== undefined && !deletionTimestamp) return { reason: 'Invalid', message: invalid };
  if (forbidden.length > 0) return { reason: 'Forbidden', message: withAdvice(forbidden) };
  if (gaps.length > 0)
    return { reason: 'Waiting', message: [...new Set(gaps.map(({ message }) => message))].join('; ') };
  if (deletionTimestamp || !compiled.policy) return { reason: 'Withdrawing', message: 'withdrawing its links' };
  return { reason: 'Ready', message: remarks(compiled.policy, tallies, world).join('; ') || 'watching its kinds' };
}
