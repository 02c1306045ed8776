/** Builds a policy's status, merging the reports of shards. It does no I/O: the StatusUpdater writes the result. */
import { isContested } from '../../link/contests.ts';
import type { Reason } from '../../model/reason.ts';
import {
  MOST_NAMED,
  type PolicyStatus,
  type Report,
  type RuleCount,
  type ShardReport,
} from '../../policy/schema/status.ts';
import type { PolicyObject } from '../../cache/policies.ts';

export interface Readiness {
  readonly reason: 'Ready' | 'Invalid' | 'Withdrawing' | 'WriteFailed' | Extract<Reason, 'Forbidden' | 'Waiting'>;
  readonly message: string;
}

/** A readiness as a status holds it. */
export type ReportedReadiness = Pick<ShardReport, 'reason' | 'message' | 'observedGeneration'>;

export const DECIDING: Readiness = { reason: 'Waiting', message: 'working out what this generation changes' };

const LONGEST_MESSAGE = 2000;

function withoutEmpty<T extends object>(fields: T): T {
  const isEmpty = (value: unknown): boolean =>
    value === undefined || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value))) as T;
}

/** What this controller, or the shard for these namespaces, last reported. Another shard's report never stands in. */
export function lastReadiness(
  status: PolicyStatus | undefined,
  namespaces: readonly string[] | undefined,
): ReportedReadiness | undefined {
  const last = namespaces
    ? shardsOf(status).find((shard) => shard.namespaces.join() === namespaces.join())
    : status?.conditions?.find(({ type }) => type === 'Ready' && !status.shards);
  return last && { reason: last.reason, message: last.message, observedGeneration: last.observedGeneration };
}

/** Release 0.1 recorded one generation for all shards. */
function shardsOf(status: PolicyStatus | undefined): ShardReport[] {
  return (status?.shards ?? []).map((shard) => ({ observedGeneration: status?.observedGeneration ?? 0, ...shard }));
}

/** The readiness of the whole policy: this controller's own, unless another shard is not Ready or is behind. */
export function overallReadiness(
  { metadata, status }: PolicyObject,
  own: Readiness,
  namespaces: readonly string[] | undefined,
): Pick<ShardReport, 'reason' | 'message'> {
  if (!namespaces) return own;
  const observedGeneration = metadata.generation;
  const shards = withShard(shardsOf(status), namespaces, { ...own, observedGeneration, namespaces: [...namespaces] });
  const current = shards.filter((shard) => shard.observedGeneration === observedGeneration);
  const behind = shards.find((shard) => !current.includes(shard));
  const waiting = behind && {
    reason: 'Waiting',
    message: `the shard for ${behind.namespaces.join(', ')} has not reported on generation ${observedGeneration}`,
  };
  const notReady = current.filter(({ reason }) => reason !== 'Ready');
  return notReady.find(({ reason }) => reason !== 'Waiting') ?? notReady[0] ?? waiting ?? shards[0] ?? own;
}

/** The rules are those of the newest generation that a shard has reported on. */
function sumByRule(shards: readonly ShardReport[]): RuleCount[] {
  const newestFirst = [...shards].sort((a, b) => (b.observedGeneration ?? 0) - (a.observedGeneration ?? 0));
  const all = shards.flatMap(({ rules }) => rules ?? []);
  return (newestFirst.find(({ rules }) => rules)?.rules ?? []).map(({ name }) =>
    all
      .filter((rule) => rule.name === name)
      .reduce((a, b) => ({ name, children: a.children + b.children, linked: a.linked + b.linked })),
  );
}

function sum(shards: readonly ShardReport[]): Report {
  const anchors = shards.flatMap(({ keptAnchors }) => keptAnchors ?? []);
  const counts: Record<string, number> = {};
  for (const [reason, count] of shards.flatMap((shard) => Object.entries(shard.counts ?? {})))
    counts[reason] = (counts[reason] ?? 0) + count;
  const count = anchors.reduce((all, one) => all + one.count, 0);
  const children = [...new Set(anchors.flatMap((one) => one.children))].sort().slice(0, MOST_NAMED);
  return {
    counts,
    rules: sumByRule(shards),
    keptAnchors: anchors.length === 0 ? undefined : { count, children },
    writtenKinds: [...new Set(shards.flatMap(({ writtenKinds }) => writtenKinds ?? []))].sort(),
    contests: shards.flatMap(({ contests }) => contests?.filter(isContested) ?? []),
  };
}

/** The shards' reports, with this one's in place. A shard is dropped once newer shards cover all its namespaces. */
export function withShard(
  shards: readonly ShardReport[],
  namespaces: readonly string[],
  own: ShardReport | undefined,
): ShardReport[] {
  const isOwn = (shard: ShardReport): boolean => shard.namespaces.join() === namespaces.join();
  const all = (shards.some(isOwn) || !own ? shards : [...shards, own]).flatMap((shard) =>
    isOwn(shard) ? (own ?? []) : shard,
  );
  return all.filter(
    (shard, i) => !shard.namespaces.every((name) => all.slice(i + 1).some((newer) => newer.namespaces.includes(name))),
  );
}

/**
 * @param report Undefined when a shard has withdrawn its links, and leaves the status.
 * @param readiness Undefined while objects are still being decided. The last readiness then stays, with its generation.
 */
export function statusFor(
  policy: PolicyObject,
  report: Report | undefined,
  readiness: Readiness | undefined,
  namespaces: readonly string[] | undefined,
  now: Date,
): PolicyStatus {
  const { metadata, status } = policy;
  const observedGeneration = metadata.generation;
  const own = readiness && { ...readiness, message: readiness.message.slice(0, LONGEST_MESSAGE), observedGeneration };
  const reported = own ?? lastReadiness(status, namespaces) ?? { ...DECIDING, observedGeneration: 0 };
  const ownShard = namespaces && report && { ...withoutEmpty(report), ...reported, namespaces: [...namespaces] };
  const shards = namespaces && withShard(shardsOf(status), namespaces, ownShard);
  const reports = { ...(shards ? sum(shards) : report), shards };
  if (!own)
    return withoutEmpty({ observedGeneration: status?.observedGeneration, conditions: status?.conditions, ...reports });

  const { reason, message } = overallReadiness(policy, own, namespaces);
  const state = reason === 'Ready' ? ('True' as const) : ('False' as const);
  const before = status?.conditions?.find(({ type }) => type === 'Ready');
  const lastTransitionTime =
    before?.status === state ? before.lastTransitionTime : now.toISOString().replace(/\.\d+/, '');
  return withoutEmpty({
    observedGeneration,
    conditions: [{ type: 'Ready', status: state, reason, message, observedGeneration, lastTransitionTime }],
    ...reports,
  });
}
