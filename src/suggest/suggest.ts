/** Drafts policies: links where a parent can be told, roll-ups over failed children, and protection for the rest. */
import type { Snapshot } from '../evaluator/snapshot.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { PolicyResult } from '../link/context.ts';
import { keyOf, type CachedObject } from '../model/cached-object.ts';
import { groupBy } from '../model/group-by.ts';
import type { Kind } from '../model/kind.ts';
import { policiesIn, suggestionOf, type SuggestedRule, type Suggestion } from './document.ts';
import { patternsIn } from './draft.ts';
import { dryRun } from './dry-run.ts';
import type { FailedChild } from './failed-children.ts';
import { isAtRisk } from './infer-parents.ts';
import type { InferredParent } from './inferred-parent.ts';
import { isExact, linkRules, loadFor, type Parentage } from './link-rules.ts';
import { protectRules } from './protect.ts';
import type { ObjectReader } from './reader.ts';
import { ownerRollUps, withRollUp } from './roll-up.ts';

export interface Brief {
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

export async function draftPolicies(brief: Brief, inventory: Inventory, reader: ObjectReader): Promise<Drafts> {
  const { inferred, needsLink, atRisk, failed, covered } = brief;
  const patterns = patternsIn(
    inferred.flatMap(({ evidence }) => evidence),
    inventory,
  ).filter(({ evidence, drafts }) =>
    evidence.some(({ child }) => needsLink(child) && isWorthLinking(drafts[0]?.link, child, inventory)),
  );
  if (patterns.length + atRisk.length + failed.length === 0) return { suggestions: [], results: new Map() };
  const snapshot = await loadFor(patterns, reader);
  const parentage: Parentage = {
    inferred: new Map(inferred.map(({ child, parents: [parent] }) => [keyOf(child), parent?.uid])),
    covered,
  };
  const links = linkRules(patterns, snapshot, { parentage, needsLink, inventory });

  const taken = new Set([...inventory.installed, ...inventory.shipped.keys()]);
  const byParent = (rules: readonly [Kind, SuggestedRule][], names: Set<string>): Suggestion[] =>
    [...groupBy(rules, ([kind]) => kind)]
      .sort(([a], [b]) => (a.id < b.id ? -1 : 1))
      .map(([kind, ofKind]) =>
        suggestionOf(
          kind,
          ofKind.map(([, rule]) => rule),
          names,
          inventory,
        ),
      );
  const agree = (rules: readonly [Kind, SuggestedRule][]): boolean => {
    const results = [...dryRun(policiesIn(byParent(rules, new Set(taken))), snapshot)].filter(
      ([, { parent }]) => parent,
    );
    return isExact(
      new Map(results),
      rules.flatMap(([, { evidence }]) => evidence),
      parentage,
      inventory,
    );
  };
  // Rules that are correct alone can still conflict. If they do, each is tried with those accepted before it.
  const accepted = agree(links)
    ? links
    : links.reduce<typeof links>((kept, rule) => (agree([...kept, rule]) ? [...kept, rule] : kept), []);

  const linked = resultsOf(byParent(accepted, new Set(taken)), snapshot);
  const unsafe = atRisk.filter((child) => isAtRisk(child, inventory, linked.get(keyOf(child))?.desired));
  const rules = accepted.map(([kind, rule]): [Kind, SuggestedRule] => [kind, withRollUp(rule, failed)]);
  const suggestions = [
    ...byParent([...rules, ...ownerRollUps(failed, inventory)], taken),
    ...(unsafe.length > 0 ? [suggestionOf(undefined, protectRules(unsafe, inventory), taken, inventory)] : []),
  ].filter((one) => policiesIn([one]).length > 0);
  const isLinksOnly = unsafe.length + failed.length === 0;
  return {
    suggestions,
    results: isLinksOnly ? linked : resultsOf(suggestions, await reader.load(policiesIn(suggestions))),
  };
}
