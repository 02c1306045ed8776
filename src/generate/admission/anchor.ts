/** The CEL that gives an object the anchor, and that renews an anchor from another cluster. */
import { ANCHOR_NAMESPACE } from '../../model/keys.ts';
import { quote } from './cel.ts';
import { isBinding, OWNERS } from './object.ts';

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
