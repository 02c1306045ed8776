/** Runs the benchmarks and their baselines on the image's Node.js, because memory use differs between its versions. */
import { spawnSync } from 'node:child_process';
import { program, projectPath } from '../support/index.ts';

const args = ['--import', 'tsx', projectPath('test', 'bench', 'main.ts'), ...process.argv.slice(2)];
const { status, error } = spawnSync(await program('node-24'), args, { stdio: 'inherit' });
if (error) throw error;
process.exitCode = status ?? 1;
