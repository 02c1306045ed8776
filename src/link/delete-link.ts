/** A Delete link is a lone plain reference. It carries no sign of Kinship, and the garbage collector acts on it. */
import { needsLivingParent } from '../match/match.ts';
import { hasKind, selects } from '../match/membership.ts';
import { heldOnceWritten, nameOf, type Entry, type Marks } from '../model/entry.ts';
import { kindIdOf } from '../model/kind.ts';
import { earlierPolicyInDoubt } from './doubt.ts';
import { judge } from './judge.ts';
import type { Knowledge } from './knowledge.ts';
import type { Verdict } from './verdict.ts';

export function isDeleteLink({ anchor, references }: Marks): boolean {
  return !anchor && references.length > 0;
}

/**
 * A new Delete link is written as a Retain link while an earlier policy cannot tell, because that policy may want the
 * child kept. A Delete link that is already there stays, like everything else that was decided on full knowledge.
 */
export function retainedWhileInDoubt(
  winner: Verdict,
  child: Entry,
  all: readonly Verdict[],
  knowledge: Knowledge,
): Verdict {
  const { held } = child;
  const inPlace = held && isDeleteLink(held) && held.references[0]?.uid === winner.marks.references[0]?.uid;
  const earlier = isDeleteLink(winner.marks) && !inPlace && earlierPolicyInDoubt(child, winner, all, knowledge);
  if (!earlier || !winner.parent) return winner;
  const message = `owned by ${nameOf(winner.parent)}, but kept when that goes, because policy ${earlier} cannot tell whether it wants the child`;
  return { ...winner, message, marks: { ...winner.marks, anchor: true } };
}

/** After `managedFields` was wiped, a reference is Kinship's if it is exactly what a policy that wrote this kind would write. */
export function withDeleteLinkAdopted(child: Entry, knowledge: Knowledge): Entry {
  const [reference] = child.owners;
  if (!child.ownerUnclaimed || child.held || !reference) return child;
  for (const { name, policy, writtenKinds } of knowledge.standingsFor(child.kind.id)) {
    if (!policy || !writtenKinds.includes(child.kind.id)) continue;
    const verdict = judge({ ...child, owners: [] }, policy, knowledge);
    if (!verdict?.rule.deletes || verdict.marks.references[0]?.uid !== reference.uid) continue;
    const marks = { anchor: false, references: [reference], annotations: {}, parent: verdict.marks.parent };
    return { ...child, owners: [], held: heldOnceWritten(marks, knowledge.anchorUid, name) };
  }
  return child;
}

/** Whether the link must stay for the garbage collector: to withdraw it now would save some children and not others. */
export function awaitsCollector(child: Entry, verdict: Verdict | undefined, knowledge: Knowledge): boolean {
  const reference = child.held?.anchor ? undefined : child.held?.references[0];
  if (!reference || child.gitOrigin === 'Yes' || child.owners.length > 0) return false;
  const kindId = kindIdOf(reference);
  const parent = knowledge.get(kindId, child.namespace, reference.name);
  if (parent?.uid === reference.uid && !parent.deleting) return false;
  if (verdict?.rule.deletes && (verdict.parent ?? verdict.named)?.name === reference.name) return true;
  return knowledge.standingsFor(child.kind.id).some(({ role, mode, policy }) => {
    if (role !== 'active' || mode !== 'Enforce' || !policy?.parent) return false;
    if (!hasKind(policy.parent, kindId, knowledge) && knowledge.catalog.find(kindId)) return false;
    return policy.rules.some(
      ({ deletes, matchers, children }) =>
        deletes &&
        matchers.some(needsLivingParent) &&
        hasKind(children, child.kind.id, knowledge) &&
        selects(children, child, knowledge) !== false,
    );
  });
}
