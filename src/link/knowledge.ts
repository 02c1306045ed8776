import type { View } from '../match/view.ts';
import type { Entry } from '../model/entry.ts';
import type { Gap } from '../model/reason.ts';
import type { Policy, Rule } from '../policy/policy.ts';
import type { RuleSpec } from '../policy/schema.ts';

/** A policy as it stands in the cluster. */
export interface Standing {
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

/** All that `decide` may know. */
export interface Knowledge extends View {
  readonly anchorUid: string;
  readonly instanceLabels: readonly string[];
  /** Every policy, in order of precedence. */
  readonly standings: readonly Standing[];
  /** The policies that select or have written the kind, in order of precedence. */
  standingsFor(kindId: string): readonly Standing[];
  standing(name: string): Standing | undefined;
  /** Whether the rule's `requires` and `unless` are met at this moment. */
  conditionsMet(rule: Rule): boolean | Gap;
  /** Whether they are met, and have been for the steady period. */
  holds(rule: Rule): boolean | Gap;
  /** What keeps undoing the link, if Kinship has given up on it. */
  contested(rule: Rule, child: Entry): string | undefined;
  refusesAnnotations(child: Entry): boolean;
  trace?: (step: Step) => void;
}

/** Enforce beats Audit, and then the lower name wins. */
export function byPrecedence(a: Pick<Standing, 'name' | 'mode'>, b: Pick<Standing, 'name' | 'mode'>): number {
  if (a.mode !== b.mode) return a.mode === 'Enforce' ? -1 : 1;
  return a.name < b.name ? -1 : Number(a.name > b.name);
}
