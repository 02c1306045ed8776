/** The roles and bindings that policies need. Each policy gets its own, so that applying one never narrows another's. */
import type { Catalog } from '../../model/catalog.ts';
import type { KubeObject } from '../../model/object.ts';
import { setsOf, type Access, type Policy } from '../../policy/policy.ts';
import { needsOf, type Permission } from './needs.ts';
import { readerLabel } from '../../model/known-kinds.ts';
import { combined, DEFAULT_ACCOUNT, labelsFor, prefixFor, type Account, type Generated } from '../resources/output.ts';
import { categoryCoverage, sortedGroups, pluralsOf, type ResourceOptions } from '../resources/resources.ts';

export interface RbacOptions extends ResourceOptions {
  /** Default: kinship-system/kinship. */
  readonly serviceAccount?: Account;
  /** Grants access only in these namespaces, for `run --namespaces`. Default: the whole cluster. */
  readonly namespaces?: readonly string[];
  /** Leaves out `patch`, even for a policy in Enforce. */
  readonly readOnly?: boolean;
  /** Adds `delete`, without which OwnerReferencesPermissionEnforcement lets nobody change ownerReferences. */
  readonly openshift?: boolean;
}

export interface PolicyRule {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly resourceNames?: readonly string[];
  readonly verbs: readonly string[];
}

const GROUP = 'rbac.authorization.k8s.io';
const READ = ['get', 'list', 'watch'];

function verbsFor(access: Access, { readOnly, openshift }: RbacOptions): string[] {
  if (readOnly || access === 'read') return READ;
  return [...READ, 'patch', ...(openshift && access === 'own' ? ['delete'] : [])];
}

/** One rule for each group and list of verbs, with each resource in one rule only. */
function rulesFor(needs: readonly Permission[], options: RbacOptions): PolicyRule[] {
  const all = needs.map((need) => ({ ...need, verbs: verbsFor(need.access, options) }));
  const covers = (wider: (typeof all)[number], one: (typeof all)[number]): boolean =>
    wider.group === one.group &&
    (wider.plural === one.plural
      ? wider.verbs.length > one.verbs.length
      : wider.plural === '*' && wider.verbs.length >= one.verbs.length);
  const widest = all.filter((one) => !all.some((wider) => covers(wider, one)));
  return sortedGroups(widest, ({ group, verbs }) => `${verbs.length} ${group}`).map((alike) => ({
    apiGroups: [alike[0].group],
    resources: pluralsOf(alike),
    verbs: alike[0].verbs,
  }));
}

export function roleObject(
  policy: Policy | undefined,
  name: string,
  namespace: string | undefined,
  fields: object,
): KubeObject {
  return {
    apiVersion: `${GROUP}/v1`,
    kind: namespace ? 'Role' : 'ClusterRole',
    metadata: { name, ...(namespace && { namespace }), labels: labelsFor(policy?.name) },
    ...fields,
  };
}

export function bindingObject(
  { kind, metadata }: KubeObject,
  account: Account,
  namespace = metadata.namespace,
): KubeObject {
  return {
    apiVersion: `${GROUP}/v1`,
    kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding',
    metadata: { name: metadata.name, ...(namespace && { namespace }), labels: metadata.labels },
    roleRef: { apiGroup: GROUP, kind, name: metadata.name },
    subjects: [{ kind: 'ServiceAccount', name: account.name, namespace: account.namespace }],
  };
}

/** If a category's kinds are unknown, aggregating the operator's own ClusterRoles at least grants read access. */
function readerLabels(categories: readonly string[]): string[] {
  return [...new Set(categories.flatMap((category) => readerLabel(category) ?? []))];
}

function withoutKinds(categories: readonly string[]): string {
  const labels = readerLabels(categories).join(' or ');
  return labels
    ? `KINSHIP CAN WRITE TO NONE, and reads only what the ClusterRoles labelled ${labels} grant`
    : 'NONE IS COVERED';
}

function remarksOnScope(policy: Policy, needs: readonly Permission[], aggregates: boolean): string[] {
  const open = aggregates || needs.some(({ plural }) => plural === '*');
  return [
    ...(open ? ['a cluster-scoped kind of a group or category is covered only if a cluster serves it now'] : []),
    ...(policy.rules.some((rule) => rule.requires ?? rule.unless)
      ? ["requires and unless see only these namespaces: include the operator's"]
      : []),
  ];
}

function rbacForPolicy(policy: Policy, catalog: Catalog, options: RbacOptions): Generated {
  const { serviceAccount: account = DEFAULT_ACCOUNT, namespaces = [] } = options;
  const name = `${prefixFor(account)}:policy:${policy.name}`;
  const { needs, unknown, leftOver } = needsOf(policy, catalog, options);
  const categories = setsOf(policy).flatMap(({ spec }) => spec.categories ?? []);
  const coverage = categoryCoverage(categories, catalog, options, withoutKinds);
  const labels = readerLabels(coverage.empty);
  const remarks = [...coverage.remarks];

  const grant = (some: readonly Permission[], namespace?: string): KubeObject[] => {
    const granted = roleObject(policy, name, namespace, { rules: rulesFor(some, options) });
    return some.length > 0 ? [granted, bindingObject(granted, account)] : [];
  };
  const inNamespaces = needs.filter(({ kind }) => namespaces.length > 0 && kind?.namespaced !== false);
  const objects = [
    ...grant(needs.filter((need) => !inNamespaces.includes(need))),
    ...namespaces.flatMap((namespace) => grant(inNamespaces, namespace)),
  ];
  if (labels.length > 0) {
    const clusterRoleSelectors = labels.map((label) => ({ matchLabels: { [label]: 'true' } }));
    const readers = roleObject(policy, `${name}:categories`, undefined, { aggregationRule: { clusterRoleSelectors } });
    const scopes = namespaces.length > 0 ? namespaces : [undefined];
    objects.push(readers, ...scopes.map((namespace) => bindingObject(readers, account, namespace)));
  }

  if (namespaces.length > 0) remarks.push(...remarksOnScope(policy, needs, labels.length > 0));
  if (leftOver.length > 0)
    remarks.push(`it may write to ${leftOver.join(', ')} only to withdraw links: generate again when they are gone`);
  if (policy.mode === 'Audit' && !options.readOnly)
    remarks.push('it is in Audit, which writes nothing: generate again when it enforces');
  const notes = [
    ...unknown.map((message) => ({ policy: policy.name, message, incomplete: true })),
    ...remarks.map((message) => ({ policy: policy.name, message })),
  ];
  return { objects, notes };
}

/** @param catalog The cluster's, or KNOWN_KINDS. */
export function generateRbac(policies: readonly Policy[], catalog: Catalog, options: RbacOptions = {}): Generated {
  return combined(policies.map((policy) => rbacForPolicy(policy, catalog, options)));
}
