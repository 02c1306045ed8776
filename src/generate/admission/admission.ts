/**
 * MutatingAdmissionPolicies that protect a child before Argo CD can see it. Each rule gets its own, and fails alone.
 *
 * A request is changed if the object is exposed, has no owner or guards, is not terminating, is certainly not from Git, and
 * is not being written by Argo CD or Kinship. It gets the anchor under an Owner link, and otherwise what the link would
 * give it. The controller later turns that into the rule's link. A matcher counts if it names a parent, which need not exist.
 */
import type { Catalog } from '../../model/catalog.ts';
import { ANCHOR_NAMESPACE, DEFAULT_INSTANCE_LABELS } from '../../model/keys.ts';
import type { KubeObject } from '../../model/object.ts';
import type { ObjectSet, Policy, Rule } from '../../policy/policy.ts';
import { ADD_ANCHOR, HAS_STALE_ANCHOR, meansFor, RENEW_ANCHOR } from './means.ts';
import { allOf, anyOf, namedExpressions } from '../../policy/cel/write.ts';
import { needsProtection, stripsLentId } from './exposure.ts';
import { guardVariables, IS_GUARD_TAKEN, IS_MERGEABLE, WRITE_GUARDS } from './guards.ts';
import { isOneOf, mergesGuards, selectionFor, sharedResources } from './rule.ts';
import { combined, labelsFor, withBinding, type Generated, type Note } from '../resources/output.ts';
import {
  categoryCoverage,
  pluralsOf,
  resourcesOf,
  sortedGroups,
  type Resource,
  type ResourceOptions,
} from '../resources/resources.ts';

export const ADMISSION_GROUP = 'admissionregistration.k8s.io';
/** The most stable version comes first. All three have the same fields. */
export const ADMISSION_VERSIONS = ['v1', 'v1beta1', 'v1alpha1'] as const;
export type AdmissionVersion = (typeof ADMISSION_VERSIONS)[number];

export interface AdmissionOptions extends ResourceOptions {
  readonly apiVersion: AdmissionVersion;
  /** The same as the controller's `--instance-labels`. Default: the two usual labels. */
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

/** A rule that gets admission, with the match conditions for its children. */
interface Covered {
  readonly rule: Rule;
  readonly resources: readonly Resource[];
  readonly conditions: Readonly<Record<string, string>>;
}

/** The condition that the `openshift` option adds to each policy that writes an owner. */
export const OPENSHIFT_CONDITIONS: Readonly<Record<string, string>> = {
  'may-change-owners': "request.operation == 'CREATE' || authorizer.requestResource.check('delete').allowed()",
};
/** The name of the match condition that identifies a policy which only renews anchors. */
export const STALE_ANCHOR_CONDITION = 'has-a-stale-anchor';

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

/** The first rule that names a parent wins, so what an earlier rule is sure to guard must not get the anchor instead. */
function notGuardedEarlier(resources: readonly Resource[], earlier: readonly Covered[]): Record<string, string> {
  const guarded = earlier
    .filter(({ rule }) => !mergesGuards(rule) && rule.children.namespaceSelector.length === 0)
    .flatMap(({ rule, conditions, resources: all }) => {
      const shared = sharedResources(meansFor(rule, all).guarded, resources);
      return shared.length > 0 ? allOf([isOneOf(shared), ...Object.values(conditions)]) : [];
    });
  return guarded.length > 0 ? { 'not-guarded-by-an-earlier-rule': `!(${anyOf(guarded)})` } : {};
}

function ownerConditions({ openshift }: AdmissionOptions): Readonly<Record<string, string>> {
  return openshift ? OPENSHIFT_CONDITIONS : {};
}

function mutationsFor(
  { rule, resources, conditions }: Covered,
  earlier: readonly Covered[],
  options: AdmissionOptions,
): Mutation[] {
  const { guarded, anchored } = meansFor(rule, resources);
  const needed = { ...conditions, ...needsProtection(options.instanceLabels ?? DEFAULT_INSTANCE_LABELS) };
  const anchorsIfTaken = rule.spec.onGuardTaken === 'Anchor' && guarded.length > 0;
  const guards = {
    resources: guarded,
    conditions: {
      ...needed,
      ...(mergesGuards(rule) && { mergeable: IS_MERGEABLE }),
      ...(anchorsIfTaken && { 'no-guard-taken': `!${IS_GUARD_TAKEN}` }),
    },
    variables: guardVariables(rule.policy, mergesGuards(rule)),
    patch: WRITE_GUARDS,
  };
  const owned = anchorsIfTaken ? resources : anchored;
  const anchor = {
    resources: owned,
    conditions: {
      ...needed,
      ...(anchorsIfTaken && { 'not-guardable': anyOf([`!${isOneOf(guarded)}`, IS_GUARD_TAKEN]) }),
      ...notGuardedEarlier(owned, earlier),
      ...ownerConditions(options),
    },
    patch: ADD_ANCHOR,
  };
  // The first has the same name whatever it writes, so that applying it replaces the one that was generated before the
  // rule changed. A rule's name has no dot, so no two names are alike.
  return [guards, anchor]
    .filter((one) => one.resources.length > 0)
    .map((one, i) => ({
      name: `${i === 0 ? 'kinship-anchor' : 'kinship-fallback'}.${rule.policy}.${rule.name}`,
      children: rule.children,
      ...one,
    }));
}

function admissionForPolicy(policy: Policy, catalog: Catalog, options: AdmissionOptions): Generated {
  const inAudit = { policy: policy.name, message: 'skipped: it is in Audit, which changes no child' };
  if (policy.mode === 'Audit') return { objects: [], notes: [inAudit] };
  const { instanceLabels = DEFAULT_INSTANCE_LABELS } = options;
  const resolve = ({ spec }: ObjectSet): readonly Resource[] => resourcesOf(spec, catalog, options).resources;
  const linking = policy.rules.filter(({ link }) => link !== 'None');
  const covered: Covered[] = [];
  const notes: Note[] = [];
  for (const rule of linking) {
    const { conditions, remarks } = selectionFor(rule, { policy, instanceLabels, resourcesOf: resolve });
    const own = [...remarks.map((message) => ({ message })), ...notesOnKinds(rule.children, catalog, options)];
    notes.push(...own.map((note) => ({ policy: policy.name, rule: rule.name, ...note })));
    if (conditions) covered.push({ rule, conditions, resources: resolve(rule.children) });
  }
  // An Owner link becomes a Tracking link where the parent cannot own the child.
  const lending = linking.filter(({ link }) => link !== 'Protect');
  // The last two only repair what Kinship has written, so they are safe for the children of skipped rules too.
  const mutations: Mutation[] = [
    ...covered.flatMap((one, i) => mutationsFor(one, covered.slice(0, i), options)),
    {
      name: `kinship-reguard.${policy.name}`,
      resources: lending.flatMap(({ children }) => resolve(children)),
      conditions: stripsLentId(policy.name),
      variables: guardVariables(policy.name, false),
      patch: WRITE_GUARDS,
    },
    {
      name: `kinship-renew.${policy.name}`,
      resources: linking.flatMap(({ children }) => resolve(children)),
      conditions: { [STALE_ANCHOR_CONDITION]: HAS_STALE_ANCHOR, ...ownerConditions(options) },
      patch: RENEW_ANCHOR,
    },
  ];
  if (linking.length === 0) notes.push({ policy: policy.name, message: 'it links nothing, so it needs no admission' });
  const usable = mutations.filter(({ resources }) => resources.length > 0);
  return { objects: usable.flatMap((mutation) => objectsFor(mutation, policy, options)), notes };
}

/** @param catalog The cluster's, or KNOWN_KINDS. */
export function generateAdmission(policies: readonly Policy[], catalog: Catalog, options: AdmissionOptions): Generated {
  return combined(policies.map((policy) => admissionForPolicy(policy, catalog, options)));
}
