/** Random manifests and random children for the test of `kinship impact`. Nothing here predicts an outcome. */
import type { Dice } from '../controller/chaos/dice.ts';
import {
  application,
  configMap,
  crd,
  INSTANCE,
  obj,
  pvc,
  secret,
  SYNC_OPTIONS,
  TRACKING_ID,
  workload,
  type Cluster,
  type Fields,
  type Obj,
} from '../support/index.ts';

export const DB_CRD = crd('example.com', 'Db');
export const MAKERS = [
  configMap,
  secret,
  pvc,
  (name: string, namespace: string, meta?: Fields) => obj('example.com/v1', 'Db', name, namespace, meta),
];

const GUARDS = [
  ...['Prune=false', 'Delete=false', 'Prune=false,Delete=false', 'Prune=confirm', 'Delete=confirm'].map((options) => ({
    [SYNC_OPTIONS]: options,
  })),
  { 'helm.sh/resource-policy': 'keep' },
];
const REPLACED = [
  { 'argocd.argoproj.io/hook': 'PreSync' },
  { 'helm.sh/hook': 'pre-upgrade' },
  { [SYNC_OPTIONS]: 'Replace=true,Force=true' },
];

function someGuards(dice: Dice): Fields {
  return dice.chance(30) ? dice.pick(GUARDS) : {};
}

export function someManifests(dice: Dice, prefix: string, namespace: string, count: number): Obj[] {
  return Array.from({ length: count }, (_, index) =>
    dice.pick(MAKERS)(`${prefix}-${index}`, namespace, { annotations: someGuards(dice) }),
  );
}

function statefulSet(dice: Dice, name: string, namespace: string): Obj {
  const set = workload('StatefulSet', name, namespace, { set: name }, { replicas: 2 });
  const policy = () => dice.pick(['Retain', 'Delete']);
  Object.assign(set.spec, {
    podManagementPolicy: 'Parallel',
    volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: pvc('', '').spec }],
    persistentVolumeClaimRetentionPolicy: { whenDeleted: policy(), whenScaled: policy() },
  });
  return set;
}

/** The outer Application's manifests: ordinary objects, and one or two of each sort that has rules of its own. */
export function outerManifests(dice: Dice, app: string, innerRepository: string): Obj[] {
  const inner = application(`${app}-inner`);
  inner.metadata.finalizers = dice.chance(75) ? ['resources-finalizer.argocd.argoproj.io'] : [];
  inner.metadata.annotations = { 'argocd.argoproj.io/deletion-approved': '2999-01-01T00:00:00Z' };
  inner.spec = {
    project: 'default',
    source: { repoURL: innerRepository, path: '.', targetRevision: 'main' },
    destination: { server: 'https://kubernetes.default.svc', namespace: app },
  };
  return [
    ...someManifests(dice, 'git', app, 10),
    configMap('replaced', app, { annotations: dice.pick(REPLACED) }),
    ...['one', 'two', 'three'].map((name) => statefulSet(dice, name, app)),
    inner,
    obj('v1', 'Namespace', `${app}-extra`, undefined, { annotations: someGuards(dice) }),
    crd(`${app}.example.com`, 'Widget'),
  ];
}

/** The next commit drops some manifests, and scales some StatefulSets down. */
export function changed(dice: Dice, manifests: Obj[]): Obj[] {
  return manifests
    .filter(() => dice.chance(60))
    .map((one) =>
      one.kind === 'StatefulSet' && dice.chance(60) ? { ...one, spec: { ...one.spec, replicas: 1 } } : one,
    );
}

export function referenceTo({ apiVersion, kind, metadata: { name, uid } }: Obj): Fields {
  return { apiVersion, kind, name, uid };
}

/** The tracking label or the tracking-id, as an operator copies it from a parent. */
export function trackingOf({ metadata: { labels = {}, annotations = {} } }: Obj): Fields {
  return { labels: { [INSTANCE]: labels[INSTANCE] }, annotations: { [TRACKING_ID]: annotations[TRACKING_ID] } };
}

/** Each child takes up to two owners from the parents and the earlier children, and perhaps the anchor and guards. */
export async function createChildren(cluster: Cluster, dice: Dice, namespace: string, parents: Obj[]): Promise<Obj[]> {
  const anchor = await cluster.get(obj('v1', 'Namespace', 'kube-system'));
  const family = [...parents];
  for (let index = 0; index < 50; index++) {
    const owners = new Set(Array.from({ length: dice.pick([0, 1, 1, 1, 2, 2]) }, () => dice.pick(family)));
    if (dice.chance(12)) owners.add(anchor);
    const copied = dice.chance(60) ? trackingOf(dice.pick(parents)) : {};
    const meta = {
      labels: copied.labels,
      annotations: { ...copied.annotations, ...someGuards(dice) },
      ownerReferences: [...owners].map((owner) => ({ ...referenceTo(owner), blockOwnerDeletion: dice.chance(30) })),
    };
    for (const reference of meta.ownerReferences)
      if (reference.kind === 'Namespace') reference.blockOwnerDeletion = false;
    family.push(await cluster.create(dice.pick(MAKERS)(`child-${index}`, namespace, meta)));
  }
  return family;
}

/** Binds some claims to volumes. Without a storage driver, Kubernetes deletes only a hostPath volume under /tmp. */
export async function createVolumes(cluster: Cluster, dice: Dice, namespace: string): Promise<void> {
  for (const claim of await cluster.list('v1', 'PersistentVolumeClaim', namespace)) {
    if (dice.chance(60)) continue;
    const spec = {
      accessModes: claim.spec.accessModes,
      capacity: claim.spec.resources.requests,
      claimRef: { ...referenceTo(claim), namespace },
      hostPath: { path: `/tmp/kinship-volume-${claim.metadata.uid}` },
      persistentVolumeReclaimPolicy: dice.pick(['Delete', 'Retain']),
    };
    await cluster.create(obj('v1', 'PersistentVolume', `${namespace}-${claim.metadata.name}`, undefined, {}, { spec }));
  }
}
