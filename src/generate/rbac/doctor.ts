/** The read-only role with which `doctor` skips nothing. */
import type { Catalog } from '../../model/catalog.ts';
import { ANCHOR_NAMESPACE, SETTINGS_NAME } from '../../model/keys.ts';
import type { KubeObject } from '../../model/object.ts';
import { DEFAULT_ACCOUNT, prefixFor, type Account, type Generated } from '../resources/output.ts';
import { resourcesByGroup } from '../resources/resources.ts';
import { bindingObject, roleObject, type PolicyRule, type RbacOptions } from './rbac.ts';

/** It is not the controller's account, which must not gain access to every kind. */
const DOCTOR_ACCOUNT: Account = { namespace: DEFAULT_ACCOUNT.namespace, name: 'kinship-doctor' };

/** With `get`, a wildcard would also open subresources such as `pods/exec` and `nodes/proxy`. With `list` it does not. */
const LIST_EVERYTHING: PolicyRule = { apiGroups: ['*'], resources: ['*'], verbs: ['list'] };
const GET_BY_NAME: readonly PolicyRule[] = [
  { apiGroups: [''], resources: ['namespaces'], resourceNames: [ANCHOR_NAMESPACE], verbs: ['get'] },
  { apiGroups: [''], resources: ['configmaps'], resourceNames: [SETTINGS_NAME], verbs: ['get'] },
];

/** What `doctor -n` reads outside its namespace: the cluster-scoped kinds, and Argo CD's Applications and projects. */
function outsideNamespaces(catalog: Catalog): PolicyRule[] {
  const global = catalog.watchable().filter(({ namespaced }) => !namespaced);
  return [
    ...resourcesByGroup(global).map((rule) => ({ ...rule, verbs: ['list'] })),
    { apiGroups: ['argoproj.io'], resources: ['applications', 'appprojects'], verbs: ['list'] },
  ];
}

export function generateDoctorRbac(catalog: Catalog, options: RbacOptions): Generated {
  const { serviceAccount: account = DOCTOR_ACCOUNT, namespaces = [] } = options;
  const name = `${prefixFor(account, DOCTOR_ACCOUNT)}:doctor`;
  const grant = (rules: readonly PolicyRule[], namespace?: string): KubeObject[] => {
    const granted = roleObject(undefined, name, namespace, { rules });
    return [granted, bindingObject(granted, account)];
  };
  const confined = namespaces.length > 0;
  const objects = [
    ...grant([...(confined ? outsideNamespaces(catalog) : [LIST_EVERYTHING]), ...GET_BY_NAME]),
    ...namespaces.flatMap((namespace) => grant([LIST_EVERYTHING], namespace)),
  ];
  const remarks = [
    `RBAC cannot grant metadata alone, so this account can read Secrets' data in ${confined ? 'these' : 'all'} namespaces`,
    ...(confined
      ? ['a cluster-scoped kind is covered only if it is known now: generate again after adding a CRD']
      : []),
  ];
  return { objects, notes: remarks.map((message) => ({ message })) };
}
