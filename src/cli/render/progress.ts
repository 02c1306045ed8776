import { runningPlugins } from '../../kube/terminal.ts';
import { harmless } from '../../model/text.ts';
import type { ReportProgress } from '../../read/cluster.ts';
import { isTerminal } from './output.ts';

const QUIET_MS = 500;
const REDRAW_MS = 100;
const ERASE = '\r\x1b[K';

/** Shows the latest report of `work` on standard error, if that is a terminal and the work has taken a while. */
export async function withProgress<T>(work: (report: ReportProgress) => Promise<T>): Promise<T> {
  if (!isTerminal(process.stderr)) return work(() => undefined);
  const start = performance.now();
  let [text, shown] = ['', ''];
  const timer = setInterval(() => {
    if (text === shown || runningPlugins.size > 0 || performance.now() - start < QUIET_MS) return;
    shown = text;
    process.stderr.write(ERASE + harmless(text).slice(0, (process.stderr.columns || 80) - 1));
  }, REDRAW_MS);
  try {
    return await work((latest) => (text = latest));
  } finally {
    clearInterval(timer);
    if (shown) process.stderr.write(ERASE);
  }
}
