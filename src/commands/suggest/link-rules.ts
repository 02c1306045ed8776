/** Keeps the draft rules that, in a dry run, link the children that they were inferred from, and nothing else. */
import type { KindFields } from '../../cache/watch-plan.ts';
import type { Snapshot } from '../../evaluator/snapshot.ts';
import { WEIGHT, type Evidence } from '../../infer/evidence/evidence.ts';
import { isAtRisk } from '../../infer/infer-parents.ts';
import type { Inventory, ObjectReader } from '../../infer/inventory.ts';
import type { PolicyResult } from '../../link/context.ts';
import { isEmpty } from '../../link/patch.ts';
import { keyOf, type CachedObject } from '../../model/cached-object.ts';
import { compileDraft, type ParentRule } from './document.ts';
import { dryRun } from './dry-run.ts';
import type { Pattern } from './patterns.ts';

/** What drafts are tried against. Both maps go from a child's key to its parent's UID. */
export interface DryRunContext {
  readonly snapshot: Snapshot;
  readonly inventory: Inventory;
  readonly inferred: ReadonlyMap<string, string | undefined>;
  /** The children that an installed or shipped policy links. */
  readonly covered: ReadonlyMap<string, string | undefined>;
}

/** The reasons that mean the parent was found, even if Argo CD's tracking does not let a link show the child. */
const FOUND = ['Linked', 'Protected', 'LabelTracking', 'ParentNotTracked', 'StaleTrackingId'];
const LEFT_ALONE = ['ManagedByGit', 'AlreadyOwned'];

export function isExact(
  results: ReadonlyMap<CachedObject, PolicyResult>,
  evidence: readonly Evidence[],
  { inferred, covered, inventory }: DryRunContext,
): boolean {
  // With strong evidence an object is a child even after its parent has gone, so a rule is right to protect it.
  const isStrong = evidence.every(({ weight, needsMark }) => weight >= WEIGHT.related && !needsMark);
  const needsProtection = ({ kind, namespace, name }: CachedObject): boolean => {
    const entry = inventory.snapshot.store.get(kind.id, namespace, name);
    return entry !== undefined && isAtRisk(entry, inventory);
  };
  const found = new Set<string>();
  for (const [entry, { reason, parent, desired }] of results) {
    if (LEFT_ALONE.includes(reason) || entry.deleting) continue;
    const key = keyOf(entry);
    if (parent && parent.uid !== (inferred.get(key) ?? covered.get(key))) return false;
    if (!parent && !isEmpty(desired) && !isStrong && !needsProtection(entry)) return false;
    if (FOUND.includes(reason)) found.add(key);
  }
  return evidence.every(({ child }) => found.has(keyOf(child)));
}

/** Loads what any of the drafts reads. They differ only in how they narrow their children, so one of each is evaluated. */
export function loadFor(patterns: readonly Pattern[], reader: ObjectReader): Promise<Snapshot> {
  const compiled = patterns.map(({ parentKind, drafts }, i) =>
    drafts.flatMap((draft) => compileDraft(`draft-${i}`, parentKind, draft)),
  );
  const extra = patterns.flatMap(({ evidence }, i): KindFields[] => {
    const paths = (compiled[i] ?? []).flatMap(({ rules }) =>
      rules.flatMap(({ children }) => children.where?.reads ?? []),
    );
    return evidence.slice(0, 1).map(({ child }) => ({ kind: child.kind, paths }));
  });
  return reader.load(
    compiled.flatMap((policies) => policies.slice(0, 1)),
    extra,
  );
}

/** Prefers a draft that takes no child from another rule by naming a parent for it that does not exist. */
function firstExact(pattern: Pattern, context: DryRunContext): ParentRule | undefined {
  const { parentKind, drafts, evidence, why } = pattern;
  let fallback: ParentRule | undefined;
  for (const draft of drafts) {
    const results = dryRun(compileDraft('draft', parentKind, draft), context.snapshot);
    if (!isExact(results, evidence, context)) continue;
    const children = evidence.map(({ child }) => child);
    const overlaps = [...results.keys()].some((entry) => context.covered.has(keyOf(entry)));
    const rule = { parentKind, draft, children, evidence, remarks: [why], results: [...results.values()], overlaps };
    if (![...results].some(([entry, { reason }]) => reason === 'NoParent' && context.inferred.has(keyOf(entry))))
      return rule;
    fallback ??= rule;
  }
  return fallback;
}

/** @param needsLink Whether the child justifies a rule. A rule may link other children too. */
export function linkRules(
  patterns: readonly Pattern[],
  needsLink: (child: CachedObject) => boolean,
  context: DryRunContext,
): ParentRule[] {
  const ruleCounts = new Map<CachedObject, number>();
  const count = ({ children }: ParentRule, step: number): void =>
    children.forEach((child) => ruleCounts.set(child, (ruleCounts.get(child) ?? 0) + step));
  const kept: ParentRule[] = [];
  for (const pattern of patterns) {
    const isNeeded = pattern.evidence.some(({ child }) => needsLink(child) && !ruleCounts.has(child));
    const rule = isNeeded && firstExact(pattern, context);
    if (!rule) continue;
    count(rule, 1);
    kept.push(rule);
  }
  // A later rule may have turned out to match all that an earlier one does.
  return kept.filter((rule) => {
    const isRedundant = rule.children.every((child) => !needsLink(child) || (ruleCounts.get(child) ?? 0) > 1);
    if (isRedundant) count(rule, -1);
    return !isRedundant;
  });
}
