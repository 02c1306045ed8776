/** Time, CPU and memory of other processes, read from /proc. */
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { spawnOwned } from '../support/index.ts';

export interface Figure {
  readonly what: string;
  readonly unit: string;
  /** One for each run. */
  readonly values: readonly number[];
  readonly baselines?: readonly number[];
  /** On the ratio to the baseline, or on the value itself. */
  readonly target?: { readonly on: 'ratio' | 'value'; readonly least?: number; readonly most?: number };
}

export interface Settings {
  readonly runs: number;
  /** Multiplies every count, for a quick look. */
  readonly scale: number;
}

export function percentile(values: readonly number[], share: number): number {
  return [...values].sort((a, b) => a - b)[Math.max(0, Math.ceil(values.length * share) - 1)] ?? NaN;
}

export function median(values: readonly number[]): number {
  return percentile(values, 0.5);
}

export async function repeat<T>(runs: number, once: (run: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let run = 0; run < runs; run++) results.push(await once(run));
  return results;
}

export function memoryMiB(pid: number | undefined, field: 'VmHWM' | 'VmRSS'): number {
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

/** Of all its threads. */
export function cpuSeconds(pid: number | undefined): number {
  const nanoseconds = (task: string) => parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8'));
  return readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + nanoseconds(task), 0) / 1e9;
}

export async function timed(
  command: string,
  args: string[],
  exitCodes = [0],
): Promise<{ seconds: number; peakMiB: number; stdout: string }> {
  const started = performance.now();
  const child = spawnOwned(command, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  let [peakMiB, stdout] = [0, ''];
  child.stdout!.setEncoding('utf8').on('data', (text) => (stdout += text));
  const sampler = setInterval(() => {
    if (child.exitCode === null) peakMiB = memoryMiB(child.pid, 'VmHWM') || peakMiB;
  }, 10);
  const [code] = await once(child, 'close').finally(() => clearInterval(sampler));
  if (!exitCodes.includes(code)) throw new Error(`${command} ${args.join(' ')}: exit ${code}`);
  return { seconds: (performance.now() - started) / 1000, peakMiB, stdout };
}
