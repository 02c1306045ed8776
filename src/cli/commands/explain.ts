import { Command } from 'commander';
import { describePrediction, predictionPaths, Predictor, type Prediction } from '../../argocd/prediction.ts';
import { STATEFUL_SET } from '../../argocd/inferred-owners.ts';
import { decide } from '../../link/decide.ts';
import { evaluatePolicy } from '../../link/evaluate.ts';
import type { Step } from '../../link/context.ts';
import { ancestry } from '../../match/ancestry.ts';
import { allOwners, keyOf, nameOf, type CachedObject } from '../../model/cached-object.ts';
import type { Kind } from '../../model/kind.ts';
import type { KindFields } from '../../cache/watch-plan.ts';
import type { Snapshot } from '../../evaluator/snapshot.ts';
import type { CacheReader } from '../../cache/reader.ts';
import { changesOf, describeResult, diffLines } from '../changes.ts';
import { withOrigin, withOriginFlags, type Origin, type OriginFlags } from '../origin.ts';
import { colors, outputFlag, print, printData, warn, type Format } from '../render/output.ts';
import { harmless } from '../../model/text.ts';
import { rowOf } from '../plan-rows.ts';
import { POLICY_ARGUMENT } from '../policy-source.ts';
import { findSubject, kindOf, parseSubject, SUBJECT_ARGUMENT, type ObjectArgument } from '../subject.ts';
import { planChanges, type PlannedObject, type PlanResult } from '../survey.ts';

interface Flags extends OriginFlags {
  readonly output: Format;
}

interface Explanation {
  readonly all: PlanResult;
  readonly outcome: PlannedObject;
  readonly steps: readonly Step[];
  readonly now: Prediction;
  /** If the decision changes the object. */
  readonly after?: Prediction;
}

function needsFor(kind: Kind, { catalog }: Origin): KindFields[] {
  const statefulSet = kind.id === 'PersistentVolumeClaim' ? catalog.find(STATEFUL_SET) : undefined;
  return [kind, ...(statefulSet ? [statefulSet] : [])].map((one) => ({ kind: one, paths: predictionPaths(one.id) }));
}

/** Where Argo CD draws an object depends on its owners, of whatever kind. Walking up to them asks for each kind. */
async function readOwners(
  { decision: { child, desired } }: PlannedObject,
  snapshot: Snapshot,
  origin: Origin,
): Promise<void> {
  do {
    await origin.fill(snapshot);
    snapshot.demandFor((cache) => [...ancestry(child, [...allOwners(child), ...desired.references], cache)]);
  } while (snapshot.unfilled.length > 0);
}

function stepsFor(child: CachedObject, cache: CacheReader): Step[] {
  const steps: Step[] = [];
  const tracing = cache.tracing((step) => steps.push(step));
  for (const { role, policy } of cache.policyStatesFor(child.kind.id))
    if (role === 'active' && policy) evaluatePolicy(child, policy, tracing);
  return steps;
}

async function investigate(subject: ObjectArgument, origin: Origin, { instanceLabels }: Flags): Promise<Explanation> {
  const kind = kindOf(subject, origin.catalog);
  const namespace = kind.namespaced ? origin.namespace : undefined;
  const all = await planChanges(origin, { instanceLabels, namespace, kindId: kind.id, extra: needsFor(kind, origin) });
  const { store, cache } = all.snapshot;
  const entry = findSubject(subject, kind, namespace, store);
  const outcome = all.outcomes.get(keyOf(entry)) ?? { decision: decide(entry, cache), audit: false };
  await readOwners(outcome, all.snapshot, origin);
  const { child, desired, patch } = outcome.decision;
  const predictor = new Predictor({ labelKeys: instanceLabels }, store);
  return {
    all,
    outcome,
    steps: stepsFor(child, cache),
    now: predictor.of(child),
    after: patch && predictor.of(child, desired),
  };
}

function stepLines({ all, outcome, steps }: Explanation): string[] {
  const { kind } = outcome.decision.child;
  const policyStates = all.snapshot.cache.policyStatesFor(kind.id);
  if (policyStates.length === 0) return [`No policy is about ${kind.id}.`];
  return policyStates.flatMap(({ name, mode, role }) => [
    `Policy ${colors.bold(name)} (${{ active: mode, withdrawing: 'being deleted', opaque: 'invalid' }[role]})`,
    ...steps
      .filter(({ policy }) => policy === name)
      .map(
        ({ rule, matcher, result }) => `  rule ${rule}${matcher ? `, matcher ${matcher}:` : ''} ${harmless(result)}`,
      ),
  ]);
}

function decisionLines({ outcome: { decision, health, audit } }: Explanation): string[] {
  const { child, results, patch } = decision;
  const changes = [...changesOf(child, patch), ...changesOf(child, health?.patch)];
  const result = health?.health;
  const unchanged = child.managed ? ['What Kinship wrote on it stays as it is.'] : [];
  return [
    ...(results.length > 0 ? results.map(describeResult) : ['No rule names a parent for it.']),
    ...(result ? [`Its children make it ${result.status}${result.message && `: ${harmless(result.message)}`}.`] : []),
    ...(changes.length > 0
      ? [`${audit ? 'Under Enforce, ' : ''}Kinship would write:`, ...diffLines(changes)]
      : unchanged),
  ];
}

function predictionLines(title: string, prediction: Prediction): string[] {
  return ['', colors.bold(title), ...describePrediction(prediction).map((sentence) => `  ${harmless(sentence)}`)];
}

function predictionData(prediction: Prediction): object {
  const { drawn, claim, pruned, deleted } = prediction;
  return {
    drawn,
    application: claim?.name ?? null,
    pruned,
    deleted,
    message: describePrediction(prediction).join(' '),
  };
}

async function explain(first: string, rest: string[], flags: Flags): Promise<void> {
  const subject = parseSubject(first, rest);
  const explanation = await withOrigin(subject.paths, flags, (origin) => investigate(subject, origin, flags));
  const { all, outcome, steps, now, after } = explanation;
  if (flags.output === 'text') {
    print([
      colors.bold(harmless(nameOf(outcome.decision.child))),
      ...['', ...stepLines(explanation), '', ...decisionLines(explanation)],
      ...predictionLines('As it is now', now),
      ...(after ? predictionLines('After that write', after) : []),
    ]);
  } else {
    const argocd = { now: predictionData(now), after: predictionData(after ?? now) };
    const row = rowOf(outcome, outcome.decision.results[0], all);
    printData({ ...row, health: outcome.health?.health, steps, argocd }, flags.output);
  }
  all.notes.forEach(warn);
}

export function command(): Command {
  const start = new Command('explain')
    .description('Walk through the rules and matchers for one object, and say what Argo CD will do with it.')
    .argument('<object>', SUBJECT_ARGUMENT)
    .argument('[policy...]', POLICY_ARGUMENT);
  return withOriginFlags(start, "the object's namespace (default: the context's)")
    .addOption(outputFlag())
    .addHelpText('after', '\nExample:\n  kinship explain pvc/pgdata-orders-0 -n shop')
    .action(explain);
}
