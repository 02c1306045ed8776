/**
 * Finds the policies and shards that owe a parent a verdict which this controller cannot give. It reads the
 * LinkagePolicy objects as they are stored, because an invalid policy does not compile, and another shard's is not run.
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

/** The CRD's schema vouches for these types, even in an invalid policy. */
interface StoredPolicy {
  readonly spec?: { readonly parent?: ObjectSetSpec; readonly rules?: readonly Partial<RuleSpec>[] };
  readonly status?: {
    readonly conditions?: readonly { readonly reason?: string }[];
    readonly shards?: readonly { readonly namespaces?: readonly string[] }[];
  };
}

/**
 * An invalid policy is awaited if it may apply, since mending it ends the wait. A valid one is awaited only if it is
 * sure to apply, since a shard writes nothing on a parent that its policy passes over.
 */
function owesVerdict(
  { spec, status }: StoredPolicy,
  parent: CachedObject,
  judgedByAShard: boolean,
  view: View,
): boolean {
  const rules = spec?.rules?.filter(({ health }) => health?.rollUp) ?? [];
  const set = spec?.parent;
  if (!set || rules.length === 0 || !satisfies(parent.labels, requirementsOf(set.selector))) return false;
  if (!resolveKinds(set, view.catalog).kinds.some(({ id }) => id === parent.kind.id)) return false;
  if (status?.conditions?.some(({ reason }) => reason === 'Invalid')) return true;
  const selected = judgedByAShard || (!set.where && requirementsOf(set.namespaceSelector).length === 0);
  return selected && rules.some(({ requires, unless }) => !requires && !unless);
}

/** Progressing if the policy, or one of its shards, has yet to add its part to the parent's verdict. */
export function awaitedVerdict(
  policy: string,
  parent: CachedObject,
  parts: readonly ShardVerdict[],
  view: View,
): Health | undefined {
  const given = parts.filter((part) => part.policy === policy);
  if (given.some(({ namespaces }) => !namespaces)) return undefined;
  const entry = view.get(POLICY.id, '', policy);
  const stored = (entry?.fields ?? {}) as StoredPolicy;
  if (entry?.deleting || !owesVerdict(stored, parent, given.length > 0, view)) return undefined;
  if (given.length === 0) return progressing(`Waiting for policy ${policy} to judge the children`);
  const silent = stored.status?.shards?.find(
    (shard) => !given.some((part) => overlap(part.namespaces, shard.namespaces)),
  );
  return (
    silent && progressing(`Waiting for policy ${policy} to judge the children in ${silent.namespaces?.join(', ')}`)
  );
}
