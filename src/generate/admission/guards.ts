/**
 * The CEL that protects an object by annotations, and lists them in the link record so that the controller can withdraw
 * them. It mirrors link/protection.ts, model/keys.ts and model/link-record.ts.
 */
import {
  CHILD_ANNOTATIONS,
  GUARD_KEYS,
  GUARD_MARKER,
  GUARDS,
  HELM_HOOK,
  HOOK,
  LINK_RECORD,
  optionsOf,
  RESOURCE_POLICY,
  SYNC_OPTIONS,
  TRACKING_ID,
} from '../../model/keys.ts';
import { RECORD_FORMAT } from '../../model/link-record.ts';
import { allOf, anyOf, bind, JSON_STRING, listOf, quote } from '../../policy/cel/write.ts';
import { hasOption } from './exposure.ts';
import {
  ANNOTATIONS,
  LABELS,
  LINK_RECORD_START,
  metadataValue,
  NAME,
  namesItself,
  OLD_LABELS,
  ownLinkRecord,
} from './object.ts';

/** The link record's place in a JSON patch. */
export const LINK_RECORD_PATH = `/metadata/annotations/${LINK_RECORD.replace('/', '~1')}`;

const NEEDING_ESCAPE = ['"', '\\', ...Array.from({ length: 32 }, (_, code) => String.fromCharCode(code))];

function mapOf(keys: readonly string[], value: (key: string) => string): string {
  return `{${keys.map((key) => `${quote(key)}: ${value(key)}`).join(', ')}}`;
}

function isFree(key: string): string {
  return `!(${quote(key)} in ${ANNOTATIONS})`;
}

function presentOptions(key: string): string {
  return `${metadataValue('annotations', key)}.split(',').map(option, option.trim())`;
}

function missingOptions(key: string): string {
  const guards = optionsOf(GUARDS[key]).map((guard) => `${hasOption(key, guard)} ? '' : ${quote(guard)}`);
  return `[${guards.join(', ')}].filter(guard, guard != '')`;
}

function isTaken(key: string): string {
  return allOf([`${quote(key)} in ${ANNOTATIONS}`, `size(${missingOptions(key)}) > 0`]);
}

/** Whether someone else's value lacks a guard. */
export const IS_GUARD_TAKEN = anyOf(GUARD_KEYS.map(isTaken));

/** False if a value contradicts a missing guard, as `Prune=true` does. */
export const IS_MERGEABLE = allOf(
  GUARD_KEYS.map((key) =>
    bind(
      'names',
      `${presentOptions(key)}.map(option, option.split('=')[0])`,
      `${missingOptions(key)}.all(guard, !(guard.split('=')[0] in names))`,
    ),
  ),
);

function commaSeparated(members: readonly string[]): string {
  return `[${members.join(', ')}].filter(member, member != '').join(',')`;
}

/** The value with the guards that it lacks and the marker, or the empty string if it lacks none. */
function merged(key: string): string {
  const parts = [
    `string(${metadataValue('annotations', key)})`,
    `${missingOptions(key)}.join(',')`,
    `variables.format == '' ? '' : ${quote(GUARD_MARKER)}`,
  ];
  return `size(${missingOptions(key)}) == 0 ? '' : ${commaSeparated(parts)}`;
}

/**
 * Only a child with a tracking label needs the hook, and the controller knows better which labels count. If it has taken
 * the hook off, and nothing that decides this has changed since, the two must not add and remove it in turn.
 */
const HAS_DONE_WITHOUT_HOOK = allOf([
  "request.operation == 'UPDATE'",
  `${ownLinkRecord('oldObject')} != ''`,
  ...[HOOK, HELM_HOOK].map((key) => `${metadataValue('annotations', key, 'oldObject')} == ''`),
  `${LABELS} == ${OLD_LABELS}`,
  ...GUARD_KEYS.map((key) =>
    anyOf([
      `!(${isTaken(key)})`,
      `${metadataValue('annotations', key)} == ${metadataValue('annotations', key, 'oldObject')}`,
    ]),
  ),
]);

/** For each annotation, the value to write, or the empty string for none. */
function valuesToWrite(merges: boolean): string {
  const hasNoHook = allOf([isFree(HOOK), isFree(HELM_HOOK)]);
  // An object from Git is never mutated, so a tracking-id that names this one is Kinship's.
  const hasLentId = namesItself(metadataValue('annotations', TRACKING_ID));
  const wanted: Record<string, string> = {
    ...Object.fromEntries(GUARD_KEYS.map((key) => [key, isFree(key)])),
    [RESOURCE_POLICY]: merges ? 'false' : allOf([isTaken(SYNC_OPTIONS), isFree(RESOURCE_POLICY)]),
    [HOOK]: allOf([
      hasNoHook,
      anyOf([hasLentId, merges ? 'false' : allOf([IS_GUARD_TAKEN, `!(${HAS_DONE_WITHOUT_HOOK})`])]),
    ]),
  };
  return mapOf(Object.keys(wanted), (key) =>
    merges && GUARD_KEYS.includes(key) ? merged(key) : `${wanted[key]} ? ${quote(CHILD_ANNOTATIONS[key] ?? '')} : ''`,
  );
}

/** A member of the record that the object already has, as JSON text. It is the empty string if there is none. */
function recorded(name: string, value = JSON_STRING): string {
  return `variables.earlier.find(${quote(`"${name.replaceAll('.', '\\.')}":${value}`)})`;
}

function original(key: string): string {
  const value = `${metadataValue('annotations', key)}.split('').map(c, variables.escapes[?c].orValue(c)).join('')`;
  const now = `${quote(key)} in ${ANNOTATIONS} ? ${quote(`"${key}":"`)} + ${value} + '"' : ''`;
  return `(${quote(key)} in variables.changed ? (${now}) : ${recorded(key)})`;
}

/** What an earlier record says about other annotations is kept, so that the controller can still withdraw them. */
function linkRecord(policy: string, merges: boolean): string {
  const isWritten = `key in variables.changed || variables.earlier.contains('"' + key + '"')`;
  const wrote = `${listOf(Object.keys(CHILD_ANNOTATIONS))}.filter(key, ${isWritten}).map(key, '"' + key + '"').join(',')`;
  const originals = `'"originals":{' + ${commaSeparated(GUARD_KEYS.map(original))} + '}'`;
  const members = [
    LINK_RECORD_START,
    'variables.format',
    quote(`"policy":${JSON.stringify(policy)}`),
    recorded('parent'),
    recorded('eventUid'),
    `'"wrote":[' + ${wrote} + ']'`,
    recorded('trackingId'),
    merges ? originals : `variables.earlier.contains('"originals":') ? ${originals} : ''`,
  ];
  return `${commaSeparated(members)} + '}'`;
}

/**
 * A write that drops the record leaves only the stored object to say what the link was. Putting that back spares the
 * controller a write, which would wake the operator again. A record of a lent id is of no use once the id is gone.
 */
const EARLIER_RECORD = `${anyOf([
  `${ownLinkRecord()} != ''`,
  "request.operation == 'CREATE'",
  allOf([isFree(TRACKING_ID), `${ownLinkRecord('oldObject')}.contains('"trackingId":')`]),
])} ? ${ownLinkRecord()} : ${ownLinkRecord('oldObject')}`;

/**
 * The variables that `WRITE_GUARDS` reads, in the order in which they depend on each other.
 *
 * @param merges Whether the guards are appended to someone else's options. If not, the hook and `keep` stand in.
 */
export function guardVariables(policy: string, merges: boolean): Record<string, string> {
  return {
    escapes: mapOf(NEEDING_ESCAPE, (character) => quote(JSON.stringify(character).slice(1, -1))),
    earlier: EARLIER_RECORD,
    // A link that 0.1 or 0.2 wrote stays in its form, with no format and no marker, until the controller moves it whole.
    format: `variables.earlier == '' ? '"format":${RECORD_FORMAT}' : ${recorded('format', '[0-9]+')}`,
    values: valuesToWrite(merges),
    changed: "variables.values.filter(key, variables.values[key] != '')",
    record: linkRecord(policy, merges),
  };
}

/** A link record must name its object, so an object that uses `generateName` gets the guards and no record. */
export const WRITE_GUARDS = [
  "(has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}])",
  "variables.changed.map(key, JSONPatch{op: 'add', path: '/metadata/annotations/' + jsonpatch.escapeKey(key), value: variables.values[key]})",
  `(${NAME} == '' || size(variables.changed) == 0 ? [] : [JSONPatch{op: 'add', path: ${quote(LINK_RECORD_PATH)}, value: variables.record}])`,
].join(' + ');
