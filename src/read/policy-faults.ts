/** What keeps one of the cluster's policies from working, as far as a command can tell. */
import type { LivePolicy } from '../cache/policies.ts';
import { describeProblem } from '../policy/policy.ts';

export interface PolicyFault {
  readonly reason: keyof typeof REMEDIES;
  readonly message: string;
  readonly remedy: string;
}

const REMEDIES = {
  Invalid: 'Correct the field. `kinship validate FILE` gives its line.',
  Forbidden: "Grant the controller what it is refused: `kinship generate rbac` prints a policy's permissions.",
  WriteFailed: "Remove the cause that the API server's answer names.",
};

function isFault(reason: string | undefined): reason is PolicyFault['reason'] {
  return reason !== undefined && Object.hasOwn(REMEDIES, reason);
}

/** An invalid policy is recognized even if no controller has said so. A report on an earlier generation is ignored. */
export function faultOfPolicy({ object: { metadata, status }, compiled }: LivePolicy): PolicyFault | undefined {
  if (compiled.problems)
    return { reason: 'Invalid', message: compiled.problems.map(describeProblem).join('; '), remedy: REMEDIES.Invalid };
  const ready = status?.conditions?.find(({ type }) => type === 'Ready');
  if (!ready || !isFault(ready.reason) || (ready.observedGeneration ?? 0) < (metadata.generation ?? 0))
    return undefined;
  return { reason: ready.reason, message: ready.message, remedy: REMEDIES[ready.reason] };
}
