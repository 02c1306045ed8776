/** A DeletionProfile that has been checked and compiled, and what must be read for it. */
import type { Catalog } from '../../model/catalog.ts';
import type { Kind } from '../../model/kind.ts';
import type { FieldPath } from '../../model/object.ts';
import type { Formula } from '../cel/cel.ts';
import { resolveKinds } from '../kinds.ts';
import type { Matcher, ObjectSet } from '../policy.ts';
import type { ProfileDocument, ProfileRuleSpec } from './schema.ts';

export interface ProfileLookup {
  readonly name: string;
  readonly from: ObjectSet;
  readonly reference?: Formula;
}

export interface ProfileRule {
  readonly name: string;
  readonly spec: ProfileRuleSpec;
  readonly children?: ObjectSet;
  readonly matchers: readonly Matcher[];
  readonly everyInstanceOf?: Formula;
  readonly when?: Formula;
  readonly requires?: ObjectSet;
  readonly unless?: ObjectSet;
}

export interface Profile {
  readonly name: string;
  readonly document: ProfileDocument;
  readonly parent: ObjectSet;
  readonly lookups: readonly ProfileLookup[];
  readonly rules: readonly ProfileRule[];
  /** What the rules read of the parent's Namespace, if they read it. */
  readonly namespace?: ObjectSet;
  /** Another profile about its kinds is invalid or may not have been read, so this one does not say all that the operator deletes. */
  readonly isPartial?: boolean;
}

/** The kinds of a set. Children that name no kind may be of any. */
export function kindsOfSet({ spec }: Pick<ObjectSet, 'spec'>, catalog: Catalog): readonly Kind[] {
  return (spec.kinds ?? spec.categories) ? resolveKinds(spec, catalog).kinds : catalog.watchable();
}

/** The parents and the children. */
export function familySetsOf({ parent, rules }: Profile): ObjectSet[] {
  return [parent, ...rules.flatMap(({ children }) => children ?? [])];
}

/** The sets that only switch rules on and off. Their objects can be in any namespace. */
export function switchSetsOf({ lookups, rules, namespace }: Profile): ObjectSet[] {
  const sets = [
    namespace,
    ...lookups.map(({ from }) => from),
    ...rules.flatMap(({ requires, unless }) => [requires, unless]),
  ];
  return sets.filter((set) => set !== undefined);
}

/** Each kind of the sets, with the fields that are read of it. */
export function fieldsOfSets(
  sets: readonly ObjectSet[],
  catalog: Catalog,
): { kind: Kind; paths: readonly FieldPath[] }[] {
  return sets.flatMap((set) => kindsOfSet(set, catalog).map((kind) => ({ kind, paths: set.reads })));
}

export function hasEditRule({ rules }: Profile): boolean {
  return rules.some(({ spec }) => spec.trigger === 'Edit');
}
