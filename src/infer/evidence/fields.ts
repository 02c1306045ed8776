/** Finds evidence in an object's spec and status: a field that names its child or its parent. */
import { fitsKind } from '../../match/pointer.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';
import type { KubeObject } from '../../model/object.ts';
import { isCustom } from '../../model/builtin-kinds.ts';
import { hasWord, mentionsKind, WEIGHT, type ByName, type Evidence } from './evidence.ts';
import { fieldsOf, type Field } from './references.ts';

/** Words in the names of fields that refer to what a resource uses, rather than to what it creates. */
const INPUT_WORDS = [
  ...['ref', 'refs', 'reference', 'references', 'from', 'source', 'existing', 'external', 'pull', 'volumes', 'env'],
  ...['auth', 'authentication', 'credentials', 'password', 'token', 'selector'],
];
/** Words that say that the resource creates the object, even beside one of the words above. */
const OUTPUT_WORDS = ['managed', 'output', 'outputs', 'write', 'destination', 'generated', 'created'];
const OWNER_WORDS = ['claim', 'owner', 'parent'];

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

export function isOutputPath(path: string): boolean {
  return hasWord(path, OUTPUT_WORDS) || (hasWord(path, ['target']) && !hasWord(path, INPUT_WORDS));
}

function weightOfField({ path, pointer, embeds }: Field, child: CachedObject): number {
  const isReported = path.startsWith('status.') && (pointer.kind !== undefined || mentionsKind(path, child));
  if (embeds === true || isReported) return WEIGHT.reported;
  return hasWord(path, INPUT_WORDS) && !isOutputPath(path) ? WEIGHT.doubtful : WEIGHT.weak;
}

/** Whether the resource's management policy is only to observe what it describes. */
function onlyObserves(fields: readonly Field[]): boolean {
  const policies = fields.filter(({ path }) => /^spec\..*managementPolic/i.test(path));
  return policies.length > 0 && policies.every(({ pointer }) => /^observe(only)?$/i.test(pointer.name));
}

export function parentFieldEvidence(parent: CachedObject, object: KubeObject, children: ByName): Evidence[] {
  const fields = fieldsOf(object);
  if (onlyObserves(fields)) return [];
  // The parent's object may be in another cluster, and then the UID that the parent reports is not the local one.
  const withUid = groupBy(
    fields.filter(({ pointer }) => pointer.uid),
    ({ pointer }) => pointer.name,
  );
  const isNamesake = ({ name, kind, uid }: CachedObject): boolean => {
    const reported = (withUid.get(name) ?? []).filter(({ pointer }) => fitsKind(pointer, kind));
    return reported.length > 0 && reported.every(({ pointer }) => pointer.uid !== uid);
  };
  return fields.flatMap((field) => {
    const { path, expression, embeds } = field;
    return targetsOf(field, parent, children)
      .filter((child) => !isNamesake(child))
      .filter((child) => embeds ?? (mentionsKind(path, child) || !hasWord(path, OWNER_WORDS)))
      .map((child): Evidence => {
        // A namespaced parent may not claim an object in another namespace, so no matcher can follow such a field.
        const isInReach = !child.namespace || !parent.namespace || child.namespace === parent.namespace;
        const weight = weightOfField(field, child);
        return {
          child,
          parent,
          weight,
          place: embeds ? 'manifest' : 'parent',
          path,
          matcher: isInReach ? { parentField: expression ? { expression } : { path } } : undefined,
          needsMark: weight <= WEIGHT.weak,
          description: `${path} of the ${parent.kind.kind} ${embeds ? 'holds its manifest' : 'names it'}`,
        };
      });
  });
}

/** A parent of a built-in kind counts only if the field is about an owner or a claim, and says which kind it means. */
export function childFieldEvidence(child: CachedObject, object: KubeObject, parents: ByName): Evidence[] {
  return fieldsOf(object).flatMap((field) => {
    const { path, pointer, listed, expression, embeds } = field;
    if (embeds === true || (listed && expression)) return [];
    // An object has one owner. A list, such as a route's `parentRefs`, is of things that it attaches itself to.
    const ofOwner = !listed && hasWord(path.split('.').at(-1) ?? '', OWNER_WORDS);
    const isVolumeClaim = !isCustom(child.kind) && path === 'spec.claimRef';
    const isExplicit = ({ kind }: CachedObject): boolean =>
      isVolumeClaim ? kind.id === 'PersistentVolumeClaim' : hasWord(path, ['owner', 'parent']) && Boolean(pointer.kind);
    return targetsOf(field, child, parents)
      .filter((parent) => (isCustom(parent.kind) && isCustom(child.kind)) || (ofOwner && isExplicit(parent)))
      .map((parent): Evidence => {
        const isRelated = !listed && parent.kind.group === child.kind.group;
        const weight = ofOwner ? WEIGHT.named : isRelated ? WEIGHT.weak : WEIGHT.doubtful;
        const matcher = expression ? { expression } : { claimRef: { path } };
        return {
          child,
          parent,
          weight,
          place: 'child',
          mayBeUse: !ofOwner || !(pointer.kind ?? pointer.namespace),
          matcher,
          description: `its ${path} names the ${parent.kind.kind}`,
        };
      });
  });
}
