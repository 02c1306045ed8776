/**
 * Asks the deletion model what a whole change destroys. The answer is the prediction for all that may happen. Three
 * more, each for a part of that, tell what is certain, what needs no person, and what was due before the change.
 */
import { APPLICATION, APPLICATION_SET, hasResourcesFinalizer, readApplication } from '../../../argocd/application.ts';
import {
  addNote,
  ANY_OBJECT,
  leadsTo,
  mayGo,
  type Consequence,
  type Effect,
  type Effects,
} from '../../../deletion/effects.ts';
import { ALL_RULES, predict } from '../../../deletion/predict.ts';
import { CASCADE_HINT } from '../../../deletion/rules/applications.ts';
import { nestedApplications } from '../../../deletion/rules/nested-applications.ts';
import type { DeletionRule, Sync } from '../../../deletion/run.ts';
import { keyOf } from '../../../model/cached-object.ts';
import { groupBy } from '../../../model/group-by.ts';
import type { KubeObject } from '../../../model/object.ts';
import type { WholeClusters } from '../../../read/whole-cluster.ts';
import type { Live, RenderedChange } from '../../../render/result.ts';
import { namespacedName } from '../../../render/spec.ts';
import { movesIn, type Move } from './moves.ts';
import { isOrdinary } from './placed.ts';
import { deletes, Steps, type DeletionStep, type SyncStep } from './steps.ts';
import { ChangedView, keyOfObject } from './view.ts';

/** Each prediction has views of its own for the clusters that were not read, so effects are matched by name. */
function nameOf({ cluster, key }: Effect): string {
  return `${cluster.contents.context ?? ''} ${keyOf(key)}`;
}

function lossesIn(effects: Effects): ReadonlyMap<string, Consequence> {
  return new Map(effects.all.filter(mayGo).map((effect) => [nameOf(effect), effect.consequence]));
}

function amend(effect: Effect, more: Partial<Consequence>): void {
  effect.consequence = { ...effect.consequence, ...more };
}

/** By the key of the Application. */
function doubtsIn(steps: readonly (SyncStep | DeletionStep)[]): ReadonlyMap<string, string | undefined> {
  const doubtful = steps.filter(({ doubt }) => doubt);
  return new Map(doubtful.map(({ application, doubt }) => [keyOf(keyOfObject(APPLICATION.id, application)), doubt]));
}

class Judge {
  private readonly view: ChangedView;
  private readonly rules: readonly DeletionRule[];
  private readonly deletions: readonly DeletionStep[];
  private readonly syncs: readonly SyncStep[];
  private readonly moves: readonly Move[];

  constructor(
    private readonly read: WholeClusters,
    private readonly live: Live,
    private readonly change: RenderedChange,
  ) {
    this.view = new ChangedView(read, change.applications, live.argoCdNamespace);
    this.rules = ALL_RULES.map((rule) => (rule === nestedApplications ? this.unfollowedApplications() : rule));
    const steps = new Steps(change, live, this.view);
    this.deletions = steps.deletions();
    this.syncs = this.withoutDeleted(steps.syncs());
    this.moves = movesIn(this.view, this.syncs, change.applicationSets);
  }

  effects(): Effect[] {
    const effects = this.predict(
      this.syncs.map(({ sync }) => sync),
      this.deletions,
    );
    this.markDoubts(effects);
    this.markMoves(effects);
    this.addUnrendered(effects);
    this.markTiming(effects);
    this.explainRoots(effects);
    for (const { object, isAbandoned } of this.change.applications) {
      const effect = isAbandoned && effects.of(this.view.hub, keyOfObject(APPLICATION.id, object));
      if (effect && !mayGo(effect))
        addNote(effect, 'Its folder is gone, so it can no longer sync, and its objects stay.');
    }
    // An Application that loses nothing is not worth a line.
    const causes = new Set(effects.all.map(({ cause }) => cause));
    return effects.all.filter((one) => one.cause ?? (causes.has(one) || one.consequence.notes?.length || mayGo(one)));
  }

  private predict(syncs: readonly Sync[], deletions: readonly DeletionStep[]): Effects {
    const operation = { syncs, deletions: deletions.map(({ application }) => this.view.targetOf(application)) };
    return predict(this.view, operation, this.rules);
  }

  /** The model guesses at nested Applications, which is needed only for those that the renderer has not followed. */
  private unfollowedApplications(): DeletionRule {
    const { live, change, view } = this;
    const keys = (kindId: string, objects: readonly KubeObject[]): string[] =>
      objects.map((object) => keyOf(keyOfObject(kindId, object)));
    const followed = new Set([
      ...keys(APPLICATION.id, [...live.applications, ...change.applications.map(({ object }) => object)]),
      ...keys(APPLICATION_SET.id, [...live.applicationSets, ...change.applicationSets.map(({ object }) => object)]),
    ]);
    return (run) => {
      const rule = nestedApplications(run);
      return {
        onManifest(applied) {
          if (applied.cluster !== view.hub || !followed.has(keyOf(applied.key))) rule.onManifest?.(applied);
        },
      };
    };
  }

  /** An Application that is deleted may sync the new files first, but not to nothing: its folder just went with it. */
  private withoutDeleted(steps: readonly SyncStep[]): SyncStep[] {
    const effects = this.predict(
      steps.flatMap(({ sync, doubt }) => (doubt ? [] : sync)),
      this.deletions.filter(({ doubt }) => !doubt),
    );
    const taken = new Set(movesIn(this.view, steps, this.change.applicationSets).map(({ entry }) => keyOf(entry)));
    return steps.flatMap((step) => {
      const { cluster, object } = step.sync;
      if (effects.of(cluster, object)?.consequence.outcome !== 'Deleted' || taken.has(keyOf(object))) return step;
      if (step.automation === 'Nothing' && !step.sync.manifests?.some(isOrdinary)) return [];
      const doubt = `It goes if Application ${namespacedName(step.application)} syncs once more before it is deleted.`;
      return { ...step, doubt };
    });
  }

  /** What goes only if things happen in an unlucky order is unknown. */
  private markDoubts(effects: Effects): void {
    const [doubtfulSyncs, doubtfulDeletions] = [doubtsIn(this.syncs), doubtsIn(this.deletions)];
    const leaving = groupBy(this.moves, ({ from }) => from);
    const syncs = this.syncs.flatMap(({ application, sync, automation, doubt }) => {
      if (doubt) return [];
      const raced = (leaving.get(this.view.trackingNameOf(application)) ?? []).filter(
        ({ isAutomatic }) => isAutomatic || automation !== 'Prunes',
      );
      return { ...sync, manifests: sync.manifests && [...sync.manifests, ...raced.map(({ manifest }) => manifest)] };
    });
    const deletions = this.deletions.filter(({ doubt }) => !doubt);
    const certain = lossesIn(this.predict(syncs, deletions));
    const doubted = new Set(
      effects.all.filter(
        (effect) => effect.consequence.outcome === 'Deleted' && certain.get(nameOf(effect))?.outcome !== 'Deleted',
      ),
    );
    const moved = new Set(this.moves.map(({ entry }) => entry));
    for (const effect of doubted) {
      const { cause, key, entry } = effect;
      const doubt = cause ? doubtfulSyncs.get(keyOf(cause.key)) : doubtfulDeletions.get(keyOf(key));
      const isConsequence = cause && (doubted.has(cause) || (entry && moved.has(entry)));
      amend(effect, { outcome: 'Unknown', ...(doubt && !isConsequence && { reason: doubt, remedy: undefined }) });
    }
  }

  private markMoves(effects: Effects): void {
    for (const { cluster, entry, to } of this.moves) {
      const effect = effects.of(cluster, entry);
      if (!effect?.cause) continue;
      const { outcome, by } = effect.consequence;
      if (outcome === 'Kept' || by !== 'Application') addNote(effect, `It moves to ${to}.`);
      else if (outcome === 'Unknown')
        addNote(effect, `It moves to ${to}, and survives only if that takes it over before it is pruned.`);
      else {
        addNote(
          effect,
          `It moves to ${to}, which cannot be counted on to take it over in time, and creates a new one.`,
        );
        amend(effect, { recreated: true });
      }
    }
  }

  /** A rendering that failed is never "deletes nothing". It does not matter for an object that goes with all that it has. */
  private addUnrendered(effects: Effects): void {
    const add = (object: KubeObject, kindId: string, reason: string): void => {
      const target = this.view.targetOf(object, kindId);
      const isSet = kindId === APPLICATION_SET.id;
      // An Application that leaves its objects behind may prune them in a last sync.
      const { prunesAutomatically, finalizers } = readApplication(object);
      const mayPruneFirst = !isSet && prunesAutomatically && !hasResourcesFinalizer(finalizers);
      if (effects.of(target.cluster, target.object)?.consequence.outcome === 'Deleted' && !mayPruneFirst) return;
      const kept = { outcome: 'Kept', reason: 'The change may reach it.' } as const;
      const cause = effects.add(undefined, target.cluster, target.object, kept);
      const flag = `--manifests ${isSet ? 'applicationset' : 'application'}/${namespacedName(object)}=PATH`;
      effects.add(
        cause,
        target.cluster.blank(),
        { kindId: isSet ? APPLICATION.id : ANY_OBJECT, namespace: '', name: ANY_OBJECT },
        {
          outcome: 'Unknown',
          reason: `${isSet ? 'Its Applications could not be generated' : 'Its manifests could not be rendered'}. ${reason}`,
          remedy: `${isSet ? 'Generate' : 'Render'} them elsewhere, and give them with ${flag}.`,
        },
      );
    };
    for (const { object, rendering, isAbandoned } of this.change.applications)
      if (rendering.outcome === 'Unknown' && !isAbandoned) add(object, APPLICATION.id, rendering.reason);
    for (const { object, generation } of this.change.applicationSets)
      if (generation.outcome === 'Unknown') add(object, APPLICATION_SET.id, generation.reason);
  }

  private markTiming(effects: Effects): void {
    const automatic = this.predict(
      this.syncs.flatMap(({ sync, automation }) =>
        automation === 'Nothing' ? [] : { ...sync, prunes: automation === 'Prunes' },
      ),
      this.deletions.filter(({ isAutomatic }) => isAutomatic),
    );
    const hub = this.read.hub.view;
    const syncs = this.syncs.flatMap(({ application }) => {
      const object = hub.get(keyOfObject(APPLICATION.id, application));
      return object && this.view.destinationOf(application) ? { cluster: hub, object } : [];
    });
    const [unaided, before] = [lossesIn(automatic), lossesIn(predict(this.read.view, { syncs }))];
    for (const effect of effects.all) {
      if (!mayGo(effect) || effect.key.name === ANY_OBJECT) continue;
      if (!unaided.has(nameOf(effect))) amend(effect, { waitsForSync: true });
      if (before.get(nameOf(effect))?.outcome === effect.consequence.outcome) amend(effect, { alreadyPending: true });
    }
  }

  /** Says why each Application syncs, and puts those that a set no longer generates under it. */
  private explainRoots(effects: Effects): void {
    for (const { sync, reason } of this.syncs.toReversed()) {
      const effect = effects.of(sync.cluster, sync.object);
      if (effect && !effect.cause && !mayGo(effect)) amend(effect, { reason });
    }
    const effectOn = (object: KubeObject, kindId: string, reason: string, cause?: Effect): Effect => {
      const target = this.view.targetOf(object, kindId);
      return effects.add(cause, target.cluster, target.object, { outcome: 'Kept', reason });
    };
    const ofSet = (set: KubeObject): Effect => effectOn(set, APPLICATION_SET.id, 'What it generates changes.');
    for (const { application, set } of this.deletions) {
      const effect = effects.of(this.view.hub, keyOfObject(APPLICATION.id, application));
      if (!effect || effect.cause) continue;
      const cause = ofSet(set);
      // An Application can manage the set that generates it.
      if (!leadsTo(effect, cause)) effect.cause = cause;
      // The hint at --cascade is for a person who deletes an Application.
      const notes = effect.consequence.notes?.map((note) => note.replace(CASCADE_HINT, ''));
      amend(effect, { notes, remedy: KEEP_GENERATED });
      if (effect.consequence.outcome === 'Deleted') amend(effect, { reason: 'The set no longer generates it.' });
    }
    for (const { object, policy, generation } of this.change.applicationSets) {
      if (deletes(policy) || generation.outcome !== 'Generated') continue;
      const reason = `The set no longer generates it, but deletes nothing under the policy ${policy}.`;
      for (const { key, object: application } of this.change.applications)
        if (generation.dropped.includes(key)) effectOn(application, APPLICATION.id, reason, ofSet(object));
    }
  }
}

const KEEP_GENERATED =
  "Go on generating it. To keep only its objects, first merge the set's syncPolicy.preserveResourcesOnDeletion: true.";

/** A forest of effects, with an Application or an ApplicationSet at the top of each tree. */
export function judgeChange(read: WholeClusters, live: Live, change: RenderedChange): Effect[] {
  return new Judge(read, live, change).effects();
}
