/** Picks the children that no policy covers, has suggest/ draft policies for them, and says what was left out. */
import type { Inventory } from '../inventory/inventory.ts';
import type { PolicyResult } from '../link/context.ts';
import { keyOf, nameOf, type CachedObject } from '../model/cached-object.ts';
import { groupBy } from '../model/group-by.ts';
import { counted } from '../model/text.ts';
import type { Suggestion } from '../suggest/document.ts';
import { failedChildren } from '../suggest/failed-children.ts';
import { inferParents, isAtRisk } from '../suggest/infer-parents.ts';
import { soleParent, type InferredParent } from '../suggest/inferred-parent.ts';
import { refusesAnnotations } from '../suggest/link-choice.ts';
import type { ObjectReader } from '../suggest/reader.ts';
import { draftPolicies } from '../suggest/suggest.ts';
import { coveringResult, isMadeByPerson, whyWithheld } from './coverage.ts';
import { Subject } from './subject.ts';

/** Objects that get no rule, all for the same cause. */
export interface Omission {
  readonly objects: readonly CachedObject[];
  readonly cause: string;
}

export interface SuggestReport {
  readonly suggestions: readonly Suggestion[];
  readonly inferred: ReadonlyMap<CachedObject, InferredParent>;
  readonly omissions: readonly Omission[];
  /** The shipped policy of the child's operator, for each child that gets a rule although there is one. */
  readonly missedBy: ReadonlyMap<CachedObject, string>;
}

/** An object that may be lost is always named, because the sentence is all that the user gets for it. */
export function describeOmission({ objects, cause }: Omission, inventory: Inventory): string {
  const named = objects.filter((object, i) => i < 3 || (i < 20 && isAtRisk(object, inventory)));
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
  return file ? `the shipped policy ${file} (\`kinship policies ${file}\`)` : `the cluster's policy ${name}`;
}

/** Why the child is not for `suggest` to deal with, if it is not. */
function whyExempt(subject: Subject): string | undefined {
  const { entry, inventory, operator, inferred } = subject;
  if (entry.gitOrigin !== 'No')
    return 'the metadata says that it came from Git, so Kinship will not write to it. Put it in Git, or have whatever makes it drop the tracking metadata.';
  const covering = coveringResult(subject);
  if (covering) return `${policyNamed(covering.rule.policy, inventory)} already covers the family.`;
  const withheld = whyWithheld(subject);
  if (withheld) return `${withheld}, because a link may do harm. ${operator?.setting ?? ''}`.trim();
  if (operator && !operator.policy && !isAtRisk(entry, inventory))
    return `no link is safe with ${operator.name}. ${operator.setting ?? ''}`.trim();
  const trace = inventory.traceOf(entry);
  if (!inferred && isMadeByPerson(trace))
    return `it was made with ${trace.writers.join(' and ')}, not by an operator. Put it in Git, or remove its tracking label or tracking-id.`;
  return undefined;
}

/** Why the drafts leave the child as it is, if they do. */
function whyUnmended({ entry, inferred, inventory }: Subject, result: PolicyResult | undefined): string | undefined {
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

function isInNamespace({ entry, parent, prediction, inventory: { namespace } }: Subject): boolean {
  if (!namespace || entry.namespace) return true;
  return [parent?.namespace, prediction.claim?.application?.destination.namespace].includes(namespace);
}

export async function suggestFor(inventory: Inventory, reader: ObjectReader): Promise<SuggestReport> {
  const inferred = await inferParents(inventory, reader, true);
  const failed = await failedChildren(inventory, reader, inferred);
  const subjects = [...inventory.snapshot.store.entries()]
    .filter(
      (entry) =>
        inferred.has(entry) ||
        isAtRisk(entry, inventory) ||
        (entry.gitOrigin === 'No' && inventory.resultsFor(entry).some(({ parent }) => parent)),
    )
    .map((entry) => new Subject(entry, inventory, inferred.get(entry)))
    .filter(isInNamespace);
  const exempt = new Map(subjects.map((subject) => [subject.entry, whyExempt(subject)]));
  const open = subjects.filter(({ entry }) => exempt.get(entry) === undefined);
  const needsLink = (child: CachedObject): boolean =>
    !inventory.predictor.of(child).owned || isAtRisk(child, inventory);
  const rollsUp = (child: CachedObject): PolicyResult | undefined =>
    inventory.resultsFor(child).find(({ rule, parent }) => rule.rollUp && parent);

  const { suggestions, results } = await draftPolicies(
    {
      // An operator for which no policy is shipped is known to fight links, so its children are only protected.
      inferred: open.flatMap(({ inferred, operator }) =>
        inferred && soleParent(inferred) && (!operator || operator.policy) ? inferred : [],
      ),
      needsLink,
      atRisk: open.map(({ entry }) => entry).filter((entry) => isAtRisk(entry, inventory)),
      failed: failed.filter(({ child }) => !rollsUp(child)),
      covered: new Map(
        subjects.flatMap((subject) => {
          const result = coveringResult(subject);
          return result ? [[keyOf(subject.entry), result.parent?.uid] as const] : [];
        }),
      ),
    },
    inventory,
    reader,
  );

  const causes = subjects
    .filter(({ entry }) => needsLink(entry) && (!entry.managed || isAtRisk(entry, inventory)))
    .map(
      (subject) =>
        [subject.entry, exempt.get(subject.entry) ?? whyUnmended(subject, results.get(keyOf(subject.entry)))] as const,
    );
  for (const { child } of failed.filter((one) => !results.get(keyOf(one.child))?.rule.rollUp)) {
    const [rolling, linking] = [rollsUp(child), inventory.resultsFor(child).find(({ parent }) => parent)];
    const advice = linking
      ? `add \`health: {rollUp: {}}\` to rule ${linking.rule.name} of ${policyNamed(linking.rule.policy, inventory)}.`
      : 'no rule finds it and nothing else, so its health cannot be rolled up.';
    causes.push([
      child,
      `it has failed, and ${rolling ? `${policyNamed(rolling.rule.policy, inventory)} already rolls its health up.` : advice}`,
    ]);
  }
  const omissions = [...groupBy(causes, ([, cause]) => cause)].flatMap(([cause, those]) =>
    cause === undefined ? [] : { cause, objects: those.map(([entry]) => entry) },
  );
  const missedBy = new Map(
    open.flatMap(({ entry, operator }) => (operator?.policy ? [[entry, operator.policy] as const] : [])),
  );
  return { suggestions, inferred, omissions, missedBy };
}
