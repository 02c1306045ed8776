/** The alert rules, through promtool's unit tests. A sample stands for a minute. */
import { afterAll, describe, expect, test } from '@jest/globals';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { render } from '../support/chart.ts';
import { program, projectPath, run, tempFolder } from '../support/index.ts';
import { promtool } from '../support/promtool.ts';

const RULES = projectPath('manifests/monitoring/alerts.yaml');
const { rules } = parse(readFileSync(RULES, 'utf8')).groups[0];
const tool = await promtool();
const helm = await program('helm');
const folder = tempFolder();
afterAll(() => folder.remove());

/** Two shards of two replicas. `a0` and `b0` lead, unless a case says otherwise. */
const LEADERS = { a0: '1x30', a1: '0x30', b0: '1x30', b1: '0x30' };

interface Case {
  leaders?: Record<string, string | undefined>;
  /** By series without its target's labels, and then by replica. */
  series?: Record<string, Record<string, string>>;
  /** By minute: every alert that fires then, as its name, labels and description. */
  firing: Record<number, [string, Record<string, string>, string][]>;
}

const namespace = 'kinship-system';
const UNPROTECTED = 'kinship_exposed_unprotected_children{policy="pg",mode="Enforce"}';
const CONTESTED = 'kinship_children{policy="pg",reason="Contested"}';
const READY = 'kinship_policy_ready{policy="pg"}';
const IN_STEP = 'kinship_watch_in_step{kind="Secret"}';
const unprotected = (count: number): Case['firing'][0][0] => [
  'KinshipExposedChildrenUnprotected',
  { namespace, policy: 'pg' },
  `Policy pg has at least ${count} exposed children without protection.`,
];
const REFUSED = 'kinship_unsafe_writes_refused_total{policy="pg"}';
const refused: Case['firing'][0][0] = [
  'KinshipUnsafeWriteRefused',
  { namespace, policy: 'pg' },
  'A write for policy pg was refused. This is a bug in Kinship; its log names the object.',
];
const noLeader = (lease: string): Case['firing'][0][0] => [
  'KinshipNoLeader',
  { namespace, lease },
  `No replica holds Lease ${lease}, so new children are neither linked nor protected.`,
];
const DOCTOR = '{cronjob="kinship-doctor"}';
const doctorFailing: Case['firing'][0][0] = [
  'KinshipDoctorFailing',
  { namespace, cronjob: 'kinship-doctor' },
  'The last run of CronJob kinship-doctor did not succeed. Its log lists the objects.',
];
const everywhere = (values: string): Record<string, string> => ({ a0: values, a1: values, b0: values, b1: values });

const CASES: Record<string, Case> = {
  'nothing fires while all is well': {
    series: {
      [UNPROTECTED]: everywhere('0x30'),
      [CONTESTED]: everywhere('0x30'),
      'kinship_children{policy="pg",reason="Linked"}': everywhere('9x30'),
      [READY]: everywhere('1x30'),
      [IN_STEP]: everywhere('1x30'),
    },
    firing: { 30: [] },
  },
  "the guard's records are stale only if no replica keeps them current": {
    series: { 'kinship_guard_records_current{lease="a"}': { a0: '1x10 0x19', a1: '0x30' } },
    firing: {
      20: [],
      21: [
        [
          'KinshipGuardStale',
          { namespace, lease: 'a' },
          'No replica for Lease a keeps the records current, so new data may be unguarded.',
        ],
      ],
    },
  },
  'unprotected children give one alert, which does not count them twice, and ends': {
    series: { [UNPROTECTED]: { a0: '3x10 0x19', a1: '3x10 0x19', b0: '0x30', b1: '0x30' } },
    firing: { 4: [], 5: [unprotected(3)], 11: [] },
  },
  'unprotected children are reported while nobody leads': {
    leaders: { a0: '0x30' },
    series: { [UNPROTECTED]: { a0: '2x30', a1: '2x30' } },
    firing: { 5: [unprotected(2), noLeader('a')] },
  },
  'children that cannot be seen give an alert, although none counts as unprotected': {
    series: {
      [UNPROTECTED]: everywhere('0x30'),
      'kinship_children_unseen{policy="pg",mode="Enforce"}': everywhere('1x10 0x19'),
    },
    firing: {
      4: [],
      5: [
        [
          'KinshipChildrenUnseen',
          { namespace, policy: 'pg' },
          'Policy pg is invalid, or cannot list a kind of its children. Its status says which.',
        ],
      ],
      11: [],
    },
  },
  'an Audit policy is not expected to protect': {
    series: { [UNPROTECTED.replace('Enforce', 'Audit')]: everywhere('7x30') },
    firing: { 30: [] },
  },
  'a refused write is reported at once, and for 15 minutes': {
    series: { [REFUSED]: { a0: '0x4 1x25', a1: '0x30' } },
    firing: { 4: [], 5: [refused], 18: [refused], 21: [] },
  },
  'a write that was refused before the first scrape is reported too': {
    series: { [REFUSED]: { a0: '_x5 1x24' } },
    firing: { 4: [], 5: [refused], 21: [] },
  },
  'an edit that ends most of a rule gives one alert for all shards, which ends': {
    series: { 'kinship_links_withdrawn_total{policy="pg"}': { a0: '0x4 50x25', b0: '_x5 7x24' } },
    firing: {
      4: [],
      5: [
        [
          'KinshipLinksWithdrawn',
          { namespace, policy: 'pg' },
          "Policy pg lost most of a rule's links. Its LinksWithdrawn Event names the rule.",
        ],
      ],
      21: [],
    },
  },
  'contests are summed over shards, not over replicas, and outlast a change of leader': {
    leaders: { a0: '1x2 0x27', a1: '0x2 1x27' },
    series: { [CONTESTED]: { a0: '2x30', a1: '2x30', b0: '1x30', b1: '1x30' } },
    firing: {
      4: [],
      5: [['KinshipLinksContested', { namespace, policy: 'pg' }, 'Policy pg has 3 contested children.']],
    },
  },
  'what a former leader remembers raises no alert': {
    series: { [CONTESTED]: { a0: '0x30', a1: '4x30' }, [READY]: { a0: '1x30', a1: '0x30' } },
    firing: { 30: [] },
  },
  'a policy that is not Ready in one shard is not Ready': {
    series: { [READY]: { ...everywhere('1x30'), b0: '0x30' } },
    firing: {
      9: [],
      10: [
        [
          'KinshipPolicyNotReady',
          { namespace, policy: 'pg' },
          'Policy pg is not Ready. `kubectl get linkagepolicies -o wide` says why.',
        ],
      ],
    },
  },
  "one shard's leader does not stand for another's": {
    leaders: { b0: '0x30' },
    firing: { 4: [], 5: [noLeader('b')] },
  },
  'the loss of a leader raises no alert when its standby takes over': {
    leaders: { a0: '1x4 stale', a1: '0x5 1x24' },
    firing: { 10: [], 30: [] },
  },
  'a shard whose replicas are all gone is missed': {
    leaders: { b0: '1x4 stale', b1: '0x4 stale' },
    firing: { 9: [], 10: [['KinshipAbsent', { namespace, lease: 'b' }, 'Prometheus sees no replica for Lease b.']] },
  },
  'a Kinship that was never scraped is missed': {
    leaders: { a0: undefined, a1: undefined, b0: undefined, b1: undefined },
    firing: { 5: [['KinshipAbsent', {}, 'Prometheus sees no replica.']] },
  },
  'a doctor run that failed is reported until a later one succeeds': {
    series: {
      [`kube_cronjob_status_last_schedule_time${DOCTOR}`]: { ksm: '0x4 300x19 1500x5' },
      [`kube_cronjob_status_last_successful_time${DOCTOR}`]: { ksm: '20x25 1560x4' },
      'kube_cronjob_status_last_schedule_time{cronjob="backup"}': { ksm: '0x30' },
    },
    firing: { 19: [], 20: [doctorFailing], 25: [doctorFailing], 26: [] },
  },
  'a doctor that has never succeeded is reported too': {
    series: { [`kube_cronjob_status_last_schedule_time${DOCTOR}`]: { ksm: '0x30' } },
    firing: { 14: [], 15: [doctorFailing] },
  },
  'a stalled watch is reported on a standby too, and a brief one is not': {
    series: { [IN_STEP]: { a0: '1x3 0x5 1x20', a1: '0x30' } },
    firing: {
      9: [],
      10: [
        [
          'KinshipWatchStalled',
          { namespace, instance: 'a1', kind: 'Secret' },
          'The watch of Secret on a1 is out of step with the cluster.',
        ],
      ],
    },
  },
};

function promtoolTest({ leaders, series = {}, firing }: Case): object {
  const sample = (name: string, replica: string, values: string | undefined): object[] =>
    values ? [{ series: name.replace('{', `{job="k",namespace="${namespace}",instance="${replica}",`), values }] : [];
  const input_series = [
    ...Object.entries({ ...LEADERS, ...leaders }).flatMap(([replica, values]) =>
      sample(`kinship_leader{lease="${replica[0]}"}`, replica, values),
    ),
    ...Object.entries(series).flatMap(([name, replicas]) =>
      Object.entries(replicas).flatMap(([replica, values]) => sample(name, replica, values)),
    ),
  ];
  const alert_rule_test = Object.entries(firing).flatMap(([minute, alerts]) =>
    rules.map((rule: any) => ({
      eval_time: `${minute}m`,
      alertname: rule.alert,
      exp_alerts: alerts
        .filter(([name]) => name === rule.alert)
        .map(([, labels, description]) => ({
          exp_labels: { ...rule.labels, ...labels },
          exp_annotations: { ...rule.annotations, description },
        })),
    })),
  );
  return { rule_files: [RULES], tests: [{ interval: '1m', input_series, alert_rule_test }] };
}

async function expectSuccess(name: string, content: object): Promise<void> {
  const file = join(folder.path, `${name.replace(/\W/g, '-')}.json`);
  writeFileSync(file, JSON.stringify(content));
  const { code, stdout, stderr } = await run(tool!, ['test', 'rules', file]);
  expect(stdout + stderr).toContain('SUCCESS');
  expect(code).toBe(0);
}

/** Three clusters whose Pods have the same addresses. `west` has no leader, and `north` stops reporting at minute 5. */
const FLEET = Object.entries({ east: ['1x400', '0x400'], west: ['0x400', '0x400'], north: ['0x4 stale', '1x4 stale'] })
  .flatMap(([cluster, replicas]) => replicas.map((leads, instance) => ({ cluster, leads, instance })))
  .flatMap(({ cluster, leads, instance }) => {
    const target = `cluster="${cluster}",namespace="${namespace}",job="k",instance="${instance}"`;
    const always = (value: number): string => leads.replace(/^\d/, String(value));
    return [
      { series: `kinship_leader{${target},lease="kinship"}`, values: leads },
      { series: `kinship_children{${target},policy="pg",reason="Linked"}`, values: always(10) },
      { series: `kinship_policy_ready{${target},policy="pg"}`, values: always(0) },
      { series: `kinship_watch_in_step{${target},kind="Secret"}`, values: always(0) },
    ];
  });

/** Each row has an expression, a minute, and the value of each series that it must give then. */
function onFleet(rows: [string, number, Record<string, number>][]): object {
  const promql_expr_test = rows.map(([expr, minute, samples]) => ({
    expr,
    eval_time: `${minute}m`,
    exp_samples: Object.entries(samples).map(([labels, value]) => ({ labels, value })),
  }));
  return { evaluation_interval: '1m', tests: [{ interval: '1m', input_series: FLEET, promql_expr_test }] };
}

(tool ? describe : describe.skip)('with promtool', () => {
  test.concurrent.each(Object.entries(CASES))('%s', (name, scenario) => expectSuccess(name, promtoolTest(scenario)));

  test.concurrent('in a Prometheus that clusters share, a live cluster hides no other', async () => {
    const exprOf = (list: any[], name = 'KinshipAbsent'): string => list.find(({ alert }) => alert === name).expr;
    const ofChart = async (clusters: string[], ...flags: string[]): Promise<string> => {
      const objects = await render(helm, { prometheusRule: { enabled: true, clusters } }, ...flags);
      return exprOf(objects.find(({ kind }) => kind === 'PrometheusRule')!.spec.groups[0].rules);
    };
    const [chart, named] = [await ofChart([]), await ofChart(['east', 'north', 'south'])];
    const of = (cluster: string): string => `{cluster="${cluster}",namespace="${namespace}",lease="kinship"}`;
    const scenario = onFleet([
      [exprOf(rules, 'KinshipNoLeader'), 4, { [of('west')]: 0 }],
      [exprOf(rules), 10, { [of('north')]: 1 }],
      [chart, 4, {}],
      [chart, 10, { [of('north')]: 1 }],
      [await ofChart([], '--namespace=other'), 10, { '{namespace="other",lease="kinship"}': 1 }],
      [named, 4, { [of('south')]: 1 }],
      [named, 399, { [of('north')]: 1, [of('south')]: 1 }],
    ]);
    await expectSuccess('fleet alerts', scenario);
  });

  test.concurrent('the dashboard adds up clusters, or shows one', async () => {
    const { panels } = JSON.parse(readFileSync(projectPath('manifests/monitoring/dashboard.json'), 'utf8'));
    const figure = (
      name: string,
      cluster: string,
      value: number,
      minute = 4,
    ): [string, number, Record<string, number>] => {
      const { expr } = panels.find(({ title }: any) => title === name).targets[0];
      return [expr.replaceAll('$cluster', cluster).replace(/\$job|\$policy/g, '.*'), minute, { '{}': value }];
    };
    const scenario = onFleet([
      figure('Linked', '.*', 20),
      figure('Linked', 'east', 10),
      figure('Policies not Ready', '.*', 2),
      figure('Leases without a leader', '.*', 1),
      figure('Leases without a leader', 'east', 0),
      figure('Leases without a leader', '.*', 2, 10),
      figure('Leases without a leader', 'north', 1, 10),
      figure('Kinds out of step', '.*', 3),
    ]);
    await expectSuccess('fleet dashboard', scenario);
  });
});

test.each<any>(rules)('$alert fires in some case, and points at its entry in the runbook', ({ alert, annotations }) => {
  expect(JSON.stringify(CASES)).toContain(`"${alert}"`);
  expect(annotations.runbook).toBe(`docs/monitoring.md#${alert.toLowerCase()}`);
  expect(readFileSync(projectPath('docs/monitoring.md'), 'utf8')).toContain(`\n### ${alert}\n`);
});
