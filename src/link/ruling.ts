/** From a rule and what its matcher found to what the rule wants on the child. */
import { isExposed, isSafe } from '../argocd/exposure.ts';
import { hasKind } from '../match/membership.ts';
import { pointerTo, type Outcome } from '../match/outcome.ts';
import { keyOf, nameOf, NO_MARKS, type Entry, type Marks } from '../model/entry.ts';
import { IGNORE_HEALTHCHECK, IGNORE_RESTART_POLICY } from '../model/keys.ts';
import { isLinked, type Gap } from '../model/reason.ts';
import type { ObjectSet, Rule } from '../policy/policy.ts';
import type { LinkType } from '../policy/schema.ts';
import type { Knowledge } from './knowledge.ts';
import { patchFor } from './marks.ts';
import { ownerLink, ownerObstacle } from './owner-link.ts';
import { guardsFor, meansOf, plusProtection, protection, unlessTaken } from './protection.ts';
import { hasOnlyDeadOwners, release } from './release.ts';
import { trackingLink, unguardable } from './tracking-link.ts';
import type { Ruling, Verdict } from './verdict.ts';

export interface Case {
  readonly child: Entry;
  readonly rule: Rule;
  readonly parents: ObjectSet | undefined;
  readonly knowledge: Knowledge;
}

/** Protection alone, in the manner of the link. A rule about health adds none, and takes none away. */
function protectAs(link: LinkType, { child, rule, knowledge }: Case): Marks {
  if (link === 'None' || child.gitOrigin !== 'No' || child.owners.length > 0) return release(child, knowledge);
  return protection(child, meansOf(rule, link), knowledge);
}

/** The marks, with the anchor put back if it is a Retain reference that stands alone. */
function anchored(marks: Marks, { rule }: Case): Marks {
  return marks.references.length > 0 && !rule.deletes && !marks.anchor ? { ...marks, anchor: true } : marks;
}

/** Whether a reference without the anchor can be the Delete link of a later rule, which was not reached. */
function mayBeDeleteLink({ child, rule, knowledge }: Case): boolean {
  const rules = knowledge.standing(rule.policy)?.policy?.rules ?? [];
  return rules.some(({ deletes, children }) => deletes && hasKind(children, child.kind.id, knowledge));
}

/**
 * Across a gap everything stays as it is, except that protection does not wait: neither for a child whose parent is
 * named, nor for one that was linked before and has lost part of its link.
 */
function acrossGap(gap: Gap, named: boolean, link: LinkType, it: Case): Ruling {
  const { child, knowledge } = it;
  const held = child.held ?? NO_MARKS;
  const ruling = (marks: Marks): Ruling => ({ reason: gap.reason, message: gap.message, marks, gap });
  if (gap.brief || child.gitOrigin === 'Yes' || link === 'None') return ruling(held);
  if (isSafe(child, knowledge.instanceLabels)) return ruling(named || !mayBeDeleteLink(it) ? anchored(held, it) : held);
  return ruling(named || child.held?.parent ? plusProtection(held, protectAs(link, it)) : held);
}

function whileTerminating(parent: Entry, link: LinkType, it: Case): Ruling {
  const { held } = it.child;
  const message = `${nameOf(parent)} is being deleted`;
  const linked = held?.references.length
    ? held.references.some(({ uid }) => uid === parent.uid)
    : held?.parent && keyOf(held.parent) === keyOf(parent);
  if (
    !held ||
    !linked ||
    !isSafe(it.child, it.knowledge.instanceLabels) ||
    (link !== 'Owner' && held.references.length > 0)
  ) {
    return { reason: 'ParentTerminating', message, marks: protectAs(link, it) };
  }
  return { reason: 'ParentTerminating', message, marks: anchored(held, it) };
}

function linkTo(parent: Entry | undefined, link: LinkType, it: Case): Ruling | Gap {
  const { child, rule, parents, knowledge } = it;
  const means = meansOf(rule, link);
  if (link === 'Protect' || !parent || !parents) {
    if (means === 'merge' && !guardsFor(child, means, knowledge)) return unguardable(child, means, knowledge);
    return { reason: 'Protected', message: means === 'merge' ? 'guarded' : 'anchored', marks: protectAs(link, it) };
  }
  if (link === 'None')
    return { reason: 'Linked', message: `a child of ${nameOf(parent)}, for health only`, marks: protectAs(link, it) };
  if (parent.uid === child.uid)
    return { reason: 'Cycle', message: 'it names itself as its parent', marks: protectAs(link, it) };
  if (parent.deleting) return whileTerminating(parent, link, it);
  return link === 'Owner'
    ? ownerLink(child, parent, rule, parents, knowledge)
    : trackingLink(child, parent, means, knowledge);
}

function withHealth(ruling: Ruling, { child, rule }: Case): Ruling {
  const { health } = rule.spec;
  if (!health || ruling.marks === child.held) return ruling;
  const annotated = health.longRunning && health.recognizeBy !== 'Labels' && child.kind.id === 'Pod';
  const extra = unlessTaken(child, [
    ...(annotated ? [IGNORE_RESTART_POLICY] : []),
    ...(health.ignore ? [IGNORE_HEALTHCHECK] : []),
  ]);
  return { ...ruling, marks: { ...ruling.marks, annotations: { ...ruling.marks.annotations, ...extra } } };
}

const UNSURE =
  'Argo CD may have applied it from Git, or someone may have copied the signs of that. Kinship adds nothing to it, and takes no protection away';

function notToBeLinked(link: LinkType, it: Case): Ruling | undefined {
  const { child, knowledge } = it;
  const [owner] = child.owners;
  const asItIs = (): Marks => anchored(child.held ?? NO_MARKS, it);
  if (child.gitOrigin === 'Yes')
    return { reason: 'ManagedByGit', message: 'Argo CD applied it from Git', marks: release(child, knowledge) };
  if (child.gitOrigin === 'Unsure')
    return { reason: 'ManagedByGit', message: UNSURE, marks: owner ? release(child, knowledge) : asItIs() };
  if (owner && link !== 'None' && child.held && hasOnlyDeadOwners(child, knowledge)) {
    const message = `its owner ${owner.kind} ${owner.name} is gone, so it keeps what it has`;
    return { reason: 'AlreadyOwned', message, marks: asItIs() };
  }
  return undefined;
}

function rulingFor(outcome: Exclude<Outcome, { type: 'unknown' }> | undefined, link: LinkType, it: Case): Ruling {
  const { child, knowledge } = it;
  const [owner] = child.owners;
  const untouchable = notToBeLinked(link, it);
  if (untouchable) return untouchable;
  let ruling: Ruling | Gap;
  if (owner && link !== 'None') {
    ruling = {
      reason: 'AlreadyOwned',
      message: `it is owned by ${owner.kind} ${owner.name}`,
      marks: release(child, knowledge),
    };
  } else if (outcome?.type === 'refused') {
    if (outcome.unselected && it.rule.spec.unselectedParent === 'Ignore') {
      return { reason: outcome.reason, message: outcome.message, marks: release(child, knowledge), ignored: true };
    }
    ruling = { reason: outcome.reason, message: outcome.message, marks: protectAs(link, it) };
  } else {
    ruling = linkTo(outcome?.parent, link, it);
  }
  if (!('marks' in ruling)) return acrossGap(ruling, true, link, it);
  return knowledge.refusesAnnotations(child) ? ruling : withHealth(ruling, it);
}

function unlessContested(ruling: Ruling, link: LinkType, it: Case): Ruling {
  const objection = ruling.gap ? undefined : it.knowledge.contested(it.rule, it.child);
  if (objection === undefined || it.child.gitOrigin !== 'No') return ruling;
  const inPlace = it.child.held && !patchFor(it.child, ruling.marks, it.rule.policy, it.knowledge.anchorUid);
  return inPlace && ruling.reason !== 'Protected'
    ? ruling
    : { reason: 'Contested', message: objection, marks: protectAs(link, it) };
}

/** `outcome` is undefined for a Protect rule that has no matcher. */
export function verdictFor(outcome: Outcome | undefined, it: Case): Verdict {
  const { child, rule } = it;
  if (outcome?.type === 'unknown') {
    const { gap, named } = outcome;
    return { ...acrossGap(gap, named !== undefined, rule.link, it), rule, link: rule.link, named };
  }
  const parent = outcome?.type === 'found' ? outcome.parent : undefined;
  const obstacle = parent && rule.link === 'Owner' ? ownerObstacle(child, parent, rule) : undefined;
  const link = obstacle ? 'Tracking' : rule.link;
  const { reason, message, marks, gap, ignored } = unlessContested(rulingFor(outcome, link, it), link, it);
  const fromEvent = outcome?.type === 'found' && outcome.fromEvent && isLinked(reason) && marks.parent;
  return {
    reason,
    message: obstacle ? `${message} (Tracking instead of Owner: ${obstacle})` : message,
    marks: fromEvent ? { ...marks, eventUid: parent?.uid } : marks,
    gap,
    ignored,
    rule,
    link,
    parent,
    named: outcome?.type === 'refused' ? outcome.named : undefined,
  };
}

/** The steady period is for links only. An exposed child is protected as soon as the rule's conditions are met again. */
export function protectedMeanwhile(verdict: Verdict, it: Case): Verdict | undefined {
  const { child, knowledge } = it;
  const marks = protectAs(verdict.link, it);
  const isDue = verdict.link !== 'None' && child.gitOrigin === 'No' && child.owners.length === 0;
  if (!isDue || verdict.ignored || verdict.gap || !isExposed(child, knowledge.instanceLabels)) return undefined;
  const message = "protected, and linked once the rule's conditions have been met for the steady period";
  return {
    ...verdict,
    reason: 'Waiting',
    message,
    marks,
    parent: undefined,
    named: verdict.parent ? pointerTo(verdict.parent) : verdict.named,
  };
}
