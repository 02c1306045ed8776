/** Turns a rendered change into the syncs and deletions that follow it, and says which need no person. */
import { isDeepStrictEqual } from 'node:util';
import { readApplication } from '../../../argocd/application.ts';
import type { Sync } from '../../../deletion/run.ts';
import { isRecord, valuesAt, type KubeObject } from '../../../model/object.ts';
import type { Manifest } from '../../../render/manifests.ts';
import type { ApplicationChange, Live, RenderedChange, SetChange } from '../../../render/result.ts';
import { namespacedName } from '../../../render/spec.ts';
import { hasSameSpec } from '../../../render/updates.ts';
import { isOrdinary, placed } from './placed.ts';
import type { ChangedView } from './view.ts';

/** How much of a sync Argo CD does by itself. */
export type Automation = 'Nothing' | 'Applies' | 'Prunes';

interface Step {
  readonly application: KubeObject;
  /** Why it may not happen at all. */
  readonly doubt?: string;
}

export interface SyncStep extends Step {
  readonly sync: Sync;
  readonly automation: Automation;
  readonly reason: string;
}

export interface DeletionStep extends Step {
  readonly set: KubeObject;
  readonly isAutomatic: boolean;
}

function automationOf(application: KubeObject, manifests?: readonly Manifest[]): Automation {
  const [automated] = valuesAt(application, ['spec', 'syncPolicy', 'automated']);
  if (!isRecord(automated) || automated.enabled === false) return 'Nothing';
  if (automated.prune !== true) return 'Applies';
  // Argo CD does not prune all that an Application has unless it is told to.
  return automated.allowEmpty === true || (manifests?.some(isOrdinary) ?? true) ? 'Prunes' : 'Nothing';
}

function most(...all: Automation[]): Automation {
  return (['Prunes', 'Applies'] as const).find((one) => all.includes(one)) ?? 'Nothing';
}

function changesPruning(live: KubeObject, object: KubeObject): boolean {
  const settings = (one: KubeObject): unknown => {
    const { prunesAutomatically, project, syncOptions } = readApplication(one);
    return [prunesAutomatically, project, syncOptions];
  };
  return !isDeepStrictEqual(settings(live), settings(object));
}

const REASONS: Record<Automation, string> = {
  Prunes: 'It syncs and prunes automatically.',
  Applies: 'It syncs automatically, and prunes only in a manual sync.',
  Nothing: 'It waits for a manual sync.',
};

export class Steps {
  private readonly applications: ReadonlyMap<string, ApplicationChange>;
  private readonly sets: ReadonlyMap<string, SetChange>;
  private readonly liveApplications: ReadonlyMap<string, KubeObject>;

  constructor(
    private readonly change: RenderedChange,
    private readonly live: Live,
    private readonly view: ChangedView,
  ) {
    this.applications = new Map(change.applications.map((one) => [one.key, one]));
    this.sets = new Map(change.applicationSets.map((one) => [one.key, one]));
    this.liveApplications = new Map(live.applications.map((one) => [namespacedName(one), one]));
  }

  syncs(): SyncStep[] {
    const reached = this.change.applications.flatMap((one) => this.syncOf(one) ?? []);
    const keys = new Set(reached.map(({ application }) => namespacedName(application)));
    const others = this.change.followers.filter((key) => !keys.has(key));
    return [
      ...reached,
      ...others.flatMap((key) => this.syncAtAnyCommit(key) ?? []),
      ...this.change.applications.flatMap((one) => this.earlySyncOf(one) ?? []),
    ];
  }

  deletions(): DeletionStep[] {
    return this.change.applicationSets.flatMap((change) => {
      const { live, object, generation, interim, policy } = change;
      const steps = (keys: readonly string[], more: Pick<DeletionStep, 'isAutomatic' | 'doubt'>): DeletionStep[] =>
        keys
          .flatMap((key) => this.liveApplications.get(key) ?? [])
          .map((application) => ({ application, set: object, ...more }));
      const dropped = generation.outcome === 'Generated' ? generation.dropped : [];
      const early = (interim?.dropped ?? []).filter((key) => !dropped.includes(key));
      const isAutomatic = this.takesEffect(change);
      const race = `ApplicationSet ${change.key} deletes it if it sees the new files before it gets its new spec. Change the two in separate merges.`;
      const ignored = `It goes if the ApplicationSet controller, whose settings were not read, ignores the set's policy ${policy}.`;
      const mayIgnorePolicy = this.live.applicationSetController?.isUnread;
      return [
        ...(deletes(policy) ? steps(dropped, { isAutomatic }) : []),
        ...(!deletes(policy) && mayIgnorePolicy ? steps(dropped, { isAutomatic, doubt: ignored }) : []),
        ...(live && interim && (deletes(interim.policy) || mayIgnorePolicy)
          ? steps(deletes(policy) ? early : interim.dropped, { isAutomatic: true, doubt: race })
          : []),
      ];
    });
  }

  private syncOf(change: ApplicationChange): SyncStep | undefined {
    const { live, object, rendering, changesSources } = change;
    if (rendering.outcome === 'Unknown') return undefined;
    if (rendering.outcome === 'Unchanged' && !(live && changesPruning(live, object))) return undefined;
    // A new Application has nothing to prune, except what has its name in a cluster that was read.
    if (!live && !this.view.destinationOf(object)) return undefined;
    const manifests = rendering.outcome === 'Rendered' ? placed(rendering.manifests, object) : undefined;
    const hasSpec = this.takesEffect(change);
    const own = automationOf(object, manifests);
    const asBefore = live && (hasSpec || !changesSources) ? automationOf(live, manifests) : 'Nothing';
    const automation = most(hasSpec ? own : 'Nothing', asBefore);
    const reason =
      automation === 'Nothing' && own !== 'Nothing'
        ? `It gets its new spec once the change has reached it through ${change.parent?.kind} ${change.parent?.key}, which takes a manual sync.`
        : REASONS[automation];
    return { application: object, sync: { ...this.view.targetOf(object), manifests }, automation, reason };
  }

  /** Any commit starts an automatic sync of an Application that is OutOfSync, whichever files it changes. */
  private syncAtAnyCommit(key: string): SyncStep | undefined {
    const application = this.liveApplications.get(key);
    if (!application || !this.view.destinationOf(application)) return undefined;
    const { prunesAutomatically, inGit } = readApplication(application);
    if (!prunesAutomatically || ![...inGit.values()].includes(false)) return undefined;
    const reason = 'It has objects to prune, and any commit to the branch starts an automatic sync.';
    return { application, sync: this.view.targetOf(application), automation: 'Prunes', reason };
  }

  /** The Application can see the new files before its parent has given it its new spec. */
  private earlySyncOf({ key, live, interim }: ApplicationChange): SyncStep | undefined {
    if (!live || !interim) return undefined;
    const manifests = placed(interim, live);
    const automation = automationOf(live, manifests);
    if (automation === 'Nothing') return undefined;
    const doubt = `It goes if Application ${key} syncs the new files before it gets its new spec. Change the two in separate merges.`;
    const sync = { ...this.view.targetOf(live), manifests, prunes: automation === 'Prunes' };
    return { application: live, sync, automation, reason: REASONS[automation], doubt };
  }

  /** Whether the object gets its new spec with no manual sync of an Application above it. In doubt it says yes. */
  private takesEffect(change: ApplicationChange | SetChange, seen = new Set<unknown>()): boolean {
    const { live, object, parent } = change;
    if (!parent || seen.has(change) || (live && hasSameSpec(live, object))) return true;
    // The new files act on the set under its old spec too.
    if ('generation' in change && change.interim) return true;
    const above = (parent.kind === 'Application' ? this.applications : this.sets).get(parent.key);
    if (!above) return true;
    const hasSpec = this.takesEffect(above, seen.add(change));
    if ('generation' in above) return hasSpec;
    const syncs = (one?: KubeObject): boolean => one !== undefined && automationOf(one) !== 'Nothing';
    if (hasSpec) return syncs(above.live) || syncs(above.object);
    return syncs(above.live) && (!above.changesSources || above.interim !== undefined);
  }
}

export function deletes(policy: SetChange['policy']): boolean {
  return policy === 'sync' || policy === 'create-delete';
}
