/** The store as `decide` sees it. */
import type { Knowledge, Standing, Step } from '../link/knowledge.ts';
import { MENTIONS } from '../match/event.ts';
import { gapIn, inNamespaces, meetsWhere } from '../match/membership.ts';
import type { Catalog } from '../model/catalog.ts';
import type { Entry } from '../model/entry.ts';
import { kindIdOf } from '../model/kind.ts';
import type { OwnerReference } from '../model/object.ts';
import type { Gap } from '../model/reason.ts';
import type { Resolution } from '../policy/kinds.ts';
import type { MatcherOf, ObjectSet, Rule } from '../policy/policy.ts';
import { satisfies } from '../policy/selector.ts';
import { ANY_NAMESPACE, claimKeys, FAILED, mentionKeys } from './claims.ts';
import type { Store } from './store.ts';
import type { KeysOf } from './table.ts';

/** What only a running controller, or a policy's status, remembers. */
export interface Memory {
  /** Whether a rule whose conditions are met must still wait for them to be steady. */
  settling(rule: Rule): boolean;
  contested(rule: Rule, child: Entry): string | undefined;
  refusesAnnotations(child: Entry): boolean;
}

export const NO_MEMORY: Memory = { settling: () => false, contested: () => undefined, refusesAnnotations: () => false };

const byName: KeysOf = ({ name }) => [name];

export class World implements Knowledge {
  /** Stands in until the real UID is known. Nothing is written before then. */
  anchorUid = '00000000-0000-0000-0000-000000000000';
  memory = NO_MEMORY;
  trace?: (step: Step) => void;
  /** Told of each name that a decision looks up, as `namespace/name`, so that it can be made again when that changes. */
  onRead?: (key: string) => void;
  private readonly conditions = new Map<Rule, boolean | Gap>();

  constructor(readonly store: Store) {}

  get catalog(): Catalog {
    return this.store.plan.catalog;
  }

  get instanceLabels(): readonly string[] {
    return this.store.options.instanceLabels;
  }

  kindsOf(set: ObjectSet): Resolution {
    return this.store.plan.kindsOf(set);
  }

  standingsFor(kindId: string): readonly Standing[] {
    return this.store.plan.standingsFor(kindId);
  }

  get standings(): readonly Standing[] {
    return this.store.plan.standings;
  }

  watches(kindId: string): boolean {
    return this.store.table(kindId) !== undefined;
  }

  standing(name: string): Standing | undefined {
    return this.store.plan.standings.find((standing) => standing.name === name);
  }

  gap(kindId: string, namespace?: string): Gap | undefined {
    return this.store.gap(kindId, namespace);
  }

  get(kindId: string, namespace: string, name: string): Entry | undefined {
    this.onRead?.(`${this.catalog.find(kindId)?.namespaced === false ? '' : namespace}/${name}`);
    return this.store.get(kindId, namespace, name);
  }

  named(kindId: string, name: string): readonly Entry[] {
    this.onRead?.(`${ANY_NAMESPACE}/${name}`);
    return [...this.allNamed(kindId, name)];
  }

  allNamed(kindId: string, name: string): Iterable<Entry> {
    return this.store.table(kindId)?.lookUp(byName, byName, name) ?? [];
  }

  owner(entry: Entry, reference: OwnerReference): Entry | Gap | undefined {
    const kindId = kindIdOf(reference);
    this.store.demand(kindId);
    const owner = this.get(kindId, entry.namespace, reference.name);
    return this.gap(kindId, entry.namespace) ?? (owner?.uid === reference.uid ? owner : undefined);
  }

  claimants(matcher: MatcherOf<'parentField'>, parents: ObjectSet, child: Entry): readonly Entry[] {
    // Index keys must not change, so whether a cluster-scoped child asks picks the index.
    const keysOf: KeysOf = (parent) => claimKeys(matcher, parent, !child.namespace);
    const identity = child.namespace ? matcher : matcher.field;
    return this.kindsOf(parents).kinds.flatMap(({ id }) => this.naming(id, identity, keysOf, child));
  }

  /** The parents on which the matcher's expression throws. */
  failingClaimants(matcher: MatcherOf<'parentField'>, parents: ObjectSet): Entry[] {
    const keysOf: KeysOf = (parent) => claimKeys(matcher, parent, false);
    return this.kindsOf(parents).kinds.flatMap(({ id }) => [
      ...(this.store.table(id)?.lookUp(matcher, keysOf, FAILED) ?? []),
    ]);
  }

  mentions(matcher: MatcherOf<'event'>, child: Entry): readonly Entry[] {
    return this.naming(MENTIONS.id, matcher, (event) => mentionKeys(matcher, event), child);
  }

  holds(rule: Rule): boolean | Gap {
    if (!rule.requires && !rule.unless) return true;
    const met = this.conditionsMet(rule);
    return met === true ? !this.memory.settling(rule) : met;
  }

  /** Whether `requires` has a member and `unless` has none, at this moment. */
  conditionsMet(rule: Rule): boolean | Gap {
    let met = this.conditions.get(rule);
    if (met === undefined) {
      const required = rule.requires ? this.hasMember(rule.requires) : true;
      const barred = rule.unless ? this.hasMember(rule.unless) : false;
      met = required === false || barred === true ? false : required === true ? barred || true : required;
      this.conditions.set(rule, met);
    }
    return met;
  }

  /** To be called when the plan, a gap, or a possible member of `requires` or `unless` has changed. */
  forgetConditions(): void {
    this.conditions.clear();
  }

  contested(rule: Rule, child: Entry): string | undefined {
    return this.memory.contested(rule, child);
  }

  refusesAnnotations(child: Entry): boolean {
    return this.memory.refusesAnnotations(child);
  }

  private naming(kindId: string, identity: unknown, keysOf: KeysOf, { namespace, name }: Entry): Entry[] {
    const table = this.store.table(kindId);
    if (!table) return [];
    const keys = namespace ? [`${namespace}/${name}`, `${ANY_NAMESPACE}/${name}`] : [`/${name}`];
    return keys.flatMap((key) => [...table.lookUp(identity, keysOf, key)]);
  }

  private hasMember(set: ObjectSet): boolean | Gap {
    let doubt = gapIn(set, this);
    if (doubt) return doubt;
    const keysOf: KeysOf = (entry) =>
      satisfies(entry.labels, set.selector) && meetsWhere(set, entry) !== false ? [''] : [];
    for (const { id } of this.kindsOf(set).kinds) {
      for (const entry of this.store.table(id)?.lookUp(set, keysOf, '') ?? []) {
        const inScope = inNamespaces(set, entry, this);
        const member = inScope === true ? meetsWhere(set, entry) : inScope;
        if (member === true) return true;
        doubt ??= member || undefined;
      }
    }
    return doubt ?? false;
  }
}
