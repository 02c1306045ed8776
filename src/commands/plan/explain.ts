/** Why one object is linked or not, and what Argo CD will do with it. */
import { trackedMetadataOf } from '../../argocd/exposure.ts';
import type { Prediction, Predictor } from '../../deletion/predictor.ts';
import { drawsUnderClusterScoped } from '../../argocd/releases.ts';
import type { CacheReader } from '../../cache/reader.ts';
import type { Store } from '../../cache/store.ts';
import { claimsOnAnchor } from '../../argocd/anchor.ts';
import type { Step } from '../../link/context.ts';
import { tryDecide, type Decision } from '../../link/decide.ts';
import { evaluatePolicy } from '../../link/evaluate.ts';
import { hasKind } from '../../match/membership.ts';
import { keyOf, type CachedObject } from '../../model/cached-object.ts';
import { TRACKING_ID } from '../../model/keys.ts';
import { own } from '../../model/object.ts';
import { parseTrackingId } from '../../model/tracking-id.ts';
import { readAbove } from '../../read/above.ts';
import type { Reader } from '../../read/reader.ts';
import { findKind, findObject, type ObjectArgument } from '../../read/find-object.ts';
import { planChanges, type PlannedObject, type PlanResult, type CommandScope } from './plan.ts';
import { recordedLinkOf, type RecordedLink } from './recorded-link.ts';

export interface Explanation {
  readonly all: PlanResult;
  readonly planned: PlannedObject;
  readonly steps: readonly Step[];
  /** The steps of the rules that are about the object's kind. */
  readonly relevantSteps: readonly Step[];
  /** Set if the policies may not be listed and no given one decides. It has the link that the object itself shows. */
  readonly withoutPolicies?: { readonly recorded?: RecordedLink };
  /** What else the user should know about Argo CD, in whole sentences. */
  readonly remarks: readonly string[];
  readonly now: Prediction;
  /** Set only if the decision changes the object. */
  readonly after?: Prediction;
}

function stepsFor(child: CachedObject, cache: CacheReader): Step[] {
  const steps: Step[] = [];
  const tracing = cache.tracing((step) => steps.push(step));
  for (const { role, policy } of cache.policyStatesFor(child.kind.id))
    if (role === 'active' && policy) evaluatePolicy(child, policy, tracing);
  return steps;
}

function isAboutKindOf({ kind }: CachedObject, step: Step, cache: CacheReader): boolean {
  const rule = cache.policyState(step.policy)?.policy?.rules.find(({ name }) => name === step.rule);
  return rule !== undefined && hasKind(rule.children, kind.id, cache);
}

/** Whether a policy that could not be read may have the last word. A given policy replaces the one of its name. */
function dependsOnUnreadPolicy({ child, results }: Decision, { policiesRefusal, given }: Reader): boolean {
  return (
    policiesRefusal !== undefined && results.length === 0 && !given.some(({ name }) => name === child.managed?.policy)
  );
}

/** The Application that the object's metadata names, if it counts for nothing only because it is not seen here. */
function foreignApplicationOf(child: CachedObject, predictor: Predictor, { installation }: Reader): string | undefined {
  const { applications, method, labelKeys } = predictor.argocd;
  if (predictor.of(child).claim) return undefined;
  // Helm sets the label too, so its value counts only if Argo CD has such an Application for some cluster.
  const byLabel = (method ?? 'label') === 'label' ? labelKeys.flatMap((key) => own(child.labels, key) ?? []) : [];
  return [
    parseTrackingId(trackedMetadataOf(child).annotations[TRACKING_ID])?.application,
    ...byLabel.filter((name) => installation.applications?.has(name)),
  ].find((name) => name !== undefined && applications?.has(name) === false);
}

function remarksOn(child: CachedObject, predictor: Predictor, store: Store, reader: Reader): string[] {
  const foreign = foreignApplicationOf(child, predictor, reader);
  const isDrawnUnderAnchor = child.managed?.anchor && drawsUnderClusterScoped(predictor.argocd, child) !== false;
  const remarks = (isDrawnUnderAnchor ? claimsOnAnchor(predictor, store) : [])
    .filter(({ application }) => !application?.permission?.(child).refusal)
    .map(({ name }) => `Application ${name} manages the anchor, so its users may also see and delete this object.`);
  if (foreign === undefined) return remarks;
  return [
    `It names Application ${foreign}, which the Argo CD in ${reader.installation.namespace} is not seen to deploy here.`,
    'If another Argo CD does, give --argocd-context or --argocd-namespace.',
    ...remarks,
  ];
}

export async function explainObject(
  subject: ObjectArgument,
  reader: Reader,
  { instanceLabels }: CommandScope,
): Promise<Explanation> {
  const kind = findKind(subject, reader.catalog);
  const namespace = kind.namespaced ? reader.namespace : undefined;
  const all = await planChanges(reader, {
    instanceLabels,
    namespace,
    kindId: kind.id,
    kinds: [kind],
    predicts: 'objects',
  });
  const { snapshot } = all;
  const { store, cache } = snapshot;
  const entry = findObject(subject, kind, namespace, store);
  const decided = all.objects.get(keyOf(entry)) ?? { decision: tryDecide(entry, cache), audit: false };
  const withoutPolicies = dependsOnUnreadPolicy(decided.decision, reader)
    ? { recorded: recordedLinkOf(entry, reader.catalog) }
    : undefined;
  const planned = withoutPolicies ? { ...decided, decision: { ...decided.decision, patch: undefined } } : decided;
  const { child, desired, patch } = planned.decision;
  const above = await readAbove(reader, snapshot, child, desired.references);
  const { predictor } = await reader.predictorFor(above, { instanceLabels });
  const after = patch && predictor.after(child, desired);
  const steps = stepsFor(child, cache);
  const relevantSteps = steps.filter((step) => isAboutKindOf(child, step, cache));
  const remarks = remarksOn(child, predictor, store, reader);
  return { all, planned, steps, relevantSteps, withoutPolicies, remarks, now: predictor.of(child), after };
}
