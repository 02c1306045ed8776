/** Which objects can be parents, which are data, and which are just the cluster's furniture. */
import { BUILTIN_KINDS } from '../model/builtin-kinds.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { POLICY, type Kind } from '../model/kind.ts';
import { APP_PROJECT, APPLICATION } from '../argocd/application.ts';
import { CONTROL_PLANE, type Trace } from './traces.ts';

const BUILTIN_GROUPS = new Set(BUILTIN_KINDS.kinds.map(({ group }) => group));
const TOOLS = [APPLICATION.id, APP_PROJECT.id, 'ApplicationSet.argoproj.io', POLICY.id];
const FURNITURE_KINDS = ['Endpoints', 'EndpointSlice.discovery.k8s.io', 'Node', 'PersistentVolume'];
const FURNITURE_NAMES = ['ConfigMap/kube-root-ca.crt', 'ConfigMap/openshift-service-ca.crt', 'ServiceAccount/default'];

/** A kind that some operator serves. */
export function isCustom({ id, group }: Kind): boolean {
  return !BUILTIN_GROUPS.has(group) && !TOOLS.includes(id);
}

export function isData(kind: Kind): boolean {
  return kind.group ? /(Backup|Snapshot|SnapshotContent|Volume)$/.test(kind.kind) : /^PersistentVolume/.test(kind.kind);
}

/** What Kubernetes and Helm make for their own use. */
export function isSystemObject({ kind, name }: CachedObject, { writers }: Trace): boolean {
  return (
    FURNITURE_KINDS.includes(kind.id) ||
    FURNITURE_NAMES.includes(`${kind.id}/${name}`) ||
    name.startsWith('sh.helm.release.') ||
    (writers.length > 0 && writers.every((writer) => CONTROL_PLANE.test(writer)))
  );
}
