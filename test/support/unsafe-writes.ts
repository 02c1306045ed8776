/**
 * Throws if Kinship's last check refused a write, which always means that a decision was wrong. The log is read rather
 * than `kinship_unsafe_writes_refused_total`, because the log outlasts restarts and killed controllers.
 */
export function assertNoUnsafeWrite(log: string): void {
  const refusals = log.split('\n').filter((line) => line.includes('Refused an unsafe write'));
  if (refusals.length > 0) {
    throw new Error(`Kinship decided on ${refusals.length} unsafe writes:\n${refusals.slice(0, 10).join('\n')}`);
  }
}
