/** What Kinship has written on one live object. Metadata that an operator copied from another object does not count. */
import { provenanceOf } from '../../cache/provenance.ts';
import type { ObjectKey } from '../../model/cached-object.ts';
import { HEALTH, HEALTH_GENERATION, HEALTH_MESSAGE, HEALTH_SOURCE } from '../../model/keys.ts';
import type { Dictionary, KubeObject } from '../../model/object.ts';
import { keyOfRef, refOfObject, type ResourceHealth } from './given.ts';

export interface RolledUpHealth extends ResourceHealth {
  readonly policies: readonly string[];
}

export interface WrittenLink {
  /** Unknown for an anchor from admission, and after `managedFields` was wiped. */
  readonly policy?: string;
  readonly parent?: ObjectKey;
  readonly annotations: Dictionary;
}

export function writtenLinkOf(object: KubeObject): WrittenLink | undefined {
  return provenanceOf(object.metadata, keyOfRef(refOfObject(object)), undefined).managed;
}

export function rolledUpHealthOf({ metadata }: KubeObject): RolledUpHealth | undefined {
  const { uid, generation, annotations = {} } = metadata;
  const [source = ''] = annotations[HEALTH_SOURCE]?.split(' ') ?? [];
  if (!source.startsWith(`${uid}/`)) return undefined;
  const policies = source.slice(source.indexOf('/') + 1).split(',');
  return annotations[HEALTH_GENERATION] === generation?.toString()
    ? { policies, status: annotations[HEALTH], message: annotations[HEALTH_MESSAGE] }
    : { policies, status: 'Progressing', message: 'Kinship has not yet looked at this generation.' };
}
