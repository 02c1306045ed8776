/** What a parent's health annotations should be. On partial knowledge a verdict may get worse, but never better. */
import { awaitedVerdict } from '../health/awaited.ts';
import { progressing, type Health } from '../health/builtin/reader.ts';
import { possibleParentKeys, type UndecidedChildren } from '../health/undecided-children.ts';
import { annotationsMoveGeneration, awaitedGeneration } from '../health/observed-generation.ts';
import {
  isVerdictCurrent,
  overlap,
  policiesOf,
  readParts,
  shortageAcrossShards,
  sortedVerdicts,
  worstOf,
  writeSource,
  type ShardVerdict,
} from '../health/parts.ts';
import { countChildren, shortage, worstChild, type ChildHealth } from '../health/roll-up.ts';
import { whyUnknownIn, hasKind, selects } from '../match/membership.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { HEALTH, HEALTH_GENERATION, HEALTH_MESSAGE, HEALTH_SOURCE, KOPF_MANAGED } from '../model/keys.ts';
import { POLICY } from '../model/kind.ts';
import type { Dictionary } from '../model/object.ts';
import { isUnknown, type Unknown } from '../model/reason.ts';
import type { Rule } from '../policy/policy.ts';
import type { Decision } from './decide.ts';
import type { DecisionContext, PolicyState } from './context.ts';
import { annotationChanges, type MetadataPatch } from './patch.ts';

export interface HealthDecision {
  /** The policies whose verdict the parent has now. */
  readonly holders: readonly string[];
  /** The policies whose verdict it should have. With a patch, only those that this controller runs. */
  readonly policies: readonly string[];
  readonly health?: Health;
  readonly patch?: MetadataPatch;
}

/** The limits of what this controller can see. */
export interface HealthScope {
  readonly doubts?: UndecidedChildren;
  /** The namespaces that it watches. Default: all. */
  readonly namespaces?: readonly string[];
  /** All policies, whatever their kinds. */
  readonly policyStates?: readonly PolicyState[];
}

/** One of this controller's policies that applies to the parent, or may. */
interface RollUp {
  readonly policy: string;
  /** The rules that are known to apply. */
  readonly rules: readonly Rule[];
  readonly unknowns: readonly Unknown[];
}

const KEYS = [HEALTH, HEALTH_MESSAGE, HEALTH_GENERATION, HEALTH_SOURCE, KOPF_MANAGED];
const UNOBSERVED = progressing('Waiting for the operator to observe the latest change');

export function concernsHealth(parent: CachedObject, cache: DecisionContext): boolean {
  if (parent.annotations[HEALTH_SOURCE] !== undefined) return true;
  return cache
    .policyStatesFor(parent.kind.id)
    .some(
      ({ policy }) =>
        policy?.parent && policy.rules.some((rule) => rule.rollUp) && hasKind(policy.parent, parent.kind.id, cache),
    );
}

/** The parents whose health is in doubt because a policy cannot tell whether this child is theirs. */
export function healthDoubtsOf({ child, results }: Decision, cache: DecisionContext): string[] {
  return results.flatMap(({ unknown, parent, rule }) => {
    const policy = unknown && !(parent && rule.rollUp) ? cache.policyState(rule.policy)?.policy : undefined;
    return policy ? possibleParentKeys(child, rule, policy, cache) : [];
  });
}

function rollUpsOn(parent: CachedObject, cache: DecisionContext): RollUp[] {
  return cache.policyStatesFor(parent.kind.id).flatMap(({ role, mode, policy }) => {
    if (role !== 'active' || mode !== 'Enforce' || !policy?.parent) return [];
    const selected = hasKind(policy.parent, parent.kind.id, cache) && selects(policy.parent, parent, cache);
    const possible = policy.rules.filter((rule) => selected && rule.rollUp && cache.holds(rule) !== false);
    if (possible.length === 0) return [];
    const unknowns = possible.flatMap((rule) => {
      const reach = rule.spec.crossNamespace ? undefined : parent.namespace;
      return [selected, cache.holds(rule), whyUnknownIn(rule.children, cache, reach)].filter(isUnknown);
    });
    const rules = possible.filter((rule) => selected === true && cache.holds(rule) === true);
    return { policy: policy.name, rules, unknowns };
  });
}

/** A verdict that cannot be worked out again is kept, but it does not count for a newer generation of the parent. */
function carriedOver(part: ShardVerdict, parent: CachedObject): ShardVerdict {
  if (isVerdictCurrent(parent)) return part;
  return { ...part, ...worstOf([part, progressing(`Waiting for policy ${part.policy} to judge the latest change`)]) };
}

/** Every shard by namespace sees a cluster-scoped parent, but only some of its namespaced children. */
function isDivided(parent: CachedObject, rules: readonly Rule[], cache: DecisionContext): boolean {
  const namespaced = ({ children }: Rule): boolean => cache.kindsOf(children).kinds.some((kind) => kind.namespaced);
  return !parent.namespace && rules.some((rule) => rule.rollUp && namespaced(rule));
}

/** This controller's verdict for one policy, and whether it rests on full knowledge. */
function ownPart(
  { policy, rules, unknowns }: RollUp,
  parent: CachedObject,
  allShares: readonly ChildHealth[],
  cache: DecisionContext,
  scope: HealthScope,
): { part: ShardVerdict; known: boolean } {
  const divided = isDivided(parent, cache.policyState(policy)?.policy?.rules ?? [], cache);
  const namespaces = divided ? scope.namespaces?.toSorted() : undefined;
  const earlier = readParts(parent).filter((part) => part.policy === policy && overlap(part.namespaces, namespaces));
  const shares = allShares.filter(({ rule }) => rules.includes(rule));
  const awaited = awaitedGeneration(parent, earlier[0]);
  const unobserved = awaited === undefined ? undefined : UNOBSERVED;
  const base = { policy, namespaces, awaitedGeneration: annotationsMoveGeneration(parent) ? awaited : undefined };

  if (unknowns.length > 0 || scope.doubts?.concern(policy, parent) || shares.some(({ unsure }) => unsure)) {
    const floor =
      earlier.length > 0
        ? earlier.map((part) => carriedOver(part, parent))
        : [progressing(`Policy ${policy} cannot judge all children; its status says why`)];
    const health = worstOf([...floor, unobserved, worstChild(shares)]);
    return { part: { ...base, ...health, counts: namespaces && earlier[0]?.counts }, known: false };
  }
  const health = worstOf([unobserved, namespaces ? undefined : shortage(rules, shares), worstChild(shares)]);
  const counts = namespaces && rules.map((rule) => countChildren(rule, shares));
  return { part: { ...base, ...health, counts }, known: true };
}

/** The verdicts that this controller must not replace: those of invalid policies and those of other shards. */
function partsOfOthers(
  parts: readonly ShardVerdict[],
  cache: DecisionContext,
  { namespaces }: HealthScope,
): ShardVerdict[] {
  return parts.filter((part) => {
    const policyState = cache.policyState(part.policy);
    return policyState?.mode === 'Enforce' && (policyState.role === 'opaque' || !overlap(part.namespaces, namespaces));
  });
}

/** A policy in Audit changes nothing, so its verdict stays until an enforcing policy has one. */
function isAudited({ policy }: ShardVerdict, cache: DecisionContext): boolean {
  const policyState = cache.policyState(policy);
  return policyState?.mode === 'Audit' && policyState.role !== 'withdrawing';
}

function overallHealth(
  parent: CachedObject,
  parts: readonly ShardVerdict[],
  cache: DecisionContext,
  scope: HealthScope,
): Health {
  const unseen = (scope.policyStates ?? []).filter(({ role, mode }) => role === 'opaque' && mode === 'Enforce');
  const policies = [...new Set([...policiesOf(parts), ...unseen.map(({ name }) => name)])].sort();
  const awaited = policies.map((policy) => awaitedVerdict(policy, parent, parts, cache));
  return worstOf([...parts, ...awaited, shortageAcrossShards(parts)]);
}

function patchFor(
  parent: CachedObject,
  verdict: { health: Health; source: string } | undefined,
): MetadataPatch | undefined {
  const { uid, resourceVersion, generation } = parent;
  const present = Object.fromEntries(Object.entries(parent.annotations).filter(([key]) => KEYS.includes(key)));
  const annotationsAt = (at: number | undefined): Dictionary | undefined =>
    verdict && {
      [HEALTH]: verdict.health.status,
      ...(verdict.health.message && { [HEALTH_MESSAGE]: verdict.health.message }),
      ...(at !== undefined && { [HEALTH_GENERATION]: String(at) }),
      [HEALTH_SOURCE]: verdict.source,
      [KOPF_MANAGED]: 'yes',
    };
  if (Object.keys(annotationChanges(present, annotationsAt(generation) ?? {})).length === 0) return undefined;
  // On some kinds this write itself raises the generation, and the verdict must name the new one.
  const after = generation !== undefined && annotationsMoveGeneration(parent) ? generation + 1 : generation;
  return { uid, resourceVersion, annotations: annotationChanges(present, annotationsAt(after) ?? {}) };
}

export function decideHealth(
  parent: CachedObject,
  shares: readonly ChildHealth[],
  cache: DecisionContext,
  scope: HealthScope = {},
): HealthDecision {
  const present = readParts(parent);
  const holders = policiesOf(present);
  const unchanged = { holders, policies: holders };
  const rollUps = rollUpsOn(parent, cache);
  const others = partsOfOthers(present, cache, scope);
  const stillListing = rollUps.some(({ unknowns }) => unknowns.some(({ transient }) => transient));
  if (parent.deleting || stillListing) return unchanged;
  if (rollUps.length === 0 && present.every((part) => others.includes(part) || isAudited(part, cache)))
    return unchanged;
  if (rollUps.length > 0 && cache.whyUnknown(POLICY.id)?.transient) return unchanged;

  const own = rollUps.map((rollUp) => ownPart(rollUp, parent, shares, cache, scope));
  const parts = sortedVerdicts([...own.map(({ part }) => part), ...others.map((part) => carriedOver(part, parent))]);
  if (parts.length === 0) return { holders, policies: [], patch: patchFor(parent, undefined) };
  // A parent that no policy is known to select gets no first verdict.
  if (present.length === 0 && rollUps.every(({ rules }) => rules.length === 0)) return unchanged;

  const health = overallHealth(parent, parts, cache, scope);
  const source = writeSource(parent.uid, parts, others.length === 0 && own.every(({ known }) => known));
  const policies = rollUps.map(({ policy }) => policy);
  return { holders, policies, health, patch: patchFor(parent, { health, source }) };
}
