/** Why one object is linked or not, and what Argo CD will do with it. */
import { trackedMetadataOf } from '../../argocd/exposure.ts';
import { STATEFUL_SET } from '../../argocd/inferred-owners.ts';
import { ClusterView } from '../../deletion/cluster-view.ts';
import { predictionPaths } from '../../deletion/fields.ts';
import { Predictor, type Prediction } from '../../deletion/predictor.ts';
import { drawsUnderClusterScoped } from '../../argocd/releases.ts';
import type { CacheReader } from '../../cache/reader.ts';
import type { Store } from '../../cache/store.ts';
import type { KindFields } from '../../cache/watch-plan.ts';
import { claimsOnAnchor } from '../../argocd/anchor.ts';
import type { Setup } from '../../read/setup.ts';
import type { Step } from '../../link/context.ts';
import { tryDecide, type Decision } from '../../link/decide.ts';
import { evaluatePolicy } from '../../link/evaluate.ts';
import { ancestry } from '../../match/ancestry.ts';
import { hasKind } from '../../match/membership.ts';
import { allOwners, keyOf, type CachedObject } from '../../model/cached-object.ts';
import { TRACKING_ID } from '../../model/keys.ts';
import type { Kind } from '../../model/kind.ts';
import { own } from '../../model/object.ts';
import { parseTrackingId } from '../../model/tracking-id.ts';
import type { ObjectSource } from '../../read/source.ts';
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

function isAboutKindOf({ kind }: CachedObject, step: Step, cache: CacheReader): boolean {
  const rule = cache.policyState(step.policy)?.policy?.rules.find(({ name }) => name === step.rule);
  return rule !== undefined && hasKind(rule.children, kind.id, cache);
}

/** Whether a policy that could not be read may have the last word. A given policy replaces the one of its name. */
function dependsOnUnreadPolicy({ child, results }: Decision, { policiesForbidden, given }: ObjectSource): boolean {
  return (
    policiesForbidden === true && results.length === 0 && !given.some(({ name }) => name === child.managed?.policy)
  );
}

/** The Application that the object's metadata names, if it counts for nothing only because it is not seen here. */
function foreignApplicationOf(child: CachedObject, predictor: Predictor, { installation }: Setup): string | undefined {
  const { applications, method, labelKeys } = predictor.argocd;
  if (predictor.of(child).claim) return undefined;
  // Helm sets the label too, so its value counts only if Argo CD has such an Application for some cluster.
  const byLabel = (method ?? 'label') === 'label' ? labelKeys.flatMap((key) => own(child.labels, key) ?? []) : [];
  return [
    parseTrackingId(trackedMetadataOf(child).annotations[TRACKING_ID])?.application,
    ...byLabel.filter((name) => installation.applications?.has(name)),
  ].find((name) => name !== undefined && applications?.has(name) === false);
}

function remarksOn(child: CachedObject, predictor: Predictor, store: Store, setup: Setup): string[] {
  const foreign = foreignApplicationOf(child, predictor, setup);
  const isDrawnUnderAnchor = child.managed?.anchor && drawsUnderClusterScoped(predictor.argocd, child) !== false;
  const remarks = (isDrawnUnderAnchor ? claimsOnAnchor(predictor, store) : [])
    .filter(({ application }) => !application?.refusal?.(child))
    .map(({ name }) => `Application ${name} manages the anchor, so its users may also see and delete this object.`);
  if (foreign === undefined) return remarks;
  return [
    `It names Application ${foreign}, which the Argo CD in ${setup.installation.namespace} is not seen to deploy here.`,
    'If another Argo CD does, give --argocd-context or --argocd-namespace.',
    ...remarks,
  ];
}

export async function explainObject(
  subject: ObjectArgument,
  source: ObjectSource,
  { instanceLabels, setup }: CommandScope,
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
  const decided = all.objects.get(keyOf(entry)) ?? { decision: tryDecide(entry, cache), audit: false };
  const withoutPolicies = dependsOnUnreadPolicy(decided.decision, source)
    ? { recorded: recordedLinkOf(entry, source.catalog) }
    : undefined;
  const planned = withoutPolicies ? { ...decided, decision: { ...decided.decision, patch: undefined } } : decided;
  const { child, desired, patch } = planned.decision;
  // Where Argo CD draws an object depends on its owners, so their kinds must be read too.
  const owners = [...allOwners(child), ...desired.references];
  await snapshot.fillAndRead(
    () => source.fill(snapshot),
    () => snapshot.demandFor((reader) => [...ancestry(child, owners, reader)]),
  );
  const predictor = new Predictor(
    new ClusterView({
      store,
      catalog: source.catalog,
      argocd: await setup.argoCdFor(store, instanceLabels),
      saved: source.saved !== undefined,
    }),
  );
  const after = patch && predictor.after(child, desired);
  const steps = stepsFor(child, cache);
  const relevantSteps = steps.filter((step) => isAboutKindOf(child, step, cache));
  const remarks = remarksOn(child, predictor, store, setup);
  return { all, planned, steps, relevantSteps, withoutPolicies, remarks, now: predictor.of(child), after };
}
