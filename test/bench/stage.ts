/** A cluster with families in it, and the steps that the benchmarks share. */
import { createInterface } from 'node:readline';
import { get } from 'node:https';
import {
  Cluster,
  configMap,
  Controller,
  crd,
  gone,
  obj,
  policy,
  projectPath,
  rule,
  sleep,
  type Fields,
  type Obj,
} from '../support/index.ts';
import { cpuSeconds, memoryMiB } from './measure.ts';
import { Seeder } from './seed.ts';

export const BARE = projectPath('test', 'bench', 'bare.mjs');
export const FAMILY_PATHS = ['/apis/example.com/v1/dbs', '/api/v1/configmaps'];
export const BY_LABEL = { label: { key: 'db' } };

export function linking(match: Fields | Fields[] = BY_LABEL, kind = 'ConfigMap', link = 'Owner'): Obj {
  return policy('bench', 'Db.example.com', [rule(kind, match, { link })]);
}

export function db(i: number, namespace = 'bench', meta?: Fields, fields?: Fields): Obj {
  return obj('example.com/v1', 'Db', `db-${i}`, namespace, meta, fields);
}

export function childLabels(parent: number): Fields {
  return {
    db: `db-${parent}`,
    'app.kubernetes.io/managed-by': 'db-operator',
    'app.kubernetes.io/component': 'storage',
  };
}

export async function inParallel<T>(count: number, act: (i: number) => Promise<T>): Promise<void> {
  let next = 0;
  const worker = async () => {
    while (next < count) await act(next++);
  };
  await Promise.all(Array.from({ length: 8 }, worker));
}

export class Stage {
  readonly seeder: Seeder;

  private constructor(readonly cluster: Cluster) {
    this.seeder = new Seeder(cluster);
  }

  static async with<T>(act: (stage: Stage) => Promise<T>): Promise<T> {
    const cluster = await Cluster.start({ crds: [crd('example.com', 'Db')], controllers: false });
    try {
      await cluster.namespace('bench');
      return await act(new Stage(cluster));
    } finally {
      await cluster.stop();
    }
  }

  /** Ten children for each parent. */
  async families(
    children: number,
    child = (name: string, meta: Fields) => configMap(name, 'bench', meta),
    parentMeta?: (i: number) => Fields,
  ) {
    await this.seeder.seed(children / 10, (i) => db(i, 'bench', parentMeta?.(i)));
    for (let n = 0; n < 10; n++)
      await this.seeder.seed(children / 10, (i) => child(`db-${i}-${n}`, { labels: childLabels(i) }));
  }

  /** The arguments of Node.js for a baseline. */
  bare(job: string, settings: Fields): string[] {
    const { port, token } = this.cluster;
    return [BARE, job, this.cluster.save(`${job}.json`, { port, token, ...settings })];
  }

  /** The references of a Retain link to the parent. */
  async ownersFor({ apiVersion, kind, metadata: { name, uid } }: Obj): Promise<Fields[]> {
    this.anchorUid ??= (await this.cluster.get(obj('v1', 'Namespace', 'kube-system')))!.metadata.uid;
    return [
      { apiVersion, kind, name, uid },
      { apiVersion: 'v1', kind: 'Namespace', name: 'kube-system', uid: this.anchorUid },
    ];
  }
  private anchorUid: string | undefined;

  async watch(path: string, onEvent: (event: Fields) => void): Promise<() => void> {
    const headers = { authorization: `Bearer ${this.cluster.token}` };
    return new Promise((resolve) => {
      const request = get(
        `${this.cluster.url}${path}?watch=true&resourceVersion=0`,
        { headers, rejectUnauthorized: false },
        (input) => {
          createInterface({ input })
            .on('line', (line) => onEvent(JSON.parse(line)))
            .on('error', () => undefined);
          resolve(() => request.destroy());
        },
      ).on('error', () => undefined);
    });
  }

  /** Starts the controller as a user would, creates the policy, and waits for that many links. */
  async drain(wanted: Obj, children: number) {
    const controller = await Controller.start(this.cluster);
    const server = this.cluster.apiServer.pid;
    const [started, cpuBefore, serverBefore] = [Date.now(), cpuSeconds(controller.pid), cpuSeconds(server)];
    await this.cluster.create(wanted);
    await linksMade(controller, children);
    const cpu = cpuSeconds(controller.pid) - cpuBefore;
    const lastLink = controller.logs().findLast(({ reason }) => reason === 'Linked')!;
    return {
      controller,
      seconds: (Date.parse(lastLink.time) - started) / 1000,
      cpuMicroseconds: (cpu / children) * 1e6,
      serverCpu: ((cpuSeconds(server) - serverBefore) / children) * 1e6,
      writes: await controller.metric('kinship_writes_total'),
      peakMiB: memoryMiB(controller.pid, 'VmHWM'),
    };
  }

  /** Like `reset`, and much quicker, if only seeded objects were linked. */
  async rewind(controller: Controller): Promise<void> {
    await controller.stop();
    await this.cluster.patch(linking(), { metadata: { finalizers: null } });
    await this.cluster.delete(linking());
    await this.seeder.rewind();
  }

  /** Withdraws every link, for the next run. */
  async reset(controller: Controller): Promise<void> {
    await this.cluster.delete(linking());
    await gone(this.cluster, linking(), 1200);
    await controller.stop();
  }
}

/** Scrapes are rare, because the CPU that they take counts as the controller's. */
export async function linksMade(controller: Controller, count: number, everySeconds = 5): Promise<void> {
  for (let [made, stalls] = [0, 0]; made < count;) {
    await sleep(everySeconds * 1000);
    const now = await controller.metric('kinship_time_to_link_seconds_count');
    [made, stalls] = [now, now > made ? 0 : stalls + 1];
    if (stalls * everySeconds > 120)
      throw new Error(`Only ${made} of ${count} links were made:\n${controller.log().slice(-2000)}`);
  }
}
