/** Weighs the evidence for each child, and chooses its parent if the evidence is strong enough. */
import type { Inventory } from '../inventory/inventory.ts';
import { isCustom } from '../inventory/kinds.ts';
import { isHandMade } from '../inventory/traces.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { groupBy } from '../model/group-by.ts';
import { own } from '../model/object.ts';
import { mentionsKind, patternOf, WEIGHT, type Evidence } from './evidence/evidence.ts';
import { isOutputPath } from './evidence/fields.ts';
import { RELEASE_NAME } from './evidence/release.ts';
import { compareWriters, hasKeyOfOperator, isCommonManager, isLabelledByOperator, operatorManager } from './writers.ts';

export interface InferredParent {
  readonly child: CachedObject;
  /** More than one if the evidence fits several parents. */
  readonly parents: readonly CachedObject[];
  /** The evidence for the first parent. */
  readonly evidence: readonly Evidence[];
  /** The field manager that wrote the child, if it is the parent's operator. */
  readonly operator?: string;
}

interface Candidate extends Pick<InferredParent, 'evidence' | 'operator'> {
  readonly parent: CachedObject;
  readonly weight: number;
  readonly score: number;
}

type Context = Pick<Inventory, 'traceOf' | 'predictor'>;

/** All the evidence that one object is the child of another. */
type Case = readonly [Evidence, ...Evidence[]];

/** An operator may copy Helm's annotations from its parent, so they count only if the parent's differ. */
function isCreatedByHelm(child: CachedObject, parent: CachedObject, { traceOf }: Context): boolean {
  const { writers, annotations } = traceOf(child);
  const release = own(annotations, RELEASE_NAME);
  if (release === undefined) return false;
  return writers.includes('helm') || release !== own(traceOf(parent).annotations, RELEASE_NAME);
}

/** Leaves out the evidence that the object's origin speaks against. @param made The parent's operator wrote it. */
function admissible(all: Case, made: boolean, context: Context): readonly Evidence[] {
  const [{ child, parent }] = all;
  const isOfRelease = all.some(({ place }) => place === 'release');
  // A chart's names and labels follow the release's name, so only a key about the parent itself says more.
  const isStrong = ({ weight, place }: Evidence): boolean => place === 'key' && weight >= WEIGHT.related;
  if (isOfRelease) return all.filter((one) => one.place === 'release' || isStrong(one));
  if (isCreatedByHelm(child, parent, context)) return made ? all.filter(isStrong) : [];
  const isInput = all.some(({ place, weight }) => place === 'parent' && weight === WEIGHT.doubtful);
  if (isHandMade(context.traceOf(child))) return isInput ? [] : all.filter(({ weight }) => weight >= WEIGHT.related);
  if (made) return all;
  // People name an input after what reads it, and a status often repeats the spec, so neither says more.
  return all.filter(({ weight }) => weight >= (isInput ? WEIGHT.related : WEIGHT.weak));
}

/** Whether something supports evidence that could be a coincidence, where no field manager proves the operator. */
function isCorroborated(evidence: Case, repeated: boolean, context: Context): boolean {
  const [{ child, parent }] = evidence;
  // Many things are named and labelled after a workload without being its children.
  if (parent.kind.group === 'apps') return false;
  const writers = compareWriters(child, parent, context);
  if (writers === 'different') return false;
  const application = context.predictor.of(child).claim?.name;
  if (application !== undefined && application === context.predictor.of(parent).claim?.name) return true;
  if (!isCustom(parent.kind) || context.traceOf(child).created < context.traceOf(parent).created) return false;
  if (hasKeyOfOperator(child, parent, context)) return true;
  const isNamedProgram = context.traceOf(child).writers.some((writer) => !isCommonManager(writer));
  const isOutput = evidence.some(({ path }) => path !== undefined && isOutputPath(path));
  // What the parent names may be an input however often that recurs, and whatever it is called.
  if (evidence.some(({ place }) => place === 'parent')) return isOutput && (writers === 'same' || isNamedProgram);
  const isLabelledAndNamed = new Set(evidence.map(({ place }) => place)).size > 1;
  return writers === 'same' ? repeated || isLabelledAndNamed : repeated && isNamedProgram;
}

function candidateFrom(all: Case, recurring: Set<Evidence>, context: Context): Candidate[] {
  const [{ child, parent }] = all;
  const handMade = isHandMade(context.traceOf(child));
  const operator = handMade ? undefined : operatorManager(child, parent, context);
  const made = operator !== undefined || (!handMade && isLabelledByOperator(child, parent));
  const [first, ...rest] = admissible(all, made, context);
  if (!first) return [];
  const evidence: Case = [first, ...rest];
  const weight = Math.max(...evidence.map((one) => one.weight));
  const repeated = evidence.some((one) => recurring.has(one));
  if (weight <= WEIGHT.weak && !made && !isCorroborated(evidence, repeated, context)) return [];

  const places = new Set(evidence.map(({ place }) => place)).size;
  const signs = [made, isCustom(parent.kind), mentionsKind(child.name, parent), repeated];
  const score = weight * 100 + places * 4 + [40, 20, 2, 1].reduce((sum, worth, i) => sum + (signs[i] ? worth : 0), 0);
  return [{ parent, evidence, operator, weight, score }];
}

/** A candidate competes with the best one if it ties, or if it has the same kind and evidence that is strong, or as strong. */
function competes(best: Candidate, other: Candidate): boolean {
  const isStrong = other.weight > WEIGHT.weak && other.weight >= Math.min(best.weight, WEIGHT.related);
  return other.score === best.score || (other.parent.kind === best.parent.kind && isStrong);
}

export function chooseParents(evidence: readonly Evidence[], context: Context): Map<CachedObject, InferredParent> {
  const repeated = new Set<Evidence>();
  for (const alike of groupBy(evidence, patternOf).values()) {
    if (alike.some(({ parent }) => parent !== alike[0]?.parent)) alike.forEach((one) => repeated.add(one));
  }
  const inferred = new Map<CachedObject, InferredParent & { score: number }>();
  for (const [child, ofChild] of groupBy(evidence, (one) => one.child)) {
    const candidates = [...groupBy(ofChild, (one) => one.parent).values()]
      .flatMap((ofParent) => candidateFrom(ofParent, repeated, context))
      .sort((a, b) => b.score - a.score);
    const [best] = candidates;
    if (!best) continue;
    const parents = candidates.filter((other) => competes(best, other)).map(({ parent }) => parent);
    inferred.set(child, { child, parents, evidence: best.evidence, operator: best.operator, score: best.score });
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
