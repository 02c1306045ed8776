/** What a parent's health annotations should be. On partial knowledge a verdict may get worse, but never better. */
import { awaitedVerdict } from '../health/awaited.ts';
import { progressing, type Health } from '../health/builtin-reader.ts';
import { doubtsAbout, type Doubts } from '../health/doubts.ts';
import { annotationsMoveGeneration, awaitedGeneration } from '../health/observed-generation.ts';
import {
  isVerdictCurrent,
  overlap,
  policiesOf,
  readParts,
  shortageAcrossShards,
  sorted,
  worstOf,
  writeSource,
  type Part,
} from '../health/parts.ts';
import { countChildren, shortage, worstChild, type Share } from '../health/roll-up.ts';
import { gapIn, hasKind, selects } from '../match/membership.ts';
import type { Entry } from '../model/entry.ts';
import { HEALTH, HEALTH_GENERATION, HEALTH_MESSAGE, HEALTH_SOURCE, KOPF_MANAGED } from '../model/keys.ts';
import { POLICY } from '../model/kind.ts';
import type { Dictionary } from '../model/object.ts';
import { isGap, type Gap } from '../model/reason.ts';
import type { Rule } from '../policy/policy.ts';
import type { Decision } from './decide.ts';
import type { Knowledge, Standing } from './knowledge.ts';
import { annotationChanges, type MetadataPatch } from './marks.ts';

export interface HealthDecision {
  /** The policies whose verdict the parent has now. */
  readonly holders: readonly string[];
  /** The policies whose verdict it should have. With a patch, only those that this controller runs. */
  readonly policies: readonly string[];
  readonly health?: Health;
  readonly patch?: MetadataPatch;
}

/** What a controller knows about the limits of its own view. */
export interface HealthContext {
  readonly doubts?: Doubts;
  /** The namespaces that it watches. Default: all. */
  readonly namespaces?: readonly string[];
  /** All policies, whatever their kinds. */
  readonly standings?: readonly Standing[];
}

/** One of this controller's policies that applies to the parent, or may. */
interface RollUp {
  readonly policy: string;
  /** The rules that are known to apply. */
  readonly rules: readonly Rule[];
  readonly gaps: readonly Gap[];
}

const KEYS = [HEALTH, HEALTH_MESSAGE, HEALTH_GENERATION, HEALTH_SOURCE, KOPF_MANAGED];
const UNOBSERVED = progressing('Waiting for the operator to observe the latest change');

export function concernsHealth(parent: Entry, knowledge: Knowledge): boolean {
  if (parent.annotations[HEALTH_SOURCE] !== undefined) return true;
  return knowledge
    .standingsFor(parent.kind.id)
    .some(
      ({ policy }) =>
        policy?.parent && policy.rules.some((rule) => rule.rollUp) && hasKind(policy.parent, parent.kind.id, knowledge),
    );
}

/** The doubts that a child raises about parents' health, for `Doubts.update`. */
export function healthDoubtsOf({ child, verdicts }: Decision, knowledge: Knowledge): string[] {
  return verdicts.flatMap(({ gap, parent, rule }) => {
    const policy = gap && !(parent && rule.rollUp) ? knowledge.standing(rule.policy)?.policy : undefined;
    return policy ? doubtsAbout(child, rule, policy, knowledge) : [];
  });
}

function rollUpsOn(parent: Entry, knowledge: Knowledge): RollUp[] {
  return knowledge.standingsFor(parent.kind.id).flatMap(({ role, mode, policy }) => {
    if (role !== 'active' || mode !== 'Enforce' || !policy?.parent) return [];
    const selected = hasKind(policy.parent, parent.kind.id, knowledge) && selects(policy.parent, parent, knowledge);
    const possible = policy.rules.filter((rule) => selected && rule.rollUp && knowledge.holds(rule) !== false);
    if (possible.length === 0) return [];
    const gaps = possible.flatMap((rule) => {
      const reach = rule.spec.crossNamespace ? undefined : parent.namespace;
      return [selected, knowledge.holds(rule), gapIn(rule.children, knowledge, reach)].filter(isGap);
    });
    const rules = possible.filter((rule) => selected === true && knowledge.holds(rule) === true);
    return { policy: policy.name, rules, gaps };
  });
}

/** A part that cannot be worked out again stays as it is, except that it cannot vouch for a newer generation. */
function carriedOver(part: Part, parent: Entry): Part {
  if (isVerdictCurrent(parent)) return part;
  return { ...part, ...worstOf([part, progressing(`Waiting for policy ${part.policy} to judge the latest change`)]) };
}

/** Every shard by namespace sees a cluster-scoped parent, but only some of its namespaced children. */
function isDivided(parent: Entry, rules: readonly Rule[], knowledge: Knowledge): boolean {
  const namespaced = ({ children }: Rule): boolean => knowledge.kindsOf(children).kinds.some((kind) => kind.namespaced);
  return !parent.namespace && rules.some((rule) => rule.rollUp && namespaced(rule));
}

/** This controller's part for one policy, and whether it rests on full knowledge. */
function ownPart(
  { policy, rules, gaps }: RollUp,
  parent: Entry,
  allShares: readonly Share[],
  knowledge: Knowledge,
  context: HealthContext,
): { part: Part; known: boolean } {
  const divided = isDivided(parent, knowledge.standing(policy)?.policy?.rules ?? [], knowledge);
  const namespaces = divided ? context.namespaces?.toSorted() : undefined;
  const earlier = readParts(parent).filter((part) => part.policy === policy && overlap(part.namespaces, namespaces));
  const shares = allShares.filter(({ rule }) => rules.includes(rule));
  const awaited = awaitedGeneration(parent, earlier[0]);
  const unobserved = awaited === undefined ? undefined : UNOBSERVED;
  const base = { policy, namespaces, awaitedGeneration: annotationsMoveGeneration(parent) ? awaited : undefined };

  if (gaps.length > 0 || context.doubts?.concern(policy, parent) || shares.some(({ unsure }) => unsure)) {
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

/** The parts that are not this controller's to replace: those of invalid policies, and those of other shards. */
function partsOfOthers(parts: readonly Part[], knowledge: Knowledge, { namespaces }: HealthContext): Part[] {
  return parts.filter((part) => {
    const standing = knowledge.standing(part.policy);
    return standing?.mode === 'Enforce' && (standing.role === 'opaque' || !overlap(part.namespaces, namespaces));
  });
}

/** A policy in Audit changes nothing, so its verdict stays until an enforcing policy has one. */
function isAudited({ policy }: Part, knowledge: Knowledge): boolean {
  const standing = knowledge.standing(policy);
  return standing?.mode === 'Audit' && standing.role !== 'withdrawing';
}

function overallHealth(parent: Entry, parts: readonly Part[], knowledge: Knowledge, context: HealthContext): Health {
  const unseen = (context.standings ?? []).filter(({ role, mode }) => role === 'opaque' && mode === 'Enforce');
  const policies = [...new Set([...policiesOf(parts), ...unseen.map(({ name }) => name)])].sort();
  const awaited = policies.map((policy) => awaitedVerdict(policy, parent, parts, knowledge));
  return worstOf([...parts, ...awaited, shortageAcrossShards(parts)]);
}

function patchFor(parent: Entry, verdict: { health: Health; source: string } | undefined): MetadataPatch | undefined {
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
  // The verdict must name the generation that this very write makes.
  const after = generation !== undefined && annotationsMoveGeneration(parent) ? generation + 1 : generation;
  return { uid, resourceVersion, annotations: annotationChanges(present, annotationsAt(after) ?? {}) };
}

export function decideHealth(
  parent: Entry,
  shares: readonly Share[],
  knowledge: Knowledge,
  context: HealthContext = {},
): HealthDecision {
  const present = readParts(parent);
  const holders = policiesOf(present);
  const unchanged = { holders, policies: holders };
  const rollUps = rollUpsOn(parent, knowledge);
  const others = partsOfOthers(present, knowledge, context);
  const stillListing = rollUps.some(({ gaps }) => gaps.some(({ brief }) => brief));
  if (parent.deleting || stillListing) return unchanged;
  if (rollUps.length === 0 && present.every((part) => others.includes(part) || isAudited(part, knowledge)))
    return unchanged;
  if (rollUps.length > 0 && knowledge.gap(POLICY.id)?.brief) return unchanged;

  const own = rollUps.map((rollUp) => ownPart(rollUp, parent, shares, knowledge, context));
  const parts = sorted([...own.map(({ part }) => part), ...others.map((part) => carriedOver(part, parent))]);
  if (parts.length === 0) return { holders, policies: [], patch: patchFor(parent, undefined) };
  // A parent that no policy is known to select gets no first verdict.
  if (present.length === 0 && rollUps.every(({ rules }) => rules.length === 0)) return unchanged;

  const health = overallHealth(parent, parts, knowledge, context);
  const source = writeSource(parent.uid, parts, others.length === 0 && own.every(({ known }) => known));
  const policies = rollUps.map(({ policy }) => policy);
  return { holders, policies, health, patch: patchFor(parent, { health, source }) };
}
