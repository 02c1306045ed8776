import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** Below this, garbage collection slows each write. V8's default of 16 MiB or more takes three times that in memory. */
const YOUNG_BYTES = 4 * 2 ** 20;

function limitYoungGeneration(): void {
  const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
  const capacity = young ? young.space_used_size + young.space_available_size : 0;
  setFlagsFromString(`--semi-space-growth-factor=${capacity < 0.75 * YOUNG_BYTES ? 2 : 1}`);
}

/**
 * V8 sizes its heap for the machine, and in a backlog would hold several times the memory in use. Its limits cannot be
 * set once the process has started, but its rates of growth can. `--max-semi-space-size` in NODE_OPTIONS overrides the limit.
 */
export async function loadWithSmallHeap<T>(load: () => Promise<T>): Promise<T> {
  const flags = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  if (!/heap.growing/.test(flags)) setFlagsFromString('--heap-growing-percent=15');
  // From Node.js 24 on, V8 frees nothing while it marks in steps, and a list of large objects piles up meanwhile.
  setFlagsFromString('--no-incremental-marking');
  if (/semi.space/.test(flags)) return load();
  // The observer cannot run while a module loads, which is long enough to grow past the limit.
  setFlagsFromString('--semi-space-growth-factor=1');
  const loaded = await load();
  new PerformanceObserver(limitYoungGeneration).observe({ entryTypes: ['gc'] });
  return loaded;
}
