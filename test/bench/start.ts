/** Runs the benchmarks and their baselines on the image's Node.js, because memory use differs between its versions. */
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { program } from '../support/index.ts';

const main = fileURLToPath(new URL('main.ts', import.meta.url));
const args = ['--import', 'tsx', main, ...process.argv.slice(2)];
const { status, error } = spawnSync(await program('node-24'), args, { stdio: 'inherit' });
if (error) throw error;
process.exitCode = status ?? 1;
