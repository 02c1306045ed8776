/**
 * The CPU that a child costs among many parents and among few. The smaller run spreads the JIT's warm-up over fewer
 * children, which favours the larger. A unit test shows that a change re-evaluates only the objects that it affects.
 */
import { configMap, event } from '../support/index.ts';
import { repeat, type Figure, type Settings } from './measure.ts';
import { db, inParallel, linking, Stage } from './stage.ts';

const MATCHERS = {
  name: { name: { templates: ['{parent}', 'data-{parent}-{n}', '{parent}-*-config'] } },
  parentField: { parentField: { path: 'spec.volume' } },
  event: { event: { reason: 'Created', pattern: 'created (?P<name>\\S+)' } },
};

/** By matcher: the CPU that a child costs in each run. Each parent has one child and one Event. */
function costs(parents: number, runs: number): Promise<Record<string, number[]>> {
  return Stage.with(async (stage) => {
    await inParallel(parents, async (i) => {
      const volume = `data-db-${i}-0`;
      const parent = await stage.cluster.create(db(i, 'bench', {}, { spec: { volume } }));
      await stage.cluster.createAll(configMap(volume, 'bench'), event(`e${i}`, parent, 'Created', `created ${volume}`));
    });
    const results: Record<string, number[]> = {};
    for (const [name, match] of Object.entries(MATCHERS)) {
      results[name] = await repeat(runs, async () => {
        const { controller, cpuMicroseconds } = await stage.drain(linking(match), parents);
        await stage.reset(controller);
        return cpuMicroseconds;
      });
    }
    return results;
  });
}

export async function matchers({ runs, scale }: Settings): Promise<Figure[]> {
  const parents = 10_000 * scale;
  const [few, many] = [await costs(parents / 10, runs), await costs(parents, runs)];
  return Object.keys(MATCHERS).map((name) => ({
    what: `CPU a child by ${name}, ${parents} parents against a tenth`,
    unit: 'µs',
    values: many[name]!,
    baselines: few[name],
    target: { on: 'ratio', most: 1.3 },
  }));
}
