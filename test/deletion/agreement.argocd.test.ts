/** `explain`, `tree`, `doctor`, `impact` and the Family view say the same of each object, and Argo CD then does that. */
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { familyOfApplication } from '../../src/extension/family/family.ts';
import {
  ArgoCd,
  Cluster,
  collected,
  configMap,
  copiedFrom,
  crd,
  INSTANCE,
  kinship,
  obj,
  ownedBy,
  pvc,
  SYNC_OPTIONS,
  workload,
  type Fields,
  type Obj,
} from '../support/index.ts';

const GUARDS = { [SYNC_OPTIONS]: 'Prune=false,Delete=false' };
let cluster: Cluster;
let argocd: ArgoCd;

beforeAll(async () => {
  cluster = await Cluster.start({
    crds: [crd('example.com', 'Db')],
    controllers: ['garbagecollector', 'namespace', 'pvc-protection'],
  });
  argocd = await ArgoCd.start(cluster, { tracking: 'label' });
});
afterAll(() => cluster?.stop());

/** A parent that stays in Git and one that has left it, with a child of each sort. Every object has a name of its own. */
async function family(app: string, more: Obj[]): Promise<{ git: Obj[]; objects: Obj[] }> {
  const set = workload('StatefulSet', 'set', app, { app: 'set' });
  set.spec.volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: pvc('data', app).spec }];
  const git = [obj('example.com/v1', 'Db', 'stays', app), set, ...more];
  await argocd.deploy(app, [...git, configMap('leaves', app)]);
  const [stays, leaves] = [(await cluster.get(git[0]))!, (await cluster.get(configMap('leaves', app)))!];
  const { labels } = copiedFrom(stays);
  const anchor = {
    apiVersion: 'v1',
    kind: 'Namespace',
    name: 'kube-system',
    uid: (await cluster.get(obj('v1', 'Namespace', 'kube-system')))!.metadata.uid,
  };
  const children = [
    pvc('guarded', app, { labels, annotations: GUARDS }),
    pvc('exposed', app, { labels }),
    pvc('data-set-0', app, { labels }),
    configMap('owned', app, ownedBy(stays)),
    configMap('of-leaver', app, ownedBy(leaves)),
    configMap('anchored', app, { ownerReferences: [...ownedBy(stays).ownerReferences, anchor] }),
  ];
  for (const child of children) await cluster.create(child, 'operator');
  await argocd.commit(app, git);
  await argocd.refresh(app, 'hard');
  return { git, objects: [stays, leaves, ...children] };
}

async function json(...args: string[]): Promise<any> {
  const { stdout, stderr } = await kinship([...args, '-o', 'json'], { kubeconfig: cluster.kubeconfig });
  expect(stdout || stderr).toMatch(/^[[{]/);
  return JSON.parse(stdout);
}

/** The marks of the Family view, from the answers that its page would get. */
async function marks(app: string): Promise<Fields> {
  const get = (path: string) => argocd.api('GET', `/api/v1/${path}`);
  const { items } = await get(`applications/${app}/managed-resources`);
  const tree = await get(`applications/${app}/resource-tree`);
  const claim = await cluster.get(pvc('data-set-0', app));
  const { members } = familyOfApplication({
    application: await get(`applications/${app}`),
    tree,
    objects: [...items.flatMap(({ liveState }: Fields) => JSON.parse(liveState) ?? []), claim],
    settings: { trackingMethod: 'label', appLabelKey: INSTANCE },
    version: 'v3.4.3',
  });
  return Object.fromEntries([...members.values()].map(({ ref, marks }) => [ref.name, marks]));
}

const flat = (node: Fields): Fields[] => [node, ...node.children.flatMap(flat)];

test.concurrent.each([
  ['plain', [], ['stays', 'leaves', 'exposed', 'data-set-0', 'owned', 'of-leaver'], ['exposed', 'data-set-0']],
  [
    'whole',
    [obj('v1', 'Namespace', 'whole')],
    ['stays', 'leaves', 'guarded', 'exposed', 'data-set-0', 'owned', 'of-leaver', 'anchored'],
    ['guarded', 'exposed', 'data-set-0', 'anchored'],
  ],
])('every command agrees about Application %s', async (app, more, deleted, atRisk) => {
  const { git, objects } = await family(app, more);
  const pruned = ['leaves', 'exposed', 'of-leaver'];
  const names = (goes: (name: string) => unknown) => objects.map(({ metadata }) => metadata.name).filter(goes);
  const both = (of: (name: string) => Fields | undefined) => [
    names((name) => of(name)?.pruned),
    names((name) => of(name)?.deleted),
  ];

  const impact = async (...flags: string[]) => {
    const rows = await json('impact', `application/${app}`, '-n', 'argocd', ...flags);
    return names((name) => rows.some(({ object, outcome }: Fields) => object.name === name && outcome !== 'Kept'));
  };
  const manifests = cluster.save(`${app}.json`, { apiVersion: 'v1', kind: 'List', items: git });
  const tree = flat(await json('tree', `application/${app}`, '-n', 'argocd'));
  const explained: Fields = {};
  for (const { kind, metadata } of objects)
    explained[metadata.name] = (await json('explain', `${kind}/${metadata.name}`, '-n', app)).argocd.now;
  const marked = await marks(app);
  expect({
    impact: [await impact('--sync-to', manifests), await impact()],
    tree: both((name) => tree.find(({ object }) => object.name === name)?.argocd),
    explain: both((name) => explained[name]),
    view: both((name) => ({
      pruned: marked[name].prune.outcome !== 'kept',
      deleted: marked[name].delete.outcome !== 'kept',
    })),
  }).toEqual(Object.fromEntries(['impact', 'tree', 'explain', 'view'].map((who) => [who, [pruned, deleted]])));

  // `doctor` reports only what goes by mistake: for a copied label, or in spite of its protection.
  const findings = await json('doctor', '-n', app);
  const reported = (wanted: string) =>
    names((name) => findings.some(({ risk, object }: Fields) => risk === wanted && object.name === name));
  expect([reported('Prune'), reported('Delete')]).toEqual([['leaves', 'exposed'], atRisk]);

  await argocd.delete(app);
  await collected(cluster);
  const left = await Promise.all(objects.map((one) => cluster.get(one)));
  expect(names((name) => !left.some((one) => one?.metadata.name === name && !one.metadata.deletionTimestamp))).toEqual(
    deleted,
  );
});
