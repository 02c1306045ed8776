/** What operators delete, as their DeletionProfiles say. No operator is known here by name. */
import { selects } from '../../match/membership.ts';
import { objectOf, type CachedObject } from '../../model/cached-object.ts';
import { messageOf } from '../../model/errors.ts';
import { valuesAt, type KubeObject } from '../../model/object.ts';
import { resolveKinds } from '../../policy/kinds.ts';
import { hasEditRule, type Profile, type ProfileRule } from '../../policy/profile/profile.ts';
import { afterSync } from '../after-sync.ts';
import { losesStoredData } from '../data.ts';
import { addNote, ANY_OBJECT, type Consequence, type Effect, type Effects } from '../effects.ts';
import { childrenUnder, unlistedChildren, type Child } from '../profiles/children.ts';
import { switchOf, type SwitchState } from '../profiles/switches.ts';
import { matchersViewOf, profilesOfKind } from '../profiles/view.ts';
import type { DeletionRule, Handlers, Run } from '../run.ts';
import { ifAllowed } from './containers.ts';

/** A rule, as it is tried on one parent. */
interface Attempt {
  readonly profile: Profile;
  readonly rule: ProfileRule;
  /** The effect on the parent. For an edit it is recorded only once something comes of it. */
  readonly parent: Effect;
  readonly applies: (child?: CachedObject) => SwitchState;
  /** Why it is not certain that the profile is about this parent. */
  readonly doubt?: string;
}

/** The profiles that are about the object, or may be, each with the reason for doubt. */
export function profilesAbout({
  cluster,
  key,
  entry,
}: Omit<Effect, 'consequence'>): { profile: Profile; doubt?: string }[] {
  return profilesOfKind(cluster, key.kindId).flatMap((profile) => {
    const { selector, where } = profile.parent;
    // An unread Secret is not taken for the parent in a profile that is about a few marked ones.
    if (!entry) return (where ?? selector.length > 0) && !key.kindId.includes('.') ? [] : { profile };
    const selected = selects(profile.parent, entry, matchersViewOf(cluster));
    return selected === false ? [] : { profile, doubt: selected === true ? undefined : selected.message };
  });
}

function instancesOf({ everyInstanceOf }: ProfileRule, { cluster, entry }: Effect): Child[] {
  const any = (kindId: string, doubt: string): Child => ({
    object: { kindId, namespace: '', name: ANY_OBJECT },
    doubt,
  });
  if (!everyInstanceOf) return [];
  if (!entry) return [any(ANY_OBJECT, 'the parent, which names their kinds, was not read')];
  try {
    const kinds = valuesAt(everyInstanceOf.evaluate({ parent: objectOf(entry) }), []).map(String);
    return resolveKinds({ kinds }, cluster.contents.catalog).kinds.flatMap(({ id }) => {
      const doubt = cluster.whyUnlisted(id, '', 'them');
      return [...(cluster.byKind.get(id) ?? []).map((object) => ({ object })), ...(doubt ? [any(id, doubt)] : [])];
    });
  } catch (error) {
    return [any(ANY_OBJECT, messageOf(error))];
  }
}

/** @param does What the operator does, such as "delete it". */
function consequenceOf(
  { profile, rule: { spec }, doubt: aboutParent }: Attempt,
  answer: SwitchState,
  does: string,
  aboutChild?: string,
): Consequence {
  const [operator, source] = [
    spec.trigger === 'Edit' ? 'After this edit its operator' : 'Its operator',
    `profile ${profile.name}`,
  ];
  if (answer === false)
    return {
      outcome: 'Kept',
      reason: `Its operator keeps it${spec.switch ? `, because of ${spec.switch}` : ''} (${source}).`,
    };
  const unreadSwitch =
    answer === true
      ? undefined
      : `${spec.switch ?? `the condition of rule ${spec.name}`} cannot be told, since ${answer.doubt}`;
  const doubt = unreadSwitch ?? aboutChild ?? aboutParent ?? spec.uncertain;
  const reason = doubt ? `${operator} may ${does}: ${doubt}` : `${operator} will ${does}`;
  return {
    outcome: doubt ? 'Unknown' : 'Deleted',
    by: 'Operator',
    reason: `${reason} (${source}).`,
    remedy: spec.remedy,
    orphans: spec.propagation === 'Orphan',
  };
}

class Operators implements Handlers {
  /** The losses of objects that stay, or whose removal is a loss of more than themselves. Nothing follows from these. */
  private readonly losses = new Map<Effect, Map<ProfileRule, Consequence>>();
  private readonly effects: Effects;

  constructor(private readonly run: Run) {
    this.effects = run.effects;
  }

  onRemoval(effect: Effect): void {
    for (const attempt of attemptsOn(effect, 'Delete')) this.follow(attempt, () => effect);
  }

  onManifest: Handlers['onManifest'] = (applied) => {
    const { cause, cluster, key, live } = applied;
    const profiles = profilesOfKind(cluster, key.kindId);
    if (!live || !profiles.some(hasEditRule)) return;
    const edited = afterSync(applied);
    const consequence: Consequence = { outcome: 'Kept', reason: 'Its manifest changes.' };
    for (const attempt of attemptsOn({ cluster, key, entry: live, consequence }, 'Edit', edited))
      this.follow(attempt, () => this.effects.add(cause, cluster, live, consequence));
  };

  finish(): void {
    for (const [effect, byRule] of this.losses) {
      const all = [...byRule.values()];
      const worst =
        all.find(({ outcome }) => outcome === 'Deleted') ?? all.find(({ outcome }) => outcome === 'Unknown');
      const { consequence } = effect;
      if (!worst) effect.consequence = { ...consequence, data: false };
      else if (consequence.outcome === 'Kept')
        effect.consequence = {
          ...worst,
          data: true,
          notes: [...(consequence.notes ?? []), 'The object itself stays.'],
        };
      else {
        const outcome = worst.outcome === 'Unknown' ? 'Unknown' : consequence.outcome;
        effect.consequence = { ...consequence, outcome, data: true, reason: `${consequence.reason} ${worst.reason}` };
        if (worst.remedy) addNote(effect, worst.remedy);
      }
    }
  }

  private lose(effect: Effect, rule: ProfileRule, consequence: Consequence): void {
    this.losses.set(effect, (this.losses.get(effect) ?? new Map<ProfileRule, Consequence>()).set(rule, consequence));
  }

  /** @param cause Records the effect on the parent, and returns it. */
  private follow(attempt: Attempt, cause: () => Effect): void {
    const { profile, rule, parent, applies } = attempt;
    const { children, spec } = rule;
    const isEdit = spec.trigger === 'Edit';
    if (spec.outside !== undefined) {
      const answer = applies();
      if (answer !== false || !isEdit)
        this.lose(cause(), rule, consequenceOf(attempt, answer, `destroy ${spec.outside}`));
      return;
    }
    const { cluster } = parent;
    const found = children
      ? [...childrenUnder(profile, rule, children, parent), ...(isEdit ? [] : unlistedChildren(rule, children, parent))]
      : instancesOf(rule, parent);
    for (const { object, doubt } of found) {
      const entry = 'kind' in object ? object : undefined;
      const answer = applies(entry);
      const isUnrelated = children !== undefined && rule.matchers.length === 0;
      if (answer === false && (isEdit || !entry || isUnrelated)) continue;
      if (spec.onlyWithData && !this.run.ifDeleted({ cluster, object }).all.some(losesStoredData)) continue;
      const empties = spec.action === 'Empty' && answer !== false;
      const consequence = consequenceOf(
        attempt,
        answer,
        `${empties ? 'empty' : 'delete'} ${object.name === ANY_OBJECT ? 'some' : 'it'}`,
        doubt,
      );
      if (empties)
        this.lose(this.effects.add(cause(), cluster, object, { outcome: 'Kept', reason: '' }), rule, consequence);
      else {
        // A remedy for objects that were not read would be taken for the way to find out about them.
        const remedy = object.name === ANY_OBJECT ? undefined : consequence.remedy;
        this.effects.add(cause(), cluster, object, ifAllowed(object, { ...consequence, remedy }), answer === false);
      }
    }
  }
}

/** The answer that all give, or else a doubt. */
function agreed(switches: readonly Attempt['applies'][]): Attempt['applies'] {
  return (child) => {
    const [first = false, ...others] = switches.map((applies) => applies(child));
    return typeof first !== 'boolean' || others.every((other) => other === first)
      ? first
      : { doubt: 'it is not known which of the live fields the sync keeps' };
  };
}

/** @param edited All that the parent may be after an edit. */
function attemptsOn(parent: Effect, trigger: 'Delete' | 'Edit', edited?: readonly KubeObject[]): Attempt[] {
  const state = { cluster: parent.cluster, namespace: parent.key.namespace, live: parent.entry };
  const states = edited?.map((one) => ({ ...state, edited: one })) ?? [state];
  return (parent.key.name === ANY_OBJECT ? [] : profilesAbout(parent)).flatMap(({ profile, doubt }) =>
    profile.rules
      .filter(({ spec }) => (spec.trigger ?? 'Delete') === trigger)
      .map((rule) => ({
        profile,
        rule,
        parent,
        doubt,
        applies: agreed(states.map((one) => switchOf(profile, rule, one))),
      })),
  );
}

export const operators: DeletionRule = (run) => new Operators(run);
