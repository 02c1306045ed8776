/** The deletion guard with 10,000 disks in 1,000 Applications. Each disk has a Db of its own, so there are 11,000 roots. */
import {
  ARGOCD_CRDS,
  configMap,
  Controller,
  eventually,
  kinship,
  obj,
  ownedBy,
  pvc,
  secret,
  sleep,
  TRACKING_ID,
  type Cluster,
  type Obj,
} from '../support/index.ts';
import { cpuSeconds, median, memoryMiB, repeat, type Figure, type Settings } from './measure.ts';
import { inParallel, Stage } from './stage.ts';

const POLICY = obj('admissionregistration.k8s.io/v1', 'ValidatingAdmissionPolicy', 'kinship-guard');
const [DELETES, ROUNDS, IDLE_SECONDS] = [100, 7, 20];

function createDb(cluster: Cluster, name: string, application: string): Promise<Obj> {
  const annotations = { [TRACKING_ID]: `${application}:example.com/Db:bench/${name}` };
  return cluster.create(obj('example.com/v1', 'Db', name, 'bench', { annotations }));
}

async function fill(cluster: Cluster, applications: number): Promise<void> {
  await cluster.define(...ARGOCD_CRDS);
  await cluster.namespace('argocd');
  await cluster.create(
    configMap('argocd-cm', 'argocd', {}, { data: { 'application.resourceTrackingMethod': 'annotation' } }),
  );
  await inParallel(applications, async (i) => {
    const names = Array.from({ length: 10 }, (_, n) => `db-${i}-${n}`);
    const spec = { project: 'default', destination: { server: 'https://kubernetes.default.svc', namespace: 'bench' } };
    const resources = names.map((name) => ({
      group: 'example.com',
      kind: 'Db',
      namespace: 'bench',
      name,
      status: 'Synced',
    }));
    await cluster.create(
      obj('argoproj.io/v1alpha1', 'Application', `app-${i}`, 'argocd', {}, { spec, status: { resources } }),
    );
    for (const name of names)
      await cluster.create(pvc(`data-${name}`, 'bench', ownedBy(await createDb(cluster, name, `app-${i}`))));
  });
}

async function isRefused(cluster: Cluster, object: Obj): Promise<boolean> {
  return (await cluster.send('DELETE', `${await cluster.path(object)}?dryRun=All`)).code === 403;
}

/** The median milliseconds of deleting an object. */
async function timeDeletes(cluster: Cluster, make: typeof configMap): Promise<number> {
  await inParallel(DELETES, (i) => cluster.create(make(`unrelated-${i}`, 'default')));
  const times = await repeat(DELETES, async (i) => {
    const started = performance.now();
    await cluster.delete(make(`unrelated-${i}`, 'default'));
    return performance.now() - started;
  });
  return median(times);
}

/**
 * Takes turns with and without the policy, so that a change in the machine's load meets both alike. Only a kind that can be
 * a root, as a ConfigMap can, pays for a look-up in each record.
 */
async function compareDeletes(cluster: Cluster, guarded: Obj, runs: number): Promise<Figure[]> {
  const policy = (await cluster.get(POLICY))!;
  const measure = async () => ({
    ConfigMap: await timeDeletes(cluster, configMap),
    Secret: await timeDeletes(cluster, secret),
  });
  const pairs = await repeat(runs * ROUNDS, async () => {
    const on = await measure();
    await cluster.delete(POLICY);
    await eventually(async () => !(await isRefused(cluster, guarded)));
    const off = await measure();
    await cluster.create({ ...POLICY, spec: policy.spec });
    await eventually(() => isRefused(cluster, guarded));
    return { on, off };
  });
  return (['ConfigMap', 'Secret'] as const).map((kind) => ({
    what: `Deleting an unrelated ${kind}, against no guard`,
    unit: 'ms',
    values: pairs.map(({ on }) => on[kind]),
    baselines: pairs.map(({ off }) => off[kind]),
    target: { on: 'ratio', most: 1.1 },
  }));
}

export function guard({ runs, scale }: Settings): Promise<Figure[]> {
  return Stage.with(async ({ cluster }) => {
    const applications = Math.ceil(1000 * scale);
    await fill(cluster, applications);
    await cluster.kubectl(['apply', '-f', '-'], (await kinship(['generate', 'guard', '--offline'])).stdout);
    const controller = await Controller.start(cluster, { flags: ['--guard'] });
    const isCurrent = () =>
      eventually(() => controller.metric('kinship_guard_records_current'), 'the records are current', 600);
    await isCurrent();
    if ((await controller.metric('kinship_guard_roots')) < 11 * applications) throw new Error(controller.log());
    const first = obj('example.com/v1', 'Db', 'db-0-0', 'bench');
    await eventually(() => isRefused(cluster, first));

    const disks = await repeat(runs, async (run) => {
      const parent = await createDb(cluster, `new-${run}`, 'app-0');
      const [started, cpu] = [performance.now(), cpuSeconds(controller.pid)];
      await cluster.create(pvc(`data-new-${run}`, 'bench', ownedBy(parent)));
      await eventually(() => isRefused(cluster, parent));
      return { seconds: (performance.now() - started) / 1000, cpu: cpuSeconds(controller.pid) - cpu };
    });
    const peak = memoryMiB(controller.pid, 'VmHWM');
    // A new wording of a full record waits for up to 30 s.
    await sleep(35_000 * Math.min(1, scale * 4));
    const writes = () => controller.metric('kinship_guard_writes_total');
    const before = await writes();
    await sleep(IDLE_SECONDS * 1000);
    const idle = (await writes()) - before;
    await controller.restart();
    await isCurrent();
    await sleep(3000);
    const [restarted, secondPeak] = [await writes(), memoryMiB(controller.pid, 'VmHWM')];
    await controller.stop();
    const most = (value: number) => ({ on: 'value', most: value }) as const;
    return [
      {
        what: `Guarding a new disk among ${10 * applications}`,
        unit: 's',
        values: disks.map(({ seconds }) => seconds),
        target: most(5),
      },
      { what: "The controller's CPU for it", unit: 's', values: disks.map(({ cpu }) => cpu) },
      { what: 'Peak memory with the guard', unit: 'MiB', values: [Math.max(peak, secondPeak)], target: most(256) },
      {
        what: `Writes of records in ${IDLE_SECONDS} idle seconds and a restart`,
        unit: 'writes',
        values: [idle + restarted],
        target: most(0),
      },
      ...(await compareDeletes(cluster, first, runs)),
    ];
  });
}
