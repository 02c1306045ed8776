/** Saved objects to ask `impact` about. */
import { assessImpact } from '../../src/commands/impact/impact.ts';
import { parseObjectArguments } from '../../src/read/find-object.ts';
import { SavedCluster } from '../../src/read/saved.ts';
import { readAround } from '../../src/read/whole-cluster.ts';
import { INSTANCE, obj } from '../support/index.ts';

export const FINALIZER = 'resources-finalizer.argocd.argoproj.io';
const API_VERSIONS = {
  Db: 'example.com/v1',
  StatefulSet: 'apps/v1',
  Application: 'argoproj.io/v1alpha1',
  AppProject: 'argoproj.io/v1alpha1',
  ApplicationSet: 'argoproj.io/v1alpha1',
};
export const make = (kind, name, meta: any = {}, fields = {}) => {
  const namespace = ['Namespace', 'PersistentVolume'].includes(kind) ? undefined : 'shop';
  return obj(API_VERSIONS[kind] ?? 'v1', kind, name, namespace, { uid: `uid-${name}`, ...meta }, fields);
};
export const tracked = (annotations = {}, app = 'shop') => ({ labels: { [INSTANCE]: app }, annotations });
export const owned = (...owners) => ({
  ownerReferences: owners.map(({ apiVersion, kind, metadata: { name, uid } }) => ({ apiVersion, kind, name, uid })),
});
export const app = (name, meta = {}, spec = {}, status = {}) =>
  make(
    'Application',
    name,
    { namespace: 'argocd', finalizers: [FINALIZER], ...meta },
    { spec: { destination: { server: 'https://kubernetes.default.svc', namespace: 'shop' }, ...spec }, status },
  );
export const volume = (name, claim, policy, uid = `uid-${claim}`) =>
  make(
    'PersistentVolume',
    name,
    {},
    {
      spec: { claimRef: { namespace: 'shop', name: claim, uid }, persistentVolumeReclaimPolicy: policy },
    },
  );
export const SETTINGS = make(
  'ConfigMap',
  'argocd-cm',
  { namespace: 'argocd' },
  {
    data: { 'application.resourceTrackingMethod': 'label' },
  },
);
export const KUBE_SYSTEM = make('Namespace', 'kube-system');
export const DB = make('Db', 'orders', tracked());

export const readAbout = (name, [cluster, hub = cluster]: SavedCluster[]) =>
  readAround(parseObjectArguments(name, [])[0], { instanceLabels: [INSTANCE] }, { cluster: cluster!, hub: hub! });
export async function ask(name, objects, question = {}) {
  const settings = objects.some(({ metadata }) => metadata.name === 'argocd-cm') ? [] : [SETTINGS];
  return assessImpact(await readAbout(name, [new SavedCluster([...settings, KUBE_SYSTEM, ...objects])]), question);
}
export const outcomes = ({ rows }) => Object.fromEntries(rows.map(({ object, outcome }) => [object.name, outcome]));
export const rowOf = ({ rows }, name) => rows.find(({ object }) => object.name === name);
