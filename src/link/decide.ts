/** The one function that the controller and every command share. It does no I/O. */
import { isSafe } from '../argocd/exposure.ts';
import { NO_MARKS, type Entry, type Marks } from '../model/entry.ts';
import { awaitsCollector, retainedWhileInDoubt, withDeleteLinkAdopted } from './delete-link.ts';
import { judge, judgeSwitchedOff } from './judge.ts';
import { byPrecedence, type Knowledge, type Standing } from './knowledge.ts';
import { patchFor, type MetadataPatch } from './marks.ts';
import { meansOf, plusProtection, protection, withoutBorrowedTrackingId, withTrackingIdGuarded } from './protection.ts';
import { release } from './release.ts';
import type { Verdict } from './verdict.ts';

export interface Decision {
  readonly child: Entry;
  /** One for each policy that matches the child, the winner first. The rest are Superseded, or could not tell. */
  readonly verdicts: readonly Verdict[];
  /** The metadata that the child should have. Under Audit, what it has. */
  readonly marks: Marks;
  /** The policy in whose name the marks stand. */
  readonly policy: string | undefined;
  /** The write that gets there, if one is needed. */
  readonly patch: MetadataPatch | undefined;
  /** If Argo CD may remove the child as it is now, the policy that names its parent. */
  readonly unprotected?: string;
}

const NO_VERDICTS: readonly Verdict[] = [];

function verdictsOn(child: Entry, standings: readonly Standing[], knowledge: Knowledge): Verdict[] {
  const verdicts: Verdict[] = [];
  for (const { role, policy } of standings) {
    const verdict = role === 'active' && policy && judge(child, policy, knowledge);
    if (verdict) verdicts.push(verdict);
  }
  return verdicts;
}

function enforces(verdict: Verdict | undefined, knowledge: Knowledge): verdict is Verdict {
  return verdict !== undefined && knowledge.standing(verdict.rule.policy)?.mode === 'Enforce';
}

/** A policy that cannot tell stands aside for the next, unless it will know in a moment or the child's link may be its own. */
function winnerAmong(verdicts: readonly Verdict[], { held }: Entry, knowledge: Knowledge): Verdict | undefined {
  if (verdicts.length < 2) return verdicts[0];
  const enforcing = verdicts.filter((verdict) => enforces(verdict, knowledge));
  const field = enforcing.length > 0 ? enforcing : verdicts;
  const mayHold = ({ rule }: Verdict): boolean =>
    held?.parent !== undefined && (held.policy ?? rule.policy) === rule.policy;
  return field.find((verdict) => !verdict.gap || verdict.gap.brief === true || mayHold(verdict)) ?? field[0];
}

/** A policy that cannot tell must not keep another's link from being withdrawn. */
function standsAside({ gap, rule }: Verdict, { held }: Entry): boolean {
  return gap !== undefined && !gap.brief && held?.policy !== undefined && held.policy !== rule.policy;
}

/** The policy whose marks these are, or may be, if it must not lose them: one in Audit, an invalid one, or another shard's. */
function keeperOf(child: Entry, verdicts: readonly Verdict[], knowledge: Knowledge): Standing | undefined {
  const { held } = child;
  if (!held) return undefined;
  const keeps = ({ role, mode }: Standing): boolean => role === 'opaque' || (role === 'active' && mode === 'Audit');
  const holder = held.policy === undefined ? undefined : knowledge.standing(held.policy);
  if (holder) return keeps(holder) ? holder : undefined;
  const standings = knowledge.standingsFor(child.kind.id);
  if (standings.every(keeps)) return standings[0];
  const hasWritten = ({ writtenKinds }: Standing): boolean =>
    held.parent !== undefined && writtenKinds.includes(child.kind.id);
  const wouldMake = ({ policy }: Standing): boolean =>
    policy !== undefined && judge(child, policy, knowledge)?.marks.parent?.name === held.parent?.name;
  if (standings.some((one) => one.role === 'withdrawing' && hasWritten(one) && wouldMake(one))) return undefined;
  return standings.find(
    (one) => keeps(one) && (hasWritten(one) || verdicts.some(({ rule }) => rule.policy === one.name)),
  );
}

/** No controller can run an invalid policy, so its children still need their borrowed tracking-ids looked after. */
function isLeftUntended({ invalid, mode }: Standing): boolean {
  return invalid === true && mode === 'Enforce';
}

/** Two shards must come to the same answer, though neither can evaluate the other's policy. */
function displaces(winner: Verdict, keeper: Standing, { held }: Entry): boolean {
  if (keeper.mode === 'Audit' || held?.policy === undefined) return true;
  if (!winner.marks.parent) return false;
  return !held.parent || byPrecedence({ name: winner.rule.policy, mode: 'Enforce' }, keeper) < 0;
}

/** Whether the present link's parent is out of sight, so that its absence from the store means nothing. */
function parentIsUnknown({ held, namespace }: Entry, winner: Verdict | undefined, knowledge: Knowledge): boolean {
  const gap = held?.parent && knowledge.gap(held.parent.kindId, held.parent.namespace);
  if (!gap || (held.policy !== undefined && knowledge.standing(held.policy)?.role !== 'active')) return false;
  return !winner?.parent || (gap.outOfScope === true && !namespace);
}

/** A cluster-scoped child belongs to the shard that watches its parent. */
function isAnotherShards({ held }: Entry, verdicts: readonly Verdict[], knowledge: Knowledge): boolean {
  if (verdicts.some(({ gap }) => gap?.outOfScope)) return true;
  if (!held?.parent || !knowledge.gap(held.parent.kindId, held.parent.namespace)?.outOfScope) return false;
  return held.policy === undefined || knowledge.standing(held.policy)?.role === 'active';
}

function superseded(verdict: Verdict, by: string): Verdict {
  return verdict.gap ? verdict : { ...verdict, reason: 'Superseded', message: `policy ${by} comes first` };
}

/** Whether the child must keep what it has, whatever the winner wants. */
function mustWait(child: Entry, winner: Verdict | undefined, knowledge: Knowledge): boolean {
  if (!child.held || winner?.gap || child.gitOrigin === 'Yes' || child.owners.length > 0) return false;
  return parentIsUnknown(child, winner, knowledge) || awaitsCollector(child, winner, knowledge);
}

/** Protection outranks precedence: a winner that is about health only must not leave a rival's exposed child at risk. */
function withProtection(marks: Marks, child: Entry, verdicts: readonly Verdict[], knowledge: Knowledge): Marks {
  const keepsSafe = (some: Marks): boolean => isSafe(child, knowledge.instanceLabels, some);
  if (verdicts.length < 2 || child.gitOrigin !== 'No' || keepsSafe(marks)) return marks;
  const rival = verdicts.find((verdict) => enforces(verdict, knowledge) && keepsSafe(verdict.marks));
  return rival ? plusProtection(marks, protection(child, meansOf(rival.rule, rival.link), knowledge)) : marks;
}

/** The policy under which `kinship_exposed_unprotected_children` counts the child, if it does. */
function unprotectedUnder(child: Entry, verdicts: readonly Verdict[], knowledge: Knowledge): string | undefined {
  if (child.gitOrigin === 'Yes' || child.deleting || isSafe(child, knowledge.instanceLabels)) return undefined;
  const counts = (verdict: Verdict | undefined): boolean =>
    verdict !== undefined && verdict.link !== 'None' && !verdict.ignored;
  const isSwitchedOff = ({ role, policy }: Standing): boolean =>
    role === 'active' && policy !== undefined && counts(judgeSwitchedOff(child, policy, knowledge));
  return (
    verdicts.find(counts)?.rule.policy ??
    knowledge.standingsFor(child.kind.id).find(isSwitchedOff)?.name ??
    (child.held?.parent && child.held.policy)
  );
}

/** What a child keeps when it is not decided afresh. Even then, nothing of Kinship's may endanger it or hold others up. */
function keptMarks(child: Entry, knowledge: Knowledge): Marks {
  const held = child.held ?? NO_MARKS;
  // Deleting an Application waits for every terminating object that has its tracking-id.
  return child.deleting ? withoutBorrowedTrackingId(held) : withTrackingIdGuarded(held, child, knowledge);
}

export function decide(entry: Entry, knowledge: Knowledge): Decision {
  const standings = knowledge.standingsFor(entry.kind.id);
  const child = withDeleteLinkAdopted(entry, knowledge);
  const untouched = { child, marks: child.held ?? NO_MARKS, policy: child.held?.policy, patch: undefined };
  if (standings.length === 0) return { ...untouched, verdicts: NO_VERDICTS };

  const all = verdictsOn(child, standings, knowledge);
  if (!child.namespace && isAnotherShards(child, all, knowledge)) return { ...untouched, verdicts: NO_VERDICTS };

  const chosen = winnerAmong(all, child, knowledge);
  const first = chosen && retainedWhileInDoubt(chosen, child, all, knowledge);
  const verdicts = first
    ? [first, ...all.filter((verdict) => verdict !== chosen).map((verdict) => superseded(verdict, first.rule.policy))]
    : all;
  const unprotected = unprotectedUnder(child, verdicts, knowledge);
  const writing = (marks: Marks, policy: string | undefined, reported = verdicts): Decision => {
    const isFinal = child.deleting && marks === untouched.marks;
    const patch = isFinal ? undefined : patchFor(child, marks, policy, knowledge.anchorUid);
    return { child, verdicts: reported, marks, policy, patch, unprotected };
  };
  const winner = enforces(first, knowledge) && !standsAside(first, child) ? first : undefined;
  const keeper = keeperOf(child, all, knowledge);
  if (keeper && !(winner && displaces(winner, keeper, child))) {
    const reported = winner ? all.map((verdict) => superseded(verdict, keeper.name)) : verdicts;
    if (isLeftUntended(keeper)) return writing(keptMarks(child, knowledge), untouched.policy, reported);
    return { ...untouched, verdicts: reported, unprotected };
  }
  if (child.deleting || mustWait(child, winner, knowledge))
    return writing(keptMarks(child, knowledge), untouched.policy);

  const wanted = winner ? withProtection(winner.marks, child, all, knowledge) : release(child, knowledge);
  const marks = withTrackingIdGuarded(wanted, child, knowledge);
  return writing(marks, winner && marks !== child.held ? winner.rule.policy : untouched.policy);
}
