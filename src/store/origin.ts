/** Whether Argo CD applied an object from Git. Operators copy each sign of that, so each must name this very object. */
import type { Address } from '../model/entry.ts';
import { ARGOCD_MANAGERS, LAST_APPLIED, TRACKING_ID } from '../model/keys.ts';
import { splitKindId } from '../model/kind.ts';
import { own, type KubeObject, type ObjectMeta } from '../model/object.ts';
import { trackingIdNames } from '../model/tracking-id.ts';

function managedByArgoCd({ managedFields = [], creationTimestamp = '' }: ObjectMeta): boolean {
  return managedFields.some(
    ({ manager = '', time }) => ARGOCD_MANAGERS.includes(manager) && (!time || time >= creationTimestamp),
  );
}

function appliedWithTrackingLabel(
  text: string | undefined,
  address: Address,
  instanceLabels: readonly string[],
): boolean {
  if (!text || !instanceLabels.some((key) => text.includes(key))) return false;
  try {
    const { kind, metadata } = JSON.parse(text) as KubeObject;
    const sameNamespace = !address.namespace || !metadata.namespace || metadata.namespace === address.namespace;
    const named = kind === splitKindId(address.kindId).kind && metadata.name === address.name && sameNamespace;
    return named && instanceLabels.some((key) => own(metadata.labels, key) !== undefined);
  } catch {
    return false;
  }
}

export function isFromGit(metadata: ObjectMeta, address: Address, instanceLabels: readonly string[]): boolean {
  return (
    trackingIdNames(metadata.annotations?.[TRACKING_ID], address) ||
    managedByArgoCd(metadata) ||
    appliedWithTrackingLabel(metadata.annotations?.[LAST_APPLIED], address, instanceLabels)
  );
}
