/** Picks the children that no policy covers, has suggest/ draft policies for them, and says what was left out. */
import { policyStateFromFile, Snapshot } from '../evaluator/snapshot.ts';
import type { Inspection } from '../inventory/inventory.ts';
import { nameOf, type CachedObject } from '../model/cached-object.ts';
import { groupBy } from '../model/group-by.ts';
import { counted } from '../model/text.ts';
import type { Policy } from '../policy/policy.ts';
import { evaluateCluster } from '../source/cluster.ts';
import { inferParents } from '../suggest/infer-parents.ts';
import { soleParent, type InferredParent } from '../suggest/inferred-parent.ts';
import { suggestPolicies, type Suggestion } from '../suggest/suggest.ts';
import { Subject } from './subject.ts';

export interface SuggestReport {
  readonly suggestions: readonly Suggestion[];
  readonly inferred: ReadonlyMap<CachedObject, InferredParent>;
  readonly notes: readonly string[];
  readonly namespace?: string;
}

function describeSome(children: readonly CachedObject[]): string {
  const names = children.slice(0, 3).map(nameOf).join(', ');
  return `${counted(children.length, 'object')} (${names}${children.length > 3 ? ', …' : ''})`;
}

/** Why a family that Kinship knows gets no suggestion. */
function whyNotSuggested({ result, operator, inventory }: Subject): string {
  const name = result?.parent && result.rule.policy;
  const installed = [name, operator?.policy].find((one) => one !== undefined && inventory.installed.has(one));
  if (installed) return `the cluster's policy ${installed} already covers the family.`;
  const shipped = inventory.shipped.get(name ?? '') ?? operator?.policy;
  if (shipped) return `the shipped policy ${shipped} (\`kinship policies ${shipped}\`) already covers the family.`;
  return `no policy is safe with ${operator?.name}. ${operator?.setting ?? ''}`;
}

export async function suggestForCluster({ inventory, client, onSkip }: Inspection): Promise<SuggestReport> {
  const { store, cache } = inventory.snapshot;
  const inferred = await inferParents(inventory, client, { thorough: true, onSkip });
  const needsLink = (child: CachedObject): boolean => {
    const { owned, deleted, collected } = inventory.predictor.of(child);
    return !owned || (deleted && !collected);
  };
  const subjects = [...store.entries()]
    .filter(
      (entry) =>
        inferred.has(entry) || inventory.resultsFor(entry).some(({ parent }) => parent && entry.gitOrigin === 'No'),
    )
    .map((entry) => new Subject(entry, inventory, inferred.get(entry)))
    .filter(
      ({ entry, parent }) => !inventory.namespace || entry.namespace || parent?.namespace === inventory.namespace,
    );
  const isKnown = (subject: Subject): boolean => Boolean(subject.result?.parent ?? subject.operator);
  const unknown = subjects.flatMap((subject) => (isKnown(subject) ? [] : (subject.inferred ?? [])));

  const load = async (policies: readonly Policy[]): Promise<Snapshot> => {
    const policyStates = policies.map((policy) => policyStateFromFile(policy));
    const snapshot = new Snapshot({ ...store.options, policyStates, catalog: cache.catalog });
    await evaluateCluster(snapshot, client);
    return snapshot;
  };
  const takenNames = new Set([...inventory.installed, ...inventory.shipped.keys()]);
  const suggestions = await suggestPolicies({ inferred: unknown.filter(soleParent), needsLink, takenNames, load });

  const linked = new Set(
    suggestions.flatMap(({ rules }) => rules.flatMap(({ evidence }) => evidence.map(({ child }) => child))),
  );
  const rest = unknown.filter(({ child }) => needsLink(child) && !linked.has(child));
  const leftOut = groupBy(rest, (one) =>
    soleParent(one) ? 'no rule finds them and nothing else' : 'more than one parent fits',
  );
  const covered = groupBy(
    subjects.filter((subject) => isKnown(subject) && needsLink(subject.entry) && !subject.entry.managed),
    whyNotSuggested,
  );
  const notes = [
    ...[...covered].map(([cause, those]) => `Left out ${describeSome(those.map(({ entry }) => entry))}: ${cause}`),
    ...[...leftOut].map(([cause, those]) => `Left out ${describeSome(those.map(({ child }) => child))}: ${cause}.`),
  ];
  return { suggestions, inferred, notes, namespace: inventory.namespace };
}
