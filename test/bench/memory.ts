/** The controller's peak memory at its start, among large objects and with many policies. */
import { readdirSync } from 'node:fs';
import { BUILTIN_KINDS } from '../../src/model/builtin-kinds.ts';
import { parseKindName } from '../../src/policy/kinds.ts';
import {
  configMap,
  Controller,
  crd,
  pod,
  projectPath,
  pvc,
  readObjects,
  secret,
  sleep,
  workload,
  type Fields,
  type Obj,
} from '../support/index.ts';
import { memoryMiB, repeat, type Figure, type Settings } from './measure.ts';
import { childLabels, linking, Stage } from './stage.ts';

async function peak(what: string, { cluster }: Stage, runs: number): Promise<Figure> {
  const values = await repeat(runs, async () => {
    const controller = await Controller.start(cluster);
    await cluster.kubectl(['wait', '--for=condition=Ready', 'linkagepolicy', '--all', '--timeout=120s']);
    await sleep(1000);
    const peakMiB = memoryMiB(controller.pid, 'VmHWM');
    await controller.stop();
    return peakMiB;
  });
  return { what: `Peak RSS, ${what}`, unit: 'MiB', values, target: { on: 'value', most: 128 } };
}

/** Text that is not all Latin-1 takes two bytes a character in V8. */
function dashboard(i: number, bytes: number): Obj {
  const data = { json: `Übersicht — ${'{"title": "latency"},\n'.repeat(bytes / 22)}` };
  return configMap(`db-${i}-dashboard`, 'bench', {}, { data });
}

/** A client-side apply copies the whole object into its metadata. */
function applied(object: Obj): Obj {
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(object) };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

/** A CRD for each custom kind that the policies name, so that all their rules are at work. */
function crdsFor(policies: readonly Obj[]): Obj[] {
  const sets = policies.flatMap(({ spec }) => [
    spec.parent,
    ...spec.rules.flatMap(({ children, requires, unless }: Fields) => [children, requires, unless]),
  ]);
  const crds = sets
    .flatMap((set) => set?.kinds ?? [])
    .map(parseKindName)
    .filter(({ kind, group }) => kind !== '*' && group?.includes('.') && !BUILTIN_KINDS.find(`${kind}.${group}`))
    .filter(({ group }) => !group!.endsWith('.k8s.io'))
    .map(({ kind, group, version }) => crd(group!, kind, { version }));
  return [...new Map(crds.map((one) => [one.metadata.name, one])).values()];
}

const MIXED: ((name: string, labels: Record<string, string>) => Obj)[] = [
  (name, labels) => pod(name, 'bench', { labels }),
  (name, labels) => pvc(name, 'bench', { labels }),
  (name, labels) => workload('Deployment', name, 'bench', labels),
  (name, labels) => applied(configMap(name, 'bench', { labels }, { data: { settings: 'x'.repeat(2000) } })),
  (name, labels) => secret(name, 'bench', { labels }, { stringData: { key: 'x'.repeat(2000) } }),
];

export async function largeObjects({ runs, scale }: Settings): Promise<Figure[]> {
  const zalando = readObjects('policies/zalando-postgres.yaml');
  const inMetadata = await Stage.with(async (stage) => {
    await stage.seeder.seed(400 * scale, (i) => applied(dashboard(i, 150_000)));
    await stage.cluster.create(linking());
    return peak(`${400 * scale} ConfigMaps of 300 KB`, stage, runs);
  });
  return Stage.with(async (stage) => {
    await stage.seeder.seed(100 * scale, (i) => dashboard(i, 900_000));
    await stage.cluster.createAll(...zalando);
    const absent = await peak(`${100 * scale} ConfigMaps of 900 KB, Zalando's policy without its CRDs`, stage, runs);
    await stage.cluster.define(...crdsFor(zalando));
    return [inMetadata, absent, await peak('the same with its CRDs', stage, runs)];
  });
}

export function shipped({ runs, scale }: Settings): Promise<Figure[]> {
  const files = readdirSync(projectPath('policies')).filter((file) => file.endsWith('.yaml'));
  const policies = files.flatMap((file) => readObjects(`policies/${file}`));
  return Stage.with(async (stage) => {
    const count = 10_000 * scale;
    for (const make of MIXED) await stage.seeder.seed(count / MIXED.length, (i) => make(`db-${i}`, childLabels(i)));
    await stage.cluster.createAll(...policies);
    const alone = await peak(`all ${policies.length} shipped policies among ${count} mixed objects`, stage, runs);
    const crds = crdsFor(policies);
    await stage.cluster.define(...crds);
    return [alone, await peak(`the same with the ${crds.length} CRDs that they name`, stage, runs)];
  });
}
