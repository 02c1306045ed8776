/** A real Prometheus scrapes a leader and a standby, and evaluates the shipped alerts and dashboard. */
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { recordDefinition } from '../../src/generate/guard.ts';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import {
  Cluster,
  configMap,
  Controller,
  eventually,
  freePort,
  INSTANCE,
  linked,
  policy,
  program,
  projectPath,
  rule,
  secret,
  type Fields,
} from '../support/index.ts';

const prometheus = await program('prometheus');
const read = (path: string): string => readFileSync(projectPath(path), 'utf8');
const ALERTS = 'manifests/monitoring/alerts.yaml';
const rules: Fields[] = parse(read(ALERTS)).groups[0].rules;
const dashboard = JSON.parse(read('manifests/monitoring/dashboard.json'));
const targets: Fields[] = dashboard.panels.flatMap(({ title, targets }: Fields) =>
  targets.map((target: Fields) => ({ title, ...target })),
);
/** What Prometheus adds to a target's series. */
const TARGET_LABELS = ['cluster', 'namespace', 'job', 'instance'];

let cluster: Cluster;
let replicas: Controller[];
let port: number;

async function api(path: string, parameters: Record<string, string> = {}): Promise<any> {
  const url = `http://127.0.0.1:${port}/api/v1/${path}?${new URLSearchParams(parameters)}`;
  const { status, data, error } = (await (await fetch(url)).json()) as Fields;
  if (status !== 'success') throw new Error(error);
  return data;
}

/** With Grafana's variables filled in. */
async function query(expr: string): Promise<number[]> {
  const filled = expr
    .replaceAll('$job', 'kinship')
    .replace(/\$policy|\$cluster/g, '.*')
    .replaceAll('$__rate_interval', '5m');
  return (await api('query', { query: filled })).result.map(({ value }: Fields) => Number(value[1]));
}

const figure = (name: string): Promise<number[]> => query(targets.find(({ title }) => title === name)!.expr);

beforeAll(async () => {
  cluster = await Cluster.start({ controllers: false });
  await cluster.define(recordDefinition());
  const flags = ['--leader-elect', '--leader-elect-namespace=default', '--watch-timeout=1s', '--guard'];
  replicas = await Promise.all([Controller.start(cluster, { flags }), Controller.start(cluster, { flags })]);
  const [, , , child] = await cluster.createAll(
    policy('enforced', 'ConfigMap', [rule('Secret', { label: { key: 'of' } })]),
    policy('audited', 'ConfigMap', [rule('Secret', { label: { key: 'audit-of' } })], { mode: 'Audit' }),
    configMap('parent', 'default'),
    secret('linked', 'default', { labels: { of: 'parent' } }),
    secret('exposed', 'default', { labels: { 'audit-of': 'parent', [INSTANCE]: 'app' } }),
  );
  await linked(cluster, child, 'ConfigMap/parent');
  const config = cluster.save('prometheus.json', {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [projectPath(ALERTS)],
    scrape_configs: [
      { job_name: 'kinship', static_configs: [{ targets: replicas.map((one) => `127.0.0.1:${one.port}`) }] },
    ],
  });
  port = await freePort();
  const server = cluster.spawn('prometheus', prometheus, [
    `--config.file=${config}`,
    `--storage.tsdb.path=${join(cluster.dir, 'prometheus')}`,
    `--web.listen-address=127.0.0.1:${port}`,
  ]);
  await server.until(async () => (await query('up')).join() === '1,1', 'Prometheus scrapes both replicas');
});
afterAll(() => cluster?.stop());

test('every metric and label that an alert or the dashboard names exists', async () => {
  const texts: string[] = [
    // The doctor's alert reads kube-state-metrics, which does not run here.
    ...rules
      .filter(({ alert }) => alert !== 'KinshipDoctorFailing')
      .map(({ expr, annotations }) => `${expr} ${annotations.description.match(/\$labels\.\w+/g)}`),
    ...targets.map(({ expr, legendFormat }) => `${expr} ${legendFormat}`),
    ...dashboard.templating.list.slice(1).map(({ query }: Fields) => query),
  ];
  await eventually(async () => {
    const samples = (await Promise.all(replicas.map((replica) => replica.metrics()))).flat();
    for (const text of texts) {
      const all = (pattern: RegExp): string[] => [...text.matchAll(pattern)].map((match) => match[1]!);
      const names = all(/\b((?:kinship|workqueue|rest_client|process|nodejs)_\w+)/g);
      const named = samples.filter(({ name }) => names.includes(name));
      expect(names).not.toEqual([]);
      expect(named.map(({ name }) => name)).toEqual(expect.arrayContaining(names));
      const labels = [
        ...all(/\b(?:by|on) \(([\w, ]+)\)/g).flatMap((list) => list.split(', ')),
        ...[/(\w+)=~?"/g, /\$labels\.(\w+)/g, /\{\{(\w+)\}\}/g, /^label_values.*, (\w+)\)$/g].flatMap(all),
      ];
      const known = [...TARGET_LABELS, ...named.flatMap((sample) => Object.keys(sample.labels))];
      expect([text, labels.filter((label) => !known.includes(label))]).toEqual([text, []]);
      for (const selector of all(/(\w+\{[^{}]*\w="[^{}]*\})/g)) expect(await query(selector)).not.toEqual([]);
    }
  });
});

test('every panel has data, and two replicas do not count a child twice', async () => {
  for (const { expr, title } of targets)
    await eventually(async () => (await query(expr)).length > 0, `${title} has data`);
  await eventually(async () => {
    const titles = ['Exposed and unprotected', 'Contested', 'Policies not Ready', 'Leases without a leader'];
    expect(await Promise.all(titles.map(figure))).toEqual([[1], [0], [0], [0]]);
    expect(await figure('Linked')).toEqual([await replicas[0]!.metric('kinship_children', { reason: 'Linked' })]);
  });
});

test('the manual lists the metrics that the controller serves, and no others', async () => {
  const { text } = await replicas[0]!.fetch('/metrics');
  const served = [...text.matchAll(/^# TYPE (?!process_|nodejs_)(\w+) (\w+)$/gm)].map((match) => match.slice(1).join());
  const rows = read('docs/monitoring.md').matchAll(/^\| `(\w+)` +\| (gauge|counter|histogram) /gm);
  expect([...rows].map((match) => match.slice(1).join()).sort()).toEqual(served.sort());
});

test('no alert is pending until a policy breaks, and then only its own', async () => {
  const pending = async (): Promise<string[]> =>
    (await api('alerts')).alerts.map(({ labels }: Fields) => `${labels.alertname} ${labels.policy}`);
  await eventually(async () => {
    const [group] = (await api('rules')).groups;
    expect(group.rules.map(({ health }: Fields) => health)).toEqual(rules.map(() => 'ok'));
    expect(await pending()).toEqual([]);
  });
  await cluster.create(policy('broken', 'ConfigMap', [rule('Secret', { expression: 'object.(' })]));
  await eventually(async () =>
    expect(await pending()).toEqual(['KinshipChildrenUnseen broken', 'KinshipPolicyNotReady broken']),
  );
});
