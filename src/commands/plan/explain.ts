/** Why one object is linked or not, and what Argo CD will do with it. */
import { trackedMetadataOf } from '../../argocd/exposure.ts';
import type { Prediction, Predictor } from '../../deletion/predictor.ts';
import { drawsUnderClusterScoped } from '../../argocd/releases.ts';
import type { Store } from '../../cache/store.ts';
import { claimsOnAnchor } from '../../argocd/anchor.ts';
import type { PolicyState, Step } from '../../link/context.ts';
import { tryDecide, type Decision } from '../../link/decide.ts';
import { keyOf, type CachedObject } from '../../model/cached-object.ts';
import { TRACKING_ID } from '../../model/keys.ts';
import { own } from '../../model/object.ts';
import { parseTrackingId } from '../../model/tracking-id.ts';
import { readAbove } from '../../read/above.ts';
import type { Reader } from '../../read/reader.ts';
import { findKind, findObject, type ObjectArgument } from '../../read/find-object.ts';
import { planChanges, policyStatesOf, type PlannedObject, type PlanResult, type CommandScope } from './plan.ts';
import { recordedLinkOf, type RecordedLink } from './recorded-link.ts';
import { resolveKinds } from '../../policy/kinds.ts';
import { FamilyWalk, type FamilyMember } from './family.ts';
import { isAboutKindOf, stepsFor, whyNoResult, withheldLinks } from './unlinked.ts';
import { whyUnwritten } from './unwritten.ts';

export interface Explanation {
  readonly all: PlanResult;
  readonly planned: PlannedObject;
  readonly steps: readonly Step[];
  /** The steps of the rules that are about the object's kind. */
  readonly relevantSteps: readonly Step[];
  /** The link or protection that the object itself shows now. */
  readonly recorded?: RecordedLink;
  /** Set if the user may not read what it takes to decide, so that `recorded` is all that is known. */
  readonly unread?: string;
  /** Why no rule links it, in whole sentences. */
  readonly whyUnlinked: readonly string[];
  /** Why the decision's change has not been made. Empty if there is none. */
  readonly whyUnwritten: readonly string[];
  /** Set if policies take objects of its kind for parents. */
  readonly asParent?: { readonly policies: readonly PolicyState[]; readonly family: FamilyMember };
  readonly notes: readonly string[];
  /** What else the user should know about Argo CD, in whole sentences. */
  readonly remarks: readonly string[];
  readonly now: Prediction;
  /** Set only if the decision changes the object. */
  readonly after?: Prediction;
}

/** What the user may not read, and could have the last word. A given policy replaces the one of its name. */
function unreadFor({ child, results: [first] }: Decision, { policiesRefusal, given }: Reader): string | undefined {
  if (first?.unknown?.reason === 'Forbidden') return `you may not read all that the rule needs: ${first.message}`;
  const dependsOnPolicies = policiesRefusal && !first && !given.some(({ name }) => name === child.managed?.policy);
  return dependsOnPolicies ? 'you may not list the policies' : undefined;
}

async function familyOf(
  entry: CachedObject,
  reader: Reader,
  instanceLabels: readonly string[],
): Promise<(Explanation['asParent'] & Pick<PlanResult, 'notes'>) | undefined> {
  const policies = policyStatesOf(reader).filter(
    ({ policy }) =>
      policy?.parent && resolveKinds(policy.parent.spec, reader.catalog).kinds.some(({ id }) => id === entry.kind.id),
  );
  if (policies.length === 0) return undefined;
  const all = await planChanges(reader, {
    instanceLabels,
    namespace: entry.namespace || undefined,
    kinds: [entry.kind],
  });
  const root = all.snapshot.store.get(entry.kind.id, entry.namespace, entry.name) ?? entry;
  return { policies, family: new FamilyWalk(all, root).memberFor(root), notes: all.notes };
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

/** @param outages The controllers that are down, from `outagesOf`. */
export async function explainObject(
  subject: ObjectArgument,
  reader: Reader,
  { instanceLabels }: CommandScope,
  outages: readonly string[],
): Promise<Explanation> {
  const kind = findKind(subject, reader.catalog);
  const namespace = kind.namespaced ? (subject.namespace ?? reader.namespace) : undefined;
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
  const unread = unreadFor(decided.decision, reader);
  const planned = unread ? { ...decided, decision: { ...decided.decision, patch: undefined } } : decided;
  const { child, desired, patch } = planned.decision;
  const above = await readAbove(reader, snapshot, child, desired.references);
  const { predictor } = await reader.predictorFor(above, { instanceLabels });
  const after = patch && predictor.after(child, desired);
  const steps = stepsFor(child, cache);
  const relevantSteps = steps.filter((step) => isAboutKindOf(child, step, cache));
  const remarks = remarksOn(child, predictor, store, reader);
  const [result] = planned.decision.results;
  const asParent = await familyOf(entry, reader, instanceLabels);
  const isOnlyParent = asParent && relevantSteps.length === 0;
  return {
    ...{ all, planned, steps, relevantSteps, unread, remarks, asParent, after },
    recorded: recordedLinkOf(child, reader.catalog),
    whyUnlinked:
      unread || isOnlyParent || desired.parent
        ? []
        : result
          ? withheldLinks(child, cache)
          : whyNoResult(child, relevantSteps, cache),
    whyUnwritten: patch ? whyUnwritten(planned, outages, reader) : [],
    notes: [...all.notes, ...(asParent?.notes ?? []), ...(patch ? [] : outages)],
    now: predictor.of(child),
  };
}
