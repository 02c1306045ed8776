/** Picks the children that no policy covers, drafts policies for them, and says what was left out. */
import { refusesAnnotations } from '../../generate/admission/means.ts';
import { coveringResult, isMadeByPerson, rollingResult, shippedPolicy, whyWithheld } from '../../infer/coverage.ts';
import { failedChildren } from '../../infer/failed-children.ts';
import { inferParents, isAtRisk } from '../../infer/infer-parents.ts';
import { soleParent, type InferredParent } from '../../infer/inferred-parent.ts';
import { InspectedObject } from '../../infer/inspected-object.ts';
import { resultWithParent, type Inventory, type ObjectReader } from '../../infer/inventory.ts';
import type { PolicyResult } from '../../link/context.ts';
import { keyOf, nameOf, type CachedObject } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';
import { counted } from '../../model/text.ts';
import type { Suggestion } from './document.ts';
import { doubtsAbout } from './doubts.ts';
import { draftPolicies } from './draft-policies.ts';

/** Objects that get no rule, all for the same cause. */
export interface Omission {
  readonly objects: readonly CachedObject[];
  readonly cause: string;
}

export interface SuggestReport {
  readonly suggestions: readonly Suggestion[];
  readonly inferred: ReadonlyMap<CachedObject, InferredParent>;
  readonly omissions: readonly Omission[];
  /** Why the link is uncertain, for each child that could be a near miss. */
  readonly doubts: ReadonlyMap<CachedObject, string>;
  /** The shipped policy of the child's operator, for each child that gets a rule although there is one. */
  readonly missedBy: ReadonlyMap<CachedObject, string>;
}

const MOST_NAMES = 20;

/** More names are given for objects that may be lost, because the sentence is all that the user gets for them. */
export function describeOmission({ objects, cause }: Omission, inventory: Inventory): string {
  const named = objects.filter((object, i) => i < 3 || isAtRisk(object, inventory)).slice(0, MOST_NAMES);
  const names = `${named.map(nameOf).join(', ')}${named.length < objects.length ? ', …' : ''}`;
  return `Left out ${counted(objects.length, 'object')} (${names}): ${cause}`;
}

/** The inventory as if Kinship shipped no policy and knew no operator. */
export function withoutShipped(inventory: Inventory): Inventory {
  const resultsFor = (entry: CachedObject): PolicyResult[] =>
    inventory.resultsFor(entry).filter(({ rule }) => !inventory.shipped.has(rule.policy));
  return { ...inventory, operators: [], resultsFor };
}

function policyNamed(name: string, { shipped }: Inventory): string {
  const file = shipped.get(name);
  return file ? shippedPolicy(file) : `the cluster's policy ${name}`;
}

/** Why the child is not for `suggest` to deal with, if it is not. */
function whyExempt(object: InspectedObject): string | undefined {
  const { entry, inventory, operator, inferred } = object;
  if (entry.gitOrigin !== 'No')
    return 'the metadata says that it came from Git, so Kinship will not write to it. Put it in Git, or have whatever makes it drop the tracking metadata.';
  const covering = coveringResult(object);
  if (covering) return `${policyNamed(covering.rule.policy, inventory)} already covers the family.`;
  const withheld = whyWithheld(object);
  if (withheld) return `${withheld}, because a link may do harm. ${operator?.setting ?? ''}`.trim();
  if (operator && !operator.policy && !isAtRisk(entry, inventory))
    return `no link is safe with ${operator.name}. ${operator.setting ?? ''}`.trim();
  const trace = inventory.traceOf(entry);
  if (!inferred && isMadeByPerson(trace))
    return `it was made with ${trace.writers.join(' and ')}, not by an operator. Put it in Git, or remove its tracking label or tracking-id.`;
  return undefined;
}

/** Why the drafts leave the child as it is, if they do. */
function whyUnmended(
  { entry, inferred, inventory }: InspectedObject,
  result: PolicyResult | undefined,
): string | undefined {
  if (isAtRisk(entry, inventory, result?.desired))
    return `no rule can protect it${result ? `: ${result.message}` : ''}.`;
  if (result?.parent ?? isAtRisk(entry, inventory)) return undefined;
  const parent = soleParent(inferred);
  if (!parent) return 'more than one parent fits.';
  if (refusesAnnotations(entry.kind) && parent.namespace && parent.namespace !== entry.namespace)
    return 'no link can show it: it cannot have this owner, and Kinship may not annotate roles or bindings.';
  return inferred?.evidence.some(({ matcher }) => matcher)
    ? 'no rule finds them and nothing else.'
    : `no matcher can follow the evidence, which is that ${inferred?.evidence[0]?.description}.`;
}

/** Why the drafts do not roll up the health of a failed child. */
function whyNotRolledUp(entry: CachedObject, inventory: Inventory): string {
  const rolling = rollingResult({ entry, inventory })?.rule;
  if (rolling) return `it has failed, and ${policyNamed(rolling.policy, inventory)} already rolls its health up.`;
  const linking = resultWithParent(inventory, entry)?.rule;
  return linking
    ? `it has failed: add \`health: {rollUp: {}}\` to rule ${linking.name} of ${policyNamed(linking.policy, inventory)}.`
    : 'it has failed, but no rule finds it and nothing else, so its health cannot be rolled up.';
}

/** The objects that have a parent, by inference or by a policy, and those that Argo CD would remove. */
function inspectedIn(inventory: Inventory, inferred: ReadonlyMap<CachedObject, InferredParent>): InspectedObject[] {
  const isMatched = (entry: CachedObject): boolean =>
    entry.gitOrigin === 'No' && resultWithParent(inventory, entry) !== undefined;
  return [...inventory.snapshot.store.entries()]
    .filter((entry) => inferred.has(entry) || isAtRisk(entry, inventory) || isMatched(entry))
    .map((entry) => new InspectedObject(entry, inventory, inferred.get(entry)))
    .filter(({ isInScope }) => isInScope);
}

/** The UID of the parent that a policy already gives each child, by the child's key. */
function coveredAmong(objects: readonly InspectedObject[]): Map<string, string | undefined> {
  return new Map(
    objects.flatMap((object) => {
      const result = coveringResult(object);
      return result ? [[keyOf(object.entry), result.parent?.uid] as const] : [];
    }),
  );
}

export async function suggestFor(inventory: Inventory, reader: ObjectReader): Promise<SuggestReport> {
  const inferred = await inferParents(inventory, reader, true);
  const failed = await failedChildren(inventory, reader, inferred);
  const objects = inspectedIn(inventory, inferred);
  const exempt = new Map(objects.map((object) => [object, whyExempt(object)]));
  const open = objects.filter((object) => exempt.get(object) === undefined);
  const needsLink = (child: CachedObject): boolean =>
    !inventory.predictor.of(child).owned || isAtRisk(child, inventory);

  const { suggestions, results } = await draftPolicies(
    {
      // An operator for which no policy is shipped is known to fight links, so its children are only protected.
      inferred: open.flatMap(({ inferred, operator }) =>
        inferred && soleParent(inferred) && (!operator || operator.policy) ? inferred : [],
      ),
      needsLink,
      atRisk: open.map(({ entry }) => entry).filter((entry) => isAtRisk(entry, inventory)),
      failed: failed.filter(({ child }) => !rollingResult({ entry: child, inventory })),
      covered: coveredAmong(objects),
    },
    inventory,
    reader,
  );

  const unlinked = objects
    .filter(({ entry }) => needsLink(entry) && (!entry.managed || isAtRisk(entry, inventory)))
    .flatMap((object) => {
      const cause = exempt.get(object) ?? whyUnmended(object, results.get(keyOf(object.entry)));
      return cause === undefined ? [] : { entry: object.entry, cause };
    });
  const unrolled = failed
    .filter(({ child }) => !results.get(keyOf(child))?.rule.rollUp)
    .map(({ child }) => ({ entry: child, cause: whyNotRolledUp(child, inventory) }));
  const omissions = [...groupBy([...unlinked, ...unrolled], ({ cause }) => cause)].map(([cause, those]) => ({
    cause,
    objects: those.map(({ entry }) => entry),
  }));
  const missedBy = new Map(
    open.flatMap(({ entry, operator }) => (operator?.policy ? [[entry, operator.policy] as const] : [])),
  );
  return { suggestions, inferred, omissions, doubts: doubtsAbout(inferred.values(), inventory), missedBy };
}
