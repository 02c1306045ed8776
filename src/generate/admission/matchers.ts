/** Whether a matcher names a parent, as far as the child alone can tell. Admission can look at no other object. */
import { RE2JS } from 're2js';
import { TRACKING_ID } from '../../model/keys.ts';
import type { FieldPath } from '../../model/object.ts';
import { parseKindName, type KindName } from '../../policy/kinds.ts';
import type { Matcher, ObjectSet } from '../../policy/policy.ts';
import type { Template } from '../../policy/template.ts';
import { allOf, anyOf, listOf, quote } from '../../policy/cel/write.ts';
import { metadataValue } from './object.ts';
import { translate } from './expression.ts';

export interface MatcherCondition {
  /** CEL that is false if the matcher names no parent. */
  readonly text: string;
  /** Set if the CEL can be true although the matcher names no parent. It says why. */
  readonly doubt?: string;
}

const PLACEHOLDERS = new Map([
  ['{parent}', '.+'],
  ['{namespace}', '.+'],
  ['{n}', '[0-9]+'],
  ['*', '.*'],
]);

/** Returns undefined if the parent's kinds cannot be listed, as for a category or a whole group. */
function parentKinds({ spec }: ObjectSet): KindName[] | undefined {
  const names = (spec.kinds ?? []).map(parseKindName);
  return spec.categories || names.some(({ kind }) => kind === '*') ? undefined : names;
}

/** A reference to another kind cannot name a parent, but a reference without a kind can. */
function fitsKind(kind: string, parents: ObjectSet): string {
  const names = parentKinds(parents)?.map((name) => name.kind.toLowerCase());
  return names ? `${kind}.lowerAscii() in ${listOf(['', ...new Set(names)])}` : 'true';
}

/** The API group of the reference `to`, in any of its spellings, or `*` if it gives none. It mirrors match/pointer.ts. */
const GROUP = `(to.?apiVersion.orValue('') == '' ? to.?group.orValue(to.?apiGroup.orValue('*')) : to.apiVersion.contains('/') ? to.apiVersion.split('/')[0] : '')`;

/** Whether the reference `to` fits one of the parent's kinds, as far as it gives a kind and a group. */
function referenceFits({ spec }: ObjectSet): string {
  if (spec.categories) return 'true';
  const fits = ({ kind, group }: KindName): string =>
    allOf([
      kind === '*' ? 'true' : `to.?kind.orValue('').lowerAscii() in ${listOf(['', kind.toLowerCase()])}`,
      group === undefined ? 'true' : `${GROUP} in ${listOf(['*', group])}`,
    ]);
  return anyOf((spec.kinds ?? []).map(parseKindName).map(fits));
}

/** Whether one of the list's values is a name, or a reference with a name. */
function hasPointer(values: string, parents: ObjectSet): string {
  const reference = allOf(["to.?name.orValue('') != ''", referenceFits(parents)]);
  return `${values}.exists(to, type(to) == string ? to != '' : ${reference})`;
}

/** CEL for "the field at this path names a parent". As in model/object.ts, every list on the way is searched. */
function pointerAt(path: FieldPath, parents: ObjectSet, from = 'object'): string {
  const [field, ...rest] = path;
  const value = `${from}[?${quote(field ?? '')}].orValue([])`;
  const values = `(type(${value}) == list ? dyn(${value}) : dyn([${value}]))`;
  const step = `step${rest.length}`;
  return rest.length === 0
    ? hasPointer(values, parents)
    : `${values}.exists(${step}, ${pointerAt(rest, parents, step)})`;
}

function fitsTemplate({ parts }: Template): string {
  const pattern = parts.map((part) => PLACEHOLDERS.get(part) ?? RE2JS.quote(part)).join('');
  // A name that the server is yet to generate is not known, and may fit.
  return `(!has(object.metadata.name) || object.metadata.name.matches(${quote(`^${pattern}$`)}))`;
}

function namesParentKind(parents: ObjectSet): string {
  const kinds = parentKinds(parents)?.map(({ kind, group }) =>
    group === undefined ? `[^/:]*/${kind}` : `${RE2JS.quote(group)}/${kind}`,
  );
  const pattern = `^[^:]*:(${kinds?.join('|') ?? '[^/:]*/[^/:]+'}):[^/]*/.+$`;
  return `${metadataValue('annotations', TRACKING_ID)}.matches(${quote(pattern)})`;
}

const MAX_PATH_LENGTH = 8;

export function conditionFor(matcher: Matcher, parents: ObjectSet): MatcherCondition {
  switch (matcher.type) {
    case 'label':
    case 'annotation': {
      const value = (key: string): string => metadataValue(`${matcher.type}s`, key);
      const fits = matcher.kindKey ? fitsKind(value(matcher.kindKey), parents) : 'true';
      return { text: allOf([`${value(matcher.key)} != ''`, fits]) };
    }
    case 'claimRef':
      return matcher.path.length > MAX_PATH_LENGTH
        ? { text: 'true', doubt: 'the claimRef matcher has too long a path' }
        : { text: pointerAt(matcher.path, parents) };
    case 'trackingId':
      return { text: namesParentKind(parents) };
    case 'expression': {
      const value = translate(matcher.expression, 'value');
      return value.obstacle === undefined
        ? { text: hasPointer(`[${value.text}]`, parents) }
        : { text: 'true', doubt: `the expression matcher uses ${value.obstacle}` };
    }
    case 'name':
      return { text: anyOf(matcher.templates.map(fitsTemplate)), doubt: 'the name matcher needs the parent' };
    case 'parentField':
      return { text: 'true', doubt: 'the parentField matcher needs the parent' };
    case 'event':
      return { text: 'true', doubt: 'the event matcher needs Events' };
    case 'owner':
      // A child with an owner needs no anchor.
      return { text: 'false' };
  }
}
