/**
 * Finds the policies and shards whose verdict on a parent is missing and cannot be computed here. It reads the stored
 * LinkagePolicy objects, because an invalid policy does not compile, and another shard's policy is not run here.
 */
import type { View } from '../match/view.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { POLICY } from '../model/kind.ts';
import type { FieldPath } from '../model/object.ts';
import { resolveKinds } from '../policy/kinds.ts';
import type { ObjectSetSpec } from '../policy/schema/sets.ts';
import type { RuleSpec } from '../policy/schema/schema.ts';
import { requirementsOf, satisfies } from '../policy/selector.ts';
import { fieldPathOf, progressing, type Health } from './builtin/reader.ts';
import { overlap, type ShardVerdict } from './parts.ts';

/** The fields of a LinkagePolicy that `awaitedVerdict` reads. */
export const POLICY_PATHS: readonly FieldPath[] = [
  'spec.parent',
  'spec.rules.health.rollUp',
  'spec.rules.requires',
  'spec.rules.unless',
  'status.conditions.reason',
  'status.shards.namespaces',
].map(fieldPathOf);

/** The API server enforces these types through the CRD's schema, even in an invalid policy. */
interface StoredPolicy {
  readonly spec?: { readonly parent?: ObjectSetSpec; readonly rules?: readonly Partial<RuleSpec>[] };
  readonly status?: {
    readonly conditions?: readonly { readonly reason?: string }[];
    readonly shards?: readonly { readonly namespaces?: readonly string[] }[];
  };
}

/**
 * An invalid policy is waited for if it may apply, because fixing it ends the wait. A valid one is waited for only if
 * it surely applies, because a shard never writes a verdict on a parent that its policy does not select.
 */
function isVerdictExpected(policy: StoredPolicy, parent: CachedObject, judgedByAShard: boolean, view: View): boolean {
  const { spec, status } = policy;
  const rules = spec?.rules?.filter(({ health }) => health?.rollUp) ?? [];
  const set = spec?.parent;
  if (!set || rules.length === 0 || !satisfies(parent.labels, requirementsOf(set.selector))) return false;
  if (!resolveKinds(set, view.catalog).kinds.some(({ id }) => id === parent.kind.id)) return false;
  if (status?.conditions?.some(({ reason }) => reason === 'Invalid')) return true;
  const selected = judgedByAShard || (!set.where && requirementsOf(set.namespaceSelector).length === 0);
  return selected && rules.some(({ requires, unless }) => !requires && !unless);
}

/** Returns Progressing if the policy, or one of its shards, has not yet given its verdict on the parent. */
export function awaitedVerdict(
  policy: string,
  parent: CachedObject,
  parts: readonly ShardVerdict[],
  view: View,
): Health | undefined {
  const given = parts.filter((part) => part.policy === policy);
  if (given.some(({ namespaces }) => !namespaces)) return undefined;
  const cached = view.get(POLICY.id, '', policy);
  const stored = (cached?.fields ?? {}) as StoredPolicy;
  if (cached?.deleting || !isVerdictExpected(stored, parent, given.length > 0, view)) return undefined;
  const waiting = `Waiting for policy ${policy} to judge the children`;
  if (given.length === 0) return progressing(waiting);
  const shards = stored.status?.shards ?? [];
  const pending = shards.find((shard) => !given.some((part) => overlap(part.namespaces, shard.namespaces)));
  return pending && progressing(`${waiting} in ${pending.namespaces?.join(', ')}`);
}
