/** What an object can take with it that is not in the Application's tree, and that the page therefore cannot list. */
import { APPLICATION, APPLICATION_SET } from '../../argocd/application.ts';
import { mayGo, type Consequence, type Effect } from '../../deletion/effects.ts';
import { profilesAbout } from '../../deletion/rules/operators.ts';
import { isCustom } from '../../model/builtin-kinds.ts';
import { CRD, NAMESPACE, splitKindId } from '../../model/kind.ts';
import { listed } from '../../model/text.ts';
import { isNarrowed } from '../../policy/selector.ts';
import { cascades } from './page-rules.ts';

export function nameOfUnlisted(kindId: string): string {
  if (kindId === NAMESPACE.id) return 'All that it holds';
  if (kindId === CRD.id) return 'All of its kind';
  return kindId === APPLICATION.id || kindId === APPLICATION_SET.id ? 'What it deploys' : 'Other children';
}

/** @param data Whether something is known to delete these objects, as opposed to not being known to keep them. */
function unknown(reason: string, data = false, remedy?: string): Consequence {
  return { outcome: 'Unknown', reason, data, remedy };
}

function byOperator(effect: Effect, trigger: 'Delete' | 'Edit'): Consequence | undefined {
  const hasOperator = isCustom(splitKindId(effect.key.kindId));
  // A profile that is about every Secret gives no sign that this one has children.
  const about = profilesAbout(effect).filter(({ profile }) => hasOperator || isNarrowed(profile.parent.spec));
  if (hasOperator && trigger === 'Delete' && about.every(({ doubt }) => doubt)) {
    const why = about.length > 0 ? 'The page cannot tell whether a profile says' : 'No shipped profile says';
    return unknown(`${why} what its operator deletes, and the page cannot list the data that points to it.`);
  }
  const rules = about
    .flatMap(({ profile }) => profile.rules)
    .filter(({ spec }) => spec.outside === undefined && (spec.trigger ?? 'Delete') === trigger);
  if (rules.length === 0) return undefined;
  const once = (values: (string | undefined)[]): string[] => [...new Set(values.filter((one) => one !== undefined))];
  const switches = once(rules.map(({ spec }) => spec.switch));
  const what = listed(once(rules.map(({ name }) => name)));
  return unknown(
    `Its operator may delete objects that the page cannot list (${what}, in profile ${about[0]?.profile.name}).` +
      (switches.length > 0 ? ` That depends on ${listed(switches)}.` : ''),
    true,
    once(rules.map(({ spec }) => spec.remedy)).join(' ') || undefined,
  );
}

/** @param isEdited Whether the occasion applies a manifest that differs from the live object. */
export function unlistedConsequence(effect: Effect, isEdited: boolean): Consequence | undefined {
  const { kindId, name } = effect.key;
  if (!mayGo(effect)) {
    if (!isEdited) return undefined;
    return kindId === APPLICATION.id || kindId === APPLICATION_SET.id
      ? unknown('The sync changes it, and the page cannot tell what is pruned after that.')
      : byOperator(effect, 'Edit');
  }
  if (kindId === NAMESPACE.id || kindId === CRD.id) {
    const what = kindId === CRD.id ? 'Every object of its kind, in any namespace,' : 'All that the Namespace holds';
    const reason = `${what} goes with it, and the page cannot list that.`;
    return { outcome: effect.consequence.outcome, reason, data: true };
  }
  if (cascades(effect)) {
    const reason = `Application ${name} takes its own resources with it, and this page does not list them. Its own Family view does.`;
    return unknown(reason, true, `Take the finalizers off Application ${name} first.`);
  }
  return byOperator(effect, 'Delete');
}
