/** The one function that the controller and every command share. It does no I/O. */
import { NO_MARKS, type Entry, type Marks } from '../model/entry.ts';
import { awaitsCollector, withDeleteLinkAdopted } from './delete-link.ts';
import { isSafe, protection } from './exposure.ts';
import { judge } from './judge.ts';
import { byPrecedence, type Knowledge, type Standing } from './knowledge.ts';
import { patchFor, type MetadataPatch } from './marks.ts';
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
  if (child.deleting) return true;
  if (!child.held || winner?.gap || child.fromGit || child.owners.length > 0) return false;
  return parentIsUnknown(child, winner, knowledge) || awaitsCollector(child, winner, knowledge);
}

/** Protection outranks precedence: a winner that is about health only must not leave a rival's exposed child at risk. */
function withProtection(marks: Marks, child: Entry, verdicts: readonly Verdict[], knowledge: Knowledge): Marks {
  const keepsSafe = (some: Marks): boolean =>
    isSafe({ ...child, held: { ...some, hasReceipt: false, copied: false } }, knowledge.instanceLabels);
  if (verdicts.length < 2 || keepsSafe(marks)) return marks;
  const rival = verdicts.find((verdict) => enforces(verdict, knowledge) && keepsSafe(verdict.marks));
  if (!rival) return marks;
  const { anchor, annotations } = protection(child, rival.link === 'Tracking' ? 'guards' : 'anchor', knowledge);
  return { ...marks, anchor, annotations: { ...marks.annotations, ...annotations } };
}

export function decide(entry: Entry, knowledge: Knowledge): Decision {
  const standings = knowledge.standingsFor(entry.kind.id);
  const child = withDeleteLinkAdopted(entry, knowledge);
  const unchanged = (verdicts: readonly Verdict[]): Decision => ({
    child,
    verdicts,
    marks: child.held ?? NO_MARKS,
    policy: child.held?.policy,
    patch: undefined,
  });
  if (standings.length === 0) return unchanged(NO_VERDICTS);

  const all = verdictsOn(child, standings, knowledge);
  if (!child.namespace && isAnotherShards(child, all, knowledge)) return unchanged(NO_VERDICTS);

  const first = winnerAmong(all, child, knowledge);
  const verdicts = first
    ? [first, ...all.filter((verdict) => verdict !== first).map((verdict) => superseded(verdict, first.rule.policy))]
    : all;
  const winner = enforces(first, knowledge) && !standsAside(first, child) ? first : undefined;
  const keeper = keeperOf(child, all, knowledge);
  if (keeper && !(winner && displaces(winner, keeper, child))) {
    return unchanged(winner ? all.map((verdict) => superseded(verdict, keeper.name)) : verdicts);
  }
  if (mustWait(child, winner, knowledge)) return unchanged(verdicts);

  const marks = winner ? withProtection(winner.marks, child, all, knowledge) : release(child, knowledge);
  const policy = winner && marks !== child.held ? winner.rule.policy : child.held?.policy;
  return { child, verdicts, marks, policy, patch: patchFor(child, marks, policy) };
}
