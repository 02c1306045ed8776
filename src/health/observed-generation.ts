/** Tells whether a parent's operator has observed the parent's latest generation. */
import { objectOf, type CachedObject } from '../model/cached-object.ts';
import type { Kind } from '../model/kind.ts';
import type { FieldPath } from '../model/object.ts';
import { all, fieldPathOf } from './builtin/reader.ts';
import { isVerdictCurrent, type ShardVerdict } from './parts.ts';

const OBSERVED = 'status.observedGeneration';
const SUBRESOURCES = 'metadata.managedFields.subresource';

/** The fields that `awaitedGeneration` reads. Core kinds, such as Secret, stay watched by their metadata alone. */
export function observationPaths({ group }: Kind): FieldPath[] {
  return group === '' ? [] : [OBSERVED, SUBRESOURCES].map(fieldPathOf);
}

/** Kubernetes raises a Deployment's generation when its annotations change, so writing a verdict raises it too. */
export function annotationsMoveGeneration({ kind }: CachedObject): boolean {
  return kind.id === 'Deployment.apps';
}

/** Undefined if the status gives no generation that can be compared with the object's. */
function observedGeneration(parent: CachedObject): number | undefined {
  if (parent.kind.group === '') return undefined;
  const object = objectOf(parent);
  // Without a status subresource, writing the status raises the generation, so the status is always behind.
  if (!all(object, SUBRESOURCES).includes('status')) return undefined;
  const [value] = all(object, OBSERVED);
  // Some operators write the number as a string, and others write a hash. Zero means that the operator does not say.
  const observed = typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value;
  return typeof observed === 'number' && observed > 0 ? observed : undefined;
}

/** The generation that the operator has yet to observe, if any. Those that writing a verdict caused are ignored. */
export function awaitedGeneration(parent: CachedObject, previous: ShardVerdict | undefined): number | undefined {
  const causedByVerdict = previous !== undefined && annotationsMoveGeneration(parent) && isVerdictCurrent(parent);
  const wanted = causedByVerdict ? previous.awaitedGeneration : parent.generation;
  if (parent.unreadable !== undefined) return wanted;
  const observed = observedGeneration(parent);
  return wanted !== undefined && observed !== undefined && observed < wanted ? wanted : undefined;
}
