/** `npm run bench`. docs/operations.md has the figures, and each benchmark's file its method. */
import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { backlog } from './backlog.ts';
import { commands } from './commands.ts';
import { guard } from './guard.ts';
import { hanging } from './hanging.ts';
import { kyverno } from './kyverno.ts';
import { large } from './large.ts';
import { latency } from './latency.ts';
import { matchers } from './matchers.ts';
import { median, type Figure } from './measure.ts';
import { largeObjects, shipped } from './memory.ts';
import { noise } from './noise.ts';
import { owners } from './owners.ts';
import { plan } from './plan.ts';
import { repo } from './repo.ts';
import { secrets } from './secrets.ts';

const BENCHMARKS = {
  backlog,
  latency,
  hanging,
  secrets,
  'large-objects': largeObjects,
  shipped,
  large,
  matchers,
  noise,
  plan,
  commands,
  owners,
  guard,
  repo,
  kyverno,
};

function row({ what, unit, values, baselines, target }: Figure): { text: string; holds: boolean } {
  const show = (value: number) => String(Number(value.toPrecision(3)));
  const ratio = baselines && median(values.map((value, run) => value / baselines[run]!));
  const { on, least = -Infinity, most = Infinity } = target ?? {};
  const judged = on === 'ratio' ? ratio! : median(values);
  const holds = judged >= least && judged <= most;
  const bound = least === most ? `= ${most}` : least > -Infinity ? `≥ ${least}` : `≤ ${most}`;
  const cells = [
    what,
    `${show(median(values))} ${unit}`,
    baselines ? `${show(median(baselines))} ${unit}` : '',
    ratio === undefined ? '' : show(ratio),
    target ? `${bound}${on === 'ratio' ? '×' : ` ${unit}`}${holds ? '' : ', missed'}` : '',
    values.map(show).join(', '),
  ];
  return { text: `| ${cells.join(' | ')} |`, holds };
}

const options = { runs: { type: 'string', default: '3' }, scale: { type: 'string', default: '1' } } as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const settings = { runs: Number(values.runs), scale: Number(values.scale) };
if (
  positionals.some((name) => !(name in BENCHMARKS)) ||
  !(settings.runs >= 1 && settings.scale >= 0.01) ||
  process.platform !== 'linux'
) {
  console.error(`Usage, on Linux: npm run bench -- [--runs 3] [--scale 1] [${Object.keys(BENCHMARKS).join('|')}]…`);
  process.exit(2);
}

console.log(
  `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node.js ${process.version}, median of ${settings.runs}\n`,
);
console.log('| Work | Kinship | Baseline | Ratio | Target | Runs |\n|---|---|---|---|---|---|');
for (const [name, benchmark] of Object.entries(BENCHMARKS)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  for (const { text, holds } of (await benchmark(settings)).map(row)) {
    console.log(text);
    if (!holds) process.exitCode = 1;
  }
}
