/** What a decision is given to work with, and what each policy returns. */
import type { Pointer } from '../match/result.ts';
import type { View } from '../match/view.ts';
import type { CachedObject, DesiredMetadata } from '../model/cached-object.ts';
import type { Reason, Unknown } from '../model/reason.ts';
import type { Policy, Rule } from '../policy/policy.ts';
import type { LinkType, RuleSpec } from '../policy/schema/schema.ts';
import { compareText } from '../model/text.ts';

/** A LinkagePolicy, and whether this controller runs it. */
export interface PolicyState {
  readonly name: string;
  readonly mode: Policy['mode'];
  /**
   * A `withdrawing` policy is being deleted, so it matches nothing. An `opaque` one is invalid or belongs to another
   * shard. What it would match is unknown, so its links stay.
   */
  readonly role: 'active' | 'withdrawing' | 'opaque';
  /** The policy is opaque because it is invalid, so no other shard looks after its children either. */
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
  /** Why the rule went no further, where that is not the matchers' doing. */
  readonly stop?: 'Unselected' | 'SwitchedOff' | 'NotExposed';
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
  /** Whether the rule is switched on: its conditions are met, and have been for the steady period. */
  holds(rule: Rule): boolean | Unknown;
  /** If Kinship has given up on the link, this describes what keeps undoing it. */
  contested(rule: Rule, child: CachedObject): string | undefined;
  refusesAnnotations(child: CachedObject): boolean;
  /** The Application that has a manifest for the child, among those that deploy to the same cluster as this one. */
  applicationWithManifest(child: CachedObject, application: string): string | undefined;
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
  /** An Application has a manifest for the child, which it has not applied yet. */
  readonly awaitsSync?: boolean;
}

/** What one policy wants on one child, and the rule and the parent that led to it. */
export interface PolicyResult extends RuleResult {
  readonly rule: Rule;
  /** The rule's link, or Tracking where Owner is not possible. */
  readonly link: LinkType;
  readonly parent?: CachedObject;
  /** How the child refers to its parent, if that parent was not found. */
  readonly named?: Pointer;
}

/** Enforce beats Audit, and then the lower name wins. */
export function byPrecedence(a: Pick<PolicyState, 'name' | 'mode'>, b: Pick<PolicyState, 'name' | 'mode'>): number {
  if (a.mode !== b.mode) return a.mode === 'Enforce' ? -1 : 1;
  return compareText(a.name, b.name);
}
