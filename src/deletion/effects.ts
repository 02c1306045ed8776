/** What a deletion does to each object that it reaches, and through which other object it gets there. */
import { keyOf, objectKeyOf, type CachedObject, type ObjectKey } from '../model/cached-object.ts';
import { splitKindId } from '../model/kind.ts';
import type { ClusterView } from './cluster-view.ts';

export type Outcome = 'Deleted' | 'Kept' | 'Unknown';

/** In place of a name or a kind, this stands for any object that could not be read. */
export const ANY_OBJECT = '*';

export interface Consequence {
  readonly outcome: Outcome;
  /** Why, in whole sentences. */
  readonly reason: string;
  /** What removes it: the Application that tracks it, the loss of its owners, that of its Namespace or its CRD, or its operator. */
  readonly by?: 'Application' | 'Owner' | 'Container' | 'Operator';
  /** Whether it is a loss of data, if a profile says so and the kind does not. */
  readonly data?: boolean;
  /** If the outcome is Unknown, what must be true for the object to go. */
  readonly assumes?: readonly string[];
  /** What would keep the object. */
  readonly remedy?: string;
  readonly notes?: readonly string[];
  /** Argo CD waits for a person's approval first. */
  readonly needsConfirmation?: boolean;
  /** After a change to Git, it goes only when a person syncs. */
  readonly waitsForSync?: boolean;
  /** A sync with pruning would delete it without the change too. */
  readonly alreadyPending?: boolean;
  /** Argo CD creates a new object of the same name afterwards. */
  readonly recreated?: boolean;
  /** Every sync deletes it, as the last one did, so it holds nothing that was meant to last. */
  readonly routine?: boolean;
  /** A sync never applies its manifest. */
  readonly notApplied?: boolean;
  /** It is deleted with the propagation policy Orphan, so its dependents only lose their reference to it. */
  readonly orphans?: boolean;
}

export interface Effect {
  readonly cluster: ClusterView;
  readonly key: ObjectKey;
  /** It is absent if the object could not be read. */
  readonly entry?: CachedObject;
  /** It is absent for the object that the user named. */
  cause?: Effect;
  consequence: Consequence;
}

const SEVERITY = { Kept: 0, Unknown: 1, Deleted: 2 };

/** The object's name in messages, such as `Service shop/db`. */
export function labelOfKey({ kindId, namespace, name }: ObjectKey): string {
  return `${splitKindId(kindId).kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

export function mayGo(effect: Effect | undefined): effect is Effect {
  return effect !== undefined && effect.consequence.outcome !== 'Kept';
}

/** Whether `later` is the effect, or stands under it. */
export function leadsTo(effect: Effect, later: Effect | undefined): boolean {
  for (let step = later; step; step = step.cause) if (step === effect) return true;
  return false;
}

/** An operator that would orphan an object's dependents may lose the race with whatever else deletes the object. */
function outruns(later: Consequence, { outcome, by, orphans }: Consequence): boolean {
  return by === 'Operator' && orphans === true && later.outcome === outcome && !later.orphans;
}

/** An outcome only ever gets worse, from Kept through Unknown to Deleted, so the order of the rules does not matter. */
export class Effects {
  /** In the order in which they were found. The first is that of the object that the user named. */
  readonly all: Effect[] = [];
  /** The effects that got worse and have not been followed since. */
  readonly pending: Effect[] = [];
  private readonly byCluster = new Map<ClusterView, Map<string, Effect>>();

  of(cluster: ClusterView, object: CachedObject | ObjectKey): Effect | undefined {
    return this.byCluster.get(cluster)?.get(keyOf(object));
  }

  /** @param restates The consequence replaces an earlier Kept, whose reason may be out of date. */
  add(
    cause: Effect | undefined,
    cluster: ClusterView,
    object: CachedObject | ObjectKey,
    given: Consequence,
    restates = false,
  ): Effect {
    const consequence: Consequence =
      given.outcome === 'Deleted' && cause?.consequence.outcome === 'Unknown'
        ? {
            ...given,
            outcome: 'Unknown',
            reason: `It goes if ${labelOfKey(cause.key)} does.`,
            assumes: cause.consequence.assumes,
          }
        : given;
    let effect = this.of(cluster, object);
    if (effect) {
      const earlier = effect.consequence.outcome;
      const isWorse = SEVERITY[consequence.outcome] > SEVERITY[earlier] || outruns(consequence, effect.consequence);
      if (!isWorse && !(restates && earlier === 'Kept')) return effect;
      // The causes stay a tree, even if the chain comes back to an object that it went through.
      if (!leadsTo(effect, cause)) effect.cause = cause;
      effect.consequence = consequence;
    } else {
      const [key, entry] = 'kind' in object ? [objectKeyOf(object), object] : [object, undefined];
      effect = { cluster, key, entry, cause, consequence };
      const ofCluster = this.byCluster.get(cluster) ?? new Map<string, Effect>();
      this.byCluster.set(cluster, ofCluster.set(keyOf(key), effect));
      this.all.push(effect);
    }
    if (consequence.outcome !== 'Kept') this.pending.push(effect);
    return effect;
  }
}

export function addNote(effect: Effect, note: string): void {
  const { consequence } = effect;
  effect.consequence = { ...consequence, notes: [...new Set([...(consequence.notes ?? []), note])] };
}
