/** What each Application and ApplicationSet is expected to become, as a change is followed through them. */
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../model/group-by.ts';
import type { KubeObject } from '../model/object.ts';
import { listed } from '../model/text.ts';
import type { Parent } from './result.ts';
import type { ClusterSecret } from './sets/generators.ts';
import { namespacedName } from './spec.ts';
import { asUnknown, unknown, type UnknownRendering } from './unrenderable.ts';
import { hasSameSpec } from './updates.ts';

/** What an object will be. With `doubt`, Kinship cannot tell, and the object is a guess. */
export interface Expected {
  readonly object: KubeObject;
  readonly parent?: Parent;
  readonly doubt?: UnknownRendering;
}

export type ByKey<T> = ReadonlyMap<string, T>;

export interface State {
  readonly applications: ByKey<Expected>;
  readonly sets: ByKey<Expected>;
  /** Set if the change's manifests hold or drop a cluster Secret. */
  readonly clusters?: readonly ClusterSecret[];
}

export function expecting(parent: Parent, fallback: KubeObject, update: () => KubeObject): Expected {
  try {
    return { object: update(), parent };
  } catch (error) {
    return { object: fallback, parent, doubt: asUnknown(error) };
  }
}

/** The live objects, overlaid with what their parents want. */
export function settle(live: ByKey<KubeObject>, wanted: readonly Expected[]): ByKey<Expected> {
  const result = new Map([...live].map(([key, object]): [string, Expected] => [key, { object }]));
  for (const [key, [first, ...others]] of groupBy(wanted, ({ object }) => namespacedName(object))) {
    const rivals = others.filter(({ object }) => !hasSameSpec(object, first.object));
    const names = listed([first, ...rivals].map(({ parent }) => `${parent?.kind} ${parent?.key}`));
    result.set(key, rivals.length > 0 ? { ...first, doubt: unknown(`${names} give it different specs.`) } : first);
  }
  return result;
}

/** When the rounds do not end, whatever would still change is unknown, and so is whatever keeps creating more. */
export function doubtingDifferences(state: State, next: State): State {
  const doubt = unknown('Applications and ApplicationSets keep changing or creating one another.');
  const unsettled = (now: ByKey<Expected>, then: ByKey<Expected>): [string, Expected][] =>
    [...now, ...then].filter(([key]) => !isDeepStrictEqual(now.get(key), then.get(key)));
  const all = [...unsettled(state.applications, next.applications), ...unsettled(state.sets, next.sets)];
  const keys = new Set(all.flatMap(([key, { parent }]) => [key, parent?.key]));
  const marked = (now: ByKey<Expected>, everything = false): ByKey<Expected> =>
    new Map([...now].map(([key, one]) => [key, everything || keys.has(key) ? { ...one, doubt } : one]));
  return {
    ...state,
    applications: marked(state.applications),
    sets: marked(state.sets, !isDeepStrictEqual(state.clusters, next.clusters)),
  };
}
