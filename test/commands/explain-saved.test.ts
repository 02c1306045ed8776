/** `explain` and `tree` say what is true now, and every "no" has its cause and the next step. */
import { expect, test } from '@jest/globals';
import { parseObjectArguments } from '../../src/read/find-object.ts';
import { configMap, obj, ownedBy, pod, policy, pvc, rule, TRACKING_ID, workload } from '../support/index.ts';
import type { Fields, Obj } from '../support/index.ts';
import { onSaved } from './saved.ts';

const [DB, BY_LABEL, CLAIM] = ['Db.example.com', { label: { key: 'db' } }, 'PersistentVolumeClaim'];
const annotations = { [TRACKING_ID]: 'shop:example.com/Db:a/one' };
const db = obj('example.com/v1', 'Db', 'one', 'a', { uid: 'db-uid', annotations });
const disk = pvc('disk', 'a', { labels: { db: 'one' } });
const tracking = (more: Fields = {}) => rule(CLAIM, BY_LABEL, { link: 'Tracking', ...more });
const explain = async (objects: Obj[], ...args: string[]) =>
  (await onSaved([db, ...objects], 'explain', ...args)).stdout;

const forbidden = { conditions: [{ type: 'Ready', reason: 'Forbidden', message: 'cannot patch claims' }] };

test.concurrent.each<[string, Obj, RegExp]>([
  ['in Audit', policy('p', DB, [tracking()], { mode: 'Audit' }), /Policy p is in Audit.*mode: Enforce/],
  ['Forbidden', { ...policy('p', DB, [tracking()]), status: forbidden }, /cannot patch claims\n.*generate rbac/],
  ['that no controller has seen', policy('p', DB, [tracking()]), /No controller has reported on policy p/],
])('under a policy %s, the danger comes first, then the write and why it is not made', async (_, one, cause) => {
  const exposed = pvc('disk', 'a', { labels: { db: 'one' }, annotations });
  const [text, json] = await Promise.all([
    explain([one, exposed], 'pvc/disk'),
    explain([one, exposed], 'pvc/disk', '-o', 'json'),
  ]);
  expect(text).toMatch(/^.*disk\nIt has no link.\nIt is not protected: .*\nIt would be Linked: guarded/);
  expect(text.split('That is not written:')[1]).toMatch(cause);
  expect(JSON.parse(json).written).toBeNull();
});

const operator = workload('Deployment', 'operator', 'system', { app: 'operator' }, { image: 'db-operator:2' });
const running = (image: string) => ({
  kinds: ['Deployment.apps'],
  where: `object.spec.template.spec.containers.exists(c, c.image == '${image}')`,
});

test.concurrent.each<[string, Fields[], RegExp]>([
  [
    'unless',
    [tracking({ unless: running('db-operator:2') }), rule(CLAIM, BY_LABEL, { link: 'Protect' })],
    /no link.\nRule p\/rule-0 names its parent, Db a\/one, but .* `unless` selects Deployment system\/operator \(.*db-operator:2.*It switches on once[^]*Rule p\/rule-1 only protects/,
  ],
  [
    'requires',
    [tracking({ requires: running('db-operator:1') })],
    /`requires` selects nothing, not even Deployment system\/operator \(.*db-operator:2.*It switches on once.*db-operator:1/,
  ],
  [
    'selector',
    [tracking({ children: { kinds: [CLAIM], selector: { matchLabels: { db: 'two' } } } })],
    /it needs the label db to be two, and the object's is one/,
  ],
  [
    'where',
    [tracking({ children: { kinds: [CLAIM], where: "object.spec.resources.requests.storage == '2Gi'" } })],
    /'2Gi'` is false \(spec.resources.requests.storage is "1Gi"\)/,
  ],
])('a rule that fails by its %s is shown with the value that it saw', async (_, rules, cause) => {
  const text = await explain([policy('p', DB, rules), operator, disk], 'pvc/disk');
  expect(text).toMatch(cause);
  expect(text).not.toMatch(/No (rule|matcher) names/);
});

test.concurrent('a parent kind in the wrong case is named, with the spelling that is served', async () => {
  expect(await explain([policy('p', 'DB.example.com', [tracking()]), disk], 'pvc/disk')).toMatch(
    /\nNoParent: .*does not serve DB.example.com, but it serves Db.example.com/,
  );
});

test.concurrent('a parent is explained by its policies and its children', async () => {
  const text = await explain([policy('p', DB, [tracking()]), disk], 'db/one');
  expect(text).toContain(`Db a/one
Its kind is a parent in policy p (Enforce).
└─ PersistentVolumeClaim disk  Tracking, Linked (not written yet) [p/rule-0]
`);
});

test.concurrent('tree shows what a built-in parent owns, and the claims that Argo CD draws under it', async () => {
  const report = obj('batch/v1', 'CronJob', 'report', 'a', { uid: 'cron' });
  const job = obj('batch/v1', 'Job', 'report-1', 'a', { uid: 'job', ...ownedBy(report) });
  const spec = { volumeClaimTemplates: [{ metadata: { name: 'data' } }] };
  const billing = obj('apps/v1', 'StatefulSet', 'billing', 'a', { uid: 'sts' }, { spec });
  const owned = [pod('run', 'a', ownedBy(job)), pod('billing-0', 'a', ownedBy(billing)), pvc('data-billing-0', 'a')];
  const { stdout } = await onSaved([report, job, billing, ...owned], 'tree', 'cronjob/report', 'sts/billing');
  expect(stdout).toBe(`CronJob a/report
└─ Job report-1  owned
   └─ Pod run  owned

StatefulSet a/billing
├─ PersistentVolumeClaim data-billing-0  owner inferred by Argo CD
└─ Pod billing-0  owned
`);
});

test.concurrent('objects are named as Kinship prints them, and several give a list', async () => {
  const objects = [disk, pvc('disk', 'b'), configMap('c', 'a')];
  const rows = JSON.parse(await explain(objects, CLAIM, 'b/disk', 'cm/c', '-n', 'a', '-o', 'json'));
  expect(rows.map(({ child }) => `${child.namespace}/${child.name}`)).toEqual(['b/disk', 'a/c']);
});

test.each([
  [['pvc', 'a', 'b'], 'pvc -/a, pvc -/b', []],
  [['pvc/a', 'svc/b', 'velero', 'more/p.yaml'], 'pvc -/a, svc -/b', ['velero', 'more/p.yaml']],
  [['Service shop/a'], 'Service shop/a', []],
  [['Service', 'shop/a', 'postgresql', 'shop/b', '-'], 'Service shop/a, postgresql shop/b', ['-']],
  [['Secret/shop/a', 'PersistentVolume//b'], 'Secret shop/a, PersistentVolume -/b', []],
  [['cm', 'velero'], 'cm -/velero', []],
  [['pvc/a', 'valero'], 'pvc -/a', ['valero']],
])('the arguments %j name %s', ([first, ...rest], expected, paths) => {
  const objects = parseObjectArguments(first!, rest);
  expect(objects.map(({ kindText, namespace = '-', name }) => `${kindText} ${namespace}/${name}`).join(', ')).toBe(
    expected,
  );
  expect(objects[0].paths).toEqual(paths);
});

test.concurrent('plan refuses a namespace that no saved object is in', async () => {
  expect(await onSaved([db, policy('p', DB, [tracking()])], 'plan', '-n', 'aa')).toEqual({
    code: 2,
    stdout: '',
    stderr: 'kinship: none of the saved objects is in namespace aa\n',
  });
});
