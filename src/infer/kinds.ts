/** Tells custom resources and the cluster's own system objects from the rest. */
import { APP_PROJECT, APPLICATION, APPLICATION_SET } from '../argocd/application.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { POLICY, type Kind } from '../model/kind.ts';
import { BUILTIN_GROUPS } from '../model/known-kinds.ts';
import { CONTROL_PLANE, type Trace } from './traces.ts';

const DEPLOYMENT_TOOL_KINDS = [APPLICATION.id, APP_PROJECT.id, APPLICATION_SET.id, POLICY.id];
const SYSTEM_KINDS = ['Endpoints', 'EndpointSlice.discovery.k8s.io', 'Node', 'PersistentVolume'];
const SYSTEM_NAMES = ['ConfigMap/kube-root-ca.crt', 'ConfigMap/openshift-service-ca.crt', 'ServiceAccount/default'];

/** Whether an operator serves the kind. Argo CD's and Kinship's own kinds do not count. */
export function isCustom({ id, group }: Kind): boolean {
  return !BUILTIN_GROUPS.has(group) && !DEPLOYMENT_TOOL_KINDS.includes(id);
}

/** Whether Kubernetes or Helm created the object for its own use. */
export function isSystemObject({ kind, name }: CachedObject, { writers }: Trace): boolean {
  return (
    SYSTEM_KINDS.includes(kind.id) ||
    SYSTEM_NAMES.includes(`${kind.id}/${name}`) ||
    name.startsWith('sh.helm.release.') ||
    (writers.length > 0 && writers.every((writer) => CONTROL_PLANE.test(writer)))
  );
}
