/**
 * Drafts a DeletionProfile for each custom kind that has none. A profile turns Unknown into an answer, so a draft
 * counts as lost all that was Unknown without it.
 */
import { ANY_OBJECT, type Effect } from '../../deletion/effects.ts';
import { DECIDING_RULES, predict } from '../../deletion/predict.ts';
import { isOperatorFinalizer } from '../../deletion/rules/caveats.ts';
import { lacksProfile } from '../../deletion/rules/unprofiled.ts';
import type { Evidence } from '../../infer/evidence/evidence.ts';
import { inferParents } from '../../infer/infer-parents.ts';
import type { Inventory, ObjectReader } from '../../infer/inventory.ts';
import { isCustom } from '../../model/builtin-kinds.ts';
import { objectKeyOf, type CachedObject } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';
import { PROFILE, type Kind } from '../../model/kind.ts';
import { LIMITS } from '../../policy/limits.ts';
import type { ProfileDocument, ProfileRuleSpec } from '../../policy/profile/schema.ts';
import { freeName, matcherType } from './document.ts';
import { childrenSpec } from './marks.ts';
import { tiesTo, type Tie } from './ties.ts';
import { compareText } from '../../model/text.ts';

export interface DraftedRule {
  readonly spec: ProfileRuleSpec;
  /** The objects that the rule stands for. */
  readonly ties: readonly Tie[];
  /** Set if the rule stands for what these finalizers may do. */
  readonly finalizers?: readonly string[];
}

export interface ProfileDraft {
  readonly document: ProfileDocument;
  readonly rules: readonly DraftedRule[];
}

/** Two places are kept for the rules about finalizers and about unmatched children. */
const MOST_CHILD_RULES = LIMITS.rules - 2;

function unprofiledIn({ snapshot, predictor: { cluster }, namespace }: Inventory): CachedObject[] {
  return [...snapshot.store.entries()].filter(
    (entry) =>
      isCustom(entry.kind) &&
      (namespace === undefined || [namespace, ''].includes(entry.namespace)) &&
      lacksProfile({ cluster, key: objectKeyOf(entry), entry }),
  );
}

/** The data that the deletion model cannot call kept when the parent goes, for want of a profile. */
function unsettledBy(parent: CachedObject, { predictor: { cluster, argocd } }: Inventory): CachedObject[] {
  const view = { clusters: [cluster], applications: argocd.applications ?? new Map(), destination: cluster };
  const nearestUnprofiled = ({ cause }: Effect): Effect | undefined =>
    !cause || lacksProfile(cause) ? cause : nearestUnprofiled(cause);
  return predict(view, { deletions: [{ cluster, object: parent }] }, DECIDING_RULES).all.flatMap((effect) => {
    const { entry, key, consequence } = effect;
    const isUnsettled = consequence.outcome === 'Unknown' && consequence.by === 'Operator' && key.name !== ANY_OBJECT;
    return entry && isUnsettled && nearestUnprofiled(effect)?.entry === parent ? entry : [];
  });
}

async function finalizersOn(kind: Kind, { namespace }: Inventory, reader: ObjectReader): Promise<string[]> {
  const found = new Set<string>();
  await reader.each({ kind, namespace }, 'the finalizers of', ({ metadata: { finalizers } }) =>
    finalizers?.filter(isOperatorFinalizer).forEach((one) => found.add(one)),
  );
  return [...found].sort();
}

function childRule(ties: readonly [Tie, ...Tie[]], taken: Set<string>): DraftedRule {
  const [{ child, match, narrowing }] = ties;
  const crosses = ties.some((one) => ![one.child.namespace, ''].includes(one.parent.namespace));
  const spec = {
    name: freeName(`${child.kind.kind}-by-${matcherType(match?.[0])}`, taken),
    children: childrenSpec(child.kind.id, narrowing),
    match: match && [...match],
    ...(crosses && { crossNamespace: true }),
  };
  return { spec, ties };
}

function rulesFor(ties: readonly Tie[], finalizers: readonly string[]): DraftedRule[] {
  const taken = new Set<string>();
  const patterns = groupBy(
    ties.filter(({ match }) => match),
    ({ child, match, narrowing }) => JSON.stringify([child.kind.id, match, narrowing]),
  );
  const rules = [...patterns.values()].slice(0, MOST_CHILD_RULES).map((alike) => childRule(alike, taken));
  const matched = new Set(rules.flatMap((rule) => rule.ties));
  const rest = ties.filter((tie) => !matched.has(tie));
  if (rest.length > 0)
    rules.push({ spec: { name: 'unmatched', outside: 'objects that no rule of its profile finds' }, ties: rest });
  if (finalizers.length > 0)
    rules.push({ spec: { name: 'finalizer', outside: 'whatever its finalizer cleans up' }, ties: [], finalizers });
  return rules;
}

/** A kind that has no finalizer and no children gets no draft, because nothing about it is Unknown. */
export async function draftProfiles(inventory: Inventory, reader: ObjectReader): Promise<ProfileDraft[]> {
  const inferred = [...(await inferParents(inventory, reader, true)).values()];
  const evidence = groupBy<Evidence, CachedObject>(
    inferred.flatMap((one) => one.evidence),
    ({ parent }) => parent,
  );
  // A profile replaces another of its name.
  const taken = new Set(inventory.predictor.cluster.contents.profiles?.map(({ name }) => name));
  const byKind = [...groupBy(unprofiledIn(inventory), ({ kind }) => kind)].sort(([a], [b]) => compareText(a.id, b.id));
  const finalizers = await Promise.all(byKind.map(([kind]) => finalizersOn(kind, inventory, reader)));
  return byKind.flatMap(([kind, parents], i): ProfileDraft[] => {
    const ties = parents.flatMap((parent) =>
      tiesTo(parent, evidence.get(parent) ?? [], unsettledBy(parent, inventory), inventory),
    );
    const rules = rulesFor(ties, finalizers[i] ?? []);
    if (rules.length === 0) return [];
    const spec = { parent: { kinds: [kind.id] }, rules: rules.map((rule) => rule.spec) };
    const metadata = { name: freeName(kind.id, taken) };
    return [{ document: { apiVersion: PROFILE.apiVersion, kind: PROFILE.kind, metadata, spec }, rules }];
  });
}
