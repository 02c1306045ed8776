/**
 * Follows a change down through Applications and ApplicationSets. Each round renders and generates what the last one
 * left, and works out from the results what each object becomes. It ends when a round changes nothing.
 */
import { isDeepStrictEqual } from 'node:util';
import PQueue from 'p-queue';
import { own, type KubeObject } from '../model/object.ts';
import { ApplicationRenderer, type Context } from './application.ts';
import {
  clustersAfter,
  declaredBy,
  deploysHere,
  deploysToHub,
  isTrackedBy,
  managedBy,
  type Synced,
} from './declarations.ts';
import { doubtingDifferences, expecting, settle, type ByKey, type Expected, type State } from './expected.ts';
import { RENDER_LIMITS } from './limits.ts';
import { withoutSecretValues } from './manifests.ts';
import {
  SET_POLICIES,
  type ApplicationChange,
  type Generation,
  type Live,
  type Parent,
  type Progress,
  type Rendering,
  type SetChange,
  type SetPolicy,
} from './result.ts';
import { generateApplications, generatorsIn, reachesSet } from './sets/application-set.ts';
import type { ClusterSecret } from './sets/generators.ts';
import { namespacedName } from './spec.ts';
import { asUnknown, unknown, type UnknownRendering } from './unrenderable.ts';
import { applied, hasSameSources, hasSameSpec, regenerated } from './updates.ts';
import type { Manifest } from './manifests.ts';
import { textsAt } from './yaml.ts';

export interface FollowOptions {
  /** Manifests that were rendered elsewhere, by the Application's `namespace/name`. */
  readonly manifests?: Readonly<Record<string, readonly Manifest[]>>;
  /** Applications that were generated elsewhere, by the ApplicationSet's `namespace/name`. */
  readonly generated?: Readonly<Record<string, readonly Manifest[]>>;
  /** The total grows as nested Applications are found. */
  readonly onProgress?: (progress: Progress) => void;
}

interface Round {
  readonly state: State;
  readonly renderings: ByKey<Rendering>;
  readonly generations: ByKey<Generation>;
}

const UNCHANGED = { outcome: 'Unchanged' } as const;

function byKey(objects: readonly KubeObject[], kind: string): ByKey<KubeObject> {
  return new Map(objects.map((object) => [namespacedName(object), { ...object, kind }]));
}

async function mapValues<T, R>(map: ByKey<T>, transform: (value: T) => Promise<R>): Promise<ByKey<R>> {
  return new Map(await Promise.all([...map].map(async ([key, value]) => [key, await transform(value)] as const)));
}

export class Follower {
  private readonly applications: ByKey<KubeObject>;
  private readonly sets: ByKey<KubeObject>;
  private readonly renderings = new Map<string, Promise<Rendering>>();
  private readonly generations = new Map<string, Promise<Generation>>();
  /** It bounds the copies on the disk. A few more than the programs, so that no core waits for a copy. */
  private readonly queue: PQueue;
  private readonly progress = { done: 0, total: 0 };

  constructor(
    private readonly live: Live,
    private readonly context: Context,
    private readonly options: FollowOptions,
  ) {
    this.applications = byKey(live.applications, 'Application');
    this.sets = byKey(live.applicationSets, 'ApplicationSet');
    this.queue = new PQueue({ concurrency: context.programs.concurrency * 2 });
  }

  async follow(): Promise<{ applications: ApplicationChange[]; applicationSets: SetChange[] }> {
    let state: State = { applications: settle(this.applications, []), sets: settle(this.sets, []) };
    try {
      const first = await this.play(state);
      for (let depth = 0; ; depth++) {
        const round = depth === 0 ? first : await this.play(state);
        const next = this.after(round);
        if (isDeepStrictEqual(next, state)) return this.report(round, first);
        if (
          depth === RENDER_LIMITS.depth ||
          next.applications.size > this.applications.size + RENDER_LIMITS.applications
        )
          return this.report(await this.play(doubtingDifferences(state, next)), first);
        state = next;
      }
    } finally {
      this.queue.clear();
    }
  }

  private async play(state: State): Promise<Round> {
    const [renderings, generations] = await Promise.all([
      mapValues(
        state.applications,
        async ({ object, doubt }) => doubt ?? this.once(this.renderings, object, [], () => this.render(object)),
      ),
      mapValues(state.sets, async ({ object, doubt }) => {
        const clusters = generatorsIn(object, 'clusters').length > 0 ? state.clusters : undefined;
        return doubt ?? this.once(this.generations, object, clusters, () => this.generate(object, clusters));
      }),
    ]);
    return { state, renderings, generations };
  }

  private once<T>(
    known: Map<string, Promise<T | UnknownRendering>>,
    object: KubeObject,
    more: unknown,
    work: () => Promise<T>,
  ): Promise<T | UnknownRendering> {
    const key = JSON.stringify([namespacedName(object), object.spec, more]);
    const result = known.get(key) ?? work().catch(asUnknown);
    known.set(key, result);
    return result;
  }

  private async counted<T>(object: KubeObject, work: () => Promise<T>): Promise<T> {
    const tell = (): void => this.options.onProgress?.({ ...this.progress, name: namespacedName(object) });
    this.progress.total++;
    tell();
    try {
      return await this.queue.add(work);
    } finally {
      this.progress.done++;
      tell();
    }
  }

  private async render(application: KubeObject): Promise<Rendering> {
    const supplied = own(this.options.manifests, namespacedName(application));
    if (supplied) return { outcome: 'Rendered', manifests: supplied };
    const live = this.applications.get(namespacedName(application));
    const atHub = deploysHere(application, this.live.clusters) && this.live.atHub;
    const renderer = new ApplicationRenderer(application, { ...this.context, ...atHub });
    const sameSources = live !== undefined && hasSameSources(live, application);
    if (sameSources && !(await renderer.isReached())) return UNCHANGED;
    return { outcome: 'Rendered', manifests: await this.counted(application, () => renderer.render()) };
  }

  private async generate(set: KubeObject, changedClusters: readonly ClusterSecret[] | undefined): Promise<Generation> {
    const { clusters, newGitFileGlobbing = false } = this.live;
    const live = this.sets.get(namespacedName(set));
    const supplied = own(this.options.generated, namespacedName(set));
    const isSame = live && hasSameSpec(live, set) && !changedClusters && !supplied;
    if (isSame && !reachesSet(set, this.context.clone, newGitFileGlobbing)) return UNCHANGED;
    const context = { ...this.context, newGitFileGlobbing, clusters: clusters && (changedClusters ?? clusters) };
    const applications =
      supplied?.map((one) => ({ ...one, metadata: { ...one.metadata, namespace: set.metadata.namespace } })) ??
      (await this.counted(set, () => generateApplications(set, context)));
    const names = new Set(applications.map(namespacedName));
    const isOwned = ({ metadata }: KubeObject): boolean =>
      metadata.namespace === set.metadata.namespace &&
      (metadata.ownerReferences ?? []).some(
        ({ kind, name }) => kind === 'ApplicationSet' && name === set.metadata.name,
      );
    const dropped = [...this.applications].filter(([key, one]) => isOwned(one) && !names.has(key)).map(([key]) => key);
    return { outcome: 'Generated', applications, dropped };
  }

  private policyOf(set: KubeObject): SetPolicy {
    const { policy = 'sync', enablePolicyOverride = this.live.applicationSetController?.policy === undefined } =
      this.live.applicationSetController ?? {};
    const named = textsAt(set.spec, 'syncPolicy', 'applicationsSync')[0];
    const known = SET_POLICIES.find((one) => one === named);
    return (enablePolicyOverride && known) || policy;
  }

  private synced({ state, renderings }: Round): Synced[] {
    return [...state.applications].flatMap(([key, { object }]) => {
      const rendering = renderings.get(key);
      return rendering?.outcome === 'Rendered' ? [{ application: object, manifests: rendering.manifests }] : [];
    });
  }

  /** @param here Those that deploy to Argo CD's own cluster. */
  private declared(
    synced: readonly Synced[],
    here: ReadonlySet<Synced>,
    kind: 'Application' | 'ApplicationSet',
  ): Expected[] {
    return synced.flatMap((one) =>
      declaredBy(one, kind).flatMap((manifest) => {
        const live = (kind === 'Application' ? this.applications : this.sets).get(namespacedName(manifest));
        if (!here.has(one) && !(live && isTrackedBy(live, one.application))) return [];
        const parent = { kind: 'Application', key: namespacedName(one.application) } as const;
        return [expecting(parent, live ?? manifest, () => applied(live, manifest, one.application))];
      }),
    );
  }

  private after(round: Round): State {
    const synced = this.synced(round);
    const here = new Set(synced.filter(({ application }) => deploysToHub(application, this.live)));
    const generated = [...round.state.sets].flatMap(([key, { object: set }]) => {
      const generation = round.generations.get(key);
      const updates = ['sync', 'create-update'].includes(this.policyOf(set));
      return (generation?.outcome === 'Generated' ? generation.applications : []).map((application) => {
        const live = this.applications.get(namespacedName(application));
        const update = (): KubeObject => (live && !updates ? live : regenerated(live, application, set));
        return expecting({ kind: 'ApplicationSet', key }, live ?? application, update);
      });
    });
    const wanted = [...this.declared(synced, here, 'Application'), ...generated];
    // An Application that has given itself a new spec keeps it, even if it no longer renders itself.
    const keys = new Set(wanted.map(({ object }) => namespacedName(object)));
    const kept = [...round.state.applications].filter(
      ([key, { parent }]) => parent?.kind === 'Application' && parent.key === key && !keys.has(key),
    );
    const clusters = clustersAfter([...here], this.live.clusters, this.live.argoCdNamespace);
    return {
      applications: settle(this.applications, [...wanted, ...kept.map(([, expected]) => expected)]),
      sets: settle(this.sets, this.declared(synced, here, 'ApplicationSet')),
      ...(clusters && { clusters }),
    };
  }

  /** Who has let go of each live object of this kind. */
  private dropped(round: Round, kind: 'Application' | 'ApplicationSet'): ByKey<Parent> {
    const byApplications = this.synced(round).flatMap((one) => {
      const declared = new Set(declaredBy(one, kind).map(namespacedName));
      const parent: Parent = { kind: 'Application', key: namespacedName(one.application) };
      const live = kind === 'Application' ? this.applications : this.sets;
      const isHere = (object: KubeObject | undefined): boolean =>
        object !== undefined &&
        (deploysHere(one.application, this.live.clusters) || isTrackedBy(object, one.application));
      return managedBy(one.application, kind)
        .filter((key) => !declared.has(key) && isHere(live.get(key)))
        .map((key) => [key, parent] as const);
    });
    const bySets = [...round.generations].flatMap(([key, generation]) =>
      generation.outcome === 'Generated'
        ? generation.dropped.map((one) => [one, { kind: 'ApplicationSet', key }] as const)
        : [],
    );
    return new Map<string, Parent>([...byApplications, ...(kind === 'Application' ? bySets : [])]);
  }

  /** @param first The round in which every object still has its live spec. */
  private report(round: Round, first: Round): { applications: ApplicationChange[]; applicationSets: SetChange[] } {
    const changes = <R extends { outcome: string }>(
      kind: 'Application' | 'ApplicationSet',
      results: ByKey<R>,
    ): (Omit<ApplicationChange, 'rendering' | 'changesSources' | 'interim' | 'isAbandoned'> & { result: R })[] => {
      const [expected, before] =
        kind === 'Application' ? [round.state.applications, this.applications] : [round.state.sets, this.sets];
      const dropped = this.dropped(round, kind);
      return [...expected].flatMap(([key, { object, parent }]) => {
        const [live, result, droppedBy] = [before.get(key), results.get(key), dropped.get(key)];
        const same = live && hasSameSpec(live, object) && !droppedBy && result?.outcome === 'Unchanged';
        return result && !same ? [{ key, live, object, parent, droppedBy, result }] : [];
      });
    };
    const applications = changes('Application', round.renderings).map(({ result, ...change }): ApplicationChange => {
      const { key, live, object } = change;
      const [early, changesSources] = [first.renderings.get(key), !live || !hasSameSources(live, object)];
      const isDropped = change.droppedBy !== undefined && !change.parent && !changesSources;
      const hasInterim = changesSources && early?.outcome === 'Rendered' && !own(this.options.manifests, key);
      return {
        ...change,
        rendering:
          result.outcome === 'Rendered' ? { ...result, manifests: result.manifests.map(withoutSecretValues) } : result,
        changesSources,
        isAbandoned: isDropped && new ApplicationRenderer(object, this.context).lacksFolder(),
        interim: hasInterim ? early.manifests.map(withoutSecretValues) : undefined,
      };
    });
    const applicationSets = changes('ApplicationSet', round.generations).map(({ result, ...change }): SetChange => {
      const { key, live, object } = change;
      const early = first.generations.get(key);
      const hasInterim = live && !hasSameSpec(live, object) && early?.outcome === 'Generated';
      const interim = hasInterim ? { dropped: early.dropped, policy: this.policyOf(live) } : undefined;
      return { ...change, policy: this.policyOf(object), generation: result, interim };
    });
    return { applications, applicationSets: [...applicationSets, ...this.unreadSets()] };
  }

  /** The sets that own a live Application, and are not among the live ones themselves. */
  private unreadSets(): SetChange[] {
    const owners = [...this.applications.values()].flatMap(({ metadata: { namespace, ownerReferences = [] } }) =>
      ownerReferences.flatMap(({ kind, name }) => (kind === 'ApplicationSet' ? { metadata: { namespace, name } } : [])),
    );
    const generation = unknown('It owns Applications, but is not among the ApplicationSets that were read.');
    return [...byKey(owners, 'ApplicationSet')].flatMap(([key, object]) =>
      this.sets.has(key) ? [] : { key, object, policy: 'sync', generation },
    );
  }
}
