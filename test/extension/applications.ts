/** An Application with every sort of link and every outcome, for the tests of the web extension. */
import { deleteThoseLeft, onDeletion } from '../../demo/stand-ins.ts';
import { BY_LABEL, DB, DB_CRD } from '../support/family.ts';
import {
  annotations,
  configMap,
  copiedFrom,
  crd,
  eventually,
  guarded,
  linked,
  obj,
  ownedBy,
  policy,
  pvc,
  readObjects,
  rule,
  secret,
  SYNC_OPTIONS,
  waitFor,
  workload,
  type ArgoCd,
  type Fields,
  type Obj,
} from '../support/index.ts';

export const MARKUP = '<img src=x onerror=alert(1)>';
export const SCENE_CRDS = [
  DB_CRD,
  crd('acid.zalan.do', 'postgresql'),
  crd('storage.example.org', 'Bucket', { categories: ['claim'] }),
  crd('storage.example.org', 'XBucket', { scope: 'Cluster', categories: ['composite'] }),
  crd('storage.example.org', 'Storage', { scope: 'Cluster' }),
];
export const SCENE_SETTINGS = {
  'resource.customizations.health.example.com_Db': `return { status = "Degraded", message = "${MARKUP}" }`,
};

const REFLECTOR = 'reflector.v1.k8s.emberstack.com';
const STORAGE = 'storage.example.org/v1';
const db = (name: string) => obj('example.com/v1', 'Db', name, 'shop');
const claim = obj(STORAGE, 'Bucket', 'invoices', 'shop');
const source = secret('tls', 'shop', { annotations: { [`${REFLECTOR}/reflection-allowed`]: 'true' } });
const statefulSet = workload('StatefulSet', 'web', 'shop', { app: 'web' });
statefulSet.spec.volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: pvc('', '').spec }];
const IN_GIT = [
  claim,
  source,
  statefulSet,
  db('orders'),
  obj('v1', 'Namespace', 'scratch'),
  obj('rbac.authorization.k8s.io/v1', 'ClusterRole', MARKUP),
  configMap('settings', 'shop', { annotations: { [SYNC_OPTIONS]: 'Delete=false' } }),
];

/** Deploys Application `shop`, and returns all of its objects. Kinship must be running. Db `legacy` has left Git. */
export async function stageShop(argocd: ArgoCd): Promise<Obj[]> {
  const { cluster } = argocd;
  await argocd.deploy('shop', [...IN_GIT, db('legacy')]);
  const live = async (object: Obj) => (await cluster.get(object))!;
  // Under label tracking, only an object that carries the label can be in the Application.
  const [label, tracking] = [{ labels: (await live(claim)).metadata.labels }, copiedFrom(await live(claim))];
  const claimRef = { apiVersion: STORAGE, kind: 'Bucket', namespace: 'shop', name: 'invoices' };
  const composite = await cluster.create(
    obj(STORAGE, 'XBucket', 'invoices-x7k2p', undefined, label, { spec: { claimRef } }),
  );
  const copyIn = (namespace: string) =>
    secret('tls', namespace, { ...label, annotations: { [`${REFLECTOR}/reflects`]: 'shop/tls' } });
  const childOf = (parent: string, link: string) =>
    configMap(`${parent}-${link}`, 'shop', { labels: { db: parent, link } });
  const copies = [copyIn(await cluster.namespace('edge')), copyIn('scratch')];
  const children = await cluster.createAll(
    ...copies,
    obj(STORAGE, 'Storage', 'invoices-eu', undefined, ownedBy(composite)),
    pvc('data-web-0', 'shop'),
    configMap('exposed', 'shop', tracking),
    ...['orders', 'legacy'].flatMap((parent) => [childOf(parent, 'retain'), childOf(parent, 'delete')]),
  );
  const linking = (link: string, fields: Fields) =>
    rule({ kinds: ['ConfigMap'], selector: { matchLabels: { link } } }, BY_LABEL, fields);
  await cluster.createAll(
    ...readObjects('policies/crossplane.yaml'),
    ...readObjects('policies/reflector.yaml'),
    policy('databases', DB, [
      linking('retain', { health: { rollUp: {} } }),
      linking('delete', { onParentDelete: 'Delete' }),
    ]),
  );
  for (const child of [composite, ...copies]) await waitFor(() => guarded(cluster, child));
  for (const parent of ['orders', 'legacy']) await linked(cluster, childOf(parent, 'retain'), db(parent));
  await waitFor(async () => (await annotations(cluster, db('orders')))['kinship.dev/health']);
  // An operator copies every annotation of the composite, its link record included.
  const imitation = await cluster.create(configMap('imitation', 'shop', copiedFrom(await live(composite))));

  await argocd.commit('shop', IN_GIT);
  await argocd.refresh('shop', 'hard');
  const objects = [...IN_GIT, db('legacy'), composite, imitation, ...children];
  await eventually(async () => {
    await argocd.refresh('shop');
    const { nodes } = await argocd.api('GET', '/api/v1/applications/shop/resource-tree');
    if (nodes.length !== objects.length) throw new Error(nodes.map(({ name }: Fields) => name).join());
  }, 'Argo CD shows every object');
  return objects;
}

/** Deploys Application `crowd`: one parent with this many children. */
export async function stageCrowd(argocd: ArgoCd, size: number): Promise<void> {
  const { cluster } = argocd;
  const parent = configMap('parent', await cluster.namespace('crowd'));
  const owner = ownedBy(await cluster.create(parent));
  for (let first = 0; first < size; first += 50) {
    const names = Array.from({ length: Math.min(50, size - first) }, (_, index) => `child-${first + index}`);
    await Promise.all(names.map((name) => cluster.create(configMap(name, 'crowd', owner))));
  }
  await argocd.deploy('crowd', [parent]);
}

/** Deploys Application `linked`: one parent with this many children that have a Tracking link. Kinship must be running. */
export async function stageLinked(argocd: ArgoCd, size: number): Promise<void> {
  const { cluster } = argocd;
  await argocd.deploy('linked', [obj('example.com/v1', 'Db', 'orders', 'linked')]);
  const children = { kinds: ['ConfigMap'], selector: { matchLabels: { link: 'tracking' } } };
  await cluster.create(policy('tracking', DB, [rule(children, BY_LABEL, { link: 'Tracking' })]));
  const labels = { db: 'orders', link: 'tracking' };
  await cluster.createAll(...Array.from({ length: size }, (_, at) => configMap(`child-${at}`, 'linked', { labels })));
  await waitFor(
    async () => (await argocd.refresh('linked')).resources.filter(({ hook }: Fields) => hook).length === size,
  );
}

/** Deploys Application `operated`, with what Zalando's operator and Crossplane would make, and plays their deletes. */
export async function stageOperators(argocd: ArgoCd) {
  const { cluster } = argocd;
  const postgres = obj('acid.zalan.do/v1', 'postgresql', 'orders', 'operated');
  const resourceRef = { apiVersion: STORAGE, kind: 'XBucket', name: 'photos-b4n8q' };
  const finalizers = ['finalizer.apiextensions.crossplane.io'];
  const claim = obj(STORAGE, 'Bucket', 'photos', 'operated', { finalizers }, { spec: { resourceRef } });
  await argocd.deploy('operated', [postgres, claim]);
  // The guards keep Argo CD from deleting them, and do not stop an operator.
  const guardedCopy = async (parent: Obj) => ({
    annotations: {
      ...copiedFrom((await cluster.get(parent))!).annotations,
      [SYNC_OPTIONS]: 'Prune=false,Delete=false',
    },
  });
  const spilo = { ...(await guardedCopy(postgres)), labels: { application: 'spilo', 'cluster-name': 'orders' } };
  const data = await cluster.createAll(pvc('pgdata', 'operated', spilo), secret('login', 'operated', spilo));
  const composite = await cluster.create(
    obj(STORAGE, 'XBucket', resourceRef.name, undefined, await guardedCopy(claim)),
  );
  onDeletion(cluster, (await cluster.get(postgres))!, () => deleteThoseLeft(cluster, data));
  onDeletion(cluster, (await cluster.get(claim))!, async () => {
    await deleteThoseLeft(cluster, [composite]);
    await cluster.patch(claim, { metadata: { finalizers: null } });
  });
  await argocd.refresh('operated');
  return { postgres, claim, composite, data };
}
