/** Works out, from the policies and the kinds that the cluster serves, what must be watched and how much of it kept. */
import { POLICY_PATHS } from '../health/awaited.ts';
import { healthPaths } from '../health/builtin/builtin.ts';
import { observationPaths } from '../health/observed-generation.ts';
import { byPrecedence, type PolicyState } from '../link/context.ts';
import { isGated } from '../link/gates.ts';
import { MENTION_FIELDS, MENTIONS } from '../match/event.ts';
import { isWatchable, type Catalog } from '../model/catalog.ts';
import { NAMESPACE, POLICY, type Kind } from '../model/kind.ts';
import type { FieldPath } from '../model/object.ts';
import { resolveKinds, type Resolution } from '../policy/kinds.ts';
import { setsOf, type MatcherOf, type ObjectSet, type Policy, type Rule } from '../policy/policy.ts';
import { Projection } from './projection.ts';

/** A kind, and the fields of it that are read. */
export interface KindFields {
  readonly kind: Kind;
  readonly paths: readonly FieldPath[];
}

function readsBody({ kind, paths }: KindFields): boolean {
  return paths.length > 0 && !new Projection(kind, paths).metadataOnly;
}

/** A rule without matchers protects its children whether or not they have a parent. */
function isGatedOnAParent(rule: Rule): boolean {
  return isGated(rule) && rule.matchers.length > 0;
}

export class WatchPlan {
  /** In order of precedence. */
  readonly policyStates: PolicyState[] = [];
  readonly projections = new Map<string, Projection>();
  /** By policy name, why a valid policy cannot run beside the others. */
  readonly conflicts = new Map<string, string>();
  /** The kinds that each policy depends on. */
  readonly kindsUsed = new Map<string, Set<string>>();
  readonly eventMatchers: MatcherOf<'event'>[] = [];
  /** The kinds of parents that get a health verdict. */
  readonly rollUpKinds = new Set<string>();
  /** Rules that are off whatever their `requires` and `unless` say, because no parent can exist. Those are not watched. */
  readonly dormantRules = new Set<Rule>();
  private readonly needs = new Map<string, KindFields & { policy: string }>();
  private readonly resolutions = new Map<ObjectSet, Resolution>();
  private readonly policyStatesByKind = new Map<string, PolicyState[]>();

  constructor(
    policyStates: readonly PolicyState[],
    readonly catalog: Catalog,
    extra: readonly KindFields[] = [],
  ) {
    for (const policyState of [...policyStates].sort(byPrecedence)) this.admit(policyState);
    for (const policyState of this.policyStates) this.addRollUpNeeds(policyState);
    for (const need of extra) this.add(need, '');
    for (const [id, { kind, paths }] of this.needs) {
      this.projections.set(id, new Projection(kind, paths, id === MENTIONS.id ? this.eventSelector() : undefined));
    }
  }

  kindsOf(set: ObjectSet): Resolution {
    let resolution = this.resolutions.get(set);
    if (!resolution) this.resolutions.set(set, (resolution = resolveKinds(set.spec, this.catalog)));
    return resolution;
  }

  policyStatesFor(kindId: string): readonly PolicyState[] {
    return this.policyStatesByKind.get(kindId) ?? [];
  }

  /** Most Events are about Pods. A field selector has no "or", so it helps only while all subjects are of one kind. */
  private eventSelector(): string | undefined {
    const told = this.policyStates.filter(({ policy }) =>
      policy?.rules.some(({ matchers }) => matchers.some(({ type }) => type === 'event')),
    );
    const [only, other] = new Set(
      told.flatMap(({ policy }) => (policy?.parent ? this.kindsOf(policy.parent).kinds.map(({ kind }) => kind) : [])),
    );
    return only && !other ? `involvedObject.kind=${only}` : undefined;
  }

  private admit(policyState: PolicyState): void {
    const needs = policyState.role === 'opaque' && !policyState.invalid ? [] : this.needsOf(policyState);
    const clash = needs.find((need) => {
      const earlier = this.needs.get(need.kind.id);
      return earlier && earlier.kind.version !== need.kind.version && readsBody(earlier) && readsBody(need);
    });
    const earlier = clash && this.needs.get(clash.kind.id);
    if (earlier && policyState.role === 'active') {
      // An object is cached once. If it were read at two versions, it would get two decisions.
      const theirs = `policy ${earlier.policy} reads them at ${earlier.kind.version}`;
      this.conflicts.set(
        policyState.name,
        `it reads fields of ${clash.kind.id} at ${clash.kind.version}, and ${theirs}`,
      );
      return this.admit({ ...policyState, role: 'opaque', invalid: true, policy: undefined });
    }
    this.policyStates.push(policyState);
    this.kindsUsed.set(policyState.name, new Set(needs.map(({ kind }) => kind.id)));
    needs.forEach((need) => this.add(need, policyState.name));

    const rules = policyState.role === 'opaque' ? [] : (policyState.policy?.rules ?? []);
    this.eventMatchers.push(...rules.flatMap(({ matchers }) => matchers.filter((matcher) => matcher.type === 'event')));
    const written = rules.flatMap(({ children, rollUp }) => [
      children,
      ...(rollUp && policyState.policy?.parent ? [policyState.policy.parent] : []),
    ]);
    const ids = written.flatMap((set) => this.kindsOf(set).kinds.map(({ id }) => id));
    for (const id of new Set([...ids, ...policyState.writtenKinds]))
      this.policyStatesByKind.set(id, [...this.policyStatesFor(id), policyState]);
  }

  /** These come last and take the version that is already watched, so that they cause no conflict between policies. */
  private addRollUpNeeds({ name, role, policy }: PolicyState): void {
    if (role !== 'active' || !policy?.parent || !policy.rules.some(({ rollUp }) => rollUp)) return;
    const { kinds } = this.kindsOf(policy.parent);
    for (const kind of kinds) {
      this.rollUpKinds.add(kind.id);
      this.add({ kind: this.needs.get(kind.id)?.kind ?? kind, paths: observationPaths(kind) }, name);
    }
    // Another policy or another shard may have a say in the verdict, and only the stored policies can tell.
    const shared =
      this.policyStates.some((one) => one.role === 'opaque') || kinds.some(({ namespaced }) => !namespaced);
    const policies = shared && this.catalog.find(POLICY.id);
    if (!policies) return;
    this.add({ kind: policies, paths: POLICY_PATHS }, name);
    this.kindsUsed.get(name)?.add(POLICY.id);
  }

  private add(need: KindFields, policy: string): void {
    const earlier = this.needs.get(need.kind.id);
    const decisive = earlier && (readsBody(earlier) || !readsBody(need)) ? earlier : { ...need, policy };
    this.needs.set(need.kind.id, { ...decisive, paths: [...(earlier?.paths ?? []), ...need.paths] });
  }

  private needsOf({ policy, writtenKinds }: PolicyState): KindFields[] {
    const written = writtenKinds.flatMap((id) => this.catalog.find(id) ?? []).filter(isWatchable);
    return [...(policy ? this.policyNeeds(policy) : []), ...written.map((kind) => ({ kind, paths: [] }))];
  }

  /** Whether it is certain that the cluster serves none of the policy's parent kinds. */
  private lacksParentKind({ parent }: Policy): boolean {
    return parent !== undefined && this.kindsOf(parent).kinds.length === 0 && !this.kindsOf(parent).unknown;
  }

  private policyNeeds(policy: Policy): KindFields[] {
    const dormant = this.lacksParentKind(policy) ? policy.rules.filter(isGatedOnAParent) : [];
    dormant.forEach((rule) => this.dormantRules.add(rule));
    const unread = new Set(dormant.flatMap(({ requires, unless }) => [requires, unless]));
    const sets = setsOf(policy).filter((set) => !unread.has(set));
    const needs: KindFields[] = sets.flatMap((set) =>
      this.kindsOf(set).kinds.map((kind) => ({ kind, paths: set.reads })),
    );
    for (const { children, rollUp, matchers } of policy.rules) {
      if (rollUp && !rollUp.healthy)
        needs.push(...this.kindsOf(children).kinds.map((kind) => ({ kind, paths: healthPaths(kind.id) })));
      if (matchers.some(({ type }) => type === 'event')) needs.push({ kind: MENTIONS, paths: MENTION_FIELDS });
    }
    if (sets.some(({ namespaceSelector }) => namespaceSelector.length > 0)) needs.push({ kind: NAMESPACE, paths: [] });
    return needs;
  }
}
