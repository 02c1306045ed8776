/** Which deletions are meant: those that `--accept` names or a live object confirms, with all that they take along. */
import { mayGo, type Effect } from '../../deletion/effects.ts';
import { UsageError } from '../../model/errors.ts';
import { CONFIRM_DELETION } from '../../model/keys.ts';
import { splitKindId } from '../../model/kind.ts';
import { listed } from '../../model/text.ts';
import { kindsSpelled } from '../../read/files/spelling.ts';

export interface Acceptance {
  /** Each accepted effect, and all that stand under one. */
  readonly accepted: ReadonlySet<Effect>;
  /** Warnings about what was meant to accept something, and does not. */
  readonly notes: readonly string[];
}

function effectsNamed(argument: string, effects: readonly Effect[]): Effect[] {
  const parts = argument.split('/');
  const [kindText = '', name, namespace] = [parts[0], parts.at(-1), parts.length === 3 ? parts[1] : undefined];
  if (parts.length < 2 || parts.length > 3 || parts.includes('') || parts.includes('*'))
    throw new UsageError(`--accept ${argument} names no object: write KIND/NAME or KIND/NAMESPACE/NAME`);
  const isOfKind = ({ cluster, key: { kindId } }: Effect): boolean =>
    [kindId, splitKindId(kindId).kind].some((text) => text.toLowerCase() === kindText.toLowerCase()) ||
    kindsSpelled(kindText, cluster.contents.catalog).some(({ id }) => id === kindId);
  const named = effects.filter(
    (effect) =>
      effect.key.name === name && (namespace ?? effect.key.namespace) === effect.key.namespace && isOfKind(effect),
  );
  const choices = new Set(named.map(({ key }) => [key.kindId, key.namespace, key.name].filter(Boolean).join('/')));
  if (choices.size > 1) throw new UsageError(`--accept ${argument} could be ${listed(choices, 'or')}`);
  return named;
}

/** @param accepts The arguments of `--accept`. */
export function acceptanceOf(effects: readonly Effect[], accepts: readonly string[] = []): Acceptance {
  const [roots, notes] = [new Set<Effect>(), [] as string[]];
  // An Application that is only synced is no deletion. To accept it would accept every later change too.
  const acceptable = effects.filter((effect) => effect.cause ?? mayGo(effect));
  for (const argument of accepts) {
    const named = effectsNamed(argument, acceptable);
    if (named.length === 0) notes.push(`--accept ${argument} names nothing that this change deletes`);
    for (const effect of named) roots.add(effect);
  }
  for (const effect of effects) {
    const { entry, key } = effect;
    const value = entry?.annotations[CONFIRM_DELETION];
    if (value === undefined || !mayGo(effect)) continue;
    if (value === key.name) roots.add(effect);
    else if (!isUnder(roots, effect))
      notes.push(`${CONFIRM_DELETION} on ${key.kindId}/${key.name} confirms nothing: its value must be ${key.name}`);
  }
  return { accepted: new Set(effects.filter((effect) => mayGo(effect) && isUnder(roots, effect))), notes };
}

function isUnder(roots: ReadonlySet<Effect>, effect: Effect): boolean {
  for (let step: Effect | undefined = effect; step && roots.size > 0; step = step.cause)
    if (roots.has(step)) return true;
  return false;
}
