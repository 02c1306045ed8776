/** What a parent's health annotations should be. */
import type { Health } from '../health/builtin.ts';
import { rollUp, type Share } from '../health/roll-up.ts';
import { gapIn, hasKind, selects } from '../match/membership.ts';
import type { Entry } from '../model/entry.ts';
import { HEALTH, HEALTH_GENERATION, HEALTH_MESSAGE, HEALTH_SOURCE, KOPF_MANAGED } from '../model/keys.ts';
import type { Dictionary } from '../model/object.ts';
import { isGap } from '../model/reason.ts';
import type { Rule } from '../policy/policy.ts';
import type { Knowledge } from './knowledge.ts';
import { annotationChanges, type MetadataPatch } from './marks.ts';

export interface HealthDecision {
  /** The policies whose verdict the parent has now. */
  readonly holders: readonly string[];
  /** The policies whose verdict it should have. */
  readonly policies: readonly string[];
  readonly health?: Health;
  readonly patch?: MetadataPatch;
}

const KEYS = [HEALTH, HEALTH_MESSAGE, HEALTH_GENERATION, HEALTH_SOURCE, KOPF_MANAGED];

/** None if the verdict is an operator's copy of another object's. */
function holdersOf({ annotations, uid }: Entry): string[] {
  const source = annotations[HEALTH_SOURCE];
  return source?.startsWith(`${uid}/`) ? source.slice(uid.length + 1).split(',') : [];
}

export function concernsHealth(parent: Entry, knowledge: Knowledge): boolean {
  if (parent.annotations[HEALTH_SOURCE] !== undefined) return true;
  return knowledge
    .standingsFor(parent.kind.id)
    .some(
      ({ policy }) =>
        policy?.parent && policy.rules.some((rule) => rule.rollUp) && hasKind(policy.parent, parent.kind.id, knowledge),
    );
}

/** Undefined if that, or the children of one of the rules, is not fully known. */
function rulesFor(parent: Entry, knowledge: Knowledge): Rule[] | undefined {
  const rules: Rule[] = [];
  for (const { role, mode, policy } of knowledge.standingsFor(parent.kind.id)) {
    if (
      role !== 'active' ||
      mode !== 'Enforce' ||
      !policy?.parent ||
      !hasKind(policy.parent, parent.kind.id, knowledge)
    )
      continue;
    const selected = selects(policy.parent, parent, knowledge);
    for (const rule of policy.rules) {
      const holds = rule.rollUp !== undefined && selected !== false && knowledge.holds(rule);
      if (holds === false) continue;
      const reach = rule.spec.crossNamespace ? undefined : parent.namespace;
      if (isGap(holds) || isGap(selected) || gapIn(rule.children, knowledge, reach)) return undefined;
      rules.push(rule);
    }
  }
  return rules;
}

function isFrozen(holders: readonly string[], policies: readonly string[], knowledge: Knowledge): boolean {
  const [first] = policies;
  return holders.some((name) => {
    const holder = knowledge.standing(name);
    if (holder?.role === 'opaque' && holder.mode === 'Enforce') return first === undefined || name < first;
    return holder?.mode === 'Audit' && holder.role !== 'withdrawing' && first === undefined;
  });
}

function annotationsFor(
  { status, message }: Health,
  policies: readonly string[],
  uid: string,
  generation?: number,
): Dictionary {
  return {
    [HEALTH]: status,
    ...(message && { [HEALTH_MESSAGE]: message }),
    ...(generation !== undefined && { [HEALTH_GENERATION]: String(generation) }),
    [HEALTH_SOURCE]: `${uid}/${policies.join()}`,
    [KOPF_MANAGED]: 'yes',
  };
}

export function decideHealth(parent: Entry, shares: readonly Share[], knowledge: Knowledge): HealthDecision {
  const { uid, resourceVersion, generation } = parent;
  const holders = holdersOf(parent);
  const rules = rulesFor(parent, knowledge);
  const policies = [...new Set(rules?.map(({ policy }) => policy))];
  const nothingToDo = policies.length === 0 && holders.length === 0;
  if (!rules || nothingToDo || parent.deleting || isFrozen(holders, policies, knowledge))
    return { holders, policies: holders };

  const health = rules.length > 0 ? rollUp(rules, shares) : undefined;
  const present = Object.fromEntries(Object.entries(parent.annotations).filter(([key]) => KEYS.includes(key)));
  const changesAt = (at: number | undefined): MetadataPatch['annotations'] =>
    annotationChanges(present, health ? annotationsFor(health, policies, uid, at) : {});
  if (Object.keys(changesAt(generation) ?? {}).length === 0) return { holders, policies, health };
  // A Deployment's generation moves with its annotations, so the verdict must name the one that this write makes.
  const after = generation !== undefined && parent.kind.id === 'Deployment.apps' ? generation + 1 : generation;
  return { holders, policies, health, patch: { uid, resourceVersion, annotations: changesAt(after) } };
}
