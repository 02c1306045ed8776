/**
 * Throws if Kinship's last check refused a write, which always means that a decision was wrong, or if deciding threw. The log is read rather
 * than `kinship_unsafe_writes_refused_total`, because the log outlasts restarts and killed controllers.
 */
export function assertNoUnsafeWrite(log: string): void {
  const refusals = log.split('\n').filter((line) => /Refused an unsafe write|Failed to evaluate/.test(line));
  if (refusals.length > 0) {
    throw new Error(
      `Kinship reported ${refusals.length} unsafe writes or failed decisions:\n${refusals.slice(0, 10).join('\n')}`,
    );
  }
}
