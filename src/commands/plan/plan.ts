/** Computes what the controller would decide if the given policies were applied beside the existing ones. */
import { isDeepStrictEqual } from 'node:util';
import { policyStateOf } from '../../cache/policies.ts';
import { NO_PERSISTED_STATE, type PersistedState } from '../../cache/reader.ts';
import { WatchPlan } from '../../cache/watch-plan.ts';
import { needsWrite, type Evaluation } from '../../evaluator/evaluation.ts';
import { policyStateFromFile, type Snapshot } from '../../evaluator/snapshot.ts';
import { Contests } from '../../link/contests.ts';
import type { PolicyState } from '../../link/context.ts';
import { Gates, isGated } from '../../link/gates.ts';
import { keyOf, type CachedObject } from '../../model/cached-object.ts';
import { setsOf, type ObjectSet } from '../../policy/policy.ts';
import { satisfies } from '../../policy/selector.ts';
import { describeInvalid } from '../../read/policies.ts';
import type { Needs, Reader } from '../../read/reader.ts';
import { misspeltKinds } from '../../link/unserved-kinds.ts';

export interface PlannedObject extends Evaluation {
  /** True if this is what would happen once the policies in Audit are switched to Enforce. */
  readonly audit: boolean;
}

export interface PlanResult {
  readonly snapshot: Snapshot;
  /** By the object's key. */
  readonly objects: ReadonlyMap<string, PlannedObject>;
  /** The policies to report on: the given ones, or else all. Others are evaluated because they may take precedence. */
  readonly focus: ReadonlySet<string>;
  readonly notes: readonly string[];
}

export interface PlanScope extends Pick<Needs, 'kinds' | 'predicts'> {
  readonly instanceLabels: readonly string[];
  /** Only decisions about this namespace, or about its parents' children, are wanted. */
  readonly namespace?: string;
  /** Only decisions about this kind are wanted. */
  readonly kindId?: string;
}

/** What a command knows before it reads any object. */
export type CommandScope = Pick<PlanScope, 'instanceLabels' | 'namespace'>;

export function policyStatesOf({ given, live }: Reader): PolicyState[] {
  const policyStates = new Map(live.map((policy) => [policy.object.metadata.name, policyStateOf(policy, {})]));
  for (const policy of given)
    policyStates.set(policy.name, {
      ...policyStateFromFile(policy),
      writtenKinds: policyStates.get(policy.name)?.writtenKinds ?? [],
    });
  return [...policyStates.values()];
}

/** Leaves out policies about other kinds. They cannot change the wanted decisions, so their objects are not read. */
function relevantPolicies(reader: Reader, focus: ReadonlySet<string>, kindId: string | undefined): PolicyState[] {
  const policyStates = policyStatesOf(reader);
  const plan = new WatchPlan(policyStates, reader.catalog);
  const competing = (kindId ? [kindId] : reader.catalog.kinds.map(({ id }) => id))
    .map((id) => plan.policyStatesFor(id).map(({ name }) => name))
    .filter((names) => kindId ?? names.some((name) => focus.has(name)));
  const names = new Set([...competing.flat(), ...(kindId ? [] : focus)]);
  return policyStates.filter(({ name, role }) => names.has(name) || role === 'opaque');
}

/** Whether a decision in one namespace can depend on an object in another, such as an operator's Deployment. */
function readsOtherNamespaces({ policy }: PolicyState, plan: WatchPlan): boolean {
  if (!policy) return false;
  const isGlobal = (set: ObjectSet): boolean => plan.kindsOf(set).kinds.some(({ namespaced }) => !namespaced);
  return setsOf(policy).some(isGlobal) || policy.rules.some((rule) => isGated(rule) || rule.spec.crossNamespace);
}

/** What the policies' status records. The controller forgets a policy's contested children when the policy changes. */
function persistedStateOf({ given, live }: Reader): PersistedState {
  const [gates, contests] = [new Gates(), new Contests()];
  for (const { object, compiled } of live) {
    const { name, generation = 0 } = object.metadata;
    const replacement = given.find((policy) => policy.name === name);
    gates.restore(name, object.status?.gates);
    if (!replacement || isDeepStrictEqual(replacement.document.spec, compiled.policy?.document.spec))
      contests.restore(name, generation, object.status?.contests);
    contests.applyRetry(object.metadata);
  }
  return {
    ...NO_PERSISTED_STATE,
    settling: (rule) => gates.settling(rule),
    contested: (rule, child) => contests.objection(rule.policy, child),
  };
}

function policyNotes({ given, live }: Reader, plan: WatchPlan, focus: ReadonlySet<string>): string[] {
  const sets = plan.policyStates.flatMap(({ name, policy }) => (policy && focus.has(name) ? setsOf(policy) : []));
  return [
    ...(given.length > 0 ? [] : live.flatMap(describeInvalid)),
    ...[...plan.conflicts].map(([name, why]) => `policy ${name} cannot run: ${why}`),
    ...plan.policyStates.flatMap(({ name, policy }) =>
      policy && focus.has(name) ? misspeltKinds(policy, plan).map((one) => `policy ${name}: ${one}`) : [],
    ),
    ...sets.flatMap((set) => plan.kindsOf(set).unknown?.message ?? []),
  ];
}

export async function planChanges(
  reader: Reader,
  { instanceLabels, namespace, kindId, kinds, predicts }: PlanScope,
): Promise<PlanResult> {
  const { catalog, given, live } = reader;
  const focus = new Set(given.length > 0 ? given.map(({ name }) => name) : live.map((one) => one.object.metadata.name));
  const policyStates = relevantPolicies(reader, focus, kindId);
  const ofPolicies = new WatchPlan(policyStates, catalog);
  const namespaces =
    namespace && !policyStates.some((policyState) => readsOtherNamespaces(policyState, ofPolicies))
      ? [namespace]
      : undefined;
  const [homeNamespace, state] = [namespace || reader.namespace, persistedStateOf(reader)];
  const snapshot = reader.snapshot({ policyStates, instanceLabels, namespaces, homeNamespace, kinds, predicts, state });
  const { plan, options } = snapshot.store;
  const objects = new Map<string, PlannedObject>();
  for (const one of await reader.evaluate(snapshot)) objects.set(keyOf(one.decision.child), { ...one, audit: false });

  // Evaluate again as if Audit were Enforce. What a policy that really enforces has decided must not be replaced.
  const audits = new Set(
    policyStates.filter(({ name, mode }) => mode === 'Audit' && focus.has(name)).map(({ name }) => name),
  );
  if (audits.size > 0) {
    const enforced = policyStates.map((one): PolicyState => (audits.has(one.name) ? { ...one, mode: 'Enforce' } : one));
    snapshot.store.configure(new WatchPlan(enforced, catalog, options.extra));
    for (const one of await reader.evaluate(snapshot)) {
      const key = keyOf(one.decision.child);
      const real = objects.get(key);
      const winner = real?.decision.results[0]?.rule.policy;
      const keepsReal = real && (winner === undefined ? needsWrite(real) : !audits.has(winner));
      if (!keepsReal && (winner !== undefined || needsWrite(one))) objects.set(key, { ...one, audit: true });
    }
    snapshot.store.configure(plan);
  }
  const notes = [
    ...policyNotes(reader, plan, focus),
    ...(reader.policiesRefusal
      ? ["you may not list the cluster's own policies, so none of them was taken into account"]
      : []),
    ...reader.cluster.notesOn(snapshot, [...objects.values()], given, Boolean(reader.options.namespace)),
  ];
  return { snapshot, objects, focus, notes: [...new Set(notes)] };
}

/** The objects that a rule matches, and those that a Protect rule would match if they were exposed. */
export function childrenIn({ snapshot: { store, cache }, objects }: PlanResult): CachedObject[] {
  const rules = store.plan.policyStates.flatMap(({ policy }) => policy?.rules ?? []);
  const protectable = rules
    .filter(({ link }) => link === 'Protect')
    .flatMap(({ children }) => cache.objectsOf(children).filter((entry) => satisfies(entry.labels, children.selector)));
  return [...[...objects.values()].map(({ decision }) => decision.child), ...protectable];
}
