import { describePrediction } from '../../deletion/describe.ts';
import type { Prediction } from '../../deletion/predictor.ts';
import { nameOf } from '../../model/cached-object.ts';
import { harmless } from '../../model/text.ts';
import { changesOf } from '../../evaluator/changes.ts';
import type { Explanation } from '../../commands/plan/explain.ts';
import { rowOf } from '../../commands/plan/rows.ts';
import { colored, describeResult, diffLines } from './changes.ts';
import { colors } from './output.ts';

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

function answerLines({ planned: { decision }, relevantSteps, withoutPolicies }: Explanation): string[] {
  if (decision.results.length > 0) return decision.results.map(describeResult);
  if (!withoutPolicies)
    return [
      relevantSteps.length > 0 ? 'No rule names a parent for it.' : `No rule is about ${decision.child.kind.id}.`,
    ];
  if (!withoutPolicies.recorded) return ['It has no link. You may not list the policies, which would say why.'];
  const { reason, message, policy } = withoutPolicies.recorded;
  return [
    `${colored(reason)}: ${harmless(message)}${policy ? colors.dim(` [${harmless(policy)}]`) : ''}`,
    'This was read from the object, because you may not list the policies.',
  ];
}

function changeLines({ planned: { decision, health, audit }, withoutPolicies }: Explanation): string[] {
  const { child, patch } = decision;
  const changes = [...changesOf(child, patch), ...changesOf(child, health?.patch)];
  const result = health?.health;
  const unchanged = child.managed && !withoutPolicies ? ['What Kinship wrote on it stays as it is.'] : [];
  return [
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
  const { drawn, claim, onSync, onDeletion } = prediction;
  const message = describePrediction(prediction).join(' ');
  return { drawn, application: claim?.name ?? null, pruned: Boolean(onSync), deleted: Boolean(onDeletion), message };
}

export function explanationLines(explanation: Explanation): string[] {
  const { planned, now, after, remarks } = explanation;
  return [
    colors.bold(harmless(nameOf(planned.decision.child))),
    ...answerLines(explanation),
    ...changeLines(explanation),
    ...predictionLines('As it is now', now),
    ...remarks.map((remark) => `  ${harmless(remark)}`),
    ...(after ? predictionLines('After that write', after) : []),
    ...stepLines(explanation),
  ];
}

export function explanationData({ all, planned, steps, now, after, withoutPolicies, remarks }: Explanation): object {
  const argocd = {
    now: predictionData(now),
    after: predictionData(after ?? now),
    remarks: remarks.length > 0 ? remarks : undefined,
  };
  const unread = withoutPolicies && {
    message: 'it has no link, and you may not list the policies',
    ...withoutPolicies.recorded,
  };
  return {
    ...rowOf(planned, planned.decision.results[0], all),
    ...unread,
    health: planned.health?.health,
    steps,
    argocd,
  };
}
