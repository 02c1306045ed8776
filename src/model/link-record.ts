/**
 * The annotation in which Kinship notes what it wrote on a child. `managedFields` says the same, but it gets wiped,
 * and mistaking an operator's tracking-id for Kinship's own would cost the child its guards.
 */
import { keyOf, type ObjectKey, type CachedObject, type DesiredMetadata } from './cached-object.ts';
import { TRACKING_ID } from './keys.ts';
import { isRecord, parseJson, type Dictionary } from './object.ts';

export const RECORD_FORMAT = 2;

export interface LinkRecord {
  /** Operators copy annotations, so a link record counts only on the object that it names. */
  readonly child: string;
  /** Absent in the records of versions 0.1 and 0.2, whose guards have no marker. */
  readonly format?: typeof RECORD_FORMAT;
  readonly policy?: string;
  readonly parent?: string;
  readonly eventUid?: string;
  readonly wrote: readonly string[];
  readonly trackingId?: string;
  /** Present under `onGuardTaken: Merge`: the values that guards were merged into, to be restored on withdrawal. */
  readonly originals?: Dictionary;
}

export function writeLinkRecord(
  child: CachedObject,
  policy: string | undefined,
  { parent, eventUid, annotations, merges }: DesiredMetadata,
): string {
  const originals = Object.entries(child.annotations).filter(([key]) => Object.hasOwn(annotations, key));
  const linkRecord: LinkRecord = {
    child: keyOf(child),
    format: RECORD_FORMAT,
    policy,
    parent: parent && keyOf(parent),
    eventUid,
    wrote: Object.keys(annotations),
    trackingId: annotations[TRACKING_ID],
    originals: merges ? Object.fromEntries(originals) : undefined,
  };
  return JSON.stringify(linkRecord);
}

export function readLinkRecord(child: ObjectKey, text: string | undefined): LinkRecord | undefined {
  if (text === undefined) return undefined;
  const value = parseJson(text);
  if (!isRecord(value) || value.child !== keyOf(child) || !Array.isArray(value.wrote)) return undefined;
  const { policy, parent, eventUid, trackingId, originals = {} } = value;
  if (!isRecord(originals)) return undefined;
  const texts = [policy, parent, eventUid, trackingId, ...Object.values(originals)];
  return texts.every((item) => item === undefined || typeof item === 'string')
    ? (value as unknown as LinkRecord)
    : undefined;
}
