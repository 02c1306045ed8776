/** What a policy's status should be. Pure: the reporter writes it. */
import { isContested } from '../link/contests.ts';
import type { Reason } from '../model/reason.ts';
import type { PolicyStatus, Report, ShardReport } from '../policy/schema-status.ts';
import type { PolicyObject } from './policies.ts';

export interface Readiness {
  readonly reason: 'Ready' | 'Invalid' | 'Withdrawing' | Extract<Reason, 'Forbidden' | 'Waiting'>;
  readonly message: string;
}

const LONGEST_MESSAGE = 2000;

function withoutEmpty<T extends object>(fields: T): T {
  const isEmpty = (value: unknown): boolean =>
    value === undefined || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value))) as T;
}

function sum(shards: readonly Report[]): Report {
  const counts: Record<string, number> = {};
  for (const [reason, count] of shards.flatMap((shard) => Object.entries(shard.counts ?? {})))
    counts[reason] = (counts[reason] ?? 0) + count;
  return {
    counts,
    writtenKinds: [...new Set(shards.flatMap(({ writtenKinds }) => writtenKinds ?? []))].sort(),
    contests: shards.flatMap(({ contests }) => contests?.filter(isContested) ?? []),
  };
}

/** The shards, with this one's report in place. One whose namespaces younger shards have all taken over is gone. */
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
    (shard, i) =>
      !shard.namespaces.every((name) => all.slice(i + 1).some((younger) => younger.namespaces.includes(name))),
  );
}

/** @param report Undefined when a shard has withdrawn its links, and leaves the status. */
export function statusFor(
  { metadata, status }: PolicyObject,
  report: Report | undefined,
  readiness: Readiness,
  namespaces: readonly string[] | undefined,
  now: Date,
): PolicyStatus {
  const own = { reason: readiness.reason, message: readiness.message.slice(0, LONGEST_MESSAGE) };
  const ownShard = namespaces && report && { ...withoutEmpty(report), ...own, namespaces: [...namespaces] };
  const shards = namespaces && withShard(status?.shards ?? [], namespaces, ownShard);
  const { reason, message } = shards?.find((shard) => shard.reason !== 'Ready') ?? shards?.[0] ?? own;
  const state = reason === 'Ready' ? ('True' as const) : ('False' as const);
  const before = status?.conditions?.find(({ type }) => type === 'Ready');
  const lastTransitionTime =
    before?.status === state ? before.lastTransitionTime : now.toISOString().replace(/\.\d+/, '');
  const observedGeneration = metadata.generation;
  return withoutEmpty({
    observedGeneration,
    conditions: [{ type: 'Ready', status: state, reason, message, observedGeneration, lastTransitionTime }],
    ...(shards ? sum(shards) : report),
    shards,
  });
}
