/** Weighs the evidence, and settles on a child's parent or on none. */
import type { CachedObject } from '../model/cached-object.ts';
import { groupBy } from '../model/group-by.ts';
import { own } from '../model/object.ts';
import { mentionsKind, patternOf, WEIGHT, wordsOf, type Evidence } from './evidence/evidence.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { isHandMade } from '../inventory/traces.ts';

export interface InferredParent {
  readonly child: CachedObject;
  /** More than one if the evidence do not decide. */
  readonly parents: readonly CachedObject[];
  /** Those that point to the first parent. */
  readonly evidence: readonly Evidence[];
  /** The field manager that wrote the child, if it is the parent's operator. */
  readonly operator?: string;
}

interface Case extends Pick<InferredParent, 'evidence' | 'operator'> {
  readonly parent: CachedObject;
  readonly weight: number;
  readonly score: number;
}

type Context = Pick<Inventory, 'traceOf' | 'predictor'>;

const HELM_RELEASE = 'meta.helm.sh/release-name';

/** The child's field manager that also writes the parent's status, or that is named for its kind or its vendor. */
function operatorBehind(child: CachedObject, parent: CachedObject, { traceOf }: Context): string | undefined {
  const vendor = parent.kind.group.split('.').at(-2) ?? '';
  return traceOf(child).writers.find(
    (writer) =>
      traceOf(parent).statusWriters.includes(writer) ||
      mentionsKind(writer, parent) ||
      wordsOf(writer).includes(vendor),
  );
}

/** An operator may copy Helm's annotations from its parent, so they count only if the parent's differ. */
function isHelms(child: CachedObject, parent: CachedObject, { traceOf }: Context): boolean {
  const { writers, annotations } = traceOf(child);
  const release = own(annotations, HELM_RELEASE);
  if (release === undefined) return false;
  return writers.includes('helm') || release !== own(traceOf(parent).annotations, HELM_RELEASE);
}

function caseFor(
  parent: CachedObject,
  all: readonly Evidence[],
  isRepeated: (evidence: Evidence) => boolean,
  context: Context,
): Case[] {
  const child = all[0]?.child;
  if (!child || isHelms(child, parent, context)) return [];
  const [trace, parentTrace] = [context.traceOf(child), context.traceOf(parent)];
  const handMade = isHandMade(trace);
  const operator = handMade ? undefined : operatorBehind(child, parent, context);
  const evidence = all.filter(({ weight }) => weight > WEIGHT.doubtful || operator !== undefined);
  const weight = Math.max(-1, ...evidence.map((one) => one.weight));
  const signs = new Set(evidence.map(({ matcher }) => Object.keys(matcher ?? {}).join())).size;
  const repeated = evidence.some(isRepeated);

  const application = context.predictor.of(child).claim?.name;
  const vouched = operator !== undefined || (!!application && application === context.predictor.of(parent).claim?.name);
  const unopposed = parentTrace.statusWriters.length === 0 && trace.created >= parentTrace.created;
  const enough = weight > WEIGHT.weak || vouched || (unopposed && (repeated || signs > 1));
  if (evidence.length === 0 || !enough || (handMade && weight < WEIGHT.related)) return [];
  return [
    { parent, evidence, operator, weight, score: weight * 100 + (operator ? 20 : 0) + signs * 2 + Number(repeated) },
  ];
}

/** Two parents of one kind that are both named outright contradict each other, whatever else speaks for one. */
function rivals(best: Case, other: Case): boolean {
  return other.score === best.score || (other.parent.kind === best.parent.kind && other.weight > WEIGHT.weak);
}

export function settle(evidence: readonly Evidence[], context: Context): Map<CachedObject, InferredParent> {
  const repeated = new Set<Evidence>();
  for (const alike of groupBy(evidence, patternOf).values()) {
    if (alike.some(({ parent }) => parent !== alike[0]?.parent)) alike.forEach((one) => repeated.add(one));
  }
  const inferred = new Map<CachedObject, InferredParent & { score: number }>();
  for (const [child, ofChild] of groupBy(evidence, (one) => one.child)) {
    const cases = [...groupBy(ofChild, (one) => one.parent)]
      .flatMap(([parent, those]) => caseFor(parent, those, (one) => repeated.has(one), context))
      .sort((a, b) => b.score - a.score);
    const [best] = cases;
    if (!best) continue;
    const parents = cases.filter((other) => rivals(best, other)).map(({ parent }) => parent);
    inferred.set(child, { child, parents, evidence: best.evidence, operator: best.operator, score: best.score });
  }
  // Of two that point at each other, only the one with the better case is the child.
  const isOutdone = ({ child, parents, score }: InferredParent & { score: number }): boolean =>
    parents.some(
      (parent) => inferred.get(parent)?.parents.includes(child) && (inferred.get(parent)?.score ?? 0) >= score,
    );
  return new Map([...inferred].filter(([, one]) => !isOutdone(one)));
}

export function soleParent(inferred: InferredParent | undefined): CachedObject | undefined {
  return inferred?.parents.length === 1 ? inferred.parents[0] : undefined;
}
