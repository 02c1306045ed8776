/**
 * The checks that look at one object: whether Argo CD would wrongly remove it, never prune it, or hide it. Argo CD infers
 * that a StatefulSet owns its claims, but forgets that once the StatefulSet is gone, so a tracked claim is at risk too.
 */
import { labelOfKey } from '../../../deletion/effects.ts';
import { SYNC_OPTIONS } from '../../../model/keys.ts';
import { splitKindId } from '../../../model/kind.ts';
import { isByTracking } from '../../../deletion/predictor.ts';
import { hasKind, selects } from '../../../match/membership.ts';
import { allOwners, nameOf } from '../../../model/cached-object.ts';
import type { Rule } from '../../../policy/policy.ts';
import type { Finding } from '../finding.ts';
import { isSystemObject } from '../../../infer/kinds.ts';
import { hasOperatorKey, objectAt } from '../../../infer/inventory.ts';
import type { Subject } from '../subject.ts';
import { linkedButHidden, linkRisks } from './links.ts';
import { remedyFor } from '../remedy.ts';
import { isAppliedByArgoCd, isHandMade } from '../../../infer/traces.ts';

function removal(subject: Subject): Finding[] {
  const { entry, prediction, inventory } = subject;
  const [pruned, deleted] = [isByTracking(prediction.onSync), isByTracking(prediction.onDeletion)];
  if (prediction.inGit || !(pruned || deleted)) return [];
  const when = prediction.claim?.application?.prunesAutomatically ? 'the next automatic sync' : 'a sync';
  if (isAppliedByArgoCd(entry, inventory.traceOf(entry))) {
    const remedy = { remedy: 'Sync if you meant to remove it. Otherwise put it back in Git.' };
    return pruned ? [subject.finding('Prune', `It has left Git, so ${when} prunes it.`, remedy)] : [];
  }
  const cause = `It is not in Git, but has ${prediction.claim?.label ? `the label ${prediction.claim.label}` : 'a tracking-id'}`;
  const remedy = remedyFor(subject);
  const after = prediction.owned ? ', once its StatefulSet has gone' : '';
  const prune = subject.finding('Prune', `${cause}, so ${when} prunes it.`, remedy);
  const deletion = subject.finding('Delete', `${cause}, so it is deleted with the Application${after}.`, remedy);
  return [...(pruned ? [prune] : []), ...(deleted ? [deletion] : [])];
}

/** Guards and the anchor are of no use while the object's Namespace or its CustomResourceDefinition goes. */
function removalInSpiteOfProtection(subject: Subject): Finding[] {
  const { entry, prediction, inventory } = subject;
  const losses = [
    ['Prune', prediction.onSync],
    ['Delete', prediction.onDeletion],
  ] as const;
  return losses.flatMap(([action, loss]) => {
    const { cause, consequence } = loss?.effect ?? {};
    if (!loss || !cause || consequence?.by !== 'Container' || prediction.inGit) return [];
    if (!entry.managed && inventory.predictor.cluster.placements.ifUnowned(entry, 'Delete')?.removed !== false)
      return [];
    const when = action === 'Prune' ? 'a sync prunes' : 'is deleted with the Application';
    const message = `It is protected, but goes with its ${splitKindId(cause.key.kindId).kind}, which ${when}.`;
    const remedy = `Sync ${labelOfKey(cause.key)} with \`${SYNC_OPTIONS}: ${action}=false\` in Application ${loss.application}.`;
    return [subject.finding(action, message, { remedy })];
  });
}

function neverPruned(subject: Subject): Finding[] {
  const { entry, prediction } = subject;
  const [owner] = allOwners(entry);
  if (!prediction.inGit || !(owner ?? entry.managed?.anchor)) return [];
  const message = 'It came from Git but has an owner, so it is not pruned when it leaves Git.';
  const remedy = 'Remove the ownerReference and stop what adds it, or delete the object by hand when it leaves Git.';
  const detail = owner ? `owned by ${owner.kind} ${owner.name}` : 'owned by the anchor';
  return [subject.finding('NeverPruned', message, { remedy }, detail)];
}

/** Without a policy the parent cannot be found, so the operator's label or annotation keys identify a child. */
function isChildByOperatorKey({ entry, inventory, prediction }: Subject): boolean {
  const trace = inventory.traceOf(entry);
  const operator = inventory.operators.find((one) => !one.policy && hasOperatorKey(inventory, one, entry));
  if (!operator || isHandMade(trace) || isSystemObject(entry, trace) || entry.gitOrigin !== 'No') return false;
  const { applications, labelsInUse } = inventory.predictor.argocd;
  const owner = objectAt(inventory, prediction.owner);
  const hasArgoCd = Boolean(applications?.size ?? labelsInUse?.size);
  return hasArgoCd && !(owner && hasOperatorKey(inventory, operator, owner));
}

/** An operator's policy overrules inference, unless the object is certainly the operator's or the rule is only off for now. */
function isRuledOutByPolicy(subject: Subject): boolean {
  const { entry, result, operator, operatorRules, inventory } = subject;
  if (result) return !result.parent && !result.unknown;
  const isProven = subject.inferred?.operator ?? subject.inferred?.evidence.some(({ place }) => place === 'manifest');
  if (!operator || operatorRules.length === 0 || isProven) return false;
  const { cache } = inventory.snapshot;
  const wouldSelectIfOn = (rule: Rule): boolean =>
    cache.holds(rule) !== true &&
    hasKind(rule.children, entry.kind.id, cache) &&
    selects(rule.children, entry, cache) === true;
  return !operatorRules.some(wouldSelectIfOn) && !hasOperatorKey(inventory, operator, entry);
}

function hidden(subject: Subject): Finding[] {
  const { entry, prediction, inferred, result, inventory } = subject;
  // A child that must not be lent a tracking-id is out of view on purpose, and nothing would show it.
  if (result?.reason === 'Protected' && result.desired.parent) return [];
  if (objectAt(inventory, entry.managed?.parent)) return linkedButHidden(subject);
  if (prediction.hiddenBy !== 'untracked' && prediction.hiddenBy !== 'owner') return [];
  const parents = result?.parent && result.link !== 'None' ? [result.parent] : (inferred?.parents ?? []);
  const shown = parents.length > 0 && parents.every((parent) => inventory.predictor.of(parent).drawn !== 'nowhere');
  if (!(shown && !prediction.owned && !isRuledOutByPolicy(subject)) && !isChildByOperatorKey(subject)) return [];
  const message = `${prediction.owned ? 'Its owner is in no Application' : 'It has no owner'}, so Argo CD does not show it.`;
  const detail = parents.length > 1 ? `of ${parents.slice(0, 3).map(nameOf).join(' or ')}` : undefined;
  return [subject.finding('Hidden', message, remedyFor(subject), detail)];
}

function hiddenByProject(subject: Subject): Finding[] {
  const { entry, prediction, inventory } = subject;
  const application = prediction.claim?.application;
  if (prediction.hiddenBy !== 'project' || !application) return [];
  if (prediction.inGit || isSystemObject(entry, inventory.traceOf(entry))) return [];
  // An unrelated object may have a label that happens to equal an Application's name.
  if (!prediction.owned && prediction.claim?.label && !subject.parent) return [];
  const refused = application.permission?.(entry).refusal;
  const message = `AppProject ${application.project} does not permit ${refused}, so Argo CD does not show it.`;
  const first = prediction.owned || entry.managed ? '' : ' Protect the object first: Argo CD can then also delete it.';
  return [subject.finding('HiddenByProject', message, { remedy: `Permit ${refused} in the AppProject.${first}` })];
}

export function childRisks(subject: Subject): Finding[] {
  return [removal, removalInSpiteOfProtection, neverPruned, hidden, hiddenByProject, linkRisks].flatMap((check) =>
    check(subject),
  );
}
