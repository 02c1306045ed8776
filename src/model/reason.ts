/** Why a child is, or is not, linked: the same word in logs, Events, metrics, status and commands. */
export const REASONS = [
  'Linked',
  'Protected',
  'NoParent',
  'Ambiguous',
  'Cycle',
  'AlreadyOwned',
  'ManagedByGit',
  'ParentTerminating',
  'ParentNotTracked',
  'CrossNamespace',
  'LabelTracking',
  'GuardTaken',
  'Superseded',
  'Contested',
  'Forbidden',
  'ExpressionFailed',
  'Waiting',
  'StaleTrackingId',
] as const;

export type Reason = (typeof REASONS)[number];

/** Whether the child has the link that its rule asks for, even if a copied tracking-id shows it in the wrong place. */
export function isLinked(reason: Reason): boolean {
  return reason === 'Linked' || reason === 'StaleTrackingId';
}

/** Something that a decision needs and Kinship does not know. No link is withdrawn because of it. */
export interface Unknown {
  readonly reason: 'Forbidden' | 'ExpressionFailed' | 'Waiting';
  readonly message: string;
  /** The kind is being listed for the first time, so the answer will come in a moment. */
  readonly transient?: boolean;
  /** The object is in a namespace that this controller was told not to watch. */
  readonly outOfScope?: boolean;
}

export function isUnknown(value: unknown): value is Unknown {
  return typeof value === 'object' && value !== null && 'reason' in value && 'message' in value;
}
