import { setFlagsFromString } from 'node:v8';

/**
 * V8 sizes its heap for the machine: in a backlog it would hold several times the memory that is in use.
 * These two flags are read at each collection, so they still work once the process has started.
 */
export function keepHeapSmall(): void {
  const tunedByUser = [...process.execArgv, process.env.NODE_OPTIONS].some((flags) =>
    /semi.space|heap.growing/.test(flags ?? ''),
  );
  if (tunedByUser) return;
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=30');
}
