/**
 * The CEL for `onGuardTaken: Merge`. It appends the missing guards to the writer's values, and saves the original
 * values in the link record. It mirrors model/guards.ts and model/link-record.ts.
 */
import { GUARD_KEYS, optionsOf } from '../../model/guards.ts';
import { CHILD_ANNOTATIONS, LINK_RECORD } from '../../model/keys.ts';
import { allOf, bind, JSON_STRING, listOf, quote } from './cel.ts';
import { ANNOTATIONS, metadataValue, NAME, OWN_LINK_RECORD, LINK_RECORD_START } from './object.ts';

/** The link record's place in a JSON patch. */
export const LINK_RECORD_PATH = `/metadata/annotations/${LINK_RECORD.replace('/', '~1')}`;

const NEEDING_ESCAPE = ['"', '\\', ...Array.from({ length: 32 }, (_, code) => String.fromCharCode(code))];

function mapOf(keys: readonly string[], value: (key: string) => string): string {
  return `{${keys.map((key) => `${quote(key)}: ${value(key)}`).join(', ')}}`;
}

function presentOptions(key: string): string {
  return `${metadataValue('annotations', key)}.split(',').map(option, option.trim())`;
}

function missingOptions(key: string): string {
  return `${listOf(optionsOf(CHILD_ANNOTATIONS[key]))}.filter(guard, !(guard in ${presentOptions(key)}))`;
}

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

/** A member of the record that the object already has, as JSON text. It is the empty string if there is none. */
function recorded(name: string): string {
  return `variables.earlier.find(${quote(`"${name.replaceAll('.', '\\.')}":${JSON_STRING}`)})`;
}

function original(key: string): string {
  const value = `${metadataValue('annotations', key)}.split('').map(c, variables.escapes[?c].orValue(c)).join('')`;
  const now = `${quote(key)} in ${ANNOTATIONS} ? ${quote(`"${key}":"`)} + ${value} + '"' : ''`;
  return `(${quote(key)} in variables.changed ? (${now}) : ${recorded(key)})`;
}

function commaSeparated(members: readonly string[]): string {
  return `[${members.join(', ')}].filter(member, member != '').join(',')`;
}

/** What an earlier record says about other annotations is kept, so that the controller can still withdraw them. */
function linkRecord(policy: string): string {
  const isWritten = `key in variables.changed || variables.earlier.contains('"' + key + '"')`;
  const wrote = `${listOf(Object.keys(CHILD_ANNOTATIONS))}.filter(key, ${isWritten}).map(key, '"' + key + '"').join(',')`;
  const members = [
    LINK_RECORD_START,
    quote(`"policy":${JSON.stringify(policy)}`),
    recorded('parent'),
    recorded('eventUid'),
    `'"wrote":[' + ${wrote} + ']'`,
    recorded('trackingId'),
    `'"originals":{' + ${commaSeparated(GUARD_KEYS.map(original))} + '}}'`,
  ];
  return commaSeparated(members);
}

/** The variables that `MERGE_GUARDS` reads, in the order in which they depend on each other. */
export function mergeVariables(policy: string): Record<string, string> {
  return {
    escapes: mapOf(NEEDING_ESCAPE, (character) => quote(JSON.stringify(character).slice(1, -1))),
    missing: mapOf(GUARD_KEYS, (key) => `${missingOptions(key)}.join(',')`),
    changed: `${listOf(GUARD_KEYS)}.filter(key, variables.missing[key] != '')`,
    earlier: OWN_LINK_RECORD,
    record: linkRecord(policy),
  };
}

const MERGED = commaSeparated([
  "string(object.metadata.?annotations[?key].orValue(''))",
  'string(variables.missing[key])',
]);

/** A link record must name its object, so an object that uses `generateName` gets the guards and no record. */
export const MERGE_GUARDS = [
  "(has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}])",
  `variables.changed.map(key, JSONPatch{op: 'add', path: '/metadata/annotations/' + jsonpatch.escapeKey(key), value: ${MERGED}})`,
  `(${NAME} == '' ? [] : [JSONPatch{op: 'add', path: ${quote(LINK_RECORD_PATH)}, value: variables.record}])`,
].join(' + ');
