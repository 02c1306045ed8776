/**
 * Owner links on ConfigMaps, ten for each parent, from the policy's creation to the last write. The baselines are given the
 * same patches ready-made, and send them over 8 kept-alive connections. One of them also parses the events of a metadata
 * watch, as any controller must. The one that reads all also lists the parents and children first, and parses each answer,
 * as Kinship does because nothing else shows that a webhook has undone a write.
 */
import { cpuSeconds, repeat, timed, type Figure, type Settings } from './measure.ts';
import { FAMILY_PATHS, linking, Stage } from './stage.ts';

type Loop = 'bare' | 'reading' | 'watching';

async function baseline(
  stage: Stage,
  reads: { watching?: boolean; paths?: string[] },
): Promise<{ seconds: number; cpu: number; serverCpu: number }> {
  const { cluster } = stage;
  const owners = new Map<string, unknown>();
  for (const parent of await cluster.list('example.com/v1', 'Db'))
    owners.set(parent.metadata.name, await stage.ownersFor(parent));
  const writes = (await cluster.list('v1', 'ConfigMap', 'bench')).map(({ metadata }) => ({
    child: metadata,
    owners: owners.get(metadata.labels.db),
  }));
  const before = cpuSeconds(cluster.apiServer.pid);
  const { stdout } = await timed(process.execPath, stage.bare('backlog', { writes, ...reads }));
  const serverCpu = ((cpuSeconds(cluster.apiServer.pid) - before) / writes.length) * 1e6;
  await stage.seeder.rewind();
  return { ...JSON.parse(stdout), serverCpu };
}

export function backlog({ runs, scale }: Settings): Promise<Figure[]> {
  const children = 10_000 * scale;
  return Stage.with(async (stage) => {
    await stage.families(children);
    const results = await repeat(runs, async () => {
      const bare = await baseline(stage, {});
      const reading = await baseline(stage, { watching: true, paths: FAMILY_PATHS });
      const watching = await baseline(stage, { watching: true });
      const drained = await stage.drain(linking(), children);
      await stage.rewind(drained.controller);
      return { bare, reading, watching, ...drained };
    });
    const rateAgainst = (loop: Loop, what: string, target?: Figure['target']): Figure => ({
      what,
      unit: 'links/s',
      values: results.map(({ seconds }) => children / seconds),
      baselines: results.map((result) => children / result[loop].seconds),
      target,
    });
    const cpuAgainst = (loop: Loop, what: string, target?: Figure['target']): Figure => ({
      what,
      unit: 'µs',
      values: results.map(({ cpuMicroseconds }) => cpuMicroseconds),
      baselines: results.map((result) => result[loop].cpu),
      target,
    });
    return [
      rateAgainst('watching', `Backlog of ${children} children, against a loop with a watch`, {
        on: 'ratio',
        least: 0.95,
      }),
      rateAgainst('bare', 'The same, against a loop without one'),
      rateAgainst('reading', 'The same, against a loop that reads all that Kinship reads'),
      {
        what: 'Writes a child',
        unit: '',
        values: results.map(({ writes }) => writes / children),
        target: { on: 'value', least: 1, most: 1 },
      },
      cpuAgainst('watching', 'CPU a child, against the loop with a watch'),
      cpuAgainst('bare', 'The same, against the loop without one', { on: 'ratio', most: 2 }),
      cpuAgainst('reading', 'The same, against the loop that reads all'),
      {
        what: "The API server's CPU a child, against the loop with a watch",
        unit: 'µs',
        values: results.map(({ serverCpu }) => serverCpu),
        baselines: results.map(({ watching }) => watching.serverCpu),
      },
    ];
  });
}
