import { describePrediction } from '../../deletion/describe.ts';
import { isByTracking, type Prediction } from '../../deletion/predictor.ts';
import { nameOf } from '../../model/cached-object.ts';
import { harmless, listed } from '../../model/text.ts';
import { changesOf } from '../../evaluator/changes.ts';
import type { Explanation } from '../../commands/plan/explain.ts';
import { rowOf } from '../../commands/plan/rows.ts';
import { colored, describeResult, diffLines } from './changes.ts';
import { colors } from './output.ts';
import type { RecordedLink } from '../../commands/plan/recorded-link.ts';
import { childLines, treeData } from './tree.ts';

function stepLines({ all, planned, relevantSteps }: Explanation): string[] {
  return all.snapshot.cache.policyStatesFor(planned.decision.child.kind.id).flatMap(({ name, mode, role }) => {
    const steps = relevantSteps.filter(({ policy }) => policy === name);
    if (role === 'active' && steps.length === 0) return [];
    return [
      '',
      `Policy ${colors.bold(name)} (${{ active: mode, withdrawing: 'being deleted', opaque: 'invalid' }[role]})`,
      ...steps.map(
        ({ rule, matcher, result }) => `  rule ${rule}${matcher ? `, matcher ${matcher}:` : ''} ${harmless(result)}`,
      ),
    ];
  });
}

function recordedLine({ reason, message, policy }: RecordedLink): string {
  return `${colored(reason)}: ${harmless(message)}${policy ? colors.dim(` [${harmless(policy)}]`) : ''}`;
}

/** What is true of the object at this moment. A result is that only if it needs no write. */
function presentLines({ planned: { decision }, recorded, unread, asParent, relevantSteps }: Explanation): string[] {
  if (unread)
    return recorded
      ? [recordedLine(recorded), `This was read from the object, because ${harmless(unread)}.`]
      : [`It has no link. Kinship cannot say why, because ${harmless(unread)}.`];
  if (!decision.patch && decision.results.length > 0) return decision.results.map(describeResult);
  if (recorded) return [recordedLine(recorded)];
  return asParent && relevantSteps.length === 0 ? [] : ['It has no link.'];
}

function dangerLines({ now: { inGit, onSync, onDeletion } }: Explanation): string[] {
  if (inGit) return [];
  if (isByTracking(onSync)) return [colors.red('It is not protected: a sync prunes it.')];
  return isByTracking(onDeletion) ? [colors.red('It is not protected: it is deleted with the Application.')] : [];
}

function changeLines({ planned: { decision, health, audit }, unread, whyUnwritten }: Explanation): string[] {
  const { child, patch, results } = decision;
  const changes = [...changesOf(child, patch), ...changesOf(child, health?.patch)];
  const result = health?.health;
  const unchanged = child.managed && !unread ? ['What Kinship wrote on it stays as it is.'] : [];
  return [
    ...(result ? [`Its children make it ${result.status}${result.message && `: ${harmless(result.message)}`}.`] : []),
    ...(patch ? results.map((one) => `It would be ${describeResult(one)}`) : []),
    ...(changes.length > 0
      ? [`${audit ? 'Under Enforce, ' : ''}Kinship would write:`, ...diffLines(changes)]
      : unchanged),
    ...(patch ? ['That is not written:', ...whyUnwritten.map((sentence) => `  ${harmless(sentence)}`)] : []),
  ];
}

function parentLines({ asParent }: Explanation): string[] {
  if (!asParent) return [];
  const policies = listed(asParent.policies.map(({ name, mode }) => `${name} (${mode})`));
  const children = childLines(asParent.family);
  const none = 'No rule links or protects a child of it. Explain a child that you expected, to see why.';
  return [`Its kind is a parent in policy ${policies}.`, ...(children.length > 0 ? children : [none])];
}

function predictionLines(title: string, prediction: Prediction): string[] {
  return ['', colors.bold(title), ...describePrediction(prediction).map((sentence) => `  ${harmless(sentence)}`)];
}

function predictionData(prediction: Prediction): object {
  const { drawn, claim, onSync, onDeletion } = prediction;
  const message = describePrediction(prediction).join(' ');
  return { drawn, application: claim?.name ?? null, pruned: Boolean(onSync), deleted: Boolean(onDeletion), message };
}

export function explanationLines(explanation: Explanation): string[] {
  const { planned, now, after, remarks } = explanation;
  return [
    colors.bold(harmless(nameOf(planned.decision.child))),
    ...presentLines(explanation),
    ...dangerLines(explanation),
    ...explanation.whyUnlinked.map(harmless),
    ...changeLines(explanation),
    ...parentLines(explanation),
    ...predictionLines('As it is now', now),
    ...remarks.map((remark) => `  ${harmless(remark)}`),
    ...(after ? predictionLines('After that write', after) : []),
    ...stepLines(explanation),
  ];
}

export function explanationData(explanation: Explanation): object {
  const { all, planned, steps, now, after, recorded, unread, remarks, asParent } = explanation;
  const argocd = {
    now: predictionData(now),
    after: predictionData(after ?? now),
    remarks: remarks.length > 0 ? remarks : undefined,
  };
  const fromObject = unread && { message: `it has no link, and ${unread}`, ...recorded };
  return {
    ...rowOf(planned, planned.decision.results[0], all),
    ...fromObject,
    written: recorded ?? null,
    causes: [...explanation.whyUnlinked, ...explanation.whyUnwritten],
    parentIn: asParent?.policies.map(({ name }) => name),
    children: asParent?.family.children.map(treeData),
    health: planned.health?.health,
    steps,
    argocd,
  };
}
