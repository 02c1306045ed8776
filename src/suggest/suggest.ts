/** Builds policies from the draft rules that, in a dry run, link exactly the children they were inferred from. */
import { isEmpty } from '../link/patch.ts';
import type { PolicyResult } from '../link/context.ts';
import { keyOf, type CachedObject } from '../model/cached-object.ts';
import type { Kind } from '../model/kind.ts';
import { compilePolicy } from '../policy/compile.ts';
import { LIMITS } from '../policy/limits.ts';
import type { Policy } from '../policy/policy.ts';
import type { Snapshot } from '../evaluator/snapshot.ts';
import { WEIGHT, type Evidence } from './evidence/evidence.ts';
import { documentOf, matcherType, patternsIn, type Pattern, type RuleDraft } from './draft.ts';
import { groupBy } from '../model/group-by.ts';
import { type InferredParent } from './inferred-parent.ts';
import { dryRun } from './dry-run.ts';

export interface SuggestedRule {
  readonly draft: RuleDraft;
  readonly evidence: readonly Evidence[];
  /** The dry run's result for each object that the rule matches. */
  readonly results: readonly PolicyResult[];
}

export interface Suggestion {
  readonly name: string;
  readonly parentKind: Kind;
  readonly rules: readonly (SuggestedRule & { readonly name: string })[];
  readonly document: object;
}

export interface SuggestOptions {
  /** The children for which exactly one parent was inferred. */
  readonly inferred: readonly InferredParent[];
  /** Whether the child justifies a rule. A rule may link other children too, but none is drafted for them. */
  readonly needsLink: (child: CachedObject) => boolean;
  readonly takenNames: ReadonlySet<string>;
  /** Loads a snapshot with the kinds and fields that these policies need. */
  readonly load: (policies: readonly Policy[]) => Promise<Snapshot>;
}

/** The reasons that mean the parent was found, even if Argo CD's tracking does not let a link show the child. */
const FOUND = ['Linked', 'Protected', 'LabelTracking', 'ParentNotTracked'];
const LEFT_ALONE = ['ManagedByGit', 'AlreadyOwned'];

function compiled(name: string, parent: Kind, draft: RuleDraft): Policy[] {
  return [compilePolicy(documentOf(name, parent, [{ name: 'draft', ...draft }])).policy ?? []].flat();
}

/** @param parents The UID of each known child's parent, by the child's key. */
function isExact(
  results: ReadonlyMap<CachedObject, PolicyResult>,
  evidence: readonly Evidence[],
  parents: ReadonlyMap<string, string | undefined>,
): boolean {
  // With strong evidence an object is a child even after its parent has gone, so a rule is right to protect it.
  const isStrong = evidence.every(({ weight }) => weight >= WEIGHT.related);
  const found = new Set<string>();
  for (const [entry, { reason, parent, desired }] of results) {
    if (LEFT_ALONE.includes(reason) || entry.deleting) continue;
    if (parent ? parent.uid !== parents.get(keyOf(entry)) : !isEmpty(desired) && !isStrong) return false;
    if (FOUND.includes(reason)) found.add(keyOf(entry));
  }
  return evidence.every(({ child }) => found.has(keyOf(child)));
}

/** Merges rules that differ only in the children's kinds. */
function merged(rules: readonly SuggestedRule[]): SuggestedRule[] {
  const apartFromKinds = ({ draft }: SuggestedRule): string =>
    JSON.stringify({ ...draft, children: draft.children.selector });
  return [...groupBy(rules, apartFromKinds).values()].map((alike) => {
    const [{ draft }] = alike;
    const kinds = alike.flatMap((one) => one.draft.children.kinds).sort();
    return {
      draft: { ...draft, children: { ...draft.children, kinds } },
      evidence: alike.flatMap(({ evidence }) => evidence),
      results: alike.flatMap(({ results }) => results),
    };
  });
}

function freeName(preferred: string, taken: Set<string>): string {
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

function suggestionOf(parentKind: Kind, all: readonly SuggestedRule[], taken: Set<string>): Suggestion {
  const ruleNames = new Set<string>();
  const rules = merged(all)
    .slice(0, LIMITS.rules)
    .map((rule) => {
      const { children, match } = rule.draft;
      const subject = children.kinds.length === 1 ? children.kinds[0]?.split('.')[0] : 'children';
      return { ...rule, name: freeName(`${subject}-by-${matcherType(match[0])}`, ruleNames) };
    });
  const name = freeName(parentKind.id, taken);
  const specs = rules.map(({ name, draft }) => ({ name, ...draft }));
  return { name, parentKind, rules, document: documentOf(name, parentKind, specs) };
}

export async function suggestPolicies(options: SuggestOptions): Promise<Suggestion[]> {
  const { inferred, needsLink, takenNames, load } = options;
  const patterns = patternsIn(inferred.flatMap(({ evidence }) => evidence)).filter(({ evidence }) =>
    evidence.some(({ child }) => needsLink(child)),
  );
  if (patterns.length === 0) return [];
  const snapshot = await load(
    patterns.flatMap(({ parentKind, drafts }, i) =>
      drafts.flatMap((one) => compiled(`draft-${i}`, parentKind, one)).slice(0, 1),
    ),
  );
  const parents = new Map(inferred.map(({ child, parents: [parent] }) => [keyOf(child), parent?.uid]));
  const firstExact = ({ parentKind, drafts, evidence }: Pattern): SuggestedRule | undefined => {
    for (const draft of drafts) {
      const results = dryRun(compiled('draft', parentKind, draft), snapshot);
      if (isExact(results, evidence, parents)) return { draft, evidence, results: [...results.values()] };
    }
    return undefined;
  };

  const covered = new Set<CachedObject>();
  const kept = new Map<Kind, SuggestedRule[]>();
  for (const pattern of patterns) {
    const rule = pattern.evidence.some(({ child }) => needsLink(child) && !covered.has(child)) && firstExact(pattern);
    if (!rule) continue;
    rule.evidence.forEach(({ child }) => covered.add(child));
    kept.set(pattern.parentKind, [...(kept.get(pattern.parentKind) ?? []), rule]);
  }

  // Rules that are correct alone can still conflict, so each policy is tried together with those accepted before it.
  const [suggestions, taken]: [Suggestion[], Set<string>] = [[], new Set(takenNames)];
  for (const [parentKind, rules] of [...kept].sort(([a], [b]) => (a.id < b.id ? -1 : 1))) {
    const all = [...suggestions, suggestionOf(parentKind, rules, taken)];
    const policies = all.flatMap(({ document }) => compilePolicy(document).policy ?? []);
    const evidence = all.flatMap((one) => one.rules.flatMap((rule) => rule.evidence));
    const results = [...dryRun(policies, snapshot)].filter(([, { parent }]) => parent);
    if (isExact(new Map(results), evidence, parents)) suggestions.push(...all.slice(-1));
  }
  return suggestions;
}
