/**
 * What the generators give for one policy, in a form that the chart's templates adapt to the other values. It has the
 * widest RBAC and every admission condition, from which the chart removes what the mode and the platform do not need.
 */
import { isGated } from '../../link/gates.ts';
import type { Catalog } from '../../model/catalog.ts';
import { DEFAULT_INSTANCE_LABELS } from '../../model/keys.ts';
import type { Policy } from '../../policy/policy.ts';
import { generateAdmission, OPENSHIFT_CONDITIONS, type AdmissionOptions } from '../admission/admission.ts';
import { needsProtection } from '../admission/exposure.ts';
import { generateRbac } from '../rbac/rbac.ts';
import type { Note } from '../resources/output.ts';

export type EntryOptions = Pick<AdmissionOptions, 'categoryGroups' | 'instanceLabels'>;

interface AdmissionSpec {
  readonly matchConditions: readonly { readonly name: string; readonly expression?: string }[];
}

export interface ChartEntry {
  readonly name: string;
  readonly spec: object;
  /** Whether a rule depends on the operator's version. */
  readonly gated: boolean;
  /** The RBAC rules for namespaced and for cluster-scoped kinds. */
  readonly rules: { readonly Namespaced: unknown; readonly Cluster: unknown };
  readonly aggregationRule?: unknown;
  /** The spec of each MutatingAdmissionPolicy, by its name. */
  readonly admission: Readonly<Record<string, AdmissionSpec>>;
}

/** A condition that all policies share is given by its name alone, and the chart fills in its expression. */
function withoutShared(spec: AdmissionSpec, { instanceLabels = DEFAULT_INSTANCE_LABELS }: EntryOptions): AdmissionSpec {
  const shared = { ...needsProtection(instanceLabels), ...OPENSHIFT_CONDITIONS };
  const matchConditions = spec.matchConditions.map(({ name, expression }) =>
    shared[name] === expression ? { name } : { name, expression },
  );
  return { ...spec, matchConditions };
}

export function chartEntry(
  policy: Policy,
  catalog: Catalog,
  { categoryGroups, instanceLabels }: EntryOptions = {},
): { entry: ChartEntry; notes: Note[] } {
  const options = { categoryGroups, instanceLabels };
  // The chart's `modes` can enforce a policy that is written in Audit.
  const enforced: Policy[] = [{ ...policy, mode: 'Enforce' }];
  const clusterWide = generateRbac(enforced, catalog, options);
  const byScope = generateRbac(enforced, catalog, { ...options, openshift: true, namespaces: ['any'] }).objects;
  const rulesOf = (kind: string): unknown => byScope.find((role) => role.kind === kind && role.rules)?.rules ?? [];
  const admission = generateAdmission(enforced, catalog, { ...options, apiVersion: 'v1', openshift: true });
  const mutations = admission.objects
    .filter(({ kind }) => kind === 'MutatingAdmissionPolicy')
    .map(({ metadata, spec }) => [metadata.name, withoutShared(spec as AdmissionSpec, options)] as const);
  const entry = {
    name: policy.name,
    spec: policy.document.spec,
    gated: policy.rules.some(isGated),
    rules: { Namespaced: rulesOf('Role'), Cluster: rulesOf('ClusterRole') },
    aggregationRule: clusterWide.objects.find((role) => role.aggregationRule)?.aggregationRule,
    admission: Object.fromEntries(mutations),
  };
  const aboutAdmission = admission.notes.map((note) => ({
    ...note,
    message: `where the chart installs admission policies, ${note.message}`,
  }));
  return { entry, notes: [...clusterWide.notes, ...aboutAdmission.filter(({ incomplete }) => !incomplete)] };
}
