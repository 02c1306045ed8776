import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import {
  Cluster,
  configMap,
  crd,
  event,
  INSTANCE,
  kinship,
  obj,
  pvc,
  secret,
  service,
  TRACKING_ID,
  type Fields,
  type Obj,
} from '../support/index.ts';

let cluster: Cluster;

beforeAll(async () => {
  const crds = [
    crd('example.com', 'Db'),
    crd('example.com', 'Cache'),
    crd('example.com', 'Backend', { scope: 'Cluster' }),
    crd('velero.io', 'Schedule'),
    crd('velero.io', 'Backup'),
  ];
  cluster = await Cluster.start({ controllers: false, crds });
});
afterAll(() => cluster?.stop());

const custom = (kind: string, name: string, namespace?: string, fields?: Fields, meta?: Fields): Obj =>
  obj('example.com/v1', kind, name, namespace, meta, fields);

/** Two parents, as Argo CD applies them. */
async function parents(namespace: string, spec: (name: string) => Fields = () => ({})): Promise<[Obj, Obj]> {
  await cluster.namespace(namespace);
  const create = (name: string): Promise<Obj> => {
    const annotations = { [TRACKING_ID]: `shop:example.com/Db:${namespace}/${name}` };
    return cluster.create(custom('Db', name, namespace, { spec: spec(name) }, { annotations }), 'argocd-controller');
  };
  return [await create('orders'), await create('billing')];
}

async function forBoth(make: (name: string) => Obj, manager?: string): Promise<void> {
  for (const name of ['orders', 'billing']) await cluster.create(make(name), manager);
}

/** Whatever it prints must pass both `validate` and the API server. */
async function suggest(namespace: string) {
  const { kubeconfig } = cluster;
  const { code, stdout, stderr } = await kinship(['suggest', '-n', namespace], { kubeconfig });
  expect({ code, stderr }).toMatchObject({ code: 0 });
  const policies = parseAllDocuments(stdout).map((document) => document.toJS() as Obj);
  if (policies.length > 0) {
    const [validated] = await Promise.all([
      kinship(['validate', '-'], { stdin: stdout }),
      cluster.kubectl(['apply', '--dry-run=server', '-f', '-'], stdout),
    ]);
    expect(validated).toMatchObject({ code: 0, stderr: '' });
  }
  for (const { spec } of policies) expect(spec.mode).toBe('Audit');
  return { stdout, stderr, policies, rules: policies.flatMap(({ spec }) => spec.rules as Fields[]) };
}

describe('suggest', () => {
  test.concurrent('infers a label, gives data a Tracking link, and shows its evidence', async () => {
    await parents('label');
    const labels = (name: string) => ({ labels: { 'example.com/db': name } });
    await forBoth((name) => pvc(`disk-${name}`, 'label', labels(name)));
    await forBoth((name) => service(name, 'label', labels(name)));
    await forBoth((name) => configMap(`${name}-config`, 'label', labels(name)), 'db-operator');
    const fromGit = { annotations: { [TRACKING_ID]: 'shop:/ConfigMap:label/from-git' } };
    await cluster.create(configMap('from-git', 'label', { ...labels('orders'), ...fromGit }));
    const { policies, rules, stdout } = await suggest('label');
    expect(policies).toMatchObject([{ spec: { parent: { kinds: ['Db.example.com'] } } }]);
    const match = [{ label: { key: 'example.com/db' } }];
    expect(rules).toMatchObject([
      { children: { kinds: ['ConfigMap', 'Service'] }, match, link: 'Owner' },
      { children: { kinds: ['PersistentVolumeClaim'] }, match, link: 'Tracking' },
    ]);
    expect(stdout).toMatch(/# Evidence, on 2 children of 2 parents: the label example.com\/db names the Db/);
    expect(stdout).toMatch(/# Written by db-operator/);
  });

  test.concurrent('infers annotations that point into another namespace', async () => {
    await parents('home');
    await cluster.namespace('away');
    const annotations = { 'example.com/db-name': 'orders', 'example.com/db-namespace': 'home' };
    await cluster.create(obj('v1', 'ServiceAccount', 'agent', 'away', { annotations }));
    const { stdout } = await kinship(['suggest', '-o', 'json'], { kubeconfig: cluster.kubeconfig });
    expect(JSON.parse(stdout).items.flatMap(({ spec }: Obj) => spec.rules)).toContainEqual({
      name: 'serviceaccount-by-annotation',
      children: { kinds: ['ServiceAccount'] },
      match: [{ annotation: { key: 'example.com/db-name', namespaceKey: 'example.com/db-namespace' } }],
      link: 'Tracking',
      crossNamespace: true,
    });
  });

  test.concurrent('infers a name that repeats, and narrows the rule so that a look-alike is spared', async () => {
    await parents('name');
    for (const n of [0, 1]) await forBoth((name) => service(`${name}-node-${n}`, 'name', { labels: { tier: 'db' } }));
    await cluster.create(service('orders-node-9', 'name'), 'kubectl-create');
    await cluster.create(configMap('orders-notes', 'name'));
    expect((await suggest('name')).rules).toMatchObject([
      {
        children: { kinds: ['Service'], selector: { matchLabels: { tier: 'db' } } },
        match: [{ name: { templates: ['{parent}-node-{n}'] } }],
      },
    ]);
  });

  test.concurrent("infers a parent's field, but not one that names what the parent only uses", async () => {
    const spec = (name: string) => ({ secretName: `made-${name[0]}`, passwordSecretRef: { name: `given-${name[0]}` } });
    await parents('field', spec);
    await forBoth(
      (name) => secret(`made-${name[0]}`, 'field', {}, { stringData: { password: 'hunter2' } }),
      'db-operator',
    );
    await forBoth((name) => secret(`given-${name[0]}`, 'field'));
    const { rules, stdout } = await suggest('field');
    expect(rules).toMatchObject([{ match: [{ parentField: { path: 'spec.secretName' } }], link: 'Tracking' }]);
    expect(stdout).not.toMatch(/hunter2|aHVudGVyMg/);
  });

  test.concurrent("infers a child's reference to its parent", async () => {
    await parents('claim');
    const claimRef = { apiVersion: 'example.com/v1', kind: 'Db', namespace: 'claim', name: 'orders' };
    await cluster.create(custom('Backend', 'x7k2p', undefined, { spec: { claimRef } }));
    expect((await suggest('claim')).rules).toMatchObject([
      {
        children: { kinds: ['Backend.example.com'] },
        match: [{ claimRef: { path: 'spec.claimRef' } }],
        link: 'Tracking',
      },
    ]);
  });

  test.concurrent('infers a copied tracking-id', async () => {
    const [orders] = await parents('copied');
    await cluster.create(pvc('scratch', 'copied', { annotations: orders.metadata.annotations }));
    expect((await suggest('copied')).rules).toMatchObject([{ match: [{ trackingId: {} }], link: 'Tracking' }]);
  });

  test.concurrent('infers an Event, whose text stays text in the pattern and the comment', async () => {
    for (const [i, parent] of (await parents('event')).entries()) {
      const child = await cluster.create(service(['north', 'south'][i]!, 'event'));
      const message = `(re)created [*] for ${parent.metadata.name}: Service "event/${child.metadata.name}" is up`;
      await cluster.create(event(`e${i}`, parent, 'Made\nlink: Owner\u0085\u001b[2J', message));
    }
    const { rules, stdout } = await suggest('event');
    expect(rules).toMatchObject([{ match: [{ event: { reason: 'Made\nlink: Owner\u0085\u001b[2J' } }] }]);
    expect(stdout).toContain('on 2 children of 2 parents');
    expect([...stdout].filter((character) => '\u0085\u001b'.includes(character))).toEqual([]);
  });

  test.concurrent("trusts one name only if the parent's operator wrote the child", async () => {
    const [orders] = await parents('manager');
    const path = `${await cluster.path(orders)}/status?fieldManager=reconciler`;
    await cluster.request('PATCH', path, { status: { ready: true } }, 'application/merge-patch+json');
    await cluster.create(configMap('orders-tuning', 'manager', {}, { data: { a: 'b' } }), 'reconciler');
    await cluster.create(configMap('orders-notes', 'manager', {}, { data: { a: 'b' } }), 'someone-else');
    expect((await suggest('manager')).rules).toMatchObject([
      {
        children: { where: expect.stringContaining("== 'reconciler'") },
        match: [{ name: { templates: ['{parent}-tuning'] } }],
      },
    ]);
  });

  test.concurrent('leaves out a child that fits two parents, and says so', async () => {
    await parents('twins');
    await cluster.create(custom('Cache', 'orders', 'twins'));
    await cluster.create(configMap('shared', 'twins', { labels: { 'example.com/cluster': 'orders' } }));
    const { stdout, stderr } = await suggest('twins');
    expect(stdout).toBe('');
    expect(stderr).toContain('Left out 1 object (ConfigMap twins/shared): more than one parent fits.');
  });

  test.concurrent('leaves out a rule that would link something else too', async () => {
    await parents('inexact');
    await forBoth((name) => service(`${name}-0`, 'inexact'), 'db-operator');
    const ofHelm = { annotations: { 'meta.helm.sh/release-name': 'another' } };
    await cluster.create(service('orders-7', 'inexact', ofHelm), 'db-operator');
    const { stdout, stderr } = await suggest('inexact');
    expect(stdout).toBe('');
    expect(stderr).toContain('no rule finds them and nothing else');
  });

  test.concurrent('has nothing for a Helm release that is named like a parent', async () => {
    await parents('helm');
    const meta = (name: string) => ({
      labels: { [INSTANCE]: name, app: name },
      annotations: { 'meta.helm.sh/release-name': name },
    });
    await forBoth((name) => configMap(`${name}-values`, 'helm', meta(name)));
    const { stdout, stderr } = await suggest('helm');
    expect(stdout).toBe('');
    expect(stderr).toContain('Nothing to suggest: no ownerless object points to a parent');
  });

  test.concurrent('points to the shipped policy that covers a family', async () => {
    await cluster.namespace('shipped');
    await cluster.create(obj('velero.io/v1', 'Schedule', 'nightly', 'shipped'));
    const labels = { 'velero.io/schedule-name': 'nightly' };
    await cluster.create(obj('velero.io/v1', 'Backup', 'nightly-1', 'shipped', { labels }));
    const { stdout, stderr } = await suggest('shipped');
    expect(stdout).toBe('');
    expect(stderr).toContain('the shipped policy velero (`kinship policies velero`) already covers the family');
  });
});
