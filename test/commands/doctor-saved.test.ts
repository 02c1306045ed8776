/** `doctor` and `suggest` on saved objects, with no cluster. */
import { describe, expect, test } from '@jest/globals';
import { argoCd, fromGit, written } from '../infer/inventory.ts';
import {
  configMap,
  crd,
  obj,
  ownedBy,
  pod,
  policy,
  pvc,
  rule,
  secret,
  type Fields,
  type Obj,
} from '../support/index.ts';
import { findingsOf, onSaved } from './saved.ts';

const db = obj('example.com/v1', 'Db', 'one', 'a', { uid: 'db-uid' });
const ANCHOR = { apiVersion: 'v1', kind: 'Namespace', name: 'kube-system', uid: 'k' };
const LINK = { ownerReferences: [{ apiVersion: 'example.com/v1', kind: 'Db', name: 'one', uid: 'db-uid' }, ANCHOR] };
const names = (findings: Fields[]) => findings.map(({ object }) => object.name).sort();

test.concurrent("OwnerOnData is about Secrets and Crossplane's resources too", async () => {
  const findings = await findingsOf('OwnerOnData', [
    db,
    crd('cloud.example.com', 'Bucket', { categories: ['managed'] }),
    obj('cloud.example.com/v1', 'Bucket', 'files', 'a', LINK),
    secret('password', 'a', LINK),
    configMap('settings', 'a', LINK),
  ]);
  expect(names(findings)).toEqual(['files', 'password']);
});

test.concurrent('suggest -o json names its uncertain links on standard error', async () => {
  const child = written('other', 'Service', 'orders-primary', { labels: { 'cluster-name': 'orders' } });
  const objects = [...argoCd(), fromGit('Db.acme.io', 'orders'), child];
  const { stdout, stderr } = await onSaved(objects, 'suggest', '-o', 'json');
  expect(JSON.parse(stdout).items).toHaveLength(1);
  expect(stderr).toMatch(/Uncertain, because .*\n +Service shop\/orders-primary -> Db shop\/orders\?/);
});

const [DB, BY_LABEL] = ['Db.example.com', { label: { key: 'db' } }];
const of = (name: string, meta: Fields = {}) => ({ labels: { db: name }, ...meta });

describe('Leftover', () => {
  // A Protect rule gives no result for a child that is not exposed, and must find it all the same.
  const rules = [rule('PersistentVolumeClaim', BY_LABEL, { link: 'Protect' }), rule('Secret', BY_LABEL)];
  const record = { child: 'Secret/a/recorded', policy: 'old', parent: `${DB}/a/former`, wrote: [] };
  const mounts = (claimName: string) => ({ volumes: [{ name: 'v', persistentVolumeClaim: { claimName } }] });
  const objects = [
    ...[db, policy('p', DB, rules)],
    pvc('disk', 'a', of('gone', { creationTimestamp: '2020-01-01T00:00:00Z' })),
    pvc('mounted', 'a', of('gone')),
    pvc('living', 'a', of('one')),
    secret('recorded', 'a', { annotations: { 'kinship.dev/link': JSON.stringify(record) } }),
    secret('owned', 'a', of('gone', ownedBy(db))),
    pod('rescue', 'a', {}, mounts('mounted')),
    { ...pod('ended', 'a', {}, mounts('disk')), status: { phase: 'Succeeded' } },
  ];

  test.concurrent('is found by matchers and by the record, with its parent, age, size, users and command', async () => {
    const findings = await findingsOf('Leftover', objects);
    expect(names(findings)).toEqual(['disk', 'mounted', 'recorded']);
    expect(findings).toMatchObject([
      { parent: { kind: 'Db', name: 'gone' }, leftover: { size: '1Gi', usedBy: [] } },
      { leftover: { usedBy: ['Pod rescue'] } },
      { parent: { name: 'former' }, leftover: { command: 'kubectl delete secrets/recorded -n a' } },
    ]);
  });

  test.concurrent('is used by a workload that has no Pod just now', async () => {
    const template = { spec: mounts('disk') };
    const findings = await findingsOf('Leftover', [
      ...objects,
      obj('apps/v1', 'Deployment', 'paused', 'a', {}, { spec: { replicas: 0, template } }),
      obj('apps/v1', 'Deployment', 'elsewhere', 'b', {}, { spec: { replicas: 0, template } }),
      obj('batch/v1', 'CronJob', 'nightly', 'a', {}, { spec: { jobTemplate: { spec: { template } } } }),
    ]);
    expect(findings[0]).toMatchObject({
      object: { name: 'disk' },
      leftover: { usedBy: ['CronJob nightly', 'Deployment paused'] },
    });
  });

  test.concurrent('fails a run only on request, and its command reaches the same context', async () => {
    const [usual, strict] = await Promise.all([
      onSaved(objects, 'doctor', '--context', 'eu west'),
      onSaved(objects, 'doctor', '--fail-on', 'Leftover'),
    ]);
    expect([usual.code, strict.code]).toEqual([0, 1]);
    expect(usual.stdout).toMatch(
      /of Db gone, [\d,]+ days old, 1Gi, used by no Pod or workload: kubectl delete persistentvolumeclaims\/disk -n a --context 'eu west'\n/,
    );
  });

  test.concurrent.each<[string, Obj[]]>([
    ['a misspelt kind', [policy('p', 'DB.example.com', rules)]],
    ['a parent that the policy does not select', [policy('p', { kinds: [DB], where: 'false' }, rules)]],
    ['a parent that another policy finds', [policy('p', 'Service', rules), policy('q', DB, rules)]],
  ])('is not claimed for %s', async (_, policies) => {
    expect(await findingsOf('Leftover', [db, pvc('disk', 'a', of('one')), ...policies])).toEqual([]);
  });
});

test.concurrent(
  'policies that are invalid, Forbidden or misspelt are listed, and a Lease that was given up',
  async () => {
    const reported = (name: string, reason: string, observedGeneration: number) => ({
      ...policy(name, DB, [rule('Secret', BY_LABEL)]),
      metadata: { name, generation: 2 },
      status: { conditions: [{ type: 'Ready', reason, message: 'cannot list secrets', observedGeneration }] },
    });
    const lease = (name: string, spec: Fields) =>
      obj('coordination.k8s.io/v1', 'Lease', name, 'kinship-system', {}, { spec });
    const objects = [
      ...[db, reported('denied', 'Forbidden', 2), reported('edited', 'Forbidden', 1), reported('well', 'Ready', 2)],
      policy('broken', { kinds: [DB], where: '(' }, [rule('Secret', BY_LABEL)]),
      policy('misspelt', 'DB.example.com', [rule('Secret', BY_LABEL)]),
      lease('kinship', {}),
      lease('other', {}),
      lease('kinship-0123abcd', { holderIdentity: 'x', renewTime: '2020-01-01T00:00:00.000000Z' }),
    ];
    const [policies, leases] = await Promise.all([
      findingsOf('PolicyNotReady', objects),
      findingsOf('ControllerDown', objects),
    ]);
    expect(names(policies)).toEqual(['broken', 'denied', 'misspelt']);
    expect(policies[2]!.detail).toContain('does not serve DB.example.com, but it serves Db.example.com');
    expect(names(leases)).toEqual(['kinship']);
  },
);

test.concurrent(
  "a CronJob's Pod that cannot start is an UnhealthyChild, and suggest's draft degrades the CronJob",
  async () => {
    const report = fromGit('CronJob.batch', 'report');
    const job = written('kube-controller-manager', 'Job.batch', 'report-1', ownedBy(report));
    const run = (name: string, phase: string, state: Fields) =>
      written('kube-controller-manager', 'Pod', name, ownedBy(job), {
        spec: { restartPolicy: 'Never' },
        status: { phase, containerStatuses: [{ name: 'main', state }] },
      });
    const others = [
      ...[...argoCd(), report, job],
      run('retried', 'Failed', { terminated: { exitCode: 1 } }),
      run('starting', 'Pending', { waiting: { reason: 'ContainerCreating' } }),
    ];
    const objects = [...others, run('stuck', 'Pending', { waiting: { reason: 'ImagePullBackOff' } })];
    expect(await findingsOf('UnhealthyChild', objects)).toMatchObject([
      { object: { name: 'stuck' }, detail: 'of CronJob report, a container cannot start: ImagePullBackOff' },
    ]);
    const [draft] = JSON.parse((await onSaved(objects, 'suggest', '-o', 'json')).stdout).items;
    expect(draft.spec.ancestorKinds).toEqual(['Job.batch']);
    const enforced = { ...draft, spec: { ...draft.spec, mode: 'Enforce' } };
    const [bad, good] = await Promise.all([objects, others].map((some) => onSaved([...some, enforced], 'plan')));
    expect(bad!.stdout).toContain('CronJob shop/report  its children make it Degraded');
    expect(good!.stdout).toContain('CronJob shop/report  its children make it Healthy');
  },
);
