/** MutatingAdmissionPolicies that protect a child before Argo CD can see it. Each rule gets its own, and fails alone. */
import type { Catalog } from '../../model/catalog.ts';
import { ANCHOR_NAMESPACE, DEFAULT_INSTANCE_LABELS } from '../../model/keys.ts';
import type { KubeObject } from '../../model/object.ts';
import type { ObjectSet, Policy } from '../../policy/policy.ts';
import { namedExpressions, quote } from './cel.ts';
import { isBinding, OWNERS } from './object.ts';
import { needsProtection } from './exposure.ts';
import { IS_MERGEABLE, MERGE_GUARDS, mergeVariables } from './merge.ts';
import { mergesGuards, selectionFor } from './rule.ts';
import { combined, labelsFor, withBinding, type Generated, type Note } from '../resources/output.ts';
import { categoryCoverage, pluralsOf, resourcesOf, sortedGroups } from '../resources/resources.ts';
import type { Resource, ResourceOptions } from '../resources/resources.ts';

export const ADMISSION_GROUP = 'admissionregistration.k8s.io';
/** The most stable version comes first. All three have the same fields. */
export const ADMISSION_VERSIONS = ['v1', 'v1beta1', 'v1alpha1'] as const;
export type AdmissionVersion = (typeof ADMISSION_VERSIONS)[number];

export interface AdmissionOptions extends ResourceOptions {
  readonly apiVersion: AdmissionVersion;
  /** The same as the controller's `--instance-labels`, with the same default. */
  readonly instanceLabels?: readonly string[];
  /** For `run --namespaces`: covers namespaced children only in these namespaces. Default: the whole cluster. */
  readonly namespaces?: readonly string[];
  /** Leaves an update alone if OwnerReferencesPermissionEnforcement would refuse it for the new reference. */
  readonly openshift?: boolean;
}

interface Mutation {
  readonly name: string;
  readonly resources: readonly Resource[];
  readonly children?: ObjectSet;
  readonly conditions: Readonly<Record<string, string>>;
  readonly variables?: Readonly<Record<string, string>>;
  readonly patch: string;
}

const UID = 'string(params.metadata.uid)';
const ANCHOR = `[{'apiVersion': 'v1', 'kind': 'Namespace', 'name': ${quote(ANCHOR_NAMESPACE)}, 'uid': ${UID}}]`;
const IS_STALE = `owner.apiVersion == 'v1' && owner.kind == 'Namespace' && owner.name == ${quote(ANCHOR_NAMESPACE)} && !${isBinding('owner')} && owner.uid != ${UID}`;
const ADD_ANCHOR = setOwners(ANCHOR);
/**
 * An anchor with the wrong UID comes from a restore, so the plain references beside it are dead too and are removed.
 * Otherwise the controller would take them for real owners and remove the anchor, and the child would be collected.
 */
const RENEW_ANCHOR = setOwners(`dyn(${OWNERS}.filter(owner, ${isBinding('owner')})) + dyn(${ANCHOR})`);
/** The condition that the `openshift` option adds to each policy that writes an owner. */
export const OPENSHIFT_CONDITIONS: Readonly<Record<string, string>> = {
  'may-change-owners': "request.operation == 'CREATE' || authorizer.requestResource.check('delete').allowed()",
};
/** The name of the match condition that identifies a policy which only renews anchors. */
export const STALE_ANCHOR_CONDITION = 'has-a-stale-anchor';

function setOwners(list: string): string {
  return `[JSONPatch{op: 'add', path: '/metadata/ownerReferences', value: ${list}}]`;
}

/** Undefined if the cluster has no MutatingAdmissionPolicy. */
export function servedAdmissionVersion(catalog: Catalog): AdmissionVersion | undefined {
  return ADMISSION_VERSIONS.find((version) => catalog.find(`MutatingAdmissionPolicy.${ADMISSION_GROUP}`, version));
}

function objectsFor(mutation: Mutation, policy: Policy, options: AdmissionOptions): KubeObject[] {
  const { name, resources, children, conditions, variables, patch } = mutation;
  const { namespaces = [] } = options;
  const apiVersion = `${ADMISSION_GROUP}/${options.apiVersion}`;
  const metadata = { name, labels: labelsFor(policy.name) };
  const inNamespaces = [
    ...(children?.namespaceSelector ?? []),
    ...(namespaces.length > 0 ? [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: namespaces }] : []),
  ];
  const spec = {
    failurePolicy: 'Ignore',
    reinvocationPolicy: 'Never',
    paramKind: { apiVersion: 'v1', kind: 'Namespace' },
    matchConstraints: {
      resourceRules: sortedGroups(resources, ({ group, version }) => `${group}/${version}`).map((alike) => ({
        apiGroups: [alike[0].group],
        apiVersions: [alike[0].version ?? '*'],
        resources: pluralsOf(alike),
        operations: ['CREATE', 'UPDATE'],
        // Argo CD shows a default that the server adds to a list as a difference.
        scope: '*',
      })),
      ...(children?.selector.length && { objectSelector: { matchExpressions: children.selector } }),
      ...(inNamespaces.length > 0 && { namespaceSelector: { matchExpressions: inNamespaces } }),
    },
    matchConditions: namedExpressions(conditions),
    ...(variables && { variables: namedExpressions(variables) }),
    mutations: [{ patchType: 'JSONPatch', jsonPatch: { expression: patch } }],
  };
  const paramRef = { name: ANCHOR_NAMESPACE, parameterNotFoundAction: 'Allow' };
  return withBinding({ apiVersion, kind: 'MutatingAdmissionPolicy', metadata, spec }, { paramRef });
}

function notesOnKinds({ spec }: ObjectSet, catalog: Catalog, options: AdmissionOptions): Omit<Note, 'policy'>[] {
  return [
    ...resourcesOf(spec, catalog, options).unknown.map((message) => ({ message, incomplete: true })),
    ...categoryCoverage(spec.categories ?? [], catalog, options).remarks.map((message) => ({ message })),
  ];
}

function admissionForPolicy(policy: Policy, catalog: Catalog, options: AdmissionOptions): Generated {
  const inAudit = { policy: policy.name, message: 'skipped: it is in Audit, which changes no child' };
  if (policy.mode === 'Audit') return { objects: [], notes: [inAudit] };
  const { instanceLabels = DEFAULT_INSTANCE_LABELS } = options;
  const resolve = ({ spec }: ObjectSet): readonly Resource[] => resourcesOf(spec, catalog, options).resources;
  const linking = policy.rules.filter(({ link }) => link !== 'None');
  const mayOwn = options.openshift ? OPENSHIFT_CONDITIONS : {};
  const mutations: Mutation[] = [];
  const notes: Note[] = [];
  for (const rule of linking) {
    const { children } = rule;
    const { conditions, remarks } = selectionFor(rule, { policy, instanceLabels, resourcesOf: resolve });
    const own = [...remarks.map((message) => ({ message })), ...notesOnKinds(children, catalog, options)];
    notes.push(...own.map((note) => ({ policy: policy.name, rule: rule.name, ...note })));
    if (!conditions) continue;
    const needed = { ...conditions, ...needsProtection(instanceLabels) };
    mutations.push({
      // A rule's name has no dot, so no two of these are alike. A rule that turns to Merge keeps the name, so that
      // applying its policy replaces the one that anchored.
      name: `kinship-anchor.${policy.name}.${rule.name}`,
      resources: resolve(children),
      children,
      ...(mergesGuards(rule)
        ? {
            conditions: { ...needed, mergeable: IS_MERGEABLE },
            variables: mergeVariables(policy.name),
            patch: MERGE_GUARDS,
          }
        : { conditions: { ...needed, ...mayOwn }, patch: ADD_ANCHOR }),
    });
  }
  // Renewing never adds an anchor to an object that had none, so it is safe for the children of skipped rules too.
  mutations.push({
    name: `kinship-renew.${policy.name}`,
    resources: linking.flatMap(({ children }) => resolve(children)),
    conditions: { [STALE_ANCHOR_CONDITION]: `${OWNERS}.exists(owner, ${IS_STALE})`, ...mayOwn },
    patch: RENEW_ANCHOR,
  });
  if (linking.length === 0) notes.push({ policy: policy.name, message: 'it links nothing, so it needs no admission' });
  const usable = mutations.filter(({ resources }) => resources.length > 0);
  return { objects: usable.flatMap((mutation) => objectsFor(mutation, policy, options)), notes };
}

/** @param catalog The cluster's, or KNOWN_KINDS. */
export function generateAdmission(policies: readonly Policy[], catalog: Catalog, options: AdmissionOptions): Generated {
  return combined(policies.map((policy) => admissionForPolicy(policy, catalog, options)));
}
