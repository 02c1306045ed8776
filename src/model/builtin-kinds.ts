/** The kinds of Kubernetes 1.34 that can be watched, at their preferred versions, for work without a cluster. */
import { Catalog } from './catalog.ts';
import { defineKind, groupOf, POLICY, type Kind } from './kind.ts';

/** Each entry has the kind, its short names, and its category after an `@`. */
const TABLE: Readonly<Record<string, { namespaced?: readonly string[]; cluster?: readonly string[] }>> = {
  v1: {
    namespaced: [
      'ConfigMap cm',
      'Endpoints ep',
      'Event ev',
      'LimitRange limits',
      'PersistentVolumeClaim pvc',
      'Pod po @all',
      'PodTemplate',
      'ReplicationController rc @all',
      'ResourceQuota quota',
      'Secret',
      'Service svc @all',
      'ServiceAccount sa',
    ],
    cluster: ['Namespace ns', 'Node no', 'PersistentVolume pv'],
  },
  'admissionregistration.k8s.io/v1': {
    cluster: [
      'MutatingWebhookConfiguration @api-extensions',
      'ValidatingAdmissionPolicy @api-extensions',
      'ValidatingAdmissionPolicyBinding @api-extensions',
      'ValidatingWebhookConfiguration @api-extensions',
    ],
  },
  'admissionregistration.k8s.io/v1beta1': {
    cluster: ['MutatingAdmissionPolicy @api-extensions', 'MutatingAdmissionPolicyBinding @api-extensions'],
  },
  'apiextensions.k8s.io/v1': { cluster: ['CustomResourceDefinition crd crds @api-extensions'] },
  'apiregistration.k8s.io/v1': { cluster: ['APIService @api-extensions'] },
  'apps/v1': {
    namespaced: [
      'ControllerRevision',
      'DaemonSet ds @all',
      'Deployment deploy @all',
      'ReplicaSet rs @all',
      'StatefulSet sts @all',
    ],
  },
  'autoscaling/v2': { namespaced: ['HorizontalPodAutoscaler hpa @all'] },
  'batch/v1': { namespaced: ['CronJob cj @all', 'Job @all'] },
  'certificates.k8s.io/v1': { cluster: ['CertificateSigningRequest csr'] },
  'coordination.k8s.io/v1': { namespaced: ['Lease'] },
  'discovery.k8s.io/v1': { namespaced: ['EndpointSlice'] },
  'events.k8s.io/v1': { namespaced: ['Event ev'] },
  'flowcontrol.apiserver.k8s.io/v1': { cluster: ['FlowSchema', 'PriorityLevelConfiguration'] },
  'networking.k8s.io/v1': {
    namespaced: ['Ingress ing', 'NetworkPolicy netpol'],
    cluster: ['IPAddress ip', 'IngressClass', 'ServiceCIDR'],
  },
  'node.k8s.io/v1': { cluster: ['RuntimeClass'] },
  'policy/v1': { namespaced: ['PodDisruptionBudget pdb'] },
  'rbac.authorization.k8s.io/v1': {
    namespaced: ['Role', 'RoleBinding'],
    cluster: ['ClusterRole', 'ClusterRoleBinding'],
  },
  'resource.k8s.io/v1': {
    namespaced: ['ResourceClaim', 'ResourceClaimTemplate'],
    cluster: ['DeviceClass', 'ResourceSlice'],
  },
  'scheduling.k8s.io/v1': { cluster: ['PriorityClass pc'] },
  'storage.k8s.io/v1': {
    namespaced: ['CSIStorageCapacity'],
    cluster: ['CSIDriver', 'CSINode', 'StorageClass sc', 'VolumeAttachment', 'VolumeAttributesClass vac'],
  },
};

/** Guesses a kind's resource name. The guess is right for every built-in kind, and for most others. */
export function likelyPlural(kind: string): string {
  const name = kind.toLowerCase();
  if (name === 'endpoints') return name;
  if (/(s|x|z|ch|sh)$/.test(name)) return `${name}es`;
  return /[^aeiou]y$/.test(name) ? `${name.slice(0, -1)}ies` : `${name}s`;
}

function kindFrom(apiVersion: string, namespaced: boolean, row: string): Kind {
  const [kind = '', ...words] = row.split(' ');
  return defineKind({
    group: groupOf(apiVersion),
    version: apiVersion.slice(apiVersion.indexOf('/') + 1),
    kind,
    plural: likelyPlural(kind),
    namespaced,
    shortNames: words.filter((word) => !word.startsWith('@')),
    categories: words.filter((word) => word.startsWith('@')).map((word) => word.slice(1)),
  });
}

export const BUILTIN_KINDS = new Catalog(
  Object.entries(TABLE).flatMap(([apiVersion, { namespaced = [], cluster = [] }]) => [
    ...namespaced.map((row) => kindFrom(apiVersion, true, row)),
    ...cluster.map((row) => kindFrom(apiVersion, false, row)),
  ]),
);

export const BUILTIN_GROUPS: ReadonlySet<string> = new Set(BUILTIN_KINDS.kinds.map(({ group }) => group));

/** Whether an operator serves the kind. Argo CD's and Kinship's own kinds do not count. */
export function isCustom({ group, kind }: Pick<Kind, 'group' | 'kind'>): boolean {
  const isArgoCds = group === 'argoproj.io' && ['Application', 'ApplicationSet', 'AppProject'].includes(kind);
  return !BUILTIN_GROUPS.has(group) && group !== POLICY.group && !isArgoCds;
}
