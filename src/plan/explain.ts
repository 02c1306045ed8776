/** Why one object is linked or not, and what Argo CD will do with it. */
import { STATEFUL_SET } from '../argocd/inferred-owners.ts';
import { predictionPaths, Predictor, type Prediction } from '../argocd/prediction.ts';
import type { CacheReader } from '../cache/reader.ts';
import type { KindFields } from '../cache/watch-plan.ts';
import type { Step } from '../link/context.ts';
import { tryDecide } from '../link/decide.ts';
import { evaluatePolicy } from '../link/evaluate.ts';
import { ancestry } from '../match/ancestry.ts';
import { allOwners, keyOf, type CachedObject } from '../model/cached-object.ts';
import type { Kind } from '../model/kind.ts';
import type { ObjectSource } from '../source/source.ts';
import { findKind, findObject, type ObjectArgument } from './find-object.ts';
import { planChanges, type PlannedObject, type PlanResult, type PlanScope } from './plan.ts';

export interface Explanation {
  readonly all: PlanResult;
  readonly planned: PlannedObject;
  readonly steps: readonly Step[];
  readonly now: Prediction;
  /** Set only if the decision changes the object. */
  readonly after?: Prediction;
}

function fieldsForPrediction(kind: Kind, { catalog }: ObjectSource): KindFields[] {
  const statefulSet = kind.id === 'PersistentVolumeClaim' ? catalog.find(STATEFUL_SET) : undefined;
  return [kind, ...(statefulSet ? [statefulSet] : [])].map((one) => ({ kind: one, paths: predictionPaths(one.id) }));
}

function stepsFor(child: CachedObject, cache: CacheReader): Step[] {
  const steps: Step[] = [];
  const tracing = cache.tracing((step) => steps.push(step));
  for (const { role, policy } of cache.policyStatesFor(child.kind.id))
    if (role === 'active' && policy) evaluatePolicy(child, policy, tracing);
  return steps;
}

export async function explainObject(
  subject: ObjectArgument,
  source: ObjectSource,
  { instanceLabels }: PlanScope,
): Promise<Explanation> {
  const kind = findKind(subject, source.catalog);
  const namespace = kind.namespaced ? source.namespace : undefined;
  const all = await planChanges(source, {
    instanceLabels,
    namespace,
    kindId: kind.id,
    extra: fieldsForPrediction(kind, source),
  });
  const { snapshot } = all;
  const { store, cache } = snapshot;
  const entry = findObject(subject, kind, namespace, store);
  const planned = all.objects.get(keyOf(entry)) ?? { decision: tryDecide(entry, cache), audit: false };
  const { child, desired, patch } = planned.decision;
  // Where Argo CD draws an object depends on its owners, so their kinds must be read too.
  const owners = [...allOwners(child), ...desired.references];
  await snapshot.fillAndRead(
    () => source.fill(snapshot),
    () => snapshot.demandFor((reader) => [...ancestry(child, owners, reader)]),
  );
  const predictor = new Predictor({ labelKeys: instanceLabels }, store);
  const after = patch && predictor.of(child, desired);
  return { all, planned, steps: stepsFor(child, cache), now: predictor.of(child), after };
}
