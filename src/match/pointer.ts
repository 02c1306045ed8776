/** Finds the parent that a child refers to. */
import type { CachedObject } from '../model/cached-object.ts';
import { groupOf, kindId, type Kind } from '../model/kind.ts';
import { isRecord } from '../model/object.ts';
import { discoveryFailure, parseKindName } from '../policy/kinds.ts';
import { choose } from './membership.ts';
import type { MatchResult, Pointer, MatchInput } from './result.ts';

function text(value: unknown): string | undefined {
  return typeof value === 'string' && value ? value : undefined;
}

/** Reads a name, or an object reference in any of its usual spellings. */
export function pointerFrom(value: unknown): Pointer | undefined {
  if (!isRecord(value)) return typeof value === 'string' && value ? { name: value } : undefined;
  const [name, apiVersion] = [text(value.name), text(value.apiVersion)];
  const group = apiVersion
    ? groupOf(apiVersion)
    : [value.group, value.apiGroup].find((item) => typeof item === 'string');
  return name
    ? { name, namespace: text(value.namespace), kind: text(value.kind), group, uid: text(value.uid) }
    : undefined;
}

/** Labels often hold a kind in lower case. */
export function fitsKind(pointer: Pointer, kind: Pick<Kind, 'kind' | 'group'>): boolean {
  if (pointer.group !== undefined && pointer.group !== kind.group) return false;
  return !pointer.kind || pointer.kind === kind.kind || pointer.kind.toLowerCase() === kind.kind.toLowerCase();
}

/** Whether the pointer's kind would be one of the parent's, once the cluster serves it. */
function mayBeParentKind(pointer: Pointer, { parents, view }: MatchInput): boolean {
  const { kind, group } = pointer;
  if (!kind) return true;
  const served = view.catalog.kinds.some((one) => fitsKind(pointer, one));
  if (parents.spec.categories && !served) return true;
  return (parents.spec.kinds ?? []).map(parseKindName).some(
    (name) =>
      fitsKind(pointer, {
        kind: name.kind === '*' ? kind : name.kind,
        group: name.group ?? (served ? '' : (group ?? '')),
      }) &&
      (name.kind !== '*' || !served || group !== undefined),
  );
}

function absent(pointer: Pointer, kinds: readonly Kind[], exists: boolean): MatchResult {
  const kind = pointer.kind ?? (kinds.map((one) => one.kind).join(' or ') || 'the parent');
  const where = pointer.namespace && pointer.namespace !== '*' ? `${pointer.namespace}/` : '';
  const state = exists
    ? 'is not in the parent set'
    : pointer.uid
      ? `with UID ${pointer.uid} does not exist`
      : 'does not exist';
  return {
    type: 'refused',
    reason: 'NoParent',
    message: `${kind} ${where}${pointer.name} ${state}`,
    named: pointer,
    unselected: exists,
  };
}

function unserved(pointer: Pointer, input: MatchInput): MatchResult | undefined {
  if (!mayBeParentKind(pointer, input)) return undefined;
  const { catalog } = input.view;
  const doubtful =
    pointer.group !== undefined &&
    catalog.doubtful.has(pointer.group) &&
    !catalog.find(kindId(pointer.kind ?? '', pointer.group));
  const unknown = doubtful ? discoveryFailure(pointer.group ?? '') : input.view.kindsOf(input.parents).unknown;
  return unknown ? { type: 'unknown', unknown, named: pointer } : absent(pointer, [], false);
}

export function follow(pointer: Pointer | undefined, input: MatchInput): MatchResult | undefined {
  if (!pointer) return undefined;
  const { child, rule, parents, view } = input;
  const resolution = view.kindsOf(parents);
  const fitting = resolution.kinds.filter((kind) => fitsKind(pointer, kind));
  if (fitting.length === 0) return unserved(pointer, input);

  const namespace = pointer.namespace ?? (child.namespace || '*');
  const barred = child.namespace !== '' && namespace !== child.namespace && !rule.spec.crossNamespace;
  const kinds = barred ? fitting.filter((kind) => !kind.namespaced) : fitting;
  const named = { ...pointer, namespace: fitting.some((kind) => kind.namespaced) ? namespace : undefined };
  if (kinds.length === 0) {
    const message = `it points into namespace ${namespace}, and the rule has no crossNamespace: true`;
    return { type: 'refused', reason: 'CrossNamespace', message, named };
  }
  if (resolution.unknown && !pointer.kind) return { type: 'unknown', unknown: resolution.unknown, named };

  const candidates: CachedObject[] = [];
  for (const kind of kinds) {
    const anywhere = kind.namespaced && namespace === '*';
    const unknown = view.whyUnknown(kind.id, anywhere ? undefined : namespace);
    if (unknown) return { type: 'unknown', unknown, named };
    candidates.push(...lookUp(kind, anywhere ? undefined : namespace, pointer, input));
  }
  return choose(candidates, input) ?? absent(named, kinds, candidates.length > 0);
}

function lookUp(
  kind: Kind,
  namespace: string | undefined,
  { name, uid }: Pointer,
  { child, view }: MatchInput,
): CachedObject[] {
  // A copy with the same name as its source, such as a replicated Secret, must not be taken for its own parent.
  const found =
    namespace === undefined
      ? view.named(kind.id, name).filter((one) => one.uid !== child.uid)
      : [view.get(kind.id, kind.namespaced ? namespace : '', name)];
  return found.filter((one): one is CachedObject => one !== undefined && (!uid || one.uid === uid));
}
