/** Which kinds of a rule's children admission protects by annotations, and which by the anchor; and the anchor's CEL. */
import { isShippedParentKind } from '../../link/passing-on.ts';
import { isDataKind } from '../../model/data.ts';
import type { Rule } from '../../policy/policy.ts';
import type { Resource } from '../resources/resources.ts';
import { ANCHOR_NAMESPACE } from '../../model/keys.ts';
import { quote } from '../../policy/cel/write.ts';
import { isBinding, OWNERS } from './object.ts';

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

const UID = 'string(params.metadata.uid)';
const ANCHOR = `[{'apiVersion': 'v1', 'kind': 'Namespace', 'name': ${quote(ANCHOR_NAMESPACE)}, 'uid': ${UID}}]`;
const IS_STALE = `owner.apiVersion == 'v1' && owner.kind == 'Namespace' && owner.name == ${quote(ANCHOR_NAMESPACE)} && !${isBinding('owner')} && owner.uid != ${UID}`;

function setOwners(list: string): string {
  return `[JSONPatch{op: 'add', path: '/metadata/ownerReferences', value: ${list}}]`;
}

export const ADD_ANCHOR = setOwners(ANCHOR);
export const HAS_STALE_ANCHOR = `${OWNERS}.exists(owner, ${IS_STALE})`;
/**
 * An anchor with the wrong UID comes from a restore, so the plain references beside it are dead too and are removed.
 * Otherwise the controller would take them for real owners and remove the anchor, and the child would be collected.
 */
export const RENEW_ANCHOR = setOwners(`dyn(${OWNERS}.filter(owner, ${isBinding('owner')})) + dyn(${ANCHOR})`);
