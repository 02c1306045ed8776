/** Drafts policies: links where a parent can be told, roll-ups over failed children, and protection for the rest. */
import type { Snapshot } from '../../evaluator/snapshot.ts';
import type { FailedChild } from '../../infer/failed-children.ts';
import { isAtRisk } from '../../infer/infer-parents.ts';
import type { InferredParent } from '../../infer/inferred-parent.ts';
import type { Inventory, ObjectReader } from '../../infer/inventory.ts';
import type { PolicyResult } from '../../link/context.ts';
import { keyOf, type CachedObject } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';
import { policiesIn, suggestionOf, type ParentRule, type Suggestion } from './document.ts';
import { dryRun } from './dry-run.ts';
import { protectRules } from './link-choice.ts';
import { isExact, linkRules, loadFor, type DryRunContext } from './link-rules.ts';
import { patternsIn, pinnedEvidence } from './patterns.ts';
import { ownerRollUps, withRollUp } from './roll-up.ts';
import { compareText } from '../../model/text.ts';

export interface ChildrenToCover {
  /** The children that may be linked, for each of which exactly one parent was inferred. */
  readonly inferred: readonly InferredParent[];
  /** Whether the child justifies a link. A rule may link other children too, but none is drafted for them. */
  readonly needsLink: (child: CachedObject) => boolean;
  /** The children that get a `Protect` rule unless a link makes them safe. */
  readonly atRisk: readonly CachedObject[];
  readonly failed: readonly FailedChild[];
  /** The parent's UID for each child that an installed or shipped policy links, by the child's key. */
  readonly covered: ReadonlyMap<string, string | undefined>;
}

export interface Drafts {
  readonly suggestions: readonly Suggestion[];
  /** What the policies together would do to each object, by its key. */
  readonly results: ReadonlyMap<string, PolicyResult>;
}

function resultsOf(suggestions: readonly Suggestion[], snapshot: Snapshot): Map<string, PolicyResult> {
  return new Map([...dryRun(policiesIn(suggestions), snapshot)].map(([entry, result]) => [keyOf(entry), result]));
}

/** A Protect rule with a matcher does nothing for a child that Argo CD does not track. */
function isWorthLinking(link: string | undefined, child: CachedObject, inventory: Inventory): boolean {
  return link !== 'Protect' || isAtRisk(child, inventory);
}

function takenNames({ installed, shipped }: Inventory): Set<string> {
  return new Set([...installed, ...shipped.keys()]);
}

/** One policy for each kind of parent. Their names are added to `taken`. */
function byParent(rules: readonly ParentRule[], inventory: Inventory, taken = takenNames(inventory)): Suggestion[] {
  return [...groupBy(rules, ({ parentKind }) => parentKind)]
    .sort(([a], [b]) => compareText(a.id, b.id))
    .map(([kind, ofKind]) => suggestionOf(kind, ofKind, taken, inventory));
}

/** Rules that are correct alone can still conflict. If they do, each is tried with those accepted before it. */
function withoutConflicts(rules: readonly ParentRule[], context: DryRunContext): readonly ParentRule[] {
  const agree = (some: readonly ParentRule[]): boolean => {
    const results = dryRun(policiesIn(byParent(some, context.inventory)), context.snapshot);
    const evidence = some.flatMap((rule) => rule.evidence);
    return isExact(new Map([...results].filter(([, { parent }]) => parent)), evidence, context);
  };
  if (agree(rules)) return rules;
  const accepted: ParentRule[] = [];
  for (const rule of rules) if (agree([...accepted, rule])) accepted.push(rule);
  return accepted;
}

export async function draftPolicies(
  children: ChildrenToCover,
  inventory: Inventory,
  reader: ObjectReader,
): Promise<Drafts> {
  const { inferred, needsLink, atRisk, failed, covered } = children;
  const evidence = [...inferred.flatMap((one) => one.evidence), ...pinnedEvidence(inferred, inventory)];
  const patterns = patternsIn(evidence, inventory).filter(({ evidence, drafts }) =>
    evidence.some(({ child }) => needsLink(child) && isWorthLinking(drafts[0]?.link, child, inventory)),
  );
  if (patterns.length + atRisk.length + failed.length === 0) return { suggestions: [], results: new Map() };
  const snapshot = await loadFor(patterns, reader);
  const parents = new Map(inferred.map(({ child, parents: [parent] }) => [keyOf(child), parent?.uid]));
  const context: DryRunContext = { snapshot, inventory, inferred: parents, covered };
  const links = withoutConflicts(linkRules(patterns, needsLink, context), context);

  // A pinned rule will not protect the next child, so it does not make a Protect rule needless.
  const lasting = links.filter((rule) => !rule.evidence.some(({ pinned }) => pinned));
  const linked = resultsOf(byParent(lasting, inventory), snapshot);
  const unsafe = atRisk.filter((child) => isAtRisk(child, inventory, linked.get(keyOf(child))?.desired));
  const taken = takenNames(inventory);
  const suggestions = [
    ...byParent(
      [...links.map((rule) => withRollUp(rule, failed)), ...ownerRollUps(failed, inventory)],
      inventory,
      taken,
    ),
    ...(unsafe.length > 0 ? [suggestionOf(undefined, protectRules(unsafe, inventory), taken, inventory)] : []),
  ].filter((one) => policiesIn([one]).length > 0);
  const readsMore = unsafe.length + failed.length > 0;
  return {
    suggestions,
    results: resultsOf(suggestions, readsMore ? await reader.load(policiesIn(suggestions)) : snapshot),
  };
}
