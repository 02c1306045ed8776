/** What Argo CD would do wrong to one object: remove it, keep it for ever, or hide it. */
import { hasKind, selects } from '../match/membership.ts';
import { allOwners, nameOf } from '../model/entry.ts';
import type { Rule } from '../policy/policy.ts';
import type { Finding } from './finding.ts';
import { isData, isFurniture } from './kinds.ts';
import { bearsKeyOf } from './operators.ts';
import type { Patient } from './patient.ts';
import { remedyFor } from './remedy.ts';
import { isAppliedByArgoCd, isHandMade } from './traces.ts';

function removal(patient: Patient): Finding[] {
  const { entry, fate, survey } = patient;
  if (fate.inGit || fate.collected || !(fate.pruned || fate.deleted)) return [];
  const when = fate.claim?.application?.prunesAutomatically ? 'the next automatic sync' : 'a sync';
  if (isAppliedByArgoCd(entry, survey.traceOf(entry))) {
    const remedy = { remedy: 'Sync if that is meant, or else put it back in Git.' };
    return fate.pruned ? [patient.finding('Prune', `It has left Git, so ${when} prunes it.`, remedy)] : [];
  }
  const cause = `It is not in Git, but has ${fate.claim?.label ? `the label ${fate.claim.label}` : 'a tracking-id'}`;
  const remedy = remedyFor(patient);
  const after = fate.owned ? ', once its StatefulSet has gone' : '';
  return [
    ...(fate.pruned ? [patient.finding('Prune', `${cause}, so ${when} prunes it.`, remedy)] : []),
    ...(fate.deleted
      ? [patient.finding('Delete', `${cause}, so it is deleted with the Application${after}.`, remedy)]
      : []),
  ];
}

function neverPruned(patient: Patient): Finding[] {
  const { entry, fate } = patient;
  const [owner] = allOwners(entry);
  if (!fate.inGit || !(owner ?? entry.held?.anchor)) return [];
  const message = 'It came from Git but has an owner, so it is not pruned when it leaves Git.';
  const remedy = 'Remove the ownerReference and stop what adds it, or delete the object by hand when it leaves Git.';
  const detail = owner ? `owned by ${owner.kind} ${owner.name}` : 'owned by the anchor';
  return [patient.finding('NeverPruned', message, { remedy }, detail)];
}

/** An operator with no policy has nothing to find the parent with, so its keys alone mark a child. */
function isMarkedChild({ entry, survey, fate }: Patient): boolean {
  const trace = survey.traceOf(entry);
  const marking = survey.operators.find((one) => !one.policy && bearsKeyOf(one, entry, trace.annotations));
  if (!marking || isHandMade(trace) || isFurniture(entry, trace) || entry.gitOrigin !== 'No') return false;
  const { applications, labelsInUse } = survey.fates.argocd;
  const owner = fate.owner && survey.snapshot.store.get(fate.owner.kindId, fate.owner.namespace, fate.owner.name);
  const hasArgoCd = Boolean(applications?.size ?? labelsInUse?.size);
  return hasArgoCd && !(owner && bearsKeyOf(marking, owner, survey.traceOf(owner).annotations));
}

/** An operator's policy knows its children better than any clue does. It may only be standing back from this version. */
function isDisowned(patient: Patient): boolean {
  const { entry, verdict, operator, operatorRules, survey } = patient;
  if (verdict) return !verdict.parent && !verdict.gap;
  if (!operator || operatorRules.length === 0) return false;
  const { world } = survey.snapshot;
  const standsBack = (rule: Rule): boolean =>
    world.holds(rule) !== true &&
    hasKind(rule.children, entry.kind.id, world) &&
    selects(rule.children, entry, world) === true;
  return !operatorRules.some(standsBack) && !bearsKeyOf(operator, entry, survey.traceOf(entry).annotations);
}

function hidden(patient: Patient): Finding[] {
  const { fate, kin, verdict, survey } = patient;
  if (fate.hiddenBy !== 'untracked' && fate.hiddenBy !== 'owner') return [];
  const parents = verdict?.parent && verdict.link !== 'None' ? [verdict.parent] : (kin?.parents ?? []);
  const shown = parents.length > 0 && parents.every((parent) => survey.fates.of(parent).drawn !== 'nowhere');
  if (!(shown && !fate.owned && !isDisowned(patient)) && !isMarkedChild(patient)) return [];
  const message = `${fate.owned ? 'Its owner is in no Application' : 'It has no owner'}, so Argo CD does not show it.`;
  const detail = parents.length > 1 ? `of ${parents.slice(0, 3).map(nameOf).join(' or ')}` : undefined;
  return [patient.finding('Hidden', message, remedyFor(patient), detail)];
}

function hiddenByProject(patient: Patient): Finding[] {
  const { entry, fate, survey } = patient;
  const application = fate.claim?.application;
  if (fate.hiddenBy !== 'project' || !application || fate.inGit || isFurniture(entry, survey.traceOf(entry))) return [];
  // Anything anywhere may have a label that equals an Application's name.
  if (!fate.owned && fate.claim?.label && !patient.parent) return [];
  const refused = application.refusal?.(entry);
  const message = `AppProject ${application.project} does not permit ${refused}, so Argo CD does not show it.`;
  const first = fate.owned || entry.held ? '' : ' Protect the object first: Argo CD can then also delete it.';
  return [patient.finding('HiddenByProject', message, { remedy: `Permit ${refused} in the AppProject.${first}` })];
}

function leftByKinship(patient: Patient): Finding[] {
  const { entry, fate } = patient;
  const { held } = entry;
  if (held?.references.length && isData(entry.kind)) {
    const message = 'It is data with an Owner link: restored with these ownerReferences, it is garbage-collected.';
    const remedy = `Use \`link: Tracking\` in ${held.policy ? `policy ${held.policy}` : 'its policy'}, or restore with a tool that strips ownerReferences.`;
    return [patient.finding('OwnerOnData', message, { remedy })];
  }
  if (fate.hiddenBy !== 'anchor') return [];
  const message = 'Only the anchor holds it: it is safe, but Argo CD does not show it and nothing will delete it.';
  const remedy = 'Delete it if its parent is gone for good. Otherwise `kinship explain` says why it has no link.';
  return [patient.finding('AnchorOnly', message, { remedy })];
}

export function childRisks(patient: Patient): Finding[] {
  return [removal, neverPruned, hidden, hiddenByProject, leftByKinship].flatMap((check) => check(patient));
}
