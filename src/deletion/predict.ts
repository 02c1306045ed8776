/** The one deletion model. Every command, the Family view and the deletion guard ask it, so they cannot disagree. */
import { Effects, type Effect } from './effects.ts';
import { applications } from './rules/applications.ts';
import { caveats } from './rules/caveats.ts';
import { containers, ifAllowed } from './rules/containers.ts';
import { garbageCollector } from './rules/garbage-collector.ts';
import { nestedApplications } from './rules/nested-applications.ts';
import { operators } from './rules/operators.ts';
import { projects } from './rules/projects.ts';
import { relatives } from './rules/relatives.ts';
import { replacement } from './rules/replacement.ts';
import { statefulSets } from './rules/stateful-sets.ts';
import { unlistedKinds, unreadOwners } from './rules/unread.ts';
import { unprofiled } from './rules/unprofiled.ts';
import { volumes } from './rules/volumes.ts';
import type { DeletionRule, DeletionView, Handlers, Operation, Run } from './run.ts';

/** The rules that decide what happens to the objects that were read. Their order decides only which reason is given. */
export const DECIDING_RULES: readonly DeletionRule[] = [
  applications,
  replacement,
  containers,
  volumes,
  garbageCollector,
  statefulSets,
  nestedApplications,
  projects,
  relatives,
  operators,
  unprofiled,
  unreadOwners,
];

/** Those, and the rules that add what was not read and what Kinship cannot know. */
export const ALL_RULES: readonly DeletionRule[] = [...DECIDING_RULES, unlistedKinds, caveats];

/** What the operation does to each object that it reaches. The effects on its own targets come first. */
export function predict(view: DeletionView, operation: Operation, rules = ALL_RULES): Effects {
  const effects = new Effects();
  const notify: Run['notify'] = {
    onManifest: (applied) => handlers.forEach((rule) => rule.onManifest?.(applied)),
    onAutomaticSync: (...sync) => handlers.forEach((rule) => rule.onAutomaticSync?.(...sync)),
    onWiderProject: (...change) => handlers.forEach((rule) => rule.onWiderProject?.(...change)),
    onUncovered: (...uncovered) => handlers.forEach((rule) => rule.onUncovered?.(...uncovered)),
  };
  const ifDeleted: Run['ifDeleted'] = (target) => predict(view, { deletions: [target] }, DECIDING_RULES);
  const run: Run = { view, operation, effects, reaches: [], notify, ifDeleted };
  const handlers: Handlers[] = rules.map((rule) => rule(run));

  for (const { cluster, object } of operation.deletions ?? [])
    effects.add(undefined, cluster, object, ifAllowed(object, { outcome: 'Deleted', reason: 'You delete it.' }));
  for (const { cluster, object } of operation.syncs ?? [])
    effects.add(undefined, cluster, object, { outcome: 'Kept', reason: 'It is synced with pruning.' });
  for (const rule of handlers) rule.start?.();
  do {
    for (let at = 0, effect: Effect | undefined; (effect = effects.pending[at]); at++)
      for (const rule of handlers) rule.onRemoval?.(effect);
    effects.pending.length = 0;
    for (const rule of handlers) rule.onRest?.();
  } while (effects.pending.length > 0);
  for (const rule of handlers) rule.finish?.();
  return effects;
}
