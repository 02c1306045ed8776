/** Ends the run with one line for people and scripts. A file that could not run counts as a failure. */
export default class TotalsReporter {
  onRunComplete(_contexts, { numPassedTests, numFailedTests, numRuntimeErrorTestSuites }) {
    const line = `${numPassedTests} passed, ${numFailedTests + numRuntimeErrorTestSuites} failed\n`;
    // Jest prints its own summary after every other reporter.
    process.once('exit', () => process.stderr.write(line));
  }
}
