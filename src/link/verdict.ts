import type { Pointer } from '../match/outcome.ts';
import type { Entry, Marks } from '../model/entry.ts';
import type { Gap, Reason } from '../model/reason.ts';
import type { Rule } from '../policy/policy.ts';
import type { LinkType } from '../policy/schema.ts';

export interface Ruling {
  readonly reason: Reason;
  readonly message: string;
  /** What the policy wants on the child. */
  readonly marks: Marks;
  readonly gap?: Gap;
  /** The rule leaves the child alone on purpose, by `unselectedParent: Ignore`. */
  readonly ignored?: boolean;
}

/** What one policy makes of one child. */
export interface Verdict extends Ruling {
  readonly rule: Rule;
  /** The rule's link, or Tracking where Owner is not possible. */
  readonly link: LinkType;
  readonly parent?: Entry;
  /** What the child says of a parent that was not found. */
  readonly named?: Pointer;
}
