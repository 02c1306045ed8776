/**
 * The CEL that tells whether an object came from Git. It makes the same checks as `gitOriginOf` in
 * argocd/git-origin.ts, and a test on the real API server compares the two.
 */
import { ARGOCD_MANAGERS, LAST_APPLIED, LINK_RECORD, MANAGER, NO_MANAGERS, TRACKING_ID } from '../../model/keys.ts';
import { allOf, anyOf, bind, JSON_STRING, listOf, quote } from '../../policy/cel/write.ts';
import {
  ANNOTATIONS,
  anyInstanceLabel,
  metadataValue,
  NAME,
  namesItself,
  OBJECT_NAMESPACE,
  recordsTrackingId,
} from './object.ts';

const ENTRIES = 'object.metadata.?managedFields.orValue([])';
const ENTRY_MANAGER = "entry.?manager.orValue('')";
const ID = metadataValue('annotations', TRACKING_ID);
const IS_APPLICATION = "(request.kind.group == 'argoproj.io' && request.kind.kind == 'Application')";

const JSON_FLAT_OBJECT = `\\{(?:${JSON_STRING}|[^"{}])*\\}`;
/** The start of an object's text, up to its closing brace, if no more than flat objects are nested in it. */
const JSON_BODY = `^(?:${JSON_FLAT_OBJECT}|${JSON_STRING}|[^"{}])*`;
const JSON_MEMBER = `"\\w+":(?:${JSON_FLAT_OBJECT}|${JSON_STRING}|\\[[^\\]]*\\])`;

/** Whether a field manager is Kinship's. */
export function isKinship(manager: string): string {
  return `(${manager} + '/').startsWith(${quote(`${MANAGER}/`)})`;
}

/** Whether the managedFields `entry` manages a label or an annotation. The key is a CEL expression. */
export function holds(field: 'labels' | 'annotations', key: string): string {
  return `entry.?fieldsV1[?'f:metadata'][?'f:${field}'][?'f:' + ${key}].hasValue()`;
}

/** Argo CD's managedFields entries, without those copied from a parent, which predate the object or its creator. */
function argoCdEntries(lag = '0s'): string {
  const isNoOlder = `timestamp(entry.time) + duration('${lag}') >= timestamp(oldObject.metadata.creationTimestamp)`;
  const current = `request.operation == 'CREATE' ? ${ENTRIES}.all(other, other.?time.orValue('') <= entry.time) : ${isNoOlder}`;
  return `${ENTRIES}.filter(entry, ${ENTRY_MANAGER} in ${listOf(ARGOCD_MANAGERS)} && (!has(entry.time) || (${current})))`;
}

/** Whether Argo CD has written to the object itself. It writes to every Application, whoever created it. */
export function isWrittenByArgoCd(): string {
  return allOf([`size(${argoCdEntries()}) > 0`, `!${IS_APPLICATION}`]);
}

/** Whether Kinship wrote the tracking-id, and no other field manager but a restore tool also manages it. */
function isTrackingIdKinships(): string {
  const holdsId = holds('annotations', quote(TRACKING_ID));
  const claimed = anyOf([recordsTrackingId(), `${ENTRIES}.exists(entry, ${isKinship(ENTRY_MANAGER)} && ${holdsId})`]);
  const harmless = anyOf([
    `!${holdsId}`,
    isKinship(ENTRY_MANAGER),
    `${ENTRY_MANAGER} in ${listOf(NO_MANAGERS)}`,
    holds('annotations', quote(LINK_RECORD)),
  ]);
  return allOf([claimed, `${ENTRIES}.all(entry, ${harmless})`]);
}

/** Whether the manifest describes the object being written. `head` is its text before the metadata. */
function describesThisObject(head: string, members: string): string {
  const apiVersion = `${head}.find('"apiVersion":"[^"]*"')`;
  const isLast = `size(kinds) > 0 && kinds[size(kinds) - 1] == '"kind":"' + request.kind.kind + '"'`;
  return allOf([
    `(request.kind.group == '' ? !${apiVersion}.contains('/') : ${apiVersion}.contains('"' + request.kind.group + '/'))`,
    // A ConfigMap's data comes before its kind, and may have a key of that name.
    bind('kinds', `${head}.findAll('"kind":"[^"]*"')`, isLast),
    `'"name":"' + ${NAME} + '"' in ${members}`,
    anyOf([
      `${OBJECT_NAMESPACE} == ''`,
      `${members}.all(member, !member.startsWith('"namespace":') || member in ['"namespace":""', '"namespace":"' + ${OBJECT_NAMESPACE} + '"'])`,
    ]),
  ]);
}

/**
 * Whether the Git origin is Unsure, which it is not if the last-applied configuration names another object. The
 * server's CEL cannot parse JSON, so this relies on the compact text with sorted keys that kubectl and Argo CD write.
 */
function isUnsure(argoCdManagesFields: string): string {
  const text = metadataValue('annotations', LAST_APPLIED);
  const mentionsLabel = (where: string): string => anyInstanceLabel((key) => `${where}.contains('"' + ${key} + '":')`);
  const hasLabel = `members.exists(member, member.startsWith('"labels":') && ${mentionsLabel('member')})`;
  const members = `size(halves) < 2 ? [] : halves[1].find(${quote(JSON_BODY)}).findAll(${quote(JSON_MEMBER)})`;
  const whenNamed = allOf([describesThisObject('halves[0]', 'members'), anyOf([argoCdManagesFields, hasLabel])]);
  const answer = `members.exists(member, member.startsWith('"name":')) ? ${whenNamed} : ${argoCdManagesFields}`;
  return allOf([
    // This spares most writes the search through a manifest that may be large.
    anyOf([argoCdManagesFields, mentionsLabel(text)]),
    bind('halves', `${text}.split('"metadata":{', 2)`, bind('members', members, answer)),
  ]);
}

/** True if the Git origin is Yes or Unsure. It reads the variable `instanceLabels`. */
export function mayBeFromGit(): string {
  const namesAnother = allOf([`${ID}.matches('^[^:]*:[^/:]*/[^/:]+:[^/]*/.+$')`, `!${isTrackingIdKinships()}`]);
  const holdsSign = anyOf([holds('annotations', quote(LAST_APPLIED)), anyInstanceLabel((key) => holds('labels', key))]);
  const laterSigns = anyOf([
    `${argoCdEntries('1s')}.exists(entry, ${holdsSign})`,
    // Argo CD writes to every Application, whoever created it.
    isUnsure(allOf(['size(entries) > 0', `!${IS_APPLICATION}`])),
  ]);
  // A sync with Replace=true removes the link record, and leaves a tracking-id of the same value to its field manager.
  const isReplaced = allOf([`!(${quote(LINK_RECORD)} in ${ANNOTATIONS})`, `size(${argoCdEntries()}) > 0`]);
  const isOwnId = allOf([namesItself(ID), anyOf([`!${isTrackingIdKinships()}`, isReplaced])]);
  return anyOf([isOwnId, allOf([`!${namesAnother}`, bind('entries', argoCdEntries(), laterSigns)])]);
}
