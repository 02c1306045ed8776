import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { applyAll, generate } from '../support/generated.ts';
import {
  Cluster,
  Controller,
  crd,
  eventually,
  install,
  policy,
  readyCondition,
  rule,
  waitFor,
  type Fields,
  type Obj,
} from '../support/index.ts';

const DB = 'Db.example.com';
const BY_LABEL = { label: { key: 'db' } };

let cluster: Cluster;
let controller: Controller;

async function grant(wanted: Obj, ...flags: string[]): Promise<void> {
  await applyAll(cluster, await generate(cluster, 'rbac', [wanted], ...flags));
}

async function becomes({ metadata: { name } }: Obj, condition: Fields): Promise<void> {
  await eventually(async () => expect(await readyCondition(cluster, name)).toMatchObject(condition));
}

function forbidden(message: RegExp): Fields {
  return { status: 'False', reason: 'Forbidden', message: expect.stringMatching(message) };
}

const READY = { status: 'True' };

beforeAll(async () => {
  const crds = ['Db', 'Cache'].map((kind) => crd('example.com', kind));
  cluster = await Cluster.start({ controllers: false, crds });
  await install(cluster);
  const kubeconfig = await cluster.serviceAccountKubeconfig();
  controller = await Controller.start(cluster, { kubeconfig, flags: ['--policy-selector=!shard'] });
});
afterAll(() => cluster?.stop());

// No policy here has a child. They share one account, so no two of them write the same kind.
test.concurrent('a policy that may not patch is not Ready at first, and recovers when the role arrives', async () => {
  const wanted = policy('early', DB, [rule('Secret', BY_LABEL)]);
  await grant(wanted, '--read-only');
  await cluster.create(wanted);
  expect(await waitFor(() => readyCondition(cluster, 'early'))).toMatchObject({ status: 'False' });
  await becomes(wanted, forbidden(/cannot patch resource "secrets".*kinship generate rbac/));
  await grant(wanted);
  await becomes(wanted, READY);
});

test.concurrent('Audit needs no patch, and an edit to Enforce does', async () => {
  const wanted = policy('audit', DB, [rule('Service', BY_LABEL)], { mode: 'Audit' });
  await grant(wanted);
  await becomes(await cluster.create(wanted), READY);
  await cluster.patch(wanted, { spec: { mode: 'Enforce' } });
  await becomes(wanted, forbidden(/cannot patch resource "services"/));
});

test.concurrent('a rule with link None needs patch only on the parent whose health it rolls up', async () => {
  const wanted = policy('health', 'Cache.example.com', [
    rule('Pod', BY_LABEL, { link: 'None', health: { rollUp: {} } }),
  ]);
  await grant(wanted, '--read-only');
  await becomes(await cluster.create(wanted), forbidden(/^[^;]*cannot patch resource "caches"[^;]*$/));
  await grant(wanted);
  await becomes(wanted, READY);
});

test.concurrent('a kind that is defined later is checked then', async () => {
  const wanted = policy('later', DB, [rule('*.later.example.com', BY_LABEL)]);
  await grant(wanted, '--read-only');
  await becomes(await cluster.create(wanted), READY);
  await cluster.define(crd('later.example.com', 'Disk'));
  await becomes(wanted, forbidden(/cannot patch resource "disks"/));
});

test.concurrent('Roles in the namespaces that a namespaceSelector selects are enough', async () => {
  await Promise.all(['red', 'blue'].map((name) => cluster.namespace(name, { team: 'data' })));
  const children = { kinds: ['LimitRange'], namespaceSelector: { matchLabels: { team: 'data' } } };
  const wanted = policy('selected', DB, [rule(children, BY_LABEL)]);
  await grant({ ...wanted, metadata: { name: 'selected-reading' } }, '--read-only');
  await grant(wanted, '--namespaces=blue');
  await becomes(await cluster.create(wanted), forbidden(/"limitranges" in API group "" in the namespace "red"/));
  await grant(wanted, '--namespaces=red');
  await becomes(wanted, READY);
});

test.concurrent('a shard needs patch in each of its namespaces, and in no other', async () => {
  await Promise.all(['one', 'two'].map((name) => cluster.namespace(name)));
  const wanted = policy('shard', DB, [rule('ConfigMap', BY_LABEL)]);
  await grant(wanted, '--namespaces=one');
  await grant(wanted, '--namespaces=two', '--read-only');
  await cluster.create({ ...wanted, metadata: { name: 'shard', labels: { shard: 'a' } } });
  const kubeconfig = await cluster.serviceAccountKubeconfig();
  await Controller.start(cluster, { kubeconfig, flags: ['--policy-selector=shard', '--namespaces=one,two'] });
  await becomes(wanted, forbidden(/"configmaps" in API group "" in the namespace "two"/));
  await grant(wanted, '--namespaces=two');
  await becomes(wanted, READY);
});

test.concurrent('a policy that may not list its children says so in a gauge, until it may', async () => {
  const wanted = policy('unseen', DB, [rule('ResourceQuota', BY_LABEL)]);
  const unseen = () => controller.metric('kinship_children_unseen', { policy: 'unseen', mode: 'Enforce' });
  await cluster.create(wanted);
  await becomes(wanted, forbidden(/resourcequotas/));
  expect(await unseen()).toBe(1);
  await grant(wanted);
  await becomes(wanted, READY);
  expect(await unseen()).toBe(0);
});
