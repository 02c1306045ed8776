import { configMap, Controller, eventually, INSTANCE } from '../support/index.ts';
import { webhook } from '../support/webhook.ts';
import { trickle, WARM_UP } from './latency.ts';
import { percentile, repeat, type Figure, type Settings } from './measure.ts';
import { db, inParallel, linking, Stage } from './stage.ts';

/** Links new children in one namespace, first as usual, and then while every write in another hangs for 10 s. */
export function hanging({ runs, scale }: Settings): Promise<Figure[]> {
  return Stage.with(async (stage) => {
    const { cluster } = stage;
    await cluster.createAll(db(0), linking());
    await Controller.start(cluster);
    const p99 = async (skipped: number) =>
      percentile((await trickle(stage, 'bench', (n) => n < skipped + 1200 * scale)).slice(skipped), 0.99);
    const results = await repeat(runs, async (run) => {
      const usual = await p99(WARM_UP);
      const sick = await cluster.namespace(`sick-${run}`);
      await cluster.create(db(0, sick));
      let calls = 0;
      const remove = await webhook(cluster, sick, () => void calls++);
      await inParallel(60, (i) =>
        cluster.create(configMap(`c${i}`, sick, { labels: { db: 'db-0', [INSTANCE]: 'app' } })),
      );
      await eventually(() => calls > 0, 'a write hangs');
      const meanwhile = await p99(0);
      await cluster.request('DELETE', `/api/v1/namespaces/${sick}/configmaps`);
      await remove();
      return { usual, meanwhile };
    });
    return [
      {
        what: "Creation to link while another namespace's webhook hangs, 99th percentile",
        unit: 'ms',
        values: results.map(({ meanwhile }) => meanwhile),
        baselines: results.map(({ usual }) => usual),
        target: { on: 'ratio', most: 3 },
      },
    ];
  });
}
