/** The same Owner links, written by Kinship and by Kyverno's background controller, which you supply with its CRDs. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { configMap, Controller, obj, parseObjects, secret, waitFor, type Fields, type Obj } from '../support/index.ts';
import { cpuSeconds, memoryMiB, repeat, type Figure, type Settings } from './measure.ts';
import { BY_LABEL, linking, Stage } from './stage.ts';

const { KYVERNO_BACKGROUND_CONTROLLER: PROGRAM, KYVERNO_CRDS: CRDS } = process.env;
const [NAME, UID] = ['{{request.object.metadata.name}}', '{{request.object.metadata.uid}}'];

interface Program {
  readonly pid: number | undefined;
  log(): string;
}

function mutateExisting(ownerReferences: Fields[]): Obj {
  const targets = [{ apiVersion: 'v1', kind: 'Secret', namespace: 'bench', selector: { matchLabels: { db: NAME } } }];
  const rule = {
    name: 'link',
    match: { any: [{ resources: { kinds: ['example.com/v1/Db'] } }] },
    mutate: { mutateExistingOnPolicyUpdate: true, targets, patchStrategicMerge: { metadata: { ownerReferences } } },
  };
  return obj('kyverno.io/v1', 'ClusterPolicy', 'link', undefined, {}, { spec: { rules: [rule] } });
}

/** Like Kinship, it runs with no rate limit, and makes no report or Event for each object. It opens no port. */
async function startKyverno({ cluster }: Stage, program: string, folder: string): Promise<Program> {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.yaml'));
  await cluster.define(...files.flatMap((file) => parseObjects(readFileSync(join(folder, file), 'utf8'))));
  await cluster.namespace('kyverno');
  await cluster.create(configMap('kyverno', 'kyverno', {}, { data: { updateRequestThreshold: '100000' } }));
  const names = ['KYVERNO_NAMESPACE', 'KYVERNO_SERVICEACCOUNT_NAME', 'KYVERNO_DEPLOYMENT', 'KYVERNO_POD_NAME'];
  const env = Object.fromEntries([...names, 'INIT_CONFIG', 'METRICS_CONFIG'].map((name) => [name, 'kyverno']));
  const flags = [
    ...[`--kubeconfig=${cluster.kubeconfig}`, '--disableMetrics', '--controllerRuntimeMetricsAddress=0'],
    ...['--clientRateLimitQPS=10000', '--clientRateLimitBurst=10000', '--enableReporting=generate'],
    '--omitEvents=PolicyViolation,PolicyApplied,PolicyError,PolicySkipped',
  ];
  const daemon = cluster.spawn('kyverno', program, flags, { env });
  await daemon.until(() => /starting controller.*background-controller/.test(daemon.log()), 'it leads');
  return daemon;
}

/** From the policy's creation until a watch has seen both owners on every Secret. */
async function measure(stage: Stage, program: Program, policy: Obj, count: number): Promise<Fields> {
  const { pid } = program;
  const linked = new Set<string>();
  let ended = 0;
  const stop = await stage.watch('/api/v1/namespaces/bench/secrets', ({ object: { metadata } }) => {
    const owners: string[] = metadata.ownerReferences?.map(({ name }: Fields) => name) ?? [];
    if (!owners.includes(metadata.labels.db) || !owners.includes('kube-system')) return;
    if (linked.add(metadata.name).size === count) ended ||= performance.now();
  });
  const [started, cpuBefore] = [performance.now(), cpuSeconds(pid)];
  await stage.cluster.create(policy);
  await waitFor(() => ended, `all ${count} Secrets are linked`, 60 + count / 10)
    .catch((error: Error) => {
      throw new Error(`${error.message}\n${linked.size} are. The end of the log:\n${program.log().slice(-3000)}`);
    })
    .finally(stop);
  return { seconds: (ended - started) / 1000, cpu: cpuSeconds(pid) - cpuBefore, peakMiB: memoryMiB(pid, 'VmHWM') };
}

export async function kyverno({ runs, scale }: Settings): Promise<Figure[]> {
  if (!PROGRAM || !CRDS) {
    console.error('Skipped kyverno: set KYVERNO_BACKGROUND_CONTROLLER to the program, and KYVERNO_CRDS to a folder.');
    return [];
  }
  const count = 3000 * scale;
  const inNewCluster = (act: (stage: Stage) => Promise<Fields>) =>
    Stage.with(async (stage) => {
      await stage.families(count, (name, meta) => secret(name, 'bench', meta, { data: { key: btoa('value') } }));
      return act(stage);
    });
  const results = await repeat(runs, async () => ({
    theirs: await inNewCluster(async (stage) => {
      const owners = await stage.ownersFor(obj('example.com/v1', 'Db', NAME, 'bench', { uid: UID }));
      return measure(stage, await startKyverno(stage, PROGRAM, CRDS), mutateExisting(owners), count);
    }),
    ours: await inNewCluster(async (stage) =>
      measure(stage, await Controller.start(stage.cluster), linking(BY_LABEL, 'Secret'), count),
    ),
  }));
  const of = (field: string) => ({
    values: results.map(({ ours }) => ours[field]),
    baselines: results.map(({ theirs }) => theirs[field]),
  });
  return [
    { what: `Linking ${count} Secrets, against Kyverno`, unit: 's', ...of('seconds') },
    { what: 'CPU for that', unit: 's', ...of('cpu') },
    { what: 'Peak RSS', unit: 'MiB', ...of('peakMiB') },
  ];
}
