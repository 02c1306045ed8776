/** Pieces of the CEL that the API server runs. `object` is the object being written. */
import { LINK_RECORD } from '../../model/keys.ts';
import type { Requirement } from '../../policy/selector.ts';

export const LABELS = 'object.metadata.?labels.orValue({})';
export const ANNOTATIONS = 'object.metadata.?annotations.orValue({})';
export const OWNERS = 'object.metadata.?ownerReferences.orValue([])';
/** The empty string if the server is yet to generate it. */
export const NAME = "object.metadata.?name.orValue('')";
export const OBJECT_NAMESPACE = "object.metadata.?namespace.orValue('')";
/** A regular expression for a string in JSON text. */
export const JSON_STRING = String.raw`"(?:\\.|[^"\\])*"`;

const ESCAPES: Readonly<Record<string, string>> = { '\\': '\\\\', "'": "\\'" };

/** A string literal of printable ASCII. */
export function quote(text: string): string {
  const escape = (character: string): string =>
    ESCAPES[character] ?? `\\U${(character.codePointAt(0) ?? 0).toString(16).padStart(8, '0')}`;
  // CEL has no way to write half of a surrogate pair.
  return `'${text.replace(/\p{Cs}/gu, '\ufffd').replace(/[\\']|[^ -~]/gu, escape)}'`;
}

export function listOf(texts: readonly string[]): string {
  return `[${texts.map(quote).join(', ')}]`;
}

/** The empty string if the object has none. */
export function metadataValue(field: 'labels' | 'annotations', key: string): string {
  return `object.metadata.?${field}[?${quote(key)}].orValue('')`;
}

/** The condition, with a variable set to a value. A match condition cannot read a policy's `variables`. */
export function bind(variable: string, value: string, condition: string): string {
  return `[${value}].all(${variable}, ${condition})`;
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
const ANY_LINK_RECORD = metadataValue('annotations', LINK_RECORD);
/** The text of the link record, or the empty string if there is none or it was copied from another object. */
export const OWN_LINK_RECORD = `(${ANY_LINK_RECORD}.startsWith(${LINK_RECORD_START}) ? string(${ANY_LINK_RECORD}) : '')`;

function joined(terms: readonly string[], operator: string, neutral: string): string {
  const [first = neutral, ...rest] = terms.filter((term) => term !== neutral);
  return rest.length === 0 ? first : `(${[first, ...rest].join(` ${operator} `)})`;
}

/** Each term must bind at least as tightly as a comparison, as the result does. */
export function allOf(terms: readonly string[]): string {
  return joined(terms, '&&', 'true');
}

export function anyOf(terms: readonly string[]): string {
  return terms.includes('true') ? 'true' : joined(terms, '||', 'false');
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

/** Whether an ownerReference is not a plain one. Kinship writes only plain ones. */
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
