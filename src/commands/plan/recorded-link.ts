/** Reads an object's link from its own metadata. That is what is true now, whatever the policies want. */
import type { CachedObject } from '../../model/cached-object.ts';
import type { Catalog } from '../../model/catalog.ts';
import { TRACKING_ID } from '../../model/keys.ts';
import { splitKindId } from '../../model/kind.ts';
import type { PlanRow } from './rows.ts';

export type RecordedLink = Pick<PlanRow, 'parent' | 'link' | 'message' | 'policy'> & {
  readonly reason: 'Linked' | 'Protected';
};

export function recordedLinkOf({ managed }: CachedObject, catalog: Catalog): RecordedLink | undefined {
  if (!managed) return undefined;
  const { parent: key, anchor, references, policy = null } = managed;
  if (!key) {
    const message = anchor ? 'anchored, with no link to a parent' : 'annotated, with no link to a parent';
    return { parent: null, link: 'Protect', reason: 'Protected', message, policy };
  }
  const served = catalog.find(key.kindId);
  const parent = {
    apiVersion: served?.apiVersion ?? references[0]?.apiVersion ?? null,
    kind: splitKindId(key.kindId).kind,
    namespace: served?.namespaced === false ? '' : key.namespace,
    name: key.name,
  };
  const name = `${parent.kind} ${parent.namespace ? `${parent.namespace}/` : ''}${parent.name}`;
  if (references.length === 0) {
    const where = managed.annotations[TRACKING_ID] === undefined ? 'as a child' : 'in the Application';
    return { parent, link: 'Tracking', reason: 'Linked', message: `guarded, ${where} of ${name}`, policy };
  }
  const message = `owned by ${name}, and ${anchor ? 'kept when that goes' : 'deleted with it'}`;
  return { parent, link: 'Owner', reason: 'Linked', message, policy };
}
