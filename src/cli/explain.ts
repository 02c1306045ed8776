import { Command } from 'commander';
import { describeFate, fatePaths, Fates, type Fate } from '../argocd/fate.ts';
import { STATEFUL_SET } from '../argocd/inferred-owners.ts';
import { decide } from '../link/decide.ts';
import { judge } from '../link/judge.ts';
import type { Step } from '../link/knowledge.ts';
import { ancestry } from '../match/ancestry.ts';
import { allOwners, keyOf, nameOf, type Entry } from '../model/entry.ts';
import type { Kind } from '../model/kind.ts';
import type { Need } from '../store/plan.ts';
import type { Snapshot } from '../store/snapshot.ts';
import type { World } from '../store/world.ts';
import { changesOf, describeVerdict, diffLines } from './changes.ts';
import { withOrigin, withOriginFlags, type Origin, type OriginFlags } from './origin.ts';
import { colors, harmless, outputFlag, print, printData, warn, type Format } from './output.ts';
import { rowOf } from './plan-rows.ts';
import { POLICY_ARGUMENT } from './policy-source.ts';
import { findSubject, kindOf, parseSubject, SUBJECT_ARGUMENT, type Subject } from './subject.ts';
import { survey, type Outcome, type Survey } from './survey.ts';

interface Flags extends OriginFlags {
  readonly output: Format;
}

interface Explanation {
  readonly all: Survey;
  readonly outcome: Outcome;
  readonly steps: readonly Step[];
  readonly now: Fate;
  /** If the decision changes the object. */
  readonly after?: Fate;
}

function needsFor(kind: Kind, { catalog }: Origin): Need[] {
  const statefulSet = kind.id === 'PersistentVolumeClaim' ? catalog.find(STATEFUL_SET) : undefined;
  return [kind, ...(statefulSet ? [statefulSet] : [])].map((one) => ({ kind: one, paths: fatePaths(one.id) }));
}

/** Where Argo CD draws an object depends on its owners, of whatever kind. Walking up to them asks for each kind. */
async function readOwners({ decision: { child, marks } }: Outcome, snapshot: Snapshot, origin: Origin): Promise<void> {
  do {
    await origin.fill(snapshot);
    Array.from(ancestry(child, [...allOwners(child), ...marks.references], snapshot.world));
  } while (snapshot.unfilled.length > 0);
}

function stepsFor(child: Entry, world: World): Step[] {
  const steps: Step[] = [];
  world.trace = (step) => steps.push(step);
  for (const { role, policy } of world.standingsFor(child.kind.id))
    if (role === 'active' && policy) judge(child, policy, world);
  world.trace = undefined;
  return steps;
}

async function investigate(subject: Subject, origin: Origin, { instanceLabels }: Flags): Promise<Explanation> {
  const kind = kindOf(subject, origin.catalog);
  const namespace = kind.namespaced ? origin.namespace : undefined;
  const all = await survey(origin, { instanceLabels, namespace, kindId: kind.id, extra: needsFor(kind, origin) });
  const { store, world } = all.snapshot;
  const entry = findSubject(subject, kind, namespace, store);
  const outcome = all.outcomes.get(keyOf(entry)) ?? { decision: decide(entry, world), audit: false };
  await readOwners(outcome, all.snapshot, origin);
  const { child, marks, patch } = outcome.decision;
  const fates = new Fates({ labelKeys: instanceLabels }, store);
  return { all, outcome, steps: stepsFor(child, world), now: fates.of(child), after: patch && fates.of(child, marks) };
}

function stepLines({ all, outcome, steps }: Explanation): string[] {
  const { kind } = outcome.decision.child;
  const standings = all.snapshot.world.standingsFor(kind.id);
  if (standings.length === 0) return [`No policy is about ${kind.id}.`];
  return standings.flatMap(({ name, mode, role }) => [
    `Policy ${colors.bold(name)} (${{ active: mode, withdrawing: 'being deleted', opaque: 'invalid' }[role]})`,
    ...steps
      .filter(({ policy }) => policy === name)
      .map(
        ({ rule, matcher, result }) => `  rule ${rule}${matcher ? `, matcher ${matcher}:` : ''} ${harmless(result)}`,
      ),
  ]);
}

function decisionLines({ outcome: { decision, health, audit } }: Explanation): string[] {
  const { child, verdicts, patch } = decision;
  const changes = [...changesOf(child, patch), ...changesOf(child, health?.patch)];
  const verdict = health?.health;
  const unchanged = child.held ? ['What Kinship wrote on it stays as it is.'] : [];
  return [
    ...(verdicts.length > 0 ? verdicts.map(describeVerdict) : ['No rule names a parent for it.']),
    ...(verdict
      ? [`Its children make it ${verdict.status}${verdict.message && `: ${harmless(verdict.message)}`}.`]
      : []),
    ...(changes.length > 0
      ? [`${audit ? 'Under Enforce, ' : ''}Kinship would write:`, ...diffLines(changes)]
      : unchanged),
  ];
}

function fateLines(title: string, fate: Fate): string[] {
  return ['', colors.bold(title), ...describeFate(fate).map((sentence) => `  ${harmless(sentence)}`)];
}

function fateData(fate: Fate): object {
  const { drawn, claim, pruned, deleted } = fate;
  return { drawn, application: claim?.name ?? null, pruned, deleted, message: describeFate(fate).join(' ') };
}

async function explain(first: string, rest: string[], flags: Flags): Promise<void> {
  const subject = parseSubject(first, rest);
  const explanation = await withOrigin(subject.paths, flags, (origin) => investigate(subject, origin, flags));
  const { all, outcome, steps, now, after } = explanation;
  if (flags.output === 'text') {
    print([
      colors.bold(harmless(nameOf(outcome.decision.child))),
      ...['', ...stepLines(explanation), '', ...decisionLines(explanation)],
      ...fateLines('As it is now', now),
      ...(after ? fateLines('After that write', after) : []),
    ]);
  } else {
    const argocd = { now: fateData(now), after: fateData(after ?? now) };
    const row = rowOf(outcome, outcome.decision.verdicts[0], all);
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
