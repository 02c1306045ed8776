/** A kind at one version, as discovery describes it. */
export interface Kind {
  /** `Kind.group`, or `Kind` in the core group. It is the same for every version. */
  readonly id: string;
  readonly group: string;
  readonly version: string;
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
  readonly preferred: boolean;
  readonly categories: readonly string[];
  readonly shortNames: readonly string[];
  readonly verbs: readonly string[];
}

export type KindFacts = Pick<Kind, 'group' | 'version' | 'kind' | 'plural' | 'namespaced'> & Partial<Kind>;

export function defineKind(facts: KindFacts): Kind {
  return {
    preferred: true,
    categories: [],
    shortNames: [],
    verbs: ['get', 'list', 'watch', 'patch'],
    ...facts,
    id: kindId(facts.kind, facts.group),
    apiVersion: facts.group ? `${facts.group}/${facts.version}` : facts.version,
  };
}

export function kindId(kind: string, group: string): string {
  return group ? `${kind}.${group}` : kind;
}

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

export function kindIdOf(reference: { readonly apiVersion: string; readonly kind: string }): string {
  return kindId(reference.kind, groupOf(reference.apiVersion));
}

export function splitKindId(id: string): { kind: string; group: string } {
  const dot = id.indexOf('.');
  return dot < 0 ? { kind: id, group: '' } : { kind: id.slice(0, dot), group: id.slice(dot + 1) };
}

/** `statefulsets.apps`: the name that RBAC, kubectl and a CRD use. */
export function resourceName(kind: Kind): string {
  return kindId(kind.plural, kind.group);
}

export const NAMESPACE = defineKind({
  group: '',
  version: 'v1',
  kind: 'Namespace',
  plural: 'namespaces',
  namespaced: false,
});
export const EVENT = defineKind({ group: '', version: 'v1', kind: 'Event', plural: 'events', namespaced: true });
export const LEASE = defineKind({
  group: 'coordination.k8s.io',
  version: 'v1',
  kind: 'Lease',
  plural: 'leases',
  namespaced: true,
});
export const CRD = defineKind({
  group: 'apiextensions.k8s.io',
  version: 'v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  namespaced: false,
});
export const POLICY = defineKind({
  group: 'kinship.dev',
  version: 'v1alpha1',
  kind: 'LinkagePolicy',
  plural: 'linkagepolicies',
  namespaced: false,
  shortNames: ['lp'],
});
export const PROFILE = defineKind({
  group: POLICY.group,
  version: POLICY.version,
  kind: 'DeletionProfile',
  plural: 'deletionprofiles',
  namespaced: false,
});
export const GUARD_RECORD = defineKind({
  group: POLICY.group,
  version: POLICY.version,
  kind: 'GuardRecord',
  plural: 'guardrecords',
  namespaced: false,
});
