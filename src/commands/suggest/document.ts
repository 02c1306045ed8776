/** Puts rules together into a policy, with its name and its `ancestorKinds`. */
import type { Evidence } from '../../infer/evidence/evidence.ts';
import type { Inventory } from '../../infer/inventory.ts';
import type { PolicyResult } from '../../link/context.ts';
import { allOwners, type CachedObject } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';
import { kindIdOf, POLICY, type Kind } from '../../model/kind.ts';
import { compilePolicy } from '../../policy/compile.ts';
import { LIMITS } from '../../policy/limits.ts';
import type { Policy } from '../../policy/policy.ts';
import type { MatcherSpec } from '../../policy/schema/matchers.ts';
import type { RuleSpec } from '../../policy/schema/schema.ts';

export type RuleDraft = Omit<RuleSpec, 'name'>;

export function matcherType(matcher: MatcherSpec | undefined): string {
  return Object.keys(matcher ?? {}).join();
}

export interface SuggestedRule {
  readonly draft: RuleDraft;
  /** The children that the rule was drafted for. */
  readonly children: readonly CachedObject[];
  /** Empty for a rule that needs no inference: one that only protects, or that follows ownerReferences. */
  readonly evidence: readonly Evidence[];
  /** Sentences for the user, such as why the rule has its link. */
  readonly remarks: readonly string[];
  /** The dry run's result for each object that the rule matches. */
  readonly results: readonly PolicyResult[];
  /** Objects besides the parents whose owners the controller will read for this rule. */
  readonly walksFrom?: readonly CachedObject[];
  /** It also matches children that another policy links, which must keep precedence. */
  readonly overlaps?: boolean;
}

export interface ParentRule extends SuggestedRule {
  readonly parentKind: Kind;
}

export interface Suggestion {
  readonly name: string;
  /** Its name was chosen to sort after those of other policies. */
  readonly yields: boolean;
  readonly rules: readonly (SuggestedRule & { readonly name: string })[];
  readonly document: object;
}

/** Of two policies that match a child, the first by name wins, so this prefix lets every other one go first. */
const YIELDING_PREFIX = 'zz-';
/** This sorts after those too, because any link is better than protection alone. */
const PROTECT_POLICY = 'zzz-protect';

function documentOf(
  name: string,
  parent: Kind | undefined,
  rules: readonly object[],
  ancestorKinds: string[] = [],
): object {
  const spec = {
    mode: 'Audit',
    ...(parent && { parent: { kinds: [parent.id] } }),
    ...(ancestorKinds.length > 0 && { ancestorKinds }),
    rules,
  };
  return { apiVersion: POLICY.apiVersion, kind: POLICY.kind, metadata: { name }, spec };
}

/** The draft as a policy of its own. The list is empty if it is not valid, as when a name template is too long. */
export function compileDraft(name: string, parent: Kind | undefined, draft: RuleDraft): Policy[] {
  return [compilePolicy(documentOf(name, parent, [{ name: 'draft', ...draft }])).policy ?? []].flat();
}

export function policiesIn(suggestions: readonly Suggestion[]): Policy[] {
  return suggestions.flatMap(({ document }) => compilePolicy(document).policy ?? []);
}

/** The kinds of the objects' owners, at any depth. The controller reads them, so `generate rbac` must know of them. */
function ancestorKindsOf(objects: Iterable<CachedObject>, { snapshot }: Inventory): Set<string> {
  const [kinds, seen] = [new Set<string>(), new Set(objects)];
  for (const object of seen) {
    for (const reference of allOwners(object)) {
      const id = kindIdOf(reference);
      if (snapshot.cache.catalog.find(id)) kinds.add(id);
      const owner = snapshot.store.get(id, object.namespace, reference.name);
      if (owner) seen.add(owner);
    }
  }
  return kinds;
}

/** Merges rules that differ only in the children's kinds. */
function merged(rules: readonly SuggestedRule[]): SuggestedRule[] {
  const apartFromKinds = ({ draft }: SuggestedRule): string =>
    JSON.stringify({ ...draft, children: { ...draft.children, kinds: undefined } });
  return [...groupBy(rules, apartFromKinds).values()].map((alike) => {
    const [{ draft }] = alike;
    const kinds = [...new Set(alike.flatMap((one) => one.draft.children.kinds ?? []))].sort();
    return {
      draft: { ...draft, children: { ...draft.children, kinds } },
      children: alike.flatMap(({ children }) => children),
      evidence: alike.flatMap(({ evidence }) => evidence),
      remarks: [...new Set(alike.flatMap(({ remarks }) => remarks))],
      results: alike.flatMap(({ results }) => results),
    };
  });
}

export function freeName(preferred: string, taken: Set<string>): string {
  const stem = preferred
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, LIMITS.nameLength - 4)
    .replace(/-$/, '');
  let name = stem;
  for (let n = 2; taken.has(name); n++) name = `${stem}-${n}`;
  taken.add(name);
  return name;
}

function ruleName({ children, match, link }: RuleDraft): string {
  const subject = children.kinds?.length === 1 ? children.kinds[0]?.split('.')[0] : 'children';
  if (link === 'None') return `${subject}-health`;
  return match ? `${subject}-by-${matcherType(match[0])}` : `protect-${subject}`;
}

/** @param parentKind Undefined for rules that only protect. */
export function suggestionOf(
  parentKind: Kind | undefined,
  all: readonly SuggestedRule[],
  taken: Set<string>,
  inventory: Inventory,
): Suggestion {
  const ruleNames = new Set<string>();
  const rules = merged(all)
    .slice(0, LIMITS.rules)
    .map((rule) => ({ ...rule, name: freeName(ruleName(rule.draft), ruleNames) }));
  const prefix = all.some(({ overlaps }) => overlaps) ? YIELDING_PREFIX : '';
  const name = freeName(parentKind ? prefix + parentKind.id : PROTECT_POLICY, taken);
  const parents = (parentKind && inventory.snapshot.store.indexer(parentKind.id)?.entries()) ?? [];
  const ancestors = ancestorKindsOf([...parents, ...all.flatMap(({ walksFrom = [] }) => walksFrom)], inventory);
  const ancestorKinds = [...ancestors].filter((id) => id !== parentKind?.id).sort();
  const specs = rules.map(({ name, draft }) => ({ name, ...draft }));
  return {
    name,
    yields: prefix !== '' || !parentKind,
    rules,
    document: documentOf(name, parentKind, specs, ancestorKinds.slice(0, LIMITS.kinds)),
  };
}
