/** Works out, from the policies and the kinds that the cluster serves, what must be watched and how much of it kept. */
import { POLICY_PATHS } from '../health/awaited.ts';
import { healthPaths } from '../health/builtin.ts';
import { observationPaths } from '../health/observed-generation.ts';
import { byPrecedence, type Standing } from '../link/knowledge.ts';
import { MENTION_FIELDS, MENTIONS } from '../match/event.ts';
import { isWatchable, type Catalog } from '../model/catalog.ts';
import { NAMESPACE, POLICY, type Kind } from '../model/kind.ts';
import type { FieldPath } from '../model/object.ts';
import { resolveKinds, type Resolution } from '../policy/kinds.ts';
import { setsOf, type MatcherOf, type ObjectSet, type Policy } from '../policy/policy.ts';
import { Projection } from './projection.ts';

/** A kind, and the fields of it that are read. */
export interface Need {
  readonly kind: Kind;
  readonly paths: readonly FieldPath[];
}

function readsBody({ kind, paths }: Need): boolean {
  return paths.length > 0 && !new Projection(kind, paths).metadataOnly;
}

export class Plan {
  /** In order of precedence. */
  readonly standings: Standing[] = [];
  readonly projections = new Map<string, Projection>();
  /** Why a policy that compiles cannot run beside the others. */
  readonly conflicts = new Map<string, string>();
  /** The kinds that each policy depends on. */
  readonly kindsUsed = new Map<string, Set<string>>();
  readonly eventMatchers: MatcherOf<'event'>[] = [];
  /** The kinds of parents that get a health verdict. */
  readonly rollUpKinds = new Set<string>();
  private readonly needs = new Map<string, Need & { policy: string }>();
  private readonly resolutions = new Map<ObjectSet, Resolution>();
  private readonly standingsByKind = new Map<string, Standing[]>();

  constructor(
    standings: readonly Standing[],
    readonly catalog: Catalog,
    extra: readonly Need[] = [],
  ) {
    for (const standing of [...standings].sort(byPrecedence)) this.admit(standing);
    for (const standing of this.standings) this.addRollUpNeeds(standing);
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

  standingsFor(kindId: string): readonly Standing[] {
    return this.standingsByKind.get(kindId) ?? [];
  }

  /** Most Events are about Pods. A field selector has no "or", so it helps only while all subjects are of one kind. */
  private eventSelector(): string | undefined {
    const told = this.standings.filter(({ policy }) =>
      policy?.rules.some(({ matchers }) => matchers.some(({ type }) => type === 'event')),
    );
    const [only, other] = new Set(
      told.flatMap(({ policy }) => (policy?.parent ? this.kindsOf(policy.parent).kinds.map(({ kind }) => kind) : [])),
    );
    return only && !other ? `involvedObject.kind=${only}` : undefined;
  }

  private admit(standing: Standing): void {
    const needs = standing.role === 'opaque' && !standing.invalid ? [] : this.needsOf(standing);
    const clash = needs.find((need) => {
      const earlier = this.needs.get(need.kind.id);
      return earlier && earlier.kind.version !== need.kind.version && readsBody(earlier) && readsBody(need);
    });
    const earlier = clash && this.needs.get(clash.kind.id);
    if (earlier && standing.role === 'active') {
      // One object has one entry. Read at two versions, it would get two decisions.
      const theirs = `policy ${earlier.policy} reads them at ${earlier.kind.version}`;
      this.conflicts.set(standing.name, `it reads fields of ${clash.kind.id} at ${clash.kind.version}, and ${theirs}`);
      return this.admit({ ...standing, role: 'opaque', invalid: true, policy: undefined });
    }
    this.standings.push(standing);
    this.kindsUsed.set(standing.name, new Set(needs.map(({ kind }) => kind.id)));
    needs.forEach((need) => this.add(need, standing.name));

    const rules = standing.role === 'opaque' ? [] : (standing.policy?.rules ?? []);
    this.eventMatchers.push(...rules.flatMap(({ matchers }) => matchers.filter((matcher) => matcher.type === 'event')));
    const written = rules.flatMap(({ children, rollUp }) => [
      children,
      ...(rollUp && standing.policy?.parent ? [standing.policy.parent] : []),
    ]);
    const ids = written.flatMap((set) => this.kindsOf(set).kinds.map(({ id }) => id));
    for (const id of new Set([...ids, ...standing.writtenKinds]))
      this.standingsByKind.set(id, [...this.standingsFor(id), standing]);
  }

  /** These come last and take the version that is already watched, so that they cause no conflict between policies. */
  private addRollUpNeeds({ name, role, policy }: Standing): void {
    if (role !== 'active' || !policy?.parent || !policy.rules.some(({ rollUp }) => rollUp)) return;
    const { kinds } = this.kindsOf(policy.parent);
    for (const kind of kinds) {
      this.rollUpKinds.add(kind.id);
      this.add({ kind: this.needs.get(kind.id)?.kind ?? kind, paths: observationPaths(kind) }, name);
    }
    // Another policy or another shard may have a say in the verdict, and only the stored policies can tell.
    const shared = this.standings.some((one) => one.role === 'opaque') || kinds.some(({ namespaced }) => !namespaced);
    const policies = shared && this.catalog.find(POLICY.id);
    if (!policies) return;
    this.add({ kind: policies, paths: POLICY_PATHS }, name);
    this.kindsUsed.get(name)?.add(POLICY.id);
  }

  private add(need: Need, policy: string): void {
    const earlier = this.needs.get(need.kind.id);
    const decisive = earlier && (readsBody(earlier) || !readsBody(need)) ? earlier : { ...need, policy };
    this.needs.set(need.kind.id, { ...decisive, paths: [...(earlier?.paths ?? []), ...need.paths] });
  }

  private needsOf({ policy, writtenKinds }: Standing): Need[] {
    const written = writtenKinds.flatMap((id) => this.catalog.find(id) ?? []).filter(isWatchable);
    return [...(policy ? this.policyNeeds(policy) : []), ...written.map((kind) => ({ kind, paths: [] }))];
  }

  private policyNeeds(policy: Policy): Need[] {
    const sets = setsOf(policy);
    const needs: Need[] = sets.flatMap((set) => this.kindsOf(set).kinds.map((kind) => ({ kind, paths: set.reads })));
    for (const { children, rollUp, matchers } of policy.rules) {
      if (rollUp && !rollUp.healthy)
        needs.push(...this.kindsOf(children).kinds.map((kind) => ({ kind, paths: healthPaths(kind.id) })));
      if (matchers.some(({ type }) => type === 'event')) needs.push({ kind: MENTIONS, paths: MENTION_FIELDS });
    }
    if (sets.some(({ namespaceSelector }) => namespaceSelector.length > 0)) needs.push({ kind: NAMESPACE, paths: [] });
    return needs;
  }
}
