/** CEL that reads `object`, which in an admission policy is the object being written. */
import { LINK_RECORD, TRACKING_ID } from '../../model/keys.ts';
import type { Requirement } from '../../policy/selector.ts';
import { allOf, anyOf, bind, listOf, quote } from '../../policy/cel/write.ts';

export const LABELS = 'object.metadata.?labels.orValue({})';
export const OLD_LABELS = 'oldObject.metadata.?labels.orValue({})';
export const ANNOTATIONS = 'object.metadata.?annotations.orValue({})';
export const OWNERS = 'object.metadata.?ownerReferences.orValue([])';
/** The object's name, or the empty string if the API server has yet to generate it. */
export const NAME = "object.metadata.?name.orValue('')";
export const OBJECT_NAMESPACE = "object.metadata.?namespace.orValue('')";

/** CEL for the value of a label or annotation, or the empty string if the object does not have it. */
export function metadataValue(field: 'labels' | 'annotations', key: string, object = 'object'): string {
  return `${object}.metadata.?${field}[?${quote(key)}].orValue('')`;
}

/** Sets the variable that `anyInstanceLabel` reads. The chart's _admission.tpl writes the same for its own values. */
export function withInstanceLabels(instanceLabels: readonly string[], condition: string): string {
  return bind('instanceLabels', listOf(instanceLabels), condition);
}

export function anyInstanceLabel(condition: (key: string) => string): string {
  return `instanceLabels.exists(key, ${condition('key')})`;
}

/** How the link record of the object being written begins. */
export const LINK_RECORD_START = `'{"child":"' + request.kind.kind + (request.kind.group == '' ? '' : '.' + request.kind.group) + '/' + ${OBJECT_NAMESPACE} + '/' + ${NAME} + '"'`;

/** The text of the link record, or the empty string if there is none or it was copied from another object. */
export function ownLinkRecord(object = 'object'): string {
  const text = metadataValue('annotations', LINK_RECORD, object);
  return `(${text}.startsWith(${LINK_RECORD_START}) ? string(${text}) : '')`;
}

/** Whether the object's link record says that Kinship wrote its tracking-id. */
export function recordsTrackingId(object = 'object'): string {
  return `${ownLinkRecord(object)}.contains('"trackingId":"' + ${metadataValue('annotations', TRACKING_ID, object)} + '"')`;
}

export function satisfiesSelector(requirements: readonly Requirement[], labels = LABELS): string {
  return allOf(
    requirements.map(({ key, operator, values }) => {
      const present = allOf([
        `${quote(key)} in ${labels}`,
        values?.length ? `${labels}[${quote(key)}] in ${listOf(values)}` : 'true',
      ]);
      return operator === 'In' || operator === 'Exists' ? present : `!(${present})`;
    }),
  );
}

/** Whether an ownerReference sets `controller` or `blockOwnerDeletion`. Kinship's own never do. */
export function isBinding(owner: string): string {
  return anyOf([`${owner}.?controller.orValue(false)`, `${owner}.?blockOwnerDeletion.orValue(false)`]);
}

/** Whether a tracking-id names the object being written. It mirrors model/tracking-id.ts. */
export function namesItself(trackingId: string): string {
  const kind = "':' + request.kind.group + '/' + request.kind.kind + ':'";
  return allOf([
    `${trackingId}.contains(${kind})`,
    `${trackingId}.endsWith((has(object.metadata.namespace) ? ':' + object.metadata.namespace : '') + '/' + object.metadata.?name.orValue(''))`,
  ]);
}
