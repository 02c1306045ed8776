/** Weighs the evidence for each child, and chooses its parent if the evidence is strong enough. */
import type { CachedObject } from '../model/cached-object.ts';
import { groupBy } from '../model/group-by.ts';
import { own } from '../model/object.ts';
import { matcherType } from './draft.ts';
import { mentionsKind, patternOf, WEIGHT, wordsOf, type Evidence } from './evidence/evidence.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { isHandMade } from '../inventory/traces.ts';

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

const HELM_RELEASE = 'meta.helm.sh/release-name';

/** Finds a field manager of the child that also writes the parent's status, or is named after its kind or vendor. */
function operatorManager(child: CachedObject, parent: CachedObject, { traceOf }: Context): string | undefined {
  const vendor = parent.kind.group.split('.').at(-2) ?? '';
  return traceOf(child).writers.find(
    (writer) =>
      traceOf(parent).statusWriters.includes(writer) ||
      mentionsKind(writer, parent) ||
      wordsOf(writer).includes(vendor),
  );
}

/** An operator may copy Helm's annotations from its parent, so they count only if the parent's differ. */
function isCreatedByHelm(child: CachedObject, parent: CachedObject, { traceOf }: Context): boolean {
  const { writers, annotations } = traceOf(child);
  const release = own(annotations, HELM_RELEASE);
  if (release === undefined) return false;
  return writers.includes('helm') || release !== own(traceOf(parent).annotations, HELM_RELEASE);
}

function candidateFrom(all: [Evidence, ...Evidence[]], recurring: Set<Evidence>, context: Context): Candidate[] {
  const [{ child, parent }] = all;
  if (isCreatedByHelm(child, parent, context)) return [];
  const [trace, parentTrace] = [context.traceOf(child), context.traceOf(parent)];
  const handMade = isHandMade(trace);
  const operator = handMade ? undefined : operatorManager(child, parent, context);
  const evidence = all.filter(({ weight }) => weight > WEIGHT.doubtful || operator !== undefined);
  const weight = Math.max(-1, ...evidence.map((one) => one.weight));
  const matcherTypes = new Set(evidence.map(({ matcher }) => matcherType(matcher))).size;
  const repeated = evidence.some((one) => recurring.has(one));

  const application = context.predictor.of(child).claim?.name;
  const corroborated =
    operator !== undefined || (!!application && application === context.predictor.of(parent).claim?.name);
  const uncontradicted = parentTrace.statusWriters.length === 0 && trace.created >= parentTrace.created;
  const enough = weight > WEIGHT.weak || corroborated || (uncontradicted && (repeated || matcherTypes > 1));
  if (evidence.length === 0 || !enough || (handMade && weight < WEIGHT.related)) return [];
  const score = weight * 100 + (operator ? 20 : 0) + matcherTypes * 2 + Number(repeated);
  return [{ parent, evidence, operator, weight, score }];
}

/** A candidate competes with the best one if it ties, or if it has the same kind and more than weak evidence. */
function competes(best: Candidate, other: Candidate): boolean {
  return other.score === best.score || (other.parent.kind === best.parent.kind && other.weight > WEIGHT.weak);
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
