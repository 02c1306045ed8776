import { configMap, event, sleep } from '../support/index.ts';
import { median, memoryMiB, repeat, type Figure, type Settings } from './measure.ts';
import { BY_LABEL, db, inParallel, linking, Stage } from './stage.ts';

const ROUNDS = 20;

/** One long run, since a leak is a trend: memory is read after each round, and the last rounds are set against early ones. */
export function noise({ scale }: Settings): Promise<Figure[]> {
  const [children, total] = [1000 * scale, 100_000 * scale];
  return Stage.with(async (stage) => {
    const { cluster } = stage;
    await stage.families(children);
    const { controller } = await stage.drain(
      linking([BY_LABEL, { event: { pattern: 'created (?P<name>\\S+)' } }]),
      children,
    );
    const subject = (await cluster.get(db(0)))!;
    await sleep(2000);
    const patches = () => controller.metric('rest_client_requests_total', { method: 'PATCH' });
    const before = await patches();
    const rss = await repeat(ROUNDS, async (round) => {
      await inParallel(total / ROUNDS, async (i) => {
        const child = configMap(`db-${Math.floor((i % children) / 10)}-${i % 10}`, 'bench');
        await cluster.patch(child, { metadata: { annotations: { 'example.com/seen': `${round}-${i}` } } });
        await cluster.create(event(`e-${round}-${i}`, subject, 'Pulled', `pulled image ${round}-${i}`));
      });
      return memoryMiB(controller.pid, 'VmRSS');
    });
    return [
      {
        what: `Writes after ${total} idle updates and as many Events`,
        unit: '',
        values: [(await patches()) - before],
        target: { on: 'value', most: 0 },
      },
      {
        what: 'RSS in their last quarter, against the second',
        unit: 'MiB',
        values: [median(rss.slice(-ROUNDS / 4))],
        baselines: [median(rss.slice(ROUNDS / 4, ROUNDS / 2))],
        target: { on: 'ratio', most: 1.02 },
      },
    ];
  });
}
