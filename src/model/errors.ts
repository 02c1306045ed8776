/** A user's mistake: printed without a stack trace, with exit code 2. */
export class UsageError extends Error {}

/** A failure that the message explains in full: printed without a stack trace, with exit code 1. */
export class Failure extends Error {}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}
