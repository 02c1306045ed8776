/** Chooses each child's parent among the candidates. */
import type { CachedObject } from '../model/cached-object.ts';
import { groupBy } from '../model/group-by.ts';
import { own } from '../model/object.ts';
import { LIMITS } from '../policy/limits.ts';
import { candidateFrom, type Candidate } from './candidate.ts';
import { keysOf, patternOf, WEIGHT, type Evidence } from './evidence/evidence.ts';
import { objectAt, type Inventory } from './inventory.ts';
import { isCustom } from '../model/builtin-kinds.ts';
import { operatorManager } from './writers.ts';

export interface InferredParent {
  readonly child: CachedObject;
  /** More than one if the evidence fits several parents. */
  readonly parents: readonly CachedObject[];
  /** The evidence for the first parent. */
  readonly evidence: readonly Evidence[];
  /** The field manager that wrote the child, if it is the parent's operator. */
  readonly operator?: string;
  /** Strong evidence for an unrelated parent, which the evidence for this one outweighs. */
  readonly rival?: Evidence;
}

/** The object's owner, that one's owner, and so on, as Argo CD draws them. */
export function ownersAbove(entry: CachedObject, inventory: Inventory, depth = 0): CachedObject[] {
  const owner = depth < LIMITS.ownerDepth ? objectAt(inventory, inventory.predictor.of(entry).owner) : undefined;
  return owner ? [owner, ...ownersAbove(owner, inventory, depth + 1)] : [];
}

/** Whether the evidence for the other candidate is too good to pass over. */
function competes(best: Candidate, other: Candidate): boolean {
  if (other.score === best.score) return true;
  if (other.weight > WEIGHT.weak)
    return other.parent.kind === best.parent.kind && other.weight >= Math.min(best.weight, WEIGHT.related);
  // Weak signs of different sorts cannot be ranked, as when one resource names what is named after another.
  const isOtherSort = other.evidence.some(({ place }) => !best.evidence.some((one) => one.place === place));
  return isOtherSort && other.weight === best.weight && other.maker === best.maker;
}

/** The best candidate and those that compete with it. Of an object and its owner, the nearer one is the parent. */
function leadersAmong(candidates: readonly Candidate[], inventory: Inventory): Candidate[] {
  const sorted = [...candidates].sort((a, b) => b.score - a.score);
  const leaders = sorted.filter((other) => competes(sorted[0] ?? other, other));
  const above = new Set(leaders.length > 1 ? leaders.flatMap(({ parent }) => ownersAbove(parent, inventory)) : []);
  return leaders.filter(({ parent }) => !above.has(parent));
}

/** The candidates that are of another kind than the winner, and neither above nor below it. */
function unrelatedTo(winner: Candidate, candidates: readonly Candidate[], inventory: Inventory): Candidate[] {
  return candidates.filter(
    ({ parent }) =>
      parent.kind !== winner.parent.kind &&
      !ownersAbove(winner.parent, inventory).includes(parent) &&
      !ownersAbove(parent, inventory).includes(winner.parent),
  );
}

/** A reference is to something that children only use, if a child that has it clearly has an unrelated parent. */
function patternsOfUse(candidates: readonly Candidate[], inventory: Inventory): string[] {
  const [winner, rival] = candidates.length > 1 ? leadersAmong(candidates, inventory) : [];
  if (!winner || rival) return [];
  return unrelatedTo(winner, candidates, inventory).flatMap(({ evidence }) => evidence.map(patternOf));
}

/** For each kind of parent and kind of child, the keys by which some children clearly name their parent. */
function namingKeys(candidates: readonly Candidate[]): Map<string, Set<string>> {
  const keysIn = ({ evidence }: Candidate): string[] =>
    evidence.flatMap(({ weight, matcher }) =>
      weight >= WEIGHT.related ? ((matcher?.label ?? matcher?.annotation)?.key ?? []) : [],
    );
  return new Map([...groupBy(candidates, kindsOf)].map(([kinds, alike]) => [kinds, new Set(alike.flatMap(keysIn))]));
}

function kindsOf({ parent, child }: Candidate): string {
  return `${parent.kind.id} ${child.kind.id}`;
}

/**
 * Weak evidence does not count if the key by which such children name their parent gives another one. An operator makes
 * its custom resources in one way, so for those it is enough that the key is missing.
 */
function isContradicted({ child, parent, weight }: Candidate, keys: Iterable<string>, inventory: Inventory): boolean {
  const contradicts = (key: string): boolean => {
    const name = own(keysOf(child, inventory), key);
    // From another namespace, the key can give the right name and still not lead to the parent.
    return name === undefined ? isCustom(child.kind) : name !== parent.name || child.namespace === parent.namespace;
  };
  return weight <= WEIGHT.weak && [...keys].some(contradicts);
}

export function chooseParents(evidence: readonly Evidence[], inventory: Inventory): Map<CachedObject, InferredParent> {
  const recurring = new Set(
    [...groupBy(evidence, patternOf).values()].flatMap((alike) =>
      alike.some(({ parent }) => parent !== alike[0].parent) ? alike : [],
    ),
  );
  const candidates = [...groupBy(evidence, ({ child }) => child).values()].map((ofChild) =>
    [...groupBy(ofChild, ({ parent }) => parent).values()].flatMap(
      (ofParent) => candidateFrom(ofParent, recurring, inventory) ?? [],
    ),
  );
  const uses = new Set(candidates.flatMap((ofChild) => patternsOfUse(ofChild, inventory)));
  const naming = namingKeys(candidates.flat());
  const isUsed = ({ evidence }: Candidate): boolean =>
    evidence.every((one) => one.mayBeUse === true && uses.has(patternOf(one)));

  const inferred = new Map<CachedObject, InferredParent & { score: number }>();
  for (const ofChild of candidates) {
    const leaders = leadersAmong(
      ofChild.filter((one) => !isUsed(one) && !isContradicted(one, naming.get(kindsOf(one)) ?? [], inventory)),
      inventory,
    );
    if (!leaders[0]) continue;
    const { child, parent, evidence, score } = leaders[0];
    const parents = leaders.map((one) => one.parent);
    const rival = unrelatedTo(leaders[0], ofChild, inventory)
      .flatMap((other) => other.evidence)
      .find(({ weight }) => weight >= WEIGHT.related);
    const operator = operatorManager(child, parent, inventory);
    inferred.set(child, { child, parents, evidence, operator, rival, score });
  }
  // If two objects each look like the other's child, only the one with the higher score is.
  const isReversed = ({ child, parents, score }: InferredParent & { score: number }): boolean =>
    parents.some(
      (parent) => inferred.get(parent)?.parents.includes(child) && (inferred.get(parent)?.score ?? 0) >= score,
    );
  return new Map([...inferred].filter(([, one]) => !isReversed(one)));
}

export function soleParent(inferred: InferredParent | undefined): CachedObject | undefined {
  return inferred?.parents.length === 1 ? inferred.parents[0] : undefined;
}
