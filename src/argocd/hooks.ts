/** Two sorts of hook annotation that matter beyond a sync: Kinship's ignored hook, and the hooks of a deletion. */
import { HELM_HOOK, HOOK, IGNORED_HOOK, optionsOf } from '../model/keys.ts';
import type { Dictionary } from '../model/object.ts';

/** Each type of hook that runs when an Application is deleted, with Helm's name for it. */
const DELETION_HOOKS = [
  { type: 'PreDelete', helm: 'pre-delete' },
  { type: 'PostDelete', helm: 'post-delete' },
] as const;

/** Argo CD's annotation that says when a hook is deleted, and Helm's. */
export const DELETE_POLICY_KEYS = [`${HOOK}-delete-policy`, `${HELM_HOOK}-delete-policy`] as const;

/** A sync makes no task for such an object, so it is neither applied nor pruned. */
export function isSkipped(annotations: Dictionary): boolean {
  return annotations[HOOK] === 'Skip';
}

export function hasIgnoredHook(annotations: Dictionary | undefined): boolean {
  return optionsOf(annotations?.[HOOK]).includes(IGNORED_HOOK);
}

/** Argo CD reads both annotations here, so its own does not override Helm's as it does in a sync. */
export function deletionHooksIn(annotations: Dictionary): (typeof DELETION_HOOKS)[number][] {
  return DELETION_HOOKS.filter(
    ({ type, helm }) => optionsOf(annotations[HOOK]).includes(type) || optionsOf(annotations[HELM_HOOK]).includes(helm),
  );
}
