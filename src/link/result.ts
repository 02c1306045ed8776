import type { Pointer } from '../match/outcome.ts';
import type { CachedObject, DesiredMetadata } from '../model/cached-object.ts';
import type { Unknown, Reason } from '../model/reason.ts';
import type { Rule } from '../policy/policy.ts';
import type { LinkType } from '../policy/schema/schema.ts';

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
