/** Builders for the objects that tests create. */

export type Fields = Record<string, any>;

export interface Obj extends Fields {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string } & Fields;
}

export const HOOK = 'argocd.argoproj.io/hook';
export const KEEP = 'helm.sh/resource-policy';
export const TRACKING_ID = 'argocd.argoproj.io/tracking-id';
export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
export const COMPARE_OPTIONS = 'argocd.argoproj.io/compare-options';
export const INSTANCE = 'app.kubernetes.io/instance';
/** The anchor, as `owners` lists it. */
export const ANCHOR = 'Namespace/kube-system';

export function obj(
  apiVersion: string,
  kind: string,
  name: string,
  namespace?: string,
  meta: Fields = {},
  fields: Fields = {},
): Obj {
  return { apiVersion, kind, metadata: { name, ...(namespace && { namespace }), ...meta }, ...fields };
}

export function configMap(name: string, namespace: string, meta?: Fields, fields?: Fields): Obj {
  return obj('v1', 'ConfigMap', name, namespace, meta, fields);
}

export function secret(name: string, namespace: string, meta?: Fields, fields?: Fields): Obj {
  return obj('v1', 'Secret', name, namespace, meta, fields);
}

export function service(name: string, namespace: string, meta?: Fields): Obj {
  return obj('v1', 'Service', name, namespace, meta, { spec: { ports: [{ port: 80 }] } });
}

export function pvc(name: string, namespace: string, meta?: Fields): Obj {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return obj('v1', 'PersistentVolumeClaim', name, namespace, meta, { spec });
}

export function pod(name: string, namespace: string, meta?: Fields, spec?: Fields): Obj {
  return obj('v1', 'Pod', name, namespace, meta, { spec: { containers: [{ name: 'main', image: 'none' }], ...spec } });
}

export function workload(
  kind: 'Deployment' | 'StatefulSet',
  name: string,
  namespace: string,
  labels: Record<string, string>,
  { image = 'none', replicas = 0 } = {},
): Obj {
  const template = { metadata: { labels }, spec: { containers: [{ name: 'main', image }] } };
  const spec = { replicas, selector: { matchLabels: labels }, template };
  return obj('apps/v1', kind, name, namespace, { labels }, { spec });
}

/** A core Event about an object that was read from the server. */
export function event(name: string, subject: Obj, reason: string, message: string): Obj {
  const { apiVersion, kind, metadata } = subject;
  const involvedObject = { apiVersion, kind, name: metadata.name, namespace: metadata.namespace, uid: metadata.uid };
  const fields = { involvedObject, reason, message, type: 'Normal' };
  return obj('v1', 'Event', name, metadata.namespace ?? 'default', {}, fields);
}

export interface CrdOptions {
  plural?: string;
  scope?: 'Namespaced' | 'Cluster';
  version?: string;
  /** Whether status is a subresource. Default true. */
  status?: boolean;
  categories?: string[];
}

/** A CRD that accepts any fields. */
export function crd(group: string, kind: string, options: CrdOptions = {}): Obj {
  const { plural = `${kind.toLowerCase()}s`, scope = 'Namespaced', version = 'v1', status = true } = options;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: version, served: true, storage: true, schema, subresources: status ? { status: {} } : {} }];
  const spec = { group, scope, versions, names: { kind, plural, categories: options.categories } };
  return obj('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${plural}.${group}`, undefined, {}, { spec });
}

/** `parent` is a kind, a whole object set, or undefined for none. Rules without a name get `rule-0`, `rule-1`… */
export function policy(name: string, parent: string | Fields | undefined, rules: Fields[], more: Fields = {}): Obj {
  const spec = {
    ...(parent && { parent: typeof parent === 'string' ? { kinds: [parent] } : parent }),
    rules: rules.map((fields, index) => ({ name: `rule-${index}`, ...fields })),
    ...more,
  };
  return obj('kinship.dev/v1alpha1', 'LinkagePolicy', name, undefined, {}, { spec });
}

/** With no rules, it says that the operator deletes nothing itself. */
export function profile(name: string, parent: string, rules: Fields[] = [], more: Fields = {}): Obj {
  return { ...policy(name, parent, rules, more), kind: 'DeletionProfile' };
}

/** An Owner rule, unless `fields` says otherwise. `children` is a kind or a whole object set. */
export function rule(children: string | Fields, match: Fields | Fields[] = [], fields: Fields = {}): Fields {
  const matchers = [match].flat();
  return {
    children: typeof children === 'string' ? { kinds: [children] } : children,
    ...(matchers.length > 0 && { match: matchers }),
    link: 'Owner',
    ...fields,
  };
}

/** The metadata of a child that `parent`, as read from the server, controls. */
export function ownedBy({ apiVersion, kind, metadata: { name, uid } }: Obj): Fields {
  return { ownerReferences: [{ apiVersion, kind, name, uid, controller: true }] };
}

/** The metadata of a child whose operator copies everything from its parent. */
export function copiedFrom({ metadata }: Obj, labels: Record<string, string> = {}): Fields {
  return { labels: { ...metadata.labels, ...labels }, annotations: { ...metadata.annotations } };
}

/** `Kind/name`, as `owners` and Argo CD's tree name an object. */
export function keyOf(object: Obj): string {
  return `${object.kind}/${object.metadata.name}`;
}
