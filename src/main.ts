#!/usr/bin/env node
import { CommanderError } from 'commander';
import { runProgram } from './cli/program.ts';
import { Failure, UsageError } from './model/errors.ts';
import { harmlessLines } from './model/text.ts';

// A reader that has seen enough, such as `head`, is no failure. A controller outlives the reader of its log.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') process.stderr.write(`kinship: cannot write the output: ${error.message}\n`);
  process.exit(error.code === 'EPIPE' ? undefined : 1);
});
process.stderr.on('error', () => undefined);

try {
  await runProgram(process.argv.slice(2));
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else if (error instanceof UsageError || error instanceof Failure) {
    process.stderr.write(`kinship: ${harmlessLines(error.message)}\n`);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  } else throw error;
}
