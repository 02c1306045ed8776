import { Controller } from '../support/index.ts';
import { cpuSeconds, repeat, timed, type Figure, type Settings } from './measure.ts';
import { linking, Stage } from './stage.ts';

async function baseline(stage: Stage): Promise<{ seconds: number; cpu: number; serverCpu: number }> {
  const { cluster } = stage;
  const owners = new Map<string, unknown>();
  for (const parent of await cluster.list('example.com/v1', 'Db'))
    owners.set(parent.metadata.name, await stage.ownersFor(parent));
  const writes = (await cluster.list('v1', 'ConfigMap', 'bench')).map(({ metadata }) => ({
    child: metadata,
    owners: owners.get(metadata.labels.db),
  }));
  const before = cpuSeconds(cluster.apiServer.pid);
  const { stdout } = await timed(process.execPath, stage.bare('backlog', { writes }));
  const serverCpu = ((cpuSeconds(cluster.apiServer.pid) - before) / writes.length) * 1e6;
  // Kinship takes the baseline's links for its own, and so can withdraw them.
  await cluster.create(linking());
  const controller = await Controller.start(cluster);
  await cluster.kubectl(['wait', '--for=condition=Ready', 'linkagepolicy/bench']);
  await stage.reset(controller);
  return { ...JSON.parse(stdout), serverCpu };
}

export function backlog({ runs, scale }: Settings): Promise<Figure[]> {
  const children = 10_000 * scale;
  return Stage.with(async (stage) => {
    await stage.families(children);
    const results = await repeat(runs, async () => {
      const bare = await baseline(stage);
      const drained = await stage.drain(linking(), children);
      await stage.reset(drained.controller);
      return { bare, ...drained };
    });
    return [
      {
        what: `Backlog of ${children} children`,
        unit: 'links/s',
        values: results.map(({ seconds }) => children / seconds),
        baselines: results.map(({ bare }) => children / bare.seconds),
        target: { on: 'ratio', least: 0.9 },
      },
      {
        what: 'Writes a child',
        unit: '',
        values: results.map(({ writes }) => writes / children),
        target: { on: 'value', least: 1, most: 1 },
      },
      {
        what: 'CPU a child',
        unit: 'µs',
        values: results.map(({ cpuMicroseconds }) => cpuMicroseconds),
        baselines: results.map(({ bare }) => bare.cpu),
      },
      {
        what: "The API server's CPU a child",
        unit: 'µs',
        values: results.map(({ serverCpu }) => serverCpu),
        baselines: results.map(({ bare }) => bare.serverCpu),
      },
    ];
  });
}
