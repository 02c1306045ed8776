import { describePrediction } from '../../argocd/describe.ts';
import type { Prediction } from '../../argocd/prediction.ts';
import { nameOf } from '../../model/cached-object.ts';
import { harmless } from '../../model/text.ts';
import { changesOf } from '../../plan/changes.ts';
import type { Explanation } from '../../plan/explain.ts';
import { rowOf } from '../../plan/rows.ts';
import { describeResult, diffLines } from './changes.ts';
import { colors } from './output.ts';

function stepLines({ all, planned, steps }: Explanation): string[] {
  const { kind } = planned.decision.child;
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

function decisionLines({ planned: { decision, health, audit } }: Explanation): string[] {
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
  const message = describePrediction(prediction).join(' ');
  return { drawn, application: claim?.name ?? null, pruned, deleted, message };
}

export function explanationLines(explanation: Explanation): string[] {
  const { planned, now, after } = explanation;
  return [
    colors.bold(harmless(nameOf(planned.decision.child))),
    ...['', ...stepLines(explanation), '', ...decisionLines(explanation)],
    ...predictionLines('As it is now', now),
    ...(after ? predictionLines('After that write', after) : []),
  ];
}

export function explanationData({ all, planned, steps, now, after }: Explanation): object {
  const argocd = { now: predictionData(now), after: predictionData(after ?? now) };
  return { ...rowOf(planned, planned.decision.results[0], all), health: planned.health?.health, steps, argocd };
}
