/** What a decision is given to work with, and what each policy returns. */
import type { Pointer } from '../match/outcome.ts';
import type { View } from '../match/view.ts';
import type { CachedObject, DesiredMetadata } from '../model/cached-object.ts';
import type { Reason, Unknown } from '../model/reason.ts';
import type { Policy, Rule } from '../policy/policy.ts';
import type { LinkType, RuleSpec } from '../policy/schema/schema.ts';

/** A policy as it stands in the cluster. */
export interface PolicyState {
  readonly name: string;
  readonly mode: Policy['mode'];
  /**
   * `withdrawing`: it is being deleted, so it matches nothing.
   * `opaque`: it is invalid, or another shard's. What it matches is unknown, so its links stay.
   */
  readonly role: 'active' | 'withdrawing' | 'opaque';
  /** It is opaque because it cannot run, and so no other shard looks after its children. */
  readonly invalid?: boolean;
  readonly policy?: Policy;
  /** The rules as written. They are known even if the policy is opaque. */
  readonly rules?: readonly RuleSpec[];
  readonly writtenKinds: readonly string[];
}

/** One step of a decision, for `explain`. */
export interface Step {
  readonly policy: string;
  readonly rule: string;
  readonly matcher?: string;
  readonly result: string;
}

/** What was looked up in the cache on the way to a decision. */
export interface Lookups {
  /** Each name that was read, as `namespace/name`. The decision is made again when an object of that name changes. */
  readonly reads: string[];
  /** The kinds of owners that the decision came upon, and that the cache has not been asked to keep. */
  readonly missingKinds: string[];
}

/** Everything that `decide` may read. */
export interface DecisionContext extends View {
  readonly anchorUid: string;
  readonly instanceLabels: readonly string[];
  /** Every policy, in order of precedence. */
  readonly policyStates: readonly PolicyState[];
  /** The policies that select or have written the kind, in order of precedence. */
  policyStatesFor(kindId: string): readonly PolicyState[];
  policyState(name: string): PolicyState | undefined;
  /** Whether the rule's `requires` and `unless` are met at this moment. */
  conditionsMet(rule: Rule): boolean | Unknown;
  /** Whether they are met, and have been for the steady period. */
  holds(rule: Rule): boolean | Unknown;
  /** What keeps undoing the link, if Kinship has given up on it. */
  contested(rule: Rule, child: CachedObject): string | undefined;
  refusesAnnotations(child: CachedObject): boolean;
  /** The same view of the cache, which also notes what is looked up through it. */
  recording(lookups: Lookups): DecisionContext;
  /** Receives each step, if `explain` asked for them. */
  readonly trace?: (step: Step) => void;
}

export interface RuleResult {
  readonly reason: Reason;
  readonly message: string;
  /** What the policy wants on the child. */
  readonly desired: DesiredMetadata;
  readonly unknown?: Unknown;
  /** The rule leaves the child alone on purpose, by `unselectedParent: Ignore`. */
  readonly ignored?: boolean;
}

/** What one policy makes of one child. */
export interface PolicyResult extends RuleResult {
  readonly rule: Rule;
  /** The rule's link, or Tracking where Owner is not possible. */
  readonly link: LinkType;
  readonly parent?: CachedObject;
  /** What the child says of a parent that was not found. */
  readonly named?: Pointer;
}

/** Enforce beats Audit, and then the lower name wins. */
export function byPrecedence(a: Pick<PolicyState, 'name' | 'mode'>, b: Pick<PolicyState, 'name' | 'mode'>): number {
  if (a.mode !== b.mode) return a.mode === 'Enforce' ? -1 : 1;
  return a.name < b.name ? -1 : Number(a.name > b.name);
}
