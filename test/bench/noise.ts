/** 1,000 linked children, with an `event` matcher. The live heap is read after forced collections, as RSS also holds garbage. */
import { configMap, Controller, event, eventually, linked, MAIN, projectPath, sleep } from '../support/index.ts';
import { memoryMiB, repeat, type Figure, type Settings } from './measure.ts';
import { BY_LABEL, childLabels, db, linking, linksMade, Stage } from './stage.ts';

const ROUNDS = 100;
const seen = (round: number) => `seen-${String(round).padStart(3, '0')}`;

async function liveHeapMiB(controller: Controller): Promise<number> {
  const readings = () => controller.logs().flatMap((line) => line.liveHeapMiB ?? []);
  const before = readings().length;
  controller.signal('SIGUSR2');
  await eventually(() => readings().length > before);
  return readings().at(-1);
}

/** In each round, every child gets an update that means nothing to Kinship, and there are as many new Events. */
function oneRun(children: number) {
  return Stage.with(async (stage) => {
    const { cluster, seeder } = stage;
    const annotations = { 'example.com/seen': seen(0) };
    await stage.families(children, (name, meta) => configMap(name, 'bench', { ...meta, annotations }));
    const probe = projectPath('test', 'bench', 'live-heap.mjs');
    const controller = await Controller.start(cluster, {
      command: [process.execPath, '--expose-gc', '--import', probe, MAIN],
    });
    await cluster.create(linking([BY_LABEL, { event: { pattern: 'created (?P<name>\\S+)' } }]));
    await linksMade(controller, children);
    const subject = (await cluster.get(db(0)))!;
    const heaps: number[] = [];
    for (let round = 1; round <= ROUNDS; round++) {
      await seeder.update('/registry/configmaps/bench/db-', (value) => value.replace(seen(round - 1), seen(round)));
      await seeder.seed(children, (i) => event(`db-${i}-${round}`, subject, 'Pulled', `pulled db-${i}:${round}`));
      if (round !== ROUNDS / 2 && round !== ROUNDS) continue;
      // Once this child is linked, the controller has seen every update before it.
      const marker = await cluster.create(configMap(`marker-${round}`, 'bench', { labels: childLabels(0) }));
      await linked(cluster, marker, 'Db/db-0');
      await sleep(2000);
      heaps.push(await liveHeapMiB(controller));
    }
    const writes = (await controller.metric('kinship_writes_total')) - children - heaps.length;
    return { heaps, writes, peakMiB: memoryMiB(controller.pid, 'VmHWM') };
  });
}

export async function noise({ runs, scale }: Settings): Promise<Figure[]> {
  const children = 1000 * scale;
  const results = await repeat(runs, () => oneRun(children));
  return [
    {
      what: `Writes after ${children * ROUNDS} idle updates and as many Events`,
      unit: '',
      values: results.map(({ writes }) => writes),
      target: { on: 'value', most: 0 },
    },
    {
      what: 'Live heap at their end, against halfway',
      unit: 'MiB',
      values: results.map(({ heaps }) => heaps[1]!),
      baselines: results.map(({ heaps }) => heaps[0]!),
      target: { on: 'ratio', most: 1.02 },
    },
    {
      what: 'Peak RSS meanwhile',
      unit: 'MiB',
      values: results.map(({ peakMiB }) => peakMiB),
      target: { on: 'value', most: 128 },
    },
  ];
}
