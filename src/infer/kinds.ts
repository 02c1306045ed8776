/** Tells the cluster's own system objects from the rest. */
import type { CachedObject } from '../model/cached-object.ts';
import { CONTROL_PLANE, type Trace } from './traces.ts';

const SYSTEM_KINDS = ['Endpoints', 'EndpointSlice.discovery.k8s.io', 'Node', 'PersistentVolume'];
const SYSTEM_NAMES = ['ConfigMap/kube-root-ca.crt', 'ConfigMap/openshift-service-ca.crt', 'ServiceAccount/default'];

/** Whether Kubernetes or Helm created the object for its own use. */
export function isSystemObject({ kind, name }: CachedObject, { writers }: Trace): boolean {
  return (
    SYSTEM_KINDS.includes(kind.id) ||
    SYSTEM_NAMES.includes(`${kind.id}/${name}`) ||
    name.startsWith('sh.helm.release.') ||
    (writers.length > 0 && writers.every((writer) => CONTROL_PLANE.test(writer)))
  );
}
