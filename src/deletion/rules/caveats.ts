/** Adds what can only be said once every outcome is known, and what Kinship cannot know at all. */
import { listed } from '../../model/text.ts';
import { isCustom } from '../../model/builtin-kinds.ts';
import { splitKindId } from '../../model/kind.ts';
import { contentsOf } from './containers.ts';
import { addNote, labelOfKey, mayGo, type Effect, type Effects } from '../effects.ts';
import { finalizersOf } from '../fields.ts';
import type { DeletionRule } from '../run.ts';
import { howToSettle, lacksProfile } from './unprofiled.ts';

/** The finalizers whose work is either followed here, or deletes nothing. */
const UNDERSTOOD = [
  /^(foregroundDeletion|orphan|kubernetes)$/,
  /(^|\.)(kubernetes|k8s)\.io(\/|$)/,
  /^external-(attacher|provisioner)[./]/,
  /^resources-finalizer\.argocd\.argoproj\.io(\/|$)/,
  /^argocd\.argoproj\.io\/hook-finalizer$/,
  /^kinship\.dev\//,
];
const DELETE_HOOKS = /^(pre|post)-delete-finalizer\.argocd\.argoproj\.io/;

export function isOperatorFinalizer(finalizer: string): boolean {
  return ![...UNDERSTOOD, DELETE_HOOKS].some((pattern) => pattern.test(finalizer));
}

function operatorFinalizers({ entry }: Effect): string[] {
  return entry ? finalizersOf(entry).filter(isOperatorFinalizer) : [];
}

/** A profile about a built-in kind, such as the source of copied Secrets, speaks for only one of many programs. */
function isDescribed(effect: Effect): boolean {
  return isCustom(splitKindId(effect.key.kindId)) && !lacksProfile(effect);
}

function noteFinalizers(effect: Effect): void {
  const finalizers = operatorFinalizers(effect);
  if (finalizers.length > 0 && !isDescribed(effect)) {
    const which = `${finalizers.length > 1 ? 'finalizers' : 'finalizer'} ${listed(finalizers)}`;
    const warning = `Its ${which} may delete more than Kinship can know.`;
    const { consequence, key } = effect;
    if (!lacksProfile(effect)) addNote(effect, warning);
    else
      effect.consequence = {
        ...consequence,
        outcome: 'Unknown',
        reason: `${consequence.reason} ${warning}`,
        remedy: howToSettle(key),
      };
  }
  if (effect.entry && finalizersOf(effect.entry).some((finalizer) => DELETE_HOOKS.test(finalizer)))
    addNote(effect, 'Its PreDelete or PostDelete hooks run, and may delete more than Kinship can know.');
}

/** Whatever else would keep an object is of no use while its Namespace or its CRD goes. */
function completeRemedies(effects: Effects, container: Effect): void {
  for (const entry of contentsOf(container)) {
    const effect = effects.of(container.cluster, entry);
    const remedy = effect?.consequence.remedy;
    if (effect && remedy && effect.cause !== container)
      effect.consequence = { ...effect.consequence, remedy: `${remedy} Keep ${labelOfKey(container.key)} too.` };
  }
}

export const caveats: DeletionRule = ({ effects }) => ({
  finish() {
    for (const effect of effects.all) {
      const { cause } = effect;
      if (mayGo(effect)) {
        noteFinalizers(effect);
        completeRemedies(effects, effect);
      } else if (mayGo(cause) && operatorFinalizers(cause).length > 0 && !isDescribed(cause)) {
        addNote(effect, `The operator of ${labelOfKey(cause.key)} may still delete it.`);
      }
    }
  },
});
