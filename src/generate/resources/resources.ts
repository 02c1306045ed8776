/** Resolves the kinds that a policy names to API groups and plural resource names, which RBAC and admission use. */
import type { Catalog } from '../../model/catalog.ts';
import { groupBy } from '../../model/group-by.ts';
import { kindId, type Kind } from '../../model/kind.ts';
import { discoveryFailure, parseKindName, resolveKinds } from '../../policy/kinds.ts';
import type { ObjectSetSpec } from '../../policy/schema/sets.ts';
import { KNOWN_KINDS } from '../../model/known-kinds.ts';
import { BUILTIN_GROUPS } from '../../model/builtin-kinds.ts';
import { compareText } from '../../model/text.ts';

export interface Resource {
  readonly group: string;
  /** `*` stands for every kind of the group, including those that are defined later. */
  readonly plural: string;
  /** Set only if the policy names a version. */
  readonly version?: string;
  /** Undefined for `*`. */
  readonly kind?: Kind;
}

export interface Resources {
  readonly resources: readonly Resource[];
  /** A message for each name that could not be resolved. */
  readonly unknown: readonly string[];
}

export interface ResourceOptions {
  /** API groups whose every kind is taken to be in the categories that policies name. */
  readonly categoryGroups?: readonly string[];
}

export function resourceOf(kind: Kind, version?: string): Resource {
  return { group: kind.group, plural: kind.plural, version, kind };
}

function resourcesNamed(text: string, catalog: Catalog): Resource[] | string {
  const { kind, group, version } = parseKindName(text);
  // In a built-in group, `*` would also reach subresources such as `pods/exec`, so its kinds are listed one by one.
  if (kind === '*' && group && !BUILTIN_GROUPS.has(group)) {
    const { kinds } = resolveKinds({ kinds: [text] }, catalog);
    return [{ group, plural: '*', version }, ...kinds.map((one) => resourceOf(one, version))];
  }
  const served = resolveKinds({ kinds: [text] }, catalog);
  // A resource has the same name at every version.
  const known = KNOWN_KINDS.find(kindId(kind, group ?? ''));
  const kinds = served.kinds.length > 0 ? served.kinds : known ? [known] : [];
  if (kinds.length > 0) return kinds.map((one) => resourceOf(one, version));
  return (
    served.unknown?.message ??
    `the resource name of ${text} is not known: use a cluster that serves it, or give its CRD with --crds`
  );
}

export function resourcesOf(
  { kinds = [], categories }: Pick<ObjectSetSpec, 'kinds' | 'categories'>,
  catalog: Catalog,
  { categoryGroups = [] }: ResourceOptions = {},
): Resources {
  const names = [...kinds, ...(categories ? categoryGroups.map((group) => `*.${group}`) : [])];
  const found = names.map((text) => resourcesNamed(text, catalog));
  return {
    resources: [
      ...found.flatMap((one) => (typeof one === 'string' ? [] : one)),
      ...resolveKinds({ categories }, catalog).kinds.map((kind) => resourceOf(kind)),
    ],
    unknown: found.filter((one) => typeof one === 'string'),
  };
}

export interface CategoryCoverage {
  /** The categories of which no kind is known. */
  readonly empty: readonly string[];
  readonly remarks: readonly string[];
}

/** RBAC and admission cannot select by category, so this says what is missed. `outcome` describes the effect. */
export function categoryCoverage(
  categories: readonly string[],
  catalog: Catalog,
  { categoryGroups = [] }: ResourceOptions,
  outcome: (empty: readonly string[]) => string = () => 'NONE IS COVERED',
): CategoryCoverage {
  const all = categoryGroups.length > 0 ? [] : [...new Set(categories)];
  const empty = all.filter((category) => resolveKinds({ categories: [category] }, catalog).kinds.length === 0);
  const served = all.filter((category) => !empty.includes(category));
  const remedy = 'generate again with a cluster that serves them, or name their API groups with --category-groups';
  const unanswered = served.length > 0 ? [...catalog.doubtful] : [];
  const remarks = [
    empty.length > 0 && `no kind of category ${empty.join(' or ')} is known, so ${outcome(empty)}: ${remedy}`,
    served.length > 0 && `kinds that join category ${served.join(' or ')} later are not covered: ${remedy}`,
    ...unanswered.map((group) => `${discoveryFailure(group).message}, so none of them is covered`),
  ];
  return { empty, remarks: remarks.filter((remark) => remark !== false) };
}

/** The names for one rule of a Role or an admission policy: sorted, and only `*` if that is among them. */
export function pluralsOf(resources: readonly Resource[]): string[] {
  const plurals = new Set(resources.map(({ plural }) => plural));
  return plurals.has('*') ? ['*'] : [...plurals].sort();
}

/** Groups the items by a key, in the order of the keys. */
export function sortedGroups<T>(items: readonly T[], keyOf: (item: T) => string): [T, ...T[]][] {
  return [...groupBy(items, keyOf)].sort(([a], [b]) => compareText(a, b)).map(([, group]) => group);
}

/** The kinds as a role's rules name them, but for the verbs. */
export function resourcesByGroup(kinds: readonly Kind[]): { apiGroups: string[]; resources: string[] }[] {
  return sortedGroups(kinds, ({ group }) => group).map((alike) => ({
    apiGroups: [alike[0].group],
    resources: alike.map(({ plural }) => plural).sort(),
  }));
}
