/** Finds evidence in the spec and status of a custom resource: a field that names its child or its parent. */
import type { Pointer } from '../../match/result.ts';
import { fitsKind, pointerFrom } from '../../match/pointer.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { isRecord, type KubeObject } from '../../model/object.ts';
import { mentionsKind, WEIGHT, wordsOf, type ByName, type Evidence } from './evidence.ts';
import { isCustom } from '../../inventory/kinds.ts';

interface Field {
  readonly path: string;
  readonly pointer: Pointer;
}

const MAX_DEPTH = 6;
/** Words in the names of fields that refer to what a resource uses, rather than to what it creates. */
const INPUT_WORDS = ['ref', 'refs', 'from', 'source', 'existing', 'pull', 'volumes', 'env'];
const OWNER_WORDS = ['claim', 'owner', 'parent'];

function* fieldsIn(value: unknown, path: readonly string[]): Generator<Field, void, void> {
  if (Array.isArray(value)) {
    for (const item of value) yield* fieldsIn(item, path);
    return;
  }
  const pointer = pointerFrom(value);
  if (pointer) yield { path: path.join('.'), pointer };
  if (!isRecord(value) || path.length === MAX_DEPTH) return;
  const partOfPointer = pointer ? ['name', 'namespace', 'kind'] : [];
  for (const [field, inner] of Object.entries(value)) {
    if (/^[\w-]+$/.test(field) && !partOfPointer.includes(field)) yield* fieldsIn(inner, [...path, field]);
  }
}

/** A bare name could be of any kind, so either the field's path names the kind or only one object has that name. */
function targetsOf({ path, pointer }: Field, holder: CachedObject, among: ByName): CachedObject[] {
  const { name, namespace, uid } = pointer;
  const found = (namespace ? among.in(namespace, name) : among.seenFrom(holder, name)).filter(
    (entry) => entry !== holder && fitsKind(pointer, entry.kind) && (!uid || uid === entry.uid),
  );
  if (pointer.kind) return found;
  const meant = found.filter((entry) => mentionsKind(path, entry));
  const vague = found.length === 1 && name !== holder.name && !/secret|configmap|service|namespace|class/i.test(path);
  return meant.length > 0 || !vague ? meant : found;
}

function fieldsOf(object: KubeObject): Field[] {
  return ['spec', 'status']
    .flatMap((top) => [...fieldsIn(object[top], [top])])
    .filter(({ path }) => path.includes('.'));
}

export function parentFieldEvidence(parent: CachedObject, object: KubeObject, children: ByName): Evidence[] {
  return fieldsOf(object).flatMap((field) => {
    const { path, pointer } = field;
    const words = wordsOf(path);
    const isInput = words.some((word) => INPUT_WORDS.includes(word));
    return targetsOf(field, parent, children)
      .filter((child) => !child.namespace || !parent.namespace || child.namespace === parent.namespace)
      .filter((child) => mentionsKind(path, child) || !words.some((word) => OWNER_WORDS.includes(word)))
      .map((child) => {
        const reported = words[0] === 'status' && (pointer.kind !== undefined || mentionsKind(path, child));
        const weight = reported ? WEIGHT.reported : isInput ? WEIGHT.doubtful : WEIGHT.weak;
        const description = `${path} of the ${parent.kind.kind} names it`;
        return { child, parent, weight, matcher: { parentField: { path } }, description };
      });
  });
}

export function childFieldEvidence(child: CachedObject, object: KubeObject, parents: ByName): Evidence[] {
  return fieldsOf(object).flatMap((field) => {
    const { path } = field;
    const ofOwner = wordsOf(path).some((word) => OWNER_WORDS.includes(word));
    return targetsOf(field, child, parents)
      .filter(({ kind }) => isCustom(kind))
      .map((parent) => {
        const weight = ofOwner ? WEIGHT.named : parent.kind.group === child.kind.group ? WEIGHT.weak : WEIGHT.doubtful;
        const description = `its ${path} names the ${parent.kind.kind}`;
        return { child, parent, weight, matcher: { claimRef: { path } }, description };
      });
  });
}
