/** The baseline watches and patches at once. During a backlog, it is Kinship's own figure without one. */
import { configMap, Controller, eventually, INSTANCE, sleep } from '../support/index.ts';
import { median, percentile, repeat, type Figure, type Settings } from './measure.ts';
import { db, linking, linksMade, Stage } from './stage.ts';

const INTERVAL_MS = 20;
export const WARM_UP = 100;

/** Creates 50 exposed children a second. For each: the milliseconds from its first event to the one that shows its link. */
export async function trickle(stage: Stage, namespace: string, goOn: (created: number) => boolean): Promise<number[]> {
  const [seen, latencies] = [new Map<string, number>(), [] as number[]];
  const prefix = `c${Date.now()}-`;
  const close = await stage.watch(`/api/v1/namespaces/${namespace}/configmaps`, ({ type, object: { metadata } }) => {
    if (!metadata.name.startsWith(prefix)) return;
    if (type === 'ADDED') seen.set(metadata.name, performance.now());
    else if (metadata.ownerReferences) latencies.push(performance.now() - seen.get(metadata.name)!);
  });
  const started = performance.now();
  let created = 0;
  while (goOn(created)) {
    void stage.cluster.create(
      configMap(`${prefix}${created++}`, namespace, { labels: { db: 'db-0', [INSTANCE]: 'app' } }),
    );
    await sleep(Math.max(0, started + created * INTERVAL_MS - performance.now()));
  }
  await eventually(() => latencies.length === created, 'every child is linked');
  close();
  return latencies;
}

export function latency({ runs, scale }: Settings): Promise<Figure[]> {
  const [backlog, samples] = [10_000 * scale, 1000 * scale];
  return Stage.with(async (stage) => {
    const { cluster } = stage;
    const steadily = async (namespace: string) =>
      (await trickle(stage, namespace, (n) => n < WARM_UP + samples)).slice(WARM_UP);
    await stage.families(backlog);
    const results = await repeat(runs, async (run) => {
      const namespace = await cluster.namespace(`live-${run}`);
      const owners = await stage.ownersFor(await cluster.create(db(0, namespace)));
      const clear = () => cluster.request('DELETE', `/api/v1/namespaces/${namespace}/configmaps`);
      const watcher = cluster.spawn(
        'bare',
        process.execPath,
        stage.bare('watch', { path: `/api/v1/namespaces/${namespace}/configmaps`, owners }),
      );
      await watcher.until(() => watcher.log().includes('watching'), 'the baseline watches');
      const bare = await steadily(namespace);
      await watcher.kill();
      await clear();

      const controller = await Controller.start(cluster);
      await cluster.create(linking());
      await linksMade(controller, 1, 1);
      let draining = true;
      const [busy] = await Promise.all([
        trickle(stage, namespace, () => draining),
        eventually(
          async () => (await sleep(250), (await controller.metric('workqueue_depth')) < 100),
          'drained',
          600,
        ).then(() => (draining = false)),
      ]);
      await linksMade(controller, backlog + busy.length);
      const idle = await steadily(namespace);
      await clear();
      await stage.reset(controller);
      return { bare, busy, idle };
    });
    const of = (which: 'bare' | 'busy' | 'idle', statistic: (values: number[]) => number) =>
      results.map((result) => statistic(result[which]));
    const p99 = (values: number[]) => percentile(values, 0.99);
    return [
      {
        what: 'Creation to link, median',
        unit: 'ms',
        values: of('idle', median),
        baselines: of('bare', median),
        target: { on: 'ratio', most: 1.5 },
      },
      {
        what: 'Creation to link, 99th percentile',
        unit: 'ms',
        values: of('idle', p99),
        baselines: of('bare', p99),
        target: { on: 'ratio', most: 3 },
      },
      {
        what: 'The same during a backlog',
        unit: 'ms',
        values: of('busy', p99),
        baselines: of('idle', p99),
        target: { on: 'ratio', most: 10 },
      },
    ];
  });
}
