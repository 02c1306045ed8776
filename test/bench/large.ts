/**
 * A backlog of 100,000 children, and a restart over them. That is timed from the start of the process until its caches are
 * synced, against a process that only lists the same metadata in pages.
 */
import { Controller, sleep } from '../support/index.ts';
import { memoryMiB, repeat, timed, type Figure, type Settings } from './measure.ts';
import { FAMILY_PATHS, linking, Stage } from './stage.ts';

async function restart(stage: Stage) {
  const bare = await timed(process.execPath, stage.bare('list', { paths: FAMILY_PATHS }));
  const started = Date.now();
  const controller = await Controller.start(stage.cluster);
  await sleep(2000);
  const synced = controller.logs().find(({ message }) => message === 'caches are synced')!;
  const writes = await controller.metric('rest_client_requests_total', { method: 'PATCH' });
  const peakMiB = memoryMiB(controller.pid, 'VmHWM');
  await controller.stop();
  return { bare: bare.seconds, seconds: (Date.parse(synced.time) - started) / 1000, writes, peakMiB };
}

async function measure(children: number, runs: number, afterwards?: (stage: Stage) => Promise<void>) {
  return Stage.with(async (stage) => {
    await stage.families(children);
    const drains = await repeat(runs, async (run) => {
      const drained = await stage.drain(linking(), children);
      if (run < runs - 1) await stage.rewind(drained.controller);
      else await sleep(2000).then(() => drained.controller.stop());
      return drained;
    });
    await afterwards?.(stage);
    return drains;
  });
}

export async function large({ runs, scale }: Settings): Promise<Figure[]> {
  const children = 100_000 * scale;
  let restarts: Awaited<ReturnType<typeof restart>>[] = [];
  const small = await measure(children / 10, runs);
  const big = await measure(
    children,
    runs,
    async (stage) => void (restarts = await repeat(runs, () => restart(stage))),
  );
  const cpu = (drains: typeof big) => drains.map(({ cpuMicroseconds }) => cpuMicroseconds);
  const fits = { on: 'value', most: 192 } as const;
  return [
    {
      what: `Peak RSS, linking ${children} children`,
      unit: 'MiB',
      values: big.map(({ peakMiB }) => peakMiB),
      target: fits,
    },
    {
      what: 'CPU a child, against a tenth as many',
      unit: 'µs',
      values: cpu(big),
      baselines: cpu(small),
      target: { on: 'ratio', most: 1.3 },
    },
    {
      what: `Restart over ${children} linked children`,
      unit: 's',
      values: restarts.map(({ seconds }) => seconds),
      baselines: restarts.map(({ bare }) => bare),
      target: { on: 'ratio', most: 2 },
    },
    { what: 'Peak RSS of that restart', unit: 'MiB', values: restarts.map(({ peakMiB }) => peakMiB), target: fits },
    {
      what: 'Writes after that restart',
      unit: '',
      values: restarts.map(({ writes }) => writes),
      target: { on: 'value', most: 0 },
    },
  ];
}
