/** The read-only view of the cache that `decide` is given. */
import type { DecisionContext, Lookups, PolicyState, Step } from '../link/context.ts';
import { MENTIONS } from '../match/event.ts';
import { whyUnknownIn, inNamespaces, meetsWhere } from '../match/membership.ts';
import { isWatchable, type Catalog } from '../model/catalog.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { kindIdOf } from '../model/kind.ts';
import type { OwnerReference } from '../model/object.ts';
import type { Unknown } from '../model/reason.ts';
import type { Resolution } from '../policy/kinds.ts';
import type { MatcherOf, ObjectSet, Rule } from '../policy/policy.ts';
import { satisfies } from '../policy/selector.ts';
import { ANY_NAMESPACE, claimKeys, FAILED, mentionKeys, type KeysOf } from './indexer.ts';
import { unlisted, type Store } from './store.ts';

/** What a decision needs beyond the objects. The controller keeps it in memory and in each policy's status. */
export interface PersistedState {
  /** Whether a rule whose conditions are met must still wait for them to be steady. */
  settling(rule: Rule): boolean;
  contested(rule: Rule, child: CachedObject): string | undefined;
  refusesAnnotations(child: CachedObject): boolean;
}

export const NO_PERSISTED_STATE: PersistedState = {
  settling: () => false,
  contested: () => undefined,
  refusesAnnotations: () => false,
};

/** Finds the Application that has a manifest for a child, as far as Argo CD's status shows. */
export interface ManifestLookup {
  /** @param application Only Applications that deploy to the same cluster as this one count. */
  applicationWith(child: CachedObject, application: string): string | undefined;
}

const byName: KeysOf = ({ name }) => [name];

function addOnce(list: string[] | undefined, item: string): void {
  if (list && !list.includes(item)) list.push(item);
}

export class CacheReader implements DecisionContext {
  /** The UID of Namespace kube-system. This placeholder is never written, because no write starts before it is read. */
  anchorUid = '00000000-0000-0000-0000-000000000000';
  state = NO_PERSISTED_STATE;
  manifests: ManifestLookup = { applicationWith: () => undefined };
  readonly trace?: (step: Step) => void;
  private readonly lookups?: Lookups;
  private readonly conditions = new Map<Rule, boolean | Unknown>();

  constructor(readonly store: Store) {}

  recording(lookups: Lookups): this {
    return Object.assign(Object.create(this) as this, { lookups });
  }

  /** The same view, which also reports each step of a decision. */
  tracing(trace: (step: Step) => void): this {
    return Object.assign(Object.create(this) as this, { trace });
  }

  get catalog(): Catalog {
    return this.store.plan.catalog;
  }

  get instanceLabels(): readonly string[] {
    return this.store.instanceLabels;
  }

  kindsOf(set: ObjectSet): Resolution {
    return this.store.plan.kindsOf(set);
  }

  /** The objects of the set's kinds, whether or not it selects them. */
  objectsOf(set: ObjectSet): CachedObject[] {
    return this.kindsOf(set).kinds.flatMap(({ id }) => this.store.entriesOf(id));
  }

  policyStatesFor(kindId: string): readonly PolicyState[] {
    return this.store.plan.policyStatesFor(kindId);
  }

  get policyStates(): readonly PolicyState[] {
    return this.store.plan.policyStates;
  }

  watches(kindId: string): boolean {
    return this.store.indexer(kindId) !== undefined;
  }

  policyState(name: string): PolicyState | undefined {
    return this.store.plan.policyStates.find((policyState) => policyState.name === name);
  }

  whyUnknown(kindId: string, namespace?: string): Unknown | undefined {
    return this.store.whyUnknown(kindId, namespace);
  }

  get(kindId: string, namespace: string, name: string): CachedObject | undefined {
    addOnce(this.lookups?.reads, `${this.catalog.find(kindId)?.namespaced === false ? '' : namespace}/${name}`);
    return this.store.get(kindId, namespace, name);
  }

  named(kindId: string, name: string): readonly CachedObject[] {
    addOnce(this.lookups?.reads, `${ANY_NAMESPACE}/${name}`);
    return [...this.allNamed(kindId, name)];
  }

  allNamed(kindId: string, name: string): Iterable<CachedObject> {
    return this.store.indexer(kindId)?.lookUp(byName, byName, name) ?? [];
  }

  owner(entry: CachedObject, reference: OwnerReference): CachedObject | Unknown | undefined {
    const kindId = kindIdOf(reference);
    const kind = this.catalog.find(kindId);
    const owner = this.get(kindId, entry.namespace, reference.name);
    if (kind && isWatchable(kind) && !this.store.isDemanded(kindId)) {
      addOnce(this.lookups?.missingKinds, kindId);
      if (!this.watches(kindId)) return unlisted(kind);
    }
    return this.whyUnknown(kindId, entry.namespace) ?? (owner?.uid === reference.uid ? owner : undefined);
  }

  claimants(matcher: MatcherOf<'parentField'>, parents: ObjectSet, child: CachedObject): readonly CachedObject[] {
    // An index's keys must not depend on who asks, so cluster-scoped and namespaced children use separate indexes.
    const keysOf: KeysOf = (parent) => claimKeys(matcher, parent, !child.namespace);
    const identity = child.namespace ? matcher : matcher.field;
    return this.kindsOf(parents).kinds.flatMap(({ id }) => this.naming(id, identity, keysOf, child));
  }

  /** The parents on which the matcher's expression throws. */
  failingClaimants(matcher: MatcherOf<'parentField'>, parents: ObjectSet): CachedObject[] {
    const keysOf: KeysOf = (parent) => claimKeys(matcher, parent, false);
    return this.kindsOf(parents).kinds.flatMap(({ id }) => [
      ...(this.store.indexer(id)?.lookUp(matcher, keysOf, FAILED) ?? []),
    ]);
  }

  mentions(matcher: MatcherOf<'event'>, child: CachedObject): readonly CachedObject[] {
    return this.naming(MENTIONS.id, matcher, (event) => mentionKeys(matcher, event), child);
  }

  holds(rule: Rule): boolean | Unknown {
    if (!rule.requires && !rule.unless) return true;
    const met = this.conditionsMet(rule);
    return met === true ? !this.state.settling(rule) : met;
  }

  /** Whether `requires` has a member and `unless` has none, at this moment. */
  conditionsMet(rule: Rule): boolean | Unknown {
    if (this.store.plan.dormantRules.has(rule)) return false;
    let met = this.conditions.get(rule);
    if (met === undefined) {
      const required = rule.requires ? this.hasMember(rule.requires) : true;
      const barred = rule.unless ? this.hasMember(rule.unless) : false;
      met = required === false || barred === true ? false : required === true ? barred || true : required;
      this.conditions.set(rule, met);
    }
    return met;
  }

  /** Call this when the watch plan, a watch's state or an object that `requires` or `unless` may select has changed. */
  forgetConditions(): void {
    this.conditions.clear();
  }

  contested(rule: Rule, child: CachedObject): string | undefined {
    return this.state.contested(rule, child);
  }

  refusesAnnotations(child: CachedObject): boolean {
    return this.state.refusesAnnotations(child);
  }

  applicationWithManifest(child: CachedObject, application: string): string | undefined {
    return this.manifests.applicationWith(child, application);
  }

  private naming(kindId: string, identity: unknown, keysOf: KeysOf, { namespace, name }: CachedObject): CachedObject[] {
    const indexer = this.store.indexer(kindId);
    if (!indexer) return [];
    const keys = namespace ? [`${namespace}/${name}`, `${ANY_NAMESPACE}/${name}`] : [`/${name}`];
    return keys.flatMap((key) => [...indexer.lookUp(identity, keysOf, key)]);
  }

  private hasMember(set: ObjectSet): boolean | Unknown {
    let doubt = whyUnknownIn(set, this);
    if (doubt) return doubt;
    const keysOf: KeysOf = (entry) =>
      satisfies(entry.labels, set.selector) && meetsWhere(set, entry) !== false ? [''] : [];
    for (const { id } of this.kindsOf(set).kinds) {
      for (const entry of this.store.indexer(id)?.lookUp(set, keysOf, '') ?? []) {
        const inScope = inNamespaces(set, entry, this);
        const member = inScope === true ? meetsWhere(set, entry) : inScope;
        if (member === true) return true;
        doubt ??= member || undefined;
      }
    }
    return doubt ?? false;
  }
}
