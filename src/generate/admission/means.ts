/** Which kinds of a rule's children admission protects by annotations, and which by the anchor. */
import { isShippedParentKind } from '../../link/passing-on.ts';
import { isDataKind } from '../../model/data.ts';
import type { Rule } from '../../policy/policy.ts';
import type { Resource } from '../resources/resources.ts';

export interface AdmissionMeans {
  readonly guarded: readonly Resource[];
  readonly anchored: readonly Resource[];
}

/** The API server lets only someone who holds a role's rights annotate it or its binding, but anyone add an owner. */
export function refusesAnnotations({ group }: { readonly group: string }): boolean {
  return group === 'rbac.authorization.k8s.io';
}

export function meansFor({ link, spec: { onGuardTaken } }: Rule, resources: readonly Resource[]): AdmissionMeans {
  // A wildcard also stands for kinds that are defined later, and any of those may hold data.
  const wildGroups = resources.filter(({ kind }) => !kind).map(({ group }) => group);
  const mustHaveNoOwner = ({ group, kind }: Resource): boolean =>
    !kind || wildGroups.includes(group) || isDataKind(kind) || isShippedParentKind(kind.id);
  const isGuarded = (resource: Resource): boolean => {
    if (onGuardTaken === 'Merge') return true;
    if (link === 'Owner' || refusesAnnotations(resource)) return false;
    return link === 'Tracking' || (onGuardTaken !== 'Anchor' && mustHaveNoOwner(resource));
  };
  return { guarded: resources.filter(isGuarded), anchored: resources.filter((resource) => !isGuarded(resource)) };
}
