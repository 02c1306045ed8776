/** `plan` and `doctor` on a large cluster. */
import { MAIN } from '../support/index.ts';
import { repeat, timed, type Figure, type Settings } from './measure.ts';
import { FAMILY_PATHS, linking, Stage } from './stage.ts';

function check(what: string, stdout: string, expected: RegExp, count: number): void {
  const found = stdout.match(expected)?.length ?? 0;
  if (found !== count) throw new Error(`${what} has ${found} of ${expected}, not ${count}:\n${stdout.slice(-1500)}`);
}

export function commands({ runs, scale }: Settings): Promise<Figure[]> {
  const children = 100_000 * scale;
  return Stage.with(async (stage) => {
    const { cluster } = stage;
    await stage.families(children);
    const kinship = (...args: string[]) =>
      timed(process.execPath, [MAIN, ...args, '--kubeconfig', cluster.kubeconfig], [0, 1]);
    const file = cluster.save('policy.json', linking());
    const results = await repeat(runs, async () => {
      const [text, yaml] = [await kinship('plan', file), await kinship('plan', file, '-o', 'yaml')];
      check('The text', text.stdout, /\+.*Db.*db-\d+/g, children);
      check('The YAML', yaml.stdout, /^ {2}reason: Linked$/gm, children);
      const bare = await timed(process.execPath, stage.bare('list', { paths: FAMILY_PATHS }));
      const doctor = await kinship('doctor');
      if (!doctor.stdout) throw new Error('doctor printed no report');
      return { text, yaml, bare, doctor };
    });
    const of = (run: keyof (typeof results)[0], field: 'seconds' | 'peakMiB') => results.map((one) => one[run][field]);
    return [
      {
        what: `plan -o yaml on ${children} children, against text`,
        unit: 's',
        values: of('yaml', 'seconds'),
        baselines: of('text', 'seconds'),
        target: { on: 'ratio', most: 2 },
      },
      {
        what: `doctor on ${children} children and their parents, against a bare list`,
        unit: 's',
        values: of('doctor', 'seconds'),
        baselines: of('bare', 'seconds'),
        target: { on: 'ratio', most: 2 },
      },
      { what: 'Peak RSS of doctor', unit: 'MiB', values: of('doctor', 'peakMiB'), target: { on: 'value', most: 512 } },
    ];
  });
}
